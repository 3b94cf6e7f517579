"""`--source` and `--target` of `levt translate`, and a document's own region."""

import sys
import types
from pathlib import Path

import pytest

from levt_jax.cli import main
from levt_jax.requests import Translation


def catalogue(language):
    return f'msgid ""\nmsgstr "Language: {language}\\n"\n\nmsgid "bicycle"\nmsgstr ""\n'


@pytest.fixture
def levt(monkeypatch, tmp_path, capsys):
    """The model answers with its target language and the glossary's term."""

    def answer(text, options):
        (match,) = options.glossary.for_languages("en", "de").find(text)
        return Translation(source=text, text=f"{options.target} {match.constraint.forms[0]}")

    def submit(requests, options):
        results = [answer(request.text, options) for request in requests]
        return types.SimpleNamespace(result=lambda: results)

    def run(arguments):
        flags = ["--model", "en-de-small", "--glossary", "terms.csv"]
        return main(["translate", *arguments.split(), *flags]), *capsys.readouterr()

    loader = types.SimpleNamespace(load=lambda *_, **__: types.SimpleNamespace(submit=submit, backlog=8))
    module = types.SimpleNamespace(Translator=loader, Pending=object)
    monkeypatch.setitem(sys.modules, "levt_jax.translator", module)
    monkeypatch.chdir(tmp_path)
    Path("terms.csv").write_text("en,de-DE,de-CH\nbicycle,Fahrrad,Velo\n")
    Path("in.txt").write_text("bicycle\n")
    for name, language in {"swiss.po": "de_CH", "plain.po": "de", "french.po": "fr", "blank.pot": ""}.items():
        Path(name).write_text(catalogue(language))
    return run


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("in.txt --target de-CH", "de-CH Velo"),
        ("in.txt --source English --target de_ch", "de-CH Velo"),
        ("in.txt --source en-GB --target de-DE", "de-DE Fahrrad"),
        ("swiss.po", "de-CH Velo"),
        ("swiss.po --target de-DE", "de-DE Fahrrad"),
        ("plain.po --target de-CH", "de-CH Velo"),
    ],
)
def test_the_region_reaches_the_glossary_and_the_options(levt, arguments, expected):
    status, out, _ = levt(arguments)
    assert (status, expected in out) == (0, True)


def test_a_new_catalogue_takes_its_region_from_its_name(levt):
    assert levt("blank.pot --output de_CH.po")[0] == 0
    assert "de-CH Velo" in Path("de_CH.po").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("in.txt --target fr", "opus-mt-en-fr"),
        ("in.txt --source de --target en", "opus-mt-de-en"),
        ("french.po", "fr"),
    ],
)
def test_a_pair_that_does_not_fit_does_nothing(levt, arguments, message):
    before = set(Path().iterdir())
    status, _, err = levt(f"{arguments} --output out.po")
    assert (status, message in err, set(Path().iterdir())) == (2, True, before)
