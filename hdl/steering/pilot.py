"""The pilot, which holds both turtles and the teacher, and has the two processors drive the turtles."""

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from aplysia.golden.bus import WORD_BITS
from aplysia.golden.lilarti.registers import INDEX_BITS, OUTPUT_BITS, Region
from aplysia.golden.steering.params import MOVES, PATTERNS, SENSES, WORLD
from aplysia.golden.steering.registers import COORDINATES, NEURON_BITS, POSES, SCRIPT, Line, Register
from aplysia.golden.temperon.formats import STOP
from aplysia.golden.temperon.registers import TURTLE_STRIDE
from aplysia.hdl.bus import REQUEST, Probes
from aplysia.hdl.lilarti.tables import fields
from aplysia.hdl.temperon.world import World


class Pilot(wiring.Component):
    """Acts as a host for both processors, and makes the requests of each step.

    While it is `running`, it offers those requests on `o`. After a read, it waits for the word on `i`. A
    step's last word moves both turtles, and the next step starts 16 cycles later, when they have sensed
    again.

    `access` is a request for one of the pilot's own registers. It may come only while the pilot is `at_rest`,
    and `word` answers a read in the same cycle. A reset clears everything but the teacher's table.
    """

    o: Out(stream.Signature(REQUEST))
    i: In(stream.Signature(WORD_BITS, always_ready=True))
    access: In(stream.Signature(REQUEST, always_ready=True))
    word: Out(WORD_BITS)
    running: Out(1)
    at_rest: Out(1)

    def __init__(self) -> None:
        super().__init__()
        self.world = World(WORLD, apart=False)  # a host places them before each walk
        self.steps, self.passes = Signal(WORD_BITS), Signal(WORD_BITS)
        self.line, self.asked = Signal(range(len(SCRIPT))), Signal()
        self.move, self.best = Signal(2), Signal(OUTPUT_BITS)
        self.first_output = Signal(NEURON_BITS)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.world = self.world
        m.submodules.teacher = teacher = Memory(shape=2, depth=PATTERNS, init=[])
        m.d.comb += [self.running.eq(self.steps.any()), self.at_rest.eq(~self.running & self.world.o.valid)]
        self._ask(m, teacher)
        self._hear(m)
        self._registers(m, teacher)
        return m

    def _ask(self, m: Module, teacher: Memory) -> None:
        request, senses = self.o.payload, self.world.o
        pupil, other = senses.payload[: len(SENSES)], senses.payload[len(SENSES) :]
        advice = teacher.read_port(domain="comb")
        # LILARTI holds one example with every sensor on, so its mask of active sensors is all that changes.
        sensors = Cat(pupil, Const(1), *(advice.data == move for move in MOVES))
        m.d.comb += [
            advice.addr.eq(pupil),
            self.o.valid.eq(self.running & senses.valid & ~self.asked),
            request.write.eq(self.line < Line.TEACH),
        ]
        with m.Switch(self.line):
            for line, address in enumerate(SCRIPT):
                with m.Case(line):
                    first = self.first_output if Line.OUTPUTS <= line < Line.RECORD else 0
                    data = {Line.SENSES.value: other, Line.STEP.value: 1, Line.SENSORS.value: sensors}
                    m.d.comb += [request.address.eq(address + first), request.data.eq(data.get(line, 0))]
        with m.If(self.o.valid & self.o.ready):
            m.d.sync += [self.line.eq(self.line + request.write), self.asked.eq(~request.write)]

    def _hear(self, m: Module) -> None:
        word = self.i.payload
        passes, output = fields(Region.TEACH, word).passes, fields(Region.NEURON, word).output
        m.d.comb += self.world.actions.eq(Cat(self.move, word[:2]))
        with m.If(self.i.valid):
            m.d.sync += [self.line.eq(self.line + 1), self.asked.eq(0)]
            with m.Switch(self.line):
                with m.Case(Line.TEACH):
                    m.d.sync += [self.passes.eq(self.passes + passes), self.move.eq(STOP), self.best.eq(0)]
                for line, rival in enumerate(MOVES, Line.OUTPUTS):
                    with m.Case(line), m.If(output >= self.best):
                        m.d.sync += [
                            self.best.eq(output),
                            self.move.eq(Mux(output == self.best, STOP, rival)),
                        ]
                with m.Case(Line.MOTORS):
                    m.d.comb += self.world.o.ready.eq(1)
                    m.d.sync += [self.line.eq(0), self.steps.eq(self.steps - 1)]

    def _registers(self, m: Module, teacher: Memory) -> None:
        request, place, table = self.access.payload, self.world.place, teacher.write_port()
        index = request.address[:INDEX_BITS]
        m.d.comb += [
            table.addr.eq(index),
            table.data.eq(request.data),
            place.payload.coordinate.eq(index),
            place.payload.turtle.eq(index[exact_log2(TURTLE_STRIDE)]),
            place.payload.value.eq(request.data),
        ]
        with m.If(self.access.valid & request.write):
            m.d.comb += [
                table.en.eq(index[len(SENSES) :] == Register.TEACHER >> len(SENSES)),
                place.valid.eq(index.matches(*COORDINATES)),
            ]
            for address, register in (
                (Register.RUN, self.steps),
                (Register.FIRST_OUTPUT, self.first_output),
                (Register.PASSES, self.passes),
            ):
                with m.If(index == address):
                    m.d.sync += register.eq(request.data)

        poses = (turtle.pose[name] for turtle in self.world.turtles for name in ("x", "y", "heading"))
        readable = dict(zip(POSES, poses, strict=True))
        readable |= {Register.SENSES: self.world.o.payload, Register.PASSES: self.passes}
        with m.Switch(index):
            for number, value in readable.items():
                with m.Case(number):
                    m.d.comb += self.word.eq(value)

    def probes(self) -> Probes:
        """Its registers, and the turtles' poses and senses."""
        own, senses = ("steps", "line", "asked", "move", "best", "first_output", "passes"), self.world.o
        return {
            **{name: getattr(self, name) for name in own},
            **{name: [turtle.pose[name] for turtle in self.world.turtles] for name in ("x", "y", "heading")},
            "senses_valid": senses.valid,
            "senses": Mux(senses.valid, senses.payload, 0),
        }
