import csv
import json
import shutil
import sys
from pathlib import Path

import pytest

from levt_jax import plots
from levt_jax.cli import main
from levt_jax.sweep import running
from levt_jax.sweep.grid import plan_jobs
from levt_jax.sweep.power_law import fit_frontier
from tests import toy

RECIPE = Path(__file__).parents[2] / "configs/tiny.yaml"


@pytest.fixture
def sweep(tmp_path, monkeypatch, capsys):
    """Gives the exit status, the jobs that were started, and all that was printed."""
    script = Path(__file__).with_name("scripted_train.py")
    monkeypatch.setattr(running, "TRAIN", (sys.executable, "-S", str(script)))
    monkeypatch.setattr(plots, "against_compute", lambda _, path: path.touch())

    def run(arguments):
        calls = tmp_path / "calls"
        calls.write_text("")
        status = main(["sweep", str(RECIPE), "--workdir", str(tmp_path), *arguments.split()])
        return status, calls.read_text().split(), "".join(capsys.readouterr())

    return run


def test_keys_of_one_axis_change_together_and_axes_multiply(tmp_path):
    grid = [["model.width=32,64", "model.word_layers=[0,1],[0, 2]"], ["train.lr=1e-3,0.002"]]
    jobs = plan_jobs(RECIPE, ["seed=5"], grid, tmp_path)
    assert [tuple(job.settings.values()) for job in jobs] == [
        (32, (0, 1), 0.001),
        (32, (0, 1), 0.002),
        (64, (0, 2), 0.001),
        (64, (0, 2), 0.002),
    ]
    assert {job.config.seed for job in jobs} == {5}


def test_any_value_gives_its_own_folder_inside_the_sweep(tmp_path):
    values = ["a/b", "a_b", "../c", "車", "x" * 300, "x" * 301]
    folders = {job.folder for job in plan_jobs(RECIPE, [], [["data.train=" + ",".join(values)]], tmp_path)}
    assert len(folders) == len(values)
    assert all(folder.parent == tmp_path and len(folder.name) < 255 for folder in folders)


def test_a_sweep_writes_its_table_and_laws(sweep, tmp_path):
    status, calls, printed = sweep("--grid model.width=32,128 --grid train.steps=10,30")
    assert (status, len(calls)) == (0, 4)
    assert "Validation loss = 20 · C^-0.050, from the 4 budgets on the frontier; R² = 1.000." in printed
    assert "Validation BLEU: a law needs 4 budgets" in printed
    assert "±" not in printed
    with (tmp_path / "results.csv").open() as stream:
        rows = list(csv.DictReader(stream))
    assert [(row["job"], row["model.width"], row["step"], row["valid_bleu"]) for row in rows[:2]] == [
        ("0", "32", "10", "0.0"),
        ("1", "32", "30", "2.0"),
    ]
    assert (tmp_path / "scaling.svg").exists()


def test_finished_jobs_are_kept_as_the_grid_grows_and_never_stand_for_another_config(sweep):
    assert sweep("--grid model.width=64,128 --job 1")[:2] == (0, ["model.width=128"])
    status, calls, printed = sweep("--grid model.width=64,128 --report")
    assert (status, calls) == (0, [])
    assert "1 of 2 jobs have finished" in printed
    assert sweep("--grid model.width=32,64,128")[1] == ["model.width=32", "model.width=64"]
    assert sweep("--grid model.width=32,64,128")[1] == []
    assert sweep("train.log_every=7 --grid model.width=32")[:2] == (0, [])
    status, calls, printed = sweep("train.steps=20 --grid model.width=32")
    assert (status, calls) == (2, []) and "finished with train.steps=" in printed


