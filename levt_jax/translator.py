"""`Translator`: it takes each line from request to plan, segments, engine, checks and result."""

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

import jax
import numpy as np

from levt_jax.config import Formality, Mode, Order, Precision, Start
from levt_jax.engines.batches import FEW_WIDTHS, Batch
from levt_jax.engines.beam import RETRY_BEAM
from levt_jax.engines.protocol import engine_for
from levt_jax.engines.scheduler import Outputs, Scheduler
from levt_jax.engines.scoring import PairScorer
from levt_jax.errors import LevtError, LineError
from levt_jax.glossary import Glossary
from levt_jax.importers.named import open_model
from levt_jax.requests import Constraint, Request, Translation
from levt_jax.search.beam.allocation import BeamSettings
from levt_jax.search.edit.settings import Settings
from levt_jax.search.terms import TermArrays
from levt_jax.storage.bundle import Bundle
from levt_jax.storage.manifest import DEFAULT_MODEL
from levt_jax.text import languages
from levt_jax.translation.drafts.old_words import with_old_words
from levt_jax.translation.drafts.revising import lacking_terms
from levt_jax.translation.finishing import finished
from levt_jax.translation.icu_lines import without_choices
from levt_jax.translation.options import Options
from levt_jax.translation.planning import Plan, Planner
from levt_jax.translation.retries import Retries
from levt_jax.translation.sampling import with_seeds
from levt_jax.translation.segmenting import Segmenter
from levt_jax.translation.segments import Segment

if TYPE_CHECKING:
    from levt_jax.memory import TranslationMemory

T = TypeVar("T")
TermsByLine = Sequence[Sequence[str | Constraint]]


class Pending(NamedTuple, Generic[T]):
    """Segments that the scheduler is working on, and how to make a result for each line of their outputs."""

    future: Future[Outputs]
    finish: Callable[[Outputs], list[T]]

    def result(self) -> list[T]:
        """Waits for the results. After Ctrl-C no further batch is started for them."""
        try:
            return self.finish(self.future.result())
        finally:
            self.future.cancel()


