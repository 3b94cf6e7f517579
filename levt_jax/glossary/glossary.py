"""The public face of the package: a glossary made of one or more files and lists."""

import functools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from levt_jax.errors import LevtError
from levt_jax.glossary.contents import Contents
from levt_jax.glossary.entries import Entries, EntryRow, checked
from levt_jax.glossary.lemmas import lemmatiser
from levt_jax.glossary.matching import Match, Matcher, in_force
from levt_jax.glossary.notices import Notice, abridged
from levt_jax.glossary.pairs import Pair
from levt_jax.glossary.reading import read_file
from levt_jax.glossary.senses import Senses
from levt_jax.glossary.unusual import doubted_targets
from levt_jax.text import languages
from levt_jax.text.spans import Span

Targets = str | Sequence[str]


class Glossary:
    """Source terms, and the translations that they must get.

    >>> glossary = Glossary({"dog": "Hund", "child": ["Kind", "Kindes"]}) | Glossary({"dog": "Köter"})

    Args:
        entries: A mapping or pairs, from a source term to its target or to a list of alternatives.
        lemmas: Let `dogs` find the entry `dog` even when translating with `inflect=False`.
    """

    def __init__(
        self, entries: Mapping[str, Targets] | Iterable[tuple[str, Targets]] = (), *, lemmas: bool = False
    ) -> None:
        if isinstance(entries, str | os.PathLike):
            raise LevtError("Glossary() takes entries. To read a file, call Glossary.load().")
        rows = [*map(_row, entries.items() if isinstance(entries, Mapping) else entries)]
        self._layers = (_Layer(_Listed(rows), Pair()),) if rows else tuple[_Layer, ...]()
        self._lemmas = lemmas
        self._matchers: dict[bool, Matcher] = {}
        self._for_pair: dict[Pair, Glossary] = {}

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        source: str | None = None,
        target: str | None = None,
        encoding: str | None = None,
        lemmas: bool = False,
    ) -> "Glossary":
        """Reads CSV, TSV, `source = target` text, XLSX, TBX or TMX, gzipped or not.

        Args:
            source, target: The languages to read. Left out, they are chosen by the model that translates.
            encoding: For a file that is not in UTF-8 and does not say so.
            lemmas: Let `dogs` find the entry `dog` even when translating with `inflect=False`.

        Raises:
            LevtError: The file cannot be read, is ambiguous or lacks the languages.
        """
        contents, wanted = read_file(Path(path), encoding), Pair(source, target)
        if all(wanted) or not contents.languages:
            contents.entries(wanted)
        else:  # The pair is still open, and indexing the wrong one would take as long as reading did.
            contents.choose(wanted)
        return cls._of([_Layer(contents, wanted)], lemmas)

    def for_languages(self, source: str, target: str) -> "Glossary":
        """The entries for translating between these languages. Asking again costs nothing.

        Raises:
            LevtError: A file names its languages, and these are not among them.
        """
        pair = Pair(source, target)
        if pair not in self._for_pair:
            chosen = self._of([layer.for_pair(pair) for layer in self._layers], self._lemmas)
            # Whatever is wrong with the files is raised here, not at the first sentence.
            chosen.find("", lemmas=False)
            self._for_pair[pair] = chosen._for_pair[pair] = chosen
        return self._for_pair[pair]

    def find(self, text: str, *, skip: Sequence[Span] = (), lemmas: bool = True) -> list[Match]:
        """Every occurrence of a source term as whole words, from left to right. Longer terms win overlaps.

        It serves the rest of the package, and is not public.

        Args:
            skip: Sorted spans of the text that no match may overlap. Their edges count as word boundaries.
            lemmas: Whether inflected words match too. A glossary made with `lemmas=True` always matches them.
        """
        return self._matcher(lemmas or self._lemmas).find(text, skip)

    @functools.cached_property
    def warnings(self) -> tuple[str, ...]:
        """What was skipped, repeated or assumed, by file and line."""
        return tuple(warning for layer in self._layers for warning in layer.warnings())

    def __or__(self, later: "Glossary") -> "Glossary":
        """Both glossaries, with the later one's targets wherever they share a source term."""
        if not isinstance(later, Glossary):
            return NotImplemented
        return self._of([*self._layers, *later._layers], self._lemmas or later._lemmas)

    def __len__(self) -> int:
        """The number of distinct source terms."""
        return self._length

    def __bool__(self) -> bool:
        return any(layer.entries for layer in self._layers)

    def __getstate__(self) -> dict[str, object]:
        """For the workers of a cluster, which make their own matchers. Those hold caches."""
        return {**vars(self), "_matchers": {}, "_for_pair": {}}

    def __repr__(self) -> str:
        return f"<Glossary of {' | '.join(layer.contents.name for layer in self._layers) or 'nothing'}>"

    @classmethod
    def _of(cls, layers: Iterable["_Layer"], lemmas: bool) -> "Glossary":
        glossary = cls(lemmas=lemmas)
        glossary._layers = tuple(layers)
        return glossary

    @functools.cached_property
    def _length(self) -> int:
        layers = [layer.entries for layer in self._layers]
        keys = set().union(*(layer.keys for layer in layers))
        return sum(len(in_force(layer.under(key) for layer in layers)) for key in keys)

    def _matcher(self, lemmas: bool) -> Matcher:
        if lemmas not in self._matchers:
            pairs = [layer.contents.choose(layer.wanted) for layer in self._layers]
            source, target = (_first_language(pair[side] for pair in pairs) for side in (0, 1))
            lemmas_of = lemmatiser(source) if lemmas else None
            if self._lemmas and self._layers and not lemmas_of:
                raise LevtError(
                    f"There are no lemmas for the language '{source}'. Match without them."
                    if source
                    else "Matching lemmas needs the glossary's source language. Name it."
                )
            senses = [Senses(layer.entries, Pair(source, target), labels=lemmas) for layer in self._layers]
            doubted = doubted_targets(senses) if (source, target) == ("en", "de") else ()
            self._matchers[lemmas] = Matcher(senses, lemmas_of, english=source == "en", doubted=doubted)
        return self._matchers[lemmas]


