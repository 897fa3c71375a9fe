"""A network that learns rows as they come, each just once, with no knowledge of those to follow."""

import math
import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.errors import InputError, whole_number
from aplysia.golden.lilarti.coding import Coding, Reals
from aplysia.golden.lilarti.formats import Criterion
from aplysia.golden.lilarti.genome import Sheet, Sigmoid
from aplysia.golden.lilarti.genome.sizing import Tuning, sized_genome
from aplysia.golden.lilarti.net import Ints, LilartiRunner, Net
from aplysia.golden.lilarti.online import COLUMN, STEPS, OnlineModel, words_of
from aplysia.lab.data.encoding import with_fills
from aplysia.lab.data.recipe import MAX_CLASSES, Recipe
from aplysia.lab.lilarti.datasets import UNKNOWN, Form
from aplysia.lab.lilarti.network import Network
from aplysia.lab.lilarti.scaling import ramps
from aplysia.lab.lilarti.tables import grow_for_table
from aplysia.sim.twin import salvaged

TUNING = Tuning(
    hidden=Sigmoid(onset=0, saturation=0.14, window=0.003),
    output=Sigmoid(onset=0, saturation=0.45, window=0.25),
    hidden_start=0.15,
    hidden_rate=0.08,
    hidden_cost=32000,
    output_rate=0.12,
    output_cost=32000,
    output_weight=1,
)
"""Weights that learn fast at first and soon stiffen, until a change in the data surprises the net."""
HIDDEN = 64
SLOPE = 245
"""A sensor's output one standard deviation from the mean."""
SPREADS = 0.45, 0.03


def stream_network(form: Form, hidden: int | None = None, seed: int = 0) -> Network:
    """An untrained network with two sensors an input, whose coding follows the rows that it learns."""
    inputs, classes = form.recipe.size, [len(names) for names in form.classes]
    if sum(classes) > MAX_CLASSES:
        raise InputError(f"{sum(classes):,} classes are more than the limit of {MAX_CLASSES:,}")
    seed, columns = whole_number("seed", seed, 0, 2**63 - 1), np.zeros(inputs, COLUMN)
    columns["step"] = np.inf
    genome = sized_genome((inputs, 2), classes, HIDDEN if hidden is None else hidden, TUNING)
    typical = np.rint(STEPS * np.random.default_rng([seed, 7]).normal(size=(64, inputs))).astype(int)
    net = grow_for_table(genome, _standard(inputs), typical, seed, SPREADS)
    return Network(net, form, _frozen(columns), columns=columns)


