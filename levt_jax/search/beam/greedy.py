"""Greedy search: the likeliest piece at each step. It forces no lock, so its text must be checked."""

from dataclasses import dataclass
from typing import ClassVar

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from levt_jax.reductions import argmax
from levt_jax.search.beam.columns import Columns
from levt_jax.search.beam.loop import Finished, Step
from levt_jax.search.terms import MIN_LIMIT, SOURCE_RATIO

_State = tuple[Finished, Int[Array, ""], Bool[Array, " pieces"]]
"""The hypothesis so far, its length limit, and which of the locks' pieces are stand-ins that it lacks."""


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Greedy:
    """A `Strategy`. Of the barred pieces it may write only the sentence's stand-ins, each once."""

    beams: ClassVar[int] = 1

    def begin(self, columns: Columns, source_length: Int[Array, ""], capacity: int) -> _State:
        owed = columns.locks.first & columns.traits.stand_in[columns.locks.tokens]
        return Finished.none(1, capacity), jnp.maximum(MIN_LIMIT, SOURCE_RATIO * source_length), owed

    def extend(
        self, state: _State, columns: Columns, position: Int[Array, ""], logits: Float[Array, "1 columns"]
    ) -> tuple[_State, Step]:
        (written, limit, owed), (row,), locks = state, logits, columns.locks
        token = argmax(jnp.where(columns.traits.barred, -jnp.inf, row))

        # An imported model's stand-in shares the vectors of an ordinary piece, so it has to win a tie.
        best = jnp.argmax(jnp.where(owed, row[locks.tokens], -jnp.inf))
        standing_in = owed.any() & (row[locks.tokens[best]] >= row[token])
        token = jnp.where(standing_in, locks.tokens[best], token)
        owed &= ~(standing_in & (jnp.arange(len(owed)) == best))

        ends = (row[columns.end] >= row[token]) | (position >= limit)
        token = jnp.where(ends, columns.end, token)
        log_probability = written.log_probability + row[token] - jax.nn.logsumexp(row)
        written = written._replace(
            tokens=jnp.where(jnp.arange(written.tokens.shape[1]) == position, token, written.tokens),
            length=position[None],
            rank=log_probability,
            log_probability=log_probability,
            at_limit=position[None] >= limit,
        )
        return (written, limit, owed), Step(token[None], jnp.zeros(1, int), written, ~ends)
