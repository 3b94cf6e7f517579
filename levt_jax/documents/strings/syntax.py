"""What a monolingual format of app strings provides, and the units that follow from it."""

import dataclasses
import functools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from levt_jax.documents.plural_bars import barred_forms, with_barred_forms
from levt_jax.documents.strings.entries import StringTree, StringValue
from levt_jax.documents.strings.plural_forms import plural_edits
from levt_jax.documents.strings.remarks import RemarkWriter
from levt_jax.documents.strings.settings import is_text
from levt_jax.documents.target_language import named_language
from levt_jax.documents.units import Document, Edit, Unit, check_language, edited
from levt_jax.documents.xml_source import encoder
from levt_jax.errors import LevtError
from levt_jax.text import languages
from levt_jax.text.encoding import decode


def decoded_unicode(data: bytes, name: str) -> tuple[str, Callable[[str], bytes]]:
    """The text of a file in UTF-8 or UTF-16, and the way back to its bytes."""
    text = decode(data, name)
    return text, encoder(data, text, name)


@dataclass(frozen=True)
class StringSyntax:
    """A format.

    Attributes:
        parse: From a file's text, its name, and the languages of which a key around all others may be one.
        decode: From a file's bytes and name to its text, and the way back.
        adapted: From the text of a translation and that of its source to the former, with whatever it
            needs in order to hold the latter's entries.
        overlay: From a source and the path of its translation to the source's text, without the entries
            that the program finds in the source itself.
    """

    parse: Callable[[str, str, Sequence[str]], StringTree]
    decode: Callable[[bytes, str], tuple[str, Callable[[str], bytes]]] = decoded_unicode
    adapted: Callable[[StringTree, StringTree], str] = lambda kept, source: kept.text
    overlay: Callable[[StringTree, Path], str] = lambda source, output: source.text

    def read(self, data: bytes, name: str, *, source: str, target: str) -> Document:
        """Every string that is text. The document's text has the target's plural forms and locale."""
        text, encode = self.decode(data, name)
        template, lines = self.template(text, name, source=source, target=target)
        return document_of(template, encode, lines)

    def template(
        self, text: str, name: str, *, source: str, target: str
    ) -> tuple[StringTree, dict[str, int]]:
        """The file as the target needs it but for its words, and the line that each key came from."""
        tree = self.parse(text, name, [source])
        if tree.locale:
            check_language(tree.where(tree.locale.span[0]), "source", tree.locale.text, source, target)
        lines = {key: tree.line(entry.span[0]) for key, entry in tree.root.walk()}
        if languages.tag(source) == languages.tag(target):
            return tree, lines
        edits = plural_edits(tree, source, target)
        if tree.locale:
            edits.append(Edit(tree.locale.span, tree.locale.write(target)))
        if edits:
            tree = self.parse(edited(text, edits), name, [target])
        line = 1
        for key, _ in tree.root.walk():
            line = lines.setdefault(key, line)  # A new plural form takes the line of the entry before it.
        return tree, lines


def document_of(tree: StringTree, encode: Callable[[str], bytes], lines: dict[str, int]) -> Document:
    """With a unit for each string that is text and whose key is in `lines`."""
    strings = [(key, value) for key, value in tree.root.strings() if is_text(value.text, key)]
    remarks = RemarkWriter(tree)
    units = [_unit(key, value, lines[key], remarks) for key, value in strings if key in lines]
    return Document(tree.text, units, encode, pairs=[(value.text, "") for _, value in strings])


def within_locale(tree: StringTree, expected: Sequence[str], quote: Callable[[str], str]) -> StringTree:
    """The tree below a key such as Rails's `en:`, if there is one around all others."""
    groups = [entry for entry in tree.root.children if _is_locale(entry.key) and not entry.value]
    named = named_language(Path(tree.name))
    wanted = {languages.primary(language) for language in (*expected, named) if language}
    own = next((entry for entry in groups if languages.primary(entry.key) in wanted), None)
    if own is None or len(groups) < len(tree.root.children):
        return tree
    if len(groups) > 1:
        raise LevtError(f"{tree.name} holds several languages. Give each a file of its own.")
    return dataclasses.replace(tree, root=own, locale=StringValue(own.key_span, own.key, quote))


def _is_locale(key: str) -> bool:
    return bool(re.fullmatch(r"[a-z]{2,3}(?:[-_][A-Za-z\d]{2,4}){0,2}", key) and languages.identify(key))


def _unit(key: str, value: StringValue, line: int, remarks: RemarkWriter) -> Unit:
    def fill(translations: Sequence[str], remark: str) -> list[Edit]:
        text = with_barred_forms(value.text, iter(translations))
        return [] if text == value.text else [Edit(value.span, value.write(text))]

    return Unit(line, barred_forms(value.text), fill, key, comment=functools.partial(remarks.edits, key))
