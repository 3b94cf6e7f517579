"""A run's folder: its resolved config, tokenizer, metrics, checkpoints and final model."""

import contextlib
import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from levt_jax.config import INCIDENTAL_KEYS, Config, config_text, load_config
from levt_jax.errors import LevtError
from levt_jax.files import lock, replacing_file
from levt_jax.schema import differences
from levt_jax.storage import manifest
from levt_jax.text import sentencepieces
from levt_jax.text.sentencepieces import SentencePieces

_HEADER = b"# Resolved by levt train.\n"
_MAY_CHANGE = {
    *INCIDENTAL_KEYS,  # Files may move; their content is checked against the checkpoint.
    *("mesh.devices", "mesh.shard_weights", "train.remat", "train.precision"),
    *("train.steps", "train.minutes", "train.epochs", "train.lr", "train.validation_pairs"),
}
_STEP_SIZE = {"train.batch_tokens", "train.accumulation"}
"""These may change if their product does not, so that a run can move to devices with less memory."""


class Workdir:
    """On a file system. Whoever writes into `folder` then calls `store`, for the sake of `BucketWorkdir`.

    Attributes:
        name: What the user calls it.
    """

    def __init__(self, folder: Path) -> None:
        self.name, self.folder, self.model = str(folder), folder, folder / "model"
        self.checkpoints: Path | str = folder / "checkpoints"
        self.metrics, self.tensorboard = folder / "metrics.jsonl", folder / "tensorboard"
        self.corpus, self.curve = folder / "corpus", folder / "curve.svg"
        self._config, self._lock = folder / "config.yaml", folder / ".lock"

    def fetch(self) -> None:
        """Brings into `folder` what other processes have stored."""

    def store(self, *paths: Path) -> None:
        """Makes these files and folders of `folder` outlive the process."""

    def place(self, path: Path) -> str:
        """Where the user finds a path of `folder`."""
        return f"{self.name}/{path.relative_to(self.folder)}"

    def names(self) -> set[str]:
        """Of its files and folders, but for hidden ones."""
        if self.folder.is_file():
            raise LevtError(f"{self.name} is a file. Name a folder.")
        return {path.name for path in self.folder.glob("[!.]*")}

    def holds(self, path: Path) -> bool:
        return path.exists()

    def has_model(self) -> bool:
        return self.model.exists()

    @contextlib.contextmanager
    def claimed(self, config: Config) -> Iterator[None]:
        """Locks the folder for one job, if any run in it can go on with this config.

        The lock file holds the config meanwhile, for the job's other processes.
        """
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            self._check(config)
            # On NFS, a lock on the folder itself would hold for this host alone.
            handle = os.open(self._lock, os.O_WRONLY | os.O_CREAT, 0o666)
        except OSError as error:
            raise LevtError(f"Cannot use {self.name} as a --workdir: {error.strerror}.") from None
        try:
            lock(handle, f"Another job is training in {self.name}. Use a new --workdir.")
            os.ftruncate(handle, os.write(handle, config_text(config).encode()))
            os.fsync(handle)
            self.store(self._lock)
            if not self._has_checkpoint():
                self.record(config)
            try:
                yield
            finally:
                os.ftruncate(handle, 0)
        finally:
            os.close(handle)

    def record(self, config: Config) -> None:
        """Writes `config.yaml`. A resumed run does so only once it is sure to take steps with this config."""
        with replacing_file(self._config) as stream:
            stream.write(_HEADER + config_text(config).encode())
        self.store(self._config)

    def set_model_aside(self, step: int) -> str | None:
        """An earlier job's model may have been edited since, so it is renamed and never replaced."""
        if not self.holds(self.model):
            return None
        names = (self.folder / f"model-before-{step}{'+' * more}" for more in itertools.count())
        self._rename(self.model, aside := next(name for name in names if not self.holds(name)))
        return self.place(aside)

    def tokenizer(self, pairs: Iterable[tuple[str, str]], size: int) -> SentencePieces:
        """The run's tokenizer, learned now unless a checkpoint depends on it."""
        if self._has_checkpoint():
            return SentencePieces.load(self.folder)
        tokenizer = SentencePieces.train(itertools.chain.from_iterable(pairs), size)
        with replacing_file(self.folder / sentencepieces.FILE) as stream:
            stream.write(tokenizer.files()[sentencepieces.FILE])
        self.store(self.folder / sentencepieces.FILE)
        return tokenizer

    def characters(self, find: Callable[[], str]) -> str:
        """Those that the run adds to its start's vocabulary. Found now, unless there is a checkpoint."""
        path = self.folder / "characters.txt"
        if self._has_checkpoint():
            return path.read_text("utf-8") if path.exists() else ""
        with replacing_file(path) as stream:
            stream.write((found := find()).encode())
        self.store(path)
        return found

    def follow(self, config: Config) -> None:
        """For a job's other processes, which must have the config of the first."""
        self.fetch()
        if not self._lock.is_file() or self._lock.read_text("utf-8") != config_text(config):
            raise LevtError(
                f"The job in {self.name} has another config than this process. Give all the same recipe, "
                "and a --workdir in a bucket or on a file system that they share."
            )

    def _rename(self, folder: Path, to: Path) -> None:
        folder.rename(to)

    def _has_checkpoint(self) -> bool:
        return any(path.name.isdecimal() for path in Path(self.checkpoints).glob("*"))

    def _check(self, config: Config) -> None:
        if not self._has_checkpoint():
            ours = self._config.is_file() and self._config.read_bytes().startswith(_HEADER)
            taken = (self._config, self.metrics, self.corpus, self.curve, self.folder / sentencepieces.FILE)
            for path in (self.model, self.folder / manifest.FILE, *(() if ours else taken)):
                if self.holds(path):
                    raise LevtError(
                        f"{self.place(path)} belongs to no run that can be resumed. Use a new --workdir."
                    )
            return
        before = load_config(self._config)
        allowed = _MAY_CHANGE | _STEP_SIZE if _step_tokens(before) == _step_tokens(config) else _MAY_CHANGE
        for key, (old, new) in sorted(differences(before, config).items()):
            if key not in allowed:
                raise LevtError(
                    f"The run in {self.name} has {key}={old}, so it cannot go on with {new}. "
                    "Restore the value, or use a new --workdir."
                )


def _step_tokens(config: Config) -> int:
    return config.train.batch_tokens * config.train.accumulation
