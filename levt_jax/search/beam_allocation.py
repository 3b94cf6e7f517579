"""One step of one sentence's beam: the candidates, and dynamic beam allocation (Post and Vilar 2018)."""

import dataclasses
from dataclasses import dataclass
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Bool, Float, Int

from levt_jax.search.beam_locks import Locks, Match, Traits, advance, owed, steps_needed, wanted

_BLOCK = 128
_LARGEST_LOGIT = 1e4


@jax.tree_util.register_dataclass
@dataclass(frozen=True, kw_only=True)
class BeamSettings:
    """A pytree in which only `beams` is static. Without locks the last four change nothing.

    Attributes:
        length_penalty: Finished hypotheses are compared by log probability over their length to this power.
        ordered: Terms keep the order in which they are given, as stand-ins always do.
        reward: What a piece of a lock is worth, in nats, when banks compete for the beam.
        crowding: What a candidate loses, in nats, for each better one in its own bank.
        lateness: What a hypothesis loses, in nats, if the model would end it while it still owes pieces.
    """

    beams: int = dataclasses.field(default=4, metadata={"static": True})
    length_penalty: ArrayLike = 1.0
    ordered: ArrayLike = False
    reward: ArrayLike = 2.0
    crowding: ArrayLike = 4.0
    lateness: ArrayLike = 10.0


class Hypothesis(NamedTuple):
    """A beam's entry, less its earlier tokens. An empty entry has a score of minus infinity.

    Attributes:
        limit: The most tokens that it may have. It always leaves room for the pieces owed.
    """

    token: Int[Array, ""]
    score: Float[Array, ""]
    limit: Int[Array, ""]
    match: Match


def candidates(
    parent: Hypothesis,
    logits: Float[Array, " vocab"],
    position: Int[Array, ""],
    locks: Locks,
    traits: Traits,
    end: int,
    settings: BeamSettings,
) -> Hypothesis:
    """The end symbol, the likeliest pieces, and the likeliest that are owed. At least one is possible."""
    logits = jnp.clip(jnp.nan_to_num(logits), -_LARGEST_LOGIT, _LARGEST_LOGIT)
    needed = steps_needed(parent.match, locks)
    barred = traits.barred | (traits.joins_right & (position + needed >= parent.limit))
    likely = top_indices(jnp.where(barred, -jnp.inf, logits), settings.beams)
    due = jnp.where(wanted(parent.match, position, locks), logits[locks.tokens], -jnp.inf)
    due, pieces = jax.lax.top_k(due, min(settings.beams, len(due)))
    tokens = jnp.concatenate([jnp.array([end]), likely, jnp.where(due > -jnp.inf, locks.tokens[pieces], end)])

    # A model that is made to go on past its end starts again or rambles. It may only pay what it owes.
    late = (logits[end] > logits[likely[0]]) & (needed > 0) & (position + needed < parent.limit)
    late &= ~parent.match.glued
    limit = jnp.where(late, position + needed, parent.limit)

    def child(token: Int[Array, ""]) -> tuple[Match, Bool[Array, ""]]:
        match, clean = advance(parent.match, token, position, locks, traits)
        return match, jnp.where(
            token == end, needed == 0, clean & (position + steps_needed(match, locks) < limit)
        )

    matches, possible = jax.vmap(child)(tokens)
    repeated = jnp.tril(tokens[:, None] == tokens, -1).any(axis=1)
    scores = parent.score + logits[tokens] - jax.nn.logsumexp(logits) - late * settings.lateness
    scores = jnp.where(possible & ~repeated, scores, -jnp.inf)
    return Hypothesis(tokens, scores, jnp.broadcast_to(limit, tokens.shape), matches)


def allocate(pool: Hypothesis, locks: Locks, settings: BeamSettings) -> Int[Array, " beams"]:
    """The candidates that make the next beam.

    Post and Vilar give each bank an equal share, which leaves none to some when there are more banks than
    beams, and wastes most of a small beam on terms forced in at absurd places. Here the banks bid for it.
    """
    banks = jax.vmap(owed, (0, None))(pool.match, locks)
    order = jnp.lexsort((-pool.score, banks))
    banks, scores, index = banks[order], pool.score[order], jnp.arange(len(order))
    ranks = index - jax.lax.cummax(jnp.where(banks != jnp.roll(banks, 1), index, 0))
    bids = scores - settings.reward * banks - settings.crowding * ranks
    return order[jax.lax.top_k(bids, settings.beams)[1]]


def top_indices(values: Float[Array, " vocab"], count: int) -> Int[Array, " count"]:
    """Those of `lax.top_k`, which is slow on long rows. The best values lie in the blocks with the best maxima."""
    blocks = jnp.pad(values, (0, -len(values) % _BLOCK), constant_values=-jnp.inf).reshape(-1, _BLOCK)
    _, best = jax.lax.top_k(blocks.max(axis=1), min(count, len(blocks)))
    _, within = jax.lax.top_k(blocks[best].reshape(-1), count)
    return jnp.minimum(best[within // _BLOCK] * _BLOCK + within % _BLOCK, len(values) - 1)
