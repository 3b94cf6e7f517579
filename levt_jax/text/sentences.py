"""Cutting a line into sentences, and a long sentence into clauses.

sentencex tells a sentence's full stop from an abbreviation's. Its other cuts are not used: it also cuts
inside `System.IO`, before `</b>` and at the `▸` of a menu path.
"""

import re
from collections.abc import Iterable, Iterator

import sentencex

from levt_jax.text.languages import primary
from levt_jax.text.spans import Span

_CLOSING_TAG = r"</[\w:.-]++>"
_CLOSERS = rf"(?:[\"'”’“‘»«›‹)\]]|{_CLOSING_TAG})*+"
_UNSPACED_CLOSERS = rf"(?:[”’」』）】》)\]]|{_CLOSING_TAG})*+"

_SENTENCE_END = re.compile(
    rf"(?:(?P<stop>[.!?…؟।۔։።]){_CLOSERS}(?=\s)|[。！？｡]++{_UNSPACED_CLOSERS})(?P<gap>\s*+)"
)
_CLAUSE_END = re.compile(
    rf"(?:(?:[,;:،؛]|(?<=\s)(?:--?|–)){_CLOSERS}(?=\s)|[，、；：—]++{_UNSPACED_CLOSERS})(?P<gap>\s*+)"
)

# Hidden from sentencex, which never cuts inside quotation marks or brackets, takes `me.` for Maine and `I.`
# for an initial, and needs quadratic time for a long stretch without spaces.
_HIDDEN = re.compile(r"""["`”“„‘‚»«›‹>()\[\]]|\B['’]|['’]\B|(?:(?<=\bm)e|\bI)(?=\.)|\S(?=\S{40})""")
# Full stops that sentencex takes for an end: `Ms. Lee`, `1. Open the lid`, `am 3. Oktober`.
_NO_END = re.compile(
    r"\bMs\.|(?:(?:\A|[.:!?]\s)\s*+\d\d?|\b(?i:[ai]m|vom|zu[mr]|beim|de[mnrs]|die|das) \d{1,3})\."
)


def sentence_spans(text: str, language: str, keep: Iterable[Span] = ()) -> list[Span]:
    """The sentences of a line, without the white space around them. No span of `keep` is cut."""
    return _between(text, _sentence_gaps(text, primary(language)), keep)


def clause_spans(text: str, keep: Iterable[Span] = ()) -> list[Span]:
    """Like `sentence_spans`, but cutting after commas, semicolons, colons and dashes."""
    return _between(text, (match.span("gap") for match in _CLAUSE_END.finditer(text)), keep)


def _sentence_gaps(text: str, language: str) -> Iterator[Span]:
    if not _SENTENCE_END.search(text):
        return
    # A space before a full stop would make an initial of the `s` in `file(s).`
    plain = _HIDDEN.sub(lambda hidden: "_" if text.startswith(".", hidden.end()) else " ", text)
    sentences = sentencex.get_sentence_boundaries(language, plain)
    ends = {sentence["start_index"] + len(sentence["text"].rstrip()) for sentence in sentences}
    ends -= {match.end() for match in _NO_END.finditer(text)}
    has_capitals = not text.islower()
    for match in _SENTENCE_END.finditer(text):
        if match["stop"] and has_capitals and text[match.end() : match.end() + 1].islower():
            continue
        if match["stop"] != "." or match.end("stop") in ends:
            yield match.span("gap")


def _between(text: str, gaps: Iterable[Span], keep: Iterable[Span]) -> list[Span]:
    """The stretches of text between those gaps that touch the inside of no kept span."""
    waiting = sorted(keep, reverse=True)
    start = min([len(text) - len(text.lstrip()), *(span[0] for span in waiting)])
    end = max([len(text.rstrip()), *(span[1] for span in waiting)])
    spans = []
    kept_until = 0
    for gap_start, gap_end in gaps:
        while waiting and waiting[-1][0] < gap_end:
            kept_until = max(kept_until, waiting.pop()[1])
        if kept_until <= gap_start and gap_end < end:
            spans.append((start, gap_start))
            start = gap_end
    return [*spans, (start, end)] if start < end else spans
