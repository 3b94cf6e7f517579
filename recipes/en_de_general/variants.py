"""New English sentences made from old ones. A teacher translates any text, and free prose is scarce.

They need not be true, only varied: a student that sees few sentences many times learns those by heart.
"""

import collections
import itertools
import random
from collections.abc import Iterator, Sequence

_SHORTEST_WORD, _REPLACED, _SPLICED, _MOST_WORDS = 5, 0.25, 0.7, 42

Words = list[str]


def variants(sentences: Sequence[str], source: random.Random) -> Iterator[str]:
    """One for each sentence in turn, without end.

    Most go on as another sentence does after two words that both have. Then some long words give way to
    others that have followed the same word and end alike, a rare one as often as a common one.
    """
    texts = [sentence.split() for sentence in sentences]
    places: dict[tuple[str, str], list[tuple[Words, int]]] = collections.defaultdict(list)
    seen: dict[tuple, dict[str, None]] = collections.defaultdict(dict)
    for words in texts:
        for index, pair in enumerate(itertools.pairwise(words)):
            places[pair].append((words, index))
            seen[_role(*pair)][pair[1]] = None
    alike = {role: list(words) for role, words in seen.items()}

    def spliced(words: Words) -> Words:
        cuts = [index for index in range(2, len(words) - 3) if places[words[index], words[index + 1]][1:2]]
        if not cuts:
            return words
        cut = source.choice(cuts)
        other, start = source.choice(places[words[cut], words[cut + 1]])
        joined = words[:cut] + other[start:]
        return joined if len(joined) <= _MOST_WORDS else words

    def replaced(before: str, word: str) -> str:
        chosen = len(word) >= _SHORTEST_WORD and source.random() < _REPLACED
        return source.choice(alike[_role(before, word)]) if chosen else word

    for words in itertools.cycle(texts):
        words = spliced(words) if source.random() < _SPLICED else words
        yield " ".join([words[0], *itertools.starmap(replaced, itertools.pairwise(words))])


def _role(before: str, word: str) -> tuple:
    """Words with one role are mostly of one part of speech and one inflection, with the same punctuation."""
    ending = next((one for one in ("s", "ed", "ing", "ly", "al") if word.rstrip(".,").endswith(one)), "")
    return before, ending, word[0].isupper(), "".join(mark for mark in word if not mark.isalpha())
