"""Telling whether a finished job read the text, and started from the model, that a command now names."""

import contextlib

from levt_jax.config import Config, DataConfig
from levt_jax.data.sources import open_pairs
from levt_jax.errors import LevtError
from levt_jax.importers.named import model_folder
from levt_jax.schema import differences
from levt_jax.storage.manifest import folder_digest
from levt_jax.sweep.grid import Job

Fingerprints = dict[str, str]
"""By the key that names each input. One that cannot be read has none."""

_NAMED_BY = {
    "data.train": ("data.train", "data.tfds"),
    "data.valid": ("data.valid", "data.tfds"),
    "train.start_from": ("train.start_from",),
}


def fingerprints(data: DataConfig, start_from: str | None) -> Fingerprints:
    """They change with the content, but not when it moves. What is wrong with it is training's to say."""
    found = {}
    with contextlib.suppress(LevtError, OSError):
        for key, pairs in zip(("data.train", "data.valid"), open_pairs(data), strict=True):
            if pairs is not None:
                found[key] = f"{len(pairs)} pairs with the checksum {pairs.fingerprint():08x}"
    with contextlib.suppress(LevtError, OSError):
        if start_from:
            found["train.start_from"] = (
                f"a model with the digest {folder_digest(model_folder(start_from))[:12]}"
            )
    return found


def check_inputs(job: Job, before: Config, then: Fingerprints, now: Fingerprints) -> None:
    """Where either fingerprint is missing, as once a corpus has been deleted, the names must agree."""
    renamed, changes = differences(before, job.config), []
    for key, names in _NAMED_BY.items():
        if key not in then or key not in now:
            changes += [
                f"{name}={renamed[name][0]}, not {renamed[name][1]}" for name in names if name in renamed
            ]
        elif then[key] != now[key]:
            changes.append(f"another {key}: {then[key]}, not {now[key]}")
    if changes:
        raise LevtError(
            f"The job in {job.folder} finished with {', and with '.join(dict.fromkeys(changes))}. "
            "Restore that, or use a new --workdir."
        )
