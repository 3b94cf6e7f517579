"""The text of a run, streamed from wherever its config says."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from levt_jax.config import DataConfig
from levt_jax.data.corpus_files import CorpusFiles
from levt_jax.data.examples import TrainingExample
from levt_jax.data.tfds_split import TfdsSplit
from levt_jax.errors import LevtError
from levt_jax.object_storage import cached_copy, is_in_bucket

Origin = Iterable[tuple[str, str] | TrainingExample]


class Pairs:
    """The pairs with text on both sides; of more than `limit`, that many, evenly spaced.

    The whole text is read once at the start, so that a mistake in it is found before any work is done.

    Attributes:
        left_out: How many of the origin's pairs are not among these, by kind.
    """

    def __init__(self, origin: Origin, limit: int | None = None) -> None:
        self._origin = origin
        self.left_out = origin.left_out() if isinstance(origin, CorpusFiles) else Counter[str]()
        self._total, self._checksum = _survey(self._complete(self.left_out))
        if not self._total:
            raise LevtError(
                f"There is no pair of sentences in {origin}. {left_out_text(self.left_out)}".strip()
            )
        self._kept = min(self._total, limit or self._total)
        if self._kept < self._total:
            self.left_out["beyond data.max_pairs"] = self._total - self._kept
            _, self._checksum = _survey(self.examples())

    @property
    def files(self) -> list[Path]:
        """Those that the text comes from."""
        if isinstance(self._origin, CorpusFiles):
            return self._origin.files
        return list(self._origin.folder.iterdir()) if isinstance(self._origin, TfdsSplit) else []

    @property
    def passed_over(self) -> list[Path]:
        """The files of its folder that are for other languages."""
        return self._origin.passed_over if isinstance(self._origin, CorpusFiles) else []

    def __len__(self) -> int:
        return self._kept

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return ((example.source, example.target) for example in self.examples())

    def examples(self) -> Iterator[TrainingExample]:
        """The pairs with whatever else their files say of them."""
        # Corpora are often several domains end to end, so the first pairs would be a poor sample.
        pairs = enumerate(self._complete(Counter()))
        return (pair for index, pair in pairs if index * self._kept % self._total < self._kept)

    def fingerprint(self) -> int:
        """Changes when the text does, but not when it moves or is compressed."""
        return self._checksum

    def _complete(self, left_out: Counter[str]) -> Iterator[TrainingExample]:
        for item in self._origin:
            if item[0] and item[1]:
                yield TrainingExample(*item)
            else:
                left_out["empty"] += 1


def left_out_text(counts: Counter[str], passed_over: Sequence[Path] = ()) -> str:
    """Such as "Left out: 300 empty, 2 fuzzy." It is empty if nothing was."""
    kinds = [f"{count} {kind}" for kind, count in counts.most_common() if count]
    if passed_over:
        files = "1 file" if len(passed_over) == 1 else f"{len(passed_over)} files"
        kinds.append(f"{files} for other languages, such as {passed_over[0]}")
    return f"Left out: {', '.join(kinds)}." if kinds else ""


def open_pairs(data: DataConfig) -> tuple[Pairs, Pairs | None]:
    """The training pairs, and the validation pairs if there are any."""

    def origin(name: str) -> Origin:
        if data.tfds:
            return TfdsSplit(_dataset_folder(data.tfds), name, data.source, data.target)
        return CorpusFiles([name], data.source, data.target)

    if data.train is None:
        files = f"PREFIX, for the files PREFIX.{data.source} and PREFIX.{data.target}, or a file or folder"
        raise LevtError(f"Give data.train={'SPLIT, such as data.train=train' if data.tfds else files}.")
    train, valid = origin(data.train), Pairs(origin(data.valid)) if data.valid else None
    return Pairs(train, data.max_pairs), valid


def _dataset_folder(name: str) -> Path:
    return (
        cached_copy(name, lambda rest: rest.startswith("/"))
        if is_in_bucket(name)
        else Path(name).expanduser()
    )


def _survey(examples: Iterable[TrainingExample]) -> tuple[int, int]:
    count = checksum = 0
    for source, target, *notes in examples:
        text = f"{source}\n{target}\n{notes if any(notes) else ''}"
        count, checksum = count + 1, zlib.crc32(text.encode(), checksum)
    return count, checksum
