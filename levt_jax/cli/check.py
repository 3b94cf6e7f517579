"""Audit existing translations: terms, placeholders, tags, numbers, untranslated text and consistency.

Give PO, XLIFF or TMX files, or a source file followed by its translations. The exit status is 1 if anything
is found.
"""

import argparse
import contextlib
import functools
import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from levt_jax.checks import Finding
from levt_jax.cli.audits import add_audit_arguments, counted, read_file, split_files, term_options
from levt_jax.cli.display import Display, escaped
from levt_jax.cli.outputs import command_output, refuse_to_overwrite
from levt_jax.documents.existing.entries import TranslatedFile
from levt_jax.documents.review import ReviewPage
from levt_jax.requests import Translation
from levt_jax.revising.auditor import Auditor
from levt_jax.revising.file_audit import AuditedPair, audit

_GITHUB_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_GITHUB_PROPERTY = {**_GITHUB_MESSAGE, ord(":"): "%3A", ord(","): "%2C"}


def _as_text(name: str, pair: AuditedPair, finding: Finding) -> str:
    form = f"form {pair.form + 1}: " if len(pair.entry.pairs) > 1 else ""
    return escaped(f"{name}:{pair.entry.line}: {finding.kind}: {form}{finding.message}")


def _as_json(name: str, pair: AuditedPair, finding: Finding) -> str:
    entry = pair.entry
    record = {
        "file": name,
        "line": entry.line,
        "kind": finding.kind,
        "message": finding.message,
        "source": entry.pairs[pair.form].source,
        "text": entry.pairs[pair.form].translation,
        "context": entry.context,
        "approved": entry.approved,
    }
    # What is not printable is spelled out, since readers such as `str.splitlines` cut lines at some of it.
    line = json.dumps(record, ensure_ascii=False)
    return "".join(one if one.isprintable() else json.dumps(one)[1:-1] for one in line)


def _as_annotation(name: str, pair: AuditedPair, finding: Finding) -> str:
    """A workflow command of GitHub Actions."""
    place = f"file={name.translate(_GITHUB_PROPERTY)},line={pair.entry.line}"
    return escaped(f"::error {place},title=levt {finding.kind}::{finding.message.translate(_GITHUB_MESSAGE)}")


_FORMATS: dict[str, Callable[[str, AuditedPair, Finding], str]] = {
    "text": _as_text,
    "jsonl": _as_json,
    "github": _as_annotation,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="bilingual files, or a source and its translations",
    )
    add("--format", choices=_FORMATS, default="text", help="github gives annotations in GitHub Actions")
    add_audit_arguments(parser)


def run(args: argparse.Namespace) -> int:
    inputs = [*args.files, *args.glossary]
    refuse_to_overwrite("--report", args.report, inputs)
    original, paths = split_files(list(dict.fromkeys(args.files)))
    files = [read_file(path, original, args) for path in paths]

    @functools.cache
    def auditor(source: str, target: str) -> Auditor:
        return Auditor(source, target, term_options(args, source, target), args.forbid)

    auditors = [auditor(file.source, file.target) for file in files]
    total = 0
    with contextlib.ExitStack() as stack:
        output = stack.enter_context(command_output(None, inputs))
        display = stack.enter_context(Display("Checking", bar=not sys.stdout.isatty()))
        page = args.report and stack.enter_context(_page(args.report, files))
        for number, (file, own) in enumerate(zip(files, auditors, strict=True)):
            display.show(number / len(files), file.name)
            pairs = audit(file, own)
            lines = [_FORMATS[args.format](file.name, pair, one) for pair in pairs for one in pair.findings]
            output.write("".join(line + "\n" for line in lines).encode())
            output.flush()
            for pair in pairs if page else ():
                page.add(pair.entry.line, _row(pair), file=file.name if len(files) > 1 else "")
            display.say(
                f"{file.name} ({file.source} to {file.target}): {counted(len(lines), 'finding', 'findings')} "
                f"in {counted(len(file.entries), 'translation', 'translations')}."
            )
            total += len(lines)
    return int(total > 0)


def _page(path: Path, files: Sequence[TranslatedFile]) -> ReviewPage:
    def language(tags: set[str]) -> str:
        return tags.pop() if len(tags) == 1 else "mul"  # The tag for several languages.

    return ReviewPage(
        path,
        title=files[0].name if len(files) == 1 else f"{len(files)} files",
        source=language({file.source for file in files}),
        target=language({file.target for file in files}),
        headings={"flagged": "With findings"},
    )


def _row(pair: AuditedPair) -> Translation:
    source, translation = pair.entry.pairs[pair.form]
    return Translation(source=source, text=translation, flags=tuple(one.message for one in pair.findings))
