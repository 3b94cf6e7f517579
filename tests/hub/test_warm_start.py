"""Training that starts from an imported model."""

import dataclasses
import re
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from levt_jax import Translator
from levt_jax.cli import main
from levt_jax.config import ModelConfig, load_config
from levt_jax.importers.conversion import converted
from levt_jax.importers.hf import import_hf
from levt_jax.importers.named import inherited_keys, open_model
from levt_jax.importers.prompts import for_languages
from levt_jax.models.layers import Initializer
from levt_jax.models.positions import RelativePositions, mirrored
from levt_jax.training.warm_start import load_start
from tests import toy

RECIPE = Path(__file__).parents[2] / "configs/fine_tune.yaml"
CONVERSION = RECIPE.with_name("t5_small_en_de.yaml")
WORDS = {"la", *toy.ADJECTIVES.values(), *toy.NOUNS.values(), *toy.VERBS.values()}


@pytest.fixture
def train(marian, tmp_path):
    assert main(["import", "hf", str(marian), str(tmp_path / "start")]) == 0
    prefix = toy.write_corpus(tmp_path / "text", 500)
    prefix.with_suffix(".de").rename(prefix.with_suffix(".es"))
    keys = [f"train.start_from={tmp_path / 'start'}", f"data.train={prefix}", "train.shapes=1"]
    return lambda *more, recipe=RECIPE: main(
        ["train", str(recipe), "--workdir", str(tmp_path / "run"), *keys, *more]
    )


def test_it_learns_the_target_side_s_own_pieces_and_keeps_what_is_frozen(train, tmp_path, capsys):
    keys = ["train.batch_tokens=500", "train.lr=0.1", "train.dropout=0", "train.optimizer=muon"]
    assert train("train.steps=400", *keys) == 0
    before, after = (
        safetensors.numpy.load_file(tmp_path / name / "weights.safetensors")
        for name in ("start", "run/model")
    )
    assert [name for name in before if (before[name] == after[name]).all()] == ["embedding"]
    sources = [source for source, _ in toy.pairs(5, seed=2)]
    results = Translator.load(tmp_path / "run").translate(sources, beam=1)
    assert set(" ".join(result.text for result in results).replace(".", "").split()) <= WORDS
    assert all(result.text.startswith("la ") for result in results)

    assert train("train.steps=401", *keys) == 0
    (tmp_path / "start/config.json").write_text((tmp_path / "start/config.json").read_text() + " ")
    assert train("train.steps=402", *keys) == 2
    assert "did not start from the model" in capsys.readouterr().err


def test_case_92_characters_that_the_start_lacks_are_added_and_kept_on_resuming(train, tmp_path):
    targets = tmp_path / "text.es"
    targets.write_text(targets.read_text().replace("vaca", "ÄÖvaca"))
    assert train("train.steps=2") == train("train.steps=3") == 0
    before, after = (open_model(tmp_path / name).tokenizer for name in ("start", "run"))
    assert after.decode(after.encode_target("la ÄÖvaca")) == ["la ÄÖvaca"]
    assert after.encode_target("la casa") == before.encode_target("la casa")


def test_case_93_the_prompt_follows_the_target_language(t5_folder):
    def start(*keys):
        return load_start(load_config(RECIPE, [f"train.start_from={t5_folder}", *keys], inherited_keys))

    def prompt(bundle):
        return "".join(map(bundle.tokenizer.piece, bundle.tokenizer.source_prefix)).replace("▁", " ").strip()

    french, swiss = start("data.target=fr"), start("data.target=de-CH")
    assert (prompt(french), french.shortlist) == ("translate English to French:", None)
    assert prompt(swiss) == "translate English to German:" and swiss.shortlist is not None
    assert prompt(for_languages(swiss, "de", "en")) == "translate German to English:"


def test_a_label_of_the_target_language_follows_too(marian):
    start = import_hf(str(marian))
    tokenizer = start.tokenizer.with_pieces([">>spa<<", ">>fra<<"])[0].with_prompt([">>spa<<"])
    start = dataclasses.replace(start, tokenizer=tokenizer)
    assert for_languages(start, "en", "fr").tokenizer.vocabulary.prompt == [">>fra<<"]


def test_a_start_is_scored_before_the_first_step(train, tmp_path, capsys):
    keys = [f"data.valid={tmp_path / 'text'}", "train.validation_pairs=2", "train.steps=1"]
    assert train(*keys) == 0
    assert re.search(r"Step 0: validation loss [\d.]+, BLEU", capsys.readouterr().err)


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("model.width=32", "has model.width=16, so a run cannot start from it with 32"),
        ("model.family=levenshtein model.width=32", "has model.width=16"),
        ("model.family=levenshtein model.decoder_layers=2", "'model.decoder_layers' can be at most 1"),
        ("model.family=levenshtein model.ngrams=5", "needs a 'model.shortlist'"),
        ("train.freeze=[encoders]", "Did you mean 'encoder'?"),
        ("train.start_from=absent", "There is no model folder absent"),
        ("train.start_from=", "would keep random weights"),
    ],
)
def test_a_bad_start_is_named(train, capsys, key, message):
    assert train(*key.split()) == 2
    assert message in capsys.readouterr().err


def test_an_autoregressive_model_becomes_one_that_drafts(train, tmp_path):
    keys = ["model.decoder_layers=1", "model.shortlist=40", "model.ngrams=2000", "train.batch_tokens=500"]
    assert train("train.steps=300", "train.lr=0.1", "train.edit_share=0.5", *keys, recipe=CONVERSION) == 0
    trained = open_model(tmp_path / "run")
    sources = [source for source, _ in toy.pairs(20, seed=2)]
    results = Translator(trained).translate(sources, terms=[["Łódź"]] + [[]] * 19)
    assert results[0].terms[0].applied and {result.rounds for result in results} == {0}
    assert Translator(trained).translate(sources, mode="soft")[1].rounds == 1
    written = " ".join(result.text for result in results[1:]).replace(".", "").split()
    assert sum(word in WORDS for word in written) > 0.6 * len(written) > 10


def test_a_blank_without_a_vector_gets_one(marian):
    start = import_hf(str(marian))
    table, blank = np.array(start.model.output_table()), start.tokenizer.symbols.pad
    table[blank] = 0
    (start.model.output_embedding or start.model.embedding).set_value(table)
    config = dataclasses.replace(start.manifest.model, family="levenshtein", draft=True)
    changed = (converted(start, config, 0).model.output_table() != table).any(axis=1)
    assert np.flatnonzero(changed).tolist() == [blank]


def test_a_mirrored_table_sees_ahead_as_it_saw_behind():
    causal, both = (RelativePositions(ModelConfig(), Initializer(0), causal=own) for own in (True, False))
    both.table.set_value(mirrored(causal.table[...]))
    offsets = np.arange(-7, 8)[None]
    np.testing.assert_array_equal(both(offsets), causal(-np.abs(offsets)))
