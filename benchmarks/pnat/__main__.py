"""The tables of Bao et al. (2019) at small scale.

    python -m benchmarks.pnat MULTI30K_FOLDER RUNS_FOLDER [TABLE ...] [--quora QUORA_FOLDER]

The tables are recipe, terms, latency, translation, positions, curves and paraphrases; by default, the first.
Whatever model a table needs is trained unless RUNS_FOLDER has it, so the command goes on after a stop. The
teacher and its corpus are those of comparison.sh.

MULTI30K_FOLDER holds train, val and test_2016_flickr. QUORA_FOLDER holds train and valid of Du and Ji's split
(wyu-du/Reinforce-Paraphrase-Generation on GitHub), and test_unseen: its test pairs with neither question in
the training set. Each is a .src and a .tgt file.
"""

import argparse
import functools
import json
import random
import tempfile
from pathlib import Path

from benchmarks.pnat.latency import RELEASE, in_first_format, seconds
from benchmarks.pnat.positions import analyse
from benchmarks.pnat.runs import Pairs, distilled, print_table, trained
from benchmarks.speed.command import checked_out
from levt_jax import Constraint, Translator
from levt_jax.data.alignment import WordAligner
from levt_jax.data.parallel_files import ParallelFiles
from levt_jax.evaluation.quality import Scorer
from levt_jax.machine import reuse_freed_memory

_PREDICTORS = {"none": "Plain baseline", "parallel": "Parallel predictor", "autoregressive": "Pointer"}
_RECIPE = "The recipe"
_SHORT = ("train.steps=400", "train.validate_every=100")
_TIMED_SENTENCES, _TURNS = 50, 5


