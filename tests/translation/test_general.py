"""The built-in `en-de-general`. Lines go one at a time in the narrowest bucket, so one program serves all."""

import functools
from pathlib import Path

import pytest

import levt_jax
from levt_jax import Glossary, Translator


@pytest.fixture(scope="module")
def translate():
    translator = Translator.load("en-de-general")
    return lambda line, **options: translator.translate([line], **options)[0].text


def test_it_translates(translate):
    assert translate("The house is big.") == "Das Haus ist groß."


def test_it_copies_names_and_numbers(translate):
    text = translate("Zbigniew won 4096 votes.")
    assert "Zbigniew" in text and "4096" in text


def test_a_term_takes_the_place_of_the_models_word(translate):
    assert "Auto" in translate("The car is new.")
    text = translate("The car is new.", glossary=Glossary([("car", "Wagen")]))
    assert "Wagen" in text and "Auto" not in text


def test_tags_that_the_draft_leaves_empty_get_a_round(translate):
    assert "<b>neue</b>" in translate("I have %d <b>new</b> books.")


def test_a_dictionary_form_is_inflected_or_joined_into_a_compound(translate):
    assert "Verzeichnisse" in translate("Show all folders", glossary=Glossary([("folder", "Verzeichnis")]))
    assert translate("File name", glossary=Glossary([("file", "Datei")])) == "Dateiname"


@pytest.mark.parametrize("mode", ["hard", "no-delete", "soft", "none"])
def test_each_mode_of_the_paper_works(translate, mode):
    text = translate("The car is new.", glossary=Glossary([("car", "Wagen")]), mode=mode)
    assert ("Wagen" in text) == (mode != "none") and "neu" in text


def test_its_drafts_save_en_de_passes_and_change_no_text():
    translate = functools.partial(Translator.load().translate, ["The file could not be opened."])
    (plain,), (drafted,) = translate(), translate(draft_model="en-de-general")
    assert drafted.text == plain.text and drafted.passes < plain.passes / 2


def test_no_file_that_ships_is_over_50_megabytes():
    files = Path(levt_jax.__file__).parent.glob("pretrained/*/*")
    assert max(path.stat().st_size for path in files) <= 50e6