class Translator:
    """A model with its tokenizer. Make one with `Translator.load`. Threads that share it share its batches.

    Attributes:
        model: The Flax module, for `decode`.
        source, target: The language codes.
    """

    def __init__(self, bundle: Bundle) -> None:
        if not isinstance(bundle, Bundle):
            raise LevtError("To open a model, call Translator.load().")
        self.model = bundle.model
        self.source, self.target = bundle.manifest.source, bundle.manifest.target
        self._tokenizer, self._engine = bundle.tokenizer, engine_for(bundle)
        self._manifest, self._planner, self._scheduler = (
            bundle.manifest,
            Planner(bundle.tokenizer, self.source, self.target),
            Scheduler(self._engine),
        )
        self._scorer = PairScorer(bundle)
        self.backlog = 4 * self._engine.sizes.rows * jax.local_device_count()
        """About so many requests fill a few batches. A stream is best submitted in chunks of this size."""

    @classmethod
    def load(cls, model: str | Path = DEFAULT_MODEL) -> "Translator":
        """From a built-in name or a model folder."""
        return cls(open_model(model))

    def translate(
        self,
        lines: Iterable[str],
        *,
        terms: TermsByLine | None = None,
        forbid: Sequence[Sequence[str]] | None = None,
        drafts: Sequence[str | None] | None = None,
        glossary: Glossary | None = None,
        memory: "TranslationMemory | None" = None,
        mode: Mode = "hard",
        start: Start | None = None,
        order: Order = "auto",
        inflect: bool | None = None,
        formality: Formality | None = None,
        max_rounds: int | None = None,
        empty_penalty: float | None = None,
        beam: int | None = None,
        n_best: int | None = None,
        sample: bool = False,
        seed: int | None = None,
        score: Sequence[str] | None = None,
        rescorer: str | Path | None = None,
        draft_model: str | Path | None = None,
        batch_size: int | None = None,
        precision: Precision | None = None,
        protect: bool | Sequence[str] = True,
        reference_rules: bool = False,
        trace: bool = False,
    ) -> list[Translation]:
        """One result for each line, in order. A line that fails has an `error`; a bad option raises.

        Args:
            terms: For each line, the terms that its translation must contain.
            forbid: For each line, the words and phrases that its translation must not contain.
            drafts: For each line, a translation that is to change only where its terms demand it, or None.
            glossary: Terms that apply wherever their source occurs.
            memory: Approved translations to take, or to start from.
            score: For each line, a translation. It becomes the result's `text`, with the model's `score`.
            protect: Whether placeholders, tags and the like are kept exact; or regular expressions for
                further spans to keep.

        The other options are the flags of `levt translate`.
        """
        chosen = {
            "mode": mode,
            "start": start,
            "order": order,
            "inflect": inflect,
            "formality": formality,
            "max_rounds": max_rounds,
            "empty_penalty": empty_penalty,
            "beam": beam,
            "n_best": n_best,
            "sample": sample,
            "seed": seed,
            "rescorer": rescorer,
            "draft_model": draft_model,
            "batch_size": batch_size,
            "precision": precision,
            "reference_rules": reference_rules,
            "trace": trace,
        }
        options = dataclasses.replace(Options.of(chosen, protect), glossary=glossary, memory=memory)
        lines = _lines(lines)
        demands = zip(lines, _by_line("terms", terms, lines), _by_line("forbid", forbid, lines), strict=True)
        requests = [_request(*demand) for demand in demands]
        if drafts is not None:
            revisions = zip(requests, _drafts(drafts, lines), strict=True)
            requests = [dataclasses.replace(one, draft=draft, revise=True) for one, draft in revisions]
        if sample:
            requests = [dataclasses.replace(one, number=number) for number, one in enumerate(requests, 1)]
        if score is not None:
            options = dataclasses.replace(options, score=True)
            pairs = zip(requests, _targets(score, lines), strict=True)
            requests = [dataclasses.replace(one, target=target) for one, target in pairs]
        return self.submit(requests, options).result()

    def submit(self, requests: Sequence[Request], options: Options) -> Pending[Translation]:
        """The one way in, for `translate` and the commands. It is not part of the public interface.

        It waits only for trials: where a term without a source fits, and which word a draft has for one.
        """
        self._check(options)
        if options.score:
            no_search = self._scheduler.submit([], options)
            return Pending(no_search, lambda _: self._scorer.scored(requests, options))
        pair = self.source, options.target or self.target
        if options.glossary is not None:
            options = dataclasses.replace(options, glossary=options.glossary.for_languages(*pair))
        requests, joined = without_choices(requests, *pair)
        if options.memory is not None:
            from levt_jax.revising.recalling import with_match

            requests = [with_match(request, options, *pair) for request in requests]
        requests = with_old_words(
            requests,
            lambda request: lacking_terms(request.draft or "", self._planner.plan(request, options)),
            lambda lines: self._without_terms(lines, options),
        )
        segmenter = self._segmenter(options)
        plans = [segmenter.segmented(self._planner.plan(request, options)) for request in requests]
        plans = with_seeds(self._after_trials(plans, segmenter), requests, options)
        segments = [one for plan in plans for own in (plan, plan.base) if own for one in own.segments]
        return Pending(
            self._scheduler.submit(segments, options, Retries(segmenter)),
            lambda outputs: joined([finished(plan, outputs, self._tokenizer, options) for plan in plans]),
        )

    def warm_up(self, options: Options) -> None:
        """From now on, no request with these search options waits for a compilation. It is for the server.

        Batches keep to fewer shapes, which all are made ready here.
        """
        self._check(options)
        self._engine.sizes = self._engine.sizes._replace(widths=FEW_WIDTHS)
        self._engine.warm_up(options, FEW_WIDTHS[-1])

    def use_few_shapes(self) -> None:
        """For a model that is only to be scored, where compiling would take longer than translating."""
        self._engine.sizes = self._engine.sizes._replace(widths=(48, 96, 256, 1024), alone=0, few=0)

    @property
    def settings(self) -> Settings | BeamSettings:
        """For `decode`: `hard` mode, with the search settings that were tuned for this model."""
        settings = self._engine.settings(Options())
        if isinstance(settings, BeamSettings):
            return dataclasses.replace(settings, beams=max(settings.beams, RETRY_BEAM))
        if not isinstance(settings, Settings):
            how = self._engine.capabilities.description
            raise LevtError(
                f"`decode` and its settings are for Levenshtein and autoregressive models, and {how}."
            )
        return settings

    def to_arrays(
        self, sentences: Iterable[str], terms: TermsByLine | None = None
    ) -> tuple[np.ndarray, TermArrays]:
        """The `source` and `terms` of `decode`: a row a sentence."""
        sentences, options = _lines(sentences), Options(patterns=None)
        segmenter = self._segmenter(options)
        segments: list[Segment] = []
        for number, (sentence, own) in enumerate(
            zip(sentences, _by_line("terms", terms, sentences), strict=True), 1
        ):
            plan = self._planner.plan(_request(sentence, own, ()), options)
            plan = segmenter.segmented(plan, split=False)
            if not plan.segments:
                raise LevtError(f"Sentence {number}: {plan.error or 'it is blank'}.")
            # `decode` makes one attempt, so it forces even the terms that a model would first be asked for.
            segments += [segmenter.with_locks(one, one.terms, one.protected) for one in plan.segments]
        batch = Batch(segments, len(segments), max(map(self._engine.sizes.width_of, segments), default=1))
        return batch.arrays(self.model.symbols.pad)

    def to_text(self, tokens: Iterable[int]) -> str:
        """The text of one row of a canvas's tokens, as the tokenizer spells it."""
        return self._tokenizer.decode([token for token in np.asarray(tokens).tolist() if token >= 0])[0]

    def _check(self, options: Options) -> None:
        if options.inflect and not languages.matches(self.target, "de"):
            raise LevtError(f"'inflect' knows German only, not '{self.target}'. List each term's forms.")
        self._engine.capabilities.check(options)
        self._engine.settings(options)

    def _segmenter(self, options: Options) -> Segmenter:
        return Segmenter(self._tokenizer, self._manifest, self._engine.capabilities.under(options), options)

    def _without_terms(self, lines: list[str], options: Options) -> list[str]:
        bare = dataclasses.replace(options, glossary=None, memory=None)
        return [one.text for one in self.submit(list(map(Request, lines)), bare).result()]

    def _after_trials(self, plans: list[Plan], segmenter: Segmenter) -> list[Plan]:
        trials = [segmenter.trials(plan) for plan in plans]

        def finish(outputs: Outputs) -> list[Plan]:
            pairs = zip(plans, trials, strict=True)
            return [segmenter.after_trials(plan, {one: outputs[one] for one in own}) for plan, own in pairs]

        future = self._scheduler.submit([trial for own in trials for trial in own], segmenter.options)
        return Pending(future, finish).result()


