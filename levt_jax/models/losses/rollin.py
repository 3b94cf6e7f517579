"""The canvases that a Levenshtein model learns from: its targets, damaged as decoding would leave them."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, PRNGKeyArray

from levt_jax.edits.canvas import PADDING, Canvas
from levt_jax.edits.operations import delete
from levt_jax.edits.oracle import oracle

_EMPTY_SHARE = 0.1
"""Of canvases, those that have lost every token, as at the start of decoding."""

_DRAFT_SHARE = 0.4
"""Of the edit heads' canvases, those that are the model's own draft, if it makes one."""


def hidden_tokens(key: PRNGKeyArray, removable: Bool[Array, "batch target"]) -> Bool[Array, "batch target"]:
    """The tokens to take away. The rows' shares are spread evenly, so that a batch's total hardly varies."""
    share_key, token_key = jax.random.split(key)
    batch = removable.shape[0]
    order_key, offset_key = jax.random.split(share_key)
    shares = (jax.random.permutation(order_key, batch) + jax.random.uniform(offset_key)) / batch
    return removable & (jax.random.uniform(token_key, removable.shape) < shares[:, None] / (1 - _EMPTY_SHARE))


def edit_canvas(
    key: PRNGKeyArray, filled: Canvas, hidden: Bool[Array, "batch target"], wrong: Bool[Array, "batch target"]
) -> Canvas:
    """One canvas a row for both edit heads, from the target with the model's own guesses for hidden tokens.

    target   a b c d    half of the rows lose the guesses:  a d
    filled   a b x d    an eighth lose the wrong ones:      a b d
    hidden   . b c .    the others keep them all:           a b x d
    """
    draw = jax.random.uniform(key, (hidden.shape[0], 1))
    return delete(filled, jnp.where(draw < 0.5, hidden, wrong & (draw < 0.625)))


def with_drafts(key: PRNGKeyArray, canvas: Canvas, drafts: Canvas, target: Canvas) -> Canvas:
    """Gives some rows their draft instead: whole, or less its wrong tokens, as insertion will meet it."""
    batch, width = canvas.tokens.shape
    draw = jax.random.uniform(key, (batch,)) / _DRAFT_SHARE
    tokens = jnp.pad(drafts.tokens, ((0, 0), (0, width)), constant_values=PADDING)[:, :width]
    taken = (draw < 1) & (drafts.lengths <= width)
    canvas = canvas._replace(
        tokens=jnp.where(taken[:, None], tokens, canvas.tokens),
        lengths=jnp.where(taken, drafts.lengths, canvas.lengths),
    )
    return delete(canvas, oracle(canvas, target).delete & (taken & (draw < 1 / 3))[:, None])
