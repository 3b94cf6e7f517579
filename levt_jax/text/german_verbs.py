"""How German verbs are conjugated: by rule, and from a table for the strong ones."""

# ruff: noqa: SIM905

import functools
from typing import NamedTuple

import regex

from levt_jax.text.german_lexicon import lemma

PARTICLES = frozenset(
    """ab an auf aus bei bereit bevor da dar dazu durch ein empor entgegen entlang fehl fern fertig fest fort
    frei gegenüber gleich heim her herab heran herauf heraus herbei herein herüber herum herunter hervor hin
    hinab hinauf hinaus hinein hinüber hinunter hinweg hinzu hoch kennen klar kurz los mit nach nahe nieder
    offen preis sicher stand statt still teil überein über um unter vor voran voraus vorbei vorweg wahr weg
    weiter wider wieder wiederher zu zurecht zurück zusammen zuvor zwischen auseinander aufrecht""".split()
)
"""What a separable verb starts with, and leaves at the end of a main clause."""

_PRINCIPAL_PARTS = """
    backen:buk:backen:bäck befehlen:befahl:befohlen:befiehl beginnen:begann:begonnen beißen:biss:bissen
    bergen:barg:borgen:birg biegen:bog:bogen bieten:bot:boten binden:band:bunden bitten:bat:beten
    blasen:blies:blasen:bläs bleiben:blieb:blieben braten:briet:braten:brät brechen:brach:brochen:brich
    brennen:brannte:brannt bringen:brachte:bracht denken:dachte:dacht dringen:drang:drungen
    dürfen:durfte:durft empfehlen:empfahl:empfohlen:empfiehl erlöschen:erlosch:erloschen:erlisch
    erschrecken:erschrak:erschrocken:erschrick wägen:wog:wogen
    essen:aß:gessen:iss fahren:fuhr:fahren:fähr fallen:fiel:fallen:fäll fangen:fing:fangen:fäng
    fechten:focht:fochten:ficht finden:fand:funden flechten:flocht:flochten:flicht fliegen:flog:flogen
    fliehen:floh:flohen fließen:floss:flossen fressen:fraß:fressen:friss frieren:fror:froren
    gebären:gebar:geboren geben:gab:geben:gib gedeihen:gedieh:gediehen gehen:ging:gangen
    gelingen:gelang:gelungen gelten:galt:golten:gilt genesen:genas:genesen genießen:genoss:genossen
    geschehen:geschah:geschehen:geschieh gewinnen:gewann:gewonnen gießen:goss:gossen gleichen:glich:glichen
    gleiten:glitt:glitten graben:grub:graben:gräb greifen:griff:griffen haben:hatte:habt:ha
    halten:hielt:halten:hält hängen:hing:hangen heben:hob:hoben heißen:hieß:heißen helfen:half:holfen:hilf
    kennen:kannte:kannt klingen:klang:klungen kneifen:kniff:kniffen kommen:kam:kommen können:konnte:konnt
    kriechen:kroch:krochen laden:lud:laden:läd lassen:ließ:lassen:läss laufen:lief:laufen:läuf
    leiden:litt:litten leihen:lieh:liehen lesen:las:lesen:lies liegen:lag:legen lügen:log:logen
    mahlen:mahlte:mahlen meiden:mied:mieden messen:maß:messen:miss misslingen:misslang:misslungen
    mögen:mochte:mocht müssen:musste:musst nehmen:nahm:nommen:nimm nennen:nannte:nannt pfeifen:pfiff:pfiffen
    preisen:pries:priesen quellen:quoll:quollen:quill raten:riet:raten:rät reiben:rieb:rieben
    reißen:riss:rissen reiten:ritt:ritten rennen:rannte:rannt riechen:roch:rochen ringen:rang:rungen
    rinnen:rann:ronnen rufen:rief:rufen saufen:soff:soffen:säuf schaffen:schuf:schaffen
    scheiden:schied:schieden scheinen:schien:schienen schieben:schob:schoben schießen:schoss:schossen
    schlafen:schlief:schlafen:schläf schlagen:schlug:schlagen:schläg schleichen:schlich:schlichen
    schleifen:schliff:schliffen schleißen:schliss:schlissen schließen:schloss:schlossen
    schlingen:schlang:schlungen schmeißen:schmiss:schmissen schmelzen:schmolz:schmolzen:schmilz
    schneiden:schnitt:schnitten schreiben:schrieb:schrieben schreien:schrie:schrien
    schreiten:schritt:schritten schweigen:schwieg:schwiegen schwellen:schwoll:schwollen:schwill
    schwimmen:schwamm:schwommen schwinden:schwand:schwunden schwingen:schwang:schwungen
    schwören:schwor:schworen sehen:sah:sehen:sieh sein:war:wesen senden:sandte:sandt singen:sang:sungen
    sinken:sank:sunken sinnen:sann:sonnen sitzen:saß:sessen spalten:spaltete:spalten spinnen:spann:sponnen
    sprechen:sprach:sprochen:sprich springen:sprang:sprungen stechen:stach:stochen:stich stehen:stand:standen
    stehlen:stahl:stohlen:stiehl steigen:stieg:stiegen sterben:starb:storben:stirb stinken:stank:stunken
    stoßen:stieß:stoßen:stöß streichen:strich:strichen streiten:stritt:stritten tragen:trug:tragen:träg
    treffen:traf:troffen:triff treiben:trieb:trieben treten:trat:treten:tritt trinken:trank:trunken
    trügen:trog:trogen tun:tat:tan verderben:verdarb:verdorben:verdirb vergessen:vergaß:vergessen:vergiss
    verlieren:verlor:verloren verzeihen:verzieh:verziehen wachsen:wuchs:wachsen:wächs
    waschen:wusch:waschen:wäsch weichen:wich:wichen weisen:wies:wiesen wenden:wandte:wandt
    werben:warb:worben:wirb werden:wurde:worden werfen:warf:worfen:wirf wiegen:wog:wogen winden:wand:wunden
    wissen:wusste:wusst ziehen:zog:zogen zwingen:zwang:zwungen
"""
"""The infinitive, the past, the participle without `ge`, and the present's stem where its vowel changes."""
_STRONG = {entry.split(":")[0]: entry.split(":")[1:] for entry in _PRINCIPAL_PARTS.split()}
_ONLY_SEEM_STRONG = ("bereiten", "begleiten", "verleiden", "weichen ein", "weichen auf")
_IRREGULAR_PRESENT = {
    "sein": "ist bin bist sind seid sei",
    "werden": "wird werde wirst werdet",
    "wissen": "weiß wisse weißt wisst",
    "können": "kann könne kannst könnt",
    "müssen": "muss müsse musst müsst",
    "dürfen": "darf dürfe darfst dürft",
    "mögen": "mag möge magst mögt",
    "wollen": "will wolle willst wollt",
    "sollen": "soll solle sollst sollt",
}
_EITHER_WAY = ("durch", "über", "um", "unter", "wider", "wieder")
_MOSTLY_INSEPARABLE = """durchlaufen durchsuchen durchbrechen durchdringen übergeben übergehen überlegen
    übernehmen überholen überführen übersehen übersetzen überspringen überstehen übertreten überziehen
    umfassen umgeben umgehen unterbinden unterhalten unterlegen unterschlagen unterstellen unterziehen
    wiederholen""".split()
