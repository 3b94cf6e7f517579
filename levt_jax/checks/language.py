"""Text in the wrong language: a source in an unexpected one, or a translation left in the source's."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator

from levt_jax.checks.prose import GAP, Prose, is_latin, prose_of, words_of
from levt_jax.checks.vocabulary import FUNCTION_WORDS, NAMES, is_word_of, lexicon, script_of, scripts_of
from levt_jax.text.words import is_unspaced

_SHORTEST_RUN = 4
"""Fewer shared words in a row are usually a name or a technical term."""

_QUOTED = re.compile(
    r"""["“„«»][^"“”„«»]*+["”“«»]|(?<!\w)['‘‚›][^'‘’‚›‹]*+['’‘‹](?!\w)|\([^()]*+\)|<[^<>]*+>"""
)
_ANY_FUNCTION_WORD = frozenset(word for words in FUNCTION_WORDS.values() for word in words if len(word) > 1)


def foreign_language(source: str, expected: str) -> str | None:
    """What a text is in, if that is evidently not the expected language: `French`, or `Cyrillic script`."""
    return other_language(prose_of(source, expected))


def other_language(side: Prose) -> str | None:
    scripts = scripts_of(side.language)
    if scripts and not is_latin(side.text) and (script := _other_script(side.words, scripts)):
        return f"{script} script"
    words = " ".join(side.words).lower().replace("’", "'").split()
    own = FUNCTION_WORDS.get(side.language, frozenset())
    strange = _ANY_FUNCTION_WORD.intersection(words) - own
    if not strange or len(words) < 3:
        return None
    votes = {language: len(strange & its) for language, its in FUNCTION_WORDS.items()}
    most, at_home = max(votes.values()), own.intersection(words)
    leaders = [one for one in votes if votes[one] == most > len(at_home - FUNCTION_WORDS[one])]
    if not leaders:
        return None
    if not lexicon(side.language) and (not scripts or "Latin" in scripts):
        return None
    unknown = [word for word in side.words if len(word) > 1 and not is_word_of(word, side.language)]
    # Names are unknown too, so some of the words must be in lower case.
    if len(unknown) < max(2, 0.4 * len(words)) or not any(w.islower() and w not in strange for w in unknown):
        return None
    for language in leaders:
        if sum(is_word_of(word.rpartition("'")[2], language) for word in words) >= 0.75 * len(words):
            return NAMES[language]
    return None


def unquoted(side: Prose) -> Prose:
    """Without what is quoted or in brackets, which a translator may rightly leave in its own language."""
    text = _QUOTED.sub(GAP, side.text)
    return side._replace(text=text, words=words_of(text))


def _other_script(words: list[str], scripts: frozenset[str]) -> str | None:
    """The script of nearly all the words, if it is a strange one. Latin is at home everywhere, in names."""
    letters: Counter[str] = Counter()
    for word in (word for word in words if len(word) > 1):  # Single letters are symbols, as in formulas.
        letters[script_of(word[0])] += len(word) * (2 if is_unspaced(word[0]) else 1)
    del letters["Modifier"]
    strange = Counter(
        {script: n for script, n in letters.items() if script not in scripts and script != "Latin"}
    )
    is_foreign = strange.total() >= max(6, 0.7 * letters.total())
    return strange.most_common(1)[0][0] if is_foreign else None


def untranslated(source: Prose, translation: Prose) -> str | None:
    """Says so if the translation is a copy of the source, or has a long run of its ordinary words."""
    if source.language == translation.language or not source.words:
        return None
    if " ".join(source.words).lower() == " ".join(translation.words).lower():
        return "the text is not translated" if _needs_translating(source, translation) else None
    if len(set(source.words).intersection(translation.words)) < _SHORTEST_RUN:
        return None
    for run in _copied_runs(source, translation):
        ordinary = [word for word in run if word.islower()]
        common = _function_words(ordinary, source.language, translation.language)
        content = set(ordinary) - FUNCTION_WORDS.get(source.language, frozenset())
        if len(ordinary) < _SHORTEST_RUN or not content:
            continue
        if source.language in FUNCTION_WORDS and not common:  # A list of keywords.
            continue
        if (
            len(common) > 1
            or len(common | _foreign_words(ordinary, source.language, translation.language)) > 2
        ):
            return f"'{' '.join(run[:6])}{' …' * (len(run) > 6)}' is not translated"
    return None


def _needs_translating(source: Prose, copy: Prose) -> bool:
    """Whether the source is ordinary words of its language, and not a name, a command or jargon."""
    words, language, target = source.words, source.language, copy.language
    if is_unspaced(words[0][0]):
        scripts = scripts_of(target)
        return bool(scripts) and sum(script_of(letter) not in scripts for letter in "".join(words)) >= 3
    if _is_usage(source):
        return False
    common = _function_words(words, language, target)
    content = [word for word in words if word.lower() not in FUNCTION_WORDS.get(language, ())]
    # Words with capitals may well be a name or keywords: `Bank of America`, `ORDER BY`.
    is_titled = not words[-1].islower() and not any(map(str.islower, content))
    if common and len(words) > 1 and (not is_titled or len(common) > 1):
        return (
            len(common) > 1 or _mostly_known(words, language) or bool(_foreign_words(words, language, target))
        )
    # A translator who writes `Audio-Port` for `Audio port` has chosen to keep the term.
    if words != copy.words or not _mostly_known(words, language):
        return False
    foreign = _foreign_words(content, language, target)
    if not is_titled:
        # German has `Line` and `Count` from names, but a translator would give them their capitals.
        lower = [word for word in content if word.islower() and len(word) > 2]
        strange = bool(lexicon(target)) and sum(word not in lexicon(target) for word in lower) > 1
        return (bool(foreign) or strange) and len(words) > 1 and " " in source.text
    if len(words) > 2 and len(foreign) > 1:
        return not any(map(str.isupper, words)) or len(words) > 3
    is_name = any(not word.istitle() or word in lexicon(language) for word in content)
    return not is_name and len(foreign) == len(content) > 0


def _is_usage(side: Prose) -> bool:
    """Whether it shows how to type a command: `tool add [--all] <file>`."""
    return side.words[0].islower() and f"[{GAP}" in side.text


def _mostly_known(words: list[str], language: str) -> bool:
    """Lexicons have gaps, so one word in three may be unknown."""
    return 3 * sum(not word.isupper() and not is_word_of(word, language) for word in words) <= len(words)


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
