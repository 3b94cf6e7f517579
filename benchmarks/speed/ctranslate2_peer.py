"""t5-small in CTranslate2: the peer to beat. Converting needs no PyTorch."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

import ctranslate2
import numpy as np
import sentencepiece
from ctranslate2.specs import TransformerSpec
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file

PROMPT = "translate English to German: "
_LAYERS, _HEADS = 6, 8


def t5_small() -> Path:
    return Path(
        snapshot_download("google-t5/t5-small", allow_patterns=["*.json", "*.model", "*.safetensors"])
    )


def convert(t5: Path, out: Path) -> None:
    """`t5` is the model's folder as the hub has it."""
    weights = load_file(t5 / "model.safetensors")
    spec = TransformerSpec.from_config(_LAYERS, _HEADS, relative_attention_bias=True, rms_norm=True)
    table = weights["shared.weight"]
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = table
    spec.decoder.projection.weight, spec.decoder.scale_outputs = table, np.float32(table.shape[1] ** -0.5)

    def attention(block, name: str, groups: Sequence[str]) -> None:
        block.queries_scale = np.float32(1)
        block.layer_norm.gamma = weights[f"{name.rpartition('.')[0]}.layer_norm.weight"]
        for linear, group in zip(block.linear, groups, strict=True):
            linear.weight = np.concatenate([weights[f"{name}.{part}.weight"] for part in group])

    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.scale_embeddings, stack.layer_norm.gamma = False, weights[f"{side}.final_layer_norm.weight"]
        bias = weights[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
        for index, layer in enumerate(stack.layer):
            block = f"{side}.block.{index}.layer"
            attention(layer.self_attention, f"{block}.0.SelfAttention", ["qkv", "o"])
            layer.self_attention.relative_attention_bias = bias
            layer.self_attention.relative_attention_max_distance = np.int32(128)
            if side == "decoder":
                attention(layer.attention, f"{block}.1.EncDecAttention", ["q", "kv", "o"])
            last = f"{block}.{1 + (side == 'decoder')}"
            layer.ffn.layer_norm.gamma = weights[f"{last}.layer_norm.weight"]
            layer.ffn.linear_0.weight = weights[f"{last}.DenseReluDense.wi.weight"]
            layer.ffn.linear_1.weight = weights[f"{last}.DenseReluDense.wo.weight"]

    known = sentencepiece.SentencePieceProcessor(str(t5 / "spiece.model"))
    pieces = [known.id_to_piece(i) if i < len(known) else f"<extra_{i}>" for i in range(len(table))]
    spec.register_source_vocabulary(pieces)
    spec.register_target_vocabulary(pieces)
    spec.config.bos_token = spec.config.decoder_start_token = "<pad>"
    spec.validate()
    spec.optimize()
    out.mkdir(parents=True, exist_ok=True)
    spec.save(str(out))


class Peer:
    def __init__(self, precision: str) -> None:
        """It runs on every core that this process may use, as JAX does."""
        t5 = t5_small()
        self._pieces = sentencepiece.SentencePieceProcessor(str(t5 / "spiece.model"))
        threads = len(os.sched_getaffinity(0))
        with tempfile.TemporaryDirectory() as converted:
            convert(t5, Path(converted))
            self._model = ctranslate2.Translator(converted, compute_type=precision, intra_threads=threads)

    def translate(self, lines: Sequence[str], beam: int, batch_size: int) -> list[str]:
        sources = [[*self._pieces.encode(PROMPT + line, out_type=str), "</s>"] for line in lines]
        results = self._model.translate_batch(
            sources, beam_size=beam, max_batch_size=batch_size, max_decoding_length=2 * max(map(len, sources))
        )
        return [self._pieces.decode(result.hypotheses[0]) for result in results]
