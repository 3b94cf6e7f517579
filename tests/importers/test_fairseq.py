import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from levt_jax.cli import main
from levt_jax.edits.canvas import PLACEHOLDER
from levt_jax.errors import LevtError
from levt_jax.importers.fairseq import Overrides, import_fairseq
from levt_jax.storage.bundle import load_bundle
from levt_jax.storage.manifest import read_manifest
from tests.importers.checkpoints import Call, settings, state_dict, torch_bytes, write_model
from tests.importers.plain_forward import PlainModel

pytest.importorskip("sacremoses")

SOURCE, TARGET = np.array([0, 4, 3, 6, 5, 2]), np.array([0, 5, 3, 6, 4, 2])

OPTIONS = {
    "published": {},
    "sinusoidal": {"encoder_learned_pos": False, "decoder_learned_pos": False},
    "mixed positions": {"encoder_learned_pos": False},
    "pre-norm": {"encoder_normalize_before": True, "decoder_normalize_before": True, "early_exit": "1,2,2"},
    "pre-norm encoder": {"encoder_normalize_before": True},
    "untied": {"share_all_embeddings": False},
    "tied output": {"share_all_embeddings": False, "share_decoder_input_output_embed": True},
    "unscaled": {"no_scale_embedding": True},
    "embedding norm": {"layernorm_embedding": True},
    "gelu": {"activation_fn": "gelu"},
    "tanh gelu": {"activation_fn": "gelu_accurate"},
    "unused layer": {"early_exit": "1,1,1"},
    "own insertion stack": {"no_share_maskpredictor": True, "early_exit": "2,3,1"},
    "three stacks": {"no_share_discriminator": True, "no_share_maskpredictor": True, "early_exit": "1,2,6"},
    "one stack for two heads": {
        "no_share_discriminator": True,
        "share_discriminator_maskpredictor": True,
        "early_exit": "2,1,6",
    },
}


def levt_import(checkpoint, out, *flags):
    return main(["import", "fairseq", *map(str, (checkpoint, out, *flags))])


@pytest.fixture
def checkpoint(tmp_path):
    return write_model(tmp_path, settings(), state_dict(settings()))


@pytest.mark.parametrize("modern", [False, True], ids=["0.8", "0.12"])
@pytest.mark.parametrize("name", OPTIONS)
def test_options_against_a_plain_forward_pass(tmp_path, name, modern):
    args = settings(**OPTIONS[name])
    state = state_dict(args, modern)
    assert levt_import(write_model(tmp_path, args, state, modern), tmp_path / "out") == 0
    model = load_bundle(tmp_path / "out").model
    canvas = np.where(TARGET == 3, PLACEHOLDER, TARGET)[None]
    deletion, insertion, word = model.read(model.read_source(SOURCE[None]), canvas, np.array([len(TARGET)]))
    ours = model.deletion_logits(deletion), model.insertion_logits(insertion)[:, :-1], model.word_logits(word)
    for found, expected in zip(ours, PlainModel(args, state).logits(SOURCE, TARGET), strict=True):
        np.testing.assert_allclose(found[0], expected, atol=1e-4)


def test_half_precision(tmp_path):
    state = {name: array.astype(np.float16) for name, array in state_dict(settings()).items()}
    model = import_fairseq(write_model(tmp_path, settings(), state), Overrides()).model
    assert model.embedding.dtype == np.float32
    np.testing.assert_array_equal(model.embedding[...], state["decoder.embed_tokens.weight"])


def test_flags_name_the_languages_and_files(tmp_path):
    args = settings(source_lang="src", target_lang="tgt")
    checkpoint = write_model(tmp_path, args, state_dict(args))
    codes = (tmp_path / "bpe.codes").rename(tmp_path / "merges")
    words = (tmp_path / "dict.tgt.txt").rename(tmp_path / "words")
    flags = ["--source", "ro", "--target", "en", "--bpe-codes", codes, "--target-dict", words]
    assert levt_import(checkpoint, tmp_path / "out", *flags) == 0
    manifest = read_manifest(tmp_path / "out")
    assert (manifest.source, manifest.target) == ("ro", "en")


