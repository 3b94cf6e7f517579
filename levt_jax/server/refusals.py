"""Failures with an HTTP status of their own. Any other `LevtError` is a 400."""

from collections.abc import Mapping
from http import HTTPStatus

from levt_jax.errors import LevtError


class Refused(LevtError):
    """A request that is not carried out. The message goes to the client, and never to the log."""

    def __init__(self, status: int, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.status, self.headers = status, headers


def not_found(message: str) -> Refused:
    return Refused(HTTPStatus.NOT_FOUND, message)


def too_large(message: str) -> Refused:
    return Refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, message)


def too_many(message: str, *, retry_after: int) -> Refused:
    """`retry_after` is in seconds."""
    return Refused(HTTPStatus.TOO_MANY_REQUESTS, message, {"Retry-After": str(retry_after)})
