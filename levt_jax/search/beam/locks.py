"""Which locks a hypothesis has written. Every function here is for one hypothesis of one sentence.

A hypothesis is only its tokens, so a term that the model writes unasked counts as met. Matching walks all the
locks at once, as in a trie, and a lock is placed only when the next token shows that its word has ended:

    locks: [▁Preis] [▁Preis geld]     ▁Preis  geld  er  ▁und  ▁Preis  ▁zu
                                      both    one   -   -     both    [▁Preis] is placed
"""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Bool, Int

from levt_jax.search.terms import Locks
from levt_jax.text.tokenizer import FREE, PieceTraits

_UNPLACED, _PASSED_OVER = -1, -2


class PieceCounts(NamedTuple):
    """How many pieces each lock still needs. Its forms may differ in length, so one length is chosen.

    Attributes:
        owed: At the first piece of each lock, the length that it counts for.
        written: How much of that length is done once this piece is written.
    """

    owed: Int[Array, " pieces"]
    written: Int[Array, " pieces"]


class LockLengths(NamedTuple):
    """Two counts of the pieces needed: by each lock's first form, to compare hypotheses, and by its longest,
    to be sure that a hypothesis can end within its length limit."""

    likely: PieceCounts
    at_most: PieceCounts

    @classmethod
    def of(cls, locks: Locks) -> "LockLengths":
        same_lock = locks.indices[:, None] == locks.indices
        same_form = same_lock & (locks.forms[:, None] == locks.forms)
        to_come = jnp.triu(same_form, 1).sum(axis=1)

        def counts(counted: Bool[Array, " pieces"]) -> PieceCounts:
            length = jnp.where(same_lock & locks.first & counted, to_come + 1, 0).max(axis=1)
            return PieceCounts(jnp.where(locks.first & (locks.forms == 0), length, 0), length - to_come)

        return cls(counts(locks.forms == 0), counts(~locks.attached))


class LockState(NamedTuple):
    """Which locks a hypothesis has written, and which it may be in the middle of.

    Attributes:
        places: Where each piece stands in the hypothesis, once its lock is placed in that form.
        tips: The pieces that the last token may be, if the last `depth` tokens are the start of a lock.
        binding: Those tokens include a barred piece, so they have to become a lock.
        glued: The last token runs into the next, so no lock can start.
        opened: The last token lets an attached form start.
    """

    places: Int[Array, " pieces"]
    tips: Bool[Array, " pieces"]
    depth: Int[Array, ""]
    binding: Bool[Array, ""]
    glued: Bool[Array, ""]
    opened: Bool[Array, ""]

    @classmethod
    def empty(cls, locks: Locks) -> "LockState":
        no = jnp.array(False)
        places = jnp.full(locks.tokens.shape, _UNPLACED)
        return cls(places, jnp.zeros_like(locks.first), jnp.array(0), no, no, no)


def pieces_owed(state: LockState, locks: Locks, counts: PieceCounts) -> Int[Array, ""]:
    """The pieces that are still to be written."""
    written = jnp.where(state.tips, counts.written, len(state.tips)).min() * state.tips.any()
    return jnp.where(_waiting(state, locks), counts.owed, 0).sum() - written


def locks_owed(state: LockState, locks: Locks) -> Int[Array, ""]:
    """The locks that are neither placed nor just written."""
    return (_waiting(state, locks) & locks.first & (locks.forms == 0)).sum() - _whole(state, locks).any()


def all_met(state: LockState, locks: Locks) -> Bool[Array, ""]:
    """Whether the hypothesis could end here."""
    return locks_owed(state, locks) == 0


def steps_needed(state: LockState, locks: Locks, counts: PieceCounts) -> Int[Array, ""]:
    """So many tokens are enough for the hypothesis to meet every lock."""
    pieces = pieces_owed(state, locks, counts)
    return pieces + (state.glued & (state.depth == 0) & (pieces > 0))


def wanted(state: LockState, position: Int[Array, ""], locks: Locks) -> Bool[Array, " pieces"]:
    """The next pieces that would advance an unwritten lock. There is none in the middle of a free word."""
    at_rest = (state.depth == 0) | _whole(state, locks).any()
    starts = _starts(_settled(state, locks, position), locks) & ~locks.attached  # Those are never forced.
    return _continuations(state, locks) | (starts & at_rest)


def advance(
    state: LockState, token: Int[Array, ""], position: Int[Array, ""], locks: Locks, traits: PieceTraits
) -> tuple[LockState, Bool[Array, ""]]:
    """The state after `token` is written at `position`, and whether that leaves no barred piece free."""
    same = locks.tokens == token
    continued = _continuations(state, locks) & same
    settled = _settled(state, locks, position)
    started = _starts(settled, locks) & same

    continues, starts = continued.any(), started.any()
    places = _whole(state, locks).any() & ~continues & (starts | ~traits.joins_left[token])
    matching, tips = continues | starts, jnp.where(continues, continued, started)
    after = LockState(
        places=jnp.where(places, settled.places, state.places),
        tips=tips,
        depth=jnp.where(continues, state.depth + 1, starts),
        binding=matching & (traits.barred[token] | (continues & state.binding)),
        glued=traits.joins_right[token] & ~(tips & locks.last).any(),
        opened=traits.opens[token],
    )
    return after, (matching | ~traits.barred[token]) & (continues | places | ~state.binding)


def marks(state: LockState, length: Int[Array, ""], locks: Locks, capacity: int) -> Int[Array, " capacity"]:
    """For each token of a hypothesis that ends at `length`, its lock or `FREE`."""
    places = _settled(state, locks, length).places
    places = jnp.where(places < 0, capacity, places)
    return jnp.full(capacity, FREE).at[places].set(locks.indices, mode="drop")


def _waiting(state: LockState, locks: Locks) -> Bool[Array, " pieces"]:
    return (locks.indices != FREE) & (state.places == _UNPLACED)


def _whole(state: LockState, locks: Locks) -> Bool[Array, " pieces"]:
    return state.tips & locks.last


def _continuations(state: LockState, locks: Locks) -> Bool[Array, " pieces"]:
    return jnp.roll(state.tips & ~locks.last, 1)


def _starts(state: LockState, locks: Locks) -> Bool[Array, " pieces"]:
    waiting = _waiting(state, locks)
    has_turn = ~locks.queued | (locks.indices == locks.indices[jnp.argmax(waiting & locks.queued)])
    return locks.first & waiting & has_turn & ~state.glued & (state.opened | ~locks.attached)


def _settled(state: LockState, locks: Locks, length: Int[Array, ""]) -> LockState:
    """Places the first lock that the hypothesis ends with, if there is one."""
    whole = _whole(state, locks)
    end = jnp.argmax(whole)
    own = whole.any() & (locks.indices == locks.indices[end])
    places = jnp.where(
        locks.forms == locks.forms[end], length - 1 - end + jnp.arange(len(whole)), _PASSED_OVER
    )
    return state._replace(places=jnp.where(own, places, state.places))
