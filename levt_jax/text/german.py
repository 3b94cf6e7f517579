"""The inflected forms of German terms. Rules propose them, and simplemma's lexicon confirms them.

A model that barely knows a word may choose any form on offer, so a doubtful one is left out.
"""

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import regex

from levt_jax.text.german_lexicon import lemma
from levt_jax.text.german_verbs import conjugation

MAX_FORMS = 12

_WORDS = regex.compile(r"\p{L}{1,64}(?:[ -]\p{L}{1,64}){0,5}")
_SHORTEST_PART = 3

ADJECTIVE_ENDINGS = ("e", "en", "er", "es", "em")
_ADJECTIVE_SUFFIX = regex.compile(r"^\p{Ll}{3,}(?:ig|lich|isch|bar|los|iv|ell|iert|end|al|är)$")
_IRREGULAR_DEGREES = {
    "gut": ("besser", "best"),
    "hoch": ("höher", "höchst"),
    "nah": ("näher", "nächst"),
    "groß": ("größer", "größt"),
}
_SINGULAR_ENDINGS = {"er": ("e", "en", "em"), "es": ("e", "en", "em"), "e": ("en", "er")}
"""An adjective's ending shows the noun's gender, and so which other endings it takes before that noun."""
_PLURAL_ENDINGS = ("e", "en", "er")

_UMLAUTS = {"a": "ä", "o": "ö", "u": "ü", "au": "äu", "aa": "ä", "A": "Ä", "O": "Ö", "U": "Ü", "Au": "Äu"}
_LAST_BACK_VOWEL = regex.compile(r"([Aa]u|aa|[AOUaou])(?=[^aouäöü]*$)")
_VOWELS = regex.compile("[aeiouyäöü]+", regex.IGNORECASE)
_SIBILANTS = ("s", "ß", "x", "z")

_WOMAN = regex.compile("(er|eur|or|ant|ent|ist)in$")
_ONLY_EN = regex.compile(
    "((?<!spr|schw)ung|heit|keit|schaft|[st]ion|tät|bär|held|herr|mensch|prinz)$", regex.IGNORECASE
)
_SURELY_EN = regex.compile("(ierung|heit|keit|[st]ion|tät)$")
_NO_PLURAL_IN_E = regex.compile("(mann|..tor|ssor)$", regex.IGNORECASE)
_OTHER_PLURALS = {
    "um": ("en", "a"),
    "us": ("en", "i"),
    "on": ("en", "a"),
    "a": ("en",),
    "o": ("en",),
    "is": ("en",),
    "ex": ("izes",),
    "ix": ("izes", "izen"),
    "mann": ("leute",),
}
_LISTED_FORMS = {
    "Arm": "Arme Armen Armes Arms",
    "Typ": "Typen Typs",
    "Weg": "Wege Wegen Weges Wegs",
    "Recht": "Rechte Rechten Rechts",
    "Zweck": "Zwecke Zwecken Zwecks",
    "Etikett": "Etiketten Etiketts",
    "Bett": "Betten Bettes Betts",
    "Arbeit": "Arbeiten",
    "Nut": "Nuten",
    "Herz": "Herzen Herzens",
    "Index": "Indizes Indexe Indexen Indexes",
    "Lager": "Lagern Lagers",
    "Mutter": "Muttern Mütter Müttern",
    "Schema": "Schemata Schemas Schemen",
    "Software": "",
    "Hardware": "",
}
"""Common terms for which the lexicon lacks a usual form, or has a strange one."""


class NounForms(NamedTuple):
    """The forms that an adjective agrees with in different ways."""

    plurals: tuple[str, ...] = ()
    datives: tuple[str, ...] = ()
    genitives: tuple[str, ...] = ()


