"""All that the routes of one server share."""

import collections
import contextlib
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Annotated

from fastapi import Depends, Request

from levt_jax.glossary import Glossary
from levt_jax.server import limits
from levt_jax.server.database import Database
from levt_jax.server.directions import Directions, ServedDirection
from levt_jax.server.glossaries import GlossaryStore
from levt_jax.server.jobs import DocumentJobs
from levt_jax.server.metrics import ServerMetrics
from levt_jax.server.refusals import too_many

if TYPE_CHECKING:
    from levt_jax.translator import Translator


class Service:
    """The models by name, the stored data, and the key that clients must give, if there is one."""

    def __init__(self, translators: Mapping[str, "Translator"], database: Database, key: str | None) -> None:
        self.key, self.metrics = key, ServerMetrics()
        self.directions = Directions(translators, self.metrics)
        self.glossaries = GlossaryStore(database)
        self.jobs = DocumentJobs(database, self.directions)
        self._in_flight: collections.Counter[bool] = collections.Counter(
            {False: 0, True: 0}
        )  # By `is_large`.
        self.metrics.in_flight.set_function(self._in_flight.total)
        self.metrics.documents.set_function(self.jobs.waiting)

    def glossary(self, identifier: str | None, direction: ServedDirection) -> Glossary | None:
        if identifier is None:
            return None
        return self.glossaries.for_translating(identifier, direction.source, direction.target)

    @contextlib.contextmanager
    def place(self, is_large: bool) -> Iterator[None]:
        """Holds one of the places for requests, or refuses. Only the event loop may call it."""
        is_full = self._in_flight.total() >= limits.MAX_REQUESTS
        if is_full or (is_large and self._in_flight[True] >= limits.MAX_LARGE_REQUESTS):
            raise too_many("The server is busy. Try again shortly.", retry_after=5 if is_large else 1)
        self._in_flight[is_large] += 1
        try:
            yield
        finally:
            self._in_flight[is_large] -= 1


async def service_of(request: Request) -> Service:
    return request.app.state.service


CurrentService = Annotated[Service, Depends(service_of)]
