"""Compiled programs: for every family and precision, made once, and kept on disk."""

import os
import subprocess
import sys
import weakref

import jax
import numpy as np
import pytest

from levt_jax import Translator
from levt_jax.engines import jit
from levt_jax.engines.protocol import engine_for
from levt_jax.storage.compiled import stored_program
from levt_jax.translation.options import Options
from tests import toy

FAMILIES = [{"draft": True}, {"family": "autoregressive"}, {"family": "pnat"}]
LINES = [f"the {noun} {verb}" for noun in toy.NOUNS for verb in toy.VERBS]


@pytest.fixture
def cache(tmp_path):
    before = jax.config.values["jax_compilation_cache_dir"]
    jax.config.update("jax_compilation_cache_dir", str(tmp_path))
    yield tmp_path / f"programs-{os.getuid()}"
    jax.config.update("jax_compilation_cache_dir", before)


@pytest.mark.parametrize("changes", FAMILIES, ids=str)
def test_in_int8_a_text_keeps_its_terms_and_does_not_depend_on_its_batch(changes):
    translator = Translator(toy.random_bundle(1, scale=3.0, **changes).with_search(precision="int8", beam=1))
    terms = [["vaca"], []] * (len(LINES) // 2)
    together, alone, exact = (
        [
            (one.text, all(term.applied for term in one.terms))
            for one in translator.translate(LINES, terms=terms, **own)
        ]
        for own in ({}, {"batch_size": 1, "precision": "int8"}, {"batch_size": 1, "precision": "float32"})
    )
    assert together == alone != exact
    assert all(applied for _, applied in together)


def test_a_later_process_traces_nothing_and_another_model_gets_no_wrong_program(cache, monkeypatch):
    def text(**changes):
        monkeypatch.setattr(jit, "_programs", jit._Programs())
        return (
            Translator(toy.random_bundle(1, scale=3.0, family="pnat", **changes))
            .translate(["the cow"])[0]
            .text
        )

    first, other = text(), text(scale_embeddings=False)
    monkeypatch.setattr(jit._Prepared, "merge", lambda *_: pytest.fail("traced again"))
    assert (text(), text(scale_embeddings=False)) == (first, other) and first != other


def test_a_damaged_program_is_made_again_once_and_a_disk_that_refuses_does_no_harm(cache):
    made = []

    def run():
        def one_more(x):
            made.append(x)
            return x + 1

        program = stored_program("one more", jax.local_devices()[:1], one_more, (np.float32(0),), {})
        return program(np.float32(1)), len(made)

    assert (run(), run()) == ((2, 1), (2, 1))
    (path,) = cache.iterdir()
    path.write_bytes(path.read_bytes()[:-9])
    assert (run(), run()) == ((2, 2), (2, 2))
    path.unlink()
    cache.rmdir()
    cache.write_text("in the way")
    assert run() == (2, 3)


def test_a_program_that_jaxs_own_cache_also_holds_is_stored_whole_and_unused_ones_are_deleted(cache):
    script = (
        "import sys, jax; from levt_jax.storage.compiled import stored_program; x = jax.numpy.ones(9);"
        "print(stored_program(sys.argv[1], jax.devices()[:1], lambda x: (x * 2).sum(), (x,), {})(x))"
    )
    settings = {
        "JAX_COMPILATION_CACHE_DIR": str(cache.parent),
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
    }
    cache.mkdir()
    (cache / "unused").touch()
    os.utime(cache / "unused", (0, 0))
    for description in ("old", "new", "new"):
        command = [sys.executable, "-c", script, description]
        assert subprocess.check_output(command, env=os.environ | settings) == b"18.0\n"
    assert len(list(cache.iterdir())) == 2


def test_a_process_that_runs_short_of_mappings_drops_the_programs_that_it_used_least_lately(monkeypatch):
    programs, alive = jit._Programs(), weakref.WeakValueDictionary()
    monkeypatch.setattr(jit, "is_short_of_mappings", lambda: len(alive) >= 3)
    for name in "abcad":
        programs.get(name, lambda name=name: alive.setdefault(name, set()))
    assert (sorted(alive), programs.loaded) == (["a", "c", "d"], 4)


def test_after_warming_up_no_batch_waits_for_a_program():
    bundle = toy.random_bundle(1, family="pnat", position_predictor="none")
    engine_for(bundle).warm_up(Options(), longest=12)
    loaded = jit.programs_loaded()
    for count in (1, 20, 200):
        assert len(Translator(bundle).translate(["the cow"] * count)) == count
    assert jit.programs_loaded() == loaded
