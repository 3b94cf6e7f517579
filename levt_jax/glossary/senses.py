"""What a glossary's owner meant by an entry: its part of speech, and whether it is a name."""

# ruff: noqa: SIM905

import functools
import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from levt_jax.glossary.english import ADJECTIVE, ANY_PART, NOUN, VERB, PartsOfSpeech
from levt_jax.glossary.entries import Entries, Entry, EntryRow, PartOfSpeech
from levt_jax.glossary.pairs import Pair
from levt_jax.glossary.spelling import fold, is_case_sensitive, normalise
from levt_jax.text.german import adjective_stem
from levt_jax.text.german_lexicon import lemma

_STATED: dict[PartOfSpeech, PartsOfSpeech] = {
    "noun": NOUN,
    "name": NOUN,
    "verb": VERB,
    "adjective": ADJECTIVE,
    "adverb": ADJECTIVE,
}
_LABELS: dict[str, PartOfSpeech] = {
    **dict.fromkeys(("v", "vb", "vt", "vi", "verb", "to"), "verb"),
    **dict.fromkeys(("n", "noun"), "noun"),
    **dict.fromkeys(("adj", "adjective"), "adjective"),
    **dict.fromkeys(("adv", "adverb"), "adverb"),
}
_LABELLED = re.compile(rf"(.*\S) [(\[{{]({'|'.join(_LABELS)})\.?[)\]}}]", re.IGNORECASE)
_TO_AS_PREPOSITION = re.compile(r"to (?:(?:the|an?|my|your|no|some|\w+'s)\b|(?:date|scale|hand|order|do)$)")

_NAMES_LIKE_WORDS = {
    "May": "Mai",
    "March": "März",
    "August": "August",
    "Turkey": "Türkei",
    "China": "China",
    "Polish": "polnisch",
    "Chad": "Tschad",
    "Nice": "Nizza",
    "Cologne": "Köln",
}
"""English names that are translated and are common words too, with the German that shows the name is meant.

Other translated names, such as `Germany`, may match in any case, since no common word is spelt like them.
"""

_NOUNS_LIKE_VERBS = frozenset(
    """Schaden Wagen Laden Kosten Rahmen Graben Haken Bogen Tropfen Streifen Reifen Nutzen Knoten Regen Braten
    Posten Zapfen Bolzen Rücken Flicken Stopfen Pfropfen Zeichen Unternehmen Verfahren Rennen""".split()
)

_ROWS_THAT_SHOW_A_HABIT = 200
_INFINITIVE_ENDINGS = ("en", "eln", "ern", "tun", "sein")
_GERMAN_NOUN_PHRASE = re.compile(
    r"(?:(?!(?:ohne|unter|über|gegen|außer|neben|zwischen|wegen|hinter) )[a-zäöüß-]+e[mnrs]? )*[A-ZÄÖÜ]"
)


class Sense(NamedTuple):
    """An entry as it is matched.

    Attributes:
        parts: For each target, the parts of speech that it may be.
        is_name: Only words with its capitals match.
        is_exact: Its target is never inflected, and its source only by a plural -s.
    """

    entry: Entry
    parts: dict[str, PartsOfSpeech]
    is_name: bool
    is_exact: bool

    @property
    def spelling(self) -> str:
        return self.entry.spelling


