"""The words that agree with a German noun, and their forms for any case and gender.

Wählen Sie  in  dem  neu  angelegten  Ordner  ,  der  ...
            |   |         |                      the relative pronoun
            |   |         an adjective
            |   the determiner
            the preposition, which limits the case
"""

# ruff: noqa: SIM905

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import regex

from levt_jax.text.german import declined_stem
from levt_jax.text.german_lexicon import lemma
from levt_jax.text.german_verbs import conjugation
from levt_jax.text.source_format import Gender
from levt_jax.text.spans import Span

Case = Literal["nominative", "accusative", "dative", "genitive"]
CASES: tuple[Case, ...] = ("nominative", "accusative", "dative", "genitive")
Declension = Gender | Literal["plural"]


class Reading(NamedTuple):
    """One cell of a table of declension. In the plural, gender makes no difference."""

    case: Case
    gender: Declension


def _table(**rows: str) -> dict[Reading, str]:
    cells = ((gender, *cell) for gender, row in rows.items() for cell in zip(CASES, row.split(), strict=True))
    return {Reading(case, gender): form.strip("-") for gender, case, form in cells}  # type: ignore[arg-type]


_ARTICLES = _table(m="der den dem des", f="die die der der", n="das das dem des", plural="die die den der")
_RELATIVES = _table(
    m="der den dem dessen", f="die die der deren", n="das das dem dessen", plural="die die denen deren"
)
LIKE_DIESER = _table(m="er en em es", f="e e er er", n="es es em es", plural="e e en er")
_LIKE_EIN = _table(m="- en em es", f="e e er er", n="- - em es", plural="e e en er")
_STRONG = _table(m="er en em en", f="e e er er", n="es es em en", plural="e e en er")
_WEAK = _table(m="e en en en", f="e e en en", n="e e en en", plural="en en en en")

_DETERMINER = regex.compile(
    r"(?i)(?P<article>de[rnms]|die|das)(?:(?P<same>selb|jenig)en?)?"
    r"|(?P<dieser>dies|jed|jen|welch|manch|all|beid|sämtlich)e[rnms]?"
    r"|(?P<ein>(?:k|m|d|s|irgend)?ein|ihr|unser)(?:e[rnms]?)?"
)
_CONTRACTIONS = {
    **{"im": "in dem", "am": "an dem", "zum": "zu dem", "zur": "zu der", "vom": "von dem", "beim": "bei dem"},
    **{"ins": "in das", "ans": "an das", "aufs": "auf das", "fürs": "für das"},
}
_CONTRACTED = {apart: joined for joined, apart in _CONTRACTIONS.items() if not joined.endswith("s")}
PREPOSITIONS: dict[str, tuple[Case, ...]] = {
    **dict.fromkeys("ab aus außer bei gemäß mit nach seit von zu".split(), ("dative",)),
    **dict.fromkeys("durch für gegen ohne per pro um".split(), ("accusative",)),
    **dict.fromkeys("an hinter in neben unter vor zwischen".split(), ("dative", "accusative")),
    **dict.fromkeys("auf über".split(), ("accusative", "dative")),
    **dict.fromkeys(
        "anhand anstelle aufgrund außerhalb bezüglich innerhalb mittels oberhalb unterhalb wegen".split(),
        ("genitive", "dative"),
    ),
}
"""The cases that each takes, the more usual first."""

PRONOUNS = {"m": ("er", "ihn", "ihm"), "f": ("sie", "sie", "ihr"), "n": ("es", "es", "ihm")}
"""Nominative, accusative and dative."""

_ONE_OF = regex.compile("(?i)(k?ein|jed|welch)(e[rnms]?)")
_QUOTED_NAME = regex.compile(r""" [„»"][^„»"]{1,80}[“«"]""")
_ADVERBS = frozenset(
    """auch bereits besonders bisher bzw dann derzeit dort gerade hier nicht noch nur oben schon sehr soeben
    unten zu zuletzt zuvor""".split()
)
_SUBJECTS = frozenset("Sie du ich man wir er".split())
_LINKS_NOMINATIVE = frozenset("als bleibt ist sei sein sind war werden wird worden wurde wurden wäre".split())
_TOKEN = regex.compile(r"<[^<>\s][^<>]*>|[„“”\"»«‚‘’'*]|(%?\w+(?:-\w+)*|\{\w*\}|\S)")
"""Only the last group matters. A phrase goes on across tags and quotation marks."""

