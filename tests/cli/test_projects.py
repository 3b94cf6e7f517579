"""`levt translate` on folders, and on files whose output exists. The model only shouts."""

import io
import json
import os
import sys
import types
from pathlib import Path

import pytest

from levt_jax.cli import main
from tests.cli.shouting import shouting_module

ANDROID = '<resources><string name="a">sea</string></resources>'


@pytest.fixture
def levt(monkeypatch, tmp_path, capsys):
    """Writes the files, and runs the command. `event` happens once `after` texts are translated."""

    def run(arguments, files=None, after=999, event=None):
        write(files or {})
        finished = []
        monkeypatch.setitem(sys.modules, "levt_jax.translator", shouting_module(finished, after, event))
        status = main(["translate", "--model", "en-de-small", *arguments.split()])
        out, err = capsys.readouterr()
        return types.SimpleNamespace(status=status, out=out, err=err, texts=finished)

    monkeypatch.chdir(tmp_path)
    return run


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content if isinstance(content, str) else json.dumps(content))


def visible():
    return {str(path) for path in Path().rglob("*") if path.is_file() and "/." not in f"/{path}"}


def read(name):
    return json.loads(Path(name).read_text())


def test_a_folder_is_translated_with_each_string_once(levt):
    files = {
        "en/a.json": {"a": "sea", "b": "boat"},
        "en/sub/hr.yml": "a: sea\n",
        "en/b.md": "sea\n",
        "en/c.pdf": "x",
    }
    result = levt("en --output de --report page.html", files)
    assert (result.status, sorted(result.texts)) == (0, ["boat", "sea"])
    assert visible() - set(files) == {"de/a.json", "de/sub/hr.yml", "de/b.md", "page.html"}
    assert (read("de/a.json"), Path("de/b.md").read_text()) == ({"a": "SEA", "b": "BOAT"}, "SEA\n")
    assert "en/c.pdf is passed over" in result.err and "3 written, 1 passed over" in result.err
    assert "en/sub/hr.yml" in Path("page.html").read_text()
    assert "3 unchanged" in levt("en --output de").err


@pytest.mark.parametrize(
    ("flags", "files", "written"),
    [
        (
            "",
            {"en.json": '["a"]', "fr.json": '["b"]', "en-GB.json": '["c"]', "plain.json": '["d"]'},
            {"de.json"},
        ),
        ("--target de-CH", {"app_en.arb": '["a"]', "x.en.yml": "a: b"}, {"app_de_CH.arb", "x.de-CH.yml"}),
        (
            "",
            {"m.properties": "a=b", "m_fr.properties": "a=c", "n_en.properties": "a=b"},
            {"m_de.properties", "n_de.properties"},
        ),
        ("", {"en.lproj/a.strings": "a=b;", "fr.lproj/a.strings": "a=c;"}, {"de.lproj/a.strings"}),
        (
            "",
            {"en/user.json": '["a"]', "en/user_id.json": '["a"]', "fr/a.json": '["a"]'},
            {"de/user.json", "de/user_id.json"},
        ),
        (
            "--target de-CH",
            {
                "values/s.xml": ANDROID,
                "values/colors.xml": "<resources/>",
                "values-fr/s.xml": ANDROID,
                "layout/a.xml": "<a/>",
            },
            {"values-de-rCH/s.xml"},
        ),
    ],
)
def test_translations_get_their_usual_names_beside_their_sources(levt, flags, files, written):
    for _ in range(2):
        assert (levt(f". --output . {flags}", files).status, visible() - set(files)) == (0, written)
        assert {name: Path(name).read_text() for name in files} == files


def test_an_output_folder_inside_the_source_is_not_translated_again(levt):
    for _ in range(2):
        assert levt("docs --output docs/german", {"docs/a.md": "sea"}).status == 0
    assert visible() == {"docs/a.md", "docs/german/a.md"}


@pytest.fixture(params=["en --output de", "en/{0} --output de/{0}"], ids=["folder", "file"])
def command(request, levt):
    Path("de").mkdir()
    return request.param.format


