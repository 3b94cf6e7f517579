import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from levt_jax.search.frame_beam import Choices, best_path
from levt_jax.search.settings import Settings
from levt_jax.text.tokenizer import Symbols

SYMBOLS, VOCABULARY, FRAMES = Symbols(pad=0, begin=1, end=2, unknown=3), 7, 5
WIDE = 2 * 4 * 4
"""A beam with room for every state."""


@jax.jit
def search(choices, table, settings):
    return best_path(choices, lambda *gram: jnp.asarray(table)[gram], SYMBOLS, settings, WIDE)


@settings(max_examples=40)
@given(
    st.integers(0, 1000),
    st.integers(0, FRAMES),
    st.sampled_from([0.0, 0.5, 2.0]),
    st.sampled_from([0.0, 1.5]),
)
def test_a_wide_beam_finds_the_best_of_all_paths(seed, length, weight, penalty):
    random = np.random.default_rng(seed)
    pieces = np.array([[0, *random.choice([4, 5, 6], 2, replace=False)] for _ in range(FRAMES)], np.int32)
    logits, table = random.normal(size=pieces.shape), -3 * random.random((VOCABULARY,) * 3)

    def score(path):
        own = sum(logits[frame, list(pieces[frame]).index(piece)] for frame, piece in enumerate(path))
        written = [1, 1, *(piece for piece, _ in itertools.groupby(path) if piece), 2]
        fluency = sum(table[tuple(written[at : at + 3])] for at in range(len(written) - 2))
        return own + weight * fluency + penalty * len(written)

    choices = Choices(pieces, logits, np.arange(FRAMES) < length)
    found = search(choices, table, Settings(ngram_weight=weight, blank_penalty=penalty)).tolist()
    assert not any(found[length:])
    assert score(found[:length]) == pytest.approx(
        max(map(score, itertools.product(*pieces[:length]))), abs=1e-4
    )
