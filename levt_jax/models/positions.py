"""The ways in which a Transformer learns where a token stands."""

import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Float, Int

from levt_jax.config import ModelConfig
from levt_jax.models.layers import Initializer

RELATIVE_BUCKETS = 32
RELATIVE_REACH = 128

_OFFSETS = np.arange(-RELATIVE_REACH, RELATIVE_REACH + 1)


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


class RelativePositions(nnx.Module):
    """T5's learned attention bias: exact for near keys, in logarithmic buckets for far ones."""

    def __init__(self, config: ModelConfig, draw: Initializer, *, causal: bool) -> None:
        self.causal = causal
        self.table = draw(RELATIVE_BUCKETS, config.heads, scale=0.1)

    def __call__(
        self, offsets: Int[Array, "*batch length context"]
    ) -> Float[Array, "*batch heads length context"]:
        """`offsets` is the key's position less the query's."""
        by_offset = self.table[...][_buckets(_OFFSETS, self.causal)]
        return jnp.moveaxis(jnp.take(by_offset.T, offsets + RELATIVE_REACH, axis=1, mode="clip"), 0, -3)


def mirrored(causal: Float[np.ndarray, "buckets heads"]) -> Float[np.ndarray, "buckets heads"]:
    """A causal table as one that sees ahead as it saw behind."""
    table = np.zeros_like(causal)
    buckets, first = np.unique(_buckets(_OFFSETS, causal=False), return_index=True)
    table[buckets] = causal[_buckets(-np.abs(_OFFSETS[first]), causal=True)]
    return table


def _buckets(offsets: np.ndarray, causal: bool) -> np.ndarray:
    count = RELATIVE_BUCKETS if causal else RELATIVE_BUCKETS // 2
    distance, exact = np.maximum(-offsets, 0) if causal else np.abs(offsets), count // 2
    far = np.log2(np.maximum(distance, 1) / exact) / np.log2(RELATIVE_REACH / exact) * (count - exact)
    buckets = np.where(distance < exact, distance, np.minimum(exact + far.astype(int), count - 1))
    return buckets + count * ((offsets > 0) & (not causal))


def locality(
    offsets: Float[Array, "*batch length context"], heads: int, *, neighbours: bool
) -> Float[Array, "*batch heads length context"]:
    """A fixed attention bias towards small offsets, which a model would otherwise take long to discover.

    Of every four heads, two look closely (at the left and the right neighbour if `neighbours`), one loosely
    and one everywhere.
    """
    centres, slopes = ([-1, 1, 0, 0], [1, 1, 0.25, 0]) if neighbours else ([0] * 4, [0.7, 0.35, 0.15, 0])
    centre, slope = (np.resize(np.array(row, np.float32), heads)[:, None, None] for row in (centres, slopes))
    return jnp.abs(offsets[..., None, :, :] - centre) * -slope
