"""The engine of an autoregressive model: greedy search where that is enough, and beam search with locks."""

import dataclasses
import functools
import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import jax
from jaxtyping import Array, Int

from levt_jax.engines.batches import Batch, Sizes, padded
from levt_jax.engines.jit import JitModel
from levt_jax.engines.protocol import Engine
from levt_jax.engines.unforced import LockFinder
from levt_jax.models.autoregressive import MAX_ALLOWANCE
from levt_jax.search.beam.allocation import BeamSettings
from levt_jax.search.beam.greedy import Greedy
from levt_jax.search.beam.loop import Found, LoopSizes, Predictor, Strategy, search
from levt_jax.search.beam.search import BeamSearch, most_steps
from levt_jax.search.terms import TermArrays
from levt_jax.storage.bundle import Bundle
from levt_jax.translation.capabilities import Capabilities
from levt_jax.translation.options import Options
from levt_jax.translation.segments import FREE_PIECES, Output, Segment

if TYPE_CHECKING:
    from levt_jax.engines.drafter import Drafter

RETRY_BEAM = 2
"""The beam for a sentence whose greedy translation lacks a lock."""

_WIDTHS = (16, 32, 48, 64, 96, 256, 1024)
"""Close together, since on a CPU attention reads every padded position from memory at every step."""

_FEW = 96
"""The rows of a small batch."""

_ACCELERATOR_CACHE = 1 << 16
"""The most tokens in a device's key and value cache, unless `batch_size` is given: 1.6 GB for t5-small."""


class BeamEngine(Engine):
    sizes = Sizes(rows=512, full_width=48, alone=3, few=_FEW, slack=1024, widths=_WIDTHS)

    def __init__(self, bundle: Bundle) -> None:
        inline = bundle.manifest.model.inline_terms
        self.capabilities = Capabilities(
            description="this model writes from left to right",
            options=frozenset({"beam", "n_best", "sample", "score", "draft_model"}),
            modes=("hard", "soft", "none") if inline else ("hard", "none"),
            forms=True,
            attached_forms=True,
            asks_first=bool(inline) or bundle.manifest.tokenizer in ("t5", "marian"),
            left_to_right=True,
            inline_terms=inline,
        )
        self._search, self._model = bundle.manifest.search, JitModel(bundle)
        self._finder = LockFinder(bundle.tokenizer, bundle.tokenizer.traits())
        self._drafter = functools.cache(functools.partial(_drafter, bundle))

    def settings(self, options: Options) -> BeamSettings:
        n_best = options.n_best or 1
        if options.draft_model:
            self._drafter(options.draft_model)
        beams = 1 if options.sample or options.draft_model else options.beam or max(self._search.beam, n_best)
        return BeamSettings(beams=beams, n_best=n_best, length_penalty=self._search.length_penalty)

    def decode(self, batch: Batch, options: Options) -> list[Output]:
        """A beam of 1 is greedy, or samples. If a lock is missing, `redo` asks for a constrained search."""
        settings = self.settings(options)
        greedy = settings.beams == 1 and not batch.constrained
        if greedy and options.draft_model and batch.rows > 1 and jax.default_backend() == "cpu":
            # In a batch, every sentence would take as many passes as the slowest.
            alone = (Batch([one], 1, self.sizes.width_of(one)) for one in batch.segments)
            return [output for one in alone for output in self.decode(one, options)]
        if settings.beams == 1:
            settings = dataclasses.replace(settings, beams=RETRY_BEAM)
        strategy = Greedy(options.sample) if greedy else BeamSearch(settings)
        sizes = _loop_sizes(batch, strategy.beams, options.batch_size)
        queue = list(_in_packs(batch.segments, sizes))
        if greedy and options.draft_model:
            drafter = self._drafter(options.draft_model)
            found = drafter.greedy(batch._replace(segments=queue), options.precision)
        else:
            source, terms = self._model.arrays(batch._replace(segments=queue))
            seeds = padded([[segment.seed] for segment in queue], (len(source), 1), 0)[:, 0]
            found = self._model.by_rows(_seeded, (source, terms, seeds), strategy, sizes, options.precision)

        outputs = {}
        for row, segment in enumerate(queue):
            output = _output(found, row, options.n_best or 1)
            if found.overflow[row]:
                wider = dataclasses.replace(segment, least_width=batch.width + 1)
                output = output._replace(redo=wider, passes=0)  # They would depend on the batch.
            elif greedy and segment.locks:
                owing = output._replace(redo=dataclasses.replace(segment, constrained=True))
                output = self._finder.marked(segment, output) or owing
            outputs[segment] = output
        return [outputs[segment] for segment in batch.segments]


