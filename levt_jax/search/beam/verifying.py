"""Greedy search that reads a draft: one pass confirms as many of its pieces as the model would write itself.

    written   ▁Die ▁Pump                       the pass reads the newest piece and the draft's next ones,
    draft     ▁Eine ▁Pump e ▁ist ▁kaputt       keeps those that it agrees with, and adds its own:
    result    ▁Die ▁Pump e ▁ist ▁defekt        three pieces for one pass.

A draft changes the number of passes and nothing else. Each piece is chosen by `Greedy`, as without one.
"""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int, PyTree

from levt_jax.search.beam.columns import Columns
from levt_jax.search.beam.greedy import Greedy
from levt_jax.search.beam.loop import Finished, Found, Predictor
from levt_jax.search.beam.search import most_steps
from levt_jax.search.terms import Locks, TermArrays

_RECENT = 3
"""The place in the draft is found by so many of the newest pieces."""

_DISTANCE_COST = 0.1
"""In matching pieces, for each place between a match and where the text is expected to be in the draft."""


class _Row(NamedTuple):
    """One sentence's search.

    Attributes:
        recent: Its newest pieces, the very newest first.
        place: Where the newest would stand in the draft, if the text had followed that since the last match.
    """

    search: PyTree
    written: Finished
    position: Int[Array, "*batch"]
    recent: Int[Array, "*batch recent"]
    place: Int[Array, "*batch"]
    running: Bool[Array, "*batch"]


def verify(
    model: Predictor,
    memory: PyTree,
    source: Int[Array, "batch source"],
    terms: TermArrays,
    drafts: Int[Array, "batch draft"],
    window: int,
) -> Found:
    """What `search` finds with `Greedy`, in passes that each read `window` pieces a row.

    Args:
        memory: The model's own, of these sources.
        drafts: Any pieces, from the begin symbol on. Negative numbers are padding.
    """
    source, symbols, traits, greedy = jnp.asarray(source), model.symbols, model.piece_traits, Greedy()
    shortlist = None if model.shortlist is None else jnp.asarray(model.shortlist)
    lengths = (source != symbols.pad).sum(axis=1)
    capacity = most_steps(source.shape[1] + model.allowance, 0)
    columns = jax.vmap(functools.partial(Columns.of, shortlist, traits, symbols, len(traits.barred)))(
        source, Locks.of(terms, traits)
    )

    def begin(columns: Columns, length: Int[Array, ""]) -> _Row:
        search, zero = greedy.begin(columns, length + model.allowance, jnp.array(0), capacity), jnp.array(0)
        recent = jnp.full(_RECENT, symbols.begin, int)
        return _Row(search, Finished.none(1, capacity), zero, recent, zero, length > 0)

    def accept(
        row: _Row, columns: Columns, read: Int[Array, " window"], logits: Float[Array, "window columns"]
    ) -> _Row:
        """Writes on for as long as the pass has read the very pieces that were written."""
        start = row.position

        def is_confirmed(row: _Row) -> Bool[Array, ""]:
            offset = row.position - start
            return row.running & (offset < window) & (read[offset] == row.recent[0])

        def write(row: _Row) -> _Row:
            search, step = greedy.extend(
                row.search, columns, row.position, logits[row.position - start][None]
            )
            recent = jnp.append(columns.pieces(shortlist, step.newest), row.recent[:-1])
            return _Row(search, step.best, row.position + 1, recent, row.place + 1, step.running)

        return jax.lax.while_loop(is_confirmed, write, row)

    def one_pass(state: tuple[_Row, PyTree, Array]) -> tuple[_Row, PyTree, Array]:
        rows, cache, passes = state
        places = jax.vmap(_place_in)(drafts, rows.recent, rows.place)
        ahead = jnp.take_along_axis(drafts, places[:, None] + jnp.arange(1, window), axis=1, mode="clip")
        read = jnp.hstack([rows.recent[:, :1], jnp.where(ahead < 0, symbols.end, ahead)])
        positions = rows.position[:, None] + jnp.arange(window)
        states, cache = model.decode(memory, cache.rewound(rows.position), read, positions, None)
        logits = jax.vmap(Columns.logits)(
            columns, model.listed_logits(states), model.piece_logits(states, columns.own)
        )
        accepted = jax.vmap(accept)(rows._replace(place=places), columns, read, logits)
        return accepted, cache, passes + rows.running

    first = jax.vmap(begin)(columns, lengths), model.empty_cache(len(source), capacity + window), 0 * lengths
    rows, _, passes = jax.lax.while_loop(lambda state: state[0].running.any(), one_pass, first)
    tokens = jax.vmap(Columns.pieces, (0, None, 0))(columns, shortlist, rows.written.tokens)
    return Found(rows.written._replace(tokens=tokens), passes, overflow=jnp.zeros(len(source), bool))


def _place_in(
    draft: Int[Array, " draft"], recent: Int[Array, " recent"], expected: Int[Array, ""]
) -> Int[Array, ""]:
    """Where the most of the newest pieces stand in the draft, near the `expected` place if possible."""
    same = jnp.stack([jnp.roll(draft, back) == piece for back, piece in enumerate(recent)])
    matching = jnp.cumprod(same, axis=0).sum(axis=0)
    nearness = -_DISTANCE_COST * jnp.abs(jnp.arange(len(draft)) - expected)
    return jnp.where(
        matching.any(), jnp.where(matching > 0, matching + nearness, -jnp.inf).argmax(), expected
    )
