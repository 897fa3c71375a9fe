"""Packages, judged by outside tools: Icarus, Verilator, FuseSoC and cocotbext-axi."""

import dataclasses
import json
import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import aplysia as api
from aplysia.boards import designs
from aplysia.boards.designs import choose
from aplysia.boards.package import Package
from aplysia.golden.bus import reads, writes
from aplysia.golden.host import new_host
from aplysia.golden.lilarti.formats import Criterion
from aplysia.lab.designs import requested
from aplysia.lab.lilarti.engine import running
from aplysia.sim import axis
from aplysia.sim.checker import tools
from aplysia.sim.checker.bench import Bench
from aplysia.sim.lockstep import LockStep
from aplysia.sim.regress.verilog import UserVerilog

DESIGNS = {
    "turtle": {"processor": "temperon", "cells": 5, "lanes": 2, "reset": "low"},
    # This prefix starts like the names of the other's inner modules.
    "turtle_core": {"processor": "temperon", "cells": 9, "turtle": False, "senses": 11, "bare": True},
    "module": {"processor": "lilarti", "lanes": 3},
    "wb": {"processor": "temperon", "cells": 2, "lanes": 1, "turtle": False, "bus": "wishbone"},
    "axi": {
        "processor": "temperon",
        "cells": 2,
        "lanes": 1,
        "turtle": False,
        "bus": "axi-lite",
        "reset": "low",
    },
}


def synthetic_data():
    points = np.random.default_rng(0).random((60, 2))
    return api.Data.of(points, np.where(points[:, 0] > points[:, 1], 'a "b"', "c\n*/"))


@pytest.fixture(scope="module")
def network():
    network = api.Network.for_data(synthetic_data(), hidden=3)
    network.train(synthetic_data(), epochs=5)
    return network


@pytest.fixture(scope="module")
def folder(tmp_path_factory, network):
    """All the packages, side by side."""
    folder = tmp_path_factory.mktemp("packages")
    for prefix, design in DESIGNS.items():
        loaded = network if design["processor"] == "lilarti" else None
        api.write_verilog(out=folder, prefix=prefix, network=loaded, **design)
    return folder


@pytest.fixture
def copy(folder, tmp_path):
    return shutil.copytree(folder, tmp_path / "copy")


def call(folder, command, **environment):
    """The exit status of a shell command, and all that it printed."""
    environment = os.environ | {"PATH": tools.search_path()} | environment
    done = subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def sources(folder, prefix):
    files = Package.read(folder / f"{prefix}.json").files
    return " ".join(files[job] for job in ("testbench", "wrapper", "core"))


def simulate(folder, prefix, generation="2005"):
    return call(folder, f"iverilog -g{generation} -o tb.vvp {sources(folder, prefix)} && vvp tb.vvp")


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.mark.parametrize("generation", ["2005", "2012"])
@pytest.mark.parametrize("prefix", DESIGNS)
def test_the_testbench_passes(copy, prefix, generation):
    status, said = simulate(copy, prefix, generation)
    assert (status, said[:4]) == (0, "PASS"), said


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        ("core", "sum) + ", "sum) - ", "in the model"),
        ("core", "$signed", "$unsigned", "in the model"),
        ("axis", ".m_axis_tdata(m_axis_tdata)", ".m_axis_tdata()", "an output is X"),
        ("axis", ".m_axis_tready(m_axis_tready)", ".m_axis_tready(1'b1)", "FAIL in cycle"),
        ("axis", ".s_axis_tvalid(s_axis_tvalid)", ".s_axis_tvalid(1'b1)", "FAIL in cycle"),
        ("axis", "!rst_n", "rst_n", "it hangs"),
    ],
)
def test_the_testbench_fails_on_a_planted_fault(copy, file, old, new, complaint):
    edit(copy / f"rtl/turtle_{file}.v", old, new)
    status, said = simulate(copy, "turtle")
    assert status == 1
    assert complaint in said
    assert "PASS" not in said


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("wb_wb", ".wb_sel_i(wb_sel_i)", ".wb_sel_i(4'h7)"),
        ("wb_wb", ".wb_adr_i(wb_adr_i)", ".wb_adr_i(wb_adr_i >> 2)"),
        ("axi_axil", ".s_axi_wstrb(s_axi_wstrb)", ".s_axi_wstrb(4'h7)"),
        ("axi_axil", ".s_axi_rready(s_axi_rready)", ".s_axi_rready(1'b1)"),
    ],
)
def test_the_testbench_fails_on_a_fault_in_a_memory_bus(copy, file, old, new):
    edit(copy / f"rtl/{file}.v", old, new)
    status, said = simulate(copy, file.partition("_")[0])
    assert status == 1 and "FAIL in cycle" in said


