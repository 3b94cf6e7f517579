"""The parts of a line that must come through translation unchanged: placeholders, markup, addresses, amounts.

Every expression here is bounded, or possessive and stopped by its own opening delimiter, so that no position
is scanned more than a fixed number of times.
"""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import regex

from levt_jax.errors import LevtError, LineError
from levt_jax.text.spans import Span
from levt_jax.text.words import UNSPACED

Kind = Literal["value", "open", "close", "mark"]

PATTERN_SECONDS = 2
"""How long a user's pattern may search one line."""


@dataclass(frozen=True)
class Protected:
    """A span to be copied exactly.

    Attributes:
        kind: A `value` stands for a word. `open` and `close` are the tags of a pair, properly nested among
            the line's other pairs. A `mark` is wordless, like `<br>` or an emoji.
        movable: It may change places with other spans in a translation, as `{name}` or an address may.
            Placeholders that are filled in turn, such as `%s` and `{}`, may not, nor may tags and marks.
    """

    span: Span
    kind: Kind
    movable: bool = False


_PERCENT = r"""
    %% | %\{\w++\} | %<\w++>(?:[\d.]*+[a-z])?           # Ruby
  | %[A-Za-z_][\w.]++%(?![\w(%]|[-+.\#]\d)              # %name%, but not the start of %dx%d
  | (?!(?<=\d)%[-+]?[A-Za-z]{2})                        # 50%off is prose, as is the space flag of 50% of
    %(?:\d++\$|\([^()%\n]*+\))? [-+\#0]*+ (?:\d++|\*(?:\d++\$)?)? (?:\.(?:\d++|\*(?:\d++\$)?))?
    (?:(?:hh|ll|[hlLqjzt])[diouxXeEfgGcs] | L\d++ | [A-Za-z@])
  | (?<!\d)%\d++                                        # Qt
"""
_BRACES = r"""
    \$?\{\{\{[^{}]*+\}\}\} | \$?\{\{[^{}]*+\}\} | [$\#]\{[^{}]*+\}
  | \{\ ?\$?[\w.\[\]-]*+ (?:![rsa])? (?:,\ ?-?\d++)?    # Python, .NET, Fluent
    (?: :(?:[^{}]|\{\w*+\})*+ | ,\ ?(?:number|date|time|duration|ordinal|spellout)\b[^{}]*+ )? \ ?\}
  | (?<!\w)\$[A-Za-z_][A-Za-z\d_]*+\$?
"""
_URL = rf"""
    (?<![A-Za-z\d])(?:[A-Za-z][A-Za-z\d+]{{1,15}}+://|www\.|mailto:)
    (?: \{{\{{[^{{}}]*+\}}\}} | \([^\s<>()]*+\) | \[[^\s<>\[\]]*+\] | (?<=[/=\#])[[{UNSPACED}]&&\w]++
      | [[\w!-~]--[<>"`()\[\]{UNSPACED}]] )+
    (?<![.,;:!?'*])
"""
_ALPHANUMERIC = rf"[\w--[{UNSPACED}]]"
_EMAIL = rf"""
    (?<!{_ALPHANUMERIC})(?:{_ALPHANUMERIC}[.+'-]?){{1,64}}+ @ (?:[{_ALPHANUMERIC}-]++\.)+{_ALPHANUMERIC}++
"""
_CODE = r"""
    (?<![A-Za-z`])(?P<fence>`{1,3}+)(?!`) (?:[^`]++|(?!(?P=fence)(?!`))`++)*+ (?P=fence)
  | <(?P<verbatim>code|kbd|samp|var|script|style|ph)(?:\s[^<>]*+)?(?<!/)>
    (?:[^<]++|<(?!/?(?P=verbatim)\b))*+ </(?P=verbatim)>
"""
_NUMBER = r"\d++(?:[.,'’]\d++|[\ \u00a0\u202f]\d{3}(?!\d)){0,8}+"
_CURRENCY = r"""(?:
    (?:\b[A-Z]{1,2})?\$ | \p{Sc}
  | (?<![A-Za-z])
    (?:USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|NZD|INR|KRW|BRL|MXN|SEK|NOK|DKK|PLN|CZK|HUF|RUB) (?![A-Za-z])
)"""
_AMOUNT = rf"""
    {_CURRENCY}\p{{Zs}}?{_NUMBER}(?:(?:[kKmMB]|bn)\b)?
  | (?<!{_ALPHANUMERIC}){_NUMBER}\p{{Zs}}?{_CURRENCY}(?![A-Za-z\d{{])
"""
_TAG = r"""
    (?!(?<=\w)<\w++\ [\w\ ]++>\w)                       # a<b and c>d is a comparison
    <(?P<closing>/)?(?P<name>[A-Za-z][\w:.-]*+|\d++(?=/?>))
    (?:\s++[^\s<>="'/]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>"']++))?){0,50}+ \s*+/?>
"""
_PICTOGRAPH = r"[\p{ExtPict}\p{Emoji_Modifier}][\ufe0f\p{Emoji_Modifier}\U000e0020-\U000e007f]*+"
_MARK = rf"""
    <!--(?:(?!<!--|-->).)*+--> | <[?!][A-Za-z][^<>]*+> | \{{%[^{{}}]*+(?<=%)\}}
  | \p{{Regional_Indicator}}{{2}} | [\#*\d]\ufe0f?\u20e3
  | (?![©®™](?!\ufe0f)){_PICTOGRAPH}(?:\u200d{_PICTOGRAPH})*+
"""
_ENTITY = r"&(?:[A-Za-z][A-Za-z\d]{1,31}+|\#\d{1,7}+|\#[xX][\dA-Fa-f]{1,6}+);"
_BRANCHING = r"\{\s*+\w++\s*+,\s*+(?:plural|selectordinal|select|choice)\s*+,"

