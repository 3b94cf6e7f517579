"""Finding the sentences in a run of cues.

    - [door slams] I think that...          door slams
    ...we should go. Now!                   I think that we should go.          Now!

Dashes, brackets, notes of music and the dots that link two cues are in no sentence, so they stay in place.
"""

import bisect
import functools
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import regex

from levt_jax.checks.vocabulary import lexicon
from levt_jax.documents.subtitles.styled import CueStyle, StyledText
from levt_jax.text import languages
from levt_jax.text.sentences import sentence_spans
from levt_jax.text.spans import Span
from levt_jax.text.words import is_unspaced

PAUSE_SECONDS = 1.5
"""No sentence goes on after a longer pause."""
MAX_JOINED_CHARACTERS = 250
"""A longer sentence, as in captions without punctuation, is cut between cues."""

_DASH = r"(?:[-‐–—]++(?!\d)|>>++)"
_LABEL = r"\p{Lu}[\w.'’-]*+(?:\ [\p{Lu}\d][\w.'’-]*+){0,2}(?=(?:\ ?[(\[][^()\[\]\n]*+[)\]])?:(?:\s|\Z))"
_BRACKETED = r"\[(?P<aside>[^\[\]]*+)\]|\((?P<aside>[^()]*+)\)"
_TURN_START = regex.compile(rf">>|[♪♫#]|{_LABEL}|\[|\(\P{{Ll}}*\)")
_TURN_END = regex.compile(r"(?r)(?:[\]♪♫]|\(\P{Ll}*\)|^\(.*\))\Z")
_SEPARATOR = regex.compile(
    rf"""
      \n | [♪♫]++ | ^\#\ | \ \#$ | (?:^|(?<=[.!?…\])]\ )){_DASH} | >>++
    | (?<=^|^{_DASH}\ ?)(?P<aside>{_LABEL}):?
    | (?<=^|[-‐–—>.!?…:\])♪♫]\ ?)(?:{_BRACKETED}):?     # A sound, where no sentence is under way
    | (?:{_BRACKETED}): | \[(?P<aside>[^\[\]]*+)\]$
    """,
    regex.VERBOSE | regex.MULTILINE,
)
_SPEAKER = regex.compile(rf"^{_DASH}?\ ?(?P<label>{_LABEL})", regex.MULTILINE)
_ROLE = re.compile(
    r"(?i)\b(?:(?:wo)?m[ae]n|boy|girl|child|both|all|crowd|voice|narrator|reporter|speaker|student|teacher)\b"
)
# English given names that the lexicon knows only as ordinary words.
_WORD_NAME = re.compile(
    "amber|april|art|buck|buddy|chase|chip|chuck|crystal|daisy|dawn|dean|drew|faith|ginger|grace|grant|hazel|"
    "heather|holly|hope|hunter|iris|ivy|jade|joy|june|lily|may|miles|olive|pat|pearl|penny|ray|rich|rob|rose|"
    "ruby|sandy|sue|summer|violet|wade|will"
)
_WITHIN_SENTENCE = regex.compile(r"(?<=[\p{Ll},] )\p{Lu}\p{Ll}++")
_LEADING_DOTS = re.compile(r"(?:\.{2,3}|…) ?")
_TRAILING_DOTS = re.compile(r" ?(?:\.{2,3}|…)\Z")
_PUNCTUATED = re.compile(r"[,;.!?…][\"'”’»]?\Z")
_WORD = re.compile(r"[^\W\d]+")


@dataclass(frozen=True)
class Utterance:
    """What a cue says, and when."""

    start: float
    end: float
    styled: StyledText


class Phrase(NamedTuple):
    """A stretch of the utterance with this index. A sentence is one, or one from each of several cues."""

    utterance: int
    span: Span


def run_together(pieces: Sequence[StyledText]) -> StyledText:
    """Joined by spaces, unless their script has none."""
    has_spaces = not all(is_unspaced(piece.text[0]) for piece in pieces[1:])
    return StyledText.joined(pieces, " " if has_spaces else "")