class Tables:
    def __init__(self, multi30k: Path, quora: Path, runs: Path) -> None:
        self._multi30k, self._quora, self._runs = multi30k, quora, runs
        self._test = list(ParallelFiles.find(str(multi30k / "test_2016_flickr"), "en", "de"))
        self._load = functools.cache(Translator.load)

    def recipe(self) -> None:
        """`configs/multi30k_pnat.yaml`, on its teacher's translations."""
        teacher, run = self._teacher(), self._recipe()
        rows = [
            [_RECIPE, *(self._bleu(run, self._test, rescorer=rescorer) for rescorer in (None, teacher))],
            ["Teacher, beam 4", self._bleu(teacher, self._test, beam=4), ""],
        ]
        print_table(["Multi30k test 2016", "BLEU", "Rescored"], rows)

    def translation(self) -> None:
        teacher, rows = self._teacher(), []
        for label, run in self._students().items():
            scores = (self._bleu(run, self._test, rescorer=rescorer) for rescorer in (None, teacher))
            rows.append([label, *_budget(run), *scores])
        raw = self._trained("pnat-raw", "multi30k_pnat", self._multi30k / "train", "train.minutes=6")
        rows.append(["The recipe, 6 minutes, no teacher", *_budget(raw), self._bleu(raw, self._test), ""])
        rows.append(["Teacher, beam 4", *_budget(teacher), self._bleu(teacher, self._test, beam=4), ""])
        print_table(["Multi30k test 2016", "Steps", "Tokens", "TFLOP", "BLEU", "Rescored"], rows)

    def positions(self) -> None:
        columns = {label: analyse(run, self._test) for label, run in self._students().items()}
        rows = [[name, *(own.get(name, "") for own in columns.values())] for name in columns[_RECIPE]]
        print_table(["", *columns], rows)

    def latency(self) -> None:
        """Each system's best of several turns, since a shared machine's speed drifts between processes."""
        teacher, student = self._teacher() / "model", self._recipe()
        lines = [source for source, _ in self._test[:_TIMED_SENTENCES]]
        with tempfile.TemporaryDirectory() as scratch:
            released = (
                in_first_format(teacher, Path(scratch, "teacher")),
                lines,
                checked_out(RELEASE, Path(scratch)),
            )
            systems = {
                f"Teacher, beam 4, at {RELEASE}": lambda: seconds(*released, beam=4),
                "Teacher, beam 4": lambda: seconds(teacher, lines, beam=4),
                _RECIPE: lambda: seconds(student, lines),
                f"{_RECIPE}, rescored": lambda: seconds(student, lines, rescorer=str(teacher.resolve())),
            }
            turns = [[timed() for timed in systems.values()] for _ in range(_TURNS)]
        taken = dict(zip(systems, map(min, *turns), strict=True))
        first = next(iter(taken.values()))
        rows = [[label, f"{1000 * own:.1f}", f"{first / own:.1f}×"] for label, own in taken.items()]
        print_table(["One sentence a call", "Milliseconds", "Speed"], rows)

    def curves(self) -> None:
        curves = {
            label: {record["step"]: record["valid_bleu"] for record in _records(run, "valid_bleu")}
            for label, run in self._students().items()
        }
        steps = sorted({step for curve in curves.values() for step in curve})
        rows = [
            [label, *(f"{own[at]:.1f}" if at in own else "" for at in steps)] for label, own in curves.items()
        ]
        print_table(["Validation BLEU at step", *steps], rows)

    def terms(self) -> None:
        """Up to two nouns of each reference, with the source words that a rough alignment gives them."""
        aligner = WordAligner(list(ParallelFiles.find(str(self._multi30k / "train"), "en", "de")))
        draw, terms, rows = random.Random(0), [], []
        for english, german in self._test:
            links = [
                (english[slice(*a)], german[slice(*b)]) for a, b in aligner.links(english, german) if b[0]
            ]
            nouns = [Constraint(source=source, target=target) for source, target in links if target.istitle()]
            terms.append(draw.sample(nouns, min(2, len(nouns))))
        bare = [[term.target for term in own] for own in terms]
        sources, references = zip(*self._test, strict=True)
        translator = self._load(self._recipe())
        for label, own, mode in (
            ("none", terms, "none"),
            ("hard", terms, "hard"),
            ("hard, no sources", bare, "hard"),
        ):
            results = translator.translate(sources, terms=own, mode=mode)
            applied = [term.applied for result in results for term in result.terms]
            bleu = Scorer(references).bleu([result.text for result in results])
            rows.append([label, f"{sum(applied):,} of {len(applied):,}", f"{bleu:.1f}"])
        print_table(["Mode", "Terms", "BLEU"], rows)

    def paraphrases(self) -> None:
        test = list(ParallelFiles.find(str(self._quora / "test_unseen"), "src", "tgt"))
        sources, references = zip(*test, strict=True)
        data = ("quora_pnat", self._quora / "train", f"data.valid={self._quora}/valid")
        left_to_right = ("model.family=autoregressive", "model.decoder_layers=3")
        runs = {
            "Transformer, beam 4": self._trained("quora-transformer", *data, *left_to_right),
            "PNAT": self._trained("quora-pnat", *data),
        }
        outputs = {"Copying the source": sources} | {
            label: self._texts(run, test) for label, run in runs.items()
        }
        outputs["PNAT, rescored"] = self._texts(runs["PNAT"], test, rescorer=runs["Transformer, beam 4"])
        scorers = (Scorer(references), Scorer(sources))
        rows = [[label, *(f"{one.bleu(texts):.1f}" for one in scorers)] for label, texts in outputs.items()]
        print_table(["Quora test_unseen", "BLEU", "BLEU against the source"], rows)

    def _teacher(self) -> Path:
        return self._trained(
            "teacher", "multi30k_teacher", self._multi30k / "train", "train.precision=float32"
        )

    def _students(self) -> dict[str, Path]:
        """Three that take the same steps over the same batches, and the whole recipe."""
        corpus = self._corpus()
        runs = {
            label: self._trained(
                f"pnat-{kind}", "multi30k_pnat", corpus, f"model.position_predictor={kind}", *_SHORT
            )
            for kind, label in _PREDICTORS.items()
        }
        return runs | {_RECIPE: self._recipe()}

    def _recipe(self) -> Path:
        return self._trained("pnat", "multi30k_pnat", self._corpus())

    def _corpus(self) -> Path:
        return distilled(self._runs / "corpus" / "train", "de", self._multi30k / "train", self._teacher())

    def _trained(self, name: str, recipe: str, corpus: Path, *changes: str) -> Path:
        return trained(self._runs / name, recipe, corpus, self._multi30k / "val", *changes)

    def _texts(self, run: Path, pairs: Pairs, **options: object) -> list[str]:
        return [one.text for one in self._load(run).translate([source for source, _ in pairs], **options)]

    def _bleu(self, run: Path, pairs: Pairs, **options: object) -> str:
        return f"{Scorer([target for _, target in pairs]).bleu(self._texts(run, pairs, **options)):.1f}"


def _records(run: Path, key: str) -> list[dict]:
    records = map(json.loads, (run / "metrics.jsonl").read_text().splitlines())
    return [record for record in records if key in record]


def _budget(run: Path) -> list[str]:
    last = _records(run, "tokens")[-1]
    return [f"{last['step']:,}", f"{last['tokens'] / 1e6:.2f}M", f"{last['flops'] / 1e12:.0f}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("multi30k", type=Path)
    parser.add_argument("runs", type=Path)
    every = [name for name in vars(Tables) if not name.startswith("_")]
    parser.add_argument("tables", nargs="*", choices=every, default=every[0], metavar="TABLE")
    parser.add_argument("--quora", type=Path, default=Path("quora"))
    args = parser.parse_args()
    reuse_freed_memory()
    tables = Tables(args.multi30k, args.quora, args.runs)
    for name in [args.tables] if isinstance(args.tables, str) else args.tables:
        getattr(tables, name)()
