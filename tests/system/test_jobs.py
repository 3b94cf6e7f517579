"""Training on simulated devices and over loopback, with the faults that a cluster brings.

Every job is the same small run, so they share compiled programs and are compared with one unbroken run.
"""

import os
import random
import resource
import shutil
import signal
import socket
import struct
import subprocess
import sys
import time
from unittest import mock

import jax
import numpy as np
import pytest
from tensorboardX.proto.event_pb2 import Event

from benchmarks.kills import RECIPE, outcome, records, start, wait_for_step
from levt_jax import LevtError
from levt_jax.cli import main
from levt_jax.storage.checkpoint import Checkpoints, Position
from levt_jax.training import trainer
from tests import toy

pytestmark = pytest.mark.skipif(jax.default_backend() != "cpu", reason="compares runs on CPUs")

STEPS = 12
SETTINGS = [
    *(f"model.{key}={value}" for key, value in toy.SMALL.items()),
    "model.family=autoregressive",  # It compiles in a fraction of the time.
    *("data.vocab_size=340", "train.shapes=1", "train.batch_tokens=256", "train.accumulation=2"),
    *("train.precision=float32", "train.optimizer=adam", "train.schedule=inverse_sqrt"),
    *(f"train.steps={STEPS}", "train.warmup_steps=4", "train.log_every=2", "train.checkpoint_every=6"),
]
ENDLESS = ["train.steps=1e6", "train.checkpoint_every=1e6"]


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    return [*SETTINGS, f"data.train={toy.write_corpus(tmp_path_factory.mktemp('data') / 'train', 200)}"]


@pytest.fixture(scope="module")
def train(settings):
    return lambda workdir, *more: main(["train", str(RECIPE), "--workdir", str(workdir), *settings, *more])


@pytest.fixture(scope="module")
def unbroken(train, tmp_path_factory):
    workdir = tmp_path_factory.mktemp("unbroken")
    assert train(workdir, "--profile", "2") == 0
    return workdir


@pytest.fixture
def launch(settings):
    """Starts jobs in processes of their own, and leaves none behind."""
    jobs = []

    def launch(workdir, *more, devices=1):
        environment = os.environ | {"JAX_NUM_CPU_DEVICES": str(devices)}
        jobs.append(start(workdir, [*settings, *more], env=environment))
        return jobs[-1]

    yield launch
    for job in jobs:
        job.kill()
        job.wait()


def assert_same_training(workdir, unbroken):
    expected = records(unbroken)
    for key, tolerance in (("loss", 1e-4), ("step", 0), ("tokens", 0)):
        found = [record[key] for record in records(workdir)[: len(expected)]]
        assert found == pytest.approx([record[key] for record in expected], abs=tolerance)


def test_four_devices_train_as_one_does_and_one_goes_on_from_them(launch, train, unbroken, tmp_path, capfd):
    assert (
        launch(tmp_path, "mesh.shard_weights=true", "train.remat=true", "train.steps=8", devices=4).wait()
        == 0
    )
    assert train(tmp_path) == 0
    said = capfd.readouterr().err
    assert "on 4 × cpu" in said and "Resuming from step 8" in said
    assert_same_training(tmp_path, unbroken)
    assert records(tmp_path)[0]["flops"] > records(unbroken)[0]["flops"]  # The layers were computed again.


def test_two_processes_train_as_one_does_and_stop_together(launch, unbroken, tmp_path_factory, capfd):
    tmp_path, valid = tmp_path_factory.mktemp("two"), tmp_path_factory.mktemp("data") / "valid"

    def job_at(step, *more):
        with socket.create_server(("127.0.0.1", 0)) as free:
            flags = ["--coordinator", f"127.0.0.1:{free.getsockname()[1]}", "mesh.shard_weights=true"]
        first, second = (launch(tmp_path, *ENDLESS, *more, *flags, "--process", index, "2") for index in "01")
        wait_for_step(first, tmp_path, step)
        return first, second

    first, second = job_at(STEPS)
    second.terminate()
    assert (first.wait(), second.wait()) == (143, 143)
    assert_same_training(tmp_path, unbroken)
    saved = records(tmp_path)[-1]["step"]

    first, second = job_at(saved + 1)
    second.kill()
    assert first.wait() != 0

    validated = [f"data.valid={toy.write_corpus(valid, 1)}", f"train.validate_every={saved + 1}"]
    assert [job.wait() for job in job_at(0, f"train.steps={saved + 2}", *validated)] == [0, 0]
    assert capfd.readouterr().err.count(f"Resuming from step {saved}.") == 4
    assert [record["step"] for record in records(tmp_path) if "valid_bleu" in record] == [
        saved + 1,
        saved + 2,
    ]
    assert (tmp_path / "model/weights.safetensors").is_file()


