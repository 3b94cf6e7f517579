"""Qt Linguist's `.ts`. A translation stays `unfinished`, which is how Linguist marks one for review."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from babel import UnknownLocaleError
from babel.messages.plurals import get_plural

from levt_jax.documents.inline import InlineText
from levt_jax.documents.strings.entries import KeyedEntry, StringTree, StringValue
from levt_jax.documents.strings.merging import EntryMerge
from levt_jax.documents.units import Document, Edit, Unit, check_language, newline_of
from levt_jax.documents.xliff_file import line_of, text_in
from levt_jax.documents.xml_source import XmlSource, encoder, escape, with_attributes
from levt_jax.errors import LevtError, LineError
from levt_jax.text.safe_xml import decode_xml, local_name


def read(data: bytes, name: str, *, source: str, target: str) -> Document:
    """The messages that have no translation."""
    xml = _parsed(decode_xml(data, name), name)
    where, declared = f"{name}, line {line_of(xml.root)}", xml.root.get("language")
    check_language(where, "source", xml.root.get("sourcelanguage"), source, declared or target)
    check_language(where, "target", declared, target, source)
    messages = xml.root.findall(".//message")
    newline, declaring = newline_of(xml.text), _language_edits(xml, target)
    units = [_unit(xml, one, target, newline, declaring) for one in messages if _is_untranslated(one)]
    pairs = [(text_in(message.find("source")), text_in(message.find("translation"))) for message in messages]
    return Document(xml.text, units, encoder(data, xml.text, name), pairs, bool(declared), marks="&")


def declared_locale(data: bytes, name: str) -> str | None:
    return _parsed(decode_xml(data, name), name).root.get("language")


def merged(kept: bytes, kept_name: str, data: bytes, name: str) -> bytes:
    """The file `kept`, with the messages of the file `data` that it lacks."""
    old, new = _tree(decode_xml(kept, kept_name), kept_name), _tree(decode_xml(data, name), name)
    if not old.root.children:
        return data
    return encoder(kept, old.text, kept_name)(EntryMerge(new, old).applied(_tree).text)


def _parsed(text: str, name: str) -> XmlSource:
    xml = XmlSource(text, name)
    if xml.root.tag != "TS":
        raise LevtError(
            f"{name} is not a file of Qt Linguist: its root element is <{local_name(xml.root.tag)}>."
        )
    return xml


def _tree(text: str, name: str) -> StringTree:
    """Contexts by their names, and in them messages by what Qt looks them up with."""
    xml = _parsed(text, name)
    root = KeyedEntry("", xml.places[xml.root].span)
    for context in xml.root.iterfind("context"):
        group = KeyedEntry(text_in(context.find("name")), xml.places[context].span)
        for message in context.iterfind("message"):
            key = message.get("id") or repr([text_in(message.find(tag)) for tag in ("source", "comment")])
            span = xml.places[message].span
            group.children.append(KeyedEntry(key, span, value=StringValue(span, key, str)))
        group.is_empty = not group.children
        root.children.append(group)
    return StringTree(text, name, root)


def _is_untranslated(message: Element) -> bool:
    """An empty translation that is not `unfinished` was accepted by someone, and shows the source."""
    translation = message.find("translation")
    if not text_in(message.find("source")).strip():
        return False
    return translation is None or (
        translation.get("type") == "unfinished" and not text_in(translation).strip()
    )


def _unit(xml: XmlSource, message: Element, target: str, newline: str, declaring: list[Edit]) -> Unit:
    source, translation = message.findall("source")[0], message.find("translation")
    inline = InlineText(xml, source, preserve_space=True)
    space = xml.space_before(source)

    def fill(translations: Sequence[str], remark: str) -> list[Edit]:
        content = inline.restore(translations[0], newline)
        if message.get("numerus") == "yes":
            # There is one source, such as "%n file(s)", for all forms.
            form = f"{space and space + '    '}<numerusform>{content}</numerusform>"
            content = form * _form_count(xml, translation, target) + space
        note = ""
        if remark and message.find("translatorcomment") is None:
            note = f"<translatorcomment>{escape(remark, newline)}</translatorcomment>{space}"
        markup = f'{note}<translation type="unfinished">{content}</translation>'
        if translation is None:
            edit = Edit((xml.places[message[-1]].span[1],) * 2, space + markup)
        else:
            edit = Edit(xml.places[translation].span, markup)
        return [*declaring, edit]

    return Unit(line_of(source), [inline.text], fill, context=message.findtext("comment") or None)


def _form_count(xml: XmlSource, translation: Element | None, target: str) -> int:
    """`lupdate` has written as many empty forms as the language needs, if it knew the language."""
    if xml.root.get("language") and translation is not None and (forms := translation.findall("numerusform")):
        return len(forms)
    try:
        return get_plural(target.replace("-", "_")).num_plurals
    except (UnknownLocaleError, ValueError):
        raise LineError(
            "the number of plural forms is not known; run lupdate with -target-language"
        ) from None


def _language_edits(xml: XmlSource, target: str) -> list[Edit]:
    if xml.root.get("language"):
        return []
    start_tag = with_attributes(xml.start_tag(xml.root), {"language": target.replace("-", "_")})
    return [Edit(xml.places[xml.root].start_tag, start_tag)]
