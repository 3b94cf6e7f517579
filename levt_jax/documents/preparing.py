"""Reading a file together with the output that it will replace, so that people's work in that is kept.

A bilingual output gains the input's new entries, and its untranslated ones are filled. App strings gain the
keys that they lack. A document is replaced only if we wrote it and nobody has edited it since.
"""

import bisect
import functools
import itertools
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from levt_jax.documents.filling import FilledDocument, Filling
from levt_jax.documents.formats import FileFormat, content_of, format_of, required_format
from levt_jax.documents.record import OutputRecord, digest, record_path
from levt_jax.documents.strings.completing import Completion
from levt_jax.documents.target_language import (
    as_tag,
    check_output,
    check_undeclared,
    named_language,
    output_languages,
)
from levt_jax.documents.units import Edit, edited
from levt_jax.errors import LevtError
from levt_jax.requests import Request, Translation


class OutputNotOurs(LevtError):
    """A translated document exists that somebody else wrote or has edited.

    Attributes:
        is_current: Whether it began as our translation of the source as that is now.
    """

    def __init__(self, output: Path, record: OutputRecord, source: bytes) -> None:
        cause = "has been edited since it was translated" if record.written else "was not written by levt"
        super().__init__(f"{output} {cause}, so it is kept. Delete it to translate it again.")
        self.is_current = record.source == digest(source) and not record.replaced


@dataclass(frozen=True)
class InputDocument:
    """A file to translate. For standard input, `path` is only what messages call it."""

    path: Path
    data: bytes
    format: FileFormat

    @classmethod
    def at(cls, path: Path, format_name: str | None = None) -> "InputDocument":
        row = required_format(path, format_name)
        return cls(path, content_of(path), row)


@dataclass(frozen=True)
class PreparedDocument:
    """A file that has been read and found sound.

    Attributes:
        requests: What to translate, as in `Filling`.
        finish: From a translation for each of them to the whole result.
        kept: The content of the output when it was read.
        has_text: False for a file of app strings that holds only other things, such as colours.
    """

    requests: list[Request]
    finish: Callable[[Mapping[Request, Translation]], FilledDocument]
    kept: bytes
    has_text: bool = True


def translate_document(
    path: str | Path,
    translate: Callable[[list[str]], list[Translation]],
    *,
    source: str,
    target: str,
    earlier: Path | None = None,
) -> FilledDocument:
    """Translates a file of any format. No file is written.

    Args:
        translate: Called at most once, with distinct texts that have no white space at their ends,
            no wrapped sentences and no accelerator marks.
        source, target: The languages that `translate` works in.
        earlier: The file that the result will replace. If it exists, all that people put into it is kept.
    """
    document = prepare(InputDocument.at(Path(path)), earlier, source=source, target=target)
    texts = list(dict.fromkeys(request.text for request in document.requests))
    by_text = dict(zip(texts, translate(texts) if texts else [], strict=True))
    return document.finish({request: by_text[request.text] for request in document.requests})


def prepare(
    file: InputDocument, output: Path | None, *, source: str, target: str, judge_name: bool = True
) -> PreparedDocument:
    """Raises whatever can be known before translating.

    Args:
        judge_name: Refuse an output whose name shows another language than `target`.
    """
    kept = _kept_content(file, output) if output else b""
    job = _Preparation(file, output, kept, source, target, judge_name)
    return {"bilingual": job.bilingual, "strings": job.strings, "document": job.document}[file.format.kind]()


def declared_target(path: str | Path, earlier: Path | None = None) -> str | None:
    """The language into which a document is to be translated, with its region if it has one: `de-CH`.

    What `earlier` declares comes first, then what `path` declares, then the name of the file to be written.
    A name may also show the source language, so use the region only if the language is the model's target.
    """
    path = Path(path)
    for file in filter(None, (earlier, path)):
        row = format_of(file) if file.is_file() else None
        if not row or row.kind != "bilingual" or not (data := content_of(file)).strip():
            continue
        if locale := row.module.declared_locale(data, str(file)):
            return as_tag(locale)
    if not earlier:
        return named_language(path)
    if shown := output_languages(earlier, path):
        return shown[0]
    row = format_of(path)
    return named_language(earlier) if row and row.kind == "bilingual" else None


