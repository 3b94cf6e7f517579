"""The files of a Hugging Face model, in a folder or on the hub. Nothing in them is run."""

import contextlib
import errno
import json
import re
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self

import ml_dtypes  # noqa: F401  Gives NumPy the bfloat16 that many checkpoints are stored in.
import numpy as np
import safetensors
import safetensors.numpy

from levt_jax.errors import LevtError
from levt_jax.importers.torch_file import open_torch_file
from levt_jax.text.tokenizer import Symbols

_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_FILE_NAME = re.compile(r"\w[\w.-]*")
_KINDS = ("t5", "mt5", "marian")
_NO_TRANSLATOR = re.compile(r"\w*(EncoderModel|Classification|QuestionAnswering|CausalLM)")
_SMALL_FILES = (
    *("config.json", "generation_config.json", "tokenizer_config.json", "added_tokens.json"),
    *("spiece.model", "source.spm", "target.spm", "vocab.json"),
)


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
        if other := _NO_TRANSLATOR.search(str(self.config.get("architectures"))):
            raise LevtError(f"it is a {other[0]}, which does not translate")
        if self.config.get("quantization_config"):
            raise LevtError("its weights are quantised. Use the model that they were made from")
        self._fetch(*_SMALL_FILES)
        if kind != "marian" and not self.has("spiece.model"):
            self._fetch("tokenizer.json")

    @classmethod
    def on_hub(cls, name: str) -> Self:
        return cls(_download(name, ["config.json"]), name)

    def copy_description(self, folder: Path) -> None:
        """Copies all that an import reads but the weights."""
        for name in (*_SMALL_FILES, "tokenizer.json"):
            if self.has(name):
                shutil.copyfile(self._folder / name, folder / name)

    def has(self, name: str) -> bool:
        return (self._folder / name).is_file()

    def setting(self, key: str, default: Any = None) -> Any:
        value = self.config.get(key)
        if value is None and default is None:
            raise LevtError(f"its config.json lacks '{key}'")
        return default if value is None else value

    def count(self, key: str) -> int:
        if type(value := self.setting(key)) is not int:
            raise LevtError(f"the '{key}' in its config.json is not a whole number")
        return value

    def symbols(self, unknown: int, *, pad: int | None, end: int) -> Symbols:
        """The ids of its special tokens, given those that its family has by default."""
        generation = self.json("generation_config.json") if self.has("generation_config.json") else {}

        def token(name: str, default: int | None) -> int:
            own = generation.get(f"{name}_token_id")
            value = self.setting(f"{name}_token_id", default if own is None else own)
            return value[0] if isinstance(value, list) and len(value) == 1 else value

        pad = token("pad", pad)
        return Symbols(pad, token("decoder_start", pad), token("eos", end), unknown)

    def read(self, name: str) -> bytes:
        try:
            return (self._folder / name).read_bytes()
        except FileNotFoundError:
            raise LevtError(
                f"it has no {name}. Save both model and tokenizer with `save_pretrained`"
            ) from None
        except OSError as error:
            raise LevtError(f"its {name} cannot be read ({error.strerror})") from None

    def json(self, name: str) -> dict[str, Any]:
        try:
            values = json.loads(self.read(name))
        except (ValueError, RecursionError) as error:
            raise LevtError(f"its {name} is truncated or not JSON ({error})") from None
        if not isinstance(values, dict):
            raise LevtError(f"its {name} does not hold keys and values")
        return values

    def tensors(self) -> "Tensors":
        """From the first kind of file that it has, in transformers' order. No other is fetched or read."""
        for name, read in (("model.safetensors", _read_safetensors), ("pytorch_model.bin", _read_torch)):
            self._fetch(name, index := f"{name}.index.json")
            if self.has(name):
                return Tensors(read(self._folder / name))
            if self.has(index):
                return self._sharded(index, read)
        raise LevtError("it has neither model.safetensors nor pytorch_model.bin")

    def _sharded(self, index: str, read: Callable[[Path], dict[str, np.ndarray]]) -> "Tensors":
        places = self.json(index).get("weight_map")
        if not isinstance(places, dict) or not all(
            isinstance(shard, str) and _FILE_NAME.fullmatch(shard) for shard in places.values()
        ):
            raise LevtError(f"its {index} does not give the name of a file beside it for each weight")
        shards, tensors = sorted(set(places.values())), Tensors()
        self._fetch(*shards)
        for shard in shards:
            if not self.has(shard):
                raise LevtError(f"it has no {shard}, which its {index} lists")
            arrays = read(self._folder / shard)
            tensors |= {name: array for name, array in arrays.items() if places.get(name) == shard}
        return tensors

    def _fetch(self, *names: str) -> None:
        if self._hub_name is not None:
            # The hub names the folder after its commit, so all files are of one version of the model.
            _download(self._hub_name, list(names), revision=self._folder.name)


class Tensors(dict[str, np.ndarray]):
    """A checkpoint's arrays, by their names in transformers."""

    def __missing__(self, name: str) -> np.ndarray:
        raise LevtError(f"it lacks the weight {name}")

    def any_of(self, *names: str) -> np.ndarray:
        """Of the names of a tied matrix, a safetensors file keeps any one."""
        return self[next((name for name in names if name in self), names[0])]

    def renamed(self, modules: Mapping[str, str]) -> dict[str, np.ndarray]:
        """The weights of linear layers and norms, given their module's name here and there."""
        weights = {}
        for ours, theirs in modules.items():
            weights[f"{ours}.{'scale' if ours.endswith('norm') else 'kernel'}"] = self[f"{theirs}.weight"]
            if f"{theirs}.bias" in self:
                weights[f"{ours}.bias"] = self[f"{theirs}.bias"]
        return weights


def _download(name: str, files: list[str], revision: str | None = None) -> Path:
    if not _NAME.fullmatch(name):
        raise LevtError("it is neither a folder nor a name on the hub, such as google-t5/t5-small")
    import huggingface_hub
    from huggingface_hub.utils import tqdm

    class TerminalBar(tqdm):
        """Drawn only on a terminal, and gone when the files are there."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": not sys.stderr.isatty(), "leave": False})

    try:
        return Path(
            huggingface_hub.snapshot_download(
                name, revision=revision, allow_patterns=files, tqdm_class=TerminalBar
            )
        )
    except Exception as error:  # The hub's errors and those of its HTTP client have no common base.
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise LevtError(
                f"the disk of {huggingface_hub.constants.HF_HUB_CACHE} is full. Make room, or set HF_HOME"
            ) from None
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise LevtError(f"the hub did not supply it ({reason}). Check the name and the connection") from None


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
