"""A format's inline markup as short tags, which the translator protects like any others.

    Save <ph id="a">%s</ph> <pc id="b">now</pc>        Save <x1/> <g2>now</g2>

Each short tag is unique and occurs nowhere in the text itself, so markup is never taken for text or text for
markup on the way back.
"""

import itertools
import re
from collections.abc import Callable, Iterable

from levt_jax.errors import LineError
from levt_jax.text.icu_syntax import has_choice

_SHORT_TAG = re.compile(r"(</?[gx]\d+/?>)")


class ShortTags:
    """The short tags of one text. Ask for them in the order in which their markup starts.

    Attributes:
        markup: What each short tag stands for.
    """

    def __init__(self, text: str) -> None:
        """`text` is what the tags will stand in. It may itself hold something like `<g1>`."""
        self.markup: dict[str, str] = {}
        taken = {tag.strip("<>/gx") for tag in _SHORT_TAG.findall(text)}
        self._numbers = (number for number in map(str, itertools.count(1)) if number not in taken)

    def pair(self, start_markup: str, end_markup: str) -> tuple[str, str]:
        """The tags to put around text that is translated, such as a link's."""
        number = next(self._numbers)
        opening, closing = f"<g{number}>", f"</g{number}>"
        self.markup |= {opening: start_markup, closing: end_markup}
        return opening, closing

    def single(self, markup: str) -> str:
        """The tag for something that is copied whole, such as an image or code."""
        tag = f"<x{next(self._numbers)}/>"
        self.markup[tag] = markup
        return tag

    def pieces(self, translation: str) -> list[str]:
        """Text and tags in turn, beginning and ending with text, which may be empty.

        Raises `LineError` unless every tag is there once, and the pairs nest. They may be in any order.
        """
        pieces = [""]
        for piece in _SHORT_TAG.split(translation):
            if piece in self.markup:
                pieces += [piece, ""]
            else:
                pieces[-1] += piece
        tags = pieces[1::2]
        # An ICU message has a tag once in each branch, and `IcuMessage` has counted those.
        are_all_there = sorted(tags) == sorted(self.markup) or has_choice(translation)
        if not are_all_there or not self._nest(tags):
            raise LineError("the translation loses, repeats or crosses inline elements; translate it by hand")
        return pieces

    def restore(self, translation: str, escape: Callable[[str], str]) -> str:
        """The translation with each tag's markup in its place, and the text between them escaped."""
        pieces = self.pieces(translation)
        return "".join(
            self.markup[piece] if index % 2 else escape(piece) for index, piece in enumerate(pieces)
        )

    def _nest(self, tags: Iterable[str]) -> bool:
        opened: list[str] = []
        for tag in tags:
            if tag.startswith("<g"):
                opened.append(tag)
            elif tag.startswith("</") and (not opened or opened.pop() != tag.replace("/", "")):
                return False
        return True
