"""The English that `en-de` translates for its student: general prose, its variants, and programs' text."""

import gzip
import itertools
import random
from collections.abc import Iterator
from pathlib import Path

from levt_jax.data.parallel_files import ParallelFiles
from recipes.en_de import corpus
from recipes.en_de.cleaning import sentence_pairs
from recipes.en_de.english import write_shuffled
from recipes.en_de_general.variants import variants

PART_SENTENCES = 20_000

_VARIANTS = 4
"""For each sentence of prose."""

_SHARES = {"package_tags": 0.5, "ui_gcc": 0.1, "doc_manpages": 0.3, "tatoeba": 0.6}
"""How much of a file is taken, by the start of its name. The others are taken whole."""


def peoples_pairs(data: Path, work: Path, source: random.Random) -> Iterator[corpus.Pair]:
    """A sample of the people's translations that `en-de` was trained on, cut into sentences."""
    software = ((name, corpus.software_pairs(data, name)) for name in corpus.training_files(data))
    tatoeba = ("tatoeba", ParallelFiles.find(str(data / "tatoeba_ende" / "train"), "en", "de"))
    for name, pairs in itertools.chain(corpus.added(data, work / "packages"), software, [tatoeba]):
        share = next((share for start, share in _SHARES.items() if name.startswith(start)), 1)
        for pair in pairs:
            yield from sentence_pairs(*pair, catalogue="ui_" in name) if source.random() < share else ()


def write_parts(data: Path, work: Path) -> None:
    """Writes `english/0.en`, `english/1.en` and so on. Each is a fair sample, so any number can be used."""
    source, files = random.Random(0), sorted((data / "english_free").iterdir())
    prose = [line for path in files for line in gzip.decompress(path.read_bytes()).decode().splitlines()]
    sentences = [
        *prose,
        *itertools.islice(variants(prose, source), _VARIANTS * len(prose)),
        *(english for english, _ in peoples_pairs(data, work, source)),
    ]
    sentences = list(dict.fromkeys(" ".join(sentence.split()) for sentence in sentences))
    write_shuffled(sentences, work / "english", PART_SENTENCES, source)
