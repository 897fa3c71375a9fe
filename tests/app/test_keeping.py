"""No run is lost to a signal, a dead simulator, a second run or a full disk."""

import copy
import dataclasses
import errno
import signal
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib.figure import Figure

import aplysia as api
from aplysia.boards.drivers.lilarti import LilartiDriver
from aplysia.boards.drivers.temperon import TemperonDriver
from aplysia.golden.lilarti.fast import PassModel
from aplysia.golden.temperon.fast import Model
from aplysia.lab import files
from aplysia.lab.engines import ENGINES, Engine
from aplysia.lab.experiments import Result
from aplysia.lab.lilarti import study
from aplysia.lab.temperon import recording
from aplysia.sim.model_bus import ModelBus

TURTLE = ("turtle", "--cells", 64, "--steps", 20_000, "--no-pictures")
TRAIN = ("train", "--examples", 12, "--epochs", 4)
STOPS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]


class Cycles(Engine):
    """Hardware that needs no simulator: the cycle model."""

    name, pace = "cycles", 1 << 21

    def bus(self, design, options):
        return ModelBus(design.cycle_model())


@pytest.fixture(autouse=True)
def one_more_engine(monkeypatch):
    monkeypatch.setitem(ENGINES, Cycles.name, Cycles())


def on_call(monkeypatch, owner, name, number, act):
    """Have `act` happen just before that call of a function."""
    real, calls = getattr(owner, name), []

    def counted(*arguments, **named):
        calls.append(None)
        if len(calls) == number:
            act()
        return real(*arguments, **named)

    monkeypatch.setattr(owner, name, counted)


def die():
    raise api.Failure("the simulator has stopped")


def assert_the_turtle_goes_on(aplysia):
    done = len(np.load("a/run.npz")["outputs"])
    assert 0 < done < 20_000 and list(Path("a").iterdir()) == [Path("a/run.npz")]
    aplysia(
        "turtle", "--engine", "golden", "--resume", "a/run.npz", "--steps", 50, "--no-pictures", "--out", "b"
    )
    whole = api.Temperon(cells=64).run(done + 50)
    assert np.array_equal(np.load("a/run.npz")["outputs"], whole.outputs[:done])
    assert np.array_equal(np.load("b/run.npz")["final_weights"], whole.final_weights)


def assert_the_training_goes_on(aplysia):
    assert api.load_network("a/network.npz").record.passes > 0
    assert aplysia(*TRAIN, "--resume", "a/network.npz", "--out", "b").status == 0
    aplysia(*TRAIN, "--out", "c")
    resumed, whole = (api.load_network(f"{out}/network.npz") for out in "bc")
    assert np.array_equal(resumed.net.wiring.weight, whole.net.wiring.weight)
    assert resumed.record.passes == whole.record.passes


@pytest.fixture(params=STOPS)
def stop(request):
    """Under `nohup`, the tests themselves would inherit a signal that is ignored."""
    before = signal.signal(request.param, signal.SIG_DFL)
    yield request.param
    signal.signal(request.param, before)


def test_a_turtle_that_is_told_to_stop_twice_keeps_its_steps(aplysia, monkeypatch, stop):
    on_call(monkeypatch, Model, "run", 2, lambda: signal.raise_signal(stop))
    on_call(monkeypatch, recording, "state_entries", 1, lambda: signal.raise_signal(signal.SIGINT))
    stopped = aplysia(*TURTLE, "--engine", "golden", "--out", "a")
    assert stopped.status == 128 + stop and "saving" in stopped.err
    assert_the_turtle_goes_on(aplysia)


def test_training_that_is_told_to_stop_twice_keeps_what_it_learned(aplysia, monkeypatch):
    on_call(monkeypatch, PassModel, "teach", 3, lambda: signal.raise_signal(signal.SIGTERM))
    on_call(monkeypatch, study, "save_network", 1, lambda: signal.raise_signal(signal.SIGINT))
    stopped = aplysia(*TRAIN, "--out", "a")
    assert stopped.status == 128 + signal.SIGTERM and "saving" in stopped.err
    assert_the_training_goes_on(aplysia)


def hang():
    signal.raise_signal(signal.SIGINT)
    signal.raise_signal(signal.SIGINT)
    pytest.fail("a second Ctrl-C must end a wait for hardware")


@pytest.mark.parametrize(("fault", "status"), [(die, 1), (hang, 130)])
def test_hardware_that_is_lost_loses_no_step(aplysia, monkeypatch, fault, status):
    on_call(monkeypatch, TemperonDriver, "run", 3, fault)
    lost = aplysia(*TURTLE, "--engine", "cycles", "--out", "a")
    assert lost.status == status and "--resume a/run.npz" in lost.err + lost.out
    assert_the_turtle_goes_on(aplysia)


