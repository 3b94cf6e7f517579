"""Existing translations, as one kind of record whatever their file's format."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from levt_jax.documents.accelerators import Accelerators
from levt_jax.documents.target_language import as_tag, check_undeclared
from levt_jax.documents.units import Edit
from levt_jax.errors import LevtError
from levt_jax.text import languages

Rewrite = Callable[[Sequence[str], str], list[Edit]]

_SHORT_TAG = re.compile(r"</?([gx]\d{1,9})/?>")
_OPENING_TAG = re.compile(r"<([gx]\d{1,9})/?>")


class OtherLanguage(LevtError):
    """The file is sound, but it is not for the languages that were asked for."""


class TextPair(NamedTuple):
    """A source and its translation. Inline elements are short tags, the same one for the same element."""

    source: str
    translation: str


@dataclass(frozen=True, slots=True)
class TranslatedEntry:
    """A message that has a translation.

    Attributes:
        line: Where it starts, in the file that holds the translation.
        pairs: One, or one for each plural form.
        rewrite: From a translation for each pair, and a remark for the reviewer, to the edits that record
            those that differ and mark the entry for review. Raises `LineError` if they do not fit.
        context: What tells it from another message with the same source, as gettext's `msgctxt` does.
        approved: Whether its file does not mark it as fuzzy, a draft or in need of review.
        fault: What is wrong with the syntax of its translation, if anything is.
        written: Each pair's translation as the file has it, if that may differ: with its markup, its escapes
            and the rest of its ICU message.
    """

    line: int
    pairs: Sequence[TextPair]
    rewrite: Rewrite
    context: str | None = None
    approved: bool = True
    fault: str | None = None
    written: Sequence[str] = ()


@dataclass(frozen=True)
class TranslatedFile:
    """A file's existing translations.

    Attributes:
        text, encode: What the entries' edits apply to, and the way from edited text back to bytes.
        source, target: Its languages.
        marks: The accelerator marks that it declares.
        messages: Whether its texts are a program's messages, with accelerator marks and wrapped sentences.
        notes: Whether rewriting an entry puts the remark into the file.
        untranslated: How many of its messages have no translation, and so no entry.
    """

    name: str
    text: str
    entries: Sequence[TranslatedEntry]
    encode: Callable[[str], bytes]
    source: str
    target: str
    marks: str = ""
    messages: bool = True
    notes: bool = True
    untranslated: int = 0

    def accelerators(self) -> Accelerators | None:
        """The marks that its sources use. None if they are not messages."""
        if not self.messages:
            return None
        sources = [entry.pairs[0].source for entry in self.entries]
        return Accelerators.used_in(sources, languages.primary(self.source), self.marks)

    def check_target(self, path: Path) -> None:
        """Refuses the file at `path` if its words, or else its name, show another target language."""
        pairs = [entry.pairs[0] for entry in self.entries]
        check_undeclared(pairs, self.name, path, source=self.source, target=self.target)


class LanguageChoice(NamedTuple):
    """How one of a file's languages is chosen: as the caller wants, as the file declares, or by default."""

    side: str
    wanted: str | None
    default: str

    def given(self, declared: str | None, name: str) -> str:
        """The language, with a region if either names one. Raises `LevtError` if they disagree."""
        named = [as_tag(language) for language in (self.wanted, declared) if language]
        if len(set(map(languages.primary, named))) > 1:
            raise OtherLanguage(
                f"{name}: the {self.side} language is '{declared}', not '{self.wanted}'. "
                "Name another file or language, or correct the file."
            )
        return max(named, key=lambda tag: tag.count("-"), default=self.default)


class TagAlignment:
    """Gives a translation's short tags the numbers that the same elements have in its source.

    Each side is numbered from the left, so `<x1/> of <g2>it</g2>` may come as `<g1>sein</g1> <x2/>`.

    Attributes:
        translation: With the source's numbers, and new ones for elements that the source lacks.
    """

    def __init__(
        self,
        source: str,
        translation: str,
        source_identities: Mapping[str, Hashable],
        identities: Mapping[str, Hashable],
    ) -> None:
        """An identity tells an opening or single tag's element. Tags without one are paired in order."""
        waiting = defaultdict(list)
        for tag in _OPENING_TAG.finditer(source):
            waiting[tag[1][0], source_identities.get(tag[0])].append(tag[1])
        numbers = [int(name[1:]) for text in (source, translation) for name in _SHORT_TAG.findall(text)]
        names = {}
        for unused, tag in enumerate(_OPENING_TAG.finditer(translation), max(numbers, default=0) + 1):
            same = waiting[tag[1][0], identities.get(tag[0])]
            names[tag[1]] = same.pop(0) if same else f"{tag[1][0]}{unused}"
        self._own_names = {new: own for own, new in names.items()}
        self.translation = _renamed(translation, names)

    def restored(self, revised: str) -> str:
        """A changed `translation` with the numbers that it first had."""
        return _renamed(revised, self._own_names)


def _renamed(text: str, names: Mapping[str, str]) -> str:
    return _SHORT_TAG.sub(lambda tag: tag[0].replace(tag[1], names.get(tag[1], tag[1])), text)
