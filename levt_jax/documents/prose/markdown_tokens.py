"""Markdown as blocks of tokens, from the events of pulldown-cmark."""

import bisect
import dataclasses
import re
from collections.abc import Callable, Container, Iterator, Sequence
from typing import Any, NamedTuple

import pyromark

from levt_jax.documents.prose.figures import TableRows
from levt_jax.documents.prose.html_tokens import HtmlReader
from levt_jax.documents.prose.markdown_extensions import MaskedMarkdown
from levt_jax.documents.prose.rewrites import span_of
from levt_jax.documents.prose.tokens import Role, Token
from levt_jax.errors import LevtError
from levt_jax.text.spans import Span

MAX_DEPTH = 100

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_MATH
)
EMPHASIS = {"Emphasis": "em", "Strong": "strong", "Strikethrough": "del"}
"""Each kind, and its element in HTML, after which its tokens are named."""

_PAIRS = {*EMPHASIS, "Link", "Image"}
_LINE_BREAKS = ("SoftBreak", "HardBreak")
_LEAVES = {
    "Text",
    "Code",
    "InlineMath",
    "DisplayMath",
    "InlineHtml",
    "Html",
    "FootnoteReference",
    *_LINE_BREAKS,
}

MARGIN = re.compile(r"\n[ \t>]*")
"""A line end inside a paragraph, with the indentation and the marks of quotes that follow it."""

_TEX = re.compile(r"[\\^_={}]")
_WORD = re.compile(r"[^\W\d_]{3}")
_TWO_WORDS = re.compile(r"[^\W\d_]{3},?\s[^\W\d_]{2}|[^\W\d_]{2},?\s[^\W\d_]{3}")
_EMOJI_CODES = re.compile(r"(?<![\w:])(?::(?:\d?[a-z][a-z\d_+-]*+|[-+]1|100|1234):)++(?![\w:])")
_END_TAG = re.compile(r"</([^\s>]+)")


class MarkdownEvent(NamedTuple):
    """`half` is `Start` or `End` for what holds other events. `data` is a text, or a link's parts."""

    kind: str
    half: str
    data: Any
    span: Span


class MarkdownBlock(NamedTuple):
    """The tokens of a paragraph, heading, table cell, list item or block of HTML, with its start event."""

    start: MarkdownEvent
    tokens: list[Token]


