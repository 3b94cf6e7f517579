"""The loop that both searches run in: one `lax.while_loop` over fixed shapes, from sources to translations.

This is continuous batching. The batch is a queue of sentences, of which the decoder works on a few. One
whose search ends gives its row to the next, so a long sentence holds up no other and padding costs nothing.
"""

import functools
from typing import NamedTuple, Protocol, TypeVar

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int, PyTree

from levt_jax.search.beam.columns import Columns
from levt_jax.search.rows import put_rows, take_rows
from levt_jax.search.terms import Locks, TermArrays
from levt_jax.text.tokenizer import FREE, PieceTraits, Symbols

State = TypeVar("State")


class Predictor(Protocol):
    """What the searches ask of a model. See `AutoregressiveTransformer`. Rows never affect each other."""

    @property
    def symbols(self) -> Symbols: ...

    @property
    def piece_traits(self) -> PieceTraits: ...

    @property
    def shortlist(self) -> Int[Array, " listed"] | None: ...

    @property
    def allowance(self) -> int: ...

    def read_packed(self, source: Int[Array, "batch source"], size: int) -> PyTree: ...

    def empty_cache(self, batch: int, entries: int) -> PyTree:
        """`cache.rewound(filled)` keeps only so many entries of each row."""

    def decode(
        self,
        memory: PyTree,
        cache: PyTree,
        tokens: Int[Array, "batch new"],
        positions: Int[Array, "batch new"],
        mask: Bool[Array, "batch new entries"] | None,
    ) -> tuple[PyTree, PyTree]: ...

    def listed_logits(self, states: PyTree) -> Float[Array, "batch new listed"]: ...

    def piece_logits(
        self, states: PyTree, pieces: Int[Array, "batch pieces"]
    ) -> Float[Array, "batch new pieces"]: ...


class Finished(NamedTuple):
    """A sentence's best finished hypotheses, best first, without the begin and end symbols.

    Attributes:
        marks: For each token, the index of its lock, or `FREE`.
        rank: What the search compares them by. Minus infinity where there is no hypothesis.
        log_probability: Of the tokens and the end symbol.
        at_limit: It has reached its length limit, so words may be missing.
    """

    tokens: Int[Array, "*batch best target"]
    marks: Int[Array, "*batch best target"]
    length: Int[Array, "*batch best"]
    rank: Float[Array, "*batch best"]
    log_probability: Float[Array, "*batch best"]
    at_limit: Bool[Array, "*batch best"]

    @classmethod
    def none(cls, count: int, capacity: int) -> "Finished":
        tokens, lengths = jnp.zeros((count, capacity), int), jnp.zeros(count, int)
        return cls(
            tokens, tokens + FREE, lengths, jnp.full(count, -jnp.inf, float), jnp.zeros(count), lengths > 0
        )


class Found(NamedTuple):
    """The result for each sentence.

    Attributes:
        passes: Decoder passes until its search ended.
        overflow: The search outgrew its `LoopSizes` and is unfinished. Run it again with a larger one.
    """

    best: Finished
    passes: Int[Array, " batch"]
    overflow: Bool[Array, " batch"]


class Step(NamedTuple):
    """What a search says after each step of one sentence.

    Attributes:
        newest: The column that each hypothesis has just taken.
        parents: The hypothesis of the step before that each extends.
    """

    newest: Int[Array, " beams"]
    parents: Int[Array, " beams"]
    best: Finished
    running: Bool[Array, ""]


class Strategy(Protocol[State]):
    """A search, written for one sentence. It names pieces by their `Columns`."""

    @property
    def beams(self) -> int: ...

    def begin(
        self, columns: Columns, source_length: Int[Array, ""], seed: Int[Array, ""], capacity: int
    ) -> State: ...

    def extend(
        self, state: State, columns: Columns, position: Int[Array, ""], logits: Float[Array, "beams columns"]
    ) -> tuple[State, Step]: ...


class LoopSizes(NamedTuple):
    """The sizes that trade idle work against the number of steps. None of them changes a translation.

    Attributes:
        active: The sentences in one decoder pass.
        capacity: The most steps that a sentence gets before it overflows.
        group, packed: The most sentences, and the most tokens, in one encoder pass.
        unlisted: The most pieces beyond the model's shortlist that a sentence gets before it overflows.
    """

    active: int
    capacity: int
    group: int
    packed: int
    unlisted: int = 1 << 16


class _Sentence(NamedTuple):
    """A sentence that the decoder is working on.

    Attributes:
        row: Its place in the batch.
        position: That of its next token.
    """

    row: Int[Array, "*active"]
    busy: Bool[Array, "*active"]
    position: Int[Array, "*active"]
    tokens: Int[Array, "*active beams"]
    columns: Columns
    search: PyTree
    memory: PyTree


class _Loop(NamedTuple):
    """Everything that changes from step to step.

    Attributes:
        admitted: The rows of the batch that have been active.
        ancestry: Which entries of the cache are each hypothesis's own past. So entries never have to move.
    """

    active: _Sentence
    admitted: Int[Array, ""]
    cache: PyTree
    ancestry: Bool[Array, "active beams entries"]
    found: Found