def _first_language(labels: Iterable[str | None]) -> str | None:
    return next(map(languages.primary, filter(None, labels)), None)


@dataclass(frozen=True)
class _Layer:
    """One file or list, and the languages that are wanted from it."""

    contents: Contents
    wanted: Pair
    loaded_for: Pair | None = None

    @property
    def entries(self) -> Entries:
        return self.contents.entries(self.wanted)

    def for_pair(self, pair: Pair) -> "_Layer":
        if self.wanted.matches(pair):
            return replace(self, wanted=self.wanted.narrowed_by(pair))
        return replace(self, wanted=pair, loaded_for=self.wanted)

    def warnings(self) -> Iterator[str]:
        name = self.contents.name
        if self.loaded_for:
            yield f"{name} was loaded for {self.loaded_for}, but is used for {self.wanted}."
        yield from self.contents.warnings_for(self.wanted)
        yield from abridged(self.entries.notices(), name)


class _Listed(Contents):
    """Entries that were given in Python or on the command line, in no particular languages."""

    def __init__(self, rows: list[EntryRow]) -> None:
        super().__init__("the given terms")
        self._rows = rows

    def choose(self, wanted: Pair) -> Pair:
        return wanted

    def _read(self, pair: Pair) -> list[EntryRow]:
        return self._rows


def glossary_of_rows(rows: list[EntryRow]) -> Glossary:
    """From rows that were read earlier, such as those that the server has stored."""
    return Glossary._of([_Layer(_Listed(rows), Pair())], lemmas=False)


def _row(entry: object) -> EntryRow:
    """A file's bad rows are skipped with a warning, but a bad argument is the caller's to fix."""
    match entry:
        case (str(source), str(target)):
            row = checked((0, source, (target,), ()))
        case (str(source), [*targets]) if all(isinstance(target, str) for target in targets):
            row = checked((0, source, tuple(map(str, targets)), ()))
        case _:
            raise LevtError(f"A glossary entry is a source and a target or list of targets, not {entry!r}.")
    if isinstance(row, Notice):
        raise LevtError(f"Bad glossary entry: {row.text}")
    return row
