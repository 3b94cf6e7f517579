"""Verse on small random models: jitted parts against plain ones, and the form whatever the weights."""

import json

import jax
import numpy as np
import pytest
from flax import nnx

from levt_jax.cli import main
from levt_jax.config import ModelConfig, SearchConfig
from levt_jax.edits.canvas import seeded
from levt_jax.models.families import make_model
from levt_jax.poetry.key_words import dictionary
from levt_jax.poetry.key_words.dictionary import DictionaryEntry
from levt_jax.poetry.key_words.source_lines import SourceReader
from levt_jax.poetry.key_words.weighting import CONTEXT, Weighting
from levt_jax.poetry.loss import fit_emphasis, fit_priorities, verse_pair
from levt_jax.poetry.search.levenshtein import refine_pinned
from levt_jax.poetry.search.predictions import PrefixPredictor
from levt_jax.poetry.sounds import lexicon
from levt_jax.poetry.sounds.pronunciation import speech
from levt_jax.search.edit.settings import Settings
from levt_jax.storage.bundle import Bundle, save_bundle
from levt_jax.storage.manifest import Manifest
from levt_jax.text.tokenizer import FREE
from tests.poetry.scripted import WORDS, sounds, tokenizer  # noqa: F401
from tests.toy import SMALL

POEM = "The moon is cold,\n* * *\nWe see the rain.\nThe river sleeps\n"


def bundle(family):
    config = ModelConfig(**SMALL, family=family, max_insertions=3, decoder_positions="relative")
    manifest = Manifest(
        source="en", target="en", tokenizer="sentencepiece", model=config, search=SearchConfig()
    )
    return Bundle(manifest, tokenizer(), jax.device_put(make_model(config, tokenizer(), 1)))


@pytest.fixture
def poem(tmp_path, monkeypatch, capsys):
    """Runs `levt poem` with a small rhyme dictionary and no installed dictionary."""
    monkeypatch.setattr(
        lexicon.Lexicon, "common_words", lambda self: [w for w in WORDS if w not in self.function_words]
    )
    monkeypatch.setattr(dictionary, "FREEDICT_FOLDER", tmp_path)

    def run(family, text, *flags):
        save_bundle(bundle(family), tmp_path / "model")
        (tmp_path / "poem.txt").write_text(text)
        status = main(["poem", str(tmp_path / "poem.txt"), "--model", str(tmp_path / "model"), *flags])
        return status, *capsys.readouterr()

    return run


@jax.jit(static_argnums=0)
def plain_costs(graph, state, source, priorities, target):
    model = nnx.merge(graph, state)
    return -jax.nn.log_softmax(
        model.word_logits(model.read(model.read_source(source, priorities=priorities), target))
    )


def test_packed_prefixes_are_read_as_each_would_be_alone():
    model, random = bundle("autoregressive").model, np.random.default_rng(0)
    sources, priorities = random.integers(270, 380, (24, 20)), random.uniform(0.5, 2, (24, 20))
    targets = random.integers(270, 273, (96, 9))  # So few pieces that prefixes branch.
    targets[:, 0], lines = model.symbols.begin, np.arange(96) % 24
    expected = np.asarray(plain_costs(*nnx.split(model), sources[lines], priorities[lines], targets))
    predictions = PrefixPredictor(bundle("autoregressive"))
    predictions.read(sources.tolist(), priorities.tolist(), np.zeros(tokenizer().target_size, np.float32))
    for length in (3, 8, 0, 5):  # More than a pass holds, with ancestors that are new, and then known.
        found = predictions(
            [(line, tuple(row[1 : length + 1].tolist())) for line, row in zip(lines, targets, strict=True)]
        )
        np.testing.assert_allclose([one.costs for one in found], expected[:, length], rtol=1e-3)


def test_a_random_model_meets_the_form_and_a_failed_poem_spares_the_others(poem):
    text = POEM + "\n" + "moon " * 100
    status, out, err = poem("autoregressive", text, "--rhyme", "AAA", "--syllables", "3", "--format", "jsonl")
    verse, failed = map(json.loads, out.splitlines())
    first, stars, *others = verse["lines"]
    assert not verse["given_up"] and stars["text"] == "* * *"
    assert {(line["syllables"], line["rhyme"]) for line in others} == {(3, first["rhyme"])}
    assert first["partners"] == [3, 4]
    assert status == 1 and "the limit is 400" in failed["error"] and "no dictionary" in err


