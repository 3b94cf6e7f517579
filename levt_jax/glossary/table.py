"""Glossaries in rows and columns: which columns hold the terms of a language pair."""

import functools
import itertools
import re
from collections.abc import Iterator, Sequence

from levt_jax.errors import LevtError
from levt_jax.glossary import limits, pairs
from levt_jax.glossary.columns import NumberedRows, TermColumns
from levt_jax.glossary.concepts import closest_first
from levt_jax.glossary.contents import Contents
from levt_jax.glossary.entries import EntryRow
from levt_jax.glossary.grid import Cells, Grid, cell_at, filled
from levt_jax.glossary.header import ColumnPair, Header, Label, MarkColumn, find_header, read_label
from levt_jax.glossary.marks import KEPT, UNMARKED, TermMarks, answer, field_holding, says_keep
from levt_jax.glossary.notices import Notice, quoted, refusal, refused, remark, skipped
from levt_jax.glossary.pairs import Pair
from levt_jax.text import languages

_NO_LANGUAGES = Pair()
_WORDS_IN_A_NOTE = 3
"""How many more words than its source term a cell must have to be taken for a note."""
_LANGUAGE_CODE = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,4}){0,2}")


def read_table(grid: Grid, name: str, of_all: TermMarks = UNMARKED, named: Pair = _NO_LANGUAGES) -> Contents:
    """The table's contents, by the layout that its first rows show.

    Args:
        of_all, named: What the title of a sheet says of all its rows, and of their languages.
    """
    table = _by_layout(grid, name, of_all, named)
    if of_all is not UNMARKED:
        table.of_all = of_all
    return table


def _by_layout(grid: Grid, name: str, of_all: TermMarks, named: Pair) -> "_Table":
    header = find_header(grid.rows)
    if header and (terms := header.term_columns()) and (codes := header.row_language_columns()):
        return _PairInEachRow(name, grid, header, terms, codes)
    is_surely_header = header and header.names_languages() and header.mark_columns()
    if not is_surely_header and (codes := _language_code_columns(grid, header)):
        if header and codes[0] in header.language_columns():  # `dog,Hund,EN,DE` only looks like one.
            header = None
        terms = (header and header.term_columns()) or _terms_beside(codes, grid, name)
        return _PairInEachRow(name, grid, header, terms, codes)
    if header is None:
        first = grid.rows[0] if grid.rows else ()
        is_headed = len(filled(first)) == 1 and not grid.sample and says_keep("".join(first))
        if is_headed or (of_all.keep and first):
            return _Untranslated.of_list(name, grid, is_headed)
        return _Unlabelled(name, grid, named)
    if header.names_languages():
        return _ColumnForEachLanguage(name, grid, header)
    if terms := header.term_columns():
        return _SourceAndTarget(name, grid, header, terms, named)
    return _Untranslated(name, grid, header, header.lone_column() or 0)


class _Table(Contents):
    """What the layouts share: the rows below the header, and the columns that describe their terms."""

    def __init__(self, name: str, grid: Grid, header: Header | None, width: int = 0) -> None:
        super().__init__(name)
        self.of_all = UNMARKED
        self._grid = grid
        self._start = header.index + 1 if header else 0
        self._heading = header.cells if header else None
        self._marks = header.mark_columns() if header else []
        width = len(header.cells) if header else max(width, grid.usual_width)
        self._surplus = [*self._beyond(width)] if max(map(len, grid.rows), default=0) > width else []
        if self._surplus and grid.separator:
            cause = f"one '{grid.separator}' too many. Put a term that holds one in quotes."
            raise refusal([refused(line, cause) for line, _ in self._surplus], name)

    def _body(self) -> Iterator[tuple[int, Cells]]:
        rows = zip(self._grid.lines[self._start :], self._grid.rows[self._start :], strict=True)
        # Files that were joined end to end repeat their header.
        return (row for row in rows if row[1] != self._heading) if self._heading else rows

    def _beyond(self, width: int) -> Iterator[tuple[int, str]]:
        for line, cells in self._body():
            if len(cells) > width and (extra := " ".join(cells[width:]).strip()):
                yield line, extra

    def _unused(self) -> Iterator[Notice]:
        for index in range(self._start - 1):
            if len(filled(self._grid.rows[index])) > 1:
                yield skipped(self._grid.lines[index], "it stands above the header.")
        for line, extra in self._surplus:
            yield remark(f"{quoted(extra)} stands beyond the last column, and is not used.", line)

    def _terms(
        self,
        rows: NumberedRows,
        pair: Pair,
        sources: Sequence[int],
        targets: Sequence[Sequence[int]],
        spare_source: int | None = None,
    ) -> Iterator[EntryRow | Notice]:
        plain = pairs.without_regions(pair)
        columns = TermColumns(plain, sources, targets, self._marks, spare_source, self.of_all)
        return columns.read(rows, self._grid)


