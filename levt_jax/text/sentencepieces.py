"""The tokenizer of models trained here: one lossless SentencePiece model for both languages."""

import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import ClassVar

import numpy as np
import sentencepiece

from levt_jax.errors import LevtError
from levt_jax.text.tokenizer import PieceTraits, Symbols
from levt_jax.text.words import is_unspaced, is_word_character, opens

FILE = "sentencepiece.model"
STAND_INS = ("value", "open", "close", "mark")
_WORD_START = "▁"
_TRAINING_WORDS = 200_000


class SentencePieces:
    """See `Tokenizer`."""

    kind: ClassVar[str] = "sentencepiece"

    def __init__(self, model: bytes) -> None:
        self._model = model
        self._processor = processor = sentencepiece.SentencePieceProcessor()
        processor.LoadFromSerializedProto(model)
        self.symbols = Symbols(processor.pad_id(), processor.bos_id(), processor.eos_id(), processor.unk_id())
        self.source_prefix: Sequence[int] = [self.symbols.begin]
        self.source_size = self.target_size = processor.get_piece_size()
        self._pieces: list[str] = processor.id_to_piece(list(range(self.target_size)))
        controls = [(token, piece) for token, piece in enumerate(self._pieces) if processor.is_control(token)]
        self.stand_ins: Mapping[str, Sequence[int]] = {
            kind: [token for token, piece in controls if piece.startswith(f"<{kind}")] for kind in STAND_INS
        }
        self._bytes = [self._spelling(token) for token in range(self.target_size)]
        self._literal_word_start = [processor.piece_to_id(f"<0x{byte:02X}>") for byte in _WORD_START.encode()]

    @classmethod
    def load(cls, folder: Path) -> "SentencePieces":
        try:
            return cls((folder / FILE).read_bytes())
        except (RuntimeError, ValueError, IndexError):
            raise LevtError(f"{folder / FILE} is truncated or not a SentencePiece model.") from None

    @classmethod
    def train(cls, sentences: Iterable[str], size: int) -> "SentencePieces":
        """Learns at most `size` pieces; a small corpus may give fewer.

        No piece spans two words, so the words' counts say all that the sentences do, in bounded memory.
        """
        counts = _commonest_words(sentences)
        model = io.BytesIO()
        try:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=(f" {word}\t{count}" for word, count in counts.items()),
                input_format="tsv",
                model_writer=model,
                model_type="bpe",
                vocab_size=size,
                hard_vocab_limit=False,
                character_coverage=0.99995,
                byte_fallback=True,
                normalization_rule_name="identity",
                remove_extra_whitespaces=False,
                add_dummy_prefix=False,
                pad_id=3,
                control_symbols=[f"<{kind}>" for kind in STAND_INS],  # These cannot be typed.
                minloglevel=2,
            )
        except RuntimeError as error:
            raise LevtError(f"Cannot learn {size} pieces; try a larger 'data.vocab_size'. {error}") from None
        return cls(model.getvalue())

    def with_pieces(self, new: list[str]) -> tuple["SentencePieces", int]:
        """A larger tokenizer, and the id of the first new piece."""
        from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

        model = ModelProto.FromString(self._model)
        score = min(piece.score for piece in model.pieces)
        model.pieces.extend(ModelProto.SentencePiece(piece=piece, score=score) for piece in new)
        return SentencePieces(model.SerializeToString()), self.target_size

    def encode_source(self, text: str, *, attached: bool = False) -> list[int]:
        first, *others = _tidy(text).split(_WORD_START)
        tokens = self._processor.encode(first if attached else " " + first)
        for other in others:  # SentencePiece would read a typed ▁ as a space.
            tokens += self._literal_word_start + self._processor.encode(other)
        return tokens

    encode_target = encode_source

    def encode_term(self, text: str, *, attached: bool = False) -> list[int]:
        return self.encode_source(text, attached=attached or is_unspaced(text[0]))

    def decode(self, parts: Sequence[int | str]) -> list[str]:
        gaps = [bytearray()]
        for part in parts:
            if isinstance(part, str):
                gaps[-1] += b"" if is_unspaced(part[0]) else b" "
                gaps.append(bytearray())
            else:
                gaps[-1] += self._bytes[part]
        # A bare space is a piece, and an edit may leave one before a piece that has its own.
        texts = [re.sub(" +", " ", gap.decode(errors="ignore")) for gap in gaps]
        return [texts[0].lstrip(), *texts[1:]]

    def piece(self, token: int) -> str:
        return self._pieces[token]

    def traits(self) -> PieceTraits:
        tokens = range(self.target_size)
        barred = np.array([self._processor.is_byte(token) or not self._bytes[token] for token in tokens])
        return PieceTraits(
            barred=barred,
            stand_in=np.isin(tokens, [token for ids in self.stand_ins.values() for token in ids]),
            joins_left=np.array([is_word_character(piece[0]) for piece in self._pieces]),
            joins_right=np.zeros(self.target_size, bool),
            opens=np.array([opens(piece) for piece in self._pieces]),
        )

    def files(self) -> dict[str, bytes]:
        return {FILE: self._model}

    def _spelling(self, token: int) -> bytes:
        if self._processor.is_byte(token):
            return bytes.fromhex(self._pieces[token][3:5])
        if self._processor.is_control(token) or self._processor.is_unknown(token):
            return b""
        return self._pieces[token].replace(_WORD_START, " ").encode()


def _commonest_words(sentences: Iterable[str]) -> dict[str, int]:
    """Exact for up to twice `_TRAINING_WORDS` distinct words. Beyond that, rare ones are forgotten."""
    counts = Counter[str]()
    for sentence in sentences:
        counts.update(unicodedata.normalize("NFC", sentence).split())
        if len(counts) > 2 * _TRAINING_WORDS:
            counts = Counter(dict(counts.most_common(_TRAINING_WORDS)))
    return dict(counts.most_common(_TRAINING_WORDS))


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())
