"""Changing a person's translation as little as its terms allow.

The model translates the line again, reading the draft and the terms. A noun is then exchanged by the rules of
`renaming`. The glossary says which is the old one, or else the model's translation shows it.

For other terms, only two kinds of the model's changes are taken over: those that bring in a missing term or
remove a forbidden phrase, and the endings and articles that agree with them. Wherever else it prefers its own
words, the draft's stay.

    draft     Wählen Sie den leeren Ordner aus.        folder -> Verzeichnis
    model     Wähle das leere Verzeichnis.
    result    Wählen Sie das leere Verzeichnis aus.
"""

# ruff: noqa: SIM905

import dataclasses
import difflib
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from levt_jax.glossary.inline_forms import is_plural
from levt_jax.requests import Translation
from levt_jax.text.german import ADJECTIVE_ENDINGS, declined_stem
from levt_jax.text.german_lexicon import lemma
from levt_jax.text.german_nouns import gender_of
from levt_jax.text.german_verbs import PARTICLES, looks_like_verb
from levt_jax.text.protected import find_protected
from levt_jax.text.spans import Coverage, Span
from levt_jax.text.term_forms import Occurrence, assigned, occurrences
from levt_jax.translation.locks import Lock
from levt_jax.translation.planning import Plan
from levt_jax.translation.renaming import Noun, Renaming, respelt_text
from levt_jax.translation.rendering import assemble, with_terms_found

_TOKEN = regex.compile(r"\s*+(\w+(?:-\w+)*|\S)")
"""A word or a sign, with the white space before it."""

_DETERMINER = regex.compile(r"(d)(?:e[rnms]|ie|as)|(k?ein|dies|jed|welch|[dms]ein|ihr|unser)(?:e[rnms]?)?")
_CONTRACTIONS = {
    contraction: preposition
    for preposition, *contractions in map(
        str.split, "in im ins,an am ans,zu zum zur,von vom,bei beim".split(",")
    )
    for contraction in contractions
}
_PRONOUNS = frozenset("er sie es ihn ihm".split())
_REACH = 6
"""The most words before a noun that agree with it."""


class _Word(NamedTuple):
    """`spaced` has the white space before it. `stem` is the same for words that differ only in agreement."""

    text: str
    spaced: str
    span: Span
    stem: str


class _Change(NamedTuple):
    """A stretch of the draft and the model's words for it, which may be the same."""

    old: Sequence[_Word]
    new: Sequence[_Word]

    @property
    def only_agrees(self) -> bool:
        """Whether the two differ in nothing but endings and the definite article."""
        old, new = ([word.stem for word in side if word.stem != "d"] for side in self)
        return old == new


def needs_revising(plan: Plan) -> bool:
    draft = plan.draft or ""
    return not all(_occurrences(draft, plan.terms)) or bool(_forbidden_in(draft, plan))


def revised(plan: Plan, proposal: Translation) -> Translation:
    """The plan's draft, mended with the model's `proposal`. It fails if that does not give every term."""
    text = draft = plan.draft or ""
    if not plan.segments:
        proposal = Translation(source=plan.source, warnings=plan.warnings)
    elif needs_revising(dataclasses.replace(plan, draft=(text := _renamed(draft, proposal.text, plan)))):
        if proposal.error:
            return proposal
        text = _merged(text, proposal.text, plan)
    else:  # None of the model's words were taken, so its doubts do not apply.
        proposal = Translation(source=plan.source, warnings=plan.warnings, passes=proposal.passes)
    if needs_revising(dataclasses.replace(plan, draft=text)) or _protected(text) != _protected(draft):
        return Translation(source=proposal.source, error="the draft could not be mended; revise it by hand")
    _, terms = assemble(with_terms_found([text], plan.terms), plan.terms, {})
    return dataclasses.replace(proposal, text=text, terms=terms, score=None, alternatives=())


def _occurrences(text: str, terms: Sequence[Lock]) -> list[Occurrence | None]:
    return assigned(text, [(term.lemmas or term.forms, not term.lemmas) for term in terms])


