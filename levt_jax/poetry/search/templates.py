"""Templates: lines with a gap for their last word, made from a draft as it is and with its phrases moved.

draft                    Le bel avril revient dans ton miroir.
without its last word    Le bel avril revient dans ton _.
inverted                 Dans ton miroir, le bel avril _.

An inversion can rhyme without changing what is said. Nothing here knows grammar: the model judges it.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import regex

from levt_jax.poetry.search.line_beam import LineHypothesis
from levt_jax.poetry.search.prefixes import Pieces
from levt_jax.poetry.sounds.pronunciation import Speech
from levt_jax.text.tokenizer import Tokenizer

_CHUNK = regex.compile(r"(?<!\S)[^\s\p{L}\p{N}]*(\S*[\p{L}\p{N}])")
"""A word between spaces, with whatever is elided or hyphenated to it."""

_PLAIN = regex.compile(r"[\p{L}\p{M}\p{N}\s,;:.!?'’-]*")
_PAUSE = -1
_COMMON = 1e-4


class LineTemplate(NamedTuple):
    """A line without its last word: `text`, the gap, and the `closing` punctuation.

    Attributes:
        before, after: The pieces between which the model scores a word for the gap. In an inversion they are
            the old word's neighbours in the draft, where the model knows best what it means.
        cost: The model's cost of everything but the word and `after`.
        after_cost: What `after` cost behind the word that was taken out.
        inversion: The pieces of the draft in its new order, by which the model judges that order.
        draft_cost: What those pieces cost in the old order.
        complete: The model would rather stop at the gap than write another word.
    """

    text: str
    closing: str
    before: Pieces
    after: Pieces
    cost: float
    after_cost: float
    inversion: Pieces = ()
    draft_cost: float = 0.0
    complete: bool = False

    def line(self, word: str) -> str:
        """The whole line, with `word` in the gap."""
        return (f"{self.text} {word}" if self.text else word[:1].upper() + word[1:]) + self.closing


def templates_of(draft: LineHypothesis, speech: Speech, tokenizer: Tokenizer) -> Iterator[LineTemplate]:
    """The finished draft without its last word, and then each of its inversions without theirs."""
    text, pieces = draft.text, (*draft.pieces, tokenizer.symbols.end)
    if not (chunks := list(_CHUNK.finditer(text))):
        return
    spelt = [len(tokenizer.decode(pieces[:count])[0].rstrip()) for count in range(len(pieces))]

    def pieces_before(offset: int) -> int:
        return next((count for count, length in enumerate(spelt) if length >= offset), len(draft.pieces))

    def without(chunk: regex.Match, line: str) -> LineTemplate:
        start, stop = pieces_before(len(text[: chunk.start()].rstrip())), pieces_before(chunk.end())
        is_space = stop + 1 < len(spelt) and spelt[stop + 1] == spelt[stop]
        after = pieces[stop : stop + (2 if is_space else 1)]
        cost = draft.cost - sum(draft.costs[start : stop + len(after)])
        after_cost = sum(draft.costs[stop : stop + len(after)])
        return LineTemplate(line.strip(), text[chunks[-1].end() :], pieces[:start], after, cost, after_cost)

    yield without(chunks[-1], text[: chunks[-1].start()])
    draft_cost = sum(draft.costs[: pieces_before(chunks[-1].end())])
    for line, last in inversions(text, speech):
        template = without(chunks[last], line.rpartition(" ")[0])
        yield template._replace(inversion=tuple(tokenizer.encode_term(line)), draft_cost=draft_cost)


def inversions(text: str, speech: Speech) -> Iterator[tuple[str, int]]:
    """Other orders of a line's phrases, without closing punctuation, and each last word's old index.

    line      Il rappelle | le bel avril | de sa jeunesse
    fronted   De sa jeunesse, | il rappelle | le bel avril
    swapped   Il rappelle | de sa jeunesse | le bel avril
    """
    chunks = list(_CHUNK.finditer(text))
    words = [speech.words(chunk[1]) for chunk in chunks]
    if len(chunks) < 2 or not all(words) or not _PLAIN.fullmatch(text):
        return
    gaps = ["", *(text[one.end() : other.start()].strip() for one, other in itertools.pairwise(chunks))]
    first = max((place for place, gap in enumerate(gaps) if gap not in ("", ",")), default=0)
    content = [own[-1].content for own in words]
    opening = [not own[0].content or own[0].text[1:2] in ("'", "’") for own in words]
    links = [own[0].text.lower().replace("’", "'").partition("'")[0] in speech.lexicon.links for own in words]
    joins = [chunk[1].lower() in speech.lexicon.coordinators for chunk in chunks]
    if joins[first] and first + 1 < len(chunks):
        first += 1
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
        yield [*range(first, front), *tail, _PAUSE, *range(front, start)]
        if previous > front and start > clause and not links[previous]:
            yield [*range(first, previous), *tail, *range(previous, start)]
    if end - 2 >= first and content[-1] and end - 1 not in starts:  # As a noun and its adjective may.
        yield [*range(first, end - 2), end - 1, end - 2]
