"""Matrix products whose precision follows the weights, and cheap dropout."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, PRNGKeyArray

_FEW_ROWS, _WEIGHTS_A_ROW = 192, 1024
"""Up to so many rows of activations, with so many weights for each, the weights are better on the left."""


def _precision(weights: Array) -> jax.lax.Precision | None:
    """Accelerators round float32 operands unless told not to."""
    return jax.lax.Precision.HIGHEST if weights.dtype == jnp.float32 else None


def matmul(a: Array, b: Array, *, like: Array) -> Array:
    """`a @ b` for two activations. An accelerator may round them if the weights `like` are not float32."""
    return jnp.matmul(a, b, precision=_precision(like))


def similarities(
    queries: Float[Array, "*batch length depth"], keys: Float[Array, "*batch context depth"], *, like: Array
) -> Float[Array, "*batch length context"]:
    """`queries @ keys.mT`. As with weights, a CPU wants the keys on the left when the queries are few."""
    if jax.default_backend() == "cpu" and queries.shape[-2] <= 8:
        return _unfused(matmul(keys, queries.mT, like=like)).mT
    return matmul(queries, keys.mT, like=like)


def softmax_average(
    scores: Float[Array, "*batch length context"],
    values: Float[Array, "*batch context depth"],
    *,
    like: Array,
) -> Float[Array, "*batch length depth"]:
    """`softmax(scores) @ values`. Dividing the result instead of the weights saves a pass over them."""
    scores = _unfused(scores)
    weights = _unfused(jnp.exp(scores - jax.lax.stop_gradient(scores.max(axis=-1, keepdims=True))))
    return matmul(weights, values, like=like) * (1 / weights.sum(axis=-1, keepdims=True))


def _unfused(x: Array) -> Array:
    """Keeps XLA from merging the work before this with that after it, which on a CPU can be slower."""
    return jax.lax.optimization_barrier(x) if jax.default_backend() == "cpu" else x


def _dot(a: Array, b: Array, axes: tuple[int, int]) -> Array:
    contraction = (((axes[0],), (axes[1],)), ((), ()))
    return jax.lax.dot_general(a.astype(b.dtype), b, contraction, _precision(b), jnp.float32)


@jax.custom_vjp
def _matmul(x: Array, weights: Array) -> Array:
    """What runs when no gradient is taken."""
    x = x.astype(weights.dtype)
    if weights.dtype == jnp.bfloat16 and len(x) == 1:
        return _matmul(jnp.concatenate([x, x]), weights)[:1]  # One row takes a slower path than two.
    if weights_go_left(len(x), weights):
        return jax.lax.optimization_barrier(_dot(weights, x, (1, 1))).T
    return _dot(x, weights, (1, 1))


def weights_go_left(rows: int, weights: Array) -> bool:
    """XLA's CPU kernel repacks its right operand at every call, so the smaller one should stand there."""
    most = min(_FEW_ROWS, weights.size // _WEIGHTS_A_ROW)
    return jax.default_backend() == "cpu" and 1 < rows <= most


def _forward(x: Array, weights: Array) -> tuple[Array, tuple[Array, Array]]:
    x = x.astype(weights.dtype)
    return _dot(x, weights, (1, 1)), (x, weights)


def _backward(saved: tuple[Array, Array], gradient: Array) -> tuple[Array, Array]:
    # Left to itself, JAX would multiply by the float32 gradient: two of the three products at half speed.
    x, weights = saved
    gradient = gradient.astype(weights.dtype)
    return _dot(gradient, weights, (1, 0)), _sum_of_outer_products(gradient, x).astype(weights.dtype)


def _sum_of_outer_products(a: Array, b: Array) -> Array:
    """`a.T @ b`. XLA's fast CPU kernel needs the left side transposed in memory, so copy the narrower one."""
    if jax.default_backend() != "cpu":
        return _dot(a, b, (0, 0))
    if a.shape[1] > b.shape[1]:
        return jax.lax.optimization_barrier(_sum_of_outer_products(b, a)).T
    return _dot(jax.lax.optimization_barrier(a.T), b, (1, 0))


_matmul.defvjp(_forward, _backward)


def project(
    x: Float[Array, "*batch inputs"], weights: Float[Array, "outputs inputs"]
) -> Float[Array, "*batch outputs"]:
    """`x @ weights.T` with operands in the weights' dtype, accumulated in float32."""
    return _matmul(x.reshape(-1, x.shape[-1]), weights).reshape(*x.shape[:-1], -1)


class Dropout:
    """Drops features, with a fresh mask at each call."""

    def __init__(self, rate: float = 0.0, key: PRNGKeyArray | None = None) -> None:
        self._rate, self._calls = rate, 0
        self._seed = None if key is None or not rate else jax.random.bits(key, dtype=jnp.uint32)

    def __call__(self, x: Float[Array, "*shape"]) -> Float[Array, "*shape"]:
        if self._seed is None:
            return x
        self._calls += 1
        # Threefry would take a tenth of a training step on a CPU. A hash of the index fuses into the product.
        noise = _hash(jax.lax.iota(jnp.uint32, x.size).reshape(x.shape) + _hash(self._seed + self._calls))
        return jnp.where(noise >= jnp.uint32(self._rate * 2**32), x / (1 - self._rate), 0)


def _hash(x: Array) -> Array:
    """The 32-bit finaliser of MurmurHash3."""
    x = (x ^ (x >> 16)) * jnp.uint32(0x85EBCA6B)
    x = (x ^ (x >> 13)) * jnp.uint32(0xC2B2AE35)
    return x ^ (x >> 16)


NO_DROPOUT = Dropout()
