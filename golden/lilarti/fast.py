"""The model by pass, in loops that Numba compiles. Tests hold it to `spec`, which is the one to read.

As in the processor, the loops go by source: a silent one is skipped, and its targets are taken as vectors.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.jit import for_each, inline, jit
from aplysia.golden.lilarti import formats as f
from aplysia.golden.lilarti.compiled import rule
from aplysia.golden.lilarti.formats import Criterion, Role
from aplysia.golden.lilarti.genome.wiring import Kind
from aplysia.golden.lilarti.net import Ints, LilartiRunner, Net, Success

Indices = NDArray[np.uint32]  # unsigned, so that compiled code need not look for negative ones
Numbers = NDArray[np.int32]
Sums = NDArray[np.int64]

_FAN = np.dtype([(name, np.uint32) for name in ("source", "target", "count", "place", "link")])
"""One source's connections to `count` neurons in a row, from `target` on. They are stored from `place` on.
Where there is no connection, the weight and the catalyst are 0."""
_LONGEST_GAP, _VECTOR = 8, 4
"""A fan bridges gaps in its targets up to the first, and its length is a multiple of the second."""


class State(NamedTuple):
    """A net at work. The first four are `Net`'s tables, and the last ten have an entry for each neuron."""

    sheets: NDArray[Any]
    links: NDArray[Any]
    sigmoids: NDArray[np.int16]
    desired_inputs: NDArray[np.int16]
    fans: NDArray[Any]
    incoming: Indices
    """The fans of one `Kind` into a sheet run from `incoming[sheet, kind]` to the next entry."""
    active: Indices
    """In the same places, the numbers of those whose sources were not silent when they were last added up."""
    active_stop: Indices
    unsettled: NDArray[np.bool_]
    """The sheets whose sources can change in a pass. Settling any other again would change nothing."""
    weight: Numbers
    catalyst: Numbers
    success: Sums
    total: Sums
    """The sum of weight x output over a neuron's sources on other sheets."""
    scratch: Sums
    demanded: Sums
    dithers: Numbers
    input: Numbers
    i0: Numbers
    output: Numbers
    desired: Numbers
    error: Numbers
    gain: Numbers


def laid_out(net: Net) -> tuple[State, Ints]:
    """The state of a net, and the place of each of its connections there."""
    wiring, kinds = net.wiring, len(Kind)
    bundle = kinds * net.sheet_of[wiring.target] + wiring.kind
    order = np.lexsort((wiring.source, bundle))
    bundle, source, target = bundle[order], wiring.source[order], wiring.target[order]
    gap = np.diff(target, prepend=0)
    begins = (
        (np.diff(bundle, prepend=-1) | np.diff(source, prepend=-1) != 0) | (gap < 1) | (gap > _LONGEST_GAP)
    )
    first, fan_of = np.flatnonzero(begins), np.cumsum(begins) - 1
    count = (target[np.roll(begins, -1)] - target[first] + _VECTOR) // _VECTOR * _VECTOR
    start = np.cumsum(count) - count
    fans = np.rec.fromarrays([source[first], target[first], count, start, wiring.link[order[first]]], _FAN)
    places = np.zeros(len(wiring), np.int64)
    places[order] = (start - target[first])[fan_of] + target
    weight, catalyst = np.zeros((2, count.sum()), np.int32)
    weight[places], catalyst[places] = wiring.weight, wiring.catalyst
    bounds = kinds * np.arange(len(net.sheets))[:, None] + np.arange(kinds + 1)
    state = State(
        *(net.sheets, net.links, net.sigmoids, net.desired_inputs),
        fans.view(_FAN, np.ndarray),
        np.searchsorted(bundle[first], bounds).astype(np.uint32),
        np.zeros(len(fans), np.uint32),
        np.zeros((len(net.sheets), kinds), np.uint32),
        _downstream(net),
        weight,
        catalyst,
        np.array(net.success, np.int64),
        *np.zeros((3, net.genome.neurons + _VECTOR), np.int64),
        *np.zeros((7, net.genome.neurons + _VECTOR), np.int32),
    )
    state.dithers[net.neurons(Role.HIDDEN)] = 1
    return state, places


@inline
def _neurons(net: State, sheet: int) -> range:
    return range(np.uint32(net.sheets[sheet]["first"]), np.uint32(net.sheets[sheet]["stop"]))


@inline
def _fans(net: State, sheet: int, kind: Kind) -> range:
    return range(net.incoming[sheet, kind.value], net.incoming[sheet, kind.value + 1])


