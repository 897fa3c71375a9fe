"""A sheet's response table and its inverse."""

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.lilarti.genome import Response

STEEPNESS = 6
"""The logistic's argument runs over this range between onset and saturation."""


def table(response: Response) -> NDArray[np.int32]:
    """The output for each input from onset to saturation: the mean of a half cosine and a logistic."""
    x = np.linspace(-0.5, 0.5, response.saturation - response.onset + 1)
    cosine = np.sin(np.pi * x)
    logistic = np.tanh(STEEPNESS * x / 2) / np.tanh(STEEPNESS / 4)
    output = response.limit * (0.5 + x if response.straight else (2 + cosine + logistic) / 4)
    # The nudge makes an exact half round up whatever the platform's last bit.
    return np.asarray(np.floor(output + 0.5 + 1e-9), np.int32)


def inverse(response: Response) -> NDArray[np.int32]:
    """For each output from 0 to the limit, the least input, from onset up, that reaches it."""
    return (response.onset + np.searchsorted(table(response), np.arange(response.limit + 1))).astype(np.int32)