def _drafter(bundle: Bundle, name: str) -> "Drafter":
    from levt_jax.engines.drafter import Drafter

    return Drafter(name, bundle)


def _seeded(
    model: Predictor,
    source: Int[Array, "batch source"],
    terms: TermArrays,
    seeds: Int[Array, " batch"],
    strategy: Strategy,
    sizes: LoopSizes,
) -> Found:
    """`search`, with its arguments in the order of `JitModel`."""
    return search(model, source, terms, strategy, sizes, seeds)


def _output(found: Found, row: int, n_best: int) -> Output:
    best, *others = (
        Output(tokens[:length], marks[:length], at_limit=at_limit, log_probability=log_probability)
        for place, (tokens, marks, length, rank, log_probability, at_limit) in enumerate(
            zip(*(array[row, :n_best].tolist() for array in found.best), strict=True)
        )
        if place == 0 or rank > -math.inf
    )
    return best._replace(passes=found.passes[row].item(), runners_up=others)


def _loop_sizes(batch: Batch, beams: int, batch_size: int | None) -> LoopSizes:
    """On a CPU every idle row and every padded position costs time. On an accelerator every step does."""
    width, enough = batch.width, most_steps(batch.width + MAX_ALLOWANCE, batch.width + FREE_PIECES)
    if batch.rows == 1:
        return LoopSizes(active=1, capacity=enough, group=1, packed=width)
    if jax.default_backend() != "cpu":
        active = batch_size or max(1, _ACCELERATOR_CACHE // (enough * beams))
        return LoopSizes(active=active, capacity=enough, group=64, packed=max(width, 1024))
    # More hypotheses in a pass make each cheaper, but more rows are idle while the last sentences end.
    hypotheses = 64 if width <= 48 or beams > 1 else 32
    active = max(1, min(batch.rows, hypotheses // beams, 16 if batch.rows <= _FEW else hypotheses))
    if width > 96:
        return LoopSizes(active=max(1, active * 96 // width), capacity=enough, group=4, packed=width)
    # Nearly all translations fit these. The few that do not are decoded again at the next width.
    capacity, unlisted = width + max(8, width // 4), 8 + width // 3
    packed = max(width, min(active * width // 4, 128 if width <= 48 else 192))
    return LoopSizes(active, capacity, group=max(1, min(8, active // 2)), packed=packed, unlisted=unlisted)


def _in_packs(segments: Sequence[Segment], sizes: LoopSizes) -> Iterator[Segment]:
    """Long ones first, so that all end together, and in runs that each fill an encoder pass well."""
    waiting = sorted(segments, key=lambda segment: -len(segment.source))
    while waiting:
        packs = {len(waiting[0].source): waiting[:1]}
        for segment in waiting[1 :: 1 + len(waiting) // 48]:
            for tokens, pack in list(packs.items()):
                if len(pack) < sizes.group and (total := tokens + len(segment.source)) <= sizes.packed:
                    packs.setdefault(total, [*pack, segment])
            if sizes.packed in packs:
                break
        fullest = packs[max(packs)]
        yield from fullest
        waiting = [segment for segment in waiting if segment not in fullest]
