"""`levt translate` never loses, corrupts or exposes a user's files. The model is one that only shouts."""

import io
import os
import sys
import types

import polib
import pytest

from levt_jax.cli import main
from levt_jax.requests import Translation

HEADER = 'msgid ""\nmsgstr ""\n"Content-Type: text/plain; charset=UTF-8\\n"\n"Language: de\\n"\n'


def catalogue(**entries):
    return HEADER + "".join(f'\nmsgid "{source}"\nmsgstr "{target}"\n' for source, target in entries.items())


def xliff(attributes="", **units):
    body = "".join(
        f'<trans-unit id="{source}" {attributes}><source>{source}</source>'
        f"<target>{target}</target></trans-unit>"
        for source, target in units.items()
    )
    return (
        '<?xml version="1.0"?>\n<xliff version="1.2" xmlns:mq="MQXliff">'
        f'<file source-language="en" target-language="de"><body>{body}</body></file></xliff>'
    )


@pytest.fixture
def levt(monkeypatch, tmp_path, capsys):
    """Writes the files, runs the command beside them, and gives its status, output and messages."""

    def run(arguments, meanwhile=lambda: None, **files):
        def submit(requests, options):
            meanwhile() if requests else None
            results = [
                Translation(source=one.text, text="" if one.error else one.text.upper(), error=one.error)
                for one in requests
            ]
            return types.SimpleNamespace(result=lambda: results, future=types.SimpleNamespace(cancel=bool))

        loader = types.SimpleNamespace(load=lambda folder: types.SimpleNamespace(submit=submit, backlog=8))
        monkeypatch.setitem(
            sys.modules, "levt_jax.translator", types.SimpleNamespace(Translator=loader, Pending=object)
        )
        for name, content in files.items():
            (tmp_path / name.replace("_", ".")).write_bytes(
                content.encode() if isinstance(content, str) else content
            )
        return main(["translate", "--model", "en-de-small", *arguments.split()]), *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    return run


def translations(path):
    return {entry.msgid: (entry.msgstr, entry.fuzzy) for entry in polib.pofile(path)}


def test_an_output_catalogue_keeps_its_translations_and_gains_the_rest(levt, tmp_path):
    kept = catalogue(open="Öffnen", gone="Weg", save="", quit="")
    status, _, _ = levt(
        "m.po --output de.po", m_po=catalogue(open="Auf", save="", quit="Ende", new=""), de_po=kept
    )
    assert (status, translations("de.po")) == (
        0,
        {
            "open": ("Öffnen", False),
            "gone": ("Weg", False),
            "save": ("SAVE", True),
            "quit": ("Ende", False),
            "new": ("NEW", True),
        },
    )
    first = (tmp_path / "de.po").read_bytes()
    assert (levt("m.po --output de.po")[0], (tmp_path / "de.po").read_bytes()) == (0, first)


@pytest.mark.parametrize(
    ("name", "kept", "arguments", "message"),
    [
        ("de_po", HEADER + '\n#~ msgid "open"\n#~ msgstr "Auf"\n', "m.pot --output de.po", "msgmerge"),
        ("de_po", catalogue(open="Auf").replace("de", "fr"), "m.pot --output de.po", "'fr'"),
        ("notes_txt", "mine", "m.pot --output notes.txt", "same format"),
        ("de_po", catalogue(open="Auf"), "in.txt --output de.po", "with lines"),
        ("de_xlf", xliff(open="Auf").replace(">open<", ">shut<"), "en.xlf --output de.xlf", "has changed"),
        ("keep_txt", "mine", "bad.jsonl --output keep.txt", "Every line failed"),
        ("keep_txt", "mine", "latin.txt --output keep.txt", "--encoding"),
        ("keep_txt", "mine", "in.txt --encoding klingon --output keep.txt", "unknown encoding"),
    ],
)
def test_an_output_that_cannot_be_kept_is_left_alone(levt, tmp_path, name, kept, arguments, message):
    inputs = {
        "m_pot": catalogue(open=""),
        "en_xlf": xliff(open=""),
        "in_txt": "open\n",
        "bad_jsonl": "{\n\n[\n",
        "latin_txt": "café\nfine\nnaïve\n".encode("cp1252"),
    }
    status, _, err = levt(arguments, **inputs, **{name: kept})
    assert (status, message in err, (tmp_path / name.replace("_", ".")).read_text()) == (2, True, kept)


