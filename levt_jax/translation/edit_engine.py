"""Running segments through the Levenshtein model's jitted loop."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence

import jax
import numpy as np

from levt_jax.config import Precision, SearchConfig
from levt_jax.errors import LevtError
from levt_jax.models.levenshtein import LevenshteinTransformer
from levt_jax.search.refine import Decoded, refine
from levt_jax.search.settings import Settings, Tiling
from levt_jax.translation.batches import Batch, Output, in_batches
from levt_jax.translation.jit_model import JitModel, Structure
from levt_jax.translation.options import Options
from levt_jax.translation.segments import Segment

MAX_CAPACITY = 4096
_BATCH_SIZE = 384


class EditEngine:
    def __init__(self, model: LevenshteinTransformer, search: SearchConfig) -> None:
        self._pad, self._search = model.symbols.pad, search
        self._model = JitModel(model)

    def run(self, segments: Sequence[Segment], options: Options) -> list[Output]:
        """An output for each segment, in order."""
        search = functools.partial(self._decode, settings=self.settings(options), precision=options.precision)
        return in_batches(segments, options.batch_size or _BATCH_SIZE, search)

    def settings(self, options: Options) -> Settings:
        if options.beam not in (None, 1):
            raise LevtError("A Levenshtein model edits one canvas, so it has no beam. See 'max_rounds'.")
        # A penalty is meant for the likeliest count, so giving one turns the model's quantile off.
        tuned = options.empty_penalty is None and not options.reference_rules
        return Settings(
            ban_deletion=options.mode in ("hard", "no-delete"),
            ban_insertion=options.mode == "hard",
            max_rounds=options.max_rounds or self._search.max_rounds,
            empty_penalty=self._search.empty_penalty if tuned else options.empty_penalty or 0.0,
            length_quantile=self._search.length_quantile if tuned else 0.0,
            reference_rules=options.reference_rules,
        )

    def _decode(self, batch: Batch, settings: Settings, precision: Precision) -> Iterator[Output]:
        """A row that overflows is decoded again on a larger canvas."""
        static = (self._model.structure, Tiling.for_backend(batch.rows))
        decoded = _refine(*static, self._model.arrays(precision), batch.arrays(self._pad), settings)
        capacity = decoded.canvas.tokens.shape[1]
        for segment, output in zip(batch.segments, outputs(decoded), strict=False):
            if output.overflow and capacity < MAX_CAPACITY:
                larger = dataclasses.replace(settings, capacity=min(4 * capacity, MAX_CAPACITY))
                yield from self._decode(Batch([segment], 1, batch.width), larger, precision)
            else:
                yield output


def outputs(decoded: Decoded) -> Iterator[Output]:
    decoded = jax.tree.map(np.asarray, decoded)
    tokens, marks, lengths = decoded.canvas
    columns = (lengths, decoded.rounds, decoded.passes, decoded.at_limit, decoded.overflow)
    for row, (length, *facts) in enumerate(zip(*(column.tolist() for column in columns), strict=True)):
        yield Output(tokens[row, 1 : length - 1].tolist(), marks[row, 1 : length - 1].tolist(), *facts)


@functools.partial(jax.jit, static_argnums=(0, 1))
def _refine(
    structure: Structure, tiling: Tiling, weights: list, arrays: tuple, settings: Settings
) -> Decoded:
    source, term_tokens, term_indices = arrays
    return refine(structure.merge(weights), source, term_tokens, term_indices, settings, tiling)
