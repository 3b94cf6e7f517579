"""Tokens and logits against transformers, where that is installed."""

import json

import jax
import numpy as np
import pytest

from levt_jax.importers.hf import import_hf

_REASON = "needs torch and transformers, which no extra installs"
torch = pytest.importorskip("torch", reason=_REASON)
transformers = pytest.importorskip("transformers", reason=_REASON)

TOY = ["the red cow sees the frog.", "the ½ cow"], ["la vaca roja mira la rana.", "la vaca"]


def assert_same_logits(folder, theirs, sources, targets, prompt="", **languages):
    bundle = import_hf(str(folder), **languages)
    tokenizer, symbols = bundle.tokenizer, bundle.tokenizer.symbols
    batch = theirs([prompt + source for source in sources], text_target=targets, padding=True)
    source, labels = np.array(batch["input_ids"]), np.array(batch["labels"])
    for row, text in zip(source, sources, strict=True):
        assert [*tokenizer.source_prefix, *tokenizer.encode_source(text), symbols.end] == [
            *row[row != symbols.pad]
        ]
    for row, text in zip(labels, targets, strict=True):
        assert [*tokenizer.encode_term(text), symbols.end] == [*row[row != symbols.pad]]

    tokens = np.pad(labels[:, :-1], [(0, 0), (1, 0)], constant_values=symbols.begin)
    with torch.no_grad():
        expected = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)(
            input_ids=torch.tensor(source),
            attention_mask=torch.tensor(source != symbols.pad),
            decoder_input_ids=torch.tensor(tokens),
        ).logits.numpy()
    logits = jax.jit(lambda model: model.word_logits(model.read(model.read_source(source), tokens)))(
        bundle.model
    )
    np.testing.assert_allclose(logits[..., : expected.shape[-1]], expected, atol=1e-3)


def test_t5_small(t5_snapshot):
    """The long pair reaches the last bucket of relative positions."""
    sources = ["Pay 5 m² of “Acme™”, please.", "The old man sees a small house. " * 18 + "Yes."]
    targets = ["Zahlen Sie bitte.", "Der alte Mann sieht ein kleines Haus. " * 17 + "Ja."]
    theirs = transformers.AutoTokenizer.from_pretrained(t5_snapshot)
    assert_same_logits(t5_snapshot, theirs, sources, targets, "translate English to German: ")


def test_a_random_gated_t5(t5_snapshot, tmp_path):
    settings = {
        "d_model": 16,
        "d_kv": 4,
        "d_ff": 24,
        "num_heads": 3,
        "num_layers": 2,
        "num_decoder_layers": 1,
    }
    settings |= {"vocab_size": 32128, "feed_forward_proj": "gated-gelu", "tie_word_embeddings": False}
    torch.manual_seed(0)
    weights = transformers.T5ForConditionalGeneration(transformers.T5Config(**settings)).state_dict()
    torch.save(weights | {"lm_head.weight": torch.randn(32128, 16)}, tmp_path / "pytorch_model.bin")
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "t5", **settings}))
    (tmp_path / "spiece.model").symlink_to(f"{t5_snapshot}/spiece.model")
    theirs = transformers.AutoTokenizer.from_pretrained(t5_snapshot)
    assert_same_logits(tmp_path, theirs, *TOY, source="en", target="es")


@pytest.mark.parametrize("weights", ["model.safetensors", "pytorch_model.bin"])
def test_a_random_marian(marian, tmp_path, weights):
    model = transformers.MarianMTModel.from_pretrained(marian)
    theirs = transformers.MarianTokenizer.from_pretrained(marian)
    folder = tmp_path / "saved"
    model.save_pretrained(folder)
    theirs.save_pretrained(folder)
    if weights == "pytorch_model.bin":
        (folder / "model.safetensors").unlink()
        torch.save(model.state_dict(), folder / weights)
    assert_same_logits(folder, theirs, *TOY)
