"""Keeping phrases out of the final text, however the model would spell them.

The text itself is checked. A segment that holds such a phrase is decoded again with one of its pieces banned,
so a translation that needs no change gets none. If the model finds no other words, the line fails: cutting
the phrase out could turn "no money" into "money".
"""

import bisect
import dataclasses
import math
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import regex

from levt_jax.errors import LineError
from levt_jax.text.spans import Span
from levt_jax.text.tokenizer import FREE, Tokenizer
from levt_jax.text.words import whole_word_spans
from levt_jax.translation.locks import Lock
from levt_jax.translation.rendering import Part, canvas_parts, joined, spans_of, text_of, with_terms_found
from levt_jax.translation.segments import Output, Segment

MAX_PHRASES = 10_000
"""Given with one line."""

_WORD = regex.compile(r"\w+")
_NEGATION = regex.compile(
    r"(?i)\b(?:kein\w*|nicht\w*|nie|niemals|niemand\w*|nirgend\w*|ohne|weder"  # German
    r"|no|not|cannot|never|none|nothing|nobody|neither|without"  # English
    r"|pas|jamais|aucune?|rien|sans|non|nunca|nada|nadie|ning[uú]n[ao]?|não|nenhuma?|senza|nu|niet|geen)\b"
    r"|n['’]t\b"
)


def reconciled(
    given: Sequence[str], deprecated: Sequence[str], terms: Sequence[Lock], *, locked: bool
) -> tuple[list[Lock], tuple[str, ...]]:
    """The terms less their forbidden forms, and every spelling to keep out.

    A glossary's deprecated targets, and a capital at a sentence's start, are only implied, so they never
    conflict with a term. If terms are not `locked`, what is implied is also allowed inside one.
    """
    if len(given) > MAX_PHRASES:
        raise LineError(f"it forbids {len(given)} phrases, and the limit is {MAX_PHRASES}")
    if not all(isinstance(phrase, str) and phrase.strip() for phrase in given):
        raise LineError("a forbidden phrase must be text that is not blank")
    if not given and not deprecated:
        return list(terms), ()
    required = "\n".join({_tidy(form): None for term in terms for form in term.forms})
    if conflicts := [*held_by(required, [*dict.fromkeys(map(_tidy, given))])]:
        terms = [_without_forms(term, conflicts) for term in terms]
    stated, implied = (
        [form for phrase in own for form in (phrase.strip(), _tidy(phrase))] for own in (given, deprecated)
    )
    implied += [phrase[0].upper() + phrase[1:] for phrase in stated + implied]
    spared = set() if locked else set(held_by(required, implied))
    return list(terms), tuple(dict.fromkeys(stated + [phrase for phrase in implied if phrase not in spared]))


def piece_to_ban(segment: Segment, output: Output, tokenizer: Tokenizer) -> tuple[int, str] | None:
    """The longest piece with which the model spelt a forbidden phrase, if it did, and that phrase."""

    def found(keep: Callable[[int], bool], among: Sequence[str]) -> list[str]:
        cells = [
            cell for cell in zip(output.tokens, output.marks, strict=True) if cell[1] != FREE or keep(cell[0])
        ]
        parts = joined(canvas_parts(segment, [token for token, _ in cells], [m for _, m in cells], tokenizer))
        return [phrase for phrase, _ in _occurrences(with_terms_found(parts, segment.terms), among)]

    if not segment.forbidden or not (phrases := found(lambda _: True, segment.forbidden)):
        return None
    free = (token for token, mark in zip(output.tokens, output.marks, strict=True) if mark == FREE)
    texts = {token: tokenizer.decode([token])[0].strip() for token in free}
    suspects = [token for token, text in texts.items() if text and any(text in phrase for phrase in phrases)]
    suspects.sort(key=lambda token: -len(texts[token]))
    guilty = (
        token for token in suspects if len(found(token.__ne__, [*dict.fromkeys(phrases)])) < len(phrases)
    )
    return next(((token, phrases[0]) for token in guilty), None)


def check_rewording(segment: Segment, parts: Sequence[Part]) -> None:
    """Fails a segment whose bans made the model drop a phrase, or a negation, instead of rewording it.

    Where there is a term, a word may simply go: the term is then what stands in its place.
    """
    if segment.offence is None:
        return
    (phrase, before), after = segment.offence, "".join(map(text_of, joined(parts)))
    reworded = Counter(_WORD.findall(after.lower())) - Counter(_WORD.findall(before.lower()))
    if not (reworded or segment.terms) or len(_NEGATION.findall(after)) < len(_NEGATION.findall(before)):
        raise _no_other_words(phrase)


def check_absent(parts: Sequence[Part], phrases: Sequence[str]) -> None:
    """Fails a line whose `joined` parts still hold a phrase."""
    for phrase, (start, end) in _occurrences(parts, phrases):
        pairs = zip(parts, spans_of(map(_shown, parts)), strict=True)
        free = (
            part[max(0, start - at) : max(0, end - at)] for part, (at, _) in pairs if isinstance(part, str)
        )
        if any(map(str.strip, free)):
            raise _no_other_words(phrase)
        raise LineError(f"its terms stand so that they spell {phrase!r}, which is forbidden")


def _no_other_words(phrase: str) -> LineError:
    return LineError(f"the model found no other words for {phrase!r}, which is forbidden. Give a term for it")


def _occurrences(parts: Sequence[Part], phrases: Sequence[str]) -> Iterator[tuple[str, Span]]:
    """Each whole-word match of a phrase, except those wholly inside one lock, such as a URL."""
    if not phrases:
        return
    text, spans = "".join(map(_shown, parts)), spans_of(map(_shown, parts))
    for phrase in phrases:
        for start, end in whole_word_spans(text, phrase, overlapping=True):
            index = bisect.bisect(spans, (start, math.inf)) - 1
            if isinstance(parts[index], str) or end > spans[index][1]:
                yield phrase, (start, end)


def held_by(text: str, phrases: Sequence[str]) -> Iterator[str]:
    return (phrase for phrase in phrases if any(whole_word_spans(text, phrase)))


def _without_forms(term: Lock, phrases: Sequence[str]) -> Lock:
    forms = [form for form in term.forms if not any(held_by(_tidy(form), phrases))]
    if not forms:
        phrase = next(held_by(_tidy(term.text), phrases))
        raise LineError(f"the term {term.text!r} is required, but {phrase!r} is forbidden. Drop one of them")
    lemmas = tuple(lemma for lemma in term.lemmas if lemma in forms)
    if term.lemmas and not lemmas:
        lemmas = (forms[0],)
    gender = term.gender if forms[0] == term.text else None
    return dataclasses.replace(
        term, text=forms[0], alternatives=tuple(forms[1:]), lemmas=lemmas, gender=gender
    )


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _shown(part: Part) -> str:
    """A reader does not see tags, so they hide no phrase."""
    return "" if not isinstance(part, str) and part.lock.kind in ("open", "close") else text_of(part)
