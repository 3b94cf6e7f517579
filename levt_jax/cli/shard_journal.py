"""The journal of a job on a cluster, whose shards end in any order. Each line after the first holds one."""

import hashlib
import json
import zlib
from collections.abc import Sequence
from typing import IO

from levt_jax.cli.journal_records import MAX_RECORD_BYTES, encode, restored
from levt_jax.requests import Request, Translation


class ShardJournal:
    """Finished shards by their `shard_key`. A line has the key, a checksum and the translations."""

    def __init__(self, file: IO[bytes], header: bytes) -> None:
        self._file, self._header, self._end = file, header, 0
        self._places: dict[str, tuple[int, int]] = {}
        if file.readline(MAX_RECORD_BYTES) == header:
            self._end = file.tell()
            for line in file:
                key = line.partition(b" ")[0].decode(errors="replace")
                content = line.split(b" ", 2)[-1]
                if line.endswith(b"\n"):
                    self._end += len(line)
                    if line == _shard_line(key, content):
                        self._places[key] = (self._end - len(content), len(content))

    def __contains__(self, key: str) -> bool:
        return key in self._places

    def keep(self, key: str, translations: Sequence[Translation]) -> None:
        """Only now does a torn line go, or another job's journal."""
        content = f"{encode(translations)}\n".encode()
        self._file.seek(self._file.truncate(self._end))
        self._file.write((b"" if self._end else self._header) + _shard_line(key, content))
        self._file.flush()
        self._end = self._file.tell()
        self._places[key] = (self._end - len(content), len(content))

    def recall(self, key: str) -> list[Translation]:
        start, size = self._places[key]
        self._file.seek(start)
        return [restored(Translation, values) for values in json.loads(self._file.read(size))]


def shard_key(requests: Sequence[Request]) -> str:
    return hashlib.blake2b(ascii(requests).encode(), digest_size=16).hexdigest()


def _shard_line(key: str, content: bytes) -> bytes:
    return b"%s %08x %s" % (key.encode(), zlib.crc32(content), content)
