"""The first step for a line: finding all that its translation must hold, and must not."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import regex

from levt_jax.checks import foreign_language
from levt_jax.errors import LineError
from levt_jax.requests import MemoryMatch, Request
from levt_jax.text import languages
from levt_jax.text.german import inflected_forms, noun_forms
from levt_jax.text.protected import Protected, find_protected
from levt_jax.text.source_format import FILLER
from levt_jax.text.spans import Span, starting_in
from levt_jax.text.tokenizer import Tokenizer
from levt_jax.text.words import UNSPACED
from levt_jax.translation.forbidden import reconciled
from levt_jax.translation.locks import Lock, find_locks
from levt_jax.translation.options import Options
from levt_jax.translation.quantities import (
    is_rare_symbol,
    local_numbers,
    ordinal_endings,
    quantities,
    with_local_quantities,
)
from levt_jax.translation.segments import Segment
from levt_jax.translation.surface import is_swiss, read_as_characters, without_accents
from levt_jax.translation.tag_moving import with_tags_outside_terms

MAX_LINE_CHARACTERS = 100_000

_ORDINARY = regex.compile(r"[a-zA-Z0-9.,!?'\"\s\p{Pi}\p{Pf}\p{Pd}\p{C}\p{M}]")
"""Characters that are never copied: a translation does not miss a kind of quotation mark or dash."""

_OF = regex.compile(r"(?ir)\b(?:of|during|despite) (?:\S+ ){0,3}\Z")
_MAY_BE_PLURAL = regex.compile(r"(?i)(?:s|men|children|people|feet|teeth|mice|data|media|criteria)\b")

_UNIT = regex.compile(rf"(?V1)(?P<word>[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]+|\p{{L}})|\S")


@dataclass(frozen=True)
class Plan:
    """A line with everything that is demanded of its translation.

    Attributes:
        reading: The line as the model is to read it. Every place in it is the same as in `source`.
        protected: The spans that are copied from the source, such as placeholders and tags, in its order.
        forbidden: Every spelling that must be kept out.
        segments: What a `Segmenter` has cut it into. The text between them is copied.
        warnings: What the user should know, whatever the translation.
        doubts: By its source, the flag for each term that may have the wrong sense.
        numbers: How numbers in its translation are respelt in the end.
        given, moved: The line before tags were moved out of its terms, and where each such term was in that.
        language: The one that it is evidently in, if that is not the model's. It is then left as it is.
        draft, revise, match: As in `Request`.
        languages: Its source and target.
        base: With a close match, the plan for the match's own source.
        error: Why the line cannot be translated.
    """

    source: str
    reading: str = ""
    terms: Sequence[Lock] = ()
    protected: Sequence[Lock] = ()
    forbidden: tuple[str, ...] = ()
    segments: Sequence[Segment] = ()
    warnings: tuple[str, ...] = ()
    doubts: Mapping[str, str] = dataclasses.field(default_factory=dict)
    numbers: dict[str, str] = dataclasses.field(default_factory=dict)
    given: str | None = None
    moved: Mapping[Span, Span] = dataclasses.field(default_factory=dict)
    language: str | None = None
    draft: str | None = None
    revise: bool = False
    match: MemoryMatch | None = None
    base: "Plan | None" = None
    languages: tuple[str, str] = ("", "")
    error: str | None = None

    @functools.cached_property
    def protected_spans(self) -> list[Span]:
        return [lock.span for lock in self.protected if lock.span]

    def protected_in(self, span: Span) -> Sequence[Lock]:
        return self.protected[starting_in(self.protected_spans, span)]


class Planner:
    """Plans lines for one model. Source text that it can neither read nor write is protected too."""

    def __init__(self, tokenizer: Tokenizer, source: str, target: str) -> None:
        self._source, self._target = source, target
        self._can_inflect = languages.matches(target, "de")
        self._tokenizer, self._barred = tokenizer, tokenizer.traits().barred
        self._can_spell = functools.lru_cache(maxsize=20_000)(self._tokenizer_can_spell)

    def plan(self, request: Request, options: Options) -> Plan:
        """What is wrong with this line alone becomes the plan's `error`."""
        try:
            return self._plan(request, options)
        except LineError as error:
            return Plan(request.text, error=str(error))

    def _plan(self, request: Request, options: Options) -> Plan:
        line, hard = request.text, options.mode == "hard"
        check_text(request)
        if not line.strip():
            if request.terms and options.mode != "none":
                raise LineError("it has terms but no text")
            return Plan(line)
        if not options.reference_rules and (language := foreign_language(line, self._source)):
            return Plan(line, language=language)
        draft = request.draft if (request.draft or "").strip() else None
        moved: dict[Span, Span] = {}
        given, reading, found, further = line, line, [], []
        if options.patterns is not None:
            found = find_protected(line, options.patterns)
            line, moved = with_tags_outside_terms(line, found, options)
            if moved:
                request, found = (
                    dataclasses.replace(request, text=line),
                    find_protected(line, options.patterns),
                )
            reading, found = read_as_characters(line, found, self._can_spell)
            reading = without_accents(reading, self._can_spell)
            endings = ordinal_endings(reading, found, self._target)
            further = [*quantities(reading), *endings, *self._unspellable(reading)]
        demands = find_locks(
            request, options, found, further, self._can_inflect and not options.reference_rules
        )
        for start, end in demands.rests:
            reading = reading[: start - 1] + FILLER * (end - start + 1) + reading[end:]
        terms = [
            _inflected(term, line, demands.deprecated) if term.lemmas else term for term in demands.terms
        ]
        if options.mode == "none":
            _, forbidden = reconciled(request.forbid, [], [], locked=False)
        else:
            terms, forbidden = reconciled(request.forbid, demands.deprecated, terms, locked=hard)
        pair = (self._source, options.target or self._target)
        protected = [
            dataclasses.replace(lock, text=with_local_quantities(lock.text, lock.members, *pair))
            for lock in demands.protected
        ]
        if is_swiss(options.target):  # The model writes the `ß` that is replaced in the end.
            forbidden = tuple(
                dict.fromkeys([*forbidden, *(phrase.replace("ss", "ß") for phrase in forbidden)])
            )
        is_close = not request.revise and options.n_best is None
        return Plan(
            line,
            reading,
            terms,
            protected,
            forbidden,
            warnings=tuple(demands.passed_over),
            doubts={} if options.mode == "none" else demands.doubts,
            given=given,
            moved=moved,
            draft=draft,
            revise=request.revise and draft is not None,
            match=request.match,
            base=self.plan(Request(request.match.source, draft=draft), options)
            if is_close and request.match
            else None,
            languages=pair,
            numbers={} if options.patterns is None else local_numbers(line, *pair),
        )

    def _unspellable(self, line: str) -> list[Protected]:
        """Each word and symbol with a character that the vocabulary lacks, or that is a rare symbol."""
        unknown = {character for character in set(line) if not self._can_spell(character)}
        units = (unit for unit in _UNIT.finditer(line) if not unknown.isdisjoint(unit[0])) if unknown else ()
        return [Protected(unit.span(), "value" if unit["word"] else "mark") for unit in units]

    def _tokenizer_can_spell(self, character: str) -> bool:
        if is_rare_symbol(character):
            return False
        if _ORDINARY.match(character):
            return True
        read, written = self._tokenizer.encode_source(character), self._tokenizer.encode_term(character)
        unread = self._tokenizer.symbols.unknown in read or read[-1:] == written[-1:]
        return not (unread and self._barred[written].any())


