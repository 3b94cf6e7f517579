"""Our own routes for glossaries, with what DeepL's cannot hold: alternatives, forbidden terms and files."""

from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, File, Response, UploadFile
from pydantic import BaseModel, Field

from levt_jax.glossary.pairs import Pair
from levt_jax.server import terms
from levt_jax.server.admission import UploadRoute
from levt_jax.server.glossaries import StoredGlossary, language_pair
from levt_jax.server.parameters import GlossaryName, LanguageCode, Parameters, SourceCode
from levt_jax.server.routes.downloads import Download, download
from levt_jax.server.service import CurrentService
from levt_jax.server.terms import TermRow
from levt_jax.server.uploads import file_name

router = APIRouter(route_class=UploadRoute, tags=["levt"])


class GlossaryFile(Parameters):
    file: UploadFile
    source: SourceCode
    target: LanguageCode


class TermsOfFile(BaseModel):
    terms: list[TermRow]
    warnings: list[str]


class NamedTerms(Parameters):
    name: GlossaryName
    source: SourceCode
    target: LanguageCode
    terms: list[TermRow]


class EditedTerms(NamedTerms):
    revision: str = Field(description="The one that was read. If it is no longer current, the answer is 409.")


class SavedTerms(EditedTerms):
    glossary_id: str


@router.post("/levt/terms")
def read_glossary_file(given: Annotated[GlossaryFile, File()]) -> TermsOfFile:
    """The terms of a CSV, TSV, XLSX, TBX or TMX file. Nothing is stored."""
    language_pair(given.source, given.target)
    name, pair = file_name(given.file.filename), Pair(given.source, given.target)
    rows, warnings = terms.from_file(given.file.file.read(), name, pair)
    return TermsOfFile(terms=rows, warnings=warnings)


@router.post("/levt/glossaries", status_code=HTTPStatus.CREATED)
def create_glossary(given: NamedTerms, service: CurrentService) -> SavedTerms:
    """DeepL's routes list, use and delete it like any other."""
    pair, rows = language_pair(given.source, given.target), terms.cleaned(given.terms)
    return _saved(service.glossaries.create(given.name, {pair: rows}), pair, rows)


@router.get("/levt/glossaries/{glossary_id}")
def show_terms(
    glossary_id: str, source: SourceCode, target: LanguageCode, service: CurrentService
) -> SavedTerms:
    glossary, rows = service.glossaries.rows(glossary_id, pair := language_pair(source, target))
    return _saved(glossary, pair, rows)


@router.put("/levt/glossaries/{glossary_id}")
def save_terms(glossary_id: str, given: EditedTerms, service: CurrentService) -> SavedTerms:
    pair, rows = language_pair(given.source, given.target), terms.cleaned(given.terms)
    return _saved(
        service.glossaries.save_edit(glossary_id, pair, rows, given.name, given.revision), pair, rows
    )


@router.get("/levt/glossaries/{glossary_id}/xlsx", response_class=Download)
def download_terms(
    glossary_id: str, source: SourceCode, target: LanguageCode, service: CurrentService
) -> Response:
    """A workbook that `--glossary` and `/levt/terms` read."""
    glossary, rows = service.glossaries.rows(glossary_id, pair := language_pair(source, target))
    return download(f"{glossary.name}.xlsx", terms.to_workbook(rows, pair))


def _saved(glossary: StoredGlossary, pair: Pair, rows: list[TermRow]) -> SavedTerms:
    stored = glossary.dictionary(pair)
    return SavedTerms(
        glossary_id=glossary.id,
        name=glossary.name,
        source=stored.source,
        target=stored.target,
        revision=stored.revision,
        terms=rows,
    )
