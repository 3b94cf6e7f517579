"""What `levt check` and `levt revise` share: their files, their languages and their terms."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from levt_jax.cli.display import say
from levt_jax.cli.term_flags import add_term_arguments, check_forbidden, glossary_of
from levt_jax.documents.existing.entries import TranslatedFile
from levt_jax.documents.existing.reading import (
    DEFAULT_SOURCE,
    DEFAULT_TARGET,
    is_bilingual,
    read_translations,
)
from levt_jax.errors import LevtError
from levt_jax.files import reading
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

    add = add_term_arguments(parser).add_argument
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
    check_forbidden(args)
    glossary = glossary_of(args, source, target, say)
    return Options(glossary=glossary, inflect=False if args.no_inflect else None, target=target)


def counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"
