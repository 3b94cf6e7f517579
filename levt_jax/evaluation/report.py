"""A comparison as a Markdown table with notes, or as JSON."""

import dataclasses
import json
from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from levt_jax.evaluation.comparison import Comparison, Row
from levt_jax.evaluation.quality import Score
from levt_jax.evaluation.term_usage import Share

FORMAT_VERSION = 1
"""Of the JSON, whose keys are the fields of `Comparison` and of what it holds."""


def as_json(comparison: Comparison) -> str:
    return versioned_json(dataclasses.asdict(comparison))


def versioned_json(report: dict[str, object]) -> str:
    return json.dumps({"format_version": FORMAT_VERSION, **report}, indent=2, ensure_ascii=False) + "\n"


def as_markdown(comparison: Comparison) -> str:
    """Aligned, so that it reads in a terminal too. Columns with nothing to say are left out."""
    has_subset = 0 < comparison.sentences_with_terms < comparison.sentences
    rows = [_cells(row, has_subset) for row in comparison.rows]
    columns = [[title, *(row[title] for row in rows)] for title in rows[0] if any(row[title] for row in rows)]
    return "\n".join([*aligned_table(columns), "", *(f"- {note}" for note in _notes(comparison)), ""])


def _cells(row: Row, has_subset: bool) -> dict[str, str]:
    subset = row.with_terms if has_subset else None
    return {
        "System": row.label.replace("|", r"\|"),
        "Terms": share_text(row.terms),
        "BLEU": score_text(row.all.bleu),
        "chrF": score_text(row.all.chrf),
        "BLEU with terms": score_text(subset.bleu) if subset else "",
        "chrF with terms": score_text(subset.chrf) if subset else "",
        "Term order": share_text(row.in_reference_order),
        "Sentences/s": f"{row.sentences_per_second:,.1f}" if row.sentences_per_second else "",
    }


def score_text(score: Score) -> str:
    return f"{score.value:.2f}" if score.p is None else f"{score.value:.2f} (p={score.p:.3f})"


def share_text(share: Share) -> str:
    """Rounded down, so that 100% means all."""
    return f"{1000 * share.count // share.total / 10}% ({share.count}/{share.total})" if share.total else ""


def aligned_table(columns: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(cell_len, column)) for column in columns]
    titles, *rows = zip(*columns, strict=True)
    for cells in (titles, ["-" * width for width in widths], *rows):
        padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(cells, widths, strict=True))
        yield f"| {' | '.join(padded)} |"


def _notes(comparison: Comparison) -> Iterator[str]:
    if comparison.reference_words:
        yield (
            f"The terms came from the reference: up to {comparison.reference_words} of its words a line. "
            "A system that is given them sees part of the answer, so its gain overstates a glossary's."
        )
    yield f"Sentences: {comparison.sentences}, of which {comparison.sentences_with_terms} with terms."
    if found := share_text(comparison.terms_in_reference):
        yield f"Terms that the reference holds: {found}."
    if any(row.in_reference_order.total for row in comparison.rows):
        yield "Term order: sentences whose terms come in the reference's order, of those with two or more."
    if ordered := share_text(comparison.reference_in_source_order):
        yield f"References whose terms come in the source's order: {ordered}."
    if any(row.all.bleu.p for row in comparison.rows):
        resampling = f"{comparison.resamples} resamples, seed {comparison.seed}"
        yield f"p: paired bootstrap against the first row, {resampling}."
    yield f"BLEU: `{comparison.signatures['bleu']}`"
    yield f"chrF: `{comparison.signatures['chrf']}`"
