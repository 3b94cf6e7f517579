"""Check a glossary and print its entries as source<TAB>target.

Reads CSV, TSV, 'source = target' text, XLSX, TBX and TMX. Duplicates, conflicts and skipped rows are
explained by line on standard error, where forbidden targets are listed too.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

from levt_jax.cli.display import say
from levt_jax.glossary.notices import NoticeKind, quoted, remark
from levt_jax.glossary.pairs import Pair
from levt_jax.glossary.reading import read_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the glossary")
    parser.add_argument("--source", metavar="LANGUAGE", help="default: en, or else the file's first language")
    parser.add_argument("--target", metavar="LANGUAGE", help="default: de, or else the file's next language")
    parser.add_argument("--encoding", metavar="NAME", help="for a file that is not in UTF-8, such as cp1250")


def run(args: argparse.Namespace) -> int:
    wanted = Pair(args.source, args.target)
    contents = read_file(args.file, args.encoding)
    entries = contents.entries(wanted)

    counts: Counter[str] = Counter(entries=0, targets=0)
    bans = []
    for entry in entries:
        # Bytes, so that the output is UTF-8 with LF whatever the platform and locale.
        sys.stdout.buffer.write("".join(f"{entry.source}\t{target}\n" for target in entry.targets).encode())
        counts.update(entries=1, targets=len(entry.targets))
        if forbidden := entry.forbidden:
            text = f"{quoted(entry.source)} must not be {' or '.join(map(quoted, forbidden))}."
            bans.append(remark(text, next(row[0] for row in entry.rows if row[3])))
            counts["forbidden targets"] += len(forbidden)
    sys.stdout.flush()

    for warning in contents.warnings_for(wanted):
        say(warning)
    for notice in sorted([*entries.notices(), *bans], key=lambda notice: notice.line):
        say(notice.message(contents.name))
        if notice.kind is not NoticeKind.REMARK:
            counts[notice.kind.value] += 1
    pair = f" ({contents.choose(wanted)})" if contents.languages else ""
    summary = ", ".join(f"{things}: {count:,}" for things, count in counts.items())
    say(f"{contents.name}{pair}: {summary}")
    return 0
