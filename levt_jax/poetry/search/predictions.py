"""Answering a verse search's questions. A prefix goes through the model once, however often it comes up."""

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float, Int

from levt_jax.engines.jit import JitModel
from levt_jax.models.autoregressive import AutoregressiveTransformer, Cache
from levt_jax.models.layers import Context
from levt_jax.models.transformer import Memory
from levt_jax.poetry.search.passages import source_width
from levt_jax.poetry.search.prefixes import Prediction, Prefix
from levt_jax.reductions import top_indices
from levt_jax.storage.bundle import Bundle

_ENCODED_TOKENS = 192
_SHAPES = ((16, 256), (36, 352), (60, 448))
"""The new tokens of a pass, and its entries in all. Each shape holds the longest prefix."""

_SOURCE_ENTRIES = 384
_LIKELIEST = 16


Entries = Float[ArrayLike, "layers 2 heads entries depth"]
"""The keys and values of some tokens."""


class Forest(NamedTuple):
    """Any tokens of any lines, for one dense pass in which they all share a row.

    Attributes:
        past: The new tokens take its first places, so they may be each other's past.
        sees, reads: The entries of `past` and of `sources` that are each new token's own.
    """

    tokens: Int[ArrayLike, " new"]
    positions: Int[ArrayLike, " entries"]
    past: Entries
    sees: Bool[ArrayLike, "new entries"]
    sources: Entries
    reads: Bool[ArrayLike, "new source"]


class Predictions:
    """An autoregressive model's, for the lines that it was last told to `read`.

    What is remembered lies on the host, so its size is no part of a compiled shape.
    """

    def __init__(self, bundle: Bundle) -> None:
        self._model, self._symbols, config = JitModel(bundle), bundle.tokenizer.symbols, bundle.manifest.model
        depth = config.head_width or config.width // config.heads
        self._room = functools.cache(
            lambda entries: np.zeros((config.decoder_layers, 2, config.heads, entries, depth), np.float32)
        )
        self.read([], [], np.zeros(0))

    def read(
        self,
        sources: Sequence[Sequence[int]],
        priorities: Sequence[Sequence[float]],
        bias: Float[np.ndarray, " vocab"],
    ) -> None:
        """Forgets all else. Each piece's embedding is multiplied by its priority, and logits get the bias."""
        self._known: dict[Prefix, tuple[Prediction, np.ndarray]] = {}
        self._sources: list[np.ndarray] = []
        self._places: dict[int, slice] = {}
        self._bias = jax.device_put(bias)
        width = source_width(sources)
        rows = _ENCODED_TOKENS // width
        for start in range(0, len(sources), rows):
            tokens, factors = np.full((rows, width), self._symbols.pad), np.ones((rows, width), np.float32)
            for row, source in enumerate(sources[start : start + rows]):
                tokens[row, : len(source)], factors[row, : len(source)] = source, priorities[start + row]
            entries = np.asarray(self._model.apply(_source_entries, tokens, factors, precision="float32"))
            self._sources += [
                own[..., : len(one), :] for own, one in zip(entries, sources[start:], strict=False)
            ]

    def __call__(self, prefixes: Sequence[Prefix]) -> list[Prediction]:
        new = {step: None for one in prefixes if one not in self._known for step in _path(one)}
        for batch in self._batches([prefix for prefix in new if prefix not in self._known]):
            self._predict(batch)
        return [self._known[prefix][0] for prefix in prefixes]

    def _batches(self, prefixes: list[Prefix]) -> Iterator[list[Prefix]]:
        """Runs of prefixes that fit a pass, together with their pasts and their sources."""
        (most, entries), batch, seen = _SHAPES[-1], list[Prefix](), set[Prefix]()
        for prefix in prefixes:
            seen.update(_path(prefix))
            source = self._source_size({line for line, _ in (*batch, prefix)})
            if len(batch) == most or len(seen) - len(batch) > entries - most or source > _SOURCE_ENTRIES:
                yield batch
                batch, seen = [], set(_path(prefix))
            batch.append(prefix)
        if batch:
            yield batch

    def _predict(self, batch: list[Prefix]) -> None:
        paths = [_path(prefix) for prefix in batch]
        past = list(dict.fromkeys(step for path in paths for step in path if step in self._known))
        new, entries = next(shape for shape in _SHAPES if len(batch) <= shape[0] <= shape[1] - len(past))
        places = {prefix: place for place, prefix in [*enumerate(batch), *enumerate(past, new)]}
        self._load({line for line, _ in batch})

        tokens, positions, room = np.zeros(new, np.int32), np.zeros(entries, np.int32), self._room(entries)
        sees, reads = np.zeros((new, entries), bool), np.zeros((new, _SOURCE_ENTRIES), bool)
        positions[list(places.values())] = [len(pieces) for _, pieces in places]
        for prefix in past:
            room[..., places[prefix], :] = self._known[prefix][1]
        for row, ((line, pieces), path) in enumerate(zip(batch, paths, strict=True)):
            tokens[row] = pieces[-1] if pieces else self._symbols.begin
            sees[row, [places[step] for step in path]] = reads[row, self._places[line]] = True

        forest = Forest(tokens, positions, room, sees, self._loaded, reads)
        costs, likeliest, own = jax.device_get(
            self._model.apply(_predict, forest, self._bias, precision="float32")
        )
        for row, prefix in enumerate(batch):
            self._known[prefix] = Prediction(costs[row], likeliest[row].tolist()), own[row]

    def _load(self, lines: set[int]) -> None:
        """Puts these lines' sources on the device, and as many of the others as fit."""
        if lines <= self._places.keys():
            return
        room, self._places, start = self._room(_SOURCE_ENTRIES).copy(), {}, 0
        for line in sorted(range(len(self._sources)), key=lambda line: line not in lines):
            if (stop := start + self._source_size({line})) <= _SOURCE_ENTRIES:
                room[..., start:stop, :] = self._sources[line]
                self._places[line], start = slice(start, stop), stop
        self._loaded = jax.device_put(room)

    def _source_size(self, lines: set[int]) -> int:
        return sum(self._sources[line].shape[-2] for line in lines)