def test_a_changed_source_is_reported_until_its_translation_is_edited(levt, command):
    arguments, warning = command("a.json"), "en/a.json, line 1: warning: 'secret' has changed"
    levt(arguments, {"en/a.json": {"secret": "boat"}, "de/a.json": {"secret": "Boot"}})
    result = levt(arguments, {"en/a.json": {"secret": "ship", "new": "sea"}})
    assert (result.texts, read("de/a.json")) == (["sea"], {"secret": "Boot", "new": "SEA"})
    assert warning in result.err and warning in levt(arguments).err
    assert warning not in levt(arguments, {"de/a.json": {"secret": "Schiff", "new": "SEA"}}).err
    record = Path("de/.levt/a.json.record").read_text()
    assert json.loads(record)["format_version"] == 1
    assert not any(word in record for word in ("secret", "ship", "Schiff"))


def test_a_key_that_failed_is_tried_again_unless_somebody_has_translated_it(levt, command):
    first = levt(command("a.json"), {"en/a.json": {"a": "line 3", "b": "sea"}})
    assert (first.status, "en/a.json, line 1: error: too long" in first.err) == (1, True)
    assert (read("de/a.json"), levt(command("a.json")).texts) == ({"a": "line 3", "b": "SEA"}, ["line 3"])
    assert levt(command("a.json"), {"de/a.json": {"a": "Zeile 3", "b": "SEA"}}).texts == []


def test_a_document_is_replaced_only_while_it_is_as_we_wrote_it(levt, command):
    levt(command("a.md"), {"en/a.md": "boat"})
    assert (levt(command("a.md"), {"en/a.md": "ship"}).status, Path("de/a.md").read_text()) == (0, "SHIP")
    result = levt(command("a.md"), {"en/a.md": "ferry", "de/a.md": "Schiff"})
    assert (result.status > 0, "has been edited" in result.err, Path("de/a.md").read_text()) == (
        True,
        True,
        "Schiff",
    )
    Path("de/.levt/a.md.record").unlink()
    assert "was not written by levt" in levt(command("a.md")).err


def test_an_edit_that_is_saved_during_the_run_stays(levt, command):
    result = levt(command("a.json"), {"en/a.json": ["sea"]}, 0, lambda: write({"de/a.json": ["Meer"]}))
    assert (result.status, read("de/a.json")) == (1, ["Meer"])


def test_a_stopped_run_goes_on(levt, command):
    def interrupt():
        raise KeyboardInterrupt

    texts = [f"text {number}" for number in range(40)]
    first = levt(command("a.json"), {"en/a.json": texts}, 16, interrupt)
    assert (first.status, visible()) == (130, {"en/a.json"})
    assert sorted(first.texts + levt(command("a.json")).texts) == sorted(texts)
    assert (read("de/a.json"), sorted(path.name for path in Path("de").iterdir())) == (
        [text.upper() for text in texts],
        [".levt", "a.json"],
    )


def test_each_output_is_as_private_as_its_own_source(levt):
    mask = os.umask(0o022)
    write({"en/open.json": ["sea"], "en/secret.json": ["boat"], "en/closed/a.json": ["mast"]})
    Path("en/secret.json").chmod(0o600)
    Path("en/closed").chmod(0o700)
    levt("en --output de --report page.html")
    os.umask(mask)
    private = ["de/secret.json", "de/.levt/secret.json.record", "de/closed", "de/closed/a.json", "page.html"]
    assert [Path(name).stat().st_mode & 0o044 for name in ["de/open.json", *private]] == [0o044] + [0] * 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("bad --output de", "bad/z.json, line 2: not valid JSON"),
        ("en", "--output must name a folder"),
        ("en --output fr", "it is for 'fr'"),
        ("en --output en", "no file that can be translated"),
        ("en --output de --report de/a.json", "would overwrite"),
        ("en/a.json --output en/a.json", "would overwrite"),
        ("en/a.json --output a.yml", "not of the same format"),
        ("en/a.json --output fr.json", "it is for 'fr'"),
        ("notes.txt --input-format markdown --output fr/notes.md", "it is for 'fr'"),
        ("en/a.json --output notes.txt", "would be lost"),
        ("notes.txt --input-format markdown --output notes.txt", "would overwrite"),
    ],
)
def test_a_refusal_writes_nothing(levt, arguments, message):
    files = {"en/a.json": ["sea"], "bad/a.json": ["sea"], "bad/z.json": "[\n,", "notes.txt": "mine"}
    Path("fr").mkdir()
    result = levt(arguments, files)
    assert (result.status, message in result.err, result.texts, visible()) == (2, True, [], set(files))
    assert not Path("de").exists()


def test_a_link_to_the_source_is_not_written_through(levt):
    write({"en/a.json": ["sea"], "en/b.json": ["boat"], "de/c.json": []})
    Path("de/a.json").symlink_to("../en/a.json")
    assert ("would replace the source" in levt("en --output de").err, read("en/a.json")) == (True, ["sea"])


