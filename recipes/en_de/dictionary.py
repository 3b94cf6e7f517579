"""The Ding dictionary, and the words of a sentence pair that it shows to translate each other."""

import csv
import functools
import gzip
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import regex
import simplemma

from levt_jax.text.german import adjective_stem
from levt_jax.text.protected import find_protected
from levt_jax.text.spans import Span
from recipes.en_de.paradigms import PARTICLES, Word, lexicon

_WORD = regex.compile(r"(?<![\w'’/.])\p{L}+(?![\w'’/]|\.\w)")
_PARTICLE = regex.compile(rf"(?<= )(?:{'|'.join(PARTICLES)})(?=[,.:;!?]|$| und | oder | \()")
_COMMON = 4
"""An English word with so many translations is one that t5-small will have its own word for."""

_LINKING = ("", "s", "n", "en", "es")
_STRONG_ENDINGS = {"m": "er", "f": "e", "n": "es"}
_FUNCTION_WORD = regex.compile(
    "be|have|do|can|will|would|should|must|may|one|the|this|that|all|some|any|no|not|other|more|most|own|same"
    "|such|very|only|also|just|so|as|in|on|at|to|of|for|with|by|from|up|out|off|it|its|a|an|my|your|his|her"
    "|our|their|each|every|both|either|please|there|here|what|which|who|ein|eine|mein|dein|ihr|unser|euer"
    "|jeder|jedweder|kein|dieser|welcher|alle|sein|haben|werden|können|müssen|sollen|wollen|dürfen|lassen"
    "|mögen|tun"
)


class Link(NamedTuple):
    """A word or phrase of the English, and its translation.

    Attributes:
        role: What the `target` span is of a German word: all of it, a compound's first or last part, or
            several words.
        particle: Where a split verb's particle stands.
    """

    source: Span
    target: Span
    word: Word
    role: Literal["whole", "first", "last", "phrase"] = "whole"
    particle: Span | None = None


