"""What the tests of verse share: their need for eSpeak NG, and a model that is a list of lines."""

import functools
import os

import numpy as np
import pytest

from levt_jax.errors import LevtError
from levt_jax.poetry.search.prefixes import Prediction
from levt_jax.poetry.sounds.pronunciation import speech
from levt_jax.text.sentencepieces import SentencePieces

WORDS = """the a of in on and to is we see moon light night bright white day way grey rain plain sea tree sky
high shines glows falls sleeps deep sleep cold gold old stone alone river silver winter garden above beneath
away again quiet over""".split()  # noqa: SIM905


def unavailable(message):
    (pytest.fail if os.environ.get("LEVT_REQUIRE_ALL") else pytest.skip)(f"{message} See `make poetry`.")


@pytest.fixture(autouse=True)
def sounds():
    try:
        speech("en").word("moon")
    except LevtError as error:
        unavailable(str(error))


@functools.cache
def tokenizer():
    """Short words are one piece, and long ones several."""
    short = " ".join(word for word in WORDS if len(word) < 6)
    return SentencePieces.train([" ".join(WORDS), f"{short} . , ?"] * 9, 391)


def scripted(lines, pieces=None):
    """For each source line, texts with their probabilities. Any other piece has a small one."""
    pieces = pieces or tokenizer()
    barred = pieces.traits().barred

    @functools.cache
    def predict(prefix):
        line, written = prefix
        mass, total = np.zeros(pieces.target_size), 0
        for text, probability in lines[line].items():
            own = (*pieces.encode_term(text), pieces.symbols.end)
            if own[: len(written)] == written:
                mass[own[len(written)]] += probability
                total += probability
        if not total:  # Off its script it still knows that a line ends, with or without a full stop.
            mass[[pieces.symbols.end, *pieces.encode_term(".", attached=True)]] = 0.3
        costs = -np.log(mass / (total or 1) + 1e-5)
        return Prediction(costs, np.argsort(np.where(barred, np.inf, costs), kind="stable")[:16].tolist())

    return lambda prefixes: list(map(predict, prefixes))
