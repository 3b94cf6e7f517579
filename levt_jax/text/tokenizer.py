"""What decoding needs from any tokenizer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Protocol

from levt_jax.text.spans import Span
from levt_jax.text.words import is_word_character

FREE = -1
"""Beside each output token stands the index of its lock. This marks a token that belongs to none."""

FACTORS = 3
"""Plain source, a term's source, a term's target. A source token's id is `piece + factor * source_size`."""


@dataclass(frozen=True)
class Symbols:
    """The ids with a fixed role."""

    pad: int
    begin: int
    end: int
    unknown: int


class PieceTraits(NamedTuple):
    """What the search must know about each target piece to keep terms whole.

    Each field is a boolean array over the vocabulary: NumPy's from a tokenizer, and JAX's from a model.

    Attributes:
        barred: Never filled in: special symbols, and bytes that could form broken UTF-8.
        stand_in: Takes the place of a protected span, so it is locked in every mode.
        joins_left: Runs into the word before it, like `es` after `▁Hund`.
        joins_right: Runs into the word after it, like `Wach@@` before `Hund`.
        opens: A piece that joins left starts a word of its own after it, like `Serie` after `-`.
    """

    barred: Any
    stand_in: Any
    joins_left: Any
    joins_right: Any
    opens: Any


@dataclass(frozen=True)
class Inlined:
    """A term's target, to be written into the source after its source words or in their place."""

    target: str
    keep_source: bool


class Tokenizer(Protocol):
    """Text to ids and back. Sequences of ids come without the begin and end symbols."""

    kind: ClassVar[str]
    symbols: Symbols
    source_size: int
    target_size: int
    stand_ins: Mapping[str, int]
    """The id, on both sides, for each kind of protected span."""
    source_prefix: Sequence[int]
    """What the model reads before every source: the begin symbol, a task's prompt, or nothing."""

    def encode_source(self, text: str, *, attached: bool = False) -> list[int]:
        """The pieces of source text; if `attached`, as they would stand with no space before them."""

    def encode_target(self, text: str, *, attached: bool = False) -> list[int]:
        """The same for the target side of a training pair."""

    def encode_term(self, text: str, *, attached: bool = False) -> list[int]:
        """The pieces of target words inside a sentence; if `attached`, after a piece that `opens`."""

    def decode(self, parts: Sequence[int | str]) -> list[str]:
        """The text around the strings among `parts`: one more item than there are strings.

        Each string is a locked term. It decides the spacing beside it but is not itself rewritten.
        """

    def piece(self, token: int) -> str:
        """A target piece as a trace shows it."""

    def traits(self) -> PieceTraits: ...

    def files(self) -> dict[str, bytes]:
        """What a model folder must store, by file name."""


def encode_around(
    text: str, spans: Sequence[tuple[Span, str | Inlined]], tokenizer: Tokenizer, *, target: bool = False
) -> list[int]:
    """The pieces of `text`, with each of the sorted spans a stand-in of the given kind, or a term."""
    encode = tokenizer.encode_target if target else tokenizer.encode_source
    tokens: list[int] = []
    position = 0
    for (start, end), what in [*spans, ((len(text), len(text)), None)]:
        if (gap := text[position:start]).strip():
            attached = bool(tokens) and not gap[0].isspace() and not is_word_character(gap[0])
            tokens += encode(gap, attached=attached)
        if isinstance(what, Inlined):
            original = tokenizer.encode_source(text[start:end]) if what.keep_source else []
            for factor, pieces in enumerate((original, tokenizer.encode_source(what.target)), start=1):
                tokens += [piece + factor * tokenizer.source_size for piece in pieces]
        elif what:
            tokens.append(tokenizer.stand_ins[what])
        position = end
    return tokens
