"""Text in, text out."""

import dataclasses
import itertools
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import jax
import numpy as np
import regex

from levt_jax.config import Mode, Order, Precision, Start
from levt_jax.constraints import Constraint
from levt_jax.errors import LevtError
from levt_jax.glossary import Glossary
from levt_jax.importers.derived import open_model
from levt_jax.models.autoregressive import AutoregressiveTransformer
from levt_jax.models.levenshtein import LevenshteinTransformer
from levt_jax.results import Translation
from levt_jax.schema import build
from levt_jax.search.settings import Settings
from levt_jax.search.terms import TermArrays
from levt_jax.storage.bundle import Bundle
from levt_jax.storage.compiled import use_compilation_cache
from levt_jax.storage.manifest import DEFAULT_MODEL, Manifest
from levt_jax.text import languages
from levt_jax.text.german import inflected_forms
from levt_jax.text.protected import compile_pattern
from levt_jax.translation.attempts import Attempts
from levt_jax.translation.batches import Batch, Output, Search, bucket, in_batches
from levt_jax.translation.beam_engine import BeamEngine
from levt_jax.translation.edit_engine import EditEngine
from levt_jax.translation.finishing import finished
from levt_jax.translation.options import Options
from levt_jax.translation.planning import Plan, Planner
from levt_jax.translation.pnat_engine import PnatEngine
from levt_jax.translation.segments import Segment
from levt_jax.translation.tracing import trace as trace_segment

T = TypeVar("T")
Terms = Sequence[Sequence[str | Constraint]]


class Translator:
    """A model with its tokenizer. Make one with `Translator.load`.

    Attributes:
        model: The Flax module, for `decode`.
        source, target: The language codes.
    """

    def __init__(self, bundle: Bundle) -> None:
        if not isinstance(bundle, Bundle):
            raise LevtError("To open a model, call Translator.load().")
        use_compilation_cache()
        self.model = bundle.model
        self.source, self.target = bundle.manifest.source, bundle.manifest.target
        self._tokenizer, self._manifest = bundle.tokenizer, bundle.manifest
        self._planner = Planner(bundle.tokenizer, bundle.manifest)
        self._engine = _engine(bundle)

    @classmethod
    def load(cls, model: str | Path = DEFAULT_MODEL) -> "Translator":
        """From a built-in name or a model folder."""
        return cls(open_model(model))

    def translate(
        self,
        lines: Iterable[str],
        *,
        terms: Terms | None = None,
        forbid: Sequence[Sequence[str]] | None = None,
        glossary: Glossary | None = None,
        mode: Mode = "hard",
        start: Start | None = None,
        order: Order = "auto",
        inflect: bool = False,
        max_rounds: int | None = None,
        empty_penalty: float | None = None,
        beam: int | None = None,
        rescorer: str | Path | None = None,
        batch_size: int | None = None,
        precision: Precision = "float32",
        protect: bool | Sequence[str] = True,
        reference_rules: bool = False,
        trace: bool = False,
    ) -> list[Translation]:
        """One result for each line, in order. A line that fails has an `error`; a bad option raises.

        Args:
            terms: For each line, the terms that its translation must contain.
            forbid: For each line, the words and phrases that its translation must not contain.
            glossary: Terms that apply wherever their source occurs.
            protect: Whether placeholders, tags and the like are kept exact; or regular expressions for
                further spans to keep.

        The other options are the flags of `levt translate`.
        """
        chosen = {
            "mode": mode,
            "start": start,
            "order": order,
            "inflect": inflect,
            "max_rounds": max_rounds,
            "empty_penalty": empty_penalty,
            "beam": beam,
            "rescorer": rescorer,
            "batch_size": batch_size,
            "precision": precision,
            "reference_rules": reference_rules,
            "trace": trace,
        }
        options = build(Options, chosen)
        if glossary is not None:
            glossary = glossary.for_languages(self.source, self.target)
        patterns = _patterns(protect, options)
        if options.inflect:
            _check_inflection(self._manifest, options)
        lines = _lines(lines)
        requests = zip(lines, _by_line("terms", terms, lines), _by_line("forbid", forbid, lines), strict=True)
        plans = [self._planner.plan(*request, glossary, patterns, options) for request in requests]
        drafting = options.drafting(self._manifest.model)
        pnat = isinstance(self._engine, PnatEngine)
        if options.rescorer and not pnat:
            raise LevtError("'rescorer' chooses among a PNAT model's lengths, and this is no PNAT model.")
        search = self._engine.search(options)
        if (drafting or pnat) and options.order != "given":
            plans = self._with_homes(plans, search, options)
        attempts = Attempts(search, self._tokenizer, self._manifest.model.inline_terms if drafting else None)
        outputs = self._run([segment for plan in plans for segment in plan.segments], attempts, options)
        return [self._finish(plan, outputs, options) for plan in plans]

    @property
    def settings(self) -> Settings:
        """For `decode`: `hard` mode, with the search settings that were tuned for this model."""
        if not isinstance(self._engine, EditEngine):
            family = self._manifest.model.family
            raise LevtError(f"`decode` and its settings are for Levenshtein models, and this is {family}.")
        return self._engine.settings(Options())

    def to_arrays(
        self, sentences: Iterable[str], terms: Terms | None = None
    ) -> tuple[np.ndarray, TermArrays]:
        """The `source` and `terms` of `decode`: a row a sentence."""
        sentences, segments = _lines(sentences), []
        for number, (sentence, own) in enumerate(
            zip(sentences, _by_line("terms", terms, sentences), strict=True), 1
        ):
            plan = self._planner.plan(sentence, own, (), None, None, Options(), split=False)
            if not plan.segments:
                raise LevtError(f"Sentence {number}: {plan.error or 'it is blank'}.")
            segments += plan.segments
        batch = Batch(segments, len(segments), max(map(bucket, segments), default=1))
        return batch.arrays(self.model.symbols.pad)

    def to_text(self, tokens: Iterable[int]) -> str:
        """The text of one row of a canvas's tokens, as the tokenizer spells it."""
        return self._tokenizer.decode([token for token in np.asarray(tokens).tolist() if token >= 0])[0]

    def _run(self, segments: list[Segment], search: Search, options: Options) -> dict[Segment, Output]:
        return in_batches(
            segments, options.batch_size or self._engine.batch_size * jax.local_device_count(), search
        )

    def _with_homes(self, plans: list[Plan], search: Search, options: Options) -> list[Plan]:
        """In a line of several segments, a term without a source goes where the model likes it best."""
        trials = [plan.trials() for plan in plans]
        outputs = self._run([trial for own in trials for trial in own], search, options)
        return [
            plan.rehoused({trial: outputs[trial] for trial in own})
            for plan, own in zip(plans, trials, strict=True)
        ]

    def _finish(self, plan: Plan, outputs: Mapping[Segment, Output], options: Options) -> Translation:
        translation = finished(plan, outputs, self._tokenizer, options)
        if not options.trace or translation.error:
            return translation
        assert isinstance(self._engine, EditEngine) and isinstance(self.model, LevenshteinTransformer)
        settings = self._engine.settings(options)
        decoded = (outputs[segment].revised or segment for segment in plan.segments)
        traces = (trace_segment(self.model, self._tokenizer, segment, settings) for segment in decoded)
        return dataclasses.replace(translation, trace=tuple(itertools.chain.from_iterable(traces)))


