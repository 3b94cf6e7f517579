"""The tables of Bao et al. (2019) at small scale.

    python -m benchmarks.pnat MULTI30K_FOLDER QUORA_FOLDER RUNS_FOLDER [TABLE ...]

The tables are translation, positions, latency, curves, terms and paraphrases; by default, all. Whatever model
a table needs is trained unless RUNS_FOLDER has it, so the command goes on after a stop. The teacher and its
corpus are those of comparison.sh.

MULTI30K_FOLDER holds train, val and test_2016_flickr. QUORA_FOLDER holds train and valid of Du and Ji's split
(wyu-du/Reinforce-Paraphrase-Generation on GitHub), and test_unseen: its test pairs with neither question in
the training set. Each is a .src and a .tgt file.
"""

import functools
import json
import random
import statistics
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from benchmarks.pnat.positions import analyse
from levt_jax import Constraint, Translator
from levt_jax.cli import main as levt
from levt_jax.data.alignment import WordAligner
from levt_jax.data.parallel_files import ParallelFiles
from levt_jax.evaluation.quality import Scorer

_CONFIGS = Path(__file__).parents[2] / "configs"
_PREDICTORS = {"none": "Plain baseline", "parallel": "Parallel predictor", "autoregressive": "Pointer"}
_RECIPE = "The recipe"
_SHORT = ("train.steps=400", "train.validate_every=100")
_TIMED_SENTENCES, _TIMED_REPEATS = 50, 3

Pairs = Sequence[tuple[str, str]]


class Tables:
    def __init__(self, multi30k: Path, quora: Path, runs: Path) -> None:
        self._multi30k, self._quora, self._runs = multi30k, quora, runs
        self._test = list(ParallelFiles.find(str(multi30k / "test_2016_flickr"), "en", "de"))
        self._load = functools.cache(Translator.load)

    def translation(self) -> None:
        teacher, rows = self._teacher(), []
        for label, run in self._students().items():
            scores = (self._bleu(run, self._test, rescorer=rescorer) for rescorer in (None, teacher))
            rows.append([label, *_budget(run), *scores])
        raw = self._trained("pnat-raw", "multi30k_pnat", self._multi30k / "train", "train.minutes=6")
        rows.append(["The recipe, 6 minutes, no teacher", *_budget(raw), self._bleu(raw, self._test), ""])
        rows.append(["Teacher, beam 4", *_budget(teacher), self._bleu(teacher, self._test, beam=4), ""])
        _print(["Multi30k test 2016", "Steps", "Tokens", "TFLOP", "BLEU", "Rescored"], rows)

    def positions(self) -> None:
        columns = {label: analyse(run, self._test) for label, run in self._students().items()}
        rows = [[name, *(own.get(name, "") for own in columns.values())] for name in columns[_RECIPE]]
        _print(["", *columns], rows)

    def latency(self) -> None:
        """In processor time, which on one core is the wait, whatever else the machine does."""
        teacher, students = self._teacher(), self._students()
        systems = {"Teacher, beam 4": functools.partial(self._load(teacher).translate, beam=4)}
        for label in (_PREDICTORS["parallel"], _RECIPE):
            systems[label] = self._load(students[label]).translate
        systems[f"{_RECIPE}, rescored"] = functools.partial(systems[_RECIPE], rescorer=teacher)
        lines = [source for source, _ in self._test[:_TIMED_SENTENCES]]
        times: dict[str, list[float]] = {label: [] for label in systems}
        for _ in range(1 + _TIMED_REPEATS):
            for label, translate in systems.items():
                started = time.process_time()
                for line in lines:
                    translate([line])
                times[label].append((time.process_time() - started) / len(lines))
        taken = {label: statistics.median(own[1:]) for label, own in times.items()}
        slowest = taken["Teacher, beam 4"]
        rows = [[label, f"{1000 * own:.1f}", f"{slowest / own:.1f}×"] for label, own in taken.items()]
        _print(["One sentence a call", "Milliseconds", "Speed"], rows)

    def curves(self) -> None:
        curves = {
            label: {record["step"]: record["valid_bleu"] for record in _records(run, "valid_bleu")}
            for label, run in self._students().items()
        }
        steps = sorted({step for curve in curves.values() for step in curve})
        rows = [
            [label, *(f"{own[at]:.1f}" if at in own else "" for at in steps)] for label, own in curves.items()
        ]
        _print(["Validation BLEU at step", *steps], rows)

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
        translator = self._load(self._students()[_RECIPE])
        for label, own, mode in (
            ("none", terms, "none"),
            ("hard", terms, "hard"),
            ("hard, no sources", bare, "hard"),
        ):
            results = translator.translate(sources, terms=own, mode=mode)
            applied = [term.applied for result in results for term in result.terms]
            bleu = Scorer(references).bleu([result.text for result in results])
            rows.append([label, f"{sum(applied):,} of {len(applied):,}", f"{bleu:.1f}"])
        _print(["Mode", "Terms", "BLEU"], rows)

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
        _print(["Quora test_unseen", "BLEU", "BLEU against the source"], rows)

    def _teacher(self) -> Path:
        return self._trained(
            "teacher", "multi30k_teacher", self._multi30k / "train", "train.precision=float32"
        )

    def _students(self) -> dict[str, Path]:
        """Three that take the same steps over the same batches, and the whole recipe."""
        corpus = self._runs / "corpus" / "train"
        if not corpus.with_suffix(".de").exists():
            _run("distill", self._multi30k / "train", corpus, "--model", self._teacher())
        runs = {
            label: self._trained(
                f"pnat-{kind}", "multi30k_pnat", corpus, f"model.position_predictor={kind}", *_SHORT
            )
            for kind, label in _PREDICTORS.items()
        }
        return runs | {_RECIPE: self._trained("pnat", "multi30k_pnat", corpus)}

    def _trained(self, name: str, recipe: str, corpus: Path, *changes: str) -> Path:
        run, data = self._runs / name, (f"data.train={corpus}", f"data.valid={self._multi30k}/val")
        if not (run / "model").is_dir():
            _run("train", _CONFIGS / f"{recipe}.yaml", "--workdir", run, *data, *changes)
        return run

    def _texts(self, run: Path, pairs: Pairs, **options: object) -> list[str]:
        return [one.text for one in self._load(run).translate([source for source, _ in pairs], **options)]

    def _bleu(self, run: Path, pairs: Pairs, **options: object) -> str:
        return f"{Scorer([target for _, target in pairs]).bleu(self._texts(run, pairs, **options)):.1f}"


def _run(*arguments: object) -> None:
    if status := levt(list(map(str, arguments))):
        sys.exit(status)


def _records(run: Path, key: str) -> list[dict]:
    records = map(json.loads, (run / "metrics.jsonl").read_text().splitlines())
    return [record for record in records if key in record]


def _budget(run: Path) -> list[str]:
    last = _records(run, "tokens")[-1]
    return [f"{last['step']:,}", f"{last['tokens'] / 1e6:.2f}M", f"{last['flops'] / 1e12:.0f}"]


def _print(titles: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    lines = (f"| {' | '.join(map(str, cells))} |" for cells in (titles, ["---"] * len(titles), *rows))
    print(*lines, "", sep="\n", flush=True)


if __name__ == "__main__":
    every = [name for name in vars(Tables) if not name.startswith("_")]
    folders, names = sys.argv[1:4], sys.argv[4:] or every
    if len(folders) < 3 or not set(names) <= set(every):
        sys.exit(__doc__)
    tables = Tables(*map(Path, folders))
    for name in names:
        getattr(tables, name)()
