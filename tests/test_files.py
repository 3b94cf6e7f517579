import gzip
import io
import resource

import pytest

from levt_jax.errors import LevtError
from levt_jax.files import read_at_most, replacing_file, replacing_folder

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


def test_what_a_killed_writer_left_goes_and_a_living_writers_stays(tmp_path):
    others = {".out.notes.partial", ".outer.12.partial", "out.partial"}
    for name in (".out.4711.partial", *others):
        (tmp_path / name).touch()
    (tmp_path / ".model.4711.partial/weights").mkdir(parents=True)
    with replacing_file(tmp_path / "out") as first, replacing_folder(tmp_path / "model") as folder:
        with replacing_file(tmp_path / "out") as second, replacing_folder(tmp_path / "model"):
            second.write(b"second")
        first.write(b"first")
        (folder / "first").touch()
    assert {path.name for path in tmp_path.iterdir()} == {"out", "model", *others}
    assert ((tmp_path / "out").read_text(), (tmp_path / "model/first").exists()) == ("first", True)


def test_a_write_that_fails_names_the_file_and_keeps_the_old_one(tmp_path):
    (path := tmp_path / "out").write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError) as failure, replacing_file(path) as stream:
            stream.write(b"a" * 2000)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (failure.value.filename, list(tmp_path.iterdir()), path.read_text()) == (str(path), [path], "old")
