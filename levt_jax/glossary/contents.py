"""What every kind of glossary file offers once it is parsed."""

import abc
from collections.abc import Iterable, Iterator, Sequence

from levt_jax.errors import LevtError
from levt_jax.glossary.entries import Entries, EntryRow
from levt_jax.glossary.notices import Notice, NoticeKind, refusal
from levt_jax.glossary.pairs import Pair


class Contents(abc.ABC):
    """The terms of a file in all of its languages.

    Attributes:
        languages: Those that the file names, if any.
        warnings: About the file as a whole, whichever pair is chosen.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self.languages: Sequence[str] = ()
        self.warnings: tuple[str, ...] = ()
        self._entries: dict[Pair, Entries] = {}

    @abc.abstractmethod
    def choose(self, wanted: Pair) -> Pair:
        """The pair to read, with what `wanted` leaves open filled in as far as the file allows."""

    @abc.abstractmethod
    def _read(self, pair: Pair) -> Iterable[EntryRow | Notice]:
        """The rows of a chosen pair, and a notice for everything that is passed over."""

    def rows(self, pair: Pair) -> Iterable[EntryRow | Notice]:
        """The same, unchecked, for a file that consists of several such parts."""
        return self._read(pair)

    def entries(self, wanted: Pair) -> Entries:
        """The entries of one pair, indexed once."""
        pair = self.choose(wanted) if self.languages else Pair()
        if pair not in self._entries:
            entries = Entries(self._read(pair))
            if entries.refused:
                raise refusal(entries.refused, self.name)
            if not entries:
                for kind, line, cause in entries.notices():
                    if kind is NoticeKind.SKIPPED:
                        raise LevtError(f"{self.name} has no usable entry. On line {line}, {cause}")
            self._entries[pair] = entries
        return self._entries[pair]

    def warnings_for(self, wanted: Pair) -> Iterator[str]:
        """Those about the file as a whole, when these languages are wanted."""
        yield from self.warnings
        if len(self.languages) > 2 and not all(wanted):
            pair = self.choose(wanted)
            yield f"{self.name} has {len(self.languages)} languages. Until a pair is named, {pair} is read."
        if not self.entries(wanted):
            yield f"{self.name} has no entries."