def _standard(inputs: int) -> Coding:
    sensor = np.arange(2 * inputs)
    slope = SLOPE / STEPS * np.where(sensor % 2, -1, 1)
    return Coding(16, np.ones(inputs), np.zeros(inputs), ramps(sensor // 2, sensor, 0, slope, Sheet.limit))


def _frozen(columns: NDArray[Any]) -> Coding:
    """The coding as it stands, in which an input that has not yet varied is ignored."""
    coding, varies = _standard(len(columns)), np.isfinite(columns["step"])
    coding.ramps["factor"] *= varies[coding.ramps["input"]]
    return replace(coding, step=np.where(varies, columns["step"], 1), offset=columns["offset"].copy())


def recipe_to_learn(network: Network) -> Recipe:
    """How to read rows for `Stream.meet`. A coding that follows the rows fills each gap as it comes to it."""
    recipe = network.form.recipe
    return recipe if network.columns is None else with_fills(recipe, [math.nan] * recipe.size)


def enlarged(network: Network, form: Form, seed: int) -> Network:
    """A stream's network with further inputs or classes after its own, which has forgotten nothing."""
    if network.columns is None:
        raise InputError(f"the network has no output for the label {form.classes[0][-1]!r}")
    old, larger = network.net, stream_network(form, network.net.genome.sheet("hidden").size, seed)
    new, sheets = larger.net, old.genome.sheets
    moved = np.concatenate([new.genome.span(sheet.name)[: sheet.size] for sheet in sheets])

    def pairs(net: Net, numbers: Ints) -> Ints:
        return np.asarray(numbers[net.wiring.target] * new.genome.neurons + numbers[net.wiring.source])

    _, theirs, ours = np.intersect1d(
        pairs(old, moved), pairs(new, np.arange(new.genome.neurons)), return_indices=True
    )
    weight, catalyst = new.wiring.weight.copy(), new.wiring.catalyst.copy()
    weight[ours], catalyst[ours] = old.wiring.weight[theirs], old.wiring.catalyst[theirs]
    assert larger.columns is not None
    columns = np.concatenate([network.columns, larger.columns[len(network.columns) :]])
    net = new.learned(weight, catalyst, old.success)
    return Network(net, form, _frozen(columns), network.record, columns=columns)


class Stream:
    """Keeps a network on the model between rows. It has one output sheet, and any coding."""

    def __init__(self, network: Network) -> None:
        if len(network.form.classes) != 1:
            raise InputError(f"a stream has one label a row, and these have {len(network.form.classes)}")
        self._network, self._loaded = network, network.net
        self._model: OnlineModel | None = None
        self._tasks: dict[tuple[int, Criterion], tuple[Reals, Ints, Callable[[], None], Ints, Ints]] = {}
        self._turn = threading.Lock()
        self.ahead = False
        """Whether the model may have learned more than the network holds."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Stream, (self.network,)

    @property
    def network(self) -> Network:
        """With all that has been learned. A net that is assigned to it takes the place of the model's."""
        if self.ahead and self._model and self._network.net is self._loaded:
            self._keep(self._model.read(), self._model.columns)
            self._loaded = self._network.net
        self.ahead = False
        return self._network

    @property
    def model(self) -> OnlineModel:
        if self._model is None or self._network.net is not self._loaded:
            network, ports = self._network, self._network.ports
            coding, columns = self._format()
            rest = ports.examples(np.zeros((1, coding.sensors), int))[0]
            keys = np.column_stack([ports.keys[0], ports.held[ports.keys[0]]])
            follow = network.columns is not None
            self._model = OnlineModel(network.net, coding, columns, follow, ports.inputs, rest, keys)
            self._loaded, self._tasks = network.net, {}
        return self._model

    def meet(
        self,
        values: Reals,
        labels: Ints,
        runner: LilartiRunner | None = None,
        attempts: int = 1,
        criterion: Criterion = Criterion.WINDOW,
    ) -> tuple[Ints, Ints]:
        """Answer each row and then learn it, on a `runner` or else the model. Returns outputs and passes.

        The runner must hold the network's net. A row whose label is `UNKNOWN` teaches nothing, and
        threads may bring such rows at the same time.
        """
        if runner is not None:
            return self._on_runner(values, labels, runner, attempts, criterion)
        with self._turn:
            model, key = self.model, (attempts, criterion)
            task = self._tasks.get(key)
            if task is None or task[0].shape != values.shape:
                buffers = np.zeros(values.shape), np.zeros(len(values), np.int64)
                recognize = criterion == Criterion.RECOGNIZE
                task = self._tasks[key] = *buffers, *model.task(*buffers, True, attempts, recognize)
            task[0][:], task[1][:] = values, labels
            task[2]()
            self.ahead |= len(labels) > 1 or bool(labels[0] != UNKNOWN)
            return task[3].copy(), task[4].copy()

    def _on_runner(
        self, values: Reals, labels: Ints, runner: LilartiRunner, attempts: int, criterion: Criterion
    ) -> tuple[Ints, Ints]:
        """If the runner is lost, the network is as it was before. Only its model's net is read."""
        network, values = self.network, np.array(values, np.float64, order="C")
        (coding, columns), words = self._format(), np.zeros(values.shape, np.int16)
        words_of(columns, values, (coding.lowest, coding.highest), network.columns is not None, words)
        sensed, ports = coding.outputs(words), network.ports
        runner.store(np.concatenate([ports.examples(sensed), ports.examples(sensed, labels[:, None])]))
        met = [
            (runner.present(row), runner.teach(len(values) + row, attempts, criterion))
            for row in np.arange(len(values))[:, None]
        ]
        self._keep(salvaged(runner).read(), columns)
        return np.concatenate([outputs for outputs, _ in met]), np.concatenate([passes for _, passes in met])

    def _format(self) -> tuple[Coding, NDArray[Any]]:
        coding = self._network.coding
        if self._network.columns is not None:
            return _standard(coding.inputs), self._network.columns.copy()
        columns = np.zeros(coding.inputs, COLUMN)
        columns["step"], columns["offset"] = coding.step, coding.offset
        return coding, columns

    def _keep(self, net: Net, columns: NDArray[Any]) -> None:
        self._network.net = net
        if self._network.record and self._network.record.plan.mode != "stream":
            self._network.record = None  # that course can no longer be resumed
        if self._network.columns is not None:
            self._network.columns, self._network.coding = columns.copy(), _frozen(columns)
            form, means = self._network.form, np.where(columns["amounts"], columns["offset"], 0)
            self._network.form = replace(form, recipe=with_fills(form.recipe, means.tolist()))
