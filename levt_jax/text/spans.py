"""Stretches of a line. Lists of them are sorted and do not overlap, unless a function says otherwise."""

import bisect
from collections.abc import Iterable, Iterator

Span = tuple[int, int]
"""Start and end in code points, as in a slice."""


class Coverage:
    """Which characters of a text are taken."""

    def __init__(self, length: int, spans: Iterable[Span] = ()) -> None:
        self._taken = bytearray(length)
        for start, end in spans:
            self._taken[start:end] = b"\1" * (end - start)

    def claim(self, span: Span) -> bool:
        """Takes the span if all of it is free."""
        start, end = span
        if self._taken.find(1, start, end) >= 0:
            return False
        self._taken[start:end] = b"\1" * (end - start)
        return True


def starting_in(spans: list[Span], outer: Span) -> slice:
    """Where in the list those spans are that start within `outer`."""
    return slice(bisect.bisect_left(spans, (outer[0], 0)), bisect.bisect_left(spans, (outer[1], 0)))


def inside(position: int, spans: list[Span]) -> bool:
    """Whether the position lies within a span and not at its edge."""
    index = bisect.bisect_left(spans, (position, 0))
    return index > 0 and position < spans[index - 1][1]


def cuts(span: Span, spans: list[Span]) -> bool:
    return inside(span[0], spans) or inside(span[1], spans)


def between(spans: Iterable[Span], outer: Span) -> Iterator[Span]:
    """The parts of `outer` before, between and after the spans."""
    edges = [outer[0], *(edge for span in spans for edge in span), outer[1]]
    return zip(edges[::2], edges[1::2], strict=True)


def shifted(span: Span, outer: Span) -> Span:
    """The span, counted from the start of `outer`."""
    return span[0] - outer[0], span[1] - outer[0]


def merged(spans: Iterable[Span]) -> list[Span]:
    """Any spans, with those that touch or overlap made one."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined
