"""Translating a test set against the clock, with compilation left out."""

import math
import time
from collections.abc import Callable, Sequence

from levt_jax.engines.jit import programs_loaded
from levt_jax.evaluation.examples import Example
from levt_jax.requests import Translation

_LENGTH_CLASSES_PER_DOUBLING = 4


def timed_translation(
    translate: Callable[..., list[Translation]], examples: Sequence[Example]
) -> tuple[list[Translation], float]:
    """The translations, and the sentences a second of a pass that compiled nothing.

    A few sentences of different lengths compile the batch shapes first. Only if they missed a shape is
    the whole set translated a second time.
    """

    def run(chosen: Sequence[Example]) -> tuple[list[Translation], float]:
        sources, terms = [one.source for one in chosen], [one.asked for one in chosen]
        forbid = [one.forbid for one in chosen]
        start = time.perf_counter()
        translations = translate(sources, terms=terms, forbid=forbid)
        return translations, len(chosen) / (time.perf_counter() - start)

    run(_warm_up_sample(examples))
    loaded, result = programs_loaded(), run(examples)
    return result if programs_loaded() == loaded else run(examples)


def _warm_up_sample(examples: Sequence[Example]) -> list[Example]:
    """The longest of each class of lengths, with and without terms, and both extremes."""
    by_length = sorted((one for one in examples if one.source.strip()), key=lambda one: len(one.source))
    classes = {
        (int(_LENGTH_CLASSES_PER_DOUBLING * math.log2(len(one.source))), bool(one.terms)): one
        for one in by_length
    }
    # A lone sentence gets a shape of its own, which the whole set must not be warmed with.
    return [*by_length[: len(by_length) > 1], *classes.values()]
