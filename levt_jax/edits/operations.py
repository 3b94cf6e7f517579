"""The three edits. Tokens and their term marks always move together."""

import jax.numpy as jnp
from jaxtyping import Array, Bool, Int

from levt_jax.edits.canvas import PADDING, PLACEHOLDER, Canvas, occupied, positions, slots
from levt_jax.text.tokenizer import FREE


def delete(canvas: Canvas, doomed: Bool[Array, "batch target"]) -> Canvas:
    """Removes tokens and closes the gaps.

    <s> a b c </s>  ->  <s> a c </s>
    .   . x . .
    """
    kept = occupied(canvas) & ~doomed
    destinations = jnp.cumsum(kept, axis=1) - 1
    return _move(canvas, kept, destinations, destinations[:, -1] + 1)


def insert(canvas: Canvas, counts: Int[Array, "batch target"]) -> tuple[Canvas, Bool[Array, " batch"]]:
    """Puts `counts[i]` placeholders after token i. A row that would overflow is flagged and left as it was.

    <s> a b </s>  ->  <s> _ a b _ _ </s>
    1   0 2
    """
    counts = jnp.where(slots(canvas), counts, 0)
    overflow = canvas.lengths + counts.sum(axis=1) > canvas.tokens.shape[1]
    counts = jnp.where(overflow[:, None], 0, counts)
    added = jnp.cumsum(counts, axis=1)
    destinations = positions(canvas) + added - counts
    return _move(canvas, occupied(canvas), destinations, canvas.lengths + added[:, -1]), overflow


def fill(canvas: Canvas, where: Bool[Array, "batch target"], words: Int[Array, "batch target"]) -> Canvas:
    """Writes words over placeholders.

    <s> _ a _ </s>  ->  <s> x a y </s>
    """
    return canvas._replace(tokens=jnp.where(where, words, canvas.tokens))


def insert_pieces(
    canvas: Canvas, counts: Int[Array, "batch target"], pieces: Int[Array, "batch target"]
) -> tuple[Canvas, Bool[Array, " batch"]]:
    """`insert` and `fill` at once: `pieces[i]` goes after token i if `counts[i]` is 1 and not 0."""
    opened, overflow = insert(canvas, counts)
    offers = jnp.roll(insert(canvas._replace(tokens=pieces), counts)[0].tokens, 1, axis=1)
    return fill(opened, opened.tokens == PLACEHOLDER, offers), overflow


def surviving(
    values: Int[Array, "batch target"], canvas: Canvas, doomed: Bool[Array, "batch target"]
) -> Int[Array, "batch target"]:
    """A number for each token, moved to where `delete` puts that token."""
    return delete(canvas._replace(tokens=values), doomed).tokens


def _move(
    canvas: Canvas,
    moving: Bool[Array, "batch target"],
    destinations: Int[Array, "batch target"],
    lengths: Int[Array, " batch"],
) -> Canvas:
    """Scatters tokens to new positions. Positions that receive none become placeholders."""
    batch, capacity = canvas.tokens.shape
    at = (jnp.arange(batch)[:, None], jnp.where(moving, destinations, capacity))
    blank = jnp.where(positions(canvas) < lengths[:, None], PLACEHOLDER, PADDING).astype(canvas.tokens.dtype)
    return Canvas(
        blank.at[at].set(canvas.tokens, mode="drop"),
        jnp.full_like(canvas.terms, FREE).at[at].set(canvas.terms, mode="drop"),
        lengths,
    )
