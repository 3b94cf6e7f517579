"""A DOCX file as a zip archive: the parts that hold its text, among members that are only copied."""

import io
import re
import zipfile
import zlib
from collections.abc import Mapping

from levt_jax.errors import LevtError
from levt_jax.text import safe_xml

MAX_MEMBERS = 10_000
MAX_UNPACKED_BYTES = 200_000_000
MAX_TEXT_BYTES = 30_000_000
"""Of the XML of all parts with text."""
MAX_TAGS = 1_000_000

_CONTENT_TYPES = "[Content_Types].xml"
_MAIN_TYPE = re.compile(r"(?:wordprocessingml|ms-word)\.[\w.]+\.main\+xml")
_OTHER_TYPES = re.compile(r"wordprocessingml\.(?:header|footer|footnotes|endnotes|comments)\+xml")
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


class WordPackage:
    """The members of a Word document.

    Attributes:
        parts: Those that hold text, by name: the body first, then headers, footers, notes and comments.
    """

    def __init__(self, data: bytes, name: str) -> None:
        self._name = name
        if data.startswith(_COMPOUND_FILE):
            raise LevtError(
                f"{name} has a password or is in Word's old format. Save it as DOCX, without one."
            )
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                self._members = self._unpacked(archive)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
            raise LevtError(
                f"{name} is damaged or not a DOCX file. Open it in Word and save it again."
            ) from error
        self.parts = self._text_parts()
        if sum(map(len, self.parts.values())) > MAX_TEXT_BYTES:
            raise self._too_large(f"{MAX_TEXT_BYTES:,} bytes of XML")
        if sum(part.count(b"<") for part in self.parts.values()) > MAX_TAGS:
            raise self._too_large(f"{MAX_TAGS:,} tags")

    def packed(self, changed: Mapping[str, bytes]) -> bytes:
        """The file with these members' new content."""
        output = io.BytesIO()
        with zipfile.ZipFile(output, "w") as archive:
            for member, content in self._members.items():
                entry = zipfile.ZipInfo(member.filename, member.date_time)
                archive.writestr(entry, changed.get(member.filename, content), member.compress_type)
        return output.getvalue()

    def _unpacked(self, archive: zipfile.ZipFile) -> dict[zipfile.ZipInfo, bytes]:
        members = archive.infolist()
        if len(members) > MAX_MEMBERS:
            raise self._too_large(f"{MAX_MEMBERS:,} members")
        if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
            raise self._too_large(f"{MAX_UNPACKED_BYTES:,} bytes when unpacked")
        if len(set(archive.namelist())) < len(members):
            raise zipfile.BadZipFile("two members have one name")
        contents = {}
        for member in members:
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile("Word packs with deflate")
            with archive.open(member) as stream:
                contents[member] = stream.read(member.file_size + 1)  # A size may lie.
        return contents

    def _text_parts(self) -> dict[str, bytes]:
        contents = {member.filename: content for member, content in self._members.items()}
        types = self._content_types(contents)
        bodies = [name for name in contents if _MAIN_TYPE.search(types[name])]
        if not bodies:
            raise LevtError(f"{self._name} is a zip archive, but holds no Word document. Save it as DOCX.")
        others = [name for name in contents if _OTHER_TYPES.search(types[name])]
        return {name: contents[name] for name in bodies + others}

    def _content_types(self, contents: Mapping[str, bytes]) -> dict[str, str]:
        """Each member's type, which is declared for its name or else for its extension."""
        where, listing = f"{self._name}: {_CONTENT_TYPES}", contents.get(_CONTENT_TYPES, b"<Types/>")
        if len(listing) > MAX_TEXT_BYTES:
            raise self._too_large(f"{MAX_TEXT_BYTES:,} bytes of XML")
        declared = {
            (entry.get("PartName") or entry.get("Extension", "")).lower(): entry.get("ContentType", "")
            for entry in safe_xml.parse(safe_xml.decode_xml(listing, where), where)
        }
        return {
            name: declared.get(f"/{name.lower()}") or declared.get(name.lower().rpartition(".")[2], "")
            for name in contents
        }

    def _too_large(self, limit: str) -> LevtError:
        return LevtError(f"{self._name} has more than {limit}. Split it.")
