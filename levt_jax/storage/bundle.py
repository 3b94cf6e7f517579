"""The model folder: `config.json`, `weights.safetensors` and the tokenizer's files. Loading runs no code."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import jax
import numpy as np
from flax import nnx

from levt_jax.errors import LevtError
from levt_jax.files import replacing_folder
from levt_jax.models.families import Model, make_model
from levt_jax.models.priors import Counted
from levt_jax.storage.manifest import FILE, FORMAT_VERSION, Manifest, read_manifest
from levt_jax.storage.weights import WEIGHTS, read_weights, weight_files
from levt_jax.text.hub_pieces import MarianPieces, T5Pieces
from levt_jax.text.sentencepieces import SentencePieces
from levt_jax.text.tokenizer import Tokenizer

SHORTLIST = "shortlist.json"

BY_PIECE = ("embedding", "source_embedding", "output_embedding", "output_bias")
"""The weights that have a row for each piece of the vocabulary."""


@dataclass(frozen=True)
class Bundle:
    """A model folder in memory.

    Attributes:
        shortlist: The pieces that an autoregressive model or a proofreader may write beside a sentence's own.
    """

    manifest: Manifest
    tokenizer: Tokenizer
    model: Model
    shortlist: np.ndarray | None = None

    def with_search(self, **changes: Any) -> "Bundle":
        search = replace(self.manifest.search, **changes)
        return replace(self, manifest=replace(self.manifest, search=search))


def named_weights(model: nnx.Module) -> dict[str, nnx.Variable]:
    """The model's own variables by dotted path, which is their name on disk."""
    state = nnx.variables(model, (nnx.Param, Counted))
    return {".".join(map(str, path)): variable for path, variable in nnx.to_flat_state(state)}


def assign_weights(model: nnx.Module, arrays: Mapping[str, np.ndarray]) -> None:
    """Replaces every weight. The arrays must have exactly the model's names and shapes."""
    variables = named_weights(model)
    if missing := variables.keys() - arrays.keys():
        raise LevtError(f"it lacks the weight {min(missing)}")
    if extra := arrays.keys() - variables.keys():
        raise LevtError(f"the model has no place for its weight {min(extra)}")
    for name, variable in variables.items():
        if arrays[name].shape != variable.shape:
            raise LevtError(f"its {name} has shape {arrays[name].shape}, not {variable.shape}")
        if not np.isfinite(arrays[name]).all():
            raise LevtError(f"its {name} holds values that are not finite")
        variable.set_value(arrays[name].astype(variable.dtype, copy=False))


def save_bundle(bundle: Bundle, folder: Path, *, packed: bool = False, sharing: str | None = None) -> None:
    """Writes the folder whole, in place of any that is there.

    Args:
        packed: Its matrices are int8.
        sharing: The built-in model whose embeddings, encoder and decoder it has, the last as its
            proofreader. They are then not written again.
    """
    weights = named_weights(bundle.model)
    arrays = {name: np.ascontiguousarray(weight[...]) for name, weight in weights.items()}
    files = bundle.tokenizer.files()
    files |= weight_files(arrays, _digest(files), packed=packed, sharing=sharing)
    files[FILE] = replace(bundle.manifest, format_version=FORMAT_VERSION).text().encode()
    if bundle.shortlist is not None:
        files[SHORTLIST] = json.dumps(bundle.shortlist.tolist()).encode()
    with replacing_folder(folder) as partial:
        for name, content in files.items():
            (partial / name).write_bytes(content)


def load_bundle(folder: Path) -> Bundle:
    manifest = read_manifest(folder)
    try:
        tokenizer = _load_tokenizer(manifest, folder)
        arrays, digest = read_weights(folder)
    except OSError as error:
        raise LevtError(f"The model folder {folder} is incomplete: {error}.") from None
    if digest not in (None, _digest(tokenizer.files())):
        raise LevtError(
            f"The tokenizer in {folder} does not match the weights: they were saved with another."
        )
    model = make_model(manifest.model, tokenizer)
    try:
        assign_weights(model, arrays)
    except LevtError as error:
        raise LevtError(f"{folder / WEIGHTS} does not match {FILE} and the tokenizer: {error}.") from None
    return Bundle(manifest, tokenizer, jax.device_put(model), read_shortlist(folder / SHORTLIST, tokenizer))


def read_shortlist(path: Path, tokenizer: Tokenizer) -> np.ndarray | None:
    """A JSON list of pieces' ids. None if there is no such file."""
    if not path.exists():
        return None
    try:
        pieces = json.loads(path.read_bytes())
        if pieces and all(type(piece) is int and 0 <= piece < tokenizer.target_size for piece in pieces):
            return np.unique(np.array(pieces, np.int32))
    except (ValueError, TypeError, RecursionError):
        pass
    raise LevtError(
        f"{path} is not a list of this model's pieces. Copy it again, or delete it to use them all."
    )


def _load_tokenizer(manifest: Manifest, folder: Path) -> Tokenizer:
    if manifest.tokenizer == "moses-bpe":
        from levt_jax.text.moses_bpe import MosesBpe  # Needs an extra.

        return MosesBpe.load(folder, manifest.source, manifest.target)
    if manifest.tokenizer in ("t5", "marian"):
        return (T5Pieces if manifest.tokenizer == "t5" else MarianPieces).load(folder)
    return SentencePieces.load(folder)


def _digest(files: Mapping[str, bytes]) -> str:
    return hashlib.sha256(b"".join(content for _, content in sorted(files.items()))).hexdigest()
