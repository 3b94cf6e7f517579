import itertools
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from levt_jax.text.german import inflected_forms
from levt_jax.text.german_clauses import Clauses
from levt_jax.text.term_forms import Occurrence, assigned, may_capitalise, occurrences


def rows(name):
    lines = (Path(__file__).parent / name).read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


PAIRS, SPANS = rows("term_pairs.tsv"), rows("term_spans.tsv")


def spans_of(found):
    return sorted(span for one in found if one for span in one if span)


def bracketed(text, found):
    for start, end in reversed(spans_of(found)):
        text = f"{text[:start]}[{text[start:end]}]{text[end:]}"
    return text


def unmarked(text):
    return text.replace("[", "").replace("]", "")


def loose(*terms):
    return [([term], False) for term in terms]


@pytest.mark.parametrize(("label", "most"), [("missed", 0.01), ("met", 0.05)])
def test_few_labelled_pairs_are_misjudged(label, most):
    pairs = [(term, text) for own, term, text in PAIRS if own == label]
    wrong = [pair for pair in pairs if bool(occurrences(pair[1], pair[0], exact=False)) != (label == "met")]
    assert len(pairs) >= 100
    assert len(wrong) <= most * len(pairs), wrong


@pytest.mark.parametrize("normal_form", ["NFC", "NFD"])
def test_a_term_is_found_at_its_places_and_no_others(normal_form):
    for term, marked in SPANS:
        marked = unicodedata.normalize(normal_form, marked)
        text = unmarked(marked)
        assert bracketed(text, occurrences(text, term, exact=False)) == marked, term


def test_every_form_on_offer_meets_its_term():
    for term in {row[1] for row in PAIRS} | {row[0] for row in SPANS}:
        for form in inflected_forms(term):
            for text in (form, f"Hier steht {form}."):
                start = text.rindex(form)
                assert Occurrence((start, start + len(form))) in occurrences(text, term, exact=False), form


@pytest.mark.parametrize(
    ("term", "marked"),
    [
        ("Ventil", "[Ventil], Ventile, Sicherheitsventil, VENTIL, [Ventil]-Satz"),
        ("rote", "Rote Autos"),
        ("自転車", "赤い[自転車]を"),
        ("stellen", "Wir [stellen] es ein."),
    ],
)
def test_an_exact_term_has_no_forms(term, marked):
    assert bracketed(unmarked(marked), occurrences(unmarked(marked), term, exact=True)) == marked


def test_only_german_words_take_a_capital():
    terms = ["speichern", "rotes Haus", "npm", "npm install", "iPhone", "macOS", "Ventil", ""]
    assert list(filter(may_capitalise, terms)) == ["speichern", "rotes Haus"]


@pytest.mark.parametrize(
    ("text", "terms", "words"),
    [
        ("Das Pumpengehäuse", loose("Pumpe", "Gehäuse"), ["Pumpen", "gehäuse"]),
        ("Ein Köter sieht Kötern zu.", loose("Köter", "Köter", "Köter"), ["Köter", "Kötern", None]),
        (
            "Sicherheitsventil, Ventile",
            loose("Ventil", "Sicherheitsventil"),
            ["Ventile", "Sicherheitsventil"],
        ),
        ("Sicherheitsventile", loose("Ventil", "Sicherheitsventil"), [None, "Sicherheitsventile"]),
        ("Ventil und Ventile", [(["Ventil"], False), (["Ventil"], True)], ["Ventile", "Ventil"]),
        ("Ventil", [(["Ventil"], False), (["Ventil"], True)], [None, "Ventil"]),
        ("Hunde und Köter", [(["Hund", "Köter"], False), (["Hund"], False)], ["Köter", "Hunde"]),
        ("Schalte es ein oder aus.", loose("einschalten", "ausschalten"), ["Schalte", "aus"]),
        ("Er tauscht es aus.", [(["austauschen"], False), (["aus"], True)], [None, "aus"]),
        ("Wir stellen es ein.", loose("stellen"), [None]),
        ("Nichts", [], []),
    ],
)
def test_each_term_gets_an_occurrence_of_its_own(text, terms, words):
    assert [one and text[slice(*one.span)] for one in assigned(text, terms)] == words


def test_what_is_taken_meets_no_term():
    assert assigned("Ventil, Ventile", loose("Ventil"), iter([(2, 3)])) == [Occurrence((8, 15))]
    assert assigned("Er tauscht es aus.", loose("austauschen"), [(14, 17)]) == [None]


PIECES = ["Rad", "rad", "lager", "zieht", "ziehen", "an", "rot", "e", "İ", "ß", "o\u0308", "\ud800", "<b>"]
TEXTS = st.lists(st.sampled_from([*PIECES, " ", " ", "-", ",", ".", "sich", "und"]), max_size=12).map("".join)


@given(TEXTS, st.lists(st.sampled_from(["Rad", "Lager", "anziehen", "rot"]) | TEXTS, max_size=4))
def test_any_text_and_terms_give_disjoint_spans_within_the_text(text, terms):
    spans = spans_of(assigned(text, loose(*terms)))
    assert all(0 <= start < end <= len(text) for start, end in spans)
    assert all(left[1] <= right[0] for left, right in itertools.pairwise(spans))


@pytest.mark.parametrize(
    ("unit", "term"), [("zieht ", "anziehen"), ("nimmt in Betrieb ", "in Betrieb nehmen")]
)
def test_the_work_grows_with_the_line_and_not_with_its_square(monkeypatch, unit, term):
    calls, gap = itertools.count(), Clauses.gap
    monkeypatch.setattr(Clauses, "gap", lambda *arguments: (next(calls), gap(*arguments))[1])
    occurrences(unit * 200, term, exact=False)
    short = next(calls)
    occurrences(unit * 800, term, exact=False)
    assert 0 < next(calls) - short < 5 * short


def test_a_term_may_be_required_thousands_of_times():
    assert sum(map(bool, assigned("Ventile " * 3000, loose("Ventil") * 3001))) == 3000


def test_terms_that_stand_as_written_need_no_lexicon():
    program = """import sys
from levt_jax.text.term_forms import assigned, occurrences
assert not occurrences("Ventile", "Ventil", exact=True)
terms = [(["Ventil"], False), (["speichern"], False), (["npm"], True)]
assert all(assigned("Ventil und Ventile mit npm speichern", terms))
sys.exit("simplemma" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[2]).returncode == 0
