"""`levt translate` for a file of one of the document formats, and for a folder of such files.

Everything is read before anything is translated or written, so a damaged file costs neither time nor data.
"""

import argparse
import contextlib
import sys
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from levt_jax.cli.display import Display, say
from levt_jax.cli.outputs import Inputs, as_private_as, command_output, refuse_to_overwrite
from levt_jax.cli.signals import unwinding_on_signals
from levt_jax.cli.tally import Tally
from levt_jax.cli.translation_run import TranslationRun
from levt_jax.documents.filling import FilledDocument
from levt_jax.documents.folders import FolderFile, PassedOver, SourceFolder
from levt_jax.documents.formats import FileFormat, content_of
from levt_jax.documents.preparing import (
    InputDocument,
    OutputNotOurs,
    PreparedDocument,
    declared_target,
    prepare,
)
from levt_jax.documents.record import OutputRecord
from levt_jax.documents.target_language import folder_language
from levt_jax.errors import LevtError
from levt_jax.files import is_stream, replacing_file
from levt_jax.requests import Request, Translation

STANDARD_INPUT = "standard input"
MAX_FOLDER_BYTES = 200_000_000
"""Of the files that are translated in one run. All of them are in memory at once."""


def translate_file(args: argparse.Namespace, row: FileFormat) -> int:
    is_piped = args.input == "-"
    path = Path(STANDARD_INPUT if is_piped else args.input)
    earlier = args.output if args.output and not is_stream(args.output) else None
    job = TranslationRun(args, declared_target(path, earlier))
    inputs = [args.input, *job.settings]
    with job.journal(args.output, None if is_piped else path) as journal:
        with command_output(args.output, inputs) as output, contextlib.ExitStack() as reporting:
            if row.is_binary and output.isatty():
                raise LevtError(f"A {row.name} file cannot be shown in a terminal. Give --output FILE.")
            file = InputDocument(path, content_of(sys.stdin.buffer if is_piped else path, str(path)), row)
            document = prepare(file, earlier, source=job.source, target=job.target)
            display = reporting.enter_context(Display("Translating", bar=not output.isatty()))
            tally = job.tally(str(path), display, reporting)
            filled = document.finish(job.translations(document.requests, journal, display))
            tally.name = filled.name
            _report(filled, tally)
            if args.output and _is_useless(filled, document, row):
                journal.discard()
                raise LevtError(f"Every text failed, so {args.output} was not written.")
            output.write(filled.content)
            if earlier and filled.record:
                _save(filled.record, earlier, inputs)
        if earlier and filled.record:
            _save(filled.record.settled, earlier, inputs)
    return tally.finish()


def translate_folder(args: argparse.Namespace) -> int:
    if args.input_format:
        raise LevtError("In a folder each file's name gives its format, so --input-format does not apply.")
    if not args.output or (args.output.exists() and not args.output.is_dir()):
        raise LevtError(f"{args.input} is a folder, so --output must name a folder for its translations.")
    job = TranslationRun(args, folder_language(args.output.resolve().name))
    project = _Project(Path(args.input), args.output, job)
    project.read(args.report)
    with contextlib.ExitStack() as stack:
        stack.enter_context(unwinding_on_signals())
        display = stack.enter_context(Display("Translating"))
        with as_private_as([args.input, *job.settings]):
            args.output.mkdir(parents=True, exist_ok=True)
        journal = stack.enter_context(job.journal(args.output / "folder", None))
        with as_private_as(project.inputs()):
            tally = job.tally(args.input, display, stack)
        requests = [request for document in project.documents.values() for request in document.requests]
        project.write(job.translations(requests, journal, display), tally)
    say(project.summary())
    return max(tally.finish(), project.status)


