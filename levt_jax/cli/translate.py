"""Translate lines of text, or a PO or XLIFF document, with every required term in the output."""

import argparse
import contextlib
import dataclasses
import functools
import itertools
import sys
import typing
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from levt_jax.cli.display import Display
from levt_jax.cli.journal import Journal, resumable
from levt_jax.cli.outputs import command_output, refuse_to_overwrite
from levt_jax.cli.streaming import share_read, translate_stream, translate_texts
from levt_jax.cli.tally import Tally
from levt_jax.config import Formality, Mode, Order, Precision, Start
from levt_jax.documents import declared_target, translate_document
from levt_jax.documents.formats import is_document, structured_kind
from levt_jax.documents.lines import InputFormat, OutputFormat, format_line, read_lines
from levt_jax.documents.review import ReviewPage
from levt_jax.documents.target_language import as_tag
from levt_jax.errors import LevtError
from levt_jax.glossary import Glossary
from levt_jax.importers.named import model_folder
from levt_jax.machine import reuse_freed_memory
from levt_jax.requests import Request
from levt_jax.storage.manifest import DEFAULT_EDITING_MODEL, DEFAULT_MODEL, read_manifest
from levt_jax.text.encoding import decode
from levt_jax.text.languages import matches
from levt_jax.translation.capabilities import needs_editing
from levt_jax.translation.options import Options, SearchOptions

