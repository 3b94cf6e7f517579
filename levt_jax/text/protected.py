"""The parts of a line that must come through translation unchanged: placeholders, markup, addresses, amounts.

Every expression here is bounded, or possessive and stopped by its own opening delimiter, so that no position
is scanned more than a fixed number of times. Paths, flags and identifiers are in `code_words`.
"""

import html
import re
import unicodedata
import urllib.parse
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import regex

from levt_jax.errors import LevtError, LineError
from levt_jax.text.code_words import PLACEHOLDER, find_code_words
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


_ALPHANUMERIC = rf"[\w--[{UNSPACED}]]"
_NAMED_PERCENT = r"""
    %\{\w++\} | %<(?:\w++>(?!(?:[^%]|%q?[a-zA-Z]){0,80}+%>)(?:[\d.]*+[a-z])?)    # Ruby
  | %[A-Za-z_][\w.]++%(?![\w(%>]|[-+.\#]\d)             # %name%, but not the start of %dx%d
  | (?<![\d%])%(?:[A-Z][A-Z\d_]{2,}+(?![a-z]) | (?![sdiu]|ll?[diux]|z[dux])[a-z][a-z_]{3,}+
      | (?:s(?:ite|ize|tatus|ource)|d(?:ate|ays|omain)|u(?:ser|rl)|i(?:tem|ndex))[a-z_]*+)
"""
_PRINTF = r"""
    (?!(?<=\d)%[-+]?[A-Za-z]{2})                        # 50%off is prose, as is the space flag of 50% of
    %(?P<argument>\d++\$|\([^()%\n]*+\)|\[\d++\])?
    (?: \#@\w++@                                        # Apple's plurals
      | q[+\#]{0,2}+(?:\.\*)?(?:ll?|w)?[A-Za-z]         # gcc's quoted arguments
      | (?:[-+\#0]|(?<!\w%)['_^](?=[\d.]*+l{0,2}[A-Za-z]\b)|:(?=z\b))*+
        (?:\d++|\*(?:\d++\$)?)? (?:\.(?:\d++|\*(?:\d++\$)?))?
        (?:(?:hh|ll|[hlLjztw])[diouxXeEfgGcs] | [EO][A-Za-z]\b | (?!L\d)[A-Za-z@]) )
"""
_TIME_FIELD = r"%[-_0]?[aAbBdeHIjklmMpPSyYzZ]"
_PERCENT = rf"""
    %% | {_NAMED_PERCENT}
  | %<(?:[^%]++|%%|%(?![<>]))*+%>                       # gcc quotes code in these
  | (?=(?:{_TIME_FIELD}[-/:.,\ ]{{0,2}}){{0,3}}%[-_0]?[YyBbHIMm])   # A date or a time, which %d/%d is not
    {_TIME_FIELD}(?:(?:[-/:.T]|[,.]?\ |){_TIME_FIELD}(?![a-zA-SU-Z])){{1,12}}+
  | {_PRINTF} | (?<!\d)%L?\d++ | %[<>]                  # Qt's are numbered
"""
_TEMPLATE = r"""
    \$t?\((?:[^()]++|\([^()]*+\))++\) | \$\[\w++\] | \[\[[^\[\]]++\]\] | \[_\d\]
  | <%[=-]?\ (?:[^<%]++|<(?!%))*+%>
  | (?<!\w)(?:@@?[A-Za-z_][\w.-]*+@@? | @(?:string|plurals)/\w++ | \#\#\#\w++\#\#\# | \#[A-Za-z_]\w*+\#)
  | \*\|[\w:]++\|\*                                     # Mailchimp
  | (?<![^\s"'“‘„«»(/-]):[A-Za-z_][A-Za-z\d_]++:?(?!\w)          # Laravel, Rails, SQL
"""
# Windows paths, from a drive, a server, dots or a folder; then escapes that stand for a character.
_FOLDER = r"""[^\s\\/:*?"'<>|,;()\[\]“”‘’„«»。、，]"""
_BACKSLASHED = rf"""
    (?: (?<!{_ALPHANUMERIC}(?<!\\[nt]))[A-Za-z]:(?=\\(?![nt](?:[A-Z\W]|$))|/\w)
      | \\(?=\\[A-Za-z][\w.-]*+\\)
      | (?<![\w.\\])\.\.?(?=\\[^nt"'])
      | (?<![\w.\\-])\w[\w.-]*+(?=\\[A-Za-mo-qsv-z](?<!\\[fx])\w|\\[fux][a-z]{{3}})
      | (?<!\\)(?=\\[A-Z]\w) )
    (?: (?:\\\\?|/)
        (?: (?:Program\ Files(?:\ \(x86\))?|Documents\ and\ Settings|My\ [A-Z]\w++)(?!\w)
          | {_FOLDER}++(?:\ [A-Z\d]{_FOLDER}*+){{1,3}}+(?=\\[^n]|\\n[a-z]) | (?:{_FOLDER}|\*)*(?<![.!]) )
    )++
  | \\(?: [uU][\dA-Fa-f]{{4,8}} | x[\dA-Fa-f]{{2}} | \d{{1,3}} | \([\w.]++\) | \\ )
"""
_ESCAPE = r"""\\(?:f[BIRP]|[nrt"'abfv](?<![abfv](?=\w)))"""
_BRACES = r"""
    (?<![\w~/])~[as](?![\w/])                           # Scheme and Lisp
  | \$?\{\{\{[^{}]*+\}\}\} | \$?\{\{[^{}]*+\}\} | [$\#]\{[^{}]*+\}
  | \{\ ?\$?[\w.\[\]-]*+ (?:![rsa])? (?:,\ ?-?\d++)?    # Python, .NET, Fluent
    (?: :(?:[^{}]|\{\w*+\})*+ | ,\ ?(?:number|date|time|duration|ordinal|spellout)\b[^{}]*+ )? \ ?\}
  | (?<!\w)\$[A-Za-z_][A-Za-z\d_]*+\$?
"""
_URL = rf"""
    (?<![A-Za-z\d](?<!\\[nt]))(?:[A-Za-z][A-Za-z\d+]{{1,15}}+://|www\.|mailto:)
    (?: \{{\{{[^{{}}]*+\}}\}} | \([^\s<>()]*+\) | \[[^\s<>\[\]]*+\] | (?<=[/=\#])[[{UNSPACED}]&&\w]++
      | [[\w!-~]--[<>"`()\[\]{UNSPACED}]] )+
    (?<![.,;:!?'*])
"""
_EMAIL = rf"""
    (?<!{_ALPHANUMERIC}(?<!\\[nt]))(?:{_ALPHANUMERIC}[.+'-]?){{1,64}}+
    @ (?:[{_ALPHANUMERIC}-]++\.)+{_ALPHANUMERIC}++
"""
_CODE = r"""
    (?<![A-Za-z`])(?P<fence>`{1,3}+)(?!`) (?:[^`]++|(?!(?P=fence)(?!`))`++)*+ (?P=fence)
  | <(?P<verbatim>code|kbd|samp|var|script|style|ph)(?:\s[^<>]*+)?(?<!/)>
    (?:[^<]++|<(?!/?(?P=verbatim)\b))*+ </(?P=verbatim)>
"""
_NUMBER = r"\d++(?:[.,'’]\d++|[\ \u00a0\u202f]\d{3}(?!\d)){0,8}+"
_CURRENCY_CODES = "USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|NZD|INR|KRW|BRL|MXN|SEK|NOK|DKK|PLN|CZK|HUF|RUB"
_CURRENCY = rf"""(?:
    (?:\b[A-Z]{{1,2}})?\$ | \p{{Sc}} | (?<![A-Za-z])(?:{_CURRENCY_CODES})(?![A-Za-z])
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
_LINK_END = r"""\](?:\((?:[^\s()\[\]]|\([^\s()]*+\))*+(?:\ "[^"]*+")?\)|\[(?![A-Z]++\])\w[\w-]*+\])"""
_LINK_START = rf"(?<![{_ALPHANUMERIC}\]])!?\[(?=(?:[^\[\]]++|\[[^\[\]]*+\])*+{_LINK_END})"
_FORUM_TAG = r"\[(?P<closing>/)?(?P<name>[biu]|url|color|size|quote)(?:=[^\[\]]*+)?\]"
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
      (?!\ |(?<=[A-Za-z])(?<!\\.)[a-z])                 # No span starts at a space or inside a word
      (?: (?P<plain>(?<![A-Za-z])(?:[A-Za-z]++\ (?!\d))++)   # Passing over words in one step is quicker
        | (?P<branching>{_BRANCHING}) | (?P<mark>{_MARK}) | (?P<entity>{_ENTITY})
        | (?P<value>
            {_CODE} | {_URL} | {_EMAIL} | (?=%)(?:{_PERCENT}) | {_TEMPLATE} | {_BRACES}
          | {_AMOUNT} | {_BACKSLASHED} )
        | (?P<escape>{_ESCAPE}) | (?P<link_start>{_LINK_START}) | (?P<link_end>{_LINK_END})
        | (?P<tag>{_TAG} | {_FORUM_TAG}) )
    """,
    regex.V1 | regex.VERBOSE | regex.DOTALL,
)
# Something that every built-in span holds. Most lines have none, and this is far cheaper to look for.
_ASCII_HINT = re.compile(r"[$%&<@`{~\\\]#|]|:[/A-Za-z_]|www\.|" + _CURRENCY_CODES)
_SYMBOL_HINT = regex.compile(r"[\p{Sc}\p{ExtPict}\p{Emoji_Modifier}\p{RI}\u20e3]")

_DIRECTIVE = regex.compile(
    rf"{_NAMED_PERCENT} | (?P<printf>{_PRINTF}) | (?P<unnamed>%%|~[as]\b|\{{\ ?[}}:!.\[])",
    regex.V1 | regex.VERBOSE,
)

_VOID_TAGS = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "track", "wbr"}
_XLIFF_HALVES = {"bx": "open", "sc": "open", "ex": "close", "ec": "close"}
_HTML_TAG = re.compile(r"a|b|i|u|p|em|strong|span|div|font|[uod]l|li|d[dt]|t[dhr]|h[1-6]")

_OPENS_WORD = regex.compile(r"(?<![^\s(„“\"])<[^<>]++>(?:\p{L}{3}|\p{Lu})")
_CLOSES_WORD = regex.compile(r"(?<=[\p{L}.!?:])<[^<>]++>(?!\w)")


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
    has_hint = _ASCII_HINT.search(text) or (not text.isascii() and _SYMBOL_HINT.search(text))
    matches = [match for match in _BUILT_IN.finditer(text) if not match["plain"]] if has_hint else []
    others = [word.span() for word in find_code_words(_masked(text, matches))] + list(_spans(text, patterns))
    if not matches and not others:
        return []
    merged = _merge([(match.span(), match) for match in matches] + [(span, None) for span in others])
    pairs = _pairs([match for _, match in merged if match])
    kinds = [(span, pairs.get(span) or _kind(match)) for span, match in merged]
    return [Protected(span, kind, kind == "value" and _movable(text[slice(*span)])) for span, kind in kinds]


def _masked(text: str, matches: list[regex.Match]) -> str:
    """The text for `find_code_words`. Markup is a space, but no path starts after it in `<b>on</b>/off`."""
    pieces, end = [], 0
    for match in matches:
        mask = PLACEHOLDER if match["value"] else ")" if match["tag"] and _is_joined(match) else " "
        pieces += [text[end : match.start()], mask * len(match[0])]
        end = match.end()
    return "".join(pieces) + text[end:]


def _is_joined(tag: regex.Match) -> bool:
    return bool(tag["closing"]) and tag.string.startswith("/", tag.end())


def _movable(value: str) -> bool:
    """Whether it is no tag or entity, and holds no placeholder that takes the next argument in turn."""
    directives = _DIRECTIVE.finditer(urllib.parse.unquote(value) if "://" in value else value)
    return value[0] not in "<&" and not any(
        one["unnamed"] or (one["printf"] and not one["argument"]) for one in directives
    )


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


def _pairs(matches: list[regex.Match]) -> dict[Span, Kind]:
    """The spans that have a partner. Of two pairs that cross, the one that closes first counts."""
    pairs: dict[Span, Kind] = {}
    opened: list[tuple[str, Span]] = []
    open_count: Counter[str] = Counter()
    for match in matches:
        name, half = _half(match)
        if half == "open" or (half == "either" and not open_count[name]):
            opened.append((name, match.span()))
            open_count[name] += 1
        elif half and open_count[name]:
            inner = None
            while inner != name:
                inner, span = opened.pop()
                open_count[inner] -= 1
            pairs[span], pairs[match.span()] = "open", "close"
    return pairs


def _half(match: regex.Match) -> tuple[str, str | None]:
    """The name that partners share, and which half of a pair the match could be."""
    if match["link_start"] or match["link_end"]:
        return "[", "open" if match["link_start"] else "close"
    if match["escape"] == '\\"':
        return '"', "either"
    if not match["tag"]:
        return "", None
    name = match["name"].lower()
    if name in _XLIFF_HALVES:
        return "/", _XLIFF_HALVES[name]  # No element has this name, so halves pair only with each other.
    if name.rstrip("0123456789") == "x" and match[0].endswith("/>"):
        # Weblate and other tools send `<b>now</b>` as `<x1/>now<x2/>`. Unlike values, these cling to words.
        opens, closes = (
            pattern.match(match.string, match.start()) for pattern in (_OPENS_WORD, _CLOSES_WORD)
        )
        return "<x/>", "open" if opens else "close" if closes else None
    return name, "close" if match["closing"] else None if match[0].endswith("/>") else "open"


def _kind(match: regex.Match | None) -> Kind:
    """The kind of anything but a paired tag."""
    if match is None or match["value"]:
        return "value"
    if match["branching"]:
        raise LineError(
            f"the ICU choice '{match[0]} …}}' is not supported here; "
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
