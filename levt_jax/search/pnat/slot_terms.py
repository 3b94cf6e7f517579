"""Each lock takes some slots of a candidate, and stands where the position predictor has put those.

    source    He has kicked the ball .         kicked -> getreten, ball -> Leder
    slots     Er hat gekickt den Ball .
    ordered   Er hat den Ball gekickt .
    output    Er hat den [Leder] [getreten] .

Every form of a lock bids for every word of the candidate, and the cheapest bids win. The functions here are
for one candidate. A form is known by the index of its first piece, and `words` is as long as `slots`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Bool, Float, Int

from levt_jax.search.edit.drafting import HALVING_COST
from levt_jax.search.terms import Locks
from levt_jax.text.tokenizer import FREE, PieceTraits

# Costs are in nats.
_DISTANCE_COST = 2.0
"""For each source piece between a slot and the lock's source words."""
_NEXT_WORD_LIMIT = 3.0
"""A following word is replaced too, if the term's next word would cost less than this in its place."""
_WORST, _WORST_WITH_SOURCE = 12.0, 6.0
"""Beyond it, a slot's opinion of a piece is noise, and a lock's source is the better guide."""
_REPLACING_LIMIT = 8.0
"""If a term without a source would cost more than this in a word's place, it goes beside that word."""
_SHARING_COST = 1e4
"""For a word that another lock has won. With more locks than words, some must share."""
_LATER_PIECE = 0.5
"""The weight of a slot's opinion of a piece that is not its form's first."""


class Spelling(NamedTuple):
    """Which pieces of the vocabulary stand in for a protected span, and which go on with a word."""

    stand_in: Bool[Array, " vocab"]
    goes_on: Bool[Array, " vocab"]

    @classmethod
    def of(cls, traits: PieceTraits, hyphens: Sequence[int]) -> "Spelling":
        """A word also goes on across these hyphens, and through the bytes of a rare character."""
        goes_on = traits.joins_left | (traits.barred & ~traits.stand_in)
        return cls(traits.stand_in, goes_on.at[jnp.array(hyphens, int)].set(True))

    def word_starts(self, pieces: Int[Array, " length"]) -> Bool[Array, " length"]:
        return (~self.goes_on[pieces] | self.stand_in[jnp.roll(pieces, 1)]).at[0].set(True)


class LockSources(NamedTuple):
    """For each piece of the terms, what its lock stands for in the source.

    Attributes:
        start, stop: The source positions. `stop` is 0 for a lock without a source.
        words: The most words that the lock replaces for lying over those positions.
    """

    start: Int[ArrayLike, "*batch pieces"]
    stop: Int[ArrayLike, "*batch pieces"]
    words: Int[ArrayLike, "*batch pieces"]


class Slots(NamedTuple):
    """A candidate, by output position.

    Attributes:
        kept: The position is within the length, and does not repeat the one before.
        under: The source position that its slot was copied from.
        costs: What it would lose by taking each piece of the terms instead of its own.
    """

    pieces: Int[Array, "*batch slots"]
    kept: Bool[Array, "*batch slots"]
    under: Float[Array, "*batch slots"]
    costs: Float[Array, "*batch slots pieces"]


class Seats(NamedTuple):
    """Where everything goes. Locks stand before the free word of the same place, and in their own order.

    Attributes:
        free: For each position, the number of its word, or `FREE` if its piece is not written.
        locked: For each piece of the terms, the number of its form's word, or `FREE` if another form won.
        confidence: For each piece of the terms, how much the slots there like its form, from 0 to 1.
    """

    free: Int[Array, "*batch slots"]
    locked: Int[Array, "*batch pieces"]
    confidence: Float[Array, "*batch pieces"]


def unrepeated(pieces: Int[Array, " slots"], source: Int[Array, " source"]) -> Bool[Array, " slots"]:
    """The pieces to keep. Two slots often write the same, but a source's own repeats are meant: `1 0 0`."""
    meant = ((pieces[:, None] == source[1:]) & (source[1:] == source[:-1])).any(axis=1)
    return ((pieces != jnp.roll(pieces, 1)) | meant).at[0].set(True)


