"""A design as Verilog for another project: what a package is called, and what its files are."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from aplysia.boards.designs import AnyDesign, choose
from aplysia.golden.errors import InputError

KIND, VERSION = "Verilog package", 1
MAX_PREFIX = 40
RESET_PORTS = {"high": "rst", "low": "rst_n"}
STREAMS = "axi-stream"
BUSES = {
    STREAMS: ("axis", "two AXI4-Stream ports"),
    "axi-lite": ("axil", "an AXI4-Lite port"),
    "wishbone": ("wb", "a Wishbone port"),
}
"""How the name of the module ends, and what it is behind."""

_FILES = {
    "core": "rtl/{}_core.v",
    "testbench": "tb/{}_tb.v",
    "inputs": "tb/{}_in.hex",
    "outputs": "tb/{}_out.hex",
    "load": "{}_load.hex",
    "instance": "{}_instance.vh",
    "waivers": "{}.vlt",
    "fusesoc": "{}.core",
    "guide": "{}.md",
    "manifest": "{}.json",
}
_FOR_A_CPU = {"header": "sw/{}.h", "driver": "sw/{}.c", "litex": "{}_litex.py"}


@dataclass(frozen=True, kw_only=True)
class Package:
    """A design, and the choices that fix its ports and names.

    Its modules are `top`, `PREFIX_tb`, `PREFIX_core` and `PREFIX_core__...`. No keyword ends
    like that, and no prefix holds two underscores running, so any two prefixes link into one project.
    """

    design: AnyDesign
    prefix: str
    reset: str = "high"
    bare: bool = False
    """Whether it has streams of data in place of the register bus."""
    bus: str = STREAMS

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9])*", self.prefix) or len(self.prefix) > MAX_PREFIX:
            raise InputError(
                f"the prefix must be at most {MAX_PREFIX} ASCII letters and digits, the first a letter, "
                f"with single underscores between them, not {self.prefix!r}"
            )
        if self.reset not in RESET_PORTS:
            raise InputError(f"the reset must be active `high` or `low`, not {self.reset!r}")
        if self.bus not in BUSES:
            raise InputError(f"the bus must be one of {', '.join(BUSES)}, not {self.bus!r}")
        if self.bare and self.has_driver:
            raise InputError(f"a bare design has no registers to put behind {self.bus}: give --bare or --bus")

    @property
    def has_driver(self) -> bool:
        """Whether it is behind a CPU's memory bus."""
        return self.bus != STREAMS

    @property
    def top(self) -> str:
        """The module to instantiate."""
        return f"{self.prefix}_{BUSES[self.bus][0]}"

    @property
    def files(self) -> dict[str, str]:
        """Each file's place in the package's folder, by its job."""
        patterns = _FILES | _FOR_A_CPU if self.has_driver else _FILES
        return {"wrapper": f"rtl/{self.top}.v"} | {
            job: name.format(self.prefix) for job, name in patterns.items()
        }

    @property
    def places(self) -> list[str]:
        """Every file that an earlier package with this prefix may have left."""
        return sorted({name for bus in BUSES for name in replace(self, bare=False, bus=bus).files.values()})

    def manifest(self) -> dict[str, Any]:
        """What `read` takes back."""
        about = {"kind": KIND, "version": VERSION, "processor": self.design.name}
        about["revision"] = self.design.revision
        choices = {name: value for name, value in vars(self).items() if name != "design"}
        return about | {"params": vars(self.design.params)} | choices

    @classmethod
    def read(cls, manifest: Path) -> "Package":
        """The package that a `PREFIX.json` describes."""
        try:
            saved = json.loads(manifest.read_bytes())
            if (saved["kind"], saved["version"]) != (KIND, VERSION):
                raise InputError(f"not a {KIND} of version {VERSION}")
            design = choose(saved["processor"], saved["params"])
            choices = {name: saved[name] for name in ("prefix", "reset", "bare")}
            return cls(design=design, bus=saved.get("bus", STREAMS), **choices)
        except InputError as error:
            raise InputError(f"{manifest}: {error}") from None
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{manifest}: not the manifest of a {KIND}") from None
