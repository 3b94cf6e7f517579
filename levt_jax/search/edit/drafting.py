"""The first canvas from a draft: read its frames, place the terms in them, and collapse them."""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int, PyTree

from levt_jax.edits.canvas import PADDING, Canvas
from levt_jax.edits.frames import FRAMES_PER_TOKEN, emitted
from levt_jax.search.edit.choices import likely_words
from levt_jax.search.edit.frame_beam import CHOICES, Choices, best_path
from levt_jax.search.edit.placement import Costs, Placement, place
from levt_jax.search.edit.policy import Policy
from levt_jax.search.edit.rules import Rules
from levt_jax.search.rows import in_groups
from levt_jax.search.terms import Locks
from levt_jax.text.tokenizer import FREE, Symbols

# Weights on the costs, chosen on validation data. For a word that it would not write, the model's opinion of
# the later pieces is mostly noise. And a term more often replaces a word, whole, than it adds one.
_LATER_PIECE, _START_ON_BLANK, _CUT_WORD = 0.5, 1.2, 0.3

_OVERRULED = 0.5
"""The least cost of a piece that the n-grams passed over, so that a term stays where the path spells it."""

HALVING_COST = 5.0
"""A term that costs so many nats a piece has a confidence of one half."""


class Frames(NamedTuple):
    """What a draft pass leaves. Costs are nats lost against the frame's best choice.

    Attributes:
        path: Each frame's best choice among the blank and the pieces that may stand free.
    """

    path: Int[Array, "*batch frames"]
    blank_costs: Float[Array, "*batch frames"]
    piece_costs: Float[Array, "*batch frames pieces"]


_Rows = tuple[Frames, Bool[Array, "*batch frames"], Int[Array, "*batch frames"], Locks]
"""Drafts, their real frames, each frame's word, and the locks."""


class Drafted(NamedTuple):
    """Drafts with their terms.

    Attributes:
        fits: The locks fit the frames. If not, the rest of the row means nothing.
        confidence: For each lock, by its index.
    """

    canvas: Canvas
    fits: Bool[Array, "*batch"]
    confidence: Float[Array, "*batch locks"]


def read_frames(
    policy: Policy, memory: PyTree, source: Int[Array, "batch source"], locks: Locks, rules: Rules, chunk: int
) -> Frames:
    """Runs the draft pass."""
    states, blank = policy.draft(memory), policy.symbols.pad
    real = jnp.arange(states.shape[1]) < FRAMES_PER_TOKEN * framed(policy, source)[:, None]
    logits = policy.piece_logits(states, jnp.pad(locks.tokens, ((0, 0), (1, 0)), constant_values=blank))

    def own_logits(words: Int[Array, "batch frames"]) -> Float[Array, "batch frames"]:
        return policy.piece_logits(states.reshape(real.size, 1, -1), words.reshape(-1, 1)).reshape(real.shape)

    if policy.priors is None:
        words = likely_words(policy, states, real, jnp.full(real.shape, FREE), locks.banned, rules, chunk)
        word_logits, blank_logits = own_logits(words), logits[..., 0] - rules.settings.blank_penalty
        best = jnp.maximum(word_logits, blank_logits)
        path, least = jnp.where(real & (word_logits > blank_logits), words, blank), -jnp.inf
    else:
        blank_logits = logits[..., 0]
        choices = _choices(
            policy, states, jnp.hstack([source, locks.tokens]), locks.banned, blank_logits, rules
        )
        search = functools.partial(
            best_path, fluency=policy.priors.fluency, symbols=policy.symbols, settings=rules.settings
        )
        path = jax.vmap(search)(Choices(*choices, real))
        best, least = own_logits(path), _OVERRULED
    losses = jnp.maximum(best[..., None] - logits[..., 1:], least)
    piece_costs = jnp.where(path[..., None] == locks.tokens[:, None], 0, losses)
    blank_costs = jnp.where(real, jnp.maximum(best - blank_logits, 0), 0)
    return Frames(path, blank_costs, piece_costs)


def framed(policy: Policy, source: Int[Array, "batch source"]) -> Int[Array, " batch"]:
    """How many tokens of each source have frames."""
    return (source[:, policy.prompt :] != policy.symbols.pad).sum(axis=1)


def _choices(
    policy: Policy,
    states: Float[Array, "batch frames width"],
    own: Int[Array, "batch own"],
    banned: Int[Array, "batch banned"],
    blank_logits: Float[Array, "batch frames"],
    rules: Rules,
) -> tuple[Int[Array, "batch frames choices"], Float[Array, "batch frames choices"]]:
    """The blank and each frame's best allowed pieces, with their logits."""
    blank = policy.symbols.pad
    pieces, logits = policy.shortlist_logits(states, own)
    barred = (
        rules.traits.barred[pieces] | (pieces == blank) | (pieces[..., None] == banned[:, None]).any(axis=-1)
    )
    logits, best = jax.lax.top_k(jnp.where(barred[:, None], -jnp.inf, logits), CHOICES)
    pieces = jnp.take_along_axis(pieces[:, None], best, axis=-1)
    return jnp.insert(pieces, 0, blank, axis=-1), jnp.concatenate([blank_logits[..., None], logits], axis=-1)


