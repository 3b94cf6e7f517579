"""PNAT (Bao et al. 2019): a non-autoregressive Transformer that chooses its words' order, then the words."""

import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float, Int

from levt_jax.config import ModelConfig
from levt_jax.edits.slots import MAX_LENGTH_OFFSET, SlotOrder, arranged, centres, unmoved, within
from levt_jax.models import int8
from levt_jax.models.layers import Bias, Initializer, Layer, Linear, Norm, States
from levt_jax.models.numerics import NO_DROPOUT, Dropout, softmax_average
from levt_jax.models.position_predictors import ParallelPredictor, Pointer
from levt_jax.models.transformer import Memory, Transformer, hiding
from levt_jax.text.tokenizer import Tokenizer

_PREDICTORS: dict[str, type[Pointer | ParallelPredictor]] = {
    "autoregressive": Pointer,
    "parallel": ParallelPredictor,
}

_BRIDGE_TEMPERATURE = 0.3
"""In source positions. Above zero, no two slots are the same copy."""


class PnatTransformer(Transformer):
    """Lengths count pieces, without the two symbols. Without a `seed` the weights are zero, to be loaded."""

    def __init__(self, config: ModelConfig, tokenizer: Tokenizer, seed: int | None = None) -> None:
        draw = Initializer(seed)
        super().__init__(config, tokenizer, draw)
        self.length_head = Linear(config.width, 2 * MAX_LENGTH_OFFSET + 1, True, draw, gain=0.1)
        self.predictor_layers = nnx.List(
            [Layer(config, draw, decoder=True) for _ in range(config.predictor_layers)]
        )
        self.predictor_norm = Norm(config)
        kind = _PREDICTORS.get(config.position_predictor)
        self.predictor = kind(config, draw) if kind else None

    def length_logits(self, memory: Memory) -> Float[Array, "batch offsets"]:
        """For the target's length less the source's, from `-MAX_LENGTH_OFFSET` up."""
        assert memory.states is not None
        total = jnp.where(memory.visible[..., None], memory.states, 0).sum(axis=1)
        return self.length_head(total / jnp.maximum(memory.visible.sum(axis=1, keepdims=True), 1))

    def bridge(self, memory: Memory, lengths: Int[Array, " batch"], capacity: int) -> States:
        """Each slot as a soft copy of the encoder's states around it."""
        assert memory.states is not None
        closeness = -jnp.abs(_source_offsets(memory, lengths, capacity)) / _BRIDGE_TEMPERATURE
        scores = closeness + hiding(memory.visible)[:, None]
        if self.length_head.scales is not None:
            return int8.softmax_average(scores, *int8.rounded(memory.states))
        return softmax_average(scores, memory.states, like=self.length_head.kernel[...])

    def slots(
        self, memory: Memory, lengths: Int[Array, " batch"], capacity: int, dropout: Dropout = NO_DROPOUT
    ) -> States:
        """The bridge's copies, once the predictor's layers have let them share out the source."""
        assert memory.states is not None
        x = dropout(self._placed(self.bridge(memory, lengths, capacity), memory, lengths))
        bias = self._bias(lengths, capacity)
        cross_bias = self.cross_bias(memory, _source_offsets(memory, lengths, capacity))
        for layer in self.predictor_layers:
            x = layer(x, bias, dropout, (layer.cross.context(memory.states), cross_bias))
        return self.predictor_norm(x)

    def order(self, slots: States, lengths: Int[Array, " batch"]) -> SlotOrder:
        """The predicted one. Without a predictor, the slots stay as they are."""
        if self.predictor is None:
            return unmoved(*slots.shape[:2])
        return self.predictor(slots, lengths)

    def read(
        self,
        memory: Memory,
        slots: States,
        lengths: Int[Array, " batch"],
        order: SlotOrder,
        dropout: Dropout = NO_DROPOUT,
    ) -> States:
        """The states for the word head, by output position.

        The slots are moved to their positions first, so the relative position of two is just their offset.
        """
        capacity = order.shape[1]
        x = self._placed(arranged(slots, order), memory, lengths)
        bias = self._bias(lengths, capacity)
        cross_bias = self.cross_bias(memory, arranged(_source_offsets(memory, lengths, capacity), order))
        for layer, context in zip(self.decoder.layers, memory.contexts, strict=True):
            x = layer(x, bias, dropout, (context, cross_bias))
        return self.decoder.leave(x)

    def _placed(self, x: States, memory: Memory, lengths: Int[Array, " batch"]) -> States:
        positions, source_lengths = jnp.arange(x.shape[1]), memory.visible.sum(axis=1, keepdims=True)
        return self.decoder.enter(
            x / self.decoder.embedding_scale, positions, lengths[:, None], source_lengths
        )

    def _bias(self, lengths: Int[Array, " batch"], capacity: int) -> Bias:
        positions = jnp.arange(capacity)
        return self.decoder.bias(positions, positions, within(lengths, capacity)[:, None])


def _source_offsets(
    memory: Memory, lengths: Int[Array, " batch"], capacity: int
) -> Float[Array, "batch slots source"]:
    pieces = memory.visible.sum(axis=1, keepdims=True) - 2
    under = centres(jnp.arange(capacity), pieces, jnp.maximum(lengths, 1)[:, None])
    return jnp.arange(memory.visible.shape[1]) - under[..., None]
