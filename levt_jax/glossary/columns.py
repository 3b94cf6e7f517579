"""Reading a table's rows, once it is known which columns hold a pair's terms and what describes them."""

import functools
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from levt_jax.glossary import asides
from levt_jax.glossary.concepts import MarkedTerm, concept_rows, grammar_alone
from levt_jax.glossary.entries import EntryRow, TermGrammar
from levt_jax.glossary.grid import Cells, Grid, cell_at
from levt_jax.glossary.header import MarkColumn
from levt_jax.glossary.marks import UNMARKED, TermMarks, TermStatus, combined, read_marks
from levt_jax.glossary.notices import Notice, quoted, refused
from levt_jax.glossary.pairs import Pair

NumberedRows = Iterable[tuple[int, Cells]]

_Outcome = TypeVar("_Outcome")
_REMEMBERED = 1 << 10
_NO_GRAMMAR = None, None


@dataclass(frozen=True)
class TermColumns:
    """Where a table has the terms of one language pair.

    Attributes:
        pair: The languages without their regions, as far as they are known.
        targets: The columns of each variety of the target language, the closest variety first.
        spare_source: The column to take the source term from where `sources` are empty.
        of_all: What holds for every row, as on a sheet that is called `Forbidden`.
    """

    pair: Pair
    sources: Sequence[int]
    targets: Sequence[Sequence[int]]
    marks: Sequence[MarkColumn] = ()
    spare_source: int | None = None
    of_all: TermMarks = UNMARKED

    def read(self, rows: NumberedRows, grid: Grid) -> Iterator[EntryRow | Notice]:
        """In the order of the file, except that a source's preferred target comes before its others."""
        if any(mark.field in ("status", "preferred") for mark in self._bearing):
            rows = self._best_first([*rows])
        used = (*self.sources, *self._target_columns)
        is_simple = len(self.sources) == len(self._target_columns) == 1
        source, target, last = used[0], used[-1], max(used)
        grammar = self._grammar(())
        grammar_of = self._remembering(self._grammar) if self._bearing else None
        not_text, is_bare = grid.not_text, asides.is_bare
        for line, cells in rows:
            if not_text and (odd := [cells[column] for column in used if (line, column) in not_text]):
                cause = f"{quoted(odd[0])} is a date, a formatted number or an error. Type it as text."
                yield refused(line, cause)
                continue
            if grammar_of:
                grammar = grammar_of(cells)
            if not (is_simple and grammar and len(cells) > last and is_bare(cells[source], cells[target])):
                yield from self._concept(line, cells)
            elif grammar == _NO_GRAMMAR:
                yield line, cells[source], (cells[target],), ()
            else:
                yield line, cells[source], (cells[target],), (), grammar

    def _best_first(self, rows: list[tuple[int, Cells]]) -> NumberedRows:
        status_of = self._remembering(self._status)
        statuses = [status_of(cells) for _, cells in rows]
        if len(set(statuses) - {TermStatus.DEPRECATED}) < 2:
            return rows
        first_lines: dict[str, int] = {}
        firsts = [first_lines.setdefault(cell_at(cells, self.sources[0]), line) for line, cells in rows]
        return [row for _, _, row in sorted(zip(firsts, statuses, rows, strict=True))]

    def _status(self, cells: Cells) -> TermStatus:
        return combined(self._marks(cells, owner) for owner in (*self._target_columns[:1], None)).status

    def _grammar(self, cells: Cells) -> TermGrammar | None:
        source, target = self.sources[0], (self._target_columns or self.sources)[0]
        return grammar_alone(self._marks(cells, source), self._marks(cells, target), self._shared(cells))

    def _remembering(self, judge: Callable[[Cells], _Outcome]) -> Callable[[Cells], _Outcome]:
        """The same function of a row's marks, called once for each combination of them that recurs."""
        columns = [mark.column for mark in self._bearing]
        marks_of, last = operator.itemgetter(*columns), max(columns)
        known: dict[object, _Outcome] = {}

        def remembered(cells: Cells) -> _Outcome:
            key = marks_of(cells if len(cells) > last else cells + ("",) * last)
            if key not in known:
                if len(known) > _REMEMBERED:
                    known.clear()
                known[key] = judge(cells)
            return known[key]

        return remembered

    def _concept(self, line: int, cells: Cells) -> Iterator[EntryRow | Notice]:
        columns = [column for column in self.sources if cell_at(cells, column)]
        if not columns and self.spare_source is not None:
            columns = [self.spare_source]
        sources = [MarkedTerm(cell_at(cells, column), self._marks(cells, column)) for column in columns]
        source = sources[0].text if sources else ""
        targets = [
            MarkedTerm(text, self._marks(cells, column), distance)
            for distance, variety in enumerate(self.targets)
            for column in variety
            for text in asides.alternatives(cell_at(cells, column), source) or [""]
        ]
        return concept_rows(line, sources, targets, self._shared(cells), self.pair)

    def _shared(self, cells: Cells) -> TermMarks:
        return combined([self._marks(cells, None), self.of_all])

    def _marks(self, cells: Cells, owner: int | None) -> TermMarks:
        marks = [read_marks(field, cell_at(cells, i)) for i, field, about in self._bearing if about == owner]
        return combined(marks) if marks else UNMARKED

    @functools.cached_property
    def _target_columns(self) -> list[int]:
        return [column for variety in self.targets for column in variety]

    @functools.cached_property
    def _bearing(self) -> list[MarkColumn]:
        """The columns of marks that are not about some other language."""
        owners = {None, self.spare_source, *self.sources, *self._target_columns}
        return [mark for mark in self.marks if mark.owner in owners]
