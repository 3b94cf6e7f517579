"""What the checks know of languages: their scripts, their commonest words and simplemma's lexicons."""

import functools
import unicodedata
from collections.abc import Container

NAMES = {
    "en": "English",
    "de": "German",
    "fr": "French",
    "es": "Spanish",
    "it": "Italian",
    "pt": "Portuguese",
    "nl": "Dutch",
    "sv": "Swedish",
    "da": "Danish or Norwegian",
    "pl": "Polish",
    "cs": "Czech",
    "ro": "Romanian",
    "fi": "Finnish",
    "tr": "Turkish",
}
_FUNCTION_WORDS = {
    "en": "a an the of to in on at by for from with without and or but not no is are was were be been has "
    "have had do does did will would can cannot could should must may this that these those it its "
    "you your we our they their he his she her i me my all any if when which what who how there than "
    "as into please don't can't",
    "de": "der die das den dem des ein eine einen einem einer und oder aber nicht kein keine ist sind war "
    "wird werden wurde hat haben kann können konnte muss soll sie ihr ihre ich du er es wir sich im "
    "in am an auf aus bei mit nach von vom zu zum zur für über dass wenn wie was wo als auch nur noch "
    "bitte diese dieser alle",
    "fr": "le la les un une des du de et ou mais ne pas est sont être été a ont avez peut je tu il elle "
    "nous vous ils on se ce cet cette ces mon votre vos son sa ses dans sur pour par avec sans en à "
    "au aux que qui où très plus aucun veuillez c'est n'est d'un d'une",
    "es": "el la los las un una de del y o pero no es son está están ha han puede yo se su sus mi este esta "
    "en con sin para por a al que qué como dónde muy más lo",
    "it": "il lo la i gli le un una di del della dei e o ma non è sono ha ho può io si questo questa in con "
    "per da a al alla nel nella sul che come più molto",
    "pt": "o a os as um uma de do da dos das e ou mas não é são está foi tem pode eu você se seu sua este "
    "esta em no na com sem para por ao que como mais muito",
    "nl": "de het een van en of maar niet geen is zijn was wordt worden heeft kan ik je u uw we hij dit "
    "deze dat die in op met voor naar aan bij te om er ook",
    "sv": "en ett den det och eller men inte är var har kan ska jag du vi han hon din denna i på med för "
    "till av från att som om",
    "da": "en et den det og eller men ikke er var har kan skal jeg du vi han hun din denne i på med for til "
    "af av fra at som om",
    "pl": "i lub ale nie jest są był być może można ja się ten ta to w z na do od dla po przez że jak czy",
    "cs": "a nebo ale ne není je jsou byl být může nelze jsem se tento to v ve z na do od pro po že jak",
    "ro": "un o și şi sau dar nu este sunt a au fost poate se acest această în de din la pe cu pentru că să "
    "care",
    "fi": "ja tai mutta ei on ovat oli ole voi minä hän se tämä että kun jos kanssa",
    "tr": "bir ve veya ama değil var yok ben bu şu için ile çok daha gibi olarak",
}
FUNCTION_WORDS = {language: frozenset(words.split()) for language, words in _FUNCTION_WORDS.items()}

_SCRIPTS = {
    language: frozenset(scripts.split())
    for scripts, group in {
        "Latin": f"{' '.join(NAMES)} af ca cy eo et eu ga gl hr hu id is lt lv ms mt nb nn sk sl sq sw tl vi",
        "Cyrillic": "be bg mk ru uk",
        "Arabic": "ar fa ps ur",
        "Greek": "el",
        "Hebrew": "he",
        "Devanagari": "hi mr ne",
        "Thai": "th",
        "Han": "zh",
        "Han Hiragana Katakana": "ja",
        "Han Hangul": "ko",
    }.items()
    for language in group.split()
}


def scripts_of(language: str) -> frozenset[str]:
    """The scripts that it is written in. None are listed for a language that is unknown or has a choice."""
    return _SCRIPTS.get(language, frozenset())


@functools.lru_cache(maxsize=8192)
def script_of(letter: str) -> str:
    name = unicodedata.name(unicodedata.normalize("NFKC", letter)[0], "?").replace("-", " ").split()[0]
    return "Han" if name in ("CJK", "IDEOGRAPHIC") else name.title()


@functools.lru_cache(maxsize=65536)
def is_word_of(word: str, language: str) -> bool:
    """Whether the language has the word, in lower case or with a capital."""
    word = word.lower().replace("’", "'")
    if word in FUNCTION_WORDS.get(language, ()):
        return True
    return word in (known := lexicon(language)) or word.capitalize() in known


@functools.cache
def lexicon(language: str) -> Container[str]:
    """The language's word forms, or none. Loading takes up to a second, so ask only on suspicion."""
    from simplemma.strategies import LOW_MEMORY_DICTIONARY_FACTORY

    try:
        return LOW_MEMORY_DICTIONARY_FACTORY.get_dictionary(language)
    except ValueError:
        return ()
