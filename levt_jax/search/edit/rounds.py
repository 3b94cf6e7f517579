"""One sentence's way through its rounds, one decoder pass at a time.

A round is delete, insert, fill, and each edit that changes the canvas calls for a new pass. An edit that
changes nothing does not, so each row carries its own phase and takes the first edit that its pass supports.
A model with a proofreader makes a whole round's edits from one pass.
"""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Bool, Int

from levt_jax.edits.canvas import Canvas
from levt_jax.edits.operations import delete, fill, insert, insert_pieces, surviving
from levt_jax.search.edit.choices import allowed_counts, allowed_deletions
from levt_jax.search.edit.moving import relocked
from levt_jax.search.edit.rules import Rules

DELETE, INSERT, FILL, DONE = range(4)
_LONGEST_CYCLE = 4


class Progress(NamedTuple):
    """Each row's state between passes.

    Attributes:
        phase: The next edit.
        max_rounds: The row's own limit, which depends on how it started.
        earlier: The canvas at the start of this round, then at the starts of the rounds before it.
    """

    canvas: Canvas
    phase: Int[Array, " batch"]
    limits: Int[Array, " batch"]
    max_rounds: Int[Array, " batch"]
    rounds: Int[Array, " batch"]
    passes: Int[Array, " batch"]
    overflow: Bool[Array, " batch"]
    earlier: Int[Array, "batch history 2 target"]


class Proposals(NamedTuple):
    """The edits that the three heads propose in one pass, before those that would harm a term are barred."""

    delete: Bool[Array, "batch target"]
    counts: Int[Array, "batch target"]
    words: Int[Array, "batch target"]


def begin(
    canvas: Canvas,
    limits: Int[Array, " batch"],
    max_rounds: Int[Array, " batch"],
    present: Bool[Array, " batch"],
) -> Progress:
    zeros = jnp.zeros_like(limits)
    first = _snapshot(canvas)
    earlier = jnp.concatenate([first, *[jnp.zeros_like(first) - 1] * (_LONGEST_CYCLE - 1)], axis=1)
    return Progress(
        canvas,
        jnp.where(present, DELETE, DONE),
        limits,
        max_rounds,
        zeros,
        zeros,
        zeros.astype(bool),
        earlier,
    )


def advance(progress: Progress, proposals: Proposals, rules: Rules) -> Progress:
    """Makes the one edit that a pass over `progress.canvas` allows each row."""
    canvas = progress.canvas
    doomed = allowed_deletions(canvas, proposals.delete, rules)
    counts = allowed_counts(canvas, proposals.counts, progress.limits, rules)
    placeholders = rules.placeholders(canvas.tokens)
    would_grow = (counts > 0).any(axis=1) | placeholders.any(axis=1)
    progress = progress._replace(passes=progress.passes + (progress.phase != DONE))

    # With nothing to insert the round is over, and the next one starts from this same pass.
    progress = _end_round(progress, (progress.phase == INSERT) & ~would_grow)
    deleting = (progress.phase == DELETE) & doomed.any(axis=1)
    inserting = (progress.phase <= INSERT) & ~deleting & would_grow
    filling = progress.phase == FILL
    settled = (progress.phase == DELETE) & ~deleting & ~inserting

    canvas = delete(canvas, doomed & deleting[:, None])
    canvas, overflow = insert(canvas, jnp.where(inserting[:, None], counts, 0))
    canvas = fill(canvas, placeholders & filling[:, None], proposals.words)
    phase = jnp.where(overflow, DONE, jnp.where(deleting, INSERT, jnp.where(inserting, FILL, progress.phase)))
    progress = progress._replace(canvas=canvas, phase=phase, overflow=progress.overflow | overflow)
    return _end_round(progress, filling | settled)


def whole_round(
    progress: Progress, proposals: Proposals, movable: Bool[Array, "batch locks"], rules: Rules
) -> Progress:
    """Deletes, inserts and fills at once. A slot takes at most the piece offered for the next position."""
    running = progress.phase != DONE
    movable = jnp.take_along_axis(movable, progress.canvas.terms, axis=1, mode="clip")
    old, wanted = relocked(progress.canvas, proposals.delete, movable, rules.traits)
    doomed = allowed_deletions(old, wanted, rules)
    counts, pieces = (
        surviving(own, old, doomed) for own in (proposals.counts, jnp.roll(proposals.words, -1, axis=1))
    )
    canvas = delete(old, doomed)
    canvas, overflow = insert_pieces(canvas, allowed_counts(canvas, counts, progress.limits, rules), pieces)
    # A piece was offered before its neighbours were known, so it may have come to fuse with a term.
    canvas = delete(canvas, allowed_deletions(canvas, jnp.zeros_like(doomed), rules))
    progress = progress._replace(
        canvas=canvas,
        phase=jnp.where(overflow, DONE, progress.phase),
        passes=progress.passes + running,
        overflow=progress.overflow | overflow,
    )
    return _end_round(progress, running & ~overflow, skip_cycles=False)


def _end_round(progress: Progress, ending: Bool[Array, " batch"], *, skip_cycles: bool = True) -> Progress:
    """Without `skip_cycles`, a row is done once its edits have undone themselves."""
    now = _snapshot(progress.canvas)
    same = (progress.earlier == now).all(axis=-1)
    unchanged = same[:, 0, 0]

    # A canvas seen `period` rounds ago will recur for ever, so whole cycles need not be run.
    recurs = same.all(axis=-1) & ~unchanged[:, None]
    period = recurs.argmax(axis=1) + 1
    rounds = progress.rounds + 1
    if skip_cycles:
        rounds += jnp.where(recurs.any(axis=1), (progress.max_rounds - rounds) // period * period, 0)
    else:
        unchanged |= recurs.any(axis=1)

    return progress._replace(
        phase=jnp.where(
            ending, jnp.where(unchanged | (rounds >= progress.max_rounds), DONE, DELETE), progress.phase
        ),
        rounds=jnp.where(ending, rounds, progress.rounds),
        earlier=jnp.where(
            ending[:, None, None, None], jnp.concatenate([now, progress.earlier[:, :-1]], 1), progress.earlier
        ),
    )


def _snapshot(canvas: Canvas) -> Int[Array, "batch 1 2 target"]:
    return jnp.stack([canvas.tokens, canvas.terms], axis=1)[:, None]
