"""The many ways in which transformers saves one model, and the prompts of models that list no task."""

import json

import numpy as np
import pytest
import safetensors.numpy
from sentencepiece import sentencepiece_model_pb2

from levt_jax.cli import main
from levt_jax.errors import LevtError
from levt_jax.importers.hf import import_hf
from levt_jax.storage.bundle import load_bundle, named_weights
from levt_jax.text.languages import matches
from tests.hub.test_import import change, change_weights


def imported(folder, target="es", prompt=None):
    return import_hf(str(folder), "en", target, prompt)


def weights_of(folder):
    return {name: weight[...].tolist() for name, weight in named_weights(imported(folder).model).items()}


def prompt_of(bundle):
    return [bundle.tokenizer.piece(token) for token in bundle.tokenizer.source_prefix]


def read_pieces(t5):
    return sentencepiece_model_pb2.ModelProto.FromString((t5 / "spiece.model").read_bytes())


def as_version_5(t5, **changes):
    vocabulary = [[piece.piece, piece.score] for piece in read_pieces(t5).pieces]
    saved = {"model": {"type": "Unigram", "vocab": vocabulary}, "normalizer": None, "added_tokens": []}
    (t5 / "tokenizer.json").write_text(json.dumps(saved | changes))
    (t5 / "spiece.model").unlink()
    change(t5 / "config.json", tie_word_embeddings=True, scale_decoder_outputs=False)


def shard(folder):
    weights = safetensors.numpy.load_file(folder / "model.safetensors")
    places = {name: f"part-{number % 2}.safetensors" for number, name in enumerate(weights)}
    for file in set(places.values()):
        own = {name: array if places[name] == file else array + 1 for name, array in weights.items()}
        safetensors.numpy.save_file(own, folder / file)
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": places}))
    (folder / "model.safetensors").unlink()


def test_a_t5_of_transformers_5_is_the_same_model(t5):
    text = "the  red cow sees the frog."
    before = weights_of(t5), imported(t5).tokenizer.encode_source(text)
    as_version_5(t5)
    assert (weights_of(t5), imported(t5).tokenizer.encode_source(text)) == before


@pytest.mark.parametrize("sharded", [False, True])
def test_stray_weights_are_neither_read_nor_fetched(marian, hub, sharded):
    before = weights_of(marian)
    stray = {"model.shared.weight": np.zeros((len(before["embedding"]) - 4, 16), np.float32)}
    safetensors.numpy.save_file(stray, marian / "model_old.safetensors")
    if sharded:
        shard(marian)
    assert weights_of(marian) == weights_of("owner/marian") == before
    assert "model_old.safetensors" not in hub


@pytest.mark.parametrize(
    ("places", "message"),
    [({"a": "../part-0.safetensors"}, "beside it"), ([], "beside it"), ({"a": "lost"}, "has no lost")],
)
def test_a_bad_index_is_named(marian, places, message):
    shard(marian)
    change(marian / "model.safetensors.index.json", weight_map=places)
    with pytest.raises(LevtError, match=message):
        imported(marian)


@pytest.mark.parametrize(
    ("family", "usual", "other"),
    [
        ("t5", "shared.weight", "decoder.embed_tokens.weight"),
        ("t5", "shared.weight", "encoder.embed_tokens.weight"),
        ("marian", "model.shared.weight", "lm_head.weight"),
    ],
)
def test_a_tied_matrix_may_have_any_of_its_names(request, family, usual, other):
    folder = request.getfixturevalue(family)
    before = weights_of(folder)
    change_weights(folder, lambda weights: {other if k == usual else k: v for k, v in weights.items()})
    assert weights_of(folder) == before


@pytest.mark.parametrize(("version", "tied"), [("4.11.0", False), ("5.0.0", True)])
def test_an_mt5_is_gated_and_keeps_its_own_unscaled_output(t5, version, tied):
    before = weights_of(t5)
    change(t5 / "config.json", model_type="mt5", feed_forward_proj=None)
    change(t5 / "config.json", transformers_version=version, tie_word_embeddings=tied)
    assert weights_of(t5) == before


@pytest.mark.parametrize(("target", "tag"), [("de-CH", "<2de>"), ("zh", "<2zh>"), ("zh_TW", "<2zh_Hant>")])
def test_a_t5_with_language_tags_reads_the_targets(t5, target, tag):
    model = read_pieces(t5)
    for piece in ("<2de>", "<2zh_Hant>", "<2zh>"):
        model.pieces.add(piece=piece, type=model.SentencePiece.USER_DEFINED)
    (t5 / "spiece.model").write_bytes(model.SerializeToString())
    assert prompt_of(imported(t5, target)) == ["▁", tag]
    with pytest.raises(LevtError, match="no target language 'fr'"):
        imported(t5, "fr")


