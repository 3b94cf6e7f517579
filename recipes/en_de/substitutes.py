"""Other words for the terms of a sentence pair, in the forms that keep the German grammatical."""

import random
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import regex
import simplemma

from levt_jax.text.german_nouns import opening_form
from levt_jax.text.spans import Span
from recipes.en_de.dictionary import Dictionary, Link
from recipes.en_de.paradigms import FINITE, Word, in_place_of, lexicon, paradigm, particle_of

Edits = list[tuple[Span, str]]

_TRIES = 8
_ONSETS = (*"bdfghklmnprstvwz", "br", "tr", "kl", "st", "sch", "pl", "gr", "fl", "qu", "x", "j", "ch")
_VOWELS = (*"aaeeiioouyäöü", "ei", "au")
_CODAS = ("", "", "", *"lmnrstkx", "nt", "rk", "ld")
_VERB_COMES_LAST = regex.compile(
    r"[,.:;!?…“)]|$| (?:und|oder|werden|wird|wurden?|worden|ist|sind"
    r"|ha[bt]\w*|k[aöo]nn\w*|soll\w*|m[uü]ss\w*|möchte\w*)\b"
)
_REST_OF_CLAUSE = regex.compile(r"(?:(?! und | oder | zu )[^,.:;!?(])*(?=[,.!?](?: |$))")
_DETERMINERS = {
    "m": {"die": "den", "das": "der", "der": "dem", "eine": "einen", "einer": "einem", "zur": "zum"},
    "f": dict.fromkeys(("der", "den", "das"), "die")
    | {"dem": "der", "des": "der", "ein": "eine", "einen": "eine", "einem": "einer", "eines": "einer"}
    | {"zum": "zur", "im": "in der", "vom": "von der"},
    "n": {
        "die": "das",
        "der": "das",
        "den": "das",
        "eine": "ein",
        "einen": "ein",
        "einer": "einem",
        "zur": "zum",
    },
}
"""For a noun of each gender, what is likely to stand where one of another gender had this article."""
_ENDINGS = {
    "m": {"e": "er", "es": "er"},
    "f": {"er": "e", "es": "e", "en": "e"},
    "n": {"e": "es", "er": "es", "en": "es"},
}
_BEFORE_NOUN = regex.compile(r"(?:\b(?P<article>\p{L}+) )?\b(?P<last>\p{L}+) $")


class Substitute(NamedTuple):
    word: Word
    edits: Edits


