"""Where one sentence's terms go in its draft: a Viterbi search over the frames, for each promising order.

A term takes a stretch of frames, which spell one of its forms: each piece in turn for one frame or more, with
or without blanks between. It pays what those frames lose against their best choice, and what it costs to
blank the rest of any word that it cuts. The other frames keep their best choice, which is free.

    draft   ▁Er  .  ▁hat  ▁ein  .  ▁Au   to  .  ▁da
    placed  ▁Er  .  ▁hat  ▁ein  . [▁Wa  gen] .  ▁da
"""

import itertools
import math
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

from levt_jax.search.terms import Locks

EXACT_TERMS = 4
"""Up to so many, every order is tried. Beyond, as many orders are: a guess, then swaps of neighbours."""

_TRIES = math.factorial(EXACT_TERMS)
# Mirrored, so that the first n! rows are the permutations of the first n places.
_PERMUTATIONS = EXACT_TERMS - 1 - np.array([*itertools.permutations(range(EXACT_TERMS))])[:, ::-1]
_TOLERANCE = 1e-3


class Costs(NamedTuple):
    """What each frame loses, in nats, by not taking its best choice.

    Attributes:
        pieces: By taking each piece of the locks. Infinite beyond the sentence's own frames.
        blank: By taking the blank.
        before, after: By blanking the frames of its own word that lie before it, or after it.
    """

    pieces: Float[Array, "*batch frames pieces"]
    blank: Float[Array, "*batch frames"]
    before: Float[Array, "*batch frames"]
    after: Float[Array, "*batch frames"]


class Placement(NamedTuple):
    """For each lock, by its index. Unused indices hold zeros.

    Attributes:
        start, stop: Its frames, as in a slice.
        last_piece: Where its chosen form ends among the pieces.
        cost: What it pays. Not finite if the locks do not fit the frames.
    """

    start: Int[Array, "*batch locks"]
    stop: Int[Array, "*batch locks"]
    last_piece: Int[Array, "*batch locks"]
    cost: Float[Array, "*batch locks"]


_Search = tuple[Int[Array, ""], Int[Array, " locks"], Placement]
"""The number of orders tried, and the best of them with its placement."""

_Paths = tuple[Float[Array, " pieces"], Int[Array, " pieces"]]
"""For each piece, the cost of the cheapest path, and the frame at which that entered the piece's form."""


class _Endings(NamedTuple):
    """The cheapest way for a form to end at each frame, with all the locks that precede it."""

    by_piece: Float[Array, "frames pieces"]
    by_lock: Float[Array, "frames locks"]
    start: Int[Array, "frames pieces"]


def place(costs: Costs, locks: Locks) -> Placement:
    """The cheapest placement in which no locks overlap and the queued ones keep their order."""
    size = len(locks.indices)
    places = jnp.arange(size)
    used = places < locks.number
    queued = (locks.queued & (locks.indices == places[:, None])).any(axis=1)
    (queue,) = jnp.nonzero(queued, size=size)

    # Each lock placed as if it were alone gives a guess at the order, and a cost that no order can beat.
    alone = _endings(costs, locks, jnp.full(size, size)).by_lock
    guess = jnp.argsort(jnp.where(used, alone.argmin(axis=0), len(alone)))
    floor = jnp.where(used, alone.min(axis=0), 0).sum()
    few = locks.number <= EXACT_TERMS
    orders = jnp.where(few, jnp.where(used, places + 1, 1).prod(), jnp.minimum(locks.number, _TRIES))
    tries = jnp.where((used & ~queued).any(), orders, 1)

    def promising(state: _Search) -> Array:
        tried, _, best = state
        total = best.cost.sum()  # What does not fit in one order fits in none.
        return (tried == 0) | ((tried < tries) & jnp.isfinite(total) & (total > floor + _TOLERANCE))

    def try_next(state: _Search) -> _Search:
        tried, best_order, best = state
        permuted = jnp.where(places < EXACT_TERMS, jnp.asarray(_PERMUTATIONS)[tried, places], places)
        swapped = places + (tried > 0) * ((places == tried - 1).astype(int) - (places == tried))
        order = jnp.where(few, guess[permuted], best_order[swapped])
        order = jnp.where(queued[order], queue[jnp.cumsum(queued[order]) - 1], order)
        rival = _in_order(costs, locks, order)
        better = (tried == 0) | (rival.cost.sum() < best.cost.sum() - _TOLERANCE)
        best_order, best = jax.tree.map(
            lambda a, b: jnp.where(better, a, b), (order, rival), (best_order, best)
        )
        return tried + 1, best_order, best

    return jax.lax.while_loop(promising, try_next, (jnp.array(0), guess, _nowhere(size)))[2]


def _in_order(costs: Costs, locks: Locks, order: Int[Array, " locks"]) -> Placement:
    size, frames = len(order), jnp.arange(len(costs.blank))
    endings = _endings(costs, locks, jnp.zeros_like(order).at[order].set(jnp.append(size, order[:-1])))

    def step_back(done: Array, state: tuple[Placement, Array]) -> tuple[Placement, Array]:
        placement, limit = state
        lock = order[locks.number - 1 - done]
        end = jnp.where(frames < limit, endings.by_lock[:, lock], jnp.inf).argmin()
        piece = jnp.where(locks.indices == lock, endings.by_piece[end], jnp.inf).argmin()
        found = Placement(endings.start[end, piece], end + 1, piece, endings.by_piece[end, piece])
        return jax.tree.map(lambda all_, one: all_.at[lock].set(one), placement, found), found.start

    placement, _ = jax.lax.fori_loop(0, locks.number, step_back, (_nowhere(size), jnp.array(len(frames))))
    own = jnp.where(jnp.arange(size) < locks.number, jnp.diff(placement.cost[order], prepend=0), 0)
    return placement._replace(cost=placement.cost.at[order].set(own))


def _endings(costs: Costs, locks: Locks, previous: Int[Array, " locks"]) -> _Endings:
    """The forward pass. `previous` is the lock that must come before each; one past the last, if none."""
    size = len(previous)
    waits_for = previous[locks.indices]

    def cheaper(a: _Paths, b: _Paths) -> _Paths:
        return jnp.minimum(a[0], b[0]), jnp.where(a[0] <= b[0], a[1], b[1])

    def next_frame(state: tuple[_Paths, _Paths, Array], frame: tuple[Array, Costs]) -> tuple[tuple, _Endings]:
        """`writing` has a piece in this frame. `written` may have moved on to blanks after it."""
        (writing, written, finished), (index, own) = state, frame
        entering = (
            jnp.where(locks.first, finished[waits_for] + own.before, jnp.roll(written[0], 1)),
            jnp.where(locks.first, index, jnp.roll(written[1], 1)),
        )
        cost, start = cheaper(writing, entering)
        writing = (cost + own.pieces, start)
        written = cheaper(writing, (written[0] + own.blank, written[1]))
        by_piece = jnp.where(locks.last, writing[0] + own.after, jnp.inf)
        by_lock = jax.ops.segment_min(by_piece, locks.indices, size)
        finished = jnp.minimum(finished, jnp.append(by_lock, 0))
        return (writing, written, finished), _Endings(by_piece, by_lock, start)

    none = (jnp.full(size, jnp.inf, float), jnp.zeros(size, int))
    first = (none, none, jnp.append(none[0], 0))
    return jax.lax.scan(next_frame, first, (jnp.arange(len(costs.blank)), costs))[1]


def _nowhere(size: int) -> Placement:
    zeros = jnp.zeros(size, int)
    return Placement(zeros, zeros, zeros, jnp.zeros(size))
