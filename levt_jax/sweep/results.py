"""What a finished job measured. A file in its folder holds that, and so marks the job as done."""

import dataclasses
import functools
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from levt_jax.config import INCIDENTAL_KEYS, Config, DataConfig
from levt_jax.errors import LevtError
from levt_jax.files import read_at_most, replacing_file
from levt_jax.schema import build, differences
from levt_jax.sweep.grid import Job
from levt_jax.sweep.inputs import Fingerprints, check_inputs, fingerprints

FILE = "result.json"
FORMAT_VERSION = 2
"""Version 1 has neither `inputs` nor `valid_loss`."""

_MAX_BYTES = 1 << 16
_NEW_DEFAULTS = [(1, "train.precision", "bfloat16", None)]
"""A format version, a key, and its default then and now. The user who left it out has changed nothing."""


@dataclass(frozen=True)
class Result:
    """The last value of each of these in the job's `metrics.jsonl`."""

    parameters: int
    step: int
    tokens: int
    flops: float
    minutes: float
    loss: float
    valid_bleu: float | None = None
    valid_loss: float | None = None


def record_result(job: Job, inputs: Fingerprints) -> None:
    """`inputs` are as they were when its training began."""
    metrics, last = job.folder / "metrics.jsonl", {}
    try:
        with metrics.open("rb") as lines:
            for line in lines:
                last.update(json.loads(line))
        names = [field.name for field in dataclasses.fields(Result)]
        result = build(Result, {name: last[name] for name in names if name in last})
    except (LevtError, OSError, ValueError, TypeError):
        raise LevtError(f"{metrics} is damaged. To run the job again, delete {job.folder}.") from None
    stored = {
        "format_version": FORMAT_VERSION,
        "result": dataclasses.asdict(result),
        "config": dataclasses.asdict(job.config),
        "inputs": inputs,
    }
    with replacing_file(job.folder / FILE) as stream:
        stream.write(json.dumps(stored, indent=2).encode() + b"\n")


def read_results(jobs: Sequence[Job]) -> list[Result | None]:
    """None for a job that has not finished. A result that another config or other data gave is refused."""
    read_once = functools.cache(fingerprints)
    return [_result(job, read_once) for job in jobs]


def _result(job: Job, inputs_of: Callable[[DataConfig, str | None], Fingerprints]) -> Result | None:
    path = job.folder / FILE
    if not path.exists():
        return None
    try:
        stored = json.loads(read_at_most(path, _MAX_BYTES, ""))
        newer = stored["format_version"] > FORMAT_VERSION
        if not newer:
            result, before = build(Result, stored["result"]), build(Config, stored["config"])
            inputs = dict(stored.get("inputs", {}))
    except (LevtError, ValueError, KeyError, TypeError, RecursionError):
        raise LevtError(f"{path} is damaged. Delete it; the job's training is kept.") from None
    if newer:
        raise LevtError(f"{path} has a format version newer than this levt-jax reads. Upgrade it.")
    for key, (old, new) in differences(before, job.config).items():
        if key not in INCIDENTAL_KEYS and (stored["format_version"], key, old, new) not in _NEW_DEFAULTS:
            raise LevtError(
                f"The job in {job.folder} finished with {key}={old}, not {new}. "
                "Restore the value, or use a new --workdir."
            )
    check_inputs(job, before, inputs, inputs_of(job.config.data, job.config.train.start_from))
    return result