_BUILT_IN = regex.compile(
    rf"""
        (?P<branching>{_BRANCHING}) | (?P<mark>{_MARK}) | (?P<entity>{_ENTITY})
      | (?P<value>{_CODE} | {_URL} | {_EMAIL} | {_PERCENT} | {_BRACES} | {_AMOUNT})
      | (?P<tag>{_TAG})
    """,
    regex.V1 | regex.VERBOSE | regex.DOTALL,
)
# Something that every built-in span holds. Most lines have none, and this is far cheaper to look for.
_ASCII_HINT = re.compile(r"[$%&<@`{]|://|www\.|mailto:|[A-Z][A-Z][A-Z]")
_SYMBOL_HINT = regex.compile(r"[\p{Sc}\p{ExtPict}\p{Emoji_Modifier}\p{RI}\u20e3]")

_KEEPS_ITS_TURN = re.compile(r"^[<&]|%(?!\d+\$|L?\d+$|[({<]|\w\w+%)|\{ ?[}:!.\[]")

_VOID_TAGS = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "track", "wbr"}
_XLIFF_HALVES = {"bx": "open", "sc": "open", "ex": "close", "ec": "close"}
_HTML_TAG = re.compile(r"a|b|i|u|p|em|strong|span|div|font|[uod]l|li|d[dt]|t[dhr]|h[1-6]")


def compile_pattern(text: str) -> regex.Pattern:
    """A user's regular expression, ready for `find_protected`."""
    if not text:
        raise LevtError("The pattern to protect is empty. Give a regular expression, such as 'SKU-\\d+'.")
    try:
        return regex.compile(text)
    except (regex.error, ValueError, RecursionError) as error:
        raise LevtError(
            f"The pattern to protect, '{text}', is not a regular expression: {error}. "
            "Put a backslash before a special character that is meant literally."
        ) from error


def find_protected(text: str, patterns: Sequence[regex.Pattern] = ()) -> list[Protected]:
    """The protected spans of a line, in order and without overlap.

    A match of one of `patterns` is a value, together with any span that it overlaps.

    Raises:
        LineError: The line is an ICU plural or select message, or a pattern takes too long on it.
    """
    if not patterns and not _ASCII_HINT.search(text) and (text.isascii() or not _SYMBOL_HINT.search(text)):
        return []
    matches = list(_BUILT_IN.finditer(text))
    spans = [(match.span(), match) for match in matches] + [(span, None) for span in _spans(text, patterns)]
    merged = _merge(spans)
    pairs = _paired_tags([match for _, match in merged if match and match["tag"]])
    kinds = [(span, pairs.get(span) or _kind(match)) for span, match in merged]
    return [
        Protected(span, kind, kind == "value" and not _KEEPS_ITS_TURN.search(text[slice(*span)]))
        for span, kind in kinds
    ]


def _spans(text: str, patterns: Sequence[regex.Pattern]) -> Iterator[Span]:
    for pattern in patterns:
        try:
            yield from [match.span() for match in pattern.finditer(text, timeout=PATTERN_SECONDS) if match[0]]
        except TimeoutError as error:
            raise LineError(
                f"the pattern '{pattern.pattern}' searched for over {PATTERN_SECONDS} seconds; simplify it"
            ) from error


def _merge(spans: Sequence[tuple[Span, regex.Match | None]]) -> list[tuple[Span, regex.Match | None]]:
    """Joins overlapping spans, so that no half of either is left exposed. One that grows loses its match."""
    merged: list[tuple[Span, regex.Match | None]] = []
    for (start, end), match in sorted(spans, key=lambda item: (item[0][0], -item[0][1])):
        if not merged or start >= merged[-1][0][1]:
            merged.append(((start, end), match))
        elif end > merged[-1][0][1]:
            merged[-1] = ((merged[-1][0][0], end), None)
    return merged


def _paired_tags(tags: list[regex.Match]) -> dict[Span, Kind]:
    """The tags that have a partner. Of two pairs that cross, the one that closes first counts."""
    pairs: dict[Span, Kind] = {}
    opened: list[tuple[str, Span]] = []
    open_count: Counter[str] = Counter()
    for tag in tags:
        name = tag["name"].lower()
        half = _XLIFF_HALVES.get(name)
        if half:
            name = "/"  # No element has this name, so halves pair only with each other.
        if half == "open" or not (half or tag["closing"] or tag[0].endswith("/>")):
            opened.append((name, tag.span()))
            open_count[name] += 1
        elif (half or tag["closing"]) and open_count[name]:
            inner = None
            while inner != name:
                inner, span = opened.pop()
                open_count[inner] -= 1
            pairs[span], pairs[tag.span()] = "open", "close"
    return pairs


def _kind(match: regex.Match | None) -> Kind:
    """The kind of anything but a paired tag."""
    if match is None or match["value"]:
        return "value"
    if match["branching"]:
        raise LineError(
            f"ICU plural and select messages are not supported: '{match[0]} …}}'; "
            "translate each branch as a line of its own"
        )
    if match["entity"]:
        character = html.unescape(match[0])[:1] or " "
        return "mark" if character != "&" and unicodedata.category(character)[0] in "PZC" else "value"
    if match["tag"]:
        name = match["name"].lower()
        is_markup = (
            match["closing"] or name in _VOID_TAGS or name in _XLIFF_HALVES or _HTML_TAG.fullmatch(name)
        )
        return "mark" if is_markup else "value"  # <x/> and <filename> stand for words.
    return "mark"
