"""Telling a list that was copied from a dictionary from one whose words were chosen.

`en-de` writes whatever it is given, so `date = Dattel` spoils a line without any struggle that could be seen.
One unusual translation is just what a glossary is for. If most common words have one, nobody has chosen them.
"""

import functools
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from levt_jax.glossary.senses import Senses
from levt_jax.text.german_lexicon import lemma

_TABLE = Path(__file__).parent.parent / "pretrained" / "german" / "usual.json"

_LEAST_UNUSUAL, _LEAST_SHARE = 20, 0.5
"""Of a glossary's entries for common words, so many must be unusual before any is doubted."""


def doubted_targets(glossaries: Iterable[Senses]) -> set[tuple[str, str]]:
    """Sources and targets that may have another sense than the text's. Each glossary is judged by itself."""
    doubted: set[tuple[str, str]] = set()
    for glossary in glossaries:
        if doubted:  # An entry that a later glossary repeats is confirmed.
            doubted -= {pair for pair, _ in _for_common_words(glossary)}
        if len(glossary.keys) >= _LEAST_UNUSUAL:
            entries = dict(_for_common_words(glossary))
            unusual = {pair for pair, usual in entries.items() if not _is_among(pair[1], usual)}
            if len(unusual) >= max(_LEAST_UNUSUAL, _LEAST_SHARE * len(entries)):
                doubted |= unusual
    return doubted


def _for_common_words(glossary: Senses) -> Iterator[tuple[tuple[str, str], tuple[str, ...]]]:
    """Each such source and target, with the source's usual translations."""
    for word, usual in _usual().items():
        senses = (sense for sense in glossary.under(word) if not sense.is_exact)
        yield from (((sense.entry.source, target), usual) for sense in senses for target in sense.parts)


def _is_among(target: str, usual: tuple[str, ...]) -> bool:
    """In any of its words, in any form: `neue Fenster` is a usual translation of `window`."""
    return any((lemma(word) or word).lower() in usual or word.lower() in usual for word in target.split())


@functools.cache
def _usual() -> dict[str, tuple[str, ...]]:
    """For common English words, their translations in the training text of `en-de`, in lower case."""
    return {word: tuple(german.lower().split()) for word, german in json.loads(_TABLE.read_bytes()).items()}
