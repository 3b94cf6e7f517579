"""How a line sounds: its syllables, their stress, and its rhyme. Everything is counted on whole words."""

import functools
import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

import regex

from levt_jax.poetry.sounds.espeak import phonemes
from levt_jax.poetry.sounds.lexicon import Lexicon, extra, lexicon

STRESSED, UNSTRESSED, EITHER = MARKS = "1", "0", "x"

WORD = regex.compile(r"(?V1)\p{Han}|[[\p{L}\p{M}\p{N}]--\p{Han}]+(?:['’][\p{Latin}\p{M}]*)*")

_LONGEST_WORD = 64
_EVERYDAY = 1e-4
"""A word so frequent is known, though the list of lemmas lacks it, as it does `loin`."""

_VOWEL = regex.compile("[aeiouyæøœɐɑɒɔəɚɛɜɪʊʌᵻ\u0329]")
_ELISION = regex.compile(r"^(?:[cdjlmnst]|\p{L}*qu)'")
_FINAL_MUTE_E = regex.compile(r"e(s|nt)?$")
_INNER_MUTE_E = regex.compile(
    r"(?<=[bcdfgj-np-tvz]|[cp]h|[gq]u)e(?=(?:[bcdfgj-np-tvz]|[bcfgp]l|[bcdfgptv]r|[cp]h)[aeiouyéèêâîô])"
)
_GLIDES = {("y", "i"), ("y", "ɛ̃"), ("i", "ɛ̃")}
"""Two vowels of eSpeak NG that are one syllable, as in `nuit`, `juin` and `rien`."""
_CLOSED_O = regex.compile(r"(?:au|ô)(?!r)[^aeiouy]+(?:e|es|ent)?$")
_MEDIAL = regex.compile("^[iuv](?=[aeo])")

# The accent that eSpeak NG speaks has distinctions that rhyme ignores.
_ENGLISH = {"ɾ": "t", "ʔ": "t", "n̩": "ə n", "əl": "ə l", "ᵻ": "ɪ", "ɐ": "ə", "oːɹ": "ɔːɹ", "oː": "ɔː"}
_ENGLISH |= {"aɪə": "aɪ ə", "iə": "iː ə", "ɔ": "ɔː"}
_GERMAN = {"??": "ʊ ɾ", "r": "ɾ", "ɑ": "a", "ts": "t s"}


class Sound(NamedTuple):
    """How one word is pronounced: its syllables, stress and rhyme.

    Attributes:
        stress: A mark for each syllable.
        rhyme: The phonemes from the last stressed vowel on. Empty if they are not known.
        vowel_onset: It begins with a vowel, which silences a mute e before it.
        mute: In French, `e` if it ends in a mute e, and `es` if a silent consonant shields that.
    """

    stress: str
    rhyme: tuple[str, ...]
    vowel_onset: bool = False
    mute: str = ""


class Word(NamedTuple):
    """A word as it is written in a line, with its lemma and its sound.

    Attributes:
        bare: In lower case, without an elided word before it: `amour` for `L'amour`.
        known: It is in the language's lexicon. If not, its sound is a guess from its spelling.
        content: It is no function word.
        negates: It is a word like `not`.
    """

    text: str
    bare: str
    lemma: str
    sound: Sound
    known: bool
    content: bool
    negates: bool = False


class Speech:
    """Splits one language's text into words and pronounces them. `speech` returns a shared one."""

    def __init__(self, words: Lexicon) -> None:
        self.lexicon, self.language = words, words.language
        self._sound = _SOUNDS[words.language]
        self.word = functools.lru_cache(1 << 17)(self._word)

    def words(self, line: str) -> list[Word]:
        line = unicodedata.normalize("NFC", line).replace("-t-", "-t'" if self.language == "fr" else "-t-")
        return [self.word(text) for text in WORD.findall(line)]

    def _word(self, text: str) -> Word:
        spelt = text.replace("’", "'")
        whole = spelt.lower()
        bare = (_ELISION.sub("", whole) if self.language == "fr" else whole.removesuffix("'s")).rstrip("'")
        cased = spelt if self.language == "de" else bare
        content = bool(bare) and bare.partition("'")[0] not in self.lexicon.function_words
        sound = self._sound(whole[:_LONGEST_WORD], content) if bare else Sound("", ())
        listed = self.lexicon.knows(cased) or self.lexicon.knows(spelt)
        known = bool(sound.rhyme) and (listed or self.lexicon.frequency(bare) > _EVERYDAY)
        negates = (
            bare in self.lexicon.negations or whole == "ne" or whole.startswith("n'") or whole.endswith("n't")
        )
        return Word(text, bare.replace("œ", "oe"), self.lexicon.lemma(cased), sound, known, content, negates)


_speech = functools.cache(Speech)


def speech(language: str) -> Speech:
    """The process's one `Speech` for a language tag."""
    return _speech(lexicon(language))


def stress_of(words: Sequence[Word]) -> str:
    """A stress mark for each syllable of a line. As in French verse, a mute e counts before a consonant."""
    marks = []
    for word, following in zip(words, [*words[1:], None], strict=False):
        mute = word.sound.mute
        sounded = mute and following and (mute == "es" or not following.sound.vowel_onset)
        marks.append(word.sound.stress + UNSTRESSED if sounded else word.sound.stress)
    return "".join(marks)


