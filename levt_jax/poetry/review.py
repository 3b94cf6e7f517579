"""The review page for poems: each source beside its verse, with the form and what was given up for it."""

import itertools
import string
from collections.abc import Iterable, Iterator, Sequence

import regex

from levt_jax.documents.review import PAGE_END, escape, page_start
from levt_jax.poetry.verse import Concession, KeyWord, Verse, VerseLine

_TABLE = """<section id="poem-{number}" class="{tone} verse">
<h2>Poem {number}{genre}</h2>
{notes}<table>
<thead><tr><th class="line">Line</th><th>Source ({source})</th><th>Verse ({target})</th>
<th class="form">Rhyme</th><th class="form">Syllables</th></tr></thead>
<tbody>
{rows}</tbody>
</table>
</section>
"""


def review_page(verses: Sequence[Verse], *, title: str, source: str, target: str) -> str:
    """One HTML page that needs no other file. Poems and lines keep their order."""
    lines = [line for verse in verses for line in verse.lines]
    keys = [key for verse in verses for key in verse.key_words if key.demanded]
    totals = {
        "lines": len(lines),
        "terms kept": f"{sum(bool(key.kept_as) for key in keys)} of {len(keys)}",
        "forced": sum(line.forced for line in lines),
        "demands given up": sum(len(verse.given_up) for verse in verses),
    }
    items = "".join(f"<li><b>{count}</b> {name}</li>" for name, count in totals.items())
    poems = (_poem(number, verse, escape(source), escape(target)) for number, verse in enumerate(verses, 1))
    return "".join([page_start(title, source, target, items), *poems, PAGE_END])


def _poem(number: int, verse: Verse, source: str, target: str) -> str:
    failed = verse.error or any(one.firm for one in verse.given_up)
    doubtful = verse.given_up or verse.warnings or any(line.forced or line.faults for line in verse.lines)
    letters, rows = _scheme(verse.lines), []
    for place, line in enumerate(verse.lines, 1):
        keys = [key for key in verse.key_words if key.line == place and key.demanded]
        given_up = [one for one in verse.given_up if place in one.lines]
        written = _marked(line.text, {key.kept_as: key for key in keys if key.kept_as})
        rows.append(
            f'<tr><th class="line" scope="row">{place}</th>'
            f'<td><p lang="{source}">{_marked(line.source, {key.source: key for key in keys})}</p></td>'
            f'<td><p lang="{target}">{written}</p>{_notes(_line_notes(line, given_up))}</td>'
            f'<td class="form"><b>{letters.get(place, "")}</b> {escape(line.rhyme or "")}</td>'
            f'<td class="form" title="Stress: {line.stress}">{line.syllables}</td></tr>\n'
        )
    remarks = [("error", verse.error)] if verse.error else [("", warning) for warning in verse.warnings]
    return _TABLE.format(
        number=number,
        tone="failed" if failed else "check" if doubtful else "done",
        genre=f" · {verse.genre}" if verse.genre else "",
        notes=_notes(remarks),
        source=source,
        target=target,
        rows="".join(rows),
    )


def _scheme(lines: Sequence[VerseLine]) -> dict[int, str]:
    """A letter for each line that is asked to rhyme. After Z they begin again."""
    letters: dict[int, str] = {}
    unused = itertools.cycle(string.ascii_uppercase)
    for place, line in enumerate(lines, 1):
        if line.partners and place not in letters:
            letters |= dict.fromkeys((place, *line.partners), next(unused))
    return letters


def _line_notes(line: VerseLine, given_up: Iterable[Concession]) -> Iterator[tuple[str, str]]:
    if line.forced:
        yield "flag", "It was forced into the form; check its sense"
    if line.faults:
        yield "flag", f"Check the grammar at {', '.join(line.faults)}"
    yield from (("error" if one.firm else "", f"Given up: {one.reason}") for one in given_up)
    if line.guessed:
        yield "", f"The sound of {', '.join(line.guessed)} is a guess"


def _notes(notes: Iterable[tuple[str, str]]) -> str:
    items = "".join(f'<li class="{kind}">{escape(text)}</li>' for kind, text in notes)
    return f'<ul class="notes">{items}</ul>' if items else ""


def _marked(text: str, keys: dict[str, KeyWord]) -> str:
    """The text as HTML, with these words marked. In Chinese, which has no spaces, they may be anywhere."""
    letter = r"[\p{L}--\p{Han}]"
    parts = regex.split(rf"(?V1)(?<!{letter})(\L<words>)(?!{letter})", text, words=keys) if keys else [text]

    def mark(word: str) -> str:
        key = keys[word]
        label = escape(f"{key.source} → {', '.join(key.translations[:3])}; priority {key.priority}")
        return f'<mark title="{label}" class="{"" if key.kept_as else "unmet"}">{escape(word)}</mark>'

    return "".join(mark(part) if index % 2 else escape(part) for index, part in enumerate(parts))
