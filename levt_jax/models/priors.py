"""The counted part of a draft model: which pieces are common, and which follow which."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Float, Int

from levt_jax.config import ModelConfig
from levt_jax.data.counts import NO_KEY, key


class Counted(nnx.Variable):
    """An array that is counted from the corpus when a run starts. It is saved, but not trained."""


class Priors(nnx.Module):
    """See `levt_jax.data.counts` for the arrays."""

    def __init__(self, config: ModelConfig, vocabulary: int) -> None:
        self.shortlist = Counted(np.zeros(min(config.shortlist, vocabulary), np.int32))
        self.keys = Counted(np.full(max(1, config.ngrams), NO_KEY))
        self.scores = Counted(np.zeros((max(1, config.ngrams), 2), np.float16))

    def fluency(
        self, history: Sequence[Int[Array, "*#batch"]], piece: Int[Array, "*#batch"]
    ) -> Float[Array, "*batch"]:
        """How much likelier a piece is after these others, oldest first, than anywhere, in nats.

        The network already knows how common the piece is, so that is left out.
        """
        score = alone = self._look_up(key(piece), 0, 0.0)
        for context in (history[start:] for start in reversed(range(len(history)))):
            score = self._look_up(key(*context, piece), 0, score + self._look_up(key(*context), 1, 0.0))
        return score - alone

    def _look_up(self, keys: Array, column: int, otherwise: Array | float) -> Array:
        table = jnp.asarray(self.keys[...])
        # As a loop, the binary search would launch a kernel for each of its steps on an accelerator.
        method = "scan" if jax.default_backend() == "cpu" else "scan_unrolled"
        at = jnp.searchsorted(table, keys, method=method).clip(max=len(table) - 1)
        return jnp.where(
            table[at] == keys, jnp.asarray(self.scores[...])[at, column].astype(float), otherwise
        )