def _forbidden_in(text: str, plan: Plan) -> list[Span]:
    """Outside its terms and protected spans. Beside terms that inflect, an old word's forms count too."""
    if not plan.forbidden:
        return []
    exact = not any(term.lemmas for term in plan.terms)
    allowed = [one.span for one in (*_occurrences(text, plan.terms), *find_protected(text)) if one]
    found = (one.span for phrase in plan.forbidden for one in occurrences(text, phrase, exact=exact))
    return list(filter(Coverage(len(text), allowed).claim, found))


def _protected(text: str) -> list[str]:
    return sorted(text[slice(*one.span)] for one in find_protected(text))


def _renamed(draft: str, proposal: str, plan: Plan) -> str:
    """With each noun exchanged for which the rules suffice."""
    for _ in range(len(plan.terms) + len(_forbidden_in(draft, plan))):
        changes = next(filter(None, (one.respellings() for one in _renamings(draft, proposal, plan))), None)
        if not changes:
            break
        draft = respelt_text(draft, changes)
    return draft


def _renamings(draft: str, proposal: str, plan: Plan) -> Iterator[Renaming]:
    met, unwanted = _occurrences(draft, plan.terms), _forbidden_in(draft, plan)
    proposed = _occurrences(proposal, plan.terms)
    uses = Counter[tuple[str, ...]]()
    for term, occurrence, in_proposal in zip(plan.terms, met, proposed, strict=True):
        if not term.lemmas or not term.text.istitle():
            continue
        listed = [
            (one.span, old)
            for old in term.replaces
            for one in occurrences(draft, old, exact=False)
            if one.span in unwanted and old.istitle() and old.isalpha()
        ]
        shown = _replaced_noun(draft, proposal, in_proposal.span) if in_proposal and not occurrence else None
        english = plan.source[slice(*term.span)].lower() if term.span else ""
        plural = english != (term.source or "").lower() and is_plural(english or "-")
        new = Noun(term.text, term.gender or gender_of(term.text))
        uses[term.forms] += 1
        # The uses of a term take the old word's places in turn, and the last takes any that are left.
        is_last = uses[term.forms] == sum(other.forms == term.forms for other in plan.terms)
        for span, old in (listed or filter(None, [shown])) if is_last or not occurrence else ():
            yield Renaming(draft, span, Noun(old, gender_of(old)), new, plural, proposal)


def _replaced_noun(draft: str, proposal: str, term: Span) -> tuple[Span, str] | None:
    """The noun of the draft, or the part of it, for which the model wrote the term. With its lemma."""
    for change in _changes(_words(draft), _words(proposal)):
        holder = next((word for word in change.new if _touches([word], [term])), None)
        nouns = [
            word for word in change.old if word.text[0].isupper() and not _DETERMINER.fullmatch(word.stem)
        ]
        if not holder or len(nouns) != 1:
            continue
        (old,), lead, tail = nouns, proposal[holder.span[0] : term[0]], proposal[term[1] : holder.span[1]]
        part = old.text.removeprefix(lead).removesuffix(tail).capitalize()
        is_aligned = len(lead + part + tail) == len(old.text)
        if is_aligned and part.isalpha() and (noun := lemma(part) or lemma(part.removesuffix("s"))):
            return (old.span[0] + len(lead), old.span[1] - len(tail)), noun
    return None


def _merged(draft: str, proposal: str, plan: Plan) -> str:
    lacking = {
        term.forms for term, met in zip(plan.terms, _occurrences(draft, plan.terms), strict=True) if not met
    }
    terms = [term for term in plan.terms if term.forms in lacking]
    wanted = [span for one in _occurrences(proposal, terms) if one for span in one if span]
    unwanted = _forbidden_in(draft, plan)
    has_verb = any(looks_like_verb(term.text) for term in terms)

    def is_needed(change: _Change) -> bool:
        if _touches(change.new, wanted) or _touches(change.old, unwanted):
            return _texts(change.old) != _texts(change.new)
        return has_verb and {*_texts(change.old), *_texts(change.new)} <= PARTICLES

    changes = list(_changes(_words(draft), _words(proposal)))
    needed = [index for index, change in enumerate(changes) if is_needed(change)]
    taken = {*needed, *(other for index in needed for other in _agreeing(changes, index))}
    written = (_rewritten(one) if index in taken else _spaced(one.old) for index, one in enumerate(changes))
    return "".join(written) + draft[len(draft.rstrip()) :]


