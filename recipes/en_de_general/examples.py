"""The training examples of `en-de-general`: `en-de`'s translations, annotated as its own examples were."""

import json
import random
from collections.abc import Iterable
from pathlib import Path

from levt_jax.data.parallel_files import ParallelFiles
from recipes.en_de.annotating import Annotator
from recipes.en_de.corpus import Pair, annotated
from recipes.en_de.dictionary import Dictionary
from recipes.en_de.english import free_sentences

_PLAIN = 0.35
"""So many pairs are left as they are, since a term hides a word that the model could have learned."""


def distilled(work: Path, parts: Iterable[int] | None = None) -> list[Pair]:
    """By default, all that have been translated."""
    folder = work / "distilled"
    paths = sorted(folder.glob("*.de")) if parts is None else [folder / f"{part}.de" for part in parts]
    return [pair for path in paths for pair in ParallelFiles(path.with_suffix(".en"), path)]


def prose(data: Path, work: Path, parts: Iterable[int]) -> list[Pair]:
    """The pairs of those parts that are not the text of programs."""
    general = {" ".join(sentence.split()) for sentence in free_sentences(data)}
    return [pair for pair in distilled(work, parts) if pair[0] in general]


def write_examples(data: Path, pairs: list[Pair], output: Path, seed: int) -> None:
    """The model reads no draft in its source, so the examples have none."""
    source, annotator = random.Random(seed), Annotator(Dictionary(data / "ding_ende/dictionary.tsv.gz"), seed)
    pairs, plain = source.sample(pairs, len(pairs)), round(_PLAIN * len(pairs))
    records = [{"en": english, "de": german} for english, german in pairs[:plain]]
    with output.open("w", encoding="utf-8") as stream:
        for record in (*records, *annotated(pairs[plain:], annotator, source)):
            record.pop("draft", None)
            stream.write(json.dumps(record, ensure_ascii=False) + "\n")
