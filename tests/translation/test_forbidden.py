"""Forbidden phrases, with scripted searches in place of a model."""

import pytest

from levt_jax import Constraint
from levt_jax.translation.finishing import finished
from levt_jax.translation.forbidden import reconciled
from levt_jax.translation.locks import Lock
from levt_jax.translation.options import Options
from levt_jax.translation.retries import Retries
from levt_jax.translation.segments import MAX_BANS, Output
from tests import toy

TOKENIZER = toy.tokenizer()


def translate(script, forbid, terms=(), line="the cow"):
    """`script(banned)` gives pieces with spaces between, and `#` for the next lock. Also returns the bans."""
    plan = toy.plan(toy.request(line, terms, forbid), draft=True)
    ids = {TOKENIZER.piece(token): token for token in range(TOKENIZER.target_size)}
    bans = []

    def last_output(segment):
        bans[:] = map(TOKENIZER.piece, segment.banned)
        locks, cells = enumerate(forms[0].pieces for forms in segment.forms), []
        for piece in script(bans).split():
            mark, pieces = next(locks) if piece == "#" else (-1, [ids[piece]])
            cells += [(token, mark) for token in pieces]
        output = Output(*map(list, zip(*cells, strict=True)))
        again = Retries(toy.segmenter())(segment, output)
        return again if isinstance(again, Output) else last_output(again)

    outputs = map(last_output, plan.segments)
    return finished(plan, dict(zip(plan.segments, outputs, strict=True)), TOKENIZER, Options()), bans


def test_each_spelling_loses_its_longest_piece_until_another_word_comes():
    attempts = ["▁la ▁vaca .", "▁la ▁v aca .", "▁la ▁c ab ra ."]
    result, bans = translate(lambda banned: attempts[len(banned)], ["vaca"])
    assert (result.text, result.warnings, bans) == ("la cabra", (), ["▁vaca", "aca"])


def test_a_longer_word_is_left_alone():
    assert translate(lambda _: "▁vaca s", ["vaca"])[0].text == "vacas"


@pytest.mark.parametrize("source", ["{vaca}", '<a href="/vaca.html"  title="x .y">'])
def test_a_word_in_a_protected_span_stays_with_a_warning(source):
    line = f"{source} the cow"
    result, _ = translate(lambda _: "# ▁la" if "{" in source else "▁la", ["vaca"], line=line)
    assert result.text == f"{source} la"
    assert "'vaca' is forbidden, but stays" in result.warnings[-1]


def test_a_line_fails_if_the_model_finds_no_other_words():
    result, bans = translate(lambda _: "▁la ▁vaca ▁verde # .", ["la vaca verde"], ["x"])
    assert (result.text, len(bans)) == ("", MAX_BANS)
    assert "no other words for 'la vaca verde'" in result.error


@pytest.mark.parametrize(
    ("first", "second", "forbid", "terms", "expected"),
    [
        ("la vaca roja", "la roja", "vaca", [], ""),
        ("la vaca #", "la #", "vaca", ["cabra"], "la cabra"),
        ("la kein vaca", "la ein vaca", "kein", [], ""),
        ("la kein #", "la #", "kein", ["vaca"], ""),
        ("la kein vaca", "la vaca nicht", "kein", [], "la vaca nicht"),
    ],
)
def test_a_phrase_is_reworded_and_never_just_dropped(first, second, forbid, terms, expected):
    def pieces(text):
        words = (
            [word] if word == "#" else map(TOKENIZER.piece, TOKENIZER.encode_term(word))
            for word in text.split()
        )
        return " ".join(piece for word in words for piece in word)

    result, _ = translate(lambda banned: pieces(second if banned else first), [forbid], terms)
    assert (result.text, bool(result.error)) == (expected, not expected)


def test_terms_that_spell_a_forbidden_phrase_together_fail_the_line():
    result, _ = translate(lambda _: "# #", ["vaca roja"], ["vaca", "roja"])
    assert (result.text, "spell 'vaca roja'" in result.error) == ("", True)


@pytest.mark.parametrize("phrase", ["", " ", 5])
def test_a_phrase_must_be_text(phrase):
    assert "not blank" in toy.plan(toy.request("the cow", [], [phrase]), draft=True).error


def test_what_is_only_implied_never_conflicts_with_a_term():
    demands = (["motor"], ["Rad", "mofa"], [Lock("Rad mit Motor", "term", None)])
    assert set(reconciled(*demands, locked=False)[1]) == {"motor", "mofa", "Mofa"}
    assert set(reconciled(*demands, locked=True)[1]) == {"motor", "Motor", "Rad", "mofa", "Mofa"}


def test_a_conflict_is_seen_across_unicode_forms():
    assert "is forbidden" in toy.plan(toy.request("the cow", ["Ko\u0308ter"], ["Köter"]), draft=True).error


def test_alternatives_beyond_the_limit_are_reported():
    result, _ = translate(lambda _: "#", [], [Constraint(target=[f"casa {number}" for number in range(99)])])
    assert result.text == "casa 0" and "were not tried" in result.warnings[0]
