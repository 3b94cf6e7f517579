"""The review page: one HTML file with each source beside its translation, and the problems first."""

import contextlib
import functools
import html
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from importlib import resources
from pathlib import Path
from types import TracebackType
from typing import IO, Self

from levt_jax.documents.differences import stretches
from levt_jax.files import replacing_file
from levt_jax.requests import TermResult, Translation
from levt_jax.text.spans import Span

_DOUBTFUL_BELOW = 0.5
_SECTIONS = {"failed": "Failed", "flagged": "Flagged", "check": "To check", "done": "Translated"}
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f\ud800-\udfff]")

_HEAD = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · Translation review</title>
<style>
{style}</style>
</head>
<body>
<header>
<p class="kicker">Translation review · {source} → {target}</p>
<h1>{title}</h1>
<ul class="totals">{totals}</ul>
</header>
<main>
"""
PAGE_END = "</main>\n</body>\n</html>\n"
_SECTION = """<section id="{key}" class="{key}">
<h2>{heading}</h2>
<table>
<thead><tr><th class="line">Line</th><th>Source ({source})</th><th>Translation ({target})</th></tr></thead>
<tbody>
"""


def page_start(title: str, source: str, target: str, totals: str) -> str:
    """All that comes before a page's sections. `totals` is HTML: the items of a list."""
    style = resources.files("levt_jax.documents").joinpath("review.css").read_text(encoding="utf-8")
    return _HEAD.format(
        title=escape(title), source=escape(source), target=escape(target), style=style, totals=totals
    )


class ReviewPage:
    """Collects translations, and writes the page if the `with` block ends without an exception.

    The totals and the problems come first but are known last, so rows wait in temporary files.

    Args:
        headings: For each section that can have rows, what it is called. A translation with an error is
            `failed`, one with flags `flagged`, one with warnings or doubtful terms `check`, any other `done`.
    """

    def __init__(
        self,
        path: str | Path,
        *,
        title: str,
        source: str,
        target: str,
        headings: Mapping[str, str] = _SECTIONS,
    ) -> None:
        self._headings = headings
        self._path = Path(path)
        self._start = functools.partial(page_start, title, source, target)
        self._source = escape(source)
        self._target = escape(target)
        self._rows: dict[str, IO[bytes]] = {}
        self._counts: Counter[str] = Counter()
        self._writing = self._write()

    def __enter__(self) -> Self:
        self._writing.__enter__()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._writing.__exit__(kind, error, traceback)

    def add(self, line: int, translation: Translation, *, file: str = "", before: str | None = None) -> None:
        """Adds a row, unless the line is blank.

        Args:
            file: The line's file, on a page about several.
            before: The translation that it replaces. The words that differ are then marked, and not terms.
        """
        applied = sum(term.applied for term in translation.terms)
        doubtful = sum(map(_is_doubtful, translation.terms))
        is_close = translation.match and not translation.match.is_exact
        if translation.error:
            section = "failed"
        elif translation.flags:
            section = "flagged"
        elif translation.warnings or doubtful or is_close or applied < len(translation.terms):
            section = "check"
        elif translation.source.strip():
            section = "done"
        else:
            return
        self._counts.update(
            {section: 1, "terms": len(translation.terms), "applied": applied, "doubtful": doubtful}
        )
        self._rows[section].write(self._row(line, translation, file, before).encode())

    @contextlib.contextmanager
    def _write(self) -> Iterator[None]:
        # The page is opened first, so that a bad path is reported before any work is done.
        with replacing_file(self._path) as page, contextlib.ExitStack() as spools:
            self._rows = {key: spools.enter_context(tempfile.TemporaryFile()) for key in self._headings}
            yield
            languages = {"source": self._source, "target": self._target}
            page.write(self._start(self._totals()).encode())
            for key, rows in self._rows.items():
                if self._counts[key]:
                    page.write(_SECTION.format(key=key, heading=self._headings[key], **languages).encode())
                    rows.seek(0)
                    shutil.copyfileobj(rows, page)
                    page.write(b"</tbody>\n</table>\n</section>\n")
            page.write(PAGE_END.encode())

    def _totals(self) -> str:
        counts = self._counts
        totals = [
            f'<li class="{key}"><a href="#{key}"><b>{counts[key]:,}</b> {heading.lower()}</a></li>'
            if counts[key]
            else f"<li><b>0</b> {heading.lower()}</li>"
            for key, heading in self._headings.items()
            if counts[key] or key != "flagged" or len(self._headings) == 1
        ]
        if counts["terms"]:
            totals.append(f"<li><b>{counts['applied']:,} of {counts['terms']:,}</b> terms applied</li>")
        if counts["doubtful"]:
            totals.append(
                f'<li class="check"><a href="#check"><b>{counts["doubtful"]:,}</b> doubtful</a></li>'
            )
        return "".join(totals)

    def _row(self, line: int, translation: Translation, file: str, before: str | None) -> str:
        terms = translation.terms
        source = _highlighted(translation.source, ((term.source_span, term) for term in terms), _mark)
        if before is None:
            text = _highlighted(translation.text, ((term.span, term) for term in terms), _rated_mark)
        else:
            text = _difference(before, translation.text)
        place = f'<p class="file">{escape(file)}</p>' if file else ""
        notes = [f'<li class="error">{escape(translation.error)}</li>'] if translation.error else []
        notes += [f'<li class="flag">{escape(flag)}</li>' for flag in translation.flags]
        notes += [f"<li>Term not applied: {escape(_label(term))}</li>" for term in terms if not term.applied]
        notes += [f"<li>Doubtful term: {escape(_label(term))}</li>" for term in terms if _is_doubtful(term)]
        notes += [f"<li>{escape(warning)}</li>" for warning in translation.warnings]
        if match := translation.match:
            entry = f"{match.file}, line {match.line}: {match.source} → {match.translation}"
            notes.append(f"<li>{int(match.similarity * 100)}% match in {escape(entry)}</li>")
        note_list = f'<ul class="notes">{"".join(notes)}</ul>' if notes else ""
        return (
            f'<tr><th class="line" scope="row">{line}</th>'
            f'<td>{place}<p lang="{self._source}" dir="auto">{source}</p></td>'
            f'<td><p lang="{self._target}" dir="auto">{text}</p>{note_list}</td></tr>\n'
        )


