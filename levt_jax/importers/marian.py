"""Marian, the model of OPUS-MT, in terms of our Transformer."""

import numpy as np

from levt_jax.config import ModelConfig
from levt_jax.errors import LevtError
from levt_jax.importers.hub import Checkpoint
from levt_jax.schema import build
from levt_jax.text.hub_pieces import MarianPieces, Vocabulary

_ACTIVATIONS = {"relu": "relu", "gelu": "gelu", "gelu_new": "gelu_tanh", "swish": "silu", "silu": "silu"}
_PROJECTIONS = {"query": "q_proj", "key": "k_proj", "value": "v_proj", "output": "out_proj"}


def model_config(checkpoint: Checkpoint) -> ModelConfig:
    setting = checkpoint.setting
    separate = checkpoint.json("tokenizer_config.json").get("separate_vocabs")
    if separate or not setting("share_encoder_decoder_embeddings", True):
        raise LevtError("it has a vocabulary for each language, and only a joint one is supported")
    for key in ("ffn_dim", "attention_heads"):
        if setting(f"encoder_{key}") != setting(f"decoder_{key}"):
            raise LevtError(f"its encoder_{key} and decoder_{key} differ, which is not supported")
    activation = str(setting("activation_function", "gelu"))
    if activation not in _ACTIVATIONS:
        raise LevtError(f"its activation_function is {activation!r}, not one of {', '.join(_ACTIVATIONS)}")
    values = {
        "family": "autoregressive",
        "width": setting("d_model"),
        "feed_forward": setting("encoder_ffn_dim"),
        "heads": setting("encoder_attention_heads"),
        "encoder_layers": setting("encoder_layers"),
        "decoder_layers": setting("decoder_layers"),
        "norm": "layer",
        "norm_epsilon": 1e-5,
        "encoder_norm_first": False,
        "decoder_norm_first": False,
        "bias": True,
        "activation": _ACTIVATIONS[activation],
        "encoder_positions": "learned",
        "decoder_positions": "learned",
        "max_positions": setting("max_position_embeddings"),
        "length_hints": False,
        "locality": False,
        "scale_embeddings": setting("scale_embedding", False),
        "tie_output": setting("tie_word_embeddings", True),
        "output_bias": True,
    }
    return build(ModelConfig, values)


def tokenizer(checkpoint: Checkpoint, prompt: str) -> MarianPieces:
    ids = checkpoint.json("vocab.json")
    by_id = {token: piece for piece, token in ids.items() if isinstance(token, int)}
    if "<unk>" not in ids or by_id.keys() != set(range(len(ids))):
        raise LevtError("its vocab.json must hold <unk>, and number its pieces from 0 without a gap")
    pieces = [by_id[token] for token in range(len(ids))]
    vocabulary = Vocabulary(pieces, checkpoint.symbols(ids["<unk>"], pad=None, end=0), prompt.split())
    return MarianPieces(checkpoint.read("source.spm"), checkpoint.read("target.spm"), vocabulary)


def weights(checkpoint: Checkpoint, config: ModelConfig) -> dict[str, np.ndarray]:
    tensors = checkpoint.tensors()
    ours = tensors.renamed(_modules(config))
    tied = ["model.shared.weight", "model.encoder.embed_tokens.weight", "model.decoder.embed_tokens.weight"]
    if config.tie_output:
        tied.append("lm_head.weight")
    ours["embedding"] = tensors.any_of(*tied)
    if not config.tie_output:
        ours["output_embedding"] = tensors["lm_head.weight"]
    ours["output_bias"] = tensors.get("final_logits_bias", np.zeros(len(ours["embedding"]))).reshape(-1)
    angles = np.arange(config.max_positions)[:, None] * 1e4 ** -np.linspace(0, 1, config.width // 2, False)
    sinusoids = np.concatenate([np.sin(angles), np.cos(angles)], axis=1)
    return ours | {"encoder.positions.table": sinusoids, "decoder.positions.table": sinusoids}


def _modules(config: ModelConfig) -> dict[str, str]:
    """Each of our layers' names, and Marian's."""
    attentions = [("attention", "self_attn"), ("cross", "encoder_attn")]
    modules: dict[str, str] = {}
    for stack, depth, own in (
        ("encoder", config.encoder_layers, attentions[:1]),
        ("decoder", config.decoder_layers, attentions),
    ):
        parts = {"expand": "fc1", "contract": "fc2", "feed_forward_norm": "final_layer_norm"}
        for attention, name in own:
            parts[f"{attention}_norm"] = f"{name}_layer_norm"
            parts |= {f"{attention}.{ours}": f"{name}.{theirs}" for ours, theirs in _PROJECTIONS.items()}
        for layer in (f"{stack}.layers.{index}" for index in range(depth)):
            modules |= {f"{layer}.{ours}": f"model.{layer}.{theirs}" for ours, theirs in parts.items()}
    return modules
