"""PNAT's search: the best length, then the best order of that many slots, then the best word for each."""

import functools
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float, Int, PyTree

from levt_jax.edits.slots import MAX_LENGTH_OFFSET, SlotOrder
from levt_jax.reductions import argmax
from levt_jax.search.rows import in_groups, take_rows
from levt_jax.search.terms import Locks, TermArrays
from levt_jax.text.tokenizer import PieceTraits, Symbols

SlotStates = Float[Array, "batch slots width"]


class SlotPolicy(Protocol):
    """What the search asks of a model. See `PnatTransformer`."""

    @property
    def symbols(self) -> Symbols: ...

    @property
    def piece_traits(self) -> PieceTraits: ...

    def read_source(self, source: Int[Array, "batch source"]) -> PyTree: ...

    def length_logits(self, memory: PyTree) -> Float[Array, "batch offsets"]: ...

    def slots(self, memory: PyTree, lengths: Int[Array, " batch"], capacity: int) -> SlotStates: ...

    def order(self, slots: SlotStates, lengths: Int[Array, " batch"]) -> SlotOrder: ...

    def read(
        self, memory: PyTree, slots: SlotStates, lengths: Int[Array, " batch"], order: SlotOrder
    ) -> SlotStates: ...

    def word_logits(self, states: Float[Array, "words width"]) -> Float[Array, "words vocab"]: ...

    def piece_logits(
        self, states: SlotStates, pieces: Int[Array, "batch pieces"]
    ) -> Float[Array, "batch slots pieces"]: ...


@dataclass(frozen=True)
class Passes:
    """What a compiled search is fixed to. Only `spread` changes an output.

    Attributes:
        spread: So many shorter lengths, and as many longer ones, are decoded beside the best.
        source_tokens: The source positions of the rows that go through the model together.
        shares: The numbers of slots that a pass may have, other than the greatest, over the source's width.
    """

    spread: int = 0
    source_tokens: int = 1 << 20
    shares: tuple[float, ...] = ()


class Candidates(NamedTuple):
    """Translations by output position, shortest first. What lies beyond a length means nothing.

    Attributes:
        words: They may include stand-ins, but no other barred piece.
        costs: The nats that each position would lose by taking each piece of the terms instead.
    """

    lengths: Int[Array, "*batch"]
    order: Int[Array, "*batch slots"]
    words: Int[Array, "*batch slots"]
    costs: Float[Array, "*batch slots pieces"]


def candidates(
    policy: SlotPolicy,
    source: Int[Array, "batch source"],
    terms: TermArrays,
    length_quantile: ArrayLike,
    passes: Passes,
) -> Candidates:
    """Each row's candidates, around that quantile of its distribution over lengths; at 0, the likeliest."""
    traits, width = policy.piece_traits, source.shape[1]
    greatest = width - 2 + MAX_LENGTH_OFFSET
    capacities = sorted({min(greatest, round(share * width)) for share in passes.shares} | {greatest})
    spread = jnp.arange(-passes.spread, passes.spread + 1)

    def search(rows: tuple[Array, Locks]) -> Candidates:
        source, locks = rows
        memory, pieces = (
            policy.read_source(source),
            (source != policy.symbols.pad).sum(axis=1, keepdims=True) - 2,
        )
        offsets = _likely_offsets(policy.length_logits(memory), length_quantile)[:, None] + spread
        lengths = jnp.maximum(1, pieces + jnp.minimum(offsets, MAX_LENGTH_OFFSET)).ravel()
        memory, locks = take_rows((memory, locks), jnp.arange(len(source)).repeat(len(spread)))
        branches = [functools.partial(_write, policy, traits, own, greatest) for own in capacities]
        found = jax.lax.switch((lengths.max() > np.array(capacities)).sum(), branches, memory, locks, lengths)
        return jax.tree.map(lambda array: array.reshape(len(source), len(spread), *array.shape[1:]), found)

    work, group = (source != policy.symbols.pad).sum(axis=1), passes.source_tokens // (width * len(spread))
    return in_groups(search, (source, Locks.of(terms, traits)), work, max(1, group))


def _likely_offsets(logits: Float[Array, "batch offsets"], quantile: ArrayLike) -> Int[Array, " batch"]:
    below = jnp.cumsum(jax.nn.softmax(logits), axis=-1)[:, :-1] < quantile
    return jnp.where(jnp.greater(quantile, 0), below.sum(axis=-1), argmax(logits)) - MAX_LENGTH_OFFSET


def _write(
    policy: SlotPolicy,
    traits: PieceTraits,
    capacity: int,
    padded: int,
    memory: PyTree,
    locks: Locks,
    lengths: Int[Array, " batch"],
) -> Candidates:
    slots = policy.slots(memory, lengths, capacity)
    order = policy.order(slots, lengths)
    states = policy.read(memory, slots, lengths, order)
    barred = jax.vmap(lambda own: (traits.barred & ~traits.stand_in).at[own].set(True, mode="drop"))
    # As in `likely_words`, the vocabulary is the product's left side.
    logits = policy.word_logits(states.reshape(order.size, -1)).T.reshape(-1, *order.shape)
    logits = jnp.where(barred(locks.banned).T[..., None], -jnp.inf, logits)
    costs = logits.max(axis=0)[..., None] - policy.piece_logits(states, locks.tokens)

    def pad(array: Array) -> Array:
        return jnp.pad(array, [(0, (padded - capacity) * (axis == 1)) for axis in range(array.ndim)])

    return Candidates(lengths, pad(order), pad(argmax(logits, axis=0)), pad(costs))
