"""The layers of a Transformer, in the variants that `ModelConfig` chooses between."""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Float

from levt_jax.config import ModelConfig
from levt_jax.models import int8, int8_training
from levt_jax.models.numerics import Dropout, project, similarities, softmax_average

States = Float[Array, "batch length width"]
Bias = Float[Array, "#batch #heads #length context"]

_ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "relu": jax.nn.relu,
    "gelu": functools.partial(jax.nn.gelu, approximate=False),
    "gelu_tanh": jax.nn.gelu,
    "silu": jax.nn.silu,
}


class Initializer:
    """Draws first weights on the host, where it takes no compilation. Without a seed they are zero."""

    def __init__(self, seed: int | None) -> None:
        self._random = None if seed is None else np.random.default_rng(seed)

    def __call__(self, *shape: int, scale: float) -> nnx.Param:
        if self._random is None:
            return nnx.Param(np.zeros(shape, np.float32))
        return nnx.Param(self._random.standard_normal(shape, np.float32) * np.float32(scale))


class Linear(nnx.Module):
    """`x @ kernel.T + bias`.

    Attributes:
        scales, totals: Only in a model that was prepared for decoding in int8. See `int8.Quantized`.
        rounds_to_int8: Set while it is trained in int8.
    """

    rounds_to_int8 = False
    scales: nnx.Param | None = None
    totals: nnx.Param | None = None

    def __init__(self, inputs: int, outputs: int, bias: bool, draw: Initializer, gain: float = 1.0) -> None:
        self.kernel = draw(outputs, inputs, scale=gain / math.sqrt(inputs))
        self.bias = draw(outputs, scale=0) if bias else None

    def __call__(self, x: Float[Array, "*batch inputs"]) -> Float[Array, "*batch outputs"]:
        if self.scales is None or self.totals is None:
            y = self.project(x, self.kernel[...])
        else:
            y = int8.project(x, int8.Quantized(self.kernel[...], self.scales[...], self.totals[...]))
        return y if self.bias is None else y + self.bias[...]

    def project(self, x: Float[Array, "*batch inputs"], weights: Array) -> Float[Array, "*batch outputs"]:
        """`x @ weights.T` for any float weights, in the arithmetic that this layer uses for its own."""
        if self.rounds_to_int8:
            return int8_training.project(x, weights)
        return project(x, weights.astype(self.kernel.dtype))


class Norm(nnx.Module):
    """LayerNorm or RMSNorm. In a model that was prepared for decoding in int8, its sums are `whole`."""

    whole = False

    def __init__(self, config: ModelConfig) -> None:
        self.centre, self.epsilon = config.norm == "layer", config.norm_epsilon
        self.scale = nnx.Param(np.ones(config.width, np.float32))
        self.bias = nnx.Param(np.zeros(config.width, np.float32)) if config.bias else None

    def __call__(self, x: States) -> States:
        if self.whole:
            x = x - int8.mean(x) if self.centre else x
            x = int8.settled(
                int8.settled(x * int8.inverse_root_mean_square(x, self.epsilon)) * self.scale[...]
            )
        else:
            x = x - x.mean(axis=-1, keepdims=True) if self.centre else x
            x = x * jax.lax.rsqrt(jnp.square(x).mean(axis=-1, keepdims=True) + self.epsilon) * self.scale[...]
        return x if self.bias is None else x + self.bias[...]


class Context(NamedTuple):
    """What attention looks at. In int8 both hold whole numbers, with a scale for each position and head."""

    keys: Float[Array, "batch heads context depth"]
    values: Float[Array, "batch heads context depth"]
    key_scales: Float[Array, "batch heads context 1"] | None = None
    value_scales: Float[Array, "batch heads context 1"] | None = None


