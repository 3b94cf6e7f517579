"""Other orders of a line's phrases, each ending on another word. They rhyme without changing what is said.

line      Il rappelle | le bel avril | de sa jeunesse
fronted   De sa jeunesse, | il rappelle | le bel avril
swapped   Il rappelle | de sa jeunesse | le bel avril

Nothing here knows grammar. A model judges which of them can be read.
"""

import itertools
from collections.abc import Iterator

import regex

from levt_jax.poetry.sounds.pronunciation import Speech

CHUNK = regex.compile(r"(?<!\S)[^\s\p{L}\p{N}]*(\S*[\p{L}\p{N}])")
"""A word between spaces, with whatever is elided or hyphenated to it."""

_PLAIN = regex.compile(r"[\p{L}\p{M}\p{N}\s,;:.!?'’-]*")
_PAUSE = -1
_COMMON = 1e-4


def inversions(text: str, speech: Speech) -> Iterator[tuple[str, int]]:
    """Each without its closing punctuation, and the index of its last word among `CHUNK`'s matches."""
    chunks = list(CHUNK.finditer(text))
    words = [speech.words(chunk[1]) for chunk in chunks]
    if len(chunks) < 2 or not all(words) or not _PLAIN.fullmatch(text):
        return
    gaps = ["", *(text[one.end() : other.start()].strip() for one, other in itertools.pairwise(chunks))]
    first = max((place for place, gap in enumerate(gaps) if gap not in ("", ",")), default=0)
    content = [own[-1].content for own in words]
    opening = [not own[0].content or own[0].text[1:2] in ("'", "’") for own in words]
    links = [own[0].text.lower().replace("’", "'").partition("'")[0] in speech.lexicon.links for own in words]
    joins = [chunk[1].lower() in speech.lexicon.coordinators for chunk in chunks]
    first += joins[first] and first + 1 < len(chunks)
    starts = [at for at in range(first + 1, len(chunks)) if gaps[at] or (content[at - 1] and opening[at])]

    opener = words[0][0]
    is_common = opener.text != "I" and (opener.known or speech.lexicon.frequency(opener.bare) > _COMMON)

    def spelt(order: list[int]) -> str:
        line = text[: chunks[first].start()]
        for before, place in itertools.pairwise([_PAUSE, *order]):
            word = chunks[place][1]
            word = word.lower() if place == 0 and is_common else word
            comma = place == _PAUSE or (gaps[place] and place == before + 1 > first)
            line = line.rstrip() + "," if comma else line
            line += f" {word}" if place != _PAUSE else ""
        line = " ".join(line.split())
        return line[0].upper() + line[1:] if text[0].isupper() else line

    for order in _orders(first, starts, gaps, content, links, joins):
        if content[order[-1]]:
            yield spelt(order), order[-1]


def _orders(
    first: int, starts: list[int], gaps: list[str], content: list[bool], links: list[bool], joins: list[bool]
) -> Iterator[list[int]]:
    """Of the words from `first` on. Only what follows the last comma moves."""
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
        front += links[front] and front + 1 < start
        yield [*range(first, front), *tail, _PAUSE, *range(front, start)]
        if previous > front and start > clause and not links[previous]:
            yield [*range(first, previous), *tail, *range(previous, start)]
    if end - 2 >= first and content[-1] and end - 1 not in starts:  # As a noun and its adjective may.
        yield [*range(first, end - 2), end - 1, end - 2]
