"""Translators' files and folders as a corpus."""

import pytest

from levt_jax import LevtError
from levt_jax.config import DataConfig
from levt_jax.data.corpus_files import CorpusFiles
from levt_jax.data.sources import left_out_text, open_pairs

PO = r"""
msgid ""
msgstr "Language: de\nContent-Type: text/plain; charset=UTF-8\n"

msgid "_Open the file"
msgstr "Datei ö_ffnen"

msgid "%d cow"
msgid_plural "%d cows"
msgstr[0] "%d Kuh"
msgstr[1] "%d Kühe"

#, fuzzy
msgid "Close"
msgstr "Öffnen"

msgid "Quit"
msgstr ""

#~ msgid "Old"
#~ msgstr "Alt"
"""
TMX = """<tmx version="1.4"><header srclang="en-US"/><body>
<tu><tuv xml:lang="en-US"><seg>the frog</seg></tuv><tuv xml:lang="de-DE"><seg>der Frosch</seg></tuv>
<tuv xml:lang="fr"><seg>la grenouille</seg></tuv></tu>
<tu><tuv xml:lang="en-US"><seg>the goat</seg></tuv><tuv xml:lang="de-DE"><seg/></tuv></tu>
</body></tmx>"""
XLIFF = """<xliff version="1.2"><file source-language="en" target-language="de"><body>
<trans-unit id="1"><source>a <g id="b">red</g> hat</source>
<target>ein <g id="b">roter</g> Hut</target></trans-unit>
<trans-unit id="2"><source>a house</source><target state="needs-review-translation">Maus</target></trans-unit>
<trans-unit id="3"><source>a cloud</source></trans-unit>
</body></file></xliff>"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.mark.parametrize(
    ("name", "text", "pairs", "left_out"),
    [
        (
            "a.po",
            PO,
            [("Open the file", "Datei öffnen"), ("%d cow", "%d Kuh"), ("%d cows", "%d Kühe")],
            (1, 1),
        ),
        ("a.tmx", TMX, [("the frog", "der Frosch")], (0, 1)),
        ("a.xlf", XLIFF, [("a <g1>red</g1> hat", "ein <g1>roter</g1> Hut")], (1, 1)),
    ],
    ids=["po", "tmx", "xliff"],
)
def test_a_file_gives_its_approved_pairs_and_counts_the_rest(tmp_path, name, text, pairs, left_out):
    write(tmp_path, {name: text})
    for found in open_pairs(DataConfig(train=str(tmp_path / name), valid=str(tmp_path))):
        assert list(found) == pairs
        assert (found.left_out["fuzzy"], found.left_out["empty"]) == left_out


def test_a_folder_gives_all_its_kinds_of_file_but_no_other_language(tmp_path):
    undeclared = 'msgid "the street"\nmsgstr "{}"\n'
    files = {
        "locale/de/LC_MESSAGES/a.po": undeclared.format("die Straße"),
        "locale/de_CH/LC_MESSAGES/a.po": undeclared.format("die Strasse"),
        "locale/fr/LC_MESSAGES/a.po": undeclared.format("la rue"),
        "locale/a.pot": undeclared.format(""),
        "other.po": PO.replace("Language: de", "Language: nl"),
        ".git/a.po": PO,
        "memory.tmx": TMX,
        "more.jsonl": '{"en": "the cow", "de": "die Kuh"}',
        "text.en": "the table\n",
        "text.de": "der Tisch\n",
        "README.de": "Lies mich\n",
        "main.ts": "export const a = 1;",
    }
    write(tmp_path, files)
    pairs, _ = open_pairs(DataConfig(train=str(tmp_path)))
    assert sorted(target for _, target in pairs) == ["der Frosch", "der Tisch", "die Kuh", "die Straße"]
    assert "1 empty, 3 files for other languages" in left_out_text(pairs.left_out, pairs.passed_over)
    swiss = CorpusFiles([str(tmp_path / "locale")], "en", "de", "de-CH")
    assert [pair[1] for pair in swiss] == ["die Strasse"]
    named_thrice = CorpusFiles([str(tmp_path / name) for name in ("text", "text.en", "text.de")], "en", "de")
    assert list(named_thrice) == [("the table", "der Tisch")]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("fr.po", "the target language is 'fr', not 'de'"),
        ("absent.tmx", "absent.tmx does not exist"),
        ("notes.txt", "notes.txt holds no pairs"),
        ("alone.en", "alone.de.gz exists"),
        ("", "has no translations from en to de"),
    ],
)
def test_what_is_no_corpus_is_named(tmp_path, name, message):
    write(tmp_path, {"fr.po": PO.replace("Language: de", "Language: fr"), "notes.txt": "a", "alone.en": "a"})
    with pytest.raises(LevtError, match=message):
        open_pairs(DataConfig(train=str(tmp_path / name)))
