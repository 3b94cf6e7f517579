"""What a run remembers about a file that it wrote, in `.levt/NAME.record` beside that file.

It holds only digests, never a text or a key. Android's build tools skip a folder whose name begins with a
dot, and the extension matches no pattern such as `*.json` by which a program finds its languages.
"""

import dataclasses
import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path

from levt_jax.errors import LevtError
from levt_jax.files import read_at_most, replacing_file

FORMAT_VERSION = 1

_MAX_RECORD_BYTES = 100_000_000


@dataclass(frozen=True)
class OutputRecord:
    """Every string in it is a `digest`.

    Attributes:
        source, written: Of a document: the bytes that were read, and those that were written.
        sources: For each key of app strings, the source text that its translation belongs to.
        translations: For each key, its translation when it was last seen.
        untranslated: The keys that failed, and so still hold their source text.
        changed: For each key that was reported as outdated, its new source text at that time.
        flagged: The keys whose translations a check flagged, and that nobody has edited.
        replaced, retried: Only while the output is being replaced: the document that it was, and the keys
            that had failed in it. With them the record is true of the old file and of the new one, so it is
            saved before the output is, and once more after it as `settled`.
    """

    source: str = ""
    written: str = ""
    sources: dict[str, str] = field(default_factory=dict)
    translations: dict[str, str] = field(default_factory=dict)
    untranslated: list[str] = field(default_factory=list)
    changed: dict[str, str] = field(default_factory=dict)
    flagged: list[str] = field(default_factory=list)
    replaced: str = ""
    retried: list[str] = field(default_factory=list)

    @property
    def settled(self) -> "OutputRecord":
        """What holds once the output has been written."""
        return dataclasses.replace(self, replaced="", retried=[])

    @classmethod
    def of(cls, output: Path) -> "OutputRecord":
        """An empty one if there is none."""
        path = record_path(output)
        if not path.is_file():
            return cls()
        damaged = f"{path} is damaged, or is from a later version of levt. Restore it, or delete it."
        try:
            values = json.loads(read_at_most(path, _MAX_RECORD_BYTES, damaged))
            version, record = values.pop("format_version"), cls(**values)
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            raise LevtError(damaged) from error
        kinds = [list(map(type, vars(one).values())) for one in (record, cls())]
        if version != FORMAT_VERSION or kinds[0] != kinds[1]:
            raise LevtError(damaged)
        return record

    def save(self, output: Path, closed: int) -> None:
        """With a line for each key, so that version control can merge two people's records.

        `closed` are the permission bits that it must not have.
        """
        path = record_path(output)
        values = {name: value for name, value in dataclasses.asdict(self).items() if value}
        path.parent.mkdir(exist_ok=True)
        with replacing_file(path, closed=closed) as stream:
            stream.write(json.dumps({"format_version": FORMAT_VERSION, **values}, indent=1).encode() + b"\n")


def record_path(output: Path) -> Path:
    real = output.resolve() if output.is_symlink() else output
    return real.parent / ".levt" / f"{real.name}.record"


def digest(content: str | bytes) -> str:
    """Line ends do not count, since a checkout on Windows changes them and is no edit."""
    data = content.encode("utf-8", "surrogatepass") if isinstance(content, str) else content
    return hashlib.blake2b(data.replace(b"\r\n", b"\n"), digest_size=10).hexdigest()
