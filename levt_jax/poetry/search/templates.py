"""Templates: lines with a gap for their last word, made from a draft as it is and as it may be rearranged.

draft                    Le bel avril revient dans ton miroir.
without its last word    Le bel avril revient dans ton _.
inverted                 Dans ton miroir, le bel avril _.
shortened                Le bel avril _.
"""

from typing import NamedTuple

from levt_jax.poetry.grammar.checker import Grammar
from levt_jax.poetry.search.arrangements import Arrangement, Phrases
from levt_jax.poetry.search.line_beam import LineHypothesis
from levt_jax.poetry.search.prefixes import Pieces
from levt_jax.poetry.sounds.pronunciation import Speech
from levt_jax.text.tokenizer import Tokenizer


class LineTemplate(NamedTuple):
    """A line without its last word: `text`, the gap, and the `closing` punctuation.

    Attributes:
        before, after: The pieces between which the model scores a word for the gap. In a rearranged line
            they are the old word's neighbours in the draft, where the model knows best what it means.
        cost: The model's cost of everything in the draft but the word and `after`.
        after_cost: What `after` cost behind the word that was taken out.
        draft_start: The draft as far as that word.
        rearranged: Only for such a line: its own pieces before and after the gap, to be read as a whole.
        complete: The model would rather stop at the gap than write another word.
    """

    text: str
    closing: str
    before: Pieces
    after: Pieces
    cost: float
    after_cost: float
    draft_start: str = ""
    rearranged: tuple[Pieces, Pieces] | None = None
    complete: bool = False

    def line(self, word: str) -> str:
        """The whole line, with `word` in the gap."""
        return (f"{self.text} {word}" if self.text else word[:1].upper() + word[1:]) + self.closing


class Templates:
    """Makes the templates of one finished draft. It has none if `phrases` has no chunks."""

    def __init__(
        self, draft: LineHypothesis, speech: Speech, tokenizer: Tokenizer, grammar: Grammar | None = None
    ) -> None:
        self.phrases, self._draft, self._tokenizer = Phrases(draft.text, speech, grammar), draft, tokenizer
        self._pieces = (*draft.pieces, tokenizer.symbols.end)
        self._spelt = [
            len(tokenizer.decode(self._pieces[:count])[0].rstrip()) for count in range(len(self._pieces))
        ]

    def plain(self) -> LineTemplate:
        """The draft without its last word."""
        return self._without(-1, self._draft.text[: self.phrases.chunks[-1].start()])

    def rearranged(self, arrangement: Arrangement) -> LineTemplate:
        """That arrangement of the draft's words, without the last of them."""
        template = self._without(arrangement[-1], self.phrases.spelt(arrangement).rpartition(" ")[0])
        closing = self._pieces[self._pieces_before(self.phrases.chunks[-1].end()) :]
        return template._replace(rearranged=(tuple(self._tokenizer.encode_term(template.text)), closing))

    def _without(self, place: int, line: str) -> LineTemplate:
        (_, costs, text, _), chunk, spelt = self._draft, self.phrases.chunks[place], self._spelt
        start, stop = map(self._pieces_before, (len(text[: chunk.start()].rstrip()), chunk.end()))
        is_space = stop + 1 < len(spelt) and spelt[stop + 1] == spelt[stop]
        after = self._pieces[stop : stop + (2 if is_space else 1)]
        cost, after_cost = (sum(costs[edge : stop + len(after)]) for edge in (start, stop))
        closing = text[self.phrases.chunks[-1].end() :]
        return LineTemplate(
            line.strip(),
            closing,
            self._pieces[:start],
            after,
            sum(costs) - cost,
            after_cost,
            text[: chunk.end()],
        )

    def _pieces_before(self, offset: int) -> int:
        return next(
            (count for count, length in enumerate(self._spelt) if length >= offset), len(self._spelt) - 1
        )