def test_the_testbench_fails_without_its_vectors(copy):
    (copy / "tb/turtle_out.hex").unlink()
    status, said = simulate(copy, "turtle")
    assert status == 1
    assert "cannot open tb/turtle_out.hex" in said


@pytest.mark.parametrize("prefix", DESIGNS)
def test_it_lints_clean_with_the_waivers_alone(folder, prefix):
    status, said = call(
        folder, f"verilator --lint-only -Wall --timing {prefix}.vlt {sources(folder, prefix)}"
    )
    assert status == 0, said
    assert (folder / f"{prefix}.vlt").read_text().count("lint_off") <= 5


@pytest.mark.parametrize("timescale", ["", "`timescale 1ns / 1ps"])
@pytest.mark.parametrize(
    "order",
    [
        "mine.v rtl/turtle_core_axis.v rtl/turtle_core_core.v",
        "rtl/turtle_core_axis.v rtl/turtle_core_core.v mine.v",
    ],
)
def test_verilator_takes_it_before_or_after_a_users_file_with_or_without_a_timescale(copy, timescale, order):
    instance = (copy / "turtle_core_instance.vh").read_text()
    (copy / "mine.v").write_text(f"{timescale}\nmodule mine(input clk, rst);\n{instance}endmodule\n")
    status, said = call(copy, f"verilator --lint-only turtle_core.vlt {order}")
    assert status == 0, said


def test_the_instances_of_all_the_designs_link_into_one_project(copy):
    instances = "".join((copy / f"{prefix}_instance.vh").read_text() for prefix in DESIGNS)
    (copy / "project.v").write_text(f"module project(input clk, rst, rst_n);\n{instances}endmodule\n")
    assert call(copy, "iverilog -g2012 -Wall -o project.vvp project.v rtl/*.v tb/*.v") == (0, "")
    modules = re.findall(r"^module (\S+?) ?[(;]", call(copy, "cat rtl/*.v")[1], re.M)
    assert len(modules) == len(set(modules)) > 20
    assert all(re.fullmatch(r"(turtle|module|wb|axi)_\w+", name) for name in modules)


@pytest.mark.parametrize("prefix", ["module", pytest.param("wb", marks=pytest.mark.signoff)])
def test_the_commands_in_the_guide_work(copy, tmp_path, prefix):
    """The last is FuseSoC's `sim` target, and one more runs its `lint` target."""
    commands = re.search(r"```sh\n(.*?)\n```", (copy / f"{prefix}.md").read_text(), re.S)[1].splitlines()
    outcomes = [
        call(copy, command, XDG_CACHE_HOME=str(tmp_path), XDG_DATA_HOME=str(tmp_path))
        for command in [*commands, commands[-1].replace("sim", "lint")]
    ]
    assert [(status, "PASS" in said) for status, said in outcomes] == [(0, True), (0, False)] * 2, outcomes


@pytest.mark.parametrize(
    ("prefix", "idle", "stall"),
    [
        ("turtle", 0.4, 0.6),
        ("turtle_core", 0.4, 0.9),
        ("module", 0.4, 0.6),
        ("wb", 0.4, 0),
        ("axi", 0.4, 0.6),
        *(
            pytest.param(prefix, *shares, marks=pytest.mark.signoff)
            for prefix in DESIGNS
            for shares in [(0, 0), (0, 0.9), (0.9, 0)]
        ),
    ],
)
def test_an_outside_axi_client_gets_the_models_answers(folder, tmp_path, prefix, idle, stall):
    assert axis.run("icarus", folder / f"{prefix}.json", tmp_path, idle, stall) == 1


def test_the_outside_client_sees_a_wrapper_that_ignores_backpressure(copy, tmp_path):
    edit(copy / "rtl/turtle_axis.v", ".m_axis_tready(m_axis_tready)", ".m_axis_tready(1'b1)")
    with pytest.raises(api.Failure, match=r"output \d+ is"):
        axis.run("icarus", copy / "turtle.json", tmp_path, 0, 0.5)


def test_a_package_on_disk_runs_in_lock_step_through_a_reset(folder):
    verilog = UserVerilog.read([folder / "turtle.json"])
    package = verilog.package
    model = package.design.cycle_model()
    with Bench("icarus", verilog.rig) as bench:
        bus = LockStep(bench, model)
        bus.transact(writes(0x0A, np.arange(package.design.params.rows)))  # the model's weights start as 0
        bus.serve(new_host(np.concatenate([writes(0, 50), reads(5)]), reset_at=100))
        assert bus.transact(reads(5)).tolist() == [0]


def test_a_folder_must_hold_one_package(folder):
    with pytest.raises(api.InputError, match="holds 5 packages"):
        UserVerilog.read([folder])
    with pytest.raises(api.InputError, match="not the manifest"):
        Package.read(folder / "turtle.md")


