"""What SRT and WebVTT files share: their encodings, their lines and a cue's times."""

import functools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from levt_jax.documents.units import encoded
from levt_jax.errors import LevtError
from levt_jax.text import languages
from levt_jax.text.encoding import decode, decode_or_guess, evident_encoding
from levt_jax.text.spans import Span

MAX_CUE_CHARACTERS = 10_000

_LINE = re.compile(r"(?!\Z)([^\r\n]*+)(?:\r?\r?\n|\r|\Z)")
_TIME = r"((?:\d{1,4}:)?\d\d?:\d\d?(?:[,.:]\d{1,7})?)"
_TIMING = re.compile(rf"\s*+{_TIME}\s*+-->\s*+{_TIME}(?!\S)")
_DAMAGED_TIMING = re.compile(r"\s*+-?\d++:\d[\d:,.]*+\s*+[-–—]*+>|.{0,20}-->\s*+\d++:\d")

# Subtitles declare no encoding. Old ones are in the Windows code page of their language.
_CODE_PAGES = {
    "cp932": "ja",
    "cp949": "ko",
    "gb18030": "zh",
    "Windows-1250": "bs cs hr hu pl ro sk sl sq",
    "Windows-1251": "be bg mk ru uk",
    "Windows-1253": "el",
    "Windows-1254": "tr",
    "Windows-1255": "he",
    "Windows-1256": "ar fa ur",
    "Windows-1257": "et lt lv",
}


class FileLine(NamedTuple):
    """A line without its line end, with its number and its place in the file's text."""

    number: int
    text: str
    span: Span

    @property
    def is_blank(self) -> bool:
        return not self.text.strip()


@dataclass(frozen=True)
class Cue:
    """Lines of text that are shown from `start` to `end`, in seconds. None of them is blank."""

    start: float
    end: float
    lines: Sequence[FileLine]


def file_lines(text: str) -> Iterator[FileLine]:
    return (FileLine(number, line[1], line.span(1)) for number, line in enumerate(_LINE.finditer(text), 1))


def timing(line: FileLine, name: str) -> tuple[float, float] | None:
    """The start and end, if this is a cue's line of times. A damaged one is an error."""
    if times := _TIMING.match(line.text):
        return _seconds(times[1]), _seconds(times[2])
    if _DAMAGED_TIMING.match(line.text):
        raise LevtError(
            f"{name}, line {line.number}: these are not a cue's times. Write them like "
            "'00:01:02,500 --> 00:01:04,000', with full stops in WebVTT."
        )
    return None


def cue_of(times: tuple[float, float], lines: Sequence[FileLine], name: str) -> Cue:
    if sum(len(line.text) for line in lines) > MAX_CUE_CHARACTERS:
        raise LevtError(
            f"{name}, line {lines[0].number}: a cue has over {MAX_CUE_CHARACTERS:,} characters. Divide it."
        )
    return Cue(*times, [line for line in lines if not line.is_blank])


def decoded(data: bytes, name: str, language: str) -> tuple[str, Callable[[str], bytes]]:
    """A file's text, and the way back to bytes. Once changed, a file in a code page is written as UTF-8."""
    evident = evident_encoding(data)
    code_page = None if evident else _code_page(data, language)
    text = decode(data, name, code_page) if code_page else decode_or_guess(data, name)[0]
    return text, lambda edited: data if edited == text else encoded(edited, evident or "UTF-8", data)


def _code_page(data: bytes, language: str) -> str | None:
    """That of the language, unless it is Western or the bytes are UTF-8, whole or slightly damaged."""
    as_utf8 = data.decode(errors="replace")
    if as_utf8.count("\ufffd") <= len(re.findall("[^\0-\x7f\ufffd]", as_utf8)):
        return None
    return next(
        (page for page, own in _CODE_PAGES.items() if languages.primary(language) in own.split()), None
    )


def _seconds(time: str) -> float:
    clock, _, fraction = re.sub(r",|(?<=:\d\d:\d\d):", ".", time).partition(".")
    seconds = functools.reduce(lambda total, field: 60 * total + int(field), clock.split(":"), 0)
    return seconds + float(f"0.{fraction}")
