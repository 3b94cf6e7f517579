"""A request's parameters, whether they come as JSON, as a form or in the query, and their validation."""

import asyncio
from collections.abc import Iterable
from http import HTTPStatus
from typing import Annotated, Any
from urllib.parse import parse_qsl

import pydantic_core
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator
from starlette.requests import Request
from starlette.types import Message, Scope

from levt_jax.errors import LevtError
from levt_jax.server import limits
from levt_jax.server.refusals import Refused, too_large

FORM = "application/x-www-form-urlencoded"

_MAX_FIELDS = limits.MAX_TEXTS + 100


def _listed(value: object) -> object:
    """A form cannot tell one value from a list of one."""
    return [value] if isinstance(value, str) else value


TextList = Annotated[list[str], Field(min_length=1, max_length=limits.MAX_TEXTS), BeforeValidator(_listed)]
NameList = Annotated[list[str], BeforeValidator(_listed)]
LanguageCode = Annotated[str, StringConstraints(max_length=40), Field(examples=["de"])]
SourceCode = Annotated[str, StringConstraints(max_length=40), Field(examples=["en"])]
GlossaryName = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=limits.MAX_NAME_LENGTH)
]


class Parameters(BaseModel):
    """A parameter that is not declared is refused by name. One that is optional may be empty or null."""

    model_config = ConfigDict(extra="forbid", protected_namespaces=())

    @model_validator(mode="before")
    @classmethod
    def _without_empty_values(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        required = {name for name, field in cls.model_fields.items() if field.is_required()}
        return {name: value for name, value in given.items() if name in required or value not in (None, "")}


def declared_length(request: Request) -> int:
    return int(request.headers.get("content-length", 0))


async def read_body(request: Request, limit: int) -> bytes:
    """Beyond `limit` bytes nothing more is read."""
    refusal = too_large(f"The request is larger than {limit:,} bytes. Send less at a time.")
    if declared_length(request) > limit:
        raise refusal
    body = bytearray()
    try:
        async with asyncio.timeout(limits.BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > limit:
                    raise refusal
    except TimeoutError:
        message = f"The request did not arrive within {limits.BODY_SECONDS} seconds."
        raise Refused(HTTPStatus.REQUEST_TIMEOUT, message) from None
    return bytes(body)


def with_body(scope: Scope, body: bytes) -> Request:
    async def receive() -> Message:
        return {"type": "http.request", "body": body}

    return Request(scope, receive)


def query_fields(request: Request) -> list[tuple[str, str]]:
    return _form_fields(request.scope["query_string"])


def query_parameters(request: Request) -> dict[str, Any]:
    return _grouped(query_fields(request))


async def body_parameters(request: Request, body: bytes) -> dict[str, Any]:
    """A field that a form repeats becomes a list."""
    kind = request.headers.get("content-type", FORM).partition(";")[0].strip().lower()
    if not body:
        return {}
    if kind == "application/json":
        return _json_parameters(body)
    if kind == FORM:
        if body.startswith(b"{"):
            raise LevtError("The request looks like JSON. Send it with 'Content-Type: application/json'.")
        return _grouped(_form_fields(body))
    if kind == "multipart/form-data":
        async with with_body(request.scope, body).form(max_files=0, max_fields=_MAX_FIELDS) as form:
            return _grouped(form.multi_items())
    raise Refused(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "Send the request as JSON or as a form.")


def _json_parameters(body: bytes) -> dict[str, Any]:
    """Unlike the standard library's, this parser refuses lone surrogates and bounds the nesting."""
    try:
        value = pydantic_core.from_json(body.removeprefix(b"\xef\xbb\xbf"), allow_inf_nan=False)
    except ValueError as error:
        raise LevtError(f"The request is not valid JSON in UTF-8: {error}.") from None
    if not isinstance(value, dict):
        raise LevtError("The request's JSON must be an object.")
    return value


def _form_fields(encoded: bytes) -> list[tuple[str, str]]:
    """Starlette's parser would garble both unescaped UTF-8, which curl sends, and other encodings."""
    if encoded.count(b"&") >= _MAX_FIELDS:
        raise too_large(f"A request holds at most {limits.MAX_TEXTS:,} texts.")
    try:
        return parse_qsl(encoded.decode(), keep_blank_values=True, errors="strict")
    except UnicodeDecodeError:
        raise LevtError("The request's parameters are not valid UTF-8.") from None


def _grouped(fields: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    lists: dict[str, list[Any]] = {}
    for name, value in fields:
        lists.setdefault(name, []).append(value)
    return {name: values[0] if len(values) == 1 else values for name, values in lists.items()}
