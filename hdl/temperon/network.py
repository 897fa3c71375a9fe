"""A fully connected network of Temperons."""

from typing import Any

import numpy as np
from amaranth import Cat, Const, Module, Mux, Signal, Value, signed
from amaranth.lib import data, enum, stream, wiring
from amaranth.lib.wiring import In, Out
from numpy.typing import NDArray

from aplysia.golden.bus import WORD_BITS
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.rows import to_words
from aplysia.golden.temperon.state import check_weights
from aplysia.golden.temperon.timing import LANE_STAGE, READ_STAGE, REST, SETTLED_STAGE, WRITE_STAGE
from aplysia.hdl.bus import Probes
from aplysia.hdl.lib.pipeline import delayed, stretched
from aplysia.hdl.temperon.bank import BANK_LANES, DRAW, Bank
from aplysia.hdl.temperon.lane import Control
from aplysia.hdl.temperon.likelihood import Likelihood
from aplysia.hdl.temperon.reward import Lesson, Surprise
from aplysia.hdl.temperon.scanner import Scanner


class Access(enum.Enum, shape=3):  # type: ignore[call-arg]
    """What a host can do to the network between steps.

    `FETCH` and `STORE` copy a row between the weight RAM and the lanes' buffers. `PUSH` shifts a word into
    those buffers, and `ROTATE` reads one out. `OUTPUTS` sets a group's outputs from them.
    """

    FETCH = 0
    STORE = 1
    PUSH = 2
    ROTATE = 3
    OUTPUTS = 4
    READ_LIKELIHOOD = 5
    WRITE_LIKELIHOOD = 6


