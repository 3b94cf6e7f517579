import os
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from levt_jax.machine import is_short_of_mappings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent

# Workers and subprocesses share compiled programs, apart from the user's own cache.
os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", str(ROOT / ".pytest_cache" / "jax"))
os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0.2")
# Most of the tests' time is compilation. Unoptimised machine code takes a quarter of it.
XLA_FLAGS = ["--xla_backend_optimization_level=0", "--xla_llvm_disable_expensive_passes"]
if version("jaxlib").startswith("0.10."):
    XLA_FLAGS.append("--xla_cpu_use_fusion_emitters=false")  # Later versions abort on this flag.
os.environ.setdefault("XLA_FLAGS", " ".join(XLA_FLAGS))

SLOWEST_FIRST = (
    "system",
    "cluster",
    "reference",
    "cli",
    "training",
    "hub",
    "engines",
    "translation",
    "search",
    "poetry",
)


def pytest_collection_modifyitems(items):
    """So that no worker is still in a long file when the others have finished."""
    ranks = {folder: rank for rank, folder in enumerate(SLOWEST_FIRST)}
    items.sort(key=lambda item: ranks.get(item.path.relative_to(ROOT / "tests").parts[0], len(ranks)))


@pytest.fixture(scope="module", autouse=True)
def room_for_programs():
    """One process that runs all the tests compiles more programs than it may keep."""
    if "jax" in sys.modules and is_short_of_mappings():
        sys.modules["jax"].clear_caches()


@pytest.fixture(scope="session")
def shared():
    """The corpora and the reference checkpoint, which are not part of the repository."""
    folder = Path(os.environ.get("LEVT_SHARED", ROOT.parent / "shared"))
    if not (folder / "reference").is_dir():
        message = f"needs the corpora and reference outputs in {folder} (or set LEVT_SHARED)"
        (pytest.fail if os.environ.get("LEVT_REQUIRE_ALL") else pytest.skip)(message)
    return folder


@pytest.fixture(scope="session")
def reference_model(shared, tmp_path_factory):
    """The model folder of the checkpoint that was trained with the paper authors' code."""
    from levt_jax.cli import main

    folder = tmp_path_factory.mktemp("reference") / "model"
    assert main(["import", "fairseq", str(shared / "reference/model/checkpoint.pt"), str(folder)]) == 0
    return folder
