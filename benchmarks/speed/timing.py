"""Clocks for functions and for whole processes."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeVar

Key = TypeVar("Key")
Row = tuple[str, str, str]
"""A measure, its result and its target."""


class Finished(NamedTuple):
    output: str
    seconds: float
    peak_memory: int


def interleaved(tasks: Mapping[Key, Callable[[], object]], repeats: int) -> dict[Key, float]:
    """Each task's best time, after one run to warm up. They take turns, so drift affects all alike."""
    times: dict[Key, list[float]] = {name: [] for name in tasks}
    for _ in range(repeats + 1):
        for name, task in tasks.items():
            times[name].append(seconds(task))
    return {name: min(taken[1:]) for name, taken in times.items()}


def seconds(task: Callable[[], object]) -> float:
    started = time.perf_counter()
    task()
    return time.perf_counter() - started


def matrix_products() -> tuple[Callable[[], object], float]:
    """A task that multiplies large float32 matrices, and its number of operations."""
    import jax

    size, count = (1024, 10) if jax.default_backend() == "cpu" else (8192, 10)
    matrix = jax.random.normal(jax.random.key(0), (size, size))
    product = jax.jit(lambda a: jax.numpy.matmul(a, a, precision="highest"))
    return lambda: [product(matrix).block_until_ready() for _ in range(count)], count * 2.0 * size**3


def run(command: Sequence[object], *, cores: int | None = None, given: str = "") -> Finished:
    """Runs a process to its end, on at most `cores` cores."""

    def confine() -> None:
        if cores and hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-cores:])

    with (
        tempfile.TemporaryFile("w+") as stdin,
        tempfile.TemporaryFile("w+") as out,
        tempfile.TemporaryFile() as err,
    ):
        stdin.write(given)
        stdin.seek(0)
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdin=stdin, stdout=out, stderr=err, preexec_fn=confine
        )
        _, status, usage = os.wait4(process.pid, 0)
        taken, process.returncode = time.perf_counter() - started, status
        out.seek(0)
        err.seek(0)
        if status:
            raise SystemExit(f"{process.args} failed:\n{err.read().decode()[-2000:]}")
        return Finished(out.read(), taken, usage.ru_maxrss)
