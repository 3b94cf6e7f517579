"""LibreTranslate's API for texts. Its list of languages needs no key, and is in `public`."""

from typing import Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from levt_jax.documents.units import Document
from levt_jax.server.admission import TextRoute
from levt_jax.server.parameters import LanguageCode, Parameters, SourceCode, TextList
from levt_jax.server.service import CurrentService
from levt_jax.server.texts import html_document, plain_document, translate_all


class LibreFailure(BaseModel):
    error: str


LIBRE_FAILURES: dict[int | str, dict[str, Any]] = {
    "default": {"model": LibreFailure, "description": "A refusal"}
}

router = APIRouter(route_class=TextRoute, tags=["LibreTranslate"], responses=LIBRE_FAILURES)


class LibreParameters(Parameters):
    q: str | TextList
    source: SourceCode = Field(description="With `auto`, the first model for the target serves.")
    target: LanguageCode
    format: Literal["text", "html"] = "text"
    alternatives: int = Field(default=0, ge=0, description="A preference. The answer lists none.")


class AssumedLanguage(BaseModel):
    """The source language of the model that served. Nothing is detected, so the confidence is 0."""

    language: str
    confidence: float = 0


class LibreTranslation(BaseModel):
    """If `q` is a list, each value is a list with an item for each text."""

    translatedText: str | list[str]
    detectedLanguage: AssumedLanguage | list[AssumedLanguage] | None = None
    alternatives: list[str] | list[list[str]] | None = None
    flags: list[str] | list[list[str]] | None = Field(
        default=None, description="Ours: why a person must check it."
    )
    warnings: list[str] | list[list[str]] | None = Field(
        default=None, description="Ours: what else is worth knowing."
    )


@router.post("/translate", response_model_exclude_none=True)
def translate_q(given: LibreParameters, service: CurrentService) -> LibreTranslation:
    """Translates `q`. If one text cannot be translated, the request fails with its number and the cause."""
    direction = service.directions.choose(None if given.source == "auto" else given.source, given.target)

    def read(text: str, name: str) -> Document:
        return html_document(text, name, direction) if given.format == "html" else plain_document(text)

    def shaped(values: list[Any]) -> Any:
        return values[0] if isinstance(given.q, str) else values

    answers = translate_all([given.q] if isinstance(given.q, str) else given.q, read, direction)
    flags, warnings = [answer.flags for answer in answers], [answer.warnings for answer in answers]
    assumed = [AssumedLanguage(language=direction.source)] * len(answers)
    return LibreTranslation(
        translatedText=shaped([answer.text for answer in answers]),
        detectedLanguage=shaped(assumed) if given.source == "auto" else None,
        alternatives=shaped([[]] * len(answers)) if given.alternatives else None,
        flags=shaped(flags) if any(flags) else None,
        warnings=shaped(warnings) if any(warnings) else None,
    )
