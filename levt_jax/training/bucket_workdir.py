"""A run's folder in a bucket. Each process works on a temporary copy of the few files that it needs."""

import contextlib
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from levt_jax.errors import LevtError
from levt_jax.object_storage import download, is_in_bucket, listing, local_path, move, upload
from levt_jax.storage import manifest
from levt_jax.training.workdir import Workdir

_FETCHED = re.compile(
    r"\.lock|config\.yaml|metrics\.jsonl|sentencepiece\.model|characters\.txt|(corpus|adapt)/.+"
)
_WHOLE_CHECKPOINT = re.compile(r"\d+/commit_success\.txt")
"""A bucket cannot rename a folder, so Orbax marks a whole checkpoint with this file."""


@contextlib.contextmanager
def open_workdir(name: str) -> Iterator[Workdir]:
    """From a path or a `gs://` address."""
    if not is_in_bucket(name):
        yield Workdir(local_path(name))
        return
    if not re.fullmatch(r"gs://[^/]+(/(?!\.\.?(/|$))[^/*?\[]+)+/*", name):
        raise LevtError(f"Cannot keep a run in {name}. Give an address such as gs://BUCKET/FOLDER.")
    with tempfile.TemporaryDirectory(prefix="levt-") as folder:
        workdir = BucketWorkdir(name.rstrip("/"), Path(folder))
        workdir.fetch()
        yield workdir


class BucketWorkdir(Workdir):
    def __init__(self, address: str, folder: Path) -> None:
        super().__init__(folder)
        self.name, self.checkpoints = address, f"{address}/checkpoints"
        self._fetched: dict[Path, str] = {}
        self._same_as_stored: dict[Path, tuple[int, int]] = {}

    def fetch(self) -> None:
        versions = {
            self.folder / name: version
            for name, version in listing(f"{self.name}/").items()
            if _FETCHED.fullmatch(name)
        }
        changed = [path for path, version in versions.items() if self._fetched.get(path) != version]
        download({self.place(path): path for path in changed})
        self._fetched = versions
        self._same_as_stored |= {path: _stamp(path) for path in changed}

    def store(self, *paths: Path) -> None:
        files = [file for path in paths for file in (path, *sorted(path.rglob("*"))) if file.is_file()]
        # A model folder is one only when it has this file, so a job that is killed here leaves none.
        for file in sorted(files, key=lambda file: file.name == manifest.FILE):
            if self._same_as_stored.get(file) != (stamp := _stamp(file)):
                upload(file, self.place(file))
                self._same_as_stored[file] = stamp

    def names(self) -> set[str]:
        return {name.partition("/")[0] for name in listing(f"{self.name}/") if not name.startswith(".")}

    def holds(self, path: Path) -> bool:
        return any(rest[:1] in ("", "/") for rest in listing(self.place(path)))

    def has_model(self) -> bool:
        return self.holds(self.model / manifest.FILE)

    def _rename(self, folder: Path, to: Path) -> None:
        old, new = f"{self.place(folder)}/", f"{self.place(to)}/"
        for name in sorted(listing(old), key=lambda name: name != manifest.FILE):
            move(old + name, new + name)

    def _has_checkpoint(self) -> bool:
        return any(map(_WHOLE_CHECKPOINT.fullmatch, listing(f"{self.checkpoints}/")))


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
