"""Letting a locked term move: edits cannot carry it elsewhere, but its lock can pass to a copy.

A proofreader that wants a term in another place writes it there, and then asks to delete the locked one.

    ▁heute  ▁regnet  ▁es  [▁heute]    ->    [▁heute]  ▁regnet  ▁es  ▁heute
    .       .        .    x                 .         .        .    x
"""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool

from levt_jax.edits.canvas import Canvas, inner, positions
from levt_jax.text.tokenizer import FREE, PieceTraits


def relocked(
    canvas: Canvas,
    wanted: Bool[Array, "batch target"],
    movable: Bool[Array, "batch target"],
    traits: PieceTraits,
) -> tuple[Canvas, Bool[Array, "batch target"]]:
    """The canvas and its `wanted` deletions, after at most one term a row has passed its lock on.

    That is the first `movable` term whose first piece should go, and that has a free copy of whole words
    which should stay. The first such copy takes the lock, and all of the old term should then go.
    """
    tokens, terms, _ = canvas
    here, in_term = positions(canvas), terms != FREE
    first, last = (in_term & (terms != jnp.roll(terms, shift, axis=1)) for shift in (1, -1))
    joins_left, joins_right = (
        own.take(tokens, mode="clip") for own in (traits.joins_left, traits.joins_right)
    )
    starts_word = ~joins_left & ~jnp.roll(joins_right, 1, axis=1)
    ends_word = ~joins_right & ~jnp.roll(joins_left, -1, axis=1)

    # Entry [p, q]: piece p of a term has its copy in place, if the term's copy starts at q.
    places = here + (here - jax.lax.cummax(jnp.where(first, here, 0), axis=1))[..., None]

    def there(array: Array) -> Array:
        return jnp.take_along_axis(array[:, None], places, axis=2, mode="clip")

    copied = (there(tokens) == tokens[..., None]) & there(inner(canvas) & ~in_term & ~wanted)
    copied &= there(ends_word) | ~last[..., None]
    together = terms[..., None] == terms[:, None]
    unsplit = (together & first[:, None]).sum(axis=-1) == 1
    whole = together.astype(jnp.float32) @ (~copied).astype(jnp.float32) == 0
    moves = (whole & (first & unsplit & wanted & movable)[..., None] & starts_word[:, None]).reshape(
        len(tokens), -1
    )

    old_start, new_start = jnp.divmod(moves.argmax(axis=1, keepdims=True), len(here))
    term = jnp.take_along_axis(terms, old_start, axis=1)
    old = moves.any(axis=1, keepdims=True) & (terms == term)
    new = (new_start <= here) & (here < new_start + old.sum(axis=1, keepdims=True))
    return canvas._replace(terms=jnp.select([old, new], [FREE, term], terms)), wanted | old
