"""The existing translations of a gettext catalogue."""

import functools
import json
from collections.abc import Sequence

from levt_jax.documents.existing.entries import LanguageChoice, TextPair, TranslatedEntry, TranslatedFile
from levt_jax.documents.po_formats import as_read, as_written
from levt_jax.documents.po_header import Plurals, declared_marks, header_field, parsed, plurals_of
from levt_jax.documents.po_syntax import PoEntry, format_string
from levt_jax.documents.po_writing import check_writable, review_edits, source_forms
from levt_jax.documents.units import Edit, newline_of
from levt_jax.documents.xml_source import encoder
from levt_jax.errors import LevtError
from levt_jax.text.encoding import evident_encoding

_LIKE_ENGLISH = Plurals(count=2, singular=0, singular_is_shared=False)


def read_entries(data: bytes, name: str, source: LanguageChoice, target: LanguageChoice) -> TranslatedFile:
    """The entries that have a translation. Fuzzy ones are not approved."""
    text, encoding, entries = parsed(data, name)
    if not text.strip():
        raise LevtError(f"{name} is empty. Export the catalogue again.")
    first = next((entry for entry in entries if entry.is_header), None)
    header, newline = first.strings["msgstr"] if first else "", newline_of(text)
    rule = header_field(header, "Plural-Forms")
    where = f"{name}, line {first.line if first else 1}"
    plurals = (None if "INTEGER" in rule else plurals_of(rule, where)) or _LIKE_ENGLISH

    is_ascii = header_field(header, "Content-Type").lower().endswith("ascii")
    writable = "ASCII" if is_ascii else encoding

    def rewrite(entry: PoEntry, translations: Sequence[str], remark: str) -> list[Edit]:
        edits = review_edits(entry, remark, text, writable, newline)
        for (keyword, span), translation in zip(entry.spans.items(), translations, strict=True):
            old = entry.strings[keyword]
            if translation != as_read(old, entry.flags):
                new = as_written(translation, old, entry.flags)
                check_writable(old, new, entry.flags, writable)
                edits.append(Edit(span, format_string(keyword, new, newline)))
        return edits

    translated = [
        TranslatedEntry(
            entry.line,
            _pairs(entry, plurals),
            functools.partial(rewrite, entry),
            context=entry.strings.get("msgctxt"),
            approved="fuzzy" not in entry.flags,
            written=[json.dumps(text, ensure_ascii=False)[1:-1] for text in entry.translations],
        )
        for entry in entries
        if any(entry.translations) and not entry.is_header and not entry.is_credits
    ]
    return TranslatedFile(
        name,
        text,
        translated,
        encoder(data, text, name) if evident_encoding(data) else lambda revised: revised.encode(encoding),
        source.given(header_field(header, "X-Source-Language"), name),
        target.given(header_field(header, "Language"), name),
        marks=declared_marks(header, entries),
        untranslated=sum(not any(entry.translations) and not entry.is_header for entry in entries),
    )


def _pairs(entry: PoEntry, plurals: Plurals) -> list[TextPair]:
    """A form that the header does not provide for translates the plural."""
    sources, plural = source_forms(entry, plurals), entry.strings.get("msgid_plural", "")
    return [
        TextPair(
            as_read(sources.get(keyword, plural), entry.flags), as_read(entry.strings[keyword], entry.flags)
        )
        for keyword in entry.spans
    ]
