"""The Levenshtein Transformer (Gu, Wang and Zhao 2019): one decoder under three heads, and a draft."""

import dataclasses
import math

import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from levt_jax.config import KEYS_OF_ONE_FAMILY, ModelConfig
from levt_jax.edits.canvas import PLACEHOLDER, Canvas
from levt_jax.edits.certain import Certain
from levt_jax.edits.frames import FRAMES_PER_TOKEN
from levt_jax.models import judge
from levt_jax.models.layers import Context, Initializer, Linear, States
from levt_jax.models.numerics import NO_DROPOUT, Dropout
from levt_jax.models.priors import Priors
from levt_jax.models.transformer import Memory, Stack, Transformer, hiding
from levt_jax.text.tokenizer import Tokenizer


class LevenshteinTransformer(Transformer):
    """Scores deletions, insertions and words for a canvas. It is the search's `Policy`.

    Without a `seed` the weights are zero, ready to be loaded.

    Attributes:
        proofreader: A second decoder, which reads from left to right as an autoregressive model's does. With
            it, the first only drafts, and the edit heads read the `judge`.
    """

    def __init__(self, config: ModelConfig, tokenizer: Tokenizer, seed: int | None = None) -> None:
        draw, width = Initializer(seed), config.width
        super().__init__(config, tokenizer, draw)
        self.placeholder = draw(width, scale=0.5 / math.sqrt(width))
        read, most = (judge.WIDTH, 1) if self.proofreads else (width, config.max_insertions)
        self.deletion_head = Linear(read, 2, False, draw, gain=0.1)
        self.insertion_head = Linear(2 * read, most + 1, False, draw, gain=0.1)
        self.framing = Linear(width, FRAMES_PER_TOKEN * width, False, draw, 0.5) if config.draft else None
        self.priors = Priors(config, tokenizer.target_size) if config.shortlist else None
        self.proofreader = Stack(_causal(config), draw, decoder=True) if self.proofreads else None
        self.judge = judge.Judge(draw) if self.proofreads else None

    @property
    def proofreads(self) -> bool:
        return self.config.proofreader_layers > 0

    @property
    def drafts(self) -> bool:
        return self.config.draft

    @property
    def shortlist(self) -> Int[Array, " listed"] | None:
        return None if self.priors is None else self.priors.shortlist[...]

    def _contexts(self, states: States) -> tuple[Context, ...]:
        """The source's keys and values for each layer of the decoder, and then of the proofreader."""
        layers = [*self.decoder.layers, *(() if self.proofreader is None else self.proofreader.layers)]
        return tuple(layer.cross.context(states) for layer in layers)

    def draft(self, memory: Memory, dropout: Dropout = NO_DROPOUT) -> Float[Array, "batch frames width"]:
        """One decoder pass over the source's own states, each made into frames. The word head reads it."""
        assert self.framing is not None and memory.states is not None
        frames = self.framing(memory.states).reshape(len(memory.states), -1, self.config.width)
        lengths = FRAMES_PER_TOKEN * memory.visible.sum(axis=1)
        return self._decode(memory, frames / self.decoder.embedding_scale, lengths, dropout)[-1]

    def shortlist_logits(
        self, states: States, own: Int[Array, "batch own"]
    ) -> tuple[Int[Array, "batch pieces"], Float[Array, "batch frames pieces"]]:
        """The shortlist and each row's `own` pieces, and their logits. A piece's later places get -inf."""
        common = jnp.asarray(self.shortlist)
        listed = jnp.zeros(len(self.output_table()), bool).at[common].set(True)
        again = listed[own] | jnp.tril(own[:, :, None] == own[:, None], -1).any(axis=-1)
        logits = (
            self.listed_logits(states),
            jnp.where(again[:, None], -jnp.inf, self.piece_logits(states, own)),
        )
        return jnp.hstack([jnp.tile(common, (len(own), 1)), own]), jnp.concatenate(logits, axis=-1)

    def read(
        self,
        memory: Memory,
        tokens: Int[Array, "batch length"],
        lengths: Int[Array, " batch"],
        dropout: Dropout = NO_DROPOUT,
    ) -> list[States]:
        """One decoder pass: the states for the deletion, insertion and word heads, in that order."""
        words = jnp.take(self.embedding[...], tokens, axis=0, mode="clip")
        x = jnp.where((tokens == PLACEHOLDER)[..., None], self.placeholder[...], words)
        return self._decode(memory, x, lengths, dropout)

    def predict(
        self, memory: Memory, tokens: Int[Array, "batch length"], dropout: Dropout = NO_DROPOUT
    ) -> States:
        """The proofreader's pass: for each position, the state that predicts its token from those before."""
        assert self.proofreader is not None
        stack, positions = self.proofreader, jnp.arange(tokens.shape[1])
        x = jnp.take(self.embedding[...], tokens, axis=0, mode="clip")
        x = dropout(stack.enter(x, positions, None, memory.visible.sum(axis=1, keepdims=True)))
        bias = stack.bias(positions, positions, (positions <= positions[:, None])[None])
        for layer, context in zip(stack.layers, memory.contexts[self.config.decoder_layers :], strict=True):
            x = layer(x, bias, dropout, (context, hiding(memory.visible)[:, None, None]))
        return jnp.roll(stack.leave(x), 1, axis=1)

    def offer_logits(
        self, states: States
    ) -> tuple[Int[Array, " listed"], Float[Array, "batch length listed"]]:
        """A proofreader keeps the shortlist of its start, which never learned the other pieces."""
        if self.listed is None:
            return jnp.arange(len(self.output_table())), self.word_logits(states)
        pieces, head = jnp.asarray(self.listed[...]), self.offer_head
        return pieces, self.logits_of(states, pieces) if head is None else head(states)

    def review(
        self,
        memory: Memory,
        canvas: Canvas,
        states: States,
        offered: Int[Array, "batch length"],
    ) -> tuple[States, Certain]:
        """The states for both edit heads, from the proofreader's and its offers, and what needs no head."""
        clues, certain = judge.compared(self, memory, canvas, states, offered)
        return self.judged(clues, canvas.lengths), certain

    def judged(self, clues: Float[Array, "batch length clues"], lengths: Int[Array, " batch"]) -> States:
        assert self.judge is not None
        return self.judge(clues, lengths)

    def _decode(
        self, memory: Memory, x: States, lengths: Int[Array, " batch"], dropout: Dropout
    ) -> list[States]:
        positions = jnp.arange(x.shape[1])
        x = dropout(
            self.decoder.enter(x, positions, lengths[:, None], memory.visible.sum(axis=1, keepdims=True))
        )
        bias = self.decoder.bias(positions, positions, positions < lengths[:, None, None])
        cross_bias = self.cross_bias(memory, _diagonal_offsets(memory, positions, lengths))

        # Heads whose layers start at the same one share as much of the work as they can.
        after = {(start, start): x for start, _ in self.config.routes}
        for start, stop in self.config.routes:
            for index in range(start, stop):
                if (start, index + 1) not in after:
                    layer, source = self.decoder.layers[index], (memory.contexts[index], cross_bias)
                    after[start, index + 1] = layer(after[start, index], bias, dropout, source)
        return [self.decoder.leave(after[route]) for route in self.config.routes]

    def deletion_logits(self, states: States) -> Float[Array, "batch length 2"]:
        """For each token: keep, delete."""
        return self.deletion_head(states)

    def insertion_logits(self, states: States) -> Float[Array, "batch length counts"]:
        """For the slot after each token: how many placeholders it takes."""
        return self.insertion_head(jnp.concatenate([states, jnp.roll(states, -1, axis=1)], axis=-1))


def _causal(config: ModelConfig) -> ModelConfig:
    """That of the autoregressive model whose decoder the proofreader could be."""
    plain = {key: getattr(ModelConfig, key) for key in KEYS_OF_ONE_FAMILY}
    return dataclasses.replace(
        config, **plain, family="autoregressive", decoder_layers=config.proofreader_layers
    )


def _diagonal_offsets(
    memory: Memory, positions: Int[Array, " length"], lengths: Int[Array, " batch"]
) -> Float[Array, "batch length source"]:
    diagonal = positions * ((memory.visible.sum(axis=1) - 1) / jnp.maximum(lengths - 1, 1))[:, None]
    return jnp.arange(memory.visible.shape[1]) - diagonal[..., None]
