"""Files of one sentence a line, gzipped or not."""

from collections.abc import Iterator, Sized
from pathlib import Path

from levt_jax.documents.lines import InputFormat, read_lines
from levt_jax.errors import LevtError
from levt_jax.files import reading
from levt_jax.requests import Request

MAX_LINES = 100_000
MAX_CHARACTERS = 50_000_000


def extension(path: Path) -> str:
    """In lower case, without its dot and without `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix[1:]


def stream_requests(path: Path, format: InputFormat = "text") -> Iterator[Request]:
    """One request for each line, broken lines included."""
    with reading(path, gunzip=True) as stream:
        yield from read_lines(stream, format)


def read_requests(path: Path, format: InputFormat = "text") -> list[Request]:
    """A whole file. A broken line is an error, since a score without it would be that of another test set."""
    requests = []
    size = 0
    for number, request in enumerate(stream_requests(path, format), 1):
        if request.error:
            raise LevtError(f"{path}, line {number}: {request.error}.")
        size += len(request.text) + sum(len(form) for term in request.terms for form in term.forms)
        if number > MAX_LINES or size > MAX_CHARACTERS:
            raise LevtError(
                f"{path} is over the limit of {MAX_LINES:,} lines or {MAX_CHARACTERS:,} characters. "
                "Evaluate on a part of it."
            )
        requests.append(request)
    return requests


def read_text(path: Path) -> list[str]:
    """The lines of a whole file, without their ends."""
    return [request.text for request in read_requests(path)]


def check_aligned(name: object, lines: Sized, other_name: object, other_lines: Sized) -> None:
    """Refuses two lists that cannot belong together."""
    if len(lines) != len(other_lines):
        raise LevtError(
            f"{name} has {len(lines)} lines but {other_name} has {len(other_lines)}. "
            "Line n of one must belong to line n of the other."
        )
