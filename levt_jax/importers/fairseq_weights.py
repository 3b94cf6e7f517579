"""From the settings and state dict of fairseq's Levenshtein Transformer to this project's."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from levt_jax.config import ModelConfig
from levt_jax.errors import LevtError
from levt_jax.schema import build
from levt_jax.text.moses_bpe import SYMBOLS

_ACTIVATIONS = {"relu": "relu", "gelu": "gelu", "gelu_accurate": "gelu_tanh", "gelu_fast": "gelu_tanh"}
_UNSUPPORTED = (
    "adaptive_input",
    "adaptive_softmax_cutoff",
    "cross_self_attention",
    "layer_wise_attention",
    "no_cross_attention",
    "no_token_positional_embeddings",
)
_IDLE = re.compile(
    r"(encoder|decoder)\.(version|embed_positions\._float_tensor)"
    r"|decoder\.layernorm_embedding\.(weight|bias)"  # The Levenshtein decoder never applies it.
    r"|encoder\.layers\.\d+\.(in_proj|out_proj|fc1|fc2)_(weight|bias)"  # Untrained copies made by 0.12.2.
)
_LAYER = re.compile(r"((?:encoder|decoder)\.layers(?:_del|_msk)?\.\d+)\.")
_POSITION_OFFSET = 2


class Converted(NamedTuple):
    config: ModelConfig
    weights: dict[str, np.ndarray]


class StateDict:
    """Tensors by fairseq's names. It notes which were taken, so that none is dropped unnoticed."""

    def __init__(self, tensors: Mapping[str, Any], read: Callable[[Any], np.ndarray]) -> None:
        self._tensors, self._read = tensors, read
        self._taken: dict[str, np.ndarray] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._tensors

    def take(self, name: str, *shape: int | None) -> np.ndarray:
        """None in the shape allows any length."""
        if name not in self._tensors:
            raise LevtError(f"it lacks the weight {name}")
        if name not in self._taken:
            self._taken[name] = self._read(self._tensors[name])
        array = self._taken[name]
        if array.ndim != len(shape) or any(
            n not in (None, m) for n, m in zip(shape, array.shape, strict=True)
        ):
            expected = ", ".join(str(length or "any") for length in shape)
            raise LevtError(f"its {name} has shape {list(array.shape)}, not [{expected}]")
        return array

    def depth(self, stack: str) -> int:
        depth = 0
        while f"{stack}.{depth}.fc1.weight" in self:
            depth += 1
        return depth

    def left_over(self) -> list[str]:
        """Layers that no head reaches do not count."""
        used = {layer[1] for name in self._taken if (layer := _LAYER.match(name))}
        return [
            name
            for name in self._tensors.keys() - self._taken.keys()
            if not _IDLE.fullmatch(name) and not ((layer := _LAYER.match(name)) and layer[1] not in used)
        ]


def convert(settings: Mapping[str, Any], state: StateDict) -> Converted:
    """Sizes and ties are read from the tensors. The settings supply only what those cannot show."""
    _check_supported(settings)
    weights = _embeddings(state) | _position_tables(settings, state)
    decoder_layers, routes = _decoder_layers(settings, state)
    config = _config(settings, state, weights, len(decoder_layers), routes)
    weights |= _stack("encoder", [f"encoder.layers.{n}" for n in range(config.encoder_layers)], state, config)
    weights |= _stack("decoder", decoder_layers, state, config)
    weights["deletion_head.kernel"] = state.take("decoder.embed_word_del.weight", 2, config.width)
    weights["insertion_head.kernel"] = state.take("decoder.embed_mask_ins.weight", None, 2 * config.width)
    if left_over := state.left_over():
        raise LevtError(f"its weight {min(left_over)[:100]!r} belongs to an option that is not supported")
    return Converted(config, weights)


def _check_supported(settings: Mapping[str, Any]) -> None:
    for option in _UNSUPPORTED:
        if settings.get(option):
            raise LevtError(f"it was trained with --{option.replace('_', '-')}, which is not supported")
    if (activation := settings.get("activation_fn", "relu")) not in _ACTIVATIONS:
        raise LevtError(f"its activation {activation!r} is not one of {', '.join(_ACTIVATIONS)}")
    if settings.get("encoder_attention_heads") != settings.get("decoder_attention_heads"):
        raise LevtError("its encoder and decoder differ in their attention heads, which is not supported")


def _embeddings(state: StateDict) -> dict[str, np.ndarray]:
    target = state.take("decoder.embed_tokens.weight", None, None)
    if len(target) <= SYMBOLS.unknown:
        raise LevtError("its vocabulary lacks the special symbols")
    tables = {"source_embedding": state.take("encoder.embed_tokens.weight", None, target.shape[1])}
    for name in ("decoder.embed_out", "decoder.output_projection.weight"):
        if name in state:
            tables["output_embedding"] = state.take(name, *target.shape)
    untied = {name: table for name, table in tables.items() if not np.array_equal(table, target)}
    return {"embedding": target, "placeholder": target[SYMBOLS.unknown], **untied}


def _position_tables(settings: Mapping[str, Any], state: StateDict) -> dict[str, np.ndarray]:
    """The learned ones. The shorter repeats its last row, as the model does beyond a table's end."""
    width = state.take("decoder.embed_tokens.weight", None, None).shape[1]
    tables = {
        f"{side}.positions.table": state.take(f"{side}.embed_positions.weight", None, width)
        for side in ("encoder", "decoder")
        if settings.get(f"{side}_learned_pos")
    }
    rows = np.arange(_POSITION_OFFSET, max(map(len, tables.values()), default=0))
    return {name: table.take(rows, axis=0, mode="clip") for name, table in tables.items()}