class _SourceAndTarget(_Table):
    """A header that says which side is which, and names one language at most: `English, Translation`."""

    def __init__(self, name: str, grid: Grid, header: Header | None, terms: ColumnPair, named: Pair) -> None:
        super().__init__(name, grid, header, max(terms) + 1)
        self._columns = terms
        own = header.language_columns() if header else {}
        self._named = Pair(own.get(terms[0], named.source), own.get(terms[1], named.target))
        self.languages = [*filter(None, self._named)]

    def choose(self, wanted: Pair) -> Pair:
        return pairs.among_pairs([self._named], wanted, self.name)

    def _read(self, pair: Pair) -> Iterator[EntryRow | Notice]:
        source, target = self._columns
        return itertools.chain(self._unused(), self._terms(self._body(), pair, [source], [[target]]))


class _Unlabelled(_SourceAndTarget):
    """No header: source, then target. Any further column must be one that cannot hold the targets."""

    def __init__(self, name: str, grid: Grid, named: Pair) -> None:
        source, target = grid.columns[:2] or (0, 1)
        further = [column for column in grid.columns[2:] if column < grid.usual_width]
        fields = {column: field_holding(_values(grid, column)) for column in (target, *further)}
        if further and (fields[target] or _holds_numbers(grid, source) or _holds_numbers(grid, target)):
            raise _no_header(grid, name)
        if not all(fields[column] or _holds_notes(grid, column, source, target) for column in further):
            raise _no_header(grid, name)
        super().__init__(name, grid, None, (source, target), named)
        self._marks = [MarkColumn(column, fields[column] or "note") for column in further]

    def _unused(self) -> Iterator[Notice]:
        if any(mark.field == "note" for mark in self._marks):
            yield remark("no header names the languages, so the first two columns are used.")
        elif self._grid.sample and _resembles_header(first := self._grid.sample[0]):
            line = self._grid.lines[self._grid.rows.index(first)]
            yield remark("read as an entry. If it is a header, write language codes in it.", line)
        yield from super()._unused()


class _Untranslated(_Table):
    """One column of terms and none of targets: a list of names, which holds for any target language."""

    def __init__(self, name: str, grid: Grid, header: Header | None, column: int) -> None:
        super().__init__(name, grid, header, column + 1)
        self._column = column

    @classmethod
    def of_list(cls, name: str, grid: Grid, is_headed: bool) -> "_Untranslated":
        """A list whose first line or sheet's title says that none of it is translated."""
        first = grid.rows[0]
        column = filled(first)[0]
        header = Header(0, first, ()) if is_headed or read_label(first[column]) else None
        table = cls(name, grid, header, column)
        table.of_all, table._marks = KEPT, []
        return table

    def choose(self, wanted: Pair) -> Pair:
        return wanted

    def _read(self, pair: Pair) -> Iterator[EntryRow | Notice]:
        return itertools.chain(self._unused(), self._terms(self._body(), pair, [self._column], []))


class _ColumnForEachLanguage(_Table):
    """The layout of Google's term sets, Amazon's terminologies and most spreadsheets."""

    def __init__(self, name: str, grid: Grid, header: Header) -> None:
        super().__init__(name, grid, header)
        self._header = header
        self._columns = header.language_columns()
        self._unnamed = header.unnamed_source()
        self.languages = [*dict.fromkeys(self._columns.values())]

    def choose(self, wanted: Pair) -> Pair:
        offered, source = self.languages, wanted.source or "en"
        if self._unnamed is not None and not languages.closest(source, offered):
            offered = [languages.tag(source), *offered]
        try:
            return pairs.among_languages(offered, wanted, self.name)
        except LevtError as error:
            line = self._grid.lines[self._start - 1]
            raise LevtError(f"{error} Line {line} names them; if it is an entry, add a header.") from None

    def _read(self, pair: Pair) -> Iterator[EntryRow | Notice]:
        source_tags = pairs.source_varieties(pair, self.languages, self.name)
        target_tags = pairs.target_varieties(pair, self.languages, self.name)
        columns: dict[str, list[int]] = {}
        notices = [*self._unused()]
        for tag in (*source_tags, *target_tags):
            # Columns with one name hold synonyms, but who knows what `German (2019)` holds beside `German`.
            names = {i: self._header.cells[i].strip() for i, named in self._columns.items() if named == tag}
            first = min(names, key=lambda column: "(" in names[column])
            columns[tag] = [column for column in names if names[column] == names[first]]
            if len(columns[tag]) < len(names):
                notices.append(
                    remark(f"several columns are in '{tag}'. Only {quoted(names[first])} is used.")
                )
        sources = [column for tag in source_tags for column in columns[tag]]
        spare = self._unnamed
        if not sources and spare is not None:
            sources, spare = [spare], None
        elif spare is not None and self._header.labels[spare] != Label():  # `Source` may cite a book.
            spare = None
        targets = [columns[tag] for tag in target_tags]
        return itertools.chain(notices, self._terms(self._body(), pair, sources, targets, spare))


