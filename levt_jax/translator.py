"""Text in, text out."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import regex

from levt_jax.config import Mode, Order, Precision
from levt_jax.constraints import Constraint
from levt_jax.errors import LevtError, LineError
from levt_jax.glossary import Glossary
from levt_jax.models.levenshtein import LevenshteinTransformer
from levt_jax.results import Translation
from levt_jax.schema import build
from levt_jax.search.refine import TermArrays
from levt_jax.search.settings import Settings
from levt_jax.storage.bundle import Bundle, load_bundle
from levt_jax.storage.compiled import use_compilation_cache
from levt_jax.storage.manifest import DEFAULT_MODEL, find_folder
from levt_jax.text.protected import compile_pattern
from levt_jax.translation.batches import Batch, Output, bucket
from levt_jax.translation.beam_engine import BeamEngine
from levt_jax.translation.edit_engine import EditEngine
from levt_jax.translation.locks import Lock, find_locks
from levt_jax.translation.options import Options
from levt_jax.translation.rendering import Part, assemble, canvas_parts
from levt_jax.translation.segments import Segment, Segmenter
from levt_jax.translation.span_guard import SpanGuard
from levt_jax.translation.tracing import trace as trace_segment
from levt_jax.translation.unspellable import Unspellable

MAX_LINE_CHARACTERS = 100_000

Terms = Sequence[Sequence[str | Constraint]]


@dataclass(frozen=True)
class _Plan:
    """A line, ready for the engine."""

    source: str
    terms: list[Lock] = field(default_factory=list)
    protected: list[Lock] = field(default_factory=list)
    segments: list[Segment] = field(default_factory=list)
    error: str | None = None


class Translator:
    """A model with its tokenizer. Make one with `Translator.load`.

    Attributes:
        model: The Flax module, for `decode`.
        source, target: The language codes.
    """

    def __init__(self, bundle: Bundle) -> None:
        use_compilation_cache()
        self.model = bundle.model
        self.source, self.target = bundle.manifest.source, bundle.manifest.target
        self._tokenizer, self._manifest = bundle.tokenizer, bundle.manifest
        self._unspellable = Unspellable(bundle.tokenizer)
        self._engine = (
            EditEngine(self.model, bundle.manifest.search)
            if isinstance(self.model, LevenshteinTransformer)
            else BeamEngine(self.model, bundle.manifest.search)
        )

    @classmethod
    def load(cls, model: str | Path = DEFAULT_MODEL) -> "Translator":
        """From a built-in name or a model folder."""
        return cls(load_bundle(find_folder(model)))

    def translate(
        self,
        lines: Iterable[str],
        *,
        terms: Terms | None = None,
        glossary: Glossary | None = None,
        mode: Mode = "hard",
        start: str | None = None,
        order: Order = "auto",
        max_rounds: int | None = None,
        empty_penalty: float | None = None,
        beam: int | None = None,
        batch_size: int | None = None,
        precision: Precision = "float32",
        protect: bool | Sequence[str] = True,
        reference_rules: bool = False,
        trace: bool = False,
    ) -> list[Translation]:
        """One result for each line, in order. A line that fails has an `error`; a bad option raises.

        Args:
            terms: For each line, the terms that its translation must contain.
            glossary: Terms that apply wherever their source occurs.
            protect: Whether placeholders, tags and the like are kept exact; or regular expressions for
                further spans to keep.

        The other options are the flags of `levt translate`.
        """
        chosen = {
            "mode": mode,
            "start": start,
            "order": order,
            "max_rounds": max_rounds,
            "empty_penalty": empty_penalty,
            "beam": beam,
            "batch_size": batch_size,
            "precision": precision,
            "reference_rules": reference_rules,
            "trace": trace,
        }
        options = build(Options, chosen)
        if glossary is not None:
            glossary = glossary.for_languages(self.source, self.target)
        patterns = _patterns(protect, options)
        plans = [self._plan(*request, glossary, patterns, options) for request in _requests(lines, terms)]
        segments = [segment for plan in plans for segment in plan.segments]
        outputs = self._engine.run(segments, options)
        by_segment = dict(zip(segments, outputs, strict=True))
        return [self._render(plan, by_segment, options) for plan in plans]

    @property
    def settings(self) -> Settings:
        """For `decode`: `hard` mode, with the search settings that were tuned for this model."""
        if not isinstance(self._engine, EditEngine):
            raise LevtError(
                "`decode` and its settings are for Levenshtein models, and this is autoregressive."
            )
        return self._engine.settings(Options())

    def to_arrays(
        self, sentences: Iterable[str], terms: Terms | None = None
    ) -> tuple[np.ndarray, TermArrays]:
        """The `source` and `terms` of `decode`: a row a sentence, with its terms in the order given."""
        whole = Options(reference_rules=True)
        segments = []
        for number, request in enumerate(_requests(sentences, terms), 1):
            plan = self._plan(*request, None, None, whole)
            if not plan.segments:
                raise LevtError(f"Sentence {number}: {plan.error or 'it is blank'}.")
            segments += plan.segments
        batch = Batch(segments, len(segments), max(map(bucket, segments), default=1))
        source, tokens, indices = batch.arrays(self.model.symbols.pad)
        return source, TermArrays(tokens=tokens, indices=indices)

    def to_text(self, tokens: Iterable[int]) -> str:
        """The text of one row of a canvas's tokens, as the tokenizer spells it."""
        return self._tokenizer.decode([token for token in np.asarray(tokens).tolist() if token >= 0])[0]

    def _plan(
        self,
        source: str,
        given: Sequence[str | Constraint],
        glossary: Glossary | None,
        patterns: list[regex.Pattern] | None,
        options: Options,
    ) -> _Plan:
        try:
            constraints = [
                term if isinstance(term, Constraint) else Constraint(target=term) for term in given
            ]
            _check_text(source, constraints)
            if not source.strip():
                if constraints and options.mode != "none":
                    raise LineError("it has terms but no text")
                return _Plan(source)
            unspellable = [] if patterns is None else self._unspellable.find(source)
            hard = options.mode == "hard"
            terms, protected = find_locks(
                source, constraints, glossary, patterns, hard=hard, unspellable=unspellable
            )
            segmenter = Segmenter(source, terms, protected, self._tokenizer, self._manifest, options)
            return _Plan(source, terms, protected, segmenter.segments())
        except LineError as error:
            return _Plan(source, error=str(error))

    def _render(self, plan: _Plan, outputs: Mapping[Segment, Output], options: Options) -> Translation:
        own = [outputs[segment] for segment in plan.segments]
        if any(output.overflow for output in own):
            return Translation(source=plan.source, error="the translation outgrew the largest canvas")
        if plan.error or not plan.source.strip():
            return Translation(source=plan.source, error=plan.error)
        parts: list[Part] = []
        warnings = []
        guard = SpanGuard(plan.source, plan.protected) if plan.protected else None
        position = len(plan.source) - len(plan.source.lstrip())
        for segment, output in zip(plan.segments, own, strict=True):
            parts.append(_between(plan.source[position : segment.span[0]]))
            if options.reference_rules:
                parts += self._tokenizer.decode(output.tokens)
            else:
                written = canvas_parts(plan.source, segment, output.tokens, output.marks, self._tokenizer)
                parts += guard.cleaned(written) if guard else written
            position = segment.span[1]
            if output.at_limit:
                warnings.append("the translation reached its length limit, so words may be missing")
            if len(output.tokens) <= sum(lock.kind != "term" for lock in segment.locks):
                warnings.append(f"the model wrote nothing for {plan.source[slice(*segment.span)][:60]!r}")
        if guard and guard.removed:
            warnings.append(f"removed {guard.removed[0]!r}, which the model added to the protected spans")
        text, terms = assemble([*parts, _between(plan.source[position:].rstrip())], plan.terms)
        return Translation(
            source=plan.source,
            text=text,
            rounds=max((output.rounds for output in own), default=0),
            terms=terms,
            warnings=tuple(dict.fromkeys(warnings)),
            trace=self._trace(plan, options) if options.trace else (),
        )

    def _trace(self, plan: _Plan, options: Options) -> tuple[str, ...]:
        assert isinstance(self._engine, EditEngine) and isinstance(self.model, LevenshteinTransformer)
        settings = self._engine.settings(options)
        traces = (trace_segment(self.model, self._tokenizer, segment, settings) for segment in plan.segments)
        return tuple(itertools.chain.from_iterable(traces))


