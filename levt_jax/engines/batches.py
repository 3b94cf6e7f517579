"""Segments into arrays of a few fixed shapes. Each shape is a program to compile, so there are few."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import jax
import numpy as np

from levt_jax.config import ModelConfig
from levt_jax.search.terms import TermArrays
from levt_jax.text.tokenizer import FREE
from levt_jax.translation.segments import FREE_PIECES, MAX_BANS, Segment

WIDTHS = (12, 24, 48, 96, 256, 1024)
FEW_WIDTHS = (32, 64, 128, 1024)
"""For a process that compiles all its programs before it begins."""

_CHEAP_WORK = 1 << 26
"""Padded positions times the square of a model's width. So many take a core less than a second."""


def padded(rows: Sequence[Sequence[int]], shape: tuple[int, int], fill: int) -> np.ndarray:
    """The rows in the top left corner of an array that is otherwise all `fill`."""
    array = np.full(shape, fill, np.int32)
    for index, row in enumerate(rows):
        array[index, : len(row)] = row
    return array


class Batch(NamedTuple):
    """Segments, and the shape to pad them to. They agree in whether they are `constrained`."""

    segments: Sequence[Segment]
    rows: int
    width: int
    constrained: bool = False

    def arrays(self, pad: int) -> tuple[np.ndarray, TermArrays]:
        """The `source` and `terms` of `decode`."""
        cells = [
            [
                (token, index, rank, segment.keeps_order(segment.locks[index]))
                for index, forms in enumerate(segment.forms)
                for rank, form in enumerate(forms)
                for token in form.pieces
            ]
            for segment in self.segments
        ]
        tokens, indices, forms, ordered = (
            padded(
                [[cell[part] for cell in row] for row in cells], (self.rows, self.width + FREE_PIECES), fill
            )
            for part, fill in enumerate((pad, FREE, 0, False))
        )
        banned = padded([segment.banned for segment in self.segments], (self.rows, MAX_BANS), -1)
        terms = TermArrays(tokens=tokens, indices=indices, forms=forms, ordered=ordered > 0, banned=banned)
        return padded([segment.source for segment in self.segments], (self.rows, self.width), pad), terms


class Sizes(NamedTuple):
    """The shapes of an engine's batches. At each width there are three: for one row, a few, and all.

    Attributes:
        rows: The sentences of a full batch on each device, unless `batch_size` says otherwise.
        full_width: Beyond this source width a batch has fewer rows in proportion, to bound its memory.
        alone: Up to so many sentences go one at a time.
        few: The rows of a small batch, whose program is quicker to compile and wastes less on empty rows.
        slack: The padding, in source positions, that narrow sentences may take on to share a wider shape.
    """

    rows: int
    full_width: int = 24
    alone: int = 8
    few: int = 96
    slack: int = 4096
    widths: tuple[int, ...] = WIDTHS

    @classmethod
    def for_passes(cls, rows: int, model: ModelConfig) -> "Sizes":
        """For a model that reads whole padded sentences in each pass. The wider it is, the dearer padding."""
        return cls(rows, slack=_CHEAP_WORK // model.width**2)

    def width_of(self, segment: Segment) -> int:
        """The narrowest that holds its source and its locks."""
        pieces = sum(len(form.pieces) for forms in segment.forms for form in forms)
        needed = max(len(segment.source), pieces - FREE_PIECES, segment.least_width)
        return next(width for width in self.widths if width >= needed)

    def shared_widths(self, counts: dict[int, int]) -> dict[int, int]:
        """From the number of sentences of each width, the width at which to decode those."""
        shared, wider = {}, None
        for width in sorted(counts, reverse=True):
            # In a long row each padded position also costs more, since attention is then most of the work.
            if wider is None or counts[width] * (wider - width) * max(1, wider // 64) > self.slack:
                wider = width
            shared[width] = wider
        return shared

    def rows_for(self, count: int, width: int, batch_size: int | None) -> int:
        """The rows of the batches in which to decode so many sentences."""
        full = batch_size or self.rows * jax.local_device_count()
        full = max(1, min(full, full * self.full_width // width))
        return 1 if count <= self.alone else min(self.few, full) if count <= self.few else full

    def empty_batches(self, longest: int, batch_size: int | None) -> Iterator[Batch]:
        """One of each shape, up to the width that holds `longest` pieces."""
        for narrower, width in itertools.pairwise((0, *self.widths)):
            if narrower < longest:
                for rows in {
                    self.rows_for(count, width, batch_size) for count in (1, self.few, self.few + 1)
                }:
                    yield Batch([], rows, width)