def _highlighted(
    text: str, terms: Iterable[tuple[Span | None, TermResult]], mark: Callable[[str, TermResult], str]
) -> str:
    """The text as HTML with its terms marked. Of terms that overlap, the first is marked."""
    pieces = []
    position = 0
    for (start, end), term in sorted(
        ((span, term) for span, term in terms if span), key=lambda item: item[0]
    ):
        if start >= position:
            pieces += [escape(text[position:start]), mark(text[start:end], term)]
            position = end
    return "".join([*pieces, escape(text[position:])])


def _difference(before: str, after: str) -> str:
    """The new text as HTML, with the words that went struck out beside those that came."""
    pieces = []
    for stretch in stretches(before, after):
        old, new = escape(before[slice(*stretch.before)]), escape(after[slice(*stretch.after)])
        if not stretch.changed:
            pieces.append(new)
        else:
            pieces += [f"<{tag}>{words}</{tag}>" for tag, words in (("del", old), ("ins", new)) if words]
    return "".join(pieces)


def _mark(words: str, term: TermResult) -> str:
    kind = ' class="unmet"' if not term.applied else ' class="doubtful"' if _is_doubtful(term) else ""
    return f'<mark title="{escape(_label(term))}"{kind}>{escape(words)}</mark>'


def _rated_mark(words: str, term: TermResult) -> str:
    """The style sheet draws the figure, so that it is not copied along with the translation."""
    if term.confidence is None:
        return _mark(words, term)
    percent = int(term.confidence * 100)  # Rounded down, so that no doubtful term shows 50%.
    return f'{_mark(words, term)}<sup title="Confidence" data-confidence="{percent}%"></sup>'


def _is_doubtful(term: TermResult) -> bool:
    return term.applied and term.confidence is not None and term.confidence < _DOUBTFUL_BELOW


def _label(term: TermResult) -> str:
    return f"{term.source} → {term.target}" if term.source else term.target


def escape(text: str) -> str:
    return html.escape(_UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n")))
