"""`levt adapt` from `en-de` on GnuCash's strings, scored on its other strings, news, terms and placeholders.

    pip wheel --no-deps --wheel-dir dist .
    python -m benchmarks.adapt DATA WORK 4000 750 50 misaligned --wheel dist/levt_jax-*.whl

DATA holds `debian_ende`, `wmt_ende` and `terms_dinu2019`. The same command resumes.
"""

import argparse
import contextlib
import io
import itertools
import json
import os
import random
import re
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import polib
from sacrebleu import corpus_bleu, corpus_chrf

from levt_jax import Translator
from levt_jax.cli import main as levt
from levt_jax.data.parallel_files import ParallelFiles, text_lines
from levt_jax.evaluation.term_lists import read_term_list
from recipes.en_de.address import formality
from recipes.en_de.corpus import Pair, software_pairs

_MOST = 4000
_PLACEHOLDER = re.compile(r"%[\d.$]*l?[sdiufg]|~[as]|\$?\{\w+\}|</?\w+>")


def write_catalogue(path: Path, pairs: list[Pair]) -> Path:
    catalogue = polib.POFile(wrapwidth=0)
    catalogue.metadata = {"Language": "de", "Content-Type": "text/plain; charset=UTF-8"}
    catalogue.extend(polib.POEntry(msgid=english, msgstr=german) for english, german in pairs)
    catalogue.save(str(path))
    return path


def training_pairs(pool: list[Pair], run: str) -> list[Pair]:
    """In `misaligned`, each of 750 sources has the next one's translation."""
    if run != "misaligned":
        return pool[: int(run)]
    return [(english, german) for (english, _), (_, german) in itertools.pairwise(pool[:751])]


def scores(model: str, strings: list[Pair], args: argparse.Namespace) -> dict[str, object]:
    path = write_catalogue(args.work / "test.po", [(english, "") for english, _ in strings])
    with contextlib.redirect_stderr(io.StringIO()) as log:
        if levt(["translate", str(path), "--output", str(path), "--model", model]) > 1:
            raise SystemExit(log.getvalue())
    texts = [entry.msgstr for entry in polib.pofile(str(path))]
    found = [
        (sorted(_PLACEHOLDER.findall(english)), sorted(_PLACEHOLDER.findall(text)))
        for (english, _), text in zip(strings, texts, strict=True)
        if _PLACEHOLDER.search(english)
    ]

    name = "news_other_years" if args.validation else "newstest2014"
    news = list(ParallelFiles.find(str(args.data / "wmt_ende" / name), "en", "de"))
    sources, references = zip(*(random.Random(0).sample(news, 500) if args.validation else news), strict=True)
    translator, prefix = Translator.load(model), args.data / "terms_dinu2019/iate.414"
    terms = read_term_list(Path(f"{prefix}.terminology.tsv"), ("en", "de"))
    with_terms = translator.translate(text_lines(Path(f"{prefix}.en")), terms=terms)
    applied = [term.applied for one in with_terms for term in one.terms]
    addressed = [english for english, german in strings if formality(english, german) == "formal"]
    shown = [formality(one.source, one.text) for one in translator.translate(addressed, formality="informal")]
    return {
        "chrF": round(corpus_chrf(texts, [[german for _, german in strings]]).score, 1),
        "news BLEU": round(
            corpus_bleu([one.text for one in translator.translate(sources)], [references]).score, 1
        ),
        "terms": f"{sum(applied)} of {sum(map(len, terms))}",
        "placeholders": f"{sum(ours == theirs for ours, theirs in found)} of {len(found)}",
        "du when asked": f"{shown.count('informal')} of {shown.count('informal') + shown.count('formal')}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=lambda name: Path(name).resolve(), help="outside the checkout")
    parser.add_argument("runs", nargs="+", help=f"a number of strings, up to {_MOST}, or `misaligned`")
    parser.add_argument("--minutes", default="10")
    parser.add_argument("--wheel", type=Path, help="adapt with this wheel's code, and not the checkout's")
    parser.add_argument("--validation", action="store_true", help="500 lines of other years' news")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    code = args.work / "wheel" if args.wheel else Path(__file__).parents[1].resolve()
    if args.wheel:
        zipfile.ZipFile(args.wheel).extractall(code)
    pairs = list(dict(software_pairs(args.data, "ui_gnucash-common")).items())
    random.Random(0).shuffle(pairs)
    pool, others = pairs[:_MOST], pairs[_MOST:]

    for run in args.runs:
        file = write_catalogue(args.work / f"{run}.po", training_pairs(pool, run))
        command = ["-m", "levt_jax", "adapt", file.name, "--output", run, "--minutes", args.minutes]
        started, environment = time.monotonic(), os.environ | {"PYTHONPATH": str(code)}
        status = subprocess.run([sys.executable, *command], cwd=args.work, env=environment).returncode
        print(f"{run}: status {status} after {(time.monotonic() - started) / 60:.1f} minutes", flush=True)
        if status == 0:
            print(f"{run}: {json.dumps(scores(str(args.work / run), others, args))}", flush=True)
    print(f"en-de, on {len(others)} strings: {json.dumps(scores('en-de', others, args))}")


if __name__ == "__main__":
    main()
