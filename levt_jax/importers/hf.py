"""A T5 or Marian model saved by transformers, as a model of ours."""

from pathlib import Path
from typing import Literal

import numpy as np

from levt_jax.config import SearchConfig
from levt_jax.errors import LevtError
from levt_jax.importers import marian, t5
from levt_jax.importers.directions import Direction, choose_direction
from levt_jax.importers.hub import Checkpoint, naming
from levt_jax.importers.shortlists import shortlist_path
from levt_jax.models.autoregressive import AutoregressiveTransformer
from levt_jax.storage.bundle import BY_PIECE, Bundle, assign_weights, read_shortlist
from levt_jax.storage.manifest import Manifest
from levt_jax.text.hub_pieces import HubPieces

_DONORS = {"value": ("37", "X"), "open": ("[", "("), "close": ("]", ")"), "mark": ("»", "/")}
"""What t5-small carries over well. It does not write back its sentinels, and makes compounds of names."""


def import_hf(
    name: str, source: str | None = None, target: str | None = None, prompt: str | None = None
) -> Bundle:
    """From a folder or a name on the hub. The languages and the prompt default to the model's own."""
    with naming(f"Cannot import {name}"):
        folder = Path(name).expanduser()
        checkpoint = Checkpoint(folder) if folder.is_dir() else Checkpoint.on_hub(name)
        return imported(checkpoint, choose_direction(checkpoint, source, target, prompt))


def imported(checkpoint: Checkpoint, direction: Direction) -> Bundle:
    """All that can be refused without the weights is refused before they are fetched."""
    kind: Literal["marian", "t5"] = "marian" if checkpoint.setting("model_type") == "marian" else "t5"
    family = marian if kind == "marian" else t5
    config, tokenizer = family.model_config(checkpoint), family.tokenizer(checkpoint, direction.prompt)
    pieces = len(tokenizer.vocabulary.pieces)
    if pieces != (size := checkpoint.count("vocab_size")):
        raise LevtError(f"its tokenizer has {pieces} pieces, but its vocab_size is {size}")
    source, target = direction.source, direction.target
    weights = family.weights(checkpoint, config)
    model = AutoregressiveTransformer(config, tokenizer)
    assign_weights(model, _with_stand_ins(weights, tokenizer))
    manifest = Manifest(source=source, target=target, tokenizer=kind, model=config, search=SearchConfig())
    return Bundle(manifest, tokenizer, model, read_shortlist(shortlist_path(model, target), tokenizer))


def _with_stand_ins(weights: dict[str, np.ndarray], tokenizer: HubPieces) -> dict[str, np.ndarray]:
    """These models know no stand-ins, so each is a new piece with the vectors of one that they copy well."""
    donors = [_donor(kind, tokenizer) for kind in tokenizer.stand_ins]
    size = len(tokenizer.vocabulary.pieces)
    extended = {}
    for name in weights.keys() & BY_PIECE:
        if len(weights[name]) != size:
            raise LevtError(f"its tokenizer has {size} pieces, but its {name} has {len(weights[name])}")
        extended[name] = np.concatenate([weights[name], weights[name][donors]])
    return weights | extended


def _donor(kind: str, tokenizer: HubPieces) -> int:
    """The first candidate that is one known piece, or else the end of the last."""
    for word in _DONORS[kind]:
        *others, last = tokenizer.encode_source(word, attached=kind == "close")
        if not others and last != tokenizer.symbols.unknown:
            break
    return last
