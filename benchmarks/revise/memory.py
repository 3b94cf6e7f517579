"""A memory of 200,000 units: the time and memory that it needs, and what its index misses.

    python -m benchmarks.revise.memory DATA

DATA holds debian_ende. The units are its strings and manuals, as a TMX file. The queries are 1,000 further
strings, so that many have a close match and none an exact one.
"""

import argparse
import multiprocessing
import random
import resource
import tempfile
import time
from pathlib import Path
from xml.sax.saxutils import escape

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from levt_jax.memory.memory import LEAST_SIMILARITY, TranslationMemory

UNITS, QUERIES, COMPARED = 200_000, 1000, 200


def write_files(data: Path, folder: Path) -> None:
    from recipes.en_de.corpus import software_pairs, training_files

    catalogues = (software_pairs(data, name) for name in [*training_files(data), "doc_ddtp"])
    spaced = {" ".join(one.split()): " ".join(other.split()) for own in catalogues for one, other in own}
    pairs = [pair for pair in spaced.items() if all(pair) and "".join(pair).isprintable()]
    assert len(pairs) >= UNITS + QUERIES
    random.Random(0).shuffle(pairs)
    unit = '<tu><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="de"><seg>{}</seg></tuv></tu>\n'
    units = "".join(unit.format(*map(escape, pair)) for pair in pairs[:UNITS])
    (folder / "memory.tmx").write_text(f'<tmx version="1.4"><body>\n{units}</body></tmx>\n', encoding="utf-8")
    (folder / "texts").write_text("\n".join(one for one, _ in pairs[: UNITS + QUERIES]), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # In another process, so that the peak below is the memory's own.
        writer = multiprocessing.Process(target=write_files, args=(parser.parse_args().data, folder))
        writer.start()
        writer.join()
        start = time.process_time()
        memory = TranslationMemory.load(folder / "memory.tmx", source="en", target="de")
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"{len(memory):,} units: loaded in {time.process_time() - start:.1f} s, with {megabytes:.0f} MB"
        )
        texts = (folder / "texts").read_text(encoding="utf-8").split("\n")
    sources, queries = texts[:-QUERIES], texts[-QUERIES:]

    start = time.process_time()
    matches = list(map(memory.lookup, queries))
    milliseconds = 1000 * (time.process_time() - start) / QUERIES
    print(f"{milliseconds:.2f} ms a look-up; {QUERIES - matches.count(None)} of {QUERIES} have a match")

    possible = found = as_good = 0
    for query, match in zip(queries[:COMPARED], matches, strict=False):
        scorer = Levenshtein.normalized_similarity
        if best := process.extractOne(query, sources, scorer=scorer, score_cutoff=LEAST_SIMILARITY):
            possible += 1
            found += match is not None
            as_good += match is not None and match.similarity >= min(best[1], 0.99) - 1e-6
    print(f"Comparing with every unit matches {possible} of {COMPARED}. The index matches {found} of those,")
    print(f"and {as_good} as closely.")


if __name__ == "__main__":
    main()
