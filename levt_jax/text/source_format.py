"""What the encoder reads, in training and in decoding alike.

A source token's id is `piece + factor * source_size`. The factor says what the piece is there for. Typed text
always has factor 0, and stand-ins cannot be typed, so no text can pass for a term, a hint or a draft.

    text      Close the valve in %s.       valve -> Ventil (neuter), formal
    pieces    Sie  Close  the  valve   das  Ventil  in  <value>  .
    factors   4    0      0    1       4    3       0   0        0
"""

import enum
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from levt_jax.config import Formality, InlineStyle
from levt_jax.text.spans import Span
from levt_jax.text.tokenizer import Tokenizer
from levt_jax.text.words import is_word_character

Gender = Literal["m", "f", "n"]

FILLER = "\0"
"""The model never reads it. It lets a text be shortened for the model while places in it stay the same."""

MAX_ALTERNATIVES = 3
"""Of a term's targets, the model reads the first so many."""

_HINTS = {
    **{"formal": "Sie", "informal": "du"},
    **{"m": "der", "f": "die", "n": "das", "plural": "viele"},
    **{"or": "oder", "likely": "als"},
}
"""Any distinct pieces would do. A model that knows German knows what these mean before it is trained."""


class Factor(enum.IntEnum):
    PLAIN = 0
    TERM_SOURCE = 1
    EXACT_TARGET = 2
    DICTIONARY_TARGET = 3
    HINT = 4
    DRAFT = 5


def factor_count(style: InlineStyle) -> int:
    return len(Factor) if style == "annotate" else Factor.EXACT_TARGET + 1


@dataclass(frozen=True)
class InlineTerm:
    """A term as it is written into the source. Only the style "annotate" shows more than its first target.

    Attributes:
        targets: Its alternatives.
        exact: The translation is to hold it as it is written. Otherwise it is a dictionary form.
        gender: Of the first target, if that is a noun. A plural has none.
        likely: Another form of the first target, which the sentence may need.
        wording: What the model reads instead of the source words, so that it cannot use its own for them.
    """

    targets: tuple[str, ...]
    exact: bool = True
    gender: Gender | Literal["plural"] | None = None
    likely: str | None = None
    wording: str | None = None


Replacements = Sequence[tuple[Span, int | InlineTerm]]
"""Stretches of a text, sorted and apart, each with its stand-in's id or its term."""


def stand_ins_for(kinds: Iterable[str], tokenizer: Tokenizer) -> list[int]:
    """For a sentence's protected spans in source order. A kind that has several ids takes them in turn."""
    seen, pieces = Counter[str](), []
    for kind in kinds:
        ids = tokenizer.stand_ins[kind]
        pieces.append(ids[seen[kind] % len(ids)])
        seen[kind] += 1
    return pieces


@dataclass(frozen=True)
class SourceFormat:
    """Writes sources for one model. With no `style` it has no factors, and sees only a term's `wording`."""

    tokenizer: Tokenizer
    style: InlineStyle | None = None

    def tokens(
        self,
        text: str,
        replacements: Replacements,
        *,
        unplaced: Sequence[InlineTerm] = (),
        formality: Formality | None = None,
        draft: Sequence[int] = (),
    ) -> list[int]:
        """Without the prompt and the end symbol. The styles other than "annotate" ignore the keywords.

        Args:
            unplaced: Terms whose source words are not known. They follow the text.
            draft: The pieces of a translation to start from. They come last.
        """
        tokens = self.pieces(text, replacements)
        if self.style != "annotate":
            return tokens
        terms = [token for term in unplaced for token in self._term("", term)]
        return [*self._hint(formality), *tokens, *terms, *self._factored(draft, Factor.DRAFT)]

    def pieces(self, text: str, replacements: Replacements, *, target: bool = False) -> list[int]:
        """Of one side's text, with the replacements made."""
        encode = self.tokenizer.encode_target if target else self.tokenizer.encode_source
        tokens: list[int] = []
        position = 0
        for (start, end), what in [*replacements, ((len(text), len(text)), None)]:
            if (gap := text[position:start].replace(FILLER, "")).strip():
                attached = bool(tokens) and not gap[0].isspace() and not is_word_character(gap[0])
                tokens += encode(gap, attached=attached)
            if isinstance(what, InlineTerm):
                tokens += self._term(what.wording or text[start:end].replace(FILLER, ""), what)
            elif what is not None:
                tokens.append(what)
            position = end
        return tokens

    def _term(self, source: str, term: InlineTerm) -> list[int]:
        """After its source words, or in their place (Dinu et al. 2019; Bergmanis and Pinnis 2021)."""
        if self.style is None:
            return self._words(source, Factor.PLAIN)
        tokens = self._words(source, Factor.TERM_SOURCE) if self.style != "replace" else []
        first, *others = term.targets[:MAX_ALTERNATIVES]
        if self.style != "annotate":
            return tokens + self._words(first, Factor.EXACT_TARGET)
        factor = Factor.EXACT_TARGET if term.exact else Factor.DICTIONARY_TARGET
        tokens += self._hint(term.gender) + self._words(first, factor)
        if term.likely:
            tokens += self._hint("likely") + self._words(term.likely, factor)
        for other in others:
            tokens += self._hint("or") + self._words(other, factor)
        return tokens

    def _hint(self, name: str | None) -> list[int]:
        return self._words(_HINTS[name], Factor.HINT) if name else []

    def _words(self, text: str, factor: Factor) -> list[int]:
        return self._factored(self.tokenizer.encode_source(text), factor) if text else []

    def _factored(self, pieces: Sequence[int], factor: Factor) -> list[int]:
        return [piece + factor * self.tokenizer.source_size for piece in pieces]
