"""`decode`: from token arrays to token arrays, as a pure function for a researcher's own programs."""

import functools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax.sharding import NamedSharding, PartitionSpec
from jaxtyping import Array, ArrayLike, Int

from levt_jax.edits.canvas import PADDING, Canvas
from levt_jax.errors import LevtError
from levt_jax.search.beam.allocation import BeamSettings
from levt_jax.search.beam.loop import LoopSizes, Predictor, search
from levt_jax.search.beam.search import BeamSearch, most_steps
from levt_jax.search.edit.policy import Policy
from levt_jax.search.edit.refine import Decoded, refine
from levt_jax.search.edit.settings import Settings, Tiling
from levt_jax.search.edit.start import drafts
from levt_jax.search.terms import TermArrays
from levt_jax.text.tokenizer import FREE

_CPU_HYPOTHESES = 64
"""In one decoder pass. On an accelerator all rows are decoded at once."""


def decode(
    model: Policy | Predictor,
    source: Int[ArrayLike, "batch source"],
    terms: TermArrays,
    settings: Settings | BeamSettings | None = None,
) -> Decoded:
    """Translates a batch of token arrays. Pure, so it can be called inside `jax.jit`.

    Args:
        model: A Levenshtein or an autoregressive model, such as `Translator.model`.
        source: Each sentence with the symbols around it, padded on the right. A row that is all padding
            costs nothing. The rows may be sharded, and the result is then sharded in the same way.
        terms: See `TermArrays`. `Translator.to_arrays` makes them and the source.
        settings: `Translator.settings` has the ones that were tuned for its model.
    """
    source = jnp.asarray(source)
    sharding = jax.typeof(source).sharding
    if not sharding.mesh.explicit_axes:
        return _decoded(model, source, terms, settings)
    by_rows = NamedSharding(sharding.mesh, PartitionSpec(sharding.spec[0]))
    return _sharded(by_rows)(model, source, terms, settings)


@functools.cache
def _sharded(by_rows: NamedSharding) -> Callable[..., Decoded]:
    # The loops pick rows by indices that they compute, for which explicit axes cannot infer a sharding.
    return jax.jit(jax.sharding.auto_axes(_decoded, out_sharding=by_rows))


def _decoded(
    model: Any,
    source: Int[Array, "batch source"],
    terms: TermArrays,
    settings: Settings | BeamSettings | None,
) -> Decoded:
    if hasattr(model, "deletion_logits") and not isinstance(settings, BeamSettings):
        settings = settings or Settings()
        return refine(
            model,
            source,
            terms,
            settings,
            Tiling.for_backend(len(source), drafts(model, settings), model.proofreads),
        )
    if hasattr(model, "empty_cache") and not isinstance(settings, Settings):
        return _searched(model, source, terms, settings or BeamSettings())
    raise LevtError(
        "`decode` takes a Levenshtein or an autoregressive model, with the `settings` of its own Translator."
    )


def _searched(
    model: Predictor, source: Int[Array, "batch source"], terms: TermArrays, settings: BeamSettings
) -> Decoded:
    """Beam search that forces every term, with room for any output within the length limit."""
    (batch, width), pieces = source.shape, jnp.shape(terms.tokens)[1]
    on_cpu = jax.default_backend() == "cpu"
    active = max(1, _CPU_HYPOTHESES // settings.beams) if on_cpu else batch
    group = min(batch, active, 4 if on_cpu else 64)
    sizes = LoopSizes(active, most_steps(width + model.allowance, pieces), group, packed=group * width)
    found = search(model, source, terms, BeamSearch(settings), sizes)
    best = jax.tree.map(lambda array: array[:, 0], found.best)

    tokens = jnp.pad(best.tokens, ((0, 0), (1, 1)), constant_values=model.symbols.begin)
    marks = jnp.pad(best.marks, ((0, 0), (1, 1)), constant_values=FREE)
    past_end = jnp.arange(tokens.shape[1]) - (best.length[:, None] + 1)
    tokens = jnp.select([past_end < 0, past_end == 0], [tokens, model.symbols.end], PADDING)
    return Decoded(
        canvas=Canvas(tokens, jnp.where(past_end < 0, marks, FREE), best.length + 2),
        confidence=jnp.full((batch, pieces), jnp.nan),
        rounds=jnp.zeros(batch, int),
        passes=found.passes,
        at_limit=best.at_limit,
        overflow=found.overflow,
    )
