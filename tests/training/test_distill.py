import contextlib
import gzip
import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from levt_jax.cli import main
from levt_jax.config import ModelConfig, SearchConfig
from levt_jax.data.parallel_files import ParallelFiles
from levt_jax.data.sources import Pairs
from levt_jax.errors import LevtError
from levt_jax.requests import Translation
from levt_jax.storage.manifest import Manifest
from levt_jax.training import distill
from levt_jax.training.distill import Distillation

CORPUS = b"one\n\nfails\nbro\xffken\nlone\rreturn\nmute\nseven"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(distill, "CHUNK_LINES", 3)
    monkeypatch.setattr(os, "fsync", lambda handle: None)  # Slow, and only a power cut could tell.
    manifest = Manifest(
        source="en", target="de", tokenizer="sentencepiece", model=ModelConfig(), search=SearchConfig()
    )
    Path("teacher").mkdir()
    Path("teacher/config.json").write_text(manifest.text())
    Path("teacher/weights.safetensors").write_text("weights")
    Path("train.en").write_bytes(CORPUS)


def shout(lines):
    return [
        Translation(source=line, error="too long")
        if line == "fails"
        else Translation(source=line, text="" if line == "mute" else line.upper().replace("V", "\n\0"))
        for line in lines
    ]


def start(output="out/train", translate=shout, warn=lambda message: None, **options):
    return Distillation("train", output, Path("teacher"), options).run(partial(map, translate), warn)


def interrupt():
    with contextlib.closing(start()) as run:
        next(run), next(run)


def contents(folder="out"):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_failed_and_blank_lines_keep_the_alignment():
    warnings = []
    *_, last = start(warn=warnings.append)
    assert contents().keys() == {"train.en", "train.de", "train.distill.jsonl"}
    assert contents()["train.de"] == b"ONE\n\n\n\nLONE RETURN\n\nSE  EN\n"
    pairs = list(Pairs(ParallelFiles.find("out/train", "en", "de")))
    assert pairs == [("one", "ONE"), ("lone return", "LONE RETURN"), ("seven", "SE  EN")]
    assert [warning.split(":")[0] for warning in warnings] == [f"train.en, line {n}" for n in (3, 4, 6)]
    assert (last.lines, last.failed) == (7, 3)


def test_resuming_translates_only_what_is_left_even_if_the_input_was_gzipped():
    interrupt()
    assert not Path("out/train.de").exists()
    Path("train.en").unlink()
    Path("train.en.gz").write_bytes(gzip.compress(CORPUS))
    sizes = []
    for _ in range(2):
        list(start(translate=lambda lines: sizes.append(len(lines)) or shout(lines)))
    assert sizes == [3, 1]


KILLED_AT_EVERY_STEP = """
import itertools, os, signal, sys
from pathlib import Path
from levt_jax.requests import Translation
from levt_jax.training import distill

def numbered(lines):
    return [Translation(source=line, text=f"{line} {index}") for index, line in enumerate(lines)]

def finish(output):
    job = distill.Distillation("train", output, Path("teacher"), {})
    list(job.run(lambda chunks: map(numbered, chunks), lambda message: None))

def kill_at(step):
    steps = itertools.count()
    def trace(frame, event, argument):
        if frame.f_code.co_name in ("run", "_append", "_write_through"):
            if next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)
            return trace
    sys.settrace(trace)

distill.CHUNK_LINES, os.fsync = 4, lambda handle: None
for step in itertools.count():
    if not os.fork():
        kill_at(step)
        finish(f"killed/{step}/train")
        os._exit(0)
    if (status := os.wait()[1]) != signal.SIGKILL:
        sys.exit(status != 0)
    finish(f"killed/{step}/train")
"""


def test_sigkill_between_any_two_statements_leads_to_the_same_files(request):
    environment = os.environ | {"PYTHONPATH": str(request.config.rootpath)}
    subprocess.run([sys.executable, "-c", KILLED_AT_EVERY_STEP], check=True, env=environment)
    *killed, unbroken = sorted(Path("killed").iterdir(), key=lambda path: int(path.name))
    assert len(killed) > 50
    assert all(contents(folder) == contents(unbroken) for folder in killed)


def test_writes_that_were_cut_short_are_dropped():
    list(start("whole/train"))
    interrupt()
    for name, content in contents().items():
        Path("out", name).write_bytes(content + content[:-2])
    list(start())
    assert contents() == contents("whole")


@pytest.mark.parametrize(
    ("path", "content", "options", "message"),
    [
        ("teacher/weights.safetensors", b"other", {}, "another teacher"),
        ("train.en", CORPUS + b"s", {}, "another input"),
        ("train.en", CORPUS, {"beam": 2}, "other options"),
        ("out/train.de.partial", b"O", {}, "missing or changed"),
        ("out/train.distill.jsonl", b"{}\n", {}, "line 1 is damaged"),
        ("out/train.de", b"mine", {}, "already exists"),
    ],
)
def test_a_changed_job_is_not_resumed(path, content, options, message):
    interrupt()
    Path(path).write_bytes(content)
    before = contents()
    with pytest.raises(LevtError, match=message):
        list(start(**options))
    assert contents() == before


def test_an_input_that_changes_during_the_run_gives_no_output():
    run = start()
    next(run)
    Path("train.en").write_bytes(CORPUS.replace(b"one", b"two"))
    with pytest.raises(LevtError, match="changed while it was read"):
        list(run)
    assert not Path("out/train.de").exists()


def test_two_jobs_cannot_share_an_output():
    with contextlib.closing(start()) as first:
        next(first)
        with pytest.raises(LevtError, match="Another job"):
            next(start())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train train", "train.en already exists"),
        ("train other", "other.de.gz already exists"),
        ("train out/", "is a folder"),
        ("train.en out", "without its language ending"),
        ("blank out", "holds no line"),
    ],
)
def test_mistakes_leave_no_file(capsys, arguments, message):
    Path("other.de.gz").touch()
    Path("blank.en").write_text("\n \n")
    before = set(Path().iterdir())
    assert main(["distill", *arguments.split(), "--model", "teacher"]) == 2
    assert message in capsys.readouterr().err
    assert set(Path().iterdir()) == before


@given(st.lists(st.binary(max_size=8) | st.text(max_size=8).map(str.encode), max_size=5).map(b"\n".join))
def test_any_corpus_gives_files_for_training_or_an_error_for_the_user(data):
    shutil.rmtree("out", ignore_errors=True)
    Path("train.en").write_bytes(data)
    try:
        *_, last = start()
    except LevtError:
        return
    assert [contents()[f"train.{side}"].count(b"\n") for side in ("en", "de")] == [last.lines] * 2
    list(ParallelFiles(Path("out/train.en"), Path("out/train.de")))


@given(st.binary() | st.sampled_from([b"[]\n", b'{"job": 1}\n', b"[" * 5000]))
def test_any_journal_gives_a_run_or_an_error_for_the_user(data):
    shutil.rmtree("out", ignore_errors=True)
    Path("out").mkdir()
    Path("out/train.distill.jsonl").write_bytes(data)
    with contextlib.suppress(LevtError):
        list(start())


def test_the_bundled_model_writes_what_it_would_translate(capsys):
    Path("train.en").write_text("The dog sleeps.\n\nI like tea.\n")
    assert main(["distill", "train", "out", "--model", "en-de-small"]) == 0
    assert main(["translate", "train.en", "--model", "en-de-small"]) == 0
    assert Path("out.de").read_text() == capsys.readouterr().out
