"""The decoding loop: one `lax.while_loop` over fixed shapes, from source tokens to final canvases.

The batch is a pool of waiting sentences. Each step picks rows of about the same length, runs one decoder pass
on a tile just wide enough for them, and advances each by one edit. Finished rows are never picked again.
"""

import functools
from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int

from levt_jax.edits.canvas import Canvas
from levt_jax.search.edit.policy import Policy
from levt_jax.search.edit.proposing import Proposer, from_heads, from_proofreader
from levt_jax.search.edit.rounds import DONE, FILL, Progress, Proposals, advance, whole_round
from levt_jax.search.edit.rules import Rules
from levt_jax.search.edit.settings import Settings, Tiling
from levt_jax.search.edit.start import RowContext, start
from levt_jax.search.rows import put_rows, take_rows
from levt_jax.search.terms import TermArrays


@jax.tree_util.register_dataclass
@dataclass(frozen=True, kw_only=True)
class Decoded:
    """The result of `decode`.

    Attributes:
        canvas: The final `tokens`, the `terms` that they belong to, and their `lengths`.
        confidence: For each term, by its index, from 0 to 1. NaN for a row that had no draft.
        rounds: Rounds of editing, the one that confirmed the result included.
        passes: Decoder passes that the row took part in.
        at_limit: The row has reached its length limit, so words may be missing.
        overflow: The row outgrew the canvas and is unfinished. Decode it again with a larger `capacity`.
    """

    canvas: Canvas
    confidence: Float[Array, "batch pieces"]
    rounds: Int[Array, " batch"]
    passes: Int[Array, " batch"]
    at_limit: Bool[Array, " batch"]
    overflow: Bool[Array, " batch"]


def refine(
    policy: Policy, source: Int[Array, "batch source"], terms: TermArrays, settings: Settings, tiling: Tiling
) -> Decoded:
    """Edits a batch of the arrays that `decode` takes, until every row is done."""
    rules = Rules.of(policy, settings)
    context, progress = start(policy, source, terms, rules, tiling)
    return result(context, until_done(policy, context, progress, rules, tiling, source.shape[1]))


def until_done(
    policy: Policy, context: RowContext, progress: Progress, rules: Rules, tiling: Tiling, source_width: int
) -> Progress:
    """Takes steps until every row has finished its rounds."""
    return jax.lax.while_loop(
        lambda progress: (progress.phase != DONE).any(),
        lambda progress: step(policy, context, progress, rules, tiling, source_width),
        progress,
    )


def step(
    policy: Policy, context: RowContext, progress: Progress, rules: Rules, tiling: Tiling, source_width: int
) -> Progress:
    """One decoder pass, and one edit for each row in it."""
    batch, capacity = progress.canvas.tokens.shape
    shapes = tiling.shapes(batch, source_width, capacity)
    tile, rows = _next_tile(progress, shapes)
    chosen = take_rows(progress, rows)
    chosen = chosen._replace(phase=jnp.where(rows < batch, chosen.phase, DONE))

    def proposed(propose: Proposer) -> Proposals:
        branches = [functools.partial(_on_tile, propose, shape) for shape in shapes]
        return jax.lax.switch(tile, branches, context, rows, chosen)

    if policy.proofreads:
        proposals = proposed(functools.partial(from_proofreader, policy, rules))
        return put_rows(
            progress, rows, whole_round(chosen, proposals, take_rows(context.movable, rows), rules)
        )
    proposals = proposed(functools.partial(from_heads, policy, rules, tiling.words))
    return put_rows(progress, rows, advance(chosen, proposals, rules))


def result(context: RowContext, progress: Progress) -> Decoded:
    return Decoded(
        canvas=progress.canvas,
        confidence=context.confidence,
        rounds=progress.rounds,
        passes=progress.passes,
        at_limit=progress.canvas.lengths >= progress.limits,
        overflow=progress.overflow,
    )


def _next_tile(
    progress: Progress, shapes: list[tuple[int, int]]
) -> tuple[Int[Array, ""], Int[Array, " rows"]]:
    """The tile that waiting rows fill best, and its rows. Spare places get an index beyond the batch."""
    height, widths = np.array(shapes).T
    waiting = progress.phase != DONE
    narrowest = (progress.canvas.lengths[:, None] > widths).sum(axis=1)
    demand = (waiting[:, None] & (narrowest[:, None] == np.arange(len(shapes)))).sum(axis=0)
    tile = jnp.argmax(jnp.minimum(demand / height, 1))

    # Rows that fit a narrower tile take any places left. Rows to fill go together when there are enough of
    # them, so that the vocabulary is read less often. Then come those that have run longest, since they are
    # the likeliest to be still running when the others are done.
    filling = progress.phase == FILL
    suits = filling == ((filling & (narrowest == tile)).sum() >= jnp.asarray(height)[tile])
    priority = jnp.where(
        waiting & (narrowest <= tile), (narrowest << 17) + (suits << 16) + progress.passes, -1
    )
    priority, rows = jax.lax.top_k(priority.astype(jnp.float32), int(height.max()))
    picked = (priority >= 0) & (jnp.arange(height.max()) < jnp.asarray(height)[tile])
    return tile, jnp.where(picked, rows, len(waiting))


def _on_tile(
    propose: Proposer,
    shape: tuple[int, int],
    context: RowContext,
    rows: Int[Array, " rows"],
    chosen: Progress,
) -> Proposals:
    """Runs the model on the canvas's top left corner, and pads its proposals back to the canvas's shape."""
    (height, width), canvas = shape, chosen.canvas
    corner = Canvas(canvas.tokens[:height, :width], canvas.terms[:height, :width], canvas.lengths[:height])
    proposals = propose(take_rows(context, rows[:height]), corner, chosen.phase[:height])
    margins = [(0, full - part) for full, part in zip(canvas.tokens.shape, shape, strict=True)]
    return jax.tree.map(lambda array: jnp.pad(array, margins), proposals)