def test_hardware_that_is_lost_loses_no_pass(aplysia, monkeypatch):
    on_call(monkeypatch, LilartiDriver, "teach", 2, die)
    lost = aplysia(*TRAIN, "--engine", "cycles", "--out", "a")
    assert lost.status == 1 and "--resume a/network.npz" in lost.err
    assert_the_training_goes_on(aplysia)


def test_hardware_that_is_lost_in_a_stream_loses_no_row_that_was_counted(aplysia, monkeypatch):
    stream = "train", "--data", "digits", "--mode", "stream", "--examples", 200, "--hidden", 8
    aplysia(*stream, "--out", "whole")
    on_call(monkeypatch, LilartiDriver, "teach", 150, die)
    lost = aplysia(*stream, "--engine", "cycles", "--out", "a")
    assert lost.status == 1 and "--resume a/network.npz" in lost.err
    assert aplysia(*stream[:-2], "--resume", "a/network.npz", "--out", "a").status == 0
    resumed, whole = (api.load_network(f"{out}/network.npz") for out in ("a", "whole"))
    assert np.array_equal(resumed.net.wiring.weight, whole.net.wiring.weight)


def test_a_fault_in_the_compiler_is_caught(aplysia, monkeypatch):
    """The cycle model runs the same program as the hardware, so only the model by pass can see it."""
    aplysia(*TRAIN, "--out", "right")
    real = LilartiDriver.load

    def with_halved_rates(driver, net):
        links = [dataclasses.replace(link, rate=link.rate / 2) for link in net.genome.links]
        real(driver, dataclasses.replace(net, genome=dataclasses.replace(net.genome, links=links)))

    monkeypatch.setattr(LilartiDriver, "load", with_halved_rates)
    caught = aplysia(*TRAIN, "--engine", "cycles", "--out", "a", "--json")
    assert caught.status == 1 and caught.figures["mismatches"] == 1 and not Path("a/network.npz").exists()

    def with_halved_weights(driver, net):
        real(driver, net.learned(net.wiring.weight // 2, net.wiring.catalyst))

    monkeypatch.setattr(LilartiDriver, "load", with_halved_weights)
    assert aplysia("recognize", "right/network.npz", "figures", "--engine", "cycles").status == 1


def test_lessons_that_need_no_pass_are_kept_from_hardware_too():
    data = api.load_data("figures").split(4)[0]
    network = api.Network.for_data(data, api.example_genome())
    assert network.train(data).ending == "learned"
    model, hardware = copy.deepcopy(network), copy.deepcopy(network)
    assert model.train(data).passes == hardware.train(data, "cycles").passes == 0
    assert hardware.net.success == model.net.success != network.net.success


def test_a_second_run_into_the_same_folder_is_refused_at_once(aplysia, monkeypatch):
    second = []
    on_call(monkeypatch, Model, "run", 1, lambda: second.append(aplysia(*TRAIN, "--out", "a", "--force")))
    assert aplysia(*TURTLE, "--engine", "golden", "--out", "a").status == 0
    assert second[0].status == 2 and "another run is writing to a" in second[0].err


def test_what_a_killed_run_left_is_cleared_away(aplysia):
    left = files.replacing(Path("a/run.npz"))
    left.__enter__().touch()
    Path("a/.mine").touch()
    aplysia(*TURTLE, "--engine", "golden", "--out", "a")
    assert sorted(path.name for path in Path("a").iterdir()) == [".mine", "run.npz"]


def fill_up(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_full_disk_leaves_no_earlier_picture_beside_new_results(aplysia, monkeypatch):
    monkeypatch.setattr(Figure, "savefig", fill_up)
    Path("a").mkdir()
    for name in ("learning-curve.png", "figure.png", "table.csv"):
        Path("a", name).write_text("earlier")
    assert "a/learning-curve.png: No space" in aplysia(*TRAIN, "--out", "a", "--force").err
    assert Path("a/network.npz").exists() and not Path("a/learning-curve.png").exists()
    with pytest.raises(OSError, match="No space"):
        Result.save(SimpleNamespace(figure=Figure(), table=[{"seed": 1}]), Path("a"))
    assert Path("a/table.csv").read_text() == Path("a/figure.png").read_text() == "earlier"


def test_a_full_disk_leaves_the_earlier_package_whole(aplysia, monkeypatch):
    def contents():
        return {path: path.read_bytes() for path in Path("ip").rglob("*") if path.is_file()}

    aplysia("verilog", "temperon", "--cells", 2, "--no-turtle", "--bare", "--out", "ip")
    before = contents()
    on_call(monkeypatch, Path, "write_bytes", 7, fill_up)
    assert (
        aplysia("verilog", "temperon", "--cells", 3, "--no-turtle", "--bare", "--out", "ip", "--force").status
        == 2
    )
    assert contents() == before
