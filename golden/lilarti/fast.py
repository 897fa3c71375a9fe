"""The model by pass, in loops that Numba compiles. Tests hold it to `spec`, which is the one to read."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.jit import inline, jit
from aplysia.golden.lilarti import rule
from aplysia.golden.lilarti.formats import Criterion, Role
from aplysia.golden.lilarti.genome.wiring import Kind
from aplysia.golden.lilarti.net import Ints, LilartiRunner, Net

Indices = NDArray[np.uint32]  # unsigned, so that compiled code need not look for negative ones
_SHORTEST_RUN = 16
"""Fewer sources in a row than this do not repay setting up vectors."""


class State(NamedTuple):
    """A net at work. The first four are `Net`'s tables, and the next five its `Wiring`."""

    sheets: NDArray[Any]
    links: NDArray[Any]
    sigmoids: NDArray[np.int16]
    inverses: NDArray[np.int16]
    source: Indices
    target: Indices
    link: Indices
    weight: NDArray[np.int32]
    catalyst: NDArray[np.int32]
    incoming: Indices
    """The connections of one `Kind` to a neuron run from `incoming[neuron, kind]` to the next entry."""
    run: Indices
    """From this one of a neuron's `INPUT` connections to the last, the sources are neurons in a row."""
    outgoing: Indices
    """A neuron drives other sheets, fixed ones aside, by `by_source[outgoing[neuron]]` onwards."""
    by_source: Indices
    total: NDArray[np.int64]
    """The sum of weight x output over a neuron's sources on other sheets."""
    input: NDArray[np.int32]
    """POIN, or EXT on a sensor sheet."""
    i0: NDArray[np.int32]
    output: NDArray[np.int32]
    """N."""
    desired: NDArray[np.int32]
    """DN, on a hidden sheet."""
    error: NDArray[np.int32]
    """PSIE."""

    @classmethod
    def of(cls, net: Net) -> "State":
        wiring, neurons = net.wiring, np.arange(net.genome.neurons + 1)
        kinds = len(Kind)
        slots = kinds * neurons[:-1, None] + np.arange(kinds + 1)
        incoming = np.searchsorted(kinds * wiring.target + wiring.kind, slots)
        has_error = net.sheets["role"][net.sheet_of[wiring.target]] != Role.FIXED
        driving = np.flatnonzero((wiring.kind == Kind.INPUT) & has_error)
        by_source = driving[np.argsort(wiring.source[driving], kind="stable")]
        outgoing = np.searchsorted(wiring.source[by_source], neurons)
        return cls(
            net.sheets,
            net.links,
            net.sigmoids,
            net.inverses,
            wiring.source.astype(np.uint32),
            wiring.target.astype(np.uint32),
            wiring.link.astype(np.uint32),
            wiring.weight.copy(),
            wiring.catalyst.copy(),
            incoming.astype(np.uint32),
            _last_runs(wiring.source, incoming[:, Kind.INPUT], incoming[:, Kind.INPUT + 1]),
            outgoing.astype(np.uint32),
            by_source.astype(np.uint32),
            np.zeros(net.genome.neurons, np.int64),
            *np.zeros((5, net.genome.neurons), np.int32),
        )


def _last_runs(source: Ints, first: Ints, stop: Ints) -> Indices:
    """Where the last run of consecutive sources starts in each span, or `stop` if that run is short."""
    starts = np.append(0, np.flatnonzero(np.diff(source) != 1) + 1)
    run = np.maximum(first, starts[np.searchsorted(starts, np.maximum(stop, 1)) - 1])
    return np.where(stop - run >= _SHORTEST_RUN, run, stop).astype(np.uint32)


@inline
def _neurons(net: State, sheet: int) -> range:
    return range(np.uint32(net.sheets[sheet]["first"]), np.uint32(net.sheets[sheet]["stop"]))


@inline
def _connections(net: State, neuron: int, kind: Kind) -> range:
    return range(net.incoming[neuron, kind.value], net.incoming[neuron, kind.value + 1])


@inline
def _weighted_sum(net: State, connections: range) -> int:
    total = 0
    for c in connections:
        total += int(net.weight[c]) * int(net.output[net.source[c]])
    return total


@inline
def _input_sum(net: State, neuron: int) -> int:
    """The weighted sum of a neuron's inputs. Sources in a row need no looking up, so they go as vectors."""
    inputs, run = _connections(net, neuron, Kind.INPUT), net.run[neuron]
    total = _weighted_sum(net, range(inputs.start, run))
    if run < inputs.stop:
        weights, outputs = net.weight[run : inputs.stop], net.output[net.source[run] :]
        for place in range(len(weights)):
            total += int(weights[place]) * int(outputs[place])
    return total