def is_strict_rhyme(one: Word, other: Word) -> bool:
    """Whether two different words have the same sounds from the last stressed vowel on."""
    return one.bare != other.bare and bool(one.sound.rhyme) and one.sound.rhyme == other.sound.rhyme


def is_slant_rhyme(one: Word, other: Word) -> bool:
    """Whether two different words share their last stressed vowel, or the sounds after it."""
    these, those = one.sound.rhyme, other.sound.rhyme
    if one.bare == other.bare or not these or not those:
        return False
    return these[0] == those[0] or (len(these) > 1 and these[1:] == those[1:])


def _by_stress_marks(voice: str, merged: dict[str, str], word: str, content: bool) -> Sound:
    """English and German. Verse may stress any monosyllable, and any syllable with no stress beside it."""
    sounds: list[str] = []
    marks: list[tuple[int, str]] = []
    transcription = phonemes(word, voice)
    for phoneme in transcription:
        plain = phoneme.lstrip("ˈˌ")
        mark = phoneme[: len(phoneme) - len(plain)]
        for sound in merged.get(plain, plain).split():
            if not sound.startswith("(") and _VOWEL.search(sound):
                marks.append((len(sounds), mark))
                mark = ""
            sounds.append(sound)
    if not marks:
        return Sound("", ())
    stressed = [index for index, (_, mark) in enumerate(marks) if mark] or [0]
    stress = ""
    for index, (_, mark) in enumerate(marks):
        is_weak = not mark and (index - 1 in stressed or index + 1 in stressed)
        stress += STRESSED if mark == "ˈ" else UNSTRESSED if is_weak else EITHER
    rhyme = () if _is_foreign(transcription) else tuple(sounds[marks[stressed[-1]][0] :])
    return Sound(stress if len(marks) > 1 else EITHER, rhyme)


def _french(word: str, content: bool) -> Sound:
    """The stress is on the last sounded vowel. Verse sounds every mute e inside a word, unlike speech."""
    transcription = ["i"] if word == "y" else phonemes(_respelt(word), "fr")
    sounds = [phoneme.strip("ˈˌː-") for phoneme in transcription if phoneme and not phoneme.startswith("(")]
    vowels = [
        index
        for index, sound in enumerate(sounds)
        if _VOWEL.search(sound) and tuple(sounds[index : index + 2]) not in _GLIDES
    ]
    if not vowels:
        return Sound("", ())
    if len(vowels) > 1 and sounds[-1] == "ə":
        sounds, vowels = sounds[:-1], vowels[:-1]
    schwas = sum(sounds[index] == "ə" for index in vowels)
    count = len(vowels) + max(0, len(_INNER_MUTE_E.findall(word)) - schwas)
    ending = _FINAL_MUTE_E.search(word) if vowels[-1] < len(sounds) - 1 else None
    vowel, *coda = sounds[vowels[-1] :]
    if vowel in ("o", "ɔ"):  # The spelling tells these apart better than eSpeak NG does.
        vowel = "o" if coda in ([], ["z"]) or _CLOSED_O.search(word) else "ɔ"
    vowel = "ɛ" if word.endswith("ai") else vowel
    return Sound(
        UNSTRESSED * (count - 1) + (STRESSED if content else UNSTRESSED if vowel == "ə" else EITHER),
        () if _is_foreign(transcription) else (vowel, *coda),
        vowel_onset=bool(transcription[0]) and (vowels[0] == 0 or word.startswith(("hui", "oi", "yeu"))),
        mute="" if not ending else "es" if ending[1] else "e",
    )


def _respelt(word: str) -> str:
    """A like-sounding form for a French word in `-ent`, where eSpeak NG must guess whether it is a verb."""
    words = lexicon("fr")
    if not word.endswith("ent") or not words.knows(word):
        return word
    if words.lemma(word) == word[:-2] + "r":
        return word[:-2] + "s"
    return word[:-3] + "ant" if words.lemma(word) == word else word


def _chinese(word: str, content: bool) -> Sound:
    """A character is a syllable. It rhymes by its Mandarin final, without the glide and the tone."""
    pinyin = extra("pypinyin")
    finals = pinyin.lazy_pinyin(word, style=pinyin.Style.FINALS, errors="ignore")
    if not finals or not finals[0]:
        return Sound(EITHER, ())
    (initial,) = pinyin.lazy_pinyin(word, style=pinyin.Style.INITIALS)
    final = "ɿ" if finals[0] == "i" and initial[:1] in ("z", "c", "s", "r") else finals[0]
    final = {"ie": "ê", "ve": "ê"}.get(final, _MEDIAL.sub("", final))
    return Sound(EITHER, tuple(regex.findall("ng|n|[^n]+", final)))


def _is_foreign(transcription: list[str]) -> bool:
    return any(phoneme.startswith("(") for phoneme in transcription)


_SOUNDS: dict[str, Callable[[str, bool], Sound]] = {
    "de": functools.partial(_by_stress_marks, "de", _GERMAN),
    "en": functools.partial(_by_stress_marks, "en-us", _ENGLISH),
    "fr": _french,
    "zh": _chinese,
}
