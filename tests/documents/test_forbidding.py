"""What `levt translate` hands to the translator, for lines and for documents."""

import sys
import types

import pytest

from levt_jax.cli import main
from levt_jax.requests import Translation


@pytest.fixture
def forbidden(monkeypatch, tmp_path):
    """Runs the command with a translator that only notes what each line forbids."""
    seen = {}

    def submit(requests, options):
        seen.update((one.text, list(one.forbid)) for one in requests if not one.error)
        results = [Translation(source=one.text, text=one.text, error=one.error) for one in requests]
        return types.SimpleNamespace(result=lambda: results)

    loader = types.SimpleNamespace(load=lambda folder: types.SimpleNamespace(submit=submit, backlog=8))
    monkeypatch.setitem(
        sys.modules, "levt_jax.translator", types.SimpleNamespace(Translator=loader, Pending=object)
    )

    def run(name, content, *flags):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return main(["translate", "--model", "en-de-small", str(tmp_path / name), *flags]), seen

    return run


def test_a_line_keeps_its_own_words_beside_those_of_the_flag(forbidden):
    content = '{"text": "a", "forbid": "Rad"}\n{"text": "b", "forbid": ["Rad"]}\n{"text": "c"}\n'
    assert forbidden("in.jsonl", content, "--forbid", "Töle") == (1, {"b": ["Rad", "Töle"], "c": ["Töle"]})


def test_the_flag_reaches_every_unit_of_a_document(forbidden):
    content = 'msgid "a"\nmsgstr ""\n\nmsgid "b"\nmsgstr ""\n'
    words = ["Töle", "altes Rad"]
    flags = (f"--forbid={word}" for word in words)
    assert forbidden("in.po", content, *flags) == (0, {"a": words, "b": words})


def test_a_blank_word_is_refused(forbidden, capsys):
    assert forbidden("in.txt", "a\n", "--forbid", " ") == (2, {})
    assert "--forbid must name a word" in capsys.readouterr().err
