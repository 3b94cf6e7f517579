"""Documents that wait for translation or download, and the thread that translates them, oldest first.

A job is a row of the database from its upload on. One that a kill or a stop interrupts starts again.
"""

import contextlib
import hmac
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from http import HTTPStatus

from pydantic import BaseModel

from levt_jax.documents import FilledDocument
from levt_jax.errors import LevtError
from levt_jax.server import limits, terms, uploads
from levt_jax.server.access import digest
from levt_jax.server.database import Database
from levt_jax.server.directions import Directions, ServedDirection
from levt_jax.server.logs import log, log_bug
from levt_jax.server.refusals import Refused, not_found, too_many

_LISTED_PROBLEMS = 200
_IDLE_SECONDS = 60
"""How often expired documents are looked for, and a failed storage is tried again."""


class LineProblem(BaseModel):
    """A text that is flagged, or that failed and so is still in the source language."""

    line: int
    source: str
    message: str
    failed: bool


class JobOutcome(BaseModel):
    """How a job ended. `problems` lists the first of the texts that are `failed` or `flagged`."""

    error: str | None = None
    characters: int = 0
    texts: int = 0
    failed: int = 0
    flagged: int = 0
    problems: list[LineProblem] = []


@dataclass
class JobProgress:
    """The job that is being translated. `started` is on the monotonic clock."""

    identifier: str
    started: float
    share: float = 0
    deleted: bool = False

    @property
    def seconds_remaining(self) -> int | None:
        return round((time.monotonic() - self.started) * (1 / self.share - 1)) if self.share else None


class _Abandoned(Exception):
    """The job was deleted, or the server is stopping."""


