"""The text of each file in a package. It follows from the arguments alone."""

import json
import re
import string
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np
from amaranth.lib import wiring
from numpy.typing import NDArray

from aplysia.boards import designs
from aplysia.boards.package import BUSES, Package, tables
from aplysia.boards.package.streams import Beats, Vectors
from aplysia.boards.verilog import exported, under_any_timescale
from aplysia.golden.bus import ADDRESS_BITS, WORD_BITS
from aplysia.golden.temperon import formats
from aplysia.golden.temperon.registers import TURTLE_STRIDE, record_words

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader([Path(__file__).parent, *designs.__path__]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters["comment"] = lambda text: str(text).replace("*/", "* /").replace("/*", "/ *")
_TEMPLATES.filters["markdown"] = lambda text: re.sub(
    r"([^\w .,=+/-]|_)", r"\\\1", " ".join(str(text).split())
)
_PLAIN = frozenset(string.ascii_letters + string.digits + " _-.,=+")
_TEMPLATED = ("wrapper", "testbench", "instance", "waivers", "fusesoc", "guide", "header", "driver", "litex")


class Loaded(NamedTuple):
    """A LILARTI network in a package: any requests that load it again, and its part of the manifest."""

    requests: Beats
    about: Mapping[str, Any]


def render(package: Package, hardware: wiring.Component, vectors: Vectors) -> dict[str, str]:
    """Each file by its place."""
    design, loaded = package.design, package.design.loaded(package.bare)
    known = {
        **vars(package),
        "top": package.top,
        "PREFIX": package.prefix.upper(),
        "behind": BUSES[package.bus][1],
        "has_driver": package.has_driver,
        "window": f"{WORD_BITS // 8 << ADDRESS_BITS:#x}",
        "settings": {
            name: int(value) for name, value in vars(design.params).items() if isinstance(value, int)
        },
        "files": package.files,
        "processor": design.name,
        "params": design.params,
        "design": str(design),
        "ports": (ports := tables.ports(package, hardware.signature)),
        "bits": {port.name: port.bits for port in ports},
        "registers": design.registers(),
        "vectors": vectors,
        "load": len(loaded.requests) if loaded else 0,
        "network": loaded and loaded.about,
        "held": design,
        "formats": formats,
        "turtle_stride": TURTLE_STRIDE,
        "record_words": record_words,
    }
    texts = {
        job: _TEMPLATES.get_template(f"{job}.j2").render(known) for job in _TEMPLATED if job in package.files
    }
    heading = f"// Written by `aplysia verilog`: {known['design']}. Instantiate {package.top}, not these.\n"
    texts["core"] = heading + exported(hardware, f"{package.prefix}_core")
    texts |= {job: under_any_timescale(texts[job]) for job in ("wrapper", "core", "testbench")}
    texts["inputs"], texts["outputs"] = _hexadecimal(vectors.inputs), _hexadecimal(vectors.outputs)
    manifest = package.manifest()
    if loaded:
        manifest["network"] = loaded.about
    if loaded and len(loaded.requests):
        texts["load"] = _hexadecimal(loaded.requests)
    texts["manifest"] = json.dumps(manifest, indent=2) + "\n"
    return {package.files[job]: text for job, text in texts.items()}


def _c_string(text: object) -> str:
    """A user's text as a C literal, in UTF-8. Any byte that could mean more than itself goes in octal."""
    letters = (chr(byte) if chr(byte) in _PLAIN else f"\\{byte:03o}" for byte in str(text).encode())
    return f'"{"".join(letters)}"'


def _stretches(addresses: NDArray[np.uint32]) -> list[tuple[int, int]]:
    """The first address and the length of each run of consecutive ones."""
    runs = np.split(addresses, np.flatnonzero(np.diff(addresses) != 1) + 1)
    return [(int(run[0]), len(run)) for run in runs]


_TEMPLATES.filters |= {"c_string": _c_string, "stretches": _stretches}


def _hexadecimal(beats: Beats) -> str:
    """A transfer to a line, for `$readmemh`."""
    return beats[:, ::-1].tobytes().hex("\n", beats.shape[1]) + "\n"
