"""Runs a Temperon through its registers, in a simulator or on a board."""

import numpy as np
from numpy.typing import NDArray

from aplysia.boards.drivers import Driver
from aplysia.golden.bus import WORD_BITS, Bus, Requests, reads, writes
from aplysia.golden.temperon.formats import AGE_BITS, HEADING_BITS, MAX_AGE, step_key
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.registers import POSE_WORDS, Register, coordinates, record_words
from aplysia.golden.temperon.rows import from_rows, to_rows, to_words
from aplysia.golden.temperon.state import Record, State


class TemperonDriver(Driver):
    """The `TemperonRunner` for a Temperon in hardware."""

    def __init__(self, params: TemperonParams, bus: Bus) -> None:
        super().__init__(bus)
        self._params = params
        self._likelihoods = Register.LIKELIHOOD + np.arange(params.sources)

    def load(self, state: State) -> None:
        """Write every weight, output and likelihood, and place the turtle and the dot."""
        params = self._params
        self._step, self._seed, self._dot, self._pose = state.step, state.seed, state.dot, state.pose
        weights = to_words(params, state.weights, state.connected.astype(np.bool_))
        outputs = to_rows(params, state.outputs[np.newaxis])
        places = [(*state.pose[first : first + 3], *state.dot) for first in range(0, len(state.pose), 3)]
        self._bus.transact(
            side_by_side(
                params.rows, writes(Register.WEIGHT, weights), writes(Register.STORE, np.arange(params.rows))
            ),
            side_by_side(
                params.groups, writes(Register.WEIGHT, outputs), writes([Register.OUTPUTS] * params.groups, 0)
            ),
            writes(self._likelihoods, state.levels << AGE_BITS | state.ages),
            writes(coordinates(params), np.ravel(places)),
            writes(Register.KEY, step_key(state.seed, state.step)),
        )

    def run(self, record: Record, replay: bool) -> None:
        """Take a step for each row of `record`, reading each one's words while the next is under way."""
        params, steps = self._params, len(record.outputs)
        words = reads(Register.RECORD, record_words(params))
        if replay:
            bits = np.pad(record.senses, ((0, 0), (0, -params.senses % WORD_BITS)))
            given = writes(Register.SENSES, np.packbits(bits, axis=1, bitorder="little").view("<u4"))
            run = side_by_side(
                steps, given, writes(Register.REPLAY, np.ones(steps, int)), np.tile(words, steps)
            )
        else:
            run = np.concatenate([writes(Register.RUN_RECORDED, steps), np.tile(words, steps)])
        # The hardware records the state in which a step starts, so the last outputs take one record more.
        active, pose = self._unpack(self._bus.transact(run, words))
        record.outputs[:], record.senses[:] = active[1:, : params.cells], active[:-1, params.cells :]
        record.pose[:] = pose[:-1] if params.turtle else self._pose
        self._step += steps

    def state(self) -> State:
        """Read the whole state back."""
        params = self._params
        fetches = writes(Register.FETCH, np.arange(params.rows))
        rows = self._bus.transact(
            side_by_side(params.rows, fetches, reads(Register.WEIGHT, params.rows * params.lanes))
        )
        entries = self._bus.transact(reads(self._likelihoods)).astype(np.int64)
        active, pose = self._unpack(self._bus.transact(reads(Register.RECORD, record_words(params))))
        words = from_rows(params, rows.view(np.int32))
        return State(
            weights=(words >> params.masked).astype(params.weight_type, order="C"),
            connected=words & 1 == 0 if params.masked else np.zeros((0, 0), np.bool_),
            outputs=active[0, : params.cells].astype(np.bool_),
            levels=entries >> AGE_BITS,
            ages=entries & MAX_AGE,
            pose=tuple(pose[0].tolist()) if params.turtle else self._pose,
            dot=self._dot,
            step=self._step,
            seed=self._seed,
        )

    def _unpack(self, words: NDArray[np.uint32]) -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
        """Records as a row of active sources and a pose each."""
        records = words.astype("<u4").reshape(-1, record_words(self._params))
        poses, bits = np.hsplit(records, [POSE_WORDS * self._params.turtles])
        positions = poses.view("<i4") >> HEADING_BITS
        pose = np.stack([positions[:, 0::2], positions[:, 1::2], poses[:, 0::2] % 2**HEADING_BITS], axis=-1)
        active = np.unpackbits(bits.view(np.uint8), 1, self._params.sources, "little")
        return active, pose.reshape(len(records), -1).astype(np.int32)


def side_by_side(times: int, *parts: Requests) -> Requests:
    """Cut each part into `times` equal pieces, and take one piece of each in turn."""
    return np.hstack([part.reshape(times, len(part) // max(times, 1)) for part in parts]).ravel()