@functools.lru_cache(maxsize=1 << 14)
def inflected_forms(term: str) -> tuple[str, ...]:
    """The term, then the forms that it may take in a sentence, the likeliest first.

    >>> inflected_forms("Kahn")
    ('Kahn', 'Kähne', 'Kähnen', 'Kahnes', 'Kahns')
    """
    if not _WORDS.fullmatch(term):
        return (term,)
    *before, last = term.split(" ")
    if last[0].isupper():
        forms = _noun_phrases(before, last) if before else _nouns(last)
    else:
        forms = [] if before else _verbs(last) or _adjectives(last)
    return tuple(dict.fromkeys([term, *forms]))[:MAX_FORMS]


def _confirmed(word: str, candidates: Iterable[str]) -> tuple[str, ...]:
    """Those that the lexicon knows as other forms of this word."""
    lemmas = (word, lemma(word) or word)
    return tuple(form for form in candidates if form != word and lemma(form) in lemmas)


def _heads(word: str, case: Callable[[str], str]) -> Iterator[tuple[str, str]]:
    """The word's beginnings and known last parts, the longest part first: `Haustür` gives `Haus`, `Tür`."""
    start = word.rfind("-") + 1
    if word[start:] != case(word[start:]):
        return
    for cut in (start, *range(start + _SHORTEST_PART, len(word) - _SHORTEST_PART + 1)):
        head = case(word[cut:])
        if lemma(head) and (cut == start or _opens_compounds(word[start:cut])):
            yield word[:cut], head


@functools.lru_cache(maxsize=1 << 12)
def _opens_compounds(start: str) -> bool:
    """Whether it is made of known words, as `Arbeits`, `Schul` and `Schreib` are, and `Xylo` is not."""
    stems = (start, start.removesuffix("s"), start + "e", start + "en")
    if any(lemma(case(stem)) for stem in stems for case in (str.capitalize, str.lower)):
        return True
    cuts = range(_SHORTEST_PART + 1, len(start) - _SHORTEST_PART)
    return any(_opens_compounds(start[:cut]) and _opens_compounds(start[cut:]) for cut in cuts)


def _nouns(word: str) -> list[str]:
    if stem := _adjectival_noun(word):
        return [stem + ending for ending in ("e", "en", "er", "em")]
    for _, head in _heads(word, str.capitalize):
        if head in _LISTED_FORMS:
            return [word[: 1 - len(head)] + form[1:] for form in _LISTED_FORMS[head].split()]
    forms = [form for forms in noun_forms(word) for form in forms]
    _, head = next(_heads(word, str.capitalize), ("", word))
    if word.endswith("e") and lemma(head + "s") != head:  # `Pumpes` belongs to `Pump`.
        forms = [form for form in forms if form != word + "s"]
    if {word + "er", _with_umlaut(word) + "er"} & set(forms):  # `Felde` and `Mannen` are out of use.
        forms = [form for form in forms if form not in (word + "e", word + "en")]
    # The lexicon files `Rollen` and `Motors` under themselves.
    for ending, missing in (("e", "n"), ("or", "s")):
        if word.endswith(ending) and lemma(head) and lemma(head + missing) == head + missing:
            forms.append(word + missing)
    return forms or ([word + "en"] if _SURELY_EN.search(word) else [])


def _adjectival_noun(word: str) -> str | None:
    """The stem of a noun that is declined as an adjective is: `Angestellt` for `Angestellter`."""
    stem = regex.sub("er?$", "", word)
    return stem if stem != word and lemma(stem + "em") in (stem + "e", stem + "er") else None


