"""The layers of a Transformer, in the variants that `ModelConfig` chooses between."""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Bool, Float, Int

from levt_jax.config import ModelConfig
from levt_jax.models.numerics import Dropout, project

States = Float[Array, "batch length width"]

_EXACT = jax.lax.Precision.HIGHEST
_ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "relu": jax.nn.relu,
    "gelu": functools.partial(jax.nn.gelu, approximate=False),
    "gelu_tanh": jax.nn.gelu,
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
    def __init__(self, inputs: int, outputs: int, bias: bool, draw: Initializer, gain: float = 1.0) -> None:
        self.kernel = draw(outputs, inputs, scale=gain / math.sqrt(inputs))
        self.bias = draw(outputs, scale=0) if bias else None

    def __call__(self, x: Float[Array, "*batch inputs"]) -> Float[Array, "*batch outputs"]:
        y = project(x, self.kernel[...])
        return y if self.bias is None else y + self.bias[...]


class Norm(nnx.Module):
    """LayerNorm or RMSNorm."""

    def __init__(self, config: ModelConfig) -> None:
        self.centre = config.norm == "layer"
        self.scale = nnx.Param(np.ones(config.width, np.float32))
        self.bias = nnx.Param(np.zeros(config.width, np.float32)) if config.bias else None

    def __call__(self, x: States) -> States:
        if self.centre:
            x = x - x.mean(axis=-1, keepdims=True)
        x = x * jax.lax.rsqrt(jnp.square(x).mean(axis=-1, keepdims=True) + 1e-5) * self.scale[...]
        return x if self.bias is None else x + self.bias[...]


class Positions(nnx.Module):
    """A vector for each position. Positions beyond a learned table share its last row."""

    def __init__(self, config: ModelConfig, kind: str, draw: Initializer) -> None:
        self.width = config.width
        self.table = draw(config.max_positions, config.width, scale=0.3) if kind == "learned" else None

    def __call__(self, positions: Int[Array, "*batch"]) -> Float[Array, "*batch width"]:
        if self.table is not None:
            return jnp.take(self.table[...], positions, axis=0, mode="clip")
        # As in fairseq: all sines, then all cosines, and the first position is 2.
        angles = (positions[..., None] + 2) * 10000.0 ** -jnp.linspace(0, 1, self.width // 2)
        return jnp.concatenate([jnp.sin(angles), jnp.cos(angles)], axis=-1)


class Context(NamedTuple):
    """What attention looks at, laid out for its two products."""

    keys: Float[Array, "batch heads depth context"]
    values: Float[Array, "batch heads context depth"]


class Attention(nnx.Module):
    def __init__(self, config: ModelConfig, draw: Initializer) -> None:
        self.heads = config.heads
        self.query = Linear(config.width, config.width, config.bias, draw)
        self.key = Linear(config.width, config.width, config.bias, draw)
        self.value = Linear(config.width, config.width, config.bias, draw)
        self.output = Linear(config.width, config.width, config.bias, draw, gain=0.5)

    def context(self, x: States) -> Context:
        return Context(self._by_head(self.key(x)).swapaxes(2, 3), self._by_head(self.value(x)))

    def __call__(self, x: States, context: Context, visible: Bool[Array, "batch context"]) -> States:
        queries = self._by_head(self.query(x))
        scores = jnp.matmul(queries / math.sqrt(queries.shape[-1]), context.keys, precision=_EXACT)
        weights = jax.nn.softmax(scores + jnp.where(visible, 0.0, -1e9)[:, None, None])
        mixed = jnp.matmul(weights, context.values, precision=_EXACT)
        return self.output(mixed.swapaxes(1, 2).reshape(x.shape))

    def _by_head(self, x: States) -> Float[Array, "batch heads length depth"]:
        return x.reshape(*x.shape[:2], self.heads, -1).swapaxes(1, 2)


class Layer(nnx.Module):
    """Self-attention, attention to the source if it is a decoder's, and a feed-forward block."""

    def __init__(self, config: ModelConfig, draw: Initializer, *, decoder: bool) -> None:
        self.norm_first = config.decoder_norm_first if decoder else config.encoder_norm_first
        self.activation = config.activation
        self.attention, self.attention_norm = Attention(config, draw), Norm(config)
        if decoder:
            self.cross, self.cross_norm = Attention(config, draw), Norm(config)
        self.expand = Linear(config.width, config.feed_forward, config.bias, draw)
        self.contract = Linear(config.feed_forward, config.width, config.bias, draw, gain=0.5)
        self.feed_forward_norm = Norm(config)

    def __call__(
        self,
        x: States,
        visible: Bool[Array, "batch length"],
        dropout: Dropout,
        source: tuple[Context, Bool[Array, "batch source"]] | None = None,
    ) -> States:
        def residual(x: States, norm: Norm, block: Callable[[States], States]) -> States:
            return x + dropout(block(norm(x))) if self.norm_first else norm(x + dropout(block(x)))

        activation = _ACTIVATIONS[self.activation]
        x = residual(x, self.attention_norm, lambda h: self.attention(h, self.attention.context(h), visible))
        if source is not None:
            x = residual(x, self.cross_norm, lambda h: self.cross(h, *source))
        return residual(x, self.feed_forward_norm, lambda h: self.contract(activation(self.expand(h))))
