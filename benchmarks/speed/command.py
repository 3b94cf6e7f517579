"""`levt translate` as a whole process, with the model that ships."""

import gzip
import statistics
import sys
from pathlib import Path

from benchmarks.speed.timing import Finished, Row, run

LEVT = [sys.executable, "-m", "levt_jax", "translate"]


def start_up() -> list[Row]:
    line, imports = "The dog sleeps in the garden.\n", [sys.executable, "-c", "import jax, flax.nnx"]
    run(LEVT, given=line)
    ratios = [run(LEVT, given=line).seconds / run(imports).seconds for _ in range(7)]
    measure = "One line, second run, over the time to import JAX and Flax"
    return [(measure, f"{statistics.median(ratios):.2f}", "at most 3")]


def large_files(source: Path, scratch: Path) -> list[Row]:
    with (gzip.open if source.suffix == ".gz" else open)(source, "rb") as stream:
        lines = list(dict.fromkeys(stream))
    if len(lines) < 100_000:
        raise SystemExit(f"{source} has only {len(lines)} distinct lines.")

    def translate(every: int, cores: int) -> Finished:
        (scratch / "input.txt").write_bytes(b"".join(lines[:100_000:every]))
        return run([*LEVT, scratch / "input.txt"], cores=cores)

    translate(10, cores=2)  # Fills the compilation cache.
    large, small, one_core = translate(1, cores=2), translate(10, cores=2), translate(1, cores=1)
    return [
        ("100,000 lines on two cores, sentences a second", f"{100_000 / large.seconds:.0f}", ""),
        ("Two cores over one", f"{one_core.seconds / large.seconds:.2f}", "1.7"),
        ("100,000 lines over 10,000: time", f"{large.seconds / small.seconds:.1f}", "at most 11"),
        (
            "100,000 lines over 10,000: peak memory",
            f"{large.peak_memory / small.peak_memory:.2f}",
            "at most 1.2",
        ),
    ]
