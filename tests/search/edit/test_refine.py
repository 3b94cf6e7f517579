"""The jitted loop against the plain one, on a scripted policy whose decisions are exact and erratic."""

import dataclasses
import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from levt_jax.edits.certain import Certain
from levt_jax.search.edit.choices import argmax
from levt_jax.search.edit.refine import refine
from levt_jax.search.edit.settings import Settings, Tiling
from levt_jax.text.tokenizer import PieceTraits, Symbols
from tests import plain, toy

VOCAB, STATES, ROWS, SOURCE, PIECES = 12, 97, 7, 8, 12
SYMBOLS = Symbols(pad=0, begin=1, end=2, unknown=3)
TRAITS = PieceTraits(
    barred=np.arange(VOCAB) <= 4,
    stand_in=np.arange(VOCAB) == 4,
    joins_left=np.isin(np.arange(VOCAB), [5, 6]),
    joins_right=np.arange(VOCAB) == 7,
    opens=np.zeros(VOCAB, bool),
)
TILINGS = [
    Tiling(((0.75, 24), (1.5, 24)), words=3, source_tokens=24, source_shares=(0.5,)),
    Tiling(((99, 1000),), 1000, 1000),
]


def state(xp, source_sum, tokens):
    """A number for each token that depends on its source and on the token before it."""
    return (
        source_sum + 7 * tokens + 31 * xp.roll(tokens, 1, -1) * (xp.arange(tokens.shape[-1]) > 0)
    ) % STATES


def certain(states):
    return Certain(right=states % 5 == 0, missing=states % 10 == 1, surplus=states % 10 == 2)


@dataclasses.dataclass
class Scripted:
    tables: list
    proofreads: bool
    symbols = SYMBOLS
    tag_pair = (4, 4)
    drafts = False
    unlisted = np.isin(np.arange(VOCAB), [8, 10])

    @property
    def piece_traits(self):
        return jax.tree.map(jnp.asarray, TRAITS)

    def read_source(self, source):
        return source.sum(axis=1, keepdims=True)

    def read(self, memory, tokens, lengths):
        return [state(jnp, memory, tokens)[..., None]] * 3

    def predict(self, memory, tokens):
        return self.read(memory, tokens, None)[0]

    def offer_logits(self, states):
        listed = np.flatnonzero(~self.unlisted)
        return jnp.asarray(listed), self.word_logits(states)[..., listed]

    def piece_logits(self, states, pieces):
        return jnp.take_along_axis(self.word_logits(states), pieces[:, None], axis=-1)

    def review(self, memory, canvas, states, offered):
        return states, certain(states[..., 0])

    def deletion_logits(self, states):
        return self.tables[0][states[..., 0]]

    def insertion_logits(self, states):
        return self.tables[1][states[..., 0], : 2 if self.proofreads else None]

    def word_logits(self, states):
        return self.tables[2][states[..., 0]]


@functools.partial(jax.jit, static_argnums=(0, 4))
def run(tiling, tables, arrays, settings, proofreads=False):
    return refine(Scripted(tables, proofreads), *arrays, settings, tiling)


def make_tables(seed, calm):
    random = np.random.default_rng(seed)
    tables = [random.normal(size=(STATES, classes)).astype(np.float32) for classes in (2, 4, VOCAB)]
    tables[0][:, 0] += calm / 2
    tables[1][:, 0] += calm
    return tables


def to_arrays(rows, banned=()):
    """Each term also has an alternative, which a start from the terms leaves out."""
    source = np.array(
        [[*words, *[0] * SOURCE][:SOURCE] for words, _ in rows] + [[0] * SOURCE] * (ROWS - len(rows))
    )
    terms = [[[term, [9]] for term in terms] for _, terms in rows]
    return source, toy.term_arrays(terms, ROWS, PIECES, banned)


pieces = st.integers(3, VOCAB - 1)
sentences = st.tuples(
    st.lists(pieces, min_size=1, max_size=SOURCE),
    st.lists(st.lists(pieces, min_size=1, max_size=2), max_size=4),
)
all_settings = st.builds(
    Settings,
    ban_deletion=st.booleans(),
    ban_insertion=st.booleans(),
    max_rounds=st.sampled_from([1, 2, 7, 10, 23]),
    empty_penalty=st.sampled_from([0.0, 1.0]),
    length_quantile=st.sampled_from([0.0, 0.0, 0.4]),
    reference_rules=st.just(False),
    start=st.none(),
    draft_rounds=st.just(1),
    blank_penalty=st.just(0.0),
    capacity=st.none(),
)


@pytest.mark.parametrize(
    ("tiling", "proofreads"), [(TILINGS[0], False), (TILINGS[1], False), (TILINGS[0], True)]
)
@settings(max_examples=150)
@given(
    st.integers(0, 10**6),
    st.integers(0, 3),
    st.lists(sentences, min_size=1, max_size=ROWS),
    all_settings,
    st.lists(pieces, max_size=2),
)
def test_tiles_shared_passes_and_skipped_cycles_change_nothing(
    tiling, proofreads, seed, calm, rows, chosen, banned
):
    tables = make_tables(seed, calm)
    decoded = jax.device_get(run(tiling, tables, to_arrays(rows, banned), chosen, proofreads))
    traits = TRAITS._replace(barred=TRAITS.barred | np.isin(np.arange(VOCAB), banned))

    def heads(source, tokens):
        states = state(np, sum(source), np.array(tokens))
        return [*(table[states] for table in tables), certain(states)]

    for row, (source, terms) in enumerate(rows):
        expected = (plain.proofread if proofreads else plain.refine)(
            heads, Scripted, traits, source, terms, chosen
        )
        length = decoded.canvas.lengths[row]
        assert decoded.canvas.tokens[row, :length].tolist() == expected.tokens
        assert decoded.canvas.terms[row, :length].tolist() == expected.marks
        assert decoded.rounds[row] == expected.rounds
        assert decoded.at_limit[row] == (length == expected.limit)
    assert not decoded.overflow.any()
    assert not decoded.passes[len(rows) :].any()


def test_a_cycle_is_not_run_to_the_end():
    arrays = to_arrays([([5 + row], []) for row in range(ROWS)])
    runs = [run(TILINGS[0], make_tables(seed, 0), arrays, Settings(max_rounds=500)) for seed in range(20)]
    endless = [(d.passes[d.rounds == 500]).tolist() for d in jax.device_get(runs)]
    assert 0 < min(passes for row in endless for passes in row) < 30


def test_a_small_canvas_is_flagged_and_keeps_its_terms():
    decoded = run(
        TILINGS[1], make_tables(0, -9), to_arrays([([5] * 8, [[8], [9]] * 3)]), Settings(capacity=14)
    )
    assert decoded.overflow[0]
    assert decoded.canvas.tokens[0][decoded.canvas.terms[0] >= 0].tolist() == [8, 9] * 3


@given(st.lists(st.sampled_from([-np.inf, -1.0, 0.0, 2.5]), min_size=5, max_size=5))
def test_argmax_takes_the_first_of_equals(logits):
    assert argmax(jnp.array(logits)) == np.argmax(logits)