def _inflected(term: Lock, line: str, deprecated: Sequence[str]) -> Lock:
    """With German inflections as further alternatives, for a search that has to force the term.

    A model that barely knows a noun may choose any form, so an English singular is offered no plural, and
    a genitive only where the English suggests one.
    """
    unwanted = set(deprecated)
    if term.span and not _MAY_BE_PLURAL.search(line[slice(*term.span)]):
        start, end = term.span
        may_be_genitive = _OF.search(line, 0, start) or line.startswith(("'s", "’s"), end)
        for noun in (noun_forms(lemma) for lemma in term.lemmas if lemma.istitle() and lemma.isalpha()):
            if noun.genitives:  # Without one in -s, the plural may be a singular too, as `Studenten` is.
                unwanted |= {*noun.plurals, *noun.datives, *(() if may_be_genitive else noun.genitives)}
    lemmas = (lemma for lemma in term.lemmas if lemma != term.source or term.lemmas == (lemma,))
    new = (form for lemma in lemmas for form in inflected_forms(lemma) if form not in unwanted)
    _, *others = dict.fromkeys([*term.forms, *new])
    return dataclasses.replace(term, alternatives=tuple(others))


def check_text(request: Request) -> None:
    if request.error:
        raise LineError(request.error)
    texts = (request.text, request.draft or "")
    if (longest := max(map(len, texts))) > MAX_LINE_CHARACTERS:
        raise LineError(f"it has {longest} characters, and the limit is {MAX_LINE_CHARACTERS}")
    try:
        "".join([*texts, *(form for term in request.terms for form in term.forms)]).encode()
    except UnicodeEncodeError:
        raise LineError("it holds a lone surrogate, which is not text") from None
