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
        piece_debt, lock_debt: What a candidate is expected to pay, in nats, for each that it still owes.
        crowding: What a candidate loses, in nats, for each better one in its own bank.
        lateness: What a hypothesis loses, in nats, if the model would end it while it still owes pieces.
    """

    beams: int = dataclasses.field(default=4, metadata={"static": True})
    n_best: ArrayLike = 1
    length_penalty: ArrayLike = 1.0
    piece_debt: ArrayLike = 2.0
    lock_debt: ArrayLike = 4.0
    crowding: ArrayLike = 6.0
    lateness: ArrayLike = 10.0


class Hypothesis(NamedTuple):
    """A beam's entry, less its earlier tokens. An empty entry has a score of minus infinity.

    Attributes:
        score: Its `log_probability`, less any penalty for lateness.
        limit: The most tokens that it may have. It always leaves room for the pieces owed.
    """

    token: Int[Array, ""]
    score: Float[Array, ""]
    log_probability: Float[Array, ""]
    limit: Int[Array, ""]
    match: LockState


def candidates(
    parent: Hypothesis,
    logits: Float[Array, " vocab"],
    position: Int[Array, ""],
    locks: Locks,
    debts: PieceCounts,
    traits: PieceTraits,
    end: Int[Array, ""],
    settings: BeamSettings,
) -> Hypothesis:
    """The end symbol, the likeliest pieces, and the likeliest that are owed. At least one is possible."""
    needed, met = steps_needed(parent.match, locks, debts), all_met(parent.match, locks)
    hurried = position + needed >= parent.limit
    barred = traits.barred | (traits.joins_right & hurried)
    likely = top_indices(jnp.where(barred, -jnp.inf, logits), settings.beams)
    due = jnp.where(wanted(parent.match, position, locks), logits[locks.tokens], -jnp.inf)
    due, pieces = jax.lax.top_k(due, min(settings.beams, len(due)))
    tokens = jnp.concatenate([end[None], likely, jnp.where(due > -jnp.inf, locks.tokens[pieces], end)])

    # A model that is made to go on past its end starts again or rambles. It may only pay what it owes.
    late = (logits[end] > logits[likely[0]]) & ~met & ~hurried & ~parent.match.glued
    limit = jnp.where(late, position + needed, parent.limit)

    def child(token: Int[Array, ""]) -> tuple[LockState, Bool[Array, ""]]:
        match, clean = advance(parent.match, token, position, locks, traits)
        in_time = position + steps_needed(match, locks, debts) < limit
        return match, jnp.where(token == end, met, clean & in_time)

    matches, possible = jax.vmap(child)(tokens)
    repeated = jnp.tril(tokens[:, None] == tokens, -1).any(axis=1)
    gains = logits[tokens] - jax.nn.logsumexp(logits)
    scores = jnp.where(possible & ~repeated, parent.score + gains - late * settings.lateness, -jnp.inf)
    limits = jnp.broadcast_to(limit, tokens.shape)
    return Hypothesis(tokens, scores, parent.log_probability + gains, limits, matches)


def allocate(
    pool: Hypothesis, locks: Locks, debts: PieceCounts, settings: BeamSettings
) -> Int[Array, " beams"]:
    """The candidates that make the next beam.

    A bank is the candidates that owe the same number of pieces. Post and Vilar give each an equal share,
    which spends most of a small beam on terms forced in at absurd places. Here the banks bid for the beam,
    and equal shares are the limit of high `crowding`.
    """
    pieces, unmet = jax.vmap(lambda one: (pieces_owed(one, locks, debts), locks_owed(one, locks)))(pool.match)
    worth = pool.score - settings.piece_debt * pieces - settings.lock_debt * unmet
    order = jnp.lexsort((-worth, pieces))
    banks, index = pieces[order], jnp.arange(len(order))
    ranks = index - jax.lax.cummax(jnp.where(banks != jnp.roll(banks, 1), index, 0))
    return order[jax.lax.top_k(worth[order] - settings.crowding * ranks, settings.beams)[1]]
