"""The existing translations of an XLIFF document."""

import functools
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from levt_jax.documents.existing.entries import LanguageChoice, TranslatedEntry, TranslatedFile
from levt_jax.documents.existing.inline_pairs import InlinePair
from levt_jax.documents.units import Edit
from levt_jax.documents.xliff_file import (
    NEEDS_REVIEW_1,
    NEEDS_REVIEW_2,
    SETTLED_STATES,
    XliffFile,
    XliffScope,
    context_of,
    is_untranslated,
    line_of,
    locked_parts,
    marked_segments,
    target_language,
)
from levt_jax.documents.xml_source import XmlSource, encoder
from levt_jax.errors import LineError
from levt_jax.text import safe_xml

_SUGGESTIONS = ("mt-", "tm-", "fuzzy-", "rejected-", "leveraged-mt")
"""How those values of `state-qualifier` begin that mark a target as nobody's own work."""

_UNCONFIRMED = ("Draft", "Rejected")


def read_entries(data: bytes, name: str, source: LanguageChoice, target: LanguageChoice) -> TranslatedFile:
    """An entry for each segment that has a translation, or for each of its `<mrk mtype="seg">`."""
    text = safe_xml.decode_xml(data, name)
    xml = XmlSource(text, name)
    declared = [
        xml.root.get("srcLang"),
        *(one.get("source-language") for one in xml.root.iterfind("{*}file")),
    ]
    languages = (
        source.given(next(filter(None, declared), None), name),
        target.given(target_language(xml.root), name),
    )
    xliff = XliffFile(xml, name, *languages)
    by_segment = [list(_entries(xliff, segment, scope)) for segment, scope in xliff.segments()]
    entries, empty = [entry for own in by_segment for entry in own], by_segment.count([])
    return TranslatedFile(name, text, entries, encoder(data, text, name), *languages, untranslated=empty)


def _entries(xliff: XliffFile, segment: Element, scope: XliffScope) -> Iterator[TranslatedEntry]:
    source, target, state = xliff.sides(segment)
    if target is None:
        return
    scope, locked = xliff.enter(source, scope), locked_parts(segment)
    ours, theirs = marked_segments(source), marked_segments(target)
    if not theirs or theirs.keys() != ours.keys():
        # The marks of a segmented source would count as inline elements that the target has lost.
        whole = segment.find("{*}source")
        ours, theirs = {"": source if theirs or whole is None else whole}, {"": target}

    def rewrite(mid: str, pair: InlinePair, translations: Sequence[str], remark: str) -> list[Edit]:
        if scope.is_locked or mid in locked or not locked <= theirs.keys():
            raise LineError("it is locked")
        if scope.has_frozen_range:
            raise LineError('it has a range that <sm translate="no"/> protects')
        return [
            Edit(xliff.xml.content_span(theirs[mid]), pair.content(translations[0], xliff.newline)),
            *_review_edits(xliff, segment, target, mid),
            *xliff.note(scope.unit, source, xliff.xml.places[target].span[1], remark),
        ]

    for mid, part in ours.items():
        if not is_untranslated(part, theirs[mid], state):
            pair = InlinePair(xliff.xml, part, theirs[mid], preserve_space=scope.preserve_space)
            yield TranslatedEntry(
                line_of(theirs[mid]),
                [pair.texts],
                functools.partial(rewrite, mid, pair),
                context=context_of(segment, scope),
                approved=_is_approved(segment, target, mid),
                written=[pair.written],
            )


def _is_approved(segment: Element, target: Element, mid: str) -> bool:
    """Many tools write no state at all, so a target is approved unless something says otherwise."""
    confirmation = _trados_segment(segment, mid)
    if confirmation is not None and confirmation.get("conf", "Draft").startswith(_UNCONFIRMED):
        return False
    state = target.get("state") or segment.get("state") or ""
    if segment.get("approved") or state in SETTLED_STATES:
        return segment.get("approved") != "no"
    return not (
        state.startswith(("new", "needs-", "initial", "x-needs-", "x-fuzzy"))
        or target.get("state-qualifier", "").startswith(_SUGGESTIONS)
        or segment.get("subState") == NEEDS_REVIEW_2["subState"]
    )


def _review_edits(xliff: XliffFile, segment: Element, target: Element, mid: str) -> Iterator[Edit]:
    """Withdraws every kind of approval that the segment has."""
    if not xliff.is_version_1:
        yield xliff.setting(segment, NEEDS_REVIEW_2)
        return
    yield xliff.setting(target, NEEDS_REVIEW_1)
    if segment.get("approved") == "yes":
        yield xliff.setting(segment, {"approved": "no"})
    if (confirmation := _trados_segment(segment, mid)) is not None:
        yield xliff.setting(confirmation, {"conf": "Draft"})


def _trados_segment(segment: Element, mid: str) -> Element | None:
    """Trados keeps a segment's state in an `<sdl:seg>` of its own."""
    definitions = segment.iterfind("{*}seg-defs/{*}seg") if mid else ()
    return next((one for one in definitions if one.get("id", "").replace(" ", "_x0020_") == mid), None)