@pytest.mark.parametrize(
    ("prefix", "cause"),
    [("turtle_core", "no register bus"), ("wb", "behind wishbone"), ("module", "network")],
)
def test_a_package_that_no_model_can_follow_is_left_to_its_testbench(folder, prefix, cause):
    verilog = UserVerilog.read([folder / f"{prefix}.json"])
    assert cause in verilog.unmodelled
    if verilog.package.bare:
        assert verilog.run_testbench("icarus").message.startswith("PASS")


def test_a_host_that_follows_the_guide_recognises_and_teaches_as_the_network_does(folder, network):
    """It knows only the package's files. The testbench holds the Verilog to the model used here."""
    guide, about = (folder / "module.md").read_text(), json.loads((folder / "module.json").read_text())
    at = {name: int(address, 16) for address, name in re.findall(r"\| `(0x\w+)` \| (\w+)", guide)}
    inputs, rest, ramps, [question] = map(about["network"].get, ("inputs", "rest", "ramps", "questions"))
    model = requested("lilarti", {"lanes": 3}, network=network).cycle_model()

    def send(*requests):
        trace = model.run(new_host(np.concatenate(requests)), 20_000)
        return trace["o_data"][trace["o_valid"] != 0].tolist()

    def present(values, label=None):
        words = [round((v - its["offset"]) / its["step"]) for v, its in zip(values, inputs, strict=True)]
        outputs, before = list(rest), 0
        for r in ramps:
            way = (min(max(words[r["input"]], -32768), 32767) - r["origin"]) * (-1 if r["falling"] else 1)
            level = min(max(way, 0) * r["factor"] >> r["shift"], r["top"])
            outputs[r["sensor"]], before = max(level - before * r["less"], 0), level
        if label is not None:
            outputs[question[label]["key"]] = question[label]["pressed"]
        words = send(
            writes(at["EXAMPLES"] + np.arange(len(outputs)), outputs),
            writes(at["ACTIVITY"], sum(1 << bit for bit, value in enumerate(outputs) if value)),
            writes(at["EFFORT"], 0 if label is None else 2),
            reads([at["TEACH"], *(answer["address"] for answer in question)]),
        )
        return [word >> 16 for word in words[1:]]

    beats = [int(line, 16) for line in (folder / "module_load.hex").read_text().split()]
    send(writes([beat >> 32 & 0xFFFFFF for beat in beats], [beat & 0xFFFFFFFF for beat in beats]))
    data = synthetic_data()
    before = network.outputs(data.values).tolist()
    assert [present(values) for values in data.values] == before
    assert tuple(answer["class"] for answer in question) == network.form.classes[0]

    wrong = 1 - data.labels[:10]
    with running("golden", network.net) as engine:
        engine.store(network.examples(data.values[:10], wrong))
        engine.teach(np.arange(10), 2, Criterion.WINDOW)
        after = dataclasses.replace(network, net=engine.read()).outputs(data.values).tolist()
    for values, [label] in zip(data.values, wrong, strict=False):
        present(values, label)
    assert [present(values) for values in data.values] == after != before


def test_a_bare_classifier_passes_its_testbench_and_an_outside_client(network, tmp_path):
    api.write_verilog("lilarti", tmp_path, prefix="x", network=network, bare=True)
    assert simulate(tmp_path, "x")[1].startswith("PASS")
    assert call(tmp_path, "verilator --lint-only -Wall --timing x.vlt tb/*.v rtl/*.v")[0] == 0
    assert axis.run("icarus", tmp_path / "x.json", tmp_path, 0.4, 0.6) == 1
    edit(tmp_path / "rtl/x_axis.v", ".s_axis_tuser(s_axis_tuser)", ".s_axis_tuser(s_axis_tuser & ~18'd1)")
    assert "in the model" in simulate(tmp_path, "x")[1]


def test_a_temperon_powers_up_with_the_weights_that_it_is_given(tmp_path):
    """Cell 0 follows sense 1, and cell 1 follows sense 0 unless sense 1 is on. Two steps teach nothing."""
    weights = [[0, 0, 0, 1], [0, 0, 0.5, -3]]
    api.write_verilog(
        "temperon", tmp_path, weights=weights, turtle=False, bare=True, forced_oscillation=False
    )
    senses, outputs = ((tmp_path / f"tb/temperon_{end}.hex").read_text().split()[:4] for end in ("in", "out"))
    assert outputs == [{"00": "00", "01": "02", "02": "01", "03": "01"}[step] for step in senses]
    assert simulate(tmp_path, "temperon")[0] == 0


