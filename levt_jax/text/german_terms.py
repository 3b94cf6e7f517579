"""Where a German text has a form of a term: inflected, with a capital, in a compound, or in two places."""

# ruff: noqa: SIM905

import functools
from collections.abc import Iterator
from typing import NamedTuple

import regex

from levt_jax.text.german import (
    ADJECTIVE_ENDINGS,
    declined_stem,
    possible_adjective_forms,
    possible_noun_forms,
)
from levt_jax.text.german_clauses import CONJUNCTIONS, REACH, Clauses
from levt_jax.text.german_compounds import is_noun, is_part, noun_openers
from levt_jax.text.german_lexicon import lemma
from levt_jax.text.german_verbs import PARTICLES, conjugation
from levt_jax.text.spans import Span

_LONGEST_WORD = 64
_TERM = regex.compile(r"[\p{L}\p{N}]{1,64}(?:[ -][\p{L}\p{N}]{1,64}){0,9}")
_JOINT = regex.compile(r"[\p{Zs}\t\n]+|[-‐‑]")
_HYPHENS = ("-", "‐", "‑")

_PREPOSITIONS = frozenset(
    """ab am an auf aus außer bei beim bis durch für gegen im in ins mit nach ohne per pro seit über um unter
    vom von vor zu zum zur""".split()
)
_BEFORE_INFINITIVE = frozenset(
    "das dem des ein einem eines kein am ans beim fürs im vom zum auf durch für ohne".split()
)
_BEFORE_VERB = regex.compile("(?i)(?:doppel|rechts|links)(?=.{5})")
"""These only say how something is done: `doppelklicken` is a way to `klicken`."""
_BEFORE_PLURAL = frozenset("die der den alle allen beide beiden diese diesen dieser".split())
_AFTER_COMMAND = frozenset(
    """den die das ein eine einen dein deine deinen diese diesen dieses alle alles es ihn sie dich dir mich
    mir uns bitte nicht nie jetzt nun dann zuerst auf""".split()
)


class Occurrence(NamedTuple):
    """One place where a text meets a term.

    Attributes:
        span: The term's words, or its part of a compound. Of a term in two places, the verb.
        particle: The other place: the `aus` of `tauscht es aus`, the `in Betrieb` of `nimmt es in Betrieb`.
    """

    span: Span
    particle: Span | None = None


class _Spellings(NamedTuple):
    """How one word may be written: on its own, and in lower case as a compound's last or earlier part."""

    alone: frozenset[str]
    last: frozenset[str]
    earlier: frozenset[str]


def may_capitalise(term: str) -> bool:
    """Whether it starts with a German word in lower case. Names such as `npm` and `iPhone` never change."""
    word = term.replace("-", " ").partition(" ")[0]
    return word.islower() and bool(lemma(word) or conjugation(word) or declined_stem(word))


def german_occurrences(clauses: Clauses, term: str) -> Iterator[Occurrence]:
    """In no particular order. A term with signs in it, such as `C++`, has no forms."""
    if not _TERM.fullmatch(term):
        return
    *before, last = term.replace("-", " ").split(" ")
    if not before:
        yield from (occurrence for _, occurrence in _single(clauses, term))
    elif " " in term and conjugation(last):
        yield from _verb_phrases(clauses, [word for word in before if word != "sich"], last)
    else:
        for first, final in _runs(clauses, _phrase_forms(term)):
            yield Occurrence((clauses.spans[first][0], clauses.spans[final][1]))


@functools.lru_cache(maxsize=1 << 13)
def _spellings(term: str) -> _Spellings:
    if term.istitle():
        forms = possible_noun_forms(term)
        return _Spellings(frozenset(forms), _lowered(forms), _lowered(noun_openers(term)))
    if not term.islower():
        return _Spellings(frozenset((term, term + "s")), frozenset(), frozenset())  # `LEDs`, `iPhones`
    forms = possible_adjective_forms(term)
    last, earlier = (set(forms), {term}) if len(forms) > 1 else (set(), set())
    if verb := conjugation(term):
        participles = (*verb.participles, term + "d")
        declined = {form + ending for form in participles for ending in ("", *ADJECTIVE_ENDINGS)}
        forms |= {verb.with_zu, *declined, *(verb.particle + form for form in verb.finite)}
        forms |= {verb.with_zu + "d" + ending for ending in ADJECTIVE_ENDINGS}  # `die anzuziehende Schraube`
        last |= declined
        # `Suchfeld` has the verb in it, but `Druckluft` has the noun `Druck`.
        stem = term.removesuffix("n").removesuffix("e")
        if not is_noun(stem):
            earlier |= {stem, stem + "e"} if stem.endswith(("d", "t", "g", "s", "b")) else {stem}
    return _Spellings(frozenset(forms), frozenset(last), frozenset(earlier))


