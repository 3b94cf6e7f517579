"""An autoregressive model's next-piece predictions for prefixes, each of which is computed only once."""

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float, Int

from levt_jax.engines.batches import padded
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
"""The compiled sizes of a pass: its new tokens, and those with their past. Each fits the longest prefix."""

_SOURCE_ENTRIES = 384
_LIKELIEST = 16


CacheEntries = Float[ArrayLike, "layers 2 heads entries depth"]
"""The attention keys and values of some tokens, one entry for each."""


class PackedPrefixes(NamedTuple):
    """The last tokens of many prefixes, of any lines, packed into one row for one pass of the decoder.

    Attributes:
        past: The decoder's cache. The new tokens take its first places, so they may be each other's past.
        past_mask, source_mask: The entries of `past` and of `sources` that each new token attends to.
    """

    tokens: Int[ArrayLike, " new"]
    positions: Int[ArrayLike, " entries"]
    past: CacheEntries
    past_mask: Bool[ArrayLike, "new entries"]
    sources: CacheEntries
    source_mask: Bool[ArrayLike, "new source"]


class PrefixPredictor:
    """Predicts the next piece for prefixes of translations of the lines last given to `read`.

    Its cache lies on the host, so the cache's size is no part of a compiled shape.
    """

    def __init__(self, bundle: Bundle) -> None:
        self._model, self._symbols, config = JitModel(bundle), bundle.tokenizer.symbols, bundle.manifest.model
        depth = config.head_width or config.width // config.heads
        self._buffer = functools.cache(
            lambda entries: np.zeros((config.decoder_layers, 2, config.heads, entries, depth), np.float32)
        )
        self.read([], [], np.zeros(0))

    def read(
        self,
        sources: Sequence[Sequence[int]],
        priorities: Sequence[Sequence[float]],
        bias: Float[np.ndarray, " vocab"],
    ) -> None:
        """Encodes new lines and clears the cache. Priorities scale embeddings; `bias` is added to logits."""
        self._known: dict[Prefix, tuple[Prediction, np.ndarray]] = {}
        self._sources: list[np.ndarray] = []
        self._places: dict[int, slice] = {}
        self._bias = jax.device_put(bias)
        width = source_width(sources)
        rows = _ENCODED_TOKENS // width
        for start in range(0, len(sources), rows):
            tokens = padded(sources[start : start + rows], (rows, width), self._symbols.pad)
            factors = np.ones((rows, width), np.float32)
            for row, own in enumerate(priorities[start : start + rows]):
                factors[row, : len(own)] = own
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

        tokens, positions, buffer = (
            np.zeros(new, np.int32),
            np.zeros(entries, np.int32),
            self._buffer(entries),
        )
        past_mask, source_mask = np.zeros((new, entries), bool), np.zeros((new, _SOURCE_ENTRIES), bool)
        positions[list(places.values())] = [len(pieces) for _, pieces in places]
        for prefix in past:
            buffer[..., places[prefix], :] = self._known[prefix][1]
        for row, ((line, pieces), path) in enumerate(zip(batch, paths, strict=True)):
            tokens[row] = pieces[-1] if pieces else self._symbols.begin
            past_mask[row, [places[step] for step in path]] = source_mask[row, self._places[line]] = True

        packed = PackedPrefixes(tokens, positions, buffer, past_mask, self._loaded, source_mask)
        costs, likeliest, own = jax.device_get(
            self._model.apply(_predict, packed, self._bias, precision="float32")
        )
        for row, prefix in enumerate(batch):
            self._known[prefix] = Prediction(costs[row], likeliest[row].tolist()), own[row]

    def _load(self, lines: set[int]) -> None:
        """Puts these lines' sources on the device, and as many of the others as fit."""
        if lines <= self._places.keys():
            return
        buffer, self._places, start = self._buffer(_SOURCE_ENTRIES).copy(), {}, 0
        for line in sorted(range(len(self._sources)), key=lambda line: line not in lines):
            if (stop := start + self._source_size({line})) <= _SOURCE_ENTRIES:
                buffer[..., start:stop, :] = self._sources[line]
                self._places[line], start = slice(start, stop), stop
        self._loaded = jax.device_put(buffer)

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
    model: AutoregressiveTransformer, packed: PackedPrefixes, bias: Float[Array, " vocab"]
) -> tuple[Array, Array, CacheEntries]:
    """For each new token: the cost of every piece after it, the likeliest of those, and its own entry."""
    tokens, positions, past, past_mask, sources, source_mask = map(jnp.asarray, packed)
    new = len(tokens)
    memory = Memory(_contexts(sources), source_mask[None], None)
    cache = Cache(_contexts(past), positions[None], jnp.zeros(1, int))
    states, cache = model.decode(memory, cache, tokens[None], positions[None, :new], past_mask[None])
    entries = _entries(jax.tree.map(lambda array: array[:, :, :new], cache.contexts))[0]
    logits = jnp.nan_to_num(model.word_logits(states[0])) + bias
    barred = model.traits["barred"][...].at[model.symbols.end].set(True)
    likeliest = jax.vmap(lambda row: top_indices(row, _LIKELIEST))(jnp.where(barred, -jnp.inf, logits))
    costs = jnp.minimum(-jax.nn.log_softmax(logits), 1e3).astype(jnp.float16)
    return costs, likeliest, jnp.moveaxis(entries, 3, 0)
