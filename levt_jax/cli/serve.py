"""Serve DeepL's and LibreTranslate's APIs, and a page for translators.

Clients must give the key in LEVT_API_KEY, if that is set. Without it, only this machine is served.
"""

import argparse
import contextlib
import os
import re
import socket
from pathlib import Path

from levt_jax.cli.display import say
from levt_jax.cli.signals import Terminated, unwinding_on_signals
from levt_jax.errors import LevtError
from levt_jax.importers.named import model_folder
from levt_jax.machine import reuse_freed_memory
from levt_jax.storage.manifest import DEFAULT_MODEL


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--host", default="127.0.0.1", metavar="ADDRESS", help="any but loopback needs LEVT_API_KEY")
    add("--port", type=int, default=8000, metavar="N", help="by default 8000; 0 takes a free one")
    add(
        "--model",
        action="append",
        default=[],
        metavar="NAME|DIR",
        help=f"repeatable; a built-in name, a folder or hf:OWNER/NAME; by default {DEFAULT_MODEL}",
    )
    add(
        "--data",
        type=Path,
        metavar="DIR",
        help="for glossaries and documents; by default ~/.local/share/levt-jax",
    )


def run(args: argparse.Namespace) -> int:
    from levt_jax.server.access import is_loopback
    from levt_jax.server.app import create_server
    from levt_jax.server.database import open_database
    from levt_jax.server.logs import log_to_standard_error
    from levt_jax.server.service import Service

    key = _key()
    if key is None and not is_loopback(args.host):
        raise LevtError(
            f"--host '{args.host}' would let other machines in. Set LEVT_API_KEY to the key that they need."
        )
    with _bound(args.host, args.port) as listener, open_database(args.data or _default_data()) as database:
        folders = _model_folders(args.model or [DEFAULT_MODEL])
        reuse_freed_memory()
        from levt_jax.translator import Translator

        say(f"Warming up {', '.join(folders)}. The first start compiles for some minutes.")
        service = Service({name: Translator.load(folder) for name, folder in folders.items()}, database, key)
        service.directions.warm_up()
        log_to_standard_error()
        server = create_server(service)
        listener.listen()
        # Once it has answered the requests in flight, uvicorn raises the signal that stopped it again.
        with contextlib.suppress(Terminated), unwinding_on_signals():
            say(f"Serving on {_url(listener)}")
            server.run(sockets=[listener])
    return 0


def _key() -> str | None:
    key = os.environ.get("LEVT_API_KEY", "").strip()
    if not re.fullmatch("[ -~]*", key):
        raise LevtError("LEVT_API_KEY travels in a header, so it can hold only printable ASCII characters.")
    return key or None


def _default_data() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path("~/.local/share").expanduser()) / "levt-jax"


def _model_folders(models: list[str]) -> dict[str, Path]:
    """By the names that clients see, which do not show where a folder lies."""
    folders: dict[str, Path] = {}
    for model in dict.fromkeys(models):
        name = Path(model).resolve().name
        folders[f"{name}-{len(folders) + 1}" if name in folders else name] = model_folder(model)
    return folders


def _bound(host: str, port: int) -> socket.socket:
    """A socket that does not listen yet: a port in use is reported before the models load."""
    if not 0 <= port < 1 << 16:
        raise LevtError("--port must be from 0 to 65535.")
    # asyncio turns Nagle's algorithm off only on sockets that name their protocol. It delays answers.
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise LevtError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --host or --port."
        ) from None
    return listener


def _url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
