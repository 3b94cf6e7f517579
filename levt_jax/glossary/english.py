"""The dictionary forms that an English word may have come from.

Rules propose them and the glossary confirms them, so they serve jargon that no lexicon holds. A word may
have several (`leaves`), and each says which parts of speech take that ending. Comparatives are left alone,
since `groß` does not translate `larger`, and so are the auxiliary verbs.
"""

# ruff: noqa: SIM905

import re
from typing import NamedTuple

from levt_jax.glossary.entries import PartOfSpeech

PartsOfSpeech = frozenset[PartOfSpeech]

NOUN: PartsOfSpeech = frozenset({"noun", "name"})
VERB: PartsOfSpeech = frozenset({"verb"})
ADJECTIVE: PartsOfSpeech = frozenset({"adjective", "adverb"})
"""With the adverbs, since a German target does not tell the two apart."""
ANY_PART = NOUN | VERB | ADJECTIVE


class Lemma(NamedTuple):
    """A dictionary form, and what it must be for the word to be a form of it: `filed` is no noun's form."""

    spelling: str
    parts: PartsOfSpeech


def _by_form(table: str) -> dict[str, str]:
    rows = [row.split() for row in table.split(",")]
    return {form: base for base, *forms in rows for form in forms}


_PAST = _by_form("""
    arise arose arisen, awake awoke awoken, bear bore borne, beat beaten, become became, begin began begun,
    bend bent, bind bound, bite bit bitten, bleed bled, blow blew blown, break broke broken, breed bred,
    bring brought, build built, burn burnt, buy bought, catch caught, choose chose chosen, cling clung,
    come came, creep crept, deal dealt, dig dug, draw drew drawn, dream dreamt, drink drank drunk,
    drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found,
    flee fled, fly flew flown, forbid forbade forbidden, freeze froze frozen, get got gotten, give gave given,
    go went gone, grind ground, grow grew grown, hang hung, hear heard, hide hid hidden, hold held, keep kept,
    kneel knelt, know knew known, lay laid, lead led, leap leapt, learn learnt, leave left, lend lent,
    lie lay lain, light lit, lose lost, make made, mean meant, meet met, mow mown, pay paid, prove proven,
    ride rode ridden, ring rang rung, rise rose risen, run ran, saw sawn, say said, see saw seen, seek sought,
    sell sold, send sent, sew sewn, shake shook shaken, shine shone, shoot shot, show shown,
    shrink shrank shrunk, sing sang sung, sink sank sunk, sit sat, sleep slept, slide slid, sow sown,
    speak spoke spoken, speed sped, spell spelt, spend spent, spill spilt, spin spun, spring sprang sprung,
    stand stood, steal stole stolen, stick stuck, sting stung, strike struck, swear swore sworn, sweep swept,
    swell swollen, swim swam swum, swing swung, take took taken, teach taught, tear tore torn, tell told,
    think thought, throw threw thrown, wake woke woken, wear wore worn, weave wove woven, weep wept, win won,
    wind wound, write wrote written, undo undid undone, redo redid redone
""")
_PREFIX = re.compile("(?:re|un|over|under|mis|out|up|with|for|fore|pre)(?=...)")

_PLURALS = [
    pair.split()
    for pair in """
    man men, child children, foot feet, tooth teeth, goose geese, mouse mice, person people, ox oxen,
    ife ives, lf lves, eaf eaves, oaf oaves, ief ieves, arf arves, oof ooves, sis ses, axis axes, ex ices,
    ix ices, criterion criteria, phenomenon phenomena, bacterium bacteria, spectrum spectra, maximum maxima,
    minimum minima, stratum strata, schema schemata, curriculum curricula, radius radii, nucleus nuclei,
    stimulus stimuli, fungus fungi, cactus cacti, locus loci, corpus corpora, genus genera, a ae, eau eaux
    """.split(",")
]
"""The ends of singulars and of their plurals, so that compounds are served too."""

_UNINFLECTED = frozenset(
    """
    as is us was has does his its this thus plus yes hers ours yours theirs news goods species series lens
    corps https sometimes besides always perhaps being having doing during evening morning ceiling
    herring earring pudding seed feed need weed heed reed indeed wicked naked rugged omen amen ramen
    """.split()
)

_ONE_CLOSED_SYLLABLE = re.compile("(?:[^aeiou]|qu)*[aeiou][^aeiouwxys]")
"""Such a verb doubles its last letter, so `hoping` is not from `hop`."""


def english_lemmas(word: str) -> list[Lemma]:
    """They keep the word's capitals, unless its ending has one: `APIs` gives `API`, but `DNS` not `DN`."""
    lower = word.lower()
    if lower in _UNINFLECTED or len(lower) != len(word):
        return []
    lemmas = [
        *(Lemma(base, VERB if lower == "means" else NOUN | VERB) for base in _without_s(lower)),
        *(Lemma(base, NOUN) for base in _singulars(lower)),
        *(Lemma(base, VERB) for base in _infinitives(lower)),
    ]
    if word[-1].isupper():
        return lemmas
    return [
        Lemma(word[: len(base)] if lower.startswith(base) else word[0] + base[1:], parts)
        if base[0] == lower[0]
        else Lemma(base, parts)
        for base, parts in lemmas
    ]


def is_past(word: str) -> bool:
    """Whether a word in lower case looks like a past tense or a past participle."""
    return not word.endswith("ing") and word not in _UNINFLECTED and bool(_infinitives(word))


def is_gerund(word: str) -> bool:
    """Whether a word in lower case looks like a verb with -ing, as `sorting` does and `string` does not."""
    return word.endswith("ing") and word not in _UNINFLECTED and bool(_infinitives(word))


def _without_s(word: str) -> list[str]:
    if len(word) < 3 or not word.endswith("s") or word.endswith("ss"):
        return []
    bases = [word[:-1]]
    if word.endswith("ies"):
        bases.append(word[:-3] + "y")
    elif word.endswith(("ses", "xes", "zes", "ches", "shes", "oes")) and word not in ("uses", "toes"):
        bases.append(word[:-2])
    return bases


def _singulars(word: str) -> list[str]:
    return [word.removesuffix(plural) + singular for singular, plural in _PLURALS if word.endswith(plural)]


def _infinitives(word: str) -> list[str]:
    if word in _PAST:
        return [_PAST[word]]
    if (prefix := _PREFIX.match(word)) and (base := _PAST.get(word[prefix.end() :])):
        return [prefix[0] + base]
    stem = word.removesuffix("ed" if word.endswith("ed") else "ing")
    if stem == word or not re.search("[aeiouy]", stem):
        return []
    bases = [stem + "e"] if _ONE_CLOSED_SYLLABLE.fullmatch(stem) else [stem, stem + "e"]
    if len(stem) > 3 and (stem[-1] == stem[-2] or stem.endswith("ick")):  # `stopped`, `mimicked`
        bases.append(stem[:-1])
    if stem.endswith("i"):  # `copied`
        bases.append(stem[:-1] + "y")
    if len(stem) == 2 and stem.endswith("y"):  # `tying`
        bases.append(stem[0] + "ie")
    return bases
