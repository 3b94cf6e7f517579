"""DeepL's glossaries: v2 with one pair of languages each, and v3 with several. Both show the same store."""

from collections.abc import Iterable
from datetime import UTC, datetime
from http import HTTPStatus

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from levt_jax.errors import LevtError
from levt_jax.glossary.pairs import Pair
from levt_jax.server import terms
from levt_jax.server.admission import UploadRoute
from levt_jax.server.glossaries import StoredDictionary, StoredGlossary, language_pair
from levt_jax.server.parameters import GlossaryName, LanguageCode, Parameters, SourceCode
from levt_jax.server.service import CurrentService
from levt_jax.server.terms import EntriesFormat, TermRow

router = APIRouter(route_class=UploadRoute, tags=["DeepL"])


class TsvResponse(Response):
    media_type = "text/tab-separated-values"


class DictionaryEntries(Parameters):
    source_lang: SourceCode
    target_lang: LanguageCode
    entries: str = Field(examples=["dog\tHund"])
    entries_format: EntriesFormat = "tsv"

    @property
    def pair(self) -> Pair:
        return language_pair(self.source_lang, self.target_lang)


class NewV2Glossary(DictionaryEntries):
    name: GlossaryName


class NewV3Glossary(Parameters):
    name: GlossaryName
    dictionaries: list[DictionaryEntries] = Field(min_length=1)


class GlossaryPatch(Parameters):
    name: GlossaryName | None = None
    dictionaries: list[DictionaryEntries] = Field(default_factory=list)


class DictionaryInfo(BaseModel):
    source_lang: str
    target_lang: str
    entry_count: int

    @classmethod
    def of(cls, stored: StoredDictionary) -> "DictionaryInfo":
        return cls(source_lang=stored.source, target_lang=stored.target, entry_count=stored.entry_count)


class V2Glossary(DictionaryInfo):
    glossary_id: str
    name: str
    creation_time: str
    ready: bool = True


class V3Glossary(BaseModel):
    glossary_id: str
    name: str
    creation_time: str
    dictionaries: list[DictionaryInfo]


class V2Glossaries(BaseModel):
    glossaries: list[V2Glossary]


class V3Glossaries(BaseModel):
    glossaries: list[V3Glossary]


class V3Entries(BaseModel):
    dictionaries: list[DictionaryEntries]


@router.post("/v2/glossaries", status_code=HTTPStatus.CREATED)
def create_v2_glossary(given: NewV2Glossary, service: CurrentService) -> V2Glossary:
    return _as_v2(service.glossaries.create(given.name, _parsed([given])))


@router.get("/v2/glossaries")
def list_v2_glossaries(service: CurrentService) -> V2Glossaries:
    """Those with one dictionary. Version 2 cannot describe the others."""
    return V2Glossaries(
        glossaries=[_as_v2(one) for one in service.glossaries.all() if len(one.dictionaries) == 1]
    )


@router.get("/v2/glossaries/{glossary_id}")
def show_v2_glossary(glossary_id: str, service: CurrentService) -> V2Glossary:
    return _as_v2(service.glossaries.get(glossary_id))


@router.get("/v2/glossaries/{glossary_id}/entries", response_class=TsvResponse)
def show_v2_entries(glossary_id: str, service: CurrentService) -> Response:
    """Each source with its preferred target."""
    only = _only_dictionary(service.glossaries.get(glossary_id))
    _, rows = service.glossaries.rows(glossary_id, Pair(only.source, only.target))
    return TsvResponse(terms.to_entries(rows))


@router.delete("/v2/glossaries/{glossary_id}", status_code=HTTPStatus.NO_CONTENT)
@router.delete("/v3/glossaries/{glossary_id}", status_code=HTTPStatus.NO_CONTENT)
def delete_glossary(glossary_id: str, service: CurrentService) -> None:
    service.glossaries.delete(glossary_id)


@router.post("/v3/glossaries", status_code=HTTPStatus.CREATED)
def create_v3_glossary(given: NewV3Glossary, service: CurrentService) -> V3Glossary:
    return _as_v3(service.glossaries.create(given.name, _parsed(given.dictionaries)))


@router.get("/v3/glossaries")
def list_v3_glossaries(service: CurrentService) -> V3Glossaries:
    return V3Glossaries(glossaries=[_as_v3(glossary) for glossary in service.glossaries.all()])


@router.get("/v3/glossaries/{glossary_id}")
def show_v3_glossary(glossary_id: str, service: CurrentService) -> V3Glossary:
    return _as_v3(service.glossaries.get(glossary_id))


@router.patch("/v3/glossaries/{glossary_id}")
def patch_glossary(glossary_id: str, given: GlossaryPatch, service: CurrentService) -> V3Glossary:
    """Renames it, or adds entries. A new entry takes the place of those with the same source."""
    return _as_v3(service.glossaries.merge(glossary_id, _parsed(given.dictionaries), given.name))


@router.get("/v3/glossaries/{glossary_id}/entries")
def show_v3_entries(
    glossary_id: str, source_lang: SourceCode, target_lang: LanguageCode, service: CurrentService
) -> V3Entries:
    """Each source with its preferred target."""
    glossary, rows = service.glossaries.rows(glossary_id, pair := language_pair(source_lang, target_lang))
    stored = glossary.dictionary(pair)
    entries = DictionaryEntries(
        source_lang=stored.source, target_lang=stored.target, entries=terms.to_entries(rows)
    )
    return V3Entries(dictionaries=[entries])


@router.put("/v3/glossaries/{glossary_id}/dictionaries")
def replace_dictionary(glossary_id: str, given: DictionaryEntries, service: CurrentService) -> DictionaryInfo:
    return DictionaryInfo.of(service.glossaries.replace(glossary_id, _parsed([given])).dictionary(given.pair))


@router.delete("/v3/glossaries/{glossary_id}/dictionaries", status_code=HTTPStatus.NO_CONTENT)
def delete_dictionary(
    glossary_id: str, source_lang: SourceCode, target_lang: LanguageCode, service: CurrentService
) -> None:
    service.glossaries.delete_dictionary(glossary_id, language_pair(source_lang, target_lang))


def _parsed(dictionaries: Iterable[DictionaryEntries]) -> dict[Pair, list[TermRow]]:
    parsed: dict[Pair, list[TermRow]] = {}
    for given in dictionaries:
        if given.pair in parsed:
            raise LevtError(f"There are two dictionaries for {given.pair}. Give their entries as one.")
        parsed[given.pair] = terms.from_entries(given.entries, given.entries_format, given.pair)
    return parsed


def _only_dictionary(glossary: StoredGlossary) -> StoredDictionary:
    if len(glossary.dictionaries) != 1:
        raise LevtError(f"This glossary has {len(glossary.dictionaries)} dictionaries. Use /v3/glossaries.")
    return glossary.dictionaries[0]


def _as_v2(glossary: StoredGlossary) -> V2Glossary:
    dictionary = DictionaryInfo.of(_only_dictionary(glossary))
    return V2Glossary(
        glossary_id=glossary.id, name=glossary.name, creation_time=_created(glossary), **dict(dictionary)
    )


def _as_v3(glossary: StoredGlossary) -> V3Glossary:
    return V3Glossary(
        glossary_id=glossary.id,
        name=glossary.name,
        creation_time=_created(glossary),
        dictionaries=[DictionaryInfo.of(dictionary) for dictionary in glossary.dictionaries],
    )


def _created(glossary: StoredGlossary) -> str:
    """DeepL's client needs the fraction of a second, even if it is zero."""
    return datetime.fromtimestamp(glossary.created, UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