class Substitutes:
    def __init__(self, dictionary: Dictionary, source: random.Random) -> None:
        self._dictionary, self._random = dictionary, source
        self._pools: dict[tuple[str, str | None], list[Word]] = defaultdict(list)
        for word in (word for words in dictionary.german.values() for word in words):
            if len(word.lemma) < 18 and dictionary.sure_gender(word) == word.gender:
                self._pools[word.kind, word.gender].append(word)

    def german(
        self, links: list[Link], text: str, source: str, any_gender: bool = False
    ) -> Substitute | None:
        """A synonym, any other word or an invented one, in place of each of a term's occurrences."""
        old = links[0].word
        if links[0].role == "phrase" or self._dictionary.sure_gender(old) != old.gender:
            return None
        key = simplemma.lemmatize(source.lower(), "en")
        synonyms = [
            word
            for word in sorted(self._dictionary.translations.get(key, ()))
            if word.kind == old.kind and word != old and (any_gender or word.gender == old.gender)
        ]
        draw = self._random.random()
        for attempt in range(_TRIES):
            gender = self._random.choice("mfn") if any_gender and old.gender else old.gender
            if synonyms and draw < 0.45 and attempt < _TRIES // 2:
                new = self._random.choice(synonyms)
            elif old.gender and draw > 0.88:
                new = Word(self._invented(), "noun", gender)
            else:
                new = self._random.choice(self._pools[old.kind, gender])
            edits = [list(self._edits(link, text, new, source.lower())) for link in links]
            if all(edits):
                return Substitute(new, [edit for own in edits for edit in own])
        return None

    def english(self, sources: list[str], kind: str) -> list[str]:
        """Any other English word, with each occurrence's ending and capital."""
        new = self._random.choice(self._dictionary.english[kind])

        def like(old: str) -> str:
            inflected = simplemma.lemmatize(old.lower(), "en") != old.lower()
            ending = next((end for end in ("ing", "ed", "s") if inflected and old.endswith(end)), "")
            return _cased((new if ending in ("", "s") else new.removesuffix("e")) + ending, old)

        return [like(source) for source in sources]

    def brand(self) -> str:
        """Ordinary English words as a product's name, which stays English."""
        words = self._random.sample(self._dictionary.english["noun"], self._random.choice((1, 2, 2, 3)))
        return " ".join(word.capitalize() for word in words)

    def name(self, old: str) -> str:
        if old.isdecimal():
            return str(self._random.randrange(max(2, 10 ** (len(old) - 1)), 10 ** len(old)))
        return self._invented().upper()[: len(old)] if old.isupper() else self._invented()

    def is_real(self, word: Word) -> bool:
        return word.lemma in lexicon() or len(word.lemma) > 12

    def is_common(self, word: str) -> bool:
        """Whether a word that both sides have, such as `Status`, is no name."""
        return bool(self._dictionary.translations.get(word.lower())) and word not in ("Tom", "Mary", "Boston")

    def _invented(self) -> str:
        parts = (_ONSETS, _VOWELS, _CODAS) * self._random.choice((2, 2, 3))
        return "".join(map(self._random.choice, parts)).capitalize()

    def _edits(self, link: Link, text: str, new: Word, english: str) -> Iterator[tuple[Span, str]]:
        """None if `new` has no form for that place."""
        written = text[slice(*link.target)]
        if link.role == "first":
            yield link.target, opening_form(new.lemma)
            return
        old_particle = text[slice(*link.particle)] if link.particle else ""
        form = in_place_of(link.word, old_particle + written, new, english)
        if (
            form is None
            and new.kind == "noun"
            and not self.is_real(new)
            and written.lower() == link.word.lemma.lower()
        ):
            form = new.lemma
        if form is None:
            return
        particle = particle_of(new.lemma) if new.kind == "verb" else ""
        finite = any(paradigm(link.word).get(role) == written.lower() for role in FINITE)
        if written[0].isupper() and written.lower() == link.word.lemma:
            finite = text.startswith(" Sie", link.target[1])  # Otherwise it is used as a noun.
        after_zu = text[: link.target[0]].endswith(" zu ")
        if link.particle:
            yield link.target, _cased(form.removeprefix(particle), written)
            yield (link.particle[0] - 1, link.particle[1]), f" {particle}" if particle else ""
        elif after_zu and new.kind == "verb":
            yield (link.target[0] - 3, link.target[1]), paradigm(new)["zu"] if particle else f"zu {form}"
        elif new.kind == "verb" and not particle and written == paradigm(link.word)["zu"] != link.word.lemma:
            yield link.target, f"zu {form}"
        elif not particle or not finite or _VERB_COMES_LAST.match(text, link.target[1]):
            yield link.target, form.lower() if link.role == "last" else _cased(form, written)
        elif rest := _REST_OF_CLAUSE.match(text, link.target[1]):
            yield link.target, _cased(form.removeprefix(particle), written)
            yield (rest.end(), rest.end()), f" {particle}"


def out_of_agreement(links: list[Link], text: str, new: Word) -> Edits:
    """Makes the article and the adjective before a noun roughly fit `new` instead. It serves for a draft."""
    edits: Edits = []
    for link in links:
        written = text[slice(*link.target)].lower()
        singular = written in (link.word.lemma.lower(), paradigm(link.word).get("genitive", "").lower())
        if not new.gender or new.gender == link.word.gender or link.role == "first" or not singular:
            continue
        before = _BEFORE_NOUN.search(regex.sub(r"\p{L}*$", "", text[: link.target[0]]))
        for group in ("last", "article") if before else ():
            word = before[group] or ""
            stem, ending = regex.fullmatch("(.*?)(e[nrs]?)?", word).groups()
            if article := _DETERMINERS[new.gender].get(word.lower()):
                edits.append((before.span(group), _cased(article, word)))
                break
            is_weak = group == "last" and (before["article"] or "").lower().startswith("d")
            if (
                len(stem) > 3
                and stem.lower() + "em" in lexicon()
                and ending in _ENDINGS[new.gender]
                and not is_weak
            ):
                edits.append((before.span(group), stem + _ENDINGS[new.gender][ending]))
    return edits


def _cased(word: str, like: str) -> str:
    return word[0].upper() + word[1:] if like[0].isupper() else word
