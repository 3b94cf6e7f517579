"""The requests of `levt translate` for a stream of lines, with what `--score` and `--sample` add to each."""

import argparse
import dataclasses
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from levt_jax.documents.lines import InputFormat, read_lines
from levt_jax.errors import LevtError
from levt_jax.files import reading
from levt_jax.requests import Request

_LINE_FORMATS: dict[str, InputFormat] = {".tsv": "tsv", ".jsonl": "jsonl"}


def line_requests(args: argparse.Namespace, stream: BinaryIO) -> Iterator[Request]:
    if args.score and stream.seekable() and Path(args.score).is_file():
        # Files of unequal length are refused before any score is given for what may be the wrong pair.
        start = stream.tell()
        sum(1 for _ in _requests(args, stream))
        stream.seek(start)
    return _requests(args, stream)


def _requests(args: argparse.Namespace, stream: BinaryIO) -> Iterator[Request]:
    form = args.input_format or _LINE_FORMATS.get(Path(args.input).suffix.lower(), "text")
    requests = read_lines(stream, form, args.encoding)
    if args.sample:
        return (dataclasses.replace(one, number=number) for number, one in enumerate(requests, 1))
    return _with_targets(requests, Path(args.score), args.encoding) if args.score else requests


def _with_targets(requests: Iterator[Request], path: Path, encoding: str | None) -> Iterator[Request]:
    with reading(path) as stream:
        pairs = itertools.zip_longest(requests, read_lines(stream, "text", encoding))
        for before, (request, target) in enumerate(pairs):
            if request is None or target is None:
                raise LevtError(
                    f"{path} has {'more' if request is None else 'fewer'} lines than the input: one of them "
                    f"ends after line {before}. Line n of one must translate line n of the other."
                )
            error = request.error or (target.error and f"in {path}, {target.error}")
            yield dataclasses.replace(request, target=target.text, error=error)
