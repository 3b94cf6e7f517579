"""Measures `levt serve` on loopback with a real model. FILE has English sentences, one a line.

python -m benchmarks.server FILE [--rows first idle throughput document overload kills] [--model M]
"""

import argparse
import collections
import contextlib
import http.client
import itertools
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.sax.saxutils import escape

import httpx

from levt_jax.server.limits import MAX_REQUESTS
from levt_jax.storage.manifest import DEFAULT_MODEL

LEVT = [sys.executable, "-m", "levt_jax"]
GLOSSARY = {"name": "Benchmark", "source_lang": "en", "target_lang": "de"}
ENTRIES = "file\tDatei\nman\tHerr\nyear\tJahr\nmanual\tAnleitung"
CLIENTS = 16
TIMED_SENTENCES = 200


class Server:
    """A `levt serve` process. `api` is for setting up, and `translator` for what is timed."""

    def __init__(self, process: subprocess.Popen, port: int) -> None:
        self.process, self.port = process, port
        self.api = httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=600)

    def post(self, path: str, **request: object) -> dict:
        return self.api.post(path, **request).raise_for_status().json()

    def translator(self) -> Callable[[str], str | int]:
        """From a line to its translation, or else the status. It costs far less CPU than httpx."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port)

        def translate(line: str) -> str | int:
            body = json.dumps({"text": [line], "target_lang": "DE"}).encode()
            connection.request("POST", "/v2/translate", body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            answer = json.load(response)
            return answer["translations"][0]["text"] if response.status == 200 else response.status

        return translate

    def upload(self, lines: Sequence[str]) -> dict:
        return self.post(
            "/v2/document", files={"file": ("a.txt", "\n".join(lines))}, data={"target_lang": "DE"}
        )

    def is_finished(self, handle: dict) -> bool:
        return self._about(handle, "").json()["status"] in ("done", "error")

    def download(self, handle: dict) -> bytes:
        while not self.is_finished(handle):
            time.sleep(0.1)
        return self._about(handle, "/result").content

    def megabytes(self) -> int:
        resident = re.search(
            r"^process_resident_memory_bytes (\S+)", self.api.get("/metrics").text, re.MULTILINE
        )
        return round(float(resident[1]) / 1e6)

    def _about(self, handle: dict, suffix: str) -> httpx.Response:
        path = f"/v2/document/{handle['document_id']}{suffix}"
        return self.api.post(path, json={"document_key": handle["document_key"]}).raise_for_status()


@contextlib.contextmanager
def serving(args: argparse.Namespace) -> Iterator[Server]:
    """It is killed at the end of the block. Every server of a run has the same data."""
    log, started = args.folder / "log", time.perf_counter()
    command = [*LEVT, "serve", "--port", "0", "--model", args.model, "--data", str(args.folder / "data")]
    with log.open("wb") as stream:
        process = subprocess.Popen(command, stderr=stream, env={**os.environ, "LEVT_API_KEY": ""})
    try:
        while not (address := re.search(r"Serving on \S+:(\d+)\n", log.read_text())):
            if process.poll() is not None:
                sys.exit(log.read_text())
            time.sleep(0.05)
        server = Server(process, int(address[1]))
        server.api.get("/health").raise_for_status()
        args.start_seconds = time.perf_counter() - started
        yield server
    finally:
        process.kill()
        process.wait()


def seconds(action: Callable[..., object], *arguments: object, **keywords: object) -> float:
    start = time.perf_counter()
    action(*arguments, **keywords)
    return time.perf_counter() - start


def percentile_95(times: Sequence[float]) -> float:
    return sorted(times)[int(0.95 * len(times))]


def first(lines: list[str], args: argparse.Namespace) -> str:
    """What Weblate sends: 20 strings with tags and a glossary, as the first request after a start."""
    texts = [
        f'{escape(line)} See the manual for <x id="{number}"></x>.' for number, line in enumerate(lines[:20])
    ]
    with serving(args) as server:
        glossary = server.post("/v2/glossaries", json={**GLOSSARY, "entries": ENTRIES})["glossary_id"]
        body = {"text": texts, "target_lang": "DE", "tag_handling": "xml", "glossary_id": glossary}
        times = [seconds(server.post, "/v2/translate", json=body) for _ in range(2)]
    return (
        f"{times[0]:.2f} s, and {times[1]:.2f} s when repeated, after a start of {args.start_seconds:.0f} s"
    )


def idle(lines: list[str], args: argparse.Namespace) -> str:
    """One sentence at a time, through the server and through `Translator.translate` in turn."""
    from levt_jax import Translator
    from levt_jax.machine import reuse_freed_memory

    reuse_freed_memory()
    translator, lines = Translator.load(args.model), lines[:TIMED_SENTENCES]
    for line in lines:
        translator.translate([line])
    with serving(args) as server:
        translate = server.translator()
        for line in lines:
            translate(line)
        times = [(seconds(translate, line), seconds(translator.translate, [line])) for line in lines]
    served, direct = map(statistics.median, zip(*times, strict=True))
    return (
        f"median {1000 * served:.1f} ms served and {1000 * direct:.1f} ms direct: {served / direct:.2f} times"
    )


def throughput(lines: list[str], args: argparse.Namespace) -> str:
    """Sixteen clients with a sentence a request, against `levt translate` with and without its start."""

    def command(some: Sequence[str]) -> float:
        (source := args.folder / "lines.txt").write_text("\n".join(some), "utf-8")
        arguments = [*LEVT, "translate", str(source), "--model", args.model]
        return min(seconds(subprocess.run, arguments, capture_output=True) for _ in range(2))

    whole, start = command(lines), command(lines[:1])
    with serving(args) as server, ThreadPoolExecutor(CLIENTS) as pool:
        shares = [lines[client::CLIENTS] for client in range(CLIENTS)]
        served = seconds(lambda: list(pool.map(lambda share: list(map(server.translator(), share)), shares)))
    return (
        f"{len(lines) / served:.1f} lines/s served, and {len(lines) / whole:.1f} by the command: "
        f"{whole / served:.2f} of it, or {(whole - start) / served:.2f} without the command's start"
    )


def document(lines: list[str], args: argparse.Namespace) -> str:
    """Single sentences on an idle server, and again while a document of all the lines is translated."""
    sentences, busy = lines[:TIMED_SENTENCES], []
    with serving(args) as server:
        translate = server.translator()
        alone = statistics.median(seconds(translate, line) for line in sentences)
        started, handle = time.perf_counter(), server.upload(lines)
        for line in itertools.cycle(sentences):
            busy.append(seconds(translate, line))
            time.sleep(0.1)
            if server.is_finished(handle):
                break
    slow = percentile_95(busy)
    return (
        f"95th percentile {1000 * slow:.0f} ms of {len(busy)}, and an idle median of {1000 * alone:.0f} ms: "
        f"{slow / alone:.1f} times; {len(lines)} lines took {time.perf_counter() - started:.0f} s"
    )


def overload(lines: list[str], args: argparse.Namespace) -> str:
    """Requests arrive at five times the rate that a full queue is served at. Each answer is checked."""
    lines = lines[:TIMED_SENTENCES]
    with serving(args) as server, ThreadPoolExecutor(4 * MAX_REQUESTS) as pool:
        expected = dict(zip(lines, map(server.translator(), lines), strict=True))

        def outcome(line: str) -> str:
            answer = server.translator()(line)
            return str(answer) if isinstance(answer, int) else "200" if answer == expected[line] else "wrong"

        with ThreadPoolExecutor(MAX_REQUESTS) as full:
            capacity = 3 * len(lines) / seconds(lambda: list(full.map(outcome, 3 * lines)))
        answers, memory, started = [], [], time.perf_counter()
        total = int(5 * capacity * args.seconds)
        for number, line in zip(range(total), itertools.cycle(lines)):
            time.sleep(max(0, started + number / (5 * capacity) - time.perf_counter()))
            answers.append(pool.submit(outcome, line))
            if number % max(1, total // 8) == 0:
                memory.append(server.megabytes())
        counts = collections.Counter(answer.result() for answer in answers)
        rate = total / (time.perf_counter() - started)
        memory.append(server.megabytes())
    return f"capacity {capacity:.0f}/s, offered {rate:.0f}/s: {dict(counts)}; MB in turn: {memory}"


def kills(lines: list[str], args: argparse.Namespace) -> str:
    """SIGKILL at random times while glossaries are written and documents translated."""
    chance, lines = random.Random(0), lines[:64]
    glossaries: dict[str, str] = {}
    handles = []

    def write(server: Server) -> None:
        with contextlib.suppress(httpx.TransportError):
            for _ in range(40):
                entries = "\n".join(f"term {number}\tWort {chance.random()}" for number in range(2000))
                created = server.post("/v2/glossaries", json={**GLOSSARY, "entries": entries})
                glossaries[created["glossary_id"]] = entries

    for _ in range(args.kills):
        with ThreadPoolExecutor() as pool, serving(args) as server:
            handles.append(server.upload(lines))
            writer = pool.submit(write, server)
            time.sleep(chance.uniform(0.05, 1))
        writer.result()
    with serving(args) as server:
        kept = sum(
            server.api.get(f"/v2/glossaries/{one}/entries").text == glossaries[one] for one in glossaries
        )
        unbroken = server.download(server.upload(lines))
        same = sum(server.download(handle) == unbroken for handle in handles)
    return f"{kept} of {len(glossaries)} glossaries kept; {same} of {len(handles)} documents as if unbroken"


def main() -> None:
    rows = {row.__name__: row for row in (first, idle, throughput, document, overload, kills)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--rows", nargs="+", choices=rows, default=list(rows))
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--lines", type=int, default=5000, help="for `throughput` and `document`")
    parser.add_argument("--seconds", type=float, default=120, help="for `overload`")
    parser.add_argument("--kills", type=int, default=20)
    args = parser.parse_args()
    distinct = dict.fromkeys(filter(None, map(str.strip, args.file.read_text("utf-8").splitlines())))
    for name in args.rows:
        with tempfile.TemporaryDirectory() as folder:
            args.folder = Path(folder)
            print(f"{name}: {rows[name](list(distinct)[: args.lines], args)}", flush=True)


if __name__ == "__main__":
    main()
