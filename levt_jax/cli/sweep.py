"""Train a grid of variants of a recipe, and plot loss and BLEU against compute. The same command resumes."""

import argparse
import signal
from pathlib import Path

from levt_jax.cli.display import Display
from levt_jax.config import recipe_file
from levt_jax.errors import LevtError
from levt_jax.sweep.grid import Job, plan_jobs
from levt_jax.sweep.report import report
from levt_jax.sweep.running import SweepStopped, run_jobs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = (
        "%(prog)s CONFIG --workdir DIR [key=value ...] --grid key=a,b ... [--grid ...] [--job N | --report]"
    )
    add = parser.add_argument
    add("config", type=Path, metavar="CONFIG", help="a YAML recipe, such as configs/tiny.yaml")
    add("overrides", nargs="*", default=[], metavar="key=value", help="changes that hold for every job")
    add("--workdir", type=Path, required=True, metavar="DIR", help="for the jobs' folders and the results")
    add(
        "--grid",
        action="append",
        nargs="+",
        required=True,
        metavar="key=a,b",
        help="repeatable; the keys of one --grid change together, and several give all combinations",
    )
    add = parser.add_mutually_exclusive_group().add_argument
    add("--job", type=int, metavar="N", help="train only this job, counted from 0, as in a Slurm array")
    add("--report", action="store_true", help="train nothing: list the jobs and report those that are done")


def run(args: argparse.Namespace) -> int:
    jobs = plan_jobs(recipe_file(args.config), args.overrides, args.grid, args.workdir)
    chosen = _chosen(jobs, args)
    try:
        failed = run_jobs(chosen, Display("Sweeping", bar=False).say)
    except SweepStopped:
        return 128 + signal.SIGTERM
    if failed and len(failed) == len(chosen):
        return 2
    if args.job is None:
        print(report(jobs, args.workdir), end="")
    return int(bool(failed))


def _chosen(jobs: list[Job], args: argparse.Namespace) -> list[Job]:
    if args.job is None:
        return [] if args.report else jobs
    if not 0 <= args.job < len(jobs):
        raise LevtError(f"There is no job {args.job}. This grid has the jobs 0 to {len(jobs) - 1}.")
    return [jobs[args.job]]
