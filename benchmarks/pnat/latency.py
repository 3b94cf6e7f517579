"""The processor time of one sentence a call, in a process of its own, with this code or a release's."""

import json
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

import safetensors.numpy

from benchmarks.speed.command import ROOT
from benchmarks.speed.timing import run

RELEASE = "3ac373a"

_TIMING = """
import json, statistics, sys, time
from levt_jax import Translator

folder, lines, options = json.loads(sys.argv[1])
translator, times = Translator.load(folder), []
for _ in range(4):
    started = time.process_time()
    for line in lines:
        translator.translate([line], **options)
    times.append(time.process_time() - started)
print(statistics.median(times[1:]) / len(lines))
"""


def seconds(model: Path, lines: Sequence[str], code: Path = ROOT, **options: object) -> float:
    """Under `taskset -c 0` that is the wait, whatever else the machine does. The first pass compiles."""
    arguments = json.dumps([str(model.resolve()), lines, options])
    environment = {**os.environ, "PYTHONPATH": str(code)}
    return float(run([sys.executable, "-c", _TIMING, arguments], cwd=code, env=environment).output)


def in_first_format(model: Path, folder: Path) -> Path:
    """A copy of an autoregressive model that `RELEASE` opens: without later keys, or a checksum."""
    weights = shutil.copytree(model, folder) / "weights.safetensors"
    arrays = safetensors.numpy.load_file(weights)
    safetensors.numpy.save_file({name: own for name, own in arrays.items() if name != "/checksum"}, weights)
    manifest, old = (
        json.loads((own / "config.json").read_text())
        for own in (model, ROOT / "tests/storage" / f"release_{RELEASE}" / "pnat/model")
    )
    for part in ("model", "search"):
        manifest[part] = {key: manifest[part].get(key, value) for key, value in old[part].items()}
    manifest = {key: manifest[key] for key in old} | {"format_version": old["format_version"]}
    (folder / "config.json").write_text(json.dumps(manifest))
    return folder
