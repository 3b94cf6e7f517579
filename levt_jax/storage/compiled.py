"""Keeping compiled programs on disk, so that only a machine's first run traces and compiles them."""

import contextlib
import errno
import hashlib
import os
import pickle
import platform
import sys
import time
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path

import flax
import jax
from jax.experimental import serialize_executable

from levt_jax.errors import LevtError
from levt_jax.files import cache_folder, replacing_file
from levt_jax.machine import instruction_sets
from levt_jax.storage.cache_faults import handle_cache_warnings, report_unwritten

_SOURCES = sorted(Path(__file__).parents[1].rglob("*.py"))
_CODE = hashlib.sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest()
_KEPT_SECONDS = 30 * 24 * 3600
"""A program that no run has loaded for so long is deleted."""

_DIGEST_BYTES = 32


def use_compilation_cache() -> None:
    """Turns on JAX's persistent cache, unless the program has already chosen a folder for it."""
    handle_cache_warnings()
    if jax.config.values["jax_compilation_cache_dir"] is not None:
        return
    try:
        folder = cache_folder()
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return  # Without a cache everything still works, after compiling.
    jax.config.update("jax_compilation_cache_dir", str(folder))


def stored_program(
    description: str, devices: Sequence[jax.Device], function: Callable, arguments: tuple, options: dict
) -> jax.stages.Compiled:
    """`function` for such `arguments` from disk; or, if it is missing or damaged there, compiled and stored.

    JAX's own cache finds a program by its text, so it must first be traced again, which takes seconds. This
    finds it by a `description`, which has to tell it from every other that this package's code can make.
    """
    if not jax.config.values["jax_enable_compilation_cache"]:
        return jax.jit(function).lower(*arguments).compile(options)
    handle_cache_warnings()
    name = hashlib.sha256(f"{_environment()}{devices}{description}{options}".encode()).hexdigest()
    # Without a cache, as on a full or read-only disk, everything still works.
    with contextlib.suppress(OSError, RuntimeError):
        content = (path := _folder() / name).read_bytes()
        if hashlib.sha256(content[_DIGEST_BYTES:]).digest() == content[:_DIGEST_BYTES]:
            binary, inputs, outputs = pickle.loads(content[_DIGEST_BYTES:])
            with contextlib.suppress(OSError):
                path.touch()
            return serialize_executable.deserialize_and_load(
                binary, inputs, outputs, execution_devices=devices
            )

    def renamed(*arguments: object) -> object:
        return function(*arguments)

    # A program that came from JAX's cache is serialised without its kernels. A new name rules that out.
    renamed.__name__ = f"levt_{uuid.uuid4().hex}"
    program = jax.jit(renamed).lower(*arguments).compile(options)
    with contextlib.suppress(OSError, RuntimeError, LevtError):
        content = pickle.dumps(serialize_executable.serialize(program))
        _store(_folder() / name, hashlib.sha256(content).digest() + content)
        for old in _folder().iterdir():
            if old.stat().st_mtime < time.time() - _KEPT_SECONDS:
                old.unlink()
    return program


def _store(path: Path, content: bytes) -> None:
    """A read-only cache is somebody's choice, but a full disk is news."""
    try:
        with replacing_file(path) as stream:
            stream.write(content)
    except (OSError, LevtError) as error:
        cause = error if isinstance(error, OSError) else error.__cause__
        if isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            report_unwritten(path, str(cause.strerror))


def _folder() -> Path:
    """The user's own, even in a shared cache, since loading a program runs its code."""
    chosen = jax.config.values["jax_compilation_cache_dir"]
    folder = (Path(chosen) if chosen and "://" not in chosen else cache_folder()) / f"programs-{os.getuid()}"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.stat().st_uid != os.getuid():
        raise PermissionError(folder)
    return folder


def _environment() -> str:
    """All else that decides a program: our code, the libraries, their settings and the processor."""
    device = jax.local_devices()[0]
    versions = (_CODE, sys.version, jax.__version__, jax.lib.__version__, flax.__version__)
    settings = {name: value for name, value in jax.config.values.items() if "cache" not in name}
    flags = [os.environ.get(name) for name in ("XLA_FLAGS", "LIBTPU_INIT_ARGS")]
    processor = (platform.machine(), sorted(instruction_sets()))  # Machines may share a home folder.
    return repr((versions, settings, flags, device.client.platform_version, device.device_kind, processor))
