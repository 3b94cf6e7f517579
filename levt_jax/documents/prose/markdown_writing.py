"""Writing a translated block of Markdown so that it means what its tokens say.

Whether a character is markup depends on all that stands around it, and needless backslashes spoil a file for
people and for some generators. So the plainest spelling is tried first, and each is parsed again.
"""

import html
import re
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass

from levt_jax.documents.prose.markdown_tokens import EMPHASIS, MARGIN, MarkdownEvent, MarkdownReader
from levt_jax.documents.prose.rewrites import Copier
from levt_jax.documents.prose.tokens import Role, Token
from levt_jax.errors import LevtError, LineError

_SPECIAL = re.compile(
    r"""[\\`*\[\]<>~$|{\xa0] | (?<![^\W_])_ | _(?![^\W_])
    | &(?=\#?\w++;) | (?<!\S)[\#@] | !\Z""",
    re.VERBOSE,
)
_REFERENCES = {"{": "&#123;", "\xa0": "&nbsp;"}
_BLOCK_START = re.compile(r"\A *(?:\d{1,9}(?=[.)](?!\S))|(?=[-+=:!?]++(?!\S)|:::))")
_ESCAPE_OR_ENTITY = re.compile(r"\\\W|\\_|&#?\w+;")
_AFTER_LINK = re.compile(r"\A(?=[(:])")
_PLAIN_WORDS = re.compile(r"""[^\W\d_](?:[^\W_]|[ .,;?!'"()/%„“”’–-])*+""")
_TEMPLATE = "<%=x%>"


@dataclass(frozen=True)
class BlockWriter:
    """Writes the blocks of one file.

    Attributes:
        links: Each link's start event, by the offset at which it ends.
        labels: Those that the file defines.
    """

    source: str
    links: Mapping[int, MarkdownEvent]
    labels: Container[str]

    def written(self, tokens: Sequence[Token], copy: Copier, frame: str, bare: Container[str]) -> str:
        """Raises `LineError` if no spelling will do.

        Args:
            frame: The Markdown around the block's text, which is `{}`, as far as that changes how it is read.
            bare: The characters that the source itself does not escape.
        """
        if len(tokens) == 1 and _PLAIN_WORDS.fullmatch(tokens[0].text):
            return tokens[0].text
        for unescaped, as_html in ((bare, False), ("", False), ("", True)):
            pieces = self._pieces(tokens, copy, unescaped, as_html=as_html, starts_line=frame == "{}")
            if not _strikes_inside_word(tokens, pieces) and self._reads_back(tokens, pieces, frame):
                return "".join(pieces)
        raise LineError("the translation cannot be written with the source's Markdown; translate it by hand")

    def _pieces(
        self, tokens: Sequence[Token], copy: Copier, bare: Container[str], *, as_html: bool, starts_line: bool
    ) -> list[str]:
        pieces: list[str] = []
        link_starts = []
        for token in tokens:
            piece = copy(token.span)
            if not token.span:
                piece = _escaped(token.text, bare)
                if starts_line:
                    piece = _BLOCK_START.sub(r"\g<0>\\", piece)
                if pieces and pieces[-1].endswith("]") and not bare:
                    piece = _AFTER_LINK.sub(r"\\", piece)
            elif as_html and token.name in EMPHASIS.values() and not piece.startswith("<"):
                piece = f"<{token.name}>" if token.role is Role.OPEN else f"</{token.name}>"
            elif token.name in ("Link", "Image") and token.role is Role.OPEN:
                link_starts.append(len(pieces) + 1)
            elif token.name in ("Link", "Image"):
                piece = _link_end(
                    self.links.get(token.span[1]), "".join(pieces[link_starts.pop() :]), piece, copy
                )
            starts_line = token.name.endswith("Break") or (starts_line and not piece.strip())
            pieces.append(piece)
        return pieces

    def _reads_back(self, tokens: Sequence[Token], pieces: Sequence[str], frame: str) -> bool:
        """Whether the block, taken out of its list or quote, is read as these tokens."""
        text = "".join(
            _TEMPLATE if token.name == "template" else MARGIN.sub("\n", piece) if token.span else piece
            for token, piece in zip(tokens, pieces, strict=True)
        )
        reader = MarkdownReader(frame.format(text), self.source, lambda _, cause: LevtError(cause))
        try:
            blocks = list(reader.blocks(self.labels))
        except LevtError:
            return False
        return [_meaning(block.tokens) for block in blocks] == [_meaning(tokens)]


def bare_characters(written: Iterable[str]) -> set[str]:
    """The characters that these texts hold without an escape. A backslash never counts."""
    return set(_ESCAPE_OR_ENTITY.sub("", "".join(written))) - {"\\"}


def title_written(title: str, delimiters: str) -> str:
    """A link's title between its two delimiters."""
    special = re.compile(rf"[\\|{re.escape(delimiters)}]|&(?=#?\w+;)")
    return delimiters[0] + special.sub(r"\\\g<0>", title).replace("{", _REFERENCES["{"]) + delimiters[1]


def anchor(fragment: str) -> str:
    """An empty element that a link to `#fragment` leads to."""
    return f'<a id="{html.escape(fragment)}"></a>'


def _escaped(text: str, bare: Container[str]) -> str:
    def escape(found: re.Match[str]) -> str:
        is_inside_word = found[0] == "\\" and text[found.end() : found.end() + 1].isalnum()
        if found[0] in bare or is_inside_word:
            return found[0]
        if found[0] == "\\" and found.end() == len(text):
            return "&#92;"  # Even a doubled backslash would escape the bar that ends a table's cell.
        return _REFERENCES.get(found[0], "\\" + found[0])

    return _SPECIAL.sub(escape, text)


def _link_end(link: MarkdownEvent | None, text: str, written: str, copy: Copier) -> str:
    """`[Guide]` takes its address from its text, so its translation must name that: `[Anleitung][Guide]`."""
    if not link or not link.data["link_type"].startswith(("Shortcut", "Collapsed")):
        return written
    label = copy(link.span).removeprefix("!").removesuffix("[]")[1:-1]
    return written if text == label else "][" + " ".join(MARGIN.sub(" ", label).split()) + "]"


def _strikes_inside_word(tokens: Sequence[Token], pieces: Sequence[str]) -> bool:
    """Parsers disagree on whether `a~~(b)~~c` is struck through."""
    for token, before, piece, after in zip(tokens, ["", *pieces], pieces, [*pieces[1:], ""], strict=False):
        outside = before[-1:] if token.role is Role.OPEN else after[:1]
        if token.name == "del" and piece.endswith("~") and (outside.isalnum() or outside == "~"):
            return True
    return False


def _meaning(tokens: Iterable[Token]) -> str:
    """The text and the kinds of markup, in order and without white space."""
    return "".join("".join(token.text or f"\0{token.name}\0" for token in tokens).split())
