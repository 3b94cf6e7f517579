"""The entries of one glossary in one language pair, gathered from its rows."""

import bisect
import itertools
import operator
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from levt_jax.glossary.limits import MAX_TERM_LENGTH
from levt_jax.glossary.notices import Notice, NoticeKind, quoted, refused, skipped
from levt_jax.glossary.spelling import fold, normalise

_INVISIBLE = "\u200b\u200e\u200f\u2060\ufeff\N{SOFT HYPHEN}"
_LINE_BREAK = re.compile("[\n\r\x85\u2028\u2029]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffd]")
# UTF-8 that was read as Latin-1, Windows-1252 or Mac Roman. `NESCAFÉ®` and `groß…` only resemble it.
_LATER_BYTE = "[\x80-\xbf" + bytes(range(0x80, 0xA0)).decode("cp1252", errors="ignore") + "]"
_GARBLED = re.compile(
    "[ÂÃ]~|â€|[ÄÅ]~[a-z]|[a-z][ÄÅ]~|[ÎÏÐÑØÙ]~[ÎÏÐÑØÙ]~|[ã-í]~~[ã-í]~~|ï¿½|√[§∂ºüÑñú©®†]".replace(
        "~", _LATER_BYTE
    )
)
_SIGN_OF_DAMAGE = re.compile(f"[\ufffd√{_LATER_BYTE[1:]}")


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
        refused: The rows that make the file unusable.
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
        self.refused = [notice for notice in self._reading_notices if notice.kind is NoticeKind.REFUSED]
        self._keys_as_read = tuple(map(fold, map(normalise, map(operator.itemgetter(1), rows))))
        order = sorted(range(len(rows)), key=self._keys_as_read.__getitem__)
        self.keys = tuple(map(self._keys_as_read.__getitem__, order))
        self._rows = tuple(map(rows.__getitem__, order))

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
    rows = [row for row in entry.rows if row[0] and row[2]]
    if len(rows) < 2:
        return
    (first_line, _, first_targets, _, *first_grammar), *later = rows
    source, first = quoted(entry.source), f"{quoted(first_targets[0])} on line {first_line}"
    lines = dict.fromkeys(first_targets, first_line)
    for line, _, targets, _, *grammar in later:
        if (
            grammar
            and first_grammar
            and None not in (parts := (grammar[0][1], first_grammar[0][1]))
            and len(set(parts)) > 1
        ):
            continue  # The sentence chooses between a noun and a verb.
        if new := [target for target in targets if target not in lines]:
            lines.update(dict.fromkeys(new, line))
            text = f"{source} is {quoted(new[0])} here and {first}. Either may be used."
            yield Notice(NoticeKind.CONFLICT, line, text)
        else:
            text = f"{source} = {quoted(targets[0])} repeats line {lines[targets[0]]}."
            yield Notice(NoticeKind.DUPLICATE, line, text)


def checked(row: EntryRow) -> EntryRow | Notice:
    """The row without padding around its terms, or why it cannot be used."""
    targets = row[2]
    if len(targets) == 1 and not row[3] and _are_plain(row[1], targets[0]):
        return row
    line, source, _, forbidden = row[:4]
    source = _trimmed(source)
    targets, forbidden = (tuple(filter(None, map(_trimmed, terms))) for terms in (targets, forbidden))
    terms = (*targets, *forbidden)
    if not source:
        return skipped(line, f"{quoted(terms[0])} has no source term." if terms else "it has no terms.")
    if not terms:
        return skipped(line, f"{quoted(source)} has no target.")
    if len(longest := max(source, *terms, key=len)) > MAX_TERM_LENGTH:
        return skipped(line, f"{quoted(longest)} is longer than {MAX_TERM_LENGTH:,} characters.")
    if fault := _fault((source, *terms)):
        return refused(line, fault)
    if len(row) == 5:
        return line, source, targets, forbidden, row[4]
    return line, source, targets, forbidden


def _are_plain(source: str, target: str) -> bool:
    """A quick test that nearly every row passes: its terms have nothing to trim and no fault."""
    both = source + target
    return (
        "" != source == source.strip()
        and "" != target == target.strip()
        and len(both) <= MAX_TERM_LENGTH
        and both.isprintable()
        and (both.isascii() or not _SIGN_OF_DAMAGE.search(both))
    )


def _trimmed(term: str) -> str:
    return term.strip().strip(_INVISIBLE).strip()


def _fault(terms: Sequence[str]) -> str | None:
    for term in terms:
        if garbled := _GARBLED.search(term):
            return (
                f"{quoted(term)} is garbled: {garbled[0]!r} is UTF-8 that was read in another encoding. "
                "Type it again, or export the file again as UTF-8."
            )
        if _LINE_BREAK.search(term):
            return f"{quoted(term)} holds a line break. Give each term a row of its own."
        if _CONTROL.search(term):
            return f"{quoted(term)} holds a control character or a damaged one. Type it again."
    return None
