"""Finding a model folder and reading its `config.json`."""

import dataclasses
import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from levt_jax.config import ModelConfig, SearchConfig
from levt_jax.errors import LevtError
from levt_jax.files import read_at_most
from levt_jax.object_storage import cached_copy, is_in_bucket, listing
from levt_jax.schema import bounded, build

FORMAT_VERSION = 2
"""Version 2 added packed weights and their checksum."""

FILE = "config.json"
DEFAULT_MODEL, DEFAULT_EDITING_MODEL = "en-de", "en-de-general"

_BUILT_IN = Path(__file__).parent.parent / "pretrained"
_MAX_BYTES = 1 << 16
_OWNERS = {
    r"t5-(small|base|large|3b|11b)": "google-t5",
    r"(flan-t5|madlad400)-[\w-]+": "google",
    r"opus-(mt|tatoeba)-[\w-]+": "Helsinki-NLP",
}


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """All that a model folder says about itself. Every key is written, so defaults are free to change."""

    format_version: int = bounded(FORMAT_VERSION, 1)
    source: str
    target: str
    tokenizer: Literal["sentencepiece", "moses-bpe", "t5", "marian"]
    model: ModelConfig
    search: SearchConfig

    def text(self) -> str:
        return json.dumps(dataclasses.asdict(self), indent=2) + "\n"


def find_folder(model: str | Path) -> Path:
    """The folder of a built-in name or a path. A built-in name wins; `./name` means the path."""
    if is_in_bucket(model):
        return _copy_from_bucket(str(model).rstrip("/"))
    names = sorted(folder.parent.name for folder in _BUILT_IN.glob(f"*/{FILE}"))
    if model in names:
        return _BUILT_IN / model
    folder = Path(model).expanduser()
    if (folder / FILE).is_file():
        return folder
    if (folder / "model" / FILE).is_file():
        return folder / "model"
    if folder.is_dir():
        raise LevtError(f"{model} is not a model folder: it has no {FILE}. Training writes one when it ends.")
    message = f"There is no model folder {model}. The built-in models are: {', '.join(names)}."
    if (name := hub_name(str(model))) and not Path(str(model).partition("/")[0]).exists():
        message += f" For the model on the Hugging Face hub, use `--model hf:{name}`."
    raise LevtError(message)


def _copy_from_bucket(address: str) -> Path:
    """Of a model folder, or of the one in a run's folder."""
    for folder in (address, f"{address}/model"):
        if "" in listing(f"{folder}/{FILE}"):
            return cached_copy(folder, lambda rest: rest.rfind("/") == 0)
    raise LevtError(f"{address} is not a model folder: it has no {FILE}. Training writes one when it ends.")


def hub_name(model: str) -> str | None:
    """`OWNER/NAME`, if this looks like the name or the address of a model on the hub."""
    model = model.removeprefix("https://huggingface.co/")
    for pattern, owner in _OWNERS.items():
        if re.fullmatch(pattern, model):
            return f"{owner}/{model}"
    return model if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", model) else None


def folder_digest(folder: Path) -> str:
    """Changes when the model does, but not when it moves."""
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if path.is_file() and not path.name.startswith(".") and path.suffix != ".md":
            with path.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()


def read_manifest(folder: Path) -> Manifest:
    path = folder / FILE
    too_large = f"{path} is over {_MAX_BYTES} bytes, so levt-jax did not write it. See `levt import`."
    try:
        values = json.loads(read_at_most(path, _MAX_BYTES, too_large))
    except (ValueError, RecursionError) as error:
        raise LevtError(f"{path} is truncated or not JSON: {error}.") from None
    version = values.get("format_version") if isinstance(values, dict) else None
    if not isinstance(version, int):
        raise LevtError(f"{path} has no format_version, so levt-jax did not write it. See `levt import`.")
    if version > FORMAT_VERSION:
        raise LevtError(
            f"{path} has format version {version}, newer than the {FORMAT_VERSION} that this levt-jax reads. "
            "Upgrade levt-jax."
        )
    if isinstance(search := values.get("search"), dict):
        search.pop("split_sentences_over", None)  # Folders of release 0.1.0 hold it. Every line is now split.
    try:
        return build(Manifest, values)
    except LevtError as error:
        raise LevtError(f"{path}: {error}") from None
