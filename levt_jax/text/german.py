"""The inflected forms of German terms. Rules propose them, and simplemma's lexicon confirms them.

A model that barely knows a word may choose any form on offer, so a doubtful one is left out.
"""

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

import regex

from levt_jax.errors import LevtError

MAX_FORMS = 12

_WORDS = regex.compile(r"\p{L}{1,64}(?:[ -]\p{L}{1,64}){0,5}")
_SHORTEST_PART = 3

_ADJECTIVE_ENDINGS = ("e", "en", "er", "es", "em")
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

    Raises:
        LevtError: The extra `lemmas` is not installed, whatever the term.
    """
    lexicon()
    if not _WORDS.fullmatch(term):
        return (term,)
    *before, last = term.split(" ")
    if last[0].isupper():
        forms = _noun_phrases(before, last) if before else _nouns(last)
    else:
        forms = [] if before else _adjectives(last) + _verbs(last)
    return tuple(dict.fromkeys([term, *forms]))[:MAX_FORMS]


@functools.cache
def lexicon() -> Mapping[str, str]:
    """The lemma of each known word. A word that belongs to several lemmas has just one of them."""
    try:
        from simplemma.strategies import DefaultDictionaryFactory
    except ImportError as error:
        raise LevtError("Inflecting terms needs simplemma: pip install 'levt-jax[lemmas]'.") from error
    return DefaultDictionaryFactory().get_dictionary("de")


def _confirmed(word: str, candidates: Iterable[str]) -> tuple[str, ...]:
    """Those that the lexicon knows as other forms of this word."""
    lemmas = (word, lexicon().get(word, word))
    return tuple(form for form in candidates if form != word and lexicon().get(form) in lemmas)


def _heads(word: str, case: Callable[[str], str]) -> Iterator[tuple[str, str]]:
    """The word's beginnings and known last parts, the longest part first: `Haustür` gives `Haus`, `Tür`."""
    start = word.rfind("-") + 1
    if word[start:] != case(word[start:]):
        return
    for cut in (start, *range(start + _SHORTEST_PART, len(word) - _SHORTEST_PART + 1)):
        head = case(word[cut:])
        if head in lexicon() and (cut == start or _opens_compounds(word[start:cut])):
            yield word[:cut], head


@functools.lru_cache(maxsize=1 << 12)
def _opens_compounds(start: str) -> bool:
    """Whether it is made of known words, as `Arbeits`, `Schul` and `Schreib` are, and `Xylo` is not."""
    stems = (start, start.removesuffix("s"), start + "e", start + "en")
    if any(case(stem) in lexicon() for stem in stems for case in (str.capitalize, str.lower)):
        return True
    cuts = range(_SHORTEST_PART + 1, len(start) - _SHORTEST_PART)
    return any(_opens_compounds(start[:cut]) and _opens_compounds(start[cut:]) for cut in cuts)


def _nouns(word: str) -> list[str]:
    return [form for forms in noun_forms(word) for form in forms]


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
    if word in _plurals(lexicon()[word]):
        return NounForms(datives=_confirmed(word, [word + "n"]))
    plurals, genitives = _plurals(word), _genitives(word)
    if genitives and word.endswith(("el", "er")):  # `Lehrern` is a dative, but `Mauern` a plural.
        plurals = tuple(plural for plural in plurals if plural != word + "n") or (word,)
    if not plurals and word[-1] in "aiouy":
        plurals = genitives  # `Autos`
    datives = _confirmed(word, [plural + "n" for plural in plurals])
    return NounForms(tuple(plural for plural in plurals if plural not in datives), datives, genitives)


def _takes_only_en(word: str) -> bool:
    """The lexicon has `Zeitungs` and `Studente` too. `Dokument` is no man, as there is no `Dokumentin`."""
    is_man = word.endswith(("ant", "ent", "ist")) and word + "in" in lexicon()
    return is_man or bool(_ONLY_EN.search(word))


def _genitives(word: str) -> tuple[str, ...]:
    """The lexicon allows -es after nearly anything, but only short words and hissing sounds take it."""
    is_short = len(_VOWELS.findall(word)) == 1
    if not word.endswith(_SIBILANTS):
        return _confirmed(word, [word + "es", word + "s"] if is_short else [word + "s", word + "ns"])
    if word.endswith("us") and not word.endswith("aus") and not is_short:  # `des Zyklus`
        return ()
    return _confirmed(word, [word + "ses", word + "ens", word + "es"])[:1]


def _plurals(word: str) -> tuple[str, ...]:
    mutated = _LAST_BACK_VOWEL.sub(lambda vowel: _UMLAUTS[vowel[0]], word)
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
    stem = adjective_stem(word)
    return [stem + ending for ending in _ADJECTIVE_ENDINGS] if stem else []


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
    """Whatever follows the regular pattern, which for a strong verb is little more than the present."""
    if not word.endswith(("en", "eln", "ern")) or lexicon().get(word) != word:
        return []
    stem = word.removesuffix("n").removesuffix("e")
    joined = stem + "e" if regex.search("[dt]$|([^aeiouäöühlmnr]|ch)[mn]$", stem) else stem
    second_person = joined + ("t" if joined.endswith(_SIBILANTS) else "st")
    in_t, past = [joined + "t", *_infixed("ge", joined + "t")], [joined + "te", joined + "ten"]
    others = [*_infixed("ge", word), regex.sub("e(?=l$)", "", stem) + "e", *past, second_person]
    # The lexicon files a participle such as `entmutigt` under itself, as an adjective.
    participles = [form for form in in_t if lexicon().get(form) == form] if _confirmed(word, past) else []
    return [*_confirmed(word, in_t), *participles, *_confirmed(word, others + _infixed("zu", word))]


def _infixed(infix: str, word: str) -> list[str]:
    """At every place, since only the lexicon knows where a prefix ends: `ein|ge|kauft`."""
    return [word[:cut] + infix + word[cut:] for cut in range(len(word))]


def _noun_phrases(before: list[str], word: str) -> list[str]:
    """Adjectives that agree with a noun, after any adverbs. A capital before the noun marks a name."""
    stems = [adjective_stem(modifier) for modifier in before]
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