def possible_noun_forms(word: str) -> set[str]:
    """All that a reader would take for a form of this noun, which is more than is safe to offer.

    A rule's form counts unless the lexicon has it as another word: `Eis` is no form of `Ei`.
    """
    forms = {word, *_nouns(word)}
    forms |= {form + "n" for form in forms if form.endswith(("e", "er", "el"))}
    if word.endswith(("e", "el", "er")):
        forms.add(word + "s")
    if _ONLY_EN.search(word):
        return forms | {word + "en"}
    _, head = next(_heads(word, str.capitalize), ("", word))
    for ending in ("s",) if word.endswith("e") else ("s", "es", "e", "en", "ns"):
        known = lemma(head + ending)
        # `Plane` is filed under `Plan`, but has a plural of its own.
        if known in (None, head) and (ending != "e" or lemma(head + "en") != head + "e"):
            forms.add(word + ending)
    forms |= {word + ending for ending in ("ens", "sen") if lemma(head + ending) == head}
    # The lexicon files `Dosen` and `Matrizen` under `Dose` and `Matrize`.
    foreign = (
        plural for ending in ("is", "ix") if head.endswith(ending) for plural in _OTHER_PLURALS[ending]
    )
    return forms | {word[:-2] + plural for plural in foreign if len(head) > 4 and lemma(head[:-2] + plural)}


def noun_forms(word: str) -> NounForms:
    """A compound that the lexicon has no forms for is declined like its last part."""
    if _WOMAN.search(word) and any(_heads(word.removesuffix("in"), str.capitalize)):
        return NounForms(plurals=(word + "nen",))
    for start, head in _heads(word, str.capitalize):
        if any(noun := _known_noun(head)):
            case = str.lower if start[-1:].isalpha() else str
            return NounForms(*(tuple(start + case(form) for form in forms) for forms in noun))
    return NounForms()


def _known_noun(word: str) -> NounForms:
    if _takes_only_en(word):
        return NounForms(plurals=_confirmed(word, [word + "en", word + "n"]))
    if word in _plurals(lemma(word) or word):
        return NounForms(datives=_confirmed(word, [word + "n"]))
    plurals, genitives = _plurals(word), _genitives(word)
    if genitives and word.endswith(("el", "er")):  # `Lehrern` is a dative, but `Mauern` a plural.
        unchanged = (word,) if plurals else genitives  # With no such dative, it is like `Transfers`.
        plurals = tuple(plural for plural in plurals if plural != word + "n") or unchanged
    if not plurals and word[-1] in "aiouy":
        plurals = genitives  # `Autos`
    datives = _confirmed(word, [plural + "n" for plural in plurals])
    return NounForms(tuple(plural for plural in plurals if plural not in datives), datives, genitives)


def _takes_only_en(word: str) -> bool:
    """The lexicon has `Zeitungs` and `Studente` too. `Dokument` is no man, as there is no `Dokumentin`."""
    is_man = word.endswith(("ant", "ent", "ist")) and bool(lemma(word + "in"))
    return is_man or bool(_ONLY_EN.search(word))


def _genitives(word: str) -> tuple[str, ...]:
    """The lexicon allows -es after nearly anything, but only short words and hissing sounds take it."""
    is_short = len(_VOWELS.findall(word)) == 1
    if not word.endswith(_SIBILANTS):
        return _confirmed(word, [word + "es", word + "s"] if is_short else [word + "s", word + "ns"])
    if word.endswith("us") and not word.endswith("aus") and not is_short:  # `des Zyklus`
        return ()
    return _confirmed(word, [word + "ses", word + "ens", word + "es"])[:1]


def _with_umlaut(word: str) -> str:
    return _LAST_BACK_VOWEL.sub(lambda vowel: _UMLAUTS[vowel[0]], word)


def _plurals(word: str) -> tuple[str, ...]:
    mutated = _with_umlaut(word)
    stems = () if _NO_PLURAL_IN_E.search(word) else (mutated, word, word + word[-1])
    # `Hunde` has the dative `Hunden`. `Kinde` has none, since it is an old singular.
    in_e = [stem + "e" for stem in stems if _confirmed(word, [stem + "en"])]
    candidates = [mutated + "er", word + "er", *in_e, mutated]
    candidates += [word + ending for ending in ("n", "en", "nen", "ien")]
    for ending, plurals in _OTHER_PLURALS.items():
        if word.endswith(ending):
            candidates += [word.removesuffix(ending) + plural for plural in plurals]
    return _confirmed(word, dict.fromkeys(candidates))


