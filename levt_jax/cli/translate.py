"""Translate lines of text, a document, app strings or a folder, with every required term in the output."""

import argparse
import contextlib
import itertools
import sys
import typing
from pathlib import Path
from typing import BinaryIO

from levt_jax.cli.display import Display
from levt_jax.cli.line_requests import line_requests
from levt_jax.cli.on_ray import add_ray_argument
from levt_jax.cli.outputs import command_output, refuse_to_overwrite
from levt_jax.cli.term_flags import add_term_arguments
from levt_jax.cli.translate_files import STANDARD_INPUT, translate_file, translate_folder
from levt_jax.cli.translation_run import TranslationRun, setting_files
from levt_jax.config import Formality, Mode, Order, Precision, Start
from levt_jax.documents.formats import FORMATS, format_of, structured_kind
from levt_jax.documents.lines import InputFormat, OutputFormat, format_line, format_score
from levt_jax.errors import LevtError
from levt_jax.storage.manifest import DEFAULT_MODEL
from levt_jax.text.encoding import decode


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, choices = parser.add_argument, typing.get_args
    add(
        "input",
        nargs="?",
        default="-",
        metavar="INPUT",
        help="a file or a folder; by default, standard input",
    )
    add(
        "--model",
        metavar="NAME|DIR",
        help=f"a built-in name, a folder or hf:OWNER/NAME; by default {DEFAULT_MODEL}",
    )
    add("--source", metavar="LANGUAGE", help="for a model that knows several pairs")
    add("--target", metavar="LANGUAGE", help="likewise, or a region such as de-CH; by default a document's")
    add("--input-format", choices=[*choices(InputFormat), *FORMATS], help="by default, from the file's name")
    add("--encoding", metavar="NAME", help="of lines that are not UTF-8, such as cp1252")
    add("--format", choices=choices(OutputFormat), default="text", help="jsonl reports on each term")
    add("--output", type=Path, metavar="FILE|DIR", help="replaced only when complete; a stopped run resumes")
    add("--report", type=Path, metavar="FILE.html", help="also write a page for review")
    add("--memory", action="append", default=[], metavar="FILE", help="repeatable; TMX, PO or XLIFF")
    add("--formality", choices=choices(Formality), help="Sie or du; by default Sie")
    add("--trace", action="store_true", help="show each round's edits on standard error")

    add = add_term_arguments(parser).add_argument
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
    add("--draft-model", metavar="NAME|DIR", help="a Levenshtein model, whose drafts the model checks")
    add("--batch-size", type=int, metavar="N", help="sentences in one call of the loop")
    add("--precision", choices=choices(Precision), help="of the matrix products")
    add("--reference-rules", action="store_true", help="decide exactly as the paper's code does")

    add = parser.add_argument_group("corpora").add_argument
    add("--sample", action="store_true", help="draw each piece at random, as for back-translation")
    add("--seed", type=int, metavar="N", help="of --sample; by default 0")
    add("--score", metavar="TARGETS", help="translate nothing: score this file's translation of each line")
    add_ray_argument(add)


def run(args: argparse.Namespace) -> int:
    if args.n_best and args.format != "jsonl":
        raise LevtError("--n-best gives several translations of a line, so it needs --format jsonl.")
    if args.score and (args.glossary or args.term or args.forbid):
        raise LevtError("--score takes each translation as it is given, so terms and --forbid do not apply.")
    decode(b"", "--encoding", args.encoding)  # Refuses a name that is unknown.
    settings, path = setting_files(args), Path(args.input)
    refuse_to_overwrite("--output", args.output, settings)
    refuse_to_overwrite("--report", args.report, [*settings, args.input, args.output])
    is_folder = args.input != "-" and path.is_dir()
    row = FORMATS.get(args.input_format) if args.input_format else format_of(path)
    # A bilingual file may be filled in place, since it keeps its sources.
    if not is_folder and not (row and row.kind == "bilingual"):
        refuse_to_overwrite("--output", args.output, [args.input])
    if not is_folder and not row:
        return _translate_lines(args)
    if args.ray or args.score:
        raise LevtError(f"{'--ray' if args.ray else '--score'} is for files of lines, and not for documents.")
    if args.encoding:
        raise LevtError(f"{args.input} declares its own encoding, so --encoding does not apply.")
    if args.format != "text":
        raise LevtError(
            f"{args.input} is written back as a document, so --format does not apply. See --report."
        )
    return translate_file(args, row) if row and not is_folder else translate_folder(args)


def _translate_lines(args: argparse.Namespace) -> int:
    job, is_piped = TranslationRun(args), args.input == "-"
    with contextlib.ExitStack() as stack:
        stream = stack.enter_context(_opened(args.input))
        _refuse_structured_files(args, stream)
        journal = stack.enter_context(job.journal(args.output, None if is_piped else Path(args.input)))
        output = stack.enter_context(command_output(args.output, [args.input, *job.settings]))
        display = stack.enter_context(Display("Translating", bar=not (output.isatty() or stream.isatty())))
        tally = job.tally(STANDARD_INPUT if is_piped else args.input, display, stack)
        chunks = job.streamed(stream, line_requests(args, stream), journal, display)
        numbers, scores_alone = itertools.count(1), args.score and args.format == "text"
        for chunk in stack.enter_context(contextlib.closing(chunks)):
            for translation in chunk:
                tally.add(number := next(numbers), translation)
                if scores_alone:
                    output.write(format_score(translation))
                else:
                    output.write(format_line(number, translation, args.format))
            output.flush()
        if args.output and tally.all_failed:
            journal.discard()
            raise LevtError(f"Every line failed, so {args.output} was not written.")
    return tally.finish()


def _refuse_structured_files(args: argparse.Namespace, stream: BinaryIO) -> None:
    """Translating such a file line by line would corrupt it, and so would writing lines over one."""
    if args.input_format is None and (kind := structured_kind(Path(args.input), stream)):
        raise LevtError(
            f"{'Standard input' if args.input == '-' else args.input} is {kind}, which cannot be translated "
            f"line by line. If it is one of {', '.join(FORMATS)}, say which with --input-format. "
            "Give --input-format text to translate its lines all the same."
        )
    if args.output and args.output.is_file() and format_of(args.output):
        raise LevtError(f"--output would replace the document {args.output} with lines. Name another file.")


def _opened(name: str) -> contextlib.AbstractContextManager[BinaryIO]:
    if name == "-":
        return contextlib.nullcontext(sys.stdin.buffer)
    try:
        return Path(name).open("rb")
    except OSError as error:
        raise LevtError(
            f"Cannot read {name}: {error.strerror}. INPUT is a file or a folder; pipe text in instead."
        ) from None
