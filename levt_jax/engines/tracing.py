"""Showing a sentence's edits, by driving the loop's own step from the host."""

import difflib
import functools
import itertools
from collections.abc import Sequence

import jax

from levt_jax.config import Precision
from levt_jax.edits.canvas import PLACEHOLDER
from levt_jax.engines.batches import Batch
from levt_jax.engines.jit import JitModel
from levt_jax.search.edit.policy import Policy
from levt_jax.search.edit.refine import step
from levt_jax.search.edit.rounds import DONE, FILL, INSERT, Progress
from levt_jax.search.edit.rules import Rules
from levt_jax.search.edit.settings import Settings, Tiling
from levt_jax.search.edit.start import RowContext, start
from levt_jax.search.terms import TermArrays
from levt_jax.text.tokenizer import FREE, Tokenizer

_ONE_TILE = Tiling(tiles=((99, 1),), words=32, source_tokens=1)


def _start(
    model: Policy, source: jax.Array, terms: TermArrays, settings: Settings
) -> tuple[RowContext, Progress]:
    return start(model, source, terms, Rules.of(model, settings), _ONE_TILE)


def _step(model: Policy, context: RowContext, progress: Progress, settings: Settings, width: int) -> Progress:
    return step(model, context, progress, Rules.of(model, settings), _ONE_TILE, width)


def trace(
    model: JitModel, tokenizer: Tokenizer, alone: Batch, settings: Settings, precision: Precision | None
) -> list[str]:
    """A line for the first canvas and for each edit. Terms are in brackets, and `_` is a placeholder."""
    run = functools.partial(model.apply, precision=precision)
    context, progress = jax.device_get(run(_start, *alone.arrays(tokenizer.symbols.pad), settings))
    lines = [f"start      {_show(_row(progress), tokenizer)}".rstrip()]
    while progress.phase[0] != DONE:
        before = progress
        progress = jax.device_get(run(_step, context, progress, settings, static=(alone.width,)))
        old, new = _row(before), _row(progress)
        if before.phase[0] == FILL:
            lines.append(f"{before.rounds[0] + 1:>2} fill    {_show(new, tokenizer)}")
        elif progress.phase[0] == FILL:
            lines.append(f"{progress.rounds[0] + 1:>2} insert  {_show(new, tokenizer)}")
        elif progress.phase[0] == INSERT:
            lines.append(f"{progress.rounds[0] + 1:>2} delete  {_show(_struck(old, new), tokenizer)}")
        elif old != new:  # A proofreader's whole round.
            lines.append(f"{before.rounds[0] + 1:>2} edit    {_show(_compared(old, new), tokenizer)}")
    return lines


Cell = tuple[int, int, str]
"""A token, its term, and `-` if it is being deleted, `+` if it is being inserted, or nothing."""


def _row(progress: Progress) -> list[Cell]:
    tokens, marks, length = jax.tree.map(lambda array: array[0].tolist(), progress.canvas)
    return [(token, mark, "") for token, mark in zip(tokens, marks, strict=True)][1 : length - 1]


def _struck(old: Sequence[Cell], new: Sequence[Cell]) -> list[Cell]:
    cells, kept = [], 0
    for cell in old:
        stays = kept < len(new) and new[kept] == cell
        kept += stays
        cells.append((cell[0], cell[1], "" if stays else "-"))
    return cells


def _compared(old: Sequence[Cell], new: Sequence[Cell]) -> list[Cell]:
    cells: list[Cell] = []
    for change, first, stop, new_first, new_stop in difflib.SequenceMatcher(
        None, old, new, False
    ).get_opcodes():
        if change == "equal":
            cells += old[first:stop]
        else:
            cells += [(token, mark, "+") for token, mark, _ in new[new_first:new_stop]]
            cells += [(token, mark, "-") for token, mark, _ in old[first:stop]]
    return cells


def _show(cells: Sequence[Cell], tokenizer: Tokenizer) -> str:
    def piece(token: int, sign: str) -> str:
        text = "_" if token == PLACEHOLDER else tokenizer.piece(token)
        return f"{sign}{text}{sign}"

    shown = []
    for mark, run in itertools.groupby(cells, key=lambda cell: cell[1]):
        text = " ".join(piece(token, sign) for token, _, sign in run)
        shown.append(text if mark == FREE else f"[{text}]")
    return " ".join(shown)
