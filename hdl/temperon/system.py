"""The whole Temperon processor: a network and its turtle, behind the register bus."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.fifo import SyncFIFOBuffered
from amaranth.utils import exact_log2
from numpy.typing import NDArray

from aplysia.golden.bus import WORD_BITS
from aplysia.golden.temperon.formats import HEADING_BITS
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.registers import POSE_WORDS, TURTLE_STRIDE, Register, record_words, words_for
from aplysia.golden.temperon.timing import REPLY_DEPTH, WRITE_STAGE
from aplysia.hdl.bus import Probes, Processor
from aplysia.hdl.lib.pipeline import delayed, stretched
from aplysia.hdl.temperon.decoder import Decoder
from aplysia.hdl.temperon.network import Network
from aplysia.hdl.temperon.recorder import Recorder
from aplysia.hdl.temperon.world import World


class Temperon(Processor):
    """The whole processor, which runs step after step with its turtle on the same chip.

    `golden.temperon.registers` lists the registers, and `golden.temperon.timing.step_cycles` gives the length
    of a step. The turtle acts on the outputs from before a step, so it moves and senses while the network
    works.

    A recorded run waits while the host has yet to read its last record. Any other request throws that record
    away, so no order of requests can hang the processor. A read of an unknown address gives 0, and a write to
    one is ignored.
    """

    def __init__(self, params: TemperonParams, weights: NDArray[Any] | None = None) -> None:
        self.params = params
        self.network = Network(params, weights)
        self.world = World(params) if params.turtle else None
        super().__init__()

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.decoder = decoder = Decoder(self.params)
        m.submodules.network = network = self.network
        m.submodules.recorder = recorder = Recorder(record_words(self.params))
        wiring.connect(m, wiring.flipped(self.i), decoder.i)
        command = decoder.o.payload

        steps, running, recorded, replayed = Signal(WORD_BITS), Signal(), Signal(), Signal()
        cycles = Signal(WORD_BITS)
        given_senses = Signal(WORD_BITS * words_for(self.params.inputs))
        turtle_ready = self.world.o.valid if self.world else Const(1)

        # Steps.
        m.d.comb += [
            network.i.valid.eq(running & turtle_ready & (recorder.i.ready | ~recorded)),
            network.i.payload.eq(
                Mux(replayed, given_senses, self.world.o.payload) if self.world else given_senses
            ),
            network.o.ready.eq(1),
        ]
        step = network.i.valid & network.i.ready
        with m.If(step):
            m.d.sync += [steps.eq(steps - 1), running.eq(steps[1:].any())]
        with m.If(running | network.busy):
            m.d.sync += cycles.eq(cycles + 1)

        # Requests. All but a record's words wait until every part is at rest.
        room, local_room = Signal(), Signal()
        at_rest = ~running & network.access.ready & turtle_ready
        record_word = decoder.o.valid & command.record & recorder.o.valid & local_room
        go = (
            decoder.o.valid
            & at_rest
            & (~command.read | Mux(command.access, room, local_room))
            & ~command.record
        )
        m.d.comb += [
            decoder.o.ready.eq(go | record_word),
            network.access.valid.eq(go & command.access),
            network.access.payload.op.eq(command.op),
            network.access.payload.index.eq(command.index),
            network.access.payload.data.eq(command.data),
            recorder.i.valid.eq(step & recorded | decoder.o.valid & command.record & at_rest),
            recorder.i.payload.eq(Cat(self._pose_words(), network.o.payload, network.i.payload)),
            recorder.o.ready.eq(record_word),
            recorder.drop.eq(decoder.o.valid & ~command.record),
        ]
        with m.If(go & command.run):
            m.d.sync += [steps.eq(command.data), running.eq(command.any_steps), cycles.eq(0)]
            m.d.sync += [recorded.eq(command.recorded), replayed.eq(command.replayed)]
        with m.If(go & command.senses):
            m.d.sync += given_senses.eq(Cat(given_senses[WORD_BITS:], command.data))

        if self.params.random_increment:
            # Like the weights it outlives a reset, which would change it under the hashes still in flight.
            key = Signal(WORD_BITS, reset_less=True)
            m.d.comb += network.key.eq(key)
            with m.If(step):
                m.d.sync += key.eq(key + 1)
            with m.If(go & command.key):
                m.d.sync += key.eq(command.data)

        if self.world:
            m.submodules.world = world = self.world
            motors = range(0, self.params.cells, self.params.cells // self.params.turtles)
            m.d.comb += [
                world.o.ready.eq(step),
                world.actions.eq(Cat(network.o.payload[motor : motor + 2] for motor in motors)),
                world.place.valid.eq(go & command.place),
                world.place.payload.coordinate.eq(command.index),
                world.place.payload.turtle.eq((command.index - Register.X) >> exact_log2(TURTLE_STRIDE)),
                world.place.payload.value.eq(command.data),
            ]

        reading = decoder.o.ready & command.read
        word = Mux(command.record, recorder.o.payload, Mux(command.cycles, cycles, 0))
        self._reply(m, reading & command.access, reading & ~command.access, word, room, local_room)
        return m

    def _pose_words(self) -> Value:
        if not self.world:
            return Const(0, POSE_WORDS * WORD_BITS)
        poses = (turtle.pose for turtle in self.world.turtles)
        return Cat(Cat(pose.heading, pose.x, Const(0, HEADING_BITS), pose.y) for pose in poses)

    def _reply(
        self, m: Module, remote: Value, local: Value, word: Value, room: Value, local_room: Value
    ) -> None:
        """Queue the answers to reads of the network and of the registers here.

        A read is only taken when its answer is sure of a place in the queue. A local answer is
        quicker, so it also waits until it cannot overtake one from the network.
        """
        m.submodules.replies = replies = SyncFIFOBuffered(width=WORD_BITS, depth=REPLY_DEPTH + 1)
        owed = Signal(range(REPLY_DEPTH + 1))
        m.d.sync += owed.eq(owed + (remote | local) - (self.o.valid & self.o.ready))
        answered = delayed(m, local, name="answered", reset_less=False)
        m.d.comb += [
            room.eq(~owed[-1]),
            local_room.eq(room & ~stretched(m, remote, WRITE_STAGE - 1, name="awaiting")),
            replies.w_en.eq(answered | self.network.reply.valid),
            replies.w_data.eq(Mux(answered, delayed(m, word, name="answer"), self.network.reply.payload)),
            replies.r_en.eq(self.o.ready),
            self.o.valid.eq(replies.r_rdy),
            self.o.payload.eq(Mux(replies.r_rdy, replies.r_data, 0)),
        ]

    def probes(self) -> Probes:
        """The network's probes, and the turtle's pose and senses."""
        if not self.world:
            return self.network.probes()
        senses = self.world.o
        return {
            **self.network.probes(),
            **{name: [turtle.pose[name] for turtle in self.world.turtles] for name in ("x", "y", "heading")},
            "senses_valid": senses.valid,
            "senses": Mux(senses.valid, senses.payload, 0),
        }
