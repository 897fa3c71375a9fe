"""From a table to a core and home again, through the commands."""

import dataclasses
import json
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import aplysia as api
from aplysia.boards import catalog, flow
from aplysia.boards.build import Build
from aplysia.boards.families import Resources
from aplysia.golden.bus import reads
from aplysia.golden.classifier.trained import Samples
from aplysia.golden.host import new_host
from aplysia.golden.lilarti.formats import Criterion
from aplysia.lab.classifier import sizing
from aplysia.lab.classifier.network import for_core
from aplysia.lab.designs import requested
from aplysia.lab.engines import board
from aplysia.lab.lilarti.engine import running
from aplysia.sim.model_bus import ModelBus
from aplysia.sim.twin import Twin

ROOT = Path(__file__).parents[3]
TABLE = ROOT / "examples/table/machines.csv"


@pytest.fixture(scope="module")
def data():
    return api.load_data(TABLE)


@pytest.fixture(scope="module")
def network(data):
    network = api.Network.for_data(data, hidden=6)
    network.train(data, epochs=2)
    return network


@pytest.fixture
def saved(aplysia, network):
    api.save_network(network, "network.npz")
    return "network.npz"


@pytest.fixture(scope="module")
def design(network):
    return requested("lilarti", {"lanes": 2}, network=network)


@pytest.fixture
def chip(monkeypatch, design):
    """A board that stays powered from one command to the next: the cycle model, in place of a serial link."""
    link = ModelBus(design.cycle_model())
    link.identity = SimpleNamespace(
        processor=design.name, params=vars(design.params), revision=design.revision
    )
    link.port, link.reset = SimpleNamespace(name="chip"), lambda: link.serve(new_host(reads(0), reset_at=0))
    monkeypatch.setattr(board, "connect", lambda port, baud: link)
    return link


def taught(network, data):
    """The net after the plain engine has learned each example once."""
    with running("golden", network.net) as engine:
        engine.store(network.examples(data.values, data.labels))
        engine.teach(np.arange(len(data)), 1, Criterion.WINDOW)
        return engine.read()


def same_state(one, other):
    states = [[*net.wiring.weight, *net.wiring.catalyst, *net.success] for net in (one, other)]
    return states[0] == states[1]


@given(st.data())
def test_the_core_answers_any_values_as_recognize_does(network, design, draw):
    value = st.floats(-1e9, 1e9) | st.floats(-5, 150)
    values = [draw.draw(st.lists(value, min_size=network.coding.inputs, max_size=network.coding.inputs))]
    answers = design.driver(ModelBus(design.cycle_model())).answer(network.words(values))
    assert np.array_equal(answers.classes, network.recognize(values))
    assert answers.strengths.item() == network.outputs(values).max()


def test_a_board_answers_with_no_upload_learns_and_is_brought_home(aplysia, saved, network, data, chip):
    on_board, written = ["--engine", "board", "--port", "chip", "--json"], []
    chip.watch = lambda trace: written.extend(trace["lilarti_i_valid"] & trace["lilarti_i_write"])
    assert aplysia("recognize", saved, TABLE, *on_board).figures["answers"] == network.names(data.values)
    with api.Core(network, api.OnBoard("chip")) as core:
        core.teach(data)
    assert written and not any(written)

    refused = aplysia("recognize", saved, TABLE, *on_board)
    assert (refused.status, "aplysia fetch" in refused.err) == (1, True)
    assert aplysia("fetch", saved, "--port", "chip", "--out", "home", "--json").figures["changed"] > 10
    home = api.load_network("home/network.npz")
    assert same_state(home.net, taught(network, data))
    assert aplysia("recognize", "home/network.npz", TABLE, *on_board).figures["answers"] == home.names(
        data.values
    )
    assert aplysia("fetch", saved, "--port", "chip", "--out", "home").status == 2
    assert "recognize" in aplysia("selftest", "--port", "chip").err


@pytest.mark.parametrize("hidden", [6, 4, 64])
def test_a_board_that_holds_another_network_is_refused(aplysia, data, chip, hidden):
    api.save_network(api.Network.for_data(data.take(np.arange(100)), hidden=hidden), "other.npz")
    for words in ["recognize", "other.npz", TABLE, "--engine", "board"], ["fetch", "other.npz"]:
        refused = aplysia(*words, "--port", "chip")
        assert (refused.status, "holds another network" in refused.err) == (1, True)


