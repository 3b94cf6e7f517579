"""Prints the table of docs/performance.md for this machine.

    python -m benchmarks.speed --reference DIR --corpus PREFIX --lines FILE [--peer PYTHON] [--only PART ...]

Run it on an idle machine. Each part runs in a process of its own, held to one core where the system allows,
and on whichever device JAX finds.
"""

import argparse
import json
import os
import platform
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from benchmarks.speed import command
from benchmarks.speed.timing import Row, run

PARTS = ("decoding", "paper-size", "training", "start-up", "files")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--reference", type=Path, required=True, help="holds model/ and golden/")
    parser.add_argument("--corpus", required=True, help="the prefix of Multi30k's training files")
    parser.add_argument("--lines", type=Path, required=True, help="100,000 distinct English lines or more")
    parser.add_argument("--peer", help="a Python that has fairseq 0.12.1")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    args = parser.parse_args()

    print(machine(), "\n\n| Measure | Result | Target |\n|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        model, golden = Path(scratch, "model"), args.reference / "golden"
        checkpoint = args.reference / "model/checkpoint.pt"
        run([sys.executable, "-m", "levt_jax", "import", "fairseq", checkpoint, model])
        parts = {
            "decoding": lambda: on_one_core("decoding", model, golden),
            "paper-size": lambda: on_one_core("paper_size", model, golden),
            "training": lambda: on_one_core("training", args.corpus),
            "start-up": command.start_up,
            "files": lambda: command.large_files(args.lines, Path(scratch)),
        }
        for name in args.only:
            show(parts[name]())
        if args.peer:
            script = Path(__file__).with_name("peer.py")
            show(json.loads(run([args.peer, script, args.reference], cores=1).output.splitlines()[-1]))


def on_one_core(module: str, *arguments: object) -> list[Row]:
    return json.loads(run([sys.executable, "-m", f"benchmarks.speed.{module}", *arguments], cores=1).output)


def show(rows: list[Row]) -> None:
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)


def machine() -> str:
    info = Path("/proc/cpuinfo")
    names = [line for line in info.read_text().splitlines() if "model name" in line] if info.exists() else []
    processor = names[0].partition(":")[2].strip() if names else platform.processor()
    device = run([sys.executable, "-c", "import jax; print(jax.devices()[0].device_kind)"]).output.strip()
    return (
        f"{processor}, {os.cpu_count()} cores, {platform.system()}; device: {device}; "
        f"Python {platform.python_version()}, jax {version('jax')}"
    )


main()
