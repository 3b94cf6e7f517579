"""Where locks go in scripted candidates."""

import jax
import numpy as np
import pytest

from levt_jax import Constraint
from levt_jax.engines.batches import Batch
from levt_jax.engines.pnat.locks import lock_sources, seated_output
from levt_jax.search.pnat.slot_terms import Slots, Spelling, seated, unrepeated
from levt_jax.search.terms import Locks
from levt_jax.translation.finishing import finished
from levt_jax.translation.options import Options
from tests import toy

TOKENIZER = toy.tokenizer()
TRAITS = jax.device_put(TOKENIZER.traits())
SLOTS = 16


@jax.jit
def seats_of(slots, terms, sources):
    locks, sources = jax.tree.map(lambda array: array[0], (Locks.of(terms, TRAITS), sources))
    return seated(slots, locks, sources, Spelling.of(TRAITS, TOKENIZER.encode_term("-", attached=True)))


def written(line, words, terms=(), **options):
    """`words` pairs each word of the candidate with the number of the source word under its slots."""
    options = Options(**options)
    plan = toy.plan(toy.request(line, terms), options, family="pnat")
    (segment,) = plan.segments
    firsts = [at for at, piece in enumerate(segment.source) if not TOKENIZER.traits().joins_left[piece]][1:]
    slots = [(piece, firsts[number]) for word, number in words for piece in pieces(word)]
    tokens, under = (np.resize(side, SLOTS) for side in zip(*slots, strict=True))
    _, arrays = Batch([segment], 1, 24).arrays(TOKENIZER.symbols.pad)
    costs = 20.0 * (tokens[:, None] != arrays.tokens)
    candidate = Slots(tokens, np.arange(SLOTS) < len(slots), under.astype(float), costs)
    seats = seats_of(candidate, arrays, lock_sources([segment], arrays.tokens.shape, TOKENIZER))
    output = seated_output(segment, tokens, jax.device_get(seats))
    return finished(plan, {segment: output}, TOKENIZER, options)


def pieces(word):
    if word[0] == "<":
        return TOKENIZER.stand_ins[word[1:-1]]
    return TOKENIZER.encode_term(word.removeprefix("+"), attached=word[0] == "+")


RED_COW = ("the red cow", [("la", 0), ("vaca", 2), ("roja", 1)])
SWAPPED = [Constraint(source="red", target="Rot"), Constraint(source="cow", target="Kuh")]


@pytest.mark.parametrize(
    ("terms", "options", "text"),
    [
        (SWAPPED, {}, "la Kuh Rot"),
        (SWAPPED[::-1], {}, "la Kuh Rot"),
        (SWAPPED, {"order": "given"}, "la Rot Kuh"),
        (SWAPPED[::-1], {"order": "source"}, "la Rot Kuh"),
        (SWAPPED, {"mode": "none"}, "la vaca roja"),
        ([Constraint(source="red cow", target="Rind")], {}, "la Rind"),
        (["roja"], {}, "la vaca roja"),
        (["vaca roja"], {}, "la vaca roja"),
        ([Constraint(source="cow", target=["Kuh", "vaca"])], {}, "la vaca roja"),
    ],
)
def test_a_term_stands_in_place_of_the_slots_of_its_source_or_those_that_like_it(terms, options, text):
    assert written(*RED_COW, terms, **options).text == text


def test_a_term_replaces_a_word_whole():
    words = [("la", 0), ("casa-mesa", 1), ("mira", 2)]
    assert written("the cow sees", words, [Constraint(source="cow", target="K")]).text == "la K mira"


def test_a_placeholder_keeps_what_is_attached_to_it():
    words = [("la", 0), ("<value>", 1), ("+-casa", 2)]
    assert written("the %s-a", words).text == "la %s-casa"


def test_a_term_without_a_source_replaces_no_word_that_is_unlike_it():
    assert sorted(written(*RED_COW, ["Acme"]).text.split()) == ["Acme", "la", "roja", "vaca"]


def test_more_terms_than_slots_are_all_written():
    result = written("cow", [("vaca", 0)], ["a", "b", "b", "c"])
    assert sorted(result.text.split()) == ["a", "b", "b", "c", "vaca"]


def test_confidence_is_how_much_the_slots_like_the_term():
    liked, other = written(*RED_COW, ["vaca", SWAPPED[0]]).terms
    assert liked.confidence == 1 and other.confidence < 0.5


@pytest.mark.parametrize(
    "words",
    [
        [("la", 0), ("<open>", 1), ("vaca", 2), ("<close>", 3), ("mira", 4)],
        [("la", 0), ("<close>", 3), ("vaca", 2), ("<open>", 1), ("mira", 4), ("<value>", 4)],
        [("la", 0), ("<open>", 1), ("<close>", 3), ("vaca", 2), ("mira", 4)],
    ],
    ids=["as meant", "crossed, with one too many", "empty"],
)
def test_tags_stay_nested_around_a_word(words):
    assert written("the <b>a</b> a", words).text == "la <b>vaca</b> mira"


def test_repeats_are_merged_unless_the_source_has_them_too():
    kept = unrepeated(jax.numpy.array([5, 5, 5, 7, 7, 5]), jax.numpy.array([5, 7, 7]))
    assert kept.tolist() == [True, False, False, True, True, True]
