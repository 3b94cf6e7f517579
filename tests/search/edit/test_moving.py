import numpy as np
import pytest

from levt_jax.edits.canvas import Canvas
from levt_jax.search.edit.moving import relocked
from tests.search.edit.test_refine import TRAITS


@pytest.mark.parametrize(
    ("tokens", "movable", "terms"),
    [
        ([1, 8, 5, 9, 8, 5, 2], True, [-1, 0, 0, -1, -1, -1, -1]),
        ([1, 8, 5, 9, 8, 5, 2], False, [-1, -1, -1, -1, 0, 0, -1]),
        ([1, 8, 5, 6, 8, 5, 2], True, [-1, -1, -1, -1, 0, 0, -1]),  # The copy is part of a longer word.
    ],
)
def test_a_lock_passes_only_to_a_copy_of_whole_words(tokens, movable, terms):
    canvas = Canvas(np.array([tokens]), np.array([[-1, -1, -1, -1, 0, 0, -1]]), np.array([7]))
    moved, wanted = relocked(canvas, np.arange(7)[None] == 4, np.full((1, 7), movable), TRAITS)
    assert moved.terms[0].tolist() == terms and wanted[0, 5] == (terms[1] == 0)
