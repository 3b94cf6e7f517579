import contextlib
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
def t5(toy_pieces, tmp_path):
    """A small random T5 with gated layers, an output of its own and no task, in the files of transformers."""
    folder = tmp_path / "t5"
    folder.mkdir()
    (folder / "spiece.model").write_bytes(toy_pieces["source"])
    config = {"model_type": "t5", "d_model": 16, "d_kv": 8, "d_ff": 24, "num_heads": 2, "num_layers": 1}
    config |= {"vocab_size": 64, "feed_forward_proj": "gated-gelu", "tie_word_embeddings": False}
    config |= {"decoder_start_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
    (folder / "config.json").write_text(json.dumps(config))
    shapes = {"shared": (64, 16), "lm_head": (64, 16)}
    for stack, attentions in (("encoder", ["Self"]), ("decoder", ["Self", "EncDec"])):
        layer, last = f"{stack}.block.0.layer", len(attentions)
        shapes[f"{stack}.final_layer_norm"] = (16,)
        shapes[f"{layer}.0.SelfAttention.relative_attention_bias"] = (32, 2)
        shapes |= {f"{layer}.{part}.layer_norm": (16,) for part in range(last + 1)}
        for part, attention in enumerate(attentions):
            shapes |= {f"{layer}.{part}.{attention}Attention.{name}": (16, 16) for name in "qkvo"}
        for name, shape in (("wi_0", (24, 16)), ("wi_1", (24, 16)), ("wo", (16, 24))):
            shapes[f"{layer}.{last}.DenseReluDense.{name}"] = shape
    random = np.random.default_rng(0)
    weights = {f"{name}.weight": random.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    safetensors.numpy.save_file(weights, folder / "model.safetensors", {"format": "pt"})
    return folder


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Stands in for the hub, with an empty cache. `owner/NAME` is the fixture of that name.

    Returns the names of the files that have been fetched, with an empty name for each request.
    """
    import huggingface_hub

    fetched = []

    def download(name, allow_patterns, **_):
        original, copy = tmp_path / name.removeprefix("owner/"), tmp_path / "downloads" / name
        files = [path for path in original.iterdir() if path.name in allow_patterns]
        fetched.extend(["", *(path.name for path in files)])
        copy.mkdir(parents=True, exist_ok=True)
        for path in files:
            with contextlib.suppress(FileExistsError):
                (copy / path.name).symlink_to(path)
        return copy

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return fetched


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
