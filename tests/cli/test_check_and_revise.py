import collections
import json
import subprocess
import sys
import types
from concurrent.futures import Future
from pathlib import Path
from xml.etree import ElementTree

import polib
import pytest

import levt_jax
from levt_jax.cli import main
from levt_jax.requests import Translation

PO = r"""msgid ""
msgstr "Language: de\nX-Accelerator-Marker: &\nPlural-Forms: nplurals=2; plural=(n != 1);\n"

msgid "&Empty the folder"
msgstr "Den Ordner &leeren"

msgid "New fol&der"
msgstr   "Neues Ver&zeichnis"

#, c-format
msgid "%d folder"
msgid_plural "%d folders"
msgstr[0] "Ein Ordner"
msgstr[1] "%d Verzeichnisse"

msgid "Wait 5 minutes"
msgstr "6 Minuten warten"
"""
MENDED = {"Den Ordner leeren": "Das Verzeichnis leeren", "Ein Ordner": "Ein Verzeichnis"}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("de.po").write_text(PO, encoding="utf-8")
    Path("terms.csv").write_text("en,de,forbidden\nfolder,Verzeichnis,Ordner\n", encoding="utf-8")


@pytest.fixture
def model(monkeypatch):
    """A translator that looks drafts up in its `revisions`, and keeps its `requests`."""
    model = types.SimpleNamespace(revisions=dict(MENDED), requests=[], backlog=1)

    def submit(requests, options):
        assert options.glossary.find("folder")
        model.requests += requests
        results = [Translation(source=one.text, text=model.revisions[one.draft]) for one in requests]
        return types.SimpleNamespace(result=lambda: results, future=Future())

    model.submit = submit
    module = types.SimpleNamespace(Translator=types.SimpleNamespace(load=lambda folder: model))
    monkeypatch.setitem(sys.modules, "levt_jax.translator", module)
    return model


def levt(*arguments):
    return main([*arguments, "--glossary", "terms.csv"])


def catalogue(*entries):
    return "\n".join(f'{context}msgid "{source}"\nmsgstr "{text}"\n' for context, source, text in entries)


def test_check_names_file_and_line_and_imports_no_jax():
    command = [sys.executable, "-X", "importtime", "-m", "levt_jax", "check", Path("de.po").resolve()]
    root = Path(levt_jax.__file__).parent.parent
    done = subprocess.run(
        [*command, "--glossary", Path("terms.csv").resolve()], capture_output=True, text=True, cwd=root
    )
    assert done.returncode == 1
    assert [line.partition("de.po:")[2] for line in done.stdout.splitlines()] == [
        "4: term: 'folder' should be 'Verzeichnis'",
        "4: forbidden: 'Ordner' is deprecated",
        "11: term: form 1: 'folder' should be 'Verzeichnis'",
        "11: forbidden: form 1: 'Ordner' is deprecated",
        "16: number: the number 5 became 6",
    ]
    assert "jax" not in {line.split("|")[-1].strip() for line in done.stderr.splitlines()}


def test_jsonl_github_and_the_page_keep_text_as_text(capsys):
    Path("a,b:\n.po").write_text(catalogue(("", "Open %s\u2028<i>", "Öffnen\u2028<i>")), encoding="utf-8")
    assert levt("check", "a,b:\n.po", "--format", "github") == 1
    expected = "::error file=a%2Cb%3A%0A.po,line=1,title=levt placeholder::the placeholder %25s is missing\n"
    assert capsys.readouterr().out == expected
    assert levt("check", "a,b:\n.po", "de.po", "--format", "jsonl", "--report", "page.html") == 1
    first, *others = map(json.loads, capsys.readouterr().out.splitlines())
    assert (first["file"], first["line"], first["text"]) == ("a,b:\n.po", 1, "Öffnen\u2028<i>")
    assert len(others) == 5
    page = Path("page.html").read_text(encoding="utf-8")
    assert "<b>4</b> with findings" in page
    assert "<i>" not in page


