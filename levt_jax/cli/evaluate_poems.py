"""`levt evaluate --poems`: reads the files of poems, checks that they match, and reports their scores."""

import argparse
from pathlib import Path

from levt_jax.cli.display import Display
from levt_jax.errors import LevtError
from levt_jax.evaluation.systems import System
from levt_jax.glossary.pairs import Pair
from levt_jax.poetry.key_words.dictionary import find_dictionary, how_to_get
from levt_jax.poetry.poems import read_poems
from levt_jax.poetry.scores import Poems, score_poems, verse_json, verse_markdown
from levt_jax.poetry.sounds.forms import FormOptions
from levt_jax.poetry.sounds.lexicon import lexicon


def report_on_poems(args: argparse.Namespace, systems: dict[str, System], languages: Pair) -> str:
    options = FormOptions(args.genre, args.rhyme, args.syllables, args.stress)
    if args.term_list or args.reference_words or args.training_text or args.save_terms:
        raise LevtError(
            "Poems have key words in place of test terms. Of those flags, only --dictionary applies."
        )
    if not languages.source or not languages.target:
        raise LevtError("Scoring poems needs their languages. Give --source and --target.")
    source, target = lexicon(languages.source).language, lexicon(languages.target).language
    sources = read_poems(args.sources)
    if not sources:
        raise LevtError(f"{args.sources} has no poems.")
    references = _matching(args.references, args.sources, sources, by_line=False)
    outputs = {}
    for label, system in systems.items():
        if not system.file:
            raise LevtError(f"--system {label}: poems are scored from files. Write one with `levt poem`.")
        outputs[label] = _matching(Path(system.file).expanduser(), args.sources, sources, by_line=True)
    if (dictionary := find_dictionary(args.dictionary, source, target)) is None:
        message = f"warning: without a dictionary, no key words are scored. {how_to_get(source, target)}"
        Display("", bar=False).say(message)
    rows = score_poems(sources, references, outputs, (source, target), options, dictionary, args.seed)
    return verse_json(rows) if args.format == "json" else verse_markdown(rows)


def _matching(path: Path, source_path: Path, sources: Poems, *, by_line: bool) -> Poems:
    poems = read_poems(path)
    if len(poems) != len(sources):
        raise LevtError(
            f"{path} has {len(poems)} poems but {source_path} has {len(sources)}. "
            "Blank lines separate poems, so one that failed in `levt poem` is missing."
        )
    for number, (poem, source) in enumerate(zip(poems, sources, strict=True), 1):
        if by_line and len(poem) != len(source):
            raise LevtError(
                f"{path}, poem {number}: it has {len(poem)} lines but its source has {len(source)}. "
                "An output is scored line for line."
            )
    return poems
