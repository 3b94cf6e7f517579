"""A model's weights in the type and layout in which they are multiplied."""

from collections.abc import Sequence
from typing import TypeVar

import jax
import numpy as np
from flax import nnx
from jaxtyping import Int

from levt_jax.config import Precision
from levt_jax.machine import instruction_sets
from levt_jax.models.int8 import has_byte_instructions, quantize
from levt_jax.models.layers import Attention, Initializer, Layer, Linear, Norm
from levt_jax.models.transformer import Trait, Transformer

AnyModel = TypeVar("AnyModel", bound=Transformer)


def quickest_precision(width: int) -> Precision:
    """For training a model of this width here. Without instructions for it, a CPU imitates bfloat16."""
    if jax.default_backend() != "cpu" or instruction_sets() & {"avx512_bf16", "amx_bf16", "bf16"}:
        return "bfloat16"
    # In narrower layers the rounding costs more than the products save.
    return "int8" if width >= 512 and has_byte_instructions() else "float32"


def for_training(weights: nnx.State, precision: Precision | None) -> nnx.State:
    """Casts the layers' matrices. Embeddings stay, since their gradient is a sum of many small terms."""

    def cast(path: tuple, value: nnx.Variable) -> nnx.Variable:
        return jax.tree.map(lambda x: x.astype(precision), value) if path[-1] == "kernel" else value

    return nnx.map_state(cast, weights) if precision == "bfloat16" else weights


def for_decoding(
    model: AnyModel, precision: Precision, shortlist: Int[np.ndarray, " listed"] | None = None
) -> AnyModel:
    """A copy that computes the same in fewer and narrower products. It cannot be trained or saved.

    Projections that read the same states become one matrix, the output table becomes a layer, and every
    matrix takes the precision. All of that is done on the host, where it takes no compilation.
    """
    model = nnx.clone(model)
    for _, layer in list(nnx.iter_modules(model)):
        if isinstance(layer, Layer):
            _fuse(layer.attention, ("query", "key", "value"))
            if hasattr(layer, "cross"):
                _fuse(layer.cross, ("key", "value"))
    if shortlist is not None:
        model.listed = Trait(shortlist)
    table, bias = model.output_table(), None if model.output_bias is None else model.output_bias[...]
    model.head = _linear(table, bias)

    def head_for(pieces: np.ndarray) -> Linear:
        return _linear(np.asarray(table)[pieces], None if bias is None else np.asarray(bias)[pieces])

    if model.shortlist is not None:
        model.listed_head = head_for(np.asarray(model.shortlist))
    if shortlist is not None and model.config.proofreader_layers:
        model.offer_head = head_for(shortlist)
    # A judge's clues are sums of floats. Rounding them would let a batch's shape change an edit.
    unrounded = {"judge", "deletion_head", "insertion_head"} if model.config.proofreader_layers else set()
    for path, module in nnx.iter_modules(model):
        if isinstance(module, Linear) and precision != "float32" and path[0] not in unrounded:
            _narrow(module, precision)
        if isinstance(module, Norm) and precision == "int8":
            module.whole = True
    return model


def _fuse(attention: Attention, names: Sequence[str]) -> None:
    parts: list[Linear] = [getattr(attention, name) for name in names]
    biases = [part.bias[...] for part in parts if part.bias is not None]
    kernel = np.concatenate([part.kernel[...] for part in parts])
    attention.fused = _linear(kernel, np.concatenate(biases) if biases else None)
    for name in names:
        delattr(attention, name)


def _linear(kernel: np.ndarray | jax.Array, bias: np.ndarray | jax.Array | None) -> Linear:
    linear = Linear(1, 1, bias is not None, Initializer(None))
    linear.kernel = nnx.Param(kernel)
    if bias is not None:
        linear.bias = nnx.Param(bias)
    return linear


def _narrow(linear: Linear, precision: Precision) -> None:
    kernel = np.asarray(linear.kernel[...])
    if precision == "int8":
        linear.kernel, linear.scales, linear.totals = map(nnx.Param, quantize(kernel))
    else:
        linear.kernel = nnx.Param(kernel.astype(precision))