def _engine(bundle: Bundle) -> EditEngine | BeamEngine | PnatEngine:
    if isinstance(bundle.model, LevenshteinTransformer):
        return EditEngine(bundle.model, bundle.manifest.search)
    if isinstance(bundle.model, AutoregressiveTransformer):
        return BeamEngine(bundle.model, bundle.manifest.search)
    return PnatEngine(bundle)


def _lines(lines: Iterable[str]) -> list[str]:
    lines = lines if isinstance(lines, str) else list(lines)
    if isinstance(lines, str) or not all(isinstance(line, str) for line in lines):
        raise LevtError('Give a list of strings, such as ["The dog sleeps."].')
    return lines


def _by_line(name: str, lists: Sequence[Sequence[T]] | None, lines: list[str]) -> Sequence[Sequence[T]]:
    lists = [()] * len(lines) if lists is None else list(lists)
    if not all(isinstance(own, list | tuple) for own in lists):
        raise LevtError(f'`{name}` takes one list for each line, such as [["Hund"], []].')
    if len(lists) != len(lines):
        raise LevtError(f"There are {len(lines)} lines but {len(lists)} lists in `{name}`.")
    return lists


def _patterns(protect: bool | Sequence[str], options: Options) -> list[regex.Pattern] | None:
    if isinstance(protect, bool):
        return [] if protect and not options.reference_rules else None
    if protect and options.reference_rules:
        raise LevtError("The reference's rules have no protected spans, so they take no pattern.")
    return [compile_pattern(pattern) for pattern in ([protect] if isinstance(protect, str) else protect)]


def _check_inflection(manifest: Manifest, options: Options) -> None:
    if not languages.matches(manifest.target, "de"):
        raise LevtError(f"'inflect' knows German only, not '{manifest.target}'. List each term's forms.")
    if not options.chooses(manifest.model):
        raise LevtError("'inflect' needs a draft or a beam to choose a form. Bare terms keep their first.")
    inflected_forms("")  # Raises if the lexicon is not installed.
