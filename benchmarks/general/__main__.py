"""The figures of `en-de-general` that `benchmarks.en_de --model en-de-general` does not give.

table     the paper's Table 3 on iate.414 and wikt.727, by `levt evaluate`
heads     each edit head against its oracle, on en-de's translations of validation text
leftovers how often the model's own word stays beside a term
drafts    en-de with drafts against its greedy search, on iate.414
latency   one sentence with terms, against CTranslate2. It needs the extra `benchmarks`, and `taskset -c 0`

DATA is that of `benchmarks.en_de`. Its `wmt_ende` is from Helsinki-NLP/OPUS-MT-testsets on GitHub:
newstest2014.{en,de}, and the pairs of 2008-12, 2015-16 and 2018-20 as news_other_years.{en,de}.gz.
benchmarks/t5.py describes `terms_dinu2019`.
"""

import argparse
import random
import sys
from pathlib import Path

from benchmarks.en_de.software import Software
from benchmarks.general.heads import against_oracle
from benchmarks.general.leftovers import beside_own_word
from benchmarks.lines import read_lines
from levt_jax import Translator
from levt_jax.cli import main as levt
from levt_jax.evaluation.term_lists import read_term_list
from levt_jax.machine import reuse_freed_memory


def table(model: str, prefix: Path) -> None:
    systems = {
        **{mode: f"model={model} mode={mode}" for mode in ("none", "soft", "no-delete", "hard")},
        "hard, the draft alone": f"model={model} max-rounds=0",
        "en-de, none": "model=en-de mode=none",
        "en-de, terms in the source": "model=en-de mode=soft",
        "en-de, hard": "model=en-de",
        "en-de, beam allocation": "model=en-de order=source beam=4",
    }
    flags = [word for label, keys in systems.items() for word in ("--system", label, *keys.split())]
    if status := levt(["evaluate", f"{prefix}.en", f"{prefix}.de", "--term-list", _terms(prefix), *flags]):
        sys.exit(status)


def _terms(prefix: Path) -> str:
    return f"{prefix}.terminology.tsv"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="+", choices=("table", "heads", "leftovers", "drafts", "latency"))
    parser.add_argument("--model", default="en-de-general")
    parser.add_argument("--validation", action="store_true", help="leftovers: not on the test set")
    args = parser.parse_args()
    reuse_freed_memory()
    iate, wikt = (args.data / "terms_dinu2019" / name for name in ("iate.414", "wikt.727"))
    for part in args.parts:
        if part == "table":
            table(args.model, iate)
            table(args.model, wikt)
        elif part == "heads":
            lines = random.Random(0).sample(read_lines(args.data / "wmt_ende/news_other_years.en.gz"), 500)
            pairs = [(one.source, one.text) for one in Translator.load("en-de").translate(lines)]
            print(against_oracle(args.model, pairs))
        elif part == "leftovers":
            print(beside_own_word(args.model, Software(args.data, Path(), args.validation)))
        else:
            from benchmarks.general.drafts import agreement, latency

            terms = read_term_list(Path(_terms(iate)), ("en", "de"))
            sentences = list(zip(read_lines(Path(f"{iate}.en")), terms, strict=True))
            print(
                agreement(args.model, sentences) if part == "drafts" else latency(args.model, sentences[::10])
            )


main()
