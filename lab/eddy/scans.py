"""Synthetic scans after the report's test piece: a hole in a tube wall, some way from an artifact.

The wall, the holes' depths, the kinds of artifact, the distances, the step and the frequencies are the
report's. It gives nothing else, so the other values are ours. The wall is taken to be flat.
"""

import functools
import itertools

import numpy as np

from aplysia.lab.eddy.dodd_deeds import Coil, Phasors, Plate

MIL = 25.4e-6

HERTZ = (100e3, 500e3)
WALL = Plate(thickness=50 * MIL, conductivity=1e6)
"""About the conductivity of the nickel alloys in steam generators."""
COIL = Coil(inner_radius=40 * MIL, outer_radius=120 * MIL, length=40 * MIL, lift_off=10 * MIL, turns=100)
ARTIFACTS = {
    "tube support": Plate(thickness=750 * MIL, conductivity=5e6, permeability=100),
    "magnetite": Plate(thickness=20 * MIL, conductivity=0, permeability=5),
    "copper": Plate(thickness=5 * MIL, conductivity=5.8e7),
}
GAP = 8 * MIL
"""Between the wall and an artifact."""
FADE = 500 * MIL
"""An artifact's reflection fades as a Gaussian of this deviation: to 1% at 1.5 inches, where the report's
was last seen."""
HOLE_RADIUS = 62.5 * MIL
DEPTHS = (10, 20, 30, 40, 50)
"""In mils, from the far side of the wall. The last goes through."""
DISTANCES = tuple(range(100, 1501, 100))
"""In mils, from the middle of the artifact to the hole."""
PLACES = np.arange(-2000, 2001, 10) * MIL
"""Where the coil is read, from the middle of the artifact."""
NOISE = 0.005
"""The deviation of the noise in R and in X, as a share of the through-hole's peak at that frequency."""

LABELS = np.array(list(itertools.product(*map(range, map(len, (ARTIFACTS, DEPTHS, DISTANCES))))))
"""Each scan's artifact, depth and distance, by their numbers."""


def scans(seed: int = 0, noise: float = NOISE) -> Phasors:
    """R + jX in ohms, less that of the bare wall: 225 scans x 2 frequencies x 401 places."""
    clean = _clean_scans()
    peaks = np.array([np.abs(_holes(hertz, 0, 0)[-1]).max() for hertz in HERTZ])
    real, imaginary = np.random.default_rng([seed, 5]).normal(size=(2, *clean.shape))
    return np.asarray(clean + noise * peaks[:, None] * (real + 1j * imaginary))


@functools.cache
def _clean_scans() -> Phasors:
    shape = len(ARTIFACTS), len(DEPTHS), len(DISTANCES), len(HERTZ), len(PLACES)
    clean = np.zeros(shape, np.complex128)
    cover = np.exp(-((PLACES / FADE) ** 2) / 2)
    for channel, hertz in enumerate(HERTZ):
        bare = COIL.impedance_change(hertz, WALL)
        for kind, artifact in enumerate(ARTIFACTS.values()):
            behind = artifact.reflection(COIL.a, hertz) * np.exp(-2 * COIL.a * GAP)
            passing = COIL.impedance_change(hertz, WALL, cover[:, None] * behind) - bare
            for far, place in enumerate(np.multiply(DISTANCES, MIL)):
                holes = _holes(hertz, place, np.interp(place, PLACES, cover) * behind)
                clean[kind, :, far, channel] = passing + holes
    return clean.reshape(len(LABELS), *shape[-2:])


def _holes(hertz: float, place: float, behind: Phasors | float) -> Phasors:
    """The signal along the scan of a hole of each depth at that place."""
    slices, points = DEPTHS[-1], 64
    depths = WALL.thickness - (np.arange(slices) + 0.5) * MIL
    radii = np.linspace(0, 4 * COIL.outer_radius, 49)
    columns = np.cumsum(COIL.void_change(hertz, WALL, depths, radii, behind), axis=0)[np.subtract(DEPTHS, 1)]
    turn = np.arange(points) + 0.5  # a sunflower's seeds cover a disc evenly
    disc = place + HOLE_RADIUS * np.sqrt(turn / points) * np.exp(1j * np.pi * (3 - 5**0.5) * turn)
    apart = np.abs(PLACES[:, None] - disc)
    volume = np.pi * HOLE_RADIUS**2 * MIL
    return np.array([volume * np.interp(apart, radii, column, right=0).mean(axis=1) for column in columns])