def test_what_only_the_other_entries_show(capsys):
    entries = [
        ("", "_Print it", "Es _drucken"),
        ("", "Print _it", "_Es drucken"),
        ("", "Print it", "Ausdrucken"),
        ('msgctxt "menu" ', "Print it", "Drucke"),
        ("", "Print", "Print"),
        ("", "Status", "Status"),
        ("", "New status", "Neuer Status"),
        ("", "Old status", "Alter Status"),
    ]
    Path("de.po").write_text(catalogue(*entries), encoding="utf-8")
    assert levt("check", "de.po") == 1
    assert capsys.readouterr().out.splitlines() == [
        "de.po:7: consistency: line 1 translates the same source as 'Es drucken'",
        "de.po:13: untranslated: the text is not translated, though its words are elsewhere",
    ]


def test_a_source_with_several_translations(capsys):
    for name, text in {"a.en": "5 dogs\n", "a.de": "5 Hunde\n", "a.fr": "6 chiens\n"}.items():
        Path(name).write_text(text)
    assert main(["check", "a.en", "a.de"]) == 0
    assert main(["check", "a.en", "a.de", "a.fr"]) == 1
    out, log = capsys.readouterr()
    assert out == "a.fr:1: number: the number 5 became 6\n"
    assert "a.fr (en to fr): 1 finding in 1 translation." in log
    for arguments in (["a.en"], ["de.po", "a.en"], ["a.en", "de.po"]):
        assert main(["check", *arguments]) == 2
        assert "a.en does not hold sources" in capsys.readouterr().err


def test_revise_changes_only_what_has_a_finding_about_terms(model, capsys):
    assert levt("revise", "de.po", "--output", "de.po", "--report", "page.html") == 0
    assert [(one.text, one.draft, one.revise) for one in model.requests] == [
        ("Empty the folder", "Den Ordner leeren", True),
        ("1 folder", "Ein Ordner", True),
    ]
    remark = '# levt: check this translation: revised from "{}".\n#, fuzzy'.format
    assert Path("de.po").read_text(encoding="utf-8") == (
        PO.replace("Den Ordner", "Das Verzeichnis")
        .replace("Ein Ordner", "Ein Verzeichnis")
        .replace('msgid "&Empty', remark("Den Ordner &leeren") + '\nmsgid "&Empty')
        .replace("#, c-format", remark("Ein Ordner") + ", c-format")
    )
    assert "2 texts were revised.\n1 finding is not about terms." in capsys.readouterr().err
    page = Path("page.html").read_text(encoding="utf-8")
    assert "<del>Den</del><ins>Das</ins> <del>Ordner</del><ins>Verzeichnis</ins> &amp;leeren" in page


@pytest.mark.parametrize(
    ("revision", "reason"),
    [
        ("Das Fach leeren", "should be 'Verzeichnis'"),
        ("Das Verzeichnis des Ordners leeren", "'Ordner' is deprecated"),
        ("Das Verzeichnis 7 leeren", "the number 7 is not in the source"),
        ("", "the revision is empty"),
    ],
)
def test_an_entry_that_cannot_be_mended_is_left(model, capsys, revision, reason):
    model.revisions["Den Ordner leeren"] = revision
    assert levt("revise", "de.po", "--output", "new.po") == 1
    first, _, plural, _ = polib.pofile("new.po")
    assert (first.msgstr, first.fuzzy, plural.fuzzy) == ("Den Ordner &leeren", False, True)
    said = capsys.readouterr().err.splitlines()[0]
    assert said.startswith("de.po, line 4: left unchanged")
    assert said.endswith(reason)


def test_a_file_without_findings_is_copied_without_the_model(monkeypatch):
    monkeypatch.setitem(sys.modules, "levt_jax.translator", None)
    Path("de.po").write_bytes(content := PO.replace("Ordner", "Verzeichnis").encode("utf-8-sig"))
    assert levt("revise", "de.po", "--output", "new.po") == 0
    assert Path("new.po").read_bytes() == content


def test_a_second_revision_keeps_the_note_with_the_first_translation(model):
    assert levt("revise", "de.po", "--output", "de.po") == 0
    model.revisions = collections.defaultdict(str, {"Das Verzeichnis leeren": "Das Fach leeren"})
    levt("revise", "de.po", "--output", "de.po", "--term", "folder=Fach")
    assert Path("de.po").read_text().count("revised from") > 2 and "Den Ordner" in Path("de.po").read_text()


