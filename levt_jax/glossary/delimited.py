"""Splitting text into cells: CSV, TSV and `source = target` lines."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator

from levt_jax.errors import LevtError
from levt_jax.glossary import limits
from levt_jax.glossary.grid import SAMPLED_ROWS, Cells, Grid
from levt_jax.glossary.header import find_header

_SEPARATORS = "\t,;|="
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[\t,;| ]*', re.IGNORECASE)
_SPACE_AFTER_QUOTE = r'(?<=[^"{0}])" +(?=[{0}]|$)'
_ARTICLE_AFTER_NOUN = re.compile(r", (der|die|das)\b")

_Records = Iterator[tuple[int, list[str]]]


def read_delimited(text: str, name: str) -> Grid:
    """The cells of a text, by the separator that it declares as Excel does or else by the one that fits."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    limits.check(text.count("\n"), limits.MAX_ROWS, "lines", name)
    lines = text.split("\n")
    if declared := _SEPARATOR_LINE.fullmatch(lines[0]):
        separator, lines[0] = declared[1], ""
        if separator not in _SEPARATORS + ":":
            raise LevtError(f"{name}, line 1: cannot split at {separator!r}. Use tabs, commas or semicolons.")
    else:
        separator = _guess_separator(lines, name)
    limits.check(len(lines) + text.count(separator), limits.MAX_CELLS, "cells", name)

    if separator == "=":
        return _grid(_equations(lines), separator, name)
    if separator != "\t":
        return _grid(_quoted(lines, separator, name), separator, name)
    # Excel quotes cells between tabs too. Other programs never do, and their quotes belong to the terms.
    try:
        return _grid(_quoted(lines, separator, name), None, name)
    except _BadQuotes:
        return _grid(enumerate((line.split("\t") for line in lines), 1), None, name)


class _BadQuotes(LevtError):
    """The text does not follow the quoting rules of CSV."""


def _grid(records: _Records, separator: str | None, name: str) -> Grid:
    lines: list[int] = []
    rows: list[Cells] = []
    for line, cells in records:
        if len(cells) > limits.MAX_COLUMNS:
            limits.check(len(cells), limits.MAX_COLUMNS, "columns", f"{name}, line {line}")
        if cells and (cells[0].strip() or any(map(str.strip, cells))):
            lines.append(line)
            rows.append(tuple(cells))
    return Grid(tuple(lines), tuple(rows), separator)


def _quoted(lines: list[str], separator: str, name: str) -> _Records:
    padding = re.compile(_SPACE_AFTER_QUOTE.format(separator))
    reader = csv.reader(
        ((padding.sub('"', line) if '" ' in line else line) + "\n" for line in lines),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            if separator == "\t" and reader.line_num > line and "\t" in "".join(cells):
                raise csv.Error("a quote swallows the next row")
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise _BadQuotes(
            f"{name}, line {line}: a cell starts with a quote but does not end with one ({error}). "
            'Close it, and write a quote inside a term as "".'
        ) from error


def _equations(lines: Iterable[str]) -> _Records:
    """With spaces around the sign, a term may hold one without: `E=mc² = E=mc²`."""
    for number, line in enumerate(lines, 1):
        yield number, line.split(" = " if " = " in line else "=")


def _guess_separator(lines: list[str], name: str) -> str:
    """The one that splits the most lines. Where several tie, a tab or a header settles it."""
    sample = [line[:10_000] for line in itertools.islice(filter(str.strip, lines), SAMPLED_ROWS)]
    sample = [_ARTICLE_AFTER_NOUN.sub("", line) for line in sample]
    splits = {separator: [_split(line, separator) for line in sample] for separator in _SEPARATORS}
    scores = {separator: sum(len(cells) > 1 for cells in rows) for separator, rows in splits.items()}
    best = [separator for separator in _SEPARATORS if scores[separator] == max(scores.values())]
    if len(best) == 1 or best[0] == "\t":
        return best[0]
    if "=" in best and all(" = " in line for line in sample if "=" in line):
        return "="
    fitting = [separator for separator in best if find_header(splits[separator])]
    if len(fitting) != 1:
        raise LevtError(
            f"{name}: both '{best[0]}' and '{best[1]}' could separate its columns. "
            f"Say which in a first line such as sep={best[1]}"
        )
    return fitting[0]


def _split(line: str, separator: str) -> Cells:
    return tuple(next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
