"""The real t5-small. Every line is short enough for the narrowest bucket, so one program serves them all."""

import json
import re
import sys
from pathlib import Path

import pytest

from levt_jax import Glossary, Translator
from levt_jax.cli import main
from levt_jax.errors import LevtError
from levt_jax.importers import t5
from levt_jax.importers.hf import import_hf
from levt_jax.importers.hub import Checkpoint


@pytest.fixture(scope="module")
def translate(t5_folder):
    translator = Translator.load(t5_folder)
    return lambda line, **options: translator.translate([line], **options)[0].text


def test_it_translates(translate):
    assert translate("The house is wonderful.") == "Das Haus ist wunderbar."


def test_it_gets_a_shortlist_and_can_be_imported_again_over_it(t5_snapshot, t5_folder):
    assert main(["import", "hf", t5_snapshot, str(t5_folder)]) == 0
    assert len(json.loads((t5_folder / "shortlist.json").read_text())) == 12_288


def test_each_of_two_short_sentences_is_translated_by_itself(translate):
    first, second = "The upload failed.", "Try it again."
    assert translate(f"{first} {second}") == f"{translate(first)} {translate(second)}"


def test_a_term_takes_the_place_of_the_models_word(translate):
    assert translate("He has a car.") == "Er hat ein Auto."
    text = translate("He has a car.", glossary=Glossary([("car", "Wagen")]))
    assert re.fullmatch(r"Er hat ein\w* Wagen\.", text)


def test_a_term_that_the_model_writes_anyway_changes_nothing(translate):
    assert translate("The house is wonderful.", terms=[["wunderbar", "Haus"]]) == "Das Haus ist wunderbar."


def test_a_term_can_follow_a_hyphen(translate):
    assert "EU-Kommission" in translate("The EU Commission.")
    assert translate("The EU Commission.", terms=[["Kommission"]]) == translate("The EU Commission.")


def test_characters_that_the_tokenizer_lacks_are_exact(translate):
    assert translate("I love Lodz.", glossary=Glossary([("Lodz", "Łódź")])).count("Łódź") == 1


def test_protected_spans_land_in_their_places(translate):
    assert translate("You have %d new messages.") == "Sie haben %d neue Nachrichten."
    assert translate("It is <b>new</b>.") == "Es ist <b>neu</b>."


def test_its_name_on_the_hub_is_all_that_a_user_needs(t5_snapshot, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (tmp_path / "in.txt").write_text("The house is wonderful.\n")
    command = ["translate", str(tmp_path / "in.txt"), "--model", "hf:google-t5/t5-small", "--beam", "1"]
    for _ in ("online", "offline"):
        assert main([*command, "--target", "fr"]) == 0
        shown = capsys.readouterr()
        assert (shown.out, "Fetching" in shown.err) == ("La maison est merveilleuse.\n", False)
        monkeypatch.setitem(sys.modules, "huggingface_hub", None)


def test_its_tokenizer_json_gives_the_tokens_of_its_spiece_model(t5_snapshot, tmp_path):
    for name in ("config.json", "tokenizer.json"):
        (tmp_path / name).symlink_to(Path(t5_snapshot) / name)
    one, other = (t5.tokenizer(Checkpoint(Path(folder)), "to German: ") for folder in (t5_snapshot, tmp_path))
    text = " Pay  5 m² of “Acme™”,\xa0ＡＢＣ or ﬁve Äpfel </s> <extra_id_0> 红米."
    assert one.encode_source(text) == other.encode_source(text)
    assert (one.source_prefix, one.symbols) == (other.source_prefix, other.symbols)
    assert (one.traits().barred == other.traits().barred).all()


def test_the_languages_choose_the_prompt(t5_snapshot):
    tokenizer = import_hf(t5_snapshot, target="fr").tokenizer
    assert tokenizer.decode(tokenizer.source_prefix) == ["translate English to French:"]
    with pytest.raises(LevtError, match="en to de, en to fr, en to ro"):
        import_hf(t5_snapshot, source="de", target="en")
