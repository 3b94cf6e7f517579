"""The one Transformer: embeddings, an encoder and a decoder. Each model family adds its way of reading it."""

import math
from typing import NamedTuple

import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Bool, Float, Int

from levt_jax.config import ModelConfig
from levt_jax.models.layers import Bias, Context, Initializer, Layer, Linear, Norm, States
from levt_jax.models.numerics import NO_DROPOUT, Dropout, matmul
from levt_jax.models.positions import Positions, RelativePositions, locality
from levt_jax.models.priors import Priors
from levt_jax.text.source_format import factor_count
from levt_jax.text.tokenizer import PieceTraits, Tokenizer

PNAT_REACH = 4
"""The greatest distance that the relative positions of a PNAT decoder tell apart."""


class Trait(nnx.Variable):
    """A fact about each piece of the vocabulary. It comes from the tokenizer and is not trained."""


class Memory(NamedTuple):
    """An encoded source: each decoder layer's keys and values, computed once a sentence.

    Attributes:
        visible: Which positions hold a token. If a row holds several sentences, it has an axis more, and
            says that for each of the decoder's tokens.
        states: The encoder's output, kept only for a model that makes the decoder's input from it.
    """

    contexts: tuple[Context, ...]
    visible: Bool[Array, "batch *length source"]
    states: States | None


def hiding(visible: Bool[Array, "*shape"]) -> Float[Array, "*shape"]:
    """The attention bias that hides keys. It is finite, so that a row of padding gives no NaN."""
    return jnp.where(visible, 0.0, -1e9)


class Stack(nnx.Module):
    """The layers of the encoder or the decoder, and what comes before and after them."""

    def __init__(self, config: ModelConfig, draw: Initializer, *, decoder: bool) -> None:
        kind = config.decoder_positions if decoder else config.encoder_positions
        depth = config.decoder_layers if decoder else config.encoder_layers
        causal = decoder and config.family == "autoregressive"
        reach = PNAT_REACH if decoder and config.family == "pnat" else 0
        self.config, self.locality = config, config.locality + decoder * config.decoder_locality
        self.embedding_scale = math.sqrt(config.width) if config.scale_embeddings else 1.0
        self.positions = Positions(config, kind, draw) if kind != "relative" else None
        self.relative = (
            RelativePositions(config, draw, causal=causal) if kind == "relative" and not reach else None
        )
        self.countdown = Positions(config, "learned", draw) if config.length_hints and not causal else None
        self.source_length = Positions(config, "learned", draw) if config.length_hints and decoder else None
        self.input_norm = Norm(config) if config.embedding_norm and not decoder else None
        self.layers = nnx.List([Layer(config, draw, decoder=decoder, reach=reach) for _ in range(depth)])
        self.output_norm = Norm(config) if self.layers[0].norm_first else None

    def enter(
        self,
        x: States,
        positions: Int[Array, "*#batch length"],
        lengths: Int[Array, "batch #length"] | None,
        source_lengths: Int[Array, "batch #length"],
    ) -> States:
        """Scales embeddings and adds their positions. A causal decoder does not know its `lengths`."""
        x = x.astype(jnp.float32) * self.embedding_scale
        if self.positions is not None:
            x = x + self.positions(positions)
        if self.countdown is not None and lengths is not None:
            x = x + self.countdown(lengths - 1 - positions)
        if self.source_length is not None:
            x = x + self.source_length(source_lengths)
        return x if self.input_norm is None else self.input_norm(x)

    def bias(
        self,
        queries: Int[Array, "*#batch length"],
        keys: Int[Array, "*#batch context"],
        visible: Bool[Array, "#batch #length context"],
    ) -> Bias:
        """For self-attention between these positions."""
        bias, offsets = hiding(visible)[:, None], keys[..., None, :] - queries[..., None]
        if self.relative is not None:
            bias = bias + self.relative(offsets)
        if self.locality:
            bias += self.locality * locality(offsets.astype(jnp.float32), self.config.heads, neighbours=True)
        return bias

    def leave(self, x: States) -> States:
        return x if self.output_norm is None else self.output_norm(x)


