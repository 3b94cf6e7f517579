"""Running segments through an autoregressive model's jitted beam search."""

import functools
from collections.abc import Iterator, Sequence

import jax
from flax import nnx

from levt_jax.config import Precision, SearchConfig
from levt_jax.errors import LevtError
from levt_jax.models.autoregressive import AutoregressiveTransformer
from levt_jax.models.transformer import with_precision
from levt_jax.search.beam import Found, beam_search
from levt_jax.search.beam_allocation import BeamSettings
from levt_jax.translation.batches import Batch, Output, in_batches
from levt_jax.translation.options import Options
from levt_jax.translation.segments import Segment

_CPU_HYPOTHESES = 64
_ACCELERATOR_HYPOTHESES = 1024
"""In a batch. It runs until its last sentence ends, and on a CPU the finished ones cost as much as the rest."""

_FOR_EDITING = ("max_rounds", "empty_penalty", "start", "reference_rules", "trace")


class BeamEngine:
    def __init__(self, model: AutoregressiveTransformer, search: SearchConfig) -> None:
        self._pad, self._search, self._inline_terms = model.symbols.pad, search, model.config.inline_terms
        self._graph, state = nnx.split(model)
        self._weights = functools.cache(lambda precision: with_precision(state, precision, embeddings=True))

    def run(self, segments: Sequence[Segment], options: Options) -> list[Output]:
        """An output for each segment, in order."""
        settings = self.settings(options)
        hypotheses = _CPU_HYPOTHESES if jax.default_backend() == "cpu" else _ACCELERATOR_HYPOTHESES
        search = functools.partial(self._decode, settings=settings, precision=options.precision)
        return in_batches(segments, options.batch_size or max(1, hypotheses // settings.beams), search)

    def settings(self, options: Options) -> BeamSettings:
        for name in _FOR_EDITING:
            if getattr(options, name) != getattr(Options, name):
                raise LevtError(
                    f"'{name}' is for a Levenshtein model's rounds of editing, and this model writes from left "
                    "to right. Leave it out."
                )
        if options.mode == "no-delete":
            raise LevtError("This model never deletes, so it has no mode 'no-delete'. Use 'hard'.")
        if options.mode == "soft" and not self._inline_terms:
            raise LevtError(
                "This model was not trained to read terms in its source ('model.inline_terms'), so it has no "
                "mode 'soft'. Use 'hard'."
            )
        return BeamSettings(
            beams=options.beam or self._search.beam,
            length_penalty=self._search.length_penalty,
            ordered=options.order != "auto",
        )

    def _decode(self, batch: Batch, settings: BeamSettings, precision: Precision) -> Iterator[Output]:
        found = _beam_search(self._graph, self._weights(precision), batch.arrays(self._pad), settings)
        rows = zip(*(array.tolist() for array in jax.device_get(found)), strict=True)
        for _, (tokens, marks, length, _, steps, at_limit) in zip(batch.segments, rows, strict=False):
            yield Output(tokens[:length], marks[:length], 0, steps, at_limit, overflow=False)


@functools.partial(jax.jit, static_argnums=0)
def _beam_search(graph: nnx.GraphDef, weights: nnx.State, arrays: tuple, settings: BeamSettings) -> Found:
    source, term_tokens, term_indices = arrays
    return beam_search(nnx.merge(graph, weights), source, term_tokens, term_indices, settings)
