"""Source text that a model can neither read nor write, and that is therefore copied."""

import regex

from levt_jax.text.protected import Protected
from levt_jax.text.tokenizer import Tokenizer
from levt_jax.text.words import UNSPACED

_ORDINARY = regex.compile(r"[a-zA-Z0-9.,!?'\"\s\p{Pi}\p{Pf}\p{Pd}\p{C}\p{M}]")
"""Characters that are never copied: a translation does not miss a kind of quotation mark or dash."""

_UNIT = regex.compile(rf"(?V1)(?P<word>[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]+|\p{{L}})|\S")
_REMEMBERED = 20_000


class Unspellable:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer, self._barred = tokenizer, tokenizer.traits().barred
        self._known: set[str] = set()

    def find(self, line: str) -> list[Protected]:
        """Each word and symbol that has such a character."""
        unknown = {character for character in set(line) - self._known if not self._knows(character)}
        if not unknown:
            return []
        units = (unit for unit in _UNIT.finditer(line) if not unknown.isdisjoint(unit[0]))
        return [Protected(unit.span(), "value" if unit["word"] else "mark") for unit in units]

    def _knows(self, character: str) -> bool:
        if not _ORDINARY.match(character):
            read, written = self._tokenizer.encode_source(character), self._tokenizer.encode_term(character)
            unread = self._tokenizer.symbols.unknown in read or read[-1:] == written[-1:]
            if unread and self._barred[written].any():
                return False
        if len(self._known) < _REMEMBERED:
            self._known.add(character)
        return True
