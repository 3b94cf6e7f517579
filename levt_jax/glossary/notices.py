"""What a user should know about a glossary file, line by line."""

import enum
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from levt_jax.errors import LevtError

_SHOWN_OF_A_KIND = 5
_SHOWN_IN_AN_ERROR = 20
_QUOTED_LENGTH = 60


class NoticeKind(enum.Enum):
    """The values are what a summary counts."""

    REMARK = "remarks"
    SKIPPED = "skipped rows"
    REFUSED = "rows to correct"
    DUPLICATE = "duplicates"
    CONFLICT = "conflicts"


class Notice(NamedTuple):
    """One thing to know. Line 0 stands for the whole file."""

    kind: NoticeKind
    line: int
    text: str

    def message(self, name: str) -> str:
        where = f"{name}, line {self.line}" if self.line else name
        return (
            f"{where}: skipped: {self.text}" if self.kind is NoticeKind.SKIPPED else f"{where}: {self.text}"
        )


def remark(text: str, line: int = 0) -> Notice:
    return Notice(NoticeKind.REMARK, line, text)


def skipped(line: int, cause: str) -> Notice:
    return Notice(NoticeKind.SKIPPED, line, cause)


def refused(line: int, cause: str) -> Notice:
    """A row that could mean several things, or is damaged. The file is not used until it is corrected."""
    return Notice(NoticeKind.REFUSED, line, cause)


def refusal(notices: Sequence[Notice], name: str) -> LevtError:
    """One error for all such rows, so that they can be corrected at one go."""
    messages = [notice.message(name) for notice in notices[:_SHOWN_IN_AN_ERROR]]
    if len(notices) > len(messages):
        messages.append(f"{len(notices):,} {NoticeKind.REFUSED.value} in all.")
    return LevtError("\n".join(messages))


def quoted(text: str) -> str:
    """Text from a file, made short and safe to print on a terminal."""
    return repr(text if len(text) <= _QUOTED_LENGTH else text[:_QUOTED_LENGTH] + "…")


def abridged(notices: Iterable[Notice], name: str) -> Iterator[str]:
    """A few messages of each kind, then how many there are."""
    counts: Counter[NoticeKind] = Counter()
    shown = []
    for notice in notices:
        counts[notice.kind] += 1
        if counts[notice.kind] <= _SHOWN_OF_A_KIND:
            shown.append(notice)
    for notice in sorted(shown, key=lambda notice: notice.line):
        yield notice.message(name)
    for kind, count in counts.items():
        if count > _SHOWN_OF_A_KIND:
            yield f"{name}: {count:,} {kind.value} in all. `levt glossary` lists them."
