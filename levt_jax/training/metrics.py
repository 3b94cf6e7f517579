"""A run's figures, as lines of JSON and as TensorBoard scalars. Both are flushed as they are written."""

import json
import math
import os
import time
from pathlib import Path

from levt_jax.files import replacing_file
from levt_jax.training import events


class Metrics:
    """Opening them drops the records after `step`, which will be run again, and any that a crash damaged."""

    def __init__(self, path: Path, tensorboard: Path, step: int) -> None:
        self._path = path
        lines = path.read_bytes().splitlines(keepends=True) if path.exists() else []
        with replacing_file(path) as stream:
            stream.writelines(line for line in lines if _step(line) <= step)
        tensorboard.mkdir(exist_ok=True)
        self._events = tensorboard / f"events.out.tfevents.{time.time_ns()}"
        self._append(events.opening_records(time.time(), step + 1))

    def log(self, step: int, **figures: float) -> None:
        with self._path.open("a") as stream:
            stream.write(json.dumps({"step": step, **figures}) + "\n")
        self._append(events.scalars_record(time.time(), step, figures))

    def _append(self, records: bytes) -> None:
        with self._events.open("ab") as stream:
            stream.write(records)
            stream.flush()
            os.fsync(stream.fileno())


def _step(line: bytes) -> float:
    """Infinite for a line that is not a whole record."""
    try:
        return float(json.loads(line)["step"]) if line.endswith(b"\n") else math.inf
    except (ValueError, LookupError, TypeError):
        return math.inf
