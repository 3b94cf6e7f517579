"""An autoregressive model as the start of a Levenshtein model with a draft."""

import dataclasses
import re

import numpy as np

from levt_jax.config import ModelConfig, SearchConfig
from levt_jax.errors import LevtError
from levt_jax.models.levenshtein import LevenshteinTransformer
from levt_jax.models.positions import mirrored
from levt_jax.storage.bundle import Bundle, assign_weights, named_weights
from levt_jax.text.hub_pieces import HubPieces
from levt_jax.text.tokenizer import Tokenizer

FREE_KEYS = {
    *("family", "draft", "decoder_layers", "decoder_locality", "shortlist", "ngrams", "max_insertions"),
    *("deletion_layers", "insertion_layers", "word_layers", "proofreader_layers"),
}
"""The keys of `model` that a conversion may change."""

_FRAME_GAIN = 6.0
"""Without a norm on their way, states grow with depth. The kept layers expect more than an embedding."""


def converted(start: Bundle, config: ModelConfig, seed: int) -> Bundle:
    """Keeps the embeddings, the encoder and the last decoder layers, which also start a proofreader.

    The heads are drawn with the seed.
    """
    if config.proofreader_layers and isinstance(start.tokenizer, HubPieces):
        raise LevtError(
            "The decoder of T5 or Marian cannot be a proofreader, since it begins with a draft's blank. "
            "Leave out 'model.proofreader_layers'."
        )
    tokenizer = _with_begin_symbol(start.tokenizer)
    model = LevenshteinTransformer(config, tokenizer, seed)
    drawn = {name: np.asarray(weight[...]) for name, weight in named_weights(model).items()}
    kept = _kept_weights(start, config)
    assign_weights(model, _to_scale(drawn, kept, config, model.decoder.embedding_scale) | kept)
    search = SearchConfig.untrained(config)
    manifest = dataclasses.replace(start.manifest, model=config, search=search)
    return Bundle(manifest, tokenizer, model, start.shortlist if config.proofreader_layers else None)


def _kept_weights(start: Bundle, config: ModelConfig) -> dict[str, np.ndarray]:
    """The weights of `start` that have a place in the new model, by their names there."""
    weights = {name: np.asarray(weight[...]) for name, weight in named_weights(start.model).items()}
    kept = {name: array for name, array in weights.items() if not name.startswith("decoder.")}
    for stack, layers in (("decoder", config.decoder_layers), ("proofreader", config.proofreader_layers)):
        if (dropped := start.manifest.model.decoder_layers - layers) < 0:
            raise LevtError(f"'model.{stack}_layers' can be at most {start.manifest.model.decoder_layers}.")
        kept |= _decoder_as(stack, weights, dropped) if layers else {}
    if (table := "decoder.relative.table") in kept:
        kept[table] = mirrored(kept[table])
    output = "output_embedding" if "output_embedding" in kept else "embedding"
    kept[output] = _with_blank(kept[output], start.tokenizer.symbols.pad)
    return kept


def _decoder_as(stack: str, weights: dict[str, np.ndarray], dropped: int) -> dict[str, np.ndarray]:
    """The decoder's weights under another name, without its first `dropped` layers."""
    kept = {}
    for name, array in weights.items():
        if layer := re.fullmatch(r"decoder\.layers\.(\d+)(.*)", name):
            if int(layer[1]) >= dropped:
                kept[f"{stack}.layers.{int(layer[1]) - dropped}{layer[2]}"] = array
        elif name.startswith("decoder."):
            kept[stack + name.removeprefix("decoder")] = array
    return kept


def _with_begin_symbol(tokenizer: Tokenizer) -> Tokenizer:
    """T5 and Marian begin with padding, which is a draft's blank. So a canvas begins as it ends."""
    if not isinstance(tokenizer, HubPieces):
        return tokenizer
    return tokenizer.with_symbols(dataclasses.replace(tokenizer.symbols, begin=tokenizer.symbols.end))


def _with_blank(table: np.ndarray, blank: int) -> np.ndarray:
    """Marian's vector for padding is zero, so no state could choose it as the blank."""
    if not table[blank].any():
        table = table.copy()
        table[blank] = np.random.default_rng(0).normal(0, table.std(), table.shape[1])
    return table


def _to_scale(
    drawn: dict[str, np.ndarray], kept: dict[str, np.ndarray], config: ModelConfig, embedding_scale: float
) -> dict[str, np.ndarray]:
    """Random weights are drawn for states of size 1. T5's embeddings have 23, and its output states 0.03."""

    def size(array: np.ndarray) -> float:
        return float(np.sqrt(np.square(array).mean()))

    def leaving(stack: str, layers: int) -> float:
        last = kept[f"{stack}.layers.{layers - 1}.feed_forward_norm.scale"]
        return size(kept.get(f"{stack}.output_norm.scale", last))

    word, output = size(kept["embedding"]), leaving("decoder", config.decoder_layers)
    frame = word * embedding_scale * (2 * _FRAME_GAIN if config.decoder_norm_first else 2)
    factors = {
        "placeholder": word / size(drawn["placeholder"]),
        "framing.kernel": frame / leaving("encoder", config.encoder_layers),
    }
    if not config.proofreader_layers:
        factors |= dict.fromkeys(("deletion_head.kernel", "insertion_head.kernel"), 3 / output)
    return {name: array * factors[name] if name in factors else array for name, array in drawn.items()}
