"""Whether a text meets a term, and where. The search, the report and the scores all ask here."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from levt_jax.text.german import inflected_forms
from levt_jax.text.spans import Coverage, Span
from levt_jax.text.words import whole_word_spans


class Occurrence(NamedTuple):
    """One place where a text meets a term. `particle` is the `aus` of `tauscht ... aus`."""

    span: Span
    particle: Span | None = None


def occurrences(text: str, term: str, *, exact: bool) -> list[Occurrence]:
    """Every place where the text meets the term, from the left."""
    forms = [term] if exact else list(inflected_forms(term))
    if not exact and term.islower():
        forms += [form[0].upper() + form[1:] for form in forms]
    return [Occurrence(span) for span in sorted({s for form in forms for s in whole_word_spans(text, form)})]


def assigned(
    text: str, terms: Sequence[tuple[Sequence[str], bool]], taken: Iterable[Span] = ()
) -> list[Occurrence | None]:
    """An occurrence of its own for each term, given as its alternatives and whether they are exact."""
    coverage = Coverage(len(text), taken)
    result: list[Occurrence | None] = [None] * len(terms)
    for index in sorted(range(len(terms)), key=lambda i: (not terms[i][1], -max(map(len, terms[i][0])))):
        forms, exact = terms[index]
        found = (one for form in forms for one in occurrences(text, form, exact=exact))
        result[index] = next((one for one in found if coverage.claim(one.span)), None)
    return result