class Senses:
    """The senses of one glossary's entries.

    Args:
        pair: Its languages, as codes without a region.
        labels: Whether `to replace` and `replace (v)` are read as the verb `replace`.

    Attributes:
        keys: Sorted, and among them the key of each sense.
    """

    def __init__(self, entries: Entries, pair: Pair, *, labels: bool) -> None:
        self._entries, self._english, self._german = entries, pair.source == "en", pair.target == "de"
        self._labelled: dict[str, list[str]] = defaultdict(list)
        for key in entries.keys if labels else ():
            if key[-1:] in ")]}" and (label := _LABELLED.fullmatch(key)):
                self._labelled[label[1].removeprefix("to ")].append(key)
            elif self._english and key.startswith("to "):
                self._labelled[key.removeprefix("to ")].append(key)
        self.keys = tuple(sorted([*entries.keys, *self._labelled])) if self._labelled else entries.keys

    def under(self, key: str) -> list[Sense]:
        """Those whose sources fold to this key, once their labels are taken off."""
        rows: dict[str, list[EntryRow]] = defaultdict(list)
        for written in dict.fromkeys([key, *self._labelled.get(key, ())]):
            for row in (row for entry in self._entries.under(written) for row in entry.rows):
                bare = self._unlabelled(row) if self._labelled else row
                if fold(spelling := normalise(bare[1])) == key:
                    rows[spelling].append(bare)
        return [self._sense(Entry(spelling, alike)) for spelling, alike in rows.items()]

    def _unlabelled(self, row: EntryRow) -> EntryRow:
        """The row with its source's label moved into its grammar."""
        line, source, targets, forbidden = row[:4]
        gender, part = row[4] if len(row) == 5 else (None, None)
        source, target = " ".join(source.split()), (targets or forbidden)[0]
        # In `speed (v)` with `Geschwindigkeit (v)`, the brackets are part of the term.
        if (label := _LABELLED.fullmatch(source)) and target[-1] not in ")]}":
            source, part = label[1], _LABELS[fold(label[2])]
        if self._english and source[:3].lower() == "to " and self._is_verb(source, target, part):
            source, part = source[3:], "verb"
        return line, source, targets, forbidden, (gender, part)

    def _is_verb(self, source: str, target: str, stated: PartOfSpeech | None) -> bool:
        """Whether a source that starts with `to` is an infinitive, as `to date` with `bisher` is not."""
        if stated:
            return stated == "verb"
        if self._german and not target.endswith(_INFINITIVE_ENDINGS):
            return False
        is_idiom = _TO_AS_PREPOSITION.match(source.lower())
        return not is_idiom or (self._german and _is_infinitive(target.lower()))

    def _sense(self, entry: Entry) -> Sense:
        is_name = self._is_name(entry)
        parts: dict[str, PartsOfSpeech] = defaultdict(frozenset)
        for target, stated in _targets(entry):
            parts[target] |= NOUN if is_name else _STATED[stated] if stated else self._parts(entry, target)
        is_exact = is_name or (bool(parts) and all(self._is_fixed(entry, *one) for one in parts.items()))
        return Sense(entry, dict(parts), is_name, is_exact)

    def _parts(self, entry: Entry, target: str) -> PartsOfSpeech:
        """What a German target's spelling shows."""
        if not self._german:
            return ANY_PART
        last = target.split()[-1]
        if last[0].islower() and _is_infinitive(last):
            return ANY_PART if " zu " in target else VERB | _as_adjective(last)
        if not _GERMAN_NOUN_PHRASE.match(target):
            return (target == last and _as_adjective(last)) or ANY_PART
        # People also write `Speichern` for the verb, as on a button, and `Rot` if they write `Red`.
        is_plural = entry.spelling.endswith("s") and not entry.spelling.endswith("ss")
        may_be_verb = not is_plural and last not in _NOUNS_LIKE_VERBS and _is_infinitive(last.lower())
        parts = NOUN | VERB if may_be_verb else NOUN
        return parts if entry.spelling[0].islower() else parts | _as_adjective(last.lower())

    def _is_name(self, entry: Entry) -> bool:
        if entry.part_of_speech == "name":
            return True
        if entry.spelling.islower() or not entry.targets:
            return False
        target = entry.targets[0]
        if self._english and (german := _NAMES_LIKE_WORDS.get(entry.spelling)):
            return not self._german or german.lower() in target.lower()
        if normalise(target) != entry.spelling or entry.spelling == entry.spelling.lower():
            return False
        # Where everything has a capital, only German shows that `Filter` is a word and `Apple` is not.
        return not (self._german and self._capitalises_everything and all(map(_is_common, target.split())))

    def _is_fixed(self, entry: Entry, target: str, parts: PartsOfSpeech) -> bool:
        """Whether the target ends in an acronym or a code, or repeats its source and is no German word."""
        last = re.split("[ -]", target)[-1]
        if is_case_sensitive(last) or any(map(str.isdigit, last)):
            return True
        is_word = self._german and (parts == ADJECTIVE or not target.islower())
        return normalise(target) == entry.spelling and not is_word

    @functools.cached_property
    def _capitalises_everything(self) -> bool:
        """Whether the glossary is typed in Title Case. One that holds only names is not."""
        entries = list(itertools.islice(self._entries, _ROWS_THAT_SHOW_A_HABIT))
        words = [
            entry.spelling
            for entry in entries
            if entry.source not in (*entry.targets, *_NAMES_LIKE_WORDS)
            and not is_case_sensitive(entry.spelling)
        ]
        return sum(word[0].isupper() for word in words) > 0.8 * len(words)


def _targets(entry: Entry) -> Iterator[tuple[str, PartOfSpeech | None]]:
    """Each with the part of speech that its row states."""
    for row in entry.rows:
        yield from ((target, row[4][1] if len(row) == 5 else None) for target in row[2])


def _is_infinitive(word: str) -> bool:
    """The lexicon has a verb's other forms under it, unlike those of `oben` or `offen`."""
    stem = word.removesuffix("n").removesuffix("e")
    forms = (stem + "t", stem + "et", stem + "st", word + "d")
    return word.endswith(_INFINITIVE_ENDINGS) and any(lemma(form) == word for form in forms)


def _as_adjective(word: str) -> PartsOfSpeech:
    """`ADJECTIVE` if it can be one, or else nothing."""
    return ADJECTIVE if word.islower() and adjective_stem(word) else frozenset()


def _is_common(word: str) -> bool:
    """Whether German has it as a noun with other forms, or as an adjective."""
    if is_case_sensitive(word):
        return False
    has_forms = any(lemma(word + ending) == word for ending in ("e", "n", "en", "s"))
    return has_forms or bool(_as_adjective(word.lower()))
