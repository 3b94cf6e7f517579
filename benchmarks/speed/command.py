"""`levt translate` as a whole process, with `en-de-small`."""

import gzip
import io
import os
import statistics
import subprocess
import sys
import tarfile
from pathlib import Path

import polib

from benchmarks.speed.timing import Finished, Row, run

ROOT = Path(__file__).parents[2]
LEVT = [sys.executable, "-m", "levt_jax", "translate", "--model", "en-de-small"]


def checked_out(release: str, scratch: Path) -> Path:
    """A new folder that holds the package as it was at that commit."""
    archive = subprocess.run(
        ["git", "archive", release, "levt_jax"], cwd=ROOT, capture_output=True, check=True
    )
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(scratch / release, filter="data")
    return scratch / release


def start_up(catalogue: Path, release: str, scratch: Path) -> list[Row]:
    """On the catalogue's first 80 entries, less their translations. `release` is a commit of this project."""
    entries = polib.pofile(catalogue)
    del entries[80:]
    for entry in entries:
        entry.msgstr, entry.msgstr_plural = "", dict.fromkeys(entry.msgstr_plural, "")
    entries.save(scratch / "blank.po")
    released = checked_out(release, scratch)

    def seconds(folder: Path) -> float:
        unset = ("JAX_COMPILATION_CACHE_DIR", "PYTHONDONTWRITEBYTECODE")
        environment = {name: value for name, value in os.environ.items() if name not in unset}
        environment["XDG_CACHE_HOME"] = str(scratch / "caches" / folder.name)
        return run([*LEVT, scratch / "blank.po"], cores=1, cwd=folder, env=environment).cpu_seconds

    first, *later = ([seconds(folder) for folder in (ROOT, released)] for _ in range(4))
    times = {"an empty": first, "a full": [statistics.median(side) for side in zip(*later, strict=True)]}
    return [
        (
            f"80 interface strings with {state} compile cache: CPU time over that of {release}",
            f"{ours / theirs:.2f}",
            f"{ours:.1f} s against {theirs:.1f} s",
        )
        for state, (ours, theirs) in times.items()
    ]


def large_files(source: Path, scratch: Path) -> list[Row]:
    lines = list(dict.fromkeys(gzip.decompress(source.read_bytes()).splitlines(keepends=True)))

    def translate(every: int, cores: int) -> Finished:
        (scratch / "input.txt").write_bytes(b"".join(lines[:100_000:every]))
        return run([*LEVT, scratch / "input.txt"], cores=cores)

    translate(1, cores=2)  # Fills the compilation cache.
    large, small, one_core = translate(1, cores=2), translate(10, cores=2), translate(1, cores=1)
    speeds = f"{100_000 / large.seconds:.0f}/s against {100_000 / one_core.seconds:.0f}/s"
    memory = f"{large.peak_memory / 1024:.0f} MB against {small.peak_memory / 1024:.0f} MB"
    return [
        ("100,000 lines: two cores over one", f"{one_core.seconds / large.seconds:.2f}", speeds),
        ("Peak memory on 100,000 lines over 10,000", f"{large.peak_memory / small.peak_memory:.2f}", memory),
    ]
