import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from levt_jax.errors import LevtError
from levt_jax.glossary import Glossary, Match
from levt_jax.requests import Constraint
from levt_jax.text.words import is_whole


def found(sources, text, skip=()):
    glossary = Glossary(dict.fromkeys(sources, "x"))
    return [text[slice(*match.span)] for match in glossary.find(text, skip=skip)]


def targets(glossary, text):
    return [match.constraint.target for match in glossary.find(text)]


def test_a_match_gives_its_span_and_the_entry_as_a_constraint():
    glossary = Glossary({"dog": "Hund", "child": ["Kind", "Kindes"]})
    assert glossary.find("Dog and child") == [
        Match((0, 3), Constraint(source="dog", target="Hund"), ()),
        Match((8, 13), Constraint(source="child", target=("Kind", "Kindes")), ()),
    ]


def test_only_whole_words_match_and_the_longest_wins():
    sources = ["hot dog stand", "hot dog", "dog", "cat"]
    assert found(sources, "A hot dog stands near a category sign.") == ["hot dog"]


def test_a_longer_term_wins_over_one_that_starts_earlier():
    assert found(["red fire", "fire engine house", "red"], "red fire engine house") == [
        "red",
        "fire engine house",
    ]


def test_every_occurrence_matches():
    assert found(["dog"], "The dog sees another dog.") == ["dog", "dog"]


def test_punctuation_matches_literally():
    assert found(["% off", "C++", "(beta)", "#1"], "C++ (beta) is #1.") == ["C++", "(beta)", "#1"]
    assert found(["% off", "#1", "a.c"], "20% off abc, #12") == ["% off"]


def test_lower_case_matches_any_case_but_an_acronym_only_itself():
    glossary = Glossary({"dogs": "Hunde", "US": "USA"})
    assert targets(glossary, "Dogs love us. The US loves dogs.") == ["Hunde", "USA", "Hunde"]


@pytest.mark.parametrize(
    ("source", "matching", "other"),
    [
        ("Active Margin", "active margin", "active-margin"),
        ("iPhone", "IPHONE", "iphone"),
        ("vitamin A", "Vitamin A", "vitamin a"),
        ("Maße", "maße", "Masse"),
        ("Élan", "élan", "elan"),
        ("οδός", "ΟΔΌΣ", "οδό"),
        ("istanbul", "İstanbul", "istanbullu"),
        ("102", "１０２", "10²"),
        ("file", "ﬁle", "ﬁles"),
        ("hot dog", "hot \u00a0dog", "hotdog"),
        ("e-mail", "e\u2011mail", "e - mail"),
        ("doghouse", "dog\u00adhouse", "dog house"),
        ("ガス", "ｶﾞｽ", "カス"),
        ("한국", unicodedata.normalize("NFD", "한국"), "한국어"),
    ],
)
def test_spellings_that_are_the_same_term_and_ones_that_are_not(source, matching, other):
    assert found([source], f"({matching}) ({other})") == [matching]


def test_the_closest_case_wins():
    glossary = Glossary({"Turkey": "Türkei", "turkey": "Truthahn"})
    assert targets(glossary, "Turkey, turkey, TURKEY") == ["Türkei", "Truthahn", "Truthahn"]


def test_unicode_forms_and_apostrophes_match_with_spans_in_the_original_text():
    text = "cafe\u0301 at five o’clock"
    assert found(["café", "o'clock"], text) == ["cafe\u0301", "o’clock"]
    assert found(["cafe\u0301", "o’clock"], "café o'clock") == ["café", "o'clock"]
    assert found(["cafe"], text) == []


def test_contractions_are_not_cut_into_words():
    assert found(["can", "t", "s", "dog", "eau"], "I can’t find the dog's 'can' or l'eau") == [
        "dog",
        "can",
        "eau",
    ]


def test_scripts_without_spaces_match_anywhere_and_the_longest_wins():
    assert found(["自転車", "車"], "赤い自転車を買った。") == ["自転車"]
    assert found(["PC", "แมว"], "新しいPCをฉันรักแมวมาก") == ["PC", "แมว"]


def test_a_mark_stays_with_the_character_before_it():
    assert found(["か", "PC"], "か\u3099PC") == ["PC"]


def test_protected_spans_are_skipped_and_their_edges_are_boundaries():
    assert found(["stop", "name", "top"], "%sTop speed for {name}", skip=[(0, 2), (16, 22)]) == ["Top"]
    assert found(["hot dog"], "hot <b>dog", skip=[(4, 7)]) == []


def test_lemmas_are_matched_once_the_language_is_known():
    entries = {"dog": "Hund", "operating system": "Betriebssystem", "glass": "Glas", "glasses": "Brille"}
    text = "Dogs, operating systems and glasses"
    assert targets(Glossary(entries), text) == ["Brille"]
    glossary = Glossary(entries).for_languages("en-GB", "de")
    assert targets(glossary, text) == ["Hund", "Betriebssystem", "Brille"]


def test_lemmas_that_are_asked_for_need_a_language_that_has_them():
    glossary = Glossary({"dog": "Hund"}, lemmas=True)
    with pytest.raises(LevtError, match="source language"):
        glossary.find("dogs")
    with pytest.raises(LevtError, match="no lemmas for the language 'tlh'"):
        glossary.for_languages("tlh", "de")


def reference_spans(sources, text, skip):
    """Tries every substring of every piece between the skipped spans."""

    def key(phrase):
        return " ".join(phrase.lower().split())

    keys = set(map(key, sources))
    edges = [0, *(edge for span in skip for edge in span), len(text)]
    candidates = [
        (left + start, left + end)
        for left, right in zip(edges[::2], edges[1::2], strict=True)
        for piece in [text[left:right]]
        for start in range(len(piece))
        for end in range(start + 1, len(piece) + 1)
        if piece[start:end] == piece[start:end].strip()
        and key(piece[start:end]) in keys
        and is_whole(piece, (start, end))
    ]
    chosen = []
    for start, end in sorted(candidates, key=lambda span: (-len(key(text[slice(*span)])), span)):
        if all(end <= other_start or other_end <= start for other_start, other_end in chosen):
            chosen.append((start, end))
    return sorted(chosen)


@given(st.data())
def test_matching_agrees_with_a_plain_reference(data):
    text = data.draw(st.text("aAbя1_  \u00a0-+車輪", min_size=1, max_size=24))
    spans = st.lists(st.integers(0, len(text)), min_size=2, max_size=2).map(sorted)
    pieces = data.draw(st.lists(spans.map(lambda span: text[slice(*span)][:6].lower()), max_size=8))
    sources = [piece for piece in pieces if piece.strip()]
    skip = data.draw(st.lists(spans, max_size=1))
    matches = Glossary(dict.fromkeys(sources, "x")).find(text, skip=skip)
    assert [match.span for match in matches] == reference_spans(sources, text, skip)


@given(st.text(st.characters(exclude_categories=["C", "M", "Zl", "Zp"]), min_size=1).filter(str.strip))
def test_any_term_finds_itself_composed_or_not(source):
    if "\ufffd" not in source:
        for form in ("NFC", "NFD"):
            text = unicodedata.normalize(form, source).strip()
            assert found([source], text) == [text]
