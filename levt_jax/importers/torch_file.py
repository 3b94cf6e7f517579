"""What `torch.save` writes, read without PyTorch: the zip container, and the one used before version 1.6.

In both, a pickle describes each tensor as a strided view of a storage, and the storages lie outside it.
"""

import contextlib
import io
import math
import os
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from levt_jax.errors import LevtError
from levt_jax.importers.pickles import Record, read_pickle

MAX_PICKLE_BYTES = 16 << 20
MAX_DIMENSIONS = 8
MAX_VALUES_PER_BYTE = 4
"""Tensors may share a storage, so without this a small file could ask for any amount of memory."""

_LEGACY_MAGIC = 0x1950A86A20F9469CFC6C.to_bytes(10, "little")
_DTYPES = {
    "torch.DoubleStorage": "<f8",
    "torch.FloatStorage": "<f4",
    "torch.HalfStorage": "<f2",
    "torch.BFloat16Storage": "<u2",
    "torch.LongStorage": "<i8",
    "torch.IntStorage": "<i4",
    "torch.ShortStorage": "<i2",
    "torch.CharStorage": "i1",
    "torch.ByteStorage": "u1",
    "torch.BoolStorage": "?",
}
_DAMAGE = (ValueError, OverflowError, EOFError, OSError, RuntimeError, zipfile.BadZipFile, zlib.error)

_Container = tuple[Any, Callable[[str], bytes]]
"""The pickled value, and a function from a storage's key to its bytes."""


class TorchFile:
    """An open file. Storages are read on demand, so an optimiser's state costs nothing.

    Attributes:
        content: The saved value. Tensors and all other objects are inert `Record`s.
    """

    def __init__(self, path: Path, stream: BinaryIO) -> None:
        self._path = path
        start = stream.read(64)
        size = stream.seek(0, os.SEEK_END)
        self._budget = MAX_VALUES_PER_BYTE * size
        self._storages: dict[tuple[str, str], np.ndarray] = {}
        with self._reporting_damage():
            if start.startswith(b"PK\x03\x04"):
                self.content, self._read = _open_zip(stream, size)
            elif _LEGACY_MAGIC in start:
                self.content, self._read = _open_legacy(stream, size)
            elif start.startswith(b"version https://git-lfs"):
                raise LevtError(f"{path} is a Git LFS pointer. Fetch the checkpoint with `git lfs pull`.")
            elif not start:
                raise ValueError("it is empty")
            else:
                raise LevtError(f"{path} is not a PyTorch checkpoint. If it is an archive, unpack it first.")

    def array(self, tensor: Any) -> np.ndarray:
        """A tensor found in `content`, as a read-only array. bfloat16 becomes float32."""
        with self._reporting_damage():
            match tensor:
                case Record("torch._utils._rebuild_parameter", (inner, *_)):
                    tensor = inner
            match tensor:
                case Record(
                    "torch._utils._rebuild_tensor_v2" | "torch._utils._rebuild_tensor",
                    (reference, offset, tuple(shape), tuple(strides), *_),
                ):
                    return self._view(self._storage(*_storage_of(reference)), offset, shape, strides)
            raise ValueError("a weight is not a dense tensor")

    def _storage(self, kind: str, key: str) -> np.ndarray:
        if (kind, key) not in self._storages:
            values = np.frombuffer(self._read(key), _DTYPES[kind])
            self._spend(len(values))
            if kind == "torch.BFloat16Storage":
                values = (values.astype(np.uint32) << 16).view(np.float32)
            self._storages[kind, key] = values
        return self._storages[kind, key]

    def _view(self, storage: np.ndarray, offset: int, shape: tuple, strides: tuple) -> np.ndarray:
        numbers = (offset, *shape, *strides)
        if len(shape) > MAX_DIMENSIONS or not all(type(n) is int and 0 <= n < 1 << 40 for n in numbers):
            raise ValueError("a tensor has an impossible shape")
        last = offset + sum((length - 1) * stride for length, stride in zip(shape, strides, strict=True))
        if last >= len(storage) or 0 in shape:
            raise ValueError("a tensor lies outside its storage")
        self._spend(math.prod(shape))
        byte_strides = [stride * storage.itemsize for stride in strides]
        return np.lib.stride_tricks.as_strided(storage[offset:], shape, byte_strides, writeable=False)

    def _spend(self, values: int) -> None:
        self._budget -= values
        if self._budget < 0:
            raise ValueError("its tensors hold far more values than the file has bytes")

    @contextlib.contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as error:
            raise LevtError(f"{self._path} is truncated or damaged ({error}). Copy it again.") from None