class Transformer(nnx.Module):
    """What every family shares.

    Attributes:
        prompt: So many source tokens are for the encoder alone. A draft would waste frames on them.
        priors: Only in a draft model with a shortlist: what it counts from its corpus.
        head, listed_head, offer_head: Only in a model that was prepared for decoding: the output table as a
            layer of its own, and the same for the rows of its shortlist and of its proofreader's.
        listed: Only while it decodes or is trained: the shortlist that its folder has beside the weights.
    """

    head: Linear | None = None
    listed_head: Linear | None = None
    offer_head: Linear | None = None
    listed: nnx.Variable | None = None
    priors: Priors | None = None

    def __init__(self, config: ModelConfig, tokenizer: Tokenizer, draw: Initializer) -> None:
        self.config, self.symbols = config, tokenizer.symbols
        self.prompt = max(0, len(tokenizer.source_prefix) - 1) if config.draft else 0
        self.tag_pair = (tokenizer.stand_ins["open"][0], tokenizer.stand_ins["close"][0])
        self.traits = nnx.Dict({name: Trait(value) for name, value in tokenizer.traits()._asdict().items()})

        def table(size: int) -> nnx.Param:
            return draw(size, config.width, scale=0.5 / math.sqrt(config.width))

        self.embedding = table(tokenizer.target_size)
        self.source_embedding = None if config.tie_source else table(tokenizer.source_size)
        self.output_embedding = None if config.tie_output else table(tokenizer.target_size)
        self.factors = table(factor_count(config.inline_terms)) if config.inline_terms else None
        self.output_bias = draw(tokenizer.target_size, scale=0) if config.output_bias else None
        self.encoder, self.decoder = Stack(config, draw, decoder=False), Stack(config, draw, decoder=True)

    def encode(
        self,
        source: Int[Array, "batch source"],
        dropout: Dropout = NO_DROPOUT,
        priorities: Float[Array, "batch source"] | None = None,
        sentences: Int[Array, "batch source"] | None = None,
    ) -> States:
        """The encoder's output for sources that are padded on the right.

        Args:
            priorities: They multiply the tokens' embeddings.
            sentences: If a row holds several sentences end to end, the number of each token's own.
        """
        table = (self.embedding if self.source_embedding is None else self.source_embedding)[...]
        if self.factors is None:
            x = table[source]
        else:
            x = table[source % len(table)] + self.factors[...][source // len(table)]
        x = x if priorities is None else x * priorities[..., None]
        places, visible = jnp.arange(source.shape[1]), (source != self.symbols.pad)[:, None]
        positions = places
        if sentences is not None:
            together = sentences[:, :, None] == sentences[:, None]
            positions, visible = jnp.tril(together, -1).sum(axis=-1), visible & together
        lengths = visible.sum(axis=-1)
        x = dropout(self.encoder.enter(x, positions, lengths, lengths))
        bias = self.encoder.bias(places, places, visible)
        for layer in self.encoder.layers:
            x = layer(x, bias, dropout)
        return self.encoder.leave(x)

    def read_source(
        self,
        source: Int[Array, "batch source"],
        dropout: Dropout = NO_DROPOUT,
        priorities: Float[Array, "batch source"] | None = None,
    ) -> Memory:
        """Encodes the sources, and makes of that what this model's decoder attends to."""
        return self.memory_of(self.encode(source, dropout, priorities), source)

    def memory_of(self, states: States, source: Int[Array, "batch source"]) -> Memory:
        """From the encoder's output. Models that share an encoder can each make theirs from one pass."""
        unread = min(self.prompt, source.shape[1] - 1)
        states = states[:, unread:]
        kept = states if self.config.draft or self.config.family == "pnat" else None
        return Memory(self._contexts(states), source[:, unread:] != self.symbols.pad, kept)

    def _contexts(self, states: States) -> tuple[Context, ...]:
        return tuple(layer.cross.context(states) for layer in self.decoder.layers)

    def cross_bias(self, memory: Memory, offsets: Float[Array, "batch length source"]) -> Bias:
        """For a decoder that knows how far each source token lies from each of its own positions."""
        bias, strength = hiding(memory.visible)[:, None, None], self.decoder.locality
        return bias + strength * locality(offsets, self.config.heads, neighbours=False) if strength else bias

    def word_logits(self, states: Float[Array, "*batch width"]) -> Float[Array, "*batch vocab"]:
        if self.head is not None:
            return self.head(states)
        logits = self.decoder.layers[0].expand.project(states, self.output_table())
        return logits if self.output_bias is None else logits + self.output_bias[...]

    def piece_logits(
        self, states: States, pieces: Int[Array, "batch pieces"]
    ) -> Float[Array, "batch length pieces"]:
        """Some columns of `word_logits` for each row, without the work for the others."""
        logits = matmul(
            states, self.output_table().take(pieces, axis=0, mode="clip").mT, like=self.output_table()
        )
        if self.output_bias is None:
            return logits
        return logits + self.output_bias[...].take(pieces, mode="clip")[:, None]

    def listed_logits(self, states: States) -> Float[Array, "batch length listed"]:
        """The columns of `word_logits` for the pieces of `shortlist`."""
        if self.listed_head is not None:
            return self.listed_head(states)
        return self.word_logits(states) if self.shortlist is None else self.logits_of(states, self.shortlist)

    def logits_of(self, states: States, pieces: Int[Array, " pieces"]) -> Float[Array, "batch length pieces"]:
        """The same columns of `word_logits` for every row."""
        table = self.output_table().take(pieces, axis=0, mode="clip")
        logits = self.decoder.layers[0].expand.project(states, table)
        return (
            logits if self.output_bias is None else logits + self.output_bias[...].take(pieces, mode="clip")
        )

    @property
    def piece_traits(self) -> PieceTraits:
        return PieceTraits(**{name: jnp.asarray(trait[...]) for name, trait in self.traits.items()})

    @property
    def shortlist(self) -> Int[Array, " listed"] | None:
        """The pieces that any translation may hold, beside its own source's and terms'. None means all."""
        return None if self.listed is None else self.listed[...]

    def output_table(self) -> Float[Array, "vocab width"]:
        return (self.embedding if self.output_embedding is None else self.output_embedding)[...]
