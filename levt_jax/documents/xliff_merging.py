"""Bringing the new units of an XLIFF file into an earlier copy that holds people's translations."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

from levt_jax.documents.units import Edit, edited, newline_of
from levt_jax.documents.xml_source import XmlSource, encoder, tag_name, written_attributes
from levt_jax.errors import LevtError
from levt_jax.text import safe_xml
from levt_jax.text.safe_xml import local_name
from levt_jax.text.spans import shifted

_UNITS = ("trans-unit", "unit")
_CONTAINERS = ("file", "body", "group", "bin-unit")

_Identity = tuple[object, ...]


def merged(kept: bytes, kept_name: str, data: bytes, name: str) -> bytes:
    """The document `kept`, with the units and translations of the document `data` that it lacks."""
    old, new = (XmlSource(safe_xml.decode_xml(*file), file[1]) for file in ((kept, kept_name), (data, name)))
    if not _texts(old.root, "target") and _texts(old.root, "note") == _texts(new.root, "note"):
        return data
    if old.root.tag != new.root.tag or old.root.get("version", "")[:1] != new.root.get("version", "")[:1]:
        raise LevtError(f"{kept_name} is of another XLIFF version than {name}. Name another --output.")
    edits = _Merger(old, kept_name, new, name).edits(new.root, old.root, {})
    return encoder(kept, old.text, kept_name)(edited(old.text, edits))


class _Merger:
    """Walks the new document, and finds each of its files, groups and units in the old one."""

    def __init__(self, old: XmlSource, old_name: str, new: XmlSource, name: str) -> None:
        self._old, self._old_name, self._new, self._name = old, old_name, new, name
        is_single = all(len(xml.root.findall("{*}file")) == 1 for xml in (old, new))
        own = dict(_identities(old.root, is_single))
        self._twins = {one: own[key] for key, one in _identities(new.root, is_single) if key in own}

    def edits(self, container: Element, place: Element, namespaces: Mapping[str, str]) -> Iterator[Edit]:
        """The edits for a container's children. Those that the old document lacks go into `place`."""
        namespaces = {**namespaces, **_namespaces(self._new.start_tag(container))}
        added = ""
        for child in container:
            twin, kind = self._twins.get(child), local_name(child.tag)
            if twin is None and kind in (*_UNITS, *_CONTAINERS):
                added += self._new.space_before(child) + self._copy(child, namespaces)
                yield from self._moved(child, namespaces)
            elif twin is not None and kind in _UNITS:
                yield from self._update(twin, child, namespaces)
            elif twin is not None:
                yield from self.edits(child, twin, namespaces)
        if added:
            yield self._appending(place, added)

    def _moved(self, container: Element, namespaces: Mapping[str, str]) -> Iterator[Edit]:
        """Units that the old document has outside this new container stay where they are."""
        for unit in container.iter():
            if unit in self._twins and local_name(unit.tag) in _UNITS:
                yield from self._update(self._twins[unit], unit, namespaces)

    def _update(self, old: Element, new: Element, namespaces: Mapping[str, str]) -> Iterator[Edit]:
        is_changed = _texts(old, "source") != _texts(new, "source")
        if not is_changed and (_texts(old, "target") or not _texts(new, "target")):
            return
        if _texts(old, "target") or not set(_texts(old, "note")) <= set(_texts(new, "note")):
            assert isinstance(old, safe_xml.Element)
            raise LevtError(
                f"{self._old_name}, line {old.line}: the unit has changed in {self._name}, and its "
                "translation or notes would be lost. Update the unit or delete it, or name another --output."
            )
        yield Edit(self._old.places[old].span, self._copy(new, namespaces))

    def _copy(self, element: Element, namespaces: Mapping[str, str]) -> str:
        """New markup for the old document, with the prefixes that it needs and no unit that is there."""
        new, span = self._new, self._new.places[element].span
        known = (
            one for one in element.iterfind(".//*") if one in self._twins and local_name(one.tag) in _UNITS
        )
        markup = edited(new.markup(element), (Edit(shifted(new.places[one].span, span), "") for one in known))
        own, there = _namespaces(new.start_tag(element)), _namespaces(self._old.start_tag(self._old.root))
        lacking = "".join(
            text for key, text in namespaces.items() if key not in own and there.get(key) != text
        )
        name_end = 1 + len(tag_name(markup))
        return markup[:name_end] + lacking + markup[name_end:]

    def _appending(self, place: Element, markup: str) -> Edit:
        old, markup = self._old, re.sub(r"\r\n?|\n", newline_of(self._old.text), markup)
        if not old.end_tag(place):
            start_tag = old.start_tag(place).removesuffix("/>")
            return Edit(old.places[place].span, f"{start_tag}>{markup}</{tag_name(start_tag)}>")
        end = old.places[place[-1]].span[1] if len(place) else old.content_span(place)[0]
        return Edit((end, end), markup)


def _identities(root: Element, is_single: bool) -> Iterator[tuple[_Identity, Element]]:
    """What each file, group and unit is known by. Those of one name are told apart by their order."""
    seen: Counter[_Identity] = Counter()
    for file in root.iterfind("{*}file"):
        file_name = None if is_single else file.get("id") or file.get("original")
        for element in file.iter():
            if (kind := local_name(element.tag)) in (*_UNITS, *_CONTAINERS):
                key = (
                    file_name,
                    kind,
                    None if element is file else element.get("id") or element.get("resname"),
                )
                seen[key] += 1
                yield (*key, seen[key]), element


def _namespaces(start_tag: str) -> dict[str, str]:
    return {
        key: f" {text.strip()}" for key, text in written_attributes(start_tag).items() if key[:5] == "xmlns"
    }


def _texts(element: Element, name: str) -> list[str]:
    """The texts of the elements of that name, without those that are empty or in a tool's suggestions."""
    suggested = {one for kind in ("alt-trans", "match") for one in element.iterfind(f".//{{*}}{kind}/*")}
    found = (one for one in element.iterfind(f".//{{*}}{name}") if one not in suggested)
    return [text for one in found if (text := " ".join("".join(one.itertext()).split()))]
