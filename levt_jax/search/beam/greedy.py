"""The likeliest piece at each step, or a sampled one. Neither forces a lock, so the text must be checked."""

from dataclasses import dataclass, field
from typing import ClassVar

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from levt_jax.reductions import argmax
from levt_jax.search.beam.columns import Columns
from levt_jax.search.beam.loop import Finished, Step
from levt_jax.search.terms import MIN_LIMIT, SOURCE_RATIO

_State = tuple[Finished, Int[Array, ""], Bool[Array, " pieces"], Int[Array, ""]]
"""The hypothesis so far, its length limit, which of the locks' pieces are stand-ins it lacks, and a seed."""


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Greedy:
    """A `Strategy`. Of the barred pieces it may write only the sentence's stand-ins, each once.

    Attributes:
        sample: Draw each piece from the model's distribution over those that it may write.
    """

    beams: ClassVar[int] = 1
    sample: bool = field(default=False, metadata={"static": True})

    def begin(
        self, columns: Columns, source_length: Int[Array, ""], seed: Int[Array, ""], capacity: int
    ) -> _State:
        owed = columns.locks.first & columns.traits.stand_in[columns.locks.tokens]
        return Finished.none(1, capacity), jnp.maximum(MIN_LIMIT, SOURCE_RATIO * source_length), owed, seed

    def extend(
        self, state: _State, columns: Columns, position: Int[Array, ""], logits: Float[Array, "1 columns"]
    ) -> tuple[_State, Step]:
        (written, limit, owed, seed), (row,), locks = state, logits, columns.locks
        ranks = row + _noise(seed, position, len(row)) if self.sample else row
        token = argmax(jnp.where(columns.traits.barred, -jnp.inf, ranks))

        # An imported model's stand-in shares the vectors of an ordinary piece, so it has to win a tie.
        best = jnp.argmax(jnp.where(owed, ranks[locks.tokens], -jnp.inf))
        stand_in = locks.tokens[best]
        standing_in = owed.any() & ((ranks[stand_in] >= ranks[token]) | (row[stand_in] == row[token]))
        highest = jnp.maximum(ranks[token], jnp.where(standing_in, ranks[stand_in], -jnp.inf))
        token = jnp.where(standing_in, stand_in, token)
        owed &= ~(standing_in & (jnp.arange(len(owed)) == best))

        ends = (ranks[columns.end] >= highest) | (position >= limit)
        token = jnp.where(ends, columns.end, token)
        log_probability = written.log_probability + row[token] - jax.nn.logsumexp(row)
        written = written._replace(
            tokens=jnp.where(jnp.arange(written.tokens.shape[1]) == position, token, written.tokens),
            length=position[None],
            rank=log_probability,
            log_probability=log_probability,
            at_limit=position[None] >= limit,
        )
        return (written, limit, owed, seed), Step(token[None], jnp.zeros(1, int), written, ~ends)


def _noise(seed: Int[Array, ""], position: Int[Array, ""], count: int) -> Float[Array, " count"]:
    """Added to logits, it makes the largest a sample (the Gumbel-max trick).

    A column's noise does not depend on `count`, so the shape of a batch changes no sample.
    """
    key = jax.random.fold_in(jax.random.key(seed, impl="threefry2x32"), position)
    with jax.threefry_partitionable(True):
        return jax.random.gumbel(key, (count,), jnp.float32)
