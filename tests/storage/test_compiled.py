"""Caches of compiled programs, when a disk is full or an entry has been cut short."""

import os
import subprocess
import sys

import pytest

JOB = """
import resource, sys, warnings
import jax, numpy
from levt_jax.storage.compiled import stored_program, use_compilation_cache

use_compilation_cache()
jax.monitoring.register_event_listener(lambda event, **_: event.endswith("cache_hits") and print("hit"))
if "full" in sys.argv:
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
for size in (1, 2):
    jax.jit(lambda x: x + 1)(numpy.ones(size))
if "full" in sys.argv:
    stored_program("double", jax.devices()[:1], lambda x: x * 2, (numpy.ones(1),), {})
    warnings.warn("another matter")
"""


@pytest.fixture
def run(tmp_path):
    def hits_and_errors(*arguments):
        settings = {
            "JAX_COMPILATION_CACHE_DIR": str(tmp_path),
            "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        command = [sys.executable, "-c", JOB, *arguments]
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, check=True)
        return done.stdout.count("hit"), done.stderr

    return hits_and_errors


def test_an_entry_that_was_cut_short_is_made_again_once_and_in_silence(run, tmp_path):
    assert run()[0] == 0
    cut, _ = tmp_path.glob("jit_*-cache")
    cut.write_bytes(cut.read_bytes()[:200])
    (first, errors), (second, more_errors) = run(), run()
    assert (first, second) == (1, 2)
    assert "compilation cache" not in errors + more_errors


def test_a_full_disk_names_the_file_and_leaves_no_half_of_it(run, tmp_path):
    _, errors = run("full")
    ours = [line for line in errors.splitlines() if line.startswith("warning: cannot write")]
    assert len(ours) == 2
    assert f"{tmp_path}/jit_" in ours[0] and f"{tmp_path}/programs-" in ours[1]
    assert all("(File too large)" in line for line in ours)
    assert "compilation cache" not in errors and "UserWarning: another matter" in errors
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []
