import gzip
import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from levt_jax import LevtError
from levt_jax.data.alignment import WordAligner
from levt_jax.data.batching import Batches
from levt_jax.data.corpus import Corpus, ParallelFiles
from levt_jax.data.inline_terms import inline_term_pairs
from levt_jax.data.stand_ins import stand_in_pairs
from tests import toy


def find(folder, source, target):
    (folder / "c.en").write_bytes(source)
    (folder / "c.de.gz").write_bytes(gzip.compress(target))
    return ParallelFiles.find(str(folder / "c"), "en", "de")


def test_lines_end_at_lf_alone_and_half_empty_pairs_are_left_out(tmp_path):
    files = find(tmp_path, "\ufeffa\u2028b\r\n\nc\rd".encode(), b"x\ny\nz\n")
    assert list(files) == [("a\u2028b", "x"), ("c\rd", "z")]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b"a\nb\nc\n", r"c.en has 3 lines but .*c.de.gz has 2"),
        (b"a\n\xff\n", "c.en, line 2: not UTF-8"),
        ("a\nb".encode("utf-16"), "c.en, line 1: not UTF-8"),
        (b"\n\n", "no pair"),
    ],
)
def test_a_bad_corpus_is_named(tmp_path, source, message):
    with pytest.raises(LevtError, match=message):
        find(tmp_path, source, b"x\ny\n")


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.integers(1, 20), st.integers(1, 20)), min_size=1, max_size=60), st.integers(1, 4)
)
def test_an_epoch_holds_every_pair_in_few_shapes_and_can_be_entered_anywhere(lengths, shapes):
    pairs = [([10 + i] * source, [10 + i] * target) for i, (source, target) in enumerate(lengths)]
    batches = Batches(Corpus.of(pairs, 1, 2, 99), tokens=64, shapes=shapes, pad=0, seed=3)
    two_epochs = list(itertools.islice(batches.starting_at(0), 2 * batches.per_epoch))
    seen = {
        tuple(tuple(row[row > 2].tolist()) for row in rows)
        for batch in two_epochs[: batches.per_epoch]
        for rows in zip(*batch, strict=True)
    }
    assert seen == {(tuple(source), tuple(target)) for source, target in pairs}
    assert len({(batch.source.shape, batch.target.shape) for batch in two_epochs}) <= shapes
    assert all(batch.target.size <= 64 for batch in two_epochs)
    for step in (1, len(two_epochs) - 1):
        assert next(batches.starting_at(step)).target.tolist() == two_epochs[step].target.tolist()


def test_alignment_follows_a_word_that_changes_sides():
    source, target = "the red cow sees the frog.", "la vaca roja mira la rana."
    links = {
        (source[slice(*a)], target[slice(*b)]) for a, b in WordAligner(toy.pairs(300)).links(source, target)
    }
    assert links == {("red", "roja"), ("cow", "vaca"), ("sees", "mira"), ("frog", "rana")}


def test_stand_ins_come_in_equal_numbers_on_both_sides():
    stand_ins = set(toy.tokenizer().stand_ins.values())
    made = list(stand_in_pairs(toy.pairs(300), toy.tokenizer(), 0.5, 0))
    assert {token for source, _ in made for token in source} >= stand_ins
    for source, target in made:
        assert (
            sorted(t for t in source if t in stand_ins) == sorted(t for t in target if t in stand_ins) != []
        )


@pytest.mark.parametrize(("form", "factors"), [("append", {0, 1, 2}), ("replace", {0, 2})])
def test_inline_terms_are_marked_by_factors_and_occur_in_the_target(form, factors):
    size = toy.tokenizer().source_size
    made = list(inline_term_pairs(toy.pairs(300), toy.tokenizer(), 0.3, form, 0))
    assert len(made) > 50
    for source, target in made:
        assert {token // size for token in source} == factors
        assert {token % size for token in source if token // size == 2} <= set(target)
