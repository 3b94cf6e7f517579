"""Stored glossaries. As at DeepL, each has a name, and a dictionary for each pair of languages."""

import functools
import sqlite3
import time
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPStatus

from levt_jax.errors import LevtError
from levt_jax.glossary import Glossary
from levt_jax.glossary.pairs import Pair
from levt_jax.server import limits, terms
from levt_jax.server.database import Database
from levt_jax.server.refusals import Refused, not_found, too_many
from levt_jax.server.terms import TermRow
from levt_jax.text import languages

_INDEXED = 16
"""So many dictionaries are kept ready for matching."""


@dataclass(frozen=True)
class StoredDictionary:
    """A glossary's terms for one pair of languages, without the terms themselves.

    Attributes:
        revision: Changes whenever the terms do, and is unique among all dictionaries.
    """

    source: str
    target: str
    entry_count: int
    revision: str


@dataclass(frozen=True)
class StoredGlossary:
    """`created` is in seconds since 1970."""

    id: str
    name: str
    created: float
    dictionaries: list[StoredDictionary]

    def dictionary(self, pair: Pair, status: int = HTTPStatus.NOT_FOUND) -> StoredDictionary:
        """Refuses with `status` if there is none for the pair."""
        for dictionary in self.dictionaries:
            if (dictionary.source, dictionary.target) == pair:
                return dictionary
        raise Refused(status, f"The glossary '{self.name}' has no dictionary for {pair}.")


def language_pair(source: str, target: str) -> Pair:
    """What a dictionary is stored under: `EN-GB` and `DE` become `en` and `de`."""
    for language in (source, target):
        if not languages.identify(language):
            raise LevtError(f"'{language}' is not a known language. Give a code such as en or de.")
    pair = Pair(languages.primary(source), languages.primary(target))
    if pair.source == pair.target:
        raise LevtError("A glossary's source and target languages must differ.")
    return pair


class GlossaryStore:
    """An unknown id is refused with 404. Each method is one transaction."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._indexed = functools.lru_cache(_INDEXED)(self._index)

    def all(self) -> list[StoredGlossary]:
        """The oldest first."""
        with self._database.transaction() as connection:
            rows = connection.execute("SELECT id FROM glossaries ORDER BY rowid").fetchall()
            return [self.get(row["id"]) for row in rows]

    def get(self, identifier: str) -> StoredGlossary:
        with self._database.transaction() as connection:
            row = connection.execute("SELECT * FROM glossaries WHERE id = ?", [identifier]).fetchone()
            if row is None:
                raise not_found("There is no glossary with this id.")
            dictionaries = connection.execute(
                "SELECT source, target, entry_count, revision FROM dictionaries WHERE glossary = ?"
                " ORDER BY rowid",
                [identifier],
            )
            return StoredGlossary(**row, dictionaries=[StoredDictionary(**one) for one in dictionaries])

    def rows(self, identifier: str, pair: Pair) -> tuple[StoredGlossary, list[TermRow]]:
        """One dictionary's terms, and the glossary as it was when they were read."""
        with self._database.transaction():
            glossary = self.get(identifier)
            stored = self._stored(glossary.dictionary(pair).revision)
        return glossary, terms.from_json(stored)

    def for_translating(self, identifier: str, source: str, target: str) -> Glossary:
        while True:
            try:
                return self._indexed(self._revision(identifier, source, target))
            except _Replaced:
                continue

    def snapshot(self, identifier: str, source: str, target: str) -> str:
        """The terms as JSON, for a document that is translated later."""
        with self._database.transaction():
            return self._stored(self._revision(identifier, source, target))

    def create(self, name: str, dictionaries: Mapping[Pair, list[TermRow]]) -> StoredGlossary:
        identifier = str(uuid.uuid4())
        with self._database.transaction() as connection:
            if connection.execute("SELECT count(*) FROM glossaries").fetchone()[0] >= limits.MAX_GLOSSARIES:
                message = f"The server holds at most {limits.MAX_GLOSSARIES:,} glossaries. Delete some."
                raise too_many(message, retry_after=600)
            connection.execute("INSERT INTO glossaries VALUES (?, ?, ?)", [identifier, name, time.time()])
            return self.replace(identifier, dictionaries)

    def replace(
        self, identifier: str, dictionaries: Mapping[Pair, list[TermRow]], name: str | None = None
    ) -> StoredGlossary:
        """Sets these dictionaries, and the name if one is given. The other dictionaries stay."""
        with self._database.transaction() as connection:
            self.get(identifier)
            if name is not None:
                connection.execute("UPDATE glossaries SET name = ? WHERE id = ?", [name, identifier])
            for pair, rows in dictionaries.items():
                _write(connection, identifier, pair, rows)
            self._database.check_room()
            return self.get(identifier)

    def merge(
        self, identifier: str, dictionaries: Mapping[Pair, list[TermRow]], name: str | None
    ) -> StoredGlossary:
        """As `replace`, but the terms whose sources are not among the new ones stay."""
        with self._database.transaction():
            merged = dict(dictionaries)
            for old in self.get(identifier).dictionaries:
                if (pair := Pair(old.source, old.target)) in merged:
                    sources = {row.source for row in merged[pair]}
                    kept = [row for row in self.rows(identifier, pair)[1] if row.source not in sources]
                    merged[pair] = kept + merged[pair]
            return self.replace(identifier, merged, name)

    def save_edit(
        self, identifier: str, pair: Pair, rows: list[TermRow], name: str, revision: str
    ) -> StoredGlossary:
        """As `replace`, but refused if the dictionary has changed since the editor read `revision`."""
        with self._database.transaction():
            if self.get(identifier).dictionary(pair).revision != revision:
                message = "Someone else has changed this glossary. Open it again, and repeat your changes."
                raise Refused(HTTPStatus.CONFLICT, message)
            return self.replace(identifier, {pair: rows}, name)

    def delete(self, identifier: str) -> None:
        with self._database.transaction() as connection:
            self.get(identifier)
            connection.execute("DELETE FROM glossaries WHERE id = ?", [identifier])

    def delete_dictionary(self, identifier: str, pair: Pair) -> None:
        with self._database.transaction() as connection:
            revision = self.get(identifier).dictionary(pair).revision
            connection.execute("DELETE FROM dictionaries WHERE revision = ?", [revision])

    def _revision(self, identifier: str, source: str, target: str) -> str:
        pair = Pair(languages.primary(source), languages.primary(target))
        return self.get(identifier).dictionary(pair, HTTPStatus.BAD_REQUEST).revision

    def _stored(self, revision: str) -> str:
        with self._database.transaction() as connection:
            row = connection.execute(
                "SELECT terms FROM dictionaries WHERE revision = ?", [revision]
            ).fetchone()
        if row is None:
            raise _Replaced
        return row["terms"]

    def _index(self, revision: str) -> Glossary:
        """Outside any transaction, since a large dictionary takes seconds."""
        return terms.as_glossary(terms.from_json(self._stored(revision)))


class _Replaced(Exception):
    """Another request has replaced a revision since it was looked up."""


def _write(connection: sqlite3.Connection, identifier: str, pair: Pair, rows: list[TermRow]) -> None:
    terms.check_count(len(rows))
    count = len(terms.preferred_targets(rows))
    connection.execute(
        "INSERT INTO dictionaries VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (glossary, source, target) DO UPDATE"
        " SET revision = excluded.revision, entry_count = excluded.entry_count, terms = excluded.terms",
        [identifier, *pair, uuid.uuid4().hex, count, terms.to_json(rows)],
    )
