"""What PNAT's benchmarks share: training whatever a folder of runs lacks, and printing tables."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from levt_jax.cli import main as levt

_CONFIGS = Path(__file__).parents[2] / "configs"

Pairs = Sequence[tuple[str, str]]


def trained(run: Path, recipe: str, train: Path, valid: Path, *changes: str) -> Path:
    if not (run / "model").is_dir():
        data = f"data.train={train}", f"data.valid={valid}"
        _levt("train", _CONFIGS / f"{recipe}.yaml", "--workdir", run, *data, *changes)
    return run


def distilled(corpus: Path, language: str, train: Path, teacher: Path, *flags: object) -> Path:
    if not corpus.with_suffix(f".{language}").exists():
        _levt("distill", train, corpus, "--model", teacher, *flags)
    return corpus


def print_table(titles: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    lines = (f"| {' | '.join(map(str, cells))} |" for cells in (titles, ["---"] * len(titles), *rows))
    print(*lines, "", sep="\n", flush=True)


def _levt(*arguments: object) -> None:
    if status := levt(list(map(str, arguments))):
        sys.exit(status)
