"""The model with which training begins: t5-small with fewer decoder layers, factors and a new vocabulary."""

import dataclasses
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from sentencepiece import sentencepiece_model_pb2

from levt_jax.config import SearchConfig
from levt_jax.models.families import make_model
from levt_jax.storage.bundle import Bundle, assign_weights, named_weights
from levt_jax.text.hub_pieces import read_processor
from levt_jax.text.sentencepieces import STAND_INS, SentencePieces
from levt_jax.text.source_format import Factor
from levt_jax.text.tokenizer import Tokenizer

_Piece = sentencepiece_model_pb2.ModelProto.SentencePiece

_NUMBERED = 4
"""The stand-ins of each kind."""

_CHARACTERS = "ÄÖÜäöüßẞ„“”‚‘’»«›‹–—…§°µ²³½¼¾×÷±·€£¥©®™→←àáâãåæçèéêëìíîïñòóôõøùúûÀÁÇÈÉØÅ" + "".join(
    map(chr, range(33, 127))
)
_DONORS = {"value": ("X", "Y", "Z", "Q"), "open": "[", "close": "]", "mark": "»"}
_NUMBERS = ("37", "52", "86", "19")
_FACTOR_SIZE = 0.4
"""Of an embedding's size."""


def start_model(t5: Bundle, texts: Iterable[str], layers: Sequence[int]) -> Bundle:
    """`texts` must hold every piece that is to be kept. `layers` are those of t5-small's decoder to keep."""
    tokenizer = _tokenizer(t5.tokenizer.files()["source.spm"], texts)
    config = dataclasses.replace(t5.manifest.model, decoder_layers=len(layers), inline_terms="annotate")
    weights = {}
    for name, weight in named_weights(t5.model).items():
        if not (layer := re.fullmatch(r"decoder\.layers\.(\d+)(.*)", name)):
            weights[name] = np.asarray(weight[...])
        elif int(layer[1]) in layers:
            weights[f"decoder.layers.{layers.index(int(layer[1]))}{layer[2]}"] = np.asarray(weight[...])
    table = weights["embedding"]
    weights["embedding"] = _embeddings(tokenizer, t5.tokenizer, table)
    weights["factors"] = np.random.default_rng(0).normal(
        0, _FACTOR_SIZE * table.std(), (len(Factor), config.width)
    )
    weights["factors"][Factor.PLAIN] = 0
    model = make_model(config, tokenizer)
    assign_weights(model, weights)
    search = SearchConfig(beam=1, precision="int8", split_clauses_over=96)
    manifest = dataclasses.replace(t5.manifest, tokenizer="sentencepiece", model=config, search=search)
    # Training adds every piece that its targets need.
    return Bundle(manifest, tokenizer, model, shortlist=np.array([tokenizer.symbols.end]))


def _tokenizer(t5_model: bytes, texts: Iterable[str]) -> SentencePieces:
    """T5's pieces without those that only French and Romanian use, and lossless like our own tokenizers."""
    counts = Counter(token for tokens in read_processor(t5_model).encode(list(texts)) for token in tokens)
    model = sentencepiece_model_pb2.ModelProto.FromString(t5_model)
    scores = {
        piece.piece: piece.score
        for token, piece in enumerate(model.pieces)
        if piece.type == _Piece.NORMAL and (counts[token] > 1 or piece.piece.strip("▁").isdecimal())
    }
    scores |= {character: min(scores.values()) for character in _CHARACTERS if character not in scores}
    controls = ["<s>", "</s>", "<pad>", *(f"<{kind}{n + 1}>" for kind in STAND_INS for n in range(_NUMBERED))]

    del model.pieces[:]
    model.pieces.add(piece="<unk>", type=_Piece.UNKNOWN)
    model.pieces.extend(_Piece(piece=piece, type=_Piece.CONTROL) for piece in controls)
    model.pieces.extend(_Piece(piece=f"<0x{byte:02X}>", type=_Piece.BYTE) for byte in range(256))
    model.pieces.extend(_Piece(piece=piece, score=score) for piece, score in scores.items())
    for field in ("trainer_spec", "normalizer_spec"):
        model.ClearField(field)
    model.trainer_spec.byte_fallback = True
    model.normalizer_spec.name = "identity"
    model.normalizer_spec.add_dummy_prefix = model.normalizer_spec.remove_extra_whitespaces = False
    return SentencePieces(model.SerializeToString())


def _embeddings(tokenizer: Tokenizer, t5: Tokenizer, table: np.ndarray) -> np.ndarray:
    """Each piece's own vector, or for a new one a blend of those that it is most like."""
    ids = {t5.piece(token): token for token in range(t5.target_size)} | {"<s>": t5.symbols.begin}
    unknown, size = table[t5.symbols.unknown], table.std()

    def word(text: str) -> np.ndarray:
        return table[t5.encode_source(text)[-1]]

    def vector(piece: str) -> np.ndarray:
        if piece in ids:
            return table[ids[piece]]
        if stand_in := re.fullmatch(r"<([a-z]+)(\d)>", piece):
            kind, index = stand_in[1], int(stand_in[2]) - 1
            if kind == "value":
                return 0.6 * (word(_DONORS[kind][index]) + word(_NUMBERS[index]))
            # T5 copied its sentinels in pre-training, and tells them apart.
            return 0.8 * word(_DONORS[kind][0]) + 0.6 * table[ids[f"<unused_{32099 - index}>"]]
        if len(piece) > 1:
            return unknown
        # t5-small read and wrote <unk> for most of these, as for the `Ä` of `Änderung`.
        plain = unicodedata.normalize("NFKC", piece).lower()
        noise = np.random.default_rng(ord(piece)).normal(0, 0.3 * size, table.shape[1])
        return noise + (0.7 * (unknown + word(plain)) if plain != piece and piece.isalpha() else word(plain))

    return np.stack([vector(tokenizer.piece(token)) for token in range(tokenizer.target_size)])
