"""Markdown: CommonMark, GitHub's additions and those of the common site generators."""

import collections
import functools
import re
import urllib.parse
from collections.abc import Iterator, Sequence

from levt_jax.documents.prose.html_tokens import text_rewrites
from levt_jax.documents.prose.markdown_tokens import MarkdownBlock, MarkdownReader, normal_label
from levt_jax.documents.prose.markdown_writing import BlockWriter, anchor, bare_characters, title_written
from levt_jax.documents.prose.rewrites import Copier, SpanRewrite, plain_rewrite, span_of, units_of
from levt_jax.documents.prose.stretches import spliced, stretches
from levt_jax.documents.prose.templates import without_front_matter
from levt_jax.documents.prose.tokens import Role, Token
from levt_jax.documents.units import Document, damaged, encoded, line_finder
from levt_jax.errors import LevtError
from levt_jax.text.encoding import decode_or_guess, evident_encoding
from levt_jax.text.spans import Span

MAX_MARKS = 500_000
"""Lines, table cells and characters that can be markup. The parser's memory grows with them."""

_MARKS = "\n\r*_~`[]<>&\\$+-.){"
_BLANK_LINE = re.compile(r"\n[ \t\r]*+\n")
_TABLE_RULE = re.compile(r"^[ \t>:|]*+-[- \t>:|]*+\r?$", re.MULTILINE)
_TITLE = re.compile(
    r"""(?<=[\s>])("(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|\((?:\\.|[^()\\])*+\))\s*+\Z""", re.DOTALL
)
_FRAGMENT = re.compile(r"""(?:\]\(|\]:[ \t]*+|href=["'])<?#([^\s)"'>]+)""")
_IDENTIFIER = re.compile(r"""(?:\b(?:id|name)=["']?|\{:? ?#)([^\s"'>}]+)""")


def read(data: bytes, name: str, *, source: str, target: str) -> Document:
    """A unit for each paragraph, heading, list item, table cell and title, and for the text of raw HTML."""
    text, _ = decode_or_guess(data, name)
    if _marks(text) > MAX_MARKS:
        raise LevtError(f"{name} has more than {MAX_MARKS:,} lines, table cells and marks. Split it.")
    file = _MarkdownFile(text, name, source)
    units = units_of(text, list(file.rewrites()), line_finder(text), file.outline)

    def encode(translated: str) -> bytes:
        return data if translated == text else encoded(translated, evident_encoding(data) or "utf-8", data)

    return Document(text, units, encode, messages=False)


class _MarkdownFile:
    def __init__(self, text: str, name: str, source: str) -> None:
        self._text = text
        self._reader = MarkdownReader(
            without_front_matter(text), source, functools.partial(damaged, text, name)
        )
        self.outline = self._reader.outline
        self._definitions = list(self._reader.definitions())
        labels = {normal_label(label) for label, *_ in self._definitions}
        self._writer = BlockWriter(source, self._reader.links, labels)
        self._slugs: collections.Counter[str] = collections.Counter()
        self._fragments = collections.defaultdict(list)
        for fragment in sorted(
            set(map(urllib.parse.unquote, _FRAGMENT.findall(text))) - set(_IDENTIFIER.findall(text))
        ):
            self._fragments[_slug(fragment)].append(fragment)

    def rewrites(self) -> Iterator[SpanRewrite]:
        for block in self._reader.blocks():
            if block.start.kind == "HtmlBlock":
                yield from text_rewrites(block.tokens)
            else:
                yield from self._block(block)
        for link in self._reader.links.values():
            if link.data["link_type"] == "Inline":
                yield from self._title(link.data["title"], (link.span[0], link.span[1] - 1))
        for _, destination, title, span in self._definitions:
            if destination not in ("", "#"):  # Else it is a comment: `[//]: # (To do)`.
                yield from self._title(title, span)
        yield from self._reader.html.rewrites

    def _block(self, block: MarkdownBlock) -> Iterator[SpanRewrite]:
        """The block's text, in which an image is one token, and each image's own text."""
        levels: list[list[Token]] = [[]]
        for token in block.tokens:
            if token.name == "Image" and token.role is Role.OPEN:
                levels.append([])
            levels[-1].append(token)
            if token.name == "Image" and token.role is Role.CLOSE:
                image = levels.pop()
                levels[-1].append(Token(Role.MARK, span_of(image), name="template"))
                yield self._rewrite(image, "{}")
        frame, anchors = "|{}|\n|-|" if block.start.kind == "TableCell" else "{}", ""
        if block.start.kind == "Heading":
            frame = "# {}" if re.match(r"#{1,6}\s", self._text[slice(*block.start.span)]) else frame
            anchors = self._anchors(levels[0])
        yield self._rewrite(levels[0], frame, anchors)

    def _rewrite(self, tokens: Sequence[Token], frame: str, anchors: str = "") -> SpanRewrite:
        own = stretches(tokens, figures=tokens[0].name != "Image")

        def write(translations: Sequence[str], copy: Copier) -> str:
            bare = bare_characters(copy(token.span) for token in tokens if token.role is Role.TEXT)
            return anchors + self._writer.written(spliced(tokens, own, translations), copy, frame, bare)

        return SpanRewrite(span_of(tokens), [stretch.text for stretch in own], write)

    def _anchors(self, heading: Sequence[Token]) -> str:
        """What keeps the file's links to a heading working, once its words no longer give its address."""
        slug = _slug("".join(token.text for token in heading))
        repeats = self._slugs[slug]
        self._slugs[slug] += 1
        return "".join(map(anchor, self._fragments.pop(f"{slug}-{repeats}" if repeats else slug, [])))

    def _title(self, title: str, link: Span) -> Iterator[SpanRewrite]:
        found = _TITLE.search(self._reader.masked.view, *link) if title else None
        if found and not self._reader.masked.holds_template(found.span()):
            spell = functools.partial(title_written, delimiters=found[1][0] + found[1][-1])
            yield plain_rewrite(found.span(1), title, spell)


def _slug(text: str) -> str:
    """What GitHub and the site generators agree on, of the address that they make of a heading."""
    return "-".join(re.sub(r"[^\w\s-]", "", text.lower()).replace("-", " ").split())


def _marks(text: str) -> int:
    """Every row of a table has as many cells as its rule, however few it writes."""
    marks = sum(map(text.count, _MARKS))
    for block in _BLANK_LINE.split(text.replace("\r\n", "\n").replace("\r", "\n")):
        columns = max((rule.count("|") for rule in _TABLE_RULE.findall(block)), default=0)
        marks += columns * (block.count("\n") + 1)
    return marks
