"""Text in the wrong language: a source that is not in the one expected, or a translation left in the source's."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator

from levt_jax.checks.prose import Prose, prose_of, words_of
from levt_jax.checks.vocabulary import FUNCTION_WORDS, NAMES, is_word_of, lexicon, script_of, scripts_of
from levt_jax.text.words import is_unspaced

_SHORTEST_RUN = 4
"""Fewer shared words in a row are usually a name or a technical term."""

_QUOTED = re.compile(
    r"""["“„«»][^"“”„«»]*+["”“«»]|(?<!\w)['‘‚›][^'‘’‚›‹]*+['’‘‹](?!\w)|\([^()]*+\)|<[^<>]*+>"""
)
_ANY_FUNCTION_WORD = frozenset().union(*FUNCTION_WORDS.values())


def foreign_language(source: str, expected: str) -> str | None:
    """What a text is in, if that is evidently not the expected language: `French`, or `Cyrillic script`."""
    return other_language(prose_of(source, expected))


def other_language(side: Prose) -> str | None:
    scripts = scripts_of(side.language)
    if scripts and not side.text.isascii() and (script := _other_script(side.words, scripts)):
        return f"{script} script"
    words = [word.lower().replace("’", "'") for word in side.words]
    own = FUNCTION_WORDS.get(side.language, frozenset())
    strange = _ANY_FUNCTION_WORD.intersection(words) - own
    if not strange or len(words) < 3:
        return None
    votes = {
        language: sum(len(word) > 1 for word in strange & its) for language, its in FUNCTION_WORDS.items()
    }
    most = max(votes.values())
    if most == 0 or any(
        len(own.intersection(words) - FUNCTION_WORDS[one]) >= most for one in votes if votes[one] == most
    ):
        return None
    if not lexicon(side.language) and (not scripts or "Latin" in scripts):
        return None
    unknown = [word for word in side.words if len(word) > 1 and not is_word_of(word, side.language)]
    # Names are unknown too, so some of the words must be in lower case.
    if len(unknown) < max(2, 0.4 * len(words)) or not any(w.islower() and w not in strange for w in unknown):
        return None
    for language in (language for language in votes if votes[language] == most):
        if sum(is_word_of(word.rpartition("'")[2], language) for word in words) >= 0.75 * len(words):
            return NAMES[language]
    return None


def _other_script(words: list[str], scripts: frozenset[str]) -> str | None:
    """The script of nearly all the words, if it is a strange one. Latin is at home everywhere, in names."""
    letters: Counter[str] = Counter()
    for word in words:
        letters[script_of(word[-1])] += len(word) * (2 if is_unspaced(word[-1]) else 1)
    strange = Counter(
        {script: n for script, n in letters.items() if script not in scripts and script != "Latin"}
    )
    is_foreign = strange.total() >= max(6, 0.7 * letters.total())
    return strange.most_common(1)[0][0] if is_foreign else None


def untranslated(source: Prose, translation: Prose) -> str | None:
    """Says so if the translation is a copy of the source, or has a long run of its ordinary words."""
    if source.language == translation.language or not source.words:
        return None
    shared = {word.lower() for word in source.words}.intersection(word.lower() for word in translation.words)
    if len(source.words) == len(translation.words) and all(
        word.lower() in shared for word in translation.words
    ):
        is_prose = _needs_translating(source.words, source.language, translation.language)
        return "the text is not translated" if is_prose else None
    if len(shared) < _SHORTEST_RUN:
        return None
    for run in _copied_runs(source, translation):
        ordinary = [word for word in run if word.islower()]
        function_words = _function_words(ordinary, source.language, translation.language)
        if len(ordinary) < _SHORTEST_RUN or (source.language in FUNCTION_WORDS and not function_words):
            continue
        if len(function_words | _foreign_words(ordinary, source.language, translation.language)) >= 3:
            return f"'{' '.join(run[:6])}{' …' * (len(run) > 6)}' is not translated"
    return None


def _needs_translating(words: list[str], language: str, target: str) -> bool:
    """Whether these are ordinary words of the language, and not a name, a code or jargon."""
    if is_unspaced(words[0][0]):
        letters = [letter for word in words for letter in word]
        scripts = scripts_of(target)
        return bool(scripts) and sum(script_of(letter) not in scripts for letter in letters) >= 3
    if len(words) > 1 and _function_words(words, language, target) and any(map(str.islower, words)):
        return True
    foreign = _foreign_words(words, language, target)
    if len(words) > 1 and all(word.isupper() for word in words):
        return len(words) > 3 and len(foreign) >= 2
    if len(words) == 1 or not any(word.islower() for word in words):
        return False
    return bool(foreign) and all(is_word_of(word, language) for word in words if word.islower())


def _copied_runs(source: Prose, translation: Prose) -> Iterator[list[str]]:
    """The stretches of words that the translation shares with its source, outside quotations and brackets."""
    pairs = set(itertools.pairwise(source.words))
    for stretch in _QUOTED.split(translation.text):
        for copied, group in itertools.groupby(itertools.pairwise(words_of(stretch)), pairs.__contains__):
            if copied:
                run = list(group)
                yield [run[0][0], *(word for _, word in run)]


def _function_words(words: list[str], language: str, target: str) -> set[str]:
    """Those that are among the language's commonest. The target's lexicon may list them, from titles."""
    found = FUNCTION_WORDS.get(language, frozenset()).intersection(w.lower() for w in words if len(w) > 1)
    return set(found - FUNCTION_WORDS.get(target, frozenset()))


def _foreign_words(words: list[str], language: str, target: str) -> set[str]:
    """Those that the language has and the target lacks. Without the target's lexicon, only a script tells."""
    found = {word.lower() for word in words if len(word) > 2 and word.lower() in lexicon(language)}
    scripts = scripts_of(target)
    if not found or (scripts and scripts.isdisjoint(scripts_of(language))):
        return found
    return {word for word in found if lexicon(target) and not is_word_of(word, target)}
