"""Running segments through the Levenshtein model's jitted loop."""

import dataclasses
import functools
from collections.abc import Iterator

from levt_jax.config import Precision, SearchConfig
from levt_jax.errors import LevtError
from levt_jax.models.levenshtein import LevenshteinTransformer
from levt_jax.search.refine import Decoded, refine
from levt_jax.search.settings import Settings, Tiling
from levt_jax.translation.batches import Batch, Output, Search
from levt_jax.translation.jit_model import JitModel
from levt_jax.translation.options import Options

MAX_CAPACITY = 4096


class EditEngine:
    batch_size = 384

    def __init__(self, model: LevenshteinTransformer, search: SearchConfig) -> None:
        self._config, self._search, self._model = model.config, search, JitModel(model)

    def search(self, options: Options) -> Search:
        """Gives an output for each segment of a batch. An option that this model lacks is refused at once."""
        return functools.partial(self._decode, settings=self.settings(options), precision=options.precision)

    def settings(self, options: Options) -> Settings:
        if options.beam not in (None, 1):
            raise LevtError("A Levenshtein model edits one canvas, so it has no beam. See 'max_rounds'.")
        if options.start == "draft" and not self._config.draft:
            raise LevtError("This model has no draft head ('model.draft'), so 'start' can only be 'terms'.")
        drafting, search = options.drafting(self._config), self._search
        penalty, quantile = (
            (search.draft_empty_penalty, 0.0) if drafting else (search.empty_penalty, search.length_quantile)
        )
        # A penalty is meant for the likeliest count, so giving one turns the model's quantile off.
        if options.empty_penalty is not None or options.reference_rules:
            penalty, quantile = options.empty_penalty or 0.0, 0.0
        # These ask for something of the edit heads, so they get a round even if a draft alone scores best.
        edited = options.mode in ("soft", "no-delete") or options.empty_penalty is not None
        return Settings(
            ban_deletion=options.mode in ("hard", "no-delete"),
            ban_insertion=options.mode == "hard",
            start="draft" if drafting else "terms",
            blank_penalty=search.blank_penalty,
            ngram_weight=search.ngram_weight,
            max_rounds=options.max_rounds or search.max_rounds,
            draft_rounds=options.max_rounds or search.draft_rounds or int(edited),
            empty_penalty=penalty,
            length_quantile=quantile,
            reference_rules=options.reference_rules,
        )

    def _decode(self, batch: Batch, settings: Settings, precision: Precision) -> Iterator[Output]:
        """A row that overflows is decoded again on a larger canvas."""
        drafting = settings.start == "draft"
        decoded = self._model.run(
            refine, Tiling.for_backend(batch.rows, drafting), batch, settings, precision
        )
        capacity = decoded.canvas.tokens.shape[1]
        for row, segment in enumerate(batch.segments):
            if decoded.overflow[row] and capacity < MAX_CAPACITY:
                larger = dataclasses.replace(settings, capacity=min(4 * capacity, MAX_CAPACITY))
                yield from self._decode(Batch([segment], 1, batch.width), larger, precision)
            else:
                yield _output(decoded, row, len(segment.locks) if drafting else 0)


def _output(decoded: Decoded, row: int, scored_locks: int) -> Output:
    tokens, marks, lengths = decoded.canvas
    inner = (row, slice(1, lengths[row] - 1))
    facts = (
        column[row].item() for column in (decoded.rounds, decoded.passes, decoded.at_limit, decoded.overflow)
    )
    output = Output(tokens[inner].tolist(), marks[inner].tolist(), *facts)
    return output._replace(confidence=decoded.confidence[row, :scored_locks].tolist())
