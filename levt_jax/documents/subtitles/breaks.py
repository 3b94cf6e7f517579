"""Where to divide a translation among cues, and a cue's text among lines."""

import bisect
import itertools
import math
import re
from collections.abc import Sequence

import regex

from levt_jax.documents.subtitles.styled import StyledText
from levt_jax.text.spans import Span, between
from levt_jax.text.words import UNSPACED

_GAP = regex.compile(rf" |(?<=[{UNSPACED}。、，！？])(?=[[{UNSPACED}]&&\p{{L}}])", regex.V1)
_CLAUSE_END = re.compile(r"(?:[,;:!?…–—。、，！？]|[^\W\d]{3}\.)[\"'”“’»«)\]]?\Z")
# Articles, prepositions and numbers belong with what follows. In any language, most such words are short.
_LEANS_FORWARD = re.compile(r"(?<!\S)(?:[^\W\d]{1,3}\.?|\d+\.?|[-–—(♪]|>>)\Z")
_NEVER_FIRST = re.compile(r"[-–—!?:;»♪%)\]]|>>")

_CUE_REACH = 0.45
"""How far a good place draws a division between cues, as a share of the shorter of the two."""
_OVERRUN = 1.2
"""Rather than gain a line, a cue's lines may be so much wider than the file's."""


def divided(sentence: StyledText, shares: Sequence[int]) -> list[StyledText]:
    """Parts in about these proportions, none of them empty. With too few words, cues repeat one."""
    gaps = _gaps(sentence.text)
    if len(gaps) + 1 < len(shares):
        words = _parts(sentence, gaps)
        return [words[index * len(words) // len(shares)] for index in range(len(shares))]
    scale = len(sentence.text) / sum(shares)
    ideals = [scale * total for total in itertools.accumulate(shares[:-1])]
    reaches = [_CUE_REACH * scale * min(pair) for pair in itertools.pairwise(shares)]
    return _parts(sentence, _best_gaps(sentence.text, gaps, ideals, reaches))


def wrapped(paragraph: StyledText, width: int, usual_lines: int) -> list[StyledText]:
    """Lines of about equal length. There are more than `usual_lines` only if those would be far too wide."""
    length, gaps = len(paragraph.text), _gaps(paragraph.text)
    count = math.ceil(length / width)
    if count > usual_lines:
        count = max(usual_lines, math.ceil(length / (_OVERRUN * width)))
    count = min(count, len(gaps) + 1)
    ideals = [length * index / count for index in range(1, count)]
    reach = min(max(width - length / count, 3), length / count / 2)
    return _parts(paragraph, _best_gaps(paragraph.text, gaps, ideals, [reach] * len(ideals)))


def _gaps(text: str) -> list[Span]:
    return [gap.span() for gap in _GAP.finditer(text)]


def _best_gaps(text: str, gaps: list[Span], ideals: list[float], reaches: list[float]) -> list[Span]:
    """For each ideal position in turn, a gap that is near it or, within its reach, a better place."""
    chosen, first = [], 0
    for index, (ideal, reach) in enumerate(zip(ideals, reaches, strict=True)):
        last = len(gaps) - (len(ideals) - index)  # Each later division needs a gap too.
        start = min(max(bisect.bisect_left(gaps, (ideal - 2 * reach,)) - 2, first), last)
        end = max(min(bisect.bisect_left(gaps, (ideal + 2 * reach,)) + 1, last), start)
        costs = {
            place: abs(gaps[place][0] - ideal) - reach * _merit(text, gaps[place])
            for place in range(start, end + 1)
        }
        best = min(costs, key=costs.__getitem__)
        chosen.append(gaps[best])
        first = best + 1
    return chosen


def _merit(text: str, gap: Span) -> float:
    before = text[max(gap[0] - 8, 0) : gap[0]]
    if _NEVER_FIRST.match(text, gap[1]):
        return -5
    if _CLAUSE_END.search(before):
        return 1
    return -0.5 if _LEANS_FORWARD.search(before) else 0


def _parts(styled: StyledText, gaps: list[Span]) -> list[StyledText]:
    return [styled[start:end] for start, end in between(gaps, (0, len(styled.text)))]
