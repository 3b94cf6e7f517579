"""Glossaries in rows and columns: which columns hold the terms of a language pair."""

import functools
import re
from collections.abc import Iterable, Iterator, Sequence

from levt_jax.errors import LevtError
from levt_jax.glossary import limits, pairs
from levt_jax.glossary.contents import Contents
from levt_jax.glossary.entries import EntryRow
from levt_jax.glossary.grid import Cells, Grid, cell_at, filled
from levt_jax.glossary.header import ColumnPair, Header, find_header, read_label
from levt_jax.glossary.notices import Notice, quoted, remark, skipped
from levt_jax.glossary.pairs import Pair
from levt_jax.text import languages

_LANGUAGE_CODE = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,4}){0,2}")


def read_table(grid: Grid, name: str) -> Contents:
    """The table's contents, by the layout that its first rows show."""
    header = find_header(grid.rows)
    if header and (terms := header.term_columns()) and (codes := header.row_language_columns()):
        return _PairInEachRow(name, grid, header, terms, codes)
    if codes := _language_code_columns(grid):
        if header and codes[0] in header.language_columns():  # `dog,Hund,EN,DE` only looks like one.
            header = None
        terms = (header and header.term_columns()) or _terms_beside(codes, grid, name)
        return _PairInEachRow(name, grid, header, terms, codes)
    if header is None:
        return _Unlabelled(name, grid)
    if header.names_languages() or not (terms := header.term_columns()):
        return _ColumnForEachLanguage(name, grid, header)
    return _SourceAndTarget(name, grid, header, terms)


class _Table(Contents):
    """What the layouts share: reading two columns of the rows below the header."""

    def __init__(self, name: str, grid: Grid, header: Header | None) -> None:
        super().__init__(name)
        self._grid = grid
        self._start = header.index + 1 if header else 0
        self._heading = grid.rows[header.index] if header else None

    def _body(self) -> Iterator[tuple[int, Cells]]:
        rows = zip(self._grid.lines[self._start :], self._grid.rows[self._start :], strict=True)
        # Files that were joined end to end repeat their header.
        return (row for row in rows if row[1] != self._heading)

    def _terms(
        self, rows: Iterable[tuple[int, Cells]], source: int, target: int
    ) -> Iterator[EntryRow | Notice]:
        grid = self._grid
        for index in range(self._start - 1):
            if len(filled(grid.rows[index])) > 1:
                yield skipped(grid.lines[index], "it stands above the header.")
        needed = max(source, target) + 1
        width = max(needed, len(self._heading) if self._heading else grid.usual_width)
        for line, cells in rows:
            if len(cells) > width and (extra := " ".join(cells[width:]).strip()):
                if grid.separator:
                    yield skipped(
                        line, f"one '{grid.separator}' too many. Put a term that holds one in quotes."
                    )
                    continue
                yield remark(f"{quoted(extra)} stands beyond the last column, and is not used.", line)
            if grid.not_text and ((line, source) in grid.not_text or (line, target) in grid.not_text):
                yield skipped(line, "a term is a date, a formatted number or an error. Format it as text.")
            elif len(cells) < needed:
                yield line, cell_at(cells, source), (cell_at(cells, target),), ()
            else:
                yield line, cells[source], (cells[target],), ()


class _Unlabelled(_Table):
    """No header: source, then target, in whatever languages are wanted."""

    def __init__(self, name: str, grid: Grid) -> None:
        super().__init__(name, grid, None)
        self._source, self._target = grid.columns[:2] or (0, 1)
        self._has_more_columns = grid.usual_width > self._target + 1
        if self._has_more_columns and _holds_numbers(grid, self._source):
            raise _no_header(name)

    def choose(self, wanted: Pair) -> Pair:
        return wanted

    def _read(self, pair: Pair) -> Iterator[EntryRow | Notice]:
        if self._has_more_columns:
            yield remark("no header names the languages, so the first two columns are used.")
        elif self._grid.sample and _resembles_header(first := self._grid.sample[0]):
            line = self._grid.lines[self._grid.rows.index(first)]
            yield remark("read as an entry. If it is a header, write language codes in it.", line)
        yield from self._terms(self._body(), self._source, self._target)


