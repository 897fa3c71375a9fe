"""A design as Verilog for another project: what a package is called, and what its files are."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aplysia.boards.designs import AnyDesign, choose
from aplysia.golden.errors import InputError

KIND, VERSION = "Verilog package", 1
MAX_PREFIX = 40
RESET_PORTS = {"high": "rst", "low": "rst_n"}

_FILES = {
    "wrapper": "rtl/{}_axis.v",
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


@dataclass(frozen=True, kw_only=True)
class Package:
    """A design, and the choices that fix its ports and names.

    Its modules are `PREFIX_axis`, `PREFIX_tb`, `PREFIX_core` and `PREFIX_core__...`. No keyword ends
    like that, and no prefix holds two underscores running, so any two prefixes link into one project.
    """

    design: AnyDesign
    prefix: str
    reset: str = "high"
    bare: bool = False
    """Whether it has streams of data in place of the register bus."""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9])*", self.prefix) or len(self.prefix) > MAX_PREFIX:
            raise InputError(
                f"the prefix must be at most {MAX_PREFIX} ASCII letters and digits, the first a letter, "
                f"with single underscores between them, not {self.prefix!r}"
            )
        if self.reset not in RESET_PORTS:
            raise InputError(f"the reset must be active `high` or `low`, not {self.reset!r}")

    @property
    def top(self) -> str:
        """The module to instantiate."""
        return f"{self.prefix}_axis"

    @property
    def files(self) -> dict[str, str]:
        """Each file's place in the package's folder, by its job."""
        return {job: pattern.format(self.prefix) for job, pattern in _FILES.items()}

    def manifest(self) -> dict[str, Any]:
        """What `read` takes back."""
        about = {"kind": KIND, "version": VERSION, "processor": self.design.name}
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
            return cls(design=design, prefix=saved["prefix"], reset=saved["reset"], bare=saved["bare"])
        except InputError as error:
            raise InputError(f"{manifest}: {error}") from None
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{manifest}: not the manifest of a {KIND}") from None
