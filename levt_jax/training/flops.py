"""Counting a program's arithmetic. XLA's own estimate differs by backend, and misses loops."""

import math
from typing import cast

from jax.core import ShapedArray
from jax.extend.core import Jaxpr, jaxprs_in_params


def matmul_flops(jaxpr: Jaxpr) -> int:
    """The multiplications and additions in its matrix products, over all devices."""
    total = 0
    for equation in jaxpr.eqns:
        if equation.primitive.name == "dot_general":
            (summed, _), _ = equation.params["dimension_numbers"]
            left, _, result = (
                cast(ShapedArray, var.aval).shape for var in (*equation.invars, *equation.outvars)
            )
            total += 2 * math.prod(result) * math.prod(left[axis] for axis in summed)
        elif equation.primitive.name == "unsigned_dot":
            left, _, result = (cast(ShapedArray, var.aval) for var in (*equation.invars, *equation.outvars))
            total += 2 * result.size * left.shape[1]
        repeats = equation.params["length"] if equation.primitive.name == "scan" else 1
        total += repeats * sum(map(matmul_flops, jaxprs_in_params(equation.params)))
    return total
