"""The engine of a Levenshtein model: a draft or the bare terms, and rounds of editing."""

import dataclasses
from collections.abc import Iterator, Sequence

from levt_jax.config import Precision
from levt_jax.engines.batches import Batch, Sizes
from levt_jax.engines.jit import JitModel
from levt_jax.engines.protocol import Engine
from levt_jax.engines.tracing import trace
from levt_jax.errors import LevtError
from levt_jax.search.edit.refine import Decoded, refine
from levt_jax.search.edit.settings import Settings, Tiling
from levt_jax.storage.bundle import Bundle
from levt_jax.translation.capabilities import EDITING, Capabilities
from levt_jax.translation.locks import Lock
from levt_jax.translation.options import Options
from levt_jax.translation.segments import Output

MAX_CAPACITY = 4096


class EditEngine(Engine):
    def __init__(self, bundle: Bundle) -> None:
        config = bundle.manifest.model
        # The other styles teach a model only to copy, so a draft judges and inflects a term better without.
        when_doubted = config.draft and config.inline_terms != "annotate"
        self.capabilities = Capabilities(
            description="this model proofreads one canvas"
            if config.proofreader_layers
            else "this model edits one canvas",
            options=EDITING - {"reference_rules"} if config.proofreader_layers else EDITING,
            advice={
                "beam": "See 'max_rounds'.",
                "reference_rules": "Name a model without a proofreader, such as en-de-small.",
            },
            modes=("hard", "no-delete", "soft", "none"),
            forms=config.draft,
            confidence=config.draft,
            drafts=config.draft,
            inline_terms=None if when_doubted else config.inline_terms,
            inline_doubted=config.inline_terms if when_doubted else None,
        )
        self.sizes, self._proofreads = Sizes.for_passes(384, config), config.proofreader_layers > 0
        self._search, self._tokenizer, self._model = (
            bundle.manifest.search,
            bundle.tokenizer,
            JitModel(bundle),
        )

    def settings(self, options: Options) -> Settings:
        drafting, search = self.capabilities.under(options).drafts, self._search
        penalty, quantile = (
            (search.draft_empty_penalty, 0.0) if drafting else (search.empty_penalty, search.length_quantile)
        )
        # A penalty is meant for the likeliest count, so giving one turns the model's quantile off.
        if options.empty_penalty is not None or options.reference_rules:
            penalty, quantile = options.empty_penalty or 0.0, 0.0
        # These ask for something of the edit heads, so they get a round even if a draft alone scores best.
        edited = options.mode in ("soft", "no-delete") or options.empty_penalty is not None
        if (rounds := options.max_rounds) is None:
            rounds = search.draft_rounds or int(edited)
        elif rounds == 0 and not drafting:
            raise LevtError("Without a draft, no round means no text. Give 'max_rounds' 1 or more.")
        return Settings(
            ban_deletion=options.mode in ("hard", "no-delete"),
            ban_insertion=options.mode == "hard",
            start="draft" if drafting else "terms",
            blank_penalty=search.blank_penalty,
            ngram_weight=search.ngram_weight,
            max_rounds=options.max_rounds or search.max_rounds,
            draft_rounds=rounds,
            empty_penalty=penalty,
            length_quantile=quantile,
            reference_rules=options.reference_rules,
        )

    def decode(self, batch: Batch, options: Options) -> list[Output]:
        settings = self.settings(options)
        outputs = list(self._decode(batch, settings, options.precision))
        for row, segment in enumerate(batch.segments if options.trace else ()):
            alone = Batch([segment], 1, self.sizes.width_of(segment))
            lines = trace(self._model, self._tokenizer, alone, settings, options.precision)
            outputs[row] = outputs[row]._replace(trace=lines)
        return outputs

    def _decode(self, batch: Batch, settings: Settings, precision: Precision | None) -> Iterator[Output]:
        """A row that overflows is decoded again on a larger canvas."""
        drafting = settings.start == "draft"
        tiling = Tiling.for_backend(batch.rows, drafting, self._proofreads)
        decoded = self._model.by_rows(refine, self._model.arrays(batch), settings, tiling, precision)
        capacity = decoded.canvas.tokens.shape[1]
        for row, segment in enumerate(batch.segments):
            if decoded.overflow[row] and capacity < MAX_CAPACITY:
                larger = dataclasses.replace(settings, capacity=min(4 * capacity, MAX_CAPACITY))
                yield from self._decode(Batch([segment], 1, batch.width), larger, precision)
            else:
                yield _output(decoded, row, segment.locks if drafting else ())


def _output(decoded: Decoded, row: int, scored: Sequence[Lock]) -> Output:
    tokens, marks, lengths = decoded.canvas
    inner = (row, slice(1, lengths[row] - 1))
    facts = (
        column[row].item() for column in (decoded.rounds, decoded.passes, decoded.at_limit, decoded.overflow)
    )
    output = Output(tokens[inner].tolist(), marks[inner].tolist(), *facts)
    return output._replace(confidence=dict(zip(scored, decoded.confidence[row].tolist(), strict=False)))