def by_offset(scores: Float[Array, "*batch length offsets"]) -> Float[Array, "*batch length length"]:
    """Gives each pair of positions the first's score for the second's offset. Far ones share the outermost.

    a b c      b c c
    d e f  ->  d e f
    g h i      g g h
    """
    *_, length, count = scores.shape
    offsets = np.clip(np.arange(length) - np.arange(length)[:, None] + count // 2, 0, count - 1)
    # A gather's gradient is a scatter, which is far slower than this product.
    return jnp.einsum("...qo,qko->...qk", scores, jax.nn.one_hot(offsets, count), precision="highest")


class Attention(nnx.Module):
    """With a `reach`, keys gain an embedding of their offset, clipped to it (Shaw et al. 2018).

    Attributes:
        fused: Only in a model that was prepared for decoding: one matrix in place of the projections that
            read the same states. Those are all three in self-attention, and otherwise `key` and `value`.
    """

    fused: Linear | None = None

    def __init__(self, config: ModelConfig, draw: Initializer, reach: int = 0) -> None:
        self.heads = config.heads
        inner = config.head_width * config.heads if config.head_width else config.width
        self.query = Linear(config.width, inner, config.bias, draw)
        self.key = Linear(config.width, inner, config.bias, draw)
        self.value = Linear(config.width, inner, config.bias, draw)
        self.output = Linear(inner, config.width, config.bias, draw, gain=0.5)
        self.offsets = draw(2 * reach + 1, inner // config.heads, scale=0.3) if reach else None

    def context(self, source: States) -> Context:
        """The keys and values of other states than those that will attend to them."""
        return self._context(*self._projected(source, "key", "value"))

    def __call__(self, x: States, context: Context, bias: Bias) -> States:
        return self._attend(self.query(x), context, bias)

    def to_itself(self, x: States, bias: Bias, with_past: Callable[[Context], Context]) -> States:
        """Self-attention. `with_past` may put earlier positions' keys and values beside those of `x`."""
        queries, keys, values = self._projected(x, "query", "key", "value")
        return self._attend(queries, with_past(self._context(keys, values)), bias)

    def _projected(self, x: States, *names: str) -> list[States]:
        if self.fused is None:
            return [getattr(self, name)(x) for name in names]
        return jnp.split(self.fused(x), len(names), axis=-1)

    def _context(self, keys: States, values: States) -> Context:
        keys, values = self._by_head(keys), self._by_head(values)
        if self.output.scales is None:
            return Context(keys, values)
        (keys, key_scales), (values, value_scales) = int8.rounded(keys), int8.rounded(values)
        return Context(keys.astype(jnp.int8), values.astype(jnp.int8), key_scales, value_scales)

    def _attend(self, queries: States, context: Context, bias: Bias) -> States:
        queries, like = self._by_head(queries), self.output.kernel[...]
        queries = queries / math.sqrt(queries.shape[-1])
        if context.key_scales is None or context.value_scales is None:
            scores = similarities(queries, context.keys, like=like)
            if self.offsets is not None:
                scores += by_offset(project(queries, self.offsets[...]))
            mixed = softmax_average(scores + bias, context.values, like=like)
        else:
            scores = int8.similarities(queries, context.keys, context.key_scales)
            if self.offsets is not None:
                scores += by_offset(int8.similarities(queries, *int8.rounded(self.offsets[...])))
            mixed = int8.softmax_average(scores + bias, context.values, context.value_scales)
        mixed = mixed.swapaxes(1, 2)
        return self.output(mixed.reshape(*mixed.shape[:2], -1))

    def _by_head(self, x: States) -> Float[Array, "batch heads length depth"]:
        return x.reshape(*x.shape[:2], self.heads, -1).swapaxes(1, 2)


class Layer(nnx.Module):
    """Self-attention, attention to the source if it is a decoder's, and a feed-forward block."""

    def __init__(self, config: ModelConfig, draw: Initializer, *, decoder: bool, reach: int = 0) -> None:
        self.norm_first = config.decoder_norm_first if decoder else config.encoder_norm_first
        self.activation, self.remat = config.activation, False
        self.attention, self.attention_norm = Attention(config, draw, reach), Norm(config)
        if decoder:
            self.cross, self.cross_norm = Attention(config, draw), Norm(config)
        self.expand = Linear(config.width, config.feed_forward, config.bias, draw)
        self.gate = Linear(config.width, config.feed_forward, config.bias, draw) if config.gated else None
        self.contract = Linear(config.feed_forward, config.width, config.bias, draw, gain=0.5)
        self.feed_forward_norm = Norm(config)

    def __call__(
        self,
        x: States,
        bias: Bias,
        dropout: Dropout,
        source: tuple[Context, Bias] | None = None,
        with_past: Callable[[Context], Context] = lambda context: context,
    ) -> States:
        """`with_past` lets a cached decoder put earlier positions beside the new ones.

        With `remat` set, a gradient keeps only the layer's inputs, and computes the rest again.
        """

        def residual(x: States, norm: Norm, block: Callable[[States], States]) -> States:
            return x + dropout(block(norm(x))) if self.norm_first else norm(x + dropout(block(x)))

        def blocks(x: States) -> States:
            x = residual(x, self.attention_norm, lambda h: self.attention.to_itself(h, bias, with_past))
            if source is not None:
                x = residual(x, self.cross_norm, lambda h: self.cross(h, *source))
            return residual(x, self.feed_forward_norm, self._feed_forward)

        return jax.checkpoint(blocks)(x) if self.remat else blocks(x)

    def _feed_forward(self, x: States) -> States:
        activation = _ACTIVATIONS[self.activation]
        hidden = (
            activation(self.expand(x)) if self.gate is None else activation(self.gate(x)) * self.expand(x)
        )
        return self.contract(hidden)
