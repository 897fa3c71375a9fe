"""A user's own Verilog, edited or synthesised, in place of the Verilog that `aplysia verilog` wrote."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from aplysia.boards.package import Package
from aplysia.golden.errors import InputError
from aplysia.sim.checker.rig import Rig
from aplysia.sim.external import external_rig, read_package

_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_MODULE = re.compile(r"\bmodule\s+(\\\S+|\w+)")


class UserVerilog(NamedTuple):
    """The text of each file by its name, and the package that fixes its design and its ports."""

    package: Package
    sources: dict[str, str]

    @classmethod
    def read(cls, paths: Sequence[Path]) -> "UserVerilog":
        """Verilog files, and a package's folder or manifest unless the first file lies within one.

        A file takes the place of any of the package's own that defines the same module.
        """
        packages = [path for path in paths if path.is_dir() or path.suffix.lower() == ".json"]
        texts = {path: path.read_text("utf-8-sig", "replace") for path in paths if path not in packages}
        packages = packages or [
            folder for folder in paths[0].absolute().parents[:2] if any(folder.glob("*.core"))
        ]
        if len(packages) != 1:
            raise InputError(
                f"{paths[0]}: name one folder from `aplysia verilog` as well, which says what design this is"
            )
        package, own = read_package(packages[0])
        defined = {module for text in texts.values() for module in _modules(text)}
        kept = {name: text for name, text in own.items() if not defined & _modules(text)}
        if texts and len(kept) == len(own):
            raise InputError(
                f"{next(iter(texts))}: it defines neither {package.top} nor any module within it"
            )
        given = {
            f"user{number}{path.suffix or '.v'}": text for number, (path, text) in enumerate(texts.items())
        }
        return cls(package, kept | given)

    @property
    def suite(self) -> str:
        """The suite that tests it."""
        return self.package.design.name

    @property
    def design(self) -> dict[str, Any]:
        """Its parameters."""
        return dict(vars(self.package.design.params))

    def rig(self) -> Rig:
        """It, seen at its ports."""
        return external_rig(self.package.top, self.sources, self.package.reset)


def _modules(text: str) -> set[str]:
    return set(_MODULE.findall(_COMMENT.sub("", text)))
