"""Synthetic Foucault shadows of a parabolic mirror, by ray optics. Lengths are in millimetres.

The slit and the knife move together along the axis. A ray comes back twice as far from the axis as the
mirror's normal passes it, and the part of the slit's image that then clears the knife is the brightness.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from aplysia.golden.lilarti.coding import Reals
from aplysia.golden.lilarti.net import Ints

RIM, CURVATURE, SLIT, WAVELENGTH = 75.0, 2400.0, 0.2, 550e-6
"""The mirror's radius and its radius of curvature, which make it a 150 mm f/8; and the light."""
KNIVES = (np.array([0.3, 0.7, 0.95]) * RIM) ** 2 / (2 * CURVATURE)
"""How far behind the centre of curvature the knife stands, to grey these zones of a true parabola."""
SIDE, SAMPLES = 24, 2
"""The camera's pixels across the mirror, and the rays across a pixel."""
FAULTS = ("none", "turned edge", "depressed centre", "zone", "asymmetry")
SIZES, TRACE = (0.2, 1.0), 0.04
"""In waves, peak to valley on the wavefront: a mirror's fault, and the most that it has of each other."""
PIXEL_NOISE, LAMP_NOISE, ALONG_NOISE, ACROSS_NOISE = 0.01, 0.02, 0.01, 0.002
"""Standard deviations: two shares of full brightness, and the knife's errors of position."""

Figure = Callable[[Reals, Reals], Reals]
"""The error of the wavefront in waves, at x and y in mirror radii. It is positive where the glass is high."""


class Mirrors(NamedTuple):
    """For each mirror, a picture at each of the `KNIVES`, the number of its fault, and that fault's size."""

    shadows: Reals
    faults: Ints
    sizes: Reals


def places(side: int = SIDE) -> tuple[Reals, Reals]:
    """The x and y of each pixel's centre, in mirror radii. The knife comes in along x."""
    x, y = np.meshgrid(*[(2 * np.arange(side) + 1) / side - 1] * 2)
    return x, y


def shadows(figure: Figure, along: Reals = KNIVES, across: Reals | float = 0, side: int = SIDE) -> Reals:
    """The brightness, from 0 to 1, for each position of the knife."""
    x, y = places(side * SAMPLES)

    def height(x: Reals) -> Reals:
        return RIM**2 * (x**2 + y**2) / (2 * CURVATURE) + figure(x, y) * WAVELENGTH / 2

    step = 1e-4
    ahead, behind = height(x + step), height(x - step)
    slope, distance = (ahead - behind) / (2 * step * RIM), CURVATURE - (ahead + behind) / 2
    miss = 2 * (RIM * x - slope * (distance + along[:, None, None])) - np.reshape(across, (-1, 1, 1))
    bright = (0.5 + miss / SLIT).clip(0, 1) * (x**2 + y**2 <= 1)
    return np.asarray(bright.reshape(-1, side, SAMPLES, side, SAMPLES).mean(axis=(2, 4)))


def faulty(sizes: Reals, rng: np.random.Generator) -> Figure:
    """A figure with that much of each of the four faults, whose widths, places and directions are drawn."""
    edge, centre, zone, width = rng.uniform((0.15, 0.25, 0.4, 0.08), (0.25, 0.4, 0.7, 0.12))
    sign, angle = rng.choice((-1, 1)), rng.uniform(0, np.pi)

    def figure(x: Reals, y: Reals) -> Reals:
        r = np.sqrt(x**2 + y**2)
        return np.asarray(
            -sizes[0] * ((r - 1 + edge).clip(0) / edge) ** 2
            - sizes[1] * (1 - (r / centre) ** 2).clip(0) ** 2
            + sizes[2] * sign * np.exp(-(((r - zone) / width) ** 2) / 2)
            + sizes[3] * ((x**2 - y**2) * np.cos(2 * angle) / 2 + x * y * np.sin(2 * angle))
        )

    return figure


def mirrors(count: int, seed: int) -> Mirrors:
    """That many mirrors, with each of the `FAULTS` in turn, as a noisy tester sees them."""
    rng, faults = np.random.default_rng([seed, 11]), np.arange(count) % len(FAULTS)
    amounts = rng.uniform(0, TRACE, (count, len(FAULTS)))
    amounts[np.arange(count), faults] = sizes = rng.uniform(*SIZES, count) * (faults > 0)
    pictures = []
    for amount in amounts[:, 1:]:
        along, across = KNIVES + rng.normal(0, ALONG_NOISE), rng.normal(0, ACROSS_NOISE, len(KNIVES))
        clean = shadows(faulty(amount, rng), along, across) * rng.normal(1, LAMP_NOISE)
        pictures.append(rng.normal(clean, PIXEL_NOISE))
    return Mirrors(np.array(pictures), faults, sizes)
