"""PNAT's slots: where each lies over the source, and the greedy matching that gives each a position."""

from typing import TypeVar

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int

A = TypeVar("A", Array, np.ndarray)

MAX_LENGTH_OFFSET = 20
"""A translation is predicted to have at most so many pieces more, or fewer, than its source."""

SlotOrder = Int[Array, "batch slots"]
"""For each output position, its slot. Beyond a row's length, every slot keeps its place."""


def centres(slots: A, pieces: A | int, length: A | int) -> A:
    """The source position under these slots, of `length` that share out a source's `pieces`.

    <s>    a     b    </s>
     0     1     2     3
         0.8  1.5  2.2
    """
    return 0.5 + (slots + 0.5) * pieces / length


def within(lengths: Int[Array, " batch"], capacity: int) -> Bool[Array, "batch slots"]:
    return jnp.arange(capacity) < lengths[:, None]


def unmoved(batch: int, capacity: int) -> SlotOrder:
    return jnp.broadcast_to(jnp.arange(capacity), (batch, capacity))


def arranged(values: Array, order: SlotOrder) -> Array:
    """What the slots hold, by output position."""
    return jax.vmap(lambda row, own: row.at[own].get(unique_indices=True, mode="promise_in_bounds"))(
        values, order
    )


def greedy_matching(
    scores: Float[Array, "batch positions slots"], lengths: Int[Array, " batch"]
) -> SlotOrder:
    """Matches the best pair, strikes its row and column, and repeats. Any scores give a permutation.

    5 9 1      . x .
    2 8 3  ->  . . x
    4 7 2      x . .
    """
    batch, capacity, _ = scores.shape
    places, real = jnp.arange(capacity), within(lengths, capacity)
    scores = jnp.where(real[:, :, None] & real[:, None], jnp.nan_to_num(scores), -jnp.inf)

    def match_best(turn: Array, state: tuple[Array, SlotOrder]) -> tuple[Array, SlotOrder]:
        scores, order = state
        position = scores.max(axis=2).argmax(axis=1)
        slot = scores[jnp.arange(batch), position].argmax(axis=1)[:, None]
        matched = (places == position[:, None]) & (turn < lengths[:, None])
        struck = matched[:, :, None] | (places == slot)[:, None]
        return jnp.where(struck, -jnp.inf, scores), jnp.where(matched, slot, order)

    return jax.lax.fori_loop(0, capacity, match_best, (scores, unmoved(batch, capacity)))[1]
