"""Putting one German verb or adjective in place of another, in the same form.

Er ersetzt das Lager.        ersetzen -> austauschen
Er tauscht das Lager aus.
"""

import regex

from levt_jax.text.german import ADJECTIVE_ENDINGS, declined_stem
from levt_jax.text.german_phrases import Respellings
from levt_jax.text.german_verbs import Conjugation, conjugation
from levt_jax.text.term_forms import Occurrence
from levt_jax.text.words import is_whole

_ENDS_CLAUSE = regex.compile(
    r"\s*+(?:[^\w\s%{<„»\"]|[“«\"](?!\w)|</|\Z|(?:und|oder|bzw|w[eiuo]rd\w*|ist|sind|ha[bt]\w*|l[aä]ss\w*"
    r"|k[aöo]nn\w*|soll\w*|m[uü]ss\w*|möchte\w*|w[io]ll\w*|d[aü]rf\w*)\b)"
)
"""What follows a verb that stands last in its clause, where it keeps its particle."""

_REST_OF_CLAUSE = regex.compile(
    r".*?(?=[,;:!?…]|\.(?!\w)|\s*\Z| \(| (?:und|oder) \p{Ll}{3,}(?:en|t)\b(?<!nicht))"
)
_BEFORE_ATTRIBUTE = regex.compile(r"(?ri)(?:^|\b(?:d(?:e[mnrs]|ie|as)|k?ein\w*|alle\w?|\d+|%\w) )\Z")
_PERSONS = 3
"""So many of a verb's first forms in a tense are the same persons for every verb."""


def adjective_respellings(text: str, place: Occurrence, old: str, new: str) -> Respellings | None:
    """None for a comparative, or inside a compound."""
    written, stem = text[slice(*place.span)], declined_stem(old) or old
    ending = "" if written.lower() == old else written.lower().removeprefix(stem)
    if not is_whole(text, place.span) or ending not in ("", *ADJECTIVE_ENDINGS):
        return None
    return [(place.span, _like(written, f"{declined_stem(new)}{ending}" if ending else new))]


def verb_respellings(text: str, place: Occurrence, old: str, new: str) -> Respellings | None:
    """None for a form that the rules do not know, or inside a compound."""
    was, becomes, (start, end) = conjugation(old), conjugation(new), place.span
    if not was or not becomes or not is_whole(text, place.span):
        return None
    written, is_last = text[start:end], bool(_ENDS_CLAUSE.match(text, end))
    word, after_zu = written.lower(), text.endswith(" zu ", 0, start)
    if (word == was.with_zu != old) or (word == old and after_zu):
        span = (start - len("zu "), end) if word == old else (start, end)
        return [(span, becomes.with_zu if becomes.particle else f"zu {new}")]
    finite = _same_person(word if place.particle else word.removeprefix(was.particle), was, becomes)
    participle = _as_participle(word, was, becomes)
    is_attribute = word not in was.participles and _BEFORE_ATTRIBUTE.search(text, 0, start)
    is_participle = not finite or is_attribute or (is_last and _has_auxiliary(text, start, end))
    if participle and is_participle and not place.particle:
        return [(place.span, _like(written, participle))]
    if written.istitle() and word in (old, old + "s") and not text.startswith(" Sie", end):  # `beim Ersetzen`
        return [(place.span, _like(written, new + word.removeprefix(old)))]
    if not finite:
        return None
    if place.particle:
        particle = f" {becomes.particle}" if becomes.particle else ""
        return [(place.span, _like(written, finite)), ((place.particle[0] - 1, place.particle[1]), particle)]
    if (
        not becomes.particle
        or was.particle
        or (is_last and start > 0 and not _opens_with_subject(text, start))
    ):
        return [(place.span, _like(written, becomes.particle + finite))]
    rest = _REST_OF_CLAUSE.match(text, end)
    return rest and [(place.span, _like(written, finite)), ((rest.end(), rest.end()), f" {becomes.particle}")]


def _same_person(word: str, was: Conjugation, becomes: Conjugation) -> str | None:
    """The new verb's form, without its particle."""
    pairs = [(was.infinitive, becomes.infinitive)]
    pairs += zip(was.present[:_PERSONS], becomes.present, strict=False)
    pairs += zip(was.past[:_PERSONS], becomes.past, strict=False)
    pairs += [(command, (becomes.commands or becomes.present[1:])[0]) for command in was.commands]
    return next((new for old, new in pairs if old == word), None)


def _as_participle(word: str, was: Conjugation, becomes: Conjugation) -> str | None:
    endings = (word.removeprefix(form) for form in was.participles if word.startswith(form))
    return next((becomes.participles[0] + one for one in endings if one in ("", *ADJECTIVE_ENDINGS)), None)


def _has_auxiliary(text: str, start: int, end: int) -> bool:
    """Whether `ersetzt` is a participle here. So it is in a label that has no other verb."""
    clause = regex.split("[,.;:]", text[:start])[-1] + regex.split("[,.;:]", text[end:])[0]
    has_auxiliary = regex.search(r"(?i)\b(?:w[eiuo]rd\w*|ist|sind|war\w*|sein|ha[bt]\w*)\b", clause)
    return bool(has_auxiliary) or "," not in text[:start]


def _opens_with_subject(text: str, start: int) -> bool:
    """Whether only a pronoun comes before the verb, as in `Es startet.`"""
    return regex.split("[,.;:]", text[:start])[-1].strip() in ("Er", "Es", "Sie", "Wir", "Ich")


def _like(written: str, word: str) -> str:
    return word.capitalize() if written[0].isupper() else word
