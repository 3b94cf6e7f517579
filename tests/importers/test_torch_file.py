import argparse
import collections
import contextlib
import io
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from levt_jax.errors import LevtError
from levt_jax.importers import pickles
from levt_jax.importers.torch_file import TorchFile
from tests.importers.checkpoints import Call, View, torch_bytes, zipped

both_containers = pytest.mark.parametrize("legacy", [False, True])
SIX = np.arange(6, dtype=np.float32)


def opened(content):
    return TorchFile(Path("model.pt"), io.BytesIO(content))


def arrays(content):
    file = opened(content)
    return [file.array(tensor) for tensor in (file.content if isinstance(file.content, tuple) else ())]


@both_containers
@pytest.mark.parametrize(
    ("tensor", "expected"),
    [
        (SIX.reshape(2, 3), [[0, 1, 2], [3, 4, 5]]),
        (SIX.astype(np.float16), [0, 1, 2, 3, 4, 5]),
        (np.array([0x3F80, 0xC020], np.uint16), [1.0, -2.5]),
        (View(SIX, 1, (2, 2), (1, 3)), [[1, 4], [2, 5]]),
        (View(SIX, 5, (), ()), 5),
        (Call("torch._utils._rebuild_parameter", (SIX[:2], True, {})), [0, 1]),
    ],
)
def test_tensors(legacy, tensor, expected):
    before, found = arrays(torch_bytes((np.array([7]), tensor), legacy))
    assert (before.tolist(), found.tolist()) == ([7], expected)


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_every_binary_protocol(protocol):
    shared = [1, 2**70, -0.5, "ü", None, True, (), (1,), (1, 2, 3, 4)]
    value = collections.OrderedDict(a=shared, b=argparse.Namespace(c=shared, d={1}, e=b"x"))
    found = pickles.read_pickle(io.BytesIO(pickle.dumps(value, protocol))).value
    assert found["a"] == found["b"].state["c"] == shared
    assert found["b"].name == "argparse.Namespace"


@both_containers
def test_nothing_that_the_file_names_is_called(legacy, tmp_path):
    record = opened(torch_bytes(Call("os.mkdir", (str(tmp_path / "made"),)), legacy)).content
    assert record.name == "os.mkdir"
    assert not (tmp_path / "made").exists()


@both_containers
@pytest.mark.parametrize(
    ("tensor", "message"),
    [
        (View(SIX, 1, (6,), (1,)), "outside its storage"),
        (View(SIX, 0, (2, 2), (5, 1)), "outside its storage"),
        (View(SIX, -1, (2,), (1,)), "impossible shape"),
        (View(SIX, 0, (2,), (-1,)), "impossible shape"),
        (View(SIX, 0, (1,) * 9, (1,) * 9), "impossible shape"),
        (View(SIX, 0, (1 << 30, 1 << 30), (0, 0)), "more values than the file has bytes"),
        (Call("torch._utils._rebuild_sparse_tensor"), "not a dense tensor"),
    ],
)
def test_bad_tensors(legacy, tensor, message):
    with pytest.raises(LevtError, match=message):
        arrays(torch_bytes((tensor,), legacy))


@both_containers
def test_every_truncation_is_named(legacy):
    content = torch_bytes((SIX,), legacy)
    for size in range(16, len(content)):
        with pytest.raises(LevtError, match=r"model\.pt is truncated"):
            opened(content[:size])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\x1f\x8b\x08", "not a PyTorch checkpoint"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (zipped({"model.pt": b""}), "unpack it"),
        (zipped({"data.pkl": b"N."}, zipfile.ZIP_DEFLATED), "compressed"),
        (zipped({"data.pkl": b"N.", "byteorder": b"big"}), "little-endian"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files(content, message):
    with pytest.raises(LevtError, match=message):
        opened(content)


def test_the_length_of_a_pickle_is_limited(monkeypatch):
    monkeypatch.setattr(pickles, "MAX_INSTRUCTIONS", 10)
    with pytest.raises(LevtError, match="over 10 instructions"):
        opened(torch_bytes(tuple(range(10))))


@both_containers
@settings(max_examples=500)
@given(st.lists(st.tuples(st.integers(0, 700), st.integers(0, 2), st.binary(max_size=4)), max_size=3))
def test_any_damage_gives_a_result_or_a_message(legacy, edits):
    content = bytearray(torch_bytes((SIX, SIX.reshape(3, 2)), legacy))
    for start, length, replacement in edits:
        content[start : start + length] = replacement
    with contextlib.suppress(LevtError):
        arrays(bytes(content))


@settings(max_examples=500)
@given(st.binary() | st.lists(st.sampled_from(b"()]}NKQRabesthqu01\x00\x81\x85\x86\x93\x94")).map(bytes))
def test_any_bytes_give_a_result_or_a_message(content):
    for file in (content, zipped({"data.pkl": content + pickle.STOP})):
        with contextlib.suppress(LevtError):
            arrays(file)
