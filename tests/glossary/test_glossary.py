import doctest

import pytest

from levt_jax.errors import LevtError
from levt_jax.glossary import Glossary
from levt_jax.glossary import glossary as module

THREE_LANGUAGES = "fr,de,en-US\nchien,Hund,dog\n"


def targets(glossary, text):
    return [match.constraint.target for match in glossary.find(text)]


def test_the_example_in_the_docstring_runs():
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed


def test_the_public_surface_is_deliberate():
    assert {name for name in dir(Glossary()) if name[0] != "_"} == {
        "find",
        "for_languages",
        "load",
        "warnings",
    }


def test_pairs_with_one_source_are_alternatives():
    glossary = Glossary([("bank", "Bank"), ("bank", ["Ufer", "Bank"])])
    assert (len(glossary), glossary.warnings) == (1, ())
    assert targets(glossary, "bank") == [("Bank", "Ufer")]


@pytest.mark.parametrize(
    "entries", [{"dog": ""}, {" ": "Hund"}, {"dog": []}, {"dog": 1}, ["ab"], "terms.tsv"]
)
def test_a_bad_argument_is_refused(entries):
    with pytest.raises(LevtError):
        Glossary(entries)


def test_an_empty_glossary_finds_nothing():
    assert not Glossary()
    assert Glossary().for_languages("en", "de").find("dog") == []


def test_the_later_glossary_overrides_the_earlier():
    earlier = Glossary({"Dog": "Hund", "cat": "Katze", "US": "USA"})
    both = earlier | Glossary({"dog": "Köter", "us": "uns"})
    assert targets(both, "Dog cat US us") == ["Köter", "Katze", "USA", "uns"]
    assert len(both) == 4
    assert targets(earlier, "dog") == ["Hund"]


def test_overriding_one_case_keeps_the_other():
    both = Glossary({"Turkey": "Türkei", "turkey": "Truthahn"}) | Glossary({"turkey": "Pute"})
    assert targets(both, "Turkey turkey") == ["Türkei", "Pute"]


def test_languages_are_chosen_after_loading_and_combining(write):
    glossary = Glossary.load(write(THREE_LANGUAGES)) | Glossary({"cat": "chat"})
    assert targets(glossary.for_languages("en", "fr"), "dog cat") == ["chien", "chat"]
    assert targets(glossary.for_languages("de", "en"), "Hund") == ["dog"]
    assert glossary.for_languages("en", "fr") is glossary.for_languages("en", "fr")
    assert glossary.for_languages("en", "fr").warnings == ()


def test_until_then_a_warning_says_which_pair_is_read(write):
    glossary = Glossary.load(write(THREE_LANGUAGES))
    assert targets(glossary, "dog") == ["Hund"]
    assert "en-us to de is read" in glossary.warnings[0]


def test_a_missing_language_is_named_with_those_on_offer(write):
    path = write(THREE_LANGUAGES)
    message = r"terms\.csv has no terms in 'ja'. Its languages are 'fr', 'de', 'en-us'"
    with pytest.raises(LevtError, match=message):
        Glossary.load(path).for_languages("en", "ja")
    with pytest.raises(LevtError, match=message):
        Glossary.load(path, target="ja")


@pytest.mark.parametrize("content", [THREE_LANGUAGES, "dog,Hund\n"])
def test_use_for_another_pair_than_it_was_loaded_for_warns(write, content):
    glossary = Glossary.load(write(content), source="en", target="fr").for_languages("en", "de")
    assert targets(glossary, "dog") == ["Hund"]
    assert "loaded for en to fr, but is used for en to de" in glossary.warnings[0]


def test_a_variety_chosen_at_loading_is_kept(write):
    path = write("en,de-DE,de-CH\nstreet,Straße,Strasse\n")
    swiss = Glossary.load(path, target="de-CH").for_languages("en", "de")
    assert (targets(swiss, "street"), swiss.warnings) == (["Strasse"], ())
    assert targets(Glossary.load(path).for_languages("en", "de"), "street") == ["Straße"]


def test_many_warnings_are_abridged(write):
    warnings = Glossary.load(write("dog,Hund\n" * 101)).warnings
    assert len(warnings) == 6
    assert "100 duplicates in all" in warnings[-1]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(LevtError, match=r"nowhere\.tsv: No such file"):
        Glossary.load(tmp_path / "nowhere.tsv")