class _Project:
    """The files of one run over a folder.

    Attributes:
        status: The least exit status: 1 if a translation that is due could not be written, and 2 if
            every text of a file failed.
    """

    def __init__(self, folder: Path, output: Path, job: TranslationRun) -> None:
        self.documents: dict[FolderFile, PreparedDocument] = {}
        self.status = 0
        self._folder, self._output, self._job = folder, output, job
        self._counts = Counter(dict.fromkeys(("written", "unchanged", "kept", "failed", "passed over"), 0))

    def read(self, report: Path | None) -> None:
        found = list(
            SourceFolder(self._folder, self._output, source=self._job.source, target=self._job.target).files()
        )
        files = [file for file in found if isinstance(file, FolderFile)]
        if sum(file.path.stat().st_size for file in files) > MAX_FOLDER_BYTES:
            raise LevtError(
                f"{self._folder} holds more than {MAX_FOLDER_BYTES:,} bytes to translate. Name a part."
            )
        refuse_to_overwrite("--report", report, [path for file in files for path in (file.path, file.output)])
        sources = {_identity(file.path) for file in files if file.format.kind != "bilingual"}
        taken: dict[Path, Path] = {}
        for file in found:
            if isinstance(file, PassedOver):
                self._pass_over(file.path, file.reason)
            elif file.output.exists() and _identity(file.output) in sources:
                self._pass_over(file.path, f"its translation would replace the source {file.output}")
            elif other := taken.get(file.output.resolve()):
                self._pass_over(file.path, f"{file.output} is the translation of {other}")
            elif self._prepare(file):
                taken[file.output.resolve()] = file.path
        if not taken:
            raise LevtError(f"{self._folder} holds no file that can be translated.")

    def inputs(self) -> list[Path]:
        """All that a page about the whole run draws on."""
        return list({path for file in self.documents for path in self._inputs(file)})

    def write(self, translations: Mapping[Request, Translation], tally: Tally) -> None:
        for file, document in self.documents.items():
            filled = document.finish(translations)
            _report(filled, tally, filled.name)
            if _is_useless(filled, document, file.format):
                self._counts["failed"] += 1
                self.status = LevtError.exit_status
                say(f"Every text of {file.path} failed, so {file.output} was not written.")
                continue
            with as_private_as([*self._folders(file), *self._job.settings]):
                file.output.parent.mkdir(parents=True, exist_ok=True)
            if (content_of(file.output) if file.output.exists() else b"") != document.kept:
                self._keep(f"{file.output} changed during the run, so it is kept. Run the command again.")
                continue
            if filled.content != document.kept:
                with (
                    as_private_as(self._inputs(file)) as closed,
                    replacing_file(file.output, closed=closed) as stream,
                ):
                    stream.write(filled.content)
                    if filled.record:
                        _save(filled.record, file.output, self._inputs(file))
            if filled.record:
                _save(filled.record.settled, file.output, self._inputs(file))
            self._counts["unchanged" if filled.content == document.kept else "written"] += 1

    def summary(self) -> str:
        return (
            "Files: " + ", ".join(f"{count:,} {what}" for what, count in self._counts.items() if count) + "."
        )

    def _prepare(self, file: FolderFile) -> bool:
        """Whether the file has a translation, be it one that is to be written or one that is kept."""
        refuse_to_overwrite("--output", file.output, self._job.settings)
        if file.output.exists() and not file.output.is_file():
            raise LevtError(
                f"{file.output} is not a file, so the translation of {file.path} cannot go there."
            )
        source = InputDocument(file.path, content_of(file.path), file.format)
        languages = {"source": self._job.source, "target": self._job.target}
        try:
            document = prepare(source, file.output, **languages, judge_name=False)
        except OutputNotOurs as kept:
            self._keep(str(kept), is_due=not kept.is_current)
            return True
        if not document.has_text:  # Such as Android's colors.xml, whose copy would override the original.
            self._pass_over(file.path, "it holds no text")
            return False
        self.documents[file] = document
        return True

    def _inputs(self, file: FolderFile) -> list[Path]:
        return [file.path, *self._folders(file), *self._job.settings]

    def _folders(self, file: FolderFile) -> list[Path]:
        """A private folder makes the files in it private, whatever their own permissions are."""
        return [self._folder / inner for inner in file.path.relative_to(self._folder).parents]

    def _pass_over(self, path: Path, reason: str) -> None:
        self._counts["passed over"] += 1
        say(f"{path} is passed over: {reason}.")

    def _keep(self, message: str, *, is_due: bool = True) -> None:
        self._counts["kept"] += 1
        self.status = max(self.status, int(is_due))
        say(message)


def _is_useless(filled: FilledDocument, document: PreparedDocument, row: FileFormat) -> bool:
    """Whether the output would be the source's text alone. A file that is being completed keeps its own."""
    return filled.all_failed and (row.kind == "document" or (row.kind == "strings" and not document.kept))


def _save(record: OutputRecord, output: Path, inputs: Inputs) -> None:
    with as_private_as([*inputs, output]) as closed:
        record.save(output, closed)


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _report(filled: FilledDocument, tally: Tally, file: str = "") -> None:
    for line, notice in sorted(filled.notices):
        say(f"{filled.name}, line {line}: warning: {notice}.")
    for line, translation in filled.units:
        tally.add(line, translation, file)
