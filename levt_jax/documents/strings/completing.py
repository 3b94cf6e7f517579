"""Completing an existing translation of app strings, and noticing the keys whose source has changed since."""

import dataclasses
from collections.abc import Collection, Iterator
from pathlib import Path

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
        is_copy: Whether it has all the entries of the source, and nothing is kept.
    """

    def __init__(
        self, syntax: StringSyntax, data: bytes, name: str, output: Path | None, *, source: str, target: str
    ) -> None:
        self._syntax, self._languages = syntax, (source, target)
        text, encode = syntax.decode(data, name)
        self._template, self._lines = syntax.template(text, name, source=source, target=target)
        self.is_copy = True
        if output and (overlay := syntax.overlay(self._template, output)) != self._template.text:
            self._template, self.is_copy = syntax.parse(overlay, name, [target]), False
        self._texts = _texts(self._template)
        self._outdated: dict[str, str] = {}
        self._flagged: list[str] = []
        self._retried: set[str] = set()
        self.document = document_of(self._template, encode, self._lines)
        self.notices: list[tuple[int, str]] = []
        self.pairs: list[tuple[str, str]] = []

    def keep(self, data: bytes, name: str, record: OutputRecord) -> None:
        """Takes the existing translation as the file to be written."""
        self.is_copy = False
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
        untranslated = {*record.untranslated, *record.retried}
        self._retried = {
            key for key, text in own.items() if text == self._texts[key] and digest(key) in untranslated
        }
        lines = {key: self._lines[key] for key in merge.added | self._retried}
        document = document_of(merge.applied(self._parse), encode, lines)
        self.document = dataclasses.replace(document, pairs=self.document.pairs)
        self.pairs = [(self._texts[key], text) for key, text in own.items()]
        self._outdated = dict(self._outdated_sources(own, record))
        flagged = set(record.flagged)
        self._flagged = [
            key for key, text in own.items() if digest(key) in flagged and not _is_edited(record, key, text)
        ]
        unchecked = f"was flagged when it was translated, and has not been edited since. Check it in {name}"
        self.notices += [(self._lines[key], f"'{key}' {unchecked}") for key in self._flagged]
        changed = f"has changed since it was translated. Update it in {name}, or delete it there"
        clashing = f"was not added, since {name} has another structure there"
        self.notices += [(self._lines[key], f"'{key}' {changed}") for key in self._outdated]
        self.notices += [(self._lines[key], f"'{key}' {clashing}") for key in merge.clashes]

    def record(self, written: str, failed: Collection[str], flagged: Collection[str]) -> OutputRecord:
        """For the text that is written. An outdated key stays so until somebody edits its translation."""
        translations = _texts(self._parse(written, self._template.name))
        keys = {key: digest(key) for key in self._texts if key in translations}
        return OutputRecord(
            sources={name: self._outdated.get(key) or digest(self._texts[key]) for key, name in keys.items()},
            translations={name: digest(translations[key]) for key, name in keys.items()},
            changed={digest(key): digest(self._texts[key]) for key in self._outdated},
            untranslated=sorted(map(digest, failed)),
            flagged=sorted(map(digest, {*flagged, *self._flagged})),
            retried=sorted(map(digest, self._retried.difference(failed))),
        )

    def _parse(self, text: str, name: str) -> StringTree:
        source, target = self._languages
        tree = self._syntax.parse(text, name, [target, source])
        if tree.locale:
            check_language(tree.where(tree.locale.span[0]), "target", tree.locale.text, target, source)
        return tree

    def _outdated_sources(self, own: dict[str, str], record: OutputRecord) -> Iterator[tuple[str, str]]:
        """Each key whose translation belongs to another source, with that source's digest.

        An edit answers a change of the source only if a run had reported that change. Any earlier one may be
        a correction of the old translation.
        """
        for key, translation in own.items():
            old = record.sources.get(name := digest(key))
            if name in record.changed and _is_edited(record, key, translation):
                old = record.changed[name]
            if old and old != digest(self._texts[key]) and key not in self._retried:
                yield key, old


def _is_edited(record: OutputRecord, key: str, translation: str) -> bool:
    return record.translations.get(digest(key)) != digest(translation)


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
