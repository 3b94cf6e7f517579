"""Runs schemathesis on the server's OpenAPI description, and fails on any 500.

python -m benchmarks.server_conformance [--examples N] [--seed N]

The server is `levt serve` on loopback with the tests' fake model. It needs the extras `dev` and `benchmarks`.
"""

import argparse
import collections
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.server.serving import KEY, server_process

CONFIG = """
[checks.not_a_server_error]
expected-statuses = ["2xx", "3xx", "4xx", "503"]  # DeepL's answer for a document that is not ready.
"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=25, help="generated requests for each operation")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, server_process(folder := Path(name)) as client:
        (folder / "schemathesis.toml").write_text(CONFIG)
        command = [Path(sys.executable).with_name("schemathesis"), "run", f"{client.url}/openapi.json"]
        command += ["--checks", "not_a_server_error", "--header", f"Authorization: Bearer {KEY}"]
        command += ["--max-examples", str(args.examples), "--seed", str(args.seed), "--max-redirects", "0"]
        run = subprocess.run(command, cwd=folder, env={**os.environ, "no_proxy": "*"})
        log = (folder / "log").read_text()
    statuses = collections.Counter(re.findall(r" (\d{3}) \d+ ms$", log, re.MULTILINE))
    print(
        "Answers by status:", ", ".join(f"{count:,} × {status}" for status, count in sorted(statuses.items()))
    )
    return 1 if statuses["500"] or not statuses["200"] else run.returncode


if __name__ == "__main__":
    sys.exit(main())
