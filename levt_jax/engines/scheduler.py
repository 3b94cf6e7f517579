"""Turning the segments of any number of callers into batches, on a worker thread for each core."""

import collections
import itertools
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import NamedTuple

import jax

from levt_jax.engines.batches import Batch
from levt_jax.engines.protocol import Engine
from levt_jax.machine import usable_cores
from levt_jax.translation.options import Options
from levt_jax.translation.segments import Output, Segment

Outputs = dict[Segment, Output]

Retry = Callable[[Segment, Output], Segment | Output]
"""From a segment and its output, the changed segment to decode next, or else the output that stands."""


@dataclass(eq=False)
class _Job:
    """The segments of one `submit`.

    Attributes:
        number: Lower for older jobs.
        shapes: The rows and width of each batch that it has been in, by the batch's lane.
        running: How many batches with its segments are being decoded.
    """

    size: int
    options: Options
    retry: Retry
    number: int = field(default_factory=itertools.count().__next__)
    future: Future[Outputs] = field(default_factory=Future)
    outputs: Outputs = field(default_factory=dict)
    shapes: dict[object, set[tuple[int, int]]] = field(default_factory=lambda: collections.defaultdict(set))
    running: int = 0


class _Task(NamedTuple):
    """One attempt at one segment.

    Attributes:
        lane: Tasks with equal lanes may share a batch.
        original: The segment as it was submitted.
        earlier: The output of the attempt before.
    """

    job: _Job
    lane: object
    width: int
    segment: Segment
    original: Segment
    earlier: Output | None


class Scheduler:
    """Feeds one engine. Callers with equal options share batches.

    The smallest job and the oldest take turns, so that neither a short request nor a long one starves.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine, self._lock = engine, threading.Lock()
        self._waiting: list[_Task] = []
        self._idle_workers = _workers()
        self._oldest_is_next = False

    def submit(
        self, segments: Sequence[Segment], options: Options, retry: Retry = lambda segment, output: output
    ) -> Future[Outputs]:
        """Returns at once. Cancelling the future drops the segments that are not yet in a batch."""
        job = _Job(len(segments), options, retry)
        if not segments:
            job.future.set_result({})
        self._enqueue([self._task(job, segment, segment, None) for segment in segments])
        return job.future

    def _task(self, job: _Job, segment: Segment, original: Segment, earlier: Output | None) -> _Task:
        sizes = self._engine.sizes
        lane = (job.options, segment.constrained, job.size <= sizes.few)
        return _Task(job, lane, sizes.width_of(segment), segment, original, earlier)

    def _enqueue(self, tasks: list[_Task]) -> None:
        with self._lock:
            self._waiting += tasks
            for _ in range(min(self._idle_workers, len(tasks))):
                threading.Thread(target=self._work, name="levt-engine", daemon=False).start()
                self._idle_workers -= 1

    def _work(self) -> None:
        while taken := self._take():
            tasks, batch = taken
            try:
                self._finish(tasks, self._engine.decode(batch, tasks[0].job.options))
            except BaseException as error:  # It is raised again in every caller that waits for this batch.
                for job in {task.job for task in tasks}:
                    self._settle(job, error)
            with self._lock:
                for job in {task.job for task in tasks}:
                    job.running -= 1

    def _take(self) -> tuple[list[_Task], Batch] | None:
        """The next batch. With none to give, the calling worker counts as idle."""
        with self._lock:
            ended = {job for job in {task.job for task in self._waiting} if job.future.done()}
            self._waiting = [task for task in self._waiting if task.job not in ended]
            ready = [task for task in self._waiting if not (task.job.options.background and task.job.running)]
            if not ready:
                self._idle_workers += 1
                return None
            tasks, batch = self._next_batch(ready)
            taken = set(map(id, tasks))
            self._waiting = [task for task in self._waiting if id(task) not in taken]
            for job in {task.job for task in tasks}:
                job.shapes[tasks[0].lane].add((batch.rows, batch.width))
                job.running += 1
            return tasks, batch

    def _next_batch(self, ready: list[_Task]) -> tuple[list[_Task], Batch]:
        """Serves one job. Its further attempts come after its first ones, so that they fill batches."""
        sizes, jobs = self._engine.sizes, {task.job for task in ready}
        job = min(jobs, key=lambda job: (0 if self._oldest_is_next else job.size, job.number))
        self._oldest_is_next = job.number > min(other.number for other in jobs)
        own = (task for task in ready if task.job is job)
        first = min(own, key=lambda task: (task.earlier is not None, task.width))
        lane = [task for task in ready if task.lane == first.lane]
        shared = sizes.shared_widths(collections.Counter(task.width for task in lane))
        width = shared[first.width]
        tasks = [task for task in lane if shared[task.width] == width]
        rows = sizes.rows_for(len(tasks), width, job.options.batch_size)
        if first.earlier is not None:
            # A few further attempts are not worth a compilation, so they take a shape that has been used.
            roomy = [shape for shape in job.shapes[first.lane] if shape[0] >= rows and shape[1] >= width]
            rows, width = min(roomy, key=lambda shape: shape[::-1], default=(rows, width))
        batches = -(-len(tasks) // rows)
        tasks = sorted(tasks, key=lambda task: task.job is not job)[: -(-len(tasks) // batches)]
        return tasks, Batch([task.segment for task in tasks], rows, width, first.segment.constrained)

    def _finish(self, tasks: list[_Task], outputs: list[Output]) -> None:
        again = []
        for task, output in zip(tasks, outputs, strict=True):
            job, output = (
                task.job,
                output if task.earlier is None else output.after(task.earlier, task.segment),
            )
            try:
                verdict = output.redo or job.retry(task.segment, output)
                if isinstance(verdict, Segment):
                    again.append(self._task(job, verdict, task.original, output))
                else:
                    job.outputs[task.original] = verdict
            except Exception as error:  # It fails this caller alone.
                self._settle(job, error)
        self._enqueue(again)
        for job in {task.job for task in tasks}:
            if len(job.outputs) == job.size:
                self._settle(job, None)

    def _settle(self, job: _Job, error: BaseException | None) -> None:
        with self._lock:
            if job.future.done() or job.future.running() or not job.future.set_running_or_notify_cancel():
                return
        if error is None:
            job.future.set_result(job.outputs)
        else:
            job.future.set_exception(error)


def _workers() -> int:
    """On a CPU, each core works on a batch of its own."""
    if jax.default_backend() != "cpu":
        return 2  # One prepares arrays while the other waits for the device.
    return usable_cores()