@inline
def _active(net: State, sheet: int, kind: Kind) -> range:
    return range(net.incoming[sheet, kind.value], net.active_stop[sheet, kind.value])


@inline
def _sigmoid_range(net: State, sheet: int) -> tuple[int, int]:
    return int(net.sheets[sheet]["onset"]), int(net.sheets[sheet]["saturation"])


@for_each
def _add(i: int, sums: Sums, target: int, weight: Numbers, place: int, output: int) -> None:
    sums[target + i] += np.int32(weight[place + i] * output)


@for_each
def _count(i: int, sums: Sums, target: int, catalyst: Numbers, place: int, output: int) -> None:
    sums[target + i] += output if catalyst[place + i] else 0


@inline
def _add_up(net: State, sheet: int, kind: Kind, sums: Sums) -> None:
    for neuron in _neurons(net, sheet):
        sums[neuron] = 0
    # A list is quicker than a test of each source in turn, whose outcome no processor can foresee.
    stop = net.incoming[sheet, kind.value]
    for number in _fans(net, sheet, kind):
        net.active[stop] = number
        stop += np.uint32(net.output[net.fans[number]["source"]] != 0)
    net.active_stop[sheet, kind.value] = stop
    for place in _active(net, sheet, kind):
        fan = net.fans[net.active[place]]
        _add(fan["count"], sums, fan["target"], net.weight, fan["place"], net.output[fan["source"]])


@inline
def _fire(net: State, sheet: int) -> None:
    onset, saturation = _sigmoid_range(net, sheet)
    for neuron in _neurons(net, sheet):
        index = rule.sigmoid_index(int(net.input[neuron]), onset, saturation)
        net.output[neuron] = net.sigmoids[sheet, np.uint32(index)]


@inline
def _respond(net: State, sheet: int) -> bool:
    """Fire from the totals, and again with the sheet's own links. Returns whether it misses an I0 signal."""
    for neuron in _neurons(net, sheet):
        net.input[neuron] = rule.summed_input(int(net.total[neuron]), 0)
    _fire(net, sheet)
    if net.sheets[sheet]["lateral"]:
        _add_up(net, sheet, Kind.LATERAL, net.scratch)
        for neuron in _neurons(net, sheet):
            net.input[neuron] = rule.summed_input(int(net.total[neuron]), int(net.scratch[neuron]))
        _fire(net, sheet)
    missed = False
    if net.sheets[sheet]["role"] == Role.OUTPUT:
        onset, saturation = _sigmoid_range(net, sheet)
        tolerance, taught = int(net.sheets[sheet]["tolerance"]), net.i0[_most_wanted(net, sheet)] > 0
        for neuron in _neurons(net, sheet):
            error = rule.output_error(
                int(net.input[neuron]), int(net.i0[neuron]), onset, saturation, tolerance
            )
            net.error[neuron] = error if taught else 0
            missed |= net.error[neuron] != 0
    return missed


@jit
def settle(net: State, sheet: int) -> bool:
    """Bring a sheet up to date with its sources. Returns whether it misses an I0 signal."""
    return _settle(net, sheet)


@inline
def _settle(net: State, sheet: int) -> bool:
    if net.sheets[sheet]["role"] == Role.SENSOR:
        _fire(net, sheet)
        return False
    if net.sheets[sheet]["role"] == Role.OUTPUT:
        _add_up(net, sheet, Kind.I0, net.scratch)
        for neuron in _neurons(net, sheet):
            net.i0[neuron] = rule.summed_input(int(net.scratch[neuron]), 0)
    _add_up(net, sheet, Kind.INPUT, net.total)
    return _respond(net, sheet)


@inline
def _most_wanted(net: State, sheet: int) -> int:
    """The first neuron with the sheet's largest I0."""
    wanted = _neurons(net, sheet).start
    for neuron in _neurons(net, sheet):
        if net.i0[neuron] > net.i0[wanted]:
            wanted = neuron
    return wanted


@inline
def _has_error(net: State, neurons: range) -> bool:
    errors = 0
    for neuron in neurons:
        errors |= net.error[neuron]
    return errors != 0