def _adjectives(word: str) -> list[str]:
    stem = declined_stem(word)
    return [stem + ending for ending in ADJECTIVE_ENDINGS] if stem else []


def declined_stem(word: str) -> str | None:
    """As `adjective_stem`, but also for participles and for adjectives that the lexicon has no forms of."""
    if stem := adjective_stem(word):
        return stem
    for stem in (word, regex.sub("e[mnrs]?$", "", word)):
        verb = conjugation(lemma(stem) or "")
        if stem in verb.participles if verb else _ADJECTIVE_SUFFIX.search(stem):
            return None if conjugation(word) and lemma(word) == word else stem
    return None


def possible_adjective_forms(word: str) -> set[str]:
    """With the comparative and the superlative. Just the word, if it is no adjective."""
    stem = declined_stem(word)
    if not stem:
        return {word}
    plain = word if len(word) <= len(stem) + 1 and word != stem + "e" else stem
    degrees = {stem + "er", plain + "st", plain + "est"}
    for ending, irregular in _IRREGULAR_DEGREES.items():
        if plain.endswith(ending):
            degrees = {plain.removesuffix(ending) + degree for degree in irregular}
    mutated = [_with_umlaut(plain) + ending for ending in ("er", "st", "est")]
    degrees |= {degree for degree in mutated if lemma(degree + "em") == plain}
    declined = {start + ending for start in (stem, plain, *degrees) for ending in ADJECTIVE_ENDINGS}
    plains = {word, plain} if lemma(plain) != word else {word}  # `leis` is not asked for by `leise`.
    return plains | declined | {degree for degree in degrees if degree.endswith("er")}


def adjective_stem(word: str) -> str | None:
    """What takes the endings: `rot` for `rot` and `roter`, `dunkl` for `dunkel`. Only adjectives take -em."""
    for start, head in _heads(word, str.lower):
        if start and word.endswith("en"):  # The verb `einreichen` only seems to end in the adjective `reich`.
            break
        bare, contracted = regex.sub("e[mnrs]?$", "", head), regex.sub("e(?=[lr]$)|(?<=ho)c(?=h$)", "", head)
        stems = [stem for stem in (bare, head, contracted) if len(stem) >= _SHORTEST_PART]
        if forms := _confirmed(head, [stem + "em" for stem in stems]):
            return start + forms[0].removesuffix("em")
    return None


def _verbs(word: str) -> list[str]:
    """The forms that are written as one word."""
    verb = conjugation(word)
    if not verb or not (lemma(word) or word.endswith("ieren") or (verb.particle and lemma(verb.infinitive))):
        return []
    third, first, second = (verb.particle + form for form in verb.present[:3])
    past = [verb.particle + form for form in verb.past[:2]]
    as_adjective = [verb.participles[-1] + ending for ending in ("e", "en")]
    return [third, *verb.participles, first, *past, second, verb.with_zu, *as_adjective]


def _noun_phrases(before: list[str], word: str) -> list[str]:
    """Adjectives that agree with a noun, after any adverbs. A capital before the noun marks a name."""
    stems = [declined_stem(modifier) for modifier in before]
    ending = before[-1].removeprefix(stems[-1] or "")
    if not all(stems) or ending not in _SINGULAR_ENDINGS:
        return []

    def phrase(new_ending: str, form: str) -> str:
        pairs = zip(before, map(str, stems), strict=True)
        return " ".join([*(stem + new_ending if old == stem + ending else old for old, stem in pairs), form])

    noun = noun_forms(word)
    weak = ending == "er" and not noun.genitives and any(form.endswith("n") for form in noun.plurals)
    return [
        *(phrase(new, word) for new in (("e",) if weak else _SINGULAR_ENDINGS[ending])),
        *(phrase(new, plural) for plural in noun.plurals for new in _PLURAL_ENDINGS),
        *(phrase("en", form) for form in noun.datives + noun.genitives),
    ]