@inline
def _sigmoid_range(net: State, sheet: int) -> tuple[int, int]:
    return int(net.sheets[sheet]["onset"]), int(net.sheets[sheet]["saturation"])


@inline
def _fire(net: State, sheet: int) -> None:
    onset, saturation = _sigmoid_range(net, sheet)
    for neuron in _neurons(net, sheet):
        index = rule.sigmoid_index(int(net.input[neuron]), onset, saturation)
        net.output[neuron] = net.sigmoids[sheet, np.uint32(index)]


@jit
def _respond(net: State, sheet: int) -> None:
    """Fire from the totals; then once more, all neurons together, with the sheet's own links added."""
    for neuron in _neurons(net, sheet):
        net.input[neuron] = rule.summed_input(int(net.total[neuron]), 0)
    _fire(net, sheet)
    if net.sheets[sheet]["lateral"]:
        for neuron in _neurons(net, sheet):
            lateral = _weighted_sum(net, _connections(net, neuron, Kind.LATERAL))
            net.input[neuron] = rule.summed_input(lateral, int(net.input[neuron]))
        _fire(net, sheet)


@jit
def settle(net: State, sheet: int) -> None:
    """Bring a sheet's inputs and outputs up to date with its sources."""
    if net.sheets[sheet]["role"] == Role.SENSOR:
        _fire(net, sheet)
        return
    for neuron in _neurons(net, sheet):
        net.total[neuron] = _input_sum(net, neuron)
        net.i0[neuron] = rule.summed_input(_weighted_sum(net, _connections(net, neuron, Kind.I0)), 0)
    _respond(net, sheet)


@inline
def _most_wanted(net: State, sheet: int) -> int:
    """The first neuron with the sheet's largest I0."""
    wanted = _neurons(net, sheet).start
    for neuron in _neurons(net, sheet):
        if net.i0[neuron] > net.i0[wanted]:
            wanted = neuron
    return wanted


@jit
def compare(net: State, sheet: int) -> bool:
    """Set an output sheet's errors, and say if there is any. There is none without an I0 signal."""
    onset, saturation = _sigmoid_range(net, sheet)
    tolerance = int(net.sheets[sheet]["tolerance"])
    taught, missed = net.i0[_most_wanted(net, sheet)] > 0, False
    for neuron in _neurons(net, sheet):
        error = rule.output_error(int(net.input[neuron]), int(net.i0[neuron]), onset, saturation, tolerance)
        net.error[neuron] = error if taught else 0
        missed |= net.error[neuron] != 0
    return missed


@jit
def _dither(net: State, sheet: int) -> None:
    """Each neuron tries a higher and a lower output on its targets, and chooses the output it desires."""
    onset, saturation = _sigmoid_range(net, sheet)
    limit, dither = int(net.sheets[sheet]["limit"]), int(net.sheets[sheet]["dither"])
    for neuron in _neurons(net, sheet):
        value, output = int(net.input[neuron]), int(net.output[neuron])
        probe = rule.probe_size(output, limit, dither)
        above = below = 0
        for place in range(net.outgoing[neuron], net.outgoing[neuron + 1]):
            c = net.by_source[place]
            nudge, error = rule.nudge(int(net.weight[c]), probe), int(net.error[net.target[c]])
            above += rule.received_error(nudge, error)
            below += rule.received_error(-nudge, error)
        benefit = rule.benefit(above, below, rule.work(value, onset, saturation))
        desired = rule.desired_output(output, benefit, limit)
        error = rule.hidden_error(value, int(net.inverses[sheet, desired]), benefit)
        net.desired[neuron] = desired
        net.error[neuron] = error if desired != output else 0


@jit
def backward_wave(net: State) -> None:
    """The hidden sheets dither, from the top down, so that each finds its targets' errors ready."""
    for sheet in range(len(net.sheets) - 1, -1, -1):
        if net.sheets[sheet]["role"] == Role.HIDDEN:
            _dither(net, sheet)


@inline
def _alter(net: State, neuron: int) -> None:
    """Change the trainable weights from a neuron's active sources, and keep its total up to date."""
    activity = 0
    for c in _connections(net, neuron, Kind.INPUT):
        activity += int(net.output[net.source[c]]) if net.catalyst[c] else 0
    gain = rule.gain(int(net.error[neuron]), activity)
    for c in _connections(net, neuron, Kind.INPUT):
        source, old, catalyst = int(net.output[net.source[c]]), int(net.weight[c]), int(net.catalyst[c])
        if gain and source and catalyst:
            link = net.links[net.link[c], 1 if old < 0 else 0]
            rate, lowest, highest = int(link["rate"]), int(link["lowest"]), int(link["highest"])
            new = rule.altered_weight(old, gain, source, rate, catalyst, lowest, highest)
            net.weight[c] = new
            net.catalyst[c] = rule.worn_catalyst(catalyst, new - old, int(link["wear"]))
            net.total[neuron] += (new - old) * source


