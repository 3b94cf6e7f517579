"""A glossary's rows, to and from the forms in which clients give and take them."""

import csv
import io
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal
from unicodedata import normalize

from pydantic import BaseModel, ConfigDict, TypeAdapter

from levt_jax.errors import LevtError
from levt_jax.glossary import Glossary
from levt_jax.glossary.entries import EntryRow, PartOfSpeech, TermGender, checked
from levt_jax.glossary.glossary import glossary_of_rows
from levt_jax.glossary.notices import Notice, abridged
from levt_jax.glossary.pairs import Pair
from levt_jax.glossary.reading import read_bytes
from levt_jax.server import limits
from levt_jax.server.refusals import too_large
from levt_jax.text import languages

EntriesFormat = Literal["tsv", "csv"]


class TermRow(BaseModel):
    """A source term, its translations with the preferred one first, and those that it must not get."""

    model_config = ConfigDict(extra="forbid")

    source: str
    targets: list[str] = []
    forbidden: list[str] = []
    gender: TermGender | None = None
    part_of_speech: PartOfSpeech | None = None


_ROWS = TypeAdapter(list[TermRow])


def to_json(rows: list[TermRow]) -> str:
    """As the database holds them."""
    return _ROWS.dump_json(rows, exclude_defaults=True).decode()


def from_json(stored: str) -> list[TermRow]:
    return _ROWS.validate_json(stored)


def as_glossary(rows: Iterable[TermRow]) -> Glossary:
    return glossary_of_rows([_entry_row(row) for row in rows])


def cleaned(rows: Iterable[TermRow]) -> list[TermRow]:
    """Without padding around their terms. Raises `LevtError` for the first row that is unusable."""
    result = []
    for number, row in enumerate(rows, 1):
        check_count(number)
        outcome = checked(_entry_row(row))
        if isinstance(outcome, Notice):
            raise LevtError(f"Entry {number}: {outcome.text}")
        result.append(_term_row(outcome))
    return result


def check_count(rows: int) -> None:
    if rows > limits.MAX_TERMS:
        raise too_large(f"A glossary holds at most {limits.MAX_TERMS:,} entries for a pair of languages.")


def from_entries(entries: str, form: EntriesFormat, pair: Pair) -> list[TermRow]:
    """DeepL's `entries`: a source and a target on each line, both taken as written."""
    lines = io.StringIO(entries.removeprefix("\ufeff"), newline="")
    records = csv.reader(lines, strict=True) if form == "csv" else (line.split("\t") for line in lines)
    try:
        rows = cleaned(_rows_of(records, form, pair))
    except csv.Error as error:
        raise LevtError(f"'entries' is not valid CSV: {error}.") from None
    if not rows:
        raise LevtError(f"'entries' holds no entry for {pair}.")
    return rows


def preferred_targets(rows: Iterable[TermRow]) -> dict[str, str]:
    """What DeepL's clients can be shown: one target for each source."""
    preferred: dict[str, str] = {}
    for row in rows:
        if row.targets:
            preferred.setdefault(row.source, row.targets[0])
    return preferred


def to_entries(rows: Iterable[TermRow]) -> str:
    return "\n".join(f"{source}\t{target}" for source, target in preferred_targets(rows).items())


def from_file(data: bytes, name: str, pair: Pair) -> tuple[list[TermRow], list[str]]:
    """The rows of any file that `--glossary` takes, and the warnings about it."""
    contents = read_bytes(data, name)
    entries = contents.entries(pair)
    check_count(len(entries.keys))
    if not entries:
        raise LevtError(f"{name} has no entries.")
    warnings = [*contents.warnings_for(pair), *abridged(entries.notices(), name)]
    return [_term_row(row) for entry in entries for row in entry.rows], warnings


def to_workbook(rows: Sequence[TermRow], pair: Pair) -> bytes:
    """An XLSX file that `from_file` reads back. Unlike in CSV, a term such as `=SUM` stays text in it."""
    import openpyxl

    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append([*pair, "forbidden", "gender", "part of speech"])
    for row in rows:
        for index, (target, forbidden) in enumerate(itertools.zip_longest(row.targets, row.forbidden)):
            sheet.append([row.source, target, forbidden, None if index else row.gender, row.part_of_speech])
    for cell in itertools.chain.from_iterable(sheet.rows):
        cell.data_type = "s"
    for column in "ABC":
        sheet.column_dimensions[column].width = 32
    book.save(content := io.BytesIO())
    return content.getvalue()


def _rows_of(records: Iterable[list[str]], form: EntriesFormat, pair: Pair) -> Iterator[TermRow]:
    """A CSV record may name its languages in two more cells. DeepL passes over those of another pair."""
    for number, cells in enumerate(records, 1):
        if not "".join(cells).strip():
            continue
        if form == "csv" and len(cells) == 4:
            named = Pair(*(cell.strip() or None for cell in cells[2:]))
            if not all(languages.identify(language) for language in named if language):
                raise LevtError(f"Line {number} of 'entries' must name two languages after its terms.")
            if not named.matches(pair):
                continue
        elif len(cells) != 2:
            separator = "comma" if form == "csv" else "tab"
            raise LevtError(f"Line {number} of 'entries' must be a source, one {separator} and a target.")
        yield TermRow(source=cells[0], targets=[cells[1]])


def _entry_row(row: TermRow) -> EntryRow:
    if row.gender or row.part_of_speech:
        return 0, row.source, tuple(row.targets), tuple(row.forbidden), (row.gender, row.part_of_speech)
    return 0, row.source, tuple(row.targets), tuple(row.forbidden)


def _term_row(row: EntryRow) -> TermRow:
    gender, part = row[4] if len(row) == 5 else (None, None)
    # Text that was copied on a Mac may spell `ü` as two characters, which a translation should not.
    (source,), targets, forbidden = (
        [normalize("NFC", term) for term in terms] for terms in ([row[1]], *row[2:4])
    )
    return TermRow(source=source, targets=targets, forbidden=forbidden, gender=gender, part_of_speech=part)
