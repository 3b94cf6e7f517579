import functools
import json

import numpy as np
import pytest
import safetensors.numpy

from levt_jax import LevtError, Translator
from levt_jax.models.int8 import quantize
from levt_jax.storage.bundle import load_bundle, named_weights, save_bundle
from levt_jax.text.sentencepieces import SentencePieces
from tests import toy


@pytest.fixture
def folder(tmp_path):
    save_bundle(toy.random_bundle(0), tmp_path / "model")
    return tmp_path / "model"


def test_a_folder_opens_as_it_was_saved(folder):
    saved, loaded = toy.random_bundle(0), load_bundle(folder)
    assert loaded.manifest == saved.manifest
    assert loaded.tokenizer.files() == saved.tokenizer.files()
    for name, weight in named_weights(saved.model).items():
        np.testing.assert_array_equal(named_weights(loaded.model)[name][...], weight[...])


def test_a_packed_folder_decodes_with_the_same_bytes_as_the_original(tmp_path):
    saved = toy.random_bundle(0, width=64, feed_forward=64)
    save_bundle(saved, tmp_path / "model", packed=True)
    loaded = named_weights(load_bundle(tmp_path / "model").model)
    for name, weight in named_weights(saved.model).items():
        before, after = np.asarray(weight[...]), np.asarray(loaded[name][...])
        np.testing.assert_allclose(after, before, atol=np.abs(before).max() / 250)
        if name.endswith("kernel"):
            np.testing.assert_array_equal(quantize(after).whole, quantize(before).whole)
    size = sum(path.stat().st_size for path in (tmp_path / "model").glob("*.safetensors"))
    assert size < 1.3 * sum(weight.size for weight in loaded.values())
    (tmp_path / "model/encoder.safetensors").unlink()
    with pytest.raises(LevtError, match=r"incomplete.*encoder\.safetensors"):
        load_bundle(tmp_path / "model")


def test_a_folder_can_share_a_packed_models_weights_and_notices_if_they_change(tmp_path):
    teacher = functools.partial(toy.random_bundle, family="autoregressive", width=64, feed_forward=64)
    base, own = teacher(0), toy.random_bundle(1, draft=True, proofreader_layers=1, width=64, feed_forward=64)
    save_bundle(base, tmp_path / "base", packed=True)
    save = functools.partial(save_bundle, own, tmp_path / "own", packed=True, sharing=str(tmp_path / "base"))
    with pytest.raises(LevtError, match="cannot be shared"):
        save()

    theirs, ours = named_weights(load_bundle(tmp_path / "base").model), named_weights(own.model)
    shared = [name for name in ours if name.startswith(("embedding", "encoder.", "proofreader."))]
    for name in shared:
        ours[name].set_value(np.asarray(theirs[name.replace("proofreader", "decoder")][...]))
    save()
    assert not (tmp_path / "own/encoder.safetensors").exists()
    for name, loaded in named_weights(load_bundle(tmp_path / "own").model).items():
        rounding = 0 if name in shared else np.abs(loaded[...]).max() / 250
        np.testing.assert_allclose(loaded[...], ours[name][...], rtol=0, atol=rounding)

    save_bundle(teacher(2), tmp_path / "base", packed=True)
    with pytest.raises(LevtError, match="checksum is wrong"):
        load_bundle(tmp_path / "own")


def edit_config(**changes):
    def edit(folder):
        config = json.loads((folder / "config.json").read_text())
        for key, value in changes.items():
            config[key] = config[key] | value if isinstance(value, dict) else value
        (folder / "config.json").write_text(json.dumps(config))

    return edit


def truncate(name):
    return lambda folder: (folder / name).write_bytes((folder / name).read_bytes()[:-99])


def zero_the_second_half(folder):
    content = (folder / "weights.safetensors").read_bytes()
    (folder / "weights.safetensors").write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))


def swap_tokenizer(folder):
    other = SentencePieces.train([side.upper() for pair in toy.pairs(200) for side in pair], 340)
    assert other.target_size == toy.tokenizer().target_size
    (folder / "sentencepiece.model").write_bytes(other.files()["sentencepiece.model"])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (edit_config(format_version=99, new_key=1), "format version 99, newer"),
        (edit_config(model={"width": 32}), "does not match config.json"),
        (truncate("config.json"), "config.json is truncated"),
        (truncate("weights.safetensors"), "weights.safetensors is truncated"),
        (truncate("sentencepiece.model"), "sentencepiece.model is truncated"),
        (zero_the_second_half, "checksum is wrong"),
        (swap_tokenizer, "tokenizer .* does not match the weights"),
        (lambda folder: (folder / "weights.safetensors").unlink(), "incomplete.*weights.safetensors"),
    ],
)
def test_damage_is_named(folder, damage, message):
    damage(folder)
    with pytest.raises(LevtError, match=message):
        Translator.load(folder)


def test_the_names_on_disk_are_those_of_format_version_1(folder):
    """They follow attribute names, so renaming an attribute needs a migration."""
    attention = [f"{name}.kernel" for name in ("query", "key", "value", "output")]
    layer = [f"attention.{name}" for name in attention]
    layer += ["attention_norm.scale", "expand.kernel", "contract.kernel", "feed_forward_norm.scale"]
    stack = [
        "positions.table",
        "countdown.table",
        "output_norm.scale",
        *(f"layers.0.{name}" for name in layer),
    ]
    decoder = [
        "source_length.table",
        "layers.0.cross_norm.scale",
        *(f"layers.0.cross.{name}" for name in attention),
    ]
    assert set(safetensors.numpy.load_file(folder / "weights.safetensors")) - {"/checksum"} == {
        *("embedding", "placeholder", "deletion_head.kernel", "insertion_head.kernel"),
        *(f"encoder.{name}" for name in stack),
        *(f"decoder.{name}" for name in stack + decoder),
    }
