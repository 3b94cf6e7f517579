"""The form that every loss takes."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

Losses = dict[str, Float[Array, ""]]


def cross_entropy(
    logits: Float[Array, "*batch classes"],
    labels: Int[Array, "*batch"],
    counted: Bool[Array, "*batch"],
    smoothing: float = 0.0,
) -> Float[Array, ""]:
    """The mean over the counted positions."""
    chosen = jnp.take_along_axis(logits, labels[..., None], axis=-1, mode="clip")[..., 0]
    losses = jax.nn.logsumexp(logits, axis=-1) - (1 - smoothing) * chosen - smoothing * logits.mean(axis=-1)
    return jnp.where(counted, losses, 0).sum() / jnp.maximum(counted.sum(), 1)
