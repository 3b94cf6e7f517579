"""`levt serve` as a process: its start, its log, its files, and being stopped or killed."""

import contextlib
import itertools
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from levt_jax.cli import main
from levt_jax.errors import LevtError
from levt_jax.server.database import open_database
from tests.server.serving import KEY, Client, server_process, until


def test_sigterm_finishes_requests_and_the_log_holds_no_text_or_key(tmp_path):
    with server_process(tmp_path) as api, Client(api.url) as old_client, ThreadPoolExecutor() as pool:
        query = {"auth_key": KEY, "text": "merger", "target_lang": "de"}
        assert old_client.post("/v2/translate", params=query).is_success
        assert api.translate("merger crash").status_code == 500
        assert api.get(f"/merger/{KEY}").status_code == 404
        assert api.finished(api.upload("merger.txt", "merger crash").json())["status"] == "error"
        answer = pool.submit(api.translated, "slow " * 300)
        until(lambda: answer.done() or "levt_requests_in_flight 1.0" in api.get("/metrics").text)
        api.process.terminate()
        assert answer.result() == "SLOW " * 300
        assert api.process.wait(30) == 0
    log = (tmp_path / "log").read_text()
    assert ("POST /v2/translate 200" in log, log.count("ERROR ValueError")) == (True, 2)
    assert "merger" not in log.lower()
    assert KEY not in log
    assert [
        path.name for path in [tmp_path / "data", *tmp_path.glob("data/*")] if path.stat().st_mode & 0o77
    ] == []


def test_what_was_acknowledged_survives_kills(tmp_path):
    glossaries, documents, text = {}, [], "\n".join(f"A slow line {number}" for number in range(40))

    def write_until_killed(api):
        with contextlib.suppress(httpx.TransportError):
            for number in itertools.count(len(glossaries)):
                entries = f"dog\tHund {number}"
                glossaries[api.add_glossary(entries).json()["glossary_id"]] = entries

    for _ in range(2):
        with server_process(tmp_path) as api, ThreadPoolExecutor() as pool:
            wanted, writer = len(glossaries) + 3, pool.submit(write_until_killed, api)
            until(lambda: len(glossaries) >= wanted)  # noqa: B023
            documents.append(api.upload("a.txt", text).json())
            api.process.kill()
            writer.result()
    with server_process(tmp_path) as api:
        assert {one: api.get(f"/v2/glossaries/{one}/entries").text for one in glossaries} == glossaries
        for handle in documents:
            api.finished(handle)
            assert api.about(handle, "/result").text == text.upper()


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "mt.example"])
def test_another_address_needs_a_key(host, monkeypatch, capsys):
    monkeypatch.setenv("LEVT_API_KEY", " ")
    monkeypatch.setattr("levt_jax.cli.serve._bound", None)
    assert main(["serve", "--host", host]) == 2
    assert "Set LEVT_API_KEY" in capsys.readouterr().err


def test_a_port_in_use_is_reported_before_any_model_loads(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", "--port", str(taken.getsockname()[1])]) == 2
    assert "Choose another --host or --port" in capsys.readouterr().err


def test_data_is_refused_if_it_is_in_use_newer_or_damaged(tmp_path):
    def refusal():
        with pytest.raises(LevtError) as caught, open_database(tmp_path):
            pass
        return str(caught.value)

    with open_database(tmp_path):
        assert "Another `levt serve` is using" in refusal()
    with contextlib.closing(sqlite3.connect(tmp_path / "levt.sqlite3")) as connection:
        connection.execute("PRAGMA user_version = 2")
    assert "has schema version 2" in refusal()
    (tmp_path / "levt.sqlite3").write_bytes(b"damaged" * 100)
    assert "Restore it" in refusal()
