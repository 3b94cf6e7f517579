"""A memory made of the approved entries of one or more files."""

import dataclasses
import os
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

from levt_jax.documents.existing.plain_pairs import PlainPair
from levt_jax.documents.existing.reading import read_translations
from levt_jax.errors import LevtError
from levt_jax.memory.index import SimilarityIndex
from levt_jax.requests import MemoryMatch

MAX_UNITS = 500_000
MAX_CLOSE_CHARACTERS = 5000
"""A longer text is matched only exactly."""

LEAST_SIMILARITY = 0.7
_NEARLY_EXACT = 0.99


class TranslationMemory:
    """Make one with `TranslationMemory.load`. It never changes, so threads may share it."""

    def __init__(self, units: Iterable[MemoryMatch]) -> None:
        """Of units with the same source and context, the last counts."""
        self._units: dict[tuple[str, str | None], MemoryMatch] = {}
        self._latest: dict[str, MemoryMatch] = {}
        for unit in units:
            self._units[unit.source, unit.context] = self._latest[unit.source] = unit
            if len(self._units) > MAX_UNITS:
                raise LevtError(f"{unit.file}: the memory has more than {MAX_UNITS:,} units. Give fewer.")
        self._index = SimilarityIndex(text for text in self._latest if len(text) <= MAX_CLOSE_CHARACTERS)

    @classmethod
    def load(
        cls, paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]], *, source: str, target: str
    ) -> "TranslationMemory":
        """Reads TMX, PO or XLIFF files. Later files override earlier ones.

        Raises:
            LevtError: A file cannot be read, or is for other languages.
        """
        paths = [paths] if isinstance(paths, str | os.PathLike) else paths
        return cls(unit for path in paths for unit in _approved_units(Path(path), source, target))

    def lookup(self, text: str, context: str | None = None) -> MemoryMatch | None:
        """The most similar unit, if one reaches 70%. Of equally similar ones, that with the same context.

        Args:
            text: A source without accelerator marks and wrapping, as the translator gets it.
            context: Such as a `msgctxt`. Having none is a context like any other.
        """
        text, context = _normalised(text), context or None
        if exact := self._units.get((text, context)):
            return exact
        if text in self._latest:
            sources, similarity = [text], 1.0
        elif text and len(text) <= MAX_CLOSE_CHARACTERS:
            sources, similarity = self._index.most_similar(text, LEAST_SIMILARITY)
        else:
            return None
        in_context = (self._units.get((source, wanted)) for wanted in (context, None) for source in sources)
        unit = next(filter(None, in_context), self._latest[sources[0]]) if sources else None
        return unit and dataclasses.replace(unit, similarity=min(similarity, _NEARLY_EXACT))

    def __len__(self) -> int:
        return len(self._units)


def _approved_units(path: Path, source: str, target: str) -> Iterator[MemoryMatch]:
    """A source that the file translates in several ways, as for two plural forms, has no exact match."""
    file = read_translations(path, source=source, target=target)
    file.check_target(path)
    accelerators, first = file.accelerators(), dict[tuple[str, str | None], str | None]()
    for entry in (entry for entry in file.entries if entry.approved and not entry.fault):
        for pair in entry.pairs:
            plain = PlainPair(*pair, accelerators)
            if not (plain.source and plain.translation):
                continue
            texts, context = (_normalised(plain.source), plain.translation), entry.context or None
            if first.setdefault(key := (texts[0], context), plain.translation) != plain.translation:
                first[key] = None
            written = pair.source.strip(), pair.translation.strip()
            similarity, marked = 1.0 if first[key] else _NEARLY_EXACT, None if written == texts else written
            yield MemoryMatch(*texts, similarity, file.name, entry.line, context, marked)


def _normalised(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())
