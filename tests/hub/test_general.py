"""The built-in `en-de-general`. Lines go one at a time in the narrowest bucket, so one program serves all."""

from pathlib import Path

import pytest

import levt_jax
from levt_jax import Glossary, Translator


@pytest.fixture(scope="module")
def translate(t5_snapshot):
    translator = Translator.load("en-de-general")
    return lambda line, **options: translator.translate([line], **options)[0].text


def test_it_translates(translate):
    assert translate("The house is wonderful.") == "Das Haus ist wunderbar."


def test_it_copies_names_and_numbers(translate):
    text = translate("Zbigniew won 4096 votes.")
    assert "Zbigniew" in text and "4096" in text


def test_a_term_takes_the_place_of_the_models_word(translate):
    assert "Auto" in translate("The car is new.")
    text = translate("The car is new.", glossary=Glossary([("car", "Wagen")]))
    assert "Wagen" in text and "Auto" not in text


def test_tags_that_the_draft_leaves_empty_get_a_round(translate):
    assert "<b>neue</b>" in translate("I have %d <b>new</b> books.")


def test_no_file_that_ships_is_over_50_megabytes():
    files = Path(levt_jax.__file__).parent.glob("pretrained/*/*")
    assert max(path.stat().st_size for path in files) <= 50e6
