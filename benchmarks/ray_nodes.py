"""Translates a corpus in one process on one core, and on two Ray nodes of one core each, on loopback.

A third run has a worker killed, then a whole node, and then the driver, and is started again. All must write
the same text. Times are of the whole command, after a run on a sample has stored the compiled programs.

python -m benchmarks.ray_nodes FILE [--lines N] [--no-kills] [flags of levt translate]
"""

import argparse
import contextlib
import itertools
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import psutil

from levt_jax.cli.on_ray import SHARD_LINES
from levt_jax.cluster.connection import private_nodes
from levt_jax.data.parallel_files import text_lines

NODE = {"num_cpus": 1, "object_store_memory": 1 << 30}


@contextlib.contextmanager
def on_cores(cores: Sequence[int]) -> Iterator[None]:
    """Processes that start inside the block keep to these cores, and so do their children."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


class Run:
    def __init__(self, source: Path, name: str, flags: Sequence[str]) -> None:
        self.output, self.messages = source.with_name(f"{name}.out"), source.with_name(f"{name}.log")
        command = [sys.executable, "-m", "levt_jax", "translate", source, "--output", self.output, *flags]
        with self.messages.open("wb") as messages:
            self.began, self.process = time.monotonic(), subprocess.Popen(command, stderr=messages)

    def seconds(self) -> float:
        if self.process.wait() not in (0, 1):
            raise SystemExit(self.messages.read_text()[-4000:])
        return time.monotonic() - self.began

    def shards(self) -> int:
        """Those in its journal."""
        with contextlib.suppress(FileNotFoundError):
            journal = self.output.with_name(f".{self.output.name}.levt-journal")
            return max(0, journal.read_bytes().count(b"\n") - 1)
        return 0

    def wait_for(self, shards: float) -> None:
        while self.shards() < shards:
            if self.process.poll() is not None:
                raise SystemExit(f"The run ended before its kill.\n{self.messages.read_text()[-2000:]}")
            time.sleep(0.2)

    def differing(self, expected: "Run") -> int:
        ours, theirs = (run.output.read_bytes().split(b"\n") for run in (self, expected))
        return sum(one != other for one, other in itertools.zip_longest(ours, theirs))


def workers() -> list[psutil.Process]:
    """Only those of the nodes that this script has started."""
    found = []
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if " ".join(process.cmdline()).startswith("ray::MapWorker"):
                found.append(process)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", type=Path, metavar="FILE", help="a sentence a line, gzipped or not")
    parser.add_argument("--lines", type=int, default=100_000)
    parser.add_argument("--no-kills", action="store_true")
    args, flags = parser.parse_known_args()
    lines = [f"{line}\n" for line in itertools.islice(text_lines(args.source), args.lines)]
    cores = (sorted(os.sched_getaffinity(0)) * 2)[:2]
    print(f"{len(lines):,} lines; the nodes are on cores {cores[0]} and {cores[1]}.", flush=True)

    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (source := folder / "corpus.txt").write_text("".join(lines))
        (sample := folder / "sample.txt").write_text("".join(lines[:: 1 + len(lines) // (2 * SHARD_LINES)]))
        cache = Path(os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", str(folder / "cache")))
        with on_cores(cores[1:]):
            Run(sample, "compiling", flags).seconds()
            programs = set(cache.glob("programs-*/*"))
            one_core = (alone := Run(source, "alone", flags)).seconds()
        print(f"One process on one core: {one_core:.0f} s, {len(lines) / one_core:.0f} lines/s.", flush=True)

        stack.enter_context(private_nodes())
        from ray.cluster_utils import Cluster

        stack.callback((cluster := Cluster()).shutdown)
        for core in cores:
            with on_cores([core]):
                node = cluster.add_node(**NODE)
        flags += ["--ray", cluster.address]
        with on_cores(cores):
            seconds = (spread := Run(source, "spread", flags)).seconds()
        differing = spread.differing(alone)
        print(
            f"Two nodes: {seconds:.0f} s, {one_core / seconds:.2f} times the speed; {differing} lines differ."
        )

        print(
            f"The two timed runs compiled {len(set(cache.glob('programs-*/*')) - programs)} programs.",
            flush=True,
        )

        if not args.no_kills:
            shards, run = len(lines) / SHARD_LINES, Run(source, "killed", flags)
            stack.callback(run.process.kill)
            run.wait_for(max(1, shards / 6))
            workers()[0].kill()
            print(f"A worker was killed after {(done := run.shards())} shards.", flush=True)
            run.wait_for(max(done + 1, shards / 3))
            cluster.remove_node(node, allow_graceful=False)
            print(f"A node was killed after {run.shards()} shards.", flush=True)
            while run.messages.read_text().count("a worker was lost") < 2 and run.process.poll() is None:
                time.sleep(0.2)
            run.wait_for(max(run.shards() + 1, shards / 2))
            run.process.kill()
            run.process.wait()
            print(f"The driver was killed after {run.shards()} shards.", flush=True)
            with on_cores(cores[1:]):
                cluster.add_node(**NODE)
            (run := Run(source, "killed", flags)).seconds()
            print(
                *re.findall("Going on after.*", run.messages.read_text()),
                f"{run.differing(alone)} lines differ.",
            )
            differing += run.differing(alone)
    raise SystemExit(int(differing > 0))


if __name__ == "__main__":
    main()