class Transcript:
    """The utterances of a file, in order.

    Attributes:
        utterances: With a line for each speaker or sound, however they were wrapped.
        names: The labels that are speakers' names, each with the index of the first utterance that has it.
    """

    def __init__(self, utterances: Sequence[Utterance], language: str) -> None:
        self._language = language
        words = (word for one in utterances for word in _WORD.findall(one.styled.text))
        self._common_words = set(filter(str.islower, words)) - {"i"}
        self.utterances = [replace(one, styled=self._unwrapped(one.styled)) for one in utterances]
        labels = [
            (found["label"], index)
            for index, one in enumerate(self.utterances)
            for found in _SPEAKER.finditer(one.styled.text)
        ]
        counts, firsts = Counter(label for label, _ in labels), dict(reversed(labels))
        self.names = {
            label: firsts[label]
            for label, count in counts.items()
            if (label.isupper() or count > 1) and self._is_name(label)
        }

    def sentences(self) -> Iterator[list[Phrase]]:
        """Without speakers' names. Alone, `BILL` would be translated as an invoice."""
        for passage in self._passages():
            if len(passage) == 1 and self.styled(passage[0]).text in self.names:
                continue
            for sentence in self._sentences_of(passage):
                yield from self._within_size(sentence)

    def styled(self, phrase: Phrase) -> StyledText:
        return self.utterances[phrase.utterance].styled[slice(*phrase.span)]

    def _is_name(self, label: str) -> bool:
        """`BILL` and `DR. LEE` are. `DANGER` and `STEP ONE` have a word that is known only in lower case."""
        known = lexicon(languages.primary(self._language))
        return not _ROLE.search(label) and all(
            word not in known
            or word.title() in known
            or _WORD_NAME.fullmatch(word)
            or word in self._spoken_names
            for word in _WORD.findall(label.lower())
        )

    @functools.cached_property
    def _spoken_names(self) -> set[str]:
        """Words that have a capital within a sentence, and never lack one: `Thanks, Ace.`"""
        found = (word for one in self.utterances for word in _WITHIN_SENTENCE.findall(one.styled.text))
        return set(map(str.lower, found)) - self._common_words

    def _unwrapped(self, styled: StyledText) -> StyledText:
        lines = [line.squeezed() for line in styled.lines()]
        turns = [lines[:1]]
        for last, line in itertools.pairwise(lines):
            if (
                _TURN_END.search(last.text)
                or _TURN_START.match(line.text)
                or not self._may_run_on(last, line)
            ):
                turns.append([])
            turns[-1].append(line)
        return StyledText.joined(map(run_together, turns), "\n")

    def _passages(self) -> Iterator[list[Phrase]]:
        """Runs of phrases that only their punctuation can cut."""
        passage: list[Phrase] = []
        for index, utterance in enumerate(self.utterances):
            for span, is_aside in _phrase_spans(utterance.styled.text):
                phrase = Phrase(index, span)
                if passage and not is_aside and self._continues(passage[-1], phrase):
                    passage[-1:] = self._without_linking_dots(passage[-1], phrase)
                else:
                    yield passage
                    passage = [phrase]
        yield passage

    def _continues(self, last: Phrase, phrase: Phrase) -> bool:
        earlier, later = self.utterances[last.utterance], self.utterances[phrase.utterance]
        is_next = phrase.utterance == last.utterance + 1
        at_edges = last.span[1] == len(earlier.styled.text) and phrase.span[0] == 0
        are_shown = earlier.start < earlier.end and later.start < later.end
        in_time = earlier.start < later.start <= earlier.end + PAUSE_SECONDS and earlier.end <= later.end
        if not (is_next and at_edges and are_shown and in_time):
            return False
        return self._may_run_on(self.styled(last), self.styled(phrase))

    def _may_run_on(self, first: StyledText, second: StyledText) -> bool:
        """False for another voice, and for a new start that no full stop shows."""
        before, after = first.text, second.text
        if _voice(first, -1) != _voice(second, 0) or after[0] in "-‐–—":
            return False
        if _PUNCTUATED.search(before):
            return True
        if before.endswith(("--", "—")) or (before.isupper() and len(before) > 3 and not after.isupper()):
            return False  # Someone is interrupted, or it is a sign.
        # After a title or a line of a song, the only sign is a capital on a word that is no name.
        word = _WORD.match(after)
        return not (word and word[0].istitle() and word[0].lower() in self._common_words)

    def _without_linking_dots(self, last: Phrase, phrase: Phrase) -> list[Phrase]:
        before, after = self.styled(last).text, self.styled(phrase).text
        trailing, leading = _TRAILING_DOTS.search(before), _LEADING_DOTS.match(after)
        if not (trailing and leading and trailing.start() and leading.end() < len(after)):
            return [last, phrase]
        return [
            last._replace(span=(last.span[0], last.span[0] + trailing.start())),
            phrase._replace(span=(phrase.span[0] + leading.end(), phrase.span[1])),
        ]

    def _sentences_of(self, passage: list[Phrase]) -> Iterator[list[Phrase]]:
        texts = [self.styled(phrase).text for phrase in passage]
        starts = list(itertools.accumulate((len(text) + 1 for text in texts), initial=0))
        for start, end in sentence_spans(" ".join(texts), self._language):
            sentence = []
            for index in range(bisect.bisect(starts, start) - 1, bisect.bisect_left(starts, end)):
                utterance, (first, last) = passage[index]
                shift = first - starts[index]
                sentence.append(Phrase(utterance, (max(start + shift, first), min(end + shift, last))))
            yield sentence

    def _within_size(self, sentence: list[Phrase]) -> Iterator[list[Phrase]]:
        part: list[Phrase] = []
        for phrase in sentence:
            while part and sum(end - start for _, (start, end) in [*part, phrase]) > MAX_JOINED_CHARACTERS:
                later_half = range(len(part), len(part) // 2, -1)
                count = max(later_half, key=lambda count: self._rest_after(part[count - 1]))
                yield part[:count]
                del part[:count]
            part.append(phrase)
        yield part

    def _rest_after(self, phrase: Phrase) -> tuple[bool, float]:
        """How much the speaker seems to stop there: by a comma, and by the pause."""
        pause = self.utterances[phrase.utterance + 1].start - self.utterances[phrase.utterance].end
        return self.styled(phrase).text.endswith((",", ";", ":")), round(max(pause, 0), 1)


def _phrase_spans(text: str) -> Iterator[tuple[Span, bool]]:
    """The stretches between separators, and whether each is a sound or a speaker's name."""
    spans, start = [], 0
    for separator in _SEPARATOR.finditer(text):
        spans.append(((start, separator.start()), False))
        if separator["aside"]:
            spans.append((separator.span("aside"), True))
        start = separator.end()
    for (first, last), is_aside in [*spans, ((start, len(text)), False)]:
        if stripped := text[first:last].strip():
            first = text.index(stripped, first)
            yield (first, first + len(stripped)), is_aside


def _voice(styled: StyledText, position: int) -> list[CueStyle]:
    return [style for style in styled.styles[position] if style.is_voice]
