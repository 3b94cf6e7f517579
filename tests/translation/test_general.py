"""The built-in `en-de-general`. Lines go one at a time in the narrowest bucket, so one program serves all."""

import functools
from pathlib import Path

import pytest

import levt_jax
from levt_jax import Glossary, Translator
from levt_jax.errors import LevtError


@pytest.fixture(scope="module")
def translate():
    translator = Translator.load("en-de-general")
    return lambda line, **options: translator.translate([line], **options)[0].text


def test_it_translates(translate):
    assert translate("The house is big.") == "Das Haus ist groß."


def test_it_copies_names_and_numbers(translate):
    text = translate("Zbigniew won 4096 votes.")
    assert "Zbigniew" in text and "4096" in text


def test_the_proofreader_offers_no_piece_that_en_de_would_not_write(translate):
    assert translate("Anna has 3 tasks.") == "Anna hat 3 Aufgaben."


def test_words_gather_before_a_protected_span_that_the_draft_has_too_early(translate):
    assert "14 Tagen" in translate("Send it to a@example.com within 14 days.")


def test_a_term_takes_the_place_of_the_models_word(translate):
    assert "Auto" in translate("The car is new.")
    text = translate("The car is new.", glossary=Glossary([("car", "Wagen")]))
    assert "Wagen" in text and "Auto" not in text


def test_tags_keep_their_words(translate):
    assert "<b>neue</b>" in translate("I have %d <b>new</b> books.")


def test_a_dictionary_form_is_inflected_or_joined_into_a_compound(translate):
    assert "Verzeichnisse" in translate("Show all folders", glossary=Glossary([("folder", "Verzeichnis")]))
    assert translate("File name", glossary=Glossary([("file", "Datei")])) == "Dateiname"


@pytest.mark.parametrize("mode", ["hard", "no-delete", "soft", "none"])
def test_each_mode_of_the_paper_works(translate, mode):
    text = translate("The car is new.", glossary=Glossary([("car", "Wagen")]), mode=mode)
    assert ("Wagen" in text) == (mode != "none") and "neu" in text


def test_rounds_of_edits_bring_a_draft_to_the_teachers_text(translate):
    line = "Nobody knew why the old bridge had been closed."
    (teacher,) = Translator.load().translate([line], precision="float32")
    assert translate(line, max_rounds=0) != translate(line) == teacher.text


def test_the_trace_shows_each_round_and_ends_in_the_translation():
    (result,) = Translator.load("en-de-general").translate(
        ["The car is new."], glossary=Glossary([("car", "Wagen")]), start="terms", trace=True
    )
    assert result.trace[0].split() == ["start", "[▁Wagen]"] and result.trace[1].split()[:2] == ["1", "edit"]
    pieces = [piece.strip("[]+") for piece in result.trace[-1].split()[2:] if not piece.endswith("-")]
    assert "".join(pieces).replace("▁", " ").strip() == result.text == "Der Wagen ist neu."


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reference_rules": True}, "en-de-small"),
        ({"max_rounds": 0, "start": "terms"}, "no round means no text"),
    ],
)
def test_what_it_cannot_do_is_refused(translate, options, message):
    with pytest.raises(LevtError, match=message):
        translate("The car is new.", **options)


def test_its_drafts_save_en_de_passes_and_change_no_text():
    translate = functools.partial(Translator.load().translate, ["The file could not be opened."])
    (plain,), (drafted,) = translate(), translate(draft_model="en-de-general")
    assert drafted.text == plain.text and drafted.passes < plain.passes / 2


def test_no_file_that_ships_is_over_50_megabytes():
    files = Path(levt_jax.__file__).parent.glob("pretrained/*/*")
    assert max(path.stat().st_size for path in files) <= 50e6
