"""Runs, corpora and models in a bucket of gcp-storage-emulator, on loopback.

Google's clients read their settings once, so they run only in processes that are started with `ENVIRONMENT`.
"""

import json
import os
import socket
import subprocess
import sys
import time
import urllib.parse
import urllib.request
from pathlib import Path

import pytest
from gcp_storage_emulator import server
from gcp_storage_emulator.handlers import objects

from benchmarks.kills import RECIPE, outcome
from levt_jax.cli import main
from tests import toy
from tests.system.test_jobs import SETTINGS

ROOT = Path(__file__).parents[2]
RUN = "gs://bucket/runs/a"
ENVIRONMENT = {
    **dict.fromkeys(("STORAGE_EMULATOR_HOST", "TENSORSTORE_GCS_HTTP_URL"), "http://{host}"),
    **dict.fromkeys(("GCE_METADATA_HOST", "GCE_METADATA_ROOT", "GCE_METADATA_IP"), "{host}"),
    **dict.fromkeys(("FSSPEC_GCS_TOKEN", "FSSPEC_GS_TOKEN", "GOOGLE_AUTH_TOKEN_FOR_TESTING"), "anon"),
    "NO_GCE_CHECK": "true",
    "GCSFS_NO_TELEMETRY": "1",
    "TENSORSTORE_GCS_BACKEND": "gcs",
    "TENSORSTORE_GCS_HTTP_VERSION": "1.1",
    # gcsfs and Orbax ask for a bucket's kind over gRPC, which has no setting for an emulator. The first
    # can be told not to. The second gives up before it connects if the file of credentials is missing.
    "GCSFS_EXPERIMENTAL_ZB_HNS_SUPPORT": "false",
    "GOOGLE_APPLICATION_CREDENTIALS": "{folder}/absent.json",
    "XDG_CACHE_HOME": "{folder}",
    "TMPDIR": "{folder}",
    **dict.fromkeys(("no_proxy", "NO_PROXY"), "127.0.0.1"),
}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


class Emulator:
    def __init__(self, host, folder):
        self._host, self._folder, self.jobs = host, folder, []
        self._open = urllib.request.build_opener(urllib.request.ProxyHandler({})).open

    def levt(self, *arguments, **options):
        return self.python("-m", "levt_jax", *arguments, **options)

    def python(self, *arguments, **options):
        own = {
            name: value.format(host=self._host, folder=self._folder) for name, value in ENVIRONMENT.items()
        }
        environment = os.environ | own | {"PYTHONPATH": str(ROOT)}
        command = [sys.executable, *map(str, arguments)]
        self.jobs.append(subprocess.Popen(command, env=environment, cwd=self._folder, **options))
        return self.jobs[-1]

    def names(self):
        listed = json.load(self._open(f"http://{self._host}/storage/v1/b/bucket/o"))
        return {item["name"] for item in listed.get("items", ())}

    def read(self, name):
        return self._open(f"http://{self._host}/bucket/{name}").read()

    def write(self, name, content):
        query = urllib.parse.urlencode({"uploadType": "media", "name": name})
        self._open(f"http://{self._host}/upload/storage/v1/b/bucket/o?{query}", content).close()


@pytest.fixture
def emulator(tmp_path_factory, monkeypatch):
    real = objects.download

    def download(request, response, storage, *more):
        """Cloud Storage sends this header and TensorStore needs it, but the emulator leaves it out."""
        real(request, response, storage, *more)
        if response.status < 300:
            stored = storage.get_file_obj(request.params["bucket_name"], request.params["object_id"])
            response["x-goog-generation"] = stored["generation"]

    monkeypatch.setattr(objects, "download", download)
    port = free_port()
    emulator = Emulator(f"127.0.0.1:{port}", tmp_path_factory.mktemp("host"))
    with server.create_server("127.0.0.1", port, in_memory=True, default_bucket="bucket"):
        yield emulator
        for job in emulator.jobs:
            job.kill()
            job.wait()


