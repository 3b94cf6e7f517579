"""Joining a Ray cluster, or starting one that nothing outside this process can use and that calls nobody."""

import contextlib
import importlib.util
import logging
import os
import re
import secrets
import signal
import socket
import sys
import tempfile
from collections.abc import Iterator
from typing import Any

from levt_jax.errors import LevtError
from levt_jax.machine import usable_cores

LOCAL = "local"
"""Ray's name for a cluster that is started on this machine, whatever `RAY_ADDRESS` says."""

_HOST_AND_PORT = re.compile(r"\[?([\w.:-]+?)\]?:(\d{1,5})")
_LOOPBACK = re.compile(r"localhost|::1|127(\.\d+){3}")
_NO_REPORTS = {"RAY_USAGE_STATS_ENABLED": "0"}
_ON_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
"""Despite its name, this holds on Linux too. Otherwise Ray replaces even 127.0.0.1 with the address that
the machine would use to reach a public DNS server, and listens on every interface."""


def check_address(address: str) -> None:
    """Refuses a bad address, and an installation without Ray, before any work is done."""
    match = _HOST_AND_PORT.fullmatch(address)
    if address not in (LOCAL, "auto") and not (match and int(match[2]) < 1 << 16):
        raise LevtError(
            f"--ray takes the HOST:PORT of a cluster's head, `auto` or nothing, not '{address}'. "
            "If that is a file, name it before --ray."
        )
    if not importlib.util.find_spec("ray"):
        raise LevtError("--ray needs Ray. Install it with: pip install 'levt-jax[ray]'")


@contextlib.contextmanager
def connected(address: str) -> Iterator[None]:
    """Ray is ready inside the block. A cluster that was started for it ends with it, or with this process."""
    from unittest import mock  # Slow to import, and every `levt translate` loads this module.

    with contextlib.ExitStack() as stack:
        # Ray tells of dead workers on standard output, where the translations may be going.
        stack.enter_context(contextlib.redirect_stdout(sys.stderr))
        options: dict[str, Any] = {}
        if address == LOCAL:
            stack.enter_context(private_nodes())
            options["num_cpus"] = usable_cores()
        else:
            stack.enter_context(mock.patch.dict(os.environ, _NO_REPORTS | _reached(address)))
        import ray

        stack.callback(ray.shutdown)
        before = signal.getsignal(signal.SIGTERM)
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
        except (ConnectionError, RuntimeError, ray.exceptions.RayError) as error:
            raise LevtError(f"Ray could not be used at '{address}': {error}") from None
        finally:
            signal.signal(signal.SIGTERM, before)  # Ray's own would make the exit status 15.
        yield


@contextlib.contextmanager
def private_nodes() -> Iterator[None]:
    """Nodes that start inside the block listen on loopback, demand a new secret, and report nothing.

    Their sockets, logs and spilled text are in a folder that only this user can open. Enter the block before
    Ray is imported, which reads some of these settings only once.
    """
    from unittest import mock

    secret = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
    parent = os.environ.get("RAY_TMPDIR", "/tmp")  # `TMPDIR` may be too long for the path of a socket.
    with (
        tempfile.TemporaryDirectory(prefix="levt-", dir=parent, ignore_cleanup_errors=True) as folder,
        mock.patch.dict(os.environ, _NO_REPORTS | _ON_LOOPBACK | secret, RAY_TMPDIR=folder),
        mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        # Ray has no option to leave its API server out. Even with no dashboard and no usage reports, that
        # asks the metadata services of three clouds where it is running.
        mock.patch("ray._private.node.Node.start_api_server"),
    ):
        yield


def _reached(address: str) -> dict[str, str]:
    """The settings for a head that answers. Ray itself would try a wrong address for minutes."""
    if not (match := _HOST_AND_PORT.fullmatch(address)):
        return {}
    try:
        socket.create_connection((match[1], int(match[2])), timeout=10).close()
    except OSError as error:
        raise LevtError(f"No Ray cluster answers at {address}: {error.strerror or error}.") from None
    return _ON_LOOPBACK if _LOOPBACK.fullmatch(match[1]) else {}