def test_a_damaged_record_is_refused(levt):
    files = {"en.json": ["sea"], "de.json": ["Meer"], ".levt/de.json.record": {"format_version": 2}}
    assert "from a later version" in levt("en.json --output de.json", files).err


def test_the_format_can_be_named(levt, monkeypatch):
    assert levt("a.txt --input-format properties", {"a.txt": "key=sea"}).out == "key=SEA"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(b'{"key": "sea"}'))))
    assert levt("--input-format json").out == '{"key": "SEA"}'


def test_a_binary_document_is_not_written_to_a_terminal(levt, monkeypatch):
    terminal = types.SimpleNamespace(
        buffer=types.SimpleNamespace(isatty=lambda: True), fileno=io.BytesIO().fileno
    )
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", terminal)
        assert "cannot be shown in a terminal" in levt("a.docx", {"a.docx": ""}).err


def test_an_edit_from_before_the_warning_does_not_answer_it(levt, command):
    arguments, warning = command("a.json"), "'k' has changed"
    levt(arguments, {"en/a.json": {"k": "Keep it"}})
    assert warning in levt(arguments, {"de/a.json": {"k": "Behalten"}, "en/a.json": {"k": "Delete it"}}).err
    assert warning in levt(arguments).err
    assert warning in levt(arguments, {"de/a.json": {"k": "Löschen"}, "en/a.json": {"k": "Move it"}}).err
    assert warning not in levt(arguments, {"en/a.json": {"k": "Delete it"}}).err


def test_a_document_whose_every_text_fails_replaces_nothing(levt, command):
    levt(command("a.md"), {"en/a.md": "boat"})
    result = levt(command("a.md"), {"en/a.md": "line 3"})
    assert (result.status, "was not written" in result.err, Path("de/a.md").read_text()) == (2, True, "BOAT")
    assert levt(command("a.md"), {"en/a.md": "ship"}).status == 0
    assert (levt(command("a.json"), {"en/a.json": ["line 3"]}).status, Path("de/a.json").exists()) == (
        2,
        False,
    )


@pytest.mark.parametrize("renames", range(3))
@pytest.mark.parametrize(
    ("name", "before", "after", "expected"),
    [("a.md", "boat", "ship", "SHIP"), ("a.yml", "a: line 3\nb: b", "a: line 3\nb: b\nc: c", "c: C")],
)
def test_a_run_that_dies_between_an_output_and_its_record_can_be_repeated(
    levt, command, monkeypatch, renames, name, before, after, expected
):
    levt(command(name), {f"en/{name}": before})
    replace, left = Path.replace, iter(range(renames))

    def dying(path, target):
        if next(left, None) is None:
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", dying)
        assert levt(command(name), {f"en/{name}": after}).status == 130
    again = levt(command(name))
    assert (again.status, expected in Path("de", name).read_text()) == (int(name == "a.yml"), True)
    assert "replaced" not in read(f"de/.levt/{name}.record")


@pytest.mark.parametrize("output", ["out", "docs/de"])
def test_a_folder_that_mirrors_its_parent_is_a_translation(levt, output):
    own = ["index.md", "sub/a.md", "it/index.md", "it/vpn.md"]
    others = ["fr/index.md", "fr/sub/a.fr.md", "fr/old.md", "de/index.md", "de/old.md"]
    levt(f"docs --output {output}", {f"docs/{name}": "sea" for name in own + others})
    written = {str(Path(name).relative_to(output)) for name in visible() if Path(name).read_text() == "SEA"}
    assert written | {"index.md"} == set(own)


def test_a_catalogue_beside_its_template_gains_the_new_entries(levt):
    entry = 'msgid "{}"\nmsgstr ""\n\n'.format
    files = {"p/shop.pot": entry("sea"), "p/en.json": ["sea"], "p/en/a.md": "sea", "p/fr.json": ["mer"]}
    levt("p --output p", files)
    Path("p/shop.po").write_text(Path("p/shop.po").read_text().replace("SEA", "Meer"))
    again = levt("p --output p", {"p/shop.pot": entry("sea") + entry("boat")})
    assert all(f'msgstr "{text}"' in Path("p/shop.po").read_text() for text in ("Meer", "BOAT"))
    assert [line.split()[0] for line in again.err.splitlines() if "is passed over" in line] == ["p/fr.json"]
