"""Placing terms in a draft, against brute force."""

import functools
import itertools
from types import SimpleNamespace

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from levt_jax.search.edit.drafting import Frames, read_frames, with_terms
from levt_jax.search.edit.placement import EXACT_TERMS, Costs, place
from levt_jax.search.edit.rules import Rules
from levt_jax.search.edit.settings import Settings
from levt_jax.search.terms import Locks
from levt_jax.text.tokenizer import PieceTraits, Symbols
from tests import toy

VOCAB, FRAMES, PIECES = 10, 10, 24
BLANK, BEGIN, END, STAND_IN, SUFFIX, A, B, C, D, E = range(VOCAB)
TRAITS = PieceTraits(*(jnp.arange(VOCAB) == piece for piece in (-1, STAND_IN, SUFFIX, -1, -1)))

forms = st.lists(st.integers(SUFFIX, E), min_size=1, max_size=2)
terms = st.just([[STAND_IN]]) | st.lists(forms, min_size=1, max_size=2)
seeds = st.integers(0, 2**32)


def random_costs(seed):
    """For each frame, the cost of each token, then of cutting its word before it and after it."""
    random = np.random.default_rng(seed)
    table = 4 * random.random((FRAMES, VOCAB + 2), np.float32)
    return table * (random.random(table.shape) < 0.7)


@jax.jit
def jitted(table, arrays):
    locks = jax.tree.map(lambda x: x[0], Locks.of(arrays, TRAITS))
    return place(Costs(table[:, locks.tokens], table[:, BLANK], table[:, -2], table[:, -1]), locks)


def placed(table, own, ordered):
    """Each term's start, stop, form and cost."""
    arrays = toy.term_arrays([own], 1, PIECES, ordered=ordered)
    start, stop, last, cost = jax.device_get(jitted(table, arrays))
    return [(start[i], stop[i], own[i][arrays.forms[0, last[i]]], cost[i]) for i in range(len(own))]


def stretch_cost(table, start, stop, form):
    """The cheapest of all the ways to fill exactly these frames."""

    def ways(frame, piece, holding):
        if frame == stop:
            yield from [0.0] if holding and piece == len(form) - 1 else []
            return
        moves = [(piece, True)] * holding + [(piece + 1, True)] * (piece + 1 < len(form))
        for following, writes in moves + [(piece, False)] * (piece >= 0):
            own = table[frame, form[following] if writes else BLANK]
            yield from (own + rest for rest in ways(frame + 1, following, writes))

    return table[start, -2] + min(ways(start, -1, False), default=np.inf) + table[stop - 1, -1]


def queue(own, ordered):
    return [index for index, term in enumerate(own) if ordered or term == [[STAND_IN]]]


def brute_force(table, own, ordered):
    @functools.cache
    def best(order, free):
        if not order:
            return 0.0
        stretches = itertools.combinations(range(free, FRAMES + 1), 2)
        return min((cost(order[0], *one) + best(order[1:], one[1]) for one in stretches), default=np.inf)

    @functools.cache
    def cost(index, start, stop):
        return min(stretch_cost(table, start, stop, form) for form in own[index])

    queued, orders = queue(own, ordered), itertools.permutations(range(len(own)))
    return min(best(order, 0) for order in orders if [i for i in order if i in queued] == queued)


@settings(max_examples=120)
@given(seeds, st.lists(terms, max_size=EXACT_TERMS), st.booleans())
def test_a_few_terms_get_the_cheapest_placement(seed, own, ordered):
    table = random_costs(seed)
    total = sum(cost for *_, cost in placed(table, own, ordered))
    np.testing.assert_allclose(total, brute_force(table, own, ordered), atol=2e-3)


@settings(max_examples=120)
@given(seeds, st.lists(terms, max_size=6), st.booleans())
def test_any_placement_is_valid_and_costs_what_it_says(seed, own, ordered):
    table = random_costs(seed)
    found = placed(table, own, ordered)
    if sum(min(map(len, term)) for term in own) > FRAMES:
        assert not all(np.isfinite(cost) for *_, cost in found)
        return
    for *stretch, cost in found:
        np.testing.assert_allclose(cost, stretch_cost(table, *stretch), atol=1e-3)
    assert all(a[1] <= b[0] for a, b in itertools.pairwise(sorted(found)))
    starts = [found[index][0] for index in queue(own, ordered)]
    assert starts == sorted(starts)


def test_many_terms_that_the_draft_holds_are_found_in_any_order():
    table = np.ones((FRAMES, VOCAB + 2), np.float32) * (np.arange(VOCAB + 2) < VOCAB)
    table[range(6), [E, A, D, SUFFIX, C, B]] = 0
    found = placed(table, [[[token]] for token in (SUFFIX, A, B, C, D, E)], False)
    assert [(start, cost) for start, _, _, cost in found] == [(start, 0) for start in (3, 1, 5, 4, 2, 0)]


@pytest.mark.parametrize(("group", "few_pieces"), [(3, None), (1, 4)])
def test_a_term_replaces_the_whole_words_that_it_touches(group, few_pieces):
    path = np.array([[A, A, BLANK, B, B, BLANK, SUFFIX, BLANK, C, BLANK]] * 4)
    rows = [[], [[[D]]], [[[B], [B, SUFFIX]], [[A]]], [[[D] * 11]]]
    locks = Locks.of(toy.term_arrays(rows, 4, PIECES), TRAITS)
    costs = np.where(path[..., None] == locks.tokens[:, None], 0.0, 20.0)
    costs[1, 4] = 2
    frames = Frames(path, (path != BLANK) * 1.0, costs)
    arguments = (frames, np.full(4, 5), locks, TRAITS.joins_left, Symbols(BLANK, BEGIN, END, BLANK))
    canvas, fits, confidence = jax.device_get(
        jax.jit(with_terms, static_argnums=(4, 5, 6, 7))(*arguments, 12, group, few_pieces)
    )
    inner = [slice(1, length - 1) for length in canvas.lengths[:3]]
    assert [canvas.tokens[row, part].tolist() for row, part in enumerate(inner)] == [
        [A, B, SUFFIX, C],
        [A, D, C],
        [A, B, SUFFIX, C],
    ]
    assert canvas.terms[2, inner[2]].tolist() == [1, 0, 0, -1]
    assert fits.tolist() == [True, True, True, False]
    assert 0 < confidence[1, 0] < confidence[2, 0] == 1


def test_a_term_that_the_ngrams_path_spells_stays_there_though_an_earlier_frame_likes_it_too():
    logits = jnp.full((1, 2, VOCAB), -9.0).at[0, 0, A].set(0).at[0, :, B].set(0.2)
    policy = SimpleNamespace(
        symbols=Symbols(pad=BLANK, begin=BEGIN, end=END, unknown=END),
        prompt=0,
        priors=SimpleNamespace(fluency=lambda history, piece: 1.0 * (piece == A)),
        draft=lambda memory: logits,
        piece_logits=lambda states, pieces: jnp.take_along_axis(states, pieces[:, None], axis=-1),
        shortlist_logits=lambda states, own: (jnp.arange(VOCAB)[None], states),
    )

    @jax.jit
    def canvas():
        rules = Rules(Settings(ngram_weight=1.0), TRAITS, None, None)
        locks = Locks.of(toy.term_arrays([[[[B]]]], 1, 1), rules.traits)
        frames = read_frames(policy, None, jnp.array([[A]]), locks, rules, 1)
        return with_terms(frames, jnp.array([1]), locks, rules.traits.joins_left, policy.symbols, 4, 1).canvas

    assert canvas().tokens.tolist() == [[BEGIN, A, B, END]]
