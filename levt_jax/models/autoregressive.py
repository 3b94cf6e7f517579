"""The autoregressive Transformer: the teacher, the paper's baselines, and imported T5 and Marian models."""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from levt_jax.config import ModelConfig
from levt_jax.models.layers import Context, Initializer, States
from levt_jax.models.numerics import NO_DROPOUT, Dropout
from levt_jax.models.transformer import Memory, Transformer, hiding
from levt_jax.text.tokenizer import Tokenizer


class Cache(NamedTuple):
    """The keys and values of all that a sentence's beams have read, in the order that they read it.

    They never move. When beams are reordered only `ancestry` is, which says which entries are whose past.
    """

    contexts: tuple[Context, ...]
    ancestry: Bool[Array, "batch beams entries"]

    def reordered(self, parents: Int[Array, "batch beams"]) -> "Cache":
        return self._replace(ancestry=jnp.take_along_axis(self.ancestry, parents[..., None], axis=1))


class AutoregressiveTransformer(Transformer):
    """Scores the next token. Without a `seed` the weights are zero, ready to be loaded."""

    def __init__(self, config: ModelConfig, tokenizer: Tokenizer, seed: int | None = None) -> None:
        super().__init__(config, tokenizer, Initializer(seed))

    def read(
        self, memory: Memory, tokens: Int[Array, "batch length"], dropout: Dropout = NO_DROPOUT
    ) -> States:
        """For each token, the state that predicts the next one."""
        positions = jnp.arange(tokens.shape[1])
        x = dropout(
            self.decoder.enter(self.embedding[...][tokens], positions, None, memory.visible.sum(axis=1))
        )
        bias = self.decoder.bias(positions, positions, (positions <= positions[:, None])[None])
        for layer, context in zip(self.decoder.layers, memory.contexts, strict=True):
            x = layer(x, bias, dropout, (context, hiding(memory.visible)[:, None, None]))
        return self.decoder.leave(x)

    def empty_cache(self, memory: Memory, beams: int, capacity: int) -> Cache:
        """Room for `capacity` steps."""
        batch, heads, depth, _ = memory.contexts[0].keys.shape
        entries = capacity * beams
        empty = Context(jnp.zeros((batch, heads, depth, entries)), jnp.zeros((batch, heads, entries, depth)))
        return Cache((empty,) * len(memory.contexts), jnp.zeros((batch, beams, entries), bool))

    def next_logits(
        self, memory: Memory, cache: Cache, tokens: Int[Array, "batch beams"], positions: Int[Array, " batch"]
    ) -> tuple[Float[Array, "batch beams vocab"], Cache]:
        """Reads one more token for each beam. At position 0 a row forgets whatever it has read.

        Beams stand where positions do in `read`, so they share their sentence's memory.
        """
        beams = tokens.shape[1]
        entries, starts = jnp.arange(cache.ancestry.shape[-1]), positions * beams
        ahead = entries - starts[:, None, None]
        ancestry = jnp.where(ahead < 0, cache.ancestry, ahead == jnp.arange(beams)[:, None])
        x = self.embedding[...][tokens]
        x = self.decoder.enter(x, positions[:, None], None, memory.visible.sum(axis=1))
        row_bias = jax.vmap(lambda query, visible: self.decoder.bias(query, entries // beams, visible)[0])
        bias = row_bias(positions[:, None], ancestry[:, None])
        write = jax.vmap(jax.lax.dynamic_update_slice_in_dim, (0, 0, 0, None))
        contexts = []

        def with_past(past: Context, new: Context) -> Context:
            keys, values = write(past.keys, new.keys, starts, 2), write(past.values, new.values, starts, 1)
            contexts.append(Context(keys, values))
            return contexts[-1]

        for layer, past, context in zip(self.decoder.layers, cache.contexts, memory.contexts, strict=True):
            source = (context, hiding(memory.visible)[:, None, None])
            x = layer(x, bias, NO_DROPOUT, source, functools.partial(with_past, past))
        return self.word_logits(self.decoder.leave(x)), Cache(tuple(contexts), ancestry)
