"""A word's priority: its five features, weighted by a perceptron that reads their context and the genre.

The priority is the chance that a translator keeps the word in one of the dictionary's translations.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float

from levt_jax.poetry.key_words.features import FACTS, FEATURES, FOLDER

FORMAT_VERSION = 2
SHIPPED = FOLDER / "weighting.json"

_GENRES = ("regulated", "narrative", "free", "sonnet")
_HIDDEN = 16
CONTEXT = 3 * len(FEATURES) + len(FACTS) + len(_GENRES) + 1


class Weighting(NamedTuple):
    """The perceptron. It decodes on NumPy's arrays and trains on JAX's.

    Attributes:
        output, output_bias: They give a weight for each feature, and then one that is added as it is.
        emphasis: A word's embedding grows by so much of its priority. At 0 the model is unchanged.
    """

    hidden: Any
    hidden_bias: Any
    output: Any
    output_bias: Any
    emphasis: Any

    @classmethod
    def flat(cls, seed: int = 0) -> "Weighting":
        """Every key word has the priority one half. Training starts here."""
        hidden = np.random.default_rng(seed).standard_normal((CONTEXT, _HIDDEN)) / np.sqrt(CONTEXT)
        weights = len(FEATURES) + 1
        arrays = hidden, np.zeros(_HIDDEN), np.zeros((_HIDDEN, weights)), np.zeros(weights), np.zeros(())
        return cls(*(array.astype(np.float32) for array in arrays))

    @classmethod
    def load(cls, path: Path = SHIPPED) -> "Weighting":
        stored = json.loads(path.read_bytes())
        return cls(*(np.array(stored[name], np.float32) for name in cls._fields))

    def text(self) -> str:
        """The JSON that `load` reads."""
        arrays = {name: np.asarray(array, float).round(5).tolist() for name, array in self._asdict().items()}
        return json.dumps({"format_version": FORMAT_VERSION, **arrays}) + "\n"

    def logits(self, contexts: Any) -> Any:
        """The weighted sum of a word's features, which are the first columns of its context."""
        weights = (contexts @ self.hidden + self.hidden_bias).clip(0) @ self.output + self.output_bias
        return weights[..., -1] + (weights[..., :-1] * contexts[..., : len(FEATURES)]).sum(axis=-1)

    def priorities(self, contexts: Any) -> Any:
        """From 0 to 1. A function word has no features, and no priority."""
        return contexts[..., : len(FEATURES)].any(axis=-1) / (1 + np.e ** -self.logits(contexts))

    def gains(self, priorities: Any) -> Any:
        """The factors on the embeddings of words with these priorities."""
        return 1 + self.emphasis * priorities


def contexts(
    poem: Sequence[Float[np.ndarray, "words columns"]], genre: str
) -> list[Float[np.ndarray, "words context"]]:
    """The weighting's input: a word's `features`, their means in its line and poem, its genre and place."""
    whole = _mean(np.concatenate(poem))

    def of_line(line: np.ndarray) -> np.ndarray:
        shared = np.concatenate([_mean(line), whole, [genre == name for name in _GENRES]])
        places = np.arange(1, len(line) + 1) / max(1, len(line))
        return np.column_stack([line, np.tile(shared, (len(line), 1)), places]).astype(np.float32)

    return [of_line(line) for line in poem]


def _mean(rows: Float[np.ndarray, "words columns"]) -> Float[np.ndarray, " 5"]:
    return rows[:, : len(FEATURES)].sum(axis=0) / max(1, rows.any(axis=1).sum())
