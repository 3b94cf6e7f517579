"""The files of a Hugging Face model, in a folder or on the hub. Nothing in them is run."""

import contextlib
import json
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

import ml_dtypes  # noqa: F401  Gives NumPy the bfloat16 that many checkpoints are stored in.
import numpy as np
import safetensors
import safetensors.numpy

from levt_jax.errors import LevtError
from levt_jax.importers.torch_file import open_torch_file

_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_KINDS = ("t5", "marian")
_TOKENIZER_FILES = ("spiece.model", "source.spm", "target.spm", "vocab.json", "tokenizer_config.json")
_WEIGHT_FILES = ("model*.safetensors", "pytorch_model*.bin")


@contextlib.contextmanager
def naming(subject: str) -> Iterator[None]:
    """Makes sentences of a checkpoint's errors, which are clauses such as "it has no config.json"."""
    try:
        yield
    except LevtError as error:
        clause = str(error).rstrip(".")
        raise type(error)(f"{subject}: {clause}{'' if clause.endswith('?') else '.'}") from None


class Checkpoint:
    """A T5 or Marian model as transformers saves it. From the hub, its weights are fetched last."""

    def __init__(self, folder: Path, hub_name: str | None = None) -> None:
        self._folder, self._hub_name = folder, hub_name
        self.config = self.json("config.json")
        if (kind := self.setting("model_type")) not in _KINDS:
            raise LevtError(f"its model_type is {kind!r}, and only {', '.join(_KINDS)} can be imported")
        self._fetch(*_TOKENIZER_FILES)

    @classmethod
    def on_hub(cls, name: str) -> Self:
        return cls(_download(name, ["config.json"]), name)

    def copy_description(self, folder: Path) -> None:
        """Copies all that an import reads but the weights."""
        for name in ("config.json", *_TOKENIZER_FILES):
            if self.has(name):
                shutil.copyfile(self._folder / name, folder / name)

    def has(self, name: str) -> bool:
        return (self._folder / name).is_file()

    def setting(self, key: str, default: Any = None) -> Any:
        value = self.config.get(key)
        if value is None and default is None:
            raise LevtError(f"its config.json lacks '{key}'")
        return default if value is None else value

    def read(self, name: str) -> bytes:
        try:
            return (self._folder / name).read_bytes()
        except FileNotFoundError:
            raise LevtError(
                f"it has no {name}. Save both model and tokenizer with `save_pretrained`"
            ) from None

    def json(self, name: str) -> dict[str, Any]:
        try:
            values = json.loads(self.read(name))
        except (ValueError, RecursionError) as error:
            raise LevtError(f"its {name} is truncated or not JSON ({error})") from None
        if not isinstance(values, dict):
            raise LevtError(f"its {name} does not hold keys and values")
        return values

    def tensors(self) -> "Tensors":
        """From the safetensors files if there are any, so that the same weights are not fetched twice."""
        for pattern, read in zip(_WEIGHT_FILES, (_read_safetensors, _read_torch), strict=True):
            self._fetch(pattern)
            if shards := sorted(self._folder.glob(pattern)):
                return Tensors({name: array for shard in shards for name, array in read(shard).items()})
        raise LevtError("it has neither model.safetensors nor pytorch_model.bin")

    def _fetch(self, *patterns: str) -> None:
        if self._hub_name is not None:
            self._folder = _download(self._hub_name, list(patterns))


class Tensors(dict[str, np.ndarray]):
    """A checkpoint's arrays, by their names in transformers."""

    def __missing__(self, name: str) -> np.ndarray:
        raise LevtError(f"it lacks the weight {name}")

    def renamed(self, modules: Mapping[str, str]) -> dict[str, np.ndarray]:
        """The weights of linear layers and norms, given their module's name here and there."""
        weights = {}
        for ours, theirs in modules.items():
            weights[f"{ours}.{'scale' if ours.endswith('norm') else 'kernel'}"] = self[f"{theirs}.weight"]
            if f"{theirs}.bias" in self:
                weights[f"{ours}.bias"] = self[f"{theirs}.bias"]
        return weights


def _download(name: str, patterns: list[str]) -> Path:
    if not _NAME.fullmatch(name):
        raise LevtError("it is neither a folder nor a name on the hub, such as google-t5/t5-small")
    import huggingface_hub

    try:
        return Path(huggingface_hub.snapshot_download(name, allow_patterns=patterns))
    except Exception as error:  # The hub's errors and those of its HTTP client have no common base.
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise LevtError(
            f"it is not a folder, and the hub did not supply it ({reason}). Check the name and the connection"
        ) from None


def _read_safetensors(path: Path) -> dict[str, np.ndarray]:
    try:
        arrays = safetensors.numpy.load_file(path)
    except (safetensors.SafetensorError, TypeError) as error:
        raise LevtError(f"its {path.name} is truncated or damaged ({error}). Fetch it again") from None
    return {name: array.astype(np.float32, copy=False) for name, array in arrays.items()}


def _read_torch(path: Path) -> dict[str, np.ndarray]:
    with open_torch_file(path) as file:
        if not isinstance(file.content, dict):
            raise LevtError(f"its {path.name} is not a state dict")
        return {name: file.array(tensor).astype(np.float32) for name, tensor in file.content.items()}
