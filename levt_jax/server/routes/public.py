"""Routes that take no place in the queue, and so answer under any load. Only the metrics need the key."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse, PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel

from levt_jax.server import access
from levt_jax.server.directions import language_name
from levt_jax.server.refusals import not_found
from levt_jax.server.routes.libre import LIBRE_FAILURES
from levt_jax.server.service import CurrentService

router = APIRouter()

_PAGE = Path(__file__).parent.parent / "page"
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FILES = {path.name: path for path in _PAGE.iterdir() if path.suffix in _MEDIA_TYPES}
_KEYLESS: dict[str, object] = {"security": [{}]}


class LibreLanguage(BaseModel):
    code: str
    name: str
    targets: list[str]


@router.get("/", include_in_schema=False)
async def show_page() -> Response:
    return await show_page_file("index.html")


@router.get("/page/{name}", include_in_schema=False)
async def show_page_file(name: str) -> Response:
    if name not in _FILES:
        raise not_found("The page has no such file.")
    return FileResponse(_FILES[name], media_type=_MEDIA_TYPES[_FILES[name].suffix])


@router.get("/health", tags=["levt"], openapi_extra=_KEYLESS)
@router.head("/health", include_in_schema=False)
async def show_health() -> dict[str, str]:
    """The server takes connections only once its models are warm."""
    return {"status": "ok"}


@router.get("/languages", tags=["LibreTranslate"], openapi_extra=_KEYLESS, responses=LIBRE_FAILURES)
def list_libre_languages(service: CurrentService) -> list[LibreLanguage]:
    """As at LibreTranslate it needs no key, and Weblate sends none."""
    targets: dict[str, dict[str, None]] = {}
    for direction in service.directions.offered():
        targets.setdefault(direction.source, {})[direction.target] = None
        targets.setdefault(direction.target, {})
    return [LibreLanguage(code=tag, name=language_name(tag), targets=[*own]) for tag, own in targets.items()]


@router.get("/metrics", tags=["levt"], response_class=PlainTextResponse)
def show_metrics(request: Request, service: CurrentService) -> Response:
    """For Prometheus."""
    if service.key is not None:
        access.check_key(access.key_in(request.headers), service.key)
    return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)
