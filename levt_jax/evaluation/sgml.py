"""WMT's SGML test sets, with the inline `<term>` tags of the 2021 terminology task.

They are not XML: `<` and `&` stand bare in the text. Each segment is on a line of its own.
"""

import html
import re
from pathlib import Path
from typing import NamedTuple

from levt_jax.errors import LevtError, LineError
from levt_jax.evaluation.sentences import read_text

_ATTRIBUTES = r"""((?:\s++\w++\s*+=\s*+(?:"[^"]*+"|'[^']*+'))*+)\s*+"""
_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*(["'])(.*?)\2""")
_SEGMENT = re.compile(rf"\s*+<seg{_ATTRIBUTES}>(.*)</seg>\s*", re.IGNORECASE)
_TERM = re.compile(rf"<term{_ATTRIBUTES}>([^<]*+)</term>", re.IGNORECASE)
_ANY_TAG = re.compile(r"</?(?:seg|term)\b", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,8};")


class Tag(NamedTuple):
    """A marked term: its glossary entry, the words inside the tag, and the entry's target forms."""

    entry: str
    words: str
    forms: tuple[str, ...]


class SgmlSegment(NamedTuple):
    line: int
    id: str
    text: str
    tags: tuple[Tag, ...]


def read_segments(path: Path) -> list[SgmlSegment]:
    segments = []
    for number, line in enumerate(read_text(path), 1):
        try:
            if _ANY_TAG.search(line):
                segments.append(_segment(number, line))
        except LineError as error:
            raise LevtError(f"{path}, line {number}: {error}.") from None
    if not segments:
        raise LevtError(f"{path} has no <seg> element. If it is plain text, do not end its name in .sgm.")
    return segments


def _segment(number: int, line: str) -> SgmlSegment:
    if not (segment := _SEGMENT.fullmatch(line)):
        raise LineError('put each segment on a line of its own, as <seg id="1">text</seg>')
    text = _TERM.sub(r"\2", segment[2])
    if _ANY_TAG.search(text):
        raise LineError('a tag is nested or not closed; write <term id="1" tgt="form|form">words</term>')
    tags = tuple(_tag(_attributes(head), words) for head, words in _TERM.findall(segment[2]))
    return SgmlSegment(number, _attributes(segment[1]).get("id", ""), _plain(text), tags)


def _tag(attributes: dict[str, str], words: str) -> Tag:
    forms = tuple(filter(None, map(_plain, attributes.get("tgt", "").split("|"))))
    if not forms or not _plain(words):
        raise LineError(
            'a term lacks its words or its forms; write <term id="1" tgt="form|form">words</term>'
        )
    return Tag(attributes.get("id", forms[0]), _plain(words), forms)


def _attributes(head: str) -> dict[str, str]:
    return {name.lower(): value for name, _, value in _ATTRIBUTE.findall(head)}


def _plain(text: str) -> str:
    """Tags are padded with spaces. Only complete entities count, or `R&regional` would hold a `®`."""
    return re.sub(" +", " ", _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)).strip()
