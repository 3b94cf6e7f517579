from collections.abc import Callable
from pathlib import Path

import pytest

from levt_jax.glossary.entries import Entry
from levt_jax.glossary.pairs import Pair
from levt_jax.glossary.reading import read_file


@pytest.fixture
def write(tmp_path: Path) -> Callable[..., Path]:
    """Writes text or bytes to a file, and gives its path."""

    def write(content: str | bytes, name: str = "terms.csv") -> Path:
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def entries_of() -> Callable[..., dict[str, list[str]]]:
    """Reads a file's entries, as a mapping from source to targets."""

    def entries_of(path: Path, source: str = "en", target: str = "de") -> dict[str, list[str]]:
        return {entry.source: [*entry.targets] for entry in read_file(path).entries(Pair(source, target))}

    return entries_of


@pytest.fixture
def entry_of() -> Callable[..., Entry]:
    """Reads a file's only entry."""

    def entry_of(path: Path, source: str = "en", target: str = "de") -> Entry:
        (entry,) = read_file(path).entries(Pair(source, target))
        return entry

    return entry_of
