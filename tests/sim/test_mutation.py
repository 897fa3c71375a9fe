"""A small sample of mutants, and that a mutant is called equivalent only when it is."""

import numpy as np
import pytest
from amaranth import Module, Signal
from amaranth.lib.memory import Memory
from hypothesis import given
from hypothesis import strategies as st

from aplysia.sim.checker.bench import Bench
from aplysia.sim.checker.mismatch import first_difference
from aplysia.sim.checker.player import Options
from aplysia.sim.checker.rig import Rig
from aplysia.sim.mutation.equivalence import Effort, Prover, harmless
from aplysia.sim.mutation.gates import Gates
from aplysia.sim.mutation.netlist import Mutant, Netlist, switched_on
from aplysia.sim.mutation.trial import Trial
from aplysia.sim.regress import suites
from aplysia.sim.signoff.mutation import PATIENT, Score, section


@pytest.fixture(scope="module")
def toy():
    """A counter from 1 to 5, a register whose low bit nothing reads, a RAM that it fills, and a product."""
    m, word, write = Module(), Signal(4), Signal()
    count, held = (Signal(4, name=name, init=1, reset_less=True) for name in ("count", "held"))
    stored, ready = Signal(4), Signal()
    m.submodules.ram = ram = Memory(shape=4, depth=16, init=[])
    reader, writer = ram.read_port(), ram.write_port()
    m.d.sync += [held.eq(word), count.eq(count + (count < 5))]
    m.d.comb += [writer.addr.eq(count), writer.data.eq(held >> 1 ^ write), writer.en.eq(write)]
    m.d.comb += [reader.addr.eq(word), stored.eq(reader.data), ready.eq(count == 5)]
    probes = {"i_ready": ready, "o_valid": stored, "o_data": word * count}
    return Netlist(Rig(m, {"word": word, "write": write}, probes))


def at(netlist, signal, mode, bit):
    """A mutant at the register that holds a signal."""
    [nets] = [net["bits"] for name, net in netlist.module["netnames"].items() if name == f"hardware.{signal}"]
    [cell] = [
        name
        for name, cell in netlist.module["cells"].items()
        if nets[bit] in cell["connections"].get("Q", [])
    ]
    return Mutant(mode, cell, "Q", netlist.module["cells"][cell]["connections"]["Q"].index(nets[bit]), None)


def on(netlist, kind, port, mode, bit):
    """A mutant at the only cell of a kind."""
    [cell] = [name for name, cell in netlist.module["cells"].items() if cell["type"] == kind]
    return Mutant(mode, cell, port, bit, None)


def test_only_a_bit_that_reaches_nothing_is_harmless(toy):
    unread, read = at(toy, "held", "inv", 0), at(toy, "held", "inv", 1)
    assert harmless(toy, [unread, read, at(toy, "count", "const0", 3)]) == [unread]


def test_a_proof_takes_reachable_states_and_the_ram_into_account(toy, tmp_path):
    equivalent = [
        at(toy, "count", "const0", 3),
        at(toy, "held", "inv", 0)._replace(port="D"),  # the register differs, and nothing else
        on(toy, "$mem_v2", "RD_DATA", "const0", 3),  # no word above 7 is written
    ]
    different = [
        at(toy, "count", "const0", 2),
        at(toy, "held", "inv", 1),
        at(toy, "held", "const0", 3)._replace(port="D"),  # it shows only after a register and the RAM
        on(toy, "$mem_v2", "RD_DATA", "const0", 2),
        on(toy, "$mem_v2", "RD_ADDR", "const0", 3),
        on(toy, "$mem_v2", "WR_ADDR", "const0", 2),
        on(toy, "$mem_v2", "WR_EN", "const1", 0),
        on(toy, "$mul", "A", "const0", 2),
    ]
    prover = Prover(toy, equivalent + different, tmp_path)
    assert [mutant for mutant in equivalent + different if prover.proves(mutant, Effort())] == equivalent


