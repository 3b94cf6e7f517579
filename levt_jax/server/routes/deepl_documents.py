"""DeepL's API for documents: upload, status and download. Deleting a job early is our own addition."""

from http import HTTPStatus
from pathlib import PurePath
from typing import Annotated, Literal

from fastapi import APIRouter, File, Response, UploadFile
from pydantic import BaseModel, Field

from levt_jax.documents.formats import MAX_DOCUMENT_BYTES
from levt_jax.errors import LevtError
from levt_jax.server.admission import UploadRoute
from levt_jax.server.jobs import JobOutcome, JobProgress, LineProblem
from levt_jax.server.parameters import Parameters
from levt_jax.server.refusals import too_large
from levt_jax.server.routes.deepl_text import DeeplChoices
from levt_jax.server.routes.downloads import Download, download
from levt_jax.server.service import CurrentService
from levt_jax.server.uploads import file_name

router = APIRouter(route_class=UploadRoute, tags=["DeepL"])


class DocumentUpload(DeeplChoices):
    file: UploadFile
    filename: str | None = None
    output_format: str | None = Field(default=None, description="It can only be the file's own extension.")


class DocumentKey(Parameters):
    document_key: str


class DocumentHandle(BaseModel):
    document_id: str
    document_key: str


class DocumentStatus(BaseModel):
    document_id: str
    status: Literal["queued", "translating", "done", "error"]
    seconds_remaining: int | None = None
    billed_characters: int | None = None
    error_message: str | None = Field(
        default=None, description="With `done` too, if texts failed or are flagged."
    )
    progress: float | None = Field(
        default=None, description="Not DeepL's: the share that is done, from 0 to 1."
    )
    problems: list[LineProblem] | None = Field(
        default=None, description="Not DeepL's: the first 200 such texts."
    )


@router.post("/v2/document")
def upload_document(given: Annotated[DocumentUpload, File()], service: CurrentService) -> DocumentHandle:
    """Queues a document, or the lines of a .txt file. It is on the disk before the answer comes."""
    name, content = file_name(given.filename or given.file.filename), given.file.file.read()
    if len(content) > MAX_DOCUMENT_BYTES:
        raise too_large(f"{name} is larger than {MAX_DOCUMENT_BYTES:,} bytes. Split it.")
    if given.output_format and f".{given.output_format.lower()}" != PurePath(name).suffix.lower():
        raise LevtError("'output_format' is not supported: a document keeps its format. Leave it out.")
    direction, glossary = given.direction(service), None
    if given.glossary_id:
        glossary = service.glossaries.snapshot(given.glossary_id, direction.source, direction.target)
    identifier, key = service.jobs.add(name, content, direction, glossary)
    return DocumentHandle(document_id=identifier, document_key=key)


@router.post("/v2/document/{document_id}", response_model_exclude_none=True)
def show_document_status(document_id: str, given: DocumentKey, service: CurrentService) -> DocumentStatus:
    match state := service.jobs.state(document_id, given.document_key):
        case JobOutcome(error=None):
            return DocumentStatus(
                document_id=document_id,
                status="done",
                billed_characters=state.characters,
                error_message=_summary(state),
                problems=state.problems,
            )
        case JobOutcome():
            return DocumentStatus(document_id=document_id, status="error", error_message=state.error)
        case JobProgress():
            return DocumentStatus(
                document_id=document_id,
                status="translating",
                seconds_remaining=state.seconds_remaining,
                progress=state.share,
            )
    return DocumentStatus(document_id=document_id, status="queued")


@router.post("/v2/document/{document_id}/result", response_class=Download)
def download_document(document_id: str, given: DocumentKey, service: CurrentService) -> Response:
    """The translated file, which is then deleted."""
    name, content = service.jobs.result(document_id, given.document_key)
    return download(name, content, when_sent=lambda: service.jobs.delete(document_id))


@router.delete("/v2/document/{document_id}", status_code=HTTPStatus.NO_CONTENT)
def delete_document(document_id: str, given: DocumentKey, service: CurrentService) -> None:
    """Not DeepL's: stops the job if it is running, and deletes the document."""
    service.jobs.state(document_id, given.document_key)
    service.jobs.delete(document_id)


def _summary(outcome: JobOutcome) -> str | None:
    counts = {"left untranslated": outcome.failed, "flagged for checking": outcome.flagged}
    parts = [f"{count:,} {fate}" for fate, count in counts.items() if count]
    return f"Of {outcome.texts:,} texts: {', '.join(parts)}." if parts else None
