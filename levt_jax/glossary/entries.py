"""The entries of one glossary in one language pair, gathered from its rows."""

import bisect
import itertools
import operator
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from levt_jax.glossary.limits import MAX_TERM_LENGTH
from levt_jax.glossary.notices import Notice, NoticeKind, quoted, skipped
from levt_jax.glossary.spelling import fold, normalise

_INVISIBLE = "\u200b\u200e\u200f\u2060\ufeff\N{SOFT HYPHEN}"
_LINE_BREAK = re.compile("[\n\r\x85\u2028\u2029]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffd]")


TermGender = Literal["m", "f", "n"]
PartOfSpeech = Literal["noun", "verb", "adjective", "adverb", "name"]
TermGrammar = tuple[TermGender | None, PartOfSpeech | None]

_Terms = tuple[str, ...]
EntryRow = tuple[int, str, _Terms, _Terms] | tuple[int, str, _Terms, _Terms, TermGrammar]
"""What one line or concept gives: its line (0 if from no file), source, targets and forbidden terms,
then the grammar of its first target if the file states any.

Plain tuples, which the garbage collector stops tracking. It would scan a million objects over and over.
"""


class Entry(NamedTuple):
    """A source term, normalised, with all the rows that give it."""

    spelling: str
    rows: list[EntryRow]

    @property
    def source(self) -> str:
        """The term as its first row writes it."""
        return self.rows[0][1]

    @property
    def targets(self) -> tuple[str, ...]:
        """The alternatives, with the preferred one first. An entry that only forbids has none."""
        return tuple({target: None for row in self.rows for target in row[2]})

    @property
    def forbidden(self) -> tuple[str, ...]:
        """Deprecated targets, unless another meaning of the source allows them."""
        allowed = set(self.targets)
        return tuple({term: None for row in self.rows for term in row[3] if term not in allowed})

    @property
    def gender(self) -> TermGender | None:
        """That of the preferred target, if the glossary states it and does not contradict itself."""
        preferred = self.targets[:1]
        stated = {row[4][0] for row in self.rows if len(row) == 5 and row[2][:1] == preferred} - {None}
        return stated.pop() if len(stated) == 1 else None

    @property
    def part_of_speech(self) -> PartOfSpeech | None:
        """The one that all rows with targets state. A source that is both a noun and a verb has none."""
        rows = [row for row in self.rows if row[2]] or self.rows
        stated = {row[4][1] if len(row) == 5 else None for row in rows}
        return stated.pop() if len(stated) == 1 else None


class Entries:
    """Rows sorted by key, which is the folded source term.

    A sentence needs a handful of a dictionary's entries, so rows are gathered into entries only on demand.

    Attributes:
        keys: The key of each row, sorted.
    """

    def __init__(self, items: Iterable[EntryRow | Notice]) -> None:
        rows: list[EntryRow] = []
        self._reading_notices: list[Notice] = []
        for item in items:
            row = item if isinstance(item, Notice) else checked(item)
            if isinstance(row, Notice):
                self._reading_notices.append(row)
            else:
                rows.append(row)
        self._keys_as_read = tuple(fold(normalise(row[1])) for row in rows)
        order = sorted(range(len(rows)), key=self._keys_as_read.__getitem__)
        self.keys = tuple(self._keys_as_read[index] for index in order)
        self._rows = tuple(rows[index] for index in order)

    def __bool__(self) -> bool:
        return bool(self.keys)

    def __iter__(self) -> Iterator[Entry]:
        """In the order of the file."""
        return (entry for key in dict.fromkeys(self._keys_as_read) for entry in self.under(key))

    def under(self, key: str) -> list[Entry]:
        """The entries whose sources fold to this key. They differ in case: `US` and `us`."""
        start = bisect.bisect_left(self.keys, key)
        return _gathered(self._rows[start : bisect.bisect_right(self.keys, key, start)])

    def notices(self) -> Iterator[Notice]:
        """What reading found, then duplicates and conflicts."""
        yield from self._reading_notices
        start = 0
        for count in Counter(self.keys).values():
            if count > 1:
                for entry in _gathered(self._rows[start : start + count]):
                    yield from _repetitions(entry)
            start += count


def _gathered(rows: Iterable[EntryRow]) -> list[Entry]:
    by_spelling: dict[str, list[EntryRow]] = {}
    for source, run in itertools.groupby(rows, key=operator.itemgetter(1)):
        by_spelling.setdefault(normalise(source), []).extend(run)
    return [Entry(spelling, alike) for spelling, alike in by_spelling.items()]


def _repetitions(entry: Entry) -> Iterator[Notice]:
    """What each later row of a file repeats or adds."""
    (first_line, _, first_targets, *_), *later = entry.rows
    if not first_line or not later:
        return
    source, first = quoted(entry.source), f"{quoted(first_targets[0])} on line {first_line}"
    lines = dict.fromkeys(first_targets, first_line)
    for line, _, targets, *_ in later:
        if new := [target for target in targets if target not in lines]:
            lines.update(dict.fromkeys(new, line))
            text = f"{source} is {quoted(new[0])} here and {first}. Either may be used."
            yield Notice(NoticeKind.CONFLICT, line, text)
        else:
            text = f"{source} = {quoted(targets[0])} repeats line {lines[targets[0]]}."
            yield Notice(NoticeKind.DUPLICATE, line, text)


def checked(row: EntryRow) -> EntryRow | Notice:
    """The row without padding around its terms, or why it cannot be used."""
    line, source, targets, forbidden = row[:4]
    if len(targets) == 1 and _is_plain(source) and _is_plain(targets[0]):
        return row
    source = _trimmed(source)
    targets = tuple(filter(None, map(_trimmed, targets)))
    if not source:
        return skipped(line, f"{quoted(targets[0])} has no source term." if targets else "it has no terms.")
    if not targets:
        return skipped(
            line, f"{quoted(source)} has {'only deprecated targets' if forbidden else 'no target'}."
        )
    if fault := _fault((source, *targets)):
        return skipped(line, fault)
    return (line, source, targets, forbidden, row[4]) if len(row) == 5 else (line, source, targets, forbidden)


def _is_plain(term: str) -> bool:
    """A quick test that nearly every term passes: it has nothing to trim and no fault."""
    return (
        0 < len(term) <= MAX_TERM_LENGTH
        and term.isprintable()
        and term == term.strip()
        and "\ufffd" not in term
    )


def _trimmed(term: str) -> str:
    return term.strip().strip(_INVISIBLE).strip()


def _fault(terms: Sequence[str]) -> str | None:
    for term in terms:
        if len(term) > MAX_TERM_LENGTH:
            return f"{quoted(term)} is longer than {MAX_TERM_LENGTH:,} characters."
        if _LINE_BREAK.search(term):
            return f"{quoted(term)} holds a line break. Give each term a row of its own."
        if _CONTROL.search(term):
            return f"{quoted(term)} holds a control character or a damaged one. Type it again."
    return None
