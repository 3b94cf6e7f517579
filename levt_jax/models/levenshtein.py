"""The Levenshtein Transformer (Gu, Wang and Zhao 2019): one decoder under three heads."""

import math

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float, Int

from levt_jax.config import ModelConfig, Precision
from levt_jax.edits.canvas import PLACEHOLDER
from levt_jax.models.layers import Initializer, Linear, States
from levt_jax.models.numerics import NO_DROPOUT, Dropout, project
from levt_jax.models.transformer import Decoder, Encoder, Memory
from levt_jax.text.tokenizer import Tokenizer


class Trait(nnx.Variable):
    """A fact about each piece of the vocabulary. It comes from the tokenizer and is not trained."""


class LevenshteinTransformer(nnx.Module):
    """Scores deletions, insertions and words for a canvas. It is the search's `Policy`.

    Without a `seed` the weights are zero, ready to be loaded.
    """

    def __init__(self, config: ModelConfig, tokenizer: Tokenizer, seed: int | None = None) -> None:
        draw, width = Initializer(seed), config.width
        self.config, self.symbols = config, tokenizer.symbols
        self.traits = nnx.Dict({name: Trait(value) for name, value in vars(tokenizer.traits()).items()})

        def table(size: int) -> nnx.Param:
            return draw(size, width, scale=0.5 / math.sqrt(width))

        self.embedding = table(tokenizer.target_size)
        self.source_embedding = None if config.tie_source else table(tokenizer.source_size)
        self.output_embedding = None if config.tie_output else table(tokenizer.target_size)
        self.placeholder = draw(width, scale=0.5 / math.sqrt(width))
        self.encoder, self.decoder = Encoder(config, draw), Decoder(config, draw)
        self.deletion_head = Linear(width, 2, False, draw, gain=0.1)
        self.insertion_head = Linear(2 * width, config.max_insertions + 1, False, draw, gain=0.1)

    def encode(self, source: Int[Array, "batch source"], dropout: Dropout = NO_DROPOUT) -> Memory:
        """Reads sources that are padded on the right."""
        visible = source != self.symbols.pad
        table = self.embedding if self.source_embedding is None else self.source_embedding
        states = self.encoder(self._scaled(table[...][source]), visible.sum(axis=1), dropout)
        return self.decoder.remember(states, visible)

    def read(
        self,
        memory: Memory,
        tokens: Int[Array, "batch length"],
        lengths: Int[Array, " batch"],
        dropout: Dropout = NO_DROPOUT,
    ) -> list[States]:
        """One decoder pass: the states for the deletion, insertion and word heads, in that order."""
        words = jnp.take(self.embedding[...], tokens, axis=0, mode="clip")
        x = self._scaled(jnp.where((tokens == PLACEHOLDER)[..., None], self.placeholder[...], words))
        return self.decoder(x, lengths, memory, self.config.routes, dropout)

    def deletion_logits(self, states: States) -> Float[Array, "batch length 2"]:
        """For each token: keep, delete."""
        return self.deletion_head(states)

    def insertion_logits(self, states: States) -> Float[Array, "batch length counts"]:
        """For the slot after each token: how many placeholders it takes."""
        return self.insertion_head(jnp.concatenate([states, jnp.roll(states, -1, axis=1)], axis=-1))

    def word_logits(self, states: Float[Array, "*batch width"]) -> Float[Array, "*batch vocab"]:
        table = self.embedding if self.output_embedding is None else self.output_embedding
        return project(states, table[...].astype(self.deletion_head.kernel.dtype))

    def _scaled(self, embedded: States) -> States:
        scale = math.sqrt(self.config.width) if self.config.scale_embeddings else 1.0
        return embedded.astype(jnp.float32) * scale


def with_precision(weights: nnx.State, precision: Precision, *, embeddings: bool) -> nnx.State:
    """Casts the matrices, which sets the precision of the products that they take part in.

    Training leaves the embeddings alone, since their gradient is a sum of many small terms.
    """
    endings = ("kernel", "embedding") if embeddings else ("kernel",)
    return nnx.map_state(
        lambda path, value: jax.tree.map(lambda x: x.astype(precision), value)
        if str(path[-1]).endswith(endings)
        else value,
        weights,
    )
