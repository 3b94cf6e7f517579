"""Mend the terms of existing translations, changing as little as possible.

Give a PO, XLIFF or TMX file, or a source file and its translation. Changed entries are marked for review,
and all others keep every byte. The exit status is 1 if an entry could not be mended.
"""

import argparse
import contextlib
import dataclasses
import functools
from pathlib import Path

from levt_jax.cli.audits import add_audit_arguments, counted, read_file, split_files, term_options
from levt_jax.cli.display import Display
from levt_jax.cli.journal import Journal, resumable
from levt_jax.cli.outputs import command_output, refuse_to_overwrite
from levt_jax.cli.streaming import translate_texts
from levt_jax.documents.existing.entries import TranslatedFile
from levt_jax.documents.review import ReviewPage
from levt_jax.errors import LevtError
from levt_jax.importers.named import model_folder
from levt_jax.machine import reuse_freed_memory
from levt_jax.requests import Request, Translation
from levt_jax.revising.auditor import Auditor
from levt_jax.revising.revision import RevisedFile, Revision, revise
from levt_jax.storage.manifest import DEFAULT_MODEL
from levt_jax.translation.options import Options

_HEADINGS = {"failed": "Could not be mended", "flagged": "Revised, but doubtful", "check": "Revised"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="a bilingual file, or a source file")
    add("translation", nargs="?", type=Path, metavar="TARGET", help="the source file's translation")
    add(
        "--output",
        type=Path,
        required=True,
        metavar="FILE",
        help="PO, XLIFF, TMX and Qt files may be revised in place",
    )
    add("--model", default=DEFAULT_MODEL, metavar="NAME|DIR", help=f"by default {DEFAULT_MODEL}")
    add_audit_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if not (args.glossary or args.term or args.forbid):
        raise LevtError("There is nothing to revise for. Give --glossary, --term or --forbid.")
    given = [args.file, args.translation] if args.translation else [args.file]
    original, (path, *others) = split_files(given)
    if others:
        raise LevtError(
            f"{path} holds its own translations, so it takes no TARGET. Revise one file at a time."
        )
    inputs = [*given, *args.glossary]
    refuse_to_overwrite("--output", args.output, [original, *args.glossary])
    refuse_to_overwrite("--report", args.report, [*inputs, args.output])

    with contextlib.ExitStack() as stack:
        output = stack.enter_context(command_output(args.output, inputs))
        file = read_file(path, original, args)
        file.check_target(path)
        if not file.notes:  # Only a note keeps the old translation of a file that is revised in place.
            refuse_to_overwrite("--output", args.output, [path])
        options = term_options(args, file.source, file.target)
        folder = model_folder(args.model, file.source, file.target)
        languages = {"source": file.source, "target": file.target}
        page = args.report and ReviewPage(args.report, title=file.name, headings=_HEADINGS, **languages)
        page = page and stack.enter_context(page)
        display = stack.enter_context(Display("Revising"))
        journal = stack.enter_context(resumable(args.output, vars(args), None, [folder, *map(Path, inputs)]))
        translate = functools.partial(_translated, folder, options, tuple(args.forbid), journal, display)
        revised = revise(file, Auditor(file.source, file.target, options, args.forbid), translate)
        _refuse_to_lose(args.output, path, revised.content)
        output.write(revised.content)
        for revision in revised.revisions if page else ():
            page.add(revision.line, _row(revision), before=revision.before)
    return _summarise(file, revised, display)


def _refuse_to_lose(output: Path, path: Path, result: bytes) -> None:
    """An output that exists must be the file itself, a copy of that, or the very result."""
    if output.is_file() and output.read_bytes() not in (b"", result, path.read_bytes()):
        raise LevtError(f"{output} differs from {path}, and would be lost. Name another file, or delete it.")


def _translated(
    model: Path,
    options: Options,
    forbid: tuple[str, ...],
    journal: Journal,
    display: Display,
    requests: list[Request],
) -> list[Translation]:
    """The model is loaded only now, so a file that needs no change does not wait for it."""
    reuse_freed_memory()
    from levt_jax.translator import Translator

    translator = Translator.load(model)
    requests = [dataclasses.replace(request, forbid=forbid) for request in requests]
    submit = functools.partial(translator.submit, options=options)
    results = translate_texts(requests, submit, translator.backlog, journal, display.show)
    return [results[request] for request in requests]


def _row(revision: Revision) -> Translation:
    return Translation(
        source=revision.source,
        text=revision.after,
        warnings=revision.findings,
        flags=revision.flags,
        error=revision.error,
    )


def _summarise(file: TranslatedFile, revised: RevisedFile, display: Display) -> int:
    messages = []
    for revision in revised.revisions:
        place = f"{file.name}, line {revision.line}"
        if revision.error:
            messages.append(f"{place}: left unchanged ({'; '.join(revision.findings)}): {revision.error}")
        messages += [f"{place}: flagged: {flag}" for flag in revision.flags]
    for message in dict.fromkeys(messages):  # The forms of a plural are left for the same reason.
        display.say(message)
    left = sum(revision.error is not None for revision in revised.revisions)
    done = counted(len(revised.revisions) - left, "text was", "texts were")
    display.say(f"{done} revised" + (f", and {left:,} could not be." if left else "."))
    if revised.other_findings:
        remaining = counted(revised.other_findings, "finding is", "findings are")
        display.say(f"{remaining} not about terms. `levt check` lists them.")
    return int(any(revision.error or revision.flags for revision in revised.revisions))
