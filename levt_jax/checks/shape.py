"""Faults that show whatever the words mean: loops, and a length far from the source's."""

import itertools
import re
from collections.abc import Iterator

from levt_jax.checks.prose import GAP, Prose
from levt_jax.checks.vocabulary import FUNCTION_WORDS, script_of, scripts_of
from levt_jax.text.numbers import DIGIT

_LONGEST_PHRASE = 12
_TOKEN = re.compile(r"\w+(?:['’-]\w+)*|\S")
_SYLLABLE_LOOP = re.compile(r"([^\W\d_]{1,12}?)(?:-?\1){2,}")

# About how many Latin letters one character of a denser script is worth.
_LETTERS_WORTH = {"Han": 2.8, "Hangul": 2.2, "Hiragana": 1.2, "Katakana": 1.2, "Arabic": 1.2, "Hebrew": 1.3}
_DENSE = re.compile(r"[\u0590-\u06ff\u3040-\U0003ffff]")


def repetition(source: Prose, translation: Prose) -> str | None:
    """Names a word, phrase or syllable that is repeated more often than any is in the source."""
    for loops in (_word_loops, _syllable_loops):
        times, repeated = max(loops(translation), default=(0, ""))
        if times and times > max((n for n, _ in _source_loops(source)), default=0):
            return f"'{repeated}' comes {times} times in a row"
    return None


def _source_loops(source: Prose) -> Iterator[tuple[int, str]]:
    """Anything that a translator might render as a loop, so by laxer rules."""
    yield from ((times, " ".join(unit)) for times, unit in _repeats([word.lower() for word in source.words]))
    yield from _syllable_loops(source)


def _word_loops(side: Prose) -> Iterator[tuple[int, str]]:
    pairs = list(itertools.pairwise(side.words))
    if len(set(pairs)) == len(pairs) and not any(itertools.starmap(str.__eq__, pairs)):
        return
    common = FUNCTION_WORDS.get(side.language)
    for times, unit in _repeats(_TOKEN.findall(side.text)):
        words = [token for token in unit if token[0].isalpha() and len(token) > 1]
        # Grammar doubles words too: `die die`, `nous nous`, `sehr, sehr`.
        is_stutter = (
            common is not None
            and len(words) == len(unit)
            and any(len(word) > 3 and word.lower() not in common for word in words)
        )
        if words and GAP not in unit and (times > 2 or is_stutter or len(words) > 3):
            yield times, " ".join(words)


def _repeats(tokens: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Each sequence that follows itself directly, with the number of times that it comes."""
    for size in range(1, min(_LONGEST_PHRASE, len(tokens) // 2) + 1):
        echoes = bytes(map(str.__eq__, tokens, tokens[size:]))
        for run in re.finditer(b"\1{%d,}" % size, echoes) if b"\1" * size in echoes else ():
            yield len(run[0]) // size + 1, tokens[run.start() : run.start() + size]


def _syllable_loops(side: Prose) -> Iterator[tuple[int, str]]:
    # A loop has few different letters for its length, which is far cheaper to test.
    for word in (word for word in side.text.split() if len(word) > 7 and len(word) - len(set(word)) > 5):
        for loop in _SYLLABLE_LOOP.finditer(word):
            if len(loop[0]) > 7:
                yield loop[0].count(loop[1]), loop[1]


def length_fault(source: Prose, translation: Prose) -> str | None:
    """Says so if one side is far longer. A constant spares labels, such as `Undo` and `Rückgängig machen`."""
    ours, theirs = _length(source), _length(translation)
    if ours and not translation.text.strip():
        return "the translation is empty"
    scripts = scripts_of(source.language)
    ratio = 1.8 if scripts and scripts == scripts_of(translation.language) else 2.8
    if theirs > (ratio + 0.3) * ours + 25:
        return "the translation is far longer than its source"
    if ours > ratio * theirs + 15:
        return "the translation is far shorter than its source"
    return None


def _length(side: Prose) -> float:
    """Its letters, counted as Latin ones. A span counts if the other side may have it as words."""
    letters = "".join(itertools.chain(side.words, side.own_spans))
    digits = 2 * len(DIGIT.findall(side.text))
    return (
        len(letters)
        + digits
        + sum(_LETTERS_WORTH.get(script_of(one), 1) - 1 for one in _DENSE.findall(letters))
    )
