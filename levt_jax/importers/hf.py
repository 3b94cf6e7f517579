"""A T5 or Marian model saved by transformers, as a model of ours."""

import numpy as np

from levt_jax.config import SearchConfig
from levt_jax.errors import LevtError
from levt_jax.importers import marian, t5
from levt_jax.importers.hub import Checkpoint
from levt_jax.importers.shortlists import shortlist_path
from levt_jax.models.autoregressive import AutoregressiveTransformer
from levt_jax.storage.bundle import Bundle, assign_weights, read_shortlist
from levt_jax.storage.manifest import Manifest
from levt_jax.text.hub_pieces import HubPieces

_DONORS = {"value": ("37", "X"), "open": ("[", "("), "close": ("]", ")"), "mark": ("»", "/")}
"""What t5-small carries over well. It does not write back its sentinels, and makes compounds of names."""

_BY_PIECE = ("embedding", "source_embedding", "output_embedding", "output_bias")


def import_hf(name: str, source: str | None = None, target: str | None = None) -> Bundle:
    """From a folder or a name on the hub. The languages default to the model's own."""
    try:
        return _import(Checkpoint(name), source, target)
    except LevtError as error:
        raise LevtError(f"Cannot import {name}: {str(error).rstrip('.')}.") from None


def _import(checkpoint: Checkpoint, source: str | None, target: str | None) -> Bundle:
    """All that can be refused without the weights is refused before they are fetched."""
    kind = checkpoint.setting("model_type")
    if kind not in ("t5", "marian"):
        raise LevtError(f"its model_type is {kind!r}, and only 't5' and 'marian' can be imported")
    family = t5 if kind == "t5" else marian
    config = family.model_config(checkpoint)
    checkpoint.fetch_tokenizer()
    source, target, tokenizer = family.languages_and_tokenizer(checkpoint, source, target)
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
    for name in weights.keys() & _BY_PIECE:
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
