"""Beam search from text to text, with an untrained model."""

import dataclasses
import itertools

import jax
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from levt_jax import TermArrays, Translator
from levt_jax.engines.batches import Batch
from levt_jax.engines.beam import BeamEngine, _loop_sizes
from levt_jax.engines.jit import programs_loaded
from levt_jax.errors import LevtError
from levt_jax.models.precision import for_decoding
from levt_jax.search.beam.allocation import BeamSettings
from levt_jax.search.beam.greedy import Greedy
from levt_jax.search.beam.loop import LoopSizes, search
from levt_jax.search.beam.search import BeamSearch
from levt_jax.storage.bundle import load_bundle, save_bundle
from levt_jax.text.words import is_whole, whole_word_spans
from tests import toy

TERMS = ["vaca", "vaca roja", "la", "vac", "m²", "車", "Ł", "C++", "a b"]


@pytest.fixture(scope="module")
def translator():
    return Translator(toy.random_bundle(0, scale=3.0, family="autoregressive"))


def assert_guaranteed(result, terms):
    assert [result.text[slice(*term.span)] for term in result.terms] == terms
    assert all(is_whole(result.text, term.span) for term in result.terms)
    spans = sorted(term.span for term in result.terms)
    assert all(first[1] <= second[0] for first, second in itertools.pairwise(spans))


@settings(max_examples=40)
@given(
    st.lists(st.sampled_from(TERMS), max_size=4), st.sampled_from(["auto", "given"]), st.sampled_from([1, 4])
)
def test_terms_and_protected_spans_are_in_the_text(translator, terms, order, beam):
    (result,) = translator.translate(["la %s <b>cow</b> la"], terms=[terms], order=order, beam=beam)
    assert_guaranteed(result, terms)
    assert [result.text.count(span) for span in ("%s", "<b>", "</b>")] == [1, 1, 1]
    assert result.text.index("%s") < result.text.index("<b>") < result.text.index("</b>")
    if order == "given":
        assert list(result.terms) == sorted(result.terms, key=lambda term: term.span)


def test_a_thousand_pieces_of_terms_fit(translator):
    terms = [" ".join(["la vaca"] * 100), *["la", "la vaca", "casa"] * 117]
    (result,) = translator.translate(["the cow"], terms=[terms], beam=1)
    assert_guaranteed(result, terms)


def test_neither_terms_nor_their_order_cause_a_compilation(translator):
    translator.translate(["the cow"])
    compiled = programs_loaded()
    for terms in (["vaca"], ["la"] * 25):
        (result,) = translator.translate(["the frog"], terms=[terms], order="given")
        assert_guaranteed(result, terms)
    assert programs_loaded() == compiled


def test_the_text_does_not_depend_on_the_batch(translator):
    sources = [f"{noun} {verb}" for noun in toy.NOUNS for verb in toy.VERBS]
    terms = [TERMS[index % 9 :][: index % 3] for index in range(len(sources))]
    together = translator.translate(sources, terms=terms)
    alone = translator.translate(sources, terms=terms, batch_size=1)
    assert [(one.text, one.terms) for one in together] == [(one.text, one.terms) for one in alone]
    assert [one.score for one in together] == pytest.approx([one.score for one in alone], abs=1e-4)
    assert {result.rounds for result in together} == {0}


@pytest.mark.parametrize(
    "options",
    [
        *({"mode": mode} for mode in ("no-delete", "soft")),
        *({name: 1} for name in ("max_rounds", "empty_penalty")),
        *({name: True} for name in ("reference_rules", "trace")),
        {"empty_penalty": 0},
        {"start": "terms"},
    ],
    ids=str,
)
def test_options_for_editing_are_refused(translator, options):
    with pytest.raises(LevtError, match=f"'{options.get('mode') or next(iter(options))}'"):
        translator.translate(["the cow"], **options)


def test_a_model_that_reads_terms_in_its_source_has_a_soft_mode():
    translator = Translator(toy.random_bundle(0, family="autoregressive", inline_terms="append"))
    assert translator.translate([], mode="soft") == []


@pytest.fixture
def batches(monkeypatch):
    """Every batch that a beam engine decodes."""
    seen, decode = [], BeamEngine.decode
    monkeypatch.setattr(BeamEngine, "decode", lambda *given: seen.append(given[1]) or decode(*given))
    return seen


def test_only_a_sentence_that_owes_a_term_gets_the_constrained_search(translator, batches):
    (free,) = translator.translate(["the cow"], beam=1)
    met, owing = translator.translate(["the cow"] * 2, terms=[[free.text.split()[0]], ["Łódź"]], beam=1)
    assert (met.text, met.passes, met.terms[0].applied) == (free.text, free.passes, True)
    assert_guaranteed(owing, ["Łódź"])
    constrained = [one for batch in batches if batch.constrained for one in batch.segments]
    assert [one.locks[0].text for one in constrained if not one.fallback] == [
        "Łódź"
    ]  # The others failed a check.