@jit
def _forward_wave(net: State, unsettled: NDArray[np.bool_]) -> bool:
    """Each sheet in turn alters its weights. Returns whether an output still misses its window."""
    missed = False
    for sheet in range(len(net.sheets)):
        role = net.sheets[sheet]["role"]
        if unsettled[sheet]:
            settle(net, sheet)
        if role == Role.OUTPUT:
            compare(net, sheet)
        if role == Role.OUTPUT or role == Role.HIDDEN:
            for neuron in _neurons(net, sheet):
                if net.error[neuron]:
                    _alter(net, neuron)
            _respond(net, sheet)
        if role == Role.OUTPUT:
            missed |= compare(net, sheet)
    return missed


@jit
def _present(net: State, sensors: Indices, example: NDArray[np.int16]) -> bool:
    """Apply EXT and settle the net. Returns whether an output misses its window."""
    for place in range(len(sensors)):
        net.input[sensors[place]] = example[place]
    missed = False
    for sheet in range(len(net.sheets)):
        settle(net, sheet)
        if net.sheets[sheet]["role"] == Role.OUTPUT:
            missed |= compare(net, sheet)
    return missed


@inline
def _recognized(net: State) -> bool:
    """Whether, on each sheet with an I0 signal, the most wanted neuron fires, and more than any other."""
    for sheet in range(len(net.sheets)):
        wanted = _most_wanted(net, sheet)
        if net.i0[wanted] > 0:
            for neuron in _neurons(net, sheet):
                if net.output[wanted] <= (0 if neuron == wanted else net.output[neuron]):
                    return False
    return True


@jit
def _run(
    net: State,
    unsettled: NDArray[np.bool_],
    sensors: Indices,
    examples: NDArray[np.int16],
    order: NDArray[np.int64],
    attempts: int,
    recognize: bool,
    passes: NDArray[np.int64],
    watched: Indices,
    outputs: NDArray[np.int16],
) -> None:
    """There is no learning switch: while an output misses its I0, a pass follows."""
    for turn in range(len(order)):
        missed = _present(net, sensors, examples[order[turn]])
        while missed and passes[turn] < attempts and not (recognize and _recognized(net)):
            backward_wave(net)
            missed = _forward_wave(net, unsettled)
            passes[turn] += 1
        for place in range(len(watched)):
            outputs[turn, place] = net.output[watched[place]]


def _downstream(net: Net) -> NDArray[np.bool_]:
    """The sheets whose sources can change in a pass. Settling any other again would change nothing."""
    place = {sheet.name: index for index, sheet in enumerate(net.genome.sheets)}
    learns, downstream = net.sheets["role"] >= Role.HIDDEN, np.zeros(len(place), np.bool_)
    for source, target in sorted((place[link.source], place[link.target]) for link in net.genome.links):
        downstream[target] |= source != target and (learns[source] or downstream[source])
    return downstream


class PassModel(LilartiRunner):
    """The `LilartiRunner` that computes a pass at a time, with no clock."""

    def load(self, net: Net) -> None:
        self._net, self.state = net, State.of(net)
        self._unsettled = _downstream(net)
        self._sensors = net.neurons(Role.SENSOR).astype(np.uint32)
        self._outputs = net.neurons(Role.OUTPUT).astype(np.uint32)
        self._examples = np.zeros((0, len(self._sensors)), np.int16)

    def store(self, examples: Ints) -> None:
        self._examples = self._net.checked_examples(examples)

    def teach(self, order: Ints, attempts: int, criterion: Criterion) -> Ints:
        return self._run(order, attempts, criterion, self._outputs[:0])[0]

    def present(self, order: Ints) -> Ints:
        return self._run(order, 0, Criterion.WINDOW, self._outputs)[1]

    def read(self) -> Net:
        return self._net.learned(self.state.weight, self.state.catalyst)

    def _run(self, order: Ints, attempts: int, criterion: Criterion, watched: Indices) -> tuple[Ints, Ints]:
        turns = np.array(order, np.int64)
        if turns.size and not 0 <= turns.min() <= turns.max() < len(self._examples):
            raise IndexError(f"only {len(self._examples):,} examples are stored")
        passes, outputs = np.zeros(len(turns), np.int64), np.zeros((len(turns), len(watched)), np.int16)
        task = self._examples, turns, int(attempts), criterion == Criterion.RECOGNIZE
        _run(self.state, self._unsettled, self._sensors, *task, passes, watched, outputs)
        return passes, outputs
