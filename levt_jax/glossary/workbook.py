"""A glossary that is spread over the sheets of a workbook, among which some may hold no terms."""

import contextlib
import dataclasses
import itertools
import re
from collections.abc import Iterator, Mapping

from levt_jax.errors import LevtError
from levt_jax.glossary import pairs
from levt_jax.glossary.concepts import closest_first
from levt_jax.glossary.contents import Contents
from levt_jax.glossary.entries import EntryRow
from levt_jax.glossary.grid import SAMPLED_ROWS, Grid, filled
from levt_jax.glossary.header import Header, find_header
from levt_jax.glossary.marks import read_marks
from levt_jax.glossary.notices import Notice, quoted, remark
from levt_jax.glossary.pairs import Pair
from levt_jax.glossary.table import read_table
from levt_jax.text import languages

_SUPERSEDED = re.compile(r"(?i)\b(old|alt|archive?d?|backup|change ?log|history|historie|änderungen)\b")
_ABOUT_THE_FILE = re.compile(
    r"(?i)\b(read ?me|notes?|info\w*|about|cover|instructions?|legende?|meta ?data|contents|versions?|"
    r"to ?do|hinweise?|notizen|anleitung|deckblatt|inhalt)\b"
)
_BETWEEN_LANGUAGES = re.compile(r" to |[-_>→ ]+")


class _SheetLine(int):
    """A line that names its sheet wherever a message shows it."""

    title: str

    def __str__(self) -> str:
        return f"{int(self)} of the sheet {quoted(self.title)}"


def read_workbook(sheets: Mapping[str, Grid], name: str) -> Contents:
    """The entries of every sheet that holds any. The others are named in a warning."""
    if len(sheets) < 2:
        title, grid = next(iter(sheets.items()), ("", Grid([], [])))
        return read_table(grid, name, read_marks("note", title))
    grids = dict(_with_terms(sheets, name))
    named = _languages_in_titles([*grids])
    tables = {
        title: read_table(_placed(grid, title), name, read_marks("note", title), named[title])
        for title, grid in grids.items()
    }
    contents = _Workbook(name, tables)
    if others := ", ".join(quoted(title) for title in sheets if title not in tables):
        contents.warnings = (f"{name}: sheets that are not read, as they seem to hold no terms: {others}.",)
    return contents


class _Workbook(Contents):
    """Its languages are those of all sheets. A sheet that lacks the wanted ones is passed over."""

    def __init__(self, name: str, tables: Mapping[str, Contents]) -> None:
        super().__init__(name)
        self._tables = tables
        self.languages = [*dict.fromkeys(tag for table in tables.values() for tag in table.languages)]

    def choose(self, wanted: Pair) -> Pair:
        naming = [table for table in self._tables.values() if table.languages]
        offered = [pair for table in naming if (pair := _chosen(table, wanted))]
        if naming and not offered:
            naming[0].choose(wanted)  # Raises the reason.
        return min(offered, key=lambda pair: (not pairs.is_usual(pair), not all(pair)), default=wanted)

    def _read(self, pair: Pair) -> Iterator[EntryRow | Notice]:
        varieties = pairs.target_varieties(pair, self.languages, self.name)
        by_distance: dict[int, list[Iterator[EntryRow | Notice]]] = {}
        for title, table in self._tables.items():
            chosen = _chosen(table, pair)
            own = pairs.target_varieties(pair, table.languages, self.name) if chosen else []
            distances = [varieties.index(tag) for tag in own if tag in varieties] if own else [0]
            if chosen and distances:
                by_distance.setdefault(min(distances), []).append(iter(table.rows(chosen)))
            else:
                yield remark(f"the sheet {quoted(title)} is not read, as it is not for {pair}.")
        yield from closest_first(itertools.chain(*by_distance[key]) for key in sorted(by_distance))


def _chosen(table: Contents, wanted: Pair) -> Pair | None:
    with contextlib.suppress(LevtError):
        return table.choose(wanted)
    return None


def _with_terms(sheets: Mapping[str, Grid], name: str) -> Iterator[tuple[str, Grid]]:
    """The sheets that hold terms. One without a header continues the sheet before it, if its columns fit."""
    current = {title: grid for title, grid in sheets.items() if not _SUPERSEDED.search(title)} or sheets
    headers = {title: find_header(grid.rows) for title, grid in current.items()}
    above: Header | None = None
    for title, grid in current.items():
        if header := headers[title]:
            above = header
            yield title, grid
        elif read_marks("note", title).keep:
            yield title, grid
        elif _ABOUT_THE_FILE.search(title) or not _is_list_of_terms(grid):
            continue
        elif not any(headers.values()):
            yield title, grid
        elif above and _continues(grid, above):
            yield title, dataclasses.replace(grid, lines=[0, *grid.lines], rows=[above.cells, *grid.rows])
        elif grid.columns[0] + 1 in grid.columns:  # Cells that are far apart are only jottings.
            raise LevtError(
                f"{name}, line {grid.lines[0]} of the sheet {quoted(title)}: no header names the columns. "
                "Head them with their languages, or hide the sheet if it holds no terms."
            )


def _continues(grid: Grid, header: Header) -> bool:
    terms = {column for column, label in enumerate(header.labels) if label}
    return terms <= set(grid.columns) <= set(filled(header.cells))


def _is_list_of_terms(grid: Grid) -> bool:
    """Most rows fill several cells, and not as a form does: `Client:`, `Acme`."""
    rows = [cells for cells in grid.sample if not cells[filled(cells)[0]].rstrip().endswith(":")]
    return 2 * len(rows) >= len(grid.rows[:SAMPLED_ROWS]) and bool(rows)


def _languages_in_titles(titles: list[str]) -> dict[str, Pair]:
    """Codes count only if every sheet has one, since `IT` and `HR` are also departments."""
    named = {title: _languages_in(title) for title in titles}
    by_code = all(any(pair) or read_marks("note", title).keep for title, pair in named.items())
    return {title: pair if by_code or len(title) > 3 else Pair() for title, pair in named.items()}


def _languages_in(title: str) -> Pair:
    """Those of `German`, `de-CH` or `EN-DE`."""
    tags = [languages.identify(word) for word in _BETWEEN_LANGUAGES.split(title.strip())]
    is_region = re.fullmatch("[a-z]{2}[-_][A-Z]{2}", title)
    if len(tags) == 2 and all(tags) and tags[0] != tags[1] and not is_region:
        return Pair(*tags)
    return Pair(None, languages.identify(title))


def _placed(grid: Grid, title: str) -> Grid:
    lines = [*map(_SheetLine, grid.lines)]
    for line in lines:
        line.title = title
    return dataclasses.replace(grid, lines=lines)
