"""Synthetic ultrasonic scans: rows are depth, columns are the probe's position, and lengths are in pixels.

Grains and flaws reflect, their echoes add with their phases, and the beam blurs the sum. Grey is its
strength in decibels.
"""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter

from aplysia.golden.lilarti.coding import Reals
from aplysia.golden.lilarti.net import Ints

REGION, GRID = 16, (4, 8)
"""A region's side, and the rows and columns of regions in a scan."""
FLAWS = ("none", "pore", "lamination", "crack")
SHARES = (0.55, 0.15, 0.15, 0.15)
BEAM = (0.6, 0.9)
"""The standard deviations of its blur."""
CONTRAST = (7, 13)
"""In decibels, a flaw's echo at its peak over the root mean square of the speckle around it."""
GAIN, UNEVENNESS, ATTENUATION = 3, 3, 6
"""In decibels: the deviations of a scan's gain and of the level within it, and the loss from top to foot."""
BLACK, WHITE = -24, 27
"""The decibels of grey 0 and grey 255."""


class Scans(NamedTuple):
    """Grey images, and for each of their regions the number of its flaw."""

    images: Ints
    flaws: Ints

    @property
    def regions(self) -> Ints:
        """Every region's image, in the order of `flaws.ravel()`."""
        tiles = self.images.reshape(-1, GRID[0], REGION, GRID[1], REGION).swapaxes(2, 3)
        return tiles.reshape(-1, REGION, REGION)


def speckle(rng: np.random.Generator, shape: tuple[int, int]) -> Reals:
    """The complex echo of many grains, with a mean square of 1."""
    echo = gaussian_filter(rng.normal(size=(*shape, 2)).view(complex)[..., 0], BEAM, mode="wrap")
    return np.asarray(echo / np.sqrt(np.mean(np.abs(echo) ** 2)))


def scans(count: int, seed: int) -> Scans:
    """That many scans."""
    rng, shape = np.random.default_rng([seed, 12]), (GRID[0] * REGION, GRID[1] * REGION)
    flaws, images = rng.choice(len(FLAWS), (count, *GRID), p=SHARES), []
    for kinds in flaws:
        echo = np.pad(speckle(rng, shape), REGION // 2)
        for row, column in np.argwhere(kinds) * REGION:
            strength = 10 ** (rng.uniform(*CONTRAST) / 20) * np.exp(2j * np.pi * rng.random())
            outline = _outline(FLAWS[kinds[row // REGION, column // REGION]], rng)
            echo[row : row + 2 * REGION, column : column + 2 * REGION] += strength * outline
        uneven = gaussian_filter(rng.normal(size=shape), REGION, mode="wrap")
        level = rng.normal(0, GAIN) + UNEVENNESS * (uneven - uneven.mean()) / uneven.std()
        level -= ATTENUATION * np.linspace(-0.5, 0.5, shape[0])[:, None]
        decibels = level + 20 * np.log10(np.abs(echo[(slice(REGION // 2, -REGION // 2),) * 2]))
        images.append(np.rint(np.interp(decibels, (BLACK, WHITE), (0, 255))))
    return Scans(np.array(images, np.uint8), flaws)


def _outline(flaw: str, rng: np.random.Generator) -> Reals:
    """A blurred disk or strip that peaks at 1, near the middle of a square twice a region's side."""
    down, right = np.indices((2 * REGION,) * 2) - (REGION - 0.5) - rng.uniform(-4, 4, (2, 1, 1))
    if flaw == "pore":
        inside = np.hypot(down, right) - rng.uniform(2, 3)
    else:
        tilt = np.radians(rng.uniform(-10, 10) if flaw == "lamination" else rng.uniform(40, 140))
        along, across = right * np.cos(tilt) + down * np.sin(tilt), down * np.cos(tilt) - right * np.sin(tilt)
        inside = np.maximum(np.abs(along) - rng.uniform(8, 12) / 2, np.abs(across) - 0.75)
    blurred = gaussian_filter((0.5 - inside).clip(0, 1), BEAM)
    return np.asarray(blurred / blurred.max())
