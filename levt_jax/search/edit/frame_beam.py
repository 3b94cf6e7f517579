"""The path through a draft's frames that the network and the n-grams like best together.

Frames choose independently, so their favourites need not make words. A beam over the frames mends that
without another pass of the network.

    best of each frame   ▁nicht  ▁Re   .     ,
    best path            ▁nicht  ▁Re  spekt  ,
"""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from levt_jax.data.counts import ORDER
from levt_jax.search.edit.settings import Settings
from levt_jax.text.tokenizer import Symbols

BEAM = 8
CHOICES = 8
"""The pieces of each frame that are tried, besides the blank."""


class Choices(NamedTuple):
    """One row's frames. The first choice of each is the blank."""

    pieces: Int[Array, "*frames choices"]
    logits: Float[Array, "*frames choices"]
    real: Bool[Array, "*frames"]


class _Paths(NamedTuple):
    """All that decides how a path can go on: its last few pieces, and whether a blank has followed them."""

    history: tuple[Int[Array, "*paths"], ...]
    writing: Bool[Array, "*paths"]


def best_path(
    choices: Choices,
    fluency: Callable[[Sequence[Array], Array], Array],
    symbols: Symbols,
    settings: Settings,
    beam: int = BEAM,
) -> Int[Array, " frames"]:
    """Each piece written gains its weighted fluency and the blank penalty, and so does the end."""
    count = choices.pieces.shape[1]
    blank = jnp.arange(count) == 0

    def advance(state: tuple[_Paths, Array], frame: Choices) -> tuple[tuple[_Paths, Array], Array]:
        (history, writing), scores = jax.tree.map(lambda array: array[:, None], state)
        writes = ~blank & ~(writing & (frame.pieces == history[-1]))
        gain = settings.ngram_weight * fluency(history, frame.pieces) + settings.blank_penalty
        gain = jnp.where(frame.real, frame.logits + jnp.where(writes, gain, 0), jnp.where(blank, 0, -jnp.inf))
        moved = jax.tree.map(functools.partial(jnp.where, writes), (*history[1:], frame.pieces), history)
        longer = _Paths(moved, ~blank)
        longer, scores = jax.tree.map(
            lambda x: jnp.broadcast_to(x, gain.shape).ravel(), (longer, scores + gain)
        )

        # Paths that would go on alike, such as two timings of one text, give their probability to the best.
        alike = jnp.stack([part[:, None] == part for part in jax.tree.leaves(longer)]).all(axis=0)
        rivals = jnp.where(alike, scores, -jnp.inf)
        pooled = jnp.where(frame.real, jax.nn.logsumexp(rivals, axis=1), scores)
        leads = rivals.argmax(axis=1) == jnp.arange(len(scores))
        scores, kept = jax.lax.top_k(jnp.where(leads, pooled, -jnp.inf), beam)
        return (jax.tree.map(lambda array: array[kept], longer), scores), kept

    begun = (jnp.full(beam, symbols.begin, jnp.int32),) * (ORDER - 1)
    first = _Paths(begun, jnp.zeros(beam, bool)), jnp.where(jnp.arange(beam) == 0, 0, -jnp.inf)
    (paths, scores), kept = jax.lax.scan(advance, first, choices)
    scores += settings.ngram_weight * fluency(paths.history, jnp.array(symbols.end))

    _, taken = jax.lax.scan(
        lambda path, own: jnp.divmod(own[path], count), scores.argmax(), kept, reverse=True
    )
    return jnp.take_along_axis(choices.pieces, taken[:, None], axis=1)[:, 0]
