"""Texts that hold only figures. A quantity needs the target's notation, but a version or a numbering stays.

`1,500` and `2.5%` can only be quantities. Whether `2.5` is one shows only in what stands around it.
"""

import bisect
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

from levt_jax.text.spans import Span

_SHORT_TAG = re.compile(r"</?[gx]\d+/?>")
_NUMBER = re.compile(r"\d++(?:[.,:]\d++)++\.?")
_QUANTITY = re.compile(
    r"(?:0|[1-9]\d*+)[.,]\d++|[1-9]\d{0,2}(?:(?:,\d{3})++(?:\.\d++)?|(?:\.\d{3})++(?:,\d++)?)"
)
_ONLY_IN_QUANTITIES = re.compile(r"\d[.,]\d{3}|[%‰°±×−]|\A[-+]")
_VERSION = re.compile(r"\bv\d|\d\.\d++(?:\.[\dx*]|\+)")
_HOUR_OR_DAY = re.compile(r"\d\d?\.\d\d")
_LABEL_OF_NAMES = re.compile(
    r"""(?i) [§\#] | \bno\. | \b(?:
        versi[oó]ne?|release|rev|revision|build|edition|since|api|sdk|firmware|schema
      | section|chapter|clause|article|paragraph|figure|step|ref|reference|id|code|phone
      | python|java|node|php|ruby|perl|android|ios|macos|windows|ubuntu|debian|tls|http|usb|bluetooth
    )s?\b""",
    re.VERBOSE,
)
_LABEL_OF_TIMES = re.compile(r"(?i)\b(?:time|date|start|end|from|until|open|close)s?\b(?! ?[(\[])")
_LONGEST_LABEL = 40

PlacedText = tuple[int, str]
"""Where a text's block starts, and the text."""

TableRows = list[list[Span]]
"""The cells of each row."""


@dataclass
class PageOutline:
    """Where a document's headings and the cells of its tables stand."""

    headings: list[Span] = field(default_factory=list)
    tables: list[TableRows] = field(default_factory=list)

    def __iadd__(self, other: "PageOutline") -> Self:
        self.headings += other.headings
        self.tables += other.tables
        return self


def has_words(text: str) -> bool:
    """Whether it has a letter outside its short tags."""
    return any(map(str.isalpha, _SHORT_TAG.sub("", text)))


def may_be_quantities(text: str) -> bool:
    """Whether a text without words has numbers with separators, and none such as `2.6.32` or `10:30`."""
    numbers = _NUMBER.findall(text)
    return bool(numbers) and all(map(_QUANTITY.fullmatch, numbers)) and not re.search("[§#]", text)


def is_plainly_a_quantity(text: str) -> bool:
    return not has_words(text) and bool(_ONLY_IN_QUANTITIES.search(text))


def names_among(texts: Sequence[PlacedText], outline: PageOutline) -> set[int]:
    """The indexes of those figures that are versions, times or numberings. `texts` are in order."""
    doubtful = [
        index for index, (_, text) in enumerate(texts) if not (has_words(text) or is_plainly_a_quantity(text))
    ]
    if not doubtful:
        return set()
    starts = [start for start, _ in texts]

    def inside(span: Span) -> range:
        return range(bisect.bisect_left(starts, span[0]), bisect.bisect_left(starts, span[1]))

    words = [text for _, text in texts]
    in_headings = {index for heading in outline.headings for index in inside(heading)}
    in_cells: dict[int, bool] = {}
    for rows in outline.tables:
        in_cells.update(_judged_cells([list(map(inside, row)) for row in rows], words))

    def is_name(index: int) -> bool:
        is_before_words = starts[index + 1 : index + 2] == [starts[index]] and has_words(words[index + 1])
        if index in in_headings or is_before_words:
            return True
        if index in in_cells:
            return in_cells[index]
        return index + 1 in in_headings or (index > 0 and _labels_a_name(words[index - 1], words[index]))

    return set(filter(is_name, doubtful))


def _judged_cells(rows: list[list[range]], texts: Sequence[str]) -> Iterator[tuple[int, bool]]:
    """Whether each text would be a name, by the head of its column and the cells to its left."""
    contents = [[" ".join(texts[index] for index in cell) for cell in row] for row in rows]
    columns: dict[int, list[str]] = {}
    for place, entry in itertools.chain.from_iterable(map(enumerate, contents)):
        columns.setdefault(place, []).append(entry)
    measures = {place for place, column in columns.items() if any(map(is_plainly_a_quantity, column))}
    versions = {place for place, column in columns.items() if any(map(_VERSION.search, column))} - measures
    for row, content in zip(rows, contents, strict=True):
        for place, cell in enumerate(row):
            numbers_row = place == 0 and place not in measures and has_words("".join(content[1:2]))
            labels = (columns[place][0], content[0], content[max(place - 1, 0)])
            for index in cell:
                is_labelled = any(_labels_a_name(label, texts[index]) for label in labels)
                yield index, is_labelled or place in versions or numbers_row


def _labels_a_name(label: str, figures: str) -> bool:
    if len(label) > _LONGEST_LABEL:
        return False
    return bool(
        _LABEL_OF_NAMES.search(label) or (_HOUR_OR_DAY.match(figures) and _LABEL_OF_TIMES.search(label))
    )
