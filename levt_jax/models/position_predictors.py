"""PNAT's two ways from slots to their order. Each gives log-probabilities to train on, and a best order."""

import math

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Bool, Float, Int

from levt_jax.config import ModelConfig
from levt_jax.edits.slots import SlotOrder, arranged, greedy_matching, unmoved, within
from levt_jax.models.layers import Initializer, Linear, States, by_offset
from levt_jax.models.numerics import matmul
from levt_jax.models.positions import Positions
from levt_jax.models.transformer import hiding

_MOVES = 9
"""How many distances between slots are told apart. Most moves are short, and are learned fast as such."""


class Pointer(nnx.Module):
    """A pointer network (Vinyals et al. 2015): a GRU reads each slot that it picks, and picks the next.

    It scores a slot by its content, by the jump to it, and by the number of unused slots that it would skip.
    """

    def __init__(self, config: ModelConfig, draw: Initializer) -> None:
        width = config.width
        self.start = draw(width, scale=0.3)
        self.reading = Linear(width, 3 * width, True, draw)
        self.recurrence = Linear(width, 3 * width, False, draw)
        self.key = Linear(width, width, False, draw)
        self.query = Linear(width, width + 2 * _MOVES, True, draw, gain=0.3)

    def log_probabilities(
        self, slots: States, lengths: Int[Array, " batch"], order: SlotOrder
    ) -> Float[Array, "batch slots"]:
        """Of each position's slot, given those before it."""

        def step(state: Array, reading: Array) -> tuple[Array, Array]:
            return self._advance(state, reading), state

        _, states = jax.lax.scan(
            step, self._first(slots), self.reading(arranged(slots, order)).swapaxes(0, 1)
        )
        capacity = order.shape[1]
        free = within(lengths, capacity)[:, None] & (
            order.argsort()[:, None] >= jnp.arange(capacity)[:, None]
        )
        previous = jnp.roll(order, 1, axis=1).at[:, 0].set(-1)
        logits = self._logits(states.swapaxes(0, 1), self.key(slots), previous, free)
        return jnp.take_along_axis(jax.nn.log_softmax(logits), order[..., None], axis=-1)[..., 0]

    def __call__(self, slots: States, lengths: Int[Array, " batch"]) -> SlotOrder:
        batch, capacity, _ = slots.shape
        readings, keys, rows = self.reading(slots), self.key(slots), jnp.arange(batch)

        def pick(position: Array, carry: tuple[Array, ...]) -> tuple[Array, ...]:
            state, previous, free, order = carry
            logits = self._logits(state[:, None], keys, previous[:, None], free[:, None])[:, 0]
            best = jnp.where(free, jnp.nan_to_num(logits), -jnp.inf).argmax(axis=1)
            slot = jnp.where(position < lengths, best, position)
            state = self._advance(state, readings[rows, slot])
            return (
                state,
                slot,
                free & (jnp.arange(capacity) != slot[:, None]),
                order.at[:, position].set(slot),
            )

        first = (self._first(slots), jnp.full(batch, -1), within(lengths, capacity), unmoved(batch, capacity))
        return jax.lax.fori_loop(0, lengths.max(), pick, first)[-1]

    def _first(self, slots: States) -> Float[Array, "batch width"]:
        return jnp.broadcast_to(self.start[...], slots[:, 0].shape)

    def _advance(
        self, state: Float[Array, "batch width"], reading: Float[Array, "batch gates"]
    ) -> Float[Array, "batch width"]:
        (reset, keep, new), own = jnp.split(reading, 3, -1), jnp.split(self.recurrence(state), 3, -1)
        reset, keep = jax.nn.sigmoid(reset + own[0]), jax.nn.sigmoid(keep + own[1])
        return keep * state + (1 - keep) * jnp.tanh(new + reset * own[2])

    def _logits(
        self,
        states: Float[Array, "batch steps width"],
        keys: States,
        previous: Int[Array, "batch steps"],
        free: Bool[Array, "batch steps slots"],
    ) -> Float[Array, "batch steps slots"]:
        width, queries = keys.shape[-1], self.query(states)
        jumps = jnp.arange(keys.shape[1]) - previous[..., None] + _MOVES // 2
        skips = jnp.cumsum(free, axis=-1) - 1
        moves = jnp.concatenate([jax.nn.one_hot(x.clip(0, _MOVES - 1), _MOVES) for x in (jumps, skips)], -1)
        by_move = (moves * queries[:, :, None, width:]).sum(axis=-1)
        by_content = matmul(queries[..., :width], keys.mT, like=self.query.kernel[...])
        return by_content / math.sqrt(width) + by_move + hiding(free)


class ParallelPredictor(nnx.Module):
    """Every slot scores every position at once, counted from the start, from the end and from itself."""

    def __init__(self, config: ModelConfig, draw: Initializer) -> None:
        self.query = Linear(config.width, config.width + _MOVES, True, draw, gain=0.3)
        self.positions, self.countdown = (
            Positions(config, "learned", draw),
            Positions(config, "learned", draw),
        )

    def log_probabilities(
        self, slots: States, lengths: Int[Array, " batch"], order: SlotOrder
    ) -> Float[Array, "batch slots"]:
        """Of each position, for its slot."""
        return jnp.take_along_axis(self._table(slots, lengths), order[..., None], axis=-1)[..., 0]

    def __call__(self, slots: States, lengths: Int[Array, " batch"]) -> SlotOrder:
        return greedy_matching(self._table(slots, lengths), lengths)

    def _table(self, slots: States, lengths: Int[Array, " batch"]) -> Float[Array, "batch positions slots"]:
        _, capacity, width = slots.shape
        positions, queries = jnp.arange(capacity), self.query(slots)
        keys = self.positions(positions) + self.countdown(lengths[:, None] - 1 - positions)
        by_content = matmul(queries[..., :width], keys.mT, like=self.query.kernel[...])
        logits = by_content / math.sqrt(width) + by_offset(queries[..., width:])
        return jax.nn.log_softmax(logits + hiding(within(lengths, capacity))[:, None]).mT
