"""The files that the manual's examples expect a reader to have."""

import shutil

import numpy as np
import pytest
import soundfile
from sklearn.datasets import load_wine

from .manual import ROOT


@pytest.fixture
def readers_files(tmp_path):
    """Wine is scikit-learn's; the rest is synthetic."""
    shutil.copy(ROOT / "examples/table/machines.csv", tmp_path)
    rng, wine = np.random.default_rng(0), load_wine()
    table = np.column_stack([wine.target, rng.integers(3, size=len(wine.target)), wine.data])
    header = ",".join(["cultivar", "taster", *wine.feature_names])
    np.savetxt(tmp_path / "wine.csv", table, "%g", ",", header=header, comments="")
    np.savetxt(tmp_path / "weights.csv", rng.uniform(-1, 1, (4, 7)) * (1 - np.eye(4, 7)), "%.2f", ",")
    turn = np.linspace(0, 2 * np.pi, 200)
    loop = np.column_stack([np.sin(turn), np.sin(2 * turn)])
    np.savetxt(tmp_path / "tube.csv", loop, "%.4f", ",", header="R,X", comments="")
    for part in ("train", "test"):
        for speaker, hertz in (("ada", 300), ("bob", 1500)):
            (folder := tmp_path / "voices" / part / speaker).mkdir(parents=True)
            for take in range(3):
                tone = np.sin(2 * np.pi * hertz * np.arange(2000) / 8000) + rng.normal(0, 0.1, 2000)
                soundfile.write(folder / f"{take}.wav", tone / 2, 8000)