@contextlib.contextmanager
def open_torch_file(path: Path) -> Iterator[TorchFile]:
    if not path.is_file():
        raise LevtError(f"{path} is not a file. Name a checkpoint, such as checkpoint_best.pt.")
    try:
        stream = path.open("rb")
    except OSError as error:
        raise LevtError(f"Cannot read {path}: {error.strerror}.") from None
    with stream:
        yield TorchFile(path, stream)


def _storage_of(reference: Any) -> tuple[str, str]:
    """The type and key in a persistent id. The old container adds a view, unused since PyTorch 0.4."""
    match reference:
        case ("storage", Record(kind), str(key), _, _) | ("storage", Record(kind), str(key), _, _, None):
            if kind in _DTYPES:
                return kind, key
    raise ValueError("a storage is of an unknown kind")


def _open_zip(stream: BinaryIO, size: int) -> _Container:
    """A folder with `data.pkl`, and `data/KEY` for each storage."""
    try:
        archive = zipfile.ZipFile(stream)
    except zipfile.BadZipFile:
        raise ValueError("the index at its end is missing") from None
    entries = {entry.filename.partition("/")[2]: entry for entry in archive.infolist()}

    def read(name: str, limit: int = size) -> bytes:
        if name not in entries:
            raise ValueError(f"it has no {name[:40]!r}; if it is an archive of a checkpoint, unpack it")
        entry = entries[name]
        if entry.compress_type != zipfile.ZIP_STORED:
            raise ValueError("it is compressed, which PyTorch never does")
        if max(entry.file_size, entry.compress_size) > min(limit, size):
            raise ValueError(f"its {name[:40]!r} is over {min(limit, size)} bytes")
        return archive.read(entry)

    if "byteorder" in entries and read("byteorder") != b"little":
        raise ValueError("it is not little-endian")
    content = read_pickle(io.BytesIO(read("data.pkl", MAX_PICKLE_BYTES))).value
    return content, lambda key: read(f"data/{key}")


def _open_legacy(stream: BinaryIO, size: int) -> _Container:
    """Five pickles, the last listing the storages; then each storage after its count of values."""
    stream.seek(0)
    head = io.BytesIO(stream.read(MAX_PICKLE_BYTES))
    _magic, _version, _system, content, keys = (read_pickle(head) for _ in range(5))
    if not isinstance(keys.value, list):
        raise ValueError("it has no list of storages")
    kinds = {key: kind for kind, key in map(_storage_of, content.references)}
    places: dict[str, tuple[int, int]] = {}
    end = head.tell()
    for key in keys.value:
        if not isinstance(key, str) or key not in kinds:
            raise ValueError("it lists a storage that nothing uses")
        stream.seek(end)
        (count,) = struct.unpack("<Q", stream.read(8).ljust(8, b"\0"))
        places[key] = (end + 8, count * np.dtype(_DTYPES[kinds[key]]).itemsize)
        if (end := sum(places[key])) > size:
            raise ValueError(f"it has {size} bytes, and needs at least {end}")
    if places.keys() != kinds.keys():
        raise ValueError("a storage is missing")

    def read(key: str) -> bytes:
        start, length = places.get(key, (0, 0))
        stream.seek(start)
        return stream.read(length)

    return content.value, read
