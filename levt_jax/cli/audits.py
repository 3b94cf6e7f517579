"""What `levt check` and `levt revise` share: their files, their languages and their terms."""

import argparse
import functools
from collections.abc import Sequence
from pathlib import Path

from levt_jax.cli.display import say
from levt_jax.documents.existing.entries import TranslatedFile
from levt_jax.documents.existing.reading import (
    DEFAULT_SOURCE,
    DEFAULT_TARGET,
    is_bilingual,
    read_translations,
)
from levt_jax.errors import LevtError
from levt_jax.files import reading
from levt_jax.glossary import Glossary
from levt_jax.translation.options import Options


def add_audit_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--source", metavar="LANGUAGE", help=f"by default as the file says, or else {DEFAULT_SOURCE}")
    add(
        "--target",
        metavar="LANGUAGE",
        help=f"by default as the file or its name says, or else {DEFAULT_TARGET}",
    )
    add("--report", type=Path, metavar="FILE.html", help="also write a page for review")

    add = parser.add_argument_group("terms").add_argument
    add("--glossary", action="append", default=[], metavar="FILE", help="repeatable; later files override")
    add(
        "--term", action="append", default=[], metavar="SOURCE=TARGET", help="repeatable; overrides the files"
    )
    add(
        "--forbid",
        action="append",
        default=[],
        metavar="PHRASE",
        help="repeatable; no translation may hold it",
    )
    add("--glossary-encoding", metavar="NAME", help="for glossaries that are not UTF-8 or UTF-16")
    add("--no-inflect", action="store_true", help="terms are exact, and not dictionary forms")


def split_files(paths: Sequence[Path]) -> tuple[Path | None, Sequence[Path]]:
    """The source file, unless all are bilingual, and the files of translations."""
    for path in paths:
        with reading(path):
            pass  # A file that cannot be read is reported as that, and not as one of the wrong kind.
    first, *others = paths
    odd = next((path for path in others if is_bilingual(path) != is_bilingual(first)), None)
    if odd or not (others or is_bilingual(first)):
        lacking = odd if odd and is_bilingual(first) else first
        raise LevtError(
            f"{lacking} does not hold sources beside translations. "
            "Name only PO, XLIFF and TMX files, or else a source file and then its translation."
        )
    return (None, paths) if is_bilingual(first) else (first, others)


def read_file(path: Path, original: Path | None, args: argparse.Namespace) -> TranslatedFile:
    return read_translations(path, original, source=args.source, target=args.target)


def term_options(args: argparse.Namespace, source: str, target: str) -> Options:
    """The glossary for one pair of languages. What is odd about it is said."""
    if not all(map(str.strip, args.forbid)):
        raise LevtError("--forbid must name a word or phrase, such as --forbid Köter.")
    entries = [tuple(side.strip() for side in term.split("=", 1)) for term in args.term]
    for term, entry in zip(args.term, entries, strict=True):
        if len(entry) != 2 or not all(entry):
            raise LevtError(f"--term '{term}' must have the form SOURCE=TARGET, such as dog=Hund.")
    glossary = None
    if args.glossary or entries:
        load = functools.partial(Glossary.load, source=source, target=target, encoding=args.glossary_encoding)
        glossary = functools.reduce(Glossary.__or__, [*map(load, args.glossary), Glossary(entries)])
        glossary = glossary.for_languages(source, target)
        for warning in glossary.warnings:
            say(f"warning: {warning}")
    return Options(glossary=glossary, inflect=False if args.no_inflect else None, target=target)


def counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"
