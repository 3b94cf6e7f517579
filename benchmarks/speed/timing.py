"""Clocks for functions and for whole processes."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

Key, T = TypeVar("Key"), TypeVar("T")
Row = tuple[str, str, str]
"""A measure, its result, and the figures behind that."""


class Finished(NamedTuple):
    output: str
    seconds: float
    cpu_seconds: float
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


def warm(task: Callable[[], T]) -> tuple[T, float]:
    """The result and the time of the task's first run that loads no program."""
    from levt_jax.engines.jit import programs_loaded

    while True:
        loaded, started = programs_loaded(), time.perf_counter()
        result = task()
        if programs_loaded() == loaded:
            return result, time.perf_counter() - started


def in_turns(tasks: Mapping[Key, Callable[[], T]]) -> dict[Key, tuple[T, float]]:
    """For long tasks: each one's result, and its mean time over two warm runs in opposite orders."""
    first = {name: warm(task) for name, task in tasks.items()}
    second = {name: seconds(tasks[name]) for name in reversed(list(tasks))}
    return {name: (result, (taken + second[name]) / 2) for name, (result, taken) in first.items()}


def matrix_products(dtype: str = "float32") -> tuple[Callable[[], object], float]:
    """A task that multiplies large matrices on one device, and its number of operations."""
    import jax

    size, count = 1024 if jax.default_backend() == "cpu" else 8192, 10
    matrix = jax.random.normal(jax.random.key(0), (size, size), dtype)
    product = jax.jit(lambda a: jax.numpy.matmul(a, a, precision="highest" if dtype == "float32" else None))
    return lambda: jax.block_until_ready([product(matrix) for _ in range(count)]), count * 2.0 * size**3


def matrix_rate(dtype: str) -> float:
    """The FLOP/s of those products."""
    products, operations = matrix_products(dtype)
    return operations / interleaved({"": products}, repeats=5)[""]


def run(command: Sequence[object], *, cores: int | None = None, **options: Any) -> Finished:
    """Runs a process to its end, on at most `cores` cores. The options are those of `Popen`."""

    def confine() -> None:
        if cores and hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-cores:])

    with (
        tempfile.TemporaryFile("w+") as out,
        tempfile.TemporaryFile() as err,
    ):
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            preexec_fn=confine,
            **options,
        )
        _, status, usage = os.wait4(process.pid, 0)
        taken, process.returncode = time.perf_counter() - started, status
        out.seek(0)
        err.seek(0)
        if status:
            raise SystemExit(f"{process.args} failed:\n{err.read().decode()[-2000:]}")
        return Finished(out.read(), taken, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
