"""The edit oracle: the fewest deletions and insertions that turn a canvas into its target."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Int

from levt_jax.edits.canvas import Canvas, occupied, positions


class Edits(NamedTuple):
    """What the oracle would do.

    Attributes:
        delete: The canvas tokens that must go.
        counts: For each token that stays, the target tokens missing between it and the next that stays.
        missing: The target tokens that must be inserted.
    """

    delete: Bool[Array, "batch canvas"]
    counts: Int[Array, "batch canvas"]
    missing: Bool[Array, "batch target"]


def oracle(canvas: Canvas, target: Canvas) -> Edits:
    """Aligns by a longest common subsequence. Among equally long ones, tokens take their earliest match.

    canvas  <s> a x c </s>      delete  . . x . .
    target  <s> a b b c </s>    counts  0 2 0 0 0
    """
    equal = (canvas.tokens.T[:, :, None] == target.tokens) & occupied(canvas).T[:, :, None] & occupied(target)
    partners = _walk_back(_lcs_table(equal), target).T
    kept = partners >= 0
    unmatched = target.tokens.shape[1]
    later = jnp.pad(jnp.where(kept, partners, unmatched)[:, 1:], ((0, 0), (0, 1)), constant_values=unmatched)
    following = jnp.minimum(jax.lax.cummin(later, axis=1, reverse=True), target.lengths[:, None])
    return Edits(
        delete=occupied(canvas) & ~kept,
        counts=jnp.where(kept, following - partners - 1, 0),
        missing=occupied(target) & ~(partners[:, :, None] == positions(target)).any(axis=1),
    )


def _lcs_table(equal: Bool[Array, "canvas batch target"]) -> Int[Array, "canvas_and_empty batch target"]:
    """Entry [i, b, j]: the LCS length of the first i canvas tokens and the target up to and including j."""

    def next_row(row: Array, matches: Array) -> tuple[Array, Array]:
        diagonal = jnp.pad(row[:, :-1], ((0, 0), (1, 0)))
        row = jax.lax.cummax(jnp.where(matches, diagonal + 1, row), axis=1)
        return row, row

    empty = jnp.zeros(equal.shape[1:], jnp.int32)
    return jnp.concatenate([empty[None], jax.lax.scan(next_row, empty, equal)[1]])


def _walk_back(
    table: Int[Array, "canvas_and_empty batch target"],
    target: Canvas,
) -> Int[Array, "canvas batch"]:
    """Each canvas token's position in the target, or -1."""
    columns = positions(target)

    def previous_token(last: Array, rows: tuple[Array, Array]) -> tuple[Array, Array]:
        with_token, without_token = rows
        best = jnp.where(columns <= last[:, None], with_token, 0).max(axis=1)
        column = (with_token < best[:, None]).sum(axis=1)  # Rows never fall, so this is where `best` starts.
        needed = jnp.take_along_axis(without_token, column[:, None], axis=1)[:, 0] < best
        return jnp.where(needed, column - 1, column), jnp.where(needed, column, -1)

    return jax.lax.scan(previous_token, target.lengths - 1, (table[1:], table[:-1]), reverse=True)[1]
