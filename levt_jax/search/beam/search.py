"""Beam search with locks. Every finished hypothesis holds each lock once, whole."""

from dataclasses import dataclass
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from levt_jax.search.beam.allocation import BeamSettings, Hypothesis, allocate, candidates
from levt_jax.search.beam.columns import Columns
from levt_jax.search.beam.locks import LockLengths, LockState, marks
from levt_jax.search.beam.loop import Finished, Step
from levt_jax.search.rows import take_rows
from levt_jax.search.terms import MIN_LIMIT


class _State(NamedTuple):
    lengths: LockLengths
    limit: Int[Array, ""]
    beam: Hypothesis
    tokens: Int[Array, "beams target"]
    best: Finished


def most_steps(source: int, lock_pieces: int) -> int:
    """A capacity that no search overflows, for sources and locks of up to so many pieces."""
    return max(MIN_LIMIT, source + max(source, lock_pieces)) + 1


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class BeamSearch:
    """Beam search for one sentence, as a `Strategy` for `loop.search`."""

    settings: BeamSettings

    @property
    def beams(self) -> int:
        return self.settings.beams

    def begin(
        self, columns: Columns, source_length: Int[Array, ""], seed: Int[Array, ""], capacity: int
    ) -> _State:
        """A beam with one empty hypothesis."""
        lengths, zero = LockLengths.of(columns.locks), jnp.zeros(())
        limit = jnp.maximum(MIN_LIMIT, source_length + jnp.maximum(source_length, lengths.at_most.owed.sum()))
        empty = Hypothesis(columns.end, zero, zero, limit, LockState.empty(columns.locks))
        scores = jnp.where(jnp.arange(self.beams) == 0, zero, -jnp.inf)
        beam = jax.vmap(lambda score: empty._replace(score=score))(scores)
        nothing = Finished.none(self.beams, capacity)
        return _State(lengths, limit, beam, nothing.tokens, nothing)

    def extend(
        self, state: _State, columns: Columns, position: Int[Array, ""], logits: Float[Array, "beams columns"]
    ) -> tuple[_State, Step]:
        (lengths, limit, old, tokens, best), locks, settings = state, columns.locks, self.settings
        children = jax.vmap(
            lambda parent, own: candidates(
                parent, own, position, locks, lengths.at_most, columns.traits, columns.end, settings
            )
        )(old, logits)
        pool = jax.tree.map(lambda x: jax.lax.collapse(x, 0, 2), children)
        chosen = allocate(pool, locks, lengths.likely, settings)
        beam, parents = take_rows(pool, chosen), chosen // children.token.shape[1]

        ended = beam.token == columns.end
        rank = beam.score / (position + 1.0) ** settings.length_penalty
        rivals = Finished(
            tokens=tokens[parents],
            marks=jax.vmap(lambda lock_state: marks(lock_state, position, locks, tokens.shape[1]))(
                old.lock_state
            )[parents],
            length=jnp.full(self.beams, position),
            rank=jnp.where(ended, rank, -jnp.inf),
            log_probability=beam.log_probability,
            at_limit=jnp.full(self.beams, position >= limit),
        )
        best = jax.tree.map(lambda *both: jnp.concatenate(both), best, rivals)
        best = take_rows(best, jax.lax.top_k(best.rank, self.beams)[1])

        # Waiting for a hypothesis that is behind to overtake by sheer length makes beam search run on.
        alive = ~ended & (rank > best.rank[settings.n_best - 1])
        beam = beam._replace(score=jnp.where(alive, beam.score, -jnp.inf))
        state = _State(lengths, limit, beam, rivals.tokens.at[:, position].set(beam.token), best)
        return state, Step(beam.token, parents, best, alive.any())
