"""What a page can ask for. Each is a JSON object whose `do` is the class's name in lower case."""

import re
from typing import Annotated

import msgspec

from aplysia.golden.errors import InputError

MAX_SPEED = 1e9


class _Action(msgspec.Struct, tag_field="do", tag=str.lower, forbid_unknown_fields=True):
    pass


class Run(_Action):
    """Go on until paused, or for `count` steps or passes."""

    count: Annotated[int, msgspec.Meta(ge=1, le=10**15)] | None = None


class Pause(_Action):
    pass


class Step(_Action):
    pass


class Speed(_Action):
    """Steps or passes a second. None is as fast as the engine goes."""

    rate: Annotated[float, msgspec.Meta(ge=0.1, le=MAX_SPEED)] | None


class Randomise(_Action):
    """Start again from the weights of `seed`. A page gives it in digits, since its numbers have 53 bits."""

    seed: int | Annotated[str, msgspec.Meta(pattern="^[0-9]+$", max_length=30)]
    cells: int | None = None
    reward: bool | None = None
    """A Temperon's size and rule stay as they are, unless these are given."""


class Undo(_Action):
    """Bring back the network that was last replaced or corrected."""


class Dot(_Action):
    x: float
    y: float


class Nudge(_Action):
    """Move the dot by this much, or as far as the world's edge."""

    x: float
    y: float


class Weight(_Action):
    cell: int
    source: int
    value: float


class Cut(_Action):
    """Cut a connection, in a design that has a mask. Setting its weight makes it again."""

    cell: int
    source: int


class Output(_Action):
    cell: int
    on: bool


class Draw(_Action):
    """Ask about a picture, row by row, from 0 for the background to 1."""

    ink: list[Annotated[float, msgspec.Meta(ge=0, le=1)]]


class Enter(_Action):
    """Set one of a table's inputs, counted from 0, to a number or a category. None is a missing value."""

    input: int
    value: float | str | None


class Sample(_Action):
    """Ask about the next example."""


class Teach(_Action):
    """Correct the answer to what is being asked: the number of the right class, for one of the questions."""

    answer: int
    question: int = 0


Edit = Randomise | Dot | Nudge | Weight | Cut | Output | Draw | Enter | Sample | Teach
Action = Run | Pause | Step | Speed | Undo | Edit

_DECODER: msgspec.json.Decoder[Action] = msgspec.json.Decoder(Action)
_RULES = {
    "seed": "the seed must be a whole number, 0 or more",
    "cells": "the number of cells must be a whole number",
    "count": "the count must be a whole number, 1 or more",
    "rate": f"the speed must be from 0.1 to {MAX_SPEED:,.0f} a second",
    "value": "the value must be a number",
    "ink": "ink must be a list of numbers from 0 to 1",
    **{name: f"the {name} must be a whole number" for name in ("cell", "source", "input", "answer")},
    **{name: f"the dot's {name} must be a number" for name in "xy"},
}
"""What a person is told of a field that has a wrong value."""


def parse(body: bytes) -> Action:
    try:
        return _DECODER.decode(body)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        cause, _, field = str(error).partition(" - at `$.")
        rule = _RULES.get(re.split(r"\W", field)[0])
        raise InputError(rule or f"not an action: {cause}") from None


def unsuited(edit: Edit, view: str) -> InputError:
    return InputError(f"the {view} view has no `{edit.__struct_config__.tag}` action")
