"""Completing an existing translation of app strings, and noticing the keys whose source has changed since."""

import dataclasses
from collections.abc import Collection, Iterator

from levt_jax.documents.record import OutputRecord, digest
from levt_jax.documents.strings.entries import StringTree
from levt_jax.documents.strings.merging import EntryMerge
from levt_jax.documents.strings.syntax import StringSyntax, document_of
from levt_jax.documents.units import Document, check_language, newline_of
from levt_jax.errors import LevtError


class Completion:
    """A source file, and the translation that it is to be written into.

    Attributes:
        document: The file that will be written, with a unit for each string that is missing from it.
        notices: What a person must decide, by the line of the source.
        pairs: The source and the translation of each string that has one already.
        is_new: Whether nothing is kept.
    """

    def __init__(self, syntax: StringSyntax, data: bytes, name: str, *, source: str, target: str) -> None:
        self._syntax, self._languages = syntax, (source, target)
        text, encode = syntax.decode(data, name)
        self._template, self._lines = syntax.template(text, name, source=source, target=target)
        self._texts = _texts(self._template)
        self._outdated: dict[str, str] = {}
        self.document = document_of(self._template, encode, self._lines)
        self.notices: list[tuple[int, str]] = []
        self.pairs: list[tuple[str, str]] = []
        self.is_new = True

    def keep(self, data: bytes, name: str, record: OutputRecord) -> None:
        """Takes the existing translation as the file to be written."""
        self.is_new = False
        text, encode = self._syntax.decode(data, name)
        kept = self._parse(text, name)
        if not kept.root.children:
            self.document = _with_comments(self.document, kept)
            return
        if self._template.root.key and not kept.root.key:
            raise LevtError(
                f"{name} does not have '{self._template.root.key}' around its keys. Name another file."
            )
        merge = EntryMerge(self._template, kept)
        if merge.edits and (adapted := self._syntax.adapted(kept, self._template)) != text:
            merge = EntryMerge(self._template, self._parse(adapted, name))
        own = {key: text for key, text in _texts(kept).items() if key in self._texts}
        untranslated = set(record.untranslated)
        failed = {
            key for key, text in own.items() if text == self._texts[key] and digest(key) in untranslated
        }
        lines = {key: self._lines[key] for key in merge.added | failed}
        document = document_of(merge.applied(self._parse), encode, lines)
        self.document = dataclasses.replace(document, pairs=self.document.pairs)
        self.pairs = [(self._texts[key], text) for key, text in own.items()]
        self._outdated = dict(self._outdated_sources(own, record))
        changed = f"has changed since it was translated. Update it in {name}, or delete it there"
        clashing = f"was not added, since {name} has another structure there"
        self.notices += [(self._lines[key], f"'{key}' {changed}") for key in self._outdated]
        self.notices += [(self._lines[key], f"'{key}' {clashing}") for key in merge.clashes]

    def record(self, written: str, failed: Collection[str]) -> OutputRecord:
        """For the text that is written. An outdated key stays so until somebody edits its translation."""
        translations = _texts(self._parse(written, self._template.name))
        keys = {key: digest(key) for key in self._texts if key in translations}
        return OutputRecord(
            sources={name: self._outdated.get(key) or digest(self._texts[key]) for key, name in keys.items()},
            translations={name: digest(translations[key]) for key, name in keys.items()},
            untranslated=sorted(map(digest, failed)),
        )

    def _parse(self, text: str, name: str) -> StringTree:
        source, target = self._languages
        tree = self._syntax.parse(text, name, [target, source])
        if tree.locale:
            check_language(tree.where(tree.locale.span[0]), "target", tree.locale.text, target, source)
        return tree

    def _outdated_sources(self, own: dict[str, str], record: OutputRecord) -> Iterator[tuple[str, str]]:
        """Each key whose source has changed and whose translation has not, with the old source's digest."""
        for key, translation in own.items():
            name = digest(key)
            old = record.sources.get(name)
            if (
                old
                and old != digest(self._texts[key])
                and record.translations.get(name) == digest(translation)
            ):
                yield key, old


def _texts(tree: StringTree) -> dict[str, str]:
    return {key: value.text for key, value in tree.root.strings() if value.text}


def _with_comments(document: Document, kept: StringTree) -> Document:
    """A file without entries may still hold notes, or translations that were commented out. They go last."""
    comments = kept.comment.findall(kept.text) if kept.comment else []
    own = set(kept.comment.findall(document.text)) if kept.comment else set()
    newline = newline_of(document.text)
    tail = "".join(comment + newline for comment in comments if comment not in own)
    return dataclasses.replace(
        document, encode=lambda text: document.encode(text + (tail and newline + tail))
    )
