"""The English that `en-de` translates for its student: general prose, and the text of programs."""

import itertools
import random
from collections.abc import Iterator
from pathlib import Path

from levt_jax.data.parallel_files import ParallelFiles
from recipes.en_de import corpus
from recipes.en_de.cleaning import sentence_pairs
from recipes.en_de.english import free_sentences, write_shuffled

PART_SENTENCES = 12_000

_SHARES = {
    **{"package_ui": 0.8, "package_doc": 1, "package_tags": 0.2, "written": 1},
    **dict.fromkeys(("ui_firefox", "ui_wordpress", "ui_evolution", "ui_gnome", "ui_plasma"), 1),
    **{"ui_gcc": 0.02, "ui_postgresql": 0.1, "ui_util": 0.1, "ui_git": 0.1, "ui_": 0.35},
    **{"doc_manpages": 0.04, "doc_": 0.2, "tatoeba": 0.15},
}
"""How much of a file is taken, by the start of its name."""


def peoples_pairs(data: Path, work: Path, source: random.Random) -> Iterator[corpus.Pair]:
    """A sample of the people's translations that `en-de` was trained on, cut into sentences."""
    software = ((name, corpus.software_pairs(data, name)) for name in corpus.training_files(data))
    tatoeba = ("tatoeba", ParallelFiles.find(str(data / "tatoeba_ende" / "train"), "en", "de"))
    for name, pairs in itertools.chain(corpus.added(data, work / "packages"), software, [tatoeba]):
        share = next(share for start, share in _SHARES.items() if name.startswith(start))
        for pair in pairs:
            yield from sentence_pairs(*pair, catalogue="ui_" in name) if source.random() < share else ()


def write_parts(data: Path, work: Path) -> None:
    """Writes `english/0.en`, `english/1.en` and so on. Each is a fair sample, so any number can be used."""
    source = random.Random(0)
    sentences = free_sentences(data) + [english for english, _ in peoples_pairs(data, work, source)]
    sentences = list(dict.fromkeys(" ".join(sentence.split()) for sentence in sentences))
    write_shuffled(sentences, work / "english", PART_SENTENCES, source)
