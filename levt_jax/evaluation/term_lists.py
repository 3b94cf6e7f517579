"""Published term lists, whose line n holds the terms of sentence n."""

import csv
import json
from pathlib import Path

from levt_jax.errors import LevtError, LineError
from levt_jax.evaluation.sentences import read_text
from levt_jax.glossary.pairs import Pair
from levt_jax.requests import Constraint
from levt_jax.text.languages import closest

Terms = tuple[Constraint, ...]


def read_term_list(path: Path, languages: Pair) -> list[Terms]:
    """The terms of each sentence, from a list of Dinu et al. (2019) or of the WMT23 terminology task.

    Args:
        languages: Which keys of a WMT23 list are the source and the target.
    """
    lines = [(number, line) for number, line in enumerate(read_text(path), 1) if line.strip()]
    is_json = any(line.lstrip().startswith("[") for _, line in lines)
    terms = []
    for row, (number, line) in enumerate(lines):
        try:
            terms.append(_wmt23_terms(line, languages) if is_json else _dinu_terms(line, row))
        except LineError as error:
            raise LevtError(f"{path}, line {number}: {error}.") from None
    return terms


def _dinu_terms(line: str, row: int) -> Terms:
    try:
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter="\t", strict=True))]
    except csv.Error:
        raise LineError("a cell is too long, or has a stray quote or carriage return; remove it") from None
    if len(cells) < 2 or cells[0] != str(row) or not cells[1].isdecimal():
        raise LineError(
            f"expected the row number {row}, a line number, then source and target terms in pairs, all "
            "separated by tabs. To draw terms from a glossary, use --dictionary"
        )
    pairs = [pair for pair in zip(cells[2::2], [*cells[3::2], ""], strict=False) if any(pair)]
    if not all(map(all, pairs)):
        raise LineError("a term lacks its source or its target; give both")
    return tuple(Constraint(source=source, target=target) for source, target in pairs)


def _wmt23_terms(line: str, languages: Pair) -> Terms:
    try:
        records = json.loads(line)
        json.dumps(records, ensure_ascii=False).encode()  # Half of a surrogate pair is not text.
    except (ValueError, RecursionError):
        records = None
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise LineError('write one JSON list on each line, such as [{"en": "dog", "de": "Hund"}] or []')
    return tuple(
        Constraint(source=_side(record, languages.source), target=_side(record, languages.target))
        for record in records
    )


def _side(record: dict[str, str], language: str | None) -> str:
    if language and (keys := closest(language, record)):
        return record[keys[0]]
    raise LineError(
        f"a term has the keys {', '.join(map(repr, record))[:60] or 'none'}; "
        "say which is which with --source and --target"
    )
