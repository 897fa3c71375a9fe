"""A net as every engine takes it: its connections, and its genome's constants in whole numbers."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.errors import InputError
from aplysia.golden.lilarti import formats as f
from aplysia.golden.lilarti import sigmoid
from aplysia.golden.lilarti.formats import Criterion, Role
from aplysia.golden.lilarti.genome import MAX_OUTPUT, WEIGHT_ONE, Genome, Link, Response
from aplysia.golden.lilarti.genome.wiring import Kind, Wiring
from aplysia.golden.runner import Runner

Ints = NDArray[np.integer[Any]]

SHEET = np.dtype(
    [
        (name, np.int64)
        for name in (
            "first",
            "stop",
            "role",
            "lateral",
            "limit",
            "onset",
            "saturation",
            "tolerance",
            "dither",
        )
    ]
)
"""Its neurons are `first` to `stop`; `lateral` is 1 if it has links within itself; the rest is `Response`."""


class Learning(NamedTuple):
    """How a link's connections learn: the constants that the forward wave of `rule` takes."""

    rate: int
    wear: int
    lowest: int
    highest: int


LINK = np.dtype([(name, np.int64) for name in Learning._fields])

MARGIN = 2
"""A neuron that wants to be silent or saturated aims this many sigmoid widths past the sigmoid's end."""


class Success(NamedTuple):
    """Two fading counts of a net's right answers. When the first lags far behind, catalysts recover."""

    recent: int = 0
    usual: int = 0


