"""What a gettext catalogue's header says: its encoding, its plural forms and its accelerator marks."""

import codecs
import gettext
import re
from collections.abc import Sequence
from dataclasses import dataclass

from levt_jax.documents.po_syntax import MAX_PLURAL_FORMS, PoEntry, parse
from levt_jax.errors import LevtError
from levt_jax.text import languages
from levt_jax.text.encoding import decode, evident_encoding

_CHARSET = re.compile(rb"Content-Type:[^\\]{0,80}?charset=([\w.:-]+)", re.IGNORECASE)
_PLURAL_FORMS = re.compile(r"nplurals\s*=\s*(\d\d?)\s*;\s*plural\s*=([^;]+)")

# Babel's rules follow CLDR, which gives French, Spanish and others a third form that gettext's lack.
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
class Plurals:
    """A language's plural forms.

    Attributes:
        singular: The form for one thing, unless the language has only one form.
        singular_is_shared: Whether that form serves many numbers, like Russian's 21, 31 and so on.
    """

    count: int
    singular: int | None
    singular_is_shared: bool


def parsed(data: bytes, name: str) -> tuple[str, str, list[PoEntry]]:
    """A catalogue's text, the encoding in which it is written back, and its entries."""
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


def header_field(header: str, key: str) -> str:
    match = _field_pattern(key).search(header)
    return match[1].strip() if match else ""


def completed_header(header: str, target: str, encoding: str, has_plurals: bool) -> str:
    """The header with what a template leaves open, and a catalogue must state."""
    missing = {}
    if header_field(header, "Content-Type").lower().partition("charset=")[2] != encoding.lower():
        missing["Content-Type"] = f"text/plain; charset={encoding}"
    if not (language := header_field(header, "Language")):
        language = missing["Language"] = target.replace("-", "_")
    plural_forms = header_field(header, "Plural-Forms")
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


def declared_marks(header: str, entries: Sequence[PoEntry]) -> str:
    """The accelerator marks that the header names, and `&` for a program written with Qt or KDE."""
    is_qt = header_field(header, "X-Qt-Contexts") or header_field(header, "X-Environment") == "kde"
    is_qt = is_qt or any(flag.startswith(("kde-", "qt-")) for entry in entries for flag in entry.flags)
    return re.sub(r"[^\W_]|[\s,]", "", header_field(header, "X-Accelerator-Marker")) + ("&" if is_qt else "")


def plurals_of(rule: str, where: str) -> Plurals | None:
    """The forms that a `Plural-Forms` rule describes. None if there is no rule."""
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
    return Plurals(count, forms[1] if count > 1 else None, forms.count(forms[1]) >= 5)
