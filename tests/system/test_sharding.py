"""Decoding with a batch split over simulated devices. JAX fixes their number at start-up."""

import json
import os
import subprocess
import sys
from pathlib import Path

import jax

from levt_jax import Translator, decode
from tests import toy

LINES = [f"the {noun}" for noun in toy.NOUNS] + ["a", "the", "the %s"]
TERMS = [["vaca"], [], ["la casa", "rana"]] * 3
MODELS = [{"draft": True}, {"family": "autoregressive"}]

PROGRAM = """
import json

import jax
from jax.sharding import AxisType, NamedSharding, PartitionSpec

from levt_jax import Translator, decode
from tests import toy
from tests.system.test_sharding import LINES, MODELS, TERMS, texts

translator = Translator(toy.random_bundle(1, scale=3.0))
mesh = jax.make_mesh((4,), ("data",), axis_types=(AxisType.Auto,))
model = jax.device_put(translator.model, NamedSharding(mesh, PartitionSpec()))
batch = jax.device_put(translator.to_arrays(LINES[:4], TERMS[:4]), NamedSharding(mesh, PartitionSpec("data")))
decoded = jax.jit(decode)(model, *batch)
arrays = [translator.to_text(row).strip() for row in decoded.canvas.tokens]
print(json.dumps([len(decoded.rounds.devices()), arrays, *map(texts, MODELS)]))
"""


ON_THE_DEFAULT_MESH = """
import json

import jax
from jax.sharding import NamedSharding, PartitionSpec

from tests.system.test_sharding import MODELS, decoded_texts

mesh = jax.make_mesh((2,), ("d",))
rows = NamedSharding(mesh, PartitionSpec("d"))


def placed(arrays):
    return jax.device_put(arrays, rows)


first = decoded_texts(MODELS[0], placed)
with jax.set_mesh(mesh):
    second = decoded_texts(MODELS[1], placed)
print(json.dumps([first, second]))
"""


def decoded_texts(changes, placed=lambda arrays: arrays):
    translator = Translator(toy.random_bundle(1, scale=3.0, **changes))
    source, terms = placed(translator.to_arrays(LINES[:4], TERMS[:4]))
    tokens = jax.jit(decode)(translator.model, source, terms, translator.settings).canvas.tokens
    assert not hasattr(source, "sharding") or tokens.sharding.is_equivalent_to(source.sharding, 2)
    return list(map(translator.to_text, jax.device_get(tokens)))


def printed_by(program, devices):
    environment = os.environ | {"JAX_PLATFORMS": "cpu", "JAX_NUM_CPU_DEVICES": str(devices)}
    root = Path(__file__).parents[2]
    done = subprocess.run([sys.executable, "-c", program], env=environment, cwd=root, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()[-2000:]
    return json.loads(done.stdout)


def texts(changes, lines=LINES, **options):
    translator = Translator(toy.random_bundle(1, scale=3.0, **changes))
    return [result.text for result in translator.translate(lines, terms=TERMS[: len(lines)], **options)]


def test_four_devices_give_the_text_that_one_does():
    alone = [texts({}, LINES[:4]), *(texts(changes, batch_size=1) for changes in MODELS)]
    assert printed_by(PROGRAM, devices=4) == [4, *alone]


def test_case_97_decode_takes_arrays_on_the_default_mesh():
    assert printed_by(ON_THE_DEFAULT_MESH, devices=2) == list(map(decoded_texts, MODELS))
