"""Which locks a hypothesis has written. Every function here is for one hypothesis of one sentence.

A hypothesis is only its tokens, so a term that the model writes unasked counts as met. Matching walks all the
locks at once, as in a trie, and a lock is placed only when the next token shows that its word has ended:

    locks: [▁Preis] [▁Preis geld]     ▁Preis  geld  er  ▁und  ▁Preis  ▁zu
                                      both    one   -   -     both    [▁Preis] is placed
"""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Bool, Int

from levt_jax.edits.canvas import FREE
from levt_jax.search.terms import Locks
from levt_jax.text.tokenizer import PieceTraits

_UNPLACED, _PASSED_OVER = -1, -2


class PieceCounts(NamedTuple):
    """A way to count the pieces that are owed, when a lock's forms differ in length.

    Attributes:
        owed: At the first piece of each lock, the length that it counts for.
        paid: How much of that is paid once this piece is written.
    """

    owed: Int[Array, " pieces"]
    paid: Int[Array, " pieces"]


class LockLengths(NamedTuple):
    """Hypotheses are compared by each lock's first form. To end in time they must allow for its longest."""

    likely: PieceCounts
    at_most: PieceCounts

    @classmethod
    def of(cls, locks: Locks) -> "LockLengths":
        same_lock = locks.indices[:, None] == locks.indices
        same_form = same_lock & (locks.forms[:, None] == locks.forms)
        to_come = jnp.triu(same_form, 1).sum(axis=1)

        def debts(counted: Bool[Array, " pieces"]) -> PieceCounts:
            length = jnp.where(same_lock & locks.first & counted, to_come + 1, 0).max(axis=1)
            return PieceCounts(jnp.where(locks.first & (locks.forms == 0), length, 0), length - to_come)

        return cls(debts(locks.forms == 0), debts(~locks.attached))


class LockState(NamedTuple):
    """A hypothesis's standing with the locks.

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


def pieces_owed(match: LockState, locks: Locks, debts: PieceCounts) -> Int[Array, ""]:
    """The pieces that are still to be written."""
    paid = jnp.where(match.tips, debts.paid, len(match.tips)).min() * match.tips.any()
    return jnp.where(_waiting(match, locks), debts.owed, 0).sum() - paid


def locks_owed(match: LockState, locks: Locks) -> Int[Array, ""]:
    """The locks that are neither placed nor just written."""
    return (_waiting(match, locks) & locks.first & (locks.forms == 0)).sum() - _whole(match, locks).any()


def all_met(match: LockState, locks: Locks) -> Bool[Array, ""]:
    """Whether the hypothesis could end here."""
    return locks_owed(match, locks) == 0


def steps_needed(match: LockState, locks: Locks, debts: PieceCounts) -> Int[Array, ""]:
    """So many tokens are enough for the hypothesis to meet every lock."""
    pieces = pieces_owed(match, locks, debts)
    return pieces + (match.glued & (match.depth == 0) & (pieces > 0))


def wanted(match: LockState, position: Int[Array, ""], locks: Locks) -> Bool[Array, " pieces"]:
    """The pieces that would each lessen what is owed. Only a free glued token can block them all."""
    at_rest = (match.depth == 0) | _whole(match, locks).any()
    starts = _starts(_settled(match, locks, position), locks) & ~locks.attached  # Those are never forced.
    return _continuations(match, locks) | (starts & at_rest)


def advance(
    match: LockState, token: Int[Array, ""], position: Int[Array, ""], locks: Locks, traits: PieceTraits
) -> tuple[LockState, Bool[Array, ""]]:
    """The match after `token` is written at `position`, and whether that leaves no barred piece free."""
    same = locks.tokens == token
    continued = _continuations(match, locks) & same
    settled = _settled(match, locks, position)
    started = _starts(settled, locks) & same

    continues, starts = continued.any(), started.any()
    places = _whole(match, locks).any() & ~continues & (starts | ~traits.joins_left[token])
    matching, tips = continues | starts, jnp.where(continues, continued, started)
    after = LockState(
        places=jnp.where(places, settled.places, match.places),
        tips=tips,
        depth=jnp.where(continues, match.depth + 1, starts),
        binding=matching & (traits.barred[token] | (continues & match.binding)),
        glued=traits.joins_right[token] & ~(tips & locks.last).any(),
        opened=traits.opens[token],
    )
    return after, (matching | ~traits.barred[token]) & (continues | places | ~match.binding)


def marks(match: LockState, length: Int[Array, ""], locks: Locks, capacity: int) -> Int[Array, " capacity"]:
    """For each token of a hypothesis that ends at `length`, its lock or `FREE`."""
    places = _settled(match, locks, length).places
    places = jnp.where(places < 0, capacity, places)
    return jnp.full(capacity, FREE).at[places].set(locks.indices, mode="drop")


def _waiting(match: LockState, locks: Locks) -> Bool[Array, " pieces"]:
    return (locks.indices != FREE) & (match.places == _UNPLACED)


def _whole(match: LockState, locks: Locks) -> Bool[Array, " pieces"]:
    return match.tips & locks.last


def _continuations(match: LockState, locks: Locks) -> Bool[Array, " pieces"]:
    return jnp.roll(match.tips & ~locks.last, 1)


def _starts(match: LockState, locks: Locks) -> Bool[Array, " pieces"]:
    waiting = _waiting(match, locks)
    has_turn = ~locks.queued | (locks.indices == locks.indices[jnp.argmax(waiting & locks.queued)])
    return locks.first & waiting & has_turn & ~match.glued & (match.opened | ~locks.attached)


def _settled(match: LockState, locks: Locks, length: Int[Array, ""]) -> LockState:
    """Places the first lock that the hypothesis ends with, if there is one."""
    whole = _whole(match, locks)
    end = jnp.argmax(whole)
    own = whole.any() & (locks.indices == locks.indices[end])
    places = jnp.where(
        locks.forms == locks.forms[end], length - 1 - end + jnp.arange(len(whole)), _PASSED_OVER
    )
    return match._replace(places=jnp.where(own, places, match.places))