class MarkdownReader:
    """Reads one text.

    Attributes:
        html: The reader of the HTML in it.
        outline: Of the blocks read so far, with that of the HTML.
        links: The start event of each link and image that is translated, by the offset at which it ends.
    """

    def __init__(self, text: str, source: str, refusal: Callable[[int, str], LevtError]) -> None:
        self.masked = MaskedMarkdown(text)
        self.html = HtmlReader(self.masked, source, refusal)
        self.outline = self.html.outline
        self._rows: TableRows = []
        self.links: dict[int, MarkdownEvent] = {}
        self._refusal = refusal
        self._view = self.masked.view
        self._continuations = [found.start() for found in re.finditer(rb"[\x80-\xbf]", self._view.encode())]

    def definitions(self) -> Iterator[tuple[str, str, str, Span]]:
        """The label, destination, title and place of each definition of a link."""
        for label, link in pyromark.reference_definitions(self._view, options=_OPTIONS).items():
            yield label, link["dest"], link["title"] or "", self._span(link["span"])

    def blocks(self, labels: Container[str] = ()) -> Iterator[MarkdownBlock]:
        """`labels` are those of links that are defined outside this text."""
        opened: list[MarkdownEvent] = []
        content: list[MarkdownEvent] = []
        for event in self._events(labels):
            if event.kind in _LEAVES or event.kind in _PAIRS:
                content.append(event)
                continue
            if content and opened[-1].kind == "HtmlBlock":
                yield MarkdownBlock(opened[-1], self._html_block(content))
            elif content and opened[-1].kind != "CodeBlock":
                yield MarkdownBlock(opened[-1], self._inline(content))
            content = []
            if event.half == "Start":
                opened.append(event)
                self._add_to_outline(event)
            elif event.half == "End":
                opened.pop()

    def _add_to_outline(self, start: MarkdownEvent) -> None:
        if start.kind == "Heading":
            self.outline.headings.append(start.span)
        elif start.kind == "Table":
            self._rows = []
            self.outline.tables.append(self._rows)
        elif start.kind in ("TableHead", "TableRow"):
            self._rows.append([])
        elif start.kind == "TableCell":
            self._rows[-1].append(start.span)

    def _events(self, labels: Container[str]) -> Iterator[MarkdownEvent]:
        def resolve(link: Any) -> tuple[str, str] | None:
            """Generators resolve `[text][label]` from other files, so its label is no text."""
            is_link = link["link_type"] == "Reference" or normal_label(link["reference"]) in labels
            return ("", "") if is_link else None

        depth = 0
        for event, place in pyromark.events_with_range(
            self._view, options=_OPTIONS, broken_link_callback=resolve
        ):
            half, (kind, data) = "", _unpacked(event)
            if kind in ("Start", "End"):
                half, (kind, data) = kind, _unpacked(data)
                depth += 1 if half == "Start" else -1
            if depth > MAX_DEPTH:
                cause = f"lists, quotes or emphasis are nested more than {MAX_DEPTH} deep"
                raise self._refusal(self._span(place)[0], cause)
            yield MarkdownEvent(kind, half, data, self._span(place))

    def _span(self, place: Any) -> Span:
        """From bytes of UTF-8 to characters."""
        start, end = place["start"], place["end"]
        return (
            start - bisect.bisect_left(self._continuations, start),
            end - bisect.bisect_left(self._continuations, end),
        )

    def _html_block(self, lines: Sequence[MarkdownEvent]) -> list[Token]:
        """Its first tag, which makes it HTML, is left out. The marks of quotes are read as spaces."""
        start = position = lines[0].span[0]
        pieces = []
        for line in lines:
            pieces += [" " * (line.span[0] - position), self._view[slice(*line.span)]]
            position = line.span[1]
        tokens = list(self.html.tokens("".join(pieces), start))
        first = next((index for index, token in enumerate(tokens) if token.role is not Role.TEXT), 0)
        return tokens[first + 1 :]

    def _inline(self, events: Sequence[MarkdownEvent]) -> list[Token]:
        elements = self.html.elements
        elements.end("p")
        depth = len(elements)
        tags = "".join(event.data for event in events if event.kind == "InlineHtml")
        closed = set(_END_TAG.findall(tags.lower()))
        tokens: list[Token] = []
        starts: list[MarkdownEvent] = []
        is_title = False
        for event in events:
            if event.half == "Start":
                starts.append(event)
                tokens.append(self._opening(event))
            elif event.half == "End":
                self._close(starts.pop(), tokens)
            elif event.kind == "InlineHtml":
                tokens += self._tag(event, closed)
            elif event.kind in _LINE_BREAKS:
                role = Role.BREAK if is_title else Role.TEXT if event.kind == "SoftBreak" else Role.NEWLINE
                tokens.append(Token(role, event.span, " " if event.kind == "SoftBreak" else "", event.kind))
                is_title = False
            else:
                own = list(self._words(event))
                is_title = is_title or any(span_of([token])[0] in self.masked.markers for token in own)
                tokens += own
        elements.keep_open(depth)
        return self._without_gaps(tokens)

    def _without_gaps(self, tokens: list[Token]) -> list[Token]:
        """Gives an escape's backslash to its character, and a line's margin to the line break before it."""
        starts = []
        for token, previous in zip(tokens, [None, *tokens], strict=False):
            start, floor = span_of([token])[0], span_of([previous])[1] if previous else 0
            if previous and previous.name not in _LINE_BREAKS:
                start = floor
            elif start > floor and self._view[start - 1] == "\\":
                start -= 1
            starts.append(start)
        ends = [*starts[1:], span_of(tokens)[1]]
        return [
            token if token.span == span else dataclasses.replace(token, span=span)
            for token, span in zip(tokens, zip(starts, ends, strict=True), strict=True)
        ]

    def _words(self, event: MarkdownEvent) -> Iterator[Token]:
        start, end = event.span
        is_prices = event.kind == "InlineMath" and self._is_prices(event)
        if event.kind != "Text" and not is_prices:
            yield Token(Role.VALUE, event.span, event.data, event.kind)
            return
        is_literal = is_prices or event.data == self._view[start:end]
        for span, role in self.masked.divided(event.span):
            if role is not Role.TEXT:
                yield Token(role, span, name="template")
                continue
            text = self._view[slice(*span)] if is_literal else event.data
            role = self.html.elements.role_of_text(text)
            yield from (
                self._around_emoji(span) if is_literal and role is Role.TEXT else [Token(role, span, text)]
            )

    def _around_emoji(self, span: Span) -> Iterator[Token]:
        position = span[0]
        for code in _EMOJI_CODES.finditer(self._view, *span):
            if position < code.start():
                yield Token(Role.TEXT, (position, code.start()), self._view[position : code.start()])
            yield Token(Role.MARK, code.span(), code[0], "emoji")
            position = code.end()
        if position < span[1]:
            yield Token(Role.TEXT, (position, span[1]), self._view[position : span[1]])

    def _is_prices(self, formula: MarkdownEvent) -> bool:
        """Whether its dollar signs are currency, as in `$5-$10` and `5$/month or 50$/year`."""
        start, end = formula.span
        if self._view[end : end + 1].isdigit():
            return True
        words = _WORD if self._view[start - 1 : start].isdigit() else _TWO_WORDS
        return not _TEX.search(formula.data) and bool(words.search(formula.data))

    def _tag(self, event: MarkdownEvent, closed: Container[str]) -> Iterator[Token]:
        """An element that is never closed, such as `<file>`, is a word."""
        written = self._view[slice(*event.span)]
        depth = len(self.html.elements)
        written = MARGIN.sub(lambda found: " " * len(found[0]), written[:-1]) + ">"
        for token in self.html.tokens(written, event.span[0]):
            if token.name not in closed:
                self.html.elements.keep_open(depth)
            is_word = token.role is Role.OPEN and token.name not in closed
            yield dataclasses.replace(token, role=Role.VALUE) if is_word else token

    def _opening(self, event: MarkdownEvent) -> Token:
        start = event.span[0]
        is_double = event.kind in ("Strong", "Image") or self._view.startswith("~~", start)
        return Token(Role.OPEN, (start, start + 1 + is_double), name=EMPHASIS.get(event.kind, event.kind))

    def _close(self, event: MarkdownEvent, tokens: list[Token]) -> None:
        start, end = event.span
        link_type = event.data["link_type"] if event.data else ""
        if link_type in ("Autolink", "Email"):
            while span_of(tokens[-1:])[0] > start:
                tokens.pop()
            tokens[-1] = Token(Role.VALUE, event.span, name=link_type)
            return
        if link_type.startswith("Collapsed") and self._view.startswith("[]", end):
            end += 2
        content_end = span_of(tokens[-1:])[1]
        if link_type:  # A line's margin may stand before the bracket.
            content_end = self._view.index("]", content_end)
        tokens.append(Token(Role.CLOSE, (content_end, end), name=EMPHASIS.get(event.kind, event.kind)))
        if link_type and not self.html.elements.keep_text:
            self.links[end] = event


def normal_label(label: str) -> str:
    """The form in which the labels of links are compared."""
    return " ".join(label.casefold().split())


def _unpacked(event: Any) -> tuple[str, Any]:
    """The name and the data of one of Rust's enums."""
    return (event, None) if isinstance(event, str) else next(iter(event.items()))