@inline
def _set_gains(net: State, sheet: int) -> None:
    for neuron in _neurons(net, sheet):
        net.scratch[neuron] = 0
    for place in _active(net, sheet, Kind.INPUT):
        fan = net.fans[net.active[place]]
        _count(
            fan["count"], net.scratch, fan["target"], net.catalyst, fan["place"], net.output[fan["source"]]
        )
    for neuron in _neurons(net, sheet):
        error = int(net.error[neuron])
        net.gain[neuron] = rule.gain(error, rule.activity_bits(int(net.scratch[neuron]))) if error else 0


@inline
def _dither(net: State, sheet: int) -> None:
    onset, saturation = _sigmoid_range(net, sheet)
    limit, dither = int(net.sheets[sheet]["limit"]), int(net.sheets[sheet]["dither"])
    for neuron in _neurons(net, sheet):
        value, output, demanded = int(net.input[neuron]), int(net.output[neuron]), int(net.demanded[neuron])
        probe = rule.probe_size(output, limit, dither)
        above, below = rule.received_error(demanded, probe), rule.received_error(demanded, -probe)
        benefit = rule.benefit(above, below, rule.work(value, onset, saturation))
        desired = rule.desired_output(output, benefit, limit)
        error = rule.hidden_error(value, int(net.desired_inputs[sheet, desired >> f.DESIRE_SHIFT]), benefit)
        net.desired[neuron], net.demanded[neuron] = desired, 0
        net.error[neuron] = error if desired != output else 0


@jit
def backward_wave(net: State) -> None:
    """A sheet that has its errors passes its demands down at once, so a hidden one finds them all ready."""
    for sheet in range(len(net.sheets) - 1, -1, -1):
        if net.sheets[sheet]["role"] == Role.HIDDEN:
            _dither(net, sheet)
        if net.sheets[sheet]["role"] >= Role.HIDDEN and _has_error(net, _neurons(net, sheet)):
            for number in _fans(net, sheet, Kind.INPUT):
                fan, demanded = net.fans[number], 0
                if net.dithers[fan["source"]]:
                    for i in range(np.uint32(0), fan["count"]):
                        weight, error = net.weight[fan["place"] + i], net.error[fan["target"] + i]
                        demanded += rule.demand(int(weight), int(error))
                    net.demanded[fan["source"]] += demanded


@for_each
def _alter_fan(
    i: int,
    net: State,
    target: int,
    place: int,
    output: int,
    drives: tuple[int, int],
    wears: tuple[int, int],
    limits: tuple[int, int],
    surprise: bool,
) -> None:
    old, catalyst, gain = int(net.weight[place + i]), int(net.catalyst[place + i]), int(net.gain[target + i])
    step = rule.weight_step(gain, drives[1] if old < 0 else drives[0], catalyst)
    new = rule.altered_weight(old, step, gain, limits[0], limits[1])
    left = rule.altered_catalyst(catalyst, step, new, wears[1] if old < 0 else wears[0], surprise)
    moves = (gain != 0) & (catalyst != 0)
    net.weight[place + i], net.catalyst[place + i] = new if moves else old, left if moves else catalyst
    net.total[target + i] += np.int32((new - old) * output) if moves else 0


@inline
def _alter(net: State, sheet: int, surprise: bool) -> None:
    """Change the trainable weights from the active sources, and keep the totals up to date."""
    for place in _active(net, sheet, Kind.INPUT):
        fan = net.fans[net.active[place]]
        output, up, down = (
            int(net.output[fan["source"]]),
            net.links[fan["link"], 0],
            net.links[fan["link"], 1],
        )
        drives = rule.drive(output, up["rate"]), rule.drive(output, down["rate"])
        wears, limits = (up["wear"], down["wear"]), (up["lowest"], up["highest"])
        _alter_fan(fan["count"], net, fan["target"], fan["place"], output, drives, wears, limits, surprise)


@inline
def _forward_wave(net: State, surprise: bool) -> bool:
    """Each sheet in turn alters its weights. Returns whether an output still misses its window."""
    missed = False
    for sheet in range(len(net.sheets)):
        if net.unsettled[sheet]:
            _settle(net, sheet)
        if net.sheets[sheet]["role"] >= Role.HIDDEN and _has_error(net, _neurons(net, sheet)):
            _set_gains(net, sheet)
            _alter(net, sheet, surprise)
            missed |= _respond(net, sheet)
    return missed


@inline
def _verdict(net: State) -> tuple[bool, bool]:
    """Whether some sheet has an I0 signal, and whether on each such the most wanted neuron dominates."""
    taught, recognized = False, True
    for sheet in range(len(net.sheets)):
        if net.sheets[sheet]["role"] == Role.OUTPUT and net.i0[_most_wanted(net, sheet)] > 0:
            taught, wanted = True, _most_wanted(net, sheet)
            for neuron in _neurons(net, sheet):
                recognized &= net.output[wanted] > (0 if neuron == wanted else net.output[neuron])
    return taught, recognized