def test_a_run_that_is_killed_and_terminated_ends_as_an_unbroken_one(launch, train, tmp_path):
    broken, whole = tmp_path / "broken", tmp_path / "whole"
    tiny, draw = ["model.family=levenshtein", "train.optimizer=muon"], random.Random(0)
    for step, sign in ((6, signal.SIGKILL), (14, signal.SIGKILL), (20, signal.SIGTERM)):
        job = launch(broken, *tiny, "train.steps=1e6")  # The schedule does not depend on the end.
        wait_for_step(job, broken, max([step, *(record["step"] + 1 for record in records(broken))]))
        time.sleep(draw.uniform(0, 0.2))
        job.send_signal(sign)
        assert job.wait() == (143 if sign == signal.SIGTERM else -sign)
    saved = records(broken)[-1]["step"]
    assert (broken / f"checkpoints/{saved}").is_dir()
    with (broken / "metrics.jsonl").open("ab") as stream:
        stream.write(b"\0\0\n")  # As a crash of the host may leave it.
    last = f"train.steps={saved + 1}"
    assert train(broken, *tiny, last) == train(whole, *tiny, *ENDLESS, last) == 0
    assert outcome(broken)[0] == outcome(whole)[0]


@pytest.mark.parametrize(("step", "message"), [(14, "loss is not finite"), (17, "weights are not finite")])
def test_what_is_not_finite_is_never_saved(train, unbroken, tmp_path, monkeypatch, capsys, step, message):
    workdir = shutil.copytree(unbroken, tmp_path / "run")
    monkeypatch.setattr(trainer, "learning_rate", lambda _, at, __: np.nan if at == step else 0.01)
    assert train(workdir, "train.steps=30") == 2
    assert message in capsys.readouterr().err
    assert {path.name for path in (workdir / "checkpoints").iterdir()} == {"6", "12"}


def test_a_run_that_is_out_of_memory_goes_on_in_smaller_batches(train, unbroken, tmp_path, capsys):
    workdir = shutil.copytree(unbroken, tmp_path / "run")
    with mock.patch.object(Checkpoints, "_restore", side_effect=ValueError("RESOURCE_EXHAUSTED: 9 GiB")):
        assert train(workdir) == 2
    assert "Halve 'train.batch_tokens'" in capsys.readouterr().err
    assert train(workdir, "train.batch_tokens=128") == 2
    assert train(workdir, "train.batch_tokens=128", "train.accumulation=4") == 0


def test_a_full_disk_is_an_error_and_spares_the_last_checkpoint(tmp_path):
    state = {"weights": jax.device_put(np.random.default_rng(0).random(1 << 21, np.float32))}
    with Checkpoints(tmp_path, 0) as checkpoints:
        checkpoints.save(state, Position(10))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 22, limits[1]))
    try:
        with pytest.raises(LevtError, match="Cannot save"), Checkpoints(tmp_path, 0) as checkpoints:
            checkpoints.save(state, Position(20))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    with Checkpoints(tmp_path, 0) as checkpoints:
        assert checkpoints.restore(state, pytest.fail)[1] == Position(10)


def test_a_run_can_be_watched(unbroken):
    (path,) = unbroken.glob("tensorboard/events.out.tfevents.*")
    content, scalars = path.read_bytes(), {}
    while content:
        (length,) = struct.unpack_from("<Q", content)
        event, content = Event.FromString(content[12 : 12 + length]), content[16 + length :]
        scalars = {"step": event.step, **{value.tag: value.simple_value for value in event.summary.value}}
    last = records(unbroken)[-1]
    assert scalars == pytest.approx(last)
    assert 0 < last["padding_share"] < 0.5
    assert 2 < last["flops"] / last["tokens"] / last["parameters"] < 60
    assert list(unbroken.glob("tensorboard/plugins/profile/*/*.xplane.pb"))
    assert (unbroken / "curve.svg").is_file()


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("mesh.devices=64", "JAX_NUM_CPU_DEVICES=64"),
        ("--process 0 2", "Give --coordinator"),
        ("--coordinator localhost:1", "with --process"),
        ("--coordinator localhost --process 0 2", "must be HOST:PORT"),
        ("--coordinator localhost:1 --process 2 2", "from 0 to COUNT - 1"),
        ("--coordinator auto", "Cannot join the job (no cluster)"),
    ],
)
def test_a_mistake_is_named_and_only_auto_looks_for_a_cluster(train, tmp_path, capsys, more, message):
    with mock.patch.object(jax.distributed, "initialize", side_effect=ValueError("no cluster")) as join:
        assert train(tmp_path, *more.split()) == 2
    assert message in capsys.readouterr().err
    assert join.mock_calls == [mock.call()] * ("auto" in more)


LOWERING = """
import jax

from levt_jax.config import Config, MeshConfig, TrainConfig
from levt_jax.data.batching import TrainingBatch
from levt_jax.mesh import by_rows, make_mesh
from levt_jax.training.step import Stepper
from tests import toy

mesh, config = make_mesh(), Config(train=TrainConfig(remat=True), mesh=MeshConfig(shard_weights=True))
stepper = Stepper(toy.random_bundle(0, draft=True).model, config, mesh)
tokens = jax.ShapeDtypeStruct((8, 24), "int32", sharding=by_rows(mesh))
for traced in (stepper.trace_gradients(TrainingBatch(tokens, tokens)), stepper.trace_update()):
    text = traced.lower(lowering_platforms=("tpu", "cuda")).as_text()
    assert "mhlo.num_partitions = 4" in text and '[{"data"}, {}]' in text and "callback" not in text
assert "tf.aliasing_output" in text or "jax.buffer_donor" in text
"""


def test_the_sharded_step_lowers_for_tpu_and_cuda():
    environment = os.environ | {"JAX_NUM_CPU_DEVICES": "4"}
    subprocess.run([sys.executable, "-c", LOWERING], env=environment, cwd=RECIPE.parents[1], check=True)
