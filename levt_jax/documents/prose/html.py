"""HTML pages and fragments. The text is translated where it stands, and the markup keeps its bytes."""

import codecs
import dataclasses
import functools
import html
import re

from levt_jax.documents.prose.html_tokens import HtmlReader, text_rewrites
from levt_jax.documents.prose.rewrites import span_of, units_of
from levt_jax.documents.prose.templates import MaskedText, template_masks, without_front_matter
from levt_jax.documents.prose.tokens import Token
from levt_jax.documents.target_language import as_tag, with_region
from levt_jax.documents.units import Document, Edit, Unit, damaged, edited, encoded, line_finder
from levt_jax.errors import LevtError
from levt_jax.text.encoding import decode, decode_or_guess, evident_encoding

MAX_TAGS = 500_000

_HEAD_BYTES = 1 << 14
_QUOTED_WORDS = 6
_CHARSET = re.compile(
    rb"""<!--.*?(?:-->|\Z) | <(?:meta\b[^<>]*?\bcharset|\?xml\b[^<>]*?\bencoding)\s*=\s*["']?\s*([\w.:-]+)""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_PAGE_START = re.compile(r"<(?:!doctype|html)\b", re.IGNORECASE)
_LANGUAGE = re.compile(r"<!doctype|<html\b|\blang\s*+=|og:locale", re.IGNORECASE)


def read(data: bytes, name: str, *, source: str, target: str) -> Document:
    """A unit for each run of sentences between block tags, and for each attribute that people read."""
    text, encoding = _decoded(data, name)
    if text.count("<") > MAX_TAGS:
        raise LevtError(f"{name} has more than {MAX_TAGS:,} tags. Split it.")
    reader, tokens = _read(text, name, source)
    if tokens and tokens[-1].name == "unfinished":
        cause = "a tag, comment, script or title starts here and never ends. End it"
        raise damaged(text, name, span_of(tokens[-1:])[0], cause)
    units = units_of(text, [*reader.rewrites, *text_rewrites(tokens)], line_finder(text), reader.outline)
    units = [dataclasses.replace(unit, comment=functools.partial(_comment, text, unit)) for unit in units]

    def encode(translated: str) -> bytes:
        if translated == text:
            return data
        return encoded(_with_language(translated, name, source, target), encoding, data)

    return Document(text, units, encode, messages=False)


def _comment(text: str, unit: Unit, remark: str) -> list[Edit]:
    """At the page's end, since one in an attribute or a title would be shown. No template can start in it."""
    start = " ".join(unit.texts[0].split()[:_QUOTED_WORDS])
    words = html.escape(f"{remark} Its source, in line {unit.line}, begins: {start}", quote=False)
    inert = re.sub(r"(?<=-)(?=-)|(?<=\{)(?=[{%#])", " ", words)
    return [Edit((len(text), len(text)), f"<!-- {inert} -->", closes=True)]


def _read(text: str, name: str, source: str) -> tuple[HtmlReader, list[Token]]:
    body = without_front_matter(text)
    masked = MaskedText(body, template_masks(body))
    reader = HtmlReader(masked, source, functools.partial(damaged, text, name))
    return reader, list(reader.tokens(masked.view, 0))


def _with_language(text: str, name: str, source: str, target: str) -> str:
    """The page with the target as its language, also on every translated element that names one."""
    last = max((found.end() for found in _LANGUAGE.finditer(text)), default=0)
    reader, tokens = _read(text[: last + _HEAD_BYTES] if last else "", name, source)
    value = f'"{as_tag(target)}"'
    edits = [Edit(span, value) for span in reader.languages]
    locale = with_region(target).replace("-", "_")
    edits += [Edit(span, f'"{locale}"') for span in reader.locales]
    firsts = {token.name: span_of([token]) for token in reversed(tokens)}
    if root := firsts.get("html"):
        tag, after_name = text[slice(*root)], root[0] + len("<html")
        if tag[1] != "/" and not re.search(r"\slang\s*=", tag, re.IGNORECASE):
            edits.append(Edit((after_name, after_name), f" lang={value}"))
    elif doctype := firsts.get("!doctype"):
        edits.append(Edit((doctype[1], doctype[1]), f"<html lang={value}>"))
    return edited(text, edits)


def _decoded(data: bytes, name: str) -> tuple[str, str]:
    """The text, and the encoding in which a browser will read its translation rightly."""
    if evident := evident_encoding(data):
        return decode(data, name), evident
    declared = _declared_encoding(data)
    try:
        text = decode(data, name)
    except LevtError:
        if declared not in (None, "utf-8", "ascii"):
            return decode(data, name, declared), declared or ""
        return decode_or_guess(data, name)[0], declared or "cp1252"
    if (
        not data.isascii()
    ):  # Bytes that are valid UTF-8 are hardly ever anything else, whatever the page says.
        return text, "utf-8"
    if declared:
        return decode(data, name, declared), declared
    return text, "ascii" if _PAGE_START.search(text) else "utf-8"


def _declared_encoding(data: bytes) -> str | None:
    """As browsers take it: Latin-1 is Windows-1252, and UTF-16 that can be read as ASCII is UTF-8."""
    label = next(filter(None, _CHARSET.findall(data[:_HEAD_BYTES])), b"").decode()
    try:
        encoding = codecs.lookup(label).name
    except LookupError:
        return None
    return "utf-8" if encoding.startswith("utf") else {"iso8859-1": "cp1252"}.get(encoding, encoding)