def _decoder_layers(settings: Mapping[str, Any], state: StateDict) -> tuple[list[str], list[tuple[int, int]]]:
    """The stacks laid end to end, and the range of them behind the deletion, insertion and word heads."""
    exits = str(settings.get("early_exit", "6,6,6"))
    if not re.fullmatch(r"\s*\d{1,9}\s*(,\s*\d{1,9}\s*){2}", exits):
        raise LevtError(f"its early_exit is {exits[:40]!r}, not three counts of layers")
    deletion = "layers_del" if settings.get("no_share_discriminator") else "layers"
    insertion = "layers_msk" if settings.get("no_share_maskpredictor") else "layers"
    if settings.get("share_discriminator_maskpredictor"):
        insertion = deletion
    heads = [
        (stack, min(int(count), state.depth(f"decoder.{stack}")))
        for stack, count in zip((deletion, insertion, "layers"), exits.split(","), strict=True)
    ]
    layers: list[str] = []
    starts = {}
    for stack in ("layers", "layers_del", "layers_msk"):
        starts[stack] = len(layers)
        reached = max((depth for used, depth in heads if used == stack), default=0)
        layers += [f"decoder.{stack}.{index}" for index in range(reached)]
    return layers, [(starts[stack], starts[stack] + depth) for stack, depth in heads]


def _config(
    settings: Mapping[str, Any],
    state: StateDict,
    tables: Mapping[str, np.ndarray],
    decoder_layers: int,
    routes: list[tuple[int, int]],
) -> ModelConfig:
    learned = [len(table) for name, table in tables.items() if name.endswith("positions.table")]
    values = {
        "width": tables["embedding"].shape[1],
        "feed_forward": len(state.take("encoder.layers.0.fc1.bias", None)),
        "heads": settings.get("encoder_attention_heads"),
        "encoder_layers": state.depth("encoder.layers"),
        "decoder_layers": decoder_layers,
        "norm": "layer",
        "embedding_norm": "encoder.layernorm_embedding.weight" in state,
        "bias": True,
        "activation": _ACTIVATIONS[settings.get("activation_fn", "relu")],
        "max_positions": max(learned, default=1024),
        "length_hints": False,
        "locality": False,
        "scale_embeddings": not settings.get("no_scale_embedding"),
        "tie_source": "source_embedding" not in tables,
        "tie_output": "output_embedding" not in tables,
        "max_insertions": len(state.take("decoder.embed_mask_ins.weight", None, None)) - 1,
        **dict(zip(("deletion_layers", "insertion_layers", "word_layers"), routes, strict=True)),
    }
    for side in ("encoder", "decoder"):
        values[f"{side}_norm_first"] = bool(settings.get(f"{side}_normalize_before"))
        values[f"{side}_positions"] = "learned" if f"{side}.positions.table" in tables else "sinusoidal"
    return build(ModelConfig, values, "model.")


def _stack(side: str, layers: list[str], state: StateDict, config: ModelConfig) -> dict[str, np.ndarray]:
    weights: dict[str, np.ndarray] = {}
    width = config.width

    def norm(ours: str, theirs: str) -> None:
        weights[f"{ours}.scale"] = state.take(f"{theirs}.weight", width)
        weights[f"{ours}.bias"] = state.take(f"{theirs}.bias", width)

    def linear(ours: str, theirs: str, outputs: int = width, inputs: int = width) -> None:
        weights[f"{ours}.kernel"] = state.take(f"{theirs}.weight", outputs, inputs)
        weights[f"{ours}.bias"] = state.take(f"{theirs}.bias", outputs)

    def attention(ours: str, theirs: str) -> None:
        for index, role in enumerate(("query", "key", "value")):
            if f"{theirs}.in_proj_weight" in state:  # Fused before fairseq 0.9.
                rows = slice(index * width, (index + 1) * width)
                weights[f"{ours}.{role}.kernel"] = state.take(f"{theirs}.in_proj_weight", 3 * width, width)[
                    rows
                ]
                weights[f"{ours}.{role}.bias"] = state.take(f"{theirs}.in_proj_bias", 3 * width)[rows]
            else:
                linear(f"{ours}.{role}", f"{theirs}.{role[0]}_proj")
        linear(f"{ours}.output", f"{theirs}.out_proj")
        norm(f"{ours}_norm", f"{theirs}_layer_norm")

    if config.embedding_norm and side == "encoder":
        norm("encoder.input_norm", "encoder.layernorm_embedding")
    for index, theirs in enumerate(layers):
        ours = f"{side}.layers.{index}"
        attention(f"{ours}.attention", f"{theirs}.self_attn")
        if side == "decoder":
            attention(f"{ours}.cross", f"{theirs}.encoder_attn")
        linear(f"{ours}.expand", f"{theirs}.fc1", outputs=config.feed_forward)
        linear(f"{ours}.contract", f"{theirs}.fc2", inputs=config.feed_forward)
        norm(f"{ours}.feed_forward_norm", f"{theirs}.final_layer_norm")
    if config.decoder_norm_first if side == "decoder" else config.encoder_norm_first:
        norm(f"{side}.output_norm", f"{side}.layer_norm")
    return weights
