"""`levt translate` and `Translator` with the model that ships, on inputs where other tools fail."""

import json
import os
import re
import signal
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
import regex

from levt_jax import Glossary, LevtError, Poet, Translator
from levt_jax.cli import main
from levt_jax.engines.jit import programs_loaded

DECODE = Path(__file__).parents[2] / "decode.py"


@pytest.fixture(scope="module")
def translator():
    return Translator.load("en-de-small")


@pytest.fixture
def levt(tmp_path, capsys):
    """Runs the command on a file, and gives its status, its lines and its messages."""

    def run(content, *flags, name="input.txt"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        status = main(["translate", "--model", "en-de-small", str(tmp_path / name), *map(str, flags)])
        out, err = capsys.readouterr()
        assert not out or out.endswith("\n")
        return status, out.split("\n")[:-1], err

    return run


def count(word, text):
    return len(regex.findall(rf"(?<!\w){regex.escape(word)}(?!\w)", text))


def test_it_translates(levt):
    assert levt("The dog is sleeping.\n") == (0, ["Der Hund schläft."], "")


def test_a_sentence_does_not_depend_on_its_batch(translator):
    line = "A man rides a red bike."
    longer = [f"The man has {number} red bikes and a car." for number in range(63)]
    (alone,) = translator.translate([line])
    for size in (1, 16, 24, 32):
        assert translator.translate([*longer[:30], line, *longer[30:]], batch_size=size)[30] == alone


def test_each_term_stays_on_its_own_line(levt):
    lines = "The dog sleeps in the garden.\tdog|||Köter\nHello.\nI have a boat.\tboat|||Kahn\n"
    status, out, _ = levt(lines, name="input.tsv")
    assert status == 0
    assert [(count("Köter", line), count("Kahn", line)) for line in out] == [(1, 0), (0, 0), (0, 1)]


def test_a_term_is_a_word_of_its_own(levt):
    _, (line,), _ = levt("The dog, a puppy, runs.", "--term", "dog=Hund")
    assert count("Hund", line) >= 1


def test_terms_keep_their_exact_characters(translator):
    targets = ["Acme™", "5 m²", "½ Liter", "Łódź", "Citroën", "红米", "🦊", "10\u00a0km", "Cafe\u0301"]
    results = translator.translate(["I like it."] * len(targets), terms=[[target] for target in targets])
    assert [result.text[slice(*result.terms[0].span)] for result in results] == targets


def test_long_and_many_terms_are_intact_up_to_the_limit(levt):
    long, many = " ".join(["das Haus"] * 20), [f"Haus {number}" for number in range(20)]
    records = [[long], many, [" ".join(["Haus"] * 1100)]]
    lines = [json.dumps({"text": "I see.", "terms": [{"target": t} for t in terms]}) for terms in records]
    status, out, err = levt("\n".join(lines), name="input.jsonl")
    assert long in out[0]
    assert all(count(term, out[1]) for term in many)
    assert (status, out[2]) == (1, "")
    assert regex.search("line 3: error: .*the limit is 1024", err)


def test_a_term_is_required_at_every_occurrence(levt):
    _, (line,), err = levt("The dog sees another dog.", "--term", "dog=Köter", "--format", "jsonl")
    record = json.loads(line)
    assert list(record) == [
        "line",
        "source",
        "text",
        "rounds",
        "terms",
        "warnings",
        "error",
        "passes",
        "score",
        "flags",
        "match",
    ]
    assert count("Köter", record["text"]) == 2
    assert [record["text"][slice(*term["span"])] for term in record["terms"]] == ["Köter"] * 2
    assert "2 of 2" in err


def test_one_line_in_gives_one_line_out(levt):
    status, out, _ = levt("\n   \nGo home.\u2028I am very tired of this today.\nI am\rtired.\nGood night.")
    assert (status, [bool(line) for line in out]) == (0, [False, False, True, True, True])
    assert len("\n".join(out).splitlines()) == 5


def test_awkward_files(levt):
    assert levt("") == (0, [], "")
    assert levt("\ufeffI am tired.\r\n") == levt("I am tired.\n")
    status, out, err = levt(b"Hello.\n\xff\xfe no\nThanks.\n")
    assert (status, [bool(line) for line in out], "line 2" in err) == (1, [True, False, True], True)
    status, out, err = levt("A dog.\t\tdog|||Köter\nA cat.\tKatze\n", name="input.tsv")
    assert (status, count("Köter", out[0]), out[1], "line 2" in err) == (1, 1, "", True)


def test_a_long_line_is_split_into_sentences_and_rejoined(levt):
    sentence = "I think that my friend and I will go to school on Monday with {}."
    line = " ".join([sentence.format("Tom")] * 39 + [sentence.format("dogs")])
    status, out, _ = levt(f"Hello.\n{line}\nThanks.\n", "--term", "dogs=Kötern")
    assert (len(line.split()), status, len(out)) == (600, 0, 3)
    assert out[1].count("Ich glaube") == 40
    assert count("Kötern", out[1][-150:]) == 1


def test_file_standard_input_and_python_agree(levt, translator):
    lines = ["The dog sleeps.", "", "We need a bigger boat."]
    flags = ["--term", "dog=Köter", "--term", "boat=Kahn"]
    piped = subprocess.run(
        [sys.executable, DECODE, "--model", "en-de-small", *flags],
        input="\n".join(lines).encode(),
        capture_output=True,
        env=os.environ | {"LC_ALL": "C"},
        check=True,
    )
    results = translator.translate(lines, glossary=Glossary({"dog": "Köter", "boat": "Kahn"}))
    assert levt("\n".join(lines), *flags)[1] == [result.text for result in results]
    assert piped.stdout.decode().splitlines() == [result.text for result in results]


def test_neither_the_number_of_terms_nor_a_setting_causes_a_compilation(translator):
    lines = ["I see a dog."] * 1000
    translator.translate(lines[:333])
    compiled = programs_loaded()
    for terms in ([], ["Hund"], ["Hund", "Katze", "Maus", "Elefant", "Giraffe"]):
        results = translator.translate(lines[:333], terms=[terms] * 333)
        assert all(term.applied for result in results for term in result.terms)
    translator.translate(lines[:333], mode="soft", max_rounds=3, empty_penalty=2)
    assert programs_loaded() == compiled


def test_special_symbols_in_the_source_are_text(translator):
    symbols = translator.model.symbols
    source, _ = translator.to_arrays(["a <s> </s> <unk> ▁ b"])
    assert [(source == symbol).sum() for symbol in (symbols.begin, symbols.end, symbols.unknown)] == [1, 1, 0]
    (result,) = translator.translate(["I have </s> a dog."])
    assert "</s>" in result.text and "Hund" in result.text


def test_a_wrong_model_path_does_nothing(levt, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "out").write_text("kept")
    for model in ("./rnu", tmp_path / "empty"):
        status, out, err = levt("Hello.", "--model", model, "--output", tmp_path / "out")
        assert (status, out, str(model) in err) == (2, [], True)
    assert (tmp_path / "out").read_text() == "kept"


def test_only_hard_mode_fails_for_a_missing_term(levt):
    status, (line,), _ = levt("The dog sleeps.", "--term", "dog=Zebra", "--mode", "none", "--format", "jsonl")
    assert (status, json.loads(line)["terms"][0]["applied"]) == (0, False)


def test_the_trace_ends_in_the_translation(translator):
    (result,) = translator.translate(["The dog sleeps."], terms=[["Hund"]], start="terms", trace=True)
    assert result.trace[0].split() == ["start", "[▁Hund]"]
    assert result.trace[1].split()[:2] == ["1", "insert"]
    pieces = [piece.strip("[]") for piece in result.trace[-1].split()[2:] if not piece.endswith("-")]
    assert "".join(pieces).replace("▁", " ").strip() == result.text


def test_a_closed_pipe_ends_quietly(tmp_path):
    (tmp_path / "input.txt").write_text("\n" * 200_000)
    command = [sys.executable, DECODE, tmp_path / "input.txt"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"lines": "Hello."}, "list of strings"),
        ({"lines": ["a"], "terms": ["Hund"]}, "one list for each line"),
        ({"lines": ["a"], "terms": [[], []]}, "1 lines but 2"),
        ({"lines": ["a"], "mode": "hrad"}, "Did you mean 'hard'"),
        ({"lines": ["a"], "batch_size": 0}, "batch_size"),
        ({"lines": ["a"], "beam": 4}, "'beam' is for an autoregressive"),
    ],
)
def test_a_mistaken_call_raises(translator, arguments, message):
    with pytest.raises(LevtError, match=message):
        translator.translate(**arguments)


