"""The words in which two versions of a text differ."""

import itertools
import re
from typing import NamedTuple

from levt_jax.text.spans import Span

_TOKEN = re.compile(r"</?[gx]\d+/?>|\w+|\s+|.")


class Stretch(NamedTuple):
    """A run of words that stayed or that changed, and where it stands in each version."""

    before: Span
    after: Span
    changed: bool


def stretches(before: str, after: str) -> list[Stretch]:
    """Both versions from start to end, cut so that as many words as possible stay."""
    from rapidfuzz.distance import Indel  # Here, so that translating does not wait for it.

    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    old_at, new_at = (list(itertools.accumulate(map(len, tokens), initial=0)) for tokens in (old, new))
    found = []
    for changed, group in itertools.groupby(Indel.opcodes(old, new), lambda step: step.tag != "equal"):
        steps = list(group)
        first, last = steps[0], steps[-1]
        old_span = old_at[first.src_start], old_at[last.src_end]
        found.append(Stretch(old_span, (new_at[first.dest_start], new_at[last.dest_end]), changed))
    return found