@pytest.mark.signoff
def test_the_same_through_the_link_of_a_simulated_board(aplysia, saved, network, data):
    figures = aplysia(
        "recognize", saved, TABLE, "--engine", "board", "--port", "sim://classifier", "--json"
    ).figures
    assert figures["answers"] == network.names(data.values)
    with api.Core(network, api.OnBoard("sim://")) as core:
        core.teach(data)
        assert same_state(core.fetch().net, taught(network, data))
        simulated = core._runner.hardware._bus.port.board
        shown = [(core.recognize([row]).item(), simulated.run(1)["leds"].item()) for row in data.values[:20]]
    assert set(shown) == {(0, 0), (1, 1), (2, 2)}


@pytest.fixture(scope="module")
def dump(network, design, data):
    core = design.driver(ModelBus(design.cycle_model()))
    core.answer(network.words(data.values), data.labels)
    return core.send(core.dump_beat())


def in_hex(words, pattern="{:08x}\n"):
    return "".join(map(pattern.format, words))


@pytest.mark.parametrize(
    "save",
    [
        lambda words: words.astype("<u4").tobytes(),
        lambda words: f"// 0x00000000\n{in_hex(words)}".encode(),
        lambda words: in_hex(words, "0x{:X},\r\n").encode("utf-8-sig"),
        lambda words: in_hex(words).encode("utf-16"),
    ],
)
def test_a_dump_is_brought_home_however_it_was_saved(aplysia, saved, network, data, dump, save):
    Path("dump").write_bytes(save(dump))
    assert aplysia("fetch", saved, "--dump", "dump", "--out", "home").status == 0
    assert same_state(api.load_network("home/network.npz").net, taught(network, data))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda words: in_hex(words[:-1]), "a whole dump has"),
        (lambda words: in_hex(words[1:]), "does not start as a dump"),
        (lambda words: in_hex([words[0] ^ 1, *words[1:]]), "another network"),
        (lambda words: in_hex([words[0], 1, *words[2:]]), "another network"),
        (lambda words: in_hex(words[:5]) + "xxxxxxxx\n", "line 6: 'xxxxxxxx'"),
        (lambda words: in_hex([*words[:3], *[0x7FFF] * (len(words) - 3)]), "`weight`"),
        (lambda words: "", "does not start as a dump"),
    ],
)
def test_a_spoilt_dump_is_refused(aplysia, saved, dump, spoil, cause):
    Path("dump").write_text(spoil(dump))
    refused = aplysia("fetch", saved, "--dump", "dump")
    assert (refused.status, refused.err[:15], cause in refused.err) == (2, "aplysia: dump: ", True), (
        refused.err
    )
    assert not Path("runs").exists()


def test_a_package_says_how_a_row_becomes_words(aplysia, saved, network):
    """The words are made from the manifest alone."""
    assert aplysia("verilog", "lilarti", "--network", saved, "--bare", "--out", "ip").status == 0
    assert not list(Path("ip").glob("*_load.hex"))
    about = json.loads(Path("ip/lilarti.json").read_text())["network"]

    def word(row, how):
        cell = row[how["column"]]
        if "category" in how or "flags_missing" in how:
            value = cell == how.get("category", "")
        else:
            value = float(cell or how["if_missing"])
        return round((value - how["offset"]) / how["step"])

    header, *lines = (line.split(",") for line in TABLE.read_text().splitlines())
    rows = [dict(zip(header, line, strict=True)) for line in lines]
    assert any("" in row.values() for row in rows)
    words = [[word(row, how) for how in about["inputs"]] for row in rows]
    assert words == network.words(api.load_data(TABLE).values).tolist()
    assert all(f"| {name} |" in Path("ip/lilarti.md").read_text() for name in about["classes"][0])


def test_a_network_of_the_last_release_gets_a_core():
    """One has four questions, and keys that reach its outputs through other sheets."""
    for name in "wine-network.npz", "figures-network-unfinished.npz":
        design = requested("lilarti", {"lanes": 3}, network=ROOT / "tests/released" / name)
        core = Twin(design.model(), design.driver(ModelBus(design.cycle_model())))
        design.exercise(core, np.random.default_rng(0))
        assert "synthetic samples" in sizing.speed(design).run