def test_a_later_glossary_overrides_and_unicode_forms_match(levt, tmp_path):
    (tmp_path / "a.tsv").write_text("dog\tHund\ncafé\tKaffeehaus\n", encoding="utf-8")
    (tmp_path / "b.csv").write_text("dog,Köter\n", encoding="utf-8")
    source = unicodedata.normalize("NFD", "The dog is in the café.")
    _, (line,), _ = levt(source, "--glossary", tmp_path / "a.tsv", "--glossary", tmp_path / "b.csv")
    assert (count("Köter", line), count("Kaffeehaus", line)) == (1, 1)


@pytest.mark.parametrize(
    ("source", "spans"),
    [
        ("Hi {{user.name}}, you have %1$d <b>new</b> messages.", ["{{user.name}}", "%1$d", "<b>", "</b>"]),
        (
            "Pay €45 at https://example.org/a_b or ask jo@example.org.",
            ["€45", "https://example.org/a_b", "jo@example.org"],
        ),
        ("%sTop speed for {name}", ["%s", "{name}"]),
        ("A girl smiles 🙂 and feeds a horse.", ["🙂"]),
    ],
)
def test_protected_spans_come_out_exact_once_and_in_order(translator, source, spans):
    glossary = Glossary({"stop": "Halt", "name": "Name", "top": "Spitze"})
    (result,) = translator.translate([source], glossary=glossary)
    assert regex.findall("|".join(map(regex.escape, spans)), result.text) == spans
    assert [(term.target, term.applied) for term in result.terms] == [("Spitze", True)] * ("Top" in source)
    assert "horse" not in source or "Pferd" in result.text.split("🙂")[1]