def test_a_report_is_written_and_never_over_the_poem(poem, tmp_path):
    status, out, _ = poem("autoregressive", POEM, "--genre", "none", "--report", str(tmp_path / "page.html"))
    page = (tmp_path / "page.html").read_text()
    assert status == 0 and "<b>4</b> lines" in page and "We see the rain." in page and "poem.txt" in page
    status, out, err = poem("autoregressive", POEM, "--report", str(tmp_path / "poem.txt"))
    assert (status, out) == (2, "") and "would overwrite" in err


def test_a_missed_demand_is_exit_1_only_if_it_was_explicit(poem):
    text = "The moon\n" * 6
    status, out, err = poem("autoregressive", text, "--rhyme", "AAAAAA", "--syllables", "1")
    assert (status, len(out.splitlines())) == (
        1,
        6,
    ) and "lines 1, 2, 3, 4, 5, 6: error: no strict rhyme" in err
    assert poem("autoregressive", "The moon\n", "--genre", "sonnet")[0] == 0
    assert poem("autoregressive", "", "--rhyme", "AA")[:2] == (0, "")


def test_a_levenshtein_model_rhymes_and_refuses_what_it_cannot_do(poem, tmp_path):
    status, out, _ = poem("levenshtein", POEM, "--rhyme", "ABA", "--format", "jsonl")
    first, _, _, last = json.loads(out)["lines"]
    assert status == 0 and first["rhyme"] == last["rhyme"] and first["text"] != last["text"]
    status, out, err = poem("levenshtein", POEM, "--syllables", "8")
    assert (status, out) == (2, "") and "autoregressive" in err


def test_nothing_is_inserted_after_a_pinned_word():
    model, pinned = bundle("levenshtein").model, tokenizer().encode_term("silver")
    canvas = seeded(
        np.array([pinned]), np.zeros((1, len(pinned)), int), model.symbols.begin, model.symbols.end, 24
    )
    graph, state = nnx.split(model)
    eager = Settings(max_rounds=3, empty_penalty=100.0)
    edit = jax.jit(
        lambda state: refine_pinned(nnx.merge(graph, state), jax.numpy.full((1, 8), 300), canvas, eager)
    )
    tokens, _, (length,) = jax.device_get(edit(state))
    assert length > len(pinned) + 2
    assert tokens[0, :length].tolist()[-len(pinned) - 1 :] == [*pinned, model.symbols.end]


def test_the_loss_is_that_of_a_plain_reckoning_and_training_lowers_it():
    model, pieces = bundle("autoregressive").model, tokenizer()
    source_line = SourceReader(
        "en", lambda word: DictionaryEntry(word, ("silver",)) if word == "moon" else None
    ).read("the moon")
    pair = verse_pair(
        source_line, np.array([0, 0.8]), "a silver of night.", 2.0, True, pieces, speech("en"), 12
    )
    spelt = [pair.target[pair.constraints == word].tolist() for word in (1, 3)]
    assert spelt == [pieces.encode_term("silver"), pieces.encode_term("night")]
    assert (pair.constraints != FREE).sum() == sum(map(len, spelt))

    history = [metrics for _, metrics in fit_emphasis(Weighting.flat(), model, [[pair]] * 4, 0.01)]
    table = np.asarray(plain_costs(*nnx.split(model), pair.source[None], None, pair.target[None]))[0]
    costs = table[np.arange(11), pair.target[1:]] * (pair.target[1:] != model.symbols.pad)
    expected = sum(1 - np.exp(-costs[pair.constraints[1:] == word].sum()) for word in (1, 3))
    np.testing.assert_allclose(history[0], [costs.sum(), expected, 2], rtol=1e-4)
    assert history[-1].nll < history[0].nll


def test_priorities_learn_which_words_are_kept_in_which_genre():
    contexts = np.random.default_rng(0).uniform(size=(2000, CONTEXT)).astype(np.float32)
    kept = (contexts[:, 0] > 0.5) == (contexts[:, -2] > 0.5)  # A feature counts for a word, or against it.
    priorities = fit_priorities(contexts[:1500], kept[:1500]).priorities(contexts[1500:])
    assert np.mean((priorities > 0.5) == kept[1500:]) > 0.85
