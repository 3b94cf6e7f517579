"""Pictures of runs, as SVG. Matplotlib is imported only to draw, and its global state is left alone."""

import contextlib
import json
import logging
import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from levt_jax.files import replacing_file

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_STYLE: Any = {
    "svg.fonttype": "none",  # Text stays text, to be searched and read aloud.
    "svg.hashsalt": "levt",  # The same numbers give the same file.
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 9,
    "axes.grid": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.alpha": 0.25,
    "legend.frameon": False,
}
_PANEL_INCHES = (4.4, 3.4)
_MAX_LEGEND_ENTRIES = 8


class Point(NamedTuple):
    """A run in a plot against compute. Runs with the same `group` share a colour.

    If it is the mean of several seeds, `spread` is their standard deviation.
    """

    flops: float
    value: float
    label: str
    group: str
    spread: float = 0.0


class Panel(NamedTuple):
    """`law` is a straight line on logarithmic axes, and prints as its formula."""

    name: str
    points: Sequence[Point]
    law: Callable[[float], float] | None


def learning_curve(metrics_path: Path, out_path: Path) -> None:
    """Draws the losses and the validation BLEU by step.

    A trained model matters more than its picture, so any failure here is only a warning.
    """
    try:
        series = _read_series(metrics_path)
        parts = [name for name in series if name.endswith("_loss") and name != "valid_loss"]
        losses = ["loss", *(parts if len(parts) > 1 else ()), *(series.keys() & {"valid_loss"})]
        with _panels(1 + ("valid_bleu" in series), out_path) as (left, *right):
            for name in losses:
                _draw_series(left, series.get(name, {}), name.removesuffix("_loss"))
            left.set(
                xlabel="Step", ylabel="Loss" if "valid_loss" in series else "Training loss", ylim=(0, None)
            )
            if len(losses) > 1:
                left.legend()
            for axes in right:
                _draw_series(axes, series["valid_bleu"], "BLEU")
                axes.set(xlabel="Step", ylabel="Validation BLEU", xlim=left.get_xlim(), ylim=(0, None))
    except Exception as error:
        logging.getLogger(__name__).warning("warning: %s was not drawn: %s", out_path, error)


def against_compute(panels: Sequence[Panel], out_path: Path) -> None:
    """Draws each panel's points and its law on logarithmic axes. Every number must be positive."""
    from matplotlib import colormaps

    groups = list(dict.fromkeys(point.group for panel in panels for point in panel.points))
    colours = {group: colormaps["viridis"](0.9 * index / len(groups)) for index, group in enumerate(groups)}
    with _panels(len(panels), out_path) as row:
        for axes, (name, points, law) in zip(row, panels, strict=True):
            for group, colour in colours.items():
                if members := [point[:2] for point in points if point.group == group]:
                    label = group if len(groups) <= _MAX_LEGEND_ENTRIES else None
                    axes.plot(*zip(*members, strict=True), "o", color=colour, label=label)
            for point in points:
                if point.spread:
                    axes.errorbar(*point[:2], point.spread, color=colours[point.group], capsize=3)
                axes.annotate(point.label, point[:2], xytext=(5, 3), textcoords="offset points", fontsize=8)
            if law:
                ends = [pick(point.flops for point in points) for pick in (min, max)]
                axes.plot(ends, [law(end) for end in ends], "--", color="grey", label=str(law), zorder=1)
            axes.set(xlabel="Training compute C (FLOPs)", ylabel=name)
            _make_logarithmic(axes)
            if axes.get_legend_handles_labels()[0]:
                axes.legend()


@contextlib.contextmanager
def _panels(count: int, out_path: Path) -> Iterator[list["Axes"]]:
    """A row of axes, which is saved when the block ends."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    width, height = _PANEL_INCHES
    with rc_context(_STYLE):
        figure = Figure(figsize=(count * width, height), layout="constrained")
        yield list(figure.subplots(1, count, squeeze=False)[0])
        with replacing_file(out_path) as stream:
            figure.savefig(stream, format="svg", metadata={"Date": None, "Creator": None})


def _read_series(path: Path) -> dict[str, dict[int, float]]:
    """Each metric's finite values by step. A line that a kill cut short is passed over."""
    series: dict[str, dict[int, float]] = {}
    with path.open("rb") as lines:
        for line in lines:
            with contextlib.suppress(ValueError):
                record = json.loads(line)
                for name, value in record.items():
                    if isinstance(value, int | float) and math.isfinite(value):
                        series.setdefault(name, {})[record["step"]] = value
    return series


def _draw_series(axes: "Axes", values: dict[int, float], label: str) -> None:
    axes.plot(list(values), list(values.values()), label=label, marker="o" if len(values) < 12 else "")


def _make_logarithmic(axes: "Axes") -> None:
    """With ticks in plain numbers, and enough of them where an axis spans less than a decade."""
    from matplotlib import ticker

    axes.set(xscale="log", yscale="log")
    axes.margins(0.1)
    for axis, formatter in ((axes.xaxis, ticker.EngFormatter(sep="")), (axes.yaxis, "{x:g}")):
        low, high = axis.get_view_interval()
        steps = ticker.LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,))
        axis.set_major_locator(ticker.MaxNLocator(6) if high < 6 * low else steps)
        axis.set_major_formatter(formatter)
        axis.set_minor_locator(ticker.NullLocator())
