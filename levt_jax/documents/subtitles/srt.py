"""SubRip (`.srt`). It has no specification, so this reads what players read."""

import re
from collections.abc import Iterator

from levt_jax.documents.subtitles.captions import Subtitles
from levt_jax.documents.subtitles.cues import Cue, FileLine, cue_of, decoded, file_lines, timing
from levt_jax.documents.subtitles.styled import CueMarkup
from levt_jax.documents.units import Document, newline_of
from levt_jax.errors import LevtError

_NUMBER = re.compile(r"[\s\ufeff]*+\d++\s*+")
_TAG = re.compile(
    r"""
      <(?P<opens>[ibus]|font)(?:\s[^<>\n]*+)?> | </(?P<closes>[ibus]|font)\s*+>
    | \{\\[^{}\n]*+\} | \{[yY]:[ibu]\}                  # Codes of other formats, such as {\an8}
    """,
    re.VERBOSE | re.IGNORECASE,
)


def _escaped(text: str) -> str:
    """SRT has no escapes, so what would be read as markup or as times gets a character that looks like it."""
    text = re.sub(r"(?i)<(?=/?(?:[ibus]|font)\b)", "‹", text)
    return re.sub(r"-++>", "→", text).replace("{\\", "(\\")


_MARKUP = CueMarkup(_TAG, closing=lambda tag: f"</{tag['opens']}>", unescape=str, escape=_escaped)


def read(data: bytes, name: str, *, source: str, target: str) -> Document:
    text, encode = decoded(data, name, source)
    subtitles = Subtitles(list(_cues(text, name)), _MARKUP, newline_of(text), name, source)
    return Document(text, list(subtitles.units()), encode, messages=False, notices=subtitles.notices())


def _cues(text: str, name: str) -> Iterator[Cue]:
    """A cue's text is all from its times to the next cue, even past a blank line."""
    times, lines = None, []
    for line in [*file_lines(text), None]:
        following = line and timing(line, name)
        if line and not following:
            lines.append(line)
            continue
        own = _without_number(lines) if following else lines
        _check(own, name, has_times=times is not None)
        if times:
            yield cue_of(times, own, name)
        times, lines = following, []


def _without_number(lines: list[FileLine]) -> list[FileLine]:
    """Without the number of the cue whose times follow."""
    written = [index for index, line in enumerate(lines) if not line.is_blank]
    if not written or not _NUMBER.fullmatch(lines[last := written[-1]].text):
        return lines
    is_text = last < len(lines) - 1 and last > 0 and not lines[last - 1].is_blank
    return lines if is_text else lines[:last]


def _check(lines: list[FileLine], name: str, *, has_times: bool) -> None:
    """Refuses text before the first cue, and a cue that has lost its times."""
    for previous, line in zip([None, *lines], lines, strict=False):
        starts_cue = previous and previous.is_blank and _NUMBER.fullmatch(line.text)
        if starts_cue or not (has_times or line.is_blank):
            raise LevtError(
                f"{name}, line {line.number}: a cue needs a number and then its times, "
                "such as '00:01:02,500 --> 00:01:04,000'. Add them."
            )
