"""Training examples as JSON lines. docs/training.md gives the keys."""

import json
import typing
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from levt_jax.config import Formality
from levt_jax.data.examples import CorpusUnit, TrainingExample
from levt_jax.data.parallel_files import text_lines
from levt_jax.errors import LevtError, LineError
from levt_jax.glossary.inline_forms import in_context
from levt_jax.text.languages import matches
from levt_jax.text.source_format import Gender, InlineTerm
from levt_jax.text.spans import Span
from levt_jax.text.words import whole_word_spans

JSONL_ENDINGS = (".jsonl", ".jsonl.gz", ".ndjson", ".ndjson.gz")


@dataclass(frozen=True)
class JsonlFile:
    """`source` and `target` are language codes, which are also the keys of the two sides."""

    path: Path
    source: str
    target: str

    @property
    def files(self) -> tuple[Path, ...]:
        return (self.path,)

    def __str__(self) -> str:
        return str(self.path)

    def __iter__(self) -> Iterator[TrainingExample]:
        return (unit.example for unit in self.units())

    def units(self) -> Iterator[CorpusUnit]:
        name = str(self.path)
        for number, line in enumerate(text_lines(self.path), 1):
            try:
                if line:
                    yield CorpusUnit(self._example(_record(line)), name, number)
            except LineError as error:
                raise LevtError(f"{name}, line {number}: {error}.") from None

    def _example(self, record: dict[str, Any]) -> TrainingExample:
        sides = record["translation"] if isinstance(record.get("translation"), dict) else record
        sides = {key.lower(): value for key, value in sides.items()}
        for keys in ((self.source.lower(), self.target.lower()), ("source", "target")):
            if all(key in sides for key in keys):
                source, target = (_text(sides, key) for key in keys)
                break
        else:
            raise LineError(
                f"it needs the keys '{self.source}' and '{self.target}', or 'source' and 'target'"
            )
        formality = _choice(record, "formality", Formality)
        terms = _terms(record, source)
        if matches(self.source, "en") and matches(self.target, "de"):
            terms = tuple((span, in_context(term, source, span) if span else term) for span, term in terms)
        return TrainingExample(source, target, terms, formality, _text(record, "draft") or None)


def jsonl_line(example: TrainingExample, **more: object) -> str:
    """The line that reads as this example. A term's `likely` form is not written, as reading finds it."""
    terms = [
        {
            "source": example.source[slice(*span)] if span else None,
            "target": term.targets,
            "exact": term.exact,
            "gender": None if term.gender == "plural" else term.gender,
        }
        for span, term in example.terms
    ]
    record = {**more, **example._asdict(), "terms": terms}
    given = {key: value for key, value in record.items() if value or key in ("source", "target")}
    return json.dumps(given, ensure_ascii=False) + "\n"


def _record(line: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise LineError("it is not a JSON object. Write one object on each line")
    return record


def _terms(record: dict[str, Any], line: str) -> tuple[tuple[Span | None, InlineTerm], ...]:
    """Terms with the same source take its occurrences in turn."""
    listed = record.get("terms") or []
    if not isinstance(listed, list) or not all(isinstance(term, dict) for term in listed):
        raise LineError("""'terms' must be a list such as [{"source": "dogs", "target": "Hund"}]""")
    terms, used = [], defaultdict[str, int](int)
    for term in listed:
        source, target = _text(term, "source"), term.get("target")
        targets = tuple(
            _text({"target": one}, "target") for one in (target if isinstance(target, list) else [target])
        )
        if not targets or not all(targets):
            raise LineError("a term needs a 'target' that is not blank")
        spans = list(whole_word_spans(line, source))[used[source] :]
        if source and not spans:
            raise LineError(f"the term's source {source[:60]!r} is not in the line as whole words")
        if not isinstance(exact := term.get("exact", False), bool):
            raise LineError("a term's 'exact' must be true or false")
        used[source] += 1
        terms.append(
            (spans[0] if spans else None, InlineTerm(targets, exact, _choice(term, "gender", Gender)))
        )
    return tuple(terms)


def _text(record: dict[str, Any], key: str) -> str:
    """Empty for a missing key or null."""
    value = "" if record.get(key) is None else record[key]
    if not isinstance(value, str):
        raise LineError(f"'{key}' must be a string")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise LineError(f"a \\u escape in '{key}' gives half of a surrogate pair") from None
    return value.strip()


def _choice(record: dict[str, Any], key: str, kind: Any) -> Any:
    if record.get(key) not in (None, *typing.get_args(kind)):
        raise LineError(f"'{key}' must be one of {', '.join(typing.get_args(kind))}")
    return record.get(key)
