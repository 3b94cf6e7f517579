"""`levt import hf` on folders, good and bad."""

import json
import shutil
import sys

import ml_dtypes
import pytest
import safetensors.numpy

from levt_jax import Translator
from levt_jax.cli import main
from levt_jax.errors import LevtError
from levt_jax.importers.hf import import_hf
from levt_jax.text.hub_pieces import FILES


def change(path, **values):
    path.write_text(json.dumps(json.loads(path.read_text()) | values))


def change_weights(folder, edit):
    path = folder / "model.safetensors"
    safetensors.numpy.save_file(edit(safetensors.numpy.load_file(path)), path)


def test_an_imported_folder_stands_alone_and_keeps_terms_exact(marian, tmp_path):
    assert main(["import", "hf", str(marian), str(tmp_path / "out")]) == 0
    marian.rename(tmp_path / "gone")
    translator = Translator.load(tmp_path / "out")
    terms = ["Acme™", "5 m²", "Łódź", "红米", "\u200b"]
    (result,) = translator.translate(["the {cow} sees"], terms=[terms])
    assert (translator.source, translator.target) == ("en", "es")
    assert [result.text[slice(*term.span)] for term in result.terms] == terms
    assert result.text.count("{cow}") == 1


def test_typed_symbols_are_text(marian):
    tokenizer = import_hf(str(marian)).tokenizer
    tokens = tokenizer.encode_source("the </s> <pad> <value> cow")
    assert {token for token in tokens if tokenizer.traits().barred[token]} == {tokenizer.symbols.unknown}
    assert tokenizer.traits().barred[[token for (token,) in tokenizer.stand_ins.values()]].all()


def test_a_stray_space_piece_gives_no_double_space(marian):
    tokenizer = import_hf(str(marian)).tokenizer
    space = next(token for token in range(tokenizer.target_size) if tokenizer.piece(token) == "▁")
    word = tokenizer.encode_target("a")
    assert tokenizer.decode([*word, space, space, *word]) == ["a a"]


def test_only_the_same_model_is_replaced(marian, tmp_path, capsys):
    command = ["import", "hf", str(marian), str(tmp_path / "out")]
    assert [main(command), main(command)] == [0, 0]
    config = tmp_path / "out/config.json"
    config.write_text(edited := config.read_text().replace('"beam": 4', '"beam": 2'))
    assert (main(command), config.read_text()) == (2, edited)
    (tmp_path / "out/notes.txt").write_text("mine")
    assert [main(command), main([*command[:3], str(marian)])] == [2, 2]
    assert "holds something other than a model" in capsys.readouterr().err
    assert (tmp_path / "out/notes.txt").exists()
    assert (marian / "model.safetensors").exists()


@pytest.mark.parametrize("name", ["config.json", "weights.safetensors", *FILES])
def test_a_damaged_model_is_kept_and_the_advice_works(marian, tmp_path, capsys, name):
    command = ["import", "hf", str(marian), str(tmp_path / "out")]
    assert main(command) == 0
    (tmp_path / "out" / name).write_bytes(cut := (tmp_path / "out" / name).read_bytes()[:100])
    assert (main(command), (tmp_path / "out" / name).read_bytes()) == (2, cut)
    assert "Delete that folder" in capsys.readouterr().err
    shutil.rmtree(tmp_path / "out")
    assert main(command) == 0


def test_the_flags_of_fairseq_are_refused(marian, tmp_path, capsys):
    assert main(["import", "hf", str(marian), str(tmp_path / "out"), "--bpe-codes", "codes"]) == 2
    assert "--bpe-codes" in capsys.readouterr().err


def test_bfloat16_weights_are_read(marian):
    change_weights(marian, lambda weights: {k: v.astype(ml_dtypes.bfloat16) for k, v in weights.items()})
    assert import_hf(str(marian)).model.embedding.dtype == "float32"


def test_a_model_with_several_targets_is_told_which(marian):
    ids = json.loads((marian / "vocab.json").read_text())
    tags = {5: ">>spa<<", 6: ">>deu<<"}
    (marian / "vocab.json").write_text(json.dumps({tags.get(n, piece): n for piece, n in ids.items()}))
    assert import_hf(str(marian), target="de").tokenizer.source_prefix == [6]
    change(marian / "tokenizer_config.json", target_lang="gem")
    for target, message in ((None, "--target"), ("fr", "deu, spa")):
        with pytest.raises(LevtError, match=message):
            import_hf(str(marian), target=target)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: change(folder / "config.json", model_type="bart"), "'bart'"),
        (lambda folder: change(folder / "config.json", d_model=None), "lacks 'd_model'"),
        (lambda folder: change(folder / "config.json", d_model=32), "has shape"),
        (lambda folder: change(folder / "config.json", pad_token_id=10**6), "special tokens"),
        (lambda folder: change(folder / "config.json", share_encoder_decoder_embeddings=False), "joint"),
        (lambda folder: change(folder / "vocab.json", extra=10**6), "without a gap"),
        (lambda folder: change(folder / "vocab.json", extra="x"), "without a gap"),
        (lambda folder: change(folder / "tokenizer_config.json", source_lang=None), "--source"),
        (lambda folder: (folder / "config.json").write_text("{"), "not JSON"),
        (lambda folder: (folder / "source.spm").unlink(), "has no source.spm"),
        (lambda folder: (folder / "target.spm").write_text("x"), "not a SentencePiece model"),
        (lambda folder: (folder / "model.safetensors").write_text("x"), "truncated"),
        (lambda folder: (folder / "model.safetensors").unlink(), "neither"),
        (lambda folder: change_weights(folder, lambda weights: dict(list(weights.items())[:9])), "lacks"),
    ],
)
def test_a_bad_folder_is_named_with_its_fault(marian, damage, message):
    damage(marian)
    with pytest.raises(LevtError, match=f"Cannot import {marian}: .*{message}"):
        import_hf(str(marian))


@pytest.mark.parametrize("name", FILES)
def test_a_truncated_tokenizer_is_named(marian, tmp_path, name):
    assert main(["import", "hf", str(marian), str(tmp_path / "out")]) == 0
    (tmp_path / "out" / name).write_bytes((tmp_path / "out" / name).read_bytes()[:100])
    with pytest.raises(LevtError, match="truncated"):
        Translator.load(tmp_path / "out")


def test_a_mistyped_path_never_reaches_the_hub(monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(LevtError, match="neither a folder nor a name"):
        import_hf("./no/such/folder")
