"""The existing translations of a Qt Linguist `.ts` file."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from levt_jax.documents.existing.entries import LanguageChoice, TranslatedEntry, TranslatedFile
from levt_jax.documents.existing.inline_pairs import InlinePair
from levt_jax.documents.units import Edit, newline_of
from levt_jax.documents.xliff_file import line_of, text_in
from levt_jax.documents.xml_source import XmlSource, encoder, escape, with_attributes
from levt_jax.text.safe_xml import decode_xml


def read_entries(data: bytes, name: str, source: LanguageChoice, target: LanguageChoice) -> TranslatedFile:
    """The messages in use that have a translation. Unfinished ones are not approved."""
    xml = XmlSource(decode_xml(data, name), name)
    entries = [_entry(xml, message) for message in xml.root.iter("message")]
    return TranslatedFile(
        name,
        xml.text,
        [entry for entry in entries if entry],
        encoder(data, xml.text, name),
        source.given(xml.root.get("sourcelanguage"), name),
        target.given(xml.root.get("language"), name),
        marks="&",
        untranslated=entries.count(None),
    )


def _entry(xml: XmlSource, message: Element) -> TranslatedEntry | None:
    """Of a translation with variants of several lengths, the longest is read, which is the first."""
    source, translation = message.find("source"), message.find("translation")
    if source is None or translation is None or translation.get("type") in ("vanished", "obsolete"):
        return None
    if not text_in(translation).strip():
        return None
    forms = translation.findall("numerusform") or [translation]
    forms = [next(form.iterfind("lengthvariant"), form) for form in forms]
    pairs = [InlinePair(xml, source, form, preserve_space=True) for form in forms]

    def rewrite(translations: Sequence[str], remark: str) -> list[Edit]:
        newline, start_tag = newline_of(xml.text), xml.places[translation].start_tag
        edits = [Edit(start_tag, with_attributes(xml.start_tag(translation), {"type": "unfinished"}))]
        note, comment = escape(remark, newline), message.find("translatorcomment")
        if comment is not None and xml.end_tag(comment):
            edits.append(Edit((xml.content_span(comment)[1],) * 2, newline + note))
        else:
            markup = f"<translatorcomment>{note}</translatorcomment>"
            before = Edit((start_tag[0],) * 2, markup + xml.space_before(translation))
            edits.append(before if comment is None else Edit(xml.places[comment].span, markup))
        for form, pair, new in zip(forms, pairs, translations, strict=True):
            if new != pair.texts.translation:
                edits.append(Edit(xml.content_span(form), pair.content(new, newline)))
        return edits

    return TranslatedEntry(
        line_of(translation),
        [pair.texts for pair in pairs],
        rewrite,
        context=message.findtext("comment") or None,
        approved=translation.get("type") != "unfinished",
        written=[pair.written for pair in pairs],
    )
