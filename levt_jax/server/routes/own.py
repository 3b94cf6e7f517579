"""Our own routes for translating: `jsonl` objects in and out, and the list of models."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from levt_jax.config import Formality
from levt_jax.documents.lines import as_record, read_record
from levt_jax.server import limits
from levt_jax.server.admission import TextRoute
from levt_jax.server.directions import language_name
from levt_jax.server.parameters import LanguageCode, Parameters, SourceCode
from levt_jax.server.service import CurrentService

router = APIRouter(route_class=TextRoute, tags=["levt"])

_EXAMPLE = {"text": "The dog sleeps.", "terms": [{"source": "dog", "target": "Köter"}], "forbid": ["Hund"]}


class LinesParameters(Parameters):
    """Without `model`, the first one that fits `source` and `target` serves."""

    lines: list[dict[str, Any]] = Field(
        max_length=limits.MAX_TEXTS, description="As `--input-format jsonl` takes.", examples=[[_EXAMPLE]]
    )
    source: SourceCode | None = None
    target: LanguageCode | None = None
    model: str | None = None
    glossary_id: str | None = None
    formality: Formality | None = None
    inflect: bool | None = None


class TranslatedLines(BaseModel):
    lines: list[dict[str, Any]] = Field(description="As `--format jsonl` writes. Spans count code points.")


class OfferedDirection(BaseModel):
    model: str
    source: str
    target: str
    source_name: str
    target_name: str
    formality: bool


@router.post("/levt/translate")
def translate_lines(given: LinesParameters, service: CurrentService) -> TranslatedLines:
    """One object for each line, with its terms, flags and warnings. A line that fails has an `error`."""
    direction = service.directions.choose(given.source, given.target, given.model)
    glossary = service.glossary(given.glossary_id, direction)
    direction = direction.with_formality(given.formality).with_glossary(glossary, given.inflect)
    translations = direction.translate(list(map(read_record, given.lines)))
    return TranslatedLines(lines=[as_record(number, one) for number, one in enumerate(translations, 1)])


@router.get("/levt/models")
def list_models(service: CurrentService) -> list[OfferedDirection]:
    """Each model, once for each variety of its target language."""
    return [
        OfferedDirection(
            model=direction.name,
            source=direction.source,
            target=direction.target,
            source_name=language_name(direction.source),
            target_name=language_name(direction.target),
            formality=direction.takes_formality,
        )
        for direction in service.directions.offered()
    ]