def _words(text: str) -> list[_Word]:
    return [_Word(found[1], found[0], found.span(1), _stem(found[1])) for found in _TOKEN.finditer(text)]


def _stem(word: str) -> str:
    lower = word.lower()
    if word in _PRONOUNS:
        return "er"
    if determiner := _DETERMINER.fullmatch(lower):
        return determiner[1] or determiner[2]
    return _CONTRACTIONS.get(lower) or declined_stem(lower) or word


def _changes(old: list[_Word], new: list[_Word]) -> Iterator[_Change]:
    """Words with the same stem are paired one by one. What lies between such pairs is one change."""
    matcher = difflib.SequenceMatcher(None, [word.stem for word in old], [word.stem for word in new], False)
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        own, theirs = old[start:end], new[new_start:new_end]
        if kind == "equal":
            yield from (_Change([one], [other]) for one, other in zip(own, theirs, strict=True))
        else:
            yield from _divided(own, theirs)


def _divided(old: list[_Word], new: list[_Word]) -> Iterator[_Change]:
    """Parts a term from the model's other changes beside it, where it is plain which word replaces which."""
    (old, old_tail), (new, new_tail) = _without_tail(old), _without_tail(new)
    if [word.text[0].isupper() for word in old] == [word.text[0].isupper() for word in new]:
        yield from (_Change([one], [other]) for one, other in zip(old, new, strict=True))
    else:
        yield _Change(old, new)
    if old_tail or new_tail:
        yield _Change(old_tail, new_tail)


def _without_tail(words: list[_Word]) -> tuple[list[_Word], list[_Word]]:
    """The particles and signs at the end belong to the clause, not to the word before them."""
    end = len(words)
    while end and (words[end - 1].text in PARTICLES or not words[end - 1].text[0].isalnum()):
        end -= 1
    return words[:end], words[end:]


def _agreeing(changes: Sequence[_Change], term: int) -> Iterator[int]:
    """The articles and adjectives before a term, a relative pronoun after it, and later pronouns."""
    for index in reversed(range(max(0, term - _REACH), term)):
        change = changes[index]
        if change.only_agrees or _ends_differently(change):
            yield index
        if any(word.text in ",.:;" or word.stem.istitle() for word in change.old):
            break
    after_comma = term + 2 < len(changes) and _texts(changes[term + 1].old) == [","]
    for index, change in enumerate(changes[term + 1 :], term + 1):
        is_relative = after_comma and index <= term + 4
        is_pronoun = any(word.stem in ("er", "dies") for word in change.old)
        if change.only_agrees and (is_relative or is_pronoun):
            yield index


def _ends_differently(change: _Change) -> bool:
    """Whether it has another adjective with another ending. To keep the draft's would break the agreement."""
    if not change.old or not change.new:
        return False
    old, new = change.old[-1], change.new[-1]
    ending = next((one for one in ADJECTIVE_ENDINGS if old.text.lower() == old.stem + one), None)
    return ending is not None and not new.text.endswith(ending)


def _rewritten(change: _Change) -> str:
    """The model's words, after the draft's own white space."""
    new, old = _spaced(change.new), _spaced(change.old)
    return old[: len(old) - len(old.lstrip())] + new.lstrip() if old and new else new


def _touches(words: Sequence[_Word], spans: Sequence[Span]) -> bool:
    return any(word.span[0] < end and start < word.span[1] for word in words for start, end in spans)


def _texts(words: Sequence[_Word]) -> list[str]:
    return [word.text for word in words]


def _spaced(words: Sequence[_Word]) -> str:
    return "".join(word.spaced for word in words)
