"""Rhyme with a Levenshtein model: the rhyme word is a term pinned last, with the slot after it closed."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from levt_jax.edits.canvas import PLACEHOLDER, Canvas
from levt_jax.search.edit.policy import Policy
from levt_jax.search.edit.refine import until_done
from levt_jax.search.edit.rounds import begin
from levt_jax.search.edit.rules import Rules
from levt_jax.search.edit.settings import Settings, Tiling
from levt_jax.search.edit.start import Given


def placeholder_costs(
    policy: Policy, source: Int[Array, "batch source"], canvas: Canvas, count: int
) -> Float[Array, "batch count vocab"]:
    """The cost of each piece at the first `count` placeholders of each row."""
    *_, states = policy.read(policy.read_source(source), canvas.tokens, canvas.lengths)
    places = jnp.argsort(canvas.tokens != PLACEHOLDER, axis=1)[:, :count]
    return -jax.nn.log_softmax(policy.word_logits(jnp.take_along_axis(states, places[..., None], axis=1)))


def refine_pinned(
    policy: Policy, source: Int[Array, "batch source"], canvas: Canvas, settings: Settings
) -> Canvas:
    """Edits canvases that end with a term. The end symbol joins that term, so no insertion parts them.

    <s> a b [c d] </s>  ->  <s> a b [c d </s>]
    """
    batch, capacity = canvas.tokens.shape
    rows, end = jnp.arange(batch), canvas.lengths - 1
    canvas = canvas._replace(terms=canvas.terms.at[rows, end].set(canvas.terms[rows, end - 1]))
    given = Given(policy.read_source(source), jnp.zeros((batch, 0), int), jnp.zeros((batch, 0)))
    rules, one_tile = Rules.of(policy, settings), Tiling(((capacity, batch * capacity),), 16, source.size)
    progress = begin(
        canvas, jnp.full(batch, capacity), jnp.full(batch, settings.max_rounds), canvas.lengths > 0
    )
    return until_done(policy, given, progress, rules, one_tile, source.shape[1]).canvas
