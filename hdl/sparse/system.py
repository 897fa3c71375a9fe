"""The sparse Temperon processor: its lanes, likelihoods and turtle, behind the register bus."""

import operator
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value, signed
from amaranth.lib.memory import Memory

from aplysia.golden.bus import WORD_BITS
from aplysia.golden.sparse.params import SparseParams
from aplysia.golden.sparse.registers import (
    INDEX_BITS,
    MARK_STAGE,
    REST,
    SOURCE_STAGE,
    SUM_STAGE,
    WRITE_STAGE,
    Op,
    Register,
    likelihood_entries,
)
from aplysia.hdl.bus import REQUEST, Probes, Processor
from aplysia.hdl.lib.pipeline import delayed, tree
from aplysia.hdl.sparse.lane import INPUT_STAGE, Lane, token_layout
from aplysia.hdl.temperon.likelihood import Likelihood
from aplysia.hdl.temperon.scanner import lowest
from aplysia.hdl.temperon.world import World


class SparseTemperon(Processor):
    """The whole sparse processor. It visits one active source a cycle, and each lane adds one of its weights.

    `golden.sparse.registers` has the registers and the length of a step. Requests are carried out one at a
    time, between steps. A read of an unknown address gives 0, and a write to one is ignored.

    It powers up with no connections. A reset keeps the connections, and clears the outputs, the sums and the
    likelihoods.
    """

    def __init__(self, params: SparseParams) -> None:
        params.check_hardware()
        self._params = params
        self._lanes = [Lane(params) for _ in range(params.fan_out)]
        self._likelihood = Likelihood(sources=likelihood_entries(params))
        self._world = World(params) if params.turtle else None
        self._request = Signal(REQUEST, name="request")
        self._token = Signal(token_layout(params), name="token")
        self._looked = Signal(name="looked")
        super().__init__()

    def elaborate(self, platform: object) -> Module:
        m = Module()
        p, request, world = self._params, self._request, self._world
        # The token at stage 0, whose index is a sum, and the word of active sources being taken apart.
        op, index, offset = Signal(Op), Signal(range(p.sources)), Signal(range(WORD_BITS))
        word, first_source = Signal(WORD_BITS, reset_less=True), Signal.like(index, reset_less=True)
        place, timer = Signal(range(p.groups + 1)), Signal(range(REST))
        steps, running, given, owed = Signal(WORD_BITS), Signal(), Signal(p.senses), Signal()
        self._send(m, op, index + offset)
        outputs, motors = self._keep_outputs(m, place)
        run, replay, give = (self._asks(m, at) for at in (Register.RUN, Register.REPLAY, Register.SENSES))
        move = self._asks(m, Register.X, count=Register.DOT_Y + 1 - Register.X)
        asked, answer = self._decode(m), self._answer(m, outputs)

        senses, settled, starting, placing = given, self._likelihood.ready & ~self.o.valid, Signal(), Signal()
        if world:
            m.submodules.world = world
            senses = Mux(replay, given, world.o.payload)
            settled &= world.o.valid
            m.d.comb += [
                world.o.ready.eq(starting),
                world.actions.eq(motors),
                world.place.valid.eq(placing),
                world.place.payload.coordinate.eq(request.address),
                world.place.payload.value.eq(request.data),
            ]

        def sweep(kind: Op) -> None:
            m.d.sync += [op.eq(kind), index.eq(place), place.eq(place + 1)]
            with m.If(place == p.groups - 1):
                m.next = "REST"

        m.d.sync += [op.eq(Op.NOTHING), offset.eq(0), self.o.valid.eq(self.o.valid & ~self.o.ready)]
        with m.FSM():
            with m.State("WIPE"):
                sweep(Op.LOAD)  # of the request's data, which is 0 after a reset
            with m.State("REST"):
                m.d.sync += [timer.eq(timer + 1), self.o.payload.eq(answer)]
                with m.If(timer == REST - 1):
                    m.d.sync += [timer.eq(0), self.o.valid.eq(owed), owed.eq(0)]
                    m.next = "READY"
            with m.State("READY"):
                m.d.sync += [word.eq(senses), first_source.eq(p.cells), place.eq(0)]
                m.d.comb += [starting.eq(settled & running), self.i.ready.eq(settled & ~running)]
                with m.If(~running):
                    m.d.sync += request.eq(self.i.payload)
                with m.If(starting):
                    m.next = "SCAN"
                with m.Elif(self.i.ready & self.i.valid):
                    m.next = "DECODE"
            with m.State("SCAN"):
                m.d.sync += [index.eq(first_source), offset.eq(lowest(word))]
                with m.If(word.any()):
                    m.d.sync += [op.eq(Op.VISIT), word.eq(word & (word - 1))]
                with m.Else():
                    m.d.sync += [word.eq(outputs), place.eq(place + 1)]
                    m.d.sync += first_source.eq(Mux(place == 0, 0, first_source + p.fan_out))
                    with m.If(place == p.groups):
                        m.d.sync += place.eq(0)
                        m.next = "FIRE"
            with m.State("FIRE"):
                sweep(Op.FIRE)
            with m.State("DECODE"):
                m.next = "ACCESS"
            with m.State("ACCESS"):
                m.d.sync += [op.eq(asked), index.eq(request.address), place.eq(request.address)]
                m.d.sync += owed.eq(~request.write)
                m.d.comb += placing.eq(move)
                with m.If(run | replay):
                    m.d.sync += [steps.eq(request.data), running.eq(request.data.any())]
                with m.If(give):
                    m.d.sync += given.eq(request.data)
                m.next = "REST"
                with m.If(asked == Op.PUSH):
                    m.next = "READY"
        with m.If(delayed(m, starting, name="started", reset_less=False)):
            m.d.sync += [steps.eq(steps - 1), running.eq(steps[1:].any())]
        return m

    def _asks(self, m: Module, first: Register, *, write: bool = True, count: int = 1) -> Any:
        """Whether the request of a cycle ago is for one of `count` addresses."""
        request, name = self._request, f"{'writes' if write else 'reads'}_{first.name.lower()}"
        low, start = request.address[:INDEX_BITS], first % 2**INDEX_BITS
        within = low == start if count == 1 else low < start + count
        if start and count > 1:
            within &= low >= start
        in_region = request.address[INDEX_BITS:] == first >> INDEX_BITS
        return delayed(m, (request.write == write) & in_region & within, name=name)

    def _decode(self, m: Module) -> Value:
        """The token that the request sends."""
        sources = self._params.sources
        asks = {
            Op.PUSH: self._asks(m, Register.CONNECTION),
            Op.ROTATE: self._asks(m, Register.CONNECTION, write=False),
            Op.SET_LIKELIHOOD: self._asks(m, Register.LIKELIHOOD, count=sources),
            Op.FETCH: self._asks(m, Register.FETCH, count=sources),
            Op.STORE: self._asks(m, Register.STORE, count=sources),
            Op.LOAD: self._asks(m, Register.OUTPUTS, count=self._params.groups),
        }
        return tree(operator.or_, [Mux(asked, op, 0) for op, asked in asks.items()])

    def _answer(self, m: Module, outputs: Value) -> Value:
        """The word that a read asks for, once its token has drained."""
        readable = {
            Register.CONNECTION: (1, self._lanes[-1].buffer.as_value()),
            Register.LIKELIHOOD: (self._params.sources, self._likelihood.entry.as_value()),
            Register.OUTPUTS: (self._params.groups, delayed(m, outputs, name="outputs_read")),
        }
        if self._world:
            pose, senses = self._world.turtles[0].pose, self._world.o.payload
            values = {"X": pose.x, "Y": pose.y, "HEADING": pose.heading, "SENSES": senses}
            readable |= {Register[name]: (1, value) for name, value in values.items()}
        words = [Mux(self._asks(m, at, write=False, count=n), word, 0) for at, (n, word) in readable.items()]
        return tree(operator.or_, words)

    def _send(self, m: Module, op: Value, index: Value) -> None:
        """Send each token to the likelihoods and the lanes, with its mark and the host's data to follow."""
        token, likelihood, lanes, kind = self._token, self._likelihood, self._lanes, Likelihood.Op
        m.submodules.likelihood = likelihood
        m.d.sync += [token.op.eq(op), token.index.eq(index), token.is_sense.eq(index >= self._params.cells)]
        m.d.comb += [likelihood.source.eq(token.index), likelihood.new_entry.eq(self._request.data)]
        with m.If(op == Op.VISIT):
            m.d.sync += likelihood.op.eq(kind.STIMULATE)
        with m.Elif((op == Op.FIRE) & (token.op != Op.FIRE)):
            m.d.sync += likelihood.op.eq(kind.TICK)
        with m.Else():
            m.d.sync += likelihood.op.eq(Mux(op == Op.SET_LIKELIHOOD, kind.WRITE, kind.IDLE))
        m.d.comb += self._looked.eq(delayed(m, op == Op.VISIT, MARK_STAGE, name="looking", reset_less=False))

        learn = delayed(m, likelihood.marked & self._params.learning, INPUT_STAGE - MARK_STAGE, name="learn")
        data = delayed(m, self._request.data, INPUT_STAGE + 1, name="data")
        pushed = delayed(m, data, SUM_STAGE - INPUT_STAGE, name="pushed")
        pushing = delayed(m, token.op == Op.PUSH, SUM_STAGE - SOURCE_STAGE, name="pushing")
        neighbours = [*(lane.buffer for lane in lanes[1:]), Mux(pushing, pushed, lanes[0].buffer)]
        for bank, (lane, neighbour) in enumerate(zip(lanes, neighbours, strict=True)):
            m.submodules[f"lane{bank}"] = lane
            m.d.comb += [lane.token.eq(token), lane.learn.eq(learn), lane.value.eq(data[bank])]
            m.d.comb += lane.neighbour.eq(neighbour)

    def _keep_outputs(self, m: Module, place: Value) -> tuple[Value, Value]:
        """Keep a copy of the outputs. Returns those at `place`, and those of the turtle's two cells."""
        p, token, late = self._params, self._token, WRITE_STAGE - SOURCE_STAGE
        m.submodules.outputs = memory = Memory(shape=p.fan_out, depth=1 << p.place_bits, init=[])
        reader, writer = memory.read_port(domain="comb"), memory.write_port()
        fired = delayed(m, Cat(lane.cell.on for lane in self._lanes), name="fired")
        last_cells = (1 << p.cells - (p.groups - 1) * p.fan_out) - 1  # the last place may not be full
        m.d.comb += [
            reader.addr.eq(place),
            writer.addr.eq(delayed(m, token.index[: p.place_bits], late, name="fired_place")),
            writer.data.eq(Mux(writer.addr == p.groups - 1, fired & last_cells, fired)),
            writer.en.eq(delayed(m, token.op.matches(Op.FIRE, Op.LOAD), late, name="firing")),
        ]
        motors = Signal(2, reset_less=True)
        with m.If(writer.en & (writer.addr == 0)):
            m.d.sync += motors.eq(fired)
        return reader.data, motors

    def probes(self) -> Probes:
        """Each token, its source's likelihood, what it does to every lane, and the turtle."""
        token, lanes, zero = self._token, self._lanes, Const(0, signed(1))
        probes: dict[str, Any] = {
            "op": token.op,
            "index": Mux(token.op.matches(Op.VISIT, Op.FIRE), token.index, 0),
            "likelihood": Mux(self._looked, self._likelihood.entry, 0),
            "marked": self._likelihood.marked,
            "cells": [Mux(lane.touched, lane.cell.as_value().as_signed(), zero) for lane in lanes],
            "buffer": [lane.buffer.as_value() for lane in lanes],
            "writing": Cat(lane.writing for lane in lanes),
        }
        if self._world:
            senses = self._world.o
            probes |= {name: self._world.turtles[0].pose[name] for name in ("x", "y", "heading")}
            probes |= {"senses_valid": senses.valid, "senses": Mux(senses.valid, senses.payload, 0)}
        return probes
