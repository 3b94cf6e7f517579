"""The SQLite file under `--data`. A transaction is on the disk before its request is answered."""

import contextlib
import os
import shutil
import sqlite3
import threading
from collections.abc import Iterator
from http import HTTPStatus
from pathlib import Path

from levt_jax.errors import LevtError
from levt_jax.files import lock
from levt_jax.server import limits
from levt_jax.server.refusals import Refused, too_many

SCHEMA_VERSION = 1

# Large values come last in their tables, since SQLite reads through all that precedes a column.
_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN;
CREATE TABLE glossaries (id TEXT PRIMARY KEY, name TEXT NOT NULL, created REAL NOT NULL);
CREATE TABLE dictionaries (
    glossary TEXT NOT NULL REFERENCES glossaries ON DELETE CASCADE,
    source TEXT NOT NULL,
    target TEXT NOT NULL,
    revision TEXT NOT NULL UNIQUE,
    entry_count INTEGER NOT NULL,
    terms TEXT NOT NULL,
    PRIMARY KEY (glossary, source, target)
);
CREATE TABLE documents (
    id TEXT PRIMARY KEY,
    key_digest BLOB NOT NULL,
    name TEXT NOT NULL,
    source TEXT NOT NULL,
    target TEXT NOT NULL,
    model TEXT NOT NULL,
    formality TEXT,
    finished REAL,
    outcome TEXT,
    terms TEXT,
    content BLOB NOT NULL
);
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""
# A write-ahead log would keep deleted documents, so the journal is the default one.
_SETTINGS = "PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON;"


class Database:
    """One connection, which threads take in turn. Make one with `open_database`.

    Attributes:
        scratch: A private folder for files that are being read. It is emptied at each start.
    """

    def __init__(self, connection: sqlite3.Connection, scratch: Path) -> None:
        self._connection, self._lock, self.scratch = connection, threading.RLock(), scratch

    @contextlib.contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All of the block's changes are made, or none. A transaction inside another is part of that."""
        with self._lock:
            if self._connection.in_transaction:
                yield self._connection
                return
            try:
                with self._connection:
                    self._connection.execute("BEGIN")
                    yield self._connection
            except sqlite3.OperationalError as error:
                message = f"The server cannot use its storage: {error}."
                raise Refused(HTTPStatus.SERVICE_UNAVAILABLE, message, {"Retry-After": "60"}) from None

    def check_room(self) -> None:
        """Call at the end of a transaction that adds data, which is then undone if it was too much."""
        with self.transaction() as connection:
            query = "SELECT (page_count - freelist_count) * page_size"
            tables = "pragma_page_count, pragma_freelist_count, pragma_page_size"
            if connection.execute(f"{query} FROM {tables}").fetchone()[0] > limits.MAX_STORED_BYTES:
                raise too_many(
                    f"The server stores at most {limits.MAX_STORED_BYTES:,} bytes. "
                    "Delete glossaries, or download documents.",
                    retry_after=600,
                )


@contextlib.contextmanager
def open_database(folder: Path) -> Iterator[Database]:
    """The folder's database, which only its owner can read and only one server can use."""
    path, scratch = folder / "levt.sqlite3", folder / "levt.scratch"
    with contextlib.ExitStack() as stack:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            holder = os.open(folder / "levt.lock", os.O_RDWR | os.O_CREAT, 0o600)
            stack.callback(os.close, holder)
            lock(holder, f"Another `levt serve` is using {folder}. Stop it, or name another --data.")
            path.touch(mode=0o600)
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir(mode=0o700)
            connection = sqlite3.connect(path, check_same_thread=False, isolation_level=None)
            stack.callback(connection.close)
            _prepare(connection, path)
        except OSError as error:
            raise LevtError(f"Cannot keep data in {folder}: {error.strerror}. Name another --data.") from None
        except sqlite3.Error as error:
            raise LevtError(f"Cannot use {path}: {error}. Restore it, or name another --data.") from None
        yield Database(connection, scratch)


def _prepare(connection: sqlite3.Connection, path: Path) -> None:
    connection.row_factory = sqlite3.Row
    connection.executescript(_SETTINGS)
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version == 0:
        connection.executescript(_SCHEMA)
    elif version != SCHEMA_VERSION:
        raise LevtError(
            f"{path} has schema version {version}, and this release reads {SCHEMA_VERSION}. Upgrade levt-jax."
        )
