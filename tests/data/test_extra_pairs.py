import pytest

from levt_jax.data.alignment import WordAligner
from levt_jax.data.inline_terms import inline_term_pairs
from levt_jax.data.stand_ins import stand_in_pairs
from levt_jax.text.source_format import SourceFormat
from tests import toy


def test_alignment_follows_a_word_that_changes_sides():
    source, target = "the red cow sees the frog.", "la vaca roja mira la rana."
    links = {
        (source[slice(*a)], target[slice(*b)]) for a, b in WordAligner(toy.pairs(300)).links(source, target)
    }
    assert links == {("red", "roja"), ("cow", "vaca"), ("sees", "mira"), ("frog", "rana")}


def test_stand_ins_come_in_equal_numbers_on_both_sides():
    stand_ins = {token for (token,) in toy.tokenizer().stand_ins.values()}
    made = list(stand_in_pairs(toy.pairs(300), toy.tokenizer(), 0.5, 0))
    assert {token for source, _ in made for token in source} >= stand_ins
    for source, target in made:
        assert (
            sorted(t for t in source if t in stand_ins) == sorted(t for t in target if t in stand_ins) != []
        )


@pytest.mark.parametrize(("form", "factors"), [("append", {0, 1, 2}), ("replace", {0, 2})])
def test_inline_terms_are_marked_by_factors_and_occur_in_the_target(form, factors):
    size = toy.tokenizer().source_size
    made = list(inline_term_pairs(toy.pairs(300), SourceFormat(toy.tokenizer(), form), 0.3, 0))
    assert len(made) > 50
    for source, target in made:
        assert {token // size for token in source} == factors
        assert {token % size for token in source if token // size == 2} <= set(target)
