"""From cues to units, and from the units' translations back to the text of those cues."""

import bisect
import functools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from levt_jax.documents.subtitles.breaks import divided, wrapped
from levt_jax.documents.subtitles.cues import Cue, FileLine
from levt_jax.documents.subtitles.speech import Phrase, Transcript, Utterance, run_together
from levt_jax.documents.subtitles.styled import CueAnchor, CueMarkup, StyledText, TaggedSentence
from levt_jax.documents.units import Edit, Unit
from levt_jax.errors import LevtError, LineError
from levt_jax.text.spans import Span

MIN_WIDTH = 37
"""The width of teletext's lines. A file of shorter ones does not show how wide they may be."""

_ROLLING_LINES = 3
_TOUCHING_SECONDS = 0.05


@dataclass(frozen=True)
class _Caption:
    """The lines that a cue is the first to show.

    Attributes:
        utterance: Their text with its own line breaks, in which the `anchors` have their positions.
        echoes: Where later cues show it again, as rolling captions do.
    """

    lines: Sequence[FileLine]
    utterance: Utterance
    anchors: Sequence[CueAnchor]
    echoes: list[Span] = field(default_factory=list)


class Subtitles:
    """The cues of a file, whose translations are written with this markup and this line end."""

    def __init__(
        self, cues: Sequence[Cue], markup: CueMarkup, newline: str, name: str, language: str
    ) -> None:
        self._markup, self._newline, self._name = markup, newline, name
        self._captions: list[_Caption] = []
        for previous, cue in zip([None, *cues], cues, strict=False):
            self._add(cue, touches=bool(previous and abs(cue.start - previous.end) <= _TOUCHING_SECONDS))
        self._transcript = Transcript([caption.utterance for caption in self._captions], language)
        widths = sorted(len(line) for one in self._captions for line in one.utterance.styled.text.split("\n"))
        self._width = max([MIN_WIDTH, *widths[len(widths) * 98 // 100 :][:1]])

    def units(self, shared_edits: Sequence[Edit] = ()) -> Iterator[Unit]:
        """One for each run of cues that sentences tie together. One that changes makes `shared_edits`."""
        for sentences in self._chains():
            tagged = [
                TaggedSentence(run_together(list(map(self._transcript.styled, one)))) for one in sentences
            ]
            line = self._captions[sentences[0][0].utterance].lines[0].number
            fill = functools.partial(self._fill, sentences, tagged, shared_edits)
            yield Unit(line, [sentence.text for sentence in tagged], fill)

    def notices(self) -> list[tuple[int, str]]:
        """One for all the speakers' names, since a label may only look like one."""
        if not (names := self._transcript.names):
            return []
        line = self._captions[min(names.values())].lines[0].number
        return [(line, f"these are taken for speakers' names, and are not translated: {', '.join(names)}")]

    def _add(self, cue: Cue, *, touches: bool) -> None:
        lines = list(cue.lines)
        while touches and lines and (original := self._echoed(lines[0])):
            original.echoes.append(lines.pop(0).span)
        styled, anchors = self._read(lines)
        if styled.text.strip():
            self._captions.append(_Caption(lines, Utterance(cue.start, cue.end, styled), anchors))

    def _echoed(self, line: FileLine) -> _Caption | None:
        """The recent caption of one line that this line repeats."""
        styled, anchors = self._read([line])
        recent = reversed(self._captions[-_ROLLING_LINES:])
        return None if anchors else next((one for one in recent if one.utterance.styled == styled), None)

    def _read(self, lines: Sequence[FileLine]) -> tuple[StyledText, list[CueAnchor]]:
        try:
            return self._markup.read("\n".join(line.text.strip() for line in lines))
        except LineError as error:
            raise LevtError(f"{self._name}, line {lines[0].number}: {error}. Close them.") from error

    def _chains(self) -> list[list[list[Phrase]]]:
        """The sentences that have words, grouped so that no cue is in two groups."""
        chains: list[list[list[Phrase]]] = []
        for sentence in self._transcript.sentences():
            if not any(
                character.isalpha() for one in sentence for character in self._transcript.styled(one).text
            ):
                continue
            if chains and chains[-1][-1][-1].utterance == sentence[0].utterance:
                chains[-1].append(sentence)
            else:
                chains.append([sentence])
        return chains

    def _fill(
        self,
        sentences: Sequence[Sequence[Phrase]],
        tagged: Sequence[TaggedSentence],
        shared_edits: Sequence[Edit],
        translations: Sequence[str],
        remark: str,
    ) -> list[Edit]:
        replacements: defaultdict[int, list[tuple[Span, StyledText]]] = defaultdict(list)
        for phrases, sentence, translation in zip(sentences, tagged, translations, strict=True):
            if translation == sentence.text:
                continue
            parts = divided(sentence.styled(translation), [end - start for _, (start, end) in phrases])
            for phrase, part in zip(phrases, parts, strict=True):
                replacements[phrase.utterance].append((phrase.span, part))
        edits = [edit for index, own in replacements.items() for edit in self._edits(index, own)]
        return [*edits, *shared_edits] if edits else []

    def _edits(self, index: int, replacements: Sequence[tuple[Span, StyledText]]) -> Iterator[Edit]:
        caption, source = self._captions[index], self._transcript.utterances[index].styled
        pieces, position = [], 0
        for (start, end), part in replacements:
            pieces += [source[position:start], part]
            position = end
        styled = StyledText.joined([*pieces, source[position:]])
        if not caption.echoes:
            styled = self._wrapped(styled, len(caption.lines))
        written = self._markup.write(
            styled, _moved(caption.anchors, caption.utterance.styled.text, styled.text)
        )
        yield Edit(
            (caption.lines[0].span[0], caption.lines[-1].span[1]), written.replace("\n", self._newline)
        )
        yield from (Edit(echo, self._markup.write(styled)) for echo in caption.echoes)

    def _wrapped(self, styled: StyledText, source_lines: int) -> StyledText:
        turns = styled.lines()
        usual_lines = max(max(source_lines, 2) // len(turns), 1)
        lines = (line for turn in turns for line in wrapped(turn, self._width, usual_lines))
        return StyledText.joined(lines, "\n")


def _moved(anchors: Sequence[CueAnchor], source: str, translation: str) -> list[CueAnchor]:
    """Each with the same share of the words before it as in the source."""
    before, after = (
        [*(word.start() for word in re.finditer(r"\S+", text)), len(text)] for text in (source, translation)
    )
    moved = []
    for position, markup in anchors:
        word = bisect.bisect_left(before, position) * (len(after) - 1) // (len(before) - 1)
        moved.append(CueAnchor(after[word], markup))
    return moved
