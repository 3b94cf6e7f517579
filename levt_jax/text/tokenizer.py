"""What decoding needs from any tokenizer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Protocol

FREE = -1
"""Beside each output token stands the index of its lock. This marks a token that belongs to none."""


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


class Tokenizer(Protocol):
    """Text to ids and back. Sequences of ids come without the begin and end symbols."""

    kind: ClassVar[str]
    symbols: Symbols
    source_size: int
    target_size: int
    stand_ins: Mapping[str, Sequence[int]]
    """For each kind of protected span, its ids on both sides. With several, a model can tell spans apart."""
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
