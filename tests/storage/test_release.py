"""The model folders and checkpoints that release 3ac373a wrote, through the public interface alone."""

import json
import shutil
from pathlib import Path

import pytest

from levt_jax import Translator
from levt_jax.cli import main

RELEASE = Path(__file__).parent / "release_3ac373a"
STORED_STEP = 1500

pytestmark = pytest.mark.parametrize("family", ["levenshtein", "autoregressive", "pnat"])


def records(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_a_model_folder_translates_as_it_did(family):
    cases = records(RELEASE / family / "translations.jsonl")
    translator = Translator.load(RELEASE / family / "model")
    sources, terms = [case["source"] for case in cases], [case["terms"] for case in cases]
    found = translator.translate(sources, terms=terms)
    assert [translation.text for translation in found] == [case["text"] for case in cases]


def test_a_checkpoint_resumes(family, tmp_path, capsys):
    workdir = shutil.copytree(RELEASE / family, tmp_path / "run")
    changes = [f"data.train={RELEASE / 'train'}", f"train.steps={STORED_STEP + 2}"]
    assert main(["train", str(RELEASE / family / "config.yaml"), "--workdir", str(workdir), *changes]) == 0
    assert f"Resuming from step {STORED_STEP}." in capsys.readouterr().err
    *_, stored, resumed = records(workdir / "metrics.jsonl")
    assert (stored["step"], resumed["step"]) == (STORED_STEP, STORED_STEP + 2)
    assert resumed["loss"] < 1.25 * stored["loss"]  # Untrained weights give several times as much.
    assert (workdir / f"checkpoints/{STORED_STEP + 2}").is_dir()