@jit
def present(net: State, example: NDArray[np.int16]) -> bool:
    """Apply a row of EXT and settle the net. Returns whether an output misses its window."""
    missed, place = False, np.uint32(0)
    for sheet in range(len(net.sheets)):
        if net.sheets[sheet]["role"] == Role.SENSOR:
            for neuron in _neurons(net, sheet):
                net.input[neuron] = example[place]
                place += np.uint32(1)
        missed |= _settle(net, sheet)
    return missed


@jit
def learn(net: State, missed: bool, attempts: int, recognize: bool) -> int:
    """After `present`, make passes while the example is not learned. Returns how many."""
    taught, recognized = _verdict(net)
    if attempts and taught:
        net.success[0] = rule.remembered(int(net.success[0]), recognized or not missed, f.RECENT_SPAN)
        net.success[1] = rule.remembered(int(net.success[1]), recognized or not missed, f.USUAL_SPAN)
    passes = 0
    while missed and passes < attempts and not (recognize and _verdict(net)[1]):
        backward_wave(net)
        missed = _forward_wave(net, rule.surprised(int(net.success[0]), int(net.success[1])))
        passes += 1
    return passes


@jit
def _run(
    net: State,
    examples: NDArray[np.int16],
    order: NDArray[np.int64],
    attempts: NDArray[np.int64],
    recognize: bool,
    passes: NDArray[np.int64],
    watched: Indices,
    outputs: NDArray[np.int16],
) -> None:
    for turn in range(len(order)):
        passes[turn] = learn(net, present(net, examples[order[turn]]), attempts[turn], recognize)
        for place in range(len(watched)):
            outputs[turn, place] = net.output[watched[place]]


def _downstream(net: Net) -> NDArray[np.bool_]:
    place = {sheet.name: index for index, sheet in enumerate(net.genome.sheets)}
    learns, downstream = net.sheets["role"] >= Role.HIDDEN, np.zeros(len(place), np.bool_)
    for source, target in sorted((place[link.source], place[link.target]) for link in net.genome.links):
        downstream[target] |= source != target and (learns[source] or downstream[source])
    return downstream


class PassModel(LilartiRunner):
    """The `LilartiRunner` that computes a pass at a time, with no clock."""

    def load(self, net: Net) -> None:
        self._net, (self.state, self._places) = net, laid_out(net)
        self._outputs = net.neurons(Role.OUTPUT).astype(np.uint32)
        self._examples = np.zeros((0, len(net.neurons(Role.SENSOR))), np.int16)

    def store(self, examples: Ints) -> None:
        self._examples = self._net.checked_examples(examples)

    def teach(self, order: Ints, attempts: int, criterion: Criterion) -> Ints:
        return self._run(order, attempts, criterion, self._outputs[:0])[0]

    def present(self, order: Ints) -> Ints:
        return self._run(order, 0, Criterion.WINDOW, self._outputs)[1]

    def answer_then_teach(self, asked: Ints, taught: Ints, attempts: int, criterion: Criterion) -> Ints:
        """Present each of `asked`, and then teach its fellow in `taught`. Returns the outputs for `asked`."""
        order, each = np.column_stack([asked, taught]).ravel(), np.tile([0, attempts], len(asked))
        return self._run(order, each, criterion, self._outputs)[1][::2]

    def read(self) -> Net:
        state, places = self.state, self._places
        return self._net.learned(
            state.weight[places], state.catalyst[places], Success(*state.success.tolist())
        )

    def _run(
        self, order: Ints, attempts: int | Ints, criterion: Criterion, watched: Indices
    ) -> tuple[Ints, Ints]:
        turns = np.array(order, np.int64)
        if turns.size and not 0 <= turns.min() <= turns.max() < len(self._examples):
            raise IndexError(f"only {len(self._examples):,} examples are stored")
        passes, outputs = np.zeros(len(turns), np.int64), np.zeros((len(turns), len(watched)), np.int16)
        task = (
            self._examples,
            turns,
            np.full(len(turns), attempts, np.int64),
            criterion == Criterion.RECOGNIZE,
        )
        _run(self.state, *task, passes, watched, outputs)
        return passes, outputs
