"""The best entries of long rows, in the ways that XLA runs quickly on a CPU."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

_BLOCK = 128


def argmax(logits: Float[Array, "*shape"], axis: int = -1) -> Int[Array, "*others"]:
    """`jnp.argmax` as two plain maxima, which a CPU vectorises."""
    last = logits.shape[axis] - 1
    countdown = last - jax.lax.broadcasted_iota(jnp.float32, logits.shape, axis % logits.ndim)
    best = logits == logits.max(axis=axis, keepdims=True)
    return last - jnp.where(best, countdown, 0).max(axis=axis).astype(jnp.int32)


def top_indices(values: Float[Array, " vocab"], count: int) -> Int[Array, " count"]:
    """Those of `lax.top_k`, which is slow on long rows. They lie in the blocks with the highest maxima."""
    whole = len(values) - len(values) % _BLOCK
    if whole <= count * _BLOCK:
        return jax.lax.top_k(values, min(count, len(values)))[1]
    _, blocks = jax.lax.top_k(values[:whole].reshape(-1, _BLOCK).max(axis=1), count)
    indices = jnp.append(blocks[:, None] * _BLOCK + jnp.arange(_BLOCK), jnp.arange(whole, len(values)))
    return indices[jax.lax.top_k(values[indices], count)[1]]