@pytest.mark.signoff
def test_the_prover_agrees_with_a_simulation_of_each_mutant(toy, tmp_path):
    sample, rng = toy.draw(20), np.random.default_rng(0)
    inputs = {"word": rng.integers(16, size=300), "write": rng.integers(2, size=300)}
    prover, shown = Prover(toy, sample, tmp_path), []
    with Bench("verilator", lambda: toy.rig(sample), Options(restartable=True)) as bench:
        original = bench.player.play(inputs)
        for number in range(len(sample)):
            bench.restart()
            bench.player.held = switched_on([number])
            shown.append(bool(first_difference(original, bench.player.play(inputs))))
    proved = [any(prover.proves(mutant, effort) for effort in PATIENT) for mutant in sample]
    assert any(proved) and any(shown) and not any(np.logical_and(proved, shown))


@given(st.integers(0, 63), st.integers(0, 63))
def test_gates_compare_numbers(a, b):
    words = [[number >> bit & 1 for bit in range(6)] for number in (a, b)]
    assert (Gates(0, 0).above(*words), Gates(0, 0).differ(*words)) == (a > b, a != b)


def test_a_mutated_register_keeps_its_initial_value(toy):
    mutants = [at(toy, "count", "inv", bit) for bit in range(2)]
    with Bench("icarus", lambda: toy.rig(mutants)) as bench:
        assert bench.player.play({"word": np.zeros(6, int)})["i_ready"].tolist() == [0, 0, 0, 0, 1, 1]


def test_a_proof_knows_what_memories_start_with_and_a_held_part_offers_no_mutants(tmp_path):
    m, inner, address, write, total = Module(), Module(), Signal(2), Signal(), Signal(4)
    m.submodules.ram = ram = Memory(shape=4, depth=4, init=[0, 4])
    m.submodules.rom = rom = Memory(shape=4, depth=4, init=[1, 2, 8, 4])
    m.submodules.inner = inner
    reader, writer, table = ram.read_port(), ram.write_port(), rom.read_port(domain="comb")
    m.d.comb += [port.addr.eq(address) for port in (reader, writer, table)]
    m.d.comb += [writer.data.eq(address.replicate(2) & 3 ^ table.data >> 2), writer.en.eq(write)]
    inner.d.sync += total.eq(total + address)
    probes = {"word": reader.data, "several": table.data[:2].all(), "total": total}
    netlist = Netlist(Rig(m, {"address": address, "write": write}, probes), held=["inner"])
    kinds = {netlist.module["cells"][mutant.cell]["type"] for mutant in netlist.mutants}
    assert "$xor" in kinds and "$add" not in kinds

    [ram] = [name for name in netlist.module["cells"] if name.endswith("ram")]
    never_both = on(netlist, "$reduce_and", "Y", "const0", 0)
    first_word, above_it = (Mutant("const0", ram, "RD_DATA", bit, None) for bit in (2, 3))
    prover = Prover(netlist, [never_both, first_word, above_it], tmp_path)
    assert [prover.proves(each, Effort()) for each in (never_both, above_it, first_word)] == [
        True,
        True,
        False,
    ]


@pytest.mark.signoff
def test_a_case_catches_most_of_a_sample_and_none_that_is_harmless():
    suite = suites.find("temperon")
    design = {"cells": 2, "turtle": False, "senses": 2}
    netlist = Netlist(suite.rig(suite.params(design)))
    sample, case = netlist.draw(24), suite.draw("mixed", 0, design)
    trial = Trial(netlist, sample)
    caught = trial.catches(case, sample)
    assert len(caught) < len(sample)
    assert set(caught) == {mutant for mutant in sample if trial.catches(case, [mutant])}
    assert len(caught) > len(sample) / 2
    assert not harmless(netlist, caught)
    assert all(f"{mutant.port}[{mutant.bit}] {mutant.mode}" in netlist.describe(mutant) for mutant in sample)


@pytest.mark.parametrize(("survivors", "passed"), [(5, True), (6, False)])
def test_the_stage_counts_every_survivor_against_the_target(survivors, passed):
    names = [f"survivor {number}" for number in range(survivors)]
    result = section({"temperon": Score(10_000, 100, 60, 40, 500 - survivors, names)})
    assert result.passed == passed
    assert all(name in result.markdown for name in names)