def _path(prefix: Prefix) -> list[Prefix]:
    line, pieces = prefix
    return [(line, pieces[:length]) for length in range(len(pieces) + 1)]


def _source_entries(
    model: AutoregressiveTransformer,
    source: Int[Array, "batch source"],
    priorities: Float[Array, "batch source"],
) -> Float[Array, "batch layers 2 heads source depth"]:
    return _entries(model.read_source(source, priorities=priorities).contexts)


def _entries(contexts: Sequence[Context]) -> Float[Array, "batch layers 2 heads entries depth"]:
    return jnp.stack([jnp.stack(context[:2], axis=1) for context in contexts], axis=1)


def _contexts(entries: Array) -> tuple[Context, ...]:
    """The inverse of `_entries`, for one row."""
    return tuple(Context(layer[:1], layer[1:]) for layer in entries)


def _predict(
    model: AutoregressiveTransformer, forest: Forest, bias: Float[Array, " vocab"]
) -> tuple[Array, Array, Entries]:
    """For each new token: the cost of every piece after it, the likeliest of those, and its own entry."""
    tokens, positions, past, sees, sources, reads = map(jnp.asarray, forest)
    new = len(tokens)
    memory = Memory(_contexts(sources), reads[None], None)
    cache = Cache(_contexts(past), positions[None], jnp.zeros(1, int))
    states, cache = model.decode(memory, cache, tokens[None], positions[None, :new], sees[None])
    entries = _entries(jax.tree.map(lambda array: array[:, :, :new], cache.contexts))[0]
    logits = jnp.nan_to_num(model.word_logits(states[0])) + bias
    barred = model.traits["barred"][...].at[model.symbols.end].set(True)
    likeliest = jax.vmap(lambda row: top_indices(row, _LIKELIEST))(jnp.where(barred, -jnp.inf, logits))
    costs = jnp.minimum(-jax.nn.log_softmax(logits), 1e3).astype(jnp.float16)
    return costs, likeliest, jnp.moveaxis(entries, 3, 0)
