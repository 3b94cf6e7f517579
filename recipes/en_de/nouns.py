"""The tables of `levt_jax.text.german_nouns`, counted in the training text."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import regex

from levt_jax.text.german_nouns import SHORTEST_COMPOUND, TAKES_S
from recipes.en_de.paradigms import lexicon

_GENDERS = {
    **dict.fromkeys(("einen", "keinen", "Der", "Dieser", "jeden"), "m"),
    **dict.fromkeys(("eine", "Eine", "einer", "zur"), "f"),
    **dict.fromkeys(("das", "Das", "Dieses", "ins"), "n"),
}
"""Before a singular noun, each of these leaves little doubt."""

_PHRASE = regex.compile(rf"\b({'|'.join(_GENDERS)}) (?:\p{{Ll}}{{3,}}e[nr]? )?(\p{{Lu}}\p{{Ll}}+)\b(?!-)")
_AGREEMENT = 0.85
_NOUN = regex.compile(r"\b\p{Lu}\p{Ll}{7,}\b")
_LINKS = ("n", "", "s", "en", "es", "er")


def write_table(table: dict[str, str], path: Path) -> None:
    values = dict.fromkeys(sorted(table.values()))
    lists = {value: " ".join(noun for noun in table if table[noun] == value) for value in values}
    path.write_text(json.dumps(lists, ensure_ascii=False, indent=0) + "\n", "utf-8")


def openers(texts: Iterable[str], nouns: set[str]) -> dict[str, str]:
    """The linking letters of nouns that have some in most of their compounds. `-` stands for a lost -e."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for word in sorted({word for text in texts for word in _NOUN.findall(text)}):
        for first in (word[:cut] for cut in range(4, len(word) - 3) if word[cut:].capitalize() in nouns):
            readings = [(first.removesuffix(link), link) for link in _LINKS if first.endswith(link)]
            for noun, link in [one for one in (*readings, (first + "e", "-")) if one[0] in nouns][:1]:
                counts[noun][link] += 1
    best = {noun: (*own.most_common(1)[0], own.total()) for noun, own in sorted(counts.items())}
    return {
        noun: link
        for noun, (link, count, total) in best.items()
        if link and count > max(2, total / 2) and not noun.endswith(TAKES_S)
    }


def genders(texts: Iterable[str]) -> dict[str, str]:
    """From the articles before them. A compound is left out if its last part has the same gender."""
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
