"""A model folder's weights: safetensors files with a checksum, in float32 or packed in int8."""

import re
import zlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import safetensors
import safetensors.numpy

from levt_jax.errors import LevtError
from levt_jax.models.int8 import quantize
from levt_jax.storage.manifest import find_folder

WEIGHTS, ENCODER = "weights.safetensors", "encoder.safetensors"

SHARED = "shared.txt"
"""It names the built-in model whose weights this one uses, and so does not store. See `_shared`."""

_SCALES, _CHECKSUM = "/scales", "/checksum"
_LEAST_PACKED = 1 << 12
"""Smaller arrays, such as the biases of relative positions, stay float32."""


def weight_files(
    arrays: Mapping[str, np.ndarray], tokenizer: str, *, packed: bool, sharing: str | None = None
) -> dict[str, bytes]:
    """By file name. `tokenizer` is its digest.

    Packed, a matrix is int8 with a scale for each row, as in decoding. The encoder gets a file of its own.
    """
    stored, shared = {}, _shared(sharing) if sharing else {}
    theirs = _unpacked(shared)
    for name, array in arrays.items():
        if name in theirs:
            if not np.array_equal(array, theirs[name]):
                raise LevtError(f"The weight {name} cannot be shared, since it differs from {sharing}'s.")
        elif packed and array.ndim == 2 and array.size >= _LEAST_PACKED and array.dtype == np.float32:
            stored[name], stored[name + _SCALES], _ = map(np.asarray, quantize(array))
        else:
            stored[name] = array
    stored[_CHECKSUM] = _checksum(stored | shared)  # A second note would be written in no fixed order.
    encoder = {name: stored.pop(name) for name in list(stored) if packed and name.startswith("encoder.")}
    files = {ENCODER: safetensors.numpy.save(encoder)} if encoder else {}
    if sharing:
        files[SHARED] = f"{sharing}\n".encode()
    return files | {WEIGHTS: safetensors.numpy.save(stored, {"tokenizer": tokenizer})}


def read_weights(folder: Path) -> tuple[dict[str, np.ndarray], str | None]:
    """The arrays, unpacked, and the digest of the tokenizer that they were saved with."""
    arrays, notes = _read(folder / WEIGHTS)
    if (folder / SHARED).exists():
        arrays |= _shared((folder / SHARED).read_text(encoding="utf-8", errors="replace").strip())
    elif not any(name.startswith("encoder.") for name in arrays):
        arrays |= _read(folder / ENCODER)[0]
    if _CHECKSUM in arrays and not np.array_equal(arrays.pop(_CHECKSUM), _checksum(arrays)):
        raise LevtError(f"The weights in {folder} are damaged: their checksum is wrong. Copy them again.")
    return _unpacked(arrays), notes.get("tokenizer")


def _shared(model: str) -> dict[str, np.ndarray]:
    """All of a packed autoregressive model, as it is stored. Its decoder becomes the proofreader."""
    folder = find_folder(model)
    arrays = _read(folder / WEIGHTS)[0] | _read(folder / ENCODER)[0]
    return {re.sub(r"^decoder", "proofreader", name): arrays[name] for name in arrays.keys() - {_CHECKSUM}}


def _unpacked(stored: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {
        name: array * stored[name + _SCALES][:, None] if name + _SCALES in stored else array
        for name, array in stored.items()
        if not name.endswith(_SCALES)
    }


def _read(path: Path) -> tuple[dict[str, np.ndarray], dict[str, str]]:
    try:
        with safetensors.safe_open(path, "numpy") as stored:
            return {name: stored.get_tensor(name) for name in stored.keys()}, stored.metadata() or {}  # noqa: SIM118
    except safetensors.SafetensorError as error:
        raise LevtError(f"{path} is truncated or damaged ({error}). Copy it again.") from None


def _checksum(arrays: Mapping[str, np.ndarray]) -> np.ndarray:
    checksum = 0
    for name in sorted(arrays):
        checksum = zlib.crc32(arrays[name].data, checksum)
    return np.array([checksum], np.uint32)
