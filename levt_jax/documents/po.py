"""Gettext catalogues: which entries to fill, and how, so that `msgfmt --check` accepts the result."""

import codecs
import functools
import gettext
import re
from collections.abc import Sequence
from dataclasses import dataclass

from levt_jax.documents.po_formats import as_read, as_written, can_stand_for, directives
from levt_jax.documents.po_syntax import MAX_PLURAL_FORMS, PoEntry, format_string, parse
from levt_jax.documents.units import REMARK, Document, Edit, Unit, check_language, edited, newline_of
from levt_jax.errors import LevtError, LineError
from levt_jax.text import languages
from levt_jax.text.encoding import decode, evident_encoding

_CHARSET = re.compile(rb"Content-Type:[^\\]{0,80}?charset=([\w.:-]+)", re.IGNORECASE)
_OBSOLETE = re.compile(r"^#~ *(msg.*|\".*)", re.MULTILINE)
_OWN_COMMENT = re.compile(r"^# [^\r\n]*", re.MULTILINE)
_OLD_REMARK = re.compile(rf"# {REMARK}[^\r\n]*+\r?\n?")
_PLURAL_FORMS = re.compile(r"nplurals\s*=\s*(\d\d?)\s*;\s*plural\s*=([^;]+)")

_SLAVIC_FEW = "n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2"
_PLURAL_RULES = {
    language: rule
    for group, rule in {
        "id ja ko th vi zh": "nplurals=1; plural=0;",
        "bg ca da de el en eo es et fi he hu it nb nl nn pt sv tr": "nplurals=2; plural=(n != 1);",
        "fr pt-br": "nplurals=2; plural=(n > 1);",
        "cs sk": "nplurals=3; plural=(n==1) ? 0 : (n>=2 && n<=4) ? 1 : 2;",
        "ro": "nplurals=3; plural=n==1 ? 0 : (n==0 || (n%100 > 0 && n%100 < 20)) ? 1 : 2;",
        "pl": f"nplurals=3; plural=(n==1 ? 0 : {_SLAVIC_FEW});",
        "be hr ru sr uk": f"nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : {_SLAVIC_FEW});",
    }.items()
    for language in group.split()
}


@dataclass(frozen=True)
class _Plurals:
    """A language's plural forms.

    Attributes:
        singular: The form for one thing, unless the language has only one form.
        singular_is_shared: Whether that form serves many numbers, like Russian's 21, 31 and so on.
    """

    count: int
    singular: int | None
    singular_is_shared: bool


@dataclass(frozen=True)
class _Catalogue:
    """What filling an entry needs to know about its file."""

    text: str
    encoding: str
    newline: str
    plurals: _Plurals | None
    header_edits: list[Edit]


def read(data: bytes, name: str, *, source: str, target: str) -> Document:
    """The entries that have no translation at all."""
    text, encoding, entries = _parsed(data, name)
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
            _field(written, "X-Source-Language"),
            source,
            _field(written, "Language") or target,
        )
        check_language(where, "target", _field(written, "Language"), target, source)
        has_plurals = any("msgid_plural" in entry.strings for entry in entries)
        completed, newline = _completed_header(written, target, encoding, has_plurals), newline_of(text)
        start = members[0].span[0] if domain != PoEntry.domain else 0
        edits = [] if completed == written else [_header_edit(header, start, completed, newline)]
        catalogue = _Catalogue(
            text, encoding, newline, _plurals(_field(completed, "Plural-Forms"), where), edits
        )
        units += [_unit(entry, catalogue) for entry in members if _is_untranslated(entry)]
    fields = "\n".join(header.strings["msgstr"] for header in headers.values())
    return Document(
        text,
        sorted(units, key=lambda unit: unit.line),
        lambda filled: filled.encode(encoding),
        pairs=[(entry.strings["msgid"], entry.translations[0]) for entry in entries if not entry.is_header],
        declares_target=bool(_field(fields, "Language")),
        marks=_declared_marks(fields, entries),
    )


