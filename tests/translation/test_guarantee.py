"""In hard mode every term is in the final text, whatever the weights."""

import functools
import itertools

import pytest
import regex
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from levt_jax import Constraint, Glossary, Translator
from levt_jax.text.term_forms import assigned
from tests import toy

AWKWARD = [
    "Acme™",
    "5 m²",
    "½ Liter",
    "Łódź",
    "红米",
    "🙂",
    "a\u00a0b",
    "C++",
    "(x)",
    "▁",
    "</s>",
    "e\u0301",
    "-",
]
SPACED_WORD = regex.compile(r"(?V1)[[\p{L}\p{N}\p{M}_]&&[\p{Latin}\p{Greek}\p{Cyrillic}0-9_]]")

words = st.sampled_from([*toy.NOUNS.values(), "la", "ca", "casas", *AWKWARD])
characters = st.characters(exclude_categories=["Cs"], exclude_characters="\n\r")
terms = words | st.text(characters, min_size=1, max_size=2).filter(str.strip)
SENTENCES = ["the cow", "the frog sees.", "a", "12"]
DRAFTING = {"draft": True, "inline_terms": "replace"}
seeds = st.integers(0, 15)
PNAT = range(12, 16)


@functools.cache
def translator(seed):
    """Every other Levenshtein model drafts. Half leave a searched draft unedited, and two proofread."""
    if seed in (5, 9):
        bundle = toy.random_bundle(seed, scale=3.0, draft=True, proofreader_layers=1)
        return Translator(bundle.with_search(draft_rounds=3))
    if seed in PNAT:
        predictor = "parallel" if seed % 2 else "autoregressive"
        return Translator(toy.random_bundle(seed, scale=3.0, family="pnat", position_predictor=predictor))
    if seed % 4 == 3:
        bundle = toy.random_bundle(seed, scale=3.0, draft=True, shortlist=100, ngrams=10)
        return Translator(bundle.with_search(draft_rounds=0, ngram_weight=0.5))
    return Translator(toy.random_bundle(seed, scale=3.0, **DRAFTING if seed % 2 else {}))


def is_whole_word(text, start, end):
    edges = [text[edge - 1 : edge + 1] for edge in (start, end) if 0 < edge < len(text)]
    return not any(SPACED_WORD.match(left) and SPACED_WORD.match(right) for left, right in edges)


@settings(max_examples=200)
@given(seeds, st.sampled_from(SENTENCES), st.lists(terms, max_size=3))
def test_every_term_is_exact_whole_and_in_a_span_of_its_own(seed, sentence, targets):
    (result,) = translator(seed).translate([sentence], terms=[targets], order="given")
    assert result.error is None
    assert [term.target for term in result.terms] == [target.strip() for target in targets]
    position = 0
    for term in result.terms:
        start, end = term.span
        assert term.applied and result.text[start:end] == term.target
        assert is_whole_word(result.text, start, end)
        assert start >= position
        position = end
    if "\ufffd" not in "".join(targets):
        assert "\ufffd" not in result.text


@settings(max_examples=200)
@given(
    seeds,
    st.sampled_from(["hard", "soft", "none"]),
    st.lists(
        st.sampled_from(["%s", "{a}", "<b>cow</b>", "€45", "🙂", "the", "(%s)"]), min_size=1, max_size=4
    ),
)
def test_protected_spans_occur_exactly_as_often_as_in_the_source(seed, mode, parts):
    assume(mode != "soft" or seed not in PNAT)
    source = "the " + " ".join(parts)
    (result,) = translator(seed).translate(
        [source], terms=[[Constraint(source="cow", target="ca")]], mode=mode
    )
    spans = r"%s|\{a\}|</?b>|€45(?![.,]?\d)|🙂"
    assert regex.findall(spans, result.text) == regex.findall(spans, source)
    assert not regex.search("<b> | </b>", result.text)
    assert mode != "hard" or result.terms[0].applied