def test_case_94_a_run_in_a_bucket_that_is_killed_ends_as_an_unbroken_one(emulator, tmp_path, capfd):
    prefix = toy.write_corpus(tmp_path / "text", 200)
    for language in ("en", "de"):
        emulator.write(f"corpora/text.{language}", prefix.with_suffix(f".{language}").read_bytes())
    command = ["train", RECIPE, "--workdir", RUN, *SETTINGS, "data.train=gs://bucket/corpora/text"]

    def saved():
        marks = (name.split("/") for name in emulator.names() if name.startswith("runs/a/checkpoints/"))
        return max((int(parts[3]) for parts in marks if parts[4:] == ["commit_success.txt"]), default=0)

    job = emulator.levt(*command, "train.steps=1e6")  # The schedule does not depend on the end.
    while saved() < 12:
        assert job.poll() is None
        time.sleep(0.1)
    job.kill()
    job.wait()
    last = (step := saved()) + 8
    assert emulator.levt(*command, f"train.steps={last}").wait() == 0
    assert f"Resuming from step {step}." in capfd.readouterr().err

    whole = tmp_path / "whole"
    local = ["train", str(RECIPE), "--workdir", str(whole), *SETTINGS, f"data.train={prefix}"]
    assert main([*local, f"train.steps={last}"]) == 0
    records = map(json.loads, emulator.read("runs/a/metrics.jsonl").splitlines())
    weights = emulator.read("runs/a/model/weights.safetensors")
    assert [record["loss"] for record in records] == outcome(whole)[1]
    assert weights == outcome(whole)[0]

    # Two processes with no folder in common go on from there.
    flags = [
        f"train.steps={last + 2}",
        "mesh.shard_weights=true",
        "--coordinator",
        f"127.0.0.1:{free_port()}",
    ]
    jobs = [emulator.levt(*command, *flags, "--process", index, 2) for index in range(2)]
    assert [job.wait() for job in jobs] == [0, 0]
    assert emulator.read(f"runs/a/model-before-{last + 2}/weights.safetensors") == weights
    assert emulator.read("runs/a/model/weights.safetensors") != weights
    assert {"runs/a/curve.svg", "runs/a/config.yaml", "runs/a/corpus/corpus.json"} <= emulator.names()
    assert len({name.split("/")[3] for name in emulator.names() if "/checkpoints/" in name} - {""}) == 2


def test_a_model_is_read_from_a_bucket_and_nobodys_files_are_overwritten(emulator, capfd):
    for path in (ROOT / "tests/storage/release_3ac373a/levenshtein/model").iterdir():
        emulator.write(f"runs/a/model/{path.name}", path.read_bytes())
    emulator.write("text.jsonl", b'{"en": "the cow", "de": "la vaca"}')
    job = emulator.levt("translate", "--model", RUN, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert job.communicate(b"the table hides the cloud.\n")[0] == b"la mesa tapa la nube.\n"

    before = emulator.names()
    for workdir, corpus, message in (
        (RUN, "gs://bucket/text.jsonl", f"{RUN}/model belongs to no run"),
        (RUN, "gs://bucket/tex", "nothing to read at gs://bucket/tex"),
        ("gs://absent/run", "gs://bucket/text.jsonl", "gs://absent/run"),
    ):
        assert emulator.levt("train", "tiny", "--workdir", workdir, f"data.train={corpus}").wait() == 2
        assert message in capfd.readouterr().err
    assert emulator.names() == before


ROUND_TRIP = """
from pathlib import Path
from levt_jax.object_storage import cached_copy, upload

for content in (b"", b"ends in CR\\r", b"\\r\\n" * 200_000, bytes(range(256)) * 70_000):
    Path("file").write_bytes(content)
    upload(Path("file"), "gs://bucket/a b/file")
    assert cached_copy("gs://bucket/a b/file", lambda rest: not rest).read_bytes() == content
(copy,) = Path("levt-jax/objects").rglob("file")
assert not copy.stat().st_mode & 0o077
"""


def test_bytes_come_back_exact_and_a_changed_object_replaces_its_copy(emulator):
    assert emulator.python("-c", ROUND_TRIP).wait() == 0


def test_an_address_never_becomes_a_local_folder(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    corpus = f"data.train={toy.write_corpus(tmp_path / 'text', 5)}"
    for arguments in (
        ["train", "tiny", "--workdir", "s3://bucket/run", corpus],
        ["sweep", "tiny", "--workdir", RUN, corpus, "--grid", "seed=1,2"],
        ["import", "hf", "absent", RUN],
    ):
        assert main(arguments) == 2
        assert "is not a local path" in capsys.readouterr().err
    assert {path.name for path in tmp_path.iterdir()} == {"text.en", "text.de"}
