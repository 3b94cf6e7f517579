"""The gender of a German noun, for a term whose glossary gives none. A model often guesses it wrongly."""

import functools
import json
from pathlib import Path

from levt_jax.text.german_lexicon import lemma
from levt_jax.text.source_format import Gender

_TABLE = Path(__file__).parent.parent / "pretrained" / "german" / "genders.json"
SHORTEST_COMPOUND = 9
_SHORTEST_PART = 3


def gender_of(term: str) -> Gender | None:
    """A compound has that of its last part: `Merkzettel` is masculine, as `Zettel` is. None if in doubt."""
    noun = term.rpartition("-")[2]
    if " " in term or not noun.istitle():
        return None
    cuts = range(_SHORTEST_PART, len(noun) - _SHORTEST_PART + 1)
    # Many words end as `Rad` or `Art` does, so such a short part must follow a word: `Laufrad`, not `Konrad`.
    heads = (noun[cut:].capitalize() for cut in cuts if cut < cuts[-1] or lemma(noun[:cut]))
    for head in (noun, *heads):
        if head in _genders():
            return _genders()[head]
        if len(head) < SHORTEST_COMPOUND and lemma(head) == head:
            # `Pflicht` only seems to end in `Licht`, since `Pf` is no word.
            parts = (head[cut:].capitalize() for cut in range(4, len(head) - 2) if lemma(head[:cut]))
            return next(filter(None, map(_genders().get, parts)), None)
    return None


@functools.cache
def _genders() -> dict[str, Gender]:
    return {
        noun: gender for gender, nouns in json.loads(_TABLE.read_bytes()).items() for noun in nouns.split()
    }
