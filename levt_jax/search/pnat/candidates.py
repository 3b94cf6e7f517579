"""PNAT's search: the best length, then the best order of that many slots, then the best word for each."""

import functools
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float, Int, PyTree

from levt_jax.edits.slots import MAX_LENGTH_OFFSET, SlotOrder, centres, within
from levt_jax.reductions import argmax
from levt_jax.search.pnat.slot_terms import LockSources, Seats, Slots, Spelling, seated, unrepeated
from levt_jax.search.rows import in_groups, take_rows
from levt_jax.search.terms import Locks, TermArrays
from levt_jax.text.tokenizer import FREE, PieceTraits, Symbols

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
    """What a compiled search is fixed to. Only `spread` and `hyphens` change an output.

    Attributes:
        spread: So many shorter lengths, and as many longer ones, are decoded beside the best.
        source_tokens: The source positions of the rows that go through the model together.
        shares: The numbers of slots that a pass may have, other than the greatest, over the source's width.
        hyphens: The pieces across which a word goes on, as in `T-Shirt`.
    """

    spread: int = 0
    source_tokens: int = 1 << 20
    shares: tuple[float, ...] = ()
    hyphens: tuple[int, ...] = ()


class Candidates(NamedTuple):
    """Translations, shortest first: the best piece at each position, and where those and the locks go."""

    lengths: Int[Array, "*batch"]
    pieces: Int[Array, "*batch slots"]
    seats: Seats


def candidates(
    policy: SlotPolicy,
    source: Int[Array, "batch source"],
    terms: TermArrays,
    sources: LockSources,
    length_quantile: ArrayLike,
    passes: Passes,
) -> Candidates:
    """Each row's candidates, around that quantile of its distribution over lengths; at 0, the likeliest."""
    traits, width = policy.piece_traits, source.shape[1]
    greatest = width - 2 + MAX_LENGTH_OFFSET
    capacities = sorted({min(greatest, round(share * width)) for share in passes.shares} | {greatest})
    spread = jnp.arange(-passes.spread, passes.spread + 1)
    spelling = Spelling.of(traits, passes.hyphens)

    def search(rows: tuple[Array, Locks, LockSources]) -> Candidates:
        memory, pieces = policy.read_source(rows[0]), _pieces(policy, rows[0])[:, None]
        offsets = _likely_offsets(policy.length_logits(memory), length_quantile)[:, None] + spread
        lengths = jnp.maximum(1, pieces + jnp.minimum(offsets, MAX_LENGTH_OFFSET)).ravel()
        memory, (source, locks, sources) = take_rows(
            (memory, rows), jnp.arange(len(pieces)).repeat(len(spread))
        )
        branches = [functools.partial(_write, policy, traits, own, greatest) for own in capacities]
        fitting = (lengths.max() > np.array(capacities)).sum()
        slots = jax.lax.switch(fitting, branches, source, memory, locks, lengths)
        seats = jax.lax.cond(
            locks.number.any(),
            lambda: jax.vmap(seated, (0, 0, 0, None))(slots, locks, sources, spelling),
            lambda: _without_locks(slots, locks, spelling),
        )
        found = Candidates(lengths, slots.pieces, seats)
        return jax.tree.map(lambda array: array.reshape(len(pieces), len(spread), *array.shape[1:]), found)

    work, group = (source != policy.symbols.pad).sum(axis=1), passes.source_tokens // (width * len(spread))
    return in_groups(search, (source, Locks.of(terms, traits), sources), work, max(1, group))


def _pieces(policy: SlotPolicy, source: Int[Array, "batch source"]) -> Int[Array, " batch"]:
    return (source != policy.symbols.pad).sum(axis=1) - 2


def _without_locks(slots: Slots, locks: Locks, spelling: Spelling) -> Seats:
    free = jnp.where(slots.kept & ~spelling.stand_in[slots.pieces], 0, FREE)
    return Seats(free, jnp.full(locks.tokens.shape, FREE), jnp.zeros(locks.tokens.shape))


def _likely_offsets(logits: Float[Array, "batch offsets"], quantile: ArrayLike) -> Int[Array, " batch"]:
    below = jnp.cumsum(jax.nn.softmax(logits), axis=-1)[:, :-1] < quantile
    return jnp.where(jnp.greater(quantile, 0), below.sum(axis=-1), argmax(logits)) - MAX_LENGTH_OFFSET


def _write(
    policy: SlotPolicy,
    traits: PieceTraits,
    capacity: int,
    padded: int,
    source: Int[Array, "batch source"],
    memory: PyTree,
    locks: Locks,
    lengths: Int[Array, " batch"],
) -> Slots:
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

    pieces = argmax(logits, axis=0)
    kept = within(lengths, capacity) & jax.vmap(unrepeated)(pieces, source)
    under = centres(order, _pieces(policy, source)[:, None], lengths[:, None])
    return Slots(pad(pieces), pad(kept), pad(under), pad(costs))
