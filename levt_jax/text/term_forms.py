"""Whether a text meets a term, and where. The search, the report, the scores and the audits all ask here."""

import functools
import unicodedata
from collections.abc import Iterable, Sequence

from levt_jax.text.german_clauses import Clauses, opens_sentence
from levt_jax.text.german_terms import Occurrence, german_occurrences, may_capitalise
from levt_jax.text.german_verbs import looks_like_verb
from levt_jax.text.spans import Span
from levt_jax.text.words import whole_word_spans

__all__ = ["Occurrence", "assigned", "disjoint", "may_capitalise", "occurrences", "written_occurrences"]

_MAX_BACKTRACKS = 4000

_clauses = functools.lru_cache(maxsize=4)(Clauses)


def occurrences(text: str, term: str, *, exact: bool) -> list[Occurrence]:
    """Every place where the text meets the term, from the left.

    An exact term is met by its own characters as whole words, in any language. Any other is a German
    dictionary form. It may be inflected, open a sentence with a capital, be part of a compound, or be split.

    >>> occurrences("Er tauscht es aus.", "austauschen", exact=False)
    [Occurrence(span=(3, 10), particle=(14, 17))]
    """
    written = [Occurrence(span) for span in whole_word_spans(text, term)]
    if exact:
        return written
    found = list(german_occurrences(_clauses(text), unicodedata.normalize("NFC", term)))
    if _may_be_other_verb(text, term):
        written = []
    return sorted({one.span: one for one in (*written, *found)}.values())


def written_occurrences(text: str, term: str) -> list[Occurrence]:
    """As of an exact term, but in either Unicode form, and with a capital where a sentence starts."""
    spellings = {term, unicodedata.normalize("NFC", term), unicodedata.normalize("NFD", term)}
    spans = {span for spelling in spellings for span in whole_word_spans(text, spelling)}
    if term.partition(" ")[0].islower():
        capitals = (spelling[0].upper() + spelling[1:] for spelling in spellings)
        found = (span for capital in capitals for span in whole_word_spans(text, capital))
        spans.update(span for span in found if opens_sentence(text, span[0]))
    return [Occurrence(span) for span in sorted(spans)]


def assigned(
    text: str, terms: Sequence[tuple[Sequence[str], bool]], taken: Iterable[Span] = ()
) -> list[Occurrence | None]:
    """An occurrence of its own for as many terms as can have one. None overlaps another, or `taken`.

    Each term is given as its alternatives and whether they are exact. One that is required twice is listed
    twice. If all stand in the text as they are written, the lexicon is not read.
    """
    keys = [(tuple(forms), exact) for forms, exact in terms]
    taken = list(taken)
    # Where not all can be met, exact terms go first, and then longer ones.
    order = sorted(range(len(keys)), key=lambda i: (not keys[i][1], -max(map(len, keys[i][0])), keys[i]))

    def attempt(*, as_written: bool) -> list[Occurrence | None]:
        def find(form: str, exact: bool) -> list[Occurrence]:
            return occurrences(text, form, exact=exact or (as_written and not _may_be_other_verb(text, form)))

        choices = {key: [one for form in key[0] for one in find(form, key[1])] for key in set(keys)}
        for own in choices.values():
            own.sort(key=lambda one: (one.span[0], -one.span[1]))
        chosen = dict(zip(order, disjoint([choices[keys[index]] for index in order], taken), strict=True))
        return [chosen[index] for index in range(len(keys))]

    found = attempt(as_written=True)
    return found if all(found) or all(exact for _, exact in keys) else attempt(as_written=False)


def disjoint(choices: Sequence[Sequence[Occurrence]], taken: Iterable[Span] = ()) -> list[Occurrence | None]:
    """One occurrence from as many of the lists as can have one, so that no two share a character.

    Taking the first free one is not enough: in `a b c a b`, the first `a b` would block `b c`. The search is
    exponential at worst, so it settles for its best after `_MAX_BACKTRACKS` further steps.
    """
    order = sorted((index for index, own in enumerate(choices) if own), key=lambda index: len(choices[index]))
    lists = [choices[index] for index in order]
    used = {position for span in taken for position in range(*span)}
    picks: list[int] = []  # For each list so far, an index into it. Its length stands for no occurrence.
    best: list[int] = []
    start, missing, fewest_missing = 0, 0, len(lists) + 1
    for _ in range(len(lists) + _MAX_BACKTRACKS):
        depth = len(picks)
        if depth == len(lists) and missing < fewest_missing:
            best, fewest_missing = picks.copy(), missing
        if missing < fewest_missing and start <= len(own := lists[depth]):
            free = (pick for pick in range(start, len(own)) if used.isdisjoint(_positions(own[pick])))
            picks.append(pick := next(free, len(own)))
            used.update(_positions(own[pick]) if pick < len(own) else ())
            missing += pick == len(own)
            # The repeats of a term take its occurrences in order, as any other order gives nothing new.
            start = pick if depth + 1 < len(lists) and lists[depth + 1] is own else 0
        elif picks and fewest_missing:
            pick, own = picks.pop(), lists[depth - 1]
            used.difference_update(_positions(own[pick]) if pick < len(own) else ())
            missing -= pick == len(own)
            start = pick + 1
        else:
            break
    chosen = {
        index: own[pick] for index, own, pick in zip(order, lists, best, strict=True) if pick < len(own)
    }
    return [chosen.get(index) for index in range(len(choices))]


def _positions(occurrence: Occurrence) -> list[int]:
    return [position for span in occurrence if span for position in range(*span)]


def _may_be_other_verb(text: str, term: str) -> bool:
    """Whether the term's very letters might not meet it, as `stellen` in `Wir stellen es ein`."""
    if not looks_like_verb(term):
        return False
    clauses = _clauses(text)
    return any(clauses.particles(index) for index, word in enumerate(clauses.words) if word == term)
