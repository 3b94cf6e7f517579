"""The ways in which a French word can be read: function words from a table, and others from their tags."""

import collections
from collections.abc import Iterator, Sequence
from typing import NamedTuple

VOWEL, CONSONANT = "vowel", "consonant"

ANY_FORM = ("ms", "fs", "mp", "fp")
"""Masculine or feminine, then singular or plural."""


class WordReading(NamedTuple):
    """One way to read a word.

    Attributes:
        kind: Its part of speech. `syntax.RULES` has one rule for each.
        form: A gender and a number, as `fs`, or a person and a number, as `3p`. A subject may have all three.
        takes: What a verb or a preposition allows after it, beside a whole noun phrase.
        before: `VOWEL` or `CONSONANT`, if the next word must begin with one, as after `l'` or `le`.
    """

    kind: str
    form: str = ""
    takes: frozenset[str] = frozenset()
    before: str = ""


_FUNCTION_WORDS = """
article ms | le<
article fs | la<
article mp | les
article fp | les
determiner ms | l'> un ce< cet> mon ton son du< aucun nul chaque quel tel tout notre votre leur quelque
determiner fs | l'> une cette ma< ta< sa< mon> ton> son> aucune nulle chaque quelle telle toute notre
determiner fs | votre leur quelque
determiner mp | des ces mes tes ses nos vos leurs quelques quels tels tous plusieurs certains maints
determiner fp | des ces mes tes ses nos vos leurs quelques quelles telles toutes plusieurs certaines
determiner mp | de< d'>
determiner fp | de< d'>
interrogative ms | quel
interrogative fs | quelle
interrogative mp | quels
interrogative fp | quelles
contraction ms | du< au<
contraction mp | des aux
contraction fp | des aux
pronoun 3s | cela ça ceci rien tout un une celui celle chacun chacune aucun aucune personne nul quoi qui soi
pronoun 3fs | elle
pronoun 3s | lui ce lequel laquelle quiconque autrui quelqu'un quel quelle tel telle
pronoun 3fp | elles
pronoun 3p | tous toutes ceux celles eux plusieurs certains lesquels lesquelles quels quelles
pronoun | moi toi nous vous
subject 1s | je< j'>
subject 2s | tu
subject 3sm | il
subject 3sf | elle
subject 3s | on ce< c'>
subject 1p | nous
subject 2p | vous
subject 3pm | ils
subject 3pf | elles
subject 3p | ce< c'>
clitic | ne< n'> me< m'> te< t'> se< s'> le< la< l'> les lui leur y en
object | nous vous
negation | pas point jamais plus rien guère
relative | qui lequel laquelle lesquels lesquelles
conjunction | que< qu'> quand si s'> comme où dont lorsque< lorsqu'> puisque< puisqu'> quoique< quoiqu'>
conjunction | pourquoi comment combien auquel auxquels auxquelles duquel desquels desquelles
coordinator | et ou mais ni car or donc puis sinon soit
adverb | pas point jamais plus guère tout toute tous toutes même trop si aussi peu moins ici là donc
adverb | avant après depuis près loin auprès lors hors autour tant
lead-in | jusque jusqu'> afin parce tandis quant dès très
adverb | beaucoup assez autant bien alors ainsi encore toujours puis non oui seul seule
pause | o ô
preposition noun infinitive uncontracted | à de< d'>
preposition noun infinitive | pour sans par après
preposition noun gerund | en
preposition noun | avec comme entre contre sous sur que< qu'> avant voici voilà
preposition | dans chez vers parmi envers depuis dès pendant durant devant derrière selon malgré sauf via
"""
"""A kind, then its form or what it takes. `<` marks a word for before a consonant, and `>` for a vowel."""

_ALSO_CONTENT = """vers pas point bien son ton or puis seul seule personne même soit entre avant devant
    pendant nul nulle certains"""
