"""The training text of `en-de`: people's translations of software and Tatoeba, and t5-small's of the rest."""

import gzip
import itertools
import json
import random
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import regex
from rapidfuzz import fuzz

from levt_jax.data.parallel_files import ParallelFiles
from levt_jax.text.sentences import sentence_spans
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

_LAST_REPEATS = {
    **{"package_ui_tryton": 2, "package_ui": 1.2, "package_doc": 2.3, "package_tags": 0.35, "written": 6},
    **dict.fromkeys(("ui_firefox", "ui_wordpress", "ui_evolution", "ui_gnome", "ui_plasma"), 0.9),
    **{"ui_gcc": 0.02, "ui_postgresql": 0.1, "ui_util": 0.1, "ui_git": 0.1, "ui_": 0.35},
    **{"doc_manpages": 0.04, "doc_": 0.2, "tatoeba": 0.15, "teacher": 1.3},
}
"""The same for the third stage, which moves from programmers' text to that of everyday programs."""

_NOT_WORDING = regex.compile(r"%(?:\(\w+\))?\w|</?\w+>|\P{L}")
_AS_DU, _MARKED_FORMAL, _MARKED_NEUTRAL, _WITH_MATCH = 0.22, 0.5, 0.12, 0.12


def software_pairs(data: Path, name: str) -> list[Pair]:
    return _read_pairs(data / "debian_ende" / f"{name}.jsonl.gz")


def training_files(data: Path) -> list[str]:
    names = sorted(path.name.removesuffix(".jsonl.gz") for path in (data / "debian_ende").iterdir())
    return [name for name in names if name not in (*TEST, VALIDATION, _NOT_FREE)]


def write_examples(data: Path, work: Path, stage: int) -> None:
    """Each stage of training draws other pairs, terms and drafts."""
    source = random.Random(stage)
    annotator = Annotator(Dictionary(data / "ding_ende" / "dictionary.tsv.gz"), stage)
    shares, own = (_REPEATS, ()) if stage < 3 else (_LAST_REPEATS, added(data, work / "packages"))
    with (work / f"train-{stage}.jsonl").open("w", encoding="utf-8") as stream:
        for name, pairs in itertools.chain(own, collections(data, work / "teacher")):
            repeats = next((share for start, share in shares.items() if name.startswith(start)), 1)
            drawn = [pair for pair in dict.fromkeys(pairs) for _ in range(int(repeats + source.random()))]
            cleaned = [one for pair in drawn for one in sentence_pairs(*pair, catalogue="ui_" in name)]
            if name == "teacher":
                cleaned = [pair for pair in cleaned if not has_invented_word(*pair)]
            records = list(annotated(cleaned, annotator, source))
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


def added(data: Path, packages: Path) -> Iterator[tuple[str, list[Pair]]]:
    """The third stage's own text. A string is taken from two files at most, and none that is held out."""
    english = (english for name in (*TEST, VALIDATION) for english, _ in unseen_pairs(data, name))
    held_out = {wording for text in english for wording in wordings(text)}
    uses: Counter[str] = Counter()
    for path in sorted(packages.iterdir()):
        pairs = _read_pairs(path)
        uses.update(english for english, _ in pairs)
        yield (
            f"package_{path.name}",
            [pair for pair in pairs if uses[pair[0]] <= 2 and held_out.isdisjoint(wordings(pair[0]))],
        )
    for path in sorted(Path(__file__).with_name("written").glob("*.tsv")):
        rows = (line.split("\t") for line in path.read_text(encoding="utf-8").splitlines())
        yield (
            "written",
            [(english, german) for english, german in rows if held_out.isdisjoint(wordings(english))],
        )


def wordings(english: str) -> list[str]:
    """Of the text and of each sentence, without case, punctuation, placeholders and accelerator keys."""
    text = " ".join(english.split())
    sentences = [text, *(text[slice(*span)] for span in sentence_spans(text, "en"))]
    return [_NOT_WORDING.sub("", sentence).lower() for sentence in sentences]


def _read_pairs(path: Path) -> list[Pair]:
    with gzip.open(path, "rt", encoding="utf-8") as stream:
        return [(record["en"], record["de"]) for record in map(json.loads, stream)]


def annotated(pairs: list[Pair], annotator: Annotator, source: random.Random) -> Iterator[dict[str, Any]]:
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
