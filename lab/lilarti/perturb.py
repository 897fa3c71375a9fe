"""The report's six ways of spoiling images, with which to test how well a net copes.

Each takes a stack of images and returns a new one, so you can apply one after another. Row 0 is at the top.
What moves off the image is lost, and where two pixels meet the brighter stays.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aplysia.golden.errors import InputError, whole_number
from aplysia.golden.lilarti.genome import MAX_NEURONS, MAX_OUTPUT
from aplysia.lab.lilarti.figures import Images

Seed = int | np.random.Generator


def rotate(images: ArrayLike, degrees: float) -> Images:
    """Turn anticlockwise about the middle."""
    if not np.isfinite(degrees):
        raise InputError(f"degrees must be a number, not {degrees!r}")
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return _transform(_stack(images), np.array([[cos, -sin], [sin, cos]]))


def translate(images: ArrayLike, down: int, right: int) -> Images:
    """Move by whole pixels."""
    step = [whole_number("a move", pixels, -MAX_NEURONS, MAX_NEURONS) for pixels in (down, right)]
    stack = _stack(images)
    return _move(stack, np.argwhere(stack)[:, 1:] + step)


def scale(images: ArrayLike, height: float, width: float) -> Images:
    """Stretch or shrink about the middle, by a factor for each side."""
    if not all(0.01 <= factor <= 100 for factor in (height, width)):
        raise InputError(f"scale factors must be from 0.01 to 100, not {height!r} and {width!r}")
    return _transform(_stack(images), np.diag([float(height), float(width)]))


def thin(images: ArrayLike, pixels: int, seed: Seed = 0) -> Images:
    """Turn off that many lit pixels of each image, chosen at random, or all of them if it has fewer."""
    whole_number("pixels", pixels, 0, MAX_NEURONS)
    stack = _stack(images)
    flat = stack.reshape(len(stack), stack.shape[1] * stack.shape[2])
    lit_first = np.argsort(np.random.default_rng(seed).random(flat.shape) + (flat == 0), axis=1)
    np.put_along_axis(flat, lit_first[:, :pixels], 0, axis=1)
    return flat.reshape(stack.shape)


def amplitude_noise(images: ArrayLike, amount: int, seed: Seed = 0) -> Images:
    """Add uniform noise of up to `amount` either way to every pixel, within the range of an input."""
    whole_number("amount", amount, 0, MAX_OUTPUT)
    stack = _stack(images)
    noise = np.random.default_rng(seed).integers(-amount, amount + 1, stack.shape)
    return np.clip(stack + noise, 0, MAX_OUTPUT).astype(np.int32)


def position_noise(images: ArrayLike, distance: int, seed: Seed = 0) -> Images:
    """Move each lit pixel on its own, by up to `distance` along each side."""
    whole_number("distance", distance, 0, MAX_NEURONS)
    stack = _stack(images)
    places = np.argwhere(stack)[:, 1:]
    return _move(stack, places + np.random.default_rng(seed).integers(-distance, distance + 1, places.shape))


def _stack(images: ArrayLike) -> Images:
    stack = np.asarray(images)
    if stack.ndim != 3:
        raise InputError(f"images must be an array of images x rows x columns, not of shape {stack.shape}")
    if not ((stack >= 0) & (stack <= MAX_OUTPUT)).all():
        raise InputError(f"pixels must be from 0 to {MAX_OUTPUT}")
    return np.rint(stack).astype(np.int32)


def _on_retina(stack: Images, places: NDArray[np.intp]) -> NDArray[np.bool_]:
    return np.asarray(((places >= 0) & (places < stack.shape[1:])).all(axis=1))


def _move(stack: Images, places: NDArray[np.intp]) -> Images:
    """Put each lit pixel, in the order of `np.argwhere`, in its new place."""
    kept = _on_retina(stack, places)
    moved = np.zeros_like(stack)
    np.maximum.at(moved, (np.nonzero(stack)[0][kept], *places[kept].T), stack[stack != 0][kept])
    return moved


def _transform(stack: Images, matrix: NDArray[np.float64]) -> Images:
    middle = (np.array(stack.shape[1:]) - 1) / 2

    def mapped(places: NDArray[np.intp], by: NDArray[np.floating]) -> NDArray[np.intp]:
        exact = np.round((places - middle) @ by.T + middle, 9)
        return np.asarray(np.floor(exact + 0.5), np.intp)

    # Pushing pixels alone leaves gaps in a line that grows, and pulling alone drops one that shrinks.
    pushed = _move(stack, mapped(np.argwhere(stack)[:, 1:], matrix))
    places = np.argwhere(np.ones(stack.shape[1:]))
    origins = mapped(places, np.linalg.inv(matrix))
    kept = _on_retina(stack, origins)
    pulled = np.zeros_like(stack)
    pulled[:, *places[kept].T] = stack[:, *origins[kept].T]
    return np.maximum(pushed, pulled)
