"""Built-in models that ship as changes to a model on the hub, which is fetched on first use.

Such a folder has the usual `config.json`, then `base.json` and `changes.npz`. No user's folder is like that.
"""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import jax
import numpy as np

from levt_jax.errors import LevtError
from levt_jax.importers.conversion import kept_weights, with_begin_symbol
from levt_jax.importers.hf import import_hf
from levt_jax.importers.named import model_folder
from levt_jax.models.families import make_model
from levt_jax.storage.bundle import Bundle, assign_weights, load_bundle, named_weights
from levt_jax.storage.manifest import read_manifest

BASE, CHANGES = "base.json", "changes.npz"

_LEVELS = 31
"""A change to a matrix is rounded to so many steps each way, in units of its row's greatest."""

Arrays = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Base:
    """The content of `base.json`. `files` gives each one's SHA-256."""

    name: str
    revision: str
    files: dict[str, str]


def open_model(model: str | Path) -> Bundle:
    """From a built-in name or a model folder."""
    folder = model_folder(model)
    if not (folder / CHANGES).is_file():
        return load_bundle(folder)
    manifest, base = read_manifest(folder), Base(**json.loads((folder / BASE).read_bytes()))
    start = import_hf(str(fetched(base, folder.name)), manifest.source, manifest.target)
    tokenizer = with_begin_symbol(start.tokenizer)
    derived = make_model(manifest.model, tokenizer)
    with np.load(folder / CHANGES) as stored:
        assign_weights(derived, applied(stored, kept_weights(start, manifest.model)))
    return Bundle(manifest, tokenizer, jax.device_put(derived))


def changes(trained: Bundle, start: Bundle) -> dict[str, np.ndarray]:
    """What `changes.npz` holds, in forms that compress well. Frozen weights are left out."""
    kept = kept_weights(start, trained.manifest.model)
    found: dict[str, np.ndarray] = {}
    for name, variable in named_weights(trained.model).items():
        array = np.asarray(variable[...])
        if name in kept and np.array_equal(array, kept[name]):
            continue
        if name.endswith("kernel"):
            change = array - kept.get(name, 0)
            unit = np.abs(change).max(axis=1, keepdims=True).clip(min=1e-12) / _LEVELS
            found |= {f"{name}/steps": np.rint(change / unit).astype(np.int8), f"{name}/unit": unit}
        elif name.endswith("keys"):
            found[f"{name}/gaps"] = np.diff(array, prepend=array.dtype.type(0))
        else:
            found[f"{name}/whole"] = array
    return found


def applied(changes: Arrays, kept: Arrays) -> dict[str, np.ndarray]:
    """The inverse of `changes`, but for its rounding."""
    weights = dict(kept)
    for entry in changes:
        name, form = entry.split("/")
        if form == "steps":
            weights[name] = kept.get(name, 0) + changes[entry] * changes[f"{name}/unit"]
        elif form == "gaps":
            weights[name] = changes[entry].cumsum()
        elif form == "whole":
            weights[name] = changes[entry]
    return weights


def fetched(base: Base, wanted_by: str) -> Path:
    """The folder of the base's files: one that the user has filled, or else the hub's cache."""
    data = Path(os.environ.get("XDG_DATA_HOME") or Path("~/.local/share").expanduser())
    folder = data / "levt-jax" / base.name.replace("/", "--")
    if not all((folder / name).is_file() for name in base.files):
        folder = _downloaded(base, wanted_by, folder)
    for name, digest in base.files.items():
        with (folder / name).open("rb") as stream:
            if hashlib.file_digest(stream, "sha256").hexdigest() != digest:
                raise LevtError(
                    f"{(folder / name).resolve()} is damaged, or not {name} of {base.name} at revision "
                    f"{base.revision}, which {wanted_by} needs. Delete it and run again."
                )
    return folder


def _downloaded(base: Base, wanted_by: str, by_hand: Path) -> Path:
    import huggingface_hub as hub

    try:
        # Given a commit, the hub's client answers from its cache without using the network.
        paths = [hub.hf_hub_download(base.name, name, revision=base.revision) for name in base.files]
    except Exception as error:  # The hub's errors and those of its HTTP client have no common base.
        addresses = "".join(
            f"\n  {hub.hf_hub_url(base.name, name, revision=base.revision)}" for name in base.files
        )
        raise LevtError(
            f"{wanted_by} is built on {base.name}, which could not be fetched ({type(error).__name__}). "
            f"Check the connection, or put these files in {by_hand}:{addresses}"
        ) from None
    return Path(paths[0]).parent
