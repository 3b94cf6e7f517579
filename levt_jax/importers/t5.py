"""T5, and its later versions with gated layers, in terms of our Transformer."""

import math

import numpy as np

from levt_jax.config import ModelConfig
from levt_jax.errors import LevtError
from levt_jax.importers.hub import Checkpoint
from levt_jax.models.positions import RELATIVE_BUCKETS, RELATIVE_REACH
from levt_jax.schema import build
from levt_jax.text.hub_pieces import T5Pieces, Vocabulary, read_processor
from levt_jax.text.tokenizer import Symbols

_FEED_FORWARD = {"relu": "relu", "gelu": "gelu", "gated-gelu": "gelu_tanh", "gated-silu": "silu"}
_PROJECTIONS = {"query": "q", "key": "k", "value": "v", "output": "o"}


def model_config(checkpoint: Checkpoint) -> ModelConfig:
    setting = checkpoint.setting
    for key, ours in (("num_buckets", RELATIVE_BUCKETS), ("max_distance", RELATIVE_REACH)):
        if setting(f"relative_attention_{key}", ours) != ours:
            raise LevtError(f"its relative_attention_{key} is not {ours}, the only value supported")
    feed_forward = str(setting("feed_forward_proj", "relu"))
    if feed_forward not in _FEED_FORWARD:
        raise LevtError(f"its feed_forward_proj is {feed_forward!r}, not one of {', '.join(_FEED_FORWARD)}")
    values = {
        "family": "autoregressive",
        "width": setting("d_model"),
        "feed_forward": setting("d_ff"),
        "heads": setting("num_heads"),
        "head_width": setting("d_kv"),
        "encoder_layers": setting("num_layers"),
        "decoder_layers": setting("num_decoder_layers", setting("num_layers")),
        "norm": "rms",
        "norm_epsilon": setting("layer_norm_epsilon", 1e-6),
        "activation": _FEED_FORWARD[feed_forward],
        "gated": feed_forward.startswith("gated"),
        "encoder_positions": "relative",
        "decoder_positions": "relative",
        "length_hints": False,
        "locality": False,
        "scale_embeddings": False,
        # Only the first T5 ties its output, and only it scales it. Newer configs record just the scaling.
        "tie_output": setting("scale_decoder_outputs", setting("tie_word_embeddings", True)),
    }
    return build(ModelConfig, values)


def tokenizer(checkpoint: Checkpoint, prompt: str) -> T5Pieces:
    model = checkpoint.read("spiece.model")
    processor = read_processor(model)
    pieces = processor.id_to_piece(list(range(processor.get_piece_size())))
    # The embedding goes on with the sentinels of pre-training, and with padding.
    pieces += [f"<unused_{token}>" for token in range(len(pieces), checkpoint.setting("vocab_size"))]
    pad = checkpoint.setting("pad_token_id", 0)
    begin, end = checkpoint.setting("decoder_start_token_id", pad), checkpoint.setting("eos_token_id", 1)
    symbols = Symbols(pad, begin, end, processor.unk_id())
    vocabulary = Vocabulary(pieces, symbols, processor.id_to_piece(processor.encode(prompt)))
    return T5Pieces(model, model, vocabulary)


def weights(checkpoint: Checkpoint, config: ModelConfig) -> dict[str, np.ndarray]:
    tensors = checkpoint.tensors()
    ours = tensors.renamed(_modules(config)) | {"embedding": tensors["shared.weight"]}
    for stack in ("encoder", "decoder"):
        bias = f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
        ours[f"{stack}.relative.table"] = tensors[bias]
    # T5 does not divide its attention scores by the root of the head width, and our layer does.
    for name in [name for name in ours if name.endswith("query.kernel")]:
        ours[name] = ours[name] * math.sqrt(checkpoint.setting("d_kv"))
    if config.tie_output:
        ours["decoder.output_norm.scale"] = ours["decoder.output_norm.scale"] / math.sqrt(config.width)
    else:
        ours["output_embedding"] = tensors.get("lm_head.weight", ours["embedding"])
    return ours


def _modules(config: ModelConfig) -> dict[str, str]:
    """Each of our layers' names, and T5's."""
    dense = {"gate": "wi_0", "expand": "wi_1"} if config.gated else {"expand": "wi"}
    attentions = [("attention", "SelfAttention"), ("cross", "EncDecAttention")]
    modules = {}
    for stack, depth, own in (
        ("encoder", config.encoder_layers, attentions[:1]),
        ("decoder", config.decoder_layers, attentions),
    ):
        modules[f"{stack}.output_norm"] = f"{stack}.final_layer_norm"
        for index in range(depth):
            layer, block = f"{stack}.layers.{index}", f"{stack}.block.{index}.layer"
            for part, (attention, name) in enumerate(own):
                modules[f"{layer}.{attention}_norm"] = f"{block}.{part}.layer_norm"
                for ours, theirs in _PROJECTIONS.items():
                    modules[f"{layer}.{attention}.{ours}"] = f"{block}.{part}.{name}.{theirs}"
            modules[f"{layer}.feed_forward_norm"] = f"{block}.{len(own)}.layer_norm"
            for ours, theirs in (dense | {"contract": "wo"}).items():
                modules[f"{layer}.{ours}"] = f"{block}.{len(own)}.DenseReluDense.{theirs}"
    return modules