class Network(wiring.Component):
    """A network of Temperon cells that all hear each other and the senses, for use in a design of your own.

    `weights` has the starting weights, with a row for each source and a column for each cell, as whole
    numbers in which 10240 stands for 1.0. The sources are the cells and then the senses. Without `weights`,
    all start at 0.

    Each transfer on the stream `i` starts a step, and carries one bit for each sense. The cells' outputs
    appear on the stream `o` after `groups * (active + 1) + 9` cycles, and the next step can start then too.
    Here `active` is the number of sources that are on, and `groups` is the cells divided by the lanes,
    rounded up. Learning takes no extra time, since a weight is updated while it is being summed. `o.payload`
    always holds the latest outputs.

    A reset keeps the weights. It clears the outputs and the likelihoods, which takes one cycle for each
    source and 6 more.

    A host reads and writes the state through the stream `access`, which you may leave unconnected. An access
    is taken only between steps, and when no step is waiting. Its `index` is a RAM row or a source, and a read
    is answered on `reply` five cycles later.

    Three variants change this contract.

    - With `random_increment`, `key` must not change from the cycle after a step starts until the step ends.
    - With `rescale`, a step that takes a weight past 20 is followed by a pass over every source, which
      divides that cell's weights. If a reset interrupts that pass, it starts again afterwards and skips the
      rows that it has done.
    - With `reward`, `i` carries 12 bits of reward above the senses. Each group passes over every source
      twice: once to sum, and once to learn after the cells have fired. A step then takes `2 * groups *
      (sources + 1) + 9` cycles.
    """

    def __init__(self, params: TemperonParams, weights: NDArray[Any] | None = None) -> None:
        params.check_hardware()
        weights = None if weights is None else check_weights(params, weights)
        self._params = params
        self._scanner = Scanner(sources=params.sources, rounds=params.groups << params.reward)
        self._shared = Surprise(params) if params.reward else Likelihood(sources=params.sources)
        shares = [range(params.lanes)[low : low + BANK_LANES] for low in range(0, params.lanes, BANK_LANES)]
        self._banks = [Bank(params, share, _packed(params, weights, share)) for share in shares]
        self._lanes = [lane for bank in self._banks for lane in bank.lanes]
        self._rescaling = Signal(name="rescaling") if params.rescale else Const(0)
        access = data.StructLayout({"op": Access, "index": range(params.rows), "data": WORD_BITS})
        super().__init__(
            {
                "i": In(stream.Signature(params.inputs)),
                "o": Out(stream.Signature(params.cells)),
                "access": In(stream.Signature(access)),
                "reply": Out(stream.Signature(WORD_BITS, always_ready=True)),
                "busy": Out(1),
                "key": In(WORD_BITS),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.scanner = self._scanner
        m.submodules["surprise" if self._params.reward else "likelihood"] = self._shared
        for number, bank in enumerate(self._banks):
            m.submodules[f"bank{number}"] = bank
        self._schedule(m)
        if self._params.reward:
            self._drive_banks(m, self._drive_surprise(m))
        else:
            self._drive_likelihood(m)
            self._drive_banks(m)
        self._answer(m)
        return m

    def _taken(self, *ops: object) -> Value:
        """Whether one of these accesses enters the pipeline now."""
        return self.access.valid & self.access.ready & self.access.payload.op.as_value().matches(*ops)

    def _schedule(self, m: Module) -> None:
        """Decide when a step or an access may start."""
        params, scanner = self._params, self._scanner
        finishing = delayed(
            m, scanner.end & scanner.last_round, SETTLED_STAGE - 1, name="finishing", reset_less=False
        )
        # A `Surprise` is read as the answer falls due, so no step may change it before then.
        slow = (
            Access.STORE,
            Access.OUTPUTS,
            Access.WRITE_LIKELIHOOD,
            *[Access.READ_LIKELIHOOD] * params.reward,
        )
        changing = self._taken(*slow) | ~self._shared.ready
        resting = stretched(m, changing, REST, name="resting", at_reset=True)
        cooling = stretched(m, finishing, REST, name="cooling")
        outputs = Cat(
            self._lanes[cell % params.lanes].outputs[cell // params.lanes] for cell in range(params.cells)
        )
        free = ~self.busy & ~resting
        overgrown: Value = Const(0)
        if params.rescale:
            overgrown = delayed(m, Cat(lane.overgrown for lane in self._lanes).any(), name="overgrown")
            m.d.sync += self._rescaling.eq(free & overgrown | self._rescaling & ~finishing)
        m.d.comb += [
            self.access.ready.eq(free & ~overgrown & ~cooling & ~self.i.valid),
            self.i.ready.eq(free & ~overgrown & (self.o.ready | ~self.o.valid)),
            scanner.start.eq(self.i.valid & self.i.ready | free & overgrown),
            scanner.active.eq(Cat(self.o.payload, self.i.payload) | overgrown.replicate(params.sources)),
            self.o.payload.eq(delayed(m, outputs, name="settled")),
        ]
        if params.reward:
            m.d.comb += scanner.active.eq(-1)
        m.d.sync += [
            self.busy.eq(scanner.start | self.busy & ~finishing),
            self.o.valid.eq(finishing & ~self._rescaling | self.o.valid & ~self.o.ready),
        ]

    def _drive_likelihood(self, m: Module) -> None:
        """Every group needs the same marks, so only the last group may change the levels."""
        scanner, likelihood, access = self._scanner, self._shared, self.access.payload
        m.d.comb += [
            likelihood.source.eq(Mux(self.busy, scanner.source, access.index)),
            likelihood.new_entry.eq(access.data),
        ]
        with m.If(scanner.valid & ~self._rescaling):
            m.d.comb += likelihood.op.eq(Mux(scanner.last_round, Likelihood.Op.STIMULATE, Likelihood.Op.PEEK))
        with m.Elif(scanner.end & scanner.last_round & ~self._rescaling):
            m.d.comb += likelihood.op.eq(Likelihood.Op.TICK)
        with m.Elif(self._taken(Access.WRITE_LIKELIHOOD)):
            m.d.comb += likelihood.op.eq(Likelihood.Op.WRITE)

    def _drive_surprise(self, m: Module) -> tuple[Value, Value]:
        """Send the lanes their lessons. Returns whether this round teaches, and if its source is active."""
        params, scanner, surprise, access = self._params, self._scanner, self._shared, self.access.payload
        teaching, active = Signal(), Signal(params.sources, reset_less=True)
        with m.If(scanner.end):
            m.d.sync += teaching.eq(~teaching)
        with m.If(~self.busy):
            m.d.sync += active.eq(Cat(self.o.payload, self.i.payload))
        with m.Elif(scanner.valid):
            m.d.sync += active.eq(active.rotate_right(1))
        lesson = Signal(Lesson, name="entering_lesson")
        m.d.comb += [
            surprise.start.eq(scanner.start),
            Cat(surprise.senses, surprise.reward).eq(self.i.payload),
            surprise.cell.eq(scanner.source),
            surprise.write.eq(self._taken(Access.WRITE_LIKELIHOOD)),
            surprise.index.eq(access.index),
            surprise.data.eq(access.data),
            surprise.read_index.eq(delayed(m, surprise.index, LANE_STAGE, name="read_index")),
            lesson.deal.eq(scanner.valid & ~teaching),
            lesson.teach.eq(scanner.valid & teaching),
            lesson.active.eq(active[0]),
            lesson.is_worse.eq(surprise.is_worse),
            lesson.shift.eq(Mux(scanner.source < params.cells, surprise.from_cells, surprise.from_senses)),
        ]
        lesson = delayed(m, lesson, LANE_STAGE - 2, name="lesson", reset_less=False)
        for bank in self._banks:
            m.d.comb += [bank.lesson.eq(lesson), bank.dealt.eq(surprise.draw)]
        return teaching, active[0]

    def _drive_banks(self, m: Module, rewarded: tuple[Value, Value] | None = None) -> None:
        """Send each token's row and controls down the pipeline. Banks and lanes add the last cycles."""
        params, scanner, access = self._params, self._scanner, self.access.payload
        first_row, first_cell = Signal(range(params.rows)), Signal(range(params.cells))
        if params.groups > 1:
            with m.If(scanner.end & rewarded[0] if rewarded else scanner.end):
                m.d.sync += first_row.eq(Mux(scanner.last_round, 0, first_row + params.sources))
                m.d.sync += first_cell.eq(Mux(scanner.last_round, 0, first_cell + params.lanes))
        row = delayed(
            m, Mux(self.busy, first_row + scanner.source, access.index), READ_STAGE - 1, name="read_row"
        )
        write_row = delayed(m, row, WRITE_STAGE - READ_STAGE, name="write_row")
        offset = delayed(m, scanner.source - first_cell, name="offset")
        in_group = (offset >= 0) & (offset < params.lanes)
        own_lane = delayed(m, Mux(in_group, offset, params.lanes), LANE_STAGE - 3, name="own_lane")

        draw = Signal(DRAW)
        m.d.comb += draw.key.eq(self.key)
        if params.random_increment:
            m.d.sync += [draw.first_cell.eq(first_cell), draw.source.eq(scanner.source)]

        entering, dividing = Signal(Control, name="entering"), scanner.valid & self._rescaling
        m.d.comb += [
            entering.visit.eq(scanner.valid & ~self._rescaling),
            entering.fire.eq(scanner.end & ~self._rescaling),
            entering.clear.eq(scanner.end | ~self._shared.ready),
            entering.wipe.eq(~self._shared.ready),
            entering.fetch.eq(self._taken(Access.FETCH) | dividing),
            entering.shift.eq(self._taken(Access.PUSH, Access.ROTATE)),
            entering.load.eq(self._taken(Access.OUTPUTS)),
        ]
        if rewarded:
            teaching, active = rewarded
            m.d.comb += entering.visit.eq(scanner.valid & ~teaching & active)
            m.d.comb += entering.fire.eq(scanner.end & ~teaching)
            marked = delayed(m, scanner.valid & teaching, LANE_STAGE, name="taught", reset_less=False)
        else:
            marked = self._shared.marked
        control = delayed(m, entering, LANE_STAGE - 2, name="control", reset_less=False)
        store = delayed(m, self._taken(Access.STORE) | dividing, LANE_STAGE, name="store", reset_less=False)
        if params.rescale:
            store = self._stored_once(m, store, dividing, write_row)

        pushed = delayed(m, access.data[: params.word_bits].as_signed(), LANE_STAGE, name="pushed")
        pushing = delayed(m, access.op == Access.PUSH, LANE_STAGE, name="pushing")
        neighbours = [
            *(bank.lanes[0].buffer for bank in self._banks[1:]),
            Mux(pushing, pushed, self._lanes[0].buffer),
        ]
        for bank, neighbour in zip(self._banks, neighbours, strict=True):
            m.d.comb += [
                bank.read_row.eq(row),
                bank.control.eq(control),
                bank.own_lane.eq(own_lane),
                bank.write_row.eq(write_row),
                bank.write.eq(marked & params.learning | store),
                bank.draw.eq(draw),
                bank.neighbour.eq(neighbour),
            ]

    def _stored_once(self, m: Module, store: Value, dividing: Value, row: Value) -> Any:
        """Returns `store`, less the rows that a rescaling had already divided before a reset."""
        # A reset stops this where it stops the controls, so no group's flags are dropped with a row undone.
        dividing = delayed(m, dividing, LANE_STAGE - 2, name="dividing", reset_less=False)
        undivided = Signal(range(self._params.rows + 1), reset_less=True)
        dividing, is_new = delayed(m, dividing, 2, name="divided"), row >= undivided
        with m.If(self.i.valid & self.i.ready):
            m.d.sync += undivided.eq(0)
        with m.Elif(dividing & is_new):
            m.d.sync += undivided.eq(row + 1)
        return Mux(dividing, is_new, store)

    def _answer(self, m: Module) -> None:
        """Give the word that a read asked for."""
        reading = self._taken(Access.ROTATE, Access.READ_LIKELIHOOD)
        rotating = delayed(m, self.access.payload.op == Access.ROTATE, LANE_STAGE, name="rotating")
        shared = self._shared.word if self._params.reward else self._shared.entry.as_value()
        word = Mux(rotating, self._lanes[0].buffer, shared)
        m.d.comb += self.reply.valid.eq(delayed(m, reading, WRITE_STAGE, name="reading", reset_less=False))
        m.d.sync += self.reply.payload.eq(word)

    def probes(self) -> Probes:
        """The signals that the checker compares with the model, including every write to the RAMs."""
        scanner, first_ram = self._scanner, self._banks[0].ram
        outputs = Cat(self.o.payload, Value.cast(0).replicate(-len(self.o.payload) % WORD_BITS))
        return {
            "busy": self.busy,
            "visit": scanner.valid,
            "source": Mux(scanner.valid, scanner.source, 0),
            "sums": [lane.threshold.total for lane in self._lanes],
            "outputs": [outputs.word_select(word, WORD_BITS) for word in range(len(outputs) // WORD_BITS)],
            "outputs_valid": self.o.valid,
            **({} if self._params.reward else self._level_probes()),
            "weight_write": first_ram.write,
            "weight_row": Mux(first_ram.write, first_ram.write_address, 0),
            "weights": [
                Mux(bank.ram.write, lane.buffer, Const(0, signed(1)))
                for bank in self._banks
                for lane in bank.lanes
            ],
        }

    def _level_probes(self) -> Probes:
        levels = self._shared.levels
        return {
            "marked": self._shared.marked,
            "level_write": levels.write,
            "level_source": Mux(levels.write, levels.write_address, 0),
            "level": Mux(levels.write, levels.write_data, 0),
        }


def _packed(params: TemperonParams, weights: NDArray[Any] | None, lanes: range) -> list[int]:
    """One bank's share of each row of `weights`, as the words of its RAM."""
    if weights is None:
        return []
    words = to_words(params, weights)[:, lanes].astype(np.int64) % 2**params.word_bits
    return [sum(int(word) << lane * params.word_bits for lane, word in enumerate(row)) for row in words]