class DocumentJobs:
    """A job is known by its id and its key together. Any other pair is refused with 404."""

    def __init__(self, database: Database, directions: Directions) -> None:
        self._database, self._directions = database, directions
        self._wake, self._stopping = threading.Event(), False
        self._current: JobProgress | None = None

    def add(
        self, name: str, content: bytes, direction: ServedDirection, glossary: str | None
    ) -> tuple[str, str]:
        """The new job's id and key. `glossary` is a snapshot, so later edits do not change the job."""
        uploads.check_format(name, content, direction.source, self._database.scratch)
        identifier, key = secrets.token_hex(16).upper(), secrets.token_hex(32).upper()
        settings = [direction.source, direction.target, direction.name, direction.options.formality]
        with self._database.transaction() as connection:
            if connection.execute("SELECT count(*) FROM documents").fetchone()[0] >= limits.MAX_DOCUMENTS:
                message = f"{limits.MAX_DOCUMENTS} documents are waiting to be translated or downloaded."
                raise too_many(message, retry_after=60)
            connection.execute(
                "INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, NULL, NULL, ?, ?)",
                [identifier, digest(key), name, *settings, glossary, content],
            )
            self._database.check_room()
        self._wake.set()
        return identifier, key

    def state(self, identifier: str, key: str) -> JobOutcome | JobProgress | None:
        """None while it waits for its turn."""
        current = self._current  # Read first, or a job that finishes meanwhile would seem to wait again.
        with self._database.transaction() as connection:
            row = connection.execute(
                "SELECT key_digest, outcome FROM documents WHERE id = ?", [identifier]
            ).fetchone()
        if row is None or not hmac.compare_digest(row["key_digest"], digest(key)):
            raise not_found("There is no document with this id and key. It may be downloaded, or expired.")
        if row["outcome"]:
            return JobOutcome.model_validate_json(row["outcome"])
        return current if current and current.identifier == identifier else None

    def result(self, identifier: str, key: str) -> tuple[str, bytes]:
        """The translated file's name and content."""
        with self._database.transaction() as connection:
            state = self.state(identifier, key)
            if not isinstance(state, JobOutcome):
                message = "The document is not translated yet."
                raise Refused(HTTPStatus.SERVICE_UNAVAILABLE, message, {"Retry-After": "5"})
            if state.error:
                raise LevtError(state.error)
            query = "SELECT name, content FROM documents WHERE id = ?"
            return tuple(connection.execute(query, [identifier]).fetchone())

    def delete(self, identifier: str) -> None:
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM documents WHERE id = ?", [identifier])
            if (current := self._current) and current.identifier == identifier:
                current.deleted = True

    def delete_expired(self) -> None:
        with self._database.transaction() as connection:
            connection.execute(
                "DELETE FROM documents WHERE finished < ?", [time.time() - limits.KEPT_SECONDS]
            )

    def waiting(self) -> int:
        with self._database.transaction() as connection:
            return connection.execute("SELECT count(*) FROM documents WHERE finished IS NULL").fetchone()[0]

    @contextlib.contextmanager
    def working(self) -> Iterator[None]:
        """Jobs are translated during the block. Its end waits only for the chunk that is under way."""
        worker = threading.Thread(target=self._work, name="levt-documents", daemon=True)
        worker.start()
        try:
            yield
        finally:
            self._stopping = True
            self._wake.set()
            worker.join()

    def _work(self) -> None:
        while True:
            self._wake.clear()
            if self._stopping:
                return
            try:
                if self._translate_next():
                    continue
            except _Abandoned:
                continue
            except Refused as error:
                log.error("%s", error)  # The storage has failed. The job stays, and is tried again.
            except Exception as error:
                log_bug(error)
            finally:
                self._current = None
            self._wake.wait(_IDLE_SECONDS)

    def _translate_next(self) -> bool:
        """Whether there was a job."""
        self.delete_expired()
        with self._database.transaction() as connection:
            query = "SELECT * FROM documents WHERE finished IS NULL ORDER BY rowid LIMIT 1"
            if (job := connection.execute(query).fetchone()) is None:
                return False
            self._current = progress = JobProgress(job["id"], time.monotonic())
        outcome, content = self._translate(job, progress)
        with self._database.transaction() as connection:
            connection.execute(
                "UPDATE documents SET finished = ?, outcome = ?, terms = NULL, content = ? WHERE id = ?",
                [time.time(), outcome.model_dump_json(), content, job["id"]],
            )
        return True

    def _translate(self, job: sqlite3.Row, progress: JobProgress) -> tuple[JobOutcome, bytes]:
        def report(share: float) -> None:
            if progress.deleted or self._stopping:
                raise _Abandoned
            if int(share * 100) > int(progress.share * 100):
                self.delete_expired()  # One job may take hours.
            progress.share = share

        try:
            glossary = terms.as_glossary(terms.from_json(job["terms"])) if job["terms"] else None
            direction = self._directions.choose(job["source"], job["target"], job["model"])
            direction = direction.with_formality(job["formality"]).with_glossary(glossary)
            scratch = self._database.scratch
            filled = uploads.translate_upload(job["name"], job["content"], direction, scratch, report)
            return _outcome(filled), filled.content
        except _Abandoned:
            raise
        except LevtError as error:
            return JobOutcome(error=str(error)), b""
        except Exception as error:
            log_bug(error)
            return JobOutcome(error="The server failed on this document. Its log says where."), b""


def _outcome(filled: FilledDocument) -> JobOutcome:
    problems = [
        LineProblem(
            line=line,
            source=result.source[:200],
            message=result.error or "; ".join(result.flags),
            failed=result.error is not None,
        )
        for line, result in filled.units
        if result.error or result.flags
    ]
    failed = sum(problem.failed for problem in problems)
    if failed and failed == len(filled.units):
        raise LevtError(f"No text could be translated. Line {problems[0].line}: {problems[0].message}.")
    return JobOutcome(
        characters=sum(len(result.source) for _, result in filled.units),
        texts=len(filled.units),
        failed=failed,
        flagged=len(problems) - failed,
        problems=problems[:_LISTED_PROBLEMS],
    )
