"""A user's Verilog files: their text, their top module, and its ports as a simulator's compiler sees them."""

import functools
import json
import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from amaranth import ClockSignal, Elaboratable, Instance, Shape, Signal

from aplysia.golden.errors import Failure, InputError, whole_number
from aplysia.sim.checker import build, tools
from aplysia.sim.checker.traces import known

_COMMENT = re.compile(r'"(?:\\.|[^"\\\n])*"|//.*|/\*[\s\S]*?\*/')
"""It takes strings too, within which no comment starts."""
_INCLUDE = re.compile(rf'`include\s*"(.*?)"|{_COMMENT.pattern}')
_CLOCK = re.compile(r"(\w+_)?\w?(clk|clock)(_?(i|in|\d+))?", re.IGNORECASE)
_RESET = re.compile(r"(\w+_)?(?P<before>n_?)?[ahps]?(rst|reset)(?P<after>_?[nbl])?(_?(i|in))?", re.IGNORECASE)


class Port(NamedTuple):
    """A port of the top module."""

    name: str
    direction: str
    shape: Shape


class _Placed(Elaboratable):
    """An `Instance` belongs to the first design that takes it, so each bench is given a new one."""

    def __init__(self, module: str, connections: Sequence[tuple[str, str, Any]]) -> None:
        self._module, self._connections = module, connections

    def elaborate(self, platform: object) -> Instance:
        return Instance(self._module, *self._connections)