"""The lexicon also has the rarer, separable verb of the same spelling."""
_INSEPARABLE = regex.compile(
    f"(?:be|emp|ent|er|ge|hinter|miss|ver|voll|zer|{'|'.join(_EITHER_WAY)})(?=.*[aeiouäöü].*e[lr]?n$)"
)
_INFINITIVE = regex.compile(r"\p{Ll}{2,40}e[lr]?n|\p{Ll}{0,20}(?:tun|sein)")
_NEEDS_E = regex.compile("[dt]$|([^aeiouäöühlmnr]|ch)[mn]$")


class Conjugation(NamedTuple):
    """The forms of a verb. Only `participles` include the particle of a separable one.

    Attributes:
        present: The third person, the first and the second, then any others.
        past: The third person singular and plural, then any others.
        commands: The imperatives that have no ending, such as `zieh` and `nimm`.
    """

    particle: str
    infinitive: str
    present: tuple[str, ...]
    past: tuple[str, ...]
    commands: tuple[str, ...]
    participles: tuple[str, ...]

    @property
    def finite(self) -> tuple[str, ...]:
        """The forms that can stand apart from the particle. The infinitive is also the form after `Sie`."""
        return (self.infinitive, *self.present, *self.past, *self.commands)

    @property
    def with_zu(self) -> str:
        return f"{self.particle}zu{self.infinitive}" if self.particle else self.infinitive