def test_estimate_sizes_the_core_and_counts_its_cycles(aplysia, saved):
    small, large = (
        aplysia("estimate", "lilarti", "--network", saved, "--board", name, "--json").figures
        for name in ("icebreaker", "ulx3s-85f")
    )
    assert (small["verdict"], small["params"]["lanes"], small["shortfalls"]) == ("fits", 1, [])
    assert 1 < large["params"]["lanes"] <= 8
    assert large["cycles_each"]["samples_answered"] < small["cycles_each"]["samples_answered"]
    assert small["samples_answered_per_second"] > small["samples_learned_per_second"] > 10_000


def test_a_net_that_does_not_fit_is_told_every_shortfall_and_its_cure(aplysia, saved, data):
    options = ["lilarti", "--board", "icebreaker", "--network"]
    crowded = aplysia("estimate", *options, saved, "--lanes", 16)
    assert (crowded.status, re.findall(r"it needs \D*[\d,]+ ([\w ]+),", crowded.out)) == (
        1,
        ["LUTs", "block RAMs", "multipliers"],
    )
    assert "with --lanes 1" in crowded.out
    api.save_network(api.Network.for_data(data, hidden=256), "large.npz")
    for command in "build", "verilog":
        refused = aplysia(command, *options, "large.npz")
        assert refused.status == 1
        assert all(
            part in refused.err for part in ("block RAMs", "add --board to `aplysia train`", "another board")
        )
    assert not Path("runs").exists()


def test_pixels_get_the_narrowest_stream_that_does_not_hold_them_up():
    pictures = 255 * (np.random.default_rng(0).random((20, 16, 16)) < 0.05)
    trained = for_core(api.Network.for_data(data := api.Data.of(pictures, np.arange(20) % 2), hidden=8))
    trained = dataclasses.replace(trained, samples=Samples(trained.coding.words(data.values), data.labels))
    cores = {lanes: sizing.sized(trained, {"lanes": lanes}) for lanes in (1, 8)}
    assert cores[1].params.width < cores[8].params.width == 4
    assert sizing.sized(trained, {}, catalog.find("icebreaker")).params.width <= 2  # for lack of multipliers
    assert sizing.speed(cores[8]).others["samples_answered"] < 256 / 2


def test_train_picks_a_net_for_a_users_own_board(aplysia):
    """It has fewer block RAMs than the iCEBreaker."""
    source = "import dataclasses\nfrom aplysia.boards.catalog.icebreaker import BOARD as B\n"
    source += "BOARD = dataclasses.replace(B, capacity=B.capacity._replace(block_rams={}))"
    options = ["--data", TABLE, "--examples", 19, "--epochs", 1, "--board", "mine.py"]
    Path("mine.py").write_text(source.format(24))
    assert aplysia("train", *options, "--out", "net").status == 0
    assert sizing.fits(api.load_network("net/network.npz"), catalog.find("mine.py"))
    refused = aplysia("train", *options, "--hidden", 256)
    assert (refused.status, "block RAMs" in refused.err) == (2, True)
    Path("mine.py").write_text(source.format(4))
    assert "even the smallest network" in aplysia("train", *options).err


def test_a_core_that_misses_the_usual_clock_is_routed_again_more_slowly(
    aplysia, saved, monkeypatch, tmp_path
):
    """A stand-in for the router, with which every design reaches 20 MHz."""
    for name in flow.ROUTE_LOG, "aplysia.bin":
        Path(name).touch()
    monkeypatch.setattr(Build, "route", lambda *_: flow.Layout(tmp_path, Resources(1, 1, 1), 20, ""))
    monkeypatch.setattr(flow, "pack", lambda *_: Path("aplysia.bin"))
    figures = aplysia("build", "lilarti", "--network", saved, "--board", "icebreaker", "--json").figures
    assert (17 < figures["clock_mhz"] < 20, figures["baud"]) == (True, 2_000_000)
    cycles = figures["counted"]["others"]["samples_answered"]
    assert figures["samples_answered_per_second"] == 20e6 / cycles > figures["samples_learned_per_second"]
