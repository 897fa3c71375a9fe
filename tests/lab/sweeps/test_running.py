import csv
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pyarrow.parquet
import pytest

from aplysia import Temperon
from aplysia.golden.errors import InputError
from aplysia.lab.lilarti.tables import tuning_for
from aplysia.lab.sweeps.journal import open_database
from aplysia.lab.sweeps.running import JOURNAL, run_sweep
from aplysia.lab.sweeps.sweep_file import make_sweep
from aplysia.sim.executor.worker import Outcome


class Here:
    """An executor without processes, whose `mishaps` befall the tasks of those numbers."""

    def __init__(self, mishaps=()):
        self.mishaps, self.seeds = dict(mishaps), []

    def map(self, function, items, timeout):
        for number, item in enumerate(items):
            self.seeds += item.seeds
            if self.mishaps.get(number) is KeyboardInterrupt:
                raise KeyboardInterrupt
            yield item, self.mishaps.get(number) or Outcome(function(item))


def turtles(**settings):
    return make_sweep({"processor": "temperon", "steps": 300, "seeds": 3, **settings})


def rows(table):
    return list(csv.DictReader(Path(table).read_text().splitlines()))


def test_a_row_is_that_of_a_single_run(tmp_path):
    steps = 30_000  # more than a block
    for row in rows(run_sweep(turtles(steps=steps, dot_x=0.1, dot_y=-0.3), tmp_path, Here()).table):
        x, y, _ = Temperon(seed=int(row["seed"]), dot=(0.1, -0.3)).run(steps).pose.T
        assert float(row["near"]) == pytest.approx(np.mean(np.hypot(x - 0.1, y + 0.3) < 0.2), abs=1e-4)
        assert float(row["forward"]) == np.mean(np.hypot(np.diff(x), np.diff(y)) > 0)


def test_every_variant_starts_as_it_does_in_a_single_run(tmp_path):
    design = {"symmetric": True, "random_increment": True, "turtles": 2}
    for row in rows(run_sweep(turtles(**design), tmp_path, Here()).table):
        places = Temperon(seed=int(row["seed"]), **design).run(300).pose[:, :2]
        assert float(row["forward"]) == np.diff(places, axis=0).any(axis=1).mean()


@pytest.mark.signoff
def test_a_simulator_gives_the_models_table(tmp_path):
    sweep = turtles(cells=4, steps=40)
    model, hardware = (run_sweep(sweep, tmp_path / e, Here(), engine=e) for e in ("golden", "amaranth"))
    assert model.table.read_text() == hardware.table.read_text()
    assert hardware.cycles_checked > 3 * 40


def test_a_lilarti_row_is_that_of_aplysia_train(aplysia, tmp_path):
    points = np.random.default_rng(0).normal(size=(40, 30))
    Path("=a.csv").write_text(
        "".join(f"{','.join(map(str, row))},{'ab'[int(row[0] > row[1])]}\n" for row in points)
    )
    table = {"processor": "lilarti", "data": "=a.csv", "hidden": 4, "epochs": 30, "seeds": [5]}
    (row,) = rows(run_sweep(make_sweep(table), tmp_path, Here()).table)
    alone = aplysia("train", "--data", "=a.csv", "--hidden", 4, "--epochs", 30, "--seed", 5, "--json").figures
    assert (int(row["passes_taken"]), float(row["test_accuracy"])) == (
        alone["passes"],
        alone["test_accuracy"],
    )
    assert row["data"] == "'=a.csv"

    changed = make_sweep({**table, "links": {"output": {"rate": [tuning_for(30).output_rate, 0.001]}}})
    same, slow = rows(run_sweep(changed, tmp_path / "rates", Here()).table)
    assert row["passes_taken"] == same["passes_taken"] != slow["passes_taken"]

    Path("=a.csv").write_text(Path("=a.csv").read_text() + "1," * 30 + "b\n")
    with pytest.raises(InputError, match="holds rows of other"):
        run_sweep(make_sweep(table), tmp_path, Here())


def test_parquet_holds_what_csv_does(tmp_path):
    sweep = turtles(forced_oscillation=[True, False])
    text = rows(run_sweep(sweep, tmp_path, Here()).table)
    typed = pyarrow.parquet.read_table(run_sweep(sweep, tmp_path, Here(), form="parquet").table).to_pylist()
    assert [{k: "" if v is None else str(v) for k, v in row.items()} for row in typed] == text


@pytest.mark.parametrize("mishap", [KeyboardInterrupt, Outcome(None, "hung", "no answer after 9 s")])
def test_only_the_missing_rows_run_again(tmp_path, mishap):
    sweep = turtles(cells=[4, 5])
    first = run_sweep(sweep, tmp_path, Here({1: mishap}))
    assert len(rows(first.table)) == first.rows == 3
    assert first.interrupted or first.problems == [
        "seeds 0 to 2 with steps = 300, cells = 5 hung: no answer after 9 s"
    ]
    second = run_sweep(sweep, tmp_path, executor := Here())
    assert (second.rows_kept, executor.seeds) == (3, [0, 1, 2])
    assert rows(second.table) == rows(run_sweep(sweep, tmp_path / "whole", Here()).table)


def test_a_sweep_may_grow_but_loses_rows_only_by_force(tmp_path):
    run_sweep(turtles(), tmp_path, Here())
    table = run_sweep(turtles(seeds=4, cells=[8, 16]), tmp_path, executor := Here()).table
    assert executor.seeds == [0, 1, 2, 3, 3]
    for other in (turtles(seeds=4), turtles(cells=[8, 16]), turtles(seeds=4, cells=[8, 16], steps=301)):
        with pytest.raises(InputError, match="holds rows of other"):
            run_sweep(other, tmp_path, Here())
    assert len(rows(table)) == 8
    assert len(rows(run_sweep(turtles(), tmp_path, Here(), force=True).table)) == 3


def test_a_strangers_table_and_a_journal_in_use_are_left_alone(tmp_path):
    (tmp_path / "table.csv").write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        run_sweep(turtles(), tmp_path, Here())
    with open_database(tmp_path / JOURNAL, False, "sweep"):
        with pytest.raises(InputError, match="another sweep"):
            run_sweep(turtles(), tmp_path, Here(), force=True)
    assert (tmp_path / "table.csv").read_text() == "mine"


def test_the_same_command_finishes_a_killed_sweep(aplysia, tmp_path):
    Path("s.toml").write_text('processor = "temperon"\nseeds = 1000')
    log = Path("runs/sweep-s", f"{JOURNAL}-wal")
    with subprocess.Popen([sys.executable, "-m", "aplysia", "sweep", "s.toml", "--workers", "1"]) as process:
        while process.poll() is None and not (log.exists() and log.stat().st_size > 50_000):
            time.sleep(0.005)
        process.kill()
    resumed = aplysia("sweep", "s.toml", "--workers", 1, "--json")
    assert resumed.status == 0
    assert 0 < resumed.figures["rows_kept"] < resumed.figures["rows"] == 1000
    whole = run_sweep(make_sweep({"processor": "temperon", "seeds": 1000}), tmp_path, Here())
    assert rows(resumed.figures["table"]) == rows(whole.table)