def test_spacing_around_protected_spans(translator):
    (result,) = translator.translate(["Give %s the <b>red</b> ball (%d)."])
    assert regex.search(r"(^| )%s[ ,]", result.text)
    assert regex.search(r" <b>\w+</b> ", result.text)
    assert " (%d)" in result.text


def test_an_icu_plural_is_translated_branch_by_branch(levt):
    [line] = levt("{n, plural, one {# boat} other {# boats}}")[1]
    assert re.fullmatch(r"\{n, plural, one \{.+\} other \{.*#.*\}\}", line)
    assert "boat" not in line


def test_a_damaged_icu_plural_fails_rather_than_pass_as_translated(levt):
    status, out, err = levt("{n, plural, one {# boat} other {# boats}")
    assert (status, out, "line 1: error" in err) == (1, [""], True)


def test_protection_can_be_widened_or_turned_off(levt):
    assert "QX-7731" in levt("I need QX-7731 today.", "--protect", r"QX-\d+")[1][0]
    assert "🙂" not in levt("I am happy 🙂", "--no-protect")[1][0]


def test_the_review_page_is_written_beside_the_output(levt, tmp_path):
    levt("The dog <script>.\n", "--term", "dog=Köter", "--report", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "Köter</mark>" in page and "&lt;script&gt;" in page and "<script>" not in page


def test_output_never_replaces_the_lines_or_a_glossary(levt, tmp_path):
    (tmp_path / "terms.tsv").write_text("dog\tHund\n")
    for name in ("input.txt", "terms.tsv"):
        status, _, err = levt("A dog.", "--glossary", tmp_path / "terms.tsv", "--output", tmp_path / name)
        assert (status, "would overwrite" in err) == (2, True)


def test_a_waiting_writer_gets_its_answer_and_ctrl_c_ends_quietly():
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job would pass on "ignore".
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, DECODE], **pipes) as process:
        process.stdin.write(b"The dog is sleeping.\n")
        process.stdin.flush()
        assert b"Hund" in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, b"")


@pytest.mark.parametrize("kind", [Translator, Poet])
def test_a_name_given_to_a_constructor_points_to_load(kind):
    with pytest.raises(LevtError, match=rf"{kind.__name__}\.load"):
        kind("en-de-small")


def test_it_tells_its_version(capsys):
    with pytest.raises(SystemExit):
        main(["--version"])
    assert regex.fullmatch(r"\d+\.\d+\.\d+\n", capsys.readouterr().out)


@pytest.mark.parametrize(
    ("flags", "model"),
    [("", "en-de"), ("--beam 2", "en-de"), ("--trace", "en-de-general"), ("--mode soft", "en-de-general")],
)
def test_without_a_model_the_flags_choose_one(tmp_path, monkeypatch, capsys, flags, model):
    def load(folder):
        raise LevtError(f"loaded {folder.name}.")

    monkeypatch.setattr(Translator, "load", load)
    (tmp_path / "in.txt").write_text("Hello.")
    assert main(["translate", str(tmp_path / "in.txt"), *flags.split()]) == 2
    assert f"loaded {model}." in capsys.readouterr().err
