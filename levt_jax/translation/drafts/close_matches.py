"""Noticing that the model has followed a close match from a memory too far.

Given `Sperren` as the translation of `Lock`, it may write the same for `Unlock`. So where the two sources
differ in a word, the two translations must differ too. Otherwise the sentence is translated afresh.
"""

from collections import Counter

from levt_jax.checks.prose import prose_of
from levt_jax.translation.segments import Segment

_OFTEN_UNTRANSLATED = frozenset(("the", "a", "an", "please"))


def ignores_a_difference(segment: Segment, translation: str) -> bool:
    if segment.text in segment.drafted_for and segment.text != segment.line.strip():
        return False  # The line differs in another of its sentences.
    own, line, matched = (_words(text) for text in (segment.text, segment.line, segment.drafted_for))
    written, draft = _words(translation), _words(segment.draft)
    return bool((own - matched and not written - draft) or (matched - line and not draft - written))


def _words(text: str) -> Counter[str]:
    words = map(str.lower, prose_of(text, "").words)
    return Counter(word for word in words if word not in _OFTEN_UNTRANSLATED)