@dataclass(frozen=True, eq=False)
class Net:
    """A genome and the connections grown from it. It remembers its weights, catalysts and success."""

    genome: Genome
    wiring: Wiring
    coded: bool = False
    """Whether a `Coding` stands in for its sensors' sigmoids, so that a sensor's output is its EXT."""
    success: Success = field(default_factory=Success)

    def __post_init__(self) -> None:
        catalyst = self.wiring.catalyst
        held = np.maximum(catalyst & -f.CATALYST_GRAIN, f.LEAST_CATALYST * np.sign(catalyst))
        object.__setattr__(self, "wiring", replace(self.wiring, catalyst=held))
        driven = {link.target for link in self.genome.links if link.source != link.target}
        for link in self.genome.links:
            source, target = self.genome.sheet(link.source), self.genome.sheet(link.target)
            name = f"the link from {link.source!r} to {link.target!r}"
            if source.at > target.at:
                raise InputError(
                    f"{name} runs backwards; a sheet must be `at` a later place than its sources"
                )
            if source is target and link.target not in driven:
                raise InputError(f"{name} lies within a sensor sheet, which takes no connections")
            if source is target and any(bundle.terminal == "i0" for bundle in link.bundles):
                raise InputError(f"{name} ends on I0, which must come from another sheet")
            if round(link.rate * link.asymmetry * (1 << f.RATE_SHIFT)) > f.MAX_RATE:
                raise InputError(f"{name} has rate x asymmetry above {f.MAX_RATE / (1 << f.RATE_SHIFT):.3f}")

    def learned(self, weight: Ints, catalyst: Ints, success: Success | None = None) -> "Net":
        """The same net with other weights and catalysts, in the order of `wiring`."""
        wiring = replace(self.wiring, weight=weight.astype(np.int32), catalyst=catalyst.astype(np.int32))
        return replace(self, wiring=wiring, success=success or self.success)

    def response(self, name: str) -> Response:
        """A sheet's response in this net."""
        response = self.genome.response(name)
        if self.coded and all(link.target != name for link in self.genome.links):
            return replace(response, onset=0, saturation=response.limit, straight=True)
        return response

    @cached_property
    def sheets(self) -> NDArray[Any]:
        """One `SHEET` for each sheet, in settling order."""
        rows, first = [], 0
        for sheet in self.genome.sheets:
            stop = first + sheet.size
            ending = slice(*np.searchsorted(self.wiring.target, (first, stop)))
            kind = self.wiring.kind[ending]
            if not kind.size:
                role = Role.SENSOR
            elif np.any(kind == Kind.I0):
                role = Role.OUTPUT
            else:
                role = Role.HIDDEN if self.wiring.catalyst[ending].any() else Role.FIXED
            r = self.response(sheet.name)
            lateral = np.any(kind == Kind.LATERAL)
            rows.append((first, stop, role, lateral, r.limit, r.onset, r.saturation, r.tolerance, r.dither))
            first = stop
        return np.array(rows, SHEET)

    @cached_property
    def links(self) -> NDArray[Any]:
        """`links[link, negative]` is the `LINK` for a weight that is, or is not, below 0."""
        return np.array([_learning(link) for link in self.genome.links], LINK).reshape(-1, 2)

    @cached_property
    def sigmoids(self) -> NDArray[np.int16]:
        """`sigmoids[sheet, input - onset]` is the output, for inputs from onset to saturation."""
        tables = np.zeros((len(self.sheets), MAX_OUTPUT + 1), np.int16)
        for row, sheet in zip(tables, self.genome.sheets, strict=True):
            table = sigmoid.table(self.response(sheet.name))
            row[: len(table)] = table
        return tables

    @cached_property
    def inverses(self) -> NDArray[np.int16]:
        """`inverses[sheet, output]` is the input to aim at for that output. Both ends have the `MARGIN`."""
        tables = np.zeros((len(self.sheets), MAX_OUTPUT + 1), np.int16)
        for row, sheet in zip(tables, self.genome.sheets, strict=True):
            response = self.response(sheet.name)
            margin = MARGIN * (response.saturation - response.onset)
            row[: response.limit + 1] = sigmoid.inverse(response)
            row[0], row[response.limit] = response.onset - margin, response.saturation + margin
        return tables

    @cached_property
    def desired_inputs(self) -> NDArray[np.int16]:
        """The entries of `inverses` that the backward wave uses: one for each four outputs, and both ends."""
        tables, limit = self.inverses[:, :: 1 << f.DESIRE_SHIFT].copy(), self.sheets["limit"]
        sheet = np.arange(len(limit))
        tables[sheet, limit >> f.DESIRE_SHIFT] = self.inverses[sheet, limit]
        return tables

    @cached_property
    def sheet_of(self) -> Ints:
        """Each neuron's sheet."""
        return np.repeat(np.arange(len(self.sheets)), self.sheets["stop"] - self.sheets["first"])

    def neurons(self, role: Role) -> Ints:
        """The neurons of all sheets with that role, in order."""
        return np.flatnonzero(self.sheets["role"][self.sheet_of] == role)

    def names(self, role: Role) -> list[str]:
        """The sheets with that role, in order."""
        roles = zip(self.genome.sheets, self.sheets["role"], strict=True)
        return [sheet.name for sheet, its_role in roles if its_role == role]

    def checked_examples(self, examples: Ints) -> NDArray[np.int16]:
        """A copy of `examples`, if each row has a whole EXT that a neuron can hold for each sensor neuron."""
        sensors = len(self.neurons(Role.SENSOR))
        if examples.ndim != 2 or examples.shape[1] != sensors:
            raise InputError(f"examples must be rows of {sensors:,} values, not of shape {examples.shape}")
        if examples.dtype.kind not in "iu" or np.any((examples < 0) | (examples > MAX_OUTPUT)):
            raise InputError(f"examples must be whole numbers from 0 to {MAX_OUTPUT:,}")
        return np.array(examples, np.int16, order="C")


def _learning(link: Link) -> list[tuple[int, int, int, int]]:
    limits = -round(link.max_inhibition * WEIGHT_ONE), round(link.max_excitation * WEIGHT_ONE)
    signs = (link.rate, link.excitation_cost), (link.rate * link.asymmetry, link.inhibition_cost)
    return [(round(rate * (1 << f.RATE_SHIFT)), _wear(cost), *limits) for rate, cost in signs]


def _wear(cost: float) -> int:
    """The catalyst used in a change of 1, taken up to a power of two so that it needs no multiplier."""
    return (2 * WEIGHT_ONE // math.ceil(cost)).bit_length() - 1 if cost else f.NO_WEAR


class LilartiRunner(Runner, Protocol):
    """What learns: the model, or a processor. Work goes in batches, so a board needs little traffic."""

    def load(self, net: Net) -> None:
        """Take a net, with its weights and catalysts, in place of any other."""

    def store(self, examples: Ints) -> None:
        """Take examples in place of any others: rows of EXT, 0 to `MAX_OUTPUT`, for the sensor neurons."""

    def teach(self, order: Ints, attempts: int, criterion: Criterion) -> Ints:
        """Present these stored examples in turn, each for at most `attempts` passes. Returns the passes."""

    def present(self, order: Ints) -> Ints:
        """Present these stored examples, allowing no pass. Returns the output neurons' N, a row each."""

    def read(self) -> Net:
        """The net as it is now."""