def test_a_translation_that_outgrows_its_batch_is_decoded_again_whole(translator, batches):
    sources = [f"the {noun} {verb} the red frog." for noun in toy.NOUNS for verb in toy.VERBS]
    together, alone = (
        [(result.text, result.passes) for result in translator.translate(sources, beam=1, batch_size=size)]
        for size in (None, 1)
    )
    assert any(segment.least_width for batch in batches for segment in batch.segments)
    assert together == alone


def test_the_n_best_are_distinct_and_each_keeps_every_demand(translator):
    line = "the %s cow\nthe frog"
    (free,) = translator.translate([line], terms=[["vaca"]], n_best=4)
    (result,) = translator.translate([line], terms=[["vaca"]], forbid=[[free.text.split()[-2]]], n_best=4)
    assert len(free.alternatives) == 4
    for own in (free, result):
        texts, scores = zip(*((one.text, one.score) for one in own.alternatives), strict=True)
        assert (texts[0], scores[0]) == (own.text, own.score) and len(set(texts)) == len(texts)
        assert all(text.count("%s") == 1 and any(whole_word_spans(text, "vaca")) for text in texts)
        assert list(scores[1:]) == sorted(scores[1:], reverse=True) and max(scores) < 0
    assert not any(any(whole_word_spans(one.text, free.text.split()[-2])) for one in result.alternatives)


def test_the_beam_must_hold_the_n_best(translator):
    with pytest.raises(LevtError, match="a beam of 2 cannot give the 3 best"):
        translator.translate(["the cow"], beam=2, n_best=3)


def test_a_shortlist_is_stored_and_limits_the_model_to_it_and_each_sentences_own_pieces(tmp_path):
    bundle = toy.random_bundle(0, scale=3.0, family="autoregressive")
    listed = np.array(bundle.tokenizer.encode_term("la casa mesa"))
    save_bundle(dataclasses.replace(bundle, shortlist=listed), tmp_path / "model")
    results = Translator.load(tmp_path / "model").translate(
        ["the", "the cow", "the"], terms=[[], [], ["vaca"]]
    )
    for result, own in zip(results, ("the", "the cow", "the vaca"), strict=True):
        assert result.text and set(result.text) <= set(f"la casa mesa {own}")
    assert results[2].terms[0].applied

    (tmp_path / "model/shortlist.json").write_text("[5, 99999]")
    with pytest.raises(LevtError, match=r"shortlist\.json is not a list of this model's pieces"):
        load_bundle(tmp_path / "model")


def test_a_sentence_with_many_pieces_beyond_the_shortlist_is_translated_as_it_is_alone():
    bundle = toy.random_bundle(0, scale=3.0, family="autoregressive")
    translator = Translator(dataclasses.replace(bundle, shortlist=np.arange(8, 12)))
    lines, terms = ["the cow"] * 5, [["abcdefghijklmnopqrstuvwxyz"]] * 5
    (alone,) = translator.translate(lines[:1], terms=terms[:1], beam=2)
    assert {result.text for result in translator.translate(lines, terms=terms, beam=2)} == {alone.text}
    assert_guaranteed(alone, terms[0])


@pytest.mark.parametrize("strategy", [Greedy(), BeamSearch(BeamSettings())], ids=["greedy", "beam"])
def test_the_search_lowers_for_tpu_and_cuda(translator, strategy, monkeypatch):
    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
    model = jax.device_put(for_decoding(translator.model, "int8", np.arange(100)))

    @jax.jit
    def run(tokens):
        terms = TermArrays(tokens=tokens, indices=tokens)
        return jax.tree.leaves(search(model, tokens, terms, strategy, LoopSizes(4, 32, 4, 64)))

    text = jax.export.export(run, platforms=["tpu", "cuda"])(np.ones((4, 16), np.int32)).mlir_module()
    assert "stablehlo.while" in text
    assert "callback" not in text and "optimization_barrier" not in text


def test_on_an_accelerator_the_cache_is_bounded_unless_a_batch_size_is_given(monkeypatch):
    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
    rows = BeamEngine.sizes.rows_for(5000, 48, batch_size=2000)
    assert _loop_sizes(Batch([], rows, 48), beams=4, batch_size=2000).active == 2000
    sizes = _loop_sizes(Batch([], rows, 48), beams=16, batch_size=None)
    assert sizes.active * sizes.capacity * 16 <= 1 << 16
