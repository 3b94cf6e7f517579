"""A message and its existing translation without accelerator marks and wrapping, and the way back.

    &Empty this folder    Diesen Ordner &leeren    ->    Diesen Ordner leeren
                          Dieses Verzeichnis &leeren    <-    Dieses Verzeichnis leeren

`messages` gives a new translation the source's marks. Here the translator's own go back where they were.
"""

import re
from collections.abc import Sequence

from levt_jax.documents.accelerators import Accelerators
from levt_jax.documents.differences import Stretch, stretches
from levt_jax.documents.messages import Message
from levt_jax.documents.units import Edit, edited
from levt_jax.errors import LineError
from levt_jax.text.spans import Span

_LINE = re.compile(r"\S[^\n]*+")
_BREAK = re.compile(r"(?<=\S)[^\S\n]*+\n[^\S\n]*+(?=\S)")
_CONJUNCTION = re.compile(r"(?:und|oder|bzw|and|or)\b")


class PlainPair:
    """Both sides as the checks and the model read them.

    Attributes:
        source, translation: With no white space at their ends, no wrapped sentences and no marks.
    """

    def __init__(self, source: str, translation: str, accelerators: Accelerators | None) -> None:
        """`accelerators` is None for texts that are not a program's messages, which are only stripped."""
        self._accelerators = accelerators
        self._written = translation
        self.source, self.translation = source.strip(), translation.strip()
        self._edits: list[Edit] = []
        if accelerators is None:
            return
        marks = [mark for mark in accelerators.marks if mark in source]
        if marks or "\n" in self.source:
            self.source = Message(source, accelerators).plain
        moved_out = [mark for mark in marks if self.source.count(mark) < source.count(mark)]
        removals = _mark_removals(self.translation, self.source, accelerators, moved_out)
        self._edits = sorted([*removals, *_joins(self.translation, self.source)], key=lambda edit: edit.span)
        if self._edits:
            self.translation = edited(self.translation, self._edits)

    def restored(self, revised: str) -> str:
        """A changed `translation` with the marks, the line breaks and the outer white space that it had."""
        written, revised = self._written.strip(), revised.strip()
        leading, _, trailing = self._written.partition(written)
        runs = stretches(self.translation, revised)
        breaks: dict[Span, Edit] = {}
        marks, shift = [], 0
        for edit in self._edits:
            start, taken_out = edit.span[0] + shift, written[slice(*edit.span)]
            shift += len(edit.text) - len(taken_out)
            if "\n" in taken_out:
                again = _break_again(taken_out, (start, start + len(edit.text)), runs, revised)
                breaks |= {one.span: one for one in again}
            else:
                marks.append(self._mark_again(taken_out, start, runs, revised))
        return leading + edited(revised, [*breaks.values(), *marks]) + trailing

    def _mark_again(self, mark: str, position: int, runs: Sequence[Stretch], revised: str) -> Edit:
        """The key stays the same if its line still has the letter, since a menu's keys must differ."""
        assert self._accelerators
        run, key = _run_at(position, runs), self.translation[position]
        if not run.changed:
            position += run.after[0] - run.before[0]
            return Edit((position, position), mark)
        start = revised.rfind("\n", 0, run.after[0]) + 1
        text = revised[start:].partition("\n")[0]
        new_words = revised[slice(*run.after)]
        if key.lower() in new_words.lower() or (new_words.strip() and key.lower() not in text.lower()):
            start, text = run.after[0], new_words
        for edit in self._accelerators.insertion(mark + key.upper(), text)[:1]:
            return Edit((start + edit.span[0], start + edit.span[1]), edit.text)
        raise LineError("its accelerator key has no place in the new words")


def _mark_removals(
    translation: str, source: str, accelerators: Accelerators, moved_out: Sequence[str]
) -> list[Edit]:
    """Where the source had a mark, any word of the translation's own that has one holds the key."""
    if not any(mark in translation for mark in accelerators.marks):
        return []
    edits = []
    for line in _LINE.finditer(translation):
        found = [
            word.start(1)
            for mark in map(re.escape, moved_out)
            for word in re.finditer(rf"(?<![\w{mark}])[^\W_]*+({mark})(?!#?\w+;)[^\W_]++(?!_)", line[0])
            if word[0] not in source
        ]
        if len(found) != 1:
            found = [edit.span[0] for edit in accelerators.removal(line[0])]
        edits += [Edit((line.start() + at, line.start() + at + 1), "") for at in found]
    return edits


def _joins(translation: str, source: str) -> list[Edit]:
    """Joins the lines that the translation has more than the plain source, at the likeliest breaks."""
    excess = "\n" in translation and len(_LINE.findall(translation)) - len(_LINE.findall(source))
    if excess <= 0:
        return []

    def likelihood(gap: re.Match[str]) -> tuple[bool, bool, int]:
        start, end = gap.span()
        width = start - translation.rfind("\n", 0, start)
        return translation[start - 1] not in ".:!?>", translation[end].isalpha(), width

    return [_join(gap) for gap in sorted(_BREAK.finditer(translation), key=likelihood)[-excess:]]


def _join(gap: re.Match[str]) -> Edit:
    """A word that is divided at the line's end becomes whole, but `Ein-` and `und Ausgabe` stay apart."""
    text, (start, end) = gap.string, gap.span()
    if text[start - 1] != "-" or not text[: start - 1][-1:].isalpha() or _CONJUNCTION.match(text, end):
        return Edit((start, end), " ")
    return Edit((start - 1 if text[end].islower() else start, end), "")


def _break_again(gap: str, span: Span, runs: Sequence[Stretch], revised: str) -> list[Edit]:
    """A break among changed words goes to the nearest space."""
    run = _run_at(span[0], runs)
    if not run.changed and span[1] <= run.before[1]:
        shift = run.after[0] - run.before[0]
        return [Edit((span[0] + shift, span[1] + shift), gap)]
    spaces = (space.span() for space in re.finditer(" +", revised))
    nearest = min(spaces, key=lambda space: abs(space[0] - run.after[0]), default=None)
    return [Edit(nearest, gap.removeprefix("-"))] if nearest else []


def _run_at(position: int, runs: Sequence[Stretch]) -> Stretch:
    return next(run for run in runs if position < run.before[1])
