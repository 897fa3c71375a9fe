"""`aplysia verilog` from Python: a design as a package of Verilog, into a folder."""

from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from aplysia.boards import catalog
from aplysia.boards.designs import AnyDesign
from aplysia.boards.package import STREAMS, Package
from aplysia.boards.package.render import render
from aplysia.boards.package.streams import BRIDGES, Bridged, Streams, Vectors, request_beats, word_beats
from aplysia.golden.bus import REQUEST
from aplysia.golden.errors import InputError
from aplysia.golden.host import Trace
from aplysia.lab.classifier.network import Saved
from aplysia.lab.classifier.sizing import check_fit
from aplysia.lab.designs import requested
from aplysia.lab.files import refuse_to_replace, results_folder, write_together
from aplysia.sim.model_bus import ModelBus


class Written(NamedTuple):
    """A package, its folder, and the places of its files in that folder."""

    package: Package
    folder: Path
    files: list[str]


def write_verilog(
    processor: str,
    out: str | PathLike[str] | None = None,
    *,
    prefix: str | None = None,
    reset: str = "high",
    bare: bool = False,
    bus: str = STREAMS,
    weights: ArrayLike | str | PathLike[str] | None = None,
    seed: int | None = None,
    decimal: str | None = None,
    network: Saved | None = None,
    board: str | None = None,
    force: bool = False,
    **design: Any,
) -> Written:
    """Write a design as Verilog with a guide and a testbench, as `aplysia verilog` does.

    `processor` is a design's name, such as "temperon" or "lilarti". The files go to the folder `out`, or else
    to a new one in `runs/`. Each option of the command is a keyword, and so are the design's parameters, such
    as `cells`.

    A Temperon powers up with `weights` (an array or a file), or else with weights drawn by `seed`. Given a
    trained `network` (an object or a file), LILARTI becomes a classifier core that powers up with it. That
    core is the smallest possible, or the fastest that fits `board` if you name one.
    """
    if board is not None and network is None:
        raise InputError("--board sizes a core for a network, so it needs --network")
    target = None if board is None else catalog.find(board)
    made = requested(processor, design, target, weights=weights, seed=seed, decimal=decimal, network=network)
    if target:
        check_fit(made, target)
    package = Package(
        design=made, prefix=processor if prefix is None else prefix, reset=reset, bare=bare, bus=bus
    )
    folder = None if out is None else Path(out)
    refuse_to_replace([folder / name for name in package.places] if folder else [], force)

    inner, rng = made.bare() if bare else made.hardware(), np.random.default_rng(0)
    hardware = Bridged(inner, BRIDGES[bus]()) if package.has_driver else Streams(inner)
    vectors = made.bare_vectors(ModelBus(made.cycle_model()), rng) if bare else trial_vectors(made, rng)
    texts = render(package, hardware, vectors)
    folder = results_folder(folder, "verilog", texts, force)
    # An earlier package's requests would load its network into the wrong design.
    write_together(folder, {name: text.encode() for name, text in texts.items()}, package.places)
    return Written(package, folder, sorted(texts))


def trial_vectors(design: AnyDesign, rng: np.random.Generator) -> Vectors:
    """The requests of the design's trial, and its cycle model's words."""
    bus = ModelBus(design.cycle_model())
    taken, given, transfers = [], [], []

    def note(trace: Trace) -> None:
        took, gave = (trace["i_valid"] & trace["i_ready"]) != 0, trace["o_valid"] != 0
        taken.append(np.rec.fromarrays([trace[f"i_{name}"][took] for name in REQUEST.names or ()], REQUEST))
        given.append(trace["o_data"][gave])
        transfers.append(took | gave)

    bus.watch = note
    design.trial(bus, rng)
    longest_wait = int(np.diff(np.flatnonzero(np.concatenate(transfers)), prepend=0).max())
    return Vectors(request_beats(np.concatenate(taken)), word_beats(np.concatenate(given)), longest_wait)
