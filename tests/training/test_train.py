"""Training as a user runs it, on a made-up language pair."""

import json
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from levt_jax import Translator
from levt_jax.cli import main
from levt_jax.cli.display import Display
from levt_jax.config import TrainConfig, load_config
from levt_jax.models import int8, precision
from levt_jax.training import step, trainer
from levt_jax.training.optimizer import learning_rate
from levt_jax.training.workdir import Workdir
from tests import toy

TINY = Path(__file__).parents[2] / "configs/tiny.yaml"
SMALLER = [
    "model.width=32",
    "model.draft=true",
    "model.decoder_layers=1",
    "train.shapes=1",
    "train.batch_tokens=400",
    "train.steps=300",
]


@pytest.fixture(scope="module")
def train(tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    paths = [
        f"data.train={toy.write_corpus(data / 't', 1000)}",
        f"data.valid={toy.write_corpus(data / 'v', 30, 1)}",
    ]
    (data / "t.en").chmod(0o600)
    settings = [*paths, *SMALLER, "train.validate_every=150", "train.dropout=0.01"]
    return lambda workdir, *more: main(["train", str(TINY), "--workdir", str(workdir), *settings, *more])


@pytest.fixture(scope="module")
def finished(train, tmp_path_factory):
    workdir = tmp_path_factory.mktemp("runs") / "run"
    assert train(workdir) == 0
    return workdir


def metrics(workdir, key):
    records = map(json.loads, (workdir / "metrics.jsonl").read_text().splitlines())
    return [(record["step"], record[key]) for record in records if key in record]


def contents(workdir):
    return {path.relative_to(workdir): path.read_bytes() for path in workdir.rglob("*") if path.is_file()}


def weights(workdir):
    return (workdir / "model/weights.safetensors").read_bytes()


def test_a_proofreader_learns_to_write_whole_sentences_from_an_empty_canvas(train, tmp_path):
    assert (
        train(tmp_path, "model.proofreader_layers=1", "train.edit_share=0.25", "train.validate_every=900")
        == 0
    )
    sources, references = zip(*toy.pairs(30, seed=2), strict=True)
    results = Translator.load(tmp_path / "model").translate(sources, start="terms")
    assert sum(result.text == reference for result, reference in zip(results, references, strict=True)) >= 24


@pytest.mark.parametrize("start", ["draft", "terms"])
def test_a_tiny_model_learns_to_translate_and_reorder(finished, start):
    sources, references = zip(*toy.pairs(30, seed=2), strict=True)
    results = Translator.load(finished / "model").translate(sources, start=start)
    assert sum(result.text == reference for result, reference in zip(results, references, strict=True)) >= 24
    assert [at for at, _ in metrics(finished, "valid_bleu")] == [150, 300]
    (steps, losses) = zip(*metrics(finished, "valid_loss"), strict=True)
    assert steps == (0, 150, 300) and losses[-1] < losses[0] / 4
    assert load_config(finished / "config.yaml").model.width == 32


def test_a_damaged_and_interrupted_run_ends_as_an_unbroken_one(
    train, finished, tmp_path, monkeypatch, capsys
):
    real, workdir = step.Stepper.__call__, shutil.copytree(finished, tmp_path / "run")
    shutil.rmtree(workdir / "model")
    for path in (workdir / "checkpoints/300/state").rglob("*"):
        if path.is_file():
            path.write_bytes(path.read_bytes()[:10])

    def interrupted(self, state, batches, at, lr):
        if at == 205:
            raise KeyboardInterrupt
        return real(self, state, batches, at, lr)

    monkeypatch.chdir(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(step.Stepper, "__call__", interrupted)
        assert train("./run") == 130
    assert train("./run") == 0
    assert capsys.readouterr().err.count("Resuming from step 200") == 2
    assert weights(workdir) == weights(finished)
    assert metrics(workdir, "loss") == metrics(finished, "loss")


def test_a_run_does_not_go_on_with_another_model_or_corpus(train, finished, tmp_path, capsys):
    workdir = shutil.copytree(finished, tmp_path / "run")
    assert train(workdir, "model.heads=2") == 2
    assert "model.heads=4" in capsys.readouterr().err
    assert train(workdir, f"data.train={toy.write_corpus(tmp_path / 'other', 1000, 5)}") == 2
    assert "'data.train' differ" in capsys.readouterr().err
    assert contents(workdir) == contents(finished)


def test_an_edited_model_outlives_running_again_and_training_further(train, finished, tmp_path):
    workdir = shutil.copytree(finished, tmp_path / "run")
    (workdir / "model/notes.txt").write_text("mine")
    before = contents(workdir)
    assert (train(workdir, "train.lr=0.5"), contents(workdir)) == (0, before)
    assert train(workdir, "train.steps=301") == 0
    assert (workdir / "model-before-301/notes.txt").read_text() == "mine"
    assert load_config(workdir / "config.yaml").train.steps == 301 and weights(workdir) != weights(finished)


def test_a_run_is_as_private_as_its_corpus(finished):
    assert {path.stat().st_mode & 0o077 for path in finished.rglob("*")} == {0}


def test_a_folder_in_use_or_with_someone_elses_model_is_refused(train, tmp_path, capsys):
    with Workdir(tmp_path).claimed(load_config(TINY)):
        assert train(tmp_path) == 2
    assert "Another job" in capsys.readouterr().err
    for name in ("model", "config.json", "config.yaml", "sentencepiece.model"):
        (folder := tmp_path / f"with-{name}").mkdir()
        (folder / name).write_text("mine")
        assert train(folder) == 2
        assert "belongs to no run" in capsys.readouterr().err
        assert [path.read_text() for path in folder.iterdir()] == ["mine"]


def test_the_schedule_fits_whichever_limit_is_nearer():
    config = TrainConfig(steps=1000, minutes=10, lr=1, warmup_steps=10, decay_share=0.5)
    moments = [(4, 0), (100, 60), (750, 60), (100, 450), (100, 600)]
    assert [learning_rate(config, *moment) for moment in moments] == [0.5, 1, 0.5, 0.5, 0]


def test_case_98_slow_steps_end_before_the_minutes_do(train, tmp_path, monkeypatch):
    recipe = load_config(Path("fine_tune")).train
    assert (recipe.optimizer, recipe.precision) == ("adam", None)  # The device chooses the precision.
    now = [0.0]
    monkeypatch.setattr(
        trainer, "time", SimpleNamespace(perf_counter=lambda: now.append(now[-1] + 1e-6) or now[-1])
    )
    monkeypatch.setattr(Display, "show", lambda *_: now.append(now[-1] + 22))
    assert train(tmp_path, "train.minutes=1.2", "data.valid=") == 0
    assert metrics(tmp_path, "minutes") == [(3, 1.1)]


def test_case_91_dropped_pairs_are_counted_and_epochs_end_a_run(train, tmp_path, capsys):
    pairs = [*toy.pairs(714), *[("the cow.", "")] * 300, ("the cow " * 40, "la vaca")]
    for language, side in zip(("en", "de"), zip(*pairs, strict=True), strict=True):
        (tmp_path / f"c.{language}").write_text("\n".join(side) + "\n")
    keys = [f"data.train={tmp_path / 'c'}", "data.valid=", "data.stand_in_share=0", "train.epochs=1"]
    assert train(tmp_path / "run", *keys, "model.draft=false", "model.family=autoregressive") == 0
    assert re.search(r"Training on 714 pairs.* Left out: 300 empty, 1 too long\.", capsys.readouterr().err)
    assert metrics(tmp_path / "run", "epochs")[-1][1] == 1


@pytest.mark.parametrize(
    ("instructions", "width", "expected"),
    [
        ({"avx2"}, 512, "float32"),
        ({"avx512_vnni"}, 128, "float32"),
        ({"avx512_vnni"}, 512, "int8"),
        ({"amx_bf16"}, 128, "bfloat16"),
    ],
)
def test_the_default_precision_suits_the_processor(monkeypatch, instructions, width, expected):
    for module in (precision, int8):
        monkeypatch.setattr(module, "instruction_sets", lambda: instructions)
    assert precision.quickest_precision(width) == expected


def test_the_papers_schedule_peaks_after_the_warm_up():
    config = TrainConfig(steps=1000, lr=1, warmup_steps=10, schedule="inverse_sqrt")
    assert [learning_rate(config, step, 0) for step in (4, 9, 39, 999)] == pytest.approx([0.5, 1, 0.5, 0.1])
