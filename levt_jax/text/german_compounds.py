"""Whether a German word really has a term as one of its parts: `Rad` is in `Radlager`, but not in `Radius`.

The rest of the word must be made of words too. Where the lexicon leaves a doubt, the answer is no.
"""

# ruff: noqa: SIM905

import functools

import regex

from levt_jax.text.german import declined_stem, noun_forms, possible_noun_forms
from levt_jax.text.german_lexicon import lemma
from levt_jax.text.german_verbs import PARTICLES, conjugation

_SHORT_WORDS = frozenset(
    """abo akt all alt alu amt app arm art ass axt bad bau bio bit box bug bus ehe eck eid eis end erd erz fan
    fax fuß gas gen geo gut hai heu hit hof hub huf hut job kfz kit klo kuh kur lob log lot maß mix mut neu
    not nut ohr öko öl ort ost pin pol pop rad rat reh roh rot ruf ruß see seh set ski sog süd süß tab tag tal
    tat tee tod ton top tor tür typ uhr uni wal web weg wut zoo zug hol näh säg""".split()
)
"""The lexicon has a thousand entries of up to three letters, most of which are names or abbreviations."""
_BOUND_OPENERS = frozenset(
    """außen binnen doppel einzel elektro erst extra gegen gesamt haupt hinter hydro höchst innen kilo makro
    mega meta mehr mehrfach mikro milli mindest mini multi neben nieder ober online offline rechen rück selbst
    sonder rückwärts vorwärts aufwärts abwärts
    thermo turbo vorder zeichen zweit zwischen""".split()
)
_DROP_E = ("farbe", "schule", "ende", "erde", "sprache", "grenze", "kontrolle", "adresse", "miete", "pumpe")
"""These lose their -e in a compound, though the lexicon has a noun without it, as `Not` is beside `Note`."""
_ALSO_WORDS = frozenset(
    "fehl fern fertig fest frei gleich heim hoch klar kurz preis stand still teil".split()
)
"""Particles of verbs that open compounds as the adjectives and nouns that they are."""
_SUFFIXES = regex.compile(
    "(?:schaft|heit|keit|haft|los|bar|sam|lich|chen|lein|innen|ling|isch|tum|lung|weise|trans)(?:e[mnrs]?|s)?"
)
"""These are spelled like words, but make no compound."""
_ENDINGS = regex.compile("[aik]tor|erinnen$")
"""These are never cut: `Generator` has no `Tor` in it."""
_TAKES_S = regex.compile(
    "^(?:be|ge|ver|aus|ein|an|ab|zu).{3}|(?:ung|heit|keit|ion|tät|schaft|ling|tum|arbeit)$"
)


def noun_openers(noun: str) -> set[str]:
    """How the noun may be written before another part: `Pumpen`, `Leitungs`, `Schul`."""
    # A `Datenbank` holds no dates, and `Kontostand` has no `Kontos` in it.
    forms = possible_noun_forms(noun) - {"Daten", noun + "s"} | {noun}
    if lemma(noun + "s") in (None, noun) and noun[-1] not in "aeiouy":
        forms.add(noun + "s")
    if noun.endswith("e") and len(noun) > 3 and (noun.lower().endswith(_DROP_E) or not is_noun(noun[:-1])):
        forms.add(noun[:-1])
    return forms


def is_noun(word: str) -> bool:
    """Whether, given a capital, it is a form of a noun that the lexicon declines, as it does few names."""
    known = lemma(word.capitalize())
    return bool(known and known[0].isupper() and (known != word.capitalize() or any(noun_forms(known))))


def is_part(word: str, start: int, end: int) -> bool:
    """Whether what stands before and after this stretch of the word could be other parts of a compound."""
    left, part, right = word[:start].lower(), word[start:end].lower(), word[end:]
    if any(
        ending.start() < edge < ending.end() for ending in _ENDINGS.finditer(word) for edge in (start, end)
    ):
        return False
    if left in PARTICLES and not right and word[0].isupper() and not _leads(left):
        return _keeps_sense(left, part)
    if (
        left
        and len(part) < 4
        and part[0] in "aeiou"
        and lemma(word)
        and not (_is_word(left) or _is_word(left.removesuffix("s")))
    ):
        return False  # `Supp|ort`: so short a part needs a whole word before it.
    if left and (not _leads(left) or _starts_earlier(left, part) or _is_declined_otherwise(left, part)):
        return False
    return not right or (_follows(right, word[0].isupper()) and not _ends_elsewhere(part, right))


