"""The text of a run, streamed from wherever its config says."""

import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from levt_jax.config import DataConfig
from levt_jax.data.examples import TrainingExample
from levt_jax.data.jsonl_files import JsonlFiles
from levt_jax.data.parallel_files import ParallelFiles
from levt_jax.data.tfds_split import TfdsSplit
from levt_jax.errors import LevtError

Origin = Iterable[tuple[str, str]] | Iterable[TrainingExample]


class Pairs:
    """The pairs with text on both sides; of more than `limit`, that many, evenly spaced.

    The whole text is read once at the start, so that a mistake in it is found before any work is done.
    """

    def __init__(self, origin: Origin, limit: int | None = None) -> None:
        self._origin = origin
        self._total, self._checksum = _survey(self._complete())
        if not self._total:
            raise LevtError(f"There is no pair of sentences in {origin}.")
        self._kept = min(self._total, limit or self._total)
        if self._kept < self._total:
            _, self._checksum = _survey(self.examples())

    @property
    def files(self) -> list[Path]:
        """Those that the text comes from."""
        if isinstance(self._origin, ParallelFiles | JsonlFiles):
            return list(self._origin.files)
        return list(self._origin.folder.iterdir()) if isinstance(self._origin, TfdsSplit) else []

    def __len__(self) -> int:
        return self._kept

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return ((example.source, example.target) for example in self.examples())

    def examples(self) -> Iterator[TrainingExample]:
        """The pairs with whatever else their files say of them."""
        # Corpora are often several domains end to end, so the first pairs would be a poor sample.
        pairs = enumerate(self._complete())
        return (pair for index, pair in pairs if index * self._kept % self._total < self._kept)

    def fingerprint(self) -> int:
        """Changes when the text does, but not when it moves or is compressed."""
        return self._checksum

    def _complete(self) -> Iterator[TrainingExample]:
        return (TrainingExample(*item) for item in self._origin if item[0] and item[1])


def open_pairs(data: DataConfig) -> tuple[Pairs, Pairs | None]:
    """The training pairs, and the validation pairs if there are any."""

    def origin(name: str) -> Origin:
        if data.tfds:
            return TfdsSplit(Path(data.tfds).expanduser(), name, data.source, data.target)
        languages = (data.source, data.target)
        return JsonlFiles.find(name, *languages) or ParallelFiles.find(name, *languages)

    if data.train is None:
        files = f"PREFIX, for the files PREFIX.{data.source} and PREFIX.{data.target}, or a JSONL file"
        raise LevtError(f"Give data.train={'SPLIT, such as data.train=train' if data.tfds else files}.")
    train, valid = origin(data.train), Pairs(origin(data.valid)) if data.valid else None
    return Pairs(train, data.max_pairs), valid


def _survey(examples: Iterable[TrainingExample]) -> tuple[int, int]:
    count = checksum = 0
    for source, target, *notes in examples:
        text = f"{source}\n{target}\n{notes if any(notes) else ''}"
        count, checksum = count + 1, zlib.crc32(text.encode(), checksum)
    return count, checksum
