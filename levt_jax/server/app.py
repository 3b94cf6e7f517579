"""The application, its OpenAPI description, and the HTTP server that runs it."""

import contextlib
from collections.abc import AsyncIterator
from typing import Any

import anyio.to_thread
import uvicorn
from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from levt_jax import __version__
from levt_jax.server import limits
from levt_jax.server.guard import Guard, failure_response
from levt_jax.server.parameters import FORM
from levt_jax.server.routes import (
    deepl_documents,
    deepl_glossaries,
    deepl_text,
    libre,
    own,
    own_glossaries,
    public,
)
from levt_jax.server.service import Service

_SPARE_THREADS = 8
"""For the page and for downloads, which take no place in the queue."""


class FailureMessage(BaseModel):
    """What was wrong, and how to mend it."""

    message: str


def create_app(service: Service) -> FastAPI:
    @contextlib.asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        anyio.to_thread.current_default_thread_limiter().total_tokens = limits.MAX_REQUESTS + _SPARE_THREADS
        with service.jobs.working():
            yield

    app = FastAPI(
        title="levt",
        summary="Machine translation with guaranteed terminology, through DeepL's and LibreTranslate's APIs.",
        version=__version__,
        lifespan=lifespan,
        docs_url=None,  # Both pages load scripts from elsewhere.
        redoc_url=None,
        redirect_slashes=False,
        # An OpenTelemetry exporter in the environment would get URLs and exceptions' messages.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        responses={"default": {"model": FailureMessage, "description": "A refusal"}},
        exception_handlers={HTTPException: failure_response, RequestValidationError: failure_response},
    )
    app.state.service = service
    app.add_middleware(Guard, service=service)
    for module in (deepl_text, deepl_glossaries, deepl_documents, libre, own, own_glossaries, public):
        app.include_router(module.router)
    _complete(app.openapi())
    return app


def create_server(service: Service) -> uvicorn.Server:
    """Its `run(sockets=...)` returns after SIGTERM, once the requests in flight are answered."""
    config = uvicorn.Config(
        create_app(service),
        ws="none",
        lifespan="on",
        log_config=None,
        access_log=False,  # It holds the query, and so texts and keys.
        server_header=False,
        proxy_headers=False,
        timeout_graceful_shutdown=limits.DRAINING_SECONDS,
    )
    return uvicorn.Server(config)


def _complete(description: dict[str, Any]) -> None:
    """Adds what FastAPI cannot know, since it happens in `admission` and `guard`."""
    scheme = {"type": "http", "scheme": "bearer", "description": "Or `Authorization: DeepL-Auth-Key KEY`"}
    description["components"]["securitySchemes"] = {"key": scheme}
    description["security"] = [{"key": []}]
    for path, operations in description["paths"].items():
        for operation in operations.values():  # A refusal is JSON even where a success is a file.
            refusal = operation["responses"]["default"]
            refusal["content"] = {"application/json": next(iter(refusal["content"].values()))}
        content = operations.get("post", {}).get("requestBody", {}).get("content", {})
        if "application/json" in content and path.startswith(("/v2/", "/translate")):
            content[FORM] = content["application/json"]
