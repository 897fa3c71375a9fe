"""A case: a design and a list of actions. Its file is JSON, and needs nothing else to be played again."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from aplysia.golden.bus import ADDRESS_BITS, REQUEST, WORD_BITS, Requests
from aplysia.golden.errors import InputError

SUFFIX = ".case.json"
MAX_BYTES = 16 << 20
_BYTE = re.compile(r"byte (\d+)(?=\)$)")

Count = Annotated[int, msgspec.Meta(ge=0, le=1 << 30)]
Bit = Annotated[int, msgspec.Meta(ge=0, le=1)]
Word = Annotated[int, msgspec.Meta(ge=0, lt=1 << WORD_BITS)]
Address = Annotated[int, msgspec.Meta(ge=0, lt=1 << ADDRESS_BITS)]
Request = tuple[Bit, Address, Word]
"""Whether it is a write, its address and its data."""


class Action(
    msgspec.Struct,
    tag_field="do",
    tag=str.lower,
    kw_only=True,
    omit_defaults=True,
    forbid_unknown_fields=True,
):
    """One thing that a host does. A list of values that is too short for the design repeats: see `tiled`."""

    reset_at: Count | None = None
    """The cycle of the action in which a reset cuts it off, if it lasts that long."""


class Paced(Action, kw_only=True):
    """An action on the register bus. Each list says in turn for how many cycles the host goes and pauses."""

    idle: Sequence[Count] = ()
    """In a pause it offers no new request."""
    stall: Sequence[Count] = ()
    """In a pause it takes no word."""


class Send(Paced, kw_only=True):
    """Requests in an order that no driver uses. Only the cycle model can predict their effect."""

    requests: Sequence[Request] = ()


class Case(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What to play. `design` holds the parameters that are not defaults; `test` says where it came from."""

    version: Literal[1] = 1
    suite: str
    test: str = "saved"
    design: dict[str, Any]
    actions: list[dict[str, Any]]

    def text(self) -> str:
        """The case's file, with an action on each line."""
        head = msgspec.json.encode(msgspec.structs.replace(self, actions=[])).decode().removesuffix("]}")
        return (
            head + ",".join(f"\n{msgspec.json.encode(action).decode()}" for action in self.actions) + "\n]}\n"
        )

    @classmethod
    def read(cls, path: Path) -> "Case":
        """The case in a file. Its suite checks the design and the actions."""
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: a case may have at most {MAX_BYTES:,} bytes")
        text = path.read_text("utf-8-sig", "replace").encode()
        try:
            return msgspec.json.decode(text, type=cls)
        except (msgspec.DecodeError, RecursionError) as error:
            cause = _BYTE.sub(lambda at: f"line {len(text[: int(at[1]) + 1].splitlines())}", str(error))
            raise InputError(f"{path}: not a regression case: {cause}") from None


def plain(value: Any) -> Any:
    """A value as it would be after a trip through a file."""
    return msgspec.json.decode(msgspec.json.encode(value))


def tiled(values: Sequence[int], shape: int | tuple[int, ...], default: int = 0) -> NDArray[np.int64]:
    """`values` repeated or cut to fill `shape`. So a list can shrink freely, and suits any design."""
    return np.resize(np.array(values or [default], np.int64), shape)


def as_requests(requests: Sequence[Request]) -> Requests:
    """Requests for a `Bus`."""
    return np.array([tuple(request) for request in requests], REQUEST)
