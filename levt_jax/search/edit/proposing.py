"""One decoder pass over some canvases, and the edits that the model proposes for them."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from levt_jax.edits.canvas import Canvas
from levt_jax.search.edit.choices import likely_counts, likely_words, offered_pieces
from levt_jax.search.edit.policy import Policy
from levt_jax.search.edit.rounds import FILL, Proposals
from levt_jax.search.edit.rules import Rules
from levt_jax.search.edit.start import RowContext

Proposer = Callable[[RowContext, Canvas, Int[Array, " batch"]], Proposals]
"""It takes the rows' contexts, canvases and phases."""


def from_heads(
    policy: Policy, rules: Rules, chunk: int, context: RowContext, canvas: Canvas, phase: Int[Array, " batch"]
) -> Proposals:
    """The paper's three heads. Counts and words are worked out only where a row's phase may use them."""
    deletion, insertion, word = policy.read(context.memory, canvas.tokens, canvas.lengths)
    asked = rules.placeholders(canvas.tokens) & (phase[:, None] == FILL)
    return Proposals(
        delete=_likely_deletions(policy, deletion),
        counts=jax.lax.cond(
            (phase < FILL).any(),
            lambda: likely_counts(policy.insertion_logits(insertion), rules),
            lambda: jnp.zeros(asked.shape, jnp.int32),
        ),
        words=likely_words(policy, word, asked, canvas.terms, context.banned, rules, chunk),
    )


def from_proofreader(
    policy: Policy, rules: Rules, context: RowContext, canvas: Canvas, _phase: Int[Array, " batch"]
) -> Proposals:
    """The proofreader offers a piece for each position, and the edit heads judge where the canvas differs."""
    states = policy.predict(context.memory, canvas.tokens)
    offered = offered_pieces(policy, states, canvas.terms, context.banned, context.own, rules)
    judged, certain = policy.review(context.memory, canvas, states, offered)
    delete, counts = _likely_deletions(policy, judged), likely_counts(policy.insertion_logits(judged), rules)
    return Proposals(*certain.overruling(canvas, delete, counts), offered)


def _likely_deletions(policy: Policy, states: Float[Array, "batch length _"]) -> Bool[Array, "batch length"]:
    keep, drop = jnp.unstack(policy.deletion_logits(states), axis=-1)
    return drop > keep
