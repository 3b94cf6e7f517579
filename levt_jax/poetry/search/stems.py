"""Stems: lines that lack only their last word. Each comes from taking a word out, so none is a whole line.

draft                    Le bel avril revient dans ton miroir.
without its last word    Le bel avril revient dans ton _.
inverted                 Dans ton miroir, le bel avril _.
"""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from levt_jax.poetry.search.inversions import CHUNK, inversions
from levt_jax.poetry.search.line_beam import PartialLine
from levt_jax.poetry.search.prefixes import Pieces
from levt_jax.poetry.sounds.pronunciation import Speech
from levt_jax.text.tokenizer import Tokenizer


class Stem(NamedTuple):
    """The line is `text`, a word, and `closing`. The model prices the word between `before` and `after`.

    In an inversion those are the word's neighbours in the draft, where the model knows best what it means.

    Attributes:
        cost: Of everything but the word and `after`.
        after_cost: What `after` cost behind the word that was taken out.
        inversion: The pieces of the draft in its new order, by which the model judges that order.
        draft_cost: What those cost in the old order.
        whole: The model would rather stop than write another word, so any is tacked on.
    """

    text: str
    closing: str
    before: Pieces
    after: Pieces
    cost: float
    after_cost: float
    inversion: Pieces = ()
    draft_cost: float = 0.0
    whole: bool = False

    def line(self, word: str) -> str:
        return (f"{self.text} {word}" if self.text else word[:1].upper() + word[1:]) + self.closing


def stems_of(draft: PartialLine, speech: Speech, tokenizer: Tokenizer) -> Iterator[Stem]:
    """The finished draft without its last word, and then each of its inversions without theirs."""
    text, pieces = draft.text, (*draft.pieces, tokenizer.symbols.end)
    if not (chunks := list(CHUNK.finditer(text))):
        return
    spelt = [len(tokenizer.decode(pieces[:count])[0].rstrip()) for count in range(len(pieces))]

    def pieces_before(offset: int) -> int:
        return next((count for count, length in enumerate(spelt) if length >= offset), len(draft.pieces))

    def without(chunk: regex.Match, line: str) -> Stem:
        start, stop = pieces_before(len(text[: chunk.start()].rstrip())), pieces_before(chunk.end())
        is_space = stop + 1 < len(spelt) and spelt[stop + 1] == spelt[stop]
        after = pieces[stop : stop + 1 + is_space]
        cost = draft.cost - sum(draft.costs[start : stop + len(after)])
        after_cost = sum(draft.costs[stop : stop + len(after)])
        return Stem(line.strip(), text[chunks[-1].end() :], pieces[:start], after, cost, after_cost)

    yield without(chunks[-1], text[: chunks[-1].start()])
    draft_cost = sum(draft.costs[: pieces_before(chunks[-1].end())])
    for line, last in inversions(text, speech):
        stem = without(chunks[last], line.rpartition(" ")[0])
        yield stem._replace(inversion=tuple(tokenizer.encode_term(line)), draft_cost=draft_cost)
