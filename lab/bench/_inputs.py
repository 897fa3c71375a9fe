"""Synthetic inputs of any size, for timing. A function that takes a `folder` writes its input there."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_FEATURES, _CLASSES, _SIDE, _FAN_OUT = 12, 4, 28, 10


def blobs(rows: int) -> tuple[NDArray[np.float64], NDArray[Any]]:
    """Values and labels of overlapping classes."""
    rng, labels = np.random.default_rng(0), np.arange(rows) % _CLASSES
    centres = rng.normal(size=(_CLASSES, _FEATURES))
    return centres[labels] + rng.normal(size=(rows, _FEATURES)), labels


def table(folder: Path, rows: int) -> Path:
    """Those as a CSV file."""
    path, header = folder / "table.csv", ",".join([*(f"x{number}" for number in range(_FEATURES)), "label"])
    np.savetxt(path, np.column_stack(blobs(rows)), "%.5g", ",", header=header, comments="")
    return path


def images(folder: Path, count: int) -> Path:
    """Bright pixels on a black ground, of MNIST's size. Each has half its class's pixels, and noise."""
    rng, labels = np.random.default_rng(0), np.arange(count) % _CLASSES
    chances = np.where(rng.random((_CLASSES, _SIDE, _SIDE)) < 0.15, 0.5, 0.05)[labels]
    np.savez(path := folder / "images.npz", x=np.uint8(255) * (rng.random(chances.shape) < chances), y=labels)
    return path


def edges(folder: Path, cells: int) -> Path:
    """A ring in which each cell and each of the turtle's five senses reaches the next ten cells."""
    source, ahead = np.divmod(np.arange((cells + 5) * _FAN_OUT), _FAN_OUT)
    rows = source, (source + 1 + ahead) % cells, np.random.default_rng(0).uniform(-1, 1, len(source))
    np.savetxt(path := folder / "edges.csv", np.column_stack(rows), "%d,%d,%.4f")
    return path


def sweep(folder: Path, seeds: int) -> Path:
    """A sweep of the default Temperon."""
    (path := folder / "sweep.toml").write_text(f'processor = "temperon"\nseeds = {seeds}\n')
    return path
