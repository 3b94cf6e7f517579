"""What runs on each device of a cluster: one `Translator`, which stays loaded from shard to shard."""

import dataclasses
import functools
import pickle
import socket
import threading
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from levt_jax import __version__
from levt_jax.errors import LevtError
from levt_jax.importers.named import model_folder
from levt_jax.machine import reuse_freed_memory
from levt_jax.storage.manifest import folder_digest
from levt_jax.translation.options import Options

if TYPE_CHECKING:
    from levt_jax.translator import Translator

ShardRow = dict[str, Any]
"""A batch of Ray Data. It has one row: the `key` of a shard, and its pickled `content`."""


@dataclass(frozen=True)
class NamedModel:
    """How another machine finds a model, and tells that it has found the same one."""

    name: str
    source: str | None
    target: str | None
    digest: str
    version: str = __version__

    @classmethod
    def of(cls, name: str, source: str | None = None, target: str | None = None) -> "NamedModel":
        """Each node has its own copy of a built-in or hub model. A folder has the same path on all."""
        folder = model_folder(name, source, target)
        is_named = name.startswith("hf:") or (name == folder.name and folder.is_absolute())
        return cls(name if is_named else str(folder.resolve()), source, target, folder_digest(folder))

    def found(self) -> str:
        """Its folder on this machine."""
        if self.version != __version__:
            raise LevtError(f"levt-jax is {__version__} there, and {self.version} here. Install the same.")
        folder = model_folder(self.name, self.source, self.target)
        if folder_digest(folder) != self.digest:
            raise LevtError(f"{self.name} is another model there. Copy it to every node, or share a disk.")
        return str(folder)


class ShardWorker:
    """Turns a shard's requests into its translations, or into the error that a user can fix.

    Raised, such an error would reach the user inside a traceback.
    """

    def __init__(self, model: NamedModel, others: dict[str, NamedModel], options: Options) -> None:
        self._model, self._others, self._options = model, others, options
        self._loading = threading.Lock()

    def __call__(self, batch: ShardRow) -> ShardRow:
        return {**batch, "content": [pickle.dumps(self._translated(one)) for one in batch["content"]]}

    def _translated(self, requests: bytes) -> object:
        try:
            with self._loading:
                translator, options = self._loaded
            return translator.submit(pickle.loads(requests), options).result()
        except LevtError as error:
            return LevtError(str(error))

    @functools.cached_property
    def _loaded(self) -> "tuple[Translator, Options]":
        try:
            folder = self._model.found()
            others: dict[str, Any] = {key: model.found() for key, model in self._others.items()}
        except LevtError as error:
            raise LevtError(f"On the node {socket.gethostname()}: {error}") from None
        reuse_freed_memory()
        from levt_jax.translator import Translator

        return Translator.load(folder), dataclasses.replace(self._options, **others)
