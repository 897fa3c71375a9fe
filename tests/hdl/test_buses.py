"""What cocotbext's masters never do to the bridges. tests/lab/test_verilog.py has those masters."""

import numpy as np
import pytest
from amaranth.sim import Simulator

from aplysia.boards.package.streams import Bridged
from aplysia.golden.bus import reads, writes
from aplysia.hdl.buses.axi_lite import AxiLite
from aplysia.hdl.buses.wishbone import Wishbone
from aplysia.sim.link.ledger import BALANCE, WAIT, Ledger, audit


def simulate(slave, *masters):
    simulator, ended = Simulator(slave), []
    simulator.add_clock(1e-6)
    for master in masters:

        async def finishing(ctx, master=master):
            await master(ctx)
            ended.append(master)

        simulator.add_testbench(finishing)
    simulator.run_until(1e-3)
    assert len(ended) == len(masters)


@pytest.mark.parametrize("patience", range(1, 40, 3))
def test_the_word_of_a_wishbone_read_that_was_given_up_goes_to_no_other(patience):
    slave = Bridged(Ledger(), Wishbone())
    requests = np.concatenate([writes(WAIT, 20), reads([1, 2, BALANCE])])

    async def master(ctx):
        words = []
        for write, address, data in requests.tolist():
            for name, value in {
                "cyc": 1,
                "stb": 1,
                "sel": 15,
                "we": write,
                "adr": address,
                "dat": data,
            }.items():
                ctx.set(getattr(slave, f"wb_{name}_i"), value)
            for _ in range(patience if address == 1 else 200):
                *_, acknowledged, word = await ctx.tick().sample(slave.wb_ack_o, slave.wb_dat_o)
                if acknowledged:
                    words.append(word)
                    break
            ctx.set(slave.wb_cyc_i, 0)
            await ctx.tick()
        assert words[-2:] == audit(requests)[0][-2:]

    simulate(slave, master)


@pytest.mark.parametrize("late", [0, 1, 2, 30])
def test_an_axi_read_and_write_that_overlap_are_each_carried_out_once(late):
    """The write's address comes with the read's. A master may hold its word back until the read is done."""
    slave, words = Bridged(Ledger(), AxiLite()), []

    async def transfer(ctx, channel, **payload):
        for name, value in {**payload, "valid": 1}.items():
            ctx.set(getattr(slave, f"s_axi_{channel}{name}"), value)
        await ctx.tick().until(getattr(slave, f"s_axi_{channel}ready"))
        ctx.set(getattr(slave, f"s_axi_{channel}valid"), 0)

    async def address(ctx):
        await transfer(ctx, "aw", addr=4 * 5)

    async def data(ctx):
        await ctx.delay(late * 1e-6)
        await transfer(ctx, "w", data=77, strb=15)
        ctx.set(slave.s_axi_bready, 1)
        await ctx.tick().until(slave.s_axi_bvalid)

    async def reader(ctx):
        for register in (6, BALANCE):
            await transfer(ctx, "ar", addr=4 * register)
            ctx.set(slave.s_axi_rready, 1)
            words.extend(await ctx.tick().sample(slave.s_axi_rdata).until(slave.s_axi_rvalid))
            await ctx.tick().repeat(60)

    simulate(slave, address, data, reader)
    order = [reads(6), writes(5, 77)] if late else [writes(5, 77), reads(6)]
    assert words == audit(np.concatenate([*order, reads(BALANCE)]))[0]
