"""Taking steps. The host stays one ahead of the devices: it makes the next input while they work."""

import contextlib
import dataclasses
import itertools
import math
import signal
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

import jax
import numpy as np
from jaxtyping import ArrayLike, Float

from levt_jax.config import TrainConfig
from levt_jax.data.batching import Batches
from levt_jax.errors import LevtError
from levt_jax.mesh import by_rows
from levt_jax.storage.checkpoint import Position
from levt_jax.training.hosts import largest
from levt_jax.training.optimizer import learning_rate, progress
from levt_jax.training.step import Stepper, StepTotals, TrainState


class _Queued(NamedTuple):
    step: int
    finished: int
    """The steps whose time the poll includes."""
    tallies: list[StepTotals]
    poll: Float[ArrayLike, " 2"]


class _Stopwatch:
    def __init__(self, seconds: float = 0.0) -> None:
        self.seconds = seconds

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.seconds += time.perf_counter() - started


class Trainer:
    """A run's state and position.

    Processes must agree on the learning rate and the last step, but each has its own clock and its own
    signals. So they poll each other along with every step, and decide by the latest poll alone.
    """

    def __init__(
        self, stepper: Stepper, batches: Batches, config: TrainConfig, state: TrainState, at: Position
    ) -> None:
        self.state, self.at = state, at
        self._stepper, self._config, self._per_epoch = stepper, config, batches.per_epoch
        part = (jax.process_index(), jax.process_count())
        self._batches = batches.starting_at(at.step * config.accumulation, part=part)
        self._clock, self._signalled = _Stopwatch(at.seconds), False
        self._agreed_seconds, self.stopped = at.seconds, False
        self._agreed_steps = self._finished = at.step
        self._reported, self._input_clock, self._lr = at, _Stopwatch(), 0.0
        self._tallies: list[StepTotals] = []

    @property
    def share(self) -> float:
        """By the clock it counts the next step too, so that a run ends before its minutes do."""
        projected = self._agreed_seconds * (self.at.step + 1) / max(1, self._agreed_steps)
        return progress(self._config, self.at.step, projected)

    @property
    def over(self) -> bool:
        return self.stopped or self.share >= 1

    @contextlib.contextmanager
    def stopping_at_sigterm(self) -> Iterator[None]:
        def note(*_: object) -> None:
            self._signalled = True

        previous = signal.signal(signal.SIGTERM, note)
        try:
            yield
        finally:
            signal.signal(signal.SIGTERM, previous)

    def advance(self, until: int, show: Callable[[float, str], None]) -> int:
        """Trains to step `until` or the run's end, and returns that step. Every loss has been checked."""
        running = self._queue()
        while self.at.step < until and not self.over:
            running, previous = self._queue(), running
            self._finish(previous, show)
        self._finish(running, show)
        with self._clock.running():
            jax.block_until_ready(self.state)
        self.at = dataclasses.replace(self.at, seconds=self._clock.seconds)
        self._agree(self._poll(), self.at.step)
        return self.at.step

    def report(self) -> dict[str, float]:
        """Totals for the run, and means since the last report."""
        before, now, tallies = self._reported, self.at, self._tallies
        seconds, input_seconds = now.seconds - before.seconds, self._input_clock.seconds
        self._reported, self._tallies, self._input_clock = now, [], _Stopwatch()
        mean = jax.tree.map(lambda *values: float(np.mean(values, dtype=float)), *tallies)
        return {
            "minutes": round(now.seconds / 60, 3),
            "epochs": round(now.step * self._config.accumulation / self._per_epoch, 3),
            "tokens": now.tokens,
            "flops": now.flops,
            "parameters": self._stepper.parameters,
            "loss": sum(mean.losses.values()),
            **{f"{name}_loss": loss for name, loss in mean.losses.items()},
            "lr": self._lr,
            "tokens_per_second": round((now.tokens - before.tokens) / seconds),
            "flops_per_second": round((now.flops - before.flops) / seconds),
            "padding_share": round(mean.padding_share, 4),
            "input_share": round(input_seconds / seconds, 4),
        }

    def _queue(self) -> _Queued:
        step, rows = self.at.step, by_rows(self._stepper.mesh)
        with self._clock.running(), self._input_clock.running():
            own_rows = list(itertools.islice(self._batches, self._config.accumulation))
            batches = jax.make_array_from_process_local_data(rows, own_rows)
        flops = sum(map(self._stepper.prepare, batches))
        self._lr = learning_rate(self._config, step, self._agreed_seconds)
        with self._clock.running(), jax.profiler.StepTraceAnnotation("train", step_num=step):
            self.state, tallies = self._stepper(self.state, batches, step, self._lr)
            poll = self._poll()
        self.at = dataclasses.replace(self.at, step=step + 1, flops=self.at.flops + flops)
        return _Queued(step + 1, self._finished, tallies, poll)

    def _finish(self, queued: _Queued, show: Callable[[float, str], None]) -> None:
        with self._clock.running():
            tallies = jax.device_get(queued.tallies)
            self._agree(queued.poll, queued.finished)
            self._finished = queued.step
            loss = sum(float(loss) for tally in tallies for loss in tally.losses.values()) / len(tallies)
            if not math.isfinite(loss):
                raise LevtError(
                    f"The loss is not finite at step {queued.step}. Lower 'train.lr' and run again."
                )
            self._tallies += tallies
            tokens = sum(int(tally.tokens) for tally in tallies)
            self.at = dataclasses.replace(self.at, tokens=self.at.tokens + tokens)
            show(self.share, f"step {queued.step}, loss {loss:.2f}")

    def _poll(self) -> Float[ArrayLike, " 2"]:
        return largest(self._stepper.mesh, np.array([self._clock.seconds, self._signalled]))

    def _agree(self, poll: Float[ArrayLike, " 2"], steps: int) -> None:
        self._agreed_steps = steps
        seconds, signalled = np.asarray(poll)
        self._agreed_seconds, self.stopped = float(seconds), bool(signalled)
