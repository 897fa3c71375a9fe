"""Work that tries a design through its ports, and what the model answers. All its data is synthetic.

Each list of requests first uses the design as it was given, then with weights at their extremes.
"""

import numpy as np
from numpy.typing import NDArray

from aplysia.boards.package.render import Vectors
from aplysia.boards.package.streams import bit_beats, request_beats, word_beats
from aplysia.golden.bus import WORD_BITS, Requests, reads, writes
from aplysia.golden.host import CycleModel
from aplysia.golden.lilarti.compiler import Image, example_requests
from aplysia.golden.lilarti.formats import Role
from aplysia.golden.lilarti.genome import MAX_OUTPUT
from aplysia.golden.lilarti.net import Ints
from aplysia.golden.lilarti.registers import Region, read, write_fields
from aplysia.golden.temperon.fast import Model
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.registers import Register, record_words, words_for
from aplysia.golden.temperon.state import Record, State
from aplysia.golden.temperon.timing import step_cycles
from aplysia.sim.model_bus import ModelBus

SAMPLE = 400
"""About how many weights are read back and rewritten, so that a large design's testbench stays quick."""
_STEP_CYCLES, _MOST_STEPS, _FEWEST_STEPS = 2000, 48, 6
"""A run takes as many steps as fit in these cycles, within these bounds."""
_MARGIN = 100


def temperon_requests(params: TemperonParams, rng: np.random.Generator) -> Requests:
    """Learn with the turtle and on given senses, and read weights back."""
    steps, record = _steps(params), reads(Register.RECORD, record_words(params))
    rows = _spread(params.rows, max(2, SAMPLE // params.lanes))
    look = [reads(Register.LIKELIHOOD + _spread(params.sources, SAMPLE))]
    for row in rows:
        look += [writes(Register.FETCH, row), reads(Register.WEIGHT, params.lanes)]

    def replay(count: int) -> list[Requests]:
        senses = rng.integers(2**WORD_BITS, size=(2, count, words_for(params.senses)))
        parts = [
            (writes(Register.SENSES, given), writes(Register.REPLAY, 1), record)
            for given in senses[0] | senses[1]
        ]
        return [part for step in parts for part in step]

    parts = [writes(Register.RUN_RECORDED, steps), np.tile(record, steps + 1), *replay(steps), *look]
    limit = params.weight_limit
    for choices in ([-limit], [limit], [-limit, -1, 0, 1, limit]):
        for row in rows:
            cells = row // params.sources * params.lanes + np.arange(params.lanes)
            connected = (cells != row % params.sources) & (cells < params.cells)
            weights = rng.choice(choices, params.lanes) * connected << params.masked
            parts += [writes(Register.WEIGHT, weights), writes(Register.STORE, row)]
        parts += [writes(Register.WEIGHT, np.ones(params.lanes, int))]
        parts += [writes([Register.OUTPUTS] * params.groups, 0), *replay(steps // 2)]
    return np.concatenate([*parts, record, *look])


def lilarti_requests(image: Image, examples: Ints, rng: np.random.Generator) -> Requests:
    """Present and learn `examples` on a net that is loaded, and then one with every sensor at its most."""
    net, wiring = image.net, image.net.wiring
    chosen = _spread(len(wiring), SAMPLE)
    look = read(Region.CONNECTION, image.connections[chosen])
    neurons = read(Region.NEURON, image.numbers[net.neurons(Role.OUTPUT)])

    def teach(example: Ints, attempts: int) -> list[Requests]:
        effort = {"attempts": attempts, "recognize": rng.integers(2)}
        stored = example_requests(image.sensor_outputs(example[np.newaxis]), 0)
        return [stored, write_fields(Region.EFFORT, 0, effort), read(Region.TEACH), neurons]

    parts = [part for example in examples for attempts in (0, 2) for part in teach(example, attempts)]
    parts.append(look)
    lowest, highest = (net.links[wiring.link[chosen], 0][name] for name in ("lowest", "highest"))
    for weight in (lowest, highest, np.where(rng.integers(2, size=len(chosen)), lowest, highest)):
        fields = {"weight": weight, "catalyst": wiring.catalyst[chosen]}
        parts.append(write_fields(Region.CONNECTION, image.connections[chosen], fields))
        parts += [*teach(np.full_like(examples[0], MAX_OUTPUT), 1), *teach(examples[0], 1)]
    return np.concatenate([*parts, look, read(Region.CYCLES)])


def answered(model: CycleModel, requests: Requests, after: Requests | None = None) -> Vectors:
    """The requests and the model's words, once it has carried out the writes `after`."""
    bus, transfers = ModelBus(model), []
    bus.watch = lambda trace: transfers.append(trace["o_valid"] | trace["i_valid"] & trace["i_ready"])
    words = bus.transact(*([] if after is None else [after]), requests)
    longest_wait = np.diff(np.flatnonzero(np.concatenate(transfers)), prepend=0).max()
    return Vectors(request_beats(requests), word_beats(words), 4 * int(longest_wait) + _MARGIN)


def bare_vectors(params: TemperonParams, weights: Ints, rng: np.random.Generator) -> Vectors:
    """Senses, and the outputs of a network that starts with `weights`."""
    model, record = Model(params), Record.empty(params, 4 * _steps(params))
    record.senses[:] = rng.random(record.senses.shape) < 0.6
    model.load(State.start(weights.copy(), params))
    model.run(record, replay=True)
    patience = 8 * step_cycles(params, params.sources) + _MARGIN
    return Vectors(bit_beats(record.senses), bit_beats(record.outputs), patience)


def _steps(params: TemperonParams) -> int:
    return min(max(_STEP_CYCLES // step_cycles(params, params.sources // 2), _FEWEST_STEPS), _MOST_STEPS)


def _spread(count: int, most: int) -> NDArray[np.int64]:
    """At most `most` numbers below `count`, evenly spread from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)
