"""With the reference's rules, the authors' outputs exactly. Without them, no worse, and not their faults."""

import dataclasses
import functools
import json
import re

import jax
import numpy as np
import pytest
import sacrebleu

from levt_jax.search.edit.refine import refine
from levt_jax.search.edit.settings import Settings, Tiling
from levt_jax.search.terms import TermArrays

sacremoses = pytest.importorskip("sacremoses")

MODES = {"none": "none", "soft": "insert", "no-delete": "nodel", "hard": "noins"}
BEGIN, PAD, END, UNKNOWN = range(4)
TIE = 1e-4
BIKE = "A man in a red shirt is riding a bike on the street."

every_mode = pytest.mark.parametrize("mode", MODES)

# Two tile widths compile sooner than all of them, which the tests on raw text cover.
decode = jax.jit(
    functools.partial(
        refine, tiling=dataclasses.replace(Tiling.for_backend(300, drafting=False), tiles=((0.5, 96),))
    )
)


def lines(path):
    return path.read_text(encoding="utf-8").splitlines()


def inputs(path):
    """The sources, and the target side of each one's terms."""
    rows = [line.split("\t") for line in lines(path)]
    return [row[0] for row in rows], [[term.split("|||")[1] for term in row[1:]] for row in rows]


def recorded(folder, mode):
    return [json.loads(line) for line in lines(folder / f"{MODES[mode]}.jsonl")]


def decisive(outputs, records):
    """Leaves out the sentences in which rounding could have tipped a decision."""
    margins = [record["min_margin"] for record in records]
    return [
        output for output, margin in zip(outputs, margins, strict=True) if margin is None or margin >= TIE
    ]


def padded(rows, fill, width):
    return np.array([[*row, *[fill] * (width - len(row))] for row in rows], np.int32)


@pytest.fixture(scope="module")
def translate(translator, golden):
    sources, terms = inputs(golden / "input.raw.tsv")
    return functools.cache(functools.partial(translator.translate, sources, terms=terms, order="given"))


@every_mode
@pytest.mark.parametrize("name", ["golden", "stress"])
def test_tokens_and_steps_are_identical(translator, shared, name, mode):
    folder = shared / "reference" / name
    entries = lines(shared / "reference/model/dict.de.txt")
    ids = {entry.split()[0]: token for token, entry in enumerate(entries, 4)}
    sources, terms = inputs(folder / "input.bpe.tsv")
    source = [[BEGIN, *(ids.get(piece, UNKNOWN) for piece in text.split()), END] for text in sources]
    pieces = [[(index, piece) for index, term in enumerate(own) for piece in term.split()] for own in terms]
    width = max(map(len, pieces))
    pieces = [[] if mode == "none" else own for own in pieces]
    decoded = decode(
        translator.model,
        padded(source, PAD, max(map(len, source))),
        TermArrays(
            tokens=padded([[ids.get(piece, UNKNOWN) for _, piece in own] for own in pieces], PAD, width),
            indices=padded([[index for index, _ in own] for own in pieces], -1, width),
        ),
        Settings(
            ban_deletion=mode in ("hard", "no-delete"), ban_insertion=mode == "hard", reference_rules=True
        ),
    )
    rows = zip(decoded.canvas.tokens.tolist(), decoded.rounds.tolist(), strict=True)
    ours = [([token for token in tokens if token >= 0], rounds - 1) for tokens, rounds in rows]
    records = recorded(folder, mode)
    theirs = [(record["ids"], record["steps"]) for record in records]
    assert decisive(ours, records) == decisive(theirs, records)


@every_mode
def test_raw_text_is_identical(translate, golden, mode):
    detokenize = sacremoses.MosesDetokenizer("de").detokenize
    records = recorded(golden, mode)
    ours = [(result.text, result.rounds - 1) for result in translate(mode=mode, reference_rules=True)]
    theirs = [(detokenize(re.sub("@@( |$)", "", r["hyp"]).split()), r["steps"]) for r in records]
    assert decisive(ours, records) == decisive(theirs, records)


@every_mode
def test_bleu_is_no_lower_without_their_rules(translate, golden, mode):
    """It compares the searches, so no lost number is put back: that makes this weak model write worse."""
    texts = [result.text for result in translate(mode=mode, protect=False)]
    bleu = sacrebleu.corpus_bleu(texts, [lines(golden / "ref.raw.de")]).score
    assert round(bleu, 2) >= json.loads((golden / "summary.json").read_text())[MODES[mode]]["bleu"]


def test_no_term_fuses_with_a_neighbour(translate, golden):
    _, terms = inputs(golden / "input.raw.tsv")

    def whole(results):
        pairs = [(term, result.text) for own, result in zip(terms, results, strict=True) for term in own]
        return sum(bool(re.search(rf"(?<!\w){re.escape(term)}(?!\w)", text)) for term, text in pairs)

    assert whole(translate(mode="hard", reference_rules=True)) == 614
    assert whole(translate(mode="hard")) == sum(map(len, terms)) == 619


def test_neighbours_in_the_batch_change_nothing(translator, translate, golden):
    """The authors' code goes wrong when a batch has as many rows as source positions."""
    sources, terms = inputs(golden / "input.raw.tsv")
    for size in (16, 24, 32):
        assert (
            translator.translate(sources[:size], terms=terms[:size], order="given")
            == translate(mode="hard")[:size]
        )


def with_terms(translator, source, terms, **options):
    """Two copies of the line, since one alone would need a compilation of its own."""
    return translator.translate([source] * 2, terms=[terms] * 2, order="given", **options)[0]


@pytest.mark.parametrize("term", ["Citroën", "Bike™", "🚲", "红米", "<unk>"])
def test_unknown_pieces_are_not_overwritten(translator, term):
    assert term in with_terms(translator, BIKE, [term]).text


def test_a_longer_word_does_not_count_as_the_term(translator):
    result = with_terms(translator, "Two dogs play in the snow.", ["Hund"], mode="none")
    assert "Hunde" in result.text
    assert not result.terms[0].applied


def test_a_repeated_term_needs_a_span_each_time(translator):
    first, second = with_terms(translator, BIKE, ["Fahrrad", "Fahrrad"]).terms
    assert first.applied and second.applied and first.span != second.span


def test_many_terms_leave_room_for_a_sentence(translator):
    terms = ["Mann", "Frau", "Hund", "Katze", "Kind", "Ball", "Auto", "Haus", "Baum", "Park"]
    assert with_terms(translator, "A dog runs.", terms, reference_rules=True).text == " ".join(terms)
    assert with_terms(translator, "A dog runs.", terms).text != " ".join(terms)


def test_a_blank_or_overlong_line_harms_no_other(translator):
    blank, overlong, *others = translator.translate(["", "a," * 1100, BIKE, BIKE], reference_rules=True)
    assert (blank.text, blank.error) == ("", None)
    assert "limit" in overlong.error
    assert all(other.text.startswith("Ein Mann") for other in others)
    assert translator.translate([]) == []
