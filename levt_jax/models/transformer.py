"""The encoder and decoder stacks. They work on vectors; a model adds embeddings and heads."""

from collections.abc import Sequence
from typing import NamedTuple

import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Bool, Int

from levt_jax.config import ModelConfig
from levt_jax.models.layers import Context, Initializer, Layer, Norm, Positions, States
from levt_jax.models.numerics import Dropout


class Memory(NamedTuple):
    """An encoded source: each decoder layer's keys and values, computed once a sentence."""

    contexts: tuple[Context, ...]
    visible: Bool[Array, "batch source"]


class Stack(nnx.Module):
    """What the encoder and decoder have in common."""

    def __init__(self, config: ModelConfig, draw: Initializer, *, decoder: bool) -> None:
        kind = config.decoder_positions if decoder else config.encoder_positions
        depth = config.decoder_layers if decoder else config.encoder_layers
        self.positions = Positions(config, kind, draw)
        self.countdown = Positions(config, "learned", draw) if config.length_hints else None
        self.input_norm = Norm(config) if config.embedding_norm else None
        self.layers = nnx.List([Layer(config, draw, decoder=decoder) for _ in range(depth)])
        self.output_norm = Norm(config) if self.layers[0].norm_first else None

    def _enter(
        self, x: States, lengths: Int[Array, " batch"], dropout: Dropout
    ) -> tuple[States, Bool[Array, "batch length"]]:
        positions = jnp.arange(x.shape[1])
        x = x + self.positions(positions)
        if self.countdown is not None:
            x = x + self.countdown(lengths[:, None] - 1 - positions)
        if self.input_norm is not None:
            x = self.input_norm(x)
        return dropout(x), positions < lengths[:, None]

    def _leave(self, x: States) -> States:
        return x if self.output_norm is None else self.output_norm(x)


class Encoder(Stack):
    def __init__(self, config: ModelConfig, draw: Initializer) -> None:
        super().__init__(config, draw, decoder=False)

    def __call__(self, x: States, lengths: Int[Array, " batch"], dropout: Dropout) -> States:
        x, visible = self._enter(x, lengths, dropout)
        for layer in self.layers:
            x = layer(x, visible, dropout)
        return self._leave(x)


class Decoder(Stack):
    def __init__(self, config: ModelConfig, draw: Initializer) -> None:
        super().__init__(config, draw, decoder=True)
        self.source_length = Positions(config, "learned", draw) if config.length_hints else None

    def remember(self, source: States, visible: Bool[Array, "batch source"]) -> Memory:
        return Memory(tuple(layer.cross.context(source) for layer in self.layers), visible)

    def __call__(
        self,
        x: States,
        lengths: Int[Array, " batch"],
        memory: Memory,
        routes: Sequence[tuple[int, int]],
        dropout: Dropout,
    ) -> list[States]:
        """The states after each range of layers. Ranges with the same start share their work."""
        if self.source_length is not None:
            x = x + self.source_length(memory.visible.sum(axis=1))[:, None]
        x, visible = self._enter(x, lengths, dropout)
        after = {(start, start): x for start, _ in routes}
        for start, stop in routes:
            for index in range(start, stop):
                if (start, index + 1) not in after:
                    source = (memory.contexts[index], memory.visible)
                    after[start, index + 1] = self.layers[index](after[start, index], visible, dropout, source)
        return [self._leave(after[route]) for route in routes]
