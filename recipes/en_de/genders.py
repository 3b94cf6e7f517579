"""The genders of German nouns, counted from the articles before them in the training text."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import regex

from levt_jax.text.german_gender import SHORTEST_COMPOUND
from recipes.en_de.paradigms import lexicon

_GENDERS = {
    **dict.fromkeys(("einen", "keinen", "Der", "Dieser", "jeden"), "m"),
    **dict.fromkeys(("eine", "Eine", "einer", "zur"), "f"),
    **dict.fromkeys(("das", "Das", "Dieses", "ins"), "n"),
}
"""Before a singular noun, each of these leaves little doubt."""

_PHRASE = regex.compile(rf"\b({'|'.join(_GENDERS)}) (?:\p{{Ll}}{{3,}}e[nr]? )?(\p{{Lu}}\p{{Ll}}+)\b(?!-)")
_AGREEMENT = 0.85


def genders(texts: Iterable[str]) -> dict[str, str]:
    """A compound is left out if its last part has the same gender."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for text in texts:
        for article, noun in _PHRASE.findall(text):
            if lexicon().get(noun) == noun:
                counts[noun][_GENDERS[article]] += 1
    best = {noun: (*own.most_common(1)[0], own.total()) for noun, own in sorted(counts.items())}
    sure = {noun: gender for noun, (gender, count, total) in best.items() if count >= _AGREEMENT * total}

    def follows(noun: str) -> bool:
        heads = (noun[cut:].capitalize() for cut in range(3, len(noun) - 3))
        return next((sure[head] for head in heads if head in sure), None) == sure[noun]

    return {
        noun: gender for noun, gender in sure.items() if len(noun) < SHORTEST_COMPOUND or not follows(noun)
    }
