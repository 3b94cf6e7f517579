"""Where a job's compiled programs are stored. JAX decides once a process, so each case has its own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

JOB = """
import sys
from unittest import mock

import jax

from levt_jax.storage.compiled import use_compilation_cache
from levt_jax.training.hosts import set_up_compilation_cache

with mock.patch.object(jax, "process_count", return_value=int(sys.argv[1])):
    set_up_compilation_cache()
use_compilation_cache()  # As validation does, when it makes a Translator.
jax.jit(lambda x: x + 1)(1)
"""


@pytest.mark.parametrize(
    ("processes", "chosen", "used"), [(1, False, {"home"}), (2, False, set()), (2, True, {"shared"})]
)
def test_several_processes_store_programs_only_in_a_chosen_folder(tmp_path, processes, chosen, used):
    environment = os.environ | {
        "XDG_CACHE_HOME": str(tmp_path / "home"),
        "JAX_COMPILATION_CACHE_DIR": str(tmp_path / "shared"),
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
    }
    if not chosen:
        del environment["JAX_COMPILATION_CACHE_DIR"]
    command = [sys.executable, "-c", JOB, str(processes)]
    subprocess.run(command, env=environment, cwd=Path(__file__).parents[2], check=True)
    assert {path.relative_to(tmp_path).parts[0] for path in tmp_path.rglob("jit_*")} == used
