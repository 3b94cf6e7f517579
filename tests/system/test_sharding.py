"""`decode` with its batch split over two simulated devices. JAX fixes their number at start-up."""

import os
import subprocess
import sys
from pathlib import Path

PROGRAM = """
import jax
import numpy as np
from jax.sharding import AxisType, NamedSharding, PartitionSpec

from levt_jax import Translator, decode
from tests import toy

translator = Translator(toy.random_bundle(1, scale=3.0))
batch = translator.to_arrays(["the cow", "the frog", "a", "the"], [["vaca"], [], ["la casa"], []])
mesh = jax.make_mesh((2,), ("data",), axis_types=(AxisType.Auto,))
model = jax.device_put(translator.model, NamedSharding(mesh, PartitionSpec()))
sharded = jax.jit(decode)(model, *jax.device_put(batch, NamedSharding(mesh, PartitionSpec("data"))))
jax.tree.map(np.testing.assert_array_equal, sharded, jax.jit(decode)(translator.model, *batch))
print(len(sharded.rounds.devices()))
"""


def test_sharding_changes_no_canvas():
    environment = os.environ | {"JAX_PLATFORMS": "cpu", "JAX_NUM_CPU_DEVICES": "2"}
    root = Path(__file__).parents[2]
    done = subprocess.run([sys.executable, "-c", PROGRAM], env=environment, cwd=root, capture_output=True)
    assert done.stdout.strip() == b"2", done.stderr.decode()[-2000:]
