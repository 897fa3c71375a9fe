"""A lane of the sparse Temperon, which serves one bank of its cells."""

from typing import Any

from amaranth import Module, Mux, Signal, Value, signed
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from aplysia.golden.sparse.params import SparseParams
from aplysia.golden.sparse.registers import SOURCE_STAGE, SUM_STAGE, WRITE_STAGE, Op
from aplysia.hdl.lib.pipeline import copied, delayed
from aplysia.hdl.lib.ram import Ram
from aplysia.hdl.temperon.oscillation import fires
from aplysia.hdl.temperon.threshold import is_above
from aplysia.hdl.temperon.update import Update

INPUT_STAGE = SUM_STAGE - 2
_ROW_STAGE = SOURCE_STAGE + 1
_CELL_STAGE = _ROW_STAGE + Ram.LATENCY + 1


def token_layout(params: SparseParams) -> data.StructLayout:
    """A *token* is one cycle's work. `index` is a source or a place, and `is_sense` is set for a sense."""
    return data.StructLayout({"op": Op, "index": range(params.sources), "is_sense": 1})


class Lane(wiring.Component):
    """Holds one bank's cells, and the one connection that each source may have into that bank.

    It takes a `token` in every cycle, at `SOURCE_STAGE`, and never stalls. A visit to a source reads the
    connection at stage 2, and that connection's cell at stage 5. It adds the weight to the cell's sum at
    stage 7, updates the weight at 8, and may write it back at 9. So leave 8 cycles between two uses of one
    source. Reset has no effect.

    `learn` and `value` come at `INPUT_STAGE`. `learn` says that the source is marked, and `value` is the
    output that a `LOAD` sets. If the token at `SUM_STAGE` has changed a cell, `touched` is set and `cell` is
    its new state. The lanes' `buffer`s form a shift register, through which the host reaches any connection.
    """

    def __init__(self, params: SparseParams) -> None:
        self._params, weight = params, signed(params.weight_bits)
        connection = data.StructLayout({"weight": weight, "place": params.place_bits, "is_made": 1})
        cell = data.StructLayout({"on": 1, "total": signed(weight.width + ceil_log2(params.sources))})
        inputs = {"token": token_layout(params), "learn": 1, "value": 1, "neighbour": connection}
        outputs = {"cell": cell, "touched": 1, "buffer": connection, "writing": 1}
        super().__init__(
            {name: In(shape) for name, shape in inputs.items()}
            | {name: Out(shape) for name, shape in outputs.items()}
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        tokens = _stages(m, copied(m, self.token, name="local_token"), _ROW_STAGE, "token")

        def at(stage: int, *ops: Op) -> Any:
            return delayed(m, tokens[stage - 1].op.matches(*ops), name=f"{ops[0].name.lower()}_{stage}")

        learn = delayed(m, copied(m, self.learn, name="local_learn"), name="learning")
        words = _stages(m, self._connections(m, tokens, learn | at(SUM_STAGE, Op.STORE)), _CELL_STAGE, "word")

        # Stages 5 to 8: the cell.
        visit, word = at(_CELL_STAGE, Op.VISIT), words[_CELL_STAGE]
        place = Mux(visit, word.place, tokens[_CELL_STAGE].index)[: len(word.place)]
        stored = self._cells(m, place, visit & word.is_made | at(_CELL_STAGE, Op.FIRE, Op.LOAD))
        fired = fires(
            is_above(stored.total, self._params.threshold), stored.on, self._params.forced_oscillation
        )
        output = Mux(at(SUM_STAGE - 1, Op.FIRE), fired, copied(m, self.value, name="given"))
        cell = Signal.like(self.cell, name="latest", reset_less=True)
        with m.If(at(SUM_STAGE - 1, Op.VISIT)):
            m.d.sync += [cell.total.eq(stored.total + words[SUM_STAGE - 1].weight), cell.on.eq(stored.on)]
        with m.Else():
            m.d.sync += [cell.total.eq(0), cell.on.eq(output)]

        # Stage 8: the weight is updated, in case its source is marked.
        m.submodules.update = update = Update(self._params)
        buffer, word = Signal.like(self.buffer, name="held", reset_less=True), words[SUM_STAGE]
        shift, capture = at(SUM_STAGE, Op.PUSH, Op.ROTATE), at(SUM_STAGE, Op.VISIT, Op.FETCH)
        with m.If(shift):
            m.d.sync += buffer.eq(self.neighbour)
        with m.Elif(capture):
            m.d.sync += [buffer.eq(word), buffer.weight.eq(Mux(self.touched, update.updated, word.weight))]
        m.d.comb += [update.weight.eq(word.weight), update.was_on.eq(cell.on)]
        m.d.comb += [self.cell.eq(cell), self.buffer.eq(buffer)]
        return m

    def _connections(self, m: Module, tokens: dict[int, Any], write: Value) -> Any:
        """The token's connection at stage 5. `write` comes at stage 8.

        The senses have a memory of their own, since five more rows would take a further rank of block RAMs.
        """
        width, due, written = self._params.word_bits, tokens[_CELL_STAGE - 1], tokens[WRITE_STAGE]
        m.submodules.from_cells = ram = Ram(width, self._params.cells)
        m.submodules.from_senses = few = Memory(
            shape=width, depth=1 << ceil_log2(self._params.senses), init=[]
        )
        reader, writer = few.read_port(domain="comb"), few.write_port()
        m.d.comb += [
            ram.read_address.eq(tokens[_ROW_STAGE].index),
            ram.write_address.eq(written.index),
            ram.write_data.eq(self.buffer),
            ram.write.eq(delayed(m, write & ~tokens[SUM_STAGE].is_sense, name="write_cell")),
            reader.addr.eq(due.index),  # the senses' numbers are consecutive, so their low bits differ
            writer.addr.eq(written.index),
            writer.data.eq(self.buffer),
            writer.en.eq(delayed(m, write & tokens[SUM_STAGE].is_sense, name="write_sense")),
            self.writing.eq(ram.write | writer.en),
        ]
        return self.buffer.shape()(delayed(m, Mux(due.is_sense, reader.data, ram.read_data), name="fetched"))

    def _cells(self, m: Module, place: Value, touch: Value) -> Any:
        """At stage 7, the cell that was asked for at stage 5, with what the three tokens ahead did to it."""
        m.submodules.cells = ram = Ram(len(self.cell.as_value()), 1 << len(place))
        places, touches = _stages(m, place, _CELL_STAGE, "place"), _stages(m, touch, _CELL_STAGE, "touch")
        m.d.comb += [
            ram.read_address.eq(place),
            ram.write_address.eq(places[SUM_STAGE]),
            ram.write_data.eq(self.cell),
            ram.write.eq(touches[SUM_STAGE]),
            self.touched.eq(touches[SUM_STAGE]),
        ]
        # The choice is made a cycle early, which leaves only two multiplexers before the adder.
        early, latest = SUM_STAGE - 2, self.cell.as_value()
        first, second, third = (
            touches[early + by] & (places[early + by] == places[early]) for by in (1, 2, 3)
        )
        earlier = delayed(m, Mux(second, latest, delayed(m, latest, name="previous")), name="earlier")
        older = Mux(delayed(m, second | third, name="use_earlier"), earlier, ram.read_data)
        return self.cell.shape()(Mux(delayed(m, first, name="use_latest"), latest, older))


def _stages(m: Module, value: Any, first: int, name: str) -> dict[int, Any]:
    """What a token has at stage `first`, as it stands at each later one. Synthesis drops those not used."""
    stages = {first: value}
    for stage in range(first + 1, WRITE_STAGE + 1):
        stages[stage] = delayed(m, stages[stage - 1], name=f"{name}_{stage}")
    return stages
