"""`levt translate --memory`, with a model whose random weights could never give a match by chance."""

import json
from pathlib import Path

import polib
import pytest

from levt_jax import TranslationMemory
from levt_jax.cli import main
from levt_jax.storage.bundle import save_bundle
from tests import toy

HEADER = 'msgid ""\nmsgstr "Language: de\\nContent-Type: text/plain; charset=UTF-8\\n"\n\n'
MEMORY = """
msgid "&Save the file"
msgstr "Datei spei&chern"

msgctxt "verb"
msgid "Open"
msgstr "Öffnen"

msgctxt "state"
msgid "Open"
msgstr "Offen"

#, fuzzy
msgid "The dog sleeps."
msgstr "Der Hund schläft."

msgid "It has 5 rooms."
msgstr "Es hat 6 Zimmer."
"""


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("memory") / "model"
    save_bundle(toy.random_bundle(0, family="autoregressive", inline_terms="annotate"), folder)
    return str(folder)


@pytest.fixture
def translate(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("old.po").write_text(HEADER + MEMORY)
    return lambda *flags: main(["translate", "--model", model, "--memory", "old.po", *flags])


def test_an_exact_match_is_used_as_it_is_in_its_context(translate):
    entries = [("state", "Open"), ("verb", "Open"), (None, "&Save the file")]
    texts = (str(polib.POEntry(msgctxt=context, msgid=text)) for context, text in entries)
    Path("new.pot").write_text(HEADER + "\n".join(texts))
    assert translate("new.pot", "--output", "de.po", "--report", "page.html") == 0
    assert [entry.msgstr for entry in polib.pofile("de.po")] == ["Offen", "Öffnen", "Datei spei&chern"]
    assert "100% match in old.po" in Path("page.html").read_text()


def test_other_matches_are_named_but_not_taken(translate):
    Path("in.txt").write_text("It has 5 rooms.\nThe dog sleeps.\nSave the files\n")
    translate("in.txt", "--format", "jsonl", "--output", "out.jsonl")
    faulty, fuzzy, close = map(json.loads, Path("out.jsonl").read_text().splitlines())
    assert faulty["match"]["similarity"] == 1 and faulty["text"] != "Es hat 6 Zimmer."
    assert fuzzy["match"] is None
    assert (close["match"]["translation"], round(close["match"]["similarity"], 2)) == (
        "Datei speichern",
        0.93,
    )


def test_a_source_with_two_translations_has_no_exact_match(translate):
    plural = 'msgid "%d series"\nmsgid_plural "%d series"\nmsgstr[0] "%d Serie"\nmsgstr[1] "%d Serien"\n'
    Path("old.po").write_text(HEADER + plural)
    assert TranslationMemory.load("old.po", source="en", target="de").lookup("%d series").similarity == 0.99


def test_a_memory_must_be_in_the_target_language_and_is_respelt_for_its_region(translate, capsys):
    Path("in.txt").write_text("Close\n")
    Path("old.po").write_text(HEADER + 'msgid "Close"\nmsgstr "Schließen"\n')
    assert (translate("in.txt", "--target", "de-CH"), capsys.readouterr().out) == (0, "Schliessen\n")
    Path("fr.po").write_text('msgid "Close"\nmsgstr "Fermer"\n')
    assert translate("in.txt", "--memory", "fr.po") == 2


def test_a_memory_is_never_the_output(translate, capsys):
    Path("new.pot").write_text(HEADER + 'msgid "Open"\nmsgstr ""\n')
    assert translate("new.pot", "--output", "old.po") == 2
    assert Path("old.po").read_text() == HEADER + MEMORY and "old.po" in capsys.readouterr().err