class Verilog:
    """The files with all that they include, so that `sources` changes whenever the design does."""

    def __init__(
        self,
        files: Sequence[str | os.PathLike[str]],
        top: str | None,
        parameters: Mapping[str, int | float | str],
        defines: Mapping[str, object],
    ) -> None:
        if not files or not all(isinstance(file, str | os.PathLike) for file in files):
            raise InputError("name one or more Verilog files, each as an argument of its own")
        paths = list(dict.fromkeys(map(Path, files)))
        self._folders = [*(path.parent for path in paths), Path()]
        self.sources = {"defines.v": "".join(f"`define {name} {text}\n" for name, text in defines.items())}
        self.sources |= {f"file{number}.v": self._read(path) for number, path in enumerate(paths)}
        self._code = _COMMENT.sub("", "\n".join(self.sources.values()))
        self.parameters = {name: self._parameter(name, value) for name, value in parameters.items()}
        self.top = self._top(top, paths[0].stem)
        self.ports = self._ports()

    def _find(self, name: str, *folders: Path) -> Path | None:
        paths = (folder / name for folder in (*folders, *self._folders))
        return next((path for path in paths if os.path.isfile(path)), None)  # noqa: PTH113 (any text is safe)

    def _anchored(self, text: str, *folders: Path) -> str:
        """The full path of a file that a string names, as for `$readmemh`: the simulator runs elsewhere."""
        path = self._find(text, *folders) if "." in text else None
        return str(path.absolute()) if path else text

    def _read(self, path: Path, *outer: Path) -> str:
        try:
            stored = path.read_bytes()
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        text = stored.decode("utf-16" if stored[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")
        text, name = re.sub(r"\r\n?", "\n", text), re.sub(r'["\\\n]', "_", str(path))

        def spelt_out(found: re.Match[str]) -> str:
            if found[1] and (included := self._find(found[1], path.parent)):
                inner = "" if included.resolve() in outer else self._read(included, *outer, path.resolve())
                line = text.count("\n", 0, found.end()) + 1
                return f'\n{inner}`line {line} "{name}" 0\n'
            return f'"{self._anchored(found[0][1:-1], path.parent)}"' if found[0][0] == '"' else found[0]

        return f'`line 1 "{name}" 0\n{_INCLUDE.sub(spelt_out, text)}\n'

    def _parameter(self, name: str, value: Any) -> int | float | str:
        if isinstance(value, str | os.PathLike):
            return self._anchored(str(value))
        if not isinstance(value, float) and not hasattr(value, "__index__"):
            raise InputError(f"the parameter {name} must be a number or a string, not {value!r}")
        return value if isinstance(value, float) else int(value)

    def _top(self, top: str | None, stem: str) -> str:
        modules = list(dict.fromkeys(re.findall(r"\bmodule\s+(?:automatic\s+|static\s+)?(\w+)", self._code)))
        if not modules:
            raise InputError("there is no Verilog module in those files")
        if top is not None:
            known([top], modules, "module")
            return top
        used = set(
            re.findall(r"\b(\w+)\b(?=\s*#|\s+(?:\w+|\\\S+)\s*[(\[])", re.sub(r"module\s+\w+", "", self._code))
        )
        roots = [module for module in modules if module not in used]
        if len(roots) != 1 and stem not in roots:
            raise InputError(f"say with `top` which module to check: {', '.join(roots or modules)}")
        return stem if stem in roots else roots[0]

    def _ports(self) -> list[Port]:
        """Each simulator knows constructs that the other does not, so either may tell."""
        problems = []
        settings = [f"{name}={_literal(value)}" for name, value in self.parameters.items()]
        for simulator, ask in (("verilator", _ask_verilator), ("icarus", _ask_icarus)):
            with suppress(tools.Unavailable), tempfile.TemporaryDirectory(prefix="aplysia-") as folder:
                tools.version(simulator)
                try:
                    return list(
                        ask(Path(folder), self.top, settings, build.write_sources(Path(folder), self.sources))
                    )
                except Failure as failure:
                    problems.append(str(failure).partition(" (see ")[0])
        raise InputError(
            problems[0]
            if problems
            else "Verilog needs Verilator or Icarus; `aplysia doctor` says how to get them"
        )

    def wired(
        self, clock: str | Literal[False] | None, reset: str | Literal[False] | None, level: int | None
    ) -> tuple[Elaboratable, dict[str, Signal], dict[str, Signal], dict[str, int]]:
        """An instance on the `sync` clock, its inputs and outputs, and the input that resets it, if any."""
        for port in self.ports:
            if port.direction not in ("input", "output"):
                raise InputError(
                    f"{port.name} is an {port.direction}; wrap the module so that it has two ports"
                )
        bits = [port.name for port in self.ports if port.direction == "input" and port.shape.width == 1]
        resets = [name for name in bits if _RESET.fullmatch(name) and name != clock]
        reset = _chosen("reset", reset, resets, bits)
        edges = re.findall(r"\b(?:pos|neg)edge\s+(\w+)", self._code)
        clocks = [
            name
            for name in bits
            if name not in (reset, *resets) and (_CLOCK.fullmatch(name) or name in edges)
        ]
        clock = _chosen("clock", clock, clocks, [name for name in bits if name != reset])
        if level is None:
            named = _RESET.fullmatch(reset or "")
            level = not (
                (named and (named["before"] or named["after"])) or (reset or "").lower().endswith("_n")
            )
        elif not reset:
            raise InputError("`reset_level` is given, but no reset was found; name it with `reset`")
        level = whole_number("reset_level", level, 0, 1)

        inputs, outputs = (
            {
                name: Signal(shape, init=not level) if name == reset else Signal(shape)
                for name, direction, shape in self.ports
                if direction == way and name != clock
            }
            for way in ("input", "output")
        )
        connections = [
            *(("p", name, value) for name, value in self.parameters.items()),
            *(("i", name, signal) for name, signal in inputs.items()),
            *(("o", name, signal) for name, signal in outputs.items()),
            *([("i", clock, ClockSignal())] if clock else []),
        ]
        return _Placed(self.top, connections), inputs, outputs, {reset: int(level)} if reset else {}


def _chosen(role: str, given: str | Literal[False] | None, likely: list[str], bits: list[str]) -> str | None:
    if given is None and len(likely) > 1:
        raise InputError(f"say with `{role}` which input is the {role}: {' or '.join(likely)}")
    known([given] if given else [], bits, "one-bit input")
    return next(iter(likely), None) if given is None else given or None


def _literal(value: int | float | str) -> str:
    if isinstance(value, int) and not -(2**31) <= value < 2**31:
        bits = value.bit_length() + (value < 0)
        return f"{bits}'{'s' * (value < 0)}h{value % 2**bits:x}"
    return json.dumps(value)


def _ask_icarus(work: Path, top: str, settings: Sequence[str], files: Sequence[str]) -> Iterator[Port]:
    program = build.icarus(work, top, [*(f"-P{top}.{setting}" for setting in settings), *files])
    scopes = program.read_text(errors="replace").split("\nS_")
    scope = next(
        scope for scope in scopes if re.match(rf'\S+ \.scope module, "{top}" "{top}" \d+ \d+;', scope)
    )
    signed = re.findall(r'\.(?:net|var)/(?:2?s|i) "(.*?)",', scope)
    for direction, bits, name in re.findall(r'\.port_info \d+ /(\w+) (\d+) "(.*)";', scope):
        yield Port(name, direction.lower(), Shape(int(bits), name in signed))


def _ask_verilator(work: Path, top: str, settings: Sequence[str], files: Sequence[str]) -> Iterator[Port]:
    objects = build.verilator(work, top, ["--json-only", *(f"-G{setting}" for setting in settings), *files])
    nodes: dict[str, Any] = {}
    text = (objects / "Vtop.tree.json").read_text(errors="replace")
    tree = json.loads(text, strict=False, object_hook=lambda node: nodes.setdefault(node["addr"], node))

    def shape(name: str, address: str) -> Shape:
        node = nodes[address]
        ends = [*map(int, re.findall(r"-?\d+", node.get("range") or node.get("declRange") or "0:0"))]
        count, inner = abs(ends[0] - ends[1]) + 1, functools.partial(shape, name)
        match node["type"]:
            case "BASICDTYPE" if node["keyword"] not in ("real", "string"):
                return Shape(count, node.get("signed", False))
            case "REFDTYPE" | "ENUMDTYPE":
                return inner(node["refDTypep"])
            case "PACKARRAYDTYPE":
                return Shape(count * inner(node["refDTypep"]).width, node.get("signed", False))
            case "STRUCTDTYPE" | "UNIONDTYPE" if node.get("packed"):
                widths = [inner(member["dtypep"]).width for member in node["membersp"]]
                return Shape(max(widths) if node["type"] == "UNIONDTYPE" else sum(widths))
        raise InputError(f"the port {name} is not a packed vector; wrap the module so that it is one")

    for node in next(module for module in tree["modulesp"] if module["name"] == top)["stmtsp"]:
        if node["type"] == "VAR" and node["direction"] != "NONE":
            yield Port(node["name"], node["direction"].lower(), shape(node["name"], node["dtypep"]))
