"""A test set: sentences with their references and terms."""

import io
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from levt_jax.documents.lines import InputFormat, read_lines
from levt_jax.errors import LevtError
from levt_jax.evaluation.sentences import check_aligned, extension, read_requests, read_text
from levt_jax.evaluation.sgml import SgmlSegment, read_segments
from levt_jax.evaluation.term_lists import read_term_list
from levt_jax.files import replacing_file
from levt_jax.glossary.pairs import Pair
from levt_jax.requests import Constraint, Request

MAX_TERMS = 200
"""In one sentence."""

_WITH_TERMS: dict[str, InputFormat] = {"tsv": "tsv", "jsonl": "jsonl"}
_SGML = ("sgm", "sgml")


@dataclass(frozen=True)
class Example:
    """A term that is required twice is listed twice.

    Attributes:
        terms: With every form that counts in scoring.
        listed: The terms less the forms that only the reference gave, if it gave any.
    """

    source: str
    reference: str
    terms: tuple[Constraint, ...] = ()
    forbid: tuple[str, ...] = ()
    listed: tuple[Constraint, ...] = ()

    @property
    def asked(self) -> tuple[Constraint, ...]:
        """The terms that a system gets."""
        return self.listed or self.terms

    def with_terms(self, terms: tuple[Constraint, ...]) -> "Example":
        return replace(self, terms=terms, listed=())


def read_examples(source: Path, reference: Path) -> list[Example]:
    """With the terms that the source holds, if it is `.tsv`, `.jsonl` or `.sgm`."""
    if extension(source) in _SGML:
        sources = _tagged_sources(source, reference)
    else:
        requests = read_requests(source, _WITH_TERMS.get(extension(source), "text"))
        sources = [Example(one.text, "", one.terms, one.forbid) for one in requests]
    references = read_translations(reference)
    check_aligned(source, sources, reference, references)
    if not any(map(str.strip, references)):
        raise LevtError(f"{reference} holds no text. Give a reference translation for each line.")
    examples = [replace(one, reference=text) for one, text in zip(sources, references, strict=True)]
    return _within_limit(examples, source)


def read_translations(path: Path) -> list[str]:
    """A reference, or a system's output."""
    if extension(path) == "jsonl":
        raise LevtError(f"{path} would be scored with its JSON syntax. Give plain text, a sentence a line.")
    if extension(path) in _SGML:
        return [segment.text for segment in read_segments(path)]
    return read_text(path)


def with_term_list(examples: Sequence[Example], path: Path, languages: Pair | None = None) -> list[Example]:
    """The examples with the terms of a published list. Only one of WMT23 needs `languages`."""
    terms = read_term_list(path, languages or Pair())
    check_aligned(path, terms, "the source", examples)
    return _within_limit([one.with_terms(own) for one, own in zip(examples, terms, strict=True)], path)


def write_sources(examples: Sequence[Example], path: Path) -> None:
    """Saves the sources and their terms, as input for `levt translate` and `levt evaluate`."""
    format = _WITH_TERMS.get(path.suffix.lower()[1:])
    if format is None:
        raise LevtError(f"{path} must end in .tsv or .jsonl, which chooses its format.")
    with replacing_file(path) as stream:
        for number, example in enumerate(examples, 1):
            stream.write(_tsv_line(example, path, number) if format == "tsv" else _jsonl_line(example))


def _tsv_line(example: Example, path: Path, number: int) -> bytes:
    columns = (f"{term.source or ''}|||{term.forms[0]}" for term in example.asked)
    line = "\t".join([example.source, *columns]).encode() + b"\n"
    if list(read_lines(io.BytesIO(line), "tsv")) != [Request(example.source, example.asked, example.forbid)]:
        raise LevtError(
            f"{path} cannot hold sentence {number} exactly: tsv has no way to write a tab, '|||', a term "
            "with several forms or a forbidden one. Name a .jsonl file."
        )
    return line


def _jsonl_line(example: Example) -> bytes:
    terms = [{"source": term.source, "target": term.target} for term in example.asked]
    record = {"text": example.source, "terms": terms} | ({"forbid": example.forbid} if example.forbid else {})
    return json.dumps(record, ensure_ascii=False).encode() + b"\n"


def _tagged_sources(source: Path, reference: Path) -> list[Example]:
    segments = read_segments(source)
    if extension(reference) not in _SGML:
        return [_tagged(segment, None) for segment in segments]
    translated = read_segments(reference)
    check_aligned(source, segments, reference, translated)
    for one, other in zip(segments, translated, strict=True):
        if one.id != other.id:
            raise LevtError(
                f"{source}, line {one.line} is segment {one.id!r}, but {reference}, line {other.line} is "
                f"segment {other.id!r}. Put the segments of both in the same order."
            )
    return list(map(_tagged, segments, translated))


def _tagged(segment: SgmlSegment, translated: SgmlSegment | None) -> Example:
    """The reference's own wording counts too, since a tag may list only the dictionary form."""
    terms, listed = [], []
    for tag in segment.tags:
        used = [other.words for other in translated.tags if other.entry == tag.entry] if translated else []
        terms.append(_constraint(tag.words, [*tag.forms, *used]))
        listed.append(_constraint(tag.words, tag.forms))
    return Example(segment.text, "", tuple(terms), listed=() if listed == terms else tuple(listed))


def _constraint(source: str, forms: Sequence[str]) -> Constraint:
    forms = tuple(dict.fromkeys(forms))
    return Constraint(source=source, target=forms if len(forms) > 1 else forms[0])


def _within_limit(examples: list[Example], path: Path) -> list[Example]:
    for number, example in enumerate(examples, 1):
        if len(example.terms) > MAX_TERMS:
            raise LevtError(f"{path}: sentence {number} has over {MAX_TERMS} terms, the limit. Split it.")
    return examples
