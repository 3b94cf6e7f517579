"""Prints the speed table of docs/benchmarks.md for this machine.

    python -m benchmarks.speed DATA REFERENCE [--release COMMIT] [--peer PYTHON] [--only PART ...]

Run it on an idle machine. Each part runs in a process of its own, held to one core where the system allows,
and on whichever device JAX finds. It needs the extras `benchmarks`, `fairseq` and `dev`.

DATA holds wmt_ende/newstest2017.{en,de}, terms_dinu2019/iate.414.*, localisation/django_admin.de.po,
tatoeba_ende/train.en.gz and multi30k/train.*. REFERENCE is that of the parity tests. For --peer:

    micromamba create -p fairseq -c conda-forge python=3.8 pytorch-cpu 'numpy<1.24' pip
    fairseq/bin/pip install pip==24.0
    fairseq/bin/pip install cython cffi regex sacrebleu tqdm bitarray hydra-core==1.0.7 omegaconf==2.0.6
    fairseq/bin/pip install --no-deps fairseq==0.12.1
"""

import argparse
import json
import os
import platform
import re
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from benchmarks.speed import command
from benchmarks.speed.timing import Row, run
from levt_jax.machine import instruction_sets

PARTS = ("t5", "levenshtein", "start-up", "files", "training")

_VECTOR_FLAGS = {"avx2", "avx512f", "avx512_vnni", "avx_vnni", "avx512_bf16", "amx_int8", "asimddp", "i8mm"}
"""The instructions on which the gain of int8 and of bfloat16 depends."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the corpora")
    parser.add_argument("reference", type=Path, help="holds model/ and golden/")
    parser.add_argument("--release", default="3ac373a", help="the commit to compare start-up with")
    parser.add_argument("--peer", help="a Python that has fairseq 0.12.1")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    args = parser.parse_args()

    print(machine(), "\n\n| Measure | Result | Behind it |\n|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        model, golden = Path(scratch, "model"), args.reference / "golden"
        checkpoint = args.reference / "model/checkpoint.pt"
        run([sys.executable, "-m", "levt_jax", "import", "fairseq", checkpoint, model])
        parts = {
            "t5": lambda: on_one_core("t5", args.data),
            "levenshtein": lambda: on_one_core("decoding", model, golden),
            "start-up": lambda: command.start_up(
                args.data / "localisation/django_admin.de.po", args.release, Path(scratch)
            ),
            "files": lambda: command.large_files(args.data / "tatoeba_ende/train.en.gz", Path(scratch)),
            "training": lambda: on_one_core("training", args.data / "multi30k/train"),
        }
        for name in args.only:
            show(parts[name]())
        if args.peer:
            script = Path(__file__).with_name("fairseq_peer.py")
            show(json.loads(run([args.peer, script, args.reference], cores=1).output.splitlines()[-1]))


def on_one_core(module: str, *arguments: object) -> list[Row]:
    return json.loads(run([sys.executable, "-m", f"benchmarks.speed.{module}", *arguments], cores=1).output)


def show(rows: list[Row]) -> None:
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)


def machine() -> str:
    path = Path("/proc/cpuinfo")
    info = dict(re.findall(r"^(.+?)\s*: (.*)$", path.read_text(), re.MULTILINE)) if path.exists() else {}
    vectors = sorted(instruction_sets() & _VECTOR_FLAGS)
    processor = (
        f"{info.get('model name', platform.processor())} with {', '.join(vectors) or 'unknown vectors'}"
    )
    device = run([sys.executable, "-c", "import jax; print(jax.devices()[0].device_kind)"]).output.strip()
    return (
        f"{processor}, {os.cpu_count()} cores, {platform.system()}; device: {device}; "
        f"Python {platform.python_version()}, jax {version('jax')}"
    )


main()
