"""Cached decoding against the full pass."""

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import toy

BEAMS, STEPS = 3, 6
RELATIVE = {"encoder_positions": "relative", "decoder_positions": "relative", "head_width": 4, "gated": True}


@jax.jit
def full_pass(model, source, tokens):
    return model.word_logits(model.read(model.read_source(source), tokens))


@jax.jit
def cached_step(model, source, cache, tokens, positions, mask=None):
    states, cache = model.decode(model.read_source(source), cache, tokens, positions, mask)
    return model.word_logits(states), cache


@pytest.fixture(scope="module", params=[{"locality": True}, RELATIVE], ids=["learned", "relative"])
def model(request):
    return toy.random_bundle(0, scale=2.0, family="autoregressive", **request.param).model


def sources(model, random, lengths):
    return np.where(
        np.arange(5) < np.c_[lengths], random.integers(8, 300, (len(lengths), 5)), model.symbols.pad
    )


@given(
    st.lists(st.tuples(st.sampled_from([1, 3]), st.integers(0, 3)), min_size=1, max_size=4),
    st.integers(0, 99),
)
def test_the_cache_reads_any_number_of_tokens_and_takes_some_back(model, steps, seed):
    """The first row keeps all that it reads, and the second only some, as when a draft is checked."""
    random = np.random.default_rng(seed)
    source, history, cache = sources(model, random, [5, 3]), np.zeros((2, 12), int), model.empty_cache(2, 12)
    for count, taken_back in steps:
        tokens, positions = random.integers(8, 300, (2, count)), np.c_[cache.filled] + np.arange(count)
        np.put_along_axis(history, positions, tokens, axis=1)
        logits, cache = cached_step(model, source, cache, tokens, positions)
        expected = np.take_along_axis(
            np.asarray(full_pass(model, source, history)), positions[..., None], axis=1
        )
        np.testing.assert_allclose(logits, expected, atol=1e-4)
        cache = cache.rewound(np.maximum(0, cache.filled - np.array([0, taken_back])))


def test_a_mask_lets_reordered_beams_share_a_row(model):
    random = np.random.default_rng(0)
    source, cache = sources(model, random, [5, 3]), model.empty_cache(2, BEAMS * STEPS)
    history, rows = np.zeros((2, BEAMS, STEPS), int), np.c_[[0, 1]]
    mask = np.zeros((2, BEAMS, BEAMS * STEPS), bool)
    for position in range(STEPS):
        tokens, parents = random.integers(8, 300, (2, BEAMS)), random.integers(BEAMS, size=(2, BEAMS))
        history[..., position] = tokens
        mask[:, range(BEAMS), position * BEAMS + np.arange(BEAMS)] = True
        logits, cache = cached_step(model, source, cache, tokens, np.full((2, 1), position), mask)
        expected = full_pass(model, source.repeat(BEAMS, axis=0), history.reshape(-1, STEPS))
        np.testing.assert_allclose(logits, expected[:, position].reshape(2, BEAMS, -1), atol=1e-4)
        history, mask = history[rows, parents], mask[rows, parents]


@jax.jit
def packed_pass(model, source, tokens):
    return model.word_logits(model.read(model.read_packed(source, 12), tokens))


@given(
    st.lists(st.integers(0, 5), min_size=4, max_size=4).filter(lambda own: sum(own) <= 12), st.integers(0, 99)
)
def test_packed_sources_are_read_as_padded_ones(model, lengths, seed):
    random, real = np.random.default_rng(seed), np.array(lengths) > 0
    arrays = (sources(model, random, lengths), random.integers(8, 300, (4, 3)))
    np.testing.assert_allclose(packed_pass(model, *arrays)[real], full_pass(model, *arrays)[real], atol=1e-4)
