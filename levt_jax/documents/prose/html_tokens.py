"""HTML as tokens, for pages and for the HTML in Markdown.

Python's parser only finds the tags. A parser that builds a browser's tree moves and joins text, and so loses
the places that are needed to leave every other byte alone.
"""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from html.parser import HTMLParser
from typing import NamedTuple

from levt_jax.documents.prose.figures import PageOutline, TableRows
from levt_jax.documents.prose.html_elements import (
    MAX_OPEN_ELEMENTS,
    RAW_TEXT,
    OpenElements,
    is_text_attribute,
    role_of,
)
from levt_jax.documents.prose.rewrites import Copier, SpanRewrite, span_of
from levt_jax.documents.prose.stretches import TextStretch, spliced, stretches
from levt_jax.documents.prose.templates import MaskedText
from levt_jax.documents.prose.tokens import Role, Token
from levt_jax.errors import LevtError
from levt_jax.text.spans import Span

_TAG_NAME = re.compile(r"<[^\s/>]*+")
_ATTRIBUTE = re.compile(r"""([^\s/>][^\s/>=]*+)(?:\s*+=\s*+("[^"]*+"|'[^']*+'|[^\s>]*+))?""")
_TEMPLATE_START = re.compile(r"\{(?=[{%#]|\Z)")


class HtmlPiece(NamedTuple):
    """A tag, a comment or a text. The role of a start tag is `OPEN`, or `MARK` if it ends in `/>`."""

    start: int
    role: Role
    name: str = ""


class _TagFinder(HTMLParser):
    """Lists where each piece of a text starts. `unfinished` is where one starts that never ends."""

    CDATA_CONTENT_ELEMENTS = RAW_TEXT  # type: ignore[misc]

    def __init__(self, text: str) -> None:
        super().__init__(convert_charrefs=False)
        self.pieces: list[HtmlPiece] = []
        self._lines = [0, *(found.end() for found in re.finditer("\n", text))]
        # Entities are decoded later, and `<![` starts a comment, as in a browser.
        # There is no call of `close`, which takes quadratic time on unfinished tags.
        self.feed(text.replace("&", "+").replace("<![", "<!+") + " ")
        self.unfinished = min(self._offset(), len(text))

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._add(Role.OPEN, tag)

    def handle_startendtag(self, tag: str, attrs: object) -> None:
        self._add(Role.MARK, tag)

    def handle_endtag(self, tag: str) -> None:
        self._add(Role.CLOSE, tag)

    def handle_data(self, data: str) -> None:
        if not self.pieces or self.pieces[-1].role is not Role.TEXT:
            self._add(Role.TEXT)

    def handle_comment(self, data: str) -> None:
        self._add(Role.LOOSE)

    def handle_decl(self, decl: str) -> None:
        self._add(Role.BREAK, "!doctype")

    def handle_pi(self, data: str) -> None:
        self._add(Role.BREAK)

    def _add(self, role: Role, name: str = "") -> None:
        self.pieces.append(HtmlPiece(self._offset(), role, name))

    def _offset(self) -> int:
        line, column = self.getpos()
        return self._lines[line - 1] + column


