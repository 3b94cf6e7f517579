"""What surrounds every request: the host check, the answer to a failure, headers, metrics and the log."""

import time
from http import HTTPStatus

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from levt_jax.errors import LevtError
from levt_jax.server import access
from levt_jax.server.logs import log, log_bug
from levt_jax.server.refusals import Refused
from levt_jax.server.service import Service

_POLICY = (
    b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    b"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]
_LIBRETRANSLATE_PATHS = ("/translate", "/languages", "/detect", "/translate_file")
_POLLED_PATHS = ("/health", "/metrics")
_CLIENT_LEFT = 499


class Guard:
    """ASGI middleware. No exception passes it, since uvicorn would log the message."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service = app, service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request, started, status = Request(scope), time.perf_counter(), None

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message = {**message, "headers": [*message["headers"], *_HEADERS]}
            await send(message)

        try:
            if self._service.key is None:
                access.check_host(request.headers)
            await self._app(scope, receive, send_with_headers)
        except ClientDisconnect:
            pass
        except Exception as error:
            response = await failure_response(request, error)
            if status is None:
                await response(scope, receive, send_with_headers)
        self._record(scope, int(status or _CLIENT_LEFT), time.perf_counter() - started)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        """By the route's pattern, since a URL may hold a text, a key or an id."""
        route = getattr(scope.get("route"), "path", "other")
        self._service.metrics.requests.labels(route, status).inc()
        self._service.metrics.seconds.labels(route).observe(seconds)
        if route not in _POLLED_PATHS:
            method = scope["method"] if scope["method"] in ("GET", "POST", "PUT", "PATCH", "DELETE") else "-"
            log.info("%s %s %d %.0f ms", method, route, status, 1000 * seconds)


async def failure_response(request: Request, error: Exception) -> JSONResponse:
    """In LibreTranslate's shape on its paths, and otherwise in DeepL's."""
    refusal = _as_refusal(error)
    key = "error" if request.scope["path"] in _LIBRETRANSLATE_PATHS else "message"
    message = str(refusal).encode(errors="replace").decode()
    return JSONResponse({key: message}, refusal.status, refusal.headers)


def _as_refusal(error: Exception) -> Refused:
    match error:
        case Refused():
            return error
        case LevtError():
            return Refused(HTTPStatus.BAD_REQUEST, str(error))
        case HTTPException():
            return Refused(error.status_code, error.detail, error.headers)
        case RequestValidationError():
            return _invalid_parameter(error)
    log_bug(error)
    return Refused(HTTPStatus.INTERNAL_SERVER_ERROR, "The server failed. Its log says where.")


def _invalid_parameter(error: RequestValidationError) -> Refused:
    fault = error.errors()[0]
    name = ".".join(map(str, fault["loc"][1:])) or "body"
    if fault["type"] == "extra_forbidden":
        return Refused(HTTPStatus.BAD_REQUEST, f"The parameter '{name}' is not supported. Leave it out.")
    if fault["type"] == "missing":
        return Refused(HTTPStatus.BAD_REQUEST, f"The parameter '{name}' is missing.")
    status = HTTPStatus.REQUEST_ENTITY_TOO_LARGE if fault["type"] == "too_long" else HTTPStatus.BAD_REQUEST
    return Refused(status, f"The value for '{name}' is not supported. {fault['msg']}.")
