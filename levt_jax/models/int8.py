"""A Transformer's arithmetic in whole numbers, with a scale for each row of weights and of activations.

Rounding to 8 bits turns a difference in a float's last digit into a different word a few layers on. A sum of
floats has such differences, since XLA adds in whichever order suits a batch's shape. So every sum here is of
whole numbers, which is exact in any order, and a sentence's translation cannot depend on its batch.
"""

import math
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import Primitive
from jax.extend.mlir.dialects import stablehlo
from jax.interpreters import mlir
from jaxtyping import Array, Float, Int, Int8

from levt_jax.machine import instruction_sets
from levt_jax.models.numerics import weights_go_left

BYTE = 127

_FINE = 1023
"""The range of queries and attention weights. Float32 still adds their products with bytes exactly."""

TINY = 1e-20


class Quantized(NamedTuple):
    """A matrix of weights.

    Attributes:
        whole: Whole numbers up to 127.
        scales: For each output, what turns those back into its weights.
        totals: For each output, the sum of its whole numbers.
    """

    whole: Int8[Array, "outputs inputs"]
    scales: Float[Array, " outputs"]
    totals: Int[Array, " outputs"]


def quantize(weights: np.ndarray) -> Quantized:
    scales = np.abs(weights).max(axis=1).clip(min=TINY) / BYTE
    whole = np.rint(weights / scales[:, None]).astype(np.int8)
    return Quantized(*jax.device_put((whole, scales, whole.sum(axis=1, dtype=np.int32))))


def rounded(x: Float[Array, "*rows size"], limit: int = BYTE) -> tuple[Array, Float[Array, "*rows 1"]]:
    """Whole numbers up to `limit`, still as floats, and for each row the scale that turns them back."""
    largest = jnp.maximum(jnp.abs(x).max(axis=-1, keepdims=True), TINY)
    return jnp.rint(x * settled(limit / largest)), settled(largest * (1 / limit))


def settled(x: Array) -> Array:
    """Drops the last bit. The compiler can then neither regroup this product nor fuse it with an addition."""
    return jax.lax.reduce_precision(x, exponent_bits=8, mantissa_bits=22)


def project(x: Float[Array, "*batch inputs"], weights: Quantized) -> Float[Array, "*batch outputs"]:
    """`x @ weights.T`. The branches give the same numbers, each the quickest way for its case."""
    rows, steps = rounded(x.reshape(-1, x.shape[-1]))
    if len(rows) <= 2 and _on_cpu():
        sums = _looped(rows.astype(jnp.int8), weights.whole)
    elif has_byte_instructions():
        sums = (
            _unsigned_dot.bind((rows + 128).astype(jnp.uint8), weights.whole, axis=1) - 128 * weights.totals
        )
    elif len(rows) > 8 and weights_go_left(len(rows), weights.whole):
        y = settled(settled(_dot(weights.whole, rows.astype(jnp.int8)) * weights.scales[:, None]) * steps.T)
        return y.T.reshape(*x.shape[:-1], -1)
    else:
        sums = _dot(rows.astype(jnp.int8), weights.whole)
    return settled(settled(sums * weights.scales) * steps).reshape(*x.shape[:-1], -1)


def has_byte_instructions() -> bool:
    """Whether this is a CPU with VNNI. That triples the speed of a product, if one side is unsigned."""
    return _on_cpu() and "avx512_vnni" in instruction_sets()


def byte_product(a: Int8[Array, "rows size"], b: Int8[Array, "_ _"], axis: int) -> Int[Array, "rows _"]:
    """The exact product, summed over the rows of `a` and this `axis` of `b`."""
    if not has_byte_instructions():
        return _dot(a, b, axis)
    # Adding 128 makes `a` unsigned, and a further row of zeros shows what that adds to the result. The
    # padding also keeps XLA from folding a transposition into the product, which is then 30 times slower.
    unsigned = jnp.pad(jax.lax.bitcast_convert_type(a, jnp.uint8), ((0, 1), (0, 0))) ^ 128
    sums = _unsigned_dot.bind(jax.lax.optimization_barrier(unsigned), b, axis=axis)
    return sums[:-1] - sums[-1]


