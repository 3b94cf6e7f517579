"""CC-CEDICT for classical verse: each word's senses begin with those that translators of poems have used.

The dictionary itself is of today's Chinese, so it offers `cigarette` for a poem's mist and `loose` for its
pines. The senses are counted by IBM Model 1 (Brown et al. 1993), with the dictionary as its prior.
"""

import collections
import functools
import gzip
from collections.abc import Iterable
from pathlib import Path

from levt_jax.poetry.key_words.dictionary import find_dictionary
from levt_jax.poetry.key_words.source_lines import GLOSSED, SourceReader
from levt_jax.poetry.sounds.lexicon import lexicon
from levt_jax.poetry.sounds.pronunciation import WORD

_ROUNDS, _PROMOTED = 5, 2
_PRIOR_COUNT = 2
"""The dictionary weighs as much as so many translations of a word."""
_DISCOUNT = 0.9
"""It is taken from every count, so that one translator's whim makes no sense of a word."""
_UNLISTED = 0.004
"""The count with which a sense starts that the dictionary lacks."""
_LEAST_COUNT, _LEAST_SHARE = 1.5, 0.04
"""Of a word's translations, those that such a sense needs."""
_NO_WORD = ""
"""It accounts for the English that no Chinese word does."""
_ADDED = frozenset({"a", "an", "and", "be", "of", "the", "to"})
"""English needs these everywhere, so they are no word's sense."""


def write_dictionary(cedict: Path, pairs: Iterable[tuple[str, str]], output: Path) -> None:
    """`pairs` are lines of Chinese and their English. Names and idioms stay as they are."""
    dictionary = find_dictionary(cedict, "zh", "en")
    assert dictionary is not None
    reader = SourceReader(GLOSSED, dictionary)

    @functools.cache
    def prior(word: str) -> dict[str, float]:
        """Early and short translations weigh most."""
        weights: dict[str, float] = collections.defaultdict(float)
        for place, phrase in enumerate(entry.translations if (entry := dictionary(word)) else (), 2):
            for lemma in (lemmas := _lemmas(phrase)):
                weights[lemma] += 1 / (place * len(lemmas) ** 2)
        return {lemma: weight / sum(weights.values()) for lemma, weight in weights.items()}

    def support(word: str, lemma: str) -> float:
        return max(0, counts[word][lemma] - _DISCOUNT) + _PRIOR_COUNT * prior(word).get(lemma, 0)

    texts = [([_NO_WORD, *(one.lemma for one in reader.read(zh).words)], _lemmas(en)) for zh, en in pairs]
    counts: dict[str, collections.Counter] = collections.defaultdict(collections.Counter)
    for _ in range(_ROUNDS):
        totals = collections.Counter({word: own.total() for word, own in counts.items()})
        expected: dict[str, collections.Counter] = collections.defaultdict(collections.Counter)
        for words, lemmas in texts:
            for lemma in lemmas:
                chances = [(support(one, lemma) + _UNLISTED) / (totals[one] + _PRIOR_COUNT) for one in words]
                for word, chance in zip(words, chances, strict=True):
                    expected[word][lemma] += chance / sum(chances)
        counts = expected

    def is_sense(word: str, lemma: str) -> bool:
        if lemma in prior(word):
            return counts[word][lemma] > _DISCOUNT
        least = max(_LEAST_COUNT, _LEAST_SHARE * counts[word].total())
        return counts[word][lemma] > least and lemma not in lexicon("en").function_words

    def reordered(line: str) -> str:
        head, _, _ = line.partition(" /")
        word = "" if line.startswith("#") else head.split()[1]
        if word not in counts or not (entry := dictionary(word)) or entry.allusive:
            return line
        used = [lemma for lemma in counts[word] if is_sense(word, lemma)]
        best = sorted(used, key=lambda lemma: -support(word, lemma))[:_PROMOTED]
        return f"{head} /{'/'.join(dict.fromkeys([*best, *entry.translations]))}/"

    lines = gzip.decompress(cedict.read_bytes()).decode().splitlines()
    output.write_text("\n".join(map(reordered, lines)) + "\n", encoding="utf-8")


def _lemmas(english: str) -> list[str]:
    lemmas = map(lexicon("en").lemma, WORD.findall(english))
    return [lemma for lemma in lemmas if lemma not in _ADDED]
