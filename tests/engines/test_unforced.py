"""Whether a translation in which nothing was forced already holds its locks."""

import pytest

from levt_jax import Constraint
from levt_jax.engines.unforced import LockFinder
from levt_jax.translation.finishing import finished
from levt_jax.translation.options import Options
from levt_jax.translation.segments import Output
from tests import toy

TOKENIZER = toy.tokenizer()
IDS = {TOKENIZER.piece(token): token for token in range(TOKENIZER.target_size)}


def checked(pieces, terms=(), line="the cow", **options):
    """The text and its terms' spans, or None if a lock is owed."""
    plan = toy.plan(toy.request(line, terms), Options(**options), family="autoregressive")
    (segment,), tokens = plan.segments, [IDS[piece] for piece in pieces.split()]
    output = LockFinder(TOKENIZER, TOKENIZER.traits()).marked(segment, Output(tokens, [-1] * len(tokens)))
    if output is None:
        return None
    result = finished(plan, {segment: output}, TOKENIZER, Options())
    return result.text, [term.span for term in result.terms]


@pytest.mark.parametrize(
    ("pieces", "terms", "expected"),
    [
        ("▁la ▁vaca .", ["vaca"], ("la vaca", [(3, 7)])),
        ("▁la ▁v a c a .", ["vaca"], ("la vaca", [(3, 7)])),
        ("▁la - v aca", ["vaca"], ("la-vaca", [(3, 7)])),
        ("▁la ▁vaca ▁la", ["la", "la vaca"], ("la vaca la", [(8, 10), (0, 7)])),
        ("▁la ▁vaca s", [Constraint(target=["vaca", "vacas"])], ("la vacas", [(3, 8)])),
        ("▁la ▁vaca s", ["vaca"], None),
        ("▁la v aca", ["vaca"], None),
        ("▁la ▁vaca", ["vaca", "vaca"], None),
        ("▁la ▁vaca", ["la", "la vaca"], None),
        ("▁la ▁vaca", ["Vaca"], None),
        ("", ["vaca"], None),
    ],
)
def test_each_term_needs_whole_words_of_its_own(pieces, terms, expected):
    assert checked(pieces, terms) == expected


def test_an_order_that_was_asked_for_must_hold():
    assert checked("▁la ▁vaca", ["vaca", "la"]) == ("la vaca", [(3, 7), (0, 2)])
    assert checked("▁la ▁vaca", ["vaca", "la"], order="given") is None


def test_protected_spans_must_all_be_there_in_order_and_never_inside_a_term():
    line = "the <b>cow</b> la"
    assert checked("▁la <open> ▁vaca <close> ▁la", ["vaca"], line) == ("la <b>vaca</b> la", [(6, 10)])
    assert checked("▁la <open> ▁vaca ▁la", [], line) is None
    assert checked("▁la <close> ▁vaca <open> ▁la", [], line) is None
    assert checked("▁la <open> ▁vaca <close>", ["la vaca"], line) is None
