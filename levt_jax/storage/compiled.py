"""Keeping compiled programs on disk, so that only a machine's first run pays for them."""

import jax

from levt_jax.files import cache_folder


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
