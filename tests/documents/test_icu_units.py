import pytest

from levt_jax.documents import xliff
from levt_jax.documents.icu import expanded
from levt_jax.documents.units import Edit, Unit, edited
from levt_jax.errors import LineError

BOATS = "{n, plural, one {# boat} other {# boats}}"
ANGULAR = """<xliff version="1.2"><file source-language="en"><body><trans-unit id="a">
<source>{VAR_PLURAL, plural, =0 {just now}
  =1 {<x id="START_BOLD_TEXT"/>one<x id="CLOSE_BOLD_TEXT"/> minute ago}
  other {<x id="INTERPOLATION"/> minutes ago}}</source></trans-unit></body></file></xliff>"""


def unit_of(*texts):
    return Unit(7, texts, lambda translations, remark: [Edit((0, 0), "|".join(translations))], key="k")


def test_a_unit_without_a_choice_is_left_alone():
    unit = unit_of("Hello {name}")
    assert expanded(unit, "en", "de") is unit


def test_each_text_of_a_unit_is_put_together_again():
    unit = expanded(unit_of(BOATS, "Plain"), "en", "de")
    assert (unit.line, unit.key, unit.texts) == (7, "k", ["1 boat", "32 boats", "Plain"])
    [edit] = unit.fill(["1 Boot", "32 Boote", "Schlicht"], "")
    assert edit.text == "{n, plural, one {# Boot} other {# Boote}}|Schlicht"


def test_an_invalid_message_fails_its_own_unit():
    unit = expanded(unit_of(BOATS[:-1]), "en", "de")
    with pytest.raises(LineError, match="not a valid ICU message"):
        unit.fill(unit.texts, "")


def test_angular_keeps_its_inline_elements_in_their_branches():
    document = xliff.read(ANGULAR.encode(), "messages.xlf", source="en", target="de")
    unit = expanded(document.units[0], "en", "de")
    assert unit.texts == ["just now", "<g1>one</g1> minute ago", "<x2/> minutes ago"]
    edits = unit.fill(["gerade", "vor <g1>einer</g1> Minute", "vor <x2/> Minuten"], "")
    assert (
        '>{VAR_PLURAL, plural, =0 {gerade} =1 {vor <x id="START_BOLD_TEXT"/>einer<x id="CLOSE_BOLD_TEXT"/> '
        'Minute} other {vor <x id="INTERPOLATION"/> Minuten}}</target>'
    ) in edited(document.text, edits)


def test_an_inline_element_is_in_each_of_the_targets_categories(fill):
    content = fill("messages.xlf", ANGULAR, lambda text: f"{text}!", target="pl").content.decode()
    assert content.count('{<x id="INTERPOLATION"/> minutes ago!}') == 3