class _PairInEachRow(_Table):
    """DeepL's layout: source, target, source language, target language."""

    def __init__(
        self, name: str, grid: Grid, header: Header | None, terms: ColumnPair, codes: ColumnPair
    ) -> None:
        super().__init__(name, grid, header, max(terms) + 1)
        self._columns, self._codes = terms, codes
        self._pairs: dict[Pair, None] = {}
        for _, cells in self._body():
            self._pairs[self._pair_of(cells)] = None
            limits.check(len(self._pairs), limits.MAX_LANGUAGES, "language pairs", name)
        self.languages = [*dict.fromkeys(code for pair in self._pairs for code in pair if code)]

    def choose(self, wanted: Pair) -> Pair:
        stated = [pair for pair in self._pairs if any(pair)]
        return pairs.among_pairs(stated, wanted, self.name) if stated else wanted

    def _read(self, pair: Pair) -> Iterator[EntryRow | Notice]:
        distances = pairs.distances([*self._pairs], pair, self.name)
        by_distance: dict[int | None, list[tuple[int, Cells]]] = {}
        for row in self._body():
            by_distance.setdefault(distances.get(self._pair_of(row[1])), []).append(row)
        yield from self._unused()
        if others := by_distance.get(None):
            yield remark(f"rows skipped as not for {pair}: {len(others):,}, from line {others[0][0]} on.")
        source, target = self._columns
        yield from closest_first(
            self._terms(by_distance.get(distance, ()), pair, [source], [[target]])
            for distance in sorted(set(distances.values()))
        )

    def _pair_of(self, cells: Cells) -> Pair:
        source, target = self._codes
        return Pair(_tag(cell_at(cells, source)), _tag(cell_at(cells, target)))


@functools.lru_cache(maxsize=limits.MAX_LANGUAGES)
def _tag(cell: str) -> str | None:
    return languages.tag(cell) or None


def _language_code_columns(grid: Grid, header: Header | None) -> ColumnPair | None:
    """Two columns beside the terms that mostly hold language codes, and the same ones over and over."""
    found: dict[int, list[str]] = {}
    for column in grid.columns:
        cells = [cell for row in grid.sample if (cell := cell_at(row, column))]
        codes = [cell for cell in cells if _LANGUAGE_CODE.fullmatch(cell) and languages.identify(cell)]
        if header and not any(header.labels[column : column + 1]):  # There, `no` and `ja` are answers.
            codes = [code for code in codes if answer(code) is None]
        if 2 * len(codes) > len(cells):
            found[column] = codes
    if len(found) != 2 or len(grid.columns) == 2:
        return None
    (source, sources), (target, targets) = found.items()
    recurring = len(sources) == 1 or len({*sources, *targets}) < len(sources) + len(targets)
    return (source, target) if recurring else None


def _terms_beside(codes: ColumnPair, grid: Grid, name: str) -> ColumnPair:
    """The two other columns, or the two before the codes as DeepL has them."""
    others = [column for column in grid.columns if column not in codes]
    if (len(others) != 2 and grid.columns[2:4] != [*codes]) or _holds_numbers(grid, others[0]):
        raise _no_header(grid, name)
    return others[0], others[1]


def _holds_numbers(grid: Grid, column: int) -> bool:
    cells = [cell_at(row, column) for row in grid.sample[1:]]
    return bool(cells) and all(map(str.isdigit, cells))


def _values(grid: Grid, column: int) -> list[str]:
    return [cell_at(row, column) for row in grid.sample]


def _holds_notes(grid: Grid, column: int, source: int, target: int) -> bool:
    """Whether its cells recur as categories do, or mostly have no letters or are too long for targets."""
    if 2 * len(set(_values(grid, column))) <= len(set(_values(grid, target))):
        return True
    rows = [(cell_at(row, source), cell) for row in grid.sample if (cell := cell_at(row, column))]
    notes = sum(
        not any(map(str.isalpha, cell)) or len(cell.split()) >= len(term.split()) + _WORDS_IN_A_NOTE
        for term, cell in rows
    )
    return 2 * notes > len(rows)


def _no_header(grid: Grid, name: str) -> LevtError:
    first = max(grid.sample, key=lambda cells: len(filled(cells)) > 2)
    return LevtError(
        f"{name}, line {grid.lines[grid.rows.index(first)]}: cannot tell which columns hold the terms. "
        "Head them with their languages, such as 'en' and 'de', or with 'source' and 'target'."
    )


def _resembles_header(cells: Sequence[str]) -> bool:
    """`English, Klingon` does. `English, Englisch` and `cat, Katze` do not, though `cat` is Catalan."""
    named = [cell.strip() for cell in cells if (label := read_label(cell)) and label.language]
    return len(named) == 1 and (len(named[0]) > 3 or languages.primary(named[0]) == "en")
