"""From a line and what is demanded of it to segments that are ready for a search."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import regex

from levt_jax.config import SearchConfig
from levt_jax.errors import LineError
from levt_jax.glossary import Glossary
from levt_jax.requests import Constraint, Request
from levt_jax.text.spans import Span
from levt_jax.text.tokenizer import Tokenizer
from levt_jax.translation.capabilities import Capabilities
from levt_jax.translation.forbidden import reconciled
from levt_jax.translation.locks import Lock, find_locks, inflected
from levt_jax.translation.options import Options
from levt_jax.translation.outputs import Output
from levt_jax.translation.segments import Segment, Segmenter
from levt_jax.translation.unspellable import Unspellable

MAX_LINE_CHARACTERS = 100_000

_MAX_TRIALS = 256
"""For one line. Beyond it, terms without a source stay in the first segment."""


@dataclass(frozen=True)
class Plan:
    """A line, ready for a search. A blank or failed one has no segmenter."""

    source: str
    segmenter: Segmenter | None = None
    terms: list[Lock] = field(default_factory=list)
    protected: list[Lock] = field(default_factory=list)
    forbidden: tuple[str, ...] = ()
    segments: list[Segment] = field(default_factory=list)
    error: str | None = None

    def trials(self) -> list[Segment]:
        """Each term that has no place in the line, alone in each segment, if there is a choice."""
        if self.segmenter is None or len(self.segments) < 2:
            return []
        homeless = [lock for lock in self.segments[0].locks if not lock.span]
        if len(homeless) * len(self.segments) > _MAX_TRIALS:
            return []
        try:
            return [self.segmenter.alone_in(segment, term) for term in homeless for segment in self.segments]
        except LineError:
            return []

    def rehoused(self, trials: Mapping[Segment, Output]) -> "Plan":
        """With each of those terms in the segment where it had the most confidence."""
        if self.segmenter is None or not trials:
            return self
        scores = {trial: output.confidence[0] for trial, output in trials.items()}
        homes: dict[Lock, Span] = {}
        for trial in sorted(
            (trial for trial in scores if scores[trial] >= 0), key=lambda trial: -scores[trial]
        ):
            homes.setdefault(trial.locks[0], trial.span)
        try:
            segments = self.segmenter.segments(homes)
        except LineError:
            return self
        return dataclasses.replace(self, segments=segments)


class Planner:
    def __init__(self, tokenizer: Tokenizer, search: SearchConfig, capabilities: Capabilities) -> None:
        self._tokenizer, self._search, self._capabilities = tokenizer, search, capabilities
        self._unspellable = Unspellable(tokenizer)

    def plan(
        self,
        request: Request,
        glossary: Glossary | None,
        patterns: list[regex.Pattern] | None,
        options: Options,
        split: bool = True,
    ) -> Plan:
        """What is wrong with this line alone becomes the plan's `error`."""
        line, constraints, forbid = request.text, request.terms, request.forbid
        if request.error:
            return Plan(line, error=request.error)
        try:
            _check_text(line, constraints)
            if not line.strip():
                if constraints and options.mode != "none":
                    raise LineError("it has terms but no text")
                return Plan(line)
            unspellable = [] if patterns is None else self._unspellable.find(line)
            hard = options.mode == "hard"
            terms, protected = find_locks(
                line, constraints, glossary, patterns, hard=hard, unspellable=unspellable
            )
            terms = [*map(inflected, terms)] if options.inflect else terms
            if options.mode == "none":
                _, forbidden = reconciled(forbid, [], locked=False)
            else:
                terms, forbidden = reconciled(forbid, terms, locked=hard)
            capabilities = self._capabilities.under(options)
            segmenter = Segmenter(
                line, terms, protected, self._tokenizer, self._search, capabilities, options, forbidden
            )
            return Plan(line, segmenter, terms, protected, forbidden, segmenter.segments(split=split))
        except LineError as error:
            return Plan(line, error=str(error))


def _check_text(line: str, constraints: Sequence[Constraint]) -> None:
    if len(line) > MAX_LINE_CHARACTERS:
        raise LineError(f"it has {len(line)} characters, and the limit is {MAX_LINE_CHARACTERS}")
    try:
        "".join([line, *(form for constraint in constraints for form in constraint.forms)]).encode()
    except UnicodeEncodeError:
        raise LineError("it holds a lone surrogate, which is not text") from None
