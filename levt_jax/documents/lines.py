"""One segment a line, in and out: the `text`, `tsv` and `jsonl` formats, streamed."""

import codecs
import functools
import io
import itertools
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO, Literal

from levt_jax.errors import LevtError, LineError, suggestion
from levt_jax.requests import Constraint, Request, Translation
from levt_jax.text.encoding import evident_encoding

InputFormat = Literal["text", "tsv", "jsonl"]
OutputFormat = Literal["text", "jsonl"]

MAX_LINE_BYTES = 1_000_000

_CHUNK_BYTES = 65_536
_LINE_BREAK = re.compile(r"\r\n?|\n")
_MATCH_KEYS = ("source", "translation", "similarity", "file", "line", "context")
_UNICODE_LINE_BREAK = re.compile("[\x85\u2028\u2029]")
_QUOTED = re.compile(r'"(?:[^"]|"")++"')
_SURROGATE = re.compile("[\ud800-\udfff]")


def read_lines(stream: BinaryIO, format: InputFormat, encoding: str | None = None) -> Iterator[Request]:
    """Exactly one request for each line, as soon as the line has arrived.

    Lines end at LF or CRLF, or at CR in a file that has no LF. The text is in `encoding`, by default UTF-8,
    unless it is evidently UTF-16 or UTF-32. One damaged line fails alone. Another encoding is refused.
    """
    parse = {"text": _parse_text, "tsv": _parse_tsv, "jsonl": _parse_jsonl}[format]
    invalid, beyond_ascii = [], False
    for number, line in enumerate(_lines(_utf8_chunks(stream, encoding)), 1):
        if len(line) > MAX_LINE_BYTES:
            yield Request("", error=f"the line is longer than {MAX_LINE_BYTES:,} bytes; end lines with LF")
            continue
        if not line.isascii() and not beyond_ascii:
            if not (beyond_ascii := line.decode(errors="ignore").encode() == line):
                invalid.append(number)
            if len(invalid) == 2:
                raise LevtError(
                    f"Lines {invalid[0]} and {number} are not valid {encoding or 'UTF-8'}. Save the file as "
                    "UTF-8, or give `levt translate` its --encoding, such as cp1252."
                )
        try:
            yield parse(_decode(line))
        except LineError as error:
            yield Request(line.decode(errors="replace"), error=str(error))


def read_record(record: object) -> Request:
    """The request for a `jsonl` object that is already parsed. One that is not valid gets an `error`."""
    try:
        return _parse_record(record)
    except LineError as error:
        return Request(json.dumps(record, ensure_ascii=False), error=str(error))


def format_line(number: int, translation: Translation, format: OutputFormat) -> bytes:
    """Exactly one line of output, with its LF."""
    if format == "text":
        return _LINE_BREAK.sub(" ", translation.text).encode(errors="replace") + b"\n"
    line = json.dumps(as_record(number, translation), ensure_ascii=False)
    # JSON allows these unescaped, but readers such as `str.splitlines` would cut the line at them.
    line = _UNICODE_LINE_BREAK.sub(lambda match: f"\\u{ord(match[0]):04x}", line)
    return line.encode(errors="backslashreplace") + b"\n"


def as_record(number: int, translation: Translation) -> dict[str, Any]:
    """The object that the `jsonl` format writes for the translation of line `number`."""
    record: dict[str, Any] = {
        "line": number,
        "source": translation.source,
        "text": translation.text,
        "rounds": translation.rounds,
        "terms": [
            {
                "source": term.source,
                "target": term.target,
                "applied": term.applied,
                "span": term.span,
                "confidence": None if term.confidence is None else round(term.confidence, 3),
            }
            for term in translation.terms
        ],
        "warnings": translation.warnings,
        "error": translation.error,
        "passes": translation.passes,
        "score": _rounded(translation.score),
        "flags": translation.flags,
        "match": translation.match and {key: getattr(translation.match, key) for key in _MATCH_KEYS},
    }
    if translation.alternatives:
        record["alternatives"] = [
            {"text": one.text, "score": _rounded(one.score)} for one in translation.alternatives
        ]
    return record


def format_score(translation: Translation) -> bytes:
    """A line with the score alone. That of a pair that failed is empty."""
    return b"\n" if translation.score is None else b"%.4f\n" % translation.score


def _rounded(score: float | None) -> float | None:
    return None if score is None else round(score, 4)


def _utf8_chunks(stream: BinaryIO, encoding: str | None) -> Iterator[bytes]:
    """The stream as UTF-8, in pieces of bounded size that have an LF only at their end."""
    chunks = iter(functools.partial(stream.readline, _CHUNK_BYTES), b"")
    first = next(chunks, b"")
    encoding, whole = evident_encoding(first) or encoding, itertools.chain([first], chunks)
    return _transcoded(whole, encoding) if encoding and encoding != "UTF-8" else whole


