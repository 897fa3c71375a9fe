"""Runs a Temperon through its registers, in a simulator or on a board."""

import numpy as np
from numpy.typing import NDArray

from aplysia.boards.drivers import Driver, side_by_side
from aplysia.golden.bus import WORD_BITS, Bus, reads, writes
from aplysia.golden.temperon.formats import AGE_BITS, HEADING_BITS, MAX_AGE, REWARD_BITS, STILL_BITS, step_key
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.registers import (
    POSE_WORDS,
    Register,
    Shared,
    coordinates,
    record_words,
    shared_words,
)
from aplysia.golden.temperon.rows import from_rows, to_rows, to_words
from aplysia.golden.temperon.state import Record, State

_REWARD_PLACES = np.append(1 << np.arange(REWARD_BITS - 1), -1 << REWARD_BITS - 1)


def input_bits(params: TemperonParams, record: Record) -> NDArray[np.uint8]:
    """A row of bits for each step: its senses, and then any reward from the lowest bit up."""
    if not params.reward:
        return record.senses
    bits = record.rewards[:, np.newaxis] >> np.arange(REWARD_BITS) & 1
    return np.hstack([record.senses, bits.astype(np.uint8)])


class TemperonDriver(Driver):
    """The `TemperonRunner` for a Temperon in hardware."""

    def __init__(self, params: TemperonParams, bus: Bus) -> None:
        super().__init__(bus)
        self._params = params
        self._likelihoods = Register.LIKELIHOOD + np.arange(shared_words(params))

    def load(self, state: State) -> None:
        """Write every weight, output and likelihood, and place the turtle and the dot."""
        params = self._params
        self._step, self._seed, self._dot, self._pose = state.step, state.seed, state.dot, state.pose
        weights = to_words(params, state.weights, state.connected.astype(np.bool_), state.traces)
        outputs = to_rows(params, state.outputs[np.newaxis])
        places = [(*state.pose[first : first + 3], *state.dot) for first in range(0, len(state.pose), 3)]
        self._levels, self._ages = state.levels, state.ages
        shared = [state.key, state.mean, state.sensed << STILL_BITS | state.still]
        self._bus.transact(
            side_by_side(
                params.rows, writes(Register.WEIGHT, weights), writes(Register.STORE, np.arange(params.rows))
            ),
            side_by_side(
                params.groups, writes(Register.WEIGHT, outputs), writes([Register.OUTPUTS] * params.groups, 0)
            ),
            writes(self._likelihoods, shared if params.reward else state.levels << AGE_BITS | state.ages),
            writes(coordinates(params), [*np.ravel(places), *[state.reward] * params.reward]),
            writes(Register.KEY, step_key(state.seed, state.step)),
        )

    def run(self, record: Record, replay: bool) -> None:
        """Take a step for each row of `record`, reading each one's words while the next is under way."""
        params, steps = self._params, len(record.outputs)
        words = reads(Register.RECORD, record_words(params))
        if replay:
            bits = np.pad(input_bits(params, record), ((0, 0), (0, -params.inputs % WORD_BITS)))
            given = writes(Register.SENSES, np.packbits(bits, axis=1, bitorder="little").view("<u4"))
            run = side_by_side(
                steps, given, writes(Register.REPLAY, np.ones(steps, int)), np.tile(words, steps)
            )
        else:
            run = np.concatenate([writes(Register.RUN_RECORDED, steps), np.tile(words, steps)])
        # The hardware records the state in which a step starts, so the last outputs take one record more.
        active, pose = self._unpack(self._bus.transact(run, words))
        record.outputs[:] = active[1:, : params.cells]
        record.senses[:] = active[:-1, params.cells : params.sources]
        if params.reward:
            record.rewards[:] = active[:-1, params.sources :] @ _REWARD_PLACES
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
        # A run of no steps ends any replay, so that the record holds the turtle's own reward.
        look = [writes(Register.RUN, 0)] * params.reward + [reads(Register.RECORD, record_words(params))]
        active, pose = self._unpack(self._bus.transact(*look))
        words = from_rows(params, rows.view(np.int32))
        state = State(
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
        if params.reward:
            state.levels, state.ages = self._levels, self._ages
            state.traces = (words >> params.weight_bits).astype(np.int16, order="C")
            state.key, state.mean = int(entries[Shared.KEY]), int(entries[Shared.MEAN].astype(np.int32))
            state.sensed, state.still = divmod(int(entries[Shared.STILL]), 1 << STILL_BITS)
            state.reward = int(active[0, params.sources :] @ _REWARD_PLACES) * params.turtle
        return state

    def _unpack(self, words: NDArray[np.uint32]) -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
        """Records as a row of outputs and inputs, a bit each, and a pose each."""
        records = words.astype("<u4").reshape(-1, record_words(self._params))
        poses, bits = np.hsplit(records, [POSE_WORDS * self._params.turtles])
        positions = poses.view("<i4") >> HEADING_BITS
        pose = np.stack([positions[:, 0::2], positions[:, 1::2], poses[:, 0::2] % 2**HEADING_BITS], axis=-1)
        active = np.unpackbits(bits.view(np.uint8), 1, self._params.cells + self._params.inputs, "little")
        return active, pose.reshape(len(records), -1).astype(np.int32)
