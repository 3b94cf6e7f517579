"""Characters that a corpus's targets need and a start's vocabulary lacks, such as t5-small's `Ä` and `Ö`."""

import dataclasses
import unicodedata
from collections.abc import Iterable

import numpy as np

from levt_jax.models.families import make_model
from levt_jax.storage.bundle import BY_PIECE, Bundle, assign_weights, named_weights
from levt_jax.text.hub_pieces import HubPieces
from levt_jax.text.sentencepieces import SentencePieces
from levt_jax.text.tokenizer import Tokenizer


def missing_characters(tokenizer: Tokenizer, pairs: Iterable[tuple[str, str]]) -> str:
    """Those that some target holds and its source does not. Others are copied in translating."""
    if not isinstance(tokenizer, HubPieces | SentencePieces):
        return ""
    needed: set[str] = set()
    for source, target in pairs:
        needed |= set(unicodedata.normalize("NFC", target)).difference(source)
    barred = tokenizer.traits().barred
    visible = (character for character in sorted(needed) if character.isprintable() and character not in " ▁")
    return "".join(character for character in visible if barred[tokenizer.encode_target(character)].any())


def with_characters(start: Bundle, characters: str) -> Bundle:
    """Each becomes a piece. Its vector lies between the unknown piece's and that of its plain letter."""
    old = start.tokenizer
    if not characters or not isinstance(old, HubPieces | SentencePieces):
        return start
    tokenizer, place = old.with_pieces(list(characters))
    plain = [old.encode_target(unicodedata.normalize("NFKD", one.lower())[0])[-1] for one in characters]
    weights = {name: np.asarray(weight[...]) for name, weight in named_weights(start.model).items()}
    for name in weights.keys() & BY_PIECE:
        table = weights[name]
        noise = np.random.default_rng(0).normal(0, 0.3 * table.std(), table[plain].shape)
        weights[name] = np.insert(
            table, [place] * len(plain), 0.7 * (table[old.symbols.unknown] + table[plain]) + noise, axis=0
        )
    model = make_model(start.manifest.model, tokenizer)
    assign_weights(model, weights)
    return dataclasses.replace(start, tokenizer=tokenizer, model=model)
