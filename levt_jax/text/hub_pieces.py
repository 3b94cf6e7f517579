"""The tokenizers of T5 and Marian: a SentencePiece model for each side, and a list that gives the ids.

They lose characters, by normalising them or to `<unk>`. Terms are exact all the same, because a lock is
written with its own characters.
"""

import dataclasses
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import regex
from sentencepiece import SentencePieceProcessor

from levt_jax.errors import LevtError
from levt_jax.text.sentencepieces import STAND_INS
from levt_jax.text.tokenizer import PieceTraits, Symbols
from levt_jax.text.words import is_unspaced, is_word_character, opens

FILES = ("source.spm", "target.spm", "vocabulary.json")

_WORD_START = "▁"
_CONTROL = regex.compile(r"<[\w/]+>|>>\w+<<")


@dataclass(frozen=True)
class Vocabulary:
    """The content of `vocabulary.json`.

    Attributes:
        pieces: By id, for both sides. The stand-ins take the ids that follow.
        prompt: The pieces that the model reads before every source.
    """

    pieces: list[str]
    symbols: Symbols
    prompt: list[str]

    def __post_init__(self) -> None:
        if not all(token in range(len(self.pieces)) for token in dataclasses.astuple(self.symbols)):
            raise LevtError(f"the ids of its special tokens are not all among its {len(self.pieces)} pieces")


class HubPieces:
    """See `Tokenizer`."""

    kind: ClassVar[str]

    def __init__(self, source_model: bytes, target_model: bytes, vocabulary: Vocabulary) -> None:
        self._models, self.vocabulary = (source_model, target_model), vocabulary
        self._source, self._target = map(read_processor, self._models)
        self._pieces = [*vocabulary.pieces, *(f"<{kind}>" for kind in STAND_INS)]
        self.symbols = vocabulary.symbols
        self.source_size = self.target_size = len(self._pieces)
        self.stand_ins: Mapping[str, Sequence[int]] = {
            kind: [token] for token, kind in enumerate(STAND_INS, len(vocabulary.pieces))
        }
        self.source_prefix: Sequence[int] = [vocabulary.pieces.index(piece) for piece in vocabulary.prompt]
        self._barred = np.array([not piece or bool(_CONTROL.fullmatch(piece)) for piece in self._pieces])
        self._barred[list(dataclasses.astuple(self.symbols))] = True
        self._ids = {piece: token for token, piece in enumerate(self._pieces) if not self._barred[token]}

    @classmethod
    def load(cls, folder: Path) -> Self:
        source_model, target_model, listed = ((folder / name).read_bytes() for name in FILES)
        try:
            values = json.loads(listed)
            vocabulary = Vocabulary(values["pieces"], Symbols(**values["symbols"]), values["prompt"])
            return cls(source_model, target_model, vocabulary)
        except (LevtError, ValueError, LookupError, TypeError, RecursionError):
            raise LevtError(
                f"One of {', '.join(FILES)} in {folder} is truncated or damaged. "
                "Delete that folder and import the model again."
            ) from None

    def with_symbols(self, symbols: Symbols) -> Self:
        return type(self)(*self._models, dataclasses.replace(self.vocabulary, symbols=symbols))

    def with_prompt(self, prompt: list[str]) -> Self:
        return type(self)(*self._models, dataclasses.replace(self.vocabulary, prompt=prompt))

    def with_pieces(self, new: list[str]) -> tuple[Self, int]:
        """A larger tokenizer, and the id of the first new piece. The stand-ins move up."""
        pieces = self.vocabulary.pieces
        return type(self)(*self._models, dataclasses.replace(self.vocabulary, pieces=pieces + new)), len(
            pieces
        )

    def encode_source(self, text: str, *, attached: bool = False) -> list[int]:
        return self._encode(self._source, text, attached)

    def encode_target(self, text: str, *, attached: bool = False) -> list[int]:
        return self._encode(self._target, text, attached)

    def encode_term(self, text: str, *, attached: bool = False) -> list[int]:
        if attached:
            hyphen, both = (self._encode(self._target, part, False) for part in ("-", f"-{text}"))
            if both[: len(hyphen)] == hyphen:
                return both[len(hyphen) :]
        return self._encode(self._target, text, attached=is_unspaced(text[0]))

    def decode(self, parts: Sequence[int | str]) -> list[str]:
        gaps = [""]
        for part in parts:
            if isinstance(part, str):
                gaps[-1] = gaps[-1] if is_unspaced(part[0]) else gaps[-1].rstrip() + " "
                gaps.append("")
            elif not self._barred[part]:
                text = self._pieces[part].replace(_WORD_START, " ")
                gaps[-1] += text.lstrip(" ") if gaps[-1].endswith(" ") else text
        return [gaps[0].lstrip(), *gaps[1:]]

    def piece(self, token: int) -> str:
        return self._pieces[token]

    def traits(self) -> PieceTraits:
        return PieceTraits(
            barred=self._barred,
            stand_in=np.arange(self.target_size) >= len(self.vocabulary.pieces),
            joins_left=np.array([is_word_character(piece[:1]) for piece in self._pieces]),
            joins_right=np.zeros(self.target_size, bool),
            opens=np.array([opens(piece) for piece in self._pieces]),
        )

    def files(self) -> dict[str, bytes]:
        listed = json.dumps(dataclasses.asdict(self.vocabulary)).encode()
        return dict(zip(FILES, (*self._models, listed), strict=True))

    def _encode(self, processor: SentencePieceProcessor, text: str, attached: bool) -> list[int]:
        pieces = processor.encode(text, out_type=str)
        if attached and pieces:
            bare = pieces[0].removeprefix(_WORD_START)
            pieces = [bare, *pieces[1:]] if bare in self._ids else pieces if bare else pieces[1:]
        # SentencePiece gives a run of characters that it lacks as one piece. Training may have added them.
        pieces = [part for piece in pieces for part in (piece if self._is_run(piece) else [piece])]
        return [self._ids.get(piece, self.symbols.unknown) for piece in pieces]

    def _is_run(self, piece: str) -> bool:
        return piece not in self._ids and _WORD_START not in piece and all(map(self._ids.__contains__, piece))


class T5Pieces(HubPieces):
    kind = "t5"


class MarianPieces(HubPieces):
    kind = "marian"


def read_processor(model: bytes) -> SentencePieceProcessor:
    processor = SentencePieceProcessor()
    try:
        processor.LoadFromSerializedProto(model)
    except (RuntimeError, ValueError):
        raise LevtError("its tokenizer is truncated or not a SentencePiece model") from None
    return processor
