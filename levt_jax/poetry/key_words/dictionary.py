"""Bilingual dictionaries: FreeDict's in the format of dictd, CC-CEDICT, or any glossary."""

import collections
import string
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import regex

from levt_jax.errors import LevtError
from levt_jax.files import read_at_most
from levt_jax.glossary import Glossary
from levt_jax.text.encoding import decode

MAX_BYTES = 256 << 20
"""The limit on a dictionary's size, after unpacking."""

FREEDICT_FOLDER = Path("/usr/share/dictd")

_FREEDICT_CODES = {"de": "deu", "en": "eng", "fr": "fra"}
_FREEDICT_NAME = regex.compile(r"freedict-[a-z]{3}-[a-z]{3}")
_BASE_64 = {
    digit: value
    for value, digit in enumerate(string.ascii_uppercase + string.ascii_lowercase + "0123456789+/")
}
_INDEX_LINE = regex.compile(r"^([^\t\n ]+)\t([A-Za-z0-9+/]{1,8})\t([A-Za-z0-9+/]{1,8})\r?$", regex.MULTILINE)
_CEDICT_LINE = regex.compile(r"^(\S+) (\S+) \[([^\]\n]*)\] /([^\n]*)/\s*?$", regex.MULTILINE)
_ASIDE = regex.compile(r"\([^()]*\)|\[[^\[\]]*\]|<[^<>]*>|\{[^{}]*\}|^\d+\.")
_PRONUNCIATION = regex.compile(r" /[^/ ]+/")
_NO_GLOSS = regex.compile(
    r"CL:|surname |\bvariant of|^see |^used in|abbr\.|classifier|\bpr\.|radical|\p{Han}"
)
_VARIANT = regex.compile(r"variant of (\p{Han}+)")


class DictionaryEntry(NamedTuple):
    """What a dictionary has for one word: its translations, in the dictionary's order.

    Attributes:
        headword: For Chinese, in simplified characters.
        allusive: The dictionary lists it as an idiom or a name.
    """

    headword: str
    translations: tuple[str, ...]
    allusive: bool = False


Dictionary = Callable[[str], DictionaryEntry | None]


def find_dictionary(
    path: str | Path | None, source: str, target: str, warn: Callable[[str], None] = lambda message: None
) -> Dictionary | None:
    """Opens the dictionary at `path`, or else FreeDict's for these languages. None if not installed."""
    if path is None:
        installed = FREEDICT_FOLDER / f"{_freedict_name(source, target)}.index"
        return _FreeDict(installed) if installed.is_file() else None
    path = Path(path).expanduser()
    wrong_pair = LevtError(f"{path} is not from '{source}' to '{target}'. {how_to_get(source, target)}")
    if path.suffix == ".index":
        if _FREEDICT_NAME.fullmatch(path.stem) and path.stem != _freedict_name(source, target):
            raise wrong_pair
        return _FreeDict(path)
    if source == "zh" and _CEDICT_LINE.search((content := _unpacked(path))[:8192].decode(errors="ignore")):
        if target != "en":
            raise wrong_pair
        return _Cedict(decode(content, str(path)))
    glossary = Glossary.load(path, source=source, target=target)
    for warning in glossary.warnings:
        warn(warning)

    def look_up(word: str) -> DictionaryEntry | None:
        found = (
            match.constraint for match in glossary.find(word, lemmas=False) if match.span == (0, len(word))
        )
        return next((DictionaryEntry(word, term.forms) for term in found if term), None)

    return look_up


def how_to_get(source: str, target: str) -> str:
    """A sentence that tells the user where to get a dictionary for these languages."""
    if (source, target) == ("zh", "en"):
        return "Download CC-CEDICT from mdbg.net, and name its file with --dictionary."
    if {source, target} <= _FREEDICT_CODES.keys():
        return f"Install dict-{_freedict_name(source, target)}, or name one with --dictionary."
    return "Name one with --dictionary."


class _FreeDict:
    def __init__(self, index: Path) -> None:
        self._places = collections.defaultdict(list)
        for word, *place in _INDEX_LINE.findall(decode(_unpacked(index), str(index))):
            self._places[word.lower()].append(place)
        if not self._places:
            raise LevtError(
                f"{index} is not the index of a dictd dictionary, such as freedict-eng-fra.index."
            )
        plain = index.with_suffix(".dict")
        self._articles = _unpacked(plain if plain.exists() else index.with_suffix(".dict.dz"))

    def __call__(self, word: str) -> DictionaryEntry | None:
        senses = (
            sense for place in self._places.get(word.lower(), ()) for sense in self._senses(word, *place)
        )
        found = tuple(dict.fromkeys(one for sense in senses for one in _phrases(sense, "[,;]")))
        return DictionaryEntry(word, found) if found else None

    def _senses(self, word: str, start: str, length: str) -> Iterator[str]:
        """The lines after an article's head. Notes and examples are indented."""
        first, size = (
            sum(_BASE_64[digit] << 6 * place for place, digit in enumerate(number[::-1]))
            for number in (start, length)
        )
        head, *lines = self._articles[first : first + size].decode(errors="replace").split("\n")
        if _letters(head.partition(" /")[0]) != _letters(word):  # The index also leads from abbreviations.
            return iter(())
        return (_PRONUNCIATION.sub("", line) for line in lines if not line.startswith(("  ", " see:")))


class _Cedict:
    def __init__(self, text: str) -> None:
        self._readings = collections.defaultdict(list)
        for traditional, simplified, pinyin, glosses in _CEDICT_LINE.findall(text):
            for headword in {traditional, simplified}:
                self._readings[headword].append((pinyin[:1].isupper(), pinyin, simplified, glosses))

    def __call__(self, word: str, *, follow: bool = True) -> DictionaryEntry | None:
        """Names come last, and of the other readings the one with the most senses first.

        A name without a plain gloss is spelt in pinyin.
        """
        readings = sorted(
            self._readings.get(word, ()), key=lambda one: (one[0], -one[3].count("/") - one[3].count(";"))
        )
        senses = "/".join(glosses for *_, glosses in readings)
        phrases = (one.removeprefix("to ") for one in _phrases(senses, "[/;]") if not _NO_GLOSS.search(one))
        found = tuple(dict.fromkeys(phrase.partition(",")[0] for phrase in phrases))
        if not readings:
            return None
        is_name, pinyin, simplified, _ = readings[0]
        if found:
            return DictionaryEntry(simplified, found, len(word) > 1 and (is_name or "idiom" in senses))
        if is_name:
            return DictionaryEntry(
                simplified, (_letters(regex.sub(r"\d", "", pinyin)).capitalize(),), allusive=True
            )
        variant = _VARIANT.search(senses)
        return self(variant[1], follow=False) if variant and follow else None


def _phrases(senses: str, separator: str) -> Iterator[str]:
    bare = _ASIDE.sub("", _ASIDE.sub("", senses))  # Twice, for an aside within an aside.
    return filter(None, (" ".join(phrase.split()) for phrase in regex.split(separator, bare)))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _freedict_name(source: str, target: str) -> str:
    return f"freedict-{_FREEDICT_CODES.get(source, source)}-{_FREEDICT_CODES.get(target, target)}"


def _unpacked(path: Path) -> bytes:
    too_large = f"{path} is over the limit of {MAX_BYTES >> 20} MB for a dictionary."
    return read_at_most(path, MAX_BYTES, too_large, gunzip=True)