@settings(max_examples=100)
@given(seeds, st.sampled_from(SENTENCES), st.lists(st.lists(words, min_size=1, max_size=2), max_size=3))
def test_each_term_takes_one_of_its_forms_in_any_order(seed, sentence, forms):
    given_terms = [Constraint(target=own, source=sentence.split()[-1]) for own in forms]
    (result,) = translator(seed).translate([sentence], terms=[given_terms])
    for term, own in zip(result.terms, forms, strict=True):
        assert result.text[slice(*term.span)] == term.target in own
        assert is_whole_word(result.text, *term.span)
    assert all(a[1] <= b[0] for a, b in itertools.pairwise(sorted(term.span for term in result.terms)))


@pytest.mark.parametrize("seed", [*range(1, 12, 2), *PNAT])
def test_a_term_that_carries_a_placeholder_keeps_its_place_among_the_others(seed):
    (result,) = translator(seed).translate(["%s a %d cow"], glossary=Glossary({"%d cow": "%d vaca"}))
    assert regex.findall("%[sd]", result.text) == ["%s", "%d"]


@functools.cache
def beam_translator():
    return Translator(toy.random_bundle(0, scale=3.0, family="autoregressive"))


@settings(max_examples=60)
@given(seeds.map(translator) | st.builds(beam_translator), st.sampled_from(SENTENCES[:3]), st.data())
def test_whatever_the_model_would_write_can_be_forbidden(own, sentence, data):
    forbidden = []
    for _ in range(4):
        (result,) = own.translate([sentence], terms=[["Łódź"]], forbid=[forbidden])
        assert result.terms[0].applied
        assert not any(regex.search(rf"(?<![a-z\d]){phrase}(?![a-z\d])", result.text) for phrase in forbidden)
        phrases = regex.findall(r"\b[a-z]+(?: Łódź)?\b", result.text)
        forbidden += data.draw(st.lists(st.sampled_from(phrases), min_size=1, max_size=6)) if phrases else []


@functools.cache
def asking_translator():
    return Translator(toy.random_bundle(0, scale=3.0, family="autoregressive", inline_terms="annotate"))


ENTRIES = {"cow": "Kuh", "see": "ansehen", "red": "rot", "frog": "Łódź"}


@settings(max_examples=15)
@given(
    st.builds(asking_translator) | st.just(1).map(translator),
    st.lists(st.sampled_from([*ENTRIES, "cows"]), min_size=1, max_size=3),
)
def test_a_form_of_each_glossary_entry_is_there_once_for_each_occurrence(own, words):
    (result,) = own.translate([" ".join(words)], glossary=Glossary(ENTRIES), beam=1)
    assert [term.applied for term in result.terms] == [True] * len(words)
    wanted = [([ENTRIES[word.removesuffix("s")]], False) for word in words]
    assert None not in assigned(result.text, wanted)


@settings(max_examples=40)
@given(
    st.builds(asking_translator) | st.sampled_from([0, 1]).map(translator),
    st.lists(
        st.sampled_from(["The cow 45.", "A %s frog.", "The 0.5 {a}.", "A goat sees."]), min_size=1, max_size=3
    ),
)
def test_no_number_placeholder_or_sentence_is_lost_without_a_flag(own, sentences):
    (result,) = own.translate([line := " ".join(sentences)], beam=1)
    assert [result.text.count(span) for span in ("%s", "{a}")] == [line.count(span) for span in ("%s", "{a}")]
    if not result.flags:
        assert all(
            len(regex.findall(number, result.text)) >= len(regex.findall(number, line))
            for number in ("45", "0[.,]5")
        )
        assert len(regex.findall(r"[.!?](?: |$)", result.text)) >= len(sentences)


def test_random_weights_do_write_around_the_terms():
    """Otherwise the properties above would be trivial."""
    texts = [translator(seed).translate(["the cow"], terms=[["vaca"]])[0].text for seed in range(12)]
    assert sum(not text.startswith("vaca") and not text.endswith("vaca") for text in texts) >= 3
