"""Stands in for `levt train`. Its loss is a power law of compute, and some seeds make it misbehave."""

import json
import os
import signal
import sys
from pathlib import Path

settings = dict(argument.split("=", 1) for argument in sys.argv[2:])
folder, seed = Path(settings["--workdir"]), settings.get("seed")
folder.mkdir(parents=True, exist_ok=True)
with (folder.parent / "calls").open("a") as calls:
    print(folder.name, file=calls)
if seed == "13":
    sys.exit(2)
if seed == "15":
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    os.kill(os.getppid(), signal.SIGTERM)
    signal.sigwait([signal.SIGTERM])
    (folder / "saved").touch()
    sys.exit(0)

width, steps = int(settings.get("model.width", 64)), int(settings.get("train.steps", 10))
flops = 1e9 * width * steps
last = {
    "step": steps,
    "minutes": 1,
    "tokens": 9,
    "flops": flops,
    "parameters": width,
    "loss": 50 * flops**-0.1,
}
validated = {
    "step": steps,
    "valid_bleu": steps / 10 - 1,
    "valid_loss": 20 * flops**-0.05 + 0.1 * int(seed or 0),
}
records = [{**last, "step": 1, "loss": 99}, last, validated]
(folder / "metrics.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
