"""Compare models and output files on one test set: BLEU, chrF, terms, significance and speed."""

import argparse
import contextlib
import dataclasses
import typing
from pathlib import Path

from levt_jax.cli.display import Display
from levt_jax.cli.evaluate_poems import report_on_poems
from levt_jax.cli.outputs import command_output, refuse_to_overwrite
from levt_jax.cli.poem import add_form_arguments
from levt_jax.errors import LevtError
from levt_jax.evaluation import drawing
from levt_jax.evaluation.comparison import compare
from levt_jax.evaluation.examples import MAX_TERMS, Example, read_examples, with_term_list, write_sources
from levt_jax.evaluation.report import as_json, as_markdown
from levt_jax.evaluation.systems import System, SystemOutput, run_systems
from levt_jax.evaluation.term_usage import Counting
from levt_jax.glossary.pairs import Pair
from levt_jax.importers.named import model_folder, nearest_folder
from levt_jax.storage.manifest import read_manifest
from levt_jax.text.languages import identify

_REPORTS = {"text": as_markdown, "json": as_json}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s SOURCE REFERENCE --system LABEL key=value ... [--system ...] [options]"
    add = parser.add_argument
    add(
        "sources", type=Path, metavar="SOURCE", help="a sentence a line; .tsv, .jsonl and .sgm hold terms too"
    )
    add("references", type=Path, metavar="REFERENCE", help="their translations, line by line")
    add(
        "--system",
        action="append",
        nargs="+",
        default=[],
        metavar=("LABEL", "key=value"),
        help="repeatable; file=PATH, or model=NAME|DIR with options of `levt translate` such as mode=none; "
        "the first system is the baseline",
    )
    add("--source", metavar="LANGUAGE", help="default: the models', or else from the name of SOURCE")
    add("--target", metavar="LANGUAGE", help="default: the models', or else from the name of REFERENCE")
    add("--seed", type=int, default=0, metavar="N", help="for drawn terms, random insertion and resampling")
    add(
        "--count",
        choices=typing.get_args(Counting),
        default="written",
        help="what meets a term; forms are German",
    )
    add("--format", choices=_REPORTS, default="text", help="text is a Markdown table")
    add("--output", type=Path, metavar="FILE", help="replaced only when the report is complete")

    terms = parser.add_argument_group("test terms", "For a SOURCE that has none.")
    add = terms.add_mutually_exclusive_group().add_argument
    add("--term-list", type=Path, metavar="FILE", help="a list of Dinu et al. (2019) or WMT23")
    add("--reference-words", type=int, metavar="N", help="draw N words from each reference")
    add("--dictionary", type=Path, metavar="FILE", help="draw from a tenth of this glossary, as in the paper")
    add = terms.add_argument
    add("--training-text", type=Path, metavar="FILE", help="with --dictionary: skip its 500 commonest words")
    add("--save-terms", type=Path, metavar="FILE", help="write SOURCE with its terms, as .tsv or .jsonl")

    verse = parser.add_argument_group(
        "poems", "The form is what is scored. --dictionary gives the key words."
    )
    verse.add_argument(
        "--poems", action="store_true", help="every file holds poems, with blank lines between"
    )
    add_form_arguments(verse)


def run(args: argparse.Namespace) -> int:
    systems = _systems(args.system)
    _check_flags(args, systems)
    for label, system in systems.items():
        if system.model:
            folder = nearest_folder(system.model, args.source, args.target)
            systems[label] = dataclasses.replace(system, model=str(folder.absolute()))
    languages = _languages(args, systems)
    inputs = [args.sources, args.references, args.term_list, *(system.file for system in systems.values())]
    refuse_to_overwrite("--output", args.output, inputs)
    with contextlib.ExitStack() as stack:
        report = stack.enter_context(command_output(args.output, inputs))
        if args.poems:
            report.write(report_on_poems(args, systems, languages).encode())
            return 0
        with Display("Evaluating") as display:
            examples = _examples(args, languages, display)
            if args.save_terms:
                write_sources(examples, args.save_terms)
            if not systems:
                return 0
            outputs = _outputs(systems, examples, display)
            comparison = compare(
                outputs,
                examples,
                args.seed,
                language=languages.target,
                reference_words=args.reference_words,
                counting=args.count,
            )
        report.write(_REPORTS[args.format](comparison).encode())
    return int(any(output.problems for output in outputs))


