"""Gettext catalogues: which entries to fill, and how, so that `msgfmt --check` accepts the result."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from levt_jax.documents.po_formats import as_read, as_written
from levt_jax.documents.po_header import (
    Plurals,
    completed_header,
    declared_marks,
    header_field,
    parsed,
    plurals_of,
)
from levt_jax.documents.po_syntax import PoEntry, format_string, parse
from levt_jax.documents.po_writing import check_writable, review_edits, source_forms
from levt_jax.documents.units import Document, Edit, Unit, check_language, edited, newline_of
from levt_jax.errors import LevtError, LineError

_OBSOLETE = re.compile(r"^#~ *(msg.*|\".*)", re.MULTILINE)
_OWN_COMMENT = re.compile(r"^# [^\r\n]*", re.MULTILINE)


@dataclass(frozen=True)
class _Catalogue:
    """What filling an entry needs to know about its file."""

    text: str
    encoding: str
    newline: str
    plurals: Plurals | None
    header_edits: list[Edit]


def read(data: bytes, name: str, *, source: str, target: str) -> Document:
    """The entries that have no translation at all."""
    text, encoding, entries = parsed(data, name)
    if not text.strip():
        raise LevtError(f"{name} is empty. Extract the messages again.")
    headers = {entry.domain: entry for entry in reversed(entries) if entry.is_header}
    domains: dict[str, list[PoEntry]] = {}
    for entry in entries:
        domains.setdefault(entry.domain, []).append(entry)
    units = []
    for domain, members in domains.items():
        # A domain without a header of its own is served by the file's first.
        header = headers.get(domain) or min(headers.values(), key=lambda one: one.line, default=None)
        where = f"{name}, line {header.line if header else 1}"
        written = header.strings["msgstr"] if header else ""
        check_language(
            where,
            "source",
            header_field(written, "X-Source-Language"),
            source,
            header_field(written, "Language") or target,
        )
        check_language(where, "target", header_field(written, "Language"), target, source)
        has_plurals = any("msgid_plural" in entry.strings for entry in entries)
        completed, newline = completed_header(written, target, encoding, has_plurals), newline_of(text)
        start = members[0].span[0] if domain != PoEntry.domain else 0
        edits = [] if completed == written else [_header_edit(header, start, completed, newline)]
        catalogue = _Catalogue(
            text, encoding, newline, plurals_of(header_field(completed, "Plural-Forms"), where), edits
        )
        units += [_unit(entry, catalogue) for entry in members if _is_untranslated(entry)]
    fields = "\n".join(header.strings["msgstr"] for header in headers.values())
    return Document(
        text,
        sorted(units, key=lambda unit: unit.line),
        lambda filled: filled.encode(encoding),
        pairs=[(entry.strings["msgid"], entry.translations[0]) for entry in entries if not entry.is_header],
        declares_target=bool(header_field(fields, "Language")),
        marks=declared_marks(fields, entries),
    )


def declared_locale(data: bytes, name: str) -> str | None:
    """The header's `Language`."""
    headers = (entry.strings["msgstr"] for entry in parsed(data, name)[2] if entry.is_header)
    return header_field(next(headers, ""), "Language") or None


def merged(kept: bytes, kept_name: str, data: bytes, name: str) -> bytes:
    """The catalogue `kept`, with the entries and translations of the catalogue `data` that it lacks."""
    (text, encoding, entries), (new_text, _, new_entries) = parsed(kept, kept_name), parsed(data, name)
    own, newline = {entry.key: entry for entry in entries}, newline_of(text)
    obsolete = {entry.key[1:] for entry in parse("\n".join(_OBSOLETE.findall(text)), kept_name, encoding)}
    edits, added, domain = [], "", entries[-1].domain if entries else PoEntry.domain
    for entry in (entry for entry in new_entries if not entry.is_header):
        whole, old = re.sub(r"\r\n?|\n", newline, new_text[slice(*entry.span)]), own.get(entry.key)
        changed = old and old.strings.get("msgid_plural") != entry.strings.get("msgid_plural")
        if (old is None and entry.key[1:] in obsolete) or (old and changed and any(old.translations)):
            raise LevtError(
                f"{name}, line {entry.line}: {kept_name} has an older translation of this entry. "
                f"Run `msgmerge --update {kept_name} {name}`, and translate {kept_name} itself."
            )
        if old is None:
            if entry.domain != domain:
                added += f"{newline}domain {(domain := entry.domain)}{newline}"
            added += f"{newline}{whole}{newline}"
        elif changed or (any(entry.translations) and not any(old.translations)):
            comments = "".join(line + newline for line in _OWN_COMMENT.findall(text[slice(*old.span)]))
            edits.append(Edit(old.span, comments + whole))
    ending = newline if added and not text.endswith(newline) else ""
    try:
        return (edited(text, edits) + ending + added).encode(encoding)
    except UnicodeEncodeError:
        raise LevtError(
            f"{kept_name} is in {encoding}, which cannot hold {name}. Convert it with msgconv."
        ) from None


def _header_edit(entry: PoEntry | None, start: int, header: str, newline: str) -> Edit:
    msgstr = format_string("msgstr", header, newline)
    if entry is None:
        return Edit((start, start), f'msgid ""{newline}{msgstr}{newline}{newline}')
    return Edit(entry.translation_span, msgstr)


def _is_untranslated(entry: PoEntry) -> bool:
    sources = (entry.strings["msgid"], entry.strings.get("msgid_plural", entry.strings["msgid"]))
    return all(map(str.strip, sources)) and not any(entry.translations) and not entry.is_credits


def _unit(entry: PoEntry, catalogue: _Catalogue) -> Unit:
    forms = source_forms(entry, catalogue.plurals)
    texts = list(dict.fromkeys(forms.values()))
    readable = [as_read(text, entry.flags) for text in texts]
    fill = functools.partial(_fill, entry, catalogue, forms, texts)
    return Unit(entry.line, readable, fill, context=entry.strings.get("msgctxt"))


def _fill(
    entry: PoEntry,
    catalogue: _Catalogue,
    forms: dict[str, str],
    texts: Sequence[str],
    results: Sequence[str],
    remark: str,
) -> list[Edit]:
    if "msgid_plural" in entry.strings and catalogue.plurals is None:
        raise LineError("the header has no Plural-Forms for this language; add it, as msginit does")
    translations = {
        text: as_written(result, text, entry.flags) for text, result in zip(texts, results, strict=True)
    }
    for text, translation in translations.items():
        check_writable(text, translation, entry.flags, catalogue.encoding)
    strings = [
        format_string(keyword, translations[text], catalogue.newline) for keyword, text in forms.items()
    ]
    return [
        *catalogue.header_edits,
        *review_edits(entry, remark, catalogue.text, catalogue.encoding, catalogue.newline),
        Edit(entry.translation_span, catalogue.newline.join(strings)),
    ]
