"""The processes of one job. The first leads: it alone writes the tokenizer, the metrics and the model."""

import atexit
import contextlib
import os
from collections.abc import Iterator, Sequence

import jax
import jax.numpy as jnp
import numpy as np
import orbax.checkpoint as ocp
from jax.sharding import Mesh
from jaxtyping import ArrayLike, Float

from levt_jax.errors import LevtError
from levt_jax.mesh import by_rows, replicated
from levt_jax.storage.compiled import use_compilation_cache

_PATIENCE_MS = 24 * 3600 * 1000
"""Tokenising may take hours. A dead process is noticed by its missing heartbeat, not by this."""


@contextlib.contextmanager
def joined(coordinator: str, process: Sequence[int] | None) -> Iterator[None]:
    """Connects as process `(index, count)`; or, without one, as Slurm, Open MPI or the TPU runtime says."""
    jax.config.update("jax_enable_preemption_service", False)  # It would take SIGTERM for itself.
    try:
        if process is None:
            jax.distributed.initialize()
        else:
            jax.distributed.initialize(
                coordinator,
                process_id=process[0],
                num_processes=process[1],
                cluster_detection_method="deactivate",
                coordinator_bind_address=coordinator,  # The default is every interface.
            )
    except (ValueError, RuntimeError) as error:
        raise LevtError(
            f"Cannot join the job ({error}). Give --coordinator HOST:PORT and --process INDEX COUNT."
        ) from None
    try:
        yield
    except BaseException:
        atexit.register(os._exit, 2)  # JAX's own exit would wait minutes for the other processes.
        raise


def set_up_compilation_cache() -> None:
    """One process uses the usual cache. Several use none, unless the user has chosen a folder for it.

    JAX writes the cache from process 0 alone, and the usual folder is in each host's own home. After a resume
    only the first host would skip compiling, and the others would wait for its share of the GPU autotuning.
    """
    if jax.process_count() == 1 or jax.config.values["jax_compilation_cache_dir"] is not None:
        use_compilation_cache()
    else:
        # Naming no folder is not enough, since the leader's validation would name the usual one.
        jax.config.update("jax_enable_compilation_cache", False)


def is_leader() -> bool:
    return jax.process_index() == 0


def wait_for_all(name: str) -> None:
    """A barrier that leaves the devices alone, since their collectives give up too soon."""
    ocp.multihost.get_barrier_sync_fn()(key=name, timeout_ms=_PATIENCE_MS)


@contextlib.contextmanager
def leader_first(name: str) -> Iterator[None]:
    """The others enter the block when the leader has left it, and so find the files that it wrote."""
    if not is_leader():
        wait_for_all(name)
    yield
    if is_leader():
        wait_for_all(name)


def largest(mesh: Mesh, values: Float[np.ndarray, " values"]) -> Float[ArrayLike, " values"]:
    """Each value's maximum over the processes. It is queued on the devices, so only reading it waits."""
    if not mesh.is_multi_process:
        return values
    rows = np.tile(values.astype(np.float32), (len(mesh.local_devices), 1))
    maximum = jax.jit(jnp.max, static_argnums=1, out_shardings=replicated(mesh))
    return maximum(jax.make_array_from_process_local_data(by_rows(mesh), rows), 0)
