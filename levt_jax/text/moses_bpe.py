"""The tokenizer of models from fairseq: Moses words, cut into BPE pieces, numbered by dictionaries."""

import functools
import re
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np

from levt_jax.errors import LevtError
from levt_jax.files import read_at_most
from levt_jax.text.bpe import JOINER, Merges
from levt_jax.text.encoding import decode
from levt_jax.text.languages import primary
from levt_jax.text.sentencepieces import STAND_INS
from levt_jax.text.tokenizer import PieceTraits, Symbols

SYMBOLS = Symbols(begin=0, pad=1, end=2, unknown=3)
FILES = ("source.dict", "target.dict", "bpe.codes", "source.abbreviations", "target.abbreviations")
"""Only older folders have the last two. They are unused, but count towards the digest in the weights."""

MAX_FILE_BYTES = 32 << 20
MAX_WORD_CHARACTERS = 256
"""A longer word is `<unk>`: merging takes quadratic time."""

_SPECIALS = ("<s>", "<pad>", "</s>", "<unk>")
_FILLER = re.compile(r"madeupword\d+")
_LOCK = re.compile(".\0.")
_CACHED_WORDS = 1 << 15


class TextFile(NamedTuple):
    """A file's text, and its name for messages."""

    text: str
    name: str

    @classmethod
    def read(cls, path: Path) -> "TextFile":
        too_large = f"{path} is over {MAX_FILE_BYTES} bytes, so it is not a dictionary or BPE codes."
        content = read_at_most(path, MAX_FILE_BYTES, too_large)
        return cls(re.sub("\r\n?", "\n", decode(content, str(path))), str(path))


class Side:
    """The tokenizer's half for one language: its Moses rules, BPE merges and dictionary.

    Attributes:
        pieces: By id: the four special symbols, then the dictionary's lines.
        real: For each id, whether it stands for text, unlike those symbols and the rows that round the size.
    """

    def __init__(self, language: str, merges: Merges, dictionary: TextFile) -> None:
        try:
            import sacremoses
        except ImportError:
            raise LevtError("Models from fairseq need sacremoses: pip install 'levt-jax[fairseq]'.") from None
        self._normalizer = sacremoses.MosesPunctNormalizer(primary(language))
        self._tokenizer = sacremoses.MosesTokenizer(primary(language))
        self.detokenize = sacremoses.MosesDetokenizer(primary(language)).detokenize
        self._merges = merges
        self.pieces = [*_SPECIALS, *_entries(dictionary)]
        self.real = [piece not in _SPECIALS and not _FILLER.fullmatch(piece) for piece in self.pieces]
        self._ids = {piece: token for token, piece in enumerate(self.pieces) if self.real[token]}
        self._word_ids = functools.lru_cache(_CACHED_WORDS)(self._look_up)

    def words(self, text: str) -> list[str]:
        """Normalises punctuation, then splits: `A dog's T-shirt.` gives `A dog &apos;s T @-@ shirt .`"""
        normal = self._normalizer.normalize(unicodedata.normalize("NFC", text))
        return self._tokenizer.tokenize(normal, aggressive_dash_splits=True, escape=True)

    def ids(self, words: Sequence[str]) -> list[int]:
        tokens: list[int] = []
        for word in words:
            tokens += self._word_ids(word) if len(word) <= MAX_WORD_CHARACTERS else [SYMBOLS.unknown]
        return tokens

    def explained_share(self) -> float:
        """Of the pieces longer than a character, those that the merges can make: all, if the files match."""
        products = self._merges.products()
        longer = [stem for piece in self._ids if len(stem := piece.removesuffix(JOINER)) > 1]
        return sum(stem in products for stem in longer) / len(longer) if longer else 1.0

    def _look_up(self, word: str) -> tuple[int, ...]:
        return tuple(self._ids.get(piece, SYMBOLS.unknown) for piece in self._merges.split(word))


class MosesBpe:
    """A `Tokenizer` with one dictionary for each language and BPE merges that both share."""

    kind: ClassVar[str] = "moses-bpe"

    def __init__(self, source: str, target: str, files: Sequence[TextFile]) -> None:
        """Takes the language codes, and the `FILES` in that order."""
        self._files = files
        source_dictionary, target_dictionary, codes = files[:3]
        merges = Merges(*codes)
        self.source = Side(source, merges, source_dictionary)
        self.target = Side(target, merges, target_dictionary)
        self.symbols = SYMBOLS
        self.source_prefix: Sequence[int] = [SYMBOLS.begin]
        self.source_size, self.target_size = len(self.source.pieces), len(self.target.pieces)
        self.stand_ins: Mapping[str, Sequence[int]] = dict.fromkeys(STAND_INS, (SYMBOLS.unknown,))
        self._spellings = [
            f"{piece} ".replace(f"{JOINER} ", "") if real else ""
            for piece, real in zip(self.target.pieces, self.target.real, strict=True)
        ]

    @classmethod
    def load(cls, folder: Path, source: str, target: str) -> "MosesBpe":
        names = FILES if (folder / FILES[-1]).exists() else FILES[:3]
        return cls(source, target, [TextFile.read(folder / name) for name in names])

    @classmethod
    def from_fairseq(cls, source: str, target: str, dictionaries: Sequence[Path], codes: Path) -> "MosesBpe":
        """From the source and target dictionaries and the codes that a model was trained with."""
        return cls(source, target, [TextFile.read(path) for path in (*dictionaries, codes)])

    def encode_source(self, text: str, *, attached: bool = False) -> list[int]:
        if attached and text.startswith(("'", "’", "-")):  # These are split differently after a word.
            first, *words = self.source.words("x" + text)
            if first == "x":
                return self.source.ids(words)
        return self.source.ids(self.source.words(text))

    def encode_target(self, text: str, *, attached: bool = False) -> list[int]:
        return self.target.ids(self.target.words(text))

    encode_term = encode_target

    def decode(self, parts: Sequence[int | str]) -> list[str]:
        text = "".join(
            [_disguised(part) if isinstance(part, str) else self._spellings[part] for part in parts]
        )
        return _LOCK.split(self.target.detokenize(text.split()))

    def piece(self, token: int) -> str:
        return self.target.pieces[token]

    def traits(self) -> PieceTraits:
        return PieceTraits(
            barred=~np.array(self.target.real),
            stand_in=np.arange(self.target_size) == SYMBOLS.unknown,
            joins_left=np.zeros(self.target_size, bool),
            joins_right=np.array([piece.endswith(JOINER) for piece in self.target.pieces]),
            opens=np.zeros(self.target_size, bool),
        )

    def files(self) -> dict[str, bytes]:
        return {name: file.text.encode() for name, file in zip(FILES, self._files, strict=False)}


def _entries(dictionary: TextFile) -> list[str]:
    pieces = []
    for number, line in enumerate(dictionary.text.split("\n"), 1):
        piece, space, count = line.rstrip().removesuffix(" #fairseq:overwrite").rpartition(" ")
        if space and count.isdecimal():
            pieces.append(piece.strip(" \t"))
        elif line.strip():
            raise LevtError(
                f"{dictionary.name}, line {number}: expected a piece and a count, such as 'dog 12'."
            )
    return pieces


def _disguised(lock: str) -> str:
    """A word that Moses spaces like the lock's edges, around a zero byte, which no piece holds."""
    first, last = (edge if edge.isalnum() else "0" for edge in (lock[:1], lock[-1:]))
    return f" {first}\0{last} "
