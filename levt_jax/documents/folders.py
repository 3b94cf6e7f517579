"""The files of a folder that are to be translated, and the names that their translations get.

en.json -> de.json          app_en.arb -> app_de.arb        messages.properties -> messages_de.properties
en/a.md -> de/a.md          en.lproj -> de.lproj            values/strings.xml -> values-de/strings.xml
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from levt_jax.documents.formats import FileFormat, format_of
from levt_jax.documents.preparing import declared_target
from levt_jax.documents.target_language import UNDERSCORE_EXTENSIONS, folder_language
from levt_jax.errors import LevtError
from levt_jax.text import languages
from levt_jax.text.safe_xml import MAX_DEPTH

_IN_FILE_NAME = re.compile(
    r"(?:^|(?P<separator>[._-]))(?P<locale>[a-z]{2}(?:[-_](?:[A-Z]{2}|us|gb|Han[st]))?)$"
)


@dataclass(frozen=True)
class FolderFile:
    """A file to translate, and where its translation goes."""

    path: Path
    format: FileFormat
    output: Path


@dataclass(frozen=True)
class PassedOver:
    """A file or folder that is not translated, and why."""

    path: Path
    reason: str


class SourceFolder:
    """Hidden files and folders are left out without a word, and so is an output folder inside it."""

    def __init__(self, folder: Path, output: Path, *, source: str, target: str) -> None:
        self._folder, self._output = folder, output
        self._source, self._target = languages.primary(source), target
        named = folder_language(output.resolve().name)
        if named and languages.primary(named) not in (self._source, languages.primary(target)):
            raise LevtError(
                f"The name of {output} says that it is for '{named}', but the model writes '{target}'. "
                "Choose a model for that language, or another folder."
            )

    def files(self) -> Iterator[FolderFile | PassedOver]:
        """Of two names for one translation, such as `en.json` and `en-GB.json`, the plainer comes first.

        The run's own outputs are not listed. So `shop.po` gains the new entries of a `shop.pot` beside it.
        """
        found = list(self._walk(self._folder, ()))
        outputs = {
            _located(file.output) for file in found if isinstance(file, FolderFile) and not _is_in_place(file)
        }
        folders = {folder for output in outputs for folder in output.parents}
        for file in found:
            is_source = isinstance(file, FolderFile) and not _is_in_place(file)
            if is_source or not ((place := _located(file.path)) in outputs or place in folders):
                yield file

    def _walk(self, folder: Path, parts: tuple[str, ...]) -> Iterator[FolderFile | PassedOver]:
        if len(parts) > MAX_DEPTH:
            raise LevtError(f"{self._folder} has folders nested more than {MAX_DEPTH} deep.")
        paths = sorted(
            (path for path in folder.iterdir() if path.name[0] != "."), key=lambda path: (path.stem, path)
        )
        names = {path: _without_language(path) for path in paths}
        originals = {name for name, language in names.values() if language in (None, self._source)}
        for path, (name, language) in names.items():
            if path.is_symlink():
                yield PassedOver(path, "it is a link")
            elif path.is_dir() and self._output.is_dir() and path.samefile(self._output):
                continue
            elif language not in (None, self._source) and (
                name in originals or self._mirrors(path, language)
            ):
                yield PassedOver(path, f"it is a translation into '{language}'")
            elif path.is_dir():
                yield from self._walk(path, (*parts, path.name))
            else:
                yield self._file(path, parts)

    def _mirrors(self, folder: Path, language: str | None) -> bool:
        """Whether a folder such as `docs/fr` holds translations of the files in `docs`.

        Most of its files must have a namesake there, since `docs/it` may be about computers and have an
        `index.md` too. In a folder that is named for the target, one is enough.
        """
        mirrored = []
        for path in filter(Path.is_file, folder.rglob("*")):
            inner = path.relative_to(folder)
            if not any(part.startswith(".") for part in inner.parts):
                names = (path.name, _without_language(path)[0])
                mirrored.append(any((folder.parent / inner.parent / name).is_file() for name in names))
        return sum(mirrored) > (0 if language == languages.primary(self._target) else len(mirrored) / 2)

    def _file(self, path: Path, parts: Sequence[str]) -> FolderFile | PassedOver:
        row = format_of(path) if path.is_file() else None
        if row is None:
            return PassedOver(path, "it is of no format that can be translated")
        declared = declared_target(path) if row.kind == "bilingual" else None
        if declared and languages.primary(declared) not in (self._source, languages.primary(self._target)):
            return PassedOver(path, f"it is a translation into '{declared}'")
        folders = [self._folder_name(part, row) for part in parts]
        shown = folders != list(parts) or folder_language(self._output.resolve().name) is not None
        return FolderFile(path, row, self._output.joinpath(*folders, self._file_name(path, shown)))

    def _folder_name(self, name: str, row: FileFormat) -> str:
        language = folder_language(name)
        if name == "values" and row.name == "android":
            return f"values-{_android_qualifier(self._target)}"
        if not language or languages.primary(language) != self._source:
            return name
        if name.startswith("values-"):
            return f"values-{_android_qualifier(self._target)}"
        return self._spelled(underscore="_" in name) + ".lproj" * name.endswith(".lproj")

    def _file_name(self, path: Path, folder_shows_language: bool) -> str:
        extension = ".po" if path.suffix.lower() == ".pot" else path.suffix
        underscore = extension.lower() in (*UNDERSCORE_EXTENSIONS, ".po")
        found = _IN_FILE_NAME.search(path.stem)
        if found and languages.primary(found["locale"]) == self._source:
            locale = self._spelled(underscore=underscore or "_" in found["locale"])
            return path.stem[: found.start("locale")] + locale + extension
        if extension.lower() == ".properties" and not folder_shows_language:  # Java's default bundle.
            return f"{path.stem}_{self._spelled(underscore=True)}{extension}"
        return path.stem + extension

    def _spelled(self, *, underscore: bool) -> str:
        return self._target.replace("-", "_") if underscore else self._target


def _located(path: Path) -> Path:
    """The one spelling of its place. If it is a link, that is not followed."""
    return path.parent.resolve() / path.name


def _is_in_place(file: FolderFile) -> bool:
    return _located(file.path) == _located(file.output)


def _without_language(path: Path) -> tuple[str, str | None]:
    """What a name has in common with those of its translations, and the language that it shows."""
    if path.is_dir():
        language = folder_language(path.name)
        if not language:
            return path.name, None
        return "values" if path.name.startswith("values-") else path.suffix, languages.primary(language)
    found = _IN_FILE_NAME.search(path.stem)
    if not found or not languages.identify(found["locale"]):
        return path.name, None
    # `user_id.json` is no translation of `user.json`, but it would be one of `user_en.json`.
    is_usual = found["separator"] == "." or path.suffix.lower() in UNDERSCORE_EXTENSIONS
    stem = path.stem[: found.start() if is_usual else found.start("locale")]
    return stem + path.suffix, languages.primary(found["locale"])


def _android_qualifier(tag: str) -> str:
    language, *rest = tag.split("-")
    if not rest:
        return language
    return (
        f"{language}-r{rest[0]}" if len(rest) == 1 and len(rest[0]) == 2 else "+".join(["b", language, *rest])
    )
