import json
import os

import numpy as np
import pytest
import safetensors.numpy
import sentencepiece

from levt_jax.cli import main
from tests import toy

T5_SMALL = "google-t5/t5-small"


@pytest.fixture(scope="session")
def t5_snapshot():
    """The folder of t5-small as the hub has it."""
    try:
        import huggingface_hub

        return huggingface_hub.snapshot_download(
            T5_SMALL, allow_patterns=["*.json", "*.model", "*.safetensors"]
        )
    except Exception as error:
        (pytest.fail if os.environ.get("LEVT_REQUIRE_ALL") else pytest.skip)(f"needs {T5_SMALL}: {error}")


@pytest.fixture(scope="session")
def t5_folder(t5_snapshot, tmp_path_factory):
    folder = tmp_path_factory.mktemp("t5") / "model"
    assert main(["import", "hf", T5_SMALL, str(folder)]) == 0
    return folder


@pytest.fixture(scope="session")
def toy_pieces(tmp_path_factory):
    """A SentencePiece model for each toy language, with the library's defaults, which lose characters."""
    folder = tmp_path_factory.mktemp("pieces")
    for name, side in zip(("source", "target"), zip(*toy.pairs(200), strict=True), strict=True):
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(side),
            model_prefix=str(folder / name),
            vocab_size=50,
            hard_vocab_limit=False,
            minloglevel=2,
        )
    return {name: (folder / f"{name}.model").read_bytes() for name in ("source", "target")}


@pytest.fixture
def marian(toy_pieces, tmp_path):
    """A small random Marian model in the files of transformers, made without it."""
    folder = tmp_path / "marian"
    folder.mkdir()
    pieces = {"</s>": None, "<unk>": None}
    for name, model in toy_pieces.items():
        (folder / f"{name}.spm").write_bytes(model)
        processor = sentencepiece.SentencePieceProcessor(model_proto=model)
        pieces |= dict.fromkeys(processor.id_to_piece(list(range(3, len(processor)))))
    ids = {piece: token for token, piece in enumerate([*pieces, "<pad>"])}
    config = {"model_type": "marian", "d_model": 16, "vocab_size": len(ids), "max_position_embeddings": 64}
    config |= {"activation_function": "swish", "scale_embedding": True, "eos_token_id": 0}
    config |= dict.fromkeys(("pad_token_id", "decoder_start_token_id"), ids["<pad>"])
    shapes = {"model.shared.weight": (len(ids), 16), "final_logits_bias": (1, len(ids))}
    for stack, attentions in (("encoder", ["self_attn"]), ("decoder", ["self_attn", "encoder_attn"])):
        config |= {f"{stack}_layers": 1, f"{stack}_ffn_dim": 24, f"{stack}_attention_heads": 2}
        modules = {"fc1": (24, 16), "fc2": (16, 24), "final_layer_norm": (16,)}
        for attention in attentions:
            modules[f"{attention}_layer_norm"] = (16,)
            modules |= {f"{attention}.{part}_proj": (16, 16) for part in ("q", "k", "v", "out")}
        for module, shape in modules.items():
            shapes[f"model.{stack}.layers.0.{module}.weight"] = shape
            shapes[f"model.{stack}.layers.0.{module}.bias"] = shape[:1]
    random = np.random.default_rng(0)
    weights = {name: random.standard_normal(shape, np.float32) / 2 for name, shape in shapes.items()}
    safetensors.numpy.save_file(weights, folder / "model.safetensors", {"format": "pt"})
    languages = {"source_lang": "en", "target_lang": "es"}
    for name, values in (("config", config), ("vocab", ids), ("tokenizer_config", languages)):
        (folder / f"{name}.json").write_text(json.dumps(values))
    return folder
