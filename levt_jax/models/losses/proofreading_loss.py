"""The losses of a model with a proofreader: the next piece, and the oracle's edits in rounds of its own."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray

from levt_jax.edits.canvas import PADDING, Canvas, from_padded, inner, occupied, positions, slots
from levt_jax.edits.operations import delete, insert_pieces, surviving
from levt_jax.edits.oracle import oracle
from levt_jax.models.judge import compared
from levt_jax.models.levenshtein import LevenshteinTransformer
from levt_jax.models.losses.cross_entropy import Losses, cross_entropy
from levt_jax.models.losses.rollin import hidden_tokens, with_drafts
from levt_jax.models.numerics import Dropout
from levt_jax.models.transformer import Memory
from levt_jax.reductions import argmax

ROUNDS = 3

_EMPTY_PENALTY = 1.0
"""About as in decoding."""

_ROOM = 4
"""A canvas may grow so much longer than the batch's targets."""


def next_piece_loss(
    model: LevenshteinTransformer, memory: Memory, target: Canvas, dropout: Dropout, smoothing: float
) -> Float[Array, ""]:
    states = model.predict(memory, target.tokens, dropout)
    predicted = occupied(target) & (positions(target) > 0)
    return cross_entropy(model.word_logits(states), target.tokens, predicted, smoothing)


class Lessons(NamedTuple):
    """Canvases, the judge's clues for each, and its `wanted_edits`."""

    canvas: Canvas
    clues: Float[Array, "batch target clues"]
    doomed: Bool[Array, "batch target"]
    taken: Bool[Array, "batch target"]


def edit_losses(model: LevenshteinTransformer, given: Lessons) -> Losses:
    """They train the judge and the two heads alone."""
    canvas, found, doomed, taken = given
    judged = model.judged(found, canvas.lengths)
    return {
        "deletion": cross_entropy(model.deletion_logits(judged), doomed.astype(int), inner(canvas)),
        "insertion": cross_entropy(model.insertion_logits(judged), taken.astype(int), slots(canvas)),
    }


def lessons(
    model: LevenshteinTransformer,
    memory: Memory,
    target: Canvas,
    drafts: Canvas,
    key: PRNGKeyArray,
    rounds: int = ROUNDS,
) -> Lessons:
    """For each row, a first canvas as `with_drafts` chooses it, and what the model's rounds make of it."""
    hide_key, draft_key = jax.random.split(key)
    model, memory = jax.lax.stop_gradient((model, memory))
    traits = model.piece_traits
    target = from_padded(jnp.pad(target.tokens, ((0, 0), (0, _ROOM)), constant_values=PADDING), PADDING)

    def is_free(canvas: Canvas) -> Bool[Array, "batch target"]:
        return inner(canvas) & ~traits.stand_in.take(canvas.tokens, mode="clip")

    def one_round(canvas: Canvas, _: None) -> tuple[Canvas, Lessons]:
        states = model.predict(memory, canvas.tokens)
        offered = argmax(jnp.where(traits.barred, -jnp.inf, model.word_logits(states)))
        found = compared(model, memory, canvas, states, offered)[0]
        judged, pieces = model.judged(found, canvas.lengths), jnp.roll(offered, -1, axis=1)
        doomed = (argmax(model.deletion_logits(judged)) == 1) & is_free(canvas)
        counts = argmax(model.insertion_logits(judged).at[..., 0].subtract(_EMPTY_PENALTY))
        edited, _overflow = insert_pieces(
            delete(canvas, doomed), surviving(counts, canvas, doomed), surviving(pieces, canvas, doomed)
        )
        return edited, Lessons(canvas, found, *wanted_edits(canvas, target, pieces))

    sparse = delete(target, hidden_tokens(hide_key, is_free(target)))
    first = with_drafts(draft_key, sparse, drafts, target, traits.joins_left)
    _, by_round = jax.lax.scan(one_round, first, length=rounds)
    return jax.tree.map(lambda array: array.swapaxes(0, 1).reshape(-1, *array.shape[2:]), by_round)


def wanted_edits(
    canvas: Canvas, target: Canvas, pieces: Int[Array, "batch target"]
) -> tuple[Bool[Array, "batch target"], Bool[Array, "batch target"]]:
    """The tokens to delete, and the slots that should take their offered `pieces`.

    A round adds at most one piece to a gap. So wrong tokens stay until what replaces them is complete:
    deleting them at once would leave a hole in the text for several rounds.

    target  a b c d      canvas  a x d      canvas  a b x d
                         insert  b . .      insert  . c . .
                         delete  . . .      delete  . . x .
    """
    edits = oracle(canvas, target)
    kept = occupied(canvas) & ~edits.delete
    covered = jnp.where(kept, 1 + edits.counts, 0)
    following = jnp.take_along_axis(target.tokens, jnp.cumsum(covered, axis=1) - covered + 1, 1, mode="clip")
    taken = (edits.counts > 0) & (pieces == following)
    gap_start = jax.lax.cummax(jnp.where(kept, positions(canvas), 0), axis=1)
    return edits.delete & jnp.take_along_axis(edits.counts == taken, gap_start, axis=1), taken
