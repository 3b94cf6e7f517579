import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from levt_jax.evaluation.examples import MAX_TERMS, Example
from levt_jax.evaluation.term_usage import (
    Share,
    count_terms,
    find_terms,
    in_reference_order,
    in_source_order,
    insert_missing,
)
from levt_jax.requests import Constraint
from levt_jax.text.words import whole_word_spans


def terms(*targets):
    return tuple(Constraint(target=target) for target in targets)


def phrases(words, most):
    return st.lists(st.sampled_from(words), min_size=1, max_size=most).map(" ".join)


@pytest.mark.parametrize(
    ("text", "targets", "count"),
    [
        ("Der Köter sieht einen Hund.", ["Köter", "Köter"], 1),
        ("Köter, Köter, Köter", ["Köter", "Köter"], 2),
        ("Hunde, Wachhund, hund", ["Hund"], 0),
        ("mit den Kindern", [["Kinder", "Kindern"]], 1),
        ("ein roter Hund", ["roter Hund", "Hund"], 1),
        ("Hund und Köter", [["Hund", "Köter"], "Hund"], 2),
        ("a b c a b", ["a b", "b c"], 2),
        ("赤い自転車を買った。", ["自転車"], 1),
        ("C++ (beta)", ["C++", "(beta)"], 2),
    ],
)
def test_occurrences_are_counted_as_whole_words(text, targets, count):
    assert count_terms([text], [terms(*targets)]) == Share(count, len(targets))


@pytest.mark.parametrize(
    ("text", "target", "countings"),
    [
        ("Zwei rote Autos", "rote", {"exact", "written", "forms"}),
        ("Rote Autos fahren.", "rote", {"written", "forms"}),
        ("Der Ko\u0308ter bellt.", "Köter", {"written", "forms"}),
        ("Der Köter bellt.", "Ko\u0308ter", {"written", "forms"}),
        ("Die Ventile klemmen.", "Ventil", {"forms"}),
        ("Er tauscht es aus.", "austauschen", {"forms"}),
        ("Das Rote Kreuz", "rot", set()),
    ],
)
@pytest.mark.parametrize("counting", ["exact", "written", "forms"])
def test_the_counting_decides_what_meets_a_term(text, target, countings, counting):
    is_met = counting in countings
    assert count_terms([text], [terms(target)], counting) == Share(is_met, 1)
    assert (insert_missing([text], [terms(target)], counting=counting) == [text]) == is_met


def test_a_capital_at_the_start_counts_by_default():
    assert find_terms("Rote Autos", terms("rote")) == [(0, 4)]


def test_the_order_of_dictionary_forms_is_compared():
    example = Example("x", "Die Ventile der Pumpen", terms("Ventil", "Pumpe"))
    assert in_reference_order(["Die Pumpenventile"], [example], "forms") == Share(0, 1)


@given(phrases("abc", 7), st.lists(st.lists(phrases("abc", 2), min_size=1, max_size=2), max_size=4))
def test_as_many_terms_are_found_as_by_trying_every_assignment(text, targets):
    def is_disjoint(spans):
        return all(a[1] <= b[0] for a, b in itertools.pairwise(sorted(spans)))

    choices = [
        [None, *(span for form in forms for span in whole_word_spans(text, form))] for forms in targets
    ]
    assignments = ([span for span in spans if span] for spans in itertools.product(*choices))
    found = [span for span in find_terms(text, terms(*targets)) if span]
    assert is_disjoint(found)
    assert len(found) == max(map(len, filter(is_disjoint, assignments)))


def test_the_search_ends_when_many_terms_compete():
    assert count_terms(["a " * 30], [terms(*["a"] * MAX_TERMS)]) == Share(30, MAX_TERMS)


def test_order_is_compared_where_two_terms_stand_on_both_sides():
    both = (Constraint(source="ball", target="Ball"), Constraint(source="kicked", target="getreten"))
    examples = [
        Example("He kicked the ball.", "Er hat den Ball getreten.", both),
        Example("Ball kicked", "Ball getreten", both),
        Example("He kicked the ball.", "Er trat den Ball.", both),
        Example("He kicked the ball.", "Ball getreten", terms("Ball", "getreten")),
    ]
    assert in_source_order(examples) == Share(1, 2)
    assert in_reference_order(["getreten Ball", "Ball getreten", "Ball getreten", "Ball"], examples) == Share(
        1, 2
    )


def test_a_term_with_a_spare_occurrence_has_no_certain_place():
    example = Example("x", "Hund und Katze", terms("Hund", "und", "Katze"))
    assert in_reference_order(["und Hund und Katze"], [example]) == Share(1, 1)


@given(
    phrases(["a", "b", "c,", "", "犬", "猫が"], 6), st.lists(phrases(["a", "b", "d", "犬"], 2), max_size=4)
)
def test_random_insertion_meets_every_term(text, targets):
    inserted = insert_missing([text], [terms(*targets)])
    assert count_terms(inserted, [terms(*targets)]).count == len(targets)
    assert insert_missing(inserted, [terms(*targets)]) == inserted


def test_random_insertion_reaches_every_slot_outside_a_term():
    results = {insert_missing(["a b c"], [terms("a b", "X")], seed)[0] for seed in range(30)}
    assert results == {"X a b c", "a b X c", "a b c X"}
