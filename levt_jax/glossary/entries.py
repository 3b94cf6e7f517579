"""The entries of one glossary in one language pair, gathered from its rows."""

import bisect
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from levt_jax.glossary.limits import MAX_TERM_LENGTH
from levt_jax.glossary.notices import Kind, Notice, quoted, remark, skipped
from levt_jax.glossary.spelling import fold, normalise

_INVISIBLE = "\u200b\u200e\u200f\u2060\ufeff\N{SOFT HYPHEN}"
_LINE_BREAK = re.compile("[\n\r\x85\u2028\u2029]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffd]")


class Row(NamedTuple):
    """A source term as one line or concept gives it. Line 0 means that it came from no file."""

    line: int
    source: str
    targets: tuple[str, ...]
    forbidden: tuple[str, ...] = ()


class Entry(NamedTuple):
    """A source term with all that the glossary says about it. The preferred target is first."""

    source: str
    spelling: str
    targets: tuple[str, ...]
    forbidden: tuple[str, ...]


class Entries:
    """Rows by their folded source term.

    A sentence needs a handful of a dictionary's entries, so rows are merged into entries only on demand.
    """

    def __init__(self, items: Iterable[Row | Notice]) -> None:
        self._rows: dict[str, list[Row]] = {}
        self._reading_notices: list[Notice] = []
        for item in items:
            row = item if isinstance(item, Notice) else checked(item)
            if isinstance(row, Notice):
                self._reading_notices.append(row)
            else:
                self._rows.setdefault(fold(normalise(row.source)), []).append(row)
        self._sorted_keys = sorted(self._rows)

    def __bool__(self) -> bool:
        return bool(self._rows)

    def __iter__(self) -> Iterator[Entry]:
        return (entry for key in self._rows for entry in self.under(key))

    def sources(self) -> Iterable[str]:
        """The folded source terms, in the order of the file."""
        return self._rows.keys()

    def has_prefix(self, prefix: str) -> bool:
        """Whether any key starts with this. The sorted keys serve as a trie that takes no building."""
        index = bisect.bisect_left(self._sorted_keys, prefix)
        return index < len(self._sorted_keys) and self._sorted_keys[index].startswith(prefix)

    def under(self, key: str) -> list[Entry]:
        """The entries whose sources fold to this key. They differ in case: `US` and `us`."""
        rows = self._rows.get(key)
        return [_merged(spelling, alike) for spelling, alike in _by_spelling(rows).items()] if rows else []

    def notices(self) -> Iterator[Notice]:
        """What reading found, then duplicates and conflicts."""
        yield from self._reading_notices
        forbidden: set[str] = set()
        for rows in self._rows.values():
            for row in rows:
                forbidden.update(row.forbidden)
            if len(rows) > 1:
                for alike in _by_spelling(rows).values():
                    yield from _repetitions(alike)
        if forbidden:
            yield remark(
                f"deprecated terms ({len(forbidden):,}, such as {quoted(min(forbidden))}) are never used as "
                "targets, but nothing keeps the model from choosing them yet."
            )


def _by_spelling(rows: list[Row]) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(normalise(row.source), []).append(row)
    return groups


def _merged(spelling: str, rows: list[Row]) -> Entry:
    targets = dict.fromkeys(target for row in rows for target in row.targets)
    forbidden = dict.fromkeys(term for row in rows for term in row.forbidden if term not in targets)
    return Entry(rows[0].source, spelling, tuple(targets), tuple(forbidden))


def _repetitions(rows: list[Row]) -> Iterator[Notice]:
    """What each later row for a source term repeats or adds."""
    first, *later = rows
    lines = dict.fromkeys(first.targets, first.line)
    for line, source, targets, _ in later:
        if not line:
            continue
        if new := [target for target in targets if target not in lines]:
            lines.update(dict.fromkeys(new, line))
            yield Notice(
                Kind.CONFLICT,
                line,
                f"{quoted(source)} is {quoted(new[0])} here and {quoted(first.targets[0])} on line "
                f"{first.line}. They are alternatives, and the first is used.",
            )
        else:
            text = f"{quoted(source)} = {quoted(targets[0])} repeats line {lines[targets[0]]}."
            yield Notice(Kind.DUPLICATE, line, text)


def checked(row: Row) -> Row | Notice:
    """The row without padding around its terms, or why it cannot be used."""
    line, source, targets, forbidden = row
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
    return Row(line, source, targets, forbidden)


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