def with_terms(
    frames: Frames,
    lengths: Int[Array, " batch"],
    locks: Locks,
    joins_left: Bool[Array, " vocab"],
    symbols: Symbols,
    capacity: int,
    group: int,
    few_pieces: int | None = None,
) -> Drafted:
    """Each draft with its locks placed, `group` rows at a time. A row may be longer than `capacity`.

    A group whose locks have at most `few_pieces` a row is searched at that width.
    """
    real = jnp.arange(frames.path.shape[1]) < FRAMES_PER_TOKEN * lengths[:, None]
    path = jnp.where(real, frames.path, symbols.pad)
    words, width = _words(path, joins_left, symbols.pad), locks.indices.shape[1]

    def place_row(row: _Rows) -> Placement:
        own, real, words, locks = row
        earlier = jnp.tril(words[:, None] == words, -1)
        before, after = (jnp.where(side, own.blank_costs, 0).sum(axis=1) for side in (earlier, earlier.T))
        weights = jnp.where(
            locks.first, jnp.where(own.path == symbols.pad, _START_ON_BLANK, 1)[:, None], _LATER_PIECE
        )
        pieces = jnp.where(real[:, None], weights * own.piece_costs, jnp.inf)
        return place(Costs(pieces, own.blank_costs, _CUT_WORD * before, _CUT_WORD * after), locks)

    def place_narrowly(rows: _Rows) -> Placement:
        own, real, words, locks = rows
        costs, narrow = jax.tree.map(lambda array: array[..., :few_pieces], (own.piece_costs, locks))
        placement = jax.vmap(place_row)((own._replace(piece_costs=costs), real, words, narrow))
        return jax.tree.map(lambda array: jnp.pad(array, ((0, 0), (0, width - array.shape[1]))), placement)

    def place_group(rows: _Rows) -> Placement:
        if few_pieces is None or few_pieces >= width:
            return jax.vmap(place_row)(rows)
        return jax.lax.cond(rows[-1].pieces.max() <= few_pieces, place_narrowly, jax.vmap(place_row), rows)

    work = locks.number * width + locks.pieces
    placement = in_groups(place_group, (frames, real, words, locks), work, group)
    canvas = jax.vmap(functools.partial(_collapse, symbols, capacity))(path, words, locks, placement)
    pieces = (canvas.terms[:, None] == jnp.arange(width)[:, None]).sum(axis=-1)
    by_piece = jnp.maximum(placement.cost, 0) / (1 + _LATER_PIECE * (pieces - 1))
    confidence = 2 ** (-by_piece / HALVING_COST)
    return Drafted(canvas, jnp.isfinite(placement.cost).all(axis=1), confidence)


def _words(path: Int[Array, "batch frames"], joins_left: Array, blank: int) -> Int[Array, "batch frames"]:
    """Numbers the frames by word. A blank between words is a word of its own.

    ▁ein . ▁Au ▁Au . to . .
    1    2 3   3   3 3  4 5
    """
    goes_on = joins_left[path] | ~emitted(path, blank)
    countdown = jnp.arange(path.shape[1], 0, -1)
    # The lowest bit of the running maximum says whether the next frame with a token continues a word.
    nearest = jax.lax.cummax(jnp.where(path != blank, 2 * countdown + goes_on, 0), axis=1, reverse=True)
    return jnp.cumsum(nearest % 2 == 0, axis=1)


def _collapse(
    symbols: Symbols,
    capacity: int,
    path: Int[Array, " frames"],
    words: Int[Array, " frames"],
    locks: Locks,
    placement: Placement,
) -> Canvas:
    """One row. Each lock stands in place of every word that it touches."""
    used = jnp.arange(len(placement.start)) < locks.number
    touched = (
        used & (words[placement.start] <= words[:, None]) & (words[:, None] <= words[placement.stop - 1])
    )
    free = emitted(path, symbols.pad) & ~touched.any(axis=1)
    chosen = (locks.indices != FREE) & (locks.forms == locks.forms[placement.last_piece][locks.indices])

    # Free tokens and the chosen forms' pieces go in the order of their frames, which is stable within a lock.
    frames = jnp.append(jnp.arange(len(path)), placement.start[locks.indices])
    kept = jnp.append(free, chosen)
    keys = jnp.where(kept, frames * len(frames) + jnp.arange(len(frames)), jnp.iinfo(jnp.int32).max)
    destinations = jnp.where(kept, 1 + (keys[:, None] > keys).sum(axis=1), capacity)
    length = kept.sum() + 2
    tokens = jnp.full(capacity, PADDING).at[destinations].set(jnp.append(path, locks.tokens), mode="drop")
    marks = jnp.append(jnp.full_like(path, FREE), locks.indices)
    return Canvas(
        tokens.at[0].set(symbols.begin).at[length - 1].set(symbols.end, mode="drop"),
        jnp.full(capacity, FREE).at[destinations].set(marks, mode="drop"),
        length,
    )
