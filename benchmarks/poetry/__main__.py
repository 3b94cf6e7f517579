"""Makes the figures of docs/research/poetry.md, and the tables and the weighting that ship.

    python -m benchmarks.poetry PART DATA [--model DIR] [options]

sounds      pronunciation and genre detection against labelled data
classics    the tables of classical verse, written into the package
weighting   trains the weighting through --model, an English to French T5
glosses     the dictionary, the data and the starting model of configs/tang_poetry.yaml
results     without constraints, with key words alone, with rhyme alone, and with those and syllables
prices      all of those, with the learned priorities and with each --flat price for every key word
priorities  how well they foretell the words that references keep, and without each feature
plain       the time of `levt translate` on the same lines

DATA holds the folders poetry_en_fr, poetry_zh_en, poetry_mono and lexicons. Outputs stay in --workdir, and
a run that is started again with the same model, dictionary and settings goes on from them.
"""

import argparse
import hashlib
import importlib
import zlib
from pathlib import Path

from benchmarks.poetry.poems import SETS, SPLITS, poems
from levt_jax.machine import reuse_freed_memory
from levt_jax.poetry.search.objective import Penalties
from levt_jax.poetry.sounds.forms import genres
from levt_jax.storage.manifest import find_folder, folder_digest

PARTS = ("sounds", "classics", "weighting", "glosses", "results", "prices", "priorities", "plain")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="t5-fr")
    parser.add_argument("--workdir", type=Path, default=Path("runs/poetry"))
    parser.add_argument("--set", choices=SETS, default="sonnets")
    parser.add_argument("--split", choices=SPLITS[1:], default="test")
    parser.add_argument("--dictionary", type=Path, help="results, prices: for Chinese, in place of CC-CEDICT")
    parser.add_argument("--poems", type=int, help="only the first so many")
    parser.add_argument("--flat", type=float, nargs="+", default=[2, 4, 8, 16], metavar="NATS")
    args = parser.parse_args()
    reuse_freed_memory()

    if args.part in PARTS[:2]:
        return importlib.import_module(f"benchmarks.poetry.{args.part}").run(args.data)
    args.workdir.mkdir(parents=True, exist_ok=True)
    if args.part in PARTS[2:4]:
        module = importlib.import_module(f"benchmarks.poetry.{args.part}")
        return module.run(args.data, find_folder(args.model), args.workdir)

    from benchmarks.poetry import weighting
    from benchmarks.poetry.systems import Bench
    from levt_jax.poetry.key_words.weighting import Weighting

    if args.part == "priorities":
        return weighting.print_areas(args.data, Weighting.load(), args.split)
    dictionary = args.dictionary or (
        None if args.set == "sonnets" else args.data / "lexicons/cedict_ts.u8.gz"
    )
    chosen = poems(args.data, args.set, args.split)[: args.poems]
    model = find_folder(args.model)
    words = dictionary and zlib.crc32(dictionary.read_bytes())
    settings = repr((folder_digest(model), words, Weighting.load().text(), Penalties(), genres()))
    outputs = args.workdir / f"{args.set}-{args.split}-{hashlib.sha256(settings.encode()).hexdigest()[:8]}"
    bench = Bench(model, dictionary, chosen, outputs)
    if args.part == "plain":
        return bench.time_plain_translation()
    return bench.report(bench.results() if args.part == "results" else bench.prices(args.flat))


if __name__ == "__main__":
    main()