def _transcoded(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    """What cannot be decoded becomes invalid UTF-8, so that its line fails like any other broken one."""
    decoder = codecs.getincrementaldecoder(encoding)("levt_jax.invalid")
    for chunk in itertools.chain(chunks, [b""]):
        yield from io.BytesIO(decoder.decode(chunk, final=not chunk).encode(errors="surrogatepass"))


def _as_surrogate(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "\udfff", error.end


codecs.register_error("levt_jax.invalid", _as_surrogate)


def _lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Lines without their ends. Of one that is too long, only enough is kept to tell that it is."""
    line, has_lf = b"", False
    for chunk in chunks:
        if len(line) <= MAX_LINE_BYTES + _CHUNK_BYTES:
            line += chunk
        if chunk.endswith(b"\n"):
            # Files joined by `cat` bring their byte-order marks to later lines too.
            yield line.removeprefix(codecs.BOM_UTF8).removesuffix(b"\n").removesuffix(b"\r")
            line, has_lf = b"", True
    if line := line.removeprefix(codecs.BOM_UTF8):
        yield from [line] if has_lf or len(line) > MAX_LINE_BYTES else line.splitlines()


def _decode(line: bytes) -> str:
    if b"\0" in line:
        raise LineError("the line holds a zero byte, so it is not UTF-8 text; save the file as UTF-8")
    try:
        return line.decode()
    except UnicodeDecodeError as error:
        raise LineError(f"byte {error.start + 1} is not valid UTF-8; save the file as UTF-8") from error


def _parse_text(line: str) -> Request:
    return Request(line)


def _parse_tsv(line: str) -> Request:
    text, *columns = _unquoted(line.split("\t"))
    if "|||" in text:
        raise LineError("column 1 holds '|||'; put the sentence first, and a tab before each term")
    terms = []
    for number, column in enumerate(columns, start=2):
        if not column.strip():
            continue
        if "\r" in column.strip():
            raise LineError(f"column {number} holds a carriage return; end lines with LF or CRLF")
        sides = [side.strip() for side in column.split("|||")]
        if len(sides) != 2 or not sides[1]:
            raise LineError(
                f"column {number}, '{column[:60]}', is not a term; write it as source|||target or |||target"
            )
        terms.append(Constraint(source=sides[0] or None, target=sides[1]))
    return Request(text, tuple(terms))


def _unquoted(cells: list[str]) -> list[str]:
    """Undoes a spreadsheet's quoting where it is evident. A sentence that is a quotation stays one."""
    is_evident = any(_QUOTED.fullmatch(cell) and ('""' in cell or "|||" in cell) for cell in cells)
    return [
        cell[1:-1].replace('""', '"') if is_evident and _QUOTED.fullmatch(cell) else cell for cell in cells
    ]


def _parse_jsonl(line: str) -> Request:
    return _parse_record(_load_json(line)) if line.strip() else Request("")


def _parse_record(value: object) -> Request:
    record = _fields(value, "the line", required="text", optional=("terms", "forbid", "draft"))
    if not isinstance(record["text"], str):
        raise LineError("'text' must be a string")
    if not isinstance(draft := record.get("draft"), str | None):
        raise LineError("'draft' must be a string")
    forbid = _forbidden(record.get("forbid"))
    terms = record.get("terms")
    if not isinstance(terms, list | None):
        raise LineError("""'terms' must be a list such as [{"source": "dog", "target": "Hund"}]""")
    fields = [_fields(term, "a term", required="target", optional=("source",)) for term in terms or ()]
    constraints = tuple(Constraint(**term) for term in fields)
    if _SURROGATE.search(json.dumps([record["text"], fields, forbid, draft], ensure_ascii=False)):
        raise LineError("a \\u escape gives half of a surrogate pair; complete or remove it")
    return Request(record["text"], constraints, forbid, draft=draft, revise=draft is not None)


def _forbidden(value: Any) -> tuple[str, ...]:
    if value is None:
        return ()
    if not isinstance(value, list) or not all(isinstance(word, str) and word.strip() for word in value):
        raise LineError("""'forbid' must be a list of words that are not blank, such as ["Köter"]""")
    return tuple(value)


def _load_json(line: str) -> Any:
    try:
        return json.loads(line, object_pairs_hook=_without_duplicates)
    except json.JSONDecodeError as error:
        raise LineError(
            f"the line is not JSON ({error.msg}, column {error.pos + 1}); write one object on each line"
        ) from error
    except (RecursionError, ValueError) as error:
        raise LineError("the line's JSON is nested too deeply or holds too long a number") from error


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = {}
    for key, value in pairs:
        if key in record:
            raise LineError(f"the key {key[:60]!r} is given twice; keep one")
        record[key] = value
    return record


def _fields(value: Any, name: str, *, required: str, optional: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise LineError(f'{name} must be an object such as {{"{required}": "..."}}')
    known = (required, *optional)
    for key in value:
        if key not in known:
            raise LineError(f"{name} has the unknown key {key[:60]!r}. {suggestion(key[:60], known)}")
    if required not in value:
        raise LineError(f"{name} has no '{required}'; add it")
    return value
