from collections import defaultdict

import jax
import jax.numpy as jnp
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from levt_jax.search.edit.frame_beam import Choices, best_path
from levt_jax.search.edit.settings import Settings
from levt_jax.text.tokenizer import Symbols

SYMBOLS, VOCABULARY, FRAMES = Symbols(pad=0, begin=1, end=2, unknown=3), 7, 5
WIDE = 2 * 4**3
"""A beam with room for every state."""


@jax.jit
def search(choices, table, settings):
    return best_path(
        choices, lambda history, piece: jnp.asarray(table)[*history, piece], SYMBOLS, settings, WIDE
    )


def plain_search(pieces, logits, table, weight, penalty):
    """For each way of going on, the pooled score and the leading path."""
    states = {(1, 1, 1, False): (0.0, [])}
    for own_pieces, own_logits in zip(pieces.tolist(), logits, strict=True):
        arrivals = defaultdict(list)
        for (*history, writing), (score, path) in states.items():
            for piece, logit in zip(own_pieces, own_logits, strict=True):
                if piece == 0 or (writing and piece == history[-1]):
                    arrivals[*history, piece != 0].append((score + logit, [*path, piece]))
                else:
                    gain = weight * table[*history, piece] + penalty
                    arrivals[*history[1:], piece, True].append((score + logit + gain, [*path, piece]))
        states = {
            state: (np.logaddexp.reduce([score for score, _ in rivals]), max(rivals)[1])
            for state, rivals in arrivals.items()
        }
    return max((score + weight * table[*state[:3], 2], path) for state, (score, path) in states.items())[1]


@settings(max_examples=40)
@given(
    st.integers(0, 1000),
    st.integers(0, FRAMES),
    st.sampled_from([0.0, 0.5, 2.0]),
    st.sampled_from([0.0, 1.5]),
)
def test_a_wide_beam_is_the_plain_search_whatever_the_padding(seed, length, weight, penalty):
    random = np.random.default_rng(seed)
    pieces = np.array([[0, *random.choice([4, 5, 6], 2, replace=False)] for _ in range(FRAMES)], np.int32)
    logits, table = random.normal(size=pieces.shape), -3 * random.random((VOCABULARY,) * 4)
    choices = Choices(pieces, logits, np.arange(FRAMES) < length)
    found = search(choices, table, Settings(ngram_weight=weight, blank_penalty=penalty)).tolist()
    assert found[:length] == plain_search(pieces[:length], logits[:length], table, weight, penalty)
    assert not any(found[length:])


def test_a_piece_that_no_frame_is_sure_of_is_still_written():
    pieces, logits = np.array([[0, 4]] * FRAMES), np.log([[0.6, 0.4]] * FRAMES)
    found = search(Choices(pieces, logits, np.arange(FRAMES) < 3), np.zeros((VOCABULARY,) * 4), Settings())
    assert 4 in found.tolist()