def _keeps_sense(particle: str, part: str) -> bool:
    """A `Vorfilter` is a filter, but the established `Vorteil` and `Übersetzung` have their own sense."""
    if not lemma((particle + part).capitalize()):
        return True
    stem = regex.sub("(?:ung(?:en)?|en?)$", "", part)
    is_long = len(regex.findall("[aeiouyäöü]+", stem)) > 1
    return particle in ("unter", "über", "vor") and is_long and not lemma(particle + stem + "en")


def _starts_earlier(left: str, part: str) -> bool:
    """`Zeit|stempel` has no `Tempel` in it, and `Gesichts|ausdruck` no `Druck`."""
    if left.endswith("s") and is_noun("s" + part) and _leads(left[:-1]) and not _TAKES_S.search(left[:-1]):
        return lemma(left.capitalize()) != left.capitalize()
    cuts = (cut for cut in range(3, len(left) - 1) if left[cut:] in PARTICLES and not _leads(left[cut:]))
    return any(is_noun(left[cut:] + part) and _leads(left[:cut]) for cut in cuts)


def _is_declined_otherwise(left: str, part: str) -> bool:
    """A compound is declined like its last part, as `Kamerad` and `Bäckerei` are not."""
    whole, head = (lemma(word.capitalize()) for word in (left + part, part))
    if not whole or not head or len(head) > 4:
        return False
    inherited = {(left + plural).capitalize() for plural in noun_forms(head).plurals}
    own = noun_forms(whole).plurals
    return bool(inherited and own) and inherited.isdisjoint(own) and not any(map(lemma, inherited))


def _ends_elsewhere(part: str, right: str) -> bool:
    """`Zu|griff` has no `Zug` in it, and `Drucker|einstellung` no `Druck`."""
    rests = (part[cut:] + right for cut in range(2, len(part)) if part[:cut] in PARTICLES)
    if any(lemma(rest) or is_noun(rest) for rest in rests):
        return True
    longer = ((part + right[:cut], right[cut:]) for cut in (1, 2, 3) if not _leads(right[:cut]))
    return any(
        lemma(first.capitalize()) == first.capitalize() and is_noun(first) and _follows(rest, True)
        for first, rest in longer
    )


def _is_word(part: str) -> bool:
    if len(part) <= 3:
        return part in _SHORT_WORDS
    return is_noun(part) or (len(part) > 4 and bool(lemma(part.capitalize()))) or _is_plain_adjective(part)


def _is_plain_adjective(part: str) -> bool:
    return lemma(part) == part and bool(declined_stem(part))


@functools.lru_cache(maxsize=1 << 14)
def _leads(start: str) -> bool:
    """Whether it is one or more first parts, each with its linking letters."""
    if start in _BOUND_OPENERS or start in _ALSO_WORDS:
        return True
    if start in PARTICLES or _SUFFIXES.fullmatch(start):
        return False
    if _is_opener(start):
        return True
    return any(_leads(start[:cut]) and _leads(start[cut:]) for cut in range(2, len(start) - 2))


def _is_opener(part: str) -> bool:
    if _is_word(part) or len(part) <= 3:
        return _is_word(part)
    if part.endswith("s") and (_is_word(part[:-1]) or is_noun(part[:-1] + "e")):  # `Hilfs`
        return True
    verbs = (verb for verb in (part + "en", part + "n") if lemma(verb) == verb)
    return any(map(conjugation, verbs)) or is_noun(part + "e")


@functools.lru_cache(maxsize=1 << 14)
def _follows(rest: str, in_noun: bool) -> bool:
    """Whether it can end a noun, or else an adjective such as `ventilgesteuert`."""
    if _SUFFIXES.fullmatch(rest):
        return False
    known = lemma(rest.capitalize())
    if known and (len(known) > 3 or known.lower() in _SHORT_WORDS) and in_noun and _is_word(rest):
        return True
    if len(rest) > 3 and (stem := declined_stem(rest)) and (lemma(rest) or lemma(stem)):
        return True
    cuts = range(2, len(rest) - 2)
    return any(_leads(rest[:cut]) and _follows(rest[cut:], in_noun) for cut in cuts)