_ONLY_VERBS = "a as est sont ai ont suis es avions sommes soit"
_TIMES = "jour nuit soir matin fois an année hiver été moment instant heure semaine"
_TAKES = {
    "participle": "avoir être sembler paraître rester demeurer",
    "adjective": """être sembler paraître devenir rester demeurer rendre naître mourir vivre faire
        sentir trouver garder tenir laisser avoir croire dire montrer apparaître tomber""",
    "subject": "être sembler paraître devenir rester demeurer",
    "noun": "être devenir avoir faire rendre prendre donner porter perdre rester demeurer",
    "infinitive": """pouvoir vouloir devoir savoir falloir aller venir oser sembler paraître aimer
        préférer désirer souhaiter espérer croire penser compter daigner prétendre valoir être faire
        laisser voir entendre sentir regarder écouter envoyer""",
    "object and infinitive": "laisser voir entendre sentir regarder écouter envoyer",
}
"""The verbs that take each kind of word. With `subject`, an adjective agrees with the subject."""

_PERSONS = {"1sg": "1s", "2sg": "2s", "3sg": "3s", "1pl": "1p", "2pl": "2p", "3pl": "3p", "3pl!": "3p"}


def _function_words() -> dict[str, set[WordReading]]:
    readings = collections.defaultdict(set)
    for row in _FUNCTION_WORDS.strip().splitlines():
        (kind, *details), words = (side.split() for side in row.split("|"))
        form, takes = ("", details) if kind == "preposition" else ("".join(details), [])
        for word in words:
            before = {"<": CONSONANT, ">": VOWEL}.get(word[-1], "")
            readings[word.rstrip("<>")].add(WordReading(kind, form, frozenset(takes), before))
    return dict(readings)


FUNCTION_WORDS = _function_words()


def readings_of(word: str, analyses: Sequence[Sequence[str]]) -> frozenset[WordReading]:
    """All readings of a word in lower case, given Hunspell's `analyses` of it.

    Rare readings of the commonest words are left out, since `est` as "the east" would excuse many faults.
    """
    listed = FUNCTION_WORDS.get(word, set())
    if listed and word not in _ALSO_CONTENT.split():
        return frozenset(listed)
    found = {reading for lemma, *tags in analyses for reading in _from_tags(lemma, set(tags))}
    if word.endswith(("-même", "-mêmes")):
        found |= {WordReading("pronoun"), WordReading("adverb")}
    if word in _ONLY_VERBS.split():
        found = {reading for reading in found if reading.kind == "verb"}
    return frozenset(listed | found)


def _from_tags(lemma: str, tags: set[str]) -> Iterator[WordReading]:
    genders = "m" if "mas" in tags else "f" if "fem" in tags else "mf"
    numbers = "s" if "sg" in tags else "p" if "pl" in tags else "sp"
    forms = [gender + number for gender in genders for number in numbers]
    takes = frozenset(what for what, verbs in _TAKES.items() if lemma in verbs.split())
    if "nom" in tags:
        yield from (WordReading("time" if lemma in _TIMES.split() else "noun", form) for form in forms)
    if "ppas" in tags:
        yield from (WordReading("participle", form, takes) for form in forms)
    elif "adj" in tags:
        yield from (WordReading("adjective", form) for form in forms)
    if "nb" in tags:
        yield from (WordReading(kind, form) for kind in ("determiner", "adjective", "noun") for form in forms)
    mood = "imperative" if "impe" in tags else "verb"
    yield from (
        WordReading(mood, person, takes)
        for tag, person in _PERSONS.items()
        if tag in tags and "mg" not in tags
    )
    for kind, names in (
        ("infinitive", {"infi"}),
        ("gerund", {"ppre"}),
        ("name", {"npr", "prn", "patr"}),
        ("adverb", {"adv", "interj", "loc.adv", "loc.adj"}),
        ("pronoun", {"properobj", "prodem", "proind"}),
        ("preposition", {"prep"}),
    ):
        if tags & names:
            yield WordReading(kind, takes=takes)
