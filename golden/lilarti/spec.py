"""The pass, in the order in which the report tells it. This is the model of record.

It is plain Python and slow. `fast` gives the same bits quickly, and so does the processor.
"""

from dataclasses import dataclass, field

from aplysia.golden.lilarti import formats as f
from aplysia.golden.lilarti import rule
from aplysia.golden.lilarti.formats import Criterion, Role
from aplysia.golden.lilarti.genome import Response
from aplysia.golden.lilarti.genome.wiring import Kind
from aplysia.golden.lilarti.net import Learning, Net, Success


@dataclass(eq=False)
class Neuron:
    """The report calls its terminals POIN (on a sensor, EXT), I0, N, DN and PSIE."""

    input: int = 0
    i0: int = 0
    output: int = 0
    desired: int = 0
    error: int = 0
    incoming: dict[Kind, list["Connection"]] = field(default_factory=lambda: {kind: [] for kind in Kind})
    outgoing: list["Connection"] = field(default_factory=list)
    """The connections by which it drives other sheets."""

    def total(self, kind: Kind) -> int:
        return sum(c.weight * c.source.output for c in self.incoming[kind])


@dataclass(eq=False)
class Connection:
    source: Neuron
    target: Neuron
    weight: int
    catalyst: int
    learning: tuple[Learning, Learning]
    """For a weight that is not, and one that is, below 0."""


@dataclass(eq=False)
class Sheet:
    role: Role
    response: Response
    sigmoid: list[int]
    desired_inputs: list[int]
    neurons: list[Neuron]

    @property
    def taught(self) -> bool:
        """Whether an I0 signal is present."""
        return any(neuron.i0 > 0 for neuron in self.neurons)

    def fire(self) -> None:
        for neuron in self.neurons:
            index = rule.sigmoid_index(neuron.input, self.response.onset, self.response.saturation)
            neuron.output = self.sigmoid[index]

    def settle(self) -> None:
        """Fire from the sheets below; then once more, all together, with the sheet's own links added."""
        if self.role != Role.SENSOR:
            for neuron in self.neurons:
                neuron.i0 = rule.summed_input(neuron.total(Kind.I0), 0)
                neuron.input = rule.summed_input(neuron.total(Kind.INPUT), 0)
            self.fire()
            for neuron in self.neurons:
                neuron.input = rule.summed_input(neuron.total(Kind.INPUT), neuron.total(Kind.LATERAL))
        self.fire()
        if self.role == Role.OUTPUT:
            self.compare()

    def compare(self) -> None:
        """Where an I0 signal is present, a neuron that misses it by more than the window has an error."""
        r, taught = self.response, self.taught
        for neuron in self.neurons:
            error = rule.output_error(neuron.input, neuron.i0, r.onset, r.saturation, r.tolerance)
            neuron.error = error if taught else 0

    def dither(self) -> None:
        """Each neuron tries a higher and a lower output on its targets, and chooses the one it desires."""
        r = self.response
        for neuron in self.neurons:
            probe = rule.probe_size(neuron.output, r.limit, r.dither)
            demanded = sum(rule.demand(c.weight, c.target.error) for c in neuron.outgoing)
            above, below = rule.received_error(demanded, probe), rule.received_error(demanded, -probe)
            benefit = rule.benefit(above, below, rule.work(neuron.input, r.onset, r.saturation))
            neuron.desired = rule.desired_output(neuron.output, benefit, r.limit)
            desired_input = self.desired_inputs[neuron.desired >> f.DESIRE_SHIFT]
            error = rule.hidden_error(neuron.input, desired_input, benefit)
            neuron.error = error if neuron.desired != neuron.output else 0

    def alter(self, surprise: bool) -> None:
        """Each neuron that has an error alters the connections from its active sources."""
        for neuron in self.neurons:
            trainable = [c for c in neuron.incoming[Kind.INPUT] if c.catalyst]
            gain = rule.gain(neuron.error, rule.activity_bits(sum(c.source.output for c in trainable)))
            for c in trainable:
                if gain and c.source.output:
                    rate, wear, lowest, highest = c.learning[c.weight < 0]
                    step = rule.weight_step(gain, rule.drive(c.source.output, rate), c.catalyst)
                    c.weight = rule.altered_weight(c.weight, step, gain, lowest, highest)
                    c.catalyst = rule.altered_catalyst(c.catalyst, step, c.weight, wear, surprise)

    @property
    def recognized(self) -> bool:
        """Whether the neuron with the largest I0 fires, and more than any other."""
        wanted = max(self.neurons, key=lambda neuron: neuron.i0)
        return wanted.output > max((n.output for n in self.neurons if n is not wanted), default=0)


class Spec:
    """A net at work. Its `neurons` and `connections` are in the order of the net's."""

    def __init__(self, net: Net) -> None:
        self.neurons = [Neuron() for _ in range(net.genome.neurons)]
        self.sheets = [
            Sheet(
                Role(row["role"]),
                net.response(sheet.name),
                sigmoid.tolist(),
                inverse.tolist(),
                self.neurons[row["first"] : row["stop"]],
            )
            for sheet, row, sigmoid, inverse in zip(
                net.genome.sheets, net.sheets, net.sigmoids, net.desired_inputs, strict=True
            )
        ]
        self.connections: list[Connection] = []
        self.success = net.success
        roles, links = net.sheets["role"][net.sheet_of], net.links.tolist()
        for target, kind, source, weight, catalyst, link in zip(
            *(column.tolist() for column in vars(net.wiring).values()), strict=True
        ):
            learning = Learning(*links[link][0]), Learning(*links[link][1])
            c = Connection(self.neurons[source], self.neurons[target], weight, catalyst, learning)
            self.connections.append(c)
            c.target.incoming[Kind(kind)].append(c)
            if kind == Kind.INPUT and roles[target] != Role.FIXED:
                c.source.outgoing.append(c)

    def teach(self, example: list[int], attempts: int, criterion: Criterion) -> int:
        """There is no learning switch: while an output misses its I0, a pass follows. Returns the passes."""
        sensors = [neuron for sheet in self._with(Role.SENSOR) for neuron in sheet.neurons]
        for sensor, value in zip(sensors, example, strict=True):
            sensor.input = value
        for sheet in self.sheets:
            sheet.settle()
        if attempts and any(sheet.taught for sheet in self.sheets):
            right, (recent, usual) = self._learned(Criterion.RECOGNIZE), self.success
            self.success = Success(
                rule.remembered(recent, right, f.RECENT_SPAN), rule.remembered(usual, right, f.USUAL_SPAN)
            )
        passes = 0
        while passes < attempts and not self._learned(criterion):
            self.backward_wave()
            self.forward_wave()
            passes += 1
        return passes

    def backward_wave(self) -> None:
        """The hidden sheets dither, from the top down, so that each finds its targets' errors ready."""
        for sheet in reversed(self._with(Role.HIDDEN)):
            sheet.dither()

    def forward_wave(self) -> None:
        """From the bottom up, each sheet answers to the changes below it, and then makes its own."""
        for sheet in self.sheets:
            sheet.settle()
            sheet.alter(rule.surprised(*self.success))
            sheet.settle()

    def _learned(self, criterion: Criterion) -> bool:
        taught = [sheet for sheet in self._with(Role.OUTPUT) if sheet.taught]
        if criterion == Criterion.RECOGNIZE and all(sheet.recognized for sheet in taught):
            return True
        return not any(neuron.error for sheet in taught for neuron in sheet.neurons)

    def _with(self, role: Role) -> list[Sheet]:
        return [sheet for sheet in self.sheets if sheet.role == role]
