"""The folder that a turtle run leaves behind."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aplysia.lab.files import Archive
from aplysia.lab.files.streams import open_stream
from aplysia.lab.temperon.thesis import write_netdata_blocks, write_weights_dat

RUN = "run.npz"
PICTURES = ("trail.png", "outputs.png", "weights.png")
THESIS_FILES = ("weights1.dat", "netdata1.dat", "weights2.dat")
WAVES = ("waves.fst", "waves.vcd")


def draw(folder: Path, beside: Path | None = None) -> None:
    """Add the `PICTURES` of the folder's run, with the trail of the run `beside` next to its own."""
    from aplysia.lab.temperon import plots  # Matplotlib takes a while to import

    trail, outputs, weights = (folder / name for name in PICTURES)
    plots.plot_trail(folder / RUN, trail, beside)
    plots.plot_outputs(folder / RUN, outputs)
    plots.plot_weights(folder / RUN, weights)


def drop_stale(folder: Path, waves: bool) -> None:
    """Remove what would pass for a new run's own. `THESIS_FILES` stay, as they may be the user's inputs."""
    for name in (*PICTURES, *(WAVES if waves else ())):
        (folder / name).unlink(missing_ok=True)


def export(folder: Path, first_outputs: NDArray[Any]) -> None:
    """Add the run as `THESIS_FILES`: the weights before it, its outputs, and the weights after it."""
    archive = Archive(folder / RUN)
    before, netdata, after = (folder / name for name in THESIS_FILES)
    write_weights_dat(before, archive.array("initial_weights"), force=True)
    write_netdata_blocks(netdata, first_outputs, open_stream(archive, "outputs").blocks)
    write_weights_dat(after, archive.array("final_weights"), force=True)


def first_departure(folder: Path, netdata: NDArray[np.uint8]) -> int | None:
    """The first step of the run whose outputs are not a netdata file's, as far as both go."""
    expected, seen = netdata[1:], 0
    for block in open_stream(Archive(folder / RUN), "outputs").blocks:
        part = expected[seen : seen + len(block)]
        if (wrong := (block[: len(part)] != part).any(axis=1)).any():
            return seen + int(wrong.argmax()) + 1
        seen += len(block)
    return None
