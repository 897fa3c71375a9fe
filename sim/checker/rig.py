"""Hardware with named inputs and probes, and the wrapper that gives each of them a port of whole bytes."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from amaranth import Cat, ClockDomain, Const, Elaboratable, Fragment, Instance, Module, Signal, Value
from amaranth.hdl import ValueLike
from amaranth.lib import data, wiring

from aplysia.golden.errors import InputError
from aplysia.sim.checker.traces import Field
from aplysia.sim.checker.verilog import Verilog

_PORT_BITS = 4096
"""Amaranth and Verilator both limit the width of a value, so a long row of lanes takes several ports."""

Named = Mapping[str, Any] | Sequence[Signal]
"""Signals under their own names, or values by name. A list of values has one for each lane."""


class Rig:
    """A design for a `Bench`. Its `inputs` are the signals to set, and its `probes` those to check.

    Both default to the ports of a component's signature. A port within a stream or a layout is named by its
    path, such as `i_payload_address`. The input `rst` is the reset of the `sync` domain. `sources` has the
    Verilog of any `Instance` in the hardware, as text by file name.
    """

    def __init__(
        self,
        hardware: Elaboratable,
        inputs: Named | None = None,
        probes: Named | None = None,
        sources: Mapping[str, str] | None = None,
    ) -> None:
        if not isinstance(hardware, Elaboratable | Fragment):
            raise InputError(f"{hardware!r} is not Amaranth hardware; for a file, use Rig.of_verilog")
        self.hardware, self.sources = hardware, dict(sources or {})
        self.inputs = ports(hardware, wiring.In) if inputs is None else _named(inputs)
        self.probes = ports(hardware, wiring.Out) if probes is None else _named(probes)
        self.power_up: Mapping[str, int] | None = None
        """For Verilog, which has no `rst` of ours: the inputs that reset it before its first cycle."""

    @classmethod
    def of_verilog(
        cls,
        *files: str | os.PathLike[str],
        top: str | None = None,
        parameters: Mapping[str, int | float | str] | None = None,
        defines: Mapping[str, object] | None = None,
        clock: str | Literal[False] | None = None,
        reset: str | Literal[False] | None = None,
        reset_level: int | None = None,
    ) -> "Rig":
        """Make a rig from Verilog files. Every output is a probe, and you set every input but the clock.

        The `top` module, the clock, the reset and its active level are found by their names unless you give
        them. `False` says that there is no clock or no reset.
        """
        design = Verilog(files, top, parameters or {}, defines or {})
        hardware, inputs, probes, power_up = design.wired(clock, reset, reset_level)
        rig = cls(hardware, inputs, probes, design.sources)
        rig.power_up = power_up
        return rig


def ports(component: Any, flow: wiring.Flow) -> dict[str, Any]:
    """The ports of a component that go one way. Hardware that has no signature has none."""
    signature = getattr(component, "signature", None)
    found: list[tuple[tuple[Any, ...], Any]] = []
    for path, member, value in signature.flatten(component) if signature is not None else ():
        if member.flow == flow:
            found += _leaves(path, value)
    rows: dict[tuple[Any, ...], Any] = {}
    for path, value in found:
        if isinstance(path[-1], int):
            rows.setdefault(path[:-1], []).append(value)
        else:
            rows[path] = value
    return _unique(("_".join(map(str, path)), value) for path, value in rows.items())


def _leaves(path: tuple[Any, ...], value: Any) -> Iterator[tuple[tuple[Any, ...], Any]]:
    layout = data.Layout.cast(value.shape()) if isinstance(value, data.View) else None
    if isinstance(layout, data.StructLayout | data.ArrayLayout):
        for key, _ in layout:
            yield from _leaves((*path, key), value[key])
    elif len(plain := Value.cast(value)) and not isinstance(plain, Const):  # as a stream that is always ready
        yield path, plain


def _named(values: Named) -> dict[str, Any]:
    if isinstance(values, Mapping):
        return dict(values)
    if isinstance(values, ValueLike) or not all(isinstance(Value.cast(value), Signal) for value in values):
        raise InputError("give a rig a list of signals, or a dict that names each value")
    return _unique((Value.cast(value).name, value) for value in values)


def _unique(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for name, value in pairs:
        if name in named:
            raise InputError(f"two signals are named {name}; give the rig dicts that name them apart")
        named[name] = value
    return named


def field_of(name: str, value: Any) -> Field:
    """The field that holds a value, or a list of them."""
    shapes = [lane.shape() for lane in _lanes(value)]
    signed = any(shape.signed for shape in shapes)
    bits = max(1, *(shape.width + (signed and not shape.signed) for shape in shapes))
    return Field(name, signed, len(shapes) if isinstance(value, list | tuple) else None, bits)


def _lanes(value: Any) -> list[Value]:
    return [Value.cast(lane) for lane in (value if isinstance(value, list | tuple) else [value])]


def _initial(value: Any) -> int:
    """What a signal, or a slice of one, holds when nothing drives it."""
    if isinstance(value, Signal):
        return int(value.init)
    if hasattr(value, "start"):
        return _initial(value.value) >> int(value.start) & (1 << len(value)) - 1
    if getattr(value, "operator", None) in ("s", "u"):
        return int(Const(_initial(value.operands[0]), value.shape()).value)
    return 0


class Port(NamedTuple):
    """Some lanes of a field, side by side in one signal, from that byte of the field on."""

    signal: Signal
    field: Field
    lanes: list[Value]
    offset: int


class Wrapper(Elaboratable):
    """A rig behind plain ports, in which each number takes as many bytes as it does in its field."""

    def __init__(self, rig: Rig) -> None:
        self._rig, self.domain = rig, ClockDomain("sync", reset_less=rig.power_up is not None)
        inputs = rig.inputs if self.domain.rst is None else {"rst": self.domain.rst, **rig.inputs}
        _unique([*inputs.items(), *rig.probes.items()])
        if not rig.probes:
            raise InputError(
                "there are no probes, so nothing could be checked: if the design has no signature with "
                "outputs, list its signals, as in Rig(design, inputs=[design.a], probes=[design.b])"
            )
        self.input_fields = [field_of(*named) for named in inputs.items()]
        self.probe_fields = [field_of(*named) for named in rig.probes.items()]
        self.driven, self.watched = _ports("in", inputs), _ports("probe", rig.probes)
        self.inputs = {port.signal.name: port.signal for port in self.driven}
        self.probes = {port.signal.name: port.signal for port in self.watched}
        initial = {name: [*map(_initial, _lanes(value))] for name, value in inputs.items()}
        self.held = {name: row if len(row) > 1 else row[0] for name, row in initial.items() if any(row)}
        self.has_instances = False
        """Whether the hardware holds Verilog. That is known once it has been elaborated."""

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.domains.sync = self.domain
        m.submodules.hardware = hardware = Fragment.get(self._rig.hardware, platform)
        fragments = [hardware]
        for fragment in fragments:
            fragments += [inner for inner, *_ in fragment.subfragments]
        self.has_instances = any(isinstance(fragment, Instance) for fragment in fragments)
        clocked = {"comb", "sync", *(name for fragment in fragments for name in fragment.domains)}
        if idle := {name for fragment in fragments for name in fragment.statements} - clocked:
            raise InputError(
                f"nothing would clock the domain {min(idle)!r}: a bench has one clock, `sync`, "
                f"so wrap the design in DomainRenamer({dict.fromkeys(sorted(idle), 'sync')})"
            )
        for signal, field, lanes, _ in self.driven:
            m.d.comb += [lane.eq(signal.word_select(n, 8 * field.size)) for n, lane in enumerate(lanes)]
        for signal, field, lanes, _ in self.watched:
            m.d.comb += signal.eq(Cat(_extended(lane, 8 * field.size) for lane in lanes))
        return m


def _ports(prefix: str, values: Mapping[str, Any]) -> list[Port]:
    found: dict[str, Port] = {}
    for name, value in values.items():
        field, lanes = field_of(name, value), _lanes(value)
        most = max(1, _PORT_BITS // (8 * field.size))
        for first in range(0, len(lanes), most):
            plain = re.sub(r"\W", "_", f"{prefix}_{name}", flags=re.ASCII)
            while plain in found:
                plain += f"_{first}"
            some = lanes[first : first + most]
            found[plain] = Port(
                Signal(8 * field.size * len(some), name=plain), field, some, first * field.size
            )
    return list(found.values())


def _extended(value: Value, bits: int) -> Value:
    return Cat(value, (value[-1] if value.shape().signed else Const(0)).replicate(bits - len(value)))
