"""A word's priority: its five features, weighted by a small perceptron that reads their context."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float

from levt_jax.poetry.key_words.features import FEATURES, FOLDER

FORMAT_VERSION = 1
SHIPPED = FOLDER / "weighting.json"

_GENRES = ("regulated", "narrative", "free", "sonnet")
_HIDDEN = 16
CONTEXT = 3 * len(FEATURES) + len(_GENRES) + 1


class Weighting(NamedTuple):
    """A pytree. It computes with NumPy's arrays in decoding and with JAX's in training."""

    hidden: Any
    hidden_bias: Any
    output: Any
    output_bias: Any

    @classmethod
    def constant(cls, weight: float = 0.0, seed: int = 0) -> "Weighting":
        """Every feature has this weight in any context. With 0 every priority is 1, which changes nothing."""
        hidden = np.random.default_rng(seed).standard_normal((CONTEXT, _HIDDEN)) / np.sqrt(CONTEXT)
        arrays = hidden, np.zeros(_HIDDEN), np.zeros((_HIDDEN, len(FEATURES))), np.full(len(FEATURES), weight)
        return cls(*(array.astype(np.float32) for array in arrays))

    @classmethod
    def load(cls, path: Path = SHIPPED) -> "Weighting":
        stored = json.loads(path.read_bytes())
        return cls(*(np.array(stored[name], np.float32) for name in cls._fields))

    def text(self) -> str:
        arrays = {name: np.asarray(array, float).round(5).tolist() for name, array in self._asdict().items()}
        return json.dumps({"format_version": FORMAT_VERSION, **arrays}) + "\n"

    def weights(self, contexts: Any) -> Any:
        """Never negative, or a word would rank lower for being an image. Clipping would end the gradient."""
        return abs((contexts @ self.hidden + self.hidden_bias).clip(0) @ self.output + self.output_bias)

    def priorities(self, contexts: Any) -> Any:
        """A context begins with its word's own features, so a row of zeros has priority 1."""
        return 1 + (self.weights(contexts) * contexts[..., : len(FEATURES)]).sum(axis=-1)


def contexts(
    poem: Sequence[Float[np.ndarray, "words 5"]], genre: str
) -> list[Float[np.ndarray, "words context"]]:
    """For each word: its features, the means of its line's and its poem's, the genre, and its place."""
    whole = _mean(np.concatenate(poem))

    def of_line(line: np.ndarray) -> np.ndarray:
        shared = np.concatenate([_mean(line), whole, [genre == name for name in _GENRES]])
        places = np.arange(1, len(line) + 1) / max(1, len(line))
        return np.column_stack([line, np.tile(shared, (len(line), 1)), places]).astype(np.float32)

    return [of_line(line) for line in poem]


def _mean(rows: Float[np.ndarray, "words 5"]) -> Float[np.ndarray, " 5"]:
    return rows.sum(axis=0) / max(1, rows.any(axis=1).sum())
