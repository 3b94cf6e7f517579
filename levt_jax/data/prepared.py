"""A run's corpus, tokenised once and kept in a folder.

The folder's record is written last and holds a checksum of every file. So work that was cut short, damaged
since, or done for another text, tokenizer or config is noticed, and done again.
"""

import contextlib
import json
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from levt_jax.config import Config
from levt_jax.data.corpus import FILES, Corpus, read_corpus, write_corpus
from levt_jax.data.examples import Encoded, TrainingExample, encoded
from levt_jax.data.inline_terms import inline_term_pairs
from levt_jax.data.sources import Pairs, left_out_text
from levt_jax.data.stand_ins import stand_in_pairs
from levt_jax.errors import LevtError
from levt_jax.files import read_at_most
from levt_jax.text.source_format import SourceFormat
from levt_jax.text.tokenizer import Tokenizer

FORMAT_VERSION = 1
RECORD = "corpus.json"

_MAX_RECORD_BYTES = 1 << 16
_CHUNK_PAIRS = 50_000
_CHUNK_LINKS = 10_000_000
"""Source pieces times target pieces, summed over a chunk. The aligner's memory follows it."""


def prepare(
    pairs: Pairs, tokenizer: Tokenizer, config: Config, folder: Path, say: Callable[[str], None]
) -> Corpus:
    """The training pairs, with the extra ones that teach stand-ins and inline terms."""
    inputs = _inputs(pairs, tokenizer, config)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        too_long = _recorded_too_long(folder, inputs)
        if too_long is None:
            again = " again, as the stored ones are stale or damaged" if (folder / RECORD).exists() else ""
            say(f"Tokenising {len(pairs)} pairs{again}.")
            (folder / RECORD).unlink(missing_ok=True)
            too_long = _write(pairs, tokenizer, config, folder)
            record = {**inputs, "too_long": too_long, "checksums": _checksums(folder)}
            (folder / RECORD).write_text(json.dumps(record, indent=2) + "\n")
        corpus = read_corpus(folder)
    except OSError as error:
        raise LevtError(f"Cannot keep the tokenised corpus in {folder}: {error.strerror}.") from None
    left_out = left_out_text(pairs.left_out + Counter({"too long": too_long}), pairs.passed_over)
    extra = len(corpus) - (len(pairs) - too_long)
    made = f"Of these, {extra} are copies with stand-ins or terms put in. " if extra else ""
    say(f"Training on {len(corpus)} pairs with {tokenizer.target_size} pieces. {made}{left_out}".strip())
    return corpus


def validation_corpus(
    examples: Iterable[TrainingExample], tokenizer: Tokenizer, config: Config, folder: Path
) -> Corpus | None:
    """Those that are not too long, with no extra pairs. None if there is none."""
    format = SourceFormat(tokenizer, config.model.inline_terms)
    pairs = (encoded(example, format) for example in examples)
    fitting = [framed(pair, tokenizer) for pair in pairs if _fits(pair, config)]
    return write_corpus(fitting, folder) if fitting else None


def framed(pair: Encoded, tokenizer: Tokenizer) -> Encoded:
    (source, target), symbols = pair, tokenizer.symbols
    return [*tokenizer.source_prefix, *source, symbols.end], [symbols.begin, *target, symbols.end]


def _inputs(pairs: Pairs, tokenizer: Tokenizer, config: Config) -> dict[str, Any]:
    """All that decides the files' content."""
    return {
        "format_version": FORMAT_VERSION,
        "text": [len(pairs), pairs.fingerprint()],
        "tokenizer": {name: zlib.crc32(content) for name, content in tokenizer.files().items()},
        "seed": config.seed,
        "max_length": config.data.max_length,
        "stand_in_share": config.data.stand_in_share,
        "inline_terms": config.model.inline_terms,
        "inline_term_share": config.data.inline_term_share,
    }


def _recorded_too_long(folder: Path, inputs: dict[str, Any]) -> int | None:
    """How many pairs were left out, if the folder holds the corpus of these inputs intact."""
    with contextlib.suppress(LevtError, OSError, ValueError, KeyError, TypeError, RecursionError):
        record = json.loads(read_at_most(folder / RECORD, _MAX_RECORD_BYTES, ""))
        if all(record[key] == value for key, value in inputs.items()):
            return int(record["too_long"]) if record["checksums"] == _checksums(folder) else None
    return None


def _checksums(folder: Path) -> dict[str, int]:
    checksums = dict.fromkeys(FILES, 0)
    for name in FILES:
        with (folder / name).open("rb") as stream:
            while block := stream.read(1 << 20):
                checksums[name] = zlib.crc32(block, checksums[name])
    return checksums


def _write(pairs: Pairs, tokenizer: Tokenizer, config: Config, folder: Path) -> int:
    """Returns how many pairs were too long."""
    tally = Counter[bool]()

    def kept() -> Iterator[Encoded]:
        for pair, is_given in _encoded(pairs, tokenizer, config):
            fits = _fits(pair, config)
            tally[fits] += is_given
            if fits:
                yield framed(pair, tokenizer)
        if not tally[True]:
            limit = config.data.max_length
            raise LevtError(f"Every training pair is over 'data.max_length' ({limit} pieces). Raise it.")

    write_corpus(kept(), folder)
    return tally[False]


def _encoded(pairs: Pairs, tokenizer: Tokenizer, config: Config) -> Iterator[tuple[Encoded, bool]]:
    """Every pair, with True, and after each chunk of them the extra pairs that are made from it."""
    chunk: list[tuple[str, str]] = []
    links = number = 0
    format = SourceFormat(tokenizer, config.model.inline_terms)
    for example in pairs.examples():
        source, target = encoded(example, format)
        yield (source, target), True
        if _fits((source, target), config):
            chunk.append((example.source, example.target))
            links += len(source) * len(target)
        if len(chunk) == _CHUNK_PAIRS or links > _CHUNK_LINKS:
            yield from ((pair, False) for pair in _extra_pairs(chunk, number, tokenizer, config))
            chunk, links, number = [], 0, number + 1
    yield from ((pair, False) for pair in _extra_pairs(chunk, number, tokenizer, config))


def _extra_pairs(
    chunk: list[tuple[str, str]], number: int, tokenizer: Tokenizer, config: Config
) -> Iterator[Encoded]:
    seed = number << 32 | config.seed
    yield from stand_in_pairs(chunk, tokenizer, config.data.stand_in_share, seed)
    if style := config.model.inline_terms:
        yield from inline_term_pairs(
            chunk, SourceFormat(tokenizer, style), config.data.inline_term_share, seed
        )


def _fits(pair: Encoded, config: Config) -> bool:
    return max(map(len, pair)) + 2 <= config.data.max_length
