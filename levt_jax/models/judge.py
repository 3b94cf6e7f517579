"""What the edit heads of a model with a proofreader read, in place of a decoder's states.

The proofreader reads a canvas from left to right and offers a piece of its own for each position. That alone
does not say what to do where the two differ. The judge, a small convolutional network, looks at the
disagreements around each position:

    canvas   ▁Die  ▁Pump  ▁ist  ▁ist    ▁alt
    offered  ▁Die  ▁Pump  e     ▁alt    ▁alt      `e` is missing; the second `▁ist` can go, as `▁alt` follows
"""

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Bool, Float, Int, Shaped

from levt_jax.edits.canvas import Canvas
from levt_jax.edits.certain import Certain
from levt_jax.models.layers import Initializer, Linear, States
from levt_jax.models.transformer import Memory, Transformer
from levt_jax.text.tokenizer import FREE

WIDTH = 64

_CLUES = 29
"""Stored weights depend on the clues' order and definitions, and so on the constants here."""

_GAIN = 3
"""It brings clues that vary little to the size of the others."""

_AHEAD = 5
"""So many of the canvas's tokens, from each position on, are scored in that position."""

_NEAR = 10
"""A piece that stands twice within so many positions may be repeated or misplaced."""

_REACH = 2
"""Each layer reads so many positions on either side."""

_TERM_MARGIN, _SYNONYM_MARGIN = 5.0, 40.0
"""In nats. A piece of a term that is so near the best counts as the proofreader's own choice.

The second is multiplied by the cosine between the locked piece and the offer, and holds if that gives more.
"""

_TIE = 0.01
"""In nats. Two products may give one piece's logit with different rounding."""

_WORST = 30.0
"""A piece that is so many nats behind the best is as good as impossible."""


class Judge(nnx.Module):
    def __init__(self, draw: Initializer) -> None:
        window = 2 * _REACH + 1
        self.first = Linear(window * _CLUES, WIDTH, True, draw)
        self.second = Linear(window * WIDTH, WIDTH, True, draw)

    def __call__(self, clues: Float[Array, "batch length clues"], lengths: Int[Array, " batch"]) -> States:
        real = (jnp.arange(clues.shape[1]) < lengths[:, None])[..., None]

        def convolved(layer: Linear, x: States) -> States:
            window = [_ahead(jnp.where(real, x, 0), by) for by in range(-_REACH, _REACH + 1)]
            return jax.nn.relu(layer(jnp.concatenate(window, axis=-1)))

        x = convolved(self.first, clues)
        return x + convolved(self.second, x)


def compared(
    model: Transformer,
    memory: Memory,
    canvas: Canvas,
    states: States,
    offered: Int[Array, "batch length"],
) -> tuple[Float[Array, "batch length clues"], Certain]:
    """Clues to how the canvas and the proofreader differ. They name no piece, so there is little to learn.

    Args:
        states: The proofreader's, each of which predicts its own position's token.
        offered: The best piece for each position that may be inserted. A stand-in or the end may be better.
    """
    (tokens, terms, lengths), positions = canvas, jnp.arange(states.shape[1])
    distances, real = positions - positions[:, None], positions < lengths[:, None]
    predicted = real & (positions > 0)
    tokens, offered = jnp.where(real, tokens, -1), jnp.where(predicted, offered, -1)

    logits = jnp.where(real[:, None], model.piece_logits(states, tokens), -jnp.inf)
    offer = model.piece_logits(states.reshape(real.size, 1, -1), offered.reshape(-1, 1)).reshape(real.shape)
    in_place = [jnp.where(distances == by, logits, -jnp.inf).max(axis=-1) for by in range(_AHEAD)]
    best = jnp.maximum(offer, logits.max(axis=-1))

    def direction(pieces: Array) -> States:
        vectors = model.embedding[...].take(pieces, axis=0, mode="clip")
        return vectors * jax.lax.rsqrt(jnp.square(vectors).sum(axis=-1, keepdims=True) + 1e-9)

    traits, meanings = model.piece_traits, direction(jnp.maximum(tokens, 0)) * real[..., None]
    # The proofreader's own word for a term must not come to stand beside the term.
    margin = jnp.maximum(_TERM_MARGIN, _SYNONYM_MARGIN * (direction(offered) * meanings).sum(axis=-1))
    stand_in = traits.stand_in.take(tokens, mode="clip")
    yields = predicted & (terms != FREE) & ~stand_in & (in_place[0] > best - margin)
    offered = jnp.where(yields, tokens, offered)
    offer, in_place[0] = (jnp.where(yields, best, logit) for logit in (offer, in_place[0]))

    def stands(piece: Array, among: Array, first: int, last: int) -> Bool[Array, "batch length"]:
        within = (first <= distances) & (distances <= last)
        return ((piece[..., None] == among[:, None]) & within).any(axis=-1)

    doubted = predicted & (in_place[0] < best - _TIE)
    last_doubt = jax.lax.cummax(_ahead(doubted * positions, -1), axis=1)
    found = [
        # How far the offer is behind the best piece, and each of the next tokens if it stood here.
        *(jnp.log1p(jnp.minimum(best - logit, _WORST)) for logit in (offer, *in_place)),
        # The offer is one of those tokens, or is made again.
        *(stands(offered, tokens, by, by) for by in range(_AHEAD)),
        *(stands(offered, offered, by, by) for by in (1, 2)),
        # The token or the offer stands nearby, or the token was offered earlier.
        *(stands(piece, tokens, -_NEAR, -1) for piece in (tokens, offered)),
        *(stands(piece, tokens, 1, _NEAR) for piece in (tokens, offered)),
        stands(tokens, offered, -_NEAR, -1),
        # What kinds of piece they are, and how alike in meaning.
        *(traits.joins_left.take(piece, mode="clip") for piece in (tokens, offered)),
        stand_in,
        *(_GAIN * (direction(offered) * _ahead(meanings, by)).sum(axis=-1) for by in (0, 1)),
        # With no doubt before it, an offer is what the proofreader would write from scratch.
        last_doubt == 0,
        jnp.log1p(positions - last_doubt),
        jnp.log1p(jnp.cumsum(doubted, axis=1)),
        # The canvas's edges, and its length over the source's.
        positions == 1,
        positions == lengths[:, None] - 1,
        _GAIN * (lengths[:, None] / jnp.maximum(memory.visible.sum(axis=1, keepdims=True), 1) - 1),
    ]
    first = doubted & (last_doubt == 0)
    end = jnp.where(positions == lengths[:, None, None] - 1, logits, -jnp.inf).max(axis=-1)
    certain = Certain(
        right=predicted & ~doubted & (last_doubt == 0),
        # After a term the offer may be a makeshift, since no piece may join that.
        missing=first & (offer > best - _TIE) & (jnp.roll(terms, 1, axis=1) == FREE),
        surplus=first & (end == best),
    )
    return jnp.stack([jnp.where(predicted, clue, 0.0) for clue in found], axis=-1), certain


def _ahead(x: Shaped[Array, "batch length *rest"], by: int) -> Shaped[Array, "batch length *rest"]:
    """Each position gets what stands `by` places further on, or zeros if that is beyond the row."""
    return jax.lax.pad(x, jnp.zeros((), x.dtype), [(0, 0, 0), (-by, by, 0), (0, 0, 0)][: x.ndim])
