"""Writing a translation into a gettext entry: its source, its checks, and the marks for review."""

import re
from collections.abc import Sequence

from levt_jax.documents.po_formats import can_stand_for, directives
from levt_jax.documents.po_header import Plurals
from levt_jax.documents.po_syntax import PoEntry
from levt_jax.documents.units import REMARK, Edit
from levt_jax.errors import LineError

_OLD_REMARK = re.compile(rf"# {REMARK}(?!revised from )[^\r\n]*+\r?\n?")
"""The remark of a revision stays, since it may hold the only copy of a person's translation."""


def source_forms(entry: PoEntry, plurals: Plurals | None) -> dict[str, str]:
    """The source text for each `msgstr` to be written."""
    singular, plural = entry.strings["msgid"], entry.strings.get("msgid_plural")
    if plural is None or plurals is None:
        return {"msgstr": singular}
    if not can_stand_for(singular, plural, entry.flags, is_shared=plurals.singular_is_shared):
        singular = plural
    return {
        f"msgstr[{form}]": singular if form == plurals.singular else plural for form in range(plurals.count)
    }


def check_writable(text: str, translation: str, flags: Sequence[str], encoding: str) -> None:
    """Raises `LineError` unless the translation has the directives of `text`, and the file can hold it."""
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


def review_edits(entry: PoEntry, remark: str, text: str, encoding: str, newline: str) -> list[Edit]:
    """Makes the entry fuzzy, and puts the remark among its comments, in place of any earlier one."""
    start = entry.span[0]
    old = _OLD_REMARK.finditer(text, start, entry.comments_end or start)
    comment = f"# {remark}{newline}".encode(encoding, "replace").decode(encoding)
    return [
        Edit((start, start), comment if remark else ""),
        *(Edit(match.span(), "") for match in old),
        *_fuzzy_edits(entry, newline),
    ]


def _fuzzy_edits(entry: PoEntry, newline: str) -> list[Edit]:
    if "fuzzy" in entry.flags:
        return []
    if entry.flags_at is not None:
        return [Edit((entry.flags_at, entry.flags_at), " fuzzy,")]
    assert entry.comments_end is not None
    return [Edit((entry.comments_end, entry.comments_end), f"#, fuzzy{newline}")]