def _requests(lines: Iterable[str], terms: Terms | None) -> list[tuple[str, Sequence[str | Constraint]]]:
    lines = lines if isinstance(lines, str) else list(lines)
    if isinstance(lines, str) or not all(isinstance(line, str) for line in lines):
        raise LevtError('Give a list of strings, such as ["The dog sleeps."].')
    terms = [()] * len(lines) if terms is None else list(terms)
    if not all(isinstance(own, list | tuple) for own in terms):
        raise LevtError('`terms` takes one list for each line, such as [["Hund"], []].')
    if len(terms) != len(lines):
        raise LevtError(f"There are {len(lines)} lines but {len(terms)} lists of terms.")
    return list(zip(lines, terms, strict=True))


def _patterns(protect: bool | Sequence[str], options: Options) -> list[regex.Pattern] | None:
    if isinstance(protect, bool):
        return [] if protect and not options.reference_rules else None
    if protect and options.reference_rules:
        raise LevtError("The reference's rules have no protected spans, so they take no pattern.")
    return [compile_pattern(pattern) for pattern in ([protect] if isinstance(protect, str) else protect)]


def _check_text(line: str, constraints: Sequence[Constraint]) -> None:
    if len(line) > MAX_LINE_CHARACTERS:
        raise LineError(f"it has {len(line)} characters, and the limit is {MAX_LINE_CHARACTERS}")
    try:
        "".join([line, *(constraint.forms[0] for constraint in constraints)]).encode()
    except UnicodeEncodeError:
        raise LineError("it holds a lone surrogate, which is not text") from None


_OTHER_BREAKS = dict.fromkeys(map(ord, "\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"), " ")


def _between(text: str) -> str:
    """Source text that is copied. Characters that some tools take for line ends become spaces."""
    return text.translate(_OTHER_BREAKS)
