"""How a German sentence addresses its reader, and simple sentences with `Sie` rewritten with `du`."""

import regex

from recipes.en_de.paradigms import lexicon

_YOU = regex.compile(r"\b(?:you|your|yours|yourself|yourselves)\b", regex.IGNORECASE)
_FORMAL = regex.compile(r"\b(?:Sie|Ihnen|Ihr(?:e[mnrs]?)?)\b")
_INFORMAL = regex.compile(r"\b(?:du|dich|dir|dein(?:e[mnrs]?)?)\b", regex.IGNORECASE)
_PLURAL = regex.compile(r"\b(?:euch|euer|eure[mnrs]?|seid|habt|könnt|wollt|müsst|werdet)\b", regex.IGNORECASE)
_FIRST_WORD = regex.compile(r"(?:Bitte,? )?(\p{L}+)(?: (\p{L}+))?")
_VERB = r"\p{L}+(?:en|ern|eln)|[Ss]ind|[Tt]un"
_WITH_VERB = regex.compile(
    rf"(?P<before>{_VERB}) Sie\b|^Sie (?P<after>{_VERB})\b"
    rf"|(?<=\b(?i:wenn|falls|dass|bevor|nachdem|sobald|indem|ob|damit|die|das|den|wie|was) )Sie "
    rf"(?P<middle>(?:(?!\b(?:und|oder|Sie)\b)[^,.:?!])*?)\b(?P<last>{_VERB})(?=[,.:?!])"
)
_IRREGULAR = {
    **{"können": "kannst", "müssen": "musst", "dürfen": "darfst", "wollen": "willst", "haben": "hast"},
    **{"sind": "bist", "werden": "wirst", "wissen": "weißt", "tun": "tust", "würden": "würdest"},
    **{"möchten": "möchtest", "sollten": "solltest", "sollen": "sollst", "könnten": "könntest"},
}
_STRONG = {
    **{"geben": ("gib", "gibst"), "nehmen": ("nimm", "nimmst"), "lesen": ("lies", "liest")},
    **{"sehen": ("sieh", "siehst"), "lassen": ("lass", "lässt"), "halten": ("halte", "hältst")},
    **{"laden": ("lade", "lädst"), "fahren": ("fahre", "fährst"), "gessen": ("giss", "gisst")},
}
_OTHER_STRONG = regex.compile(
    "(?:helf|tret|treff|sprech|brech|werf|schlag|trag|fall|fang|lauf|mess|ess|fehl)en$"
)
_NOT_AFTER_COMMAND = {"ich", "man", "ist", "hat", "war", "sind", "wird", "kann"}
_NO_COMMAND = {"erhalten", "finden", "benötigen", "brauchen", "sehen"}


def formality(english: str, german: str) -> str | None:
    """ "formal", "informal", None if the German shows neither, or "unclear", as for `ihr`."""
    you = bool(_YOU.search(english))
    if _INFORMAL.search(german):
        return "informal"
    if any(found.start() > 0 or you for found in _FORMAL.finditer(german)):
        return "formal"
    if _PLURAL.search(german) or (you and regex.search(r"\b[Ii]hr\b", german) and "her" not in english):
        return "unclear"
    if _is_command(english, german):
        return "informal"
    return "unclear" if german.endswith("!") and _FIRST_WORD.match(german) and len(german) < 40 else None


def _is_command(english: str, german: str) -> bool:
    first = _FIRST_WORD.match(german)
    if not first or not first[2] or first[2] in _NOT_AFTER_COMMAND:
        return False
    word = first[1].lower()
    lemma = lexicon().get(word, word)
    is_noun = first[1] in lexicon() and german[-1] not in ".!"
    if german.endswith("?") or regex.match(r"I\b", english) or is_noun or regex.fullmatch("[ms]?eine?", word):
        return False
    commands = (lemma[:-1], lemma[:-2], *(command for command, _ in _STRONG.values()), "hilf", "iss", "sei")
    return lemma.endswith("n") and word in commands


def with_du(german: str) -> str | None:
    """None unless every `Sie` has a verb that these rules can find and conjugate."""
    if regex.search(r"\bsich\b", german):
        return None

    def changed(found: regex.Match) -> str:
        verb = found["before"] or found["after"] or found["last"]
        forms = _second_person(verb.lower())
        if forms is None or (found["last"] and verb[0].isupper()):
            return found[0]
        command, statement = (form.capitalize() if verb[0].isupper() else form for form in forms)
        if found["last"]:
            return f"du {found['middle']}{statement}"
        if found["after"]:
            return f"Du {statement}"
        opens = regex.search(r"(?:^|[,:] |\b(?:und|oder|[Bb]itte) )$", german[: found.start()])
        is_command = opens and command and not german.endswith("?") and verb.lower() not in _NO_COMMAND
        return command if is_command else f"{statement} du"

    text = _WITH_VERB.sub(changed, german)
    text = regex.sub(
        r"\bIhr(e[mnrs]?)?\b", lambda one: ("dein" if one.start() else "Dein") + (one[1] or ""), text
    )
    text = regex.sub(r"(?<= )Ihnen\b", "dir", text)
    second_verb = regex.search(rf"\b(?:und|oder) (?=\p{{Ll}})(?:{_VERB})\b", text)
    return None if _FORMAL.search(text) or second_verb else text


def _second_person(verb: str) -> tuple[str, str] | None:
    """Its command, which is empty if it has none, and its form after `du`."""
    if verb in _IRREGULAR:
        return "", _IRREGULAR[verb]
    for ending, (command, statement) in _STRONG.items():
        if verb.endswith(ending) and not verb.endswith("schalten"):
            return verb.removesuffix(ending) + command, verb.removesuffix(ending) + statement
    if _OTHER_STRONG.search(verb):
        return None
    stem = verb.removesuffix("n").removesuffix("e")
    ending = (
        "est"
        if regex.search("[dt]$|([^aeiouäöühlmnr]|ch)[mn]$", stem)
        else "t"
        if stem[-1] in "sßxz"
        else "st"
    )
    return (regex.sub("el$", "l", stem) + "e", stem + ending) if stem + ending in lexicon() else None