def _declared_marks(header: str, entries: Sequence[PoEntry]) -> str:
    """The accelerator marks that the header names, and `&` for a program written with Qt or KDE."""
    is_qt = _field(header, "X-Qt-Contexts") or _field(header, "X-Environment") == "kde"
    is_qt = is_qt or any(flag.startswith(("kde-", "qt-")) for entry in entries for flag in entry.flags)
    return re.sub(r"[^\W_]|[\s,]", "", _field(header, "X-Accelerator-Marker")) + ("&" if is_qt else "")


def declared_locale(data: bytes, name: str) -> str | None:
    """The header's `Language`."""
    headers = (entry.strings["msgstr"] for entry in _parsed(data, name)[2] if entry.is_header)
    return _field(next(headers, ""), "Language") or None


def merged(kept: bytes, kept_name: str, data: bytes, name: str) -> bytes:
    """The catalogue `kept`, with the entries and translations of the catalogue `data` that it lacks."""
    (text, encoding, entries), (new_text, _, new_entries) = _parsed(kept, kept_name), _parsed(data, name)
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


def _parsed(data: bytes, name: str) -> tuple[str, str, list[PoEntry]]:
    encoding = _encoding(data, name)
    text = decode(data, name, encoding)
    return text, encoding, parse(text, name, encoding)


def _encoding(data: bytes, name: str) -> str:
    """The encoding to write. Gettext reads neither UTF-16 nor a byte-order mark, so those become UTF-8."""
    declaration = _CHARSET.search(data)
    if not declaration or evident_encoding(data):
        return "UTF-8"
    charset = declaration[1].decode()
    try:
        codec = codecs.lookup(charset).name
    except LookupError:
        if charset == "CHARSET":  # As in a template.
            return "UTF-8"
        raise LevtError(f"{name}: the header's charset, '{charset}', is unknown. Correct it.") from None
    if codec == "ascii" or codec.startswith("utf"):
        return "UTF-8"
    if not data.isascii() and data.decode(errors="ignore").encode() == data:
        raise LevtError(
            f"{name}: the header's charset is {charset}, but the text is UTF-8. Correct the header."
        )
    if decode(data, name, charset).encode(charset, "replace") != data:
        raise LevtError(f"{name} cannot be written back unchanged in {charset}. Convert it with msgconv.")
    return charset


def _field_pattern(key: str) -> re.Pattern[str]:
    return re.compile(rf"^{key}:(.*)\n?", re.MULTILINE | re.IGNORECASE)


def _field(header: str, key: str) -> str:
    match = _field_pattern(key).search(header)
    return match[1].strip() if match else ""


def _completed_header(header: str, target: str, encoding: str, has_plurals: bool) -> str:
    """The header with what a template leaves open, and a catalogue must state."""
    missing = {}
    if _field(header, "Content-Type").lower().partition("charset=")[2] != encoding.lower():
        missing["Content-Type"] = f"text/plain; charset={encoding}"
    if not (language := _field(header, "Language")):
        language = missing["Language"] = target.replace("-", "_")
    plural_forms = _field(header, "Plural-Forms")
    if "INTEGER" in plural_forms or (has_plurals and not plural_forms):
        rule = _PLURAL_RULES.get(languages.tag(language)) or _PLURAL_RULES.get(languages.primary(language))
        missing["Plural-Forms"] = rule or ""
    for key, value in missing.items():
        line = f"{key}: {value}\n" if value else ""
        if match := _field_pattern(key).search(header):
            header = header[: match.start()] + line + header[match.end() :]
        else:
            header = (header.removesuffix("\n") + "\n" if header else "") + line
    return header


def _header_edit(entry: PoEntry | None, start: int, header: str, newline: str) -> Edit:
    msgstr = format_string("msgstr", header, newline)
    if entry is None:
        return Edit((start, start), f'msgid ""{newline}{msgstr}{newline}{newline}')
    return Edit(entry.translation_span, msgstr)


