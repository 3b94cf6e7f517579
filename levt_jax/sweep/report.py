"""A sweep's table, its fitted laws and their picture."""

import csv
import dataclasses
import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from levt_jax import plots
from levt_jax.files import replacing_file
from levt_jax.sweep.grid import Job
from levt_jax.sweep.power_law import MIN_POINTS, fit_frontier
from levt_jax.sweep.results import Result, read_result

TABLE, PICTURE = "results.csv", "scaling.svg"

_PLOTTED = (("loss", "Training loss", False), ("valid_bleu", "Validation BLEU", True))
_FORMATS = {
    "parameters": ",",
    "tokens": ",",
    "flops": ".2e",
    "minutes": ".2f",
    "loss": ".3f",
    "valid_bleu": ".2f",
}

JobRow = dict[str, Any]


def report(jobs: Sequence[Job], workdir: Path) -> str:
    """The table and the laws as Markdown. Once a job has finished, it also writes `TABLE` and `PICTURE`."""
    results = [read_result(job) for job in jobs]
    rows = [_row(job, result) for job, result in zip(jobs, results, strict=True)]
    finished = sorted((row for row in rows if row["step"]), key=lambda row: row["parameters"])
    notes, panels = [f"{len(finished)} of {len(jobs)} jobs have finished."], []
    for key, name, higher_is_better in _PLOTTED:
        if points := _points(finished, key):
            law = fit_frontier([point[:2] for point in points], higher_is_better=higher_is_better)
            panels.append(plots.Panel(name, points, law))
            notes.append(
                f"{name} = {law}, from the {law.points} jobs on the frontier; R² = {law.r_squared:.3f}."
                if law
                else f"{name}: a law needs {MIN_POINTS} jobs that each beat all cheaper ones."
            )
    if finished:
        _write_csv(rows, workdir / TABLE)
    if panels:
        plots.against_compute(panels, workdir / PICTURE)
    return "\n".join([*_markdown(rows), "", *(f"- {note}" for note in notes), ""])


def _row(job: Job, result: Result | None) -> JobRow:
    measured = {field.name: getattr(result, field.name, None) for field in dataclasses.fields(Result)}
    return {"job": job.index, **job.settings, **measured}


def _points(finished: Sequence[JobRow], key: str) -> list[plots.Point]:
    """A zero has no place on a logarithmic axis."""
    return [
        plots.Point(row["flops"], row[key], str(row["job"]), f"{row['parameters']:,} parameters")
        for row in finished
        if row["flops"] > 0 and (row[key] or 0) > 0
    ]


def _write_csv(rows: Sequence[JobRow], path: Path) -> None:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    with replacing_file(path) as stream:
        stream.write(text.getvalue().encode(errors="surrogateescape"))


def _markdown(rows: Sequence[JobRow]) -> Iterator[str]:
    columns = [[name, *(_cell(name, row[name]) for row in rows)] for name in rows[0]]
    widths = [max(map(len, column)) for column in columns]
    titles, *body = zip(*columns, strict=True)
    for cells in (titles, ["-" * width for width in widths], *body):
        yield f"| {' | '.join(map(str.rjust, cells, widths))} |"


def _cell(name: str, value: Any) -> str:
    return "" if value is None else format(value, _FORMATS.get(name, "")).replace("|", r"\|")
