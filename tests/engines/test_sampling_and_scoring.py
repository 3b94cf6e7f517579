"""`sample` and `score`, with an untrained autoregressive model, against its plain forward pass."""

import collections
import json

import jax
import numpy as np
import pytest

from levt_jax import Glossary, LevtError, Translator
from levt_jax.cli import main
from levt_jax.search.beam.greedy import Greedy
from levt_jax.search.beam.loop import LoopSizes, search
from levt_jax.storage.bundle import save_bundle
from tests import toy

SOURCES, TARGETS = zip(*toy.pairs(12), strict=True)


@pytest.fixture(scope="module")
def bundle():
    return toy.random_bundle(0, scale=3.0, family="autoregressive")


@pytest.fixture(scope="module")
def translator(bundle):
    return Translator(bundle)


@jax.jit
def log_probabilities(model, source, prefix):
    """Of the piece that follows each token of the prefix."""
    return jax.nn.log_softmax(model.word_logits(model.read(model.read_source(source[None]), prefix[None]))[0])


def test_pieces_are_drawn_with_the_models_probabilities(bundle):
    model, rows, symbols = bundle.model, 4000, bundle.tokenizer.symbols
    source = np.int32(
        [*bundle.tokenizer.source_prefix, *bundle.tokenizer.encode_source("the cow"), symbols.end]
    )
    sizes = LoopSizes(active=500, capacity=2, group=100, packed=100 * len(source))
    arrays = np.tile(source, (rows, 1)), toy.term_arrays([], rows, 1), Greedy(sample=True)
    best = jax.jit(search, static_argnums=4)(model, *arrays, sizes, np.arange(rows)).best
    firsts = np.where(best.log_probability[:, 0] < 0, best.tokens[:, 0, 0], -1)

    allowed = ~bundle.tokenizer.traits().barred
    allowed[symbols.end] = True
    expected = allowed * np.exp(log_probabilities(model, source, np.int32([symbols.begin]))[0])
    expected *= rows / expected.sum()
    counts = np.bincount(firsts, minlength=len(expected))
    assert (expected > 20).sum() > 3 and not counts[~allowed].any()
    assert (abs(counts - expected) <= 4 * np.sqrt(expected) + 2).all()


def test_a_sample_depends_on_its_seed_and_line_number_but_not_on_its_batch(translator, monkeypatch):
    # Nearly all that an untrained model writes fails a check, and would be searched for again.
    monkeypatch.setattr("levt_jax.translation.retries.Retries._findings", lambda *_: [])

    def texts(**options):
        return [one.text for one in translator.translate(["the cow"] * 8, sample=True, **options)]

    assert max(collections.Counter(texts()).values()) < 4
    assert texts() == texts(seed=0, batch_size=1) != texts(seed=1)


def test_a_sample_keeps_terms_and_placeholders(translator):
    (result,) = translator.translate(["the %s cow"], terms=[["Łódź"]], sample=True)
    assert result.terms[0].applied and result.text.count("%s") == 1


def test_a_score_is_the_mean_log_probability_of_the_given_pieces(bundle, translator):
    sources, targets = [*SOURCES[:2], SOURCES[2]], [*TARGETS[:2], ""]
    tokenizer, symbols = bundle.tokenizer, bundle.tokenizer.symbols
    for result, source, target in zip(
        translator.translate(sources, score=targets), sources, targets, strict=True
    ):
        read = [*tokenizer.source_prefix, *tokenizer.encode_source(source), symbols.end]
        pieces = [symbols.begin, *(tokenizer.encode_target(target) if target else ()), symbols.end]
        padded = (np.int32(side + [symbols.pad] * (40 - len(side))) for side in (read, pieces))
        table = np.asarray(log_probabilities(bundle.model, *padded))
        assert (result.source, result.text) == (source, target)
        assert result.score == pytest.approx(table[range(len(pieces) - 1), pieces[1:]].mean(), abs=1e-4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seed": 1}, "'seed' is for 'sample'"),
        ({"sample": True, "beam": 2}, "without a beam"),
        ({"sample": True, "n_best": 1}, "without a beam"),
        ({"score": []}, "1 lines but 0 translations"),
        ({"score": "a"}, "a list of strings"),
        ({"score": ["a"], "beam": 2}, "'beam' does not apply"),
        ({"score": ["a"], "protect": False}, "'protect' does not apply"),
        ({"score": ["a"], "glossary": Glossary({"a": "b"})}, "'glossary' does not apply"),
    ],
    ids=str,
)
def test_options_that_do_not_go_together_are_refused(translator, options, message):
    with pytest.raises(LevtError, match=message):
        translator.translate(["a"], **options)


@pytest.mark.parametrize("options", [{"sample": True}, {"score": ["a"]}], ids=str)
def test_a_model_that_edits_refuses_both(options):
    with pytest.raises(LevtError, match="is for an autoregressive model"):
        Translator(toy.random_bundle(0)).translate(["a"], **options)


def test_the_command_gives_what_python_does(bundle, translator, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    save_bundle(bundle, tmp_path / "model")
    (tmp_path / "a.en").write_text("\n".join(SOURCES[:3]))
    (tmp_path / "a.de").write_bytes(b"\r\n".join([TARGETS[0].encode(), b"bro\xffken", TARGETS[2].encode()]))

    def run(flags):
        return main(["translate", "a.en", "--model", "model", *flags.split()]), *capsys.readouterr()

    first, _, third = translator.translate(SOURCES[:3], score=TARGETS[:3])
    status, printed, messages = run("--score a.de")
    assert (status, printed) == (1, f"{first.score:.4f}\n\n{third.score:.4f}\n")
    assert "line 2: error: in a.de, byte 4" in messages
    assert json.loads(run("--score a.de --format jsonl")[1].splitlines()[0])["text"] == TARGETS[0]
    sampled = translator.translate(SOURCES[:3], sample=True, seed=5)
    assert run("--sample --seed 5")[1].splitlines() == [one.text for one in sampled]

    (tmp_path / "short.de").write_text(TARGETS[0])
    for flags, message in (
        ("--score short.de", "fewer lines than the input: one of them ends after line 1"),
        ("--score missing.de", "Cannot read missing.de"),
        ("--score a.de --output a.de", "would overwrite"),
        ("--score a.de --forbid x", "do not apply"),
    ):
        status, printed, messages = run(flags)
        assert (status, printed) == (2, "") and message in messages