def _lowered(forms: set[str]) -> frozenset[str]:
    return frozenset(form.lower() for form in forms)


@functools.lru_cache(maxsize=1 << 13)
def _clues(term: str) -> tuple[str, ...]:
    """A word that meets the term has one of these in it, case aside."""
    verb = conjugation(term)
    extra = {*verb.finite, verb.particle} - {""} if verb else set()
    forms = {form.casefold() for form in extra.union(*_spellings(term))}
    return tuple(form for form in forms if not any(other in form for other in forms - {form}))


def _single(clauses: Clauses, term: str) -> Iterator[tuple[int, Occurrence]]:
    """The occurrences of a term of one word, each with the index of its word."""
    is_verb = bool(conjugation(term))
    for index, word in enumerate(clauses.words):
        if not _has_clue(term, word):
            continue
        if is_verb and (occurrence := _verb(clauses, index, term)):
            yield index, occurrence
        elif is_verb and (how := _BEFORE_VERB.match(word)) and word[how.end() :] in _spellings(term).alone:
            yield index, Occurrence(clauses.part(index, how.end(), len(word)))
        elif not is_verb and _is_form(clauses, index, term):
            yield index, Occurrence(clauses.spans[index])
        else:
            hyphens = clauses.gap(index - 1).endswith(_HYPHENS), clauses.gap(index).startswith(_HYPHENS)
            for start, end in _parts(term, word, *hyphens):
                yield index, Occurrence(clauses.part(index, start, end))


@functools.lru_cache(maxsize=1 << 16)
def _has_clue(term: str, word: str) -> bool:
    folded = word.casefold()
    return len(word) <= _LONGEST_WORD and any(clue in folded for clue in _clues(term))


def _is_form(clauses: Clauses, index: int, term: str) -> bool:
    word, forms = clauses.words[index], _spellings(term).alone
    if word in forms:
        return True
    if word.isupper() and len(word) > 2:  # A heading or a warning.
        return (term.istitle() or may_capitalise(term)) and any(word == form.upper() for form in forms)
    if not (word.istitle() and word.lower() in forms and may_capitalise(term)):
        return False
    is_label = word.lower() == term and not is_noun(word)  # `Klicken Sie auf Erweitert.`
    return is_label or clauses.opens(index) or clauses.gap(index).startswith(_HYPHENS)


@functools.lru_cache(maxsize=1 << 14)
def _parts(term: str, word: str, after_hyphen: bool, before_hyphen: bool) -> tuple[Span, ...]:
    """Where the term is a part of this word, with its linking letters."""
    spellings, lower = _spellings(term), word.lower()
    if len(lower) != len(word) or not (word.istitle() or word.islower()):
        return ()
    # A noun ends a noun, and an adjective an adjective, which has a capital at the start of a sentence.
    is_adjective = word.islower() or (lemma(lower) or "").islower()
    may_end = term.istitle() != is_adjective or after_hyphen or (term.islower() and not lemma(word))
    last = spellings.earlier if before_hyphen else spellings.last if may_end else frozenset()
    if not before_hyphen and conjugation(lemma(lower) or "") and not is_noun(word):
        return ()  # `gehalten` has no `alt` in it, and `teilgenommen` no `Teil`.
    parts: list[Span] = []
    for start in range(len(word)):
        if (parts and start < parts[-1][1]) or (term.islower() and lower[:start] in PARTICLES):
            continue
        for end in range(len(word), start, -1):
            if lower[start:end] not in (last if end == len(word) else spellings.earlier):
                continue
            is_whole = end - start == len(word)
            if (after_hyphen or before_hyphen) if is_whole else is_part(word, start, end):
                parts.append((start, end))
                break
    return tuple(parts)


def _verb(clauses: Clauses, index: int, term: str) -> Occurrence | None:
    verb, word, span = conjugation(term), clauses.words[index], clauses.spans[index]
    assert verb
    lower, opens = word.lower(), clauses.opens(index)
    if lower in verb.finite and (word == lower or opens or word.isupper()):
        particles = clauses.particles(index)
        if verb.particle:
            if particles and clauses.words[particles[0]] == verb.particle:
                return Occurrence(span, clauses.spans[particles[0]])
            if particles and clauses.words[particles[-1]] == verb.particle:
                return Occurrence(clauses.spans[particles[-1]])  # The verb is left to the first particle.
            return None
        if particles and lemma(clauses.words[particles[0]] + term):
            return None  # `stellt es ein` is `einstellen`, and not `stellen`.
        has_twin = is_noun(word) if word.istitle() else lower in verb.commands and lemma(word) == word
        if lower != term and has_twin and clauses.word(index + 1) not in _AFTER_COMMAND:
            return None  # `Start fehlgeschlagen`, `ist leer`
    if lower == verb.particle and clauses.gap(index) in ("- ", "-/"):  # `ein- und ausschalten`
        other = clauses.word(index + 1 + (clauses.word(index + 1) in CONJUNCTIONS)).lower()
        endings = tuple(form.removeprefix(verb.particle) for form in _spellings(term).alone)
        return Occurrence(span) if other.endswith(endings) else None
    if word.istitle() and lower in (term, term + "s") and not opens:
        return Occurrence(span) if _is_nominalised(clauses, index) else None
    return Occurrence(span) if _is_form(clauses, index, term) else None


