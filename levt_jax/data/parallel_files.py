"""Two text files aligned by line."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from levt_jax.data.examples import CorpusUnit, TrainingExample
from levt_jax.errors import LevtError
from levt_jax.files import reading
from levt_jax.object_storage import local_path

MAX_LINE_BYTES = 1 << 20


@dataclass(frozen=True)
class ParallelFiles:
    source: Path
    target: Path

    @classmethod
    def find(cls, prefix: str, source: str, target: str) -> "ParallelFiles":
        return cls(find_file(prefix, source), find_file(prefix, target))

    @property
    def files(self) -> tuple[Path, ...]:
        return self.source, self.target

    def __str__(self) -> str:
        return f"{self.source} and {self.target}"

    def __iter__(self) -> Iterator[tuple[str, str]]:
        lines = itertools.zip_longest(text_lines(self.source), text_lines(self.target))
        for shorter, (source, target) in enumerate(lines):
            if source is None or target is None:
                longer = shorter + 1 + sum(1 for _ in lines)
                sources, targets = (shorter, longer) if source is None else (longer, shorter)
                raise LevtError(
                    f"{self.source} has {sources} lines but {self.target} has {targets}. "
                    "Line n of one must translate line n of the other."
                )
            yield source, target

    def units(self) -> Iterator[CorpusUnit]:
        name = str(self.target)
        return (CorpusUnit(TrainingExample(*pair), name, number) for number, pair in enumerate(self, 1))


def find_file(prefix: str, language: str) -> Path:
    """`PREFIX.LANGUAGE`, gzipped or not."""
    plain = local_path(f"{prefix}.{language}").expanduser()
    for path in (plain, Path(f"{plain}.gz")):
        if path.is_file():
            return path
    raise LevtError(f"Neither {plain} nor {plain}.gz exists. Give the path without its language ending.")


def text_lines(path: Path) -> Iterator[str]:
    """Each without the white space around it."""
    number = 0
    try:
        with reading(path, gunzip=True) as stream:
            while line := stream.readline(MAX_LINE_BYTES + 1):
                number += 1
                if len(line) > MAX_LINE_BYTES:
                    raise LevtError(f"{path}, line {number}: over {MAX_LINE_BYTES} bytes. Split it.")
                if b"\0" in line:
                    raise UnicodeError
                yield line.decode().removeprefix("\ufeff").strip()
    except UnicodeError:
        raise LevtError(f"{path}, line {number}: not UTF-8 text. Convert the file.") from None
