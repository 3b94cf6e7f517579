"""Terms land where they belong, in the right form, with the model that ships."""

import pytest
import regex

from levt_jax import Constraint, Glossary, LevtError, Translator
from tests import toy


@pytest.fixture(scope="module")
def translate():
    translator = Translator.load("en-de-small")

    def one(line, terms=(), forbid=(), **options):
        return translator.translate([line], terms=[terms], forbid=[forbid], **options)[0]

    return one


def words(result):
    return regex.findall(r"\w+", result.text)


def test_terms_take_the_target_languages_order(translate):
    line, entries = "The boy has kicked the ball.", [("kicked", "getreten"), ("ball", "Ball")]
    for order in (entries, entries[::-1]):
        for result in (
            translate(line, glossary=Glossary(order)),
            translate(line, [term for _, term in order]),
        ):
            assert words(result).index("Ball") < words(result).index("getreten")
    forced = words(translate(line, glossary=Glossary(entries), order="source", inflect=False))
    assert forced.index("getreten") < forced.index("Ball")


@pytest.mark.parametrize("forms", [["Kinder", "Kindern"], ["Kindern", "Kinder"]])
def test_the_model_picks_one_form_and_the_report_says_which(translate, forms):
    for line, right in (("She plays with the children.", "Kindern"), ("The children are playing.", "Kinder")):
        result = translate(line, [Constraint(source="children", target=forms)])
        assert [word for word in words(result) if word in forms] == [right] == [result.terms[0].target]


def test_a_glossarys_term_is_inflected_unless_that_is_turned_off(translate):
    line, glossary = "She plays with the children.", Glossary({"children": "Kind"})
    assert translate(line, glossary=glossary, inflect=False).terms[0].target == "Kind"
    assert translate(line, glossary=glossary).terms[0].target == "Kindern"


def test_a_forbidden_word_gives_way_to_another(translate):
    line = "A man rides a bike."
    free, kept_out = translate(line), translate(line, forbid=["Fahrrad"])
    assert "Fahrrad" in words(free) and "Fahrrad" not in words(kept_out)
    assert "Mann" in words(kept_out) and not kept_out.warnings
    assert translate(line, forbid=["Rad", "Fahr"]) == free


def test_requiring_and_forbidding_one_word_is_an_error(translate):
    assert "'Rad' is forbidden" in translate("A man rides a bike.", ["Rad"], ["Rad"]).error
    result = translate("A man rides a bike.", [Constraint(target=["Fahrrad", "Rad"])], ["Fahrrad"])
    assert result.terms[0].target == "Rad"


@pytest.mark.parametrize("synonym", ["Wagen", "Kraftfahrzeug"])
def test_a_synonym_replaces_the_models_own_word(translate, synonym):
    assert "Auto" in words(translate("He has a car."))
    result = words(translate("He has a car.", glossary=Glossary({"car": synonym})))
    assert (result[:2], result[3:]) == (["Er", "hat"], [synonym])


def test_confidence_tells_a_fitting_term_from_a_stray_one(translate):
    fitting, stray = (
        translate("The dog is sleeping.", [Constraint(source="dog", target=target)]).terms[0].confidence
        for target in ("Hund", "Kühlschrank")
    )
    assert stray < 0.5 < fitting
    assert translate("The dog is sleeping.", ["Hund"], start="terms").terms[0].confidence is None


def test_a_term_without_a_source_finds_its_sentence(translate):
    result = translate("I am very tired today. We must go home. The dog is sleeping.", ["Hund"])
    assert words(result).count("Hund") == 1
    assert result.terms[0].span[0] > result.text.index("Hause")


def test_a_model_without_a_draft_head_says_so():
    with pytest.raises(LevtError, match="no draft head"):
        Translator(toy.random_bundle(0)).translate([], start="draft")
