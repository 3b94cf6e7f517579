"""The canvas: a batch of padded hypotheses, each token marked with the term it belongs to."""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Bool, Int

from levt_jax.text.tokenizer import FREE

PLACEHOLDER = -1
"""The token of a position that awaits its word. No tokenizer has it, so no text can produce it."""

PADDING = -2
"""The token beyond a row's length."""


class Canvas(NamedTuple):
    """Rows of tokens that start with the begin symbol and stop with the end symbol.

    Attributes:
        tokens: Vocabulary ids, then negative padding.
        terms: For each token the index of its term, or -1.
        lengths: The tokens in each row, both symbols included.
    """

    tokens: Int[Array, "batch target"]
    terms: Int[Array, "batch target"]
    lengths: Int[Array, " batch"]


def positions(canvas: Canvas) -> Int[Array, " target"]:
    return jnp.arange(canvas.tokens.shape[1])


def occupied(canvas: Canvas) -> Bool[Array, "batch target"]:
    """The positions that hold a token."""
    return positions(canvas) < canvas.lengths[:, None]


def slots(canvas: Canvas) -> Bool[Array, "batch target"]:
    """The positions that a slot follows: every token but the last."""
    return positions(canvas) < canvas.lengths[:, None] - 1


def inner(canvas: Canvas) -> Bool[Array, "batch target"]:
    """The positions between the begin and end symbols."""
    return slots(canvas) & (positions(canvas) > 0)


def from_padded(tokens: Int[Array, "batch target"], pad: int) -> Canvas:
    """A canvas without terms, from sentences that are padded on the right."""
    present = tokens != pad
    return Canvas(jnp.where(present, tokens, PADDING), jnp.full_like(tokens, FREE), present.sum(axis=1))


def seeded(
    tokens: Int[Array, "batch pieces"], terms: Int[Array, "batch pieces"], begin: int, end: int, capacity: int
) -> Canvas:
    """The paper's first canvas: the terms' pieces between the two symbols. `terms` is -1 at padding.

    tokens  7 8 9 0  ->  <s> 7 8 9 </s>
    terms   0 0 1 -      -   0 0 1 -
    """
    margins = ((0, 0), (1, capacity - tokens.shape[1] - 1))
    lengths = (terms != FREE).sum(axis=1) + 2
    tokens = jnp.pad(jnp.where(terms != FREE, tokens, PADDING), margins, constant_values=PADDING)
    tokens = jnp.where(jnp.arange(capacity) == lengths[:, None] - 1, end, tokens.at[:, 0].set(begin))
    return Canvas(tokens, jnp.pad(terms, margins, constant_values=FREE), lengths)
