"""A corpus as a user names it: a file, the prefix of two files, or a folder, here or in a bucket."""

import contextlib
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from levt_jax.data.bilingual_file import BilingualFile
from levt_jax.data.examples import CorpusUnit, TrainingExample
from levt_jax.data.jsonl_file import JSONL_ENDINGS, JsonlFile
from levt_jax.data.parallel_files import ParallelFiles, find_file
from levt_jax.documents.existing.entries import OtherLanguage
from levt_jax.documents.existing.reading import is_bilingual
from levt_jax.documents.formats import FORMATS
from levt_jax.errors import LevtError
from levt_jax.object_storage import cached_copy, is_in_bucket, local_path
from levt_jax.text import languages

CorpusPart = ParallelFiles | JsonlFile | BilingualFile

_BILINGUAL_ENDINGS = (
    *(".tmx", ".ts"),
    *(ending for row in FORMATS.values() if row.kind == "bilingual" for ending in row.extensions),
)


class CorpusFiles:
    """The files that some names stand for.

    Attributes:
        parts: In the order of their names, each once.
        passed_over: The files in folders that are for other languages.
    """

    def __init__(self, names: Sequence[str], source: str, target: str, variety: str | None = None) -> None:
        """`source` and `target` are the endings of parallel files, and the keys of JSONL.

        `variety`, such as `de-CH`, chooses among the bilingual files of a folder and the languages of a TMX.
        """
        self._names, self._languages, self.variety = names, (source, target), variety or target
        self._side_endings = tuple(f".{code}{more}" for code in self._languages for more in ("", ".gz"))
        self.passed_over: list[Path] = []
        found = (part for name in names for part in self._named(name))
        self.parts = list({tuple(map(Path.resolve, part.files)): part for part in found}.values())

    @property
    def files(self) -> list[Path]:
        return [path for part in self.parts for path in part.files]

    def __str__(self) -> str:
        return str(self.parts[0]) if len(self.parts) == 1 else ", ".join(self._names)

    def __iter__(self) -> Iterator[TrainingExample | tuple[str, str]]:
        """The pairs that their files do not mark as unfit. A side may be empty."""
        for part in self.parts:
            yield from part

    def units(self) -> Iterator[CorpusUnit]:
        """Every pair with its place, whether it is fit or not."""
        for part in self.parts:
            yield from part.units()

    def left_out(self) -> Counter[str]:
        """What iterating passes over, by kind."""
        bilingual = (part for part in self.parts if isinstance(part, BilingualFile))
        return sum((part.left_out() for part in bilingual), Counter[str]())

    def untranslated(self) -> int:
        """The messages without a translation, which `units` lacks."""
        return sum(part.untranslated for part in self.parts if isinstance(part, BilingualFile))

    def _named(self, name: str) -> list[CorpusPart]:
        if is_in_bucket(name):
            name = str(cached_copy(self._prefix(name), self._is_wanted_object))
        path = local_path(name).expanduser()
        if name.lower().endswith(JSONL_ENDINGS):
            return [JsonlFile(path, *self._languages)]
        if path.is_file() and is_bilingual(path):
            return [BilingualFile(path, self._languages[0], self.variety)]
        with contextlib.suppress(LevtError):
            return [ParallelFiles.find(name, *self._languages)]
        if path.is_dir():
            return self._in_folder(path)
        if path.suffix.lower() in _BILINGUAL_ENDINGS and not path.exists():
            raise LevtError(f"{path} does not exist.")
        if path.is_file() and not name.endswith(self._side_endings):
            raise LevtError(f"{path} holds no pairs that can be read. Give {self._kinds()}.")
        return [ParallelFiles.find(self._prefix(name), *self._languages)]

    def _in_folder(self, folder: Path) -> list[CorpusPart]:
        """Of several varieties of the target language, only the closest is taken."""
        parts: list[CorpusPart] = []
        for path in _files_under(folder):
            name = path.name.lower()
            if name.endswith(JSONL_ENDINGS):
                parts.append(JsonlFile(path, *self._languages))
            elif path.name.endswith(self._side_endings[2:]):
                with contextlib.suppress(LevtError):  # As `README.de` has no other side.
                    parts.append(ParallelFiles(find_file(self._prefix(str(path)), self._languages[0]), path))
            elif name.endswith(_BILINGUAL_ENDINGS) and not name.endswith(".pot") and is_bilingual(path):
                try:
                    parts.append(BilingualFile(path, self._languages[0], self.variety, trust_name=True))
                except OtherLanguage:
                    self.passed_over.append(path)
        bilingual = [part for part in parts if isinstance(part, BilingualFile)]
        closest = languages.closest(self.variety, [part.language for part in bilingual])[:1]
        others = [part for part in bilingual if not _is_same_variety(part.language, closest)]
        self.passed_over += [part.path for part in others]
        if not (parts := [part for part in parts if part not in others]):
            source, target = self._languages
            raise LevtError(f"{folder} has no translations from {source} to {target}. Give {self._kinds()}.")
        return parts

    def _prefix(self, name: str) -> str:
        """Either of two parallel files stands for both."""
        return next((name.removesuffix(end) for end in self._side_endings if name.endswith(end)), name)

    def _is_wanted_object(self, rest: str) -> bool:
        endings = (*JSONL_ENDINGS, *_BILINGUAL_ENDINGS)
        is_corpus = rest.lower().endswith(endings) or rest.endswith(self._side_endings)
        return rest in ("", *self._side_endings) or (rest.startswith("/") and is_corpus)

    def _kinds(self) -> str:
        source, target = self._languages
        return f"TMX, PO, XLIFF or JSONL files, or two files NAME.{source} and NAME.{target}"


def _is_same_variety(language: str, closest: list[str]) -> bool:
    """`de` and `de-DE` are one variety, and `de-CH` is another."""

    def variety(label: str) -> str:
        return languages.primary(label) if languages.is_main_variety(label) else languages.tag(label)

    return variety(language) in map(variety, closest)


def _files_under(folder: Path) -> Iterator[Path]:
    """Sorted, and without hidden ones, other people's packages, or the records of our own runs."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not _is_passed_over(Path(parent, name)))
        paths = (Path(parent, name) for name in sorted(files))
        yield from (path for path in paths if path.is_file() and not _is_passed_over(path))


def _is_passed_over(path: Path) -> bool:
    is_run = (path / "adapt/held-out.jsonl").exists() or all(
        (path / name).exists() for name in ("config.yaml", "metrics.jsonl")
    )
    return is_run or path.name.startswith(".") or path.name.endswith(("node_modules", ".distill.jsonl"))
