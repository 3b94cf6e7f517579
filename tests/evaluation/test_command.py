import json
import subprocess
import sys
from pathlib import Path

import pytest

from levt_jax.cli import main
from levt_jax.config import ModelConfig, SearchConfig
from levt_jax.errors import LevtError
from levt_jax.evaluation import systems
from levt_jax.requests import TermResult, Translation
from levt_jax.storage.manifest import Manifest

FILES = {
    "test.en": "The dog sees another dog.\nIt is raining today.\n",
    "test.tsv": "The dog sees another dog.\tdog|||Köter\tdog|||Köter\nIt is raining today.\n",
    "test.de": "Der Köter sieht einen anderen Köter.\nEs regnet heute sehr.\n",
    "out.de": "Der Köter sieht einen anderen Hund.\nEs regnet heute sehr.\n",
    "three.de": "a\nb\nc\n",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    for name, content in FILES.items():
        (tmp_path / name).write_text(content)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def evaluate(capsys):
    def evaluate(command):
        return main(["evaluate", *command.split()]), *capsys.readouterr()

    return evaluate


@pytest.fixture
def loads(monkeypatch):
    """Makes `model` a folder whose translations are just the terms, and lists the times it is loaded."""
    manifest = Manifest(
        source="en", target="de", tokenizer="sentencepiece", model=ModelConfig(), search=SearchConfig()
    )
    Path("model").mkdir()
    Path("model/config.json").write_text(manifest.text())

    def translate(lines, terms=(), *, mode, beam, max_rounds, **options):
        if beam:
            raise LevtError("it has no beam")
        if max_rounds == 1:
            unmet = TermResult(source=None, target="Köter", applied=False, span=None)
            return [Translation(source="", terms=(unmet,)), Translation(source="", error="too long")]
        texts = ("" if mode == "none" else " ".join(term.target for term in own) for own in terms)
        return [Translation(source=line, text=text) for line, text in zip(lines, texts, strict=True)]

    folders = []
    monkeypatch.setattr(systems, "_load", lambda folder: folders.append(folder) or translate)
    return folders


def test_a_term_required_twice_and_present_once_is_one_of_two(evaluate):
    status, text, _ = evaluate("test.tsv test.de --system a|b file=out.de --system ref file=test.de")
    header, rule, first, second, control = (
        [cell.strip() for cell in line[2:-2].split(" | ")] for line in text.splitlines()[:5]
    )
    assert status == 0
    assert header == ["System", "Terms", "BLEU", "chrF", "BLEU with terms", "chrF with terms", "Term order"]
    assert set("".join(rule)) == {"-"}
    assert first[:2] == [r"a\|b", "50.0% (1/2)"]
    assert second[2] == "100.00"
    assert control[:2] == [r"a\|b + random insertion", "100.0% (2/2)"]
    assert "tok:13a" in text


def test_significance_needs_enough_sentences(evaluate):
    command = "test.tsv test.de --system a file=out.de --system ref file=test.de"
    assert "p=" not in evaluate(command)[1]
    for name, content in FILES.items():
        Path(name).write_text(content * 15)
    on_all, on_those_with_terms = "100.00 (p=0.001)", "100.00 |"
    text = " ".join(evaluate(command)[1].split())
    assert f"{on_all} | {on_those_with_terms}" in text
    assert "1000 resamples, seed 0" in text


def test_without_terms_only_quality_is_shown(evaluate):
    assert evaluate("test.en test.de --system a file=out.de")[1].startswith("| System | BLEU  | chrF  |\n")


def test_one_model_in_several_modes_is_loaded_once(evaluate, loads):
    flags = "--system none model=model mode=none --system hard model=./model --system file file=out.de"
    assert evaluate(f"test.tsv test.de {flags} --format json --output report.json") == (0, "", "")
    report = json.loads(Path("report.json").read_text())
    assert set(report) == {
        *("format_version", "systems", "random_insertion", "sentences", "sentences_with_terms"),
        *("terms_in_reference", "reference_in_source_order", "signatures", "resamples", "seed"),
        "reference_words",
    }
    rows = report["systems"]
    assert [(row["label"], row["terms"]["count"]) for row in rows] == [("none", 0), ("hard", 2), ("file", 1)]
    assert [row["sentences_per_second"] is None for row in rows] == [False, False, True]
    assert len(loads) == 1


def test_failed_lines_are_reported_and_scored_as_empty(evaluate, loads):
    status, text, messages = evaluate("test.tsv test.de --system m model=model max-rounds=1")
    assert status == 1
    assert "0.0% (0/2)" in text
    assert messages.splitlines() == [
        "m, line 1: error: the term 'Köter' is not in the translation",
        "m, line 2: error: too long",
    ]


def test_a_saved_draw_repeats_the_result(evaluate):
    assert evaluate("test.en test.de --reference-words 2 --save-terms drawn.jsonl") == (0, "", "")
    drawn = evaluate("test.en test.de --reference-words 2 --system a file=out.de")[1].splitlines()
    saved = evaluate("drawn.jsonl test.de --system a file=out.de")[1].splitlines()
    assert saved == [line for line in drawn if "came from the reference" not in line]


def test_the_report_says_when_the_terms_came_from_the_reference(evaluate):
    command = "test.en test.de --reference-words 2 --system a file=out.de"
    assert "\n- The terms came from the reference: up to 2 " in evaluate(command)[1]
    assert json.loads(evaluate(f"{command} --format json")[1])["reference_words"] == 2
    assert "came from" not in evaluate("test.tsv test.de --system a file=out.de")[1]


@pytest.mark.parametrize(("name", "flags"), [("test.zh", ""), ("reference", "--target zh-TW")])
def test_chinese_is_known_by_name_even_among_many_latin_words(evaluate, name, flags):
    Path(name).write_text("运行 git commit --amend\n见 man git rebase\n")
    assert "tok:zh" in evaluate(f"test.en {name} --system a file={name} {flags}")[1]


def test_a_dictionary_is_read_in_the_direction_that_the_names_show(evaluate):
    fillers = [f"x{number}" for number in range(500)]
    Path("train.de").write_text(" ".join(fillers))
    Path("words.csv").write_text("en,de\n" + "".join(f"dog,Köter\n{word},{word}\n" for word in fillers[:9]))
    draw = "test.de test.en --dictionary words.csv --training-text train.de --save-terms drawn.tsv"
    saved = {(evaluate(f"{draw} --seed {seed}")[2], Path("drawn.tsv").read_text()) for seed in range(30)}
    [(warning, _), (silence, text)] = sorted(saved, reverse=True)
    assert "no term drawn from words.csv" in warning
    assert (silence, text.count("\tKöter|||dog")) == ("", 2)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--system a file=three.de", "three.de has 3 lines but the reference has 2"),
        ("--system a file=missing.de", "Cannot read missing.de"),
        ("--system a out.de", "key=value"),
        ("--system file=out.de", "after the label"),
        ("--system a file=out.de mode=none", "takes no options"),
        ("--system a model=model mod=none", "Did you mean"),
        ("--system a model=model mode=none mode=soft", "given twice"),
        ("--system a model=model --system b model=model beam=4", "--system b: it has no beam"),
        ("--system a model=model --target fr", "translates en to de"),
        ("--system a model=rnu", "no model folder rnu"),
        ("--system a file=out.de --system a file=test.de", "label of its own"),
        ("--system a file=out.de --reference-words 1", "already has terms"),
        ("--system a file=out.de --reference-words 0", "between 1 and"),
        ("--system a file=out.de --dictionary test.en", "go together"),
        ("--system a file=out.de --seed -1", "at least 0"),
        ("--system a file=out.de --save-terms test.tsv", "would be overwritten"),
        ("--system a file=out.de --save-terms drawn.txt", ".tsv or .jsonl"),
        ("", "nothing to score"),
    ],
)
def test_mistakes_are_named_and_lose_nothing(evaluate, loads, flags, message):
    Path("report").write_text("kept")
    status, text, error = evaluate(f"test.tsv test.de --output report {flags}")
    assert (status, text) == (2, "")
    assert message in error
    assert Path("report").read_text() == "kept"
    assert {name: Path(name).read_text() for name in FILES} == FILES


def test_scoring_files_and_refusing_flags_do_not_import_jax(request):
    script = f"""
import sys
sys.path.insert(0, {str(request.config.rootpath)!r})
from levt_jax.cli import main
assert main("evaluate test.tsv test.de --system a file=out.de".split()) == 0
assert main("evaluate test.tsv test.de --system a model=x mode=hart".split()) == 2
assert main("distill test out --model x --beam 0".split()) == 2
assert "jax" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_the_bundled_model_meets_every_hard_term(evaluate):
    flags = "--system none model=en-de-small mode=none --system hard model=en-de-small"
    status, text, _ = evaluate(f"test.tsv test.de {flags} --format json")
    none, hard = json.loads(text)["systems"]
    assert status == 0
    assert none["terms"]["count"] < hard["terms"]["count"] == 2
    assert hard["sentences_per_second"] > 0
