"""The draft head's loss: connectionist temporal classification (Graves et al. 2006)."""

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, Float, Int

from levt_jax.edits.canvas import Canvas, inner
from levt_jax.edits.frames import FRAMES_PER_TOKEN, collapse
from levt_jax.models.levenshtein import LevenshteinTransformer
from levt_jax.models.numerics import Dropout
from levt_jax.models.transformer import Memory
from levt_jax.reductions import argmax

_IMPOSSIBLE = 1e4
"""A higher loss means that the target does not fit the frames."""


def draft_loss(
    model: LevenshteinTransformer,
    memory: Memory,
    source: Int[Array, "batch source"],
    target: Canvas,
    dropout: Dropout,
) -> tuple[Float[Array, ""], Canvas]:
    """The loss for each target token, and the drafts themselves."""
    blank, states = model.symbols.pad, model.draft(memory, dropout)
    real = jnp.repeat(memory.visible, FRAMES_PER_TOKEN, axis=1)
    labels, counted = target.tokens[:, 1:-1], inner(target)[:, 1:-1]
    if model.priors is None:
        logits = model.word_logits(states)
        best = argmax(jax.lax.stop_gradient(logits))
    else:
        pieces, logits = model.shortlist_logits(
            states, jnp.hstack([source, jnp.where(counted, labels, blank)])
        )
        best = jnp.take_along_axis(pieces, argmax(jax.lax.stop_gradient(logits)), axis=1)

    # Optax would copy the whole vocabulary's logits several times. It gets only those of the sentence's own
    # tokens, each named by its first position, and the difference in normalisers is added afterwards.
    own = model.piece_logits(states, jnp.pad(labels, ((0, 0), (1, 0)), constant_values=blank))
    names = 1 + (labels[:, :, None] == labels[:, None]).argmax(axis=-1)
    losses = optax.ctc_loss(own, 1.0 - real, names, 1.0 - counted)
    fits = losses < _IMPOSSIBLE
    losses += jnp.where(real, jax.nn.logsumexp(logits, axis=-1) - jax.nn.logsumexp(own, axis=-1), 0).sum(1)

    path = jnp.where(real, best, blank)
    tokens = jnp.maximum((counted & fits[:, None]).sum(), 1)
    return jnp.where(fits, losses, 0).sum() / tokens, collapse(path, model.symbols)
