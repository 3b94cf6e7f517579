"""WebVTT (`.vtt`). The text of cues changes, and the header's `Language`. A flagged cue gains a note."""

import bisect
import dataclasses
import functools
import html
import re
from collections.abc import Iterator, Sequence

from levt_jax.documents.subtitles.captions import Subtitles
from levt_jax.documents.subtitles.cues import Cue, FileLine, cue_of, decoded, file_lines, timing
from levt_jax.documents.subtitles.styled import CueMarkup
from levt_jax.documents.units import Document, Edit, check_language, newline_of
from levt_jax.errors import LevtError

_SIGNATURE = re.compile(r"\s*+WEBVTT(?!\S)")
_OTHER_BLOCK = re.compile(r"\s*+(?:WEBVTT|NOTE|STYLE|REGION|Style:|Region:|X-TIMESTAMP-MAP=\S*+)(?!\S)")
_LANGUAGE = re.compile(r"\s*+WEBVTT(?:[^\r\n]*+(?:\r\n?|\n)(?=\S)){1,10}?Language: *+([\w-]++)")
_METADATA = re.compile(r'\s*+(?:\{\s*+(?:"|\Z)|\S+#xywh=)')
_TAG = re.compile(
    r"""
      <(?P<opens>[ibuvc]|lang|ruby|rt|font)(?:[.\ \t][^<>\n]*+)?> | </(?P<closes>[a-z]++)[^<>\n]*+>
    | <\d++:[\d:.]++> | &(?:lrm|rlm); | \{\\an\d\}
    """,
    re.VERBOSE | re.IGNORECASE,
)


def _closing(tag: re.Match[str]) -> str:
    """Nothing for a voice, in a cue that closes none."""
    closing = f"</{tag['opens']}>"
    return "" if closing == "</v>" and closing not in tag.string else closing


# YouTube puts each word in a class tag that names no class.
_MARKUP = CueMarkup(_TAG, _closing, html.unescape, functools.partial(html.escape, quote=False), ["<c>"])


def read(data: bytes, name: str, *, source: str, target: str) -> Document:
    text, encode = decoded(data, name, source)
    if not _SIGNATURE.match(text):
        raise LevtError(f"{name}, line 1: a WebVTT file begins with 'WEBVTT'. Add that, or name it .srt.")
    edits = []
    if language := _LANGUAGE.match(text):
        check_language(name, "source", language[1], source, target)
        edits.append(Edit(language.span(1), target))
    cues = [cue for cue in _cues(text, name) if not (cue.lines and _METADATA.match(cue.lines[0].text))]
    newline = newline_of(text)
    subtitles = Subtitles(cues, _MARKUP, newline, name, source)
    blocks = [block[0] for block in _blocks(text)]
    units = [
        dataclasses.replace(unit, comment=functools.partial(_note, blocks, unit.line, newline))
        for unit in subtitles.units(edits)
    ]
    return Document(text, units, encode, messages=False, notices=subtitles.notices())


def _note(starts: Sequence[FileLine], line: int, newline: str, remark: str) -> list[Edit]:
    """A comment before the block that holds the line. `starts` are the first lines of all blocks."""
    offset = starts[bisect.bisect(starts, line, key=lambda start: start.number) - 1].span[0]
    if offset == starts[0].span[0]:  # No blank line ends the header, so there is no place for a note.
        return []
    return [Edit((offset, offset), f"NOTE {re.sub('-++>', '→', remark)}{newline * 2}")]


def _cues(text: str, name: str) -> Iterator[Cue]:
    """As in a browser, a line of times starts a cue wherever it stands."""
    for block in _blocks(text):
        is_cue = not _OTHER_BLOCK.match(block[0].text)
        starts = [(index, times) for index, line in enumerate(block) if (times := timing(line, name))]
        if is_cue and (not starts or starts[0][0] > 1):
            raise LevtError(
                f"{name}, line {block[0].number}: this text is in no cue. "
                "Give it times, or take out the blank line before it."
            )
        ends = [index for index, _ in starts[1:]] + [len(block)]
        for (index, times), end in zip(starts, ends, strict=False):
            yield cue_of(times, block[index + 1 : end], name)


def _blocks(text: str) -> Iterator[list[FileLine]]:
    """The runs of lines between blank ones. YouTube's cues begin with a line of one space."""
    block: list[FileLine] = []
    for line in file_lines(text):
        if not line.is_blank:
            block.append(line)
        elif block and not (line.text == " " and "-->" in block[-1].text):
            yield block
            block = []
    if block:
        yield block
