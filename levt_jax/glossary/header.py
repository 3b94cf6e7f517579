"""Finding a table's header, and what it calls each column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from levt_jax.glossary.grid import Cells, cell_at, filled
from levt_jax.text import languages

ColumnRole = Literal["source", "target"]
ColumnPair = tuple[int, int]
"""That of the source and that of the target."""

_ROWS_SEARCHED = 20
_LONGEST_LABEL = 60

_SIDES: dict[str, ColumnRole] = {
    **dict.fromkeys(["source", "src", "original", "origen"], "source"),
    **dict.fromkeys(["quelle", "quellsprache", "ausgangssprache", "ausgangstext"], "source"),
    **dict.fromkeys(["target", "tgt", "trg", "translation", "cible", "traduction", "destino"], "target"),
    **dict.fromkeys(["ziel", "zielsprache", "zieltext", "übersetzung"], "target"),
}
_TERM_WORDS = {"term", "word", "string", "text", "phrase", "entry", "begriff", "benennung", "wort", "terme"}
_LANGUAGE_WORDS = {"language", "lang", "locale", "code"}
_KNOWN_WORDS = {*_SIDES, *_TERM_WORDS, *_LANGUAGE_WORDS}
_ROW_NUMBERS = {"id", "no"}
_RUN_TOGETHER = re.compile(r"\b(source|target|src|tgt)(?=[a-z]{2})")
_WORD = re.compile(r"[^\s_\-:.,*()\[\]]+")


class Label(NamedTuple):
    """What a header cell says of its column.

    `English_word` and `Source (en)` head terms; `sourceLang` heads the language of each row's source term.
    """

    language: str | None = None
    side: ColumnRole | None = None
    heads_languages: bool = False


@dataclass(frozen=True)
class Header:
    """The row that names a table's columns, and its index among the rows."""

    index: int
    labels: tuple[Label | None, ...]

    def language_columns(self) -> dict[int, str]:
        return {i: label.language for i, label in enumerate(self.labels) if label and label.language}

    def term_columns(self) -> ColumnPair | None:
        """The columns of source and target, where the header says which is which."""
        terms = {i: label for i, label in enumerate(self.labels) if label and not label.heads_languages}
        # A column that says it is the source comes before one that is only called `Term` or `English`.
        by_fit = sorted(terms, key=lambda i: terms[i].side is None)
        source = next((i for i in by_fit if terms[i].side != "target"), None)
        target = next((i for i in by_fit if terms[i].side != "source" and i != source), None)
        if source is None or target is None or not (terms[source].side or terms[target].side):
            return None
        return source, target

    def row_language_columns(self) -> ColumnPair | None:
        """The columns in which each row names its own languages."""
        sides = {label.side: i for i, label in enumerate(self.labels) if label and label.heads_languages}
        return (sides["source"], sides["target"]) if len(sides) == 2 else None

    def names_languages(self) -> bool:
        return len(set(self.language_columns().values())) > 1


def find_header(rows: Sequence[Cells]) -> Header | None:
    """The first row that names the columns of both terms. A title or notes may stand above it."""
    below_entries = False
    for index, cells in enumerate(rows[:_ROWS_SEARCHED]):
        below = rows[index + 1] if index + 1 < len(rows) else ()
        labels = tuple(
            None if _heads_numbers(cell, cell_at(below, column)) else read_label(cell)
            for column, cell in enumerate(cells)
        )
        header = _with_plain_language_columns(Header(index, labels))
        names_both = header.names_languages() or header.term_columns()
        if names_both and not (below_entries and _could_be_entry(cells, header)):
            return header
        below_entries |= len(filled(cells)) > 1
    return None


def read_label(cell: str) -> Label | None:
    """None if the cell names neither terms nor languages, as `id` and `German_description` do not."""
    if not 0 < len(cell) <= _LONGEST_LABEL:
        return None
    if language := languages.identify(cell):
        return Label(language)
    words = _WORD.findall(_RUN_TOGETHER.sub(r"\1 ", cell.lower()))
    words = [word.removesuffix("s") if word.removesuffix("s") in _KNOWN_WORDS else word for word in words]
    side = next((_SIDES[word] for word in words if word in _SIDES), None)
    rest = [word for word in words if word not in _KNOWN_WORDS]
    if rest:
        language = languages.identify("-".join(rest))
        return Label(language, side) if language else None
    if _TERM_WORDS.intersection(words):
        return Label(None, side)
    return Label(None, side, heads_languages=bool(_LANGUAGE_WORDS.intersection(words))) if side else None


def _heads_numbers(cell: str, below: str) -> bool:
    """`id` and `No.` are rarely Indonesian and Norwegian."""
    return cell.strip(" .").lower() in _ROW_NUMBERS and any(map(str.isdigit, below))


def _with_plain_language_columns(header: Header) -> Header:
    """Where `Source language` and `Target language` are all there is, they head the terms themselves."""
    if not all(label.heads_languages for label in header.labels if label):
        return header
    return Header(header.index, tuple(label and Label(side=label.side) for label in header.labels))


def _could_be_entry(cells: Cells, header: Header) -> bool:
    """Language codes are also words: among entries, `it, es` is English and German for the same thing."""
    columns = header.language_columns()
    codes = [cells[column].strip() for column in columns]
    return bool(codes) and "en" not in columns.values() and all(len(code) <= 3 for code in codes)
