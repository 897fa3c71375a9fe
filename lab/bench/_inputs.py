"""Synthetic inputs of any size, for timing."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_FEATURES, _CLASSES = 12, 4


def blobs(rows: int) -> tuple[NDArray[np.float64], NDArray[Any]]:
    """Values and labels of overlapping classes."""
    rng, labels = np.random.default_rng(0), np.arange(rows) % _CLASSES
    centres = rng.normal(size=(_CLASSES, _FEATURES))
    return centres[labels] + rng.normal(size=(rows, _FEATURES)), labels


def table_file(folder: Path, rows: int) -> Path:
    """Those as a CSV file."""
    path, header = folder / "table.csv", ",".join([*(f"x{number}" for number in range(_FEATURES)), "label"])
    np.savetxt(path, np.column_stack(blobs(rows)), "%.5g", ",", header=header, comments="")
    return path


def sweep_file(folder: Path, seeds: int) -> Path:
    """A sweep of the default Temperon."""
    path = folder / "sweep.toml"
    path.write_text(f'processor = "temperon"\nseeds = {seeds}\n')
    return path
