"""The training text of `en-de`: people's translations of software and Tatoeba, and t5-small's of the rest."""

import gzip
import itertools
import json
import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from rapidfuzz import fuzz

from levt_jax.data.parallel_files import ParallelFiles
from recipes.en_de.address import formality, with_du
from recipes.en_de.annotating import Annotator
from recipes.en_de.cleaning import has_invented_word, sentence_pairs, with_capital_umlauts
from recipes.en_de.dictionary import Dictionary

Pair = tuple[str, str]

TEST = ("ui_python3-django", "ui_kmail", "doc_gnome-user-docs")
VALIDATION = "ui_gnucash-common"
_NOT_FREE = "doc_ddtp"

_REPEATS = {
    **{"ui_gcc": 0.25, "ui_postgresql": 0.7, "ui_util": 0.7, "ui_git": 0.7, "doc_manpages": 0.35},
    **{
        "ui_firefox": 2,
        "ui_wordpress": 2,
        "ui_evolution": 2,
        "ui_gnome": 2,
        "ui_plasma": 2,
        "ui_kdevelop": 2,
    },
    **{"doc_libreoffice": 0.8, "tatoeba": 0.35, "teacher": 1.5},
}
"""How often a pair is used on average, by the start of its file's name. Each use is annotated anew."""

_AS_DU, _MARKED_FORMAL, _MARKED_NEUTRAL, _WITH_MATCH = 0.22, 0.5, 0.12, 0.12


def software_pairs(data: Path, name: str) -> list[Pair]:
    with gzip.open(data / "debian_ende" / f"{name}.jsonl.gz", "rt", encoding="utf-8") as stream:
        return [(record["en"], record["de"]) for record in map(json.loads, stream)]


def training_files(data: Path) -> list[str]:
    names = sorted(path.name.removesuffix(".jsonl.gz") for path in (data / "debian_ende").iterdir())
    return [name for name in names if name not in (*TEST, VALIDATION, _NOT_FREE)]


def write_examples(data: Path, teacher: Path, output: Path, seed: int) -> None:
    """Each seed draws other pairs, terms and drafts, so each stage of training can have its own."""
    source, annotator = (
        random.Random(seed),
        Annotator(Dictionary(data / "ding_ende" / "dictionary.tsv.gz"), seed),
    )
    with output.open("w", encoding="utf-8") as stream:
        for name, pairs in collections(data, teacher):
            repeats = next((share for start, share in _REPEATS.items() if name.startswith(start)), 1)
            drawn = [pair for pair in dict.fromkeys(pairs) for _ in range(int(repeats + source.random()))]
            cleaned = [
                one for pair in drawn for one in sentence_pairs(*pair, catalogue=name.startswith("ui_"))
            ]
            if name == "teacher":
                cleaned = [pair for pair in cleaned if not has_invented_word(*pair)]
            records = list(_records(cleaned, annotator, source))
            stream.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
            print(f"{name}: {len(records)} examples, {sum(len(one['de'].split()) for one in records)} words")


def vocabulary_texts(data: Path, teacher: Path) -> Iterator[str]:
    """All English and German that is at hand for training. The dictionary adds rare words."""
    for _, pairs in collections(data, teacher):
        yield from (side for pair in pairs for side in pair)
    for path in (*sorted((data / "english_free").iterdir()), data / "ding_ende" / "dictionary.tsv.gz"):
        yield from gzip.decompress(path.read_bytes()).decode().splitlines()


def unseen_pairs(data: Path, name: str) -> list[Pair]:
    """Those of a held-out file whose English is in no training file."""
    seen = {english for other in training_files(data) for english, _ in software_pairs(data, other)}
    return [pair for pair in software_pairs(data, name) if pair[0] not in seen]


def write_validation(data: Path, output: Path) -> None:
    """Strings of a program that is not in the training text, and news."""
    strings = [
        one for pair in unseen_pairs(data, VALIDATION) for one in sentence_pairs(*pair, catalogue=True)
    ]
    news = list(ParallelFiles.find(str(data / "wmt_ende" / "news_other_years"), "en", "de"))
    pairs = random.Random(0).sample(strings, 600) + random.Random(0).sample(news, 400)
    output.write_text("".join(json.dumps({"en": en, "de": de}) + "\n" for en, de in pairs))


def collections(data: Path, teacher: Path) -> Iterator[tuple[str, Iterable[Pair]]]:
    for name in training_files(data):
        yield name, software_pairs(data, name)
    yield "tatoeba", ParallelFiles.find(str(data / "tatoeba_ende" / "train"), "en", "de")
    parts = (ParallelFiles(path.with_suffix(".en"), path) for path in sorted(teacher.glob("*.de")))
    yield "teacher", ((english, with_capital_umlauts(german)) for part in parts for english, german in part)


def _records(pairs: list[Pair], annotator: Annotator, source: random.Random) -> Iterator[dict[str, Any]]:
    """`du` is always asked for, so that a line without a hint gets `Sie`."""
    matches = _close_matches(pairs)
    for english, german in pairs:
        shown, match = formality(english, german), matches.get(english)
        if shown == "unclear":
            continue
        if shown == "formal" and source.random() < _AS_DU and (informal := with_du(german)):
            german, shown, match = informal, "informal", None
        record = annotator.example(english, german)
        if shown == "informal" or (shown and source.random() < _MARKED_FORMAL):
            record["formality"] = shown
        elif not shown and source.random() < _MARKED_NEUTRAL:
            record["formality"] = source.choice(("formal", "informal"))
        if match and "draft" not in record and source.random() < _WITH_MATCH:
            record["draft"] = match
        yield record


def _close_matches(pairs: list[Pair]) -> dict[str, str]:
    """For a source, the translation of a similar one that begins or ends as it does."""
    translations, matches = dict(pairs), {}
    for ordered in (sorted(translations), sorted(translations, key=lambda english: english[::-1])):
        for english, other in itertools.pairwise(ordered):
            if fuzz.ratio(english, other, score_cutoff=68):
                matches[english], matches[other] = translations[other], translations[english]
    return matches
