"""The flags with which `levt translate`, `levt check` and `levt revise` are given their terms."""

import argparse
import functools
from collections.abc import Callable

from levt_jax.errors import LevtError
from levt_jax.glossary import Glossary


def add_term_arguments(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    """Returns their group, for a command's own flags about terms."""
    group = parser.add_argument_group("terms")
    repeatable = functools.partial(group.add_argument, action="append", default=[])
    repeatable("--glossary", metavar="FILE", help="repeatable; later files override")
    repeatable("--term", metavar="SOURCE=TARGET", help="repeatable; overrides the files")
    repeatable("--forbid", metavar="PHRASE", help="repeatable; no translation may hold it")
    group.add_argument(
        "--glossary-encoding", metavar="NAME", help="for glossaries that are not UTF-8 or UTF-16"
    )
    return group


def check_forbidden(args: argparse.Namespace) -> None:
    if not all(map(str.strip, args.forbid)):
        raise LevtError("--forbid must name a word or phrase, such as --forbid Köter.")


def glossary_of(
    args: argparse.Namespace, source: str, target: str, say: Callable[[str], None], *, lemmas: bool = False
) -> Glossary | None:
    """All files and single terms as one glossary, for one pair of languages. What is odd about it is said."""
    if not args.glossary and not args.term:
        return None
    entries = [tuple(side.strip() for side in term.split("=", 1)) for term in args.term]
    for term, entry in zip(args.term, entries, strict=True):
        if len(entry) != 2 or not all(entry):
            raise LevtError(f"--term '{term}' must have the form SOURCE=TARGET, such as dog=Hund.")
    reading = {"source": source, "target": target, "encoding": args.glossary_encoding}
    files = [Glossary.load(path, **reading, lemmas=lemmas) for path in args.glossary]
    glossary = functools.reduce(Glossary.__or__, [*files, Glossary(entries, lemmas=lemmas)])
    glossary = glossary.for_languages(source, target)
    for warning in glossary.warnings:
        say(f"warning: {warning}")
    return glossary
