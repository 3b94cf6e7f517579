"""Carrying over from a close match in a memory all that the new source leaves as it was.

Reading the match, the model translates both its source and the new one. It has its own words in both, so
the two differ only where the sources do. Just those differences go into the match.

    the match          Paste the item      Posten einfügen
    the model, old     Paste the item      Element einfügen
    the model, new     Copy the item       Element kopieren
    the result                             Posten kopieren
"""

import dataclasses
import operator
from collections import Counter

from levt_jax.checks import findings
from levt_jax.checks.prose import prose_of, protected_in
from levt_jax.requests import Translation
from levt_jax.translation.drafts.revising import needs_revising
from levt_jax.translation.drafts.three_way import merged_three_ways
from levt_jax.translation.planning import Plan
from levt_jax.translation.rendering import assemble, with_terms_found
from levt_jax.translation.segments import Segment

_OFTEN_UNTRANSLATED = frozenset("the a an please this these that your of be is are will".split())  # noqa: SIM905


def with_words_of_match(plan: Plan, own: Translation, base: Translation) -> Translation:
    """The model's `own` translation stands if the merged one has a fault. `base` is of the old source."""
    if own.error or base.error or own.flags or not plan.draft:
        return own
    indent = own.text[: len(own.text) - len(own.text.lstrip())]
    text = indent + merged_three_ways(base.text, plan.draft, own.text)
    spans = ([side[slice(*one.span)] for one in protected_in(side)] for side in (text, own.text))
    if operator.ne(*spans) or needs_revising(text, plan) or findings(plan.source, text, *plan.languages):
        return own
    _, terms = assemble(with_terms_found([text], plan.terms), plan.terms, {})
    return own if text == own.text else dataclasses.replace(own, text=text, terms=terms, score=None)


def ignores_a_difference(segment: Segment, translation: str) -> bool:
    """Whether the model has only copied the match, as by writing `Sperren` for `Unlock` too."""
    if segment.text in segment.drafted_for and segment.text != segment.line.strip():
        return False  # The line differs in another of its sentences.
    own, line, matched = (_words(text) for text in (segment.text, segment.line, segment.drafted_for))
    written, draft = _words(translation), _words(segment.draft)
    return bool((own - matched and not written - draft) or (matched - line and not draft - written))


def _words(text: str) -> Counter[str]:
    words = map(str.lower, prose_of(text, "").words)
    return Counter(word for word in words if word not in _OFTEN_UNTRANSLATED)
