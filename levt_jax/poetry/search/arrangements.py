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

_CHUNK = regex.compile(r"(?<!\S)[^\s\p{L}\p{N}]*(\S*[\p{L}\p{N}])")
_PLAIN = regex.compile(r"[\p{L}\p{M}\p{N}\s,;:.!?'’-]*")
_COMMON = 1e-4
_LONGEST_OMISSION = 6


class Phrases:
    """A draft as chunks: words between spaces, with whatever is elided or hyphenated to them."""

    def __init__(self, text: str, speech: Speech) -> None:
        self.chunks, self._speech = list(_CHUNK.finditer(text)), speech
        self.words = [speech.words(chunk[1]) for chunk in self.chunks]
        self._is_plain = len(self.chunks) > 1 and all(self.words) and bool(_PLAIN.fullmatch(text))
        self._gaps = ["", *(text[a.end() : b.start()].strip() for a, b in itertools.pairwise(self.chunks))]
        self._text = text

    def inversions(self, grammar: Grammar | None) -> Iterator[Arrangement]:
        """Other orders of the phrases. What stands before a mark other than a comma stays."""
        if not self._is_plain:
            return
        lexicon, gaps = self._speech.lexicon, self._gaps
        first = max((place for place, gap in enumerate(gaps) if gap not in ("", ",")), default=0)
        content = [own[-1].content for own in self.words]
        links = [
            own[0].text.lower().replace("’", "'").partition("'")[0] in lexicon.links for own in self.words
        ]
        joins = [chunk[1].lower() in lexicon.coordinators for chunk in self.chunks]
        if joins[first] and first + 1 < len(gaps):
            first += 1
        starts = [at for at in self._starts() if at > first]
        for order in _orders(first, starts, gaps, content, links, joins):
            start = next(place for place, old in zip(order, itertools.count(first)) if place != old)
            moved = " ".join(chunk[1] for chunk in self.chunks[start:])
            may_move = grammar is None or gaps[start] or joins[start - 1] or grammar.is_adjunct(moved)
            if may_move and content[order[-1]]:
                yield [*range(first), *order]

    def omissions(self, grammar: Grammar) -> list[frozenset[int]]:
        """The sets of chunks that may be left out: one or two modifiers, phrases or whole clauses."""
        if not self._is_plain:
            return []
        count, ends = len(self.chunks), {*self._starts(), len(self.chunks)}
        pauses = [0, *(at for at in range(count) if self._gaps[at]), count]
        spans = {range(*pair) for pair in itertools.pairwise(pauses)}
        for start, stop in itertools.combinations(range(count + 1), 2):
            phrase = " ".join(chunk[1] for chunk in self.chunks[start:stop])
            # What follows the `and` that opens a clause is its subject.
            opens = start in pauses and self.chunks[start][1].lower() in self._speech.lexicon.coordinators
            is_whole = stop == start + 1 or (
                stop in ends and not any(self._gaps[start + 1 : stop]) and not opens
            )
            if is_whole and stop - start <= _LONGEST_OMISSION and grammar.is_adjunct(phrase):
                spans.add(range(start, stop))
        ordered = sorted(spans, key=lambda span: (span.start, span.stop))
        pairs = itertools.combinations_with_replacement(ordered, 2)
        return [own for own in dict.fromkeys(frozenset([*a, *b]) for a, b in pairs) if len(own) < count - 1]

    def spelt(self, arrangement: Arrangement) -> str:
        """The line, without its closing punctuation."""
        opener, line = self.words[0][0], ""
        is_common = opener.text != "I" and (
            opener.known or self._speech.lexicon.frequency(opener.bare) > _COMMON
        )
        for before, place in itertools.pairwise([None, *arrangement]):
            if place == PAUSE:
                line += "," if line[-1:].isalnum() else ""
                continue
            word = self.chunks[place][1]
            if before is not None and place == before + 1 > 0:
                line += self._text[self.chunks[before].end() : self.chunks[place].start(1)]
            elif line:
                skipped = range(before + 1, place) if before not in (None, PAUSE) else range(0)
                is_omission = skipped and not set(skipped) & set(arrangement)
                line += ", " if is_omission and (self._gaps[skipped[0]] or self._gaps[place]) else " "
            line += word.lower() if place == 0 and is_common and line else word
        return line[0].upper() + line[1:] if self._text[0].isupper() else line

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
