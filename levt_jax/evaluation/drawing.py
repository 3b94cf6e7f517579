"""Test terms for a test set that has none: from a dictionary, or from the references themselves."""

import random
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from pathlib import Path

import regex

from levt_jax.errors import LevtError
from levt_jax.evaluation.examples import MAX_TERMS, Example
from levt_jax.evaluation.sentences import stream_requests
from levt_jax.evaluation.term_usage import find_terms
from levt_jax.glossary import Glossary
from levt_jax.glossary.pairs import Pair
from levt_jax.glossary.reading import read_file
from levt_jax.requests import Constraint
from levt_jax.text.words import UNSPACED, is_whole

SAMPLED_SHARE = 0.1
COMMON_WORDS = 500

_LETTERS = rf"[[\p{{L}}\p{{N}}\p{{M}}_]--[{UNSPACED}]]"
# `T-Shirt`, `geht's` and `3,5` are drawn whole. In scripts without spaces, each character is a word.
_WORD = regex.compile(rf"(?V1){_LETTERS}+(?:[-'’.,]{_LETTERS}+)*|\p{{L}}\p{{M}}*")


def read_dictionary(path: Path, languages: Pair) -> tuple[list[tuple[str, str]], list[str]]:
    """The source and target pairs of a glossary in any format, and warnings about the file."""
    contents = read_file(path)
    pairs = [(entry.source, target) for entry in contents.entries(languages) for target in entry.targets]
    return pairs, list(contents.warnings_for(languages))


def commonest_words(path: Path, count: int = COMMON_WORDS) -> set[str]:
    """Of a text of any length, in lower case. Of equally common words, the earlier wins."""
    counts: Counter[str] = Counter()
    for number, request in enumerate(stream_requests(path), 1):
        if request.error:
            raise LevtError(f"{path}, line {number}: {request.error}.")
        counts.update(_WORD.findall(request.text.lower()))
    if not counts:
        raise LevtError(f"{path} holds no words. Give the source side of a training corpus.")
    return {word for word, _ in counts.most_common(count)}


def with_dictionary_terms(
    examples: Iterable[Example], pairs: Sequence[tuple[str, str]], common: Container[str], seed: int = 0
) -> list[Example]:
    """As in the paper: a tenth of the pairs, less the common source words, kept where both sides occur."""
    sample = random.Random(seed).sample(pairs, round(SAMPLED_SHARE * len(pairs)))
    glossary = Glossary(pair for pair in sample if pair[0].lower() not in common)
    return [example.with_terms(_attested(example, glossary)) for example in examples]


def with_reference_words(examples: Iterable[Example], count: int, seed: int = 0) -> list[Example]:
    """`count` random words of each reference, or all that it has, in its order."""
    chance = random.Random(seed)
    return [example.with_terms(_drawn_words(example, count, chance)) for example in examples]


def _attested(example: Example, glossary: Glossary) -> tuple[Constraint, ...]:
    matches = glossary.find(example.source, lemmas=False)[:MAX_TERMS]
    places = find_terms(
        example.reference, [match.constraint for match in matches if match.constraint], "exact"
    )
    return tuple(
        Constraint(source=example.source[slice(*match.span)], target=example.reference[slice(*span)])
        for match, span in zip(matches, places, strict=True)
        if span
    )


def _drawn_words(example: Example, count: int, chance: random.Random) -> tuple[Constraint, ...]:
    if not example.source.strip():
        return ()
    words = [word[0] for word in _WORD.finditer(example.reference) if is_whole(word.string, word.span())]
    chosen = chance.sample(range(len(words)), min(count, len(words)))
    return tuple(Constraint(target=words[index]) for index in sorted(chosen))
