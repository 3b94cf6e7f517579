"""Searches that run on the host, as generators that ask a model what may follow some prefixes.

How a word sounds is known only once it is whole, and any word may come up, so verse cannot be searched inside
one jitted loop. Instead the searches of a poem's lines advance together, and their questions share a pass.
"""

from collections.abc import Callable, Generator, Iterable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from jaxtyping import Float

T = TypeVar("T")

Pieces = tuple[int, ...]
Prefix = tuple[int, Pieces]
"""The number of a source line, and the start of its translation."""


class Prediction(NamedTuple):
    """What the model predicts for the piece after a prefix.

    Attributes:
        costs: Each piece's negative log probability.
        likeliest: A few pieces that may be written, the cheapest first.
    """

    costs: Float[np.ndarray, " vocab"]
    likeliest: list[int]


PrefixSearch = Generator[list[Prefix], Sequence[Prediction], T]


def together(searches: Iterable[PrefixSearch[T]]) -> PrefixSearch[list[T]]:
    """Runs searches in step, as one that yields all their prefixes at once and returns all their results."""
    running = dict(enumerate(searches))
    answers: dict[int, Sequence[Prediction]] = {}
    results: dict[int, T] = {}
    while True:
        questions = {}
        for index, search in running.items():
            try:
                questions[index] = search.send(answers[index]) if index in answers else next(search)
            except StopIteration as stop:
                results[index] = stop.value
        if not questions:
            return [results[index] for index in sorted(results)]
        running = {index: running[index] for index in questions}
        predictions = iter((yield [prefix for own in questions.values() for prefix in own]))
        answers = {index: [next(predictions) for _ in own] for index, own in questions.items()}


def run(search: PrefixSearch[T], predict: Callable[[list[Prefix]], Sequence[Prediction]]) -> T:
    """Drives a search to its result, answering each list of prefixes that it yields with `predict`."""
    try:
        prefixes = next(search)
        while True:
            prefixes = search.send(predict(prefixes))
    except StopIteration as stop:
        return stop.value
