"""Parallel files, and their tokenised form."""

import gzip
import itertools
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jaxtyping import Int

from levt_jax.errors import LevtError

MAX_LINE_BYTES = 1 << 20


@dataclass(frozen=True)
class ParallelFiles:
    """Two files aligned by line."""

    source: Path
    target: Path

    @classmethod
    def find(cls, prefix: str, source: str, target: str) -> "ParallelFiles":
        """The files of a prefix, checked to be readable and equally long."""
        files = cls(find_file(prefix, source), find_file(prefix, target))
        sources, targets = (sum(1 for _ in _lines(path)) for path in (files.source, files.target))
        if sources != targets:
            raise LevtError(
                f"{files.source} has {sources} lines but {files.target} has {targets}. "
                "Line n of one must translate line n of the other."
            )
        if next(iter(files), None) is None:
            raise LevtError(f"{files.source} and {files.target} hold no pair of sentences.")
        return files

    def __iter__(self) -> Iterator[tuple[str, str]]:
        """The pairs with text on both sides."""
        return filter(all, zip(_lines(self.source), _lines(self.target), strict=True))

    def fingerprint(self) -> int:
        """Changes when the text does."""
        checksum = 0
        for source, target in self:
            checksum = zlib.crc32(f"{source}\n{target}\n".encode(), checksum)
        return checksum


@dataclass(frozen=True)
class Sentences:
    """Token sequences stored end to end."""

    tokens: Int[np.ndarray, " tokens"]
    offsets: Int[np.ndarray, " bounds"]

    @classmethod
    def of(cls, sequences: Sequence[Sequence[int]]) -> "Sentences":
        offsets = np.cumsum([0, *map(len, sequences)])
        return cls(np.fromiter(itertools.chain.from_iterable(sequences), np.int32, offsets[-1]), offsets)

    @property
    def lengths(self) -> Int[np.ndarray, " sentences"]:
        return np.diff(self.offsets)

    def padded(self, rows: Int[np.ndarray, " batch"], width: int, pad: int) -> Int[np.ndarray, "batch width"]:
        """The chosen sentences, one a row."""
        indices = self.offsets[rows, None] + np.arange(width)
        inside = indices < self.offsets[rows + 1, None]
        return np.where(inside, self.tokens.take(indices, mode="clip"), pad)


@dataclass(frozen=True)
class Corpus:
    """Tokenised pairs, each side between its begin and end symbols."""

    source: Sentences
    target: Sentences

    @classmethod
    def of(cls, pairs: Iterable[tuple[list[int], list[int]]], begin: int, end: int, limit: int) -> "Corpus":
        """Keeps the pairs whose sides, with both symbols, have at most `limit` tokens."""
        kept = [pair for pair in pairs if max(map(len, pair)) + 2 <= limit]
        if not kept:
            raise LevtError(f"Every training pair is over 'data.max_length' ({limit} pieces). Raise it.")
        return cls(*(Sentences.of([[begin, *row, end] for row in side]) for side in zip(*kept, strict=True)))


def find_file(prefix: str, language: str) -> Path:
    """`PREFIX.LANGUAGE`, gzipped or not."""
    plain = Path(f"{prefix}.{language}").expanduser()
    for path in (plain, Path(f"{plain}.gz")):
        if path.is_file():
            return path
    raise LevtError(f"Neither {plain} nor {plain}.gz exists. Give the path without its language ending.")


def _lines(path: Path) -> Iterator[str]:
    number = 0
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as stream:
            while line := stream.readline(MAX_LINE_BYTES + 1):
                number += 1
                if len(line) > MAX_LINE_BYTES:
                    raise LevtError(f"{path}, line {number}: over {MAX_LINE_BYTES} bytes. Split it.")
                if b"\0" in line:
                    raise UnicodeError
                yield line.decode("utf-8-sig").strip()
    except UnicodeError:
        raise LevtError(f"{path}, line {number}: not UTF-8 text. Convert the file.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise LevtError(f"Cannot read {path}: {error}.") from None
