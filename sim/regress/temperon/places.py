"""Places for the turtle and the dot at which a sense or a wall hangs on the last bits of a sum."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from aplysia.golden.temperon import formats as f
from aplysia.sim.regress.draw import Rng, one_of, size

Place = tuple[int, int, int, int, int]
"""The turtle's x, y and heading, and the dot's x and y."""

_SPAN = 2 * f.WORLD_ONE
_TRIES = 100


class Margins(NamedTuple):
    """For each sense, the sum whose sign decides it."""

    ahead: int
    right: int
    pointing: int
    near: int

    @classmethod
    def at(cls, dx: int, dy: int, heading: int, cone: int, radius: int = f.NEAR) -> "Margins":
        """Those of a dot at (dx, dy) from the turtle, which is near within `radius`."""
        (sin, cos), (cone_sin, cone_cos) = _facing(heading), f.direction(cone / 2)
        ahead, right = dx * sin - dy * cos, dx * cos + dy * sin
        pointing = abs(right >> f.SINE_FRACTION) * cone_cos - (ahead >> f.SINE_FRACTION) * cone_sin
        near = dx * (dx >> f.NEAR_SHIFT) + dy * (dy >> f.NEAR_SHIFT) - radius * (radius >> f.NEAR_SHIFT)
        return cls(ahead, right, pointing, near)


def _facing(heading: int) -> tuple[int, int]:
    sin, cos = f.DIRECTIONS[heading].tolist()
    return sin, cos


def on_a_boundary(rng: Rng, cone: int, senses: Sequence[str] = Margins._fields, near: int = f.NEAR) -> Place:
    """One sense's margin is 0, 1 either way or a power of two, if a few tries find such a dot."""
    sense = one_of(rng, *senses)
    margin = one_of(rng, 0, 0, 1, -1, one_of(rng, 1, 1, -1) << int(rng.integers(34)))
    for _ in range(_TRIES):
        dx, dy, heading = _try_for(rng, sense, margin, cone, near)
        margins = Margins.at(dx, dy, heading, cone, near)
        if max(abs(dx), abs(dy)) <= _SPAN and getattr(margins, sense) == margin:
            break
    else:
        dx = dy = 0
    x, y = (int(rng.integers(max(0, -d), _SPAN - max(0, d), endpoint=True)) - f.WORLD_ONE for d in (dx, dy))
    return x, y, heading, x + dx, y + dy


def _try_for(rng: Rng, sense: str, margin: int, cone: int, near: int) -> tuple[int, int, int]:
    """A dot's offset and a heading. The dot is close, anywhere, or as far as the world allows."""
    side = one_of(rng, 1, -1)
    turn = {"ahead": 90 * side, "right": 90 + 90 * side, "pointing": side * cone / 2, "near": 0}[sense]
    wanted = rng.uniform(0, 360) if rng.random() < 0.7 else one_of(rng, 45, 135, 225, 315)
    heading = round((wanted - turn) * f.HEADINGS / 360) % f.HEADINGS
    bearing = math.radians(wanted if sense == "near" else 360 * heading / f.HEADINGS + turn)
    across, down = math.sin(bearing), -math.cos(bearing)
    if sense == "near":
        radius = math.sqrt(max(near**2 + (margin << f.NEAR_SHIFT), 0))
        dx, dy = round(radius * across), round(radius * down)
        total = near * (near >> f.NEAR_SHIFT) + margin
        return *_on_line(dx >> f.NEAR_SHIFT, dy >> f.NEAR_SHIFT, total, dx, dy), heading

    reach = int(_SPAN / max(abs(across), abs(down)))
    away = one_of(rng, size(rng, 0, reach), rng.uniform(0, reach), reach - size(rng, 0, reach))
    sin, cos = _facing(heading)
    if sense != "pointing":
        factors = (sin, -cos) if sense == "ahead" else (cos, sin)
        return *_on_line(*factors, margin, away * across, away * down), heading
    cone_sin, cone_cos = f.direction(cone / 2)
    aside, ahead = _on_line(
        cone_cos, -cone_sin, margin, away * cone_sin / f.STRIDE, away * cone_cos / f.STRIDE
    )
    right, forward = ((length + 0.5) * f.STRIDE / (sin**2 + cos**2) for length in (side * aside, ahead))
    return round(forward * sin + right * cos), round(right * sin - forward * cos), heading


def _on_line(a: int, b: int, total: int, x: float, y: float) -> tuple[int, int]:
    """The whole numbers nearest to (x, y) for which a x + b y is `total`, if there are any."""
    if not (common := math.gcd(a, b)):
        return round(x), round(y)
    a, b, total = a // common, b // common, total // common
    if not b:
        return a * total, round(y)
    first = total * pow(a, -1, b)
    second = (total - a * first) // b
    strides = round(((x - first) * b - (y - second) * a) / (a * a + b * b))
    return first + strides * b, second - strides * a


def at_a_wall(rng: Rng) -> Place:
    """A move forward ends on the walls ahead, just short of them, or past them by 1 or a power of two."""
    heading = int(rng.integers(f.HEADINGS))
    sin, cos = _facing(heading)

    def before(move: int) -> int:
        past = one_of(rng, 0, 1, -1, 1 << int(rng.integers(f.SINE_FRACTION)), -size(rng, 0, f.WORLD_ONE))
        return int(f.WORLD_ONE + min(past - abs(move), 0)) * (1 if move > 0 else -1)

    return before(sin), before(-cos), heading, 0, 0