_DECLINED = regex.compile(r"(\p{L}{3,}?)(e[rnms]?)")
_NUMBER = regex.compile(r"\d+|%\w+|\{\w*\}|zwei|drei|vier|fünf|sechs|sieben|acht|neun|zehn")
_PARTICIPLE = regex.compile(r"\p{L}+ge\p{L}{3,}(?:t|en)|\p{L}{3,}(?:iert|end)")
_REACH = 200
"""In characters, on each side of the noun."""


class PlacedWord(NamedTuple):
    text: str
    span: Span


Respellings = list[tuple[Span, str]]


@dataclass(frozen=True)
class NounPhrase:
    """Make one with `NounPhrase.around`.

    Attributes:
        before, after: The nearby words and signs outside the phrase, without the preposition.
        preposition: It is also the determiner if the two are contracted, as in `im`.
    """

    before: Sequence[PlacedWord]
    preposition: PlacedWord | None
    determiner: PlacedWord | None
    adjectives: Sequence[PlacedWord]
    after: Sequence[PlacedWord]

    @classmethod
    def around(cls, text: str, noun: Span) -> "NounPhrase":
        before = _words(text, max(0, noun[0] - _REACH), noun[0])
        adjectives = _take_adjectives(before)
        if adjectives and (opening := _start_of_long_attribute(before)) is not None:
            del before[opening + 1 :]
        if _text_at(before, -1) == "beiden" and _DETERMINER.fullmatch(_text_at(before, -2)):
            adjectives.insert(0, before.pop())
        last, preposition, determiner = _text_at(before, -1).lower(), None, None
        if last in _CONTRACTIONS:
            preposition = determiner = before.pop()
        elif _DETERMINER.fullmatch(last):
            determiner = before.pop()
        if not preposition and _text_at(before, -1).lower() in PREPOSITIONS:
            preposition = before.pop()
        end = name.end() if (name := _QUOTED_NAME.match(text, noun[1])) else noun[1]
        return cls(before, preposition, determiner, adjectives, _words(text, end, end + _REACH))

    @property
    def is_bare(self) -> bool:
        return not self.determiner and not self.adjectives

    @property
    def is_delimited(self) -> bool:
        """Whether its determiner surely belongs to the noun: it is no pronoun, and no other noun follows."""
        if not self.determiner or (self.after and _is_noun([self.determiner, self.after[0]], 1)):
            return False
        return _text_at(self.before, -1) != "," and self.determiner.text not in (
            "ihr",
            "sein",
            "alles",
            "alle",
        )

    @property
    def spans(self) -> list[Span]:
        """Of the words that are declined."""
        return [word.span for word in (self.determiner, *self.adjectives) if word]

    def readings(self, genders: Sequence[Declension]) -> list[Reading]:
        """Those in which the phrase, as it is written, is right for a noun of one of these genders."""
        fitting = [
            reading
            for gender in genders
            for reading in (Reading(case, gender) for case in CASES)
            if all(word.text.lower() == form.lower() for word, form in self._forms(reading))
        ]
        # `Klicken Sie auf "Neuer Ordner"` has a preposition that governs nothing.
        return [reading for reading in fitting if reading.case in self._governed] or fitting

    def declined(self, reading: Reading) -> Respellings:
        """What must change before the noun."""
        forms = [(word, form) for word, form in self._forms(reading) if word.text.lower() != form.lower()]
        if self.preposition and forms and forms[0][0] == self.determiner != self.preposition:
            word, article = self.preposition.text.lower(), forms[0][0]
            joined = _CONTRACTED.get(f"{word} {forms[0][1]}")
            is_adjacent = self.preposition.span[1] + 1 == article.span[0]
            if joined and is_adjacent and f"{word} {article.text}" not in _CONTRACTED:
                forms[0] = (
                    PlacedWord(self.preposition.text, (self.preposition.span[0], article.span[1])),
                    joined,
                )
        return [(word.span, _cased(form, word.text)) for word, form in forms]

    def likelihood(self, case: Case) -> float:
        """How well the words around the phrase suit a case. 2 is nearly sure, and under 1 is a guess."""
        if self.preposition and case in self._governed:
            return 0.5 if case == self._governed[0] else 0
        if self.is_bare and _text_at(self.before, -1) in ("und", "oder", "/"):  # `bei Kunden und Lieferanten`
            shared = (PREPOSITIONS[word.text] for word in self.before[-4:] if word.text in PREPOSITIONS)
            if case in next(shared, ())[:1]:
                return 1
        if case in ("genitive", "dative"):
            follows_noun = len(self.before) > 0 and _is_noun(self.before, len(self.before) - 1)
            return (2 if follows_noun and not self.is_bare else -2) if case == "genitive" else -0.5
        earlier, later = _clause(reversed(self.before)), _clause(self.after)
        has_subject = not _SUBJECTS.isdisjoint(earlier or later[:2])  # `Den Ordner finden Sie dort.`
        if has_subject or {"gibt", "es"} <= {word.lower() for word in earlier + later}:
            return 2 if case == "accusative" else 0
        if not _LINKS_NOMINATIVE.isdisjoint(word.lower() for word in earlier + later if word != "als"):
            return 2 if case == "nominative" else 0
        last = later[-1] if later else ""
        has_infinitive = last.islower() and last.endswith("n") and lemma(last) == last
        if has_infinitive and not earlier and not any(map(_is_finite, later[:-1])):  # `Den Ordner senden`
            return 2 if case == "accusative" else 0
        is_object = has_infinitive or (
            len(earlier) > 0 and earlier[-1].istitle() and not self._opens_with_noun
        )
        return 0.5 if is_object == (case == "accusative") else 0

    def with_relative_pronoun(self, old: Gender, new: Gender) -> Respellings:
        """The change to a relative pronoun that follows, once the noun has the `new` gender."""
        commas = (index for index, word in enumerate(self.after[:5]) if word.text == ",")
        if (at := next(commas, -1) + 1) == 0 or any(_is_noun(self.after, index) for index in range(at)):
            return []
        cases = PREPOSITIONS.get(_text_at(self.after, at), ())
        at += bool(cases)
        word, following = _text_at(self.after, at), _text_at(self.after, at + 1)
        table = (
            {key: "welch" + ending for key, ending in LIKE_DIESER.items()} if "welch" in word else _RELATIVES
        )
        is_object = following in _SUBJECTS or following in ("der", "das", "die")
        usual: tuple[Case, ...] = ("accusative", "nominative") if is_object else ("nominative", "accusative")
        for case in (*(cases or usual), *(() if old == "f" else ("dative",)), "genitive"):
            if table[Reading(case, old)] == word and not (word == "der" and old == "f" and not cases):
                return [(self.after[at].span, table[Reading(case, new)])]
        return []

    def with_one_of_them(self, old: Gender, new: Gender) -> Respellings:
        """The change to the `einer` of `einer der Ordner`, once the noun has the `new` gender."""
        found = _ONE_OF.fullmatch(_text_at(self.before, -1))
        if not found or self.preposition or not self.determiner or not self.determiner.text.endswith("er"):
            return []
        outer = NounPhrase(self.before[:-1], None, None, (), self.after)
        governed = PREPOSITIONS.get(_text_at(self.before, -2).lower())
        cases = [case for case in governed or CASES[:3] if LIKE_DIESER[Reading(case, old)] == found[2]]
        case = max(cases, key=outer.likelihood, default=None)
        return [(self.before[-1].span, found[1] + LIKE_DIESER[Reading(case, new)])] if case else []

    @property
    def _governed(self) -> tuple[Case, ...]:
        word = self.preposition.text.lower() if self.preposition else ""
        return PREPOSITIONS.get(_CONTRACTIONS.get(word, word).partition(" ")[0], CASES)

    @property
    def _opens_with_noun(self) -> bool:
        return _is_noun(self.before, len(self.before) - len(_clause(reversed(self.before))))

    def _forms(self, reading: Reading) -> Iterator[tuple[PlacedWord, str]]:
        endings = _STRONG
        if self.determiner:
            form, shows_case = _determiner(self.determiner.text, reading)
            endings = _WEAK if shows_case else _STRONG
            yield self.determiner, form
        for adjective in self.adjectives:
            yield adjective, regex.sub("e[rnms]?$", endings[reading], adjective.text, count=1)


