"""Translate poems line for line, with rhyme, metre and their key words. Blank lines separate poems."""

import argparse
import contextlib
import dataclasses
import json
from collections.abc import Iterator
from pathlib import Path

from levt_jax.cli.display import Display
from levt_jax.cli.outputs import command_output, refuse_to_overwrite
from levt_jax.errors import LevtError
from levt_jax.files import replacing_file
from levt_jax.importers.named import model_folder
from levt_jax.machine import reuse_freed_memory
from levt_jax.poetry.poems import read_poems
from levt_jax.poetry.review import review_page
from levt_jax.poetry.sounds.forms import FormOptions, genres
from levt_jax.poetry.verse import Verse
from levt_jax.storage.manifest import DEFAULT_MODEL, read_manifest


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", nargs="?", default="-", metavar="INPUT", help="a file; by default, standard input")
    add("--model", default=DEFAULT_MODEL, metavar="NAME|DIR", help="a built-in name or a model folder")
    add("--dictionary", type=Path, metavar="FILE", help="for key words; by default FreeDict's, if installed")
    add("--register", metavar="archaic|plain|FILE", help="words to favour, and words to avoid")
    add("--format", choices=("text", "jsonl"), default="text", help="jsonl reports on form and key words")
    add("--output", type=Path, metavar="FILE", help="replaced only when the output is complete")
    add("--report", type=Path, metavar="FILE.html", help="also write a page for review")
    add_form_arguments(
        parser.add_argument_group("form", "What these demand must all hold, or the exit status is 1.")
    )


def add_form_arguments(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    add("--genre", choices=list(genres()), help="by default, told from each poem's shape")
    add("--rhyme", metavar="SCHEME", help="such as ABAB, repeated to fit; a line of its own letter is free")
    add("--syllables", type=int, metavar="N", help="in every line")
    add("--stress", metavar="PATTERN", help="such as 01 for iambs, repeated along each line")


def run(args: argparse.Namespace) -> int:
    form = FormOptions(args.genre, args.rhyme, args.syllables, args.stress)
    folder, path = model_folder(args.model), None if args.input == "-" else Path(args.input)
    inputs = [args.input, args.dictionary, args.register]
    refuse_to_overwrite("--output", args.output, inputs)
    refuse_to_overwrite("--report", args.report, [*inputs, args.output])
    poems, verses = read_poems(path), list[Verse]()

    with contextlib.ExitStack() as stack:
        output = stack.enter_context(command_output(args.output, [args.input]))
        page = args.report and stack.enter_context(replacing_file(args.report))
        display = stack.enter_context(Display("Translating", bar=not output.isatty()))
        reuse_freed_memory()
        from levt_jax.poetry.poet import Poet

        poet = Poet.load(folder, dictionary=args.dictionary)
        options = {**dataclasses.asdict(form), "register": args.register}
        poet.translate([], **options)  # Refuses options that this model lacks, even if there is no input.
        display.show(0, "starting")
        for warning in poet.warnings:
            display.say(f"warning: {warning}")
        for number, lines in enumerate(poems, 1):
            (verse,) = poet.translate(["\n".join(lines)], **options)
            output.write(_formatted(number, verse, len(lines), args.format).encode())
            output.flush()
            for message in _messages(number, verse, has_genre=args.genre is not None):
                display.say(message)
            verses.append(verse)
            display.show(number / len(poems), f"{number} poems")
        if args.output and poems and all(verse.error for verse in verses):
            raise LevtError(f"Every poem failed, so {args.output} was not written.")
        if page:
            manifest, title = read_manifest(folder), path.name if path else "standard input"
            page.write(
                review_page(verses, title=title, source=manifest.source, target=manifest.target).encode()
            )
    return int(any(verse.error or any(one.firm for one in verse.given_up) for verse in verses))


def _formatted(number: int, verse: Verse, lines: int, format: str) -> str:
    """In text, a poem that failed leaves its lines empty."""
    if format == "jsonl":
        record = {"poem": number, "text": verse.text, **dataclasses.asdict(verse)}
        return json.dumps(record, ensure_ascii=False) + "\n"
    text = verse.text or "\n" * (lines - 1)
    return f"\n{text}\n" if number > 1 else f"{text}\n"


def _messages(number: int, verse: Verse, *, has_genre: bool) -> Iterator[str]:
    """Form that nobody asked for gets one note in all."""
    if verse.error:
        yield f"poem {number}: error: {verse.error}"
    for one in verse.given_up:
        if one.demand != "key_word" and (one.firm or has_genre):
            where = f"{'lines' if len(one.lines) > 1 else 'line'} {', '.join(map(str, one.lines))}"
            yield f"poem {number}, {where}: {'error' if one.firm else 'warning'}: {one.reason}"
    if not has_genre and not all(one.firm for one in verse.given_up):
        yield f"poem {number}: note: its form gave way to the sense; to keep it, give --genre {verse.genre}"
    for place, line in enumerate(verse.lines, 1):
        if line.forced:
            yield f"poem {number}, line {place}: warning: it was forced into the form; check its sense"
        if line.faults:
            yield f"poem {number}, line {place}: warning: check the grammar at {', '.join(line.faults)}"
    yield from (f"poem {number}: warning: {warning}" for warning in verse.warnings)