def test_case_95_a_finished_sweep_refuses_other_data_and_names_it(sweep, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, seed in (("train", 0), ("moved", 0), ("valid", 1), ("other", 2)):
        toy.write_corpus(tmp_path / name, 20, seed)

    def run(train, valid="valid", flags=""):
        return sweep(f"data.train={train} data.valid={valid} --grid seed=1,2 {flags}")

    assert run("train")[:2] == (0, ["seed=1", "seed=2"])
    table = (tmp_path / "results.csv").read_bytes()
    assert run("moved")[:2] == (0, [])
    toy.write_corpus(tmp_path / "moved", 21)
    for (status, calls, printed), changed in (
        (run("other"), "another data.train"),
        (run("moved", flags="--report"), "another data.train: 20 pairs"),
        (run("train", "other"), "another data.valid"),
        (run("missing"), "data.train=train, not missing"),
    ):
        assert (status, calls) == (2, [])
        assert changed in printed and "|" not in printed
    (tmp_path / "train.en").unlink()
    assert run("train", flags="--report")[0] == 0
    assert (tmp_path / "results.csv").read_bytes() == table


def test_case_96_seeds_are_averaged_and_two_budgets_give_no_law(sweep, monkeypatch):
    panels = []
    monkeypatch.setattr(plots, "against_compute", lambda drawn, _: panels.extend(drawn))
    status, _, printed = sweep("--grid train.steps=20,80 --grid seed=1,3")
    mean = 20 * (64e9 * 20) ** -0.05 + 0.2
    assert status == 0 and f"{mean:.3f} ± 0.141" in printed
    assert "R²" not in printed and "Validation loss: a law needs 4 budgets" in printed
    assert [(point.label, round(point.spread, 3)) for point in panels[0].points] == [
        ("0,1", 0.141),
        ("2,3", 0.141),
    ]
    assert "from the 4 budgets" in sweep("--grid train.steps=20,80,320,1280 --grid seed=1,3")[2]


def test_a_result_of_release_3ac373a_opens_beside_new_ones(sweep, tmp_path):
    shutil.copytree(Path(__file__).with_name("release_3ac373a"), tmp_path / "seed=1")
    status, calls, printed = sweep("data.train=train --grid seed=1,2")
    assert (status, calls) == (0, ["seed=2"])
    assert "2 of 2 jobs have finished" in printed and "the training loss is fitted" in printed
    assert "data.train=train, not other" in sweep("data.train=other --grid seed=1,2")[2]


def test_a_failed_job_stops_no_other_and_is_tried_again(sweep):
    status, calls, printed = sweep("--grid seed=13,1")
    assert (status, calls) == (1, ["seed=13", "seed=1"])
    assert "Job 0 failed" in printed
    assert sweep("--grid seed=13,1")[:2] == (1, ["seed=13"])
    assert sweep("--grid seed=13,1 --job 0")[0] == 2


def test_sigterm_reaches_the_job_and_ends_the_sweep_after_it(sweep, tmp_path):
    assert sweep("--grid seed=15,1")[:2] == (143, ["seed=15"])
    assert [path.name for path in (tmp_path / "seed=15").iterdir()] == ["saved"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--grid model.widht=32,64", "Did you mean 'model.width'"),
        ("--grid model.width=32,63", "must be even"),
        ("--grid model.width", "lacks a value"),
        ("--grid model.width=32,", "lacks a value"),
        ("--grid model.width=32,64 seed=1", "equally many values"),
        ("--grid seed=1,2 --grid seed=3", "'seed' is given twice"),
        ("seed=3 --grid seed=1,2", "'seed' is given twice"),
        ("--grid train.lr=0.001,1e-3", "Jobs 0 and 1 are the same"),
        ("--grid model=null", "is a section"),
        ("--grid seed=1,2 --job 2", "the jobs 0 to 1"),
        ("--grid seed=1,2 --job -1", "the jobs 0 to 1"),
        pytest.param(f"--grid seed=0{',1' * 1000}", "1001 jobs", id="too many"),
    ],
)
def test_a_bad_grid_is_refused_before_any_job(sweep, arguments, message):
    status, calls, printed = sweep(arguments)
    assert (status, calls) == (2, [])
    assert message in printed


@pytest.mark.parametrize(("content", "message"), [({"format_version": 3}, "Upgrade"), ([], "is damaged")])
def test_an_unreadable_result_is_named_and_kept(sweep, tmp_path, content, message):
    (tmp_path / "seed=1").mkdir()
    (tmp_path / "seed=1/result.json").write_text(json.dumps(content))
    status, calls, printed = sweep("--grid seed=0,1")
    assert (status, calls) == (2, [])
    assert message in printed


def test_a_law_is_fitted_to_the_frontier_alone():
    best = [(flops, 2 * flops**0.25) for flops in (1e2, 1e3, 1e4, 1e6)]
    law = fit_frontier([(1e4, 1.0), *best, (1e5, 19.0), (1e7, best[-1][1])], higher_is_better=True)
    assert (law.factor, law.exponent, law.r_squared, law.points) == pytest.approx((2, 0.25, 1, 4))
    assert fit_frontier(best, higher_is_better=False) is None
    assert fit_frontier([(100 + run, 1 + run) for run in range(8)], higher_is_better=True) is None