def search(
    model: Predictor,
    source: Int[Array, "batch source"],
    terms: TermArrays,
    strategy: Strategy,
    sizes: LoopSizes,
    seeds: Int[Array, " batch"] | None = None,
) -> Found:
    """Translates a batch of the arrays that `decode` takes. Rows become active in their order.

    `seeds` are for a strategy that draws at random.
    """
    source, symbols, traits = jnp.asarray(source), model.symbols, model.piece_traits
    shortlist = None if model.shortlist is None else jnp.asarray(model.shortlist)
    locks, lengths = Locks.of(terms, traits), (source != symbols.pad).sum(axis=1)
    batch, beams, capacity = len(source), strategy.beams, sizes.capacity
    count = min(sizes.active, batch)
    group, waiting = min(sizes.group, count), jnp.where(lengths > 0, jnp.arange(batch) + 1, 0).max()

    def next_group(admitted: Int[Array, ""]) -> Int[Array, " group"]:
        """The next rows that fit one encoder pass. Spare places get an index beyond the batch."""
        rows = admitted + jnp.arange(group)
        fits = jnp.cumsum(lengths.take(rows, mode="clip")) <= sizes.packed
        return jnp.where(fits & (rows < waiting), rows, batch)

    @jax.jit  # Traced once for both uses below.
    def encoded(rows: Int[Array, " group"]) -> _Sentence:
        own = jnp.where(rows[:, None] < batch, take_rows(source, rows), symbols.pad)
        columns = jax.vmap(functools.partial(Columns.of, shortlist, traits, symbols, sizes.unlisted))(
            own, take_rows(locks, rows)
        )
        own_lengths = (own != symbols.pad).sum(axis=1)
        own_seeds = jnp.zeros(group, int) if seeds is None else take_rows(jnp.asarray(seeds), rows)
        searches = jax.vmap(strategy.begin, (0, 0, 0, None))(
            columns, own_lengths + model.allowance, own_seeds, capacity
        )
        first, memory = jnp.full((group, beams), symbols.begin, int), model.read_packed(own, sizes.packed)
        return _Sentence(rows, own_lengths > 0, jnp.zeros(group, int), first, columns, searches, memory)

    def has_room(state: tuple[_Sentence, Array]) -> Bool[Array, ""]:
        active, admitted = state
        return (admitted < waiting) & ((~active.busy).sum() >= (next_group(admitted) < batch).sum())

    def admit(state: tuple[_Sentence, Array]) -> tuple[_Sentence, Array]:
        active, admitted = state
        rows = next_group(admitted)
        (free,) = jnp.nonzero(~active.busy, size=group)
        active = put_rows(active, jnp.where(rows < batch, free, count), encoded(rows))
        return active, admitted + (rows < batch).sum()

    def step(loop: _Loop) -> _Loop:
        active, admitted = jax.lax.while_loop(has_room, admit, (loop.active, loop.admitted))
        filled = active.position * beams
        ahead = jnp.arange(capacity * beams) - filled[:, None, None]
        mask = jnp.where(ahead < 0, loop.ancestry, ahead == jnp.arange(beams)[:, None])
        states, cache = model.decode(
            active.memory, loop.cache.rewound(filled), active.tokens, active.position[:, None], mask
        )
        logits = jax.vmap(Columns.logits)(
            active.columns, model.listed_logits(states), model.piece_logits(states, active.columns.own)
        )
        searches, taken = jax.vmap(strategy.extend)(active.search, active.columns, active.position, logits)

        pieces = functools.partial(jax.vmap(Columns.pieces, (0, None, 0)), active.columns, shortlist)
        passes = active.position + 1
        overflow = (taken.running & (passes == capacity)) | (active.columns.needed > sizes.unlisted)
        result = Found(taken.best._replace(tokens=pieces(taken.best.tokens)), passes, overflow)
        found = put_rows(loop.found, jnp.where(active.busy, active.row, batch), result)
        busy = active.busy & taken.running & ~overflow
        active = active._replace(
            busy=busy, position=passes * busy, tokens=pieces(taken.newest), search=searches
        )
        return _Loop(
            active, admitted, cache, jnp.take_along_axis(mask, taken.parents[..., None], axis=1), found
        )

    def rows_of(tree: PyTree, rows: int) -> PyTree:
        return jax.tree.map(lambda array: jnp.broadcast_to(array, (rows, *jnp.shape(array))), tree)

    shapes = encoded.eval_shape(jnp.arange(group))
    first = _Loop(
        active=jax.tree.map(lambda array: jnp.zeros((count, *array.shape[1:]), array.dtype), shapes),
        admitted=jnp.array(0),
        cache=model.empty_cache(count, capacity * beams),
        ancestry=jnp.zeros((count, beams, capacity * beams), bool),
        found=Found(*rows_of((Finished.none(beams, capacity), 0, False), batch)),
    )
    return jax.lax.while_loop(
        lambda loop: loop.active.busy.any() | (loop.admitted < waiting), step, first
    ).found