def _is_nominalised(clauses: Clauses, index: int) -> bool:
    """`beim Pumpen` has the verb, and `die Pumpen` a noun."""
    word, before = clauses.words[index], [clauses.word(index - back).lower() for back in (1, 2)]
    if before[0] in _BEFORE_PLURAL:
        return False
    is_plural = any(map(is_noun, (word[:-1], word[:-2])))
    return not is_plural or not _BEFORE_INFINITIVE.isdisjoint(before)


@functools.lru_cache(maxsize=1 << 13)
def _phrase_forms(term: str) -> tuple[frozenset[str], ...]:
    """For each word of a phrase, how it may be written. Only the first noun and its adjectives change."""
    words = term.split(" ")
    forms = [{word} for word in words]
    stems = [_attribute_stem(word) for word in words[:-1]] + [None]
    nouns = (index for index, word in enumerate(words) if not stems[index] and not word.islower())
    head = next(nouns, len(words) - 1)
    if words[head + 1 :] and not words[head + 1].islower():
        forms[-1].add(words[-1] + "s")  # A name or a loan: `Pull Requests`.
    elif words[0].lower() not in _PREPOSITIONS:  # A preposition fixes the case: `auf Lager`.
        start, hyphen, end = words[head].rpartition("-")
        forms[head] = {start + hyphen + form for form in _spellings(end).alone}
        for index, stem in enumerate(stems[:head]):
            if stem:
                cases = {stem, stem.capitalize()} if words[index].istitle() else {stem}
                forms[index] = {case + ending for case in cases for ending in ADJECTIVE_ENDINGS}
    split = [zip(*(form.split("-") for form in own), strict=True) for own in forms]
    return tuple(frozenset(part) for parts in split for part in parts)


def _attribute_stem(word: str) -> str | None:
    """Of an adjective that has an ending, as it does before its noun."""
    stem = declined_stem(word.lower()) if word.isalpha() else None
    return stem if stem and word.lower().removeprefix(stem) in ADJECTIVE_ENDINGS else None


def _runs(clauses: Clauses, forms: tuple[frozenset[str], ...]) -> Iterator[tuple[int, int]]:
    """The first and last word of each run of words in these forms."""
    words = clauses.words
    for first in range(len(words) - len(forms) + 1):
        word, final = words[first], first + len(forms) - 1
        if word not in forms[0] and not (word.lower() in forms[0] and may_capitalise(word.lower())):
            continue
        rest = range(first + 1, final + 1)
        if all(words[at] in forms[at - first] and _JOINT.fullmatch(clauses.gap(at - 1)) for at in rest):
            yield first, final


def _verb_phrases(clauses: Clauses, fixed: list[str], verb: str) -> Iterator[Occurrence]:
    """`in Betrieb nehmen`: the verb follows the other words, or comes earlier in their clause."""
    verbs = dict(_single(clauses, verb))
    if not fixed or not verbs:
        yield from verbs.values()
        return
    is_object = not fixed[-1].islower()  # `Antrag stellen` has a plural, but `neu starten` has no endings.
    forms = _phrase_forms(" ".join(fixed)) if is_object else tuple(frozenset([word]) for word in fixed)
    for first, final in _runs(clauses, forms):
        start, end = clauses.spans[first][0], clauses.spans[final][1]
        near = (index for index in range(first - REACH, final + REACH) if index in verbs)
        for index in sorted(near, key=lambda index: abs(index - final)):
            if first <= index <= final or not _are_joined(clauses, index, first, final):
                continue
            if index > final and clauses.words[final + 1 : index] in ([], ["zu"]):
                yield Occurrence((start, verbs[index].span[1]))
            else:
                yield Occurrence(verbs[index].span, (start, end))
            del verbs[index]
            break


def _are_joined(clauses: Clauses, verb: int, first: int, final: int) -> bool:
    if verb < first:
        has_own_verb = clauses.gap(final) == " " and clauses.is_finite_verb(final + 1)
        return clauses.share_clause(verb, first) and "," not in clauses.gap(verb) and not has_own_verb
    between = range(final, verb)
    is_parted = any(clauses.gap(at).strip(" *") or clauses.words[at + 1] in CONJUNCTIONS for at in between)
    return not is_parted
