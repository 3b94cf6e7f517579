import pytest

from levt_jax.errors import LineError
from levt_jax.text.icu_java import JavaMessage

CASES = [
    ("{0,choice,1#file|1<files}. It''s {1}.", "{0,choice,1#FILE.|1<FILES.} IT''S {1}."),
    ("{0,choice,-∞#cold|0.5#mild|20<hot} day", "{0,choice,-∞#COLD DAY|0.5#MILD DAY|20<HOT DAY}"),
    ("<b>a|b</b> #{0,choice,0#x|1#y}", "{0,choice,0#'<'B>A'|'B'<'/B> '#'X|1#'<'B>A'|'B'<'/B> '#'Y}"),
    ("a '{' {0,choice,0#x|1#y}", "{0,choice,0#A '''{''' X|1#A '''{''' Y}"),
    ("{0,choice,0#a|1#b} {0,choice,0#c|1#d}", "{0,choice,0#A C|1#B D}"),
    (
        "{0,choice,0#a|1#b} {1,choice,0#c|1#d''s}",
        "{0,choice,0#{1,choice,0'#'A C'|'1'#'A D''''S}|1#{1,choice,0'#'B C'|'1'#'B D''''S}}",
    ),
    (
        "{0,choice,0#a|1#b} {0,choice,1#c|1<d}",
        "{0,choice,0#{0,choice,1'#'A C'|'1'<'A D}|1#{0,choice,1'#'B C'|'1'<'B D}}",
    ),
    (
        "Don't {0,choice,0#go|1#pay {1,number,'#'.00}}",
        "{0,choice,0#DON''T GO|1#DON''''T PAY {1,number,'#'.00}}",
    ),
]


@pytest.mark.parametrize("target", ["de", "pl"])
@pytest.mark.parametrize(("pattern", "expected"), CASES)
def test_ranges_and_quoting(pattern, expected, target):
    message = JavaMessage(pattern, "en", target)
    assert message.translated(message.texts) == pattern
    written = message.translated([text.upper().replace("B>", "b>") for text in message.texts])
    assert written == expected.replace("B>", "b>")


@pytest.mark.parametrize("pattern", ["{0,choice,0#a|b}", "{0,choice,0#a", "{0,choice,0#" * 50 + "}" * 50])
def test_refusals(pattern):
    with pytest.raises(LineError, match=r"not a valid Java message|deep"):
        JavaMessage(pattern, "en", "de")
