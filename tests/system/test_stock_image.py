"""Translating and training on a stock GPU image, which lacks several of the project's dependencies."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests import toy

ROOT = Path(__file__).parents[2]
ABSENT = [
    *("defusedxml", "openpyxl", "tensorboardX", "sacremoses", "polib", "rapidfuzz", "tensorflow_datasets"),
    "importlib_resources",
]
# Flax imports the rest of rich by itself.
NOT_FOR_TRANSLATING = ["matplotlib", "orbax", "sacrebleu", "huggingface_hub", "rich.progress"]

# Python refuses to import a name whose entry in `sys.modules` is None.
WITHOUT = """
import sys

sys.modules.update(dict.fromkeys(sys.argv[1].split()))
from levt_jax.cli import exit_with

exit_with(sys.argv[2:])
"""


def levt(*arguments, without, status=0):
    command = [sys.executable, "-c", WITHOUT, " ".join(without), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, stdin=subprocess.DEVNULL)
    assert done.returncode == status, done.stderr
    return done


@pytest.fixture(scope="module")
def workdir(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stock")
    settings = [
        *(f"model.{key}={value}" for key, value in toy.SMALL.items()),
        "model.family=autoregressive",  # It compiles in a fraction of the time.
        f"data.train={toy.write_corpus(folder / 'train', 200)}",
        f"data.valid={toy.write_corpus(folder / 'valid', 1)}",
        *("data.vocab_size=340", "train.shapes=1", "train.batch_tokens=256", "train.optimizer=adam"),
        *("train.steps=4", "train.log_every=2"),
    ]
    levt("train", "configs/tiny.yaml", "--workdir", folder / "run", *settings, without=ABSENT)
    return folder / "run"


def test_training_writes_all_its_files(workdir):
    records = [json.loads(line) for line in (workdir / "metrics.jsonl").read_text().splitlines()]
    assert [record["step"] for record in records if "loss" in record] == [2, 4]
    (events,) = workdir.glob("tensorboard/events.out.tfevents.*")
    assert b"valid_bleu" in events.read_bytes()
    assert all((workdir / name).exists() for name in ("checkpoints/4", "model/config.json", "curve.svg"))


@pytest.mark.parametrize(
    ("name", "content", "glossary", "entries"),
    [
        ("lines.txt", "the cow sees the house.\n", "terms.tsv", "en\tde\ncow\trana\n"),
        ("messages.po", 'msgid "the cow sees the house."\nmsgstr ""\n', "terms.csv", "en,de\ncow,rana\n"),
    ],
    ids=["lines", "po"],
)
def test_translating_imports_only_what_it_uses(tmp_path, name, content, glossary, entries):
    (tmp_path / name).write_text(content)
    (tmp_path / glossary).write_text(entries)
    model = ROOT / "tests/storage/release_3ac373a/levenshtein/model"
    arguments = ("translate", tmp_path / name, "--glossary", tmp_path / glossary, "--model", model)
    done = levt(*arguments, without=[*ABSENT, *NOT_FOR_TRANSLATING], status=1)
    assert "rana" in done.stdout and "seems to be in Spanish" in done.stderr  # As the toy's German is.


def test_a_package_that_is_needed_is_missed(tmp_path):
    """The other tests would pass in vain if the packages could still be imported."""
    (tmp_path / "terms.tbx").write_text("<martif/>")
    assert "defusedxml" in levt("glossary", tmp_path / "terms.tbx", without=ABSENT, status=1).stderr
