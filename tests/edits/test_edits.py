import jax
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Indel

from levt_jax.edits.canvas import PADDING, PLACEHOLDER, Canvas, seeded
from levt_jax.edits.operations import delete, insert
from levt_jax.edits.oracle import oracle
from levt_jax.text.tokenizer import FREE
from tests import plain

WIDTH = 12
delete, insert, oracle = jax.jit(delete), jax.jit(insert), jax.jit(oracle)
sentences = st.lists(st.integers(2, 5), max_size=WIDTH - 2).map(lambda words: [0, *words, 1])


def padded(values, padding):
    return np.array([values + [padding] * (WIDTH - len(values))])


def canvas(tokens, marks=None):
    return Canvas(padded(tokens, PADDING), padded(marks or [], FREE), np.array([len(tokens)]))


def assert_same(actual, expected):
    jax.tree.map(np.testing.assert_array_equal, actual, expected)


@given(sentences, st.lists(st.booleans(), min_size=WIDTH, max_size=WIDTH))
def test_deletion_moves_marks_with_their_tokens(tokens, doomed):
    kept = [i for i in range(len(tokens)) if not doomed[i]]
    actual = delete(canvas(tokens, list(range(len(tokens)))), np.array([doomed]))
    assert_same(actual, canvas([tokens[i] for i in kept], kept))


@given(sentences, st.lists(st.sampled_from([0, 0, 0, 1, 3]), min_size=WIDTH, max_size=WIDTH))
def test_insertion_moves_marks_and_flags_overflow(tokens, counts):
    cells = []
    for i, token in enumerate(tokens):
        cells += [(token, i)] + [(PLACEHOLDER, FREE)] * (counts[i] if i < len(tokens) - 1 else 0)
    before = canvas(tokens, list(range(len(tokens))))
    actual, overflow = insert(before, np.array([counts]))
    assert overflow[0] == (len(cells) > WIDTH)
    assert_same(actual, before if overflow[0] else canvas(*map(list, zip(*cells, strict=True))))


@given(sentences, sentences)
def test_oracle_agrees_with_the_plain_alignment_and_is_shortest(tokens, target):
    edits = oracle(canvas(tokens), canvas(target))
    assert_same(list(edits), [padded(row, 0) for row in plain.lcs_edits(tokens, target)])
    assert edits.delete.sum() + edits.counts.sum() == Indel.distance(tokens, target)


def test_the_first_canvas_holds_the_terms_between_the_symbols():
    actual = seeded(np.array([[7, 8, 9, 3]]), np.array([[0, 0, 1, FREE]]), 0, 1, WIDTH)
    assert_same(actual, canvas([0, 7, 8, 9, 1], [FREE, 0, 0, 1, FREE]))
