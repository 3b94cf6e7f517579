from hypothesis import given
from hypothesis import strategies as st

from levt_jax.evaluation.drawing import commonest_words, with_dictionary_terms, with_reference_words
from levt_jax.evaluation.examples import Example
from levt_jax.evaluation.term_usage import find_terms
from levt_jax.requests import Constraint


def test_a_seeded_tenth_of_the_dictionary_is_drawn():
    pairs = [(f"s{number}", f"t{number}") for number in range(200)]
    examples = [Example(*pair) for pair in pairs]
    first, again, other = (with_dictionary_terms(examples, pairs, (), seed) for seed in (1, 1, 2))
    assert sum(len(example.terms) for example in first) == 20
    assert first == again != other


def test_terms_are_uncommon_and_kept_as_often_as_both_sides_occur():
    pairs = [("The", "Der"), ("dog", "Köter"), ("dog", "Hund"), ("cat", "Katze"), ("bird", "Vogel")] * 100
    example = Example("The Dog sees a dog and a cat.", "Der Hund sieht einen Vogel und Katzen.")
    [drawn] = with_dictionary_terms([example], pairs, {"the"})
    assert drawn.terms == (Constraint(source="Dog", target="Hund"),)


def test_commonest_words_ignore_case_and_punctuation(tmp_path):
    (tmp_path / "text").write_text("The dog.\nA cat, the dog, THE end...\n")
    assert commonest_words(tmp_path / "text", 2) == {"the", "dog"}


def test_reference_words_keep_their_order():
    examples = [
        Example("x", "„Ein T-Shirt, 3,5 m² – geht's?“"),
        Example(" ", "Nichts"),
        Example("x", "犬がOK"),
    ]
    drawn = [[term.target for term in example.terms] for example in with_reference_words(examples, 9)]
    assert drawn == [["Ein", "T-Shirt", "3,5", "m²", "geht's"], [], ["犬", "が", "OK"]]


def test_reference_words_are_seeded():
    examples = [Example("x", "a b c d e f g h")] * 5
    first, again, other = (with_reference_words(examples, 3, seed) for seed in (1, 1, 2))
    assert {len(example.terms) for example in first} == {3}
    assert first == again != other


@given(st.text(), st.integers(1, 5))
def test_the_reference_holds_every_drawn_word(reference, count):
    [example] = with_reference_words([Example("x", reference)], count)
    assert None not in find_terms(reference, example.terms)