class HtmlReader:
    """Reads the HTML of one file, a part at a time.

    Attributes:
        rewrites: Those of the attributes read so far.
        languages: Where the `lang` attributes of translated elements have their values.
        locales: Where `og:locale` has its value.
        outline: Of the HTML read so far.
    """

    def __init__(self, masked: MaskedText, source: str, refusal: Callable[[int, str], LevtError]) -> None:
        self.elements = OpenElements(source)
        self.rewrites: list[SpanRewrite] = []
        self.languages: list[Span] = []
        self.locales: list[Span] = []
        self.outline = PageOutline()
        self._tables: list[TableRows] = []
        self._heading_start: int | None = None
        self._masked = masked
        self._refusal = refusal

    def tokens(self, part: str, offset: int) -> Iterator[Token]:
        """`part` stands at `offset` of the masked text. The last token is named `unfinished` if it is."""
        finder = _TagFinder(part)
        pieces = [piece for piece in finder.pieces if piece.start < finder.unfinished]
        ends = [*(piece.start for piece in pieces), finder.unfinished][1:]
        for piece, end in zip(pieces, ends, strict=True):
            span = offset + piece.start, offset + end
            if piece.role is Role.TEXT:
                role = self.elements.role_of_text(part[piece.start : end])
                yield from self._text(span, part, offset) if role is Role.TEXT else [Token(role, span)]
            else:
                self._add_to_outline(piece, span[0])
                if piece.role is Role.CLOSE:
                    self.elements.end(piece.name)
                elif piece.role in (Role.OPEN, Role.MARK):
                    self._start(piece, part[piece.start : end], span[0])
                yield Token(role_of(piece.name, piece.role), span, name=piece.name)
        if finder.unfinished < len(part):
            yield Token(Role.BREAK, (offset + finder.unfinished, offset + len(part)), name="unfinished")

    def _add_to_outline(self, tag: HtmlPiece, offset: int) -> None:
        """A heading ends at its end tag, and a cell at the next tag of its table."""
        if re.fullmatch("h[1-6]", tag.name):
            if tag.role is Role.CLOSE and self._heading_start is not None:
                self.outline.headings.append((self._heading_start, offset))
            self._heading_start = offset if tag.role is Role.OPEN else None
        elif tag.name == "table" and tag.role is Role.OPEN:
            self._tables.append([])
            self.outline.tables.append(self._tables[-1])
        elif tag.name in ("table", "tr", "td", "th") and self._tables:
            rows = self._tables[-1]
            if rows and rows[-1] and rows[-1][-1][0] == rows[-1][-1][1]:
                rows[-1][-1] = rows[-1][-1][0], offset
            if tag.name == "table":
                self._tables.pop()
            elif tag.role is Role.OPEN:
                rows += [[]] if tag.name == "tr" or not rows else []
                rows[-1] += [] if tag.name == "tr" else [(offset, offset)]

    def _text(self, span: Span, part: str, offset: int) -> Iterator[Token]:
        """White space at the ends of a text is a token of its own, so that it is copied as it is written."""
        for (start, end), role in self._masked.divided(span):
            if role is not Role.TEXT:
                yield Token(role, (start, end), name="template")
                continue
            text = part[start - offset : end - offset]
            words = text.strip()
            for piece in filter(None, text.partition(words) if words else [text]):
                yield Token(role, (start, start + len(piece)), html.unescape(piece))
                start += len(piece)

    def _start(self, piece: HtmlPiece, tag: str, offset: int) -> None:
        written = list(_ATTRIBUTE.finditer(tag, len(_TAG_NAME.findall(tag)[0])))
        # Of two attributes with one name, a browser takes the first.
        attributes = {found[1].lower(): (found[2] or "").strip("\"'") for found in reversed(written)}
        element = self.elements.start(piece.name, attributes, is_empty=piece.role is Role.MARK)
        if len(self.elements) > MAX_OPEN_ELEMENTS:
            raise self._refusal(offset, f"elements are nested more than {MAX_OPEN_ELEMENTS:,} deep")
        for found in written:
            if not element.translates or not found[2]:
                continue
            name, span = found[1].lower(), (offset + found.start(2), offset + found.end(2))
            if name in ("lang", "xml:lang") and not self._masked.holds_template(span):
                self.languages.append(span)
            elif name == "content" and "og:locale" in (attributes.get("property"), attributes.get("name")):
                self.locales += [] if self._masked.holds_template(span) else [span]
            elif is_text_attribute(name, piece.name, attributes):
                self.rewrites.append(self._attribute(found[2], span[0]))

    def _attribute(self, value: str, offset: int) -> SpanRewrite:
        """A value as it is written, which gets quotes if it has none."""
        quote, margin = (value[0], 1) if value[0] in "\"'" else ('"', 0)
        span = offset, offset + len(value)
        tokens = list(self._text((span[0] + margin, span[1] - margin), value, offset))
        own = stretches(tokens)

        def write(translations: Sequence[str], copy: Copier) -> str:
            return quote + _written(spliced(tokens, own, translations), copy, quote) + quote

        return SpanRewrite(span, [stretch.text for stretch in own], write)


def text_rewrites(tokens: Sequence[Token]) -> list[SpanRewrite]:
    """One for each stretch of the elements' text."""

    def rewrite(stretch: TextStretch) -> SpanRewrite:
        def write(translations: Sequence[str], copy: Copier) -> str:
            return _written(stretch.translated(translations[0]), copy)

        return SpanRewrite(span_of(stretch.tokens), [stretch.text], write)

    return list(map(rewrite, stretches(tokens, figures=True)))


def _written(tokens: Sequence[Token], copy: Copier, quote: str = "") -> str:
    return "".join(copy(token.span) if token.span else _escaped(token.text, quote) for token in tokens)


def _escaped(text: str, quote: str) -> str:
    """Text that neither a browser nor a template engine takes for markup."""
    text = _TEMPLATE_START.sub("&#123;", html.escape(text, quote=False)).replace("\xa0", "&nbsp;")
    # In Markdown, a bar would end a table's cell even inside an attribute.
    return text.replace(quote, html.escape(quote)).replace("|", "&#124;") if quote else text