def _systems(flags: list[list[str]]) -> dict[str, System]:
    systems = {}
    for label, *settings in flags:
        if label in systems or not label.strip() or not label.isprintable():
            raise LevtError(f"--system {label!r}: give each system a label of its own, in printable text.")
        try:
            systems[label] = System.parse(settings)
        except LevtError as error:
            raise LevtError(f"--system {label}: {error}") from None
    return systems


def _check_flags(args: argparse.Namespace, systems: dict[str, System]) -> None:
    if not systems and (args.output or not args.save_terms):
        raise LevtError(
            "There is nothing to score. Give --system LABEL file=PATH or --system LABEL model=DIR."
        )
    if not args.poems and {args.genre, args.rhyme, args.syllables, args.stress} != {None}:
        raise LevtError("--genre, --rhyme, --syllables and --stress are for scoring verse. Add --poems.")
    if not args.poems and bool(args.dictionary) != bool(args.training_text):
        raise LevtError("--dictionary and --training-text go together. Give both.")
    if args.reference_words is not None and not 1 <= args.reference_words <= MAX_TERMS:
        raise LevtError(f"--reference-words must be between 1 and {MAX_TERMS}, not {args.reference_words}.")
    if args.count != "forms" and any(system.inflect for system in systems.values()):
        raise LevtError("A system with 'inflect' writes other forms of its terms. Add --count forms.")
    if args.seed < 0:
        raise LevtError(f"--seed must be at least 0, not {args.seed}.")
    inputs = [args.sources, args.references, args.term_list, args.dictionary, args.training_text]
    taken = {
        Path(path).expanduser().resolve() for path in [*inputs, *(s.file for s in systems.values())] if path
    }
    for path in filter(None, (args.save_terms, args.output)):
        if path.resolve() in taken:
            raise LevtError(f"{path} would be overwritten while it is in use. Name another file to write.")
        taken.add(path.resolve())


def _languages(args: argparse.Namespace, systems: dict[str, System]) -> Pair:
    pair = Pair(args.source, args.target)
    for label, system in systems.items():
        if system.model:
            manifest = read_manifest(model_folder(system.model))
            own = Pair(manifest.source, manifest.target)
            if not own.matches(pair):
                raise LevtError(f"--system {label} translates {own}, not {pair}. Compare within one pair.")
            pair = pair.narrowed_by(own)
    return Pair(pair.source or _language_of(args.sources), pair.target or _language_of(args.references))


def _language_of(path: Path) -> str | None:
    """As in `test.de` and `test.de.txt.gz`."""
    return next(filter(None, (identify(suffix[1:]) for suffix in reversed(path.suffixes))), None)


def _examples(args: argparse.Namespace, languages: Pair, display: Display) -> list[Example]:
    examples = read_examples(args.sources, args.references)
    if not (args.term_list or args.reference_words or args.dictionary):
        return examples
    if any(example.terms for example in examples):
        raise LevtError(f"{args.sources} already has terms. To use others, give its plain text.")
    if args.term_list:
        return with_term_list(examples, args.term_list, languages)
    if args.reference_words:
        return drawing.with_reference_words(examples, args.reference_words, args.seed)
    common = drawing.commonest_words(args.training_text)
    pairs, warnings = drawing.read_dictionary(args.dictionary, languages)
    examples = drawing.with_dictionary_terms(examples, pairs, common, args.seed)
    if not any(example.terms for example in examples):
        warnings.append(f"no term drawn from {args.dictionary} is in both a source and its reference.")
    for warning in warnings:
        display.say(f"warning: {warning}")
    return examples


def _outputs(systems: dict[str, System], examples: list[Example], display: Display) -> list[SystemOutput]:
    outputs: list[SystemOutput] = []
    pending = run_systems(systems, examples)
    for label in systems:
        display.show(len(outputs) / len(systems), label)
        outputs.append(next(pending))
        for problem in outputs[-1].problems:
            display.say(problem)
    return outputs
