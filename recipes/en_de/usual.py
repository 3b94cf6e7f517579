"""The table of `levt_jax.glossary.unusual`: how common English words are translated in the training text."""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from recipes.en_de.corpus import Pair
from recipes.en_de.dictionary import Dictionary

_PAIRS, _LONGEST = 150_000, 200
_COMMON, _RARE_SHARE = 25, 0.02
"""A word is listed if it was linked so often. Of its translations, the rare ones are left out."""


def write_table(pairs: Iterable[Pair], dictionary: Dictionary, path: Path) -> None:
    sentences = [pair for pair in dict.fromkeys(pairs) if len(pair[0]) < _LONGEST]
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for english, german in random.Random(0).sample(sentences, _PAIRS):
        for link, *_ in dictionary.links(english, german):
            counts[dictionary.key(english[slice(*link.source)])][link.word.lemma] += 1
    table = {
        word: " ".join(sorted(one for one, count in own.items() if count >= _RARE_SHARE * own.total()))
        for word, own in sorted(counts.items())
        if word.isalpha() and own.total() >= _COMMON
    }
    path.write_text(json.dumps(table, ensure_ascii=False, indent=0) + "\n", "utf-8")
