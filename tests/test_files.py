import gzip
import io

import pytest

from levt_jax.errors import LevtError
from levt_jax.files import read_at_most

PACKED = gzip.compress(b"a" * 100)


def test_the_limit_counts_unpacked_bytes(tmp_path):
    (path := tmp_path / "any").write_bytes(PACKED)
    assert read_at_most(path, 99, "too large") == PACKED
    assert read_at_most(path, 100, "too large", gunzip=True) == b"a" * 100
    with pytest.raises(LevtError, match="too large"):
        read_at_most(path, 99, "too large", gunzip=True)


@pytest.mark.parametrize("gunzip", [False, True])
def test_a_stream_is_left_open(gunzip):
    stream = io.BytesIO(b"plain")
    assert read_at_most(stream, 5, "too large", gunzip=gunzip) == b"plain"
    assert not stream.closed


def test_a_damaged_stream_is_named():
    with pytest.raises(LevtError, match="upload is a damaged or incomplete gzip"):
        read_at_most(io.BytesIO(PACKED[:-5]), 100, "too large", gunzip=True, name="upload")
