"""One step of one sentence's beam: the candidates, and dynamic beam allocation (Post and Vilar 2018)."""

import dataclasses
from dataclasses import dataclass
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Bool, Float, Int

from levt_jax.reductions import top_indices
from levt_jax.search.beam.locks import (
    LockState,
    PieceCounts,
    advance,
    all_met,
    locks_owed,
    pieces_owed,
    steps_needed,
    wanted,
)
from levt_jax.search.terms import Locks
from levt_jax.text.tokenizer import PieceTraits


@jax.tree_util.register_dataclass
@dataclass(frozen=True, kw_only=True)
class BeamSettings:
    """A pytree in which only `beams` is static. Without locks the last four change nothing.

    Attributes:
        n_best: The search goes on while a hypothesis could still be among so many of the best.
        length_penalty: Finished hypotheses are compared by log probability over their length to this power.
        piece_cost, lock_cost: What a candidate is expected to lose, in nats, for each yet to be written.
        bank_penalty: What a candidate loses, in nats, for each better one in its own bank.
        overrun_penalty: What a hypothesis loses, in nats, if the model would end it before its locks.
    """

    beams: int = dataclasses.field(default=4, metadata={"static": True})
    n_best: ArrayLike = 1
    length_penalty: ArrayLike = 1.0
    piece_cost: ArrayLike = 2.0
    lock_cost: ArrayLike = 4.0
    bank_penalty: ArrayLike = 6.0
    overrun_penalty: ArrayLike = 10.0


class Hypothesis(NamedTuple):
    """A beam's entry, less its earlier tokens. An empty entry has a score of minus infinity.

    Attributes:
        score: Its `log_probability`, less any `overrun_penalty`.
        limit: The most tokens that it may have. It always leaves room for the pieces owed.
    """

    token: Int[Array, ""]
    score: Float[Array, ""]
    log_probability: Float[Array, ""]
    limit: Int[Array, ""]
    lock_state: LockState


def candidates(
    parent: Hypothesis,
    logits: Float[Array, " vocab"],
    position: Int[Array, ""],
    locks: Locks,
    counts: PieceCounts,
    traits: PieceTraits,
    end: Int[Array, ""],
    settings: BeamSettings,
) -> Hypothesis:
    """The end symbol, the likeliest pieces, and the likeliest that are owed. At least one is possible."""
    needed, met = steps_needed(parent.lock_state, locks, counts), all_met(parent.lock_state, locks)
    out_of_room = position + needed >= parent.limit
    barred = traits.barred | (traits.joins_right & out_of_room)
    likely = top_indices(jnp.where(barred, -jnp.inf, logits), settings.beams)
    due = jnp.where(wanted(parent.lock_state, position, locks), logits[locks.tokens], -jnp.inf)
    due, pieces = jax.lax.top_k(due, min(settings.beams, len(due)))
    tokens = jnp.concatenate([end[None], likely, jnp.where(due > -jnp.inf, locks.tokens[pieces], end)])

    # A model that is made to go on past its end starts again or rambles. It may only write its locks.
    overruns = (logits[end] > logits[likely[0]]) & ~met & ~out_of_room & ~parent.lock_state.glued
    limit = jnp.where(overruns, position + needed, parent.limit)

    def child(token: Int[Array, ""]) -> tuple[LockState, Bool[Array, ""]]:
        lock_state, clean = advance(parent.lock_state, token, position, locks, traits)
        in_time = position + steps_needed(lock_state, locks, counts) < limit
        return lock_state, jnp.where(token == end, met, clean & in_time)

    lock_states, possible = jax.vmap(child)(tokens)
    repeated = jnp.tril(tokens[:, None] == tokens, -1).any(axis=1)
    gains = logits[tokens] - jax.nn.logsumexp(logits)
    scores = jnp.where(
        possible & ~repeated, parent.score + gains - overruns * settings.overrun_penalty, -jnp.inf
    )
    limits = jnp.broadcast_to(limit, tokens.shape)
    return Hypothesis(tokens, scores, parent.log_probability + gains, limits, lock_states)


def allocate(
    pool: Hypothesis, locks: Locks, counts: PieceCounts, settings: BeamSettings
) -> Int[Array, " beams"]:
    """The candidates that make the next beam.

    A bank is the candidates that owe the same number of pieces. Post and Vilar give each an equal share,
    which spends most of a small beam on terms forced in at absurd places. Here the banks bid for the beam,
    and equal shares are the limit of high `bank_penalty`.
    """
    pieces, unmet = jax.vmap(lambda one: (pieces_owed(one, locks, counts), locks_owed(one, locks)))(
        pool.lock_state
    )
    worth = pool.score - settings.piece_cost * pieces - settings.lock_cost * unmet
    order = jnp.lexsort((-worth, pieces))
    banks, index = pieces[order], jnp.arange(len(order))
    ranks = index - jax.lax.cummax(jnp.where(banks != jnp.roll(banks, 1), index, 0))
    return order[jax.lax.top_k(worth[order] - settings.bank_penalty * ranks, settings.beams)[1]]
