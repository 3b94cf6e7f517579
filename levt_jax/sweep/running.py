"""Each job trains in a process of its own, so it starts with free devices and its crash ends no other."""

import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from types import FrameType

from levt_jax.errors import LevtError
from levt_jax.sweep.grid import Job
from levt_jax.sweep.inputs import fingerprints
from levt_jax.sweep.results import read_results, record_result

TRAIN = (sys.executable, "-m", "levt_jax", "train")


class SweepStopped(Exception):
    """The sweep got SIGTERM. Its job has had the signal too, and has ended."""


def run_jobs(jobs: Sequence[Job], say: Callable[[str], None]) -> list[Job]:
    """Trains or resumes, in turn, the jobs that have not finished. Returns those that failed."""
    failed = []
    for job in [job for job, result in zip(jobs, read_results(jobs), strict=True) if result is None]:
        say(f"Job {job.index}: {' '.join(f'{key}={value}' for key, value in job.settings.items())}")
        try:
            inputs = fingerprints(job.config.data, job.config.train.start_from)
            if status := _train(job):
                raise LevtError(f"levt train ended with status {status}.")
            record_result(job, inputs)
        except LevtError as error:
            say(f"Job {job.index} failed: {error}")
            failed.append(job)
    return failed


def _train(job: Job) -> int:
    command = [*TRAIN, str(job.recipe.absolute()), f"--workdir={job.folder}", *job.overrides]
    terminated = False
    with subprocess.Popen(command) as process:

        def pass_on(number: int, _: FrameType | None) -> None:
            nonlocal terminated
            terminated = True
            process.send_signal(number)

        before = signal.signal(signal.SIGTERM, pass_on)
        try:
            status = process.wait()
        finally:
            signal.signal(signal.SIGTERM, before)
    if terminated:
        raise SweepStopped
    return status
