import functools
import types

import pytest

from levt_jax.evaluation import speed
from levt_jax.evaluation.examples import Example
from levt_jax.requests import Translation

EXAMPLES = [Example("a" * (10 + index % 30), "") for index in range(300)]


@pytest.mark.parametrize(
    ("shape", "passes"),
    [(lambda lines: max(map(len, lines)), 1), (len, 2)],
    ids=["shapes that the sample shows", "a shape that only the whole set has"],
)
def test_compilation_is_left_out_of_the_time(monkeypatch, shape, passes):
    clock, sizes = [0.0], []
    monkeypatch.setattr(speed, "time", types.SimpleNamespace(perf_counter=lambda: clock[0]))

    @functools.cache
    def program(width):
        clock[0] += 1000

    monkeypatch.setattr(speed, "programs_loaded", lambda: program.cache_info().currsize)

    def translate(lines, terms, forbid):
        program(shape(lines))
        clock[0] += len(lines) / 50
        sizes.append(len(lines))
        return [Translation(source=line) for line in lines]

    translations, rate = speed.timed_translation(translate, EXAMPLES)
    assert [one.source for one in translations] == [one.source for one in EXAMPLES]
    assert rate == pytest.approx(50)
    assert sizes[0] < 15
    assert sizes[1:] == [len(EXAMPLES)] * passes
