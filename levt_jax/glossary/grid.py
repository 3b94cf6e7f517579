"""Rows of cells, as delimited text and spreadsheets both give them."""

import functools
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

Cells = tuple[str, ...]

SAMPLED_ROWS = 200


@dataclass(frozen=True)
class Grid:
    """The rows that are not blank, and the line on which each starts.

    Attributes:
        separator: What divides the cells, if it is a character that terms hold too.
        not_text: The line and column of each cell that a spreadsheet turned into a date or the like.
    """

    lines: Sequence[int]
    rows: Sequence[Cells]
    separator: str | None = None
    not_text: Collection[tuple[int, int]] = ()

    @functools.cached_property
    def sample(self) -> list[Cells]:
        """The first rows that fill several cells, as a title does not."""
        return [cells for cells in self.rows[:SAMPLED_ROWS] if len(filled(cells)) > 1]

    @functools.cached_property
    def columns(self) -> list[int]:
        """The columns that are in use."""
        return sorted({column for cells in self.sample for column in filled(cells)})

    @functools.cached_property
    def usual_width(self) -> int:
        """The commonest number of cells in a row, up to the last that is filled."""
        widths = Counter(filled(cells)[-1] + 1 for cells in self.sample)
        return max(sorted(widths), key=widths.__getitem__, default=0)


def filled(cells: Cells) -> list[int]:
    """The columns in which a row holds something."""
    return [column for column, cell in enumerate(cells) if cell.strip()]


def cell_at(cells: Cells, column: int) -> str:
    return cells[column].strip() if column < len(cells) else ""
