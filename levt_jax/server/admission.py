"""What comes before every handler of the APIs: the key, a place in the queue, and a body of bounded size.

Handlers declare JSON bodies and query parameters. Forms are turned into those here.
"""

from collections.abc import Awaitable, Callable, Coroutine
from typing import Any
from urllib.parse import urlencode

import pydantic_core
from fastapi import Request, Response, params
from fastapi.routing import APIRoute
from starlette.datastructures import FormData

from levt_jax.server import access, limits
from levt_jax.server.parameters import (
    body_parameters,
    declared_length,
    query_fields,
    query_parameters,
    read_body,
    with_body,
)
from levt_jax.server.service import service_of

_KEY_PARAMETERS = ("auth_key", "api_key")
"""As older DeepL clients and LibreTranslate's send the key."""


class TextRoute(APIRoute):
    """A route whose requests are small. Their key may be in the body."""

    max_bytes = limits.MAX_TEXT_BYTES

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def admit(request: Request) -> Response:
            return await self._admit(request, handle)

        return admit

    async def _admit(self, request: Request, handle: Callable[[Request], Awaitable[Response]]) -> Response:
        service = await service_of(request)
        if service.key is None:
            access.check_origin(request.headers)
        else:
            request = await self._with_key_checked(request, service.key)
        is_large = declared_length(request) > limits.LARGE_BYTES or "transfer-encoding" in request.headers
        with service.place(is_large):
            return await handle(await self._as_declared(request, await read_body(request, self.max_bytes)))

    async def _with_key_checked(self, request: Request, key: str) -> Request:
        """A stranger takes no place in the queue, and no more than a small body is read to look for a key."""
        given = access.key_in(request.headers) or _key_among(query_parameters(request))
        if not given and not self._takes_file:
            body = await read_body(request, limits.MAX_TEXT_BYTES)
            request, given = with_body(request.scope, body), _key_among(await body_parameters(request, body))
        access.check_key(given, key)
        return request

    @property
    def _takes_file(self) -> bool:
        return self.body_field is not None and isinstance(self.body_field.field_info, params.Form)

    async def _as_declared(self, request: Request, body: bytes) -> Request:
        """The request with all its parameters where the handler expects them, and without the key."""
        if self._takes_file:
            return _Upload(request, body)
        given = query_parameters(request) | await body_parameters(request, body)
        given = {name: value for name, value in given.items() if name not in _KEY_PARAMETERS}
        if self.body_field is None:  # DeepL's own client sends a form with a GET.
            return with_body({**request.scope, "query_string": urlencode(given, doseq=True).encode()}, b"")
        headers = [(b"content-type", b"application/json")]
        return with_body({**request.scope, "headers": headers}, pydantic_core.to_json(given))


class UploadRoute(TextRoute):
    """A route that takes a glossary or a document."""

    max_bytes = limits.MAX_UPLOAD_BYTES


class _Upload(Request):
    """A request with a file. Its form is completed from its query, as any other body is."""

    def __init__(self, request: Request, body: bytes) -> None:
        super().__init__(request.scope, with_body(request.scope, body).receive)
        self._query_fields = query_fields(request)

    async def form(self, **bounds: Any) -> FormData:  # type: ignore[override]
        form = await super().form(**bounds)
        fields = [*(field for field in self._query_fields if field[0] not in form), *form.multi_items()]
        return FormData([field for field in fields if field[0] not in _KEY_PARAMETERS])


def _key_among(parameters: dict[str, Any]) -> object:
    return next(filter(None, map(parameters.get, _KEY_PARAMETERS)), None)
