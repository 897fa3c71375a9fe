"""A Temperon's parameters and whole state in an `.npz` file, from which a run goes on bit for bit."""

import dataclasses
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from aplysia.golden.errors import InputError
from aplysia.golden.sparse.params import SparseParams
from aplysia.golden.sparse.state import SparseState
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.state import State
from aplysia.lab.files import ABOUT, Archive, describe, named, replacing
from aplysia.lab.files.streams import add_streams

KIND = "Temperon run"
_NEW_IN_VERSION_2 = ("traces", "reward", "mean", "key", "still", "sensed")
"""Only a design with `reward` needs these, so any other is still saved as version 1."""
_FIXED_BY_A_RUN = ("cells", "fan_out", "senses", "turtle", "turtles", "growth", "rescale", "reward")


def _saved_fields(params: TemperonParams, kind: type[State]) -> list[str]:
    return [
        field.name
        for field in dataclasses.fields(kind)
        if params.reward or field.name not in _NEW_IN_VERSION_2
    ]


def state_entries(params: TemperonParams, state: State) -> dict[str, NDArray[Any]]:
    """The entries of an archive that `read_state` needs."""
    about = describe(KIND, 1 + params.reward, {"params": dataclasses.asdict(params)})
    names = _saved_fields(params, type(state))
    return {ABOUT: about} | {f"state_{name}": np.asarray(getattr(state, name)) for name in names}


def write_state(path: Path, params: TemperonParams, state: State) -> None:
    """Write a file that holds nothing else."""
    with replacing(path) as temporary:
        add_streams(temporary, state_entries(params, state))


def read_params(archive: Archive) -> TemperonParams:
    """The design that a file was saved from."""
    saved = archive.about(KIND, 1, 2).get("params")
    try:
        return msgspec.convert(saved, SparseParams if archive.has("state_targets") else TemperonParams)
    except (InputError, msgspec.ValidationError) as error:
        raise InputError(f"{archive.path}: {error}") from None


def read_state(path: Path) -> tuple[TemperonParams, State]:
    """The design, and the state in which it was saved."""
    archive = Archive(path)
    params = read_params(archive)
    kind = SparseState if isinstance(params, SparseParams) else State
    saved: dict[str, Any] = {name: archive.array(f"state_{name}") for name in _saved_fields(params, kind)}
    with named(path):
        kind(**saved).check(params)
    saved |= {name: tuple(saved[name].tolist()) for name in ("pose", "dot")}
    saved |= {name: int(value) for name, value in saved.items() if np.ndim(value) == 0}
    return params, kind(**saved)


def resumed(path: Path, changes: dict[str, Any]) -> tuple[TemperonParams, State]:
    """The same with `changes` to the design, if they are ones that a saved state can go on with."""
    params, state = read_state(path)
    for name in _FIXED_BY_A_RUN:
        if name in changes and changes[name] != vars(params).get(name):
            raise InputError(f"{path} goes on with its own {name}, which cannot change")
    with named(path):
        params = dataclasses.replace(params, **changes)
        state.reward *= params.has_dot  # which the last move may have earned from a dot that is now gone
        state.check(params)
    return params, state