_FORMATS: dict[str, InputFormat] = {".tsv": "tsv", ".jsonl": "jsonl"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, choices = parser.add_argument, typing.get_args
    add("input", nargs="?", default="-", metavar="INPUT", help="a file; by default, standard input")
    add(
        "--model",
        metavar="NAME|DIR",
        help=f"a built-in name, a folder or hf:OWNER/NAME; by default {DEFAULT_MODEL}",
    )
    add("--source", metavar="LANGUAGE", help="for a model that knows several pairs")
    add("--target", metavar="LANGUAGE", help="likewise, or a region such as de-CH; by default a document's")
    add("--input-format", choices=choices(InputFormat), help="by default, from the file's extension")
    add("--encoding", metavar="NAME", help="of lines that are not UTF-8, such as cp1252")
    add("--format", choices=choices(OutputFormat), default="text", help="jsonl reports on each term")
    add("--output", type=Path, metavar="FILE", help="replaced only when complete; a stopped run resumes")
    add("--report", type=Path, metavar="FILE.html", help="also write a page for review")
    add("--formality", choices=choices(Formality), help="Sie or du; by default Sie")
    add("--trace", action="store_true", help="show each round's edits on standard error")

    add = parser.add_argument_group("terms").add_argument
    add("--glossary", action="append", default=[], metavar="FILE", help="repeatable; later files override")
    add(
        "--term", action="append", default=[], metavar="SOURCE=TARGET", help="repeatable; overrides the files"
    )
    add("--forbid", action="append", default=[], metavar="PHRASE", help="repeatable; kept out of each line")
    add("--glossary-encoding", metavar="NAME", help="for glossaries that are not UTF-8 or UTF-16")
    add(
        "--inflect",
        action=argparse.BooleanOptionalAction,
        help="whether terms are dictionary forms; by default a glossary's are, and a line's own are exact",
    )
    add("--lemmas", action="store_true", help="with --no-inflect, still let dogs find the entry dog")
    add("--mode", choices=choices(Mode), default="hard", help="only hard, the default, is a guarantee")
    add("--start", choices=choices(Start), help="by default a draft, where the model can write one")
    add("--order", choices=choices(Order), default="auto", help="the terms' order in the output")

    add = parser.add_argument_group("protected spans").add_mutually_exclusive_group().add_argument
    add("--protect", action="append", default=[], metavar="REGEX", help="repeatable; keep its matches exact")
    add("--no-protect", action="store_true", help="treat placeholders, tags and URLs as ordinary text")

    add = parser.add_argument_group("search", "The model folder carries tuned defaults.").add_argument
    add("--max-rounds", type=int, metavar="N", help="the most rounds of editing")
    add("--empty-penalty", type=float, metavar="X", help="a larger one gives longer translations")
    add("--beam", type=int, metavar="N", help="the beam of an autoregressive model")
    add("--n-best", type=int, metavar="N", help="with --format jsonl, also give the beam's N best")
    add("--rescorer", metavar="NAME|DIR", help="an autoregressive model, to choose among PNAT's lengths")
    add("--batch-size", type=int, metavar="N", help="sentences in one call of the loop")
    add("--precision", choices=choices(Precision), help="of the matrix products")
    add("--reference-rules", action="store_true", help="decide exactly as the paper's code does")


def run(args: argparse.Namespace) -> int:
    values = {field.name: getattr(args, field.name) for field in dataclasses.fields(SearchOptions)}
    options = Options.of(values, args.protect or not args.no_protect)
    args.model = args.model or (DEFAULT_EDITING_MODEL if needs_editing(options) else DEFAULT_MODEL)
    if args.n_best and args.format != "jsonl":
        raise LevtError("--n-best gives several translations of a line, so it needs --format jsonl.")
    if not all(map(str.strip, args.forbid)):
        raise LevtError("--forbid must name a word or phrase, such as --forbid Köter.")
    decode(b"", "--encoding", args.encoding)  # Refuses a name that is unknown.
    document = args.input_format is None and is_document(Path(args.input))
    if document and args.encoding:
        raise LevtError(f"{args.input} declares its own encoding, so --encoding does not apply.")
    if document and args.format != "text":
        raise LevtError(
            f"{args.input} is written back as a document, so --format does not apply. See --report."
        )
    # A document may be filled in place, since it keeps its sources.
    refuse_to_overwrite("--output", args.output, [*args.glossary, None if document else args.input])
    refuse_to_overwrite("--report", args.report, [*args.glossary, args.input, args.output])
    folder, source, target = _model(args, declared_target(args.input, args.output) if document else None)

    with contextlib.ExitStack() as stack:
        stream = stack.enter_context(_opened(args.input))
        if not document:
            _refuse_structured_files(args, stream)
        journal = stack.enter_context(_journal(args, folder))
        output = stack.enter_context(command_output(args.output, [args.input, *args.glossary]))
        display = stack.enter_context(Display("Translating", bar=not (output.isatty() or stream.isatty())))
        name = "standard input" if args.input == "-" else args.input
        page = args.report and ReviewPage(args.report, title=name, source=source, target=target)
        tally = Tally(name, args.mode == "hard", display, page and stack.enter_context(page))
        options = dataclasses.replace(
            options, glossary=_glossary(args, source, target, display), target=target
        )

        reuse_freed_memory()
        from levt_jax.translator import Pending, Translator

        translator = Translator.load(folder)

        def submit(requests: Iterable[Request]) -> Pending:
            forbidding = [dataclasses.replace(one, forbid=(*one.forbid, *args.forbid)) for one in requests]
            return translator.submit(forbidding, options)

        submit([])  # Refuses options that this model lacks, even if there is no input.
        display.show(None, "starting")
        if document:
            filled = translate_document(
                Path(args.input),
                lambda texts: translate_texts(texts, submit, translator.backlog // 2, journal, display.show),
                source=source,
                target=target,
                earlier=args.output,
            )
            output.write(filled.content)
            tally.name = filled.name
            for number, translation in filled.units:
                tally.add(number, translation)
        else:
            form = args.input_format or _FORMATS.get(Path(args.input).suffix.lower(), "text")
            numbers = itertools.count(1)
            for chunk in translate_stream(
                stream, read_lines(stream, form, args.encoding), submit, translator.backlog, journal
            ):
                for translation in chunk:
                    tally.add(number := next(numbers), translation)
                    output.write(format_line(number, translation, args.format))
                output.flush()
                display.show(share_read(stream), f"{number} lines")
            if args.output and tally.all_failed:
                journal.discard()
                raise LevtError(f"Every line failed, so {args.output} was not written.")
    return tally.finish()


def _model(args: argparse.Namespace, declared: str | None) -> tuple[Path, str, str]:
    """Its folder, and the two languages with their regions. `declared` is a document's own target."""
    folder, target = None, args.target
    if declared and not target:
        # A name such as en.xlf shows the source. A target that the model lacks is the document's to refuse.
        with contextlib.suppress(LevtError):
            fitting = model_folder(args.model, args.source, declared)
            if not matches(declared, read_manifest(fitting).source):
                folder, target = fitting, declared
    folder = folder or model_folder(args.model, args.source, target)
    own = read_manifest(folder)
    return folder, _narrower(own.source, args.source), _narrower(own.target, target)


def _narrower(own: str, wanted: str | None) -> str:
    """Of two names for one language, the one with a region."""
    return as_tag(wanted) if wanted and as_tag(wanted).count("-") > as_tag(own).count("-") else own


def _journal(args: argparse.Namespace, model: Path) -> contextlib.AbstractContextManager[Journal]:
    """Every flag counts. A new flag that names a file or a model must have its content counted here too."""
    settings = [model, *map(Path, args.glossary)]
    if args.rescorer:
        settings.append(model_folder(args.rescorer))
    return resumable(args.output, vars(args), None if args.input == "-" else Path(args.input), settings)


def _refuse_structured_files(args: argparse.Namespace, stream: BinaryIO) -> None:
    """Translating such a file line by line would corrupt it, and so would writing lines over one."""
    if args.input_format is None and (kind := structured_kind(Path(args.input), stream)):
        raise LevtError(
            f"{'Standard input' if args.input == '-' else args.input} is {kind}, which cannot be translated "
            "line by line. Name a PO or XLIFF file, or give --input-format text to do so all the same."
        )
    if args.output and args.output.is_file() and is_document(args.output):
        raise LevtError(f"--output would replace the document {args.output} with lines. Name another file.")


def _opened(name: str) -> contextlib.AbstractContextManager[BinaryIO]:
    if name == "-":
        return contextlib.nullcontext(sys.stdin.buffer)
    try:
        return Path(name).open("rb")
    except OSError as error:
        raise LevtError(
            f"Cannot read {name}: {error.strerror}. INPUT is a file; pipe text in instead."
        ) from None


def _glossary(args: argparse.Namespace, source: str, target: str, display: Display) -> Glossary | None:
    if not args.glossary and not args.term:
        return None
    entries = [tuple(side.strip() for side in term.split("=", 1)) for term in args.term]
    for term, entry in zip(args.term, entries, strict=True):
        if len(entry) != 2 or not all(entry):
            raise LevtError(f"--term '{term}' must have the form SOURCE=TARGET, such as dog=Hund.")
    reading = {"source": source, "target": target, "encoding": args.glossary_encoding}
    files = [Glossary.load(path, **reading, lemmas=args.lemmas) for path in args.glossary]
    glossary = functools.reduce(Glossary.__or__, [*files, Glossary(entries, lemmas=args.lemmas)])
    glossary = glossary.for_languages(source, target)
    for warning in glossary.warnings:
        display.say(f"warning: {warning}")
    if args.inflect is None and not matches(target, "de"):
        display.say(f"Terms are written exactly as listed: only German ones are inflected, not '{target}'.")
    return glossary