def respelt_text(text: str, changes: Respellings) -> str:
    for (start, end), new in sorted(dict(changes).items(), reverse=True):
        text = text[:start] + new + text[end:]
    return text


def undeclined(word: str) -> str | None:
    """What all forms of a determiner or pronoun share: `d` for `dem`, `in` for `im`, `er` for `ihn`."""
    if any(word in forms for forms in PRONOUNS.values()) and word != "ihr":
        return "er"
    if found := _DETERMINER.fullmatch(word.lower()):
        return found["dieser"] or found["ein"] or "d" + (found["same"] or "")
    return _CONTRACTIONS.get(word.lower(), "").partition(" ")[0] or None


def _determiner(word: str, reading: Reading) -> tuple[str, bool]:
    """Its form, and whether that has an ending, which the adjectives then need not repeat."""
    if apart := _CONTRACTIONS.get(word.lower()):
        form = f"{apart.partition(' ')[0]} {_ARTICLES[reading]}"
        return word if form == apart else _CONTRACTED.get(form, form), True
    found = _DETERMINER.fullmatch(word)
    assert found
    if found["article"]:
        return _ARTICLES[reading] + (found["same"] + _WEAK[reading] if found["same"] else ""), True
    if found["dieser"]:
        return found["dieser"] + LIKE_DIESER[reading], True
    if reading.gender == "plural" and word.lower().startswith("ein"):
        return "", False
    return found["ein"] + _LIKE_EIN[reading], bool(_LIKE_EIN[reading])


