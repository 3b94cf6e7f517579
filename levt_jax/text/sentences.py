"""Where a long line may be cut. A missed cut costs less than a wrong one, so doubtful stops are skipped."""

import re
from collections.abc import Iterable, Iterator

from levt_jax.text.spans import Span

_CLOSING_TAG = r"</[\w:.-]++>"
_CLOSERS = rf"(?:[\"'”’“‘»«›‹)\]]|{_CLOSING_TAG})*+"
_UNSPACED_CLOSERS = rf"(?:[”’」』）】》)\]]|{_CLOSING_TAG})*+"

_SENTENCE_END = re.compile(
    rf"(?:(?P<stop>[.!?…؟।](?<![.!?…؟।].)[.!?…؟।]*+){_CLOSERS}(?=\s)|[。！？｡]++{_UNSPACED_CLOSERS})(?P<gap>\s*+)"
)
_CLAUSE_END = re.compile(
    rf"(?:(?:[,;:،؛]|(?<=\s)(?:--?|–)){_CLOSERS}(?=\s)|[，、；：—]++{_UNSPACED_CLOSERS})(?P<gap>\s*+)"
)

_ABBREVIATIONS = """
    mr mrs ms messrs dr prof sr jr st mt ft gen col capt cmdr maj lt sgt gov sen rep rev hon pres
    vs cf viz approx ca dept incl excl esp resp inc ltd corp co bros ave blvd
    bzw evtl ggf inkl sog vgl zzgl bspw hr fr frl mio mrd mme mlle sra
"""
_BEFORE_NUMBERS = """
    no nos nr fig figs vol ch sec art eq pp tel ext est max min al abb abs kap
    jan feb mar apr jun jul aug sep sept oct nov dec
"""


def _any_of(words: str) -> str:
    return f"(?i:{'|'.join(words.split())})"


# Each of these is searched in the few characters that end at a full stop.
_LOOK_BACK = 12
_ABBREVIATION = re.compile(
    rf"""(?x)
    (?: (?<![\w'’%°])(?:{_any_of(_ABBREVIATIONS)}|(?!I)[^\W\d_]|Ph\.D)    # Dr., J. Smith, U.S., e.g.
      | \b{_any_of("am im vom zum zur beim der die das den dem des")}\ \d{{1,3}}    # am 3. Oktober
      | (?:\A|[.:!?]\s|\n)\s*\d{{1,2}}    # 1. Open the lid.
    )\Z"""
)
_NUMBER_ABBREVIATION = re.compile(rf"\b{_any_of(_BEFORE_NUMBERS)}\Z")


def sentence_spans(text: str, keep: Iterable[Span] = ()) -> list[Span]:
    """The sentences of a line, without the white space around them. No span of `keep` is cut."""
    return _between(text, _sentence_gaps(text), keep)


def clause_spans(text: str, keep: Iterable[Span] = ()) -> list[Span]:
    """Like `sentence_spans`, but cutting after commas, semicolons, colons and dashes."""
    return _between(text, (match.span("gap") for match in _CLAUSE_END.finditer(text)), keep)


def _sentence_gaps(text: str) -> Iterator[Span]:
    has_capitals = not text.islower()
    for match in _SENTENCE_END.finditer(text):
        following = text[match.end() : match.end() + 1]
        if match["stop"] and has_capitals and following.islower():
            continue
        if match["stop"] == "." and _is_abbreviation(text, match.start(), following):
            continue
        yield match.span("gap")


def _is_abbreviation(text: str, stop: int, following: str) -> bool:
    window = (text, max(0, stop - _LOOK_BACK), stop)
    return bool(
        _ABBREVIATION.search(*window) or (following.isdigit() and _NUMBER_ABBREVIATION.search(*window))
    )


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
