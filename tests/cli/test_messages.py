"""No message hands a user's control characters to the terminal."""

import ast
import contextlib
from pathlib import Path

import pytest

import levt_jax
from levt_jax.cli import main
from levt_jax.cli.display import escaped

CONTROLS = "\x1b[2J\x07\x08\x9b\u202e"


@pytest.mark.parametrize(
    "arguments",
    [
        ["translate", "broken.po"],
        ["translate", f"missing\r\n{CONTROLS}"],
        ["translate", "a", f"b{CONTROLS}"],
        ["glossary", "terms.tsv"],
        ["glossary", f"{CONTROLS}.tsv"],
        ["train", "recipe.yaml", "--workdir", "run"],
    ],
    ids=ascii,
)
def test_control_characters_are_spelled_out(arguments, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("broken.po").write_text(f'msgid "a\\\x1b"\nmsgstr ""\n{CONTROLS}\n')
    Path("terms.tsv").write_text(f"dog\tHund\nx{CONTROLS}\ta\nx{CONTROLS}\ta\n")
    Path(f"{CONTROLS}.tsv").write_text("dog\tHund\n")
    Path("recipe.yaml").write_text('"\\e[2J": 1\n')
    with contextlib.suppress(SystemExit):
        main(arguments)
    messages = capsys.readouterr().err
    assert messages and messages.replace("\n", "").isprintable()


def test_text_in_any_script_stays_as_it_is():
    text = "Größe\u00a0می\u200cخواهم 👩\u200d💻 C:\\new"
    assert (escaped(text), escaped("a\x1b\n\udcff")) == (text, r"a\x1b\n\udcff")


def test_only_the_display_writes_to_standard_error():
    package = Path(levt_jax.__file__).parent
    writers = {
        str(path.relative_to(package))
        for path in package.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.keyword) and node.arg == "file" and ast.unparse(node.value) == "sys.stderr"
    }
    assert writers == {"cli/display.py"}