def _kept_content(file: InputDocument, output: Path) -> bytes:
    """What the output holds. Nothing converts between formats, so it must not be of another."""
    kept = content_of(output) if output.is_file() else b""
    if output.is_file() and file.path.is_file() and output.samefile(file.path):
        if file.format.kind != "bilingual":
            raise LevtError(f"The translation would replace its source, {file.path}. Name another file.")
        return kept
    own = format_of(output)
    is_named_alike = output.suffix.lower() == file.path.suffix.lower() or not file.path.is_file()
    if own and own != file.format and (kept.strip() or not is_named_alike):
        raise LevtError(f"{output} is not of the same format as {file.path}. Name another file.")
    if not own and kept.strip() and not is_named_alike and not record_path(output).exists():
        raise LevtError(
            f"{output} is not of the same format as {file.path}, and would be lost. Name another file."
        )
    return kept


@dataclass(frozen=True)
class _Preparation:
    """One method for each kind of format."""

    file: InputDocument
    output: Path | None
    kept: bytes
    source: str
    target: str
    judge_name: bool

    def bilingual(self) -> PreparedDocument:
        module, name, data = self.file.format.module, str(self.file.path), self.file.data
        read = functools.partial(module.read, source=self.source, target=self.target)
        document = read(data, name)  # Its own faults are reported under its own name.
        if self.kept.strip() and self.kept != data:
            document = read(module.merged(self.kept, str(self.output), data, name), str(self.output))
        if self.kept.strip():
            name = str(self.output)
        if document.units and not document.declares_target:
            named = (self.output or self.file.path) if self.judge_name else None
            check_undeclared(document.pairs, name, named, source=self.source, target=self.target)
        filling = Filling(document, source=self.source, target=self.target)

        def finish(translations: Mapping[Request, Translation]) -> FilledDocument:
            filled = filling.filled(translations)
            results = filled.results
            if self.kept.strip():
                results = _renumbered(results, document.text, filled.edits)
            return FilledDocument(document.encode(edited(document.text, filled.edits)), results, name)

        return PreparedDocument(filling.requests, finish, self.kept)

    def strings(self) -> PreparedDocument:
        name, data = str(self.file.path), self.file.data
        completion = Completion(
            self.file.format.module.SYNTAX, data, name, self.output, source=self.source, target=self.target
        )
        # A mere copy of the source holds nobody's translation.
        if self.output and self.kept.strip() and self.kept != data:
            completion.keep(self.kept, str(self.output), OutputRecord.of(self.output))
        document = completion.document
        if document.units:
            self._check_language(completion.pairs)
        filling = Filling(document, source=self.source, target=self.target)

        def finish(translations: Mapping[Request, Translation]) -> FilledDocument:
            filled = filling.filled(translations)
            edits = [*filled.comments, *filled.edits]
            text = edited(document.text, edits)
            is_untouched = completion.is_copy and document.units and not (edits or filled.failed_keys)
            content = data if is_untouched else document.encode(text)
            record = completion.record(text, filled.failed_keys, filled.flagged_keys) if self.output else None
            return FilledDocument(content, filled.results, name, completion.notices, record)

        return PreparedDocument(filling.requests, finish, self.kept, has_text=bool(document.pairs))

    def document(self) -> PreparedDocument:
        name, data = str(self.file.path), self.file.data
        document = self.file.format.module.read(data, name, source=self.source, target=self.target)
        self._check_language(pairs=())
        replaced = digest(self.kept) if self.kept.strip() else ""
        if self.output and replaced:
            record = OutputRecord.of(self.output)
            if replaced not in (record.written, record.replaced):
                raise OutputNotOurs(self.output, record, data)
        filling = Filling(document, source=self.source, target=self.target)

        def finish(translations: Mapping[Request, Translation]) -> FilledDocument:
            filled = filling.filled(translations)
            content = document.encode(edited(document.text, [*filled.comments, *filled.edits]))
            record = OutputRecord(digest(data), digest(content), replaced=replaced)
            return FilledDocument(content, filled.results, name, document.notices, record)

        return PreparedDocument(filling.requests, finish, self.kept)

    def _check_language(self, pairs: Sequence[tuple[str, str]]) -> None:
        """Most monolingual formats cannot declare their language, so a name that shows it counts as that."""
        if self.output:
            check_output(
                pairs, self.output, self.file.path, self.judge_name, source=self.source, target=self.target
            )


def _renumbered(
    results: list[tuple[int, Translation]], text: str, edits: list[Edit]
) -> list[tuple[int, Translation]]:
    """With the lines that the units will have once the edits are made."""
    breaks = [found.start() for found in re.finditer("\n", text)]
    ordered = sorted(dict.fromkeys(edits), key=lambda edit: edit.span)
    lines = [bisect.bisect_left(breaks, edit.span[0]) + 1 for edit in ordered]
    gains = (edit.text.count("\n") - text.count("\n", *edit.span) for edit in ordered)
    added = list(itertools.accumulate(gains, initial=0))
    return [(line + added[bisect.bisect_left(lines, line)], result) for line, result in results]