class _SourceAndTarget(_Table):
    """A header that says which side is which, and names one language at most: `English, Translation`."""

    def __init__(self, name: str, grid: Grid, header: Header, terms: ColumnPair) -> None:
        super().__init__(name, grid, header)
        self._columns = terms
        self._named = Pair(*map(header.language_columns().get, terms))
        self.languages = [*filter(None, self._named)]

    def choose(self, wanted: Pair) -> Pair:
        return pairs.among_pairs([self._named], wanted, self.name)

    def _read(self, pair: Pair) -> Iterator[EntryRow | Notice]:
        return self._terms(self._body(), *self._columns)


class _ColumnForEachLanguage(_Table):
    """The layout of Google's term sets, Amazon's terminologies and most spreadsheets."""

    def __init__(self, name: str, grid: Grid, header: Header) -> None:
        super().__init__(name, grid, header)
        self._columns = header.language_columns()
        self.languages = [*dict.fromkeys(self._columns.values())]

    def choose(self, wanted: Pair) -> Pair:
        try:
            return pairs.among_languages(self.languages, wanted, self.name)
        except LevtError as error:
            line = self._grid.lines[self._start - 1]
            raise LevtError(f"{error} Line {line} names them; if it is an entry, add a header.") from None

    def _read(self, pair: Pair) -> Iterator[EntryRow | Notice]:
        chosen = []
        for language in filter(None, pair):
            tags = languages.closest(language, self.languages)
            first, *others = (
                column for tag in tags for column, named in self._columns.items() if named == tag
            )
            chosen.append(first)
            if others:
                yield remark(f"several columns are in '{language}'. Only column {first + 1} is used.")
        yield from self._terms(self._body(), *chosen)


class _PairInEachRow(_Table):
    """DeepL's layout: source, target, source language, target language."""

    def __init__(
        self, name: str, grid: Grid, header: Header | None, terms: ColumnPair, codes: ColumnPair
    ) -> None:
        super().__init__(name, grid, header)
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
        fitting = {offered for offered in self._pairs if offered.matches(pair)}
        if others := [line for line, cells in self._body() if self._pair_of(cells) not in fitting]:
            yield remark(f"rows skipped as not for {pair}: {len(others):,}, from line {others[0]} on.")
        yield from self._terms(
            (row for row in self._body() if self._pair_of(row[1]) in fitting), *self._columns
        )

    def _pair_of(self, cells: Cells) -> Pair:
        source, target = self._codes
        return Pair(_tag(cell_at(cells, source)), _tag(cell_at(cells, target)))


@functools.lru_cache(maxsize=limits.MAX_LANGUAGES)
def _tag(cell: str) -> str | None:
    return languages.tag(cell) or None


def _language_code_columns(grid: Grid) -> ColumnPair | None:
    """Two columns beside the terms that mostly hold language codes, and the same ones over and over."""
    found: dict[int, list[str]] = {}
    for column in grid.columns:
        cells = [cell for row in grid.sample if (cell := cell_at(row, column))]
        codes = [cell for cell in cells if _LANGUAGE_CODE.fullmatch(cell) and languages.identify(cell)]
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
        raise _no_header(name)
    return others[0], others[1]


def _holds_numbers(grid: Grid, column: int) -> bool:
    cells = [cell_at(row, column) for row in grid.sample[1:]]
    return bool(cells) and all(map(str.isdigit, cells))


def _no_header(name: str) -> LevtError:
    return LevtError(
        f"{name}: cannot tell which columns hold the terms. "
        "Head them with their languages, such as 'en' and 'de', or with 'source' and 'target'."
    )


def _resembles_header(cells: Sequence[str]) -> bool:
    """`English, Klingon` does. `English, Englisch` and `cat, Katze` do not, though `cat` is Catalan."""
    named = [cell.strip() for cell in cells if (label := read_label(cell)) and label.language]
    return len(named) == 1 and (len(named[0]) > 3 or languages.primary(named[0]) == "en")
