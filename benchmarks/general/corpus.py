"""The training text of `en-de-general`: English from several sources, translated by t5-small."""

import ast
import gzip
import random
import re
import sysconfig
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from sacrebleu.metrics import CHRF

from benchmarks.general.peer import Peer
from levt_jax.files import replacing_file

VALIDATION_PAIRS = 1000

_TATOEBA_LINES, _SOFTWARE_LINES = 16_000, 6000
_LEAST_CHRF = 60
"""People's translations that are further from the teacher's are too free for a draft to learn from."""

_CHUNK = 2000
_GROUP = 128
"""Lines of like length that share a limit on their output, so that a loop of the teacher's ends soon."""

_PLAIN = re.compile(r"(?:[A-Za-z]+(?:[-'][a-z]+)?,? |\d+ ){2,30}[a-z]+\.?")

Pair = tuple[str, str]


def write_corpus(peer: Peer, data: Path, folder: Path) -> None:
    """Writes `train` and `valid`. Validation has people's translations, and no source that training has."""
    people = list(
        zip(
            *(read_lines(data / f"wmt_ende/news_other_years.{code}.gz") for code in ("en", "de")), strict=True
        )
    )
    random.Random(0).shuffle(people)
    valid, people = people[:VALIDATION_PAIRS], people[VALIDATION_PAIRS:]
    teacher = {
        source: target
        for name, lines in sources(data).items()
        for source, target in distilled(peer, lines, folder / name)
    }
    chrf, held_out = CHRF(), dict(valid)
    close = [
        (source, target)
        for source, target in people
        if source in teacher and _LEAST_CHRF <= chrf.sentence_score(teacher[source], [target]).score < 100
    ]
    train = [pair for pair in [*teacher.items(), *close] if pair[0] not in held_out and _sound(peer, *pair)]
    for name, pairs in (("valid", valid), ("train", train)):
        for code, side in zip(("en", "de"), zip(*pairs, strict=True), strict=True):
            write_lines(folder / f"{name}.{code}", side)


def sources(data: Path) -> dict[str, list[str]]:
    """The English to translate, each kind in a fixed random order."""
    news = [line for line in read_lines(data / "wmt_ende/english_news.en.gz") if len(line) <= 300]
    everyday = sorted(set(read_lines(data / "tatoeba_ende/train.en.gz")))
    software = sorted(set(_software_english()))
    for lines in (news, everyday, software):
        random.Random(0).shuffle(lines)
    return {"news": news, "tatoeba": everyday[:_TATOEBA_LINES], "software": software[:_SOFTWARE_LINES]}


def distilled(peer: Peer, lines: Sequence[str], folder: Path) -> Iterator[Pair]:
    """Each line and its greedy translation. Chunks that `folder` holds are not translated again."""
    folder.mkdir(parents=True, exist_ok=True)
    for start in range(0, len(lines), _CHUNK):
        chunk = sorted(lines[start : start + _CHUNK], key=len)
        if not (path := folder / f"{zlib.crc32(''.join(chunk).encode()):08x}.de").exists():
            groups = (chunk[at : at + _GROUP] for at in range(0, len(chunk), _GROUP))
            write_lines(path, [line for group in groups for line in peer.translate(group, 1, 64)])
        yield from zip(chunk, read_lines(path), strict=True)


def read_lines(path: Path) -> list[str]:
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return content.decode().split("\n")[:-1]


def write_lines(path: Path, lines: Sequence[str]) -> None:
    with replacing_file(path) as stream:
        stream.write("".join(f"{line}\n" for line in lines).encode())


def _software_english() -> Iterator[str]:
    """The plain sentences among the docstrings and messages of Python's standard library."""
    library = Path(sysconfig.get_path("stdlib"))
    for path in library.rglob("*.py"):
        if not {"test", "tests", "idle_test", "site-packages"} & set(path.relative_to(library).parts):
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Constant) and isinstance(node.value, str):
                    parts = (" ".join(part.split()) for part in re.split(r"(?<=\.)\s|\n\s*\n", node.value))
                    yield from (part for part in parts if _PLAIN.fullmatch(part))


def _sound(peer: Peer, source: str, target: str) -> bool:
    """Not a loop, a fragment or a copy, and in the teacher's alphabet."""
    return 0.7 < (len(target) + 10) / (len(source) + 10) < 1.7 and source != target and peer.spells(target)
