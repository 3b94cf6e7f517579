"""T5, and its later versions with gated layers such as mT5 and MADLAD-400, in terms of our Transformer."""

import math

import numpy as np

from levt_jax.config import ModelConfig
from levt_jax.errors import LevtError
from levt_jax.importers.hub import Checkpoint
from levt_jax.importers.t5_tokenizer import prompt_pieces, sentencepiece_model
from levt_jax.models.positions import RELATIVE_BUCKETS, RELATIVE_REACH
from levt_jax.schema import build
from levt_jax.text.hub_pieces import T5Pieces, Vocabulary, read_processor

_FEED_FORWARD = {"relu": "relu", "gelu": "gelu", "gated-gelu": "gelu_tanh", "gated-silu": "silu"}
_PROJECTIONS = {"query": "q", "key": "k", "value": "v", "output": "o"}


def model_config(checkpoint: Checkpoint) -> ModelConfig:
    setting = checkpoint.setting
    for key, ours in (("num_buckets", RELATIVE_BUCKETS), ("max_distance", RELATIVE_REACH)):
        if setting(f"relative_attention_{key}", ours) != ours:
            raise LevtError(f"its relative_attention_{key} is not {ours}, the only value supported")
    feed_forward = str(
        setting("feed_forward_proj", "gated-gelu" if setting("model_type") == "mt5" else "relu")
    )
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
        "tie_output": _scales_output(checkpoint),
    }
    return build(ModelConfig, values)


def _scales_output(checkpoint: Checkpoint) -> bool:
    """Only the first T5 ties its output, and only it scales it.

    From version 5, transformers writes that every T5 is tied, and records the scaling apart. For mT5, which
    it then never scales, it records nothing.
    """
    setting = checkpoint.setting
    if setting("model_type") == "mt5":
        is_old = str(setting("transformers_version", "4.")).startswith(("3.", "4."))
        return is_old and setting("tie_word_embeddings", False)
    return setting("scale_decoder_outputs", setting("tie_word_embeddings", True))


def tokenizer(checkpoint: Checkpoint, prompt: str) -> T5Pieces:
    model = sentencepiece_model(checkpoint)
    processor = read_processor(model)
    pieces = processor.id_to_piece(list(range(processor.get_piece_size())))
    # transformers adds 100 sentinels to a tokenizer, even if the embedding has no room for them.
    while len(pieces) > checkpoint.count("vocab_size") and pieces[-1].startswith("<extra_id_"):
        pieces.pop()
    # The embedding goes on with the sentinels of pre-training, and with padding.
    pieces += [f"<unused_{token}>" for token in range(len(pieces), checkpoint.count("vocab_size"))]
    symbols = checkpoint.symbols(processor.unk_id(), pad=0, end=1)
    vocabulary = Vocabulary(pieces, symbols, prompt_pieces(checkpoint, processor, prompt))
    return T5Pieces(model, model, vocabulary)


def weights(checkpoint: Checkpoint, config: ModelConfig) -> dict[str, np.ndarray]:
    tensors = checkpoint.tensors()
    # The output comes last: MADLAD-400 has one of its own, and its embedding under the decoder's name.
    names = ("shared", "encoder.embed_tokens", "decoder.embed_tokens", "lm_head")
    ours = tensors.renamed(_modules(config))
    ours["embedding"] = tensors.any_of(*(f"{name}.weight" for name in names))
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
