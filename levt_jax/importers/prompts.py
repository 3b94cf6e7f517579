"""The prompt of an imported model that is to be trained on other languages."""

import dataclasses
import re

from babel import Locale

from levt_jax.storage.bundle import Bundle
from levt_jax.text import languages
from levt_jax.text.hub_pieces import HubPieces

_LABEL = re.compile(r"(>>|<2)(.+?)(<<|>)")
"""How Marian and MADLAD-400 name the target language."""


def for_languages(start: Bundle, source: str, target: str) -> Bundle:
    """The same weights for another pair, with a prompt that names it wherever it named the old one."""
    old, tokenizer, shortlist = start.manifest, start.tokenizer, start.shortlist
    changes = {
        before: now
        for before, now in ((old.source, source), (old.target, target))
        if languages.primary(before) != languages.primary(now)
    }
    if changes and isinstance(tokenizer, HubPieces):
        tokenizer = tokenizer.with_prompt(_prompt(tokenizer, changes, target))
    if old.target in changes:
        shortlist = None  # It lists the pieces of the old language.
    manifest = dataclasses.replace(old, source=source, target=target)
    return dataclasses.replace(start, manifest=manifest, tokenizer=tokenizer, shortlist=shortlist)


def _prompt(tokenizer: HubPieces, changes: dict[str, str], target: str) -> list[str]:
    prompt = tokenizer.vocabulary.prompt
    if any(map(_LABEL.fullmatch, prompt)):
        labels = {found[2]: found[0] for found in map(_LABEL.fullmatch, tokenizer.vocabulary.pieces) if found}
        fitting = [labels[label] for label in languages.closest(target, labels)]
        return [fitting[0] if fitting and _LABEL.fullmatch(piece) else piece for piece in prompt]
    names = {_english_name(before): _english_name(now) for before, now in changes.items()}
    text = "".join(prompt).replace("▁", " ").strip()
    renamed = re.sub(rf"\b(?:{'|'.join(map(re.escape, names))})\b", lambda name: names[name[0]], text)
    return prompt if renamed == text else list(map(tokenizer.piece, tokenizer.encode_source(renamed)))


def _english_name(code: str) -> str:
    return Locale("en").languages.get(languages.primary(code), code)
