"""Byte-pair encoding (Sennrich, Haddow and Birch 2016), from the codes of subword-nmt or fastBPE."""

import itertools
import math

from levt_jax.errors import LevtError

JOINER = "@@"
"""Ends a piece that the next one continues."""

_WORD_END = "</w>"


class Merges:
    """A codes file: a pair of symbols a line, the earlier merged first."""

    def __init__(self, text: str, name: str) -> None:
        self._ranks: dict[tuple[str, str], int] = {}
        version = None
        for number, line in enumerate(text.split("\n"), 1):
            match line.split():
                case []:
                    pass
                case ["#version:", stated] if not self._ranks:
                    version = stated
                case [left, right]:
                    self._ranks.setdefault((left, right), number)
                case [left, right, count] if count.isdecimal():
                    self._ranks.setdefault((left, right), number)
                case _:
                    raise LevtError(f"{name}, line {number}: expected two symbols to merge, such as 'e n'.")
        if version not in (None, "0.1", "0.2"):
            raise LevtError(f"{name} has BPE version {version}. Only 0.1 and 0.2 are known.")
        # In 0.1 the word end starts as a symbol of its own. It has no header; nor has fastBPE, which is 0.2.
        lone_ends = any(right == _WORD_END for _, right in self._ranks)
        self._end_stands_alone = version == "0.1" if version else lone_ends

    def split(self, word: str) -> list[str]:
        """`Hunde` gives `Hund@@`, `e`."""
        symbols = [*word, _WORD_END] if self._end_stands_alone else [*word[:-1], word[-1] + _WORD_END]
        while len(symbols) > 1:
            best = min(itertools.pairwise(symbols), key=lambda pair: self._ranks.get(pair, math.inf))
            if best not in self._ranks:
                break
            symbols = _merged(symbols, *best)
        *inner, last = filter(None, [*symbols[:-1], symbols[-1].removesuffix(_WORD_END)])
        return [*(symbol + JOINER for symbol in inner), last]

    def products(self) -> set[str]:
        """The characters of every piece that a merge makes."""
        return {(left + right).removesuffix(_WORD_END) for left, right in self._ranks}


def _merged(symbols: list[str], left: str, right: str) -> list[str]:
    merged: list[str] = []
    for symbol in symbols:
        if symbol == right and merged and merged[-1] == left:
            merged[-1] += right
        else:
            merged.append(symbol)
    return merged
