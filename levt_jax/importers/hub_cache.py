"""Models from the hub, imported once and kept in the user's cache.

hub-1/OWNER/NAME/description/   its config and tokenizer, which say offline what pairs it knows
hub-1/OWNER/NAME/en-fr/         an ordinary model folder for each pair that has been used
"""

import contextlib
import fcntl
import re
from collections.abc import Iterator
from pathlib import Path

import safetensors

from levt_jax.errors import LevtError
from levt_jax.files import cache_folder, replacing_folder
from levt_jax.importers.directions import Direction, choose_direction
from levt_jax.importers.hub import Checkpoint, naming
from levt_jax.importers.named import NoSuchPair
from levt_jax.storage.manifest import FILE, hub_name
from levt_jax.text.hub_pieces import FILES
from levt_jax.text.languages import primary

_LAYOUT = "hub-1"
"""The number changes whenever what an earlier release has imported must not be used."""

_NAME = re.compile(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}", re.ASCII)
"""No part begins with a dot, so none leads out of the cache."""

_DESCRIPTION = "description"


def imported_folder(name: str, source: str | None, target: str | None) -> Path:
    """The model folder for `OWNER/NAME` and a pair. Once that exists, no host is asked anything."""
    if not _NAME.fullmatch(name):
        example = hub_name(name) or "google-t5/t5-small"
        raise LevtError(f"'hf:{name}' must have the form hf:OWNER/NAME, such as hf:{example}.")
    home = cache_folder() / _LAYOUT / name
    try:
        with naming(f"Cannot use hf:{name}"):
            return _kept(home, source, target) or _fetched(name, home, source, target)
    except NoSuchPair as error:
        if source or target:
            raise
        raise NoSuchPair(
            f"{error} Where there are no such flags, give them to `levt import hf` and use its folder."
        ) from None


def _fetched(name: str, home: Path, source: str | None, target: str | None) -> Path:
    checkpoint = Checkpoint.on_hub(name)
    direction = choose_direction(checkpoint, source, target)
    folder = _folder(home, direction)
    with _in_turn(home):
        if kept := _kept(home, source, target):
            return kept  # Another process was first.
        if not _is_complete(folder):
            _import(checkpoint, direction, folder)
        with replacing_folder(home / _DESCRIPTION) as partial:
            checkpoint.copy_description(partial)
    return folder


def _kept(home: Path, source: str | None, target: str | None) -> Path | None:
    try:
        folder = _folder(home, choose_direction(Checkpoint(home / _DESCRIPTION), source, target))
    except NoSuchPair:
        raise
    except LevtError:
        return None  # The description is missing or damaged, and will be fetched.
    return folder if _is_complete(folder) else None


def _folder(home: Path, direction: Direction) -> Path:
    """Regions share their language's folder, unless the model has a tag for them, such as `>>pt_BR<<`."""
    label = re.fullmatch(r">>(.+)<<|<2(.+)>", direction.prompt)
    parts = (primary(direction.source), label[1] or label[2] if label else primary(direction.target))
    for part in parts:
        if not re.fullmatch(r"[\w-]{1,30}", part):
            raise NoSuchPair(f"{part!r} is not a language. Give a code such as fr")
    return home / "-".join(parts)


def _is_complete(folder: Path) -> bool:
    """A folder is written whole, but a cleaner of caches may delete a file, and a power cut shorten one."""
    try:
        with safetensors.safe_open(folder / "weights.safetensors", "numpy"):
            return all((folder / name).stat().st_size for name in (FILE, *FILES))
    except (OSError, safetensors.SafetensorError):
        return False


def _import(checkpoint: Checkpoint, direction: Direction, folder: Path) -> None:
    from levt_jax.importers.hf import imported
    from levt_jax.storage.bundle import save_bundle

    general = Direction(primary(direction.source), primary(direction.target), direction.prompt)
    save_bundle(imported(checkpoint, general), folder)


@contextlib.contextmanager
def _in_turn(home: Path) -> Iterator[None]:
    """Waits until no other process or thread is importing this model."""
    try:
        home.mkdir(parents=True, exist_ok=True)
        stream = (home / ".lock").open("wb")
    except OSError as error:
        raise LevtError(
            f"{home} cannot be written ({error.strerror}). Set XDG_CACHE_HOME to a folder that can"
        ) from None
    with stream:
        with contextlib.suppress(OSError):  # Some network file systems have no locks.
            fcntl.flock(stream, fcntl.LOCK_EX)
        yield