@pytest.mark.parametrize("version", [4, 5])
def test_added_tokens_keep_their_ids(t5, version):
    if version == 4:
        (t5 / "added_tokens.json").write_text(json.dumps({"<2es>": 60, "ñ": 62}))
    else:
        as_version_5(t5, added_tokens=[{"id": 60, "content": "<2es>"}, {"id": 62, "content": "ñ"}])
    tokenizer = imported(t5).tokenizer
    assert (tokenizer.source_prefix, tokenizer.encode_source("ñ")[-1]) == ([60], 62)
    assert tokenizer.decode([62]) == ["ñ"]


def test_a_prompt_is_stored_and_shown(t5, tmp_path, capsys):
    command = ["import", "hf", str(t5), str(tmp_path / "out"), "--source", "en", "--target", "es"]
    assert main([*command, "--prompt", "the cow "]) == 0
    assert "with the prompt 'the cow'" in capsys.readouterr().err
    tokenizer = load_bundle(tmp_path / "out").tokenizer
    assert tokenizer.source_prefix == tokenizer.encode_source("the cow")
    assert [main(command), main([*command[:4], "--prompt", "the"]), main([*command, "--prompt", "红"])] == [
        2
    ] * 3
    for message, line in zip(
        ("other settings", "needs --source", "cannot read '红'"),
        capsys.readouterr().err.splitlines(),
        strict=True,
    ):
        assert message in line


@pytest.mark.parametrize(
    ("target", "tag"),
    [
        *((target, "cmn_Hans") for target in ("zh", "zh_CN", "cmn", "cmn_Hans", "zh-Hans-HK")),
        *((target, "cmn_Hant") for target in ("zh-TW", "zh-Hant")),
        ("pt", "por"),
        ("pt_BR", "pob"),
    ],
)
def test_a_marian_tag_is_found_by_the_code_that_files_use(marian, target, tag):
    ids = json.loads((marian / "vocab.json").read_text())
    tags = {5: ">>cmn_Hant<<", 6: ">>cmn_Hans<<", 7: ">>pob<<", 8: ">>por<<"}
    (marian / "vocab.json").write_text(json.dumps({tags.get(n, piece): n for piece, n in ids.items()}))
    bundle = imported(marian, target)
    assert prompt_of(bundle) == [f">>{tag}<<"]
    assert matches(bundle.manifest.target, "zh" if "cmn" in tag else "pt")


@pytest.mark.parametrize(
    ("family", "damage", "message"),
    [
        ("t5", {"model_type": "umt5"}, "'umt5'"),
        ("t5", {"architectures": ["T5EncoderModel"]}, "T5EncoderModel, which does not translate"),
        ("t5", {"quantization_config": {"load_in_8bit": True}}, "quantised"),
        ("t5", {"relative_attention_num_buckets": 64}, "not 32"),
        ("t5", {"vocab_size": 10}, "its vocab_size is 10"),
        ("t5", {"vocab_size": "many"}, "whole number"),
        ("t5", lambda folder: (folder / "spiece.model").unlink(), "neither spiece.model nor tokenizer.json"),
        ("t5", lambda folder: as_version_5(folder, model={"type": "BPE"}), "only Unigram"),
        ("t5", lambda folder: as_version_5(folder, model=[]), "not that of a T5"),
        ("t5", lambda folder: as_version_5(folder, normalizer={"type": "Lowercase"}), "Lowercase"),
        ("t5", lambda folder: as_version_5(folder, added_tokens=[{"id": 64, "content": "ñ"}]), "no vectors"),
        ("marian", {"vocab_size": 10}, "its vocab_size is 10"),
        ("marian", lambda folder: change(folder / "tokenizer_config.json", separate_vocabs=True), "joint"),
    ],
)
def test_what_cannot_be_imported_is_refused_before_its_weights_are_fetched(
    request, hub, family, damage, message
):
    folder = request.getfixturevalue(family)
    if callable(damage):
        damage(folder)
    else:
        change(folder / "config.json", **damage)
    with pytest.raises(LevtError, match=message):
        imported(f"owner/{family}")
    assert "config.json" in hub and "model.safetensors" not in hub