def _words(text: str, start: int, end: int) -> list[PlacedWord]:
    return [PlacedWord(found[1], found.span(1)) for found in _TOKEN.finditer(text, start, end) if found[1]]


def _text_at(words: Sequence[PlacedWord], index: int) -> str:
    return words[index].text if -len(words) <= index < len(words) else ""


def _take_adjectives(before: list[PlacedWord]) -> list[PlacedWord]:
    """Removes them from the end of `before`, with the numbers, adverbs and conjunctions among them."""
    adjectives: list[PlacedWord] = []
    while before:
        word, is_inside = before[-1].text, _follows_determiner(before)
        joins = word in (",", "und", "oder") and _is_adjective(_text_at(before, -2))
        if _is_adjective(word) or (is_inside and _DECLINED.fullmatch(word) and not adjectives):
            adjectives.insert(0, before.pop())
        elif _NUMBER.fullmatch(word) or (
            adjectives and (joins or is_inside or _is_adverb(word, adjectives[0].text))
        ):
            before.pop()
        else:
            break
    return adjectives


def _start_of_long_attribute(before: Sequence[PlacedWord]) -> int | None:
    """In `die im Fenster gewählte Datei`, the index of `die`."""
    if not before or not (before[-1].text[0].isupper() and not _DETERMINER.fullmatch(before[-1].text)):
        return None
    for index in reversed(range(max(0, len(before) - 8), len(before) - 2)):
        word, following = before[index].text, before[index + 1].text
        if word in ",.:;":
            break
        if _DETERMINER.fullmatch(word) and (following in PREPOSITIONS or following in _CONTRACTIONS):
            return index
    return None


def _is_adjective(word: str) -> bool:
    """One with an ending. With a capital, it must not be a noun too."""
    lower = word.lower().rpartition("-")[2]
    if not _DECLINED.fullmatch(lower) or _DETERMINER.fullmatch(lower) or lower in PREPOSITIONS:
        return False
    stem = regex.sub("e[rnms]?$", "", lower, count=1)
    is_listed = bool(lemma(stem + "em") and lemma(stem + "es"))
    return is_listed or declined_stem(lower) == stem or (word.islower() and bool(_PARTICIPLE.fullmatch(stem)))


def _is_adverb(word: str, adjective: str) -> bool:
    if word.lower() == "zu":
        return "end" in adjective  # `die zu öffnende Datei`
    is_plain_adjective = word.islower() and lemma(word) == word and declined_stem(word) is not None
    return word.lower() in _ADVERBS or (is_plain_adjective and not _DETERMINER.fullmatch(word))


def _follows_determiner(before: Sequence[PlacedWord]) -> bool:
    """Whether the last word, known or not, is inside a phrase: `die systemweit gewählte Währung`."""
    word, earlier = before[-1].text, _text_at(before, -2)
    is_free = word.islower() and not _DETERMINER.fullmatch(word) and not conjugation(lemma(word) or "")
    is_pronoun = _text_at(before, -3) == "," or earlier.lower() in ("dies", "ihr", "alles")
    return (
        is_free
        and word not in (*PREPOSITIONS, *_CONTRACTIONS, "als", "und", "oder")
        and bool(_DETERMINER.fullmatch(earlier))
        and not is_pronoun
    )


def _is_finite(word: str) -> bool:
    verb = conjugation(lemma(word) or "") if word.islower() else None
    return verb is not None and word in (*verb.present[:1], *verb.past[:1])


def _is_noun(words: Sequence[PlacedWord], index: int) -> bool:
    """At the start of a sentence, only a word that is nothing else."""
    word = words[index].text
    if not word[0].isupper() or word in _SUBJECTS:
        return False
    opens = index == 0 or words[index - 1].text in ".:!?"
    return not opens or (lemma(word) or word)[0].isupper()


def _clause(words: Iterable[PlacedWord]) -> list[str]:
    texts = []
    for word in words:
        if word.text in ",.:;!?(":
            break
        texts.append(word.text)
    return texts


def _cased(word: str, like: str) -> str:
    return word[:1].upper() + word[1:] if like[0].isupper() else word