def mean(x: Float[Array, "*rows size"]) -> Float[Array, "*rows 1"]:
    whole, scales = rounded(x, 2**30 // x.shape[-1])
    return settled(settled(_sum(whole) * scales) * (1 / x.shape[-1]))


def inverse_root_mean_square(x: Float[Array, "*rows size"], epsilon: float) -> Float[Array, "*rows 1"]:
    whole, scales = rounded(x, math.isqrt(2**30 // x.shape[-1]))
    squares = settled(_sum(jnp.square(whole)) * settled(jnp.square(scales)))
    return 1 / settled(jnp.sqrt(settled(squares * (1 / x.shape[-1])) + epsilon))


def similarities(
    queries: Float[Array, "*batch length depth"],
    keys: Int8[Array, "*batch context depth"],
    key_scales: Float[Array, "*batch context 1"],
) -> Float[Array, "*batch length context"]:
    """`queries @ keys.mT` for keys from `rounded`."""
    whole, steps = rounded(queries, _FINE)
    if queries.shape[-2] <= 4 and _on_cpu():
        sums = _looped(whole.astype(jnp.int16), keys)
    else:
        sums = jnp.matmul(whole, keys.mT.astype(jnp.float32), precision="highest")
    return settled(settled(sums * key_scales.mT) * steps)


def softmax_average(
    scores: Float[Array, "*batch length context"],
    values: Int8[Array, "*batch context depth"],
    value_scales: Float[Array, "*batch context 1"],
) -> Float[Array, "*batch length depth"]:
    """`softmax(scores) @ values` for values from `rounded`."""
    shares = jnp.rint(jnp.exp(scores - scores.max(axis=-1, keepdims=True)) * 2**16)
    weights, steps = rounded(shares * value_scales.mT, _FINE)
    if scores.shape[-2] <= 8 and _on_cpu():
        # Two bytes for each weight let the values be read as they are stored, in a quarter of the time.
        high = jnp.floor(weights / 128)
        halves = jnp.concatenate([high, weights - 128 * high], axis=-2).astype(jnp.int8)
        high, low = jnp.split(jnp.matmul(halves, values, preferred_element_type=jnp.int32), 2, axis=-2)
        sums = 128 * high + low
    else:
        sums = jnp.matmul(weights, values.astype(jnp.float32), precision="highest")
    return settled(sums * settled(steps / _sum(shares)))


def _sum(whole: Array) -> Array:
    return whole.astype(jnp.int32).sum(axis=-1, keepdims=True).astype(jnp.float32)


def _dot(a: Array, b: Array, axis: int = 1) -> Array:
    return jax.lax.dot_general(a, b, (((1,), (axis,)), ((), ())), preferred_element_type=jnp.int32)


def _lower_unsigned_dot(
    context: mlir.LoweringRuleContext, a: mlir.ir.Value, b: mlir.ir.Value, *, axis: int
) -> list:
    result = mlir.ir.RankedTensorType.get(context.avals_out[0].shape, mlir.ir.IntegerType.get_signless(32))
    return [stablehlo.dot_general(result, a, b, stablehlo.DotDimensionNumbers.get([], [], [1], [axis]))]


_unsigned_dot = Primitive("unsigned_dot")
"""`_dot` of uint8 and int8. `lax.dot_general` would first widen operands of different types to int32."""
_unsigned_dot.def_impl(jax.jit(_unsigned_dot.bind, static_argnames="axis"))
_unsigned_dot.def_abstract_eval(
    lambda a, b, axis: a.update(shape=(a.shape[0], b.shape[1 - axis]), dtype=np.dtype("int32"))
)
mlir.register_lowering(_unsigned_dot, _lower_unsigned_dot)


def _looped(few: Array, many: Array) -> Array:
    """`few @ many.mT` as a plain loop. It reads `many` once, where a matrix kernel would first repack it."""

    def products() -> Array:
        # Reading four parts of a weight matrix in step keeps more requests to memory under way.
        parts = jnp.split(many.astype(jnp.int32), math.gcd(4, len(many)) if many.ndim == 2 else 1)
        terms = [part[..., None, :] * few.astype(jnp.int32)[..., None, :, :] for part in parts]
        sums = jax.lax.reduce(terms, [0] * len(terms), lambda a, b: jax.tree.map(jnp.add, a, b), [many.ndim])
        return jnp.concatenate(sums).mT

    # Nothing but a conditional keeps XLA from computing `few` anew for each row of `many`.
    return jax.lax.cond(few.any(), products, lambda: jnp.zeros((*few.shape[:-1], many.shape[-2]), jnp.int32))


def _on_cpu() -> bool:
    return jax.default_backend() == "cpu"