def seated(slots: Slots, locks: Locks, sources: LockSources, spelling: Spelling) -> Seats:
    """Each lock gets one place for one of its forms, whatever the candidate holds."""
    size, order = len(slots.kept), jnp.argsort(~slots.kept)
    pieces, kept, under, costs = (array[order] for array in slots)
    is_start, words = spelling.word_starts(pieces) & kept, jnp.arange(size)
    (edges,) = jnp.nonzero(is_start, size=size + 1, fill_value=kept.sum())
    is_word, starts = words < is_start.sum(), edges[:-1].clip(max=size - 1)

    columns = jnp.arange(len(locks.tokens))
    begins_word = locks.first | spelling.word_starts(locks.tokens)
    form, word_start = (jax.lax.cummax(columns * mark) for mark in (locks.first, begins_word))
    own_word = jnp.cumsum(begins_word) - jnp.cumsum(begins_word)[form]
    laid = _laid_on_words(costs, edges, own_word, columns - word_start)
    weights = jnp.where(locks.first, 1, _LATER_PIECE) * (locks.indices != FREE)

    def by_form(values: Float[Array, "pieces words"]) -> Float[Array, "pieces words"]:
        totals, counts = (
            jax.ops.segment_sum(x, form, len(form)) for x in (values * weights[:, None], weights)
        )
        return totals / jnp.maximum(counts, 1)[:, None]

    start, stop, room = map(jnp.asarray, sources)
    has_source, middle = stop[:, None] > 0, under[starts] + 0.5
    distance = has_source * jnp.maximum(start[:, None] - middle, middle - stop[:, None]).clip(0)
    dislike = by_form(laid.clip(max=jnp.where(has_source, _WORST_WITH_SOURCE, _WORST)))
    bids = jnp.where(locks.first[:, None] & is_word, dislike + _DISTANCE_COST * distance, jnp.inf)
    # A protected span adds to the words, unless the model has written a stand-in for it.
    replaces = ~spelling.stand_in[locks.tokens][:, None] & (has_source | (laid < _REPLACING_LIMIT))
    replaces |= spelling.stand_in[pieces[starts]]

    def award(_: Array, state: tuple[Array, ...]) -> tuple[Array, ...]:
        bids, places, taken, gone = state
        winner, word = jnp.divmod((bids + _SHARING_COST * taken).argmin(), size)
        # It also takes the words that start as its later ones do. Then, until it has as many as its source
        # has, the nearest of those whose slots lie over its source.
        alike = (form == winner) & begins_word & (own_word > 0) & (laid[:, word] < _NEXT_WORD_LIMIT)
        others = (alike[:, None] & (word + own_word[:, None] == words)).any(axis=0)
        spare = is_word & (distance[winner] == 0) & ~others & (words != word)
        nearness = jnp.where(spare, jnp.abs(words - word), size).argsort().argsort()
        others |= spare & (nearness < room[winner] - 1 - others.sum())
        return (
            jnp.where((locks.indices == locks.indices[winner])[:, None], jnp.inf, bids),
            places.at[winner].set(word),
            taken | ((words == word) & replaces[winner, word]),
            gone | others,
        )

    first = (bids, jnp.full(len(form), FREE), jnp.zeros(size, bool), jnp.zeros(size, bool))
    _, places, taken, gone = jax.lax.fori_loop(0, locks.number, award, first)
    confidence = 2 ** (-by_form(laid)[columns, places] / HALVING_COST)
    number = jnp.cumsum(is_start) - 1
    free = jnp.where(kept & ~spelling.stand_in[pieces] & ~(taken | gone)[number], number, FREE)
    locked = jnp.where(locks.indices != FREE, _queued(places, locks.queued)[form], FREE)
    return Seats(free[order.argsort()], locked, confidence[form])


def _laid_on_words(
    costs: Float[Array, "slots pieces"],
    edges: Int[Array, " edges"],
    own_word: Int[Array, " pieces"],
    in_word: Int[Array, " pieces"],
) -> Float[Array, "pieces words"]:
    """What each piece of a form costs, if its first word lies on each word and its later ones on the next."""
    words = own_word[:, None] + jnp.arange(len(costs))
    positions = edges.take(words, mode="clip") + in_word[:, None]
    found = jnp.take_along_axis(costs.T, positions, axis=1, mode="clip")
    fits = positions < edges.take(words + 1, mode="clip")
    return jnp.where(fits, jnp.nan_to_num(found, nan=_WORST).clip(0, _WORST), _WORST)


def _queued(places: Int[Array, " pieces"], queued: Bool[Array, " pieces"]) -> Int[Array, " pieces"]:
    """The locks that must keep their order change places among themselves until they do."""
    queued &= places != FREE
    in_turn = jnp.sort(jnp.where(queued, places, jnp.iinfo(places.dtype).max))
    return jnp.where(queued, in_turn[jnp.cumsum(queued) - 1], places)
