"""Recording a run to `run.npz`, in memory that does not grow with its length."""

import shutil
import tempfile
import time
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from tqdm import tqdm

from aplysia.golden.errors import InputError
from aplysia.golden.sparse.state import SparseState
from aplysia.golden.temperon.formats import WEIGHT_ONE
from aplysia.golden.temperon.state import State
from aplysia.lab.files import Archive, claimed, named, refuse_to_replace, replacing
from aplysia.lab.files.streams import Blocks, add_streams, adding, open_stream, rows_per_block
from aplysia.lab.temperon import units
from aplysia.lab.temperon.state_files import state_entries
from aplysia.lab.temperon.temperon import Temperon
from aplysia.sim.interrupts import Salvage, deferred_interrupt

INTERRUPT = "Ctrl-C"
"""What stopped a run that was told to stop, by that key or by a signal."""
_SPARE_BYTES = 1 << 26


class Recording(NamedTuple):
    """How a recorded run went."""

    steps: int
    seconds: float
    """The run and the writing of its file."""
    stopped_by: str
    """Empty if every step was taken."""


class _Spool:
    """Bits set aside in a file, eight to a byte, until their turn in the archive comes."""

    def __init__(self, file: IO[bytes], width: int) -> None:
        self._file, self._width = file, width

    def add(self, rows: NDArray[np.uint8]) -> None:
        self._file.write(len(rows).to_bytes(4, "little") + np.packbits(rows).tobytes())

    def blocks(self) -> Iterator[NDArray[np.uint8]]:
        self._file.seek(0)
        while bits := int.from_bytes(self._file.read(4), "little") * self._width:
            yield np.unpackbits(np.frombuffer(self._file.read(-(-bits // 8)), np.uint8), count=bits)


def record(
    network: Temperon,
    path: str | PathLike[str],
    steps: int,
    senses: Iterable[ArrayLike] | None = None,
    force: bool = False,
    rewards: ArrayLike | None = None,
) -> Recording:
    """Run a Temperon and write each step to an `.npz` file as it goes, in constant memory.

    The file has `outputs`, `senses`, `pose`, the weights before and after, and the state to resume from. An
    existing file is replaced only with `force`. To replace the turtle's senses, give `senses` as an array
    with a row for each step, or as blocks of such an array. `rewards` then has a number for each step.

    Ctrl-C, or a disk that is nearly full, ends the run early and keeps the steps that were taken. So does a
    lost simulator or board, whose `Failure` is raised once the file is whole.
    """
    path, params, width = Path(path), network.params, 3 * network.params.turtles
    given: Any = senses
    if hasattr(given, "shape") or (isinstance(given, list) and given and np.ndim(given[0]) == 1):
        given = [given]  # one table, not blocks of one
    done, stopped_by = 0, ""
    with deferred_interrupt() as interrupt, claimed(path.parent, path.name), ExitStack() as files:
        refuse_to_replace([path], force)
        started, partial = time.perf_counter(), files.enter_context(replacing(path))
        outputs, sensed = (
            _Spool(files.enter_context(tempfile.TemporaryFile(dir=path.parent)), bits)
            for bits in (params.cells, params.senses)
        )
        first = _first_weights(network.last_known())
        add_streams(partial, first)
        state_bytes = 20 * network.last_known().weights.size
        with (
            zipfile.ZipFile(partial, "a") as archive,
            adding(archive, "pose", (steps, width), np.float32) as add_poses,
            tqdm(total=steps, unit=" steps", unit_scale=True, delay=1, leave=False, disable=None) as progress,
            Salvage() as early,
        ):
            for block in network.blocks(steps, given, rewards):
                outputs.add(block.outputs)
                sensed.add(block.senses)
                add_poses(units.real_poses(block.pose))
                done += len(block.outputs)
                progress.update(len(block.outputs))
                needed = done * (params.sources + 4 * width) + state_bytes
                is_full = shutil.disk_usage(path.parent).free < needed + _SPARE_BYTES
                if done < steps and (interrupt.is_set() or is_full):
                    stopped_by = INTERRUPT if interrupt.is_set() else "a nearly full disk"
                    break
            network.peek()  # which compares the hardware's whole state with the model's
        if done < steps:
            _cut_short(partial, done, *first)
        last = network.last_known()
        add_streams(
            partial,
            {
                "outputs": Blocks((done, params.cells), np.uint8, outputs.blocks()),
                "senses": Blocks((done, params.senses), np.uint8, sensed.blocks()),
                **({} if isinstance(last, SparseState) else {"final_weights": _real(last.weights)}),
                **state_entries(params, last),
            },
        )
    early.raise_loss(f"the {done:,} steps before that are saved", path)
    return Recording(done, time.perf_counter() - started, INTERRUPT if early.interrupted else stopped_by)


def _cut_short(path: Path, steps: int, first_weights: str) -> None:
    """Write the file again, since the header of its poses promises more steps than were taken."""
    archive = Archive(path)
    weights, poses = (
        open_stream(archive, first_weights, either_way=True),
        open_stream(archive, "pose", rows=steps),
    )
    with replacing(path) as shorter:
        add_streams(shorter, {first_weights: weights, "pose": poses})


def _first_weights(state: State) -> dict[str, NDArray[Any] | Blocks]:
    """A sparse network's are kept as its state keeps them, in a quarter of the room."""
    if isinstance(state, SparseState):
        return {"first_weights": state.weights}
    return {"initial_weights": _real(state.weights)}


def _real(weights: NDArray[Any]) -> Blocks:
    """Weights for people, cells x sources. Stored in Fortran order, they go out as they lie in memory."""
    size = rows_per_block(8 * weights.shape[1])
    blocks = (weights[first : first + size] / WEIGHT_ONE for first in range(0, len(weights), size))
    return Blocks(weights.shape[::-1], np.float64, blocks, by_column=True)


def recorded_senses(path: Path, width: int) -> Blocks:
    """The `senses` of a recorded run. They are all checked first, so that a bad file starts no run."""
    archive = Archive(path)
    senses = open_stream(archive, "senses")
    if not senses.shape[0]:
        raise InputError(f"{path}: its `senses` has no steps")
    if senses.shape[1] != width:
        raise InputError(f"{path}: its `senses` has {senses.shape[1]} columns, not {width}")
    for block in senses.blocks:
        with named(path):
            units.sense_bits(block, width)
    return open_stream(archive, "senses")
