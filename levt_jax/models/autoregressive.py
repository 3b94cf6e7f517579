"""The autoregressive Transformer: the teacher, the paper's baselines, and imported T5 and Marian models."""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Int

from levt_jax.config import ModelConfig
from levt_jax.models.layers import Context, Initializer, States
from levt_jax.models.numerics import NO_DROPOUT, Dropout
from levt_jax.models.transformer import Memory, Transformer, hiding
from levt_jax.text.tokenizer import Tokenizer

MAX_ALLOWANCE = 8


class Cache(NamedTuple):
    """Each layer's keys and values for the tokens that a row has read: one entry a token, in that order.

    Entries never move. Where a row holds several beams or lines, a mask says which entries are whose past.

    Attributes:
        positions: Where each entry's token stands in its own sentence.
        filled: The entry that the row's next token takes.
    """

    contexts: tuple[Context, ...]
    positions: Int[Array, "batch entries"]
    filled: Int[Array, " batch"]

    def rewound(self, filled: Int[Array, " batch"]) -> "Cache":
        """Keeps only so many entries of each row. With none, the row is free for another sentence."""
        return self._replace(filled=filled)


class AutoregressiveTransformer(Transformer):
    """Scores the next token. Without a `seed` the weights are zero, ready to be loaded."""

    def __init__(self, config: ModelConfig, tokenizer: Tokenizer, seed: int | None = None) -> None:
        super().__init__(config, tokenizer, Initializer(seed))

    @property
    def allowance(self) -> int:
        """For the length limit, a source counts as so many pieces longer.

        `en-de` keeps T5's pieces, which often cut a short sentence's German into over twice its English's.
        """
        return MAX_ALLOWANCE if self.config.inline_terms == "annotate" else 0

    def read_packed(self, source: Int[Array, "batch source"], size: int) -> Memory:
        """`read_source` with no work spent on padding, for rows that have at most `size` tokens in all.

        The sentences go through the encoder end to end, as one row.
        """
        visible = source != self.symbols.pad
        places = jnp.where(visible, jnp.cumsum(visible).reshape(source.shape) - 1, size)
        numbers = jnp.broadcast_to(jnp.arange(len(source))[:, None], source.shape)
        packed, sentences = (
            jnp.full(size, fill).at[places].set(values, mode="drop")[None]
            for values, fill in ((source, self.symbols.pad), (numbers, -1))
        )

        contexts = self._contexts(self.encode(packed, sentences=sentences))
        unpacked = jax.tree.map(lambda row: row[0].take(places, axis=1, mode="clip").swapaxes(0, 1), contexts)
        return Memory(unpacked, visible, None)

    def empty_cache(self, batch: int, entries: int) -> Cache:
        one = jax.eval_shape(self.decoder.layers[0].cross.context, jnp.zeros((1, 1, self.config.width)))
        empty = jax.tree.map(lambda x: jnp.zeros((batch, x.shape[1], entries, x.shape[3]), x.dtype), one)
        contexts = (empty,) * self.config.decoder_layers
        return Cache(contexts, jnp.zeros((batch, entries), int), jnp.zeros(batch, int))

    def decode(
        self,
        memory: Memory,
        cache: Cache | None,
        tokens: Int[Array, "batch new"],
        positions: Int[Array, "#batch new"],
        mask: Bool[Array, "#batch new entries"] | None = None,
        dropout: Dropout = NO_DROPOUT,
    ) -> tuple[States, Cache]:
        """Reads any number of tokens a row. Returns the states that predict what follows each, and the cache.

        The tokens may be a whole sentence, the next of one, the newest of each beam, or those of a tree.

        Args:
            cache: It must have room for the tokens. With None, they are all that the row has read.
            mask: The entries that each token attends to. By default its own and all before it.
        """
        new = jnp.arange(tokens.shape[1])
        if cache is None:
            starts, entry_positions = jnp.zeros(1, int), positions
        else:
            starts = cache.filled
            entry_positions = _write(cache.positions, jnp.broadcast_to(positions, tokens.shape), starts)
        if mask is None:
            mask = jnp.arange(entry_positions.shape[1]) <= (starts[:, None] + new)[..., None]
        contexts: list[Context] = []

        def with_past(layer: int, own: Context) -> Context:
            if cache is not None:
                # With a start for each head, XLA writes in place even where there is only one row.
                by_head = jnp.broadcast_to(starts[:, None], own.keys.shape[:2])
                own = jax.tree.map(
                    lambda old, new: jax.vmap(_write)(old, new, by_head), cache.contexts[layer], own
                )
                contexts.append(own)
            return own

        visible = memory.visible if memory.visible.ndim == 3 else memory.visible[:, None]
        x = dropout(self.decoder.enter(self.embedding[...][tokens], positions, None, visible.sum(axis=-1)))
        bias, source_bias = self.decoder.bias(positions, entry_positions, mask), hiding(visible)[:, None]
        for index, (layer, source) in enumerate(zip(self.decoder.layers, memory.contexts, strict=True)):
            x = layer(x, bias, dropout, (source, source_bias), functools.partial(with_past, index))
        return self.decoder.leave(x), Cache(tuple(contexts), entry_positions, starts + len(new))

    def read(
        self, memory: Memory, tokens: Int[Array, "batch length"], dropout: Dropout = NO_DROPOUT
    ) -> States:
        """`decode` for whole sentences: for each token, the state that predicts the next one."""
        return self.decode(memory, None, tokens, jnp.arange(tokens.shape[1])[None], dropout=dropout)[0]


@jax.vmap
def _write(entries: Array, new: Array, start: Int[Array, ""]) -> Array:
    """Each row's new entries go in at its own start."""
    return jax.lax.dynamic_update_slice_in_dim(entries, new, start, axis=0)
