"""Stops `levt translate` at random times, runs it again, and compares all it wrote with an unbroken run's.

python -m benchmarks.translation_kills FILE [flags of levt translate]
"""

import argparse
import contextlib
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

SIGNALS = (signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT)


def start(folder: Path, source: Path, flags: Sequence[str]) -> subprocess.Popen:
    folder.mkdir(exist_ok=True)
    outputs = ["--output", str(folder / f"out{source.suffix}"), "--report", str(folder / "page.html")]
    with (folder / "messages").open("wb") as messages:
        command = [sys.executable, "-m", "levt_jax", "translate", str(source), *outputs, *flags]
        return subprocess.Popen(command, stderr=messages)


def outcome(folder: Path, job: subprocess.Popen) -> tuple[int, dict[str, list[bytes]]]:
    """The exit status, and every file in the folder. Only the line that says so may show a resumption."""
    return job.wait(), {
        path.name: [line for line in path.read_bytes().split(b"\n") if not line.startswith(b"Going on after")]
        for path in folder.iterdir()
    }


def kept(folder: Path) -> int:
    """The translations in the journal."""
    for path in folder.glob(".*.levt-journal"):
        with contextlib.suppress(FileNotFoundError):
            return max(0, path.read_bytes().count(b"\n") - 1)
    return 0


def stop(job: subprocess.Popen, folder: Path, seconds: float) -> str:
    """Signals the job at a random moment. A short run is mostly start-up, so some wait for its progress."""
    before, delay = kept(folder), random.uniform(0, seconds)
    if random.random() < 1 / 3:
        while job.poll() is None and kept(folder) <= before:
            time.sleep(0.1)
        delay /= 50
    with contextlib.suppress(subprocess.TimeoutExpired):
        job.wait(delay)
    job.send_signal(sent := random.choice(SIGNALS))
    job.wait()
    return sent.name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", type=Path, metavar="FILE")
    parser.add_argument("--kills", type=int, default=20)
    args, flags = parser.parse_known_args()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job would pass on "ignore".
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("compiling", "unbroken"):
            began = time.monotonic()
            expected = outcome(folder := Path(scratch, name), start(folder, args.source, flags))
            if expected[0] > 1:
                raise SystemExit((folder / "messages").read_text())
        seconds, kills, rounds, differing = time.monotonic() - began, 0, 0, 0
        print(f"An unbroken run takes {seconds:.1f} s.")
        while kills < args.kills:
            # The same command is stopped again and again, until one run reaches the end.
            folder, rounds = Path(scratch, str(rounds)), rounds + 1
            output = folder / f"out{args.source.suffix}"
            while True:
                began, job = time.monotonic(), start(folder, args.source, flags)
                sent = stop(job, folder, seconds) if kills < args.kills else None
                if job.wait() in (0, 1, 2) or output.exists():
                    seconds = min(seconds, time.monotonic() - began)  # So that fewer signals come too late.
                    break
                kills += 1
                print(f"{sent} leaves {kept(folder)} translations in the journal.")
            status, files = outcome(folder, job)
            if status not in (0, 1, 2):  # The signal came after the work, and may have cut the summary.
                status, files["messages"] = expected[0], expected[1]["messages"]
            same = (status, files) == expected
            differing += not same
            print("Finished:", "the same." if same else "DIFFERENT.")
    raise SystemExit(differing and f"{differing} of {rounds} finished runs differ.")


if __name__ == "__main__":
    main()