def _plurals(rule: str, where: str) -> _Plurals | None:
    if not rule:
        return None
    invalid = LevtError(
        f"{where}: the header's Plural-Forms is not valid. Write it like 'nplurals=2; plural=(n != 1);'."
    )
    if not (match := _PLURAL_FORMS.match(rule)):
        raise invalid
    count = int(match[1])
    try:
        forms = list(map(gettext.c2py(match[2]), range(1000)))
    except (ArithmeticError, SyntaxError, ValueError) as error:
        raise invalid from error
    if not 0 <= min(forms) <= max(forms) < count <= MAX_PLURAL_FORMS:
        raise invalid
    # From five numbers on, msgfmt wants a form to show the number.
    return _Plurals(count, forms[1] if count > 1 else None, forms.count(forms[1]) >= 5)


def _is_untranslated(entry: PoEntry) -> bool:
    sources = (entry.strings["msgid"], entry.strings.get("msgid_plural", entry.strings["msgid"]))
    return all(map(str.strip, sources)) and not any(entry.translations)


def _unit(entry: PoEntry, catalogue: _Catalogue) -> Unit:
    forms = _source_forms(entry, catalogue.plurals)
    texts = list(dict.fromkeys(forms.values()))
    readable = [as_read(text, entry.flags) for text in texts]
    return Unit(entry.line, readable, functools.partial(_fill, entry, catalogue, forms, texts))


def _source_forms(entry: PoEntry, plurals: _Plurals | None) -> dict[str, str]:
    """The source text for each `msgstr` to be written."""
    singular, plural = entry.strings["msgid"], entry.strings.get("msgid_plural")
    if plural is None or plurals is None:
        return {"msgstr": singular}
    if not can_stand_for(singular, plural, entry.flags, is_shared=plurals.singular_is_shared):
        singular = plural
    return {
        f"msgstr[{form}]": singular if form == plurals.singular else plural for form in range(plurals.count)
    }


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
        _check(text, translation, entry.flags, catalogue.encoding)
    strings = [
        format_string(keyword, translations[text], catalogue.newline) for keyword, text in forms.items()
    ]
    return [
        *catalogue.header_edits,
        *_remark_edits(entry, catalogue, remark),
        *_fuzzy_edits(entry, catalogue.newline),
        Edit(entry.translation_span, catalogue.newline.join(strings)),
    ]


def _check(text: str, translation: str, flags: Sequence[str], encoding: str) -> None:
    if directives(text, flags) != directives(translation, flags):
        raise LineError("the translation changes the format directives; translate this entry by hand")
    if "\0" in translation or "\x04" in translation:
        raise LineError("the translation holds a control character that gettext reserves")
    try:
        translation.encode(encoding)
    except UnicodeEncodeError as error:
        raise LineError(
            f"{translation[error.start]!r} cannot be written in {encoding}; "
            "convert the file with msgconv --to-code=UTF-8"
        ) from error


def _remark_edits(entry: PoEntry, catalogue: _Catalogue, remark: str) -> list[Edit]:
    """Puts the remark among the translator's comments, in place of any on an earlier translation."""
    start = entry.span[0]
    old = _OLD_REMARK.finditer(catalogue.text, start, entry.comments_end or start)
    comment = f"# {remark}{catalogue.newline}".encode(catalogue.encoding, "replace").decode(
        catalogue.encoding
    )
    return [Edit((start, start), comment if remark else ""), *(Edit(match.span(), "") for match in old)]


def _fuzzy_edits(entry: PoEntry, newline: str) -> list[Edit]:
    if "fuzzy" in entry.flags:
        return []
    if entry.flags_at is not None:
        return [Edit((entry.flags_at, entry.flags_at), " fuzzy,")]
    assert entry.comments_end is not None
    return [Edit((entry.comments_end, entry.comments_end), f"#, fuzzy{newline}")]