def _lines(lines: Iterable[str]) -> list[str]:
    lines = lines if isinstance(lines, str) else list(lines)
    if isinstance(lines, str) or not all(isinstance(line, str) for line in lines):
        raise LevtError('Give a list of strings, such as ["The dog sleeps."].')
    return lines


def _drafts(drafts: Sequence[str | None], lines: list[str]) -> Sequence[str | None]:
    fits = isinstance(drafts, list | tuple) and all(isinstance(draft, str | None) for draft in drafts)
    if not fits or len(drafts) != len(lines):
        raise LevtError(f"`drafts` takes a list with a string or None for each of the {len(lines)} lines.")
    return drafts


def _targets(targets: Sequence[str], lines: list[str]) -> list[str]:
    if len(targets := _lines(targets)) != len(lines):
        raise LevtError(f"There are {len(lines)} lines but {len(targets)} translations in `score`.")
    return targets


def _request(line: str, terms: Sequence[str | Constraint], forbid: Sequence[str]) -> Request:
    """A string stands for a term without a source. A bad one fails its own line alone."""
    try:
        constraints = (term if isinstance(term, Constraint) else Constraint(target=term) for term in terms)
        return Request(line, tuple(constraints), tuple(forbid))
    except LineError as error:
        return Request(line, error=str(error))


def _by_line(name: str, lists: Sequence[Sequence[T]] | None, lines: list[str]) -> Sequence[Sequence[T]]:
    lists = [()] * len(lines) if lists is None else list(lists)
    if not all(isinstance(own, list | tuple) for own in lists):
        raise LevtError(f'`{name}` takes one list for each line, such as [["Hund"], []].')
    if len(lists) != len(lines):
        raise LevtError(f"There are {len(lines)} lines but {len(lists)} lists in `{name}`.")
    return lists
