"""Cached decoding against the full pass."""

import jax
import numpy as np
import pytest

from tests import toy

BEAMS, STEPS = 3, 6
RELATIVE = {"encoder_positions": "relative", "decoder_positions": "relative", "head_width": 4, "gated": True}


@jax.jit
def full_pass(model, source, tokens):
    return model.word_logits(model.read(model.encode(source), tokens))


@jax.jit
def cached_step(model, source, cache, tokens, positions, parents):
    logits, cache = model.next_logits(model.encode(source), cache, tokens, positions)
    return logits, cache.reordered(parents)


@pytest.mark.parametrize("changes", [{"locality": True}, RELATIVE], ids=["learned", "relative"])
def test_the_cache_follows_reordered_beams_and_rows_that_start_again(changes):
    model = toy.random_bundle(0, scale=2.0, family="autoregressive", **changes).model
    random = np.random.default_rng(0)
    source = random.integers(8, 300, (2, 5))
    source[1, 3:] = model.symbols.pad
    cache = model.empty_cache(jax.eval_shape(model.encode, source), BEAMS, STEPS)
    history, rows = np.zeros((2, BEAMS, STEPS), int), np.arange(2)

    for positions in np.array([[0, 1, 2, 3, 4, 5], [0, 1, 2, 0, 1, 2]]).T:
        tokens, parents = random.integers(8, 300, (2, BEAMS)), random.integers(BEAMS, size=(2, BEAMS))
        history[rows, :, positions] = tokens
        logits, cache = cached_step(model, source, cache, tokens, positions, parents)
        expected = full_pass(model, source.repeat(BEAMS, axis=0), history.reshape(-1, STEPS))
        expected = np.asarray(expected).reshape(2, BEAMS, STEPS, -1)[rows, :, positions]
        np.testing.assert_allclose(logits, expected, atol=1e-4)
        history = history[rows[:, None], parents]
