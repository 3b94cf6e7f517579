"""The frames of a draft, as in connectionist temporal classification: each holds a token or the blank."""

import jax.numpy as jnp
from jaxtyping import Array, Bool, Int

from levt_jax.edits.canvas import Canvas, seeded
from levt_jax.edits.operations import delete
from levt_jax.text.tokenizer import FREE, Symbols

FRAMES_PER_TOKEN = 2
"""Of the source. A draft cannot be longer than its frames."""


def emitted(path: Int[Array, "*batch frames"], blank: int) -> Bool[Array, "*batch frames"]:
    """The frames that add a token.

    a a . a b .
    x . . x x .
    """
    return (path != blank) & (path != jnp.roll(path, 1, axis=-1).at[..., 0].set(blank))


def collapse(path: Int[Array, "batch frames"], symbols: Symbols) -> Canvas:
    """The canvas that a path spells. The padding symbol is the blank, since no sentence holds it."""
    every_frame = seeded(path, jnp.zeros_like(path), symbols.begin, symbols.end, path.shape[1] + 2)
    canvas = delete(every_frame, jnp.pad(~emitted(path, symbols.pad), ((0, 0), (1, 1))))
    return canvas._replace(terms=jnp.full_like(canvas.terms, FREE))
