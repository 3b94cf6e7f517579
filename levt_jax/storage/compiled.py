"""Keeping compiled programs on disk, so that only a machine's first run traces and compiles them."""

import contextlib
import functools
import hashlib
import os
import pickle
import platform
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import flax
import jax
from jax.experimental import serialize_executable

from levt_jax.errors import LevtError
from levt_jax.files import cache_folder, replacing_file
from levt_jax.machine import instruction_sets

_PACKAGE = Path(__file__).parent.parent
_DIGEST_BYTES = 32


def use_compilation_cache() -> None:
    """Turns on JAX's persistent cache, unless the program has already chosen a folder for it."""
    if jax.config.values["jax_compilation_cache_dir"] is not None:
        return
    try:
        folder = cache_folder()
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return  # Without a cache everything still works, after compiling.
    jax.config.update("jax_compilation_cache_dir", str(folder))


def stored_program(
    description: str, devices: Sequence[jax.Device], compile_it: Callable[[], jax.stages.Compiled]
) -> jax.stages.Compiled:
    """The program from disk; or, if it is missing or damaged there, compiled and stored.

    JAX's own cache finds a program by its text, so it must first be traced again, which takes seconds. This
    finds it by a `description`, which has to tell it from every other that this package's code can make.
    """
    if not jax.config.values["jax_enable_compilation_cache"]:
        return compile_it()
    name = hashlib.sha256(f"{_environment()}{devices}{description}".encode()).hexdigest()
    with contextlib.suppress(OSError, RuntimeError):
        content = _path(name).read_bytes()
        if hashlib.sha256(content[_DIGEST_BYTES:]).digest() == content[:_DIGEST_BYTES]:
            binary, inputs, outputs = pickle.loads(content[_DIGEST_BYTES:])
            return serialize_executable.deserialize_and_load(
                binary, inputs, outputs, execution_devices=devices
            )
    program = compile_it()
    # Without a cache, as on a full or read-only disk, everything still works.
    with contextlib.suppress(OSError, RuntimeError, LevtError):
        content = pickle.dumps(serialize_executable.serialize(program))
        _path(name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing_file(_path(name)) as stream:
            stream.write(hashlib.sha256(content).digest() + content)
    return program


def _path(name: str) -> Path:
    chosen = jax.config.values["jax_compilation_cache_dir"]
    return (Path(chosen) if chosen and "://" not in chosen else cache_folder()) / "programs" / name


@functools.cache
def _environment() -> str:
    """All else that decides a program: our code, the libraries, their settings and the processor."""
    code = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(_PACKAGE.rglob("*.py")))).hexdigest()
    device = jax.local_devices()[0]
    versions = (sys.version, jax.__version__, jax.lib.__version__, flax.__version__)
    settings = {name: value for name, value in jax.config.values.items() if "cache" not in name}
    flags = [os.environ.get(name) for name in ("XLA_FLAGS", "LIBTPU_INIT_ARGS")]
    processor = (platform.machine(), sorted(instruction_sets()))  # Machines may share a home folder.
    return repr(
        (code, versions, settings, flags, device.client.platform_version, device.device_kind, processor)
    )