def test_an_output_xliff_of_the_same_job_keeps_its_targets(levt, tmp_path):
    assert (
        levt("en.xlf --output de.xlf", en_xlf=xliff(open="", save=""), de_xlf=xliff(open="Auf", save=""))[0]
        == 0
    )
    assert all(f">{target}</target>" in (tmp_path / "de.xlf").read_text() for target in ("Auf", "SAVE"))


def test_an_edit_that_is_saved_during_the_run_stays(levt, tmp_path):
    edit = catalogue(open="Öffnen")
    status, _, err = levt(
        "m.po --output m.po", lambda: (tmp_path / "m.po").write_text(edit), m_po=catalogue(open="")
    )
    assert (status, "m.levt-1.po" in err, (tmp_path / "m.po").read_text()) == (1, True, edit)
    assert translations("m.levt-1.po") == {"open": ("OPEN", True)}


def test_the_source_is_not_overwritten_through_standard_input_or_a_link(levt, tmp_path, monkeypatch):
    (source := tmp_path / "in.txt").write_text("open\n")
    (tmp_path / "link.txt").hardlink_to(source)
    with source.open() as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        assert [levt("--output in.txt")[0], levt("in.txt --output link.txt")[0]] == [2, 2]
    assert source.read_text() == "open\n"


@pytest.mark.parametrize("private", ["in.txt", "out.txt"])
def test_no_copy_is_more_readable_than_its_original(levt, tmp_path, private):
    def note_modes():
        modes.extend(path.stat().st_mode & 0o077 for path in tmp_path.glob("*out.*"))

    modes, mask = [], os.umask(0o022)
    (tmp_path / private).touch(0o600)
    levt(
        "in.txt --output out.txt" + " --report out.html" * (private == "in.txt"),
        note_modes,
        in_txt="secret\n",
    )
    note_modes()
    assert (set(modes), os.umask(mask)) == ({0}, 0o022)


def test_an_old_output_that_all_could_read_becomes_as_private_as_its_source(levt, tmp_path):
    (tmp_path / "in.txt").touch(0o600)
    levt("in.txt --output out.txt", in_txt="secret\n", out_txt="old")
    assert (tmp_path / "out.txt").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("name", ["job.sdlxliff", "job.xml", "job"])
def test_xliff_is_filled_under_any_name(levt, name):
    _, out, _ = levt(name, **{name: xliff(open="")})
    assert "<source>open</source>" in out and ">OPEN</target>" in out


def test_a_locked_unit_is_left(levt):
    assert levt("a.mqxliff", a_mqxliff=(locked := xliff('mq:locked="locked"', open="")))[:2] == (0, locked)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.pdf", "Hi"),
        ("README.RST", "Hi"),
        ("app.ts", "let a = 1"),
        ("pom.xml", "<project/>"),
        ("a.txt", '{\n "a": "b"}'),
        ("a", "1\n00:00:01,000 --> 00:00:02,000"),
    ],
)
def test_an_unsupported_structure_is_refused_unless_lines_are_asked_for(levt, name, content):
    status, out, err = levt(name, **{name: content})
    assert (status, out, "--input-format text" in err) == (2, "", True)
    assert levt(f"{name} --input-format text")[:2] == (0, content.upper() + "\n")


def test_a_catalogue_on_standard_input_is_not_taken_for_lines(levt, monkeypatch):
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(catalogue(open="").encode())))
    )
    assert levt("-")[:2] == (2, "")


@pytest.mark.parametrize(
    ("content", "flags"),
    [
        ("the café\r\nnaïve\r\n".encode("cp1252"), " --encoding cp1252"),
        ("the café\nnaïve\n".encode("utf-16-le"), ""),
        ("the café\nnaïve".encode("utf-16-be"), ""),
        ("the café\rnaïve\r".encode(), ""),
        ("the café\nnaïve".encode("utf-8-sig"), " --encoding cp1252"),
    ],
)
def test_lines_as_people_save_them_give_the_clean_files_result(levt, content, flags):
    assert levt("in.txt" + flags, in_txt=content)[:2] == (0, "THE CAFÉ\nNAÏVE\n")
