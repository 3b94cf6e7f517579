"""A sweep's table, its fitted laws and their picture."""

import csv
import dataclasses
import io
import statistics
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from levt_jax import plots
from levt_jax.files import replacing_file
from levt_jax.sweep.grid import Job
from levt_jax.sweep.power_law import MIN_BUDGETS, fit_frontier
from levt_jax.sweep.results import Result, read_results

TABLE, PICTURE = "results.csv", "scaling.svg"

_TITLES = {"loss": "Training loss", "valid_bleu": "Validation BLEU", "valid_loss": "Validation loss"}
_FORMATS = {
    "parameters": ",",
    "tokens": ",",
    "flops": ".2e",
    "minutes": ".2f",
    "loss": ".3f",
    "valid_bleu": ".2f",
    "valid_loss": ".3f",
}

JobRow = dict[str, Any]


def report(jobs: Sequence[Job], workdir: Path) -> str:
    """The tables and the laws as Markdown. Once a job has finished, it also writes `TABLE` and `PICTURE`."""
    rows = [_row(job, result) for job, result in zip(jobs, read_results(jobs), strict=True)]
    finished = sorted((row for row in rows if row["step"]), key=lambda row: row["parameters"])
    keys = [key for key in jobs[0].settings if key != "seed"]
    variants: dict[tuple, list[JobRow]] = {}
    for row in finished:
        variants.setdefault(tuple(row[key] for key in keys), []).append(row)

    notes, panels = [f"{len(finished)} of {len(jobs)} jobs have finished."], []
    loss = "valid_loss"
    if any(row[loss] is None for row in finished):
        loss = "loss"
        notes.append("Not every job has a validation loss, so the training loss is fitted.")
    for key in (loss, "valid_bleu"):
        if points := _points(variants.values(), key):
            law = fit_frontier([point[:2] for point in points], higher_is_better=key == "valid_bleu")
            panels.append(plots.Panel(name := _TITLES[key], points, law))
            notes.append(
                f"{name} = {law}, from the {law.points} budgets on the frontier; R² = {law.r_squared:.3f}."
                if law
                else f"{name}: a law needs {MIN_BUDGETS} budgets of compute that each beat all smaller ones."
            )
    tables = [*_markdown(rows), ""]
    if len(variants) < len(finished):
        tables += [*_markdown([_over_seeds(seeds, keys) for seeds in variants.values()]), ""]
        notes.append("The second table has the mean ± the standard deviation of seeds. Laws use the means.")
    if finished:
        _write_csv(rows, workdir / TABLE)
    if panels:
        plots.against_compute(panels, workdir / PICTURE)
    return "\n".join([*tables, *(f"- {note}" for note in notes), ""])


def _row(job: Job, result: Result | None) -> JobRow:
    measured = {field.name: getattr(result, field.name, None) for field in dataclasses.fields(Result)}
    return {"job": job.index, **job.settings, **measured}


def _mean_and_spread(seeds: Sequence[JobRow], key: str) -> tuple[float, float] | None:
    """The spread is the sample standard deviation, and 0 for one seed."""
    if None in (values := [row[key] for row in seeds]):
        return None
    return statistics.fmean(values), statistics.stdev(values) if len(values) > 1 else 0.0


def _over_seeds(seeds: Sequence[JobRow], keys: Sequence[str]) -> JobRow:
    """One row for jobs that differ only in their seed."""
    row = {key: seeds[0][key] for key in keys}
    row |= {"seeds": len(seeds), "flops": statistics.fmean(one["flops"] for one in seeds)}
    for key in _TITLES:
        figures = (_mean_and_spread(seeds, key) or ())[: min(2, len(seeds))]
        row[key] = " ± ".join(format(figure, _FORMATS[key]) for figure in figures)
    return row


def _points(variants: Iterable[Sequence[JobRow]], key: str) -> list[plots.Point]:
    """One for each variant, over its seeds. A zero has no place on a logarithmic axis."""
    points = []
    for seeds in variants:
        flops = statistics.fmean(row["flops"] for row in seeds)
        mean, spread = _mean_and_spread(seeds, key) or (0, 0)
        if flops > 0 and mean > 0:
            label, group = (
                ",".join(str(row["job"]) for row in seeds),
                f"{seeds[0]['parameters']:,} parameters",
            )
            points.append(plots.Point(flops, mean, label, group, spread))
    return points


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
    style = "" if isinstance(value, str) else _FORMATS.get(name, "")
    return "" if value is None else format(value, style).replace("|", r"\|")