@pytest.mark.parametrize(
    ("changes", "weights", "message"),
    [
        ({"arch": "transformer_wmt_en_de"}, {}, "architecture 'transformer_wmt_en_de'"),
        ({"cross_self_attention": True}, {}, "--cross-self-attention"),
        ({"activation_fn": "tanh"}, {}, "activation 'tanh'"),
        ({"decoder_attention_heads": 4}, {}, "attention heads"),
        ({"early_exit": "6"}, {}, "early_exit"),
        ({"source_lang": None}, {}, "--source en"),
        ({"decoder_normalize_before": True}, {}, "lacks the weight decoder.layer_norm.weight"),
        ({}, {"decoder.project_in_dim.weight": np.ones(2)}, "project_in_dim.weight' belongs to an option"),
        ({}, {"decoder.layers.1.fc2.bias": np.ones(3)}, "fc2.bias has shape [3], not [8]"),
        ({}, {"decoder.layers.1.fc2.bias": np.full(8, np.nan)}, "not finite"),
    ],
)
def test_other_models_are_refused_with_the_cause(tmp_path, capsys, changes, weights, message):
    checkpoint = write_model(tmp_path, settings(**changes), state_dict(settings()) | weights)
    assert levt_import(checkpoint, tmp_path / "out") == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("checkpoint.pt", None, "is not a file"),
        ("checkpoint.pt", torch_bytes({"weight": np.ones(2)}), "not a fairseq checkpoint"),
        ("checkpoint.pt", torch_bytes({"weight": np.ones(2)})[:-9], "truncated"),
        ("dict.de.txt", None, "--target-dict"),
        ("dict.de.txt", b"ab 1\n", "it gives 5 ids, and the target embedding has 8"),
        ("dict.en.txt", b"a@@ 1\nab 1\nb 1\nc 1\n", "differ, but the checkpoint has one embedding"),
        ("bpe.codes", None, "--bpe-codes"),
        ("bpe.codes", b"x y\n", "do not match the dictionary"),
        ("ende.code", b"a b\n", "several: bpe.codes, ende.code"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_wrong_files_are_named(checkpoint, capsys, name, content, message):
    path = checkpoint.with_name(name)
    path.unlink(missing_ok=True)
    if content is not None:
        path.write_bytes(content)
    assert levt_import(checkpoint, checkpoint.with_name("out")) == 2
    assert message in capsys.readouterr().err


def test_only_a_model_or_nothing_is_replaced(checkpoint, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    assert levt_import(checkpoint, out) == levt_import(checkpoint, out) == 0
    (out / "notes.txt").write_text("mine")
    (other := tmp_path / "other").mkdir()
    (other / "config.json").write_text("{}")
    before = sorted(tmp_path.rglob("*"))
    assert {levt_import(checkpoint, path) for path in (out, other, tmp_path, checkpoint)} == {2}
    assert sorted(tmp_path.rglob("*")) == before


VALUES = st.one_of(
    st.sampled_from([None, True, (), {}, Call("a.b"), "0,0,0"]),
    st.integers() | st.floats() | st.text(max_size=5),
    st.lists(st.sampled_from([1, 2, 8, 16]), max_size=3).map(np.ones),
)
SETTINGS = sorted({*vars(settings()), *(option for options in OPTIONS.values() for option in options)})


@given(
    st.dictionaries(st.sampled_from(SETTINGS), VALUES, max_size=2),
    st.dictionaries(st.sampled_from(sorted(state_dict(settings()))), VALUES, max_size=2),
)
def test_any_settings_and_weights_give_a_model_or_a_message(checkpoint, changes, weights):
    checkpoint.write_bytes(
        torch_bytes({"args": settings(**changes), "model": state_dict(settings()) | weights})
    )
    with contextlib.suppress(LevtError):
        import_fairseq(checkpoint, Overrides())
