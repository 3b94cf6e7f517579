"""Other arrangements of a draft's own words: with its phrases moved, or with some left out.

draft      Il rappelle | le bel avril | de sa jeunesse
fronted    De sa jeunesse, | il rappelle | le bel avril
swapped    Il rappelle | de sa jeunesse | le bel avril
shortened  Il rappelle | le bel avril

An inversion can rhyme without changing what is said, and a shortened line keeps the rest of its words as they
were. Many are no good: the grammar and the model judge them.
"""

import itertools
from collections.abc import Iterator

import regex

from levt_jax.poetry.grammar.checker import Grammar
from levt_jax.poetry.sounds.pronunciation import Speech

Arrangement = list[int]
"""The indices of a draft's chunks in a new order. `PAUSE` stands for a new comma."""

PAUSE = -1

_CHUNK = regex.compile(r"(?<!\S)[^\s\p{L}\p{N}]*(\S*[\p{L}\p{M}\p{N}])")
_NOT_PLAIN = regex.compile(r"[^\p{L}\p{M}\p{N}\s,;:.!?'’-]|(?<!\p{L})['’]|['’](?!\p{L})")
_LONGEST_OMISSION = 6


class Phrases:
    """A draft as chunks: words between spaces, with whatever is elided or hyphenated to them.

    Only what follows its last mark other than a comma is ever rearranged, and nothing in a line with quotes.
    """

    def __init__(self, text: str, speech: Speech, grammar: Grammar | None = None) -> None:
        self._text, self._speech, self._grammar = text, speech, grammar
        self.chunks = list(_CHUNK.finditer(text))
        self.words = [speech.words(chunk[1]) for chunk in self.chunks]
        self._is_plain = len(self.chunks) > 1 and all(self.words) and not _NOT_PLAIN.search(text)
        self._gaps = ["", *(text[a.end() : b.start(1)].strip() for a, b in itertools.pairwise(self.chunks))]
        self._first = max((place for place, gap in enumerate(self._gaps) if gap not in ("", ",")), default=0)
        self._joins = [chunk[1].lower() in speech.lexicon.coordinators for chunk in self.chunks]

    def inversions(self) -> Iterator[Arrangement]:
        """Other orders of the phrases. With a grammar, only a clause or an adjunct moves."""
        if not self._is_plain:
            return
        gaps, joins, grammar = self._gaps, self._joins, self._grammar
        openers = (own[0].text.lower().replace("’", "'").partition("'")[0] for own in self.words)
        links = [opener in self._speech.lexicon.links for opener in openers]
        content = [own[-1].content for own in self.words]
        first = min(self._first + joins[self._first], len(gaps) - 1)
        for order in _orders(first, [at for at in self._starts() if at > first], gaps, content, links, joins):
            start = next(place for place, old in zip(order, itertools.count(first)) if place != old)
            moved = " ".join(chunk[1] for chunk in self.chunks[start:])
            may_move = grammar is None or gaps[start] or joins[start - 1] or grammar.is_adjunct(moved)
            if may_move and content[order[-1]]:
                yield [*range(first), *order]

    def omissions(self) -> list[frozenset[int]]:
        """The sets of chunks that may be left out: one or two modifiers, phrases or whole clauses.

        Without a grammar there are none, since only that can tell which words a sentence can do without.
        """
        if not self._is_plain or self._grammar is None:
            return []
        count, gaps, joins = len(self.chunks), self._gaps, [*self._joins, False]
        pauses = [self._first, *(at for at in range(self._first + 1, count) if gaps[at]), count]
        ends, spans = {*self._starts(), count}, {range(*pair) for pair in itertools.pairwise(pauses)}
        for start in range(self._first, count):
            for stop in range(start + 1, min(start + _LONGEST_OMISSION, count) + 1):
                # What follows the `and` that opens a clause is its subject.
                is_phrase = (
                    stop in ends
                    and not any(gaps[start + 1 : stop])
                    and not (joins[start] and start in pauses)
                )
                leaves_join = joins[stop] and not joins[start] and not gaps[stop]
                phrase = " ".join(chunk[1] for chunk in self.chunks[start:stop])
                if (stop == start + 1 or is_phrase) and not leaves_join and self._grammar.is_adjunct(phrase):
                    spans.add(range(start, stop))
        ordered = sorted(spans, key=lambda span: (span.start, span.stop))
        unions = (frozenset([*a, *b]) for a, b in itertools.combinations_with_replacement(ordered, 2))
        return [own for own in dict.fromkeys(unions) if len(own) < count - self._first - 1]

    def spelt(self, arrangement: Arrangement) -> str:
        """The line, without its closing punctuation."""
        opener, line, before = self.chunks[self._first], "", PAUSE
        for place in arrangement[self._first :]:
            if place != PAUSE:
                word = self.chunks[place][1]
                if line:
                    skipped = range(before + 1, place) if before != PAUSE else range(0)
                    is_next = before != PAUSE and place > before and not set(skipped) & set(arrangement)
                    has_comma = before == PAUSE or (is_next and (self._gaps[before + 1] or self._gaps[place]))
                    line += ", " if has_comma else " "
                    word = (
                        word[0].lower() + word[1:]
                        if place == self._first and not self._opens_with_name()
                        else word
                    )
                line += word
            before = place
        line = line[0].upper() + line[1:] if opener[1][0].isupper() else line
        return self._text[: opener.start(1)] + line

    def _opens_with_name(self) -> bool:
        opener = self.words[self._first][0]
        return (
            opener.text == "I"
            or not opener.known
            or bool(self._grammar and self._grammar.is_name(opener.text))
        )

    def _starts(self) -> list[int]:
        """A phrase starts after a mark, and where a function word follows a content word."""
        opening = [not own[0].content or own[0].text[1:2] in ("'", "’") for own in self.words]
        return [
            at
            for at in range(1, len(self.chunks))
            if self._gaps[at] or (self.words[at - 1][-1].content and opening[at])
        ]


def _orders(
    first: int, starts: list[int], gaps: list[str], content: list[bool], links: list[bool], joins: list[bool]
) -> Iterator[list[int]]:
    """Permutations of the words from `first` on. Only what follows the last comma moves."""
    end = len(gaps)
    clause = max((at for at in starts if gaps[at]), default=first)
    for previous, start in itertools.pairwise([first, *starts]):
        tail = range(start, end)
        if start < clause or (links[start] and not (joins[start] and clause < start == starts[-1])):
            continue
        if joins[start]:  # The two sides of an `and` change places.
            yield [*range(first, previous), *tail[1:], start, *range(previous, start)]
            continue
        front = first if start == clause else clause
        if links[front] and front + 1 < start:
            front += 1
        yield [*range(first, front), *tail, PAUSE, *range(front, start)]
        if previous > front and start > clause and not links[previous]:
            yield [*range(first, previous), *tail, *range(previous, start)]
    if end - 2 >= first and content[-1] and end - 1 not in starts:  # As a noun and its adjective may.
        yield [*range(first, end - 2), end - 1, end - 2]
