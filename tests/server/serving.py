"""Servers with the fake model on loopback, in a thread or as a process."""

import contextlib
import os
import re
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import httpx

from levt_jax.server.app import create_server
from levt_jax.server.database import open_database
from levt_jax.server.service import Service
from tests.server.fake_model import FakeTranslator

KEY = "s3cret-key"


class Client(httpx.Client):
    def __init__(self, url, key=None):
        headers = {"Authorization": f"DeepL-Auth-Key {key}"} if key else {}
        super().__init__(base_url=url, headers=headers, trust_env=False, verify=False, timeout=30)
        self.url = url

    def translate(self, *texts, **parameters):
        return self.post("/v2/translate", json={"text": texts, "target_lang": "DE", **parameters})

    def translated(self, text, **parameters):
        return self.translate(text, **parameters).raise_for_status().json()["translations"][0]["text"]

    def add_glossary(self, entries="dog\tKöter", **fields):
        body = {"name": "Pets", "source_lang": "en", "target_lang": "de", "entries": entries, **fields}
        return self.post("/v2/glossaries", json=body)

    def upload(self, name, content, **fields):
        return self.post(
            "/v2/document", files={"file": (name, content)}, data={"target_lang": "DE", **fields}
        )

    def about(self, handle, suffix="", method="POST"):
        body = {"document_key": handle["document_key"]}
        return self.request(method, f"/v2/document/{handle['document_id']}{suffix}", json=body)

    def finished(self, handle):
        until(lambda: self.about(handle).json()["status"] in ("done", "error"))
        return self.about(handle).json()


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextlib.contextmanager
def serving(folder, key=None):
    """A client that has the key, with the `service`, its `models` and the first `model` as attributes."""
    models = {
        "en-de": FakeTranslator(),
        "en-de-small": FakeTranslator(),
        "en-fr": FakeTranslator(target="fr", formality=False),
    }
    with open_database(folder) as database, socket.socket(proto=socket.IPPROTO_TCP) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.listen()
        server = create_server(service := Service(models, database, key))
        thread = threading.Thread(target=server.run, kwargs={"sockets": [listener]})
        thread.start()
        try:
            with Client(f"http://127.0.0.1:{listener.getsockname()[1]}", key) as client:
                client.service, client.folder = service, folder
                client.models, client.model = models, models["en-de"]
                yield client
        finally:
            for model in models.values():
                model.gate.set()
            server.should_exit = True
            thread.join()


@contextlib.contextmanager
def server_process(folder):
    """`levt serve` itself. The client has the `process` as an attribute, and its log is `folder/log`."""
    command = [sys.executable, "-m", "tests.server.fake_model", "--port", "0", "--data", str(folder / "data")]
    with (folder / "log").open("wb") as log:
        environment = {**os.environ, "LEVT_API_KEY": KEY}
        process = subprocess.Popen(command, stderr=log, env=environment, cwd=Path(__file__).parents[2])

    def address():
        assert process.poll() is None, (folder / "log").read_text()
        return re.search(r"Serving on (\S+)\n", (folder / "log").read_text())

    try:
        until(address)
        with Client(address()[1], KEY) as client:
            client.process = process
            yield client
    finally:
        process.kill()
        process.wait()
