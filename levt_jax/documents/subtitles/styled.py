"""A cue's text with the styles of each character, so that it can be cut anywhere and its tags still nest."""

import itertools
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from levt_jax.documents.short_tags import ShortTags
from levt_jax.errors import LineError

MAX_TAG_NESTING = 50


class CueStyle(NamedTuple):
    """A pair of tags, such as `<i>` and `</i>`. A WebVTT voice may do without the second."""

    opening: str
    closing: str

    @property
    def is_voice(self) -> bool:
        return self.opening.startswith(("<v ", "<v.", "<v\t", "<v>"))


Styles = tuple[CueStyle, ...]
"""Those that apply to a character, from the outermost."""


class CueAnchor(NamedTuple):
    """Markup that encloses nothing, such as `{\\an8}` or a karaoke timestamp, and where it is in a text."""

    position: int
    markup: str


@dataclass(frozen=True)
class StyledText:
    """Text as it is seen, and the styles of each of its characters."""

    text: str = ""
    styles: Sequence[Styles] = ()

    def __getitem__(self, part: slice) -> "StyledText":
        return StyledText(self.text[part], self.styles[part])

    @staticmethod
    def joined(pieces: Iterable["StyledText"], separator: str = "") -> "StyledText":
        """The separator has the styles that its neighbours share."""
        texts: list[str] = []
        styles: list[Styles] = []
        for piece in (piece for piece in pieces if piece.text):
            if texts:
                styles += [_shared([styles[-1], piece.styles[0]])] * len(separator)
            texts.append(piece.text)
            styles += piece.styles
        return StyledText(separator.join(texts), styles)

    def lines(self) -> list["StyledText"]:
        """Those that are not blank."""
        return [self[slice(*line.span())] for line in re.finditer(r"\S(?:.*\S)?", self.text)]

    def squeezed(self) -> "StyledText":
        """Its words with one space between them. A no-break space may stand inside a word."""
        words = re.finditer(r"\S++(?:[\u00a0\u202f]\S++)*+", self.text)
        return StyledText.joined((self[slice(*word.span())] for word in words), " ")


@dataclass(frozen=True)
class CueMarkup:
    """How a format marks up a cue's text.

    Attributes:
        pattern: Matches any markup. The group `opens` or `closes` holds the name of a tag of a pair.
            Any other match is an anchor.
        closing: From an opening tag's match to its closing tag.
        unescape, escape: Between what the file holds and what is seen.
        ignored: Opening tags that change nothing. They are not written again.
    """

    pattern: re.Pattern[str]
    closing: Callable[[re.Match[str]], str]
    unescape: Callable[[str], str]
    escape: Callable[[str], str]
    ignored: Sequence[str] = ()

    def read(self, source: str) -> tuple[StyledText, list[CueAnchor]]:
        """A tag that is left open lasts to the end, and one that closes nothing is dropped."""
        texts: list[str] = []
        styles: list[Styles] = []
        anchors, position = [], 0
        opened: list[tuple[str, CueStyle]] = []
        for match in [*self.pattern.finditer(source), None]:
            texts.append(self.unescape(source[position : match.start() if match else None]))
            current = tuple(style for _, style in opened if style.opening not in self.ignored)
            styles += [current] * len(texts[-1])
            if match is None:
                break
            position = match.end()
            if name := match["opens"]:
                style = CueStyle(match[0], self.closing(match))
                if style.is_voice:  # One voice ends another.
                    opened = [(own, other) for own, other in opened if not other.is_voice]
                opened.append((name.lower(), style))
            elif name := match["closes"]:
                same = [index for index, (own, _) in enumerate(opened) if own == name.lower()]
                opened = [one for index, one in enumerate(opened) if index not in same[-1:]]
            else:
                anchors.append(CueAnchor(len(styles), match[0]))
            if len(opened) > MAX_TAG_NESTING:
                raise LineError(f"a cue's tags are nested over {MAX_TAG_NESTING} deep")
        return StyledText("".join(texts), styles), anchors

    def write(self, styled: StyledText, anchors: Sequence[CueAnchor] = ()) -> str:
        """`anchors` are in order."""
        pieces, start = [], 0
        opened: Styles = ()
        for end, markup in [*anchors, (len(styled.text), "")]:
            for text, styles in _runs(styled[start:end]):
                kept = len(_shared([opened, styles]))
                pieces += [style.closing for style in reversed(opened[kept:])]
                pieces += [style.opening for style in styles[kept:]]
                pieces.append(self.escape(text))
                opened = styles
            pieces.append(markup)
            start = end
        return "".join([*pieces, *(style.closing for style in reversed(opened))])


class TaggedSentence:
    """A sentence as the model reads it. Styles that cover all of it are left out; others are short tags."""

    def __init__(self, styled: StyledText) -> None:
        self._outer = _shared(styled.styles)
        self._tags = ShortTags(styled.text)
        self._styles: dict[str, CueStyle] = {}
        pieces: list[str] = []
        closings: list[str] = []
        opened = self._outer
        for text, styles in _runs(styled):
            kept = len(_shared([opened, styles]))
            pieces += [closings.pop() for _ in opened[kept:]]
            for style in styles[kept:]:
                opening, closing = self._tags.pair(*style)
                self._styles[opening] = style
                pieces.append(opening)
                closings.append(closing)
            pieces.append(text)
            opened = styles
        self.text = "".join([*pieces, *reversed(closings)])

    def styled(self, translation: str) -> StyledText:
        """A translation of `text`, on one line. Raises `LineError` if its tags do not fit or it is blank."""
        runs, opened = [], self._outer
        for index, piece in enumerate(self._tags.pieces(translation.replace("\0", ""))):
            if index % 2 == 0:
                runs.append(StyledText(piece, [opened] * len(piece)))
            else:
                opened = (*opened, self._styles[piece]) if piece in self._styles else opened[:-1]
        styled = StyledText.joined(runs).squeezed()
        if not styled.text:
            raise LineError("the translation is empty")
        return styled


def _runs(styled: StyledText) -> Iterable[tuple[str, Styles]]:
    start = 0
    for styles, run in itertools.groupby(styled.styles):
        end = start + len(list(run))
        yield styled.text[start:end], styles
        start = end


def _shared(stacks: Iterable[Styles]) -> Styles:
    """The outer styles that all have."""
    levels = zip(*set(stacks), strict=False)
    return tuple(level[0] for level in itertools.takewhile(lambda level: len(set(level)) == 1, levels))
