"""How alike two images are, so that a net is not asked to give one image two names."""

import numpy as np
from numpy.typing import ArrayLike

from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.coding import Reals
from aplysia.golden.lilarti.net import Ints

MAX_COMPARED = 20_000_000_000
"""Pairs of images times pixels."""


def similarity(first: ArrayLike, second: ArrayLike) -> float:
    """Say how alike two images are, from 0 for opposites to 1 for the same.

    Pixels that agree support each other by the inverse of their distance, so agreement in a cluster counts
    for more than the same agreement scattered.
    """
    a, b = np.asarray(first, float), np.asarray(second, float)
    if a.shape != b.shape or a.ndim != 2:
        raise InputError(f"images must have the same rows and columns, not {a.shape} and {b.shape}")
    return _clustered(1 - np.abs(a - b) / (np.ptp([a, b]) or 1))


def near_duplicates(images: Reals, labels: Ints, threshold: float) -> dict[int, int]:
    """Each image that is at least so similar to an earlier one with other labels, and that earlier one."""
    if not 0 < threshold <= 1:
        raise InputError(f"similarity must be above 0 and at most 1, not {threshold!r}")
    if len(images) * images.size // 2 > MAX_COMPARED:
        raise InputError(f"similarity: more than the limit of {MAX_COMPARED:,} pairs of images times pixels")
    support = _support(np.ones(images.shape[1:])).ravel()
    support /= support.sum()
    flat, scale = images.reshape(len(images), -1), np.ptp(images) or 1
    kept, twins = np.ones(len(images), bool), {}
    for later, image in enumerate(flat):
        # Similarity is at most the weighted mean agreement, which is cheap and rules out most pairs.
        possible = 1 - np.abs(flat[:later] - image) @ support / scale >= threshold
        for earlier in np.flatnonzero(
            possible & kept[:later] & (labels[:later] != labels[later]).any(axis=1)
        ):
            if similarity(images[earlier], images[later]) >= threshold:
                kept[later], twins[later] = False, int(earlier)
                break
    return twins


def _clustered(agreement: Reals) -> float:
    return float(np.sum(agreement * _support(agreement)) / np.sum(_support(np.ones_like(agreement))))


def _support(values: Reals) -> Reals:
    """At each pixel, the sum of all values, each over 1 + its distance."""
    rows, columns = values.shape
    down, across = np.ogrid[-rows:rows, -columns:columns]
    kernel = np.fft.ifftshift(1 / (1 + np.hypot(down, across)))
    spectrum = np.fft.rfft2(values, kernel.shape) * np.fft.rfft2(kernel)
    return np.asarray(np.fft.irfft2(spectrum, kernel.shape)[:rows, :columns])
