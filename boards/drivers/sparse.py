"""Runs a sparse Temperon through its registers, in a simulator or on a board."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from aplysia.boards.drivers import Driver, side_by_side
from aplysia.golden.bus import Bus, Requests, reads, writes
from aplysia.golden.errors import InputError
from aplysia.golden.sparse.params import SparseParams
from aplysia.golden.sparse.registers import Register
from aplysia.golden.sparse.state import EMPTY, SparseState, Wiring
from aplysia.golden.temperon.formats import AGE_BITS, MAX_AGE
from aplysia.golden.temperon.state import Record, State

_POSE = (Register.X, Register.Y, Register.HEADING)


class SparseDriver(Driver):
    """The `SparseRunner` for hardware, in which no source can reach two cells of one bank."""

    def __init__(self, params: SparseParams, bus: Bus) -> None:
        super().__init__(bus)
        self._params, self._sources = params, np.arange(params.sources)
        self._places = Register.OUTPUTS + np.arange(params.groups)

    def load(self, state: State) -> None:
        """Write every connection, output and likelihood, and place the turtle and the dot."""
        assert isinstance(state, SparseState)
        outputs = np.pad(state.outputs, (0, -len(state.outputs) % self._params.fan_out))
        self._bus.transact(
            self._storing(self._sources, Wiring(state.targets, state.weights)),
            writes(self._places, _words(outputs.reshape(len(self._places), -1))),
            writes(Register.LIKELIHOOD + self._sources, state.levels << AGE_BITS | state.ages),
            writes([*_POSE, Register.DOT_X, Register.DOT_Y], [*state.pose, *state.dot]),
        )
        self._step, self._seed, self._dot, self._pose = state.step, state.seed, state.dot, state.pose

    def run(self, record: Record, replay: bool) -> None:
        """Take a step for each row of `record`. The hardware waits while each is read."""
        params, steps = self._params, len(record.outputs)
        words = self._bus.transact(
            side_by_side(
                steps,
                reads([*_POSE, Register.SENSES], steps),
                writes(Register.SENSES, _words(record.senses) if replay else np.zeros(0)),
                writes(Register.REPLAY if replay else Register.RUN, np.ones(steps, int)),
                reads(self._places, steps),
            )
        )
        pose, senses, outputs = np.hsplit(words.reshape(steps, 4 + params.groups), [3, 4])
        record.pose[:] = pose.astype(np.int32) if params.turtle else self._pose
        record.outputs[:] = _bits(outputs, params.fan_out)[:, : params.cells]
        if not replay:
            record.senses[:] = _bits(senses, params.senses)
        self._step += steps

    def state(self) -> SparseState:
        """Read the whole state back."""
        params, wiring = self._params, self._fetch(self._sources)
        entries = self._bus.transact(reads(Register.LIKELIHOOD + self._sources)).astype(np.int64)
        pose, outputs = np.split(self._bus.transact(reads([*_POSE, *self._places])), [3])
        return SparseState(
            **wiring._asdict(),
            outputs=_bits(outputs[np.newaxis], params.fan_out)[0, : params.cells].astype(np.bool_),
            levels=entries >> AGE_BITS,
            ages=entries & MAX_AGE,
            pose=tuple(pose.astype(np.int32).tolist()) if params.turtle else self._pose,
            dot=self._dot,
            step=self._step,
            seed=self._seed,
        )

    def row(self, source: int) -> Wiring:
        """Read one source's connections."""
        return Wiring(*(rows[0] for rows in self._fetch(np.array([source]))))

    def rewire(self, source: int, row: Wiring) -> None:
        """Write them."""
        self._bus.transact(self._storing(np.array([source]), Wiring(*np.atleast_2d(*row))))

    def _storing(self, sources: NDArray[Any], wiring: Wiring) -> Requests:
        params, made = self._params, wiring.targets != EMPTY
        rows, cells = np.nonzero(made)[0], wiring.targets[made].astype(np.int64)
        places, banks = np.divmod(cells, params.fan_out)
        words, held = np.zeros((2, *made.shape), np.int64)
        held[rows, banks] = cells
        if len(lost := np.flatnonzero(held[rows, banks] != cells)):
            row, bank, cell = rows[lost[0]], banks[lost[0]], cells[lost[0]]
            raise InputError(
                f"source {sources[row]} reaches cells {cell} and {held[row, bank]}, which are both in bank "
                f"{bank} (cell % {params.fan_out}); the hardware holds one connection from a source to each "
                "bank, and the golden engine any"
            )
        weights = wiring.weights[made].astype(np.int64) % 2**params.weight_bits
        words[rows, banks] = (1 << params.place_bits | places) << params.weight_bits | weights
        return side_by_side(
            len(sources), writes(Register.CONNECTION, words), writes(Register.STORE + sources, 0)
        )

    def _fetch(self, sources: NDArray[Any]) -> Wiring:
        params, count = self._params, len(sources)
        asked = writes(Register.FETCH + sources, 0), reads(Register.CONNECTION, count * params.fan_out)
        words = self._bus.transact(side_by_side(count, *asked)).reshape(count, -1)
        made, places = np.divmod(words >> params.weight_bits, 1 << params.place_bits)
        targets = np.where(made, places * params.fan_out + np.arange(params.fan_out), EMPTY)
        return Wiring(targets.astype(np.int32), words.astype(np.int16)).in_order()


def _words(bits: NDArray[Any]) -> NDArray[np.int64]:
    """A word for each row."""
    return np.asarray(bits.astype(np.int64) @ (1 << np.arange(bits.shape[1])))


def _bits(words: NDArray[Any], width: int) -> NDArray[Any]:
    """Each row of words, `width` bits to a word, as a row of bits."""
    return np.reshape(words[..., np.newaxis] >> np.arange(width) & 1, (len(words), words.shape[1] * width))