def test_another_process_writes_the_same_bytes_with_no_path(folder, network, tmp_path):
    api.save_network(network, tmp_path / "network.npz")
    script = (
        f"import aplysia\nfor prefix, design in {DESIGNS}.items(): aplysia.write_verilog(out='again', "
        "prefix=prefix, network='network.npz' if prefix == 'module' else None, **design)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": "7"})
    files = [file for file in (tmp_path / "again").rglob("*") if file.is_file()]
    assert len(files) == 57
    for file in files:
        assert file.read_bytes() == (folder / file.relative_to(tmp_path / "again")).read_bytes()
        assert not re.search(
            r"(?<![\w.+])/\w+/|(?<!_litex)\.py\b", file.read_text()
        )  # +/ is Yosys's own folder


def test_the_command_sizes_the_design_and_replaces_nothing_unasked(aplysia, network, tmp_path):
    api.save_network(network, "network.npz")
    words = ["verilog", "lilarti", "--lanes", 3, "--out", "ip", "--json"]
    figures = aplysia(*words, "--network", "network.npz", "--neurons", 48).figures
    assert (figures["top"], figures["params"]["neurons"]) == ("lilarti_axis", 48)
    assert figures["params"]["rows"] < 64
    assert all((tmp_path / "ip" / name).exists() for name in [*figures["files"], "lilarti_load.hex"])

    refused = aplysia(*words)
    assert refused.status == 2
    assert "--force" in refused.err
    assert aplysia(*words, "--rows", 64, "--force").figures["params"]["rows"] == 64
    assert not (tmp_path / "ip/lilarti_load.hex").exists()
    assert aplysia(*words, "--rows", 64, "--bus", "wishbone", "--force").figures["top"] == "lilarti_wb"
    assert not (tmp_path / "ip/rtl/lilarti_axis.v").exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        *(
            (["temperon", "--prefix", bad], "the prefix")
            for bad in ["", "1a", "a b", "../a", "a\n", "é", "a_"]
        ),
        (["temperon", "--prefix", "a__b"], "the prefix"),
        (["temperon", "--prefix", "a" * 41], "at most 40"),
        (["temperon", "--bare"], "--no-turtle"),
        (["temperon", "--bare", "--no-turtle", "--random-increment"], "no register"),
        (["temperon", "--bare", "--no-turtle", "--bus", "wishbone"], "--bare or --bus"),
        (["temperon", "--cells", 5000], "at most 4,096"),
        (["temperon", "--rows", 8], "no parameter `rows`"),
        (["temperon", "--seed", -1], "seed"),
        (["temperon", "--seed", 1, "--weights", "w.csv"], "either"),
        (["temperon", "--weights", "w.csv"], "w.csv"),
        (["temperon", "--network", "network.npz"], "for lilarti"),
        (["lilarti", "--seed", 1], "for temperon"),
        (["lilarti", "--bare"], "--network"),
        (["lilarti", "--board", "icebreaker"], "needs --network"),
        (["lilarti", "--network", "network.npz", "--width", 4], "a width of"),
        (["lilarti", "--instructions", 4], "too small"),
        (["lilarti", "--network", "network.npz", "--rows", 2], "needs rows"),
    ],
)
def test_bad_options_leave_nothing(aplysia, network, tmp_path, words, cause):
    api.save_network(network, "network.npz")
    outcome = aplysia("verilog", *words)
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert cause in outcome.err
    assert [file.name for file in tmp_path.iterdir()] == ["network.npz"]


@given(st.text("aZ09_ $\\/.\n", max_size=6))
def test_a_prefix_that_is_taken_is_a_plain_identifier(prefix):
    try:
        package = Package(design=choose("temperon", {}), prefix=prefix)
    except api.InputError:
        assert not (prefix.isalnum() and prefix[0].isalpha())
    else:
        assert package.top.isidentifier()
        assert "__" not in package.top


@pytest.mark.signoff
@pytest.mark.parametrize(
    "design",
    [
        {"processor": "temperon"},
        {"processor": "temperon", "cells": 2, "lanes": 1, "turtle": False, "senses": 0},
        {"processor": "temperon", "cells": 40, "lanes": 17, "turtle": False, "senses": 70, "weight_bits": 20},
        {"processor": "temperon", "cells": 6, "turtles": 3, "rescale": True, "random_increment": True},
        {"processor": "temperon", "cells": 5, "turtle": False, "bare": True, "rescale": True, "growth": True},
        {"processor": "temperon", "cells": 256},
        {"processor": "lilarti"},
        *({"processor": name, "bus": bus} for name in designs.names() for bus in ("axi-lite", "wishbone")),
    ],
    ids=str,
)
def test_other_designs_lint_and_pass_on_both_simulators(tmp_path, design):
    api.write_verilog(out=tmp_path, prefix="x", **design)
    status, said = call(tmp_path, "verilator --binary -Wall x.vlt tb/*.v rtl/*.v -o tb && obj_dir/tb")
    assert (status, "PASS" in said) == (0, True), said
    if design.get("cells") != 256:
        assert simulate(tmp_path, "x", "2012")[1].startswith("PASS")
