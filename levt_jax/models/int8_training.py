"""A matrix product whose three multiplications in training, one forward and two backward, are all in int8.

The weights stay float32, and are rounded anew at each step. The gradient passes straight through that
rounding, so the model learns to work in the arithmetic in which it will decode.
"""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int8

from levt_jax.models.int8 import BYTE, TINY, byte_product

_Rounded = tuple[Int8[Array, "rows size"], Float[Array, "rows 1"]]
"""Whole numbers, and for each row the scale that turns them back."""


def project(
    x: Float[Array, "*batch inputs"], weights: Float[Array, "outputs inputs"]
) -> Float[Array, "*batch outputs"]:
    """`x @ weights.T`, to about one part in a hundred."""
    return _matmul(x.reshape(-1, x.shape[-1]), weights).reshape(*x.shape[:-1], -1)


@jax.custom_vjp
def _matmul(x: Array, weights: Array) -> Array:
    return _forward(x, weights)[0]


def _forward(x: Array, weights: Array) -> tuple[Array, tuple[_Rounded, _Rounded]]:
    (rows, steps), (whole, scales) = saved = _rounded(x, axis=1), _rounded(weights, axis=1)
    return byte_product(rows, whole, axis=1) * steps * scales.T, saved


def _backward(saved: tuple[_Rounded, _Rounded], gradient: Array) -> tuple[Array, Array]:
    """Bytes are used twice where they can be. Scales that lie along a summed axis move to the other side."""
    (rows, steps), (whole, scales) = saved
    slopes, slope_steps = _rounded(gradient * scales.T, axis=1, dither=True)
    # The weights' gradient sums over tokens. Only its narrower side is rounded again, and transposed.
    if slopes.shape[1] <= rows.shape[1]:
        narrow, units = _rounded(gradient * steps, axis=0, dither=True)
        by_weight = byte_product(narrow.T, rows, axis=0) * units.T
    else:
        narrow, units = _rounded(rows * (steps * slope_steps), axis=0, dither=True)
        by_weight = byte_product(narrow.T, slopes, axis=0).T * units / scales
    return byte_product(slopes, whole, axis=0) * slope_steps, by_weight


_matmul.defvjp(_forward, _backward)


def _rounded(x: Array, axis: int, dither: bool = False) -> tuple[Array, Array]:
    """With `dither`, the rounding is right on average. Most of a softmax's gradient is under half a step."""
    largest = jnp.maximum(jnp.abs(x).max(axis=axis, keepdims=True), TINY)
    whole = jnp.floor(x * (BYTE / largest) + (_even_noise(*x.shape) if dither else 0.5))
    return jax.lax.optimization_barrier(jnp.clip(whole, -BYTE, BYTE).astype(jnp.int8)), largest / BYTE


def _even_noise(rows: int, columns: int) -> Float[Array, "rows columns"]:
    """Numbers from 0 to 1 that are spread evenly along both axes: Roberts's R2 sequence, in 32 bits."""
    down, across = (jnp.arange(size, dtype=jnp.uint32) for size in (rows, columns))
    phase = down[:, None] * jnp.uint32(0xC13FA9A9) + across * jnp.uint32(0x91E10DA5)
    return (phase >> 8).astype(jnp.int32) * jnp.float32(2**-24)
