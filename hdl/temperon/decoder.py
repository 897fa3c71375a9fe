"""Decodes a bus request into what it asks of the Temperon's parts."""

from amaranth import Module, Mux, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.bus import WORD_BITS
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.registers import Register, coordinates
from aplysia.hdl.bus import REQUEST
from aplysia.hdl.temperon.network import Access

_SOURCE_BITS = Register.LIKELIHOOD.bit_length() - 1


class Command(data.Struct):
    """A decoded request.

    At most one of the flags `run`, `senses`, `key`, `record`, `cycles`, `access` and `place` is set.
    """

    read: 1
    data: WORD_BITS
    index: WORD_BITS
    """The RAM row or the source that an access is for, or the address of the coordinate to set."""
    run: 1
    any_steps: 1
    recorded: 1
    replayed: 1
    senses: 1
    key: 1
    record: 1
    cycles: 1
    access: 1
    op: Access
    place: 1


class Decoder(wiring.Component):
    """Decodes one request a cycle. A request that is taken on `i` appears on `o` in the next cycle."""

    i: In(stream.Signature(REQUEST))
    o: Out(stream.Signature(Command))

    def __init__(self, params: TemperonParams) -> None:
        self._params = params
        super().__init__()

    def elaborate(self, platform: object) -> Module:
        m = Module()
        request, command = self.i.payload, self.o.payload
        m.d.comb += self.i.ready.eq(self.o.ready | ~self.o.valid)

        def writes(*registers: int) -> Value:
            return request.write & request.address.matches(*registers)

        def reads(register: Register) -> Value:
            return ~request.write & (request.address == register)

        likelihood = request.address[_SOURCE_BITS:] == 1
        row = writes(Register.FETCH, Register.STORE)
        with m.If(self.i.ready):
            m.d.sync += [
                self.o.valid.eq(self.i.valid),
                command.read.eq(~request.write),
                command.data.eq(request.data),
                command.index.eq(Mux(row, request.data, request.address[:_SOURCE_BITS])),
                command.run.eq(writes(Register.RUN, Register.RUN_RECORDED, Register.REPLAY)),
                command.any_steps.eq(request.data.any()),
                command.recorded.eq(request.address != Register.RUN),
                command.replayed.eq(request.address == Register.REPLAY),
                command.senses.eq(writes(Register.SENSES)),
                command.key.eq(writes(Register.KEY)),
                command.record.eq(reads(Register.RECORD)),
                command.cycles.eq(reads(Register.CYCLES)),
                command.access.eq(
                    likelihood | row | writes(Register.OUTPUTS) | (request.address == Register.WEIGHT)
                ),
                command.place.eq(writes(*coordinates(self._params))),
            ]
            with m.If(likelihood):
                m.d.sync += command.op.eq(Mux(request.write, Access.WRITE_LIKELIHOOD, Access.READ_LIKELIHOOD))
            with m.Elif(request.address == Register.WEIGHT):
                m.d.sync += command.op.eq(Mux(request.write, Access.PUSH, Access.ROTATE))
            with m.Elif(request.address == Register.FETCH):
                m.d.sync += command.op.eq(Access.FETCH)
            with m.Elif(request.address == Register.STORE):
                m.d.sync += command.op.eq(Access.STORE)
            with m.Else():
                m.d.sync += command.op.eq(Access.OUTPUTS)
        return m