@functools.lru_cache(maxsize=1 << 14)
def looks_like_verb(word: str) -> bool:
    """Whether it ends as an infinitive does. This needs no lexicon."""
    return bool(_INFINITIVE.fullmatch(word))


@functools.lru_cache(maxsize=1 << 14)
def conjugation(verb: str) -> Conjugation | None:
    """None unless the word is an infinitive. One that the lexicon lacks is taken for a verb."""
    if not looks_like_verb(verb):
        return None
    particle = _particle(verb)
    base = verb.removeprefix(particle)
    stem = base.removesuffix("n").removesuffix("e")
    joined = stem + "e" if _NEEDS_E.search(stem) else stem
    first = regex.sub("e(?=l$)", "", stem) + "e" if base.endswith("eln") else stem + "e"
    present = [joined + "t", first, _second_person(joined), stem + "e"]
    pasts, participles = [joined + "te"], [_participle(base, joined + "t")]
    commands = [] if base.endswith(("eln", "ern")) else [stem]
    if strong := _strong_parts(base, particle):
        past, participle, *changed = strong
        is_also_weak = base.endswith(("senden", "wenden", "hängen", "schaffen", "schleifen", "backen"))
        pasts, participles = [past, *pasts * is_also_weak], [participle, *participles * is_also_weak]
        for new in changed:
            present = [new.removesuffix("t") + "t", first, _second_person(new), joined + "t"]
            commands = commands if regex.search("[äö]|ha$", new) else [new]
    elif lemma(verb) and not any(lemma(form) for form in (particle + pasts[0], pasts[0])):
        return None  # `offen`, `oben`
    if base in _IRREGULAR_PRESENT:
        present, commands = _IRREGULAR_PRESENT[base].split(), []
    past_forms = [form for past in pasts for form in _persons(past)]
    whole = tuple(particle + participle for participle in participles)
    return Conjugation(particle, base, tuple(present), tuple(past_forms), tuple(commands), whole)


def _particle(verb: str) -> str:
    """Empty unless the verb is separable, which `übersetzen` and `antworten` only seem to be."""
    for cut in range(len(verb) - 3, 1, -1):
        particle, base = verb[:cut], verb[cut:]
        if particle in PARTICLES and looks_like_verb(base) and (lemma(base) or not lemma(verb)):
            is_fixed = particle in _EITHER_WAY and lemma(verb) and not lemma(f"{particle}zu{base}")
            return "" if is_fixed or verb in _MOSTLY_INSEPARABLE else particle
    return ""


def _strong_parts(base: str, particle: str) -> list[str] | None:
    """The table's entry, with the verb's prefix and the participle's `ge`."""
    if base in _ONLY_SEEM_STRONG or f"{base} {particle}" in _ONLY_SEEM_STRONG:
        return None
    if base in _STRONG:
        past, participle, *changed = _STRONG[base]
        return [past, _participle(base, participle), *changed]
    prefix = _INSEPARABLE.match(base)
    if prefix and (parts := _STRONG.get(base[prefix.end() :])):
        return [prefix[0] + part for part in parts]
    return None


def _participle(base: str, without_ge: str) -> str:
    """`bessern` and `ernten` only seem to have a prefix, so the lexicon is asked."""
    has_prefix = _INSEPARABLE.match(base) and lemma("ge" + without_ge) not in (base, "ge" + without_ge)
    is_foreign = base.endswith("ieren") and regex.search("[aeiouyäöü]", base[:-5])
    return without_ge if has_prefix or is_foreign else "ge" + without_ge


def _second_person(stem: str) -> str:
    return stem + ("t" if stem.endswith(("s", "ß", "x", "z")) else "st")


def _persons(past: str) -> tuple[str, ...]:
    joined = past + "e" if past.endswith(("d", "t")) else past
    return past, past.removesuffix("e") + "en", _second_person(joined), joined + "t"
