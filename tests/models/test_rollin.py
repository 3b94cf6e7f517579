import itertools

import jax
import jax.numpy as jnp
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from levt_jax.edits.canvas import from_padded
from levt_jax.models.losses.rollin import with_drafts, with_word_of

PAD, BEGIN, END, WIDTH = 0, 1, 2, 24
JOINS_LEFT = jnp.arange(9) >= 6
sentences = st.lists(st.tuples(st.integers(3, 5), st.lists(st.integers(6, 8), max_size=2)), max_size=5).map(
    lambda words: [[first, *rest] for first, rest in words]
)


def canvas(words, rows, width=WIDTH):
    tokens = [BEGIN, *itertools.chain(*words), END]
    return from_padded(jnp.array([tokens + [PAD] * (width - len(tokens))] * rows), PAD)


def inner_rows(result):
    tokens, _, lengths = jax.device_get(result)
    assert (tokens[:, 0] == BEGIN).all() and (tokens[np.arange(len(tokens)), lengths - 1] == END).all()
    return {tuple(row[1 : length - 1].tolist()) for row, length in zip(tokens, lengths, strict=True)}


@settings(max_examples=30)
@given(sentences, sentences, st.integers(0, 99))
def test_one_whole_word_of_the_other_replaces_or_precedes_one_whole_word(own, other, seed):
    result = jax.jit(with_word_of)(jax.random.key(seed), canvas(own, 16), canvas(other, 16), JOINS_LEFT)
    assert inner_rows(result) <= {
        tuple(itertools.chain(*own[:at], word, *own[at + replaced :]))
        for at in range(max(1, len(own)))
        for word in other or [[]]
        for replaced in (0, 1)
    }


def test_the_heads_meet_drafts_whole_mended_and_with_a_term_but_none_that_is_too_long():
    def met(draft):
        rows = canvas([], 200, 8), canvas(draft, 200), canvas([[3], [4, 6]], 200, 8)
        return inner_rows(jax.jit(with_drafts)(jax.random.key(0), *rows, JOINS_LEFT))

    assert met([[3], [5]]) >= {(), (3, 5), (3,), (3, 4, 6), (3, 4, 6, 5)}
    assert not any(5 in row for row in met([[5]] * 7))
