"""The canvases that a Levenshtein model learns from: its targets, damaged as decoding would leave them."""

from functools import partial

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, PRNGKeyArray, Shaped

from levt_jax.edits.canvas import PADDING, PLACEHOLDER, Canvas, inner, positions
from levt_jax.edits.operations import delete, fill, insert
from levt_jax.edits.oracle import oracle

_EMPTY_SHARE = 0.1
"""Of canvases, those that have lost every token, as at the start of decoding."""

_BESIDE_SHARE = 0.3
"""Of the words that are put into a canvas, those that leave the old word standing."""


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


def with_drafts(
    key: PRNGKeyArray, canvas: Canvas, drafts: Canvas, target: Canvas, joins_left: Bool[Array, " vocab"]
) -> Canvas:
    """Gives most rows of a drafting model what its heads will meet in decoding."""
    kind_key, term_key, swap_key = jax.random.split(key, 3)
    batch, width = canvas.tokens.shape
    tokens = jnp.pad(drafts.tokens, ((0, 0), (0, width)), constant_values=PADDING)[:, :width]
    drafts = _by_row(drafts.lengths > width, Canvas(tokens, canvas.terms, drafts.lengths), canvas)
    neighbours = jax.tree.map(lambda rows: jnp.roll(rows, 1, axis=0), target)
    kinds = [
        (0.25, drafts),
        (0.15, delete(drafts, oracle(drafts, target).delete)),
        (0.1, with_word_of(term_key, drafts, target, joins_left)),  # As if a term had been placed.
        (0.15, with_word_of(swap_key, target, neighbours, joins_left)),
        (0.35, canvas),
    ]
    shares, canvases = zip(*kinds, strict=True)
    return _by_row(jax.random.choice(kind_key, len(kinds), (batch,), p=jnp.array(shares)), *canvases)


def with_word_of(
    key: PRNGKeyArray, canvas: Canvas, other: Canvas, joins_left: Bool[Array, " vocab"]
) -> Canvas:
    """At a random place in each row, the word that `other` has about there replaces its own, or precedes it.

    canvas  ▁ein ▁Au to ▁fährt    ->  ▁ein ▁Wa gen ▁fährt    or  ▁ein ▁Wa gen ▁Au to ▁fährt
    other   ▁der ▁Wa gen ▁rollt
    """
    place, beside = jax.random.uniform(key, (2, len(canvas.tokens), 1))

    def word_at_place(rows: Canvas) -> Bool[Array, "batch target"]:
        words = jnp.cumsum(~joins_left.take(rows.tokens, mode="clip"), axis=1)
        position = 1 + (place * (rows.lengths[:, None] - 2)).astype(int)
        return inner(rows) & (words == jnp.take_along_axis(words, position, axis=1))

    old, new = word_at_place(canvas), word_at_place(other)
    start = jnp.maximum(old.argmax(axis=1, keepdims=True), 1)
    counts = jnp.where(positions(canvas) == start - 1, new.sum(axis=1, keepdims=True), 0)
    opened, _ = insert(delete(canvas, old & (beside >= _BESIDE_SHARE)), counts)
    places = positions(canvas) - start + new.argmax(axis=1, keepdims=True)
    words = jnp.take_along_axis(other.tokens, places, axis=1, mode="clip")
    return fill(opened, opened.tokens == PLACEHOLDER, words)


def _by_row(chosen: Shaped[Array, " batch"], *canvases: Canvas) -> Canvas:
    """Each row from the canvas whose index it has chosen."""
    return jax.vmap(lambda own, *rows: jax.tree.map(partial(jax.lax.select_n, own), *rows))(chosen, *canvases)
