"""Google Cloud Storage, through fsspec. The package reads local copies of objects, and uploads whole files.

Only checkpoints do not pass through here: each process of a job has Orbax write its own share to the bucket.
"""

import contextlib
import fcntl
import hashlib
import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from levt_jax.errors import LevtError
from levt_jax.files import cache_folder, replacing_folder

_SCHEME = "gs://"


def is_in_bucket(name: str | Path) -> bool:
    return isinstance(name, str) and name.startswith(_SCHEME)


def local_path(name: str | Path) -> Path:
    """Refuses an address, which as a path would name a local folder such as `gs:`."""
    if scheme := re.match(r"([a-z][a-z0-9]+):/", str(name)):
        raise LevtError(
            f"{scheme[1]}://{str(name)[scheme.end() :].lstrip('/')} is not a local path. Only gs:// "
            "addresses are supported: as a model, and for the corpus and the folder of train and adapt."
        )
    return Path(name)


def listing(address: str) -> dict[str, str]:
    """The objects whose addresses begin with this one: the rest of each address, and the object's version."""
    start = address.removeprefix(_SCHEME)
    bucket, _, prefix = start.partition("/")
    with _storage("read", address) as storage:
        found = storage.find(bucket, prefix=prefix, detail=True)
    return {
        name.removeprefix(start): f"{details.get('generation')}-{details['size']}"
        for name, details in found.items()
        # An object may have any name. Those that are no path, as a folder's marker is not, are passed over.
        if name.startswith(start) and not {"", ".", ".."} & set(name.split("/"))
    }


def download(files: Mapping[str, Path]) -> None:
    """From each address to its path."""
    for address, path in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with _storage("read", address) as storage:
            storage.get_file(address, str(path))


def upload(path: Path, address: str) -> None:
    """A reader sees the earlier object or the new one, and never a part."""
    with _storage("write", address) as storage, path.open("rb") as source:
        # `put_file` sends a small file as a MIME part, in which a server may take a last CR for framing.
        with storage.open(address, "wb", autocommit=False, consistency="size") as stream:
            shutil.copyfileobj(source, stream, 1 << 24)
        stream.commit()


def move(address: str, destination: str) -> None:
    with _storage("move", address) as storage:
        storage.cp_file(address, destination)
        storage.rm_file(address)


def cached_copy(address: str, wanted: Callable[[str], bool]) -> Path:
    """The local path that stands for `address`. Objects are downloaded again only if one has changed.

    Args:
        wanted: Chooses the objects by what follows `address` in theirs, such as ``, `.en` or `/config.json`.
    """
    address = address.rstrip("/")
    versions = {rest: version for rest, version in sorted(listing(address).items()) if wanted(rest)}
    if not versions:
        raise LevtError(f"There is nothing to read at {address}. Check the address.")
    name, root = address.removeprefix(_SCHEME), cache_folder() / "objects"
    home = root / _digest([address, *versions])
    current = home / _digest(versions)
    root.mkdir(mode=0o700, parents=True, exist_ok=True)  # Who may read the bucket is not known here.
    with home.with_suffix(".lock").open("wb") as turn:
        with contextlib.suppress(OSError):  # Some network file systems have no locks.
            fcntl.flock(turn, fcntl.LOCK_EX)
        if not all((current / f"{name}{rest}").is_file() for rest in versions):
            shutil.rmtree(home, ignore_errors=True)
            with replacing_folder(current) as partial:
                download({address + rest: partial / f"{name}{rest}" for rest in versions})
                for rest in versions:  # What is made from a file is as private as the file.
                    (partial / f"{name}{rest}").chmod(0o600)
    return current / name


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


@contextlib.contextmanager
def _storage(verb: str, address: str) -> Iterator[Any]:
    # Otherwise gcsfs looks into where it runs and who calls it, and reports that with each request.
    os.environ.setdefault("GCSFS_NO_TELEMETRY", "1")
    try:
        import fsspec

        yield fsspec.filesystem("gcs", use_listings_cache=False)
    except FileNotFoundError:
        raise LevtError(f"Cannot {verb} {address}: it, or its bucket, does not exist.") from None
    except Exception as error:  # Those of gcsfs, its HTTP client and Google's credentials share no base.
        raise LevtError(f"Cannot {verb} {address}: {str(error)[:300] or type(error).__name__}") from None
