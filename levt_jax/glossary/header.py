"""Finding a table's header, and what it calls each column."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from levt_jax.glossary.grid import Cells, cell_at, filled
from levt_jax.glossary.marks import MarkField, answer, field_named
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


class MarkColumn(NamedTuple):
    """A column that says something about terms, such as their status.

    Attributes:
        owner: The column of the terms that it is about. None if it is about the whole row.
    """

    column: int
    field: MarkField
    owner: int | None = None


@dataclass(frozen=True)
class Header:
    """The row that names a table's columns, and its index among the rows."""

    index: int
    cells: Cells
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
        if source is None or target is None:
            return None
        is_term_and_language = source == self.unnamed_source() and terms[target].language
        return (source, target) if terms[source].side or terms[target].side or is_term_and_language else None

    def unnamed_source(self) -> int | None:
        """A first column of terms that names no language, as `Term` does in `Term, German, French`."""
        column, label = next(((i, label) for i, label in enumerate(self.labels) if label), (None, None))
        return column if label in (Label(), Label(side="source")) else None

    def lone_column(self) -> int | None:
        """The only column of terms, in a list of those that are not to be translated."""
        terms = [i for i, label in enumerate(self.labels) if label]
        fields = {mark.field for mark in self.mark_columns()}
        return terms[0] if len(terms) == 1 and fields & {"keep", "translatable"} else None

    def mark_columns(self) -> list[MarkColumn]:
        """The columns of statuses, genders and the like, each with the terms that it is about."""
        terms = {i: label for i, label in enumerate(self.labels) if label and not label.heads_languages}
        named = {i: mark for i, cell in enumerate(self.cells) if i not in terms and (mark := _mark(cell))}
        repeats = Counter(self.cells[column].strip().lower() for column in named)
        marks = []
        for column, (field, about) in named.items():
            before = [i for i in terms if i < column]
            if about:
                fitting = [i for i, label in terms.items() if _is_about(about, label)]
                fitting = [i for i in fitting if terms[i].language == about.language] or fitting
                owners = [i for i in fitting if i < column][-1:] or fitting[:1]
                if not owners and about.side:
                    owners = [(self.term_columns() or (0, 1))[about.side == "target"]]
                marks += [MarkColumn(column, field, owner) for owner in owners]
            elif before and (repeats[self.cells[column].strip().lower()] > 1 or 1 < len(before) < len(terms)):
                marks.append(MarkColumn(column, field, before[-1]))
            elif field == "gender" and self.names_languages():
                # English has no gender. Among several other languages, it is not known whose it is.
                gendered = {i: languages.primary(tag) for i, tag in self.language_columns().items()}
                gendered = {i: language for i, language in gendered.items() if language != "en"}
                if len(set(gendered.values())) == 1:
                    marks.append(MarkColumn(column, field, min(gendered)))
            else:
                marks.append(MarkColumn(column, field))
        return marks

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
        labels = tuple(_label_above(cell, cell_at(below, column)) for column, cell in enumerate(cells))
        header = _with_plain_language_columns(Header(index, cells, labels))
        names_both = header.names_languages() or header.term_columns() or header.lone_column() is not None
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
        # `Term English (United States) en-US` names its language twice.
        language = languages.identify("-".join(rest)) or _language_and_code(rest)
        return Label(language, side) if language else None
    if _TERM_WORDS.intersection(words):
        return Label(None, side)
    return Label(None, side, heads_languages=bool(_LANGUAGE_WORDS.intersection(words))) if side else None


def _language_and_code(words: Sequence[str]) -> str | None:
    name, code = languages.identify(words[0]), languages.identify("-".join(words[-2:]))
    return code if len(words) > 2 and name and code and languages.matches(name, code) else None


def _label_above(cell: str, below: str) -> Label | None:
    if _heads_numbers(cell, below):
        return None
    if not (mark := _mark(cell)):
        return read_label(cell)
    field, about = mark
    # `Preferred German` may head the terms themselves.
    return about if field == "preferred" and below and answer(below) is None else None


def _mark(cell: str) -> tuple[MarkField, Label | None] | None:
    """The field that a header cell names, and whose it is: `Status`, `Gender [de]`, `target_status`."""
    if not 0 < len(cell) <= _LONGEST_LABEL:
        return None
    words = _WORD.findall(cell.rstrip("0123456789?"))
    if field := field_named("".join(words)):
        return field, None
    for cut in range(1, len(words)):
        for name, rest in ((words[:cut], words[cut:]), (words[cut:], words[:cut])):
            if field := field_named("".join(name)):
                about = read_label(" ".join(rest))
                if about and (about.language or about.side):
                    return field, about
    return None


def _is_about(about: Label, label: Label) -> bool:
    if about.language:
        return bool(label.language) and languages.matches(about.language, label.language or "")
    return about.side == label.side


def _heads_numbers(cell: str, below: str) -> bool:
    """`id` and `No.` are rarely Indonesian and Norwegian."""
    return cell.strip(" .").lower() in _ROW_NUMBERS and any(map(str.isdigit, below))


def _with_plain_language_columns(header: Header) -> Header:
    """Where `Source language` and `Target language` are all there is, they head the terms themselves."""
    if not all(label.heads_languages for label in header.labels if label):
        return header
    return Header(
        header.index, header.cells, tuple(label and Label(side=label.side) for label in header.labels)
    )


def _could_be_entry(cells: Cells, header: Header) -> bool:
    """Language codes are also words: among entries, `it, es` is English and German for the same thing."""
    columns = header.language_columns()
    codes = [cells[column].strip() for column in columns]
    return bool(codes) and "en" not in columns.values() and all(len(code) <= 3 for code in codes)
