"""The engine of a PNAT model: one jitted pass, and a rescorer if there is one."""

import functools
from collections.abc import Iterator

import jax
import numpy as np

from levt_jax.edits.slots import MAX_LENGTH_OFFSET
from levt_jax.engines.batches import Batch, Sizes
from levt_jax.engines.jit import JitModel
from levt_jax.engines.pnat.locks import lock_sources, seated_output
from levt_jax.engines.pnat.rescoring import Rescorer
from levt_jax.engines.protocol import Engine
from levt_jax.search.pnat.candidates import Candidates, Passes, candidates
from levt_jax.search.pnat.slot_terms import Seats
from levt_jax.storage.bundle import Bundle
from levt_jax.translation.capabilities import Capabilities
from levt_jax.translation.options import Options
from levt_jax.translation.rendering import canvas_parts
from levt_jax.translation.segments import Output, Segment

SPREAD = 4
"""A rescorer is offered so many lengths on each side of the predicted one."""

_CPU_SOURCE_TOKENS, _CPU_SHARES = 384, (2 / 3, 7 / 6)
_ACCELERATOR_SOURCE_TOKENS = 1 << 13


class PnatEngine(Engine):
    capabilities = Capabilities(
        description="a PNAT model writes every word at once and never edits",
        options=frozenset({"rescorer"}),
        advice={"beam": "To choose among several lengths, give a 'rescorer'."},
        modes=("hard", "none"),
        forms=True,
        confidence=True,
    )

    def __init__(self, bundle: Bundle) -> None:
        self.sizes = Sizes.for_passes(128, bundle.manifest.model)._replace(few=32)
        self._tokenizer, self._quantile = bundle.tokenizer, bundle.manifest.search.length_quantile
        self._model, self._hyphens = JitModel(bundle), tuple(bundle.tokenizer.encode_term("-", attached=True))
        self._rescorer = functools.cache(lambda name: Rescorer(name, bundle.manifest))

    def settings(self, options: Options) -> Rescorer | None:
        return None if options.rescorer is None else self._rescorer(options.rescorer)

    def decode(self, batch: Batch, options: Options) -> list[Output]:
        rescorer, precision = self.settings(options), options.precision
        spread = SPREAD if rescorer else 0
        # On a CPU every padded slot costs time. On an accelerator every pass does.
        if jax.default_backend() == "cpu":
            passes = Passes(spread, _CPU_SOURCE_TOKENS, _CPU_SHARES, self._hyphens)
        else:
            passes = Passes(spread, _ACCELERATOR_SOURCE_TOKENS, (), self._hyphens)
        source, terms = self._model.arrays(batch)
        sources = lock_sources(batch.segments, np.shape(terms.tokens), self._tokenizer)
        found = self._model.by_rows(candidates, (source, terms, sources), self._quantile, passes, precision)
        offers = [list(self._outputs(one, found, row)) for row, one in enumerate(batch.segments)]
        if rescorer is None or not offers:
            return [only for (only,) in offers]
        parts = [
            [canvas_parts(segment, output.tokens, output.marks, self._tokenizer) for output in outputs]
            for segment, outputs in zip(batch.segments, offers, strict=True)
        ]
        choices = rescorer.best(batch.segments, parts, precision)
        return [outputs[choice] for outputs, choice in zip(offers, choices, strict=True)]

    def _outputs(self, segment: Segment, found: Candidates, row: int) -> Iterator[Output]:
        longest = len(segment.source) - 2 + MAX_LENGTH_OFFSET
        for at, length in enumerate(found.lengths[row].tolist()):
            seats = Seats(*(array[row, at] for array in found.seats))
            yield seated_output(segment, np.asarray(found.pieces[row, at]), seats)._replace(
                at_limit=length >= longest
            )