def test_a_file_in_another_language_is_not_revised_as_german(model, capsys):
    for name, text in (("en/app.json", "Empty the folder"), ("fr/app.json", "Vider le dossier")):
        Path(name).parent.mkdir()
        Path(name).write_text(json.dumps({"key": text}))
    assert levt("revise", "en/app.json", "fr/app.json", "--output", "new.json") == 2
    assert not Path("new.json").exists()


def test_no_translation_is_lost_to_the_output(model, capsys):
    assert [levt("revise", "de.po", "--output", "new.po") for _ in range(2)] == [0, 0]
    Path("new.po").write_text(theirs := PO.replace("6 Minuten", "5 Minuten"), encoding="utf-8")
    assert levt("revise", "de.po", "--output", "new.po") == 2
    assert "new.po differs from de.po, and would be lost" in capsys.readouterr().err
    assert Path("new.po").read_text(encoding="utf-8") == theirs

    Path("a.en").write_text("Hello\nEmpty the folder\n")
    Path("a.de").write_text("Hallo\nDen Ordner leeren\n")
    for output in ("a.de", "a.en", "terms.csv", "new.po"):
        assert levt("revise", "a.en", "a.de", "--output", output) == 2
    assert levt("revise", "a.en", "a.de", "--output", "b.de") == 0
    assert Path("b.de").read_text() == "Hallo\nDas Verzeichnis leeren\n"


RANK = "You are {n, selectordinal, one {#st} two {#nd} few {#rd} other {#th}} in the queue."
FILES = "{n, plural, =0 {No files} one {1 file} other {# files}}"


@pytest.mark.parametrize(
    ("source", "translation", "finding"),
    [
        (RANK, "{n, selectordinal, other {Sie sind als #. an der Reihe.}}", None),
        (FILES, "{n, plural, one {# Datei} =2 {# Dateien!} other {# Dateien}}", None),
        ("{n, plural, one {# file} other {# files}}", "{n, plural, one {1 Datei} other {# Dateien}}", None),
        (FILES, "{n, plural, one {Eine Datei} other {Dateien}}", "{n} is missing"),
        (
            FILES + ". Done.",
            "{n, plural, =0 {Keine.} one {Eine.} other {Dateien.}} Fertig.",
            "{n} is missing",
        ),
        ("{0,choice,1#A file|1<{0} files}", "{0,choice,1#Eine Datei|1<{0} Dateien}", None),
        ("{0,choice,1#A file|1<{0} files}", "{0,choice,1#Eine Datei|1<5 Dateien}", "{0} is missing"),
    ],
)
def test_no_example_number_causes_or_shows_in_a_finding(capsys, source, translation, finding):
    Path("en.json").write_text(json.dumps({"a": source}))
    Path("de.json").write_text(json.dumps({"a": translation}))
    assert main(["check", "en.json", "de.json"]) == bool(finding)
    out = capsys.readouterr().out
    assert (finding or "") in out and "32" not in out


def test_the_note_holds_the_old_text_as_the_file_had_it(model):
    old = r"{n, plural, one {# \"Ordner\"} other {# Ordner}}"
    Path("de.po").write_text(catalogue(("", "{n, plural, one {# folder} other {# folders}}", old)))
    model.revisions = {
        '{n} "Ordner"': '{n} "Verzeichnis"',
        "{n} Ordner": "{n} Verzeichnisse",
        "Ein <g1>Ordner</g1>": "Ein <g1>Verzeichnis</g1>",
    }
    assert levt("revise", "de.po", "--output", "de.po") == 0
    assert f'revised from "{old}".\n' in Path("de.po").read_text()

    old = 'Ein <g id="7">Ordner</g>'
    unit = f'<trans-unit id="a"><source>A <g id="7">folder</g></source><target>{old}</target></trans-unit>'
    Path("de.xlf").write_text(f'<xliff version="1.2"><file><body>{unit}</body></file></xliff>')
    assert levt("revise", "de.xlf", "--output", "de.xlf") == 0
    assert ElementTree.parse("de.xlf").findtext(".//note").endswith(f'revised from "{old}".')


def test_the_page_says_what_could_not_be_mended(model):
    model.revisions["Den Ordner leeren"] = ""
    levt("revise", "de.po", "--output", "new.po", "--report", "page.html")
    assert "<h2>Could not be mended</h2>" in Path("page.html").read_text(encoding="utf-8")
