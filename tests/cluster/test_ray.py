"""A real Ray, started by the command. Starting one is slow, so a single run has to show everything."""

import ipaddress
import os
import sys
import time
from pathlib import Path

import psutil

from levt_jax.cli import main
from levt_jax.storage.bundle import save_bundle
from tests import toy

ROOT = Path(__file__).parents[2]
COMMAND = "translate corpus.en --model model --term cow=vaca --batch-size 1 --format jsonl"
WITH_SMALL_SHARDS = "from levt_jax.cli import exit_with, on_ray; on_ray.SHARD_LINES = 8; exit_with()"


def test_a_private_cluster_outlives_its_worker_and_gives_the_text_of_one_process(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_bundle(toy.random_bundle(0, scale=3.0, family="autoregressive"), tmp_path / "model")
    toy.write_corpus(tmp_path / "corpus", 120)
    status = main([*COMMAND.split(), "--output", "alone.jsonl"])

    command = [sys.executable, "-c", WITH_SMALL_SHARDS, *COMMAND.split(), "--ray"]
    environment = os.environ | {"PYTHONPATH": str(ROOT), "RAY_ADDRESS": "ignored"}
    with (
        Path("messages").open("wb") as messages,
        Path("ray.jsonl").open("wb") as output,
        psutil.Popen(command, env=environment, stdout=output, stderr=messages) as driver,
    ):
        try:
            journal = Path(".ray.jsonl.levt-journal")
            while not (journal.exists() and journal.stat().st_size):
                assert driver.poll() is None, Path("messages").read_text()
                time.sleep(0.01)
            driver.suspend()
            family = [one for one in driver.children(recursive=True) if one.status() != psutil.STATUS_ZOMBIE]
            lines = {one: " ".join(one.cmdline()) for one in family}
            (worker,) = (one for one, line in lines.items() if line.startswith("ray::MapWorker"))
            sockets = [one for process in (driver, *family) for one in process.net_connections()]
            assert journal.read_bytes().count(b"\n") < 10
            worker.kill()
            driver.resume()
            assert driver.wait(timeout=600) == status
        finally:
            if driver.poll() is None:
                driver.kill()

    assert Path("ray.jsonl").read_text() == Path("alone.jsonl").read_text()
    assert '"target": "vaca", "applied": true' in Path("ray.jsonl").read_text()
    assert "a worker was lost" in Path("messages").read_text()
    addresses = {end.ip.removeprefix("::ffff:") for one in sockets for end in (one.laddr, one.raddr) if end}
    assert addresses and all(ipaddress.ip_address(address).is_loopback for address in addresses)
    assert not any("dashboard.py" in line for line in lines.values())  # It asks clouds' metadata services.
    assert not psutil.wait_procs(family, timeout=60)[1]
