"""T5's tokenizer as one SentencePiece model, from whichever files transformers has saved it in.

Version 4 saves `spiece.model`, and lists apart any tokens that were added for fine-tuning. Version 5 saves
only `tokenizer.json`, which holds the same pieces, scores and normalisation.
"""

import base64
import re
from typing import Any

from sentencepiece import SentencePieceProcessor, sentencepiece_model_pb2

from levt_jax.errors import LevtError
from levt_jax.importers.hub import Checkpoint
from levt_jax.text.hub_pieces import read_processor

_SYMBOL = re.compile(r"<pad>|</?s>|<unk>|<extra_id_\d+>")
_NORMALISERS = ("Precompiled", "Strip", "Replace")
"""The last two only trim and squeeze spaces, as SentencePiece does."""

_PROTO: Any = sentencepiece_model_pb2  # Its classes are made at run time.


def sentencepiece_model(checkpoint: Checkpoint) -> bytes:
    if checkpoint.has("spiece.model"):
        model = checkpoint.read("spiece.model")
    elif checkpoint.has("tokenizer.json"):
        model = _from_json(checkpoint.json("tokenizer.json"))
    else:
        raise LevtError("it has neither spiece.model nor tokenizer.json. Save its tokenizer beside it")
    size, added = len(read_processor(model)), _added_tokens(checkpoint)
    if max(added, default=0) < size:
        return model
    proto, kinds = _PROTO.ModelProto.FromString(model), _PROTO.ModelProto.SentencePiece
    for token in range(size, max(added) + 1):
        kind = kinds.USER_DEFINED if token in added else kinds.CONTROL
        proto.pieces.add(piece=added.get(token, f"<unused_{token}>"), type=kind)
    return proto.SerializeToString()


def prompt_pieces(checkpoint: Checkpoint, processor: SentencePieceProcessor, prompt: str) -> list[str]:
    """As transformers cuts it: an added token stands alone, with no word start before it."""
    added = sorted(_added_tokens(checkpoint).values(), key=len, reverse=True)
    parts = re.split(f"({'|'.join(map(re.escape, added))})", prompt) if added else [prompt]
    pieces: list[Any] = []
    for part in filter(str.strip, parts):
        pieces += [part] if part in added else processor.encode(part.strip(), out_type=str)
    if unknown := [piece for piece in pieces if processor.is_unknown(processor.piece_to_id(piece))]:
        raise LevtError(f"its tokenizer cannot read {unknown[0]!r} in the prompt {prompt!r}")
    return pieces


def _added_tokens(checkpoint: Checkpoint) -> dict[int, str]:
    """By id, bar the symbols that every T5 has. Each version of transformers lists them in another file."""

    def content(name: str) -> dict[str, Any]:
        return checkpoint.json(name) if checkpoint.has(name) else {}

    try:
        added = {int(token): text for text, token in content("added_tokens.json").items()}
        listed = content("tokenizer_config.json").get("added_tokens_decoder", {})
        added |= {int(token): one["content"] for token, one in listed.items()}
        added |= {int(one["id"]): one["content"] for one in content("tokenizer.json").get("added_tokens", [])}
        added = {token: text for token, text in added.items() if text and not _SYMBOL.fullmatch(text)}
    except (LookupError, TypeError, ValueError, AttributeError):
        raise LevtError("the list of its tokenizer's added tokens is damaged") from None
    if added and not 0 <= min(added) <= max(added) < checkpoint.count("vocab_size"):
        raise LevtError("its tokenizer has added tokens for which the model has no vectors")
    return added


def _from_json(saved: dict[str, Any]) -> bytes:
    proto, kinds = _PROTO.ModelProto(), _PROTO.ModelProto.SentencePiece
    try:
        if (kind := saved["model"].get("type", "Unigram")) != "Unigram":
            raise LevtError(f"its tokenizer.json holds a {kind} model, and only Unigram is supported")
        for piece, score in saved["model"]["vocab"]:
            symbol = kinds.UNKNOWN if piece == "<unk>" else kinds.CONTROL
            proto.pieces.add(
                piece=piece, score=score, type=symbol if _SYMBOL.fullmatch(piece) else kinds.NORMAL
            )
        normaliser = saved.get("normalizer") or {"normalizers": []}
        for step in normaliser.get("normalizers", [normaliser]):
            if step["type"] not in _NORMALISERS:
                raise LevtError(
                    f"its tokenizer.json has the normalizer {step['type']}, which is not supported"
                )
            if table := step.get("precompiled_charsmap"):
                proto.normalizer_spec.precompiled_charsmap = base64.b64decode(table)
    except (LookupError, TypeError, ValueError, AttributeError):
        raise LevtError("its tokenizer.json is not that of a T5") from None
    return proto.SerializeToString()
