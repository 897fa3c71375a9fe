"""Signals as arrays with a row for each cycle, and making them from what a user or a model gives."""

import copy
import difflib
import enum
import inspect
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.errors import InputError

Trace = dict[str, NDArray[Any]]
"""Signals by name. A masked value is an X in the hardware, and one that does not matter in a model."""


class Field(NamedTuple):
    """One input or probe: a number of `bits` in each cycle, or one for each of its `lanes`."""

    name: str
    signed: bool
    lanes: int | None
    bits: int

    @property
    def size(self) -> int:
        """How many bytes a number is stored in."""
        return next((size for size in (1, 2, 4) if self.bits <= 8 * size), -(-self.bits // 64) * 8)

    @property
    def type(self) -> np.dtype[Any]:
        """How one cycle is stored. NumPy has no integers past 64 bits, so those are plain bytes."""
        kind = "V" if self.size > 8 else "<i" if self.signed else "<u"
        return np.dtype((f"{kind}{self.size}", self.shape))

    @property
    def shape(self) -> tuple[int, ...]:
        """That of one cycle's values."""
        return () if self.lanes is None else (self.lanes,)

    def store(self, values: Any, target: NDArray[Any]) -> None:
        """Write numbers into an array of `type`."""
        if self.size > 8:
            numbers = np.broadcast_to(np.asarray(values, object), target.shape).flat
            stored = b"".join(int(n).to_bytes(self.size, "little", signed=self.signed) for n in numbers)
            values = np.frombuffer(stored, target.dtype).reshape(target.shape)
        target[...] = values

    def load(self, stored: NDArray[Any]) -> NDArray[Any]:
        """A copy of the numbers in an array of `type`."""
        if self.size <= 8:
            return stored.copy()
        numbers = [int.from_bytes(n, "little", signed=self.signed) for n in stored.ravel().tolist()]
        return np.array(numbers, object).reshape(stored.shape)


def record_type(fields: Sequence[Field]) -> np.dtype[Any]:
    """The fields one after another, padded to one or more whole 32-bit words."""
    names, formats = [field.name for field in fields], [field.type for field in fields]
    words = max(1, -(-sum(kind.itemsize for kind in formats) // 4))
    return np.dtype({"names": names, "formats": formats, "itemsize": 4 * words})


def length(trace: Mapping[str, Any]) -> int:
    """How many cycles a trace has."""
    return len(next(iter(trace.values())))


def split(trace: Trace, block: int) -> Iterator[Trace]:
    """A trace in blocks of that many cycles."""
    for first in range(0, length(trace), block):
        yield {name: values[first : first + block] for name, values in trace.items()}


def joined(blocks: Sequence[Trace]) -> Trace:
    """Blocks as one trace."""
    if len(blocks) == 1:
        return blocks[0]
    columns = {name: [block[name] for block in blocks] for name in blocks[0]}
    return {
        name: np.ma.concatenate(parts) if any(map(np.ma.isMaskedArray, parts)) else np.concatenate(parts)
        for name, parts in columns.items()
    }


def known(names: Iterable[Any], choices: Iterable[str], what: str) -> None:
    """Refuse a name that is not among the choices, which are each `what`."""
    choices = list(choices)
    for name in names:
        if name not in choices:
            close = difflib.get_close_matches(str(name), choices, 1, 0.7)
            hint = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(choices) or 'none'}"
            raise InputError(f"there is no {what} {name!r}; {hint}")


class Signals:
    """The inputs and probes of a rig or a part, which refuse values that the hardware could not hold."""

    def __init__(self, inputs: Iterable[Field], probes: Iterable[Field]) -> None:
        self.inputs, self.probes = ({field.name: field for field in side} for side in (inputs, probes))

    def trace(self, given: Mapping[str, Any], cycles: int | None, first: int = 0) -> Trace:
        """Arrays, lists and constants as a trace. Messages count its cycles from `first`."""
        known(given, self.inputs | self.probes, "input or probe")
        arrays = {name: self._array(name, values, first) for name, values in given.items()}
        lengths = {} if cycles is None else {cycles: "the check"}
        lengths |= {len(values): name for name, values in reversed(arrays.items()) if values.ndim}
        if len(lengths) > 1:
            counts = " but ".join(f"{name} has {count:,}" for count, name in sorted(lengths.items()))
            raise InputError(f"every signal needs one value for each cycle: {counts}")
        if not lengths or not (cycles := min(lengths)):
            raise InputError("there are no cycles to check: give an array with some values, or `cycles`")
        for name, values in arrays.items():
            if not values.ndim:
                shape = (cycles, *(self.inputs | self.probes)[name].shape)
                spread = np.broadcast_to(values, shape)
                arrays[name] = np.ma.array(spread, mask=True) if np.ma.is_masked(values) else spread
        return arrays

    def _array(self, name: str, given: Any, first: int) -> NDArray[Any]:
        field = self.inputs.get(name) or self.probes[name]
        values = _whole_numbers(field, given, first)
        if values.ndim and values.size and values.shape[1:] != field.shape:
            each = f"a row of {field.lanes} numbers" if field.lanes else "one number"
            raise InputError(f"{name} needs {each} for each cycle, but has the shape {values.shape}")
        if name in self.inputs and values.size:
            if np.ma.is_masked(values):
                cycle = first + _row(np.ma.getmaskarray(values))
                raise InputError(
                    f"the input {name} has no value in cycle {cycle:,}; only a probe may lack one"
                )
            low = -(1 << field.bits - 1) if field.signed else 0
            high = low + (1 << field.bits) - 1
            if int(values.min()) < low or int(values.max()) > high:
                outside = (values.astype(object) < low) | (values.astype(object) > high)
                raise InputError(
                    f"the input {name} is {values[outside].flat[0]} in cycle {first + _row(outside):,}, but "
                    f"its {field.bits} {'signed' if field.signed else 'unsigned'} bits hold {low} to {high}"
                )
        return values

    def modelled(self, model: Any, given: Trace, held: Mapping[str, Any], cycles: int, first: int) -> Trace:
        """What a model says of the next cycles, in which the inputs are `given` or else `held`.

        The model is a function that takes one cycle, or has a method `follow` that takes them all.
        """
        inputs = {
            name: given[name] if name in given else np.broadcast_to(held.get(name, 0), (cycles, *field.shape))
            for name, field in self.inputs.items()
        }
        if hasattr(model, "follow"):
            return self.trace(model.follow(inputs), cycles, first)
        names = self._wanted(model, given)
        rows = zip(*(inputs[name].tolist() for name in names), strict=True) if names else [()] * cycles
        answers: list[Any] = []
        # A model may hand out the same dict or list again, changed.
        keep = (
            copy.deepcopy if any(field.lanes for field in (self.inputs | self.probes).values()) else copy.copy
        )
        try:
            answers.extend(keep(model(**dict(zip(names, row, strict=True)))) for row in rows)
        except Exception as error:
            error.add_note(f"The model was at cycle {first + len(answers):,}.")
            raise
        return self.trace(self._columns(answers, given, first), cycles, first)

    def _wanted(self, model: Callable[..., Any], given: Trace) -> list[str]:
        """The inputs that a function asks for by the names of its parameters."""
        names = []
        for name, parameter in inspect.signature(model).parameters.items():
            if parameter.kind is parameter.VAR_KEYWORD:
                names += [name for name in given if name in self.inputs]
            elif name in self.inputs or parameter.default is parameter.empty:
                names.append(name)
        known(names, self.inputs, "input for the model's parameter")
        return list(dict.fromkeys(names))

    def _columns(self, answers: Sequence[Any], given: Trace, first: int) -> dict[str, Any]:
        left = [name for name in self.probes if name not in given]
        if len(left) == 1 and not any(isinstance(answer, dict) for answer in answers):
            return {left[0]: answers}
        for cycle, answer in enumerate(answers, first):
            if not isinstance(answer, dict):
                raise InputError(
                    f"the model must return a dict with {', '.join(left) or 'inputs'}, "
                    f"but gave {answer!r} in cycle {cycle:,}"
                )
            if odd := answer.keys() ^ answers[0].keys():
                known(odd, self.inputs | self.probes, "input or probe")
                raise InputError(
                    f"the model gives {min(odd)} in only one of cycles {first:,} and {cycle:,}; "
                    "give None where a probe does not matter"
                )
        return {name: [answer[name] for answer in answers] for name in answers[0]}

    def complete(self, *traces: Trace) -> Trace:
        """Traces of the same cycles as one, which must have every probe just once."""
        whole = {name: values for trace in traces for name, values in trace.items()}
        for one, other in itertools.combinations(traces, 2):
            if twice := one.keys() & other.keys():
                raise InputError(f"{min(twice)} is given twice, by the model too")
        if missing := [name for name in self.probes if name not in whole]:
            raise InputError(
                f"nothing checks {', '.join(missing)}: give the expected values, or None to leave a probe out"
            )
        return whole


def _row(marks: Any) -> int:
    return int(np.atleast_1d(marks).nonzero()[0][0])


def _whole_numbers(field: Field, given: Any, first: int) -> NDArray[Any]:
    """An array of integers, masked where `given` has None."""
    if isinstance(given, np.ndarray) and given.dtype != object:
        if given.dtype.kind not in "biu" and given.size:
            raise InputError(f"{field.name} must have whole numbers, not an array of {given.dtype}")
        return given
    if field.lanes and isinstance(given, list | tuple):
        given = [[None] * field.lanes if row is None else row for row in given]
    objects = np.array(given.tolist() if isinstance(given, np.ndarray) else given, object)
    numbers = objects.ravel().tolist()
    free: Any = np.ma.nomask
    if not set(map(type, numbers)) <= {int, bool}:
        free = np.array([number is None or number is np.ma.masked for number in numbers])
        for place, number in enumerate(numbers):
            number = 0 if free[place] else number.value if isinstance(number, enum.Enum) else number
            if not isinstance(number, int | np.integer | np.bool_):
                cycle = first + place * len(np.atleast_1d(objects)) // len(numbers)
                raise InputError(f"{field.name} must be a whole number, but is {number!r} in cycle {cycle:,}")
            numbers[place] = int(number)
    try:
        values = np.array(numbers, np.int64).reshape(objects.shape)
    except OverflowError:
        values = np.array(numbers, object).reshape(objects.shape)
    return np.ma.array(values, mask=free.reshape(objects.shape)) if free.any() else values
