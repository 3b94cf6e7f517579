"""More translations by people: the catalogues and manuals in Debian's packages of everyday programs."""

import gzip
import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import polib

from recipes.en_de.corpus import Pair

_BLOCKS = {"p", "para", "title", "desc"}
"""The elements of Mallard and DocBook that hold a paragraph."""
_MARKED = {"em", "gui", "link", "emphasis", "guibutton", "guilabel", "guimenuitem"}


def write_pairs(debs: Path, folder: Path) -> None:
    """For each package in `debs`: its messages, its manual, and the manual with tags around marked words."""
    if not any(debs.glob("*.deb")):
        raise SystemExit(f"{debs} holds no packages. See configs/en_de.yaml.")
    folder.mkdir(parents=True, exist_ok=True)
    for deb in sorted(debs.glob("*.deb")):
        with tempfile.TemporaryDirectory() as root:
            subprocess.run(["dpkg-deb", "--extract", deb, root], check=True)
            found = {
                "ui": list(_messages(Path(root))),
                "doc": list(_paragraphs(Path(root), "{}")),
                "tags": list(_paragraphs(Path(root), "<b>{}</b>")),
            }
        for kind, pairs in found.items():
            if lines := [json.dumps({"en": en, "de": de}) + "\n" for en, de in dict(pairs).items()]:
                path = folder / f"{kind}_{deb.name.partition('_')[0]}.jsonl.gz"
                path.write_bytes(gzip.compress("".join(lines).encode()))


def _messages(root: Path) -> Iterator[Pair]:
    for path in sorted([*root.rglob("de/LC_MESSAGES/*.mo"), *root.rglob("locale/de.po")]):
        read = polib.mofile if path.suffix == ".mo" else polib.pofile
        for entry in read(str(path)).translated_entries() if path.is_file() else ():
            if entry.msgid_plural:
                yield entry.msgid_plural, entry.msgstr_plural[1]
            else:
                yield entry.msgid, entry.msgstr


def _paragraphs(root: Path, marked: str) -> Iterator[Pair]:
    """A translated page has its original's elements, so the paragraphs pair up by their place."""
    for path in sorted(root.glob("usr/share/help/de/*/*")):
        original = root / "usr/share/help/C" / path.parent.name / path.name
        try:
            english, german = _blocks(original, marked), _blocks(path, marked)
        except (OSError, ElementTree.ParseError):
            continue  # A folder of pictures, or a page with entities from elsewhere.
        if len(english) == len(german):
            yield from ((en, de) for en, de in zip(english, german, strict=True) if en != de)


def _blocks(path: Path, marked: str) -> list[str]:
    def name(element: ElementTree.Element) -> str:
        return element.tag.rpartition("}")[2]

    def text(element: ElementTree.Element) -> str:
        inside = (element.text or "") + "".join(text(child) + (child.tail or "") for child in element)
        return marked.format(inside) if inside and name(element) in _MARKED else inside

    return [" ".join(text(one).split()) for one in ElementTree.parse(path).iter() if name(one) in _BLOCKS]