class Dictionary:
    """Finds terms in sentence pairs, and offers words to put in their place.

    Attributes:
        translations: For an English dictionary form, the German ones.
        first: For an English dictionary form, the German one that the file lists first.
        english, german: By part of speech, the single words of each language.
    """

    def __init__(self, path: Path) -> None:
        with gzip.open(path, "rt", encoding="utf-8") as stream:
            rows = [row[:3] for row in csv.reader(stream, delimiter="\t", quoting=csv.QUOTE_NONE)]
        rows = [(english, german.removeprefix("sich "), tag) for english, german, tag in rows]
        genders = defaultdict(set)
        for _, german, tag in rows:
            if tag in _STRONG_ENDINGS and german.isalpha() and german[0].isupper():
                genders[german].add(tag)
        plurals = {german for _, german, tag in rows if tag == "pl"}
        # `das Speichern` counts as a form of its verb. `das Verfahren` has a plural, and is a noun.
        self._genders = {
            noun: min(own)
            for noun, own in genders.items()
            if own != {"n"} or noun in plurals or lexicon().get(noun.lower()) != noun.lower()
        }
        self._of_two_genders = {noun for noun, own in genders.items() if len(own) > 1}
        self.translations: dict[str, set[Word]] = defaultdict(set)
        self.first: dict[str, Word] = {}
        english_words, german_words = defaultdict(set), defaultdict(set)
        for english, german, _ in rows:
            if german.isalpha() and english.count(" ") < 3 and (word := self._word(german)):
                key = _english_key(english.removeprefix("to "))
                self.translations[key].add(word)
                self.first.setdefault(key, word)
                if key.isalpha():
                    english_words[word.kind].add(key)
                    german_words[word.kind].add(word)
        self.english = {
            kind: sorted(word for word in words if len(self.translations[word]) >= _COMMON)
            for kind, words in english_words.items()
        }
        self.german = {kind: sorted(words) for kind, words in german_words.items()}
        self._readings = functools.cache(lambda text: list(self._read(text)))

    @staticmethod
    def key(phrase: str) -> str:
        """The dictionary form of English words, under which `translations` lists them."""
        return _english_key(phrase.strip(".,:;!?"))

    def sure_gender(self, word: Word) -> str | None:
        return None if word.lemma in self._of_two_genders else word.gender

    def links(self, english: str, german: str) -> list[list[Link]]:
        """For each term, all its occurrences. Terms may overlap, as `pump housing` and `housing` do."""
        by_word = defaultdict(list)
        for link in self._german_words(german):
            by_word[link.word].append(link)
        by_key, words = defaultdict(list), _words(english)
        for index, first in enumerate(words):
            for last in words[index : index + 3]:
                by_key[_english_key(english[first.start() : last.end()])].append((first.start(), last.end()))
        terms = []
        for key, spans in by_key.items():
            found = [by_word[word] for word in sorted(self.translations.get(key, set()) & by_word.keys())]
            longest = max(found, key=lambda links: len(links[0].word.lemma), default=[])
            one_place = len({tuple(link.target[0] for link in links) for links in found}) == 1
            if (
                not _FUNCTION_WORD.fullmatch(key)
                and key.split()[0] not in ("a", "an", "the")
                and one_place
                and len(longest) == len(spans)
            ):
                terms.append([link._replace(source=span) for link, span in zip(longest, spans, strict=True)])
        single = [links[0] for links in terms if len(links) == 1]
        return terms + [[link] for link in _phrases(single, english, german)]

    def _german_words(self, german: str) -> Iterator[Link]:
        particles = list(_PARTICLE.finditer(german))
        for found in _words(german):
            start, opens = found.start(), not german[: found.start()].strip('„"(')
            may_be_verb = opens or (found[0].endswith(("en", "ern", "eln")) and found[0] not in self._genders)
            spellings = {found[0], found[0].lower()} if may_be_verb else {found[0]}
            if opens and german.startswith(" Sie ", found.end()):
                spellings = {found[0].lower()}
            readings = sorted({reading for text in spellings for reading in self._readings(text)})
            particle = next((one for one in particles if one.start() > start), None)
            for word, (first, last), role in readings:
                in_clause = particle and "," not in german[start : particle.start()]
                if word.kind == "verb" and particle and in_clause and particle[0] + word.lemma in lexicon():
                    split = word._replace(lemma=particle[0] + word.lemma)
                    yield Link((0, 0), found.span(), split, "whole", particle.span())
                else:
                    yield Link((0, 0), (start + first, start + last), word, role)

    def _read(self, text: str) -> Iterator[tuple[Word, Span, Literal["whole", "first", "last"]]]:
        """What a written word may be a form of, and the nouns that it may be made of."""
        if word := self._word(text):
            yield word, (0, len(text)), "whole"
        stem = regex.sub("e[mnrs]?$", "", text)
        if word and word.kind == "verb" and adjective_stem(stem) == stem != text:
            yield Word(stem, "adjective"), (0, len(text)), "whole"
        for cut in range(3, len(text) - 3) if text[0].isupper() else ():
            head = self._word(text[cut:].capitalize())
            starts = [text[:cut].removesuffix(link) for link in _LINKING] + [text[:cut] + "e"]
            opener = next((start for start in starts if start in self._genders), None)
            if head and (opener or text[:cut].lower() + "en" in lexicon()):
                yield head, (cut, len(text)), "last"
                yield head._replace(lemma=text[:cut] + head.lemma.lower()), (0, len(text)), "whole"
                if opener:
                    yield Word(opener, "noun", self._genders[opener]), (0, cut), "first"

    @functools.cache  # noqa: B019 (there is one dictionary)
    def _word(self, text: str) -> Word | None:
        lemma = text if text in self._genders else lexicon().get(text)
        if (
            not lemma
            or len(lemma) < 3
            or _FUNCTION_WORD.fullmatch(lemma)
            or lemma[0].isupper() != text[0].isupper()
        ):
            return None
        if lemma[0].isupper():
            return Word(lemma, "noun", self._genders[lemma]) if lemma in self._genders else None
        stem = lemma.removesuffix("n")
        if stem != lemma and lexicon().get(stem + "nd") and lexicon().get(lemma + "em") != lemma:
            return Word(lemma, "verb")
        return Word(lemma, "adjective") if adjective_stem(lemma) else None


def _words(text: str) -> list[regex.Match]:
    for start, end in (one.span for one in find_protected(text)):
        text = text[:start] + "\0" * (end - start) + text[end:]
    return list(_WORD.finditer(text))


@functools.cache
def _english_key(phrase: str) -> str:
    before, _, last = phrase.lower().rpartition(" ")
    return f"{before} {simplemma.lemmatize(last, 'en').lower()}".strip() if last else ""


def _phrases(links: list[Link], english: str, german: str) -> Iterator[Link]:
    """Neighbours on both sides: two nouns that make a compound, or an adjective before its noun."""
    for left in links:
        for right in links:
            if right.word.kind != "noun" or english[left.source[1] : right.source[0]] != " ":
                continue
            source, target = (left.source[0], right.source[1]), (left.target[0], right.target[1])
            gap = right.target[0] - left.target[1]
            if (left.role, right.role, gap) == ("first", "last", 0):
                compound = german[slice(*left.target)] + right.word.lemma.lower()
                yield Link(source, target, right.word._replace(lemma=compound))
            elif (left.word.kind, right.role, gap) == ("adjective", "whole", 1):
                adjective = f"{adjective_stem(left.word.lemma)}{_STRONG_ENDINGS[right.word.gender or 'n']}"
                yield Link(
                    source, target, right.word._replace(lemma=f"{adjective} {right.word.lemma}"), "phrase"
                )
