"""Makes `en-de-general`, and the figures of docs/benchmarks.md.

    python -m benchmarks.general PART DATA WORKDIR

corpus   distils the training text into WORKDIR/distilled
designs  trains other conversions for ten minutes each, and scores them. Give it one core with taskset
pack     writes the model of WORKDIR/run into the package, as changes to t5-small
scores   `levt evaluate` on newstest2014, iate.414 and wikt.727, beside CTranslate2

It needs the extra `benchmarks`. The teacher's and CTranslate2's translations stay in WORKDIR, so a part
that is started again goes on from them. DATA holds three folders:

wmt_ende        from Helsinki-NLP/OPUS-MT-testsets on GitHub: newstest2014.{en,de}; the pairs of 2008-12,
                2015-16 and 2018-20 as news_other_years.{en,de}.gz; and the English news that the model's
                card lists, as english_news.en.gz
terms_dinu2019  iate.414 and wikt.727, as benchmarks/t5.py describes them
tatoeba_ende    train.en.gz, as for en-de-small
"""

import functools
import json
import sys
from pathlib import Path

import numpy as np

from benchmarks.general.corpus import read_lines, write_corpus, write_lines
from benchmarks.general.designs import compare_designs
from benchmarks.general.peer import Peer
from levt_jax.cli import main as levt
from levt_jax.importers.derived import BASE, CHANGES, Base, changes, fetched, open_model
from levt_jax.importers.hf import import_hf
from levt_jax.machine import reuse_freed_memory
from levt_jax.storage.bundle import save_bundle
from levt_jax.storage.manifest import FILE

NAME = "en-de-general"

_ROOT = Path(__file__).parents[2]
_SHIPPED = _ROOT / "levt_jax/pretrained" / NAME
_PEERS = {
    "beam 4": ("float32", 4, 96),
    "greedy": ("float32", 1, 32),
    "int8, beam 4": ("int8", 4, 96),
    "int8, greedy": ("int8", 1, 32),
}
"""Precision, beam, and the fastest batch size of those tried."""


class Parts:
    def __init__(self, data: Path, workdir: Path) -> None:
        self._data, self._workdir = data, workdir
        self._t5 = fetched(Base(**json.loads((_SHIPPED / BASE).read_bytes())), NAME)
        self._peer = functools.cache(functools.partial(Peer, self._t5, workdir / "ct2"))

    def corpus(self) -> None:
        write_corpus(self._peer("int8"), self._data, self._workdir / "distilled")

    def designs(self) -> None:
        if not (start := self._workdir / "t5-small").exists():
            save_bundle(import_hf(str(self._t5)), start)
        compare_designs(start, self._workdir / "distilled", self._workdir / "designs")

    def pack(self) -> None:
        trained = open_model(self._workdir / "run")
        np.savez_compressed(_SHIPPED / CHANGES, **changes(trained, import_hf(str(self._t5))))
        (_SHIPPED / FILE).write_text(trained.manifest.text())

    def scores(self) -> None:
        news = self._data / "wmt_ende/newstest2014"
        peers = [word for label in _PEERS for word in self._peer_system(news, label)]
        ours = [word for name in (NAME, "en-de-small") for word in ("--system", name, f"model={name}")]
        _evaluate(f"{news}.en", f"{news}.de", *ours, *peers)
        for name in ("iate.414", "wikt.727"):
            prefix = self._data / "terms_dinu2019" / name
            files = [f"{prefix}.en", f"{prefix}.de", "--term-list", f"{prefix}.terminology.tsv"]
            ours = [
                word
                for mode in ("none", "hard")
                for word in ("--system", mode, f"model={NAME}", f"mode={mode}")
            ]
            _evaluate(*files, *ours, *self._peer_system(prefix, "beam 4"))

    def _peer_system(self, prefix: Path, label: str) -> list[str]:
        precision, beam, batch = _PEERS[label]
        if not (path := self._workdir / f"{prefix.name}.{precision}.{beam}.de").exists():
            texts = self._peer(precision).translate(read_lines(Path(f"{prefix}.en")), beam, batch)
            write_lines(path, texts)
        return ["--system", f"CTranslate2, {label}", f"file={path}"]


def _evaluate(*arguments: str) -> None:
    if status := levt(["evaluate", *arguments]):
        sys.exit(status)


if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[1] not in ("corpus", "designs", "pack", "scores"):
        sys.exit(__doc__)
    reuse_freed_memory()
    getattr(Parts(*map(Path, sys.argv[2:])), sys.argv[1])()
