"""The network, one clock cycle at a time.

Each cycle a token enters the pipeline: a visit to an active source, the end of a group, an access by
the host, or nothing. `timing` says at which stage each of its effects shows; the rules say what they are.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.bus import WORD_BITS
from aplysia.golden.jit import inline
from aplysia.golden.temperon import formats, reward
from aplysia.golden.temperon.compiled import THESIS, is_plain, readable
from aplysia.golden.temperon.formats import AGE_BITS, LEVEL_BITS, LEVEL_STEP, MAX_AGE
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.registers import Shared, words_for
from aplysia.golden.temperon.rows import to_words
from aplysia.golden.temperon.rules import exceeds, is_overgrown, oscillate, rescaled, stimulate, update
from aplysia.golden.temperon.timing import (
    LANE_STAGE,
    LEVEL_STAGE,
    REST,
    SCAN_LATENCY,
    SETTLED_STAGE,
    WRITE_STAGE,
)

NOTHING, VISIT, END, WIPE, RESCALE, RESCALE_END = range(6)
FETCH, STORE, PUSH, ROTATE, OUTPUTS, READ_LIKELIHOOD, WRITE_LIKELIHOOD = range(6, 13)
LISTEN, TEACH, TAUGHT = range(13, 16)
"""With `reward`, a group has a `LISTEN` for every source, an `END`, a `TEACH` for each, and a `TAUGHT`."""

_TOKEN = np.dtype(
    [(name, np.int64) for name in ("kind", "row", "source", "last", "marked", "data", "cancelled")]
)
_STAGES = 16
_COUNTS = ("cycle", "step", "key", "group", "visited", "count", "turn", "undivided")
_REWARDS = ("draw", "mean", "still", "sensed", "surprise")
_FLAGS = ("busy", "valid", "rescaling", "overgrown")
_CYCLES = ("reset_at", "rested_at", "cooled_at", "scan_at")
_REGISTERS = np.dtype([(name, np.int64) for name in _COUNTS + _REWARDS + _FLAGS + _CYCLES])

PROBES = [
    *(
        (name, np.uint8)
        for name in ("busy", "visit", "outputs_valid", "marked", "level_write", "weight_write")
    ),
    *((name, np.uint32) for name in ("source", "level_source", "level", "weight_row")),
    ("step", np.int64),
]


class Network(NamedTuple):
    """Everything that the network's hardware holds."""

    params: TemperonParams
    plain: bool
    registers: NDArray[Any]
    pipeline: NDArray[Any]
    ram: NDArray[np.int32]
    buffer: NDArray[np.int32]
    sums: NDArray[np.int64]
    turns: NDArray[np.bool_]
    """Each lane's outputs, by group, with the group whose turn it is first."""
    overgrown: NDArray[np.bool_]
    """In the same order, the cells that have a weight past 20."""
    outputs: NDArray[np.uint32]
    """The outputs as the rest of the chip sees them, a cycle later and 32 to a word."""
    active: NDArray[np.int64]
    """The numbers of the active sources or, with `reward`, whether each source is active."""
    levels: NDArray[np.int64]
    stimulated: NDArray[np.int64]
    chances: NDArray[np.int64]
    """With `reward`: for each lane, its draw and its luck."""


def new_network(params: TemperonParams, weights: NDArray[Any] | None = None) -> Network:
    """A network that has yet to be reset."""
    ram = np.zeros((params.rows, params.lanes), np.int32)
    if weights is not None:
        ram[:] = to_words(params, weights)
    return Network(
        readable(params),
        is_plain(params),
        np.zeros(1, _REGISTERS),
        np.zeros(_STAGES, _TOKEN),
        ram,
        np.zeros(params.lanes, np.int32),
        np.zeros(params.lanes, np.int64),
        np.zeros((params.groups, params.lanes), np.bool_),
        np.zeros((params.groups, params.lanes), np.bool_),
        np.zeros(words_for(params.cells), np.uint32),
        np.zeros(params.sources, np.int64),
        np.zeros(params.sources, np.int64),
        np.zeros(params.sources, np.int64),
        np.zeros((params.lanes, 2), np.int64),
    )


@inline
def _token(network: Network, stage: int) -> Any:
    return network.pipeline[(network.registers[0]["cycle"] - stage) & (_STAGES - 1)]


@inline
def bit(words: NDArray[np.uint32], number: int) -> int:
    """One bit of an array of bus words."""
    return int(words[number // WORD_BITS]) >> number % WORD_BITS & 1


@inline
def signed(word: int, bits: int) -> int:
    """The low bits of a word, as a signed number."""
    sign = 1 << bits - 1
    return (word + sign) % (2 * sign) - sign


@inline
def reset(network: Network) -> None:
    """Cancel all work, and start to sweep the likelihoods and to wipe the lanes."""
    r = network.registers[0]
    r["step"], r["scan_at"] = 1, -1
    r["busy"] = r["valid"] = r["rescaling"] = r["overgrown"] = 0
    r["draw"] = r["mean"] = r["still"] = r["sensed"] = 0
    r["reset_at"], r["rested_at"], r["cooled_at"] = r["cycle"], r["cycle"] + len(network.levels) + REST, 0
    for stage in range(_STAGES):
        # The banks have no reset, so a token that has reached them still has its effect on the lanes.
        token = _token(network, stage)
        token["last"], token["cancelled"] = 0, 1
        if not LANE_STAGE - 1 <= stage <= WRITE_STAGE:
            token["kind"] = NOTHING
        elif stage < WRITE_STAGE:
            token["marked"] = 0
            token["kind"] = NOTHING if token["kind"] == STORE else token["kind"]
    network.levels[:] = LEVEL_STEP
    network.stimulated[:] = 0


@inline
def can_step(network: Network) -> bool:
    """Whether a step may start in this cycle."""
    r = network.registers[0]
    return bool(not r["busy"] and not r["overgrown"] and r["cycle"] >= r["rested_at"])


@inline
def can_access(network: Network) -> bool:
    """Whether the host may reach the network in this cycle."""
    r = network.registers[0]
    return bool(can_step(network) and r["cycle"] >= r["cooled_at"])


@inline
def start_step(network: Network, senses: NDArray[np.uint32]) -> None:
    """List the active sources: the cells that are on, then the senses that are."""
    r = network.registers[0]
    count, cells = 0, network.params.cells
    if network.params.reward:
        _start_rewarded(network, senses)
        return
    for source in range(len(network.active)):
        network.active[count] = source
        count += bit(network.outputs, source) if source < cells else bit(senses, source - cells)
    r["key"], r["undivided"] = r["key"] + 1, 0
    _start_scan(network, count)


@inline
def _start_rewarded(network: Network, inputs: NDArray[np.uint32]) -> None:
    r, p = network.registers[0], network.params
    heard = folded = 0
    for cell in range(p.cells):
        network.active[cell] = bit(network.outputs, cell)
    for number in range(p.senses):
        network.active[p.cells + number] = bit(inputs, number)
        folded ^= bit(inputs, number) << number % formats.SENSED_BITS
    for number in range(formats.REWARD_BITS):
        heard |= bit(inputs, p.senses + number) << number
    r["surprise"] = reward.surprise(signed(heard, formats.REWARD_BITS), int(r["mean"]))
    r["mean"] += r["surprise"]
    r["still"], r["sensed"] = reward.stillness(int(r["still"]), folded != r["sensed"]), folded
    r["draw"] = (r["draw"] + reward.draws_afresh(int(r["still"]))) % 2**WORD_BITS
    _start_scan(network, p.sources)


@inline
def _start_scan(network: Network, count: int) -> None:
    r = network.registers[0]
    r["busy"], r["scan_at"] = 1, r["cycle"] + SCAN_LATENCY
    r["group"], r["visited"], r["count"] = 0, 0, count


@inline
def access(network: Network, kind: int, index: int, data: int) -> None:
    """Enter one of the host's accesses. `index` is its row or its source."""
    r, token = network.registers[0], _token(network, 0)
    token["kind"], token["row"], token["source"], token["data"] = kind, index, index, data
    if network.params.reward and kind >= READ_LIKELIHOOD:
        token["data"] = _share(r, index % 4, kind == WRITE_LIKELIHOOD, data)
        r["rested_at"] = r["cycle"] + 1 + REST
    elif kind == READ_LIKELIHOOD:
        age = min(r["step"] - network.stimulated[index], MAX_AGE)
        token["data"] = network.levels[index] << AGE_BITS | age
    elif kind == WRITE_LIKELIHOOD:
        token["data"] = network.levels[index] = data >> AGE_BITS & (1 << LEVEL_BITS) - 1
        network.stimulated[index] = r["step"] - (data & MAX_AGE)
    if kind == STORE or kind == OUTPUTS or kind == WRITE_LIKELIHOOD:  # noqa: SIM109 (quicker in Numba)
        r["rested_at"] = r["cycle"] + 1 + REST


@inline
def _share(r: Any, index: int, write: bool, data: int) -> int:
    """Write one of the `Shared` words if asked to, and return it."""
    if index == Shared.KEY:
        r["draw"] = data if write else r["draw"]
        return int(r["draw"])
    if index == Shared.MEAN:
        r["mean"] = signed(data, formats.MEAN_BITS) if write else r["mean"]
        return int(r["mean"])
    if write:
        r["still"] = data % 2**formats.STILL_BITS
        r["sensed"] = (data >> formats.STILL_BITS) % 2**formats.SENSED_BITS
    return int(r["sensed"] << formats.STILL_BITS | r["still"])


@inline
def reply(network: Network) -> int:
    """The word that answers a read in this cycle, or -1."""
    token = _token(network, WRITE_STAGE)
    answers = token["kind"] in (ROTATE, READ_LIKELIHOOD) and not token["cancelled"]
    return int(token["data"]) & (1 << WORD_BITS) - 1 if answers else -1


@inline
def begin_cycle(network: Network) -> None:
    """Enter the scanner's token, if it has one."""
    r, token = network.registers[0], _token(network, 0)
    token["kind"] = WIPE if r["cycle"] - r["reset_at"] < len(network.levels) else NOTHING
    token["marked"] = token["cancelled"] = 0
    if not 0 <= r["scan_at"] <= r["cycle"]:
        return
    if network.params.reward:
        _enter_rewarded(network, token)
        return
    token["last"] = r["group"] == len(network.turns) - 1
    if r["visited"] < r["count"]:
        source = network.active[r["visited"]]
        level, marked = stimulate(int(network.levels[source]), int(r["step"] - network.stimulated[source]))
        token["kind"], token["source"] = RESCALE if r["rescaling"] else VISIT, source
        token["row"] = r["group"] * len(network.active) + source
        token["marked"], token["data"] = marked, level
        if token["last"] and not r["rescaling"]:
            network.levels[source], network.stimulated[source] = level, r["step"]
        r["visited"] += 1
    else:
        token["kind"], r["visited"], r["group"] = RESCALE_END if r["rescaling"] else END, 0, r["group"] + 1
        if token["last"]:
            r["scan_at"] = -1


@inline
def _enter_rewarded(network: Network, token: Any) -> None:
    """`group` counts the rounds of the scanner here, of which each group of cells has two."""
    r, source = network.registers[0], int(network.registers[0]["visited"])
    group, teaching = divmod(int(r["group"]), 2)
    token["last"] = teaching == 1 and group == len(network.turns) - 1
    if source < r["count"]:
        token["kind"], token["marked"] = TEACH if teaching else LISTEN, teaching
        token["source"], token["row"] = source, group * len(network.active) + source
        token["data"] = r["surprise"] if teaching else reward.draw(int(r["draw"]), source)
        r["visited"] += 1
    else:
        token["kind"], r["visited"], r["group"] = TAUGHT if teaching else END, 0, r["group"] + 1
        if token["last"]:
            r["scan_at"] = -1


@inline
def probe(
    network: Network, probes: Any, sums: NDArray[Any], outputs: NDArray[Any], weights: NDArray[Any]
) -> None:
    """Fill in what the checker sees of this cycle. The arguments start as zeros."""
    r = network.registers[0]
    probes["step"], probes["busy"], probes["outputs_valid"] = r["step"], r["busy"], r["valid"]
    for lane in range(len(sums)):
        sums[lane] = network.sums[lane]
    for word in range(len(outputs)):
        outputs[word] = network.outputs[word]

    token = _token(network, 0)
    if token["kind"] in (VISIT, RESCALE, LISTEN, TEACH):
        probes["visit"], probes["source"] = 1, token["source"]
    token = _token(network, LANE_STAGE)
    probes["marked"] = token["kind"] == VISIT and token["marked"] != 0

    token = _token(network, WRITE_STAGE)
    if _writes_row(network, token):
        probes["weight_write"], probes["weight_row"] = 1, token["row"]
        for lane in range(len(weights)):
            weights[lane] = network.buffer[lane]

    if network.params.reward:
        return
    swept = r["cycle"] - r["reset_at"] - 1
    if 0 <= swept < len(network.levels):
        probes["level_write"], probes["level_source"], probes["level"] = 1, swept, LEVEL_STEP
    written, decayed = _token(network, 1), _token(network, LEVEL_STAGE)
    if written["kind"] == WRITE_LIKELIHOOD:
        probes["level_write"], probes["level_source"], probes["level"] = 1, written["source"], written["data"]
    if decayed["kind"] == VISIT and decayed["last"]:
        probes["level_write"], probes["level_source"], probes["level"] = 1, decayed["source"], decayed["data"]


@inline
def _writes_row(network: Network, token: Any) -> bool:
    learns = token["kind"] in (VISIT, TEACH) and token["marked"] != 0 and network.params.learning
    return bool(learns or token["kind"] in (STORE, RESCALE))


@inline
def end_cycle(network: Network, outputs_taken: bool) -> None:
    """The clock edge. Later stages go first, so that each sees what the one before it held."""
    r = network.registers[0]
    if outputs_taken:
        r["valid"] = 0
    if r["overgrown"] and not r["busy"] and r["cycle"] >= r["rested_at"]:
        # A second scan, over every source, divides the weights.
        for source in range(len(network.active)):
            network.active[source] = source
        r["rescaling"] = 1
        _start_scan(network, len(network.active))
    token = _token(network, SETTLED_STAGE - 1)
    if token["kind"] in (END, OUTPUTS, WIPE):
        _settle(network)
    if token["kind"] == WIPE:
        r["overgrown"] = network.params.rescale and network.overgrown.any()
    if token["kind"] in (END, RESCALE_END, TAUGHT) and token["last"]:
        r["busy"], r["rescaling"], r["cooled_at"] = 0, 0, r["cycle"] + 1 + REST
        r["overgrown"] = network.params.rescale and network.overgrown.any()
        if token["kind"] != RESCALE_END:
            r["valid"], r["step"] = 1, r["step"] + 1
    token = _token(network, WRITE_STAGE)
    if _writes_row(network, token):
        for lane in range(len(network.buffer)):
            network.ram[token["row"], lane] = word = int(network.buffer[lane])
            if token["kind"] == VISIT and is_overgrown(word >> network.params.masked):
                network.overgrown[0, lane] = network.params.rescale
    _work_lanes(network, _token(network, LANE_STAGE))
    r["cycle"] += 1


@inline
def _settle(network: Network) -> None:
    turns = network.turns
    network.outputs[:] = 0
    cell = 0
    for group in range(len(turns)):
        for lane in range(min(turns.shape[1], network.params.cells - cell)):
            network.outputs[cell // WORD_BITS] |= int(turns[group, lane]) << cell % WORD_BITS
            cell += 1


@inline
def _visit(network: Network, row: int, source: int) -> None:
    """Add a row to the sums, and put its updated weights in the buffer, in case its source is marked."""
    p, words, buffer, was_on = network.params, network.ram[row], network.buffer, network.turns[0]
    first_cell, masked = row // len(network.active) * len(buffer), int(p.masked)
    for lane in range(len(buffer)):
        network.sums[lane] += words[lane] >> masked
    if network.plain:
        for lane in range(len(buffer)):
            buffer[lane] = update(THESIS, int(words[lane]), bool(was_on[lane]))
    else:
        key = int(network.registers[0]["key"])
        for lane in range(len(buffer)):
            weight = update(p, int(words[lane]) >> masked, bool(was_on[lane]), key, first_cell + lane, source)
            buffer[lane] = 1 if words[lane] & masked else weight << masked
    if p.zero_diagonal and 0 <= source - first_cell < len(buffer):
        buffer[source - first_cell] &= masked


@inline
def _visit_rewarded(network: Network, teaching: bool, row: int, source: int, data: int) -> None:
    """Add a row to the sums and deal the draw in `data`, or else change the row by the surprise in it."""
    p, words, buffer, chances = network.params, network.ram[row], network.buffer, network.chances
    active, own_lane = network.active[source] != 0, source - row // p.sources * p.lanes
    shift = reward.rate(p, data, source)
    for lane in range(p.lanes):
        weight, trace = signed(int(words[lane]), p.weight_bits), int(words[lane]) >> p.weight_bits
        if not teaching:
            network.sums[lane] += weight * active
            chances[lane, 0] = data if lane == own_lane else chances[lane, 0]
        elif lane == own_lane and p.zero_diagonal:
            buffer[lane] = 0
        else:
            weight = reward.rewarded(weight, trace, shift, data < 0)
            trace = reward.traced(trace, int(chances[lane, 1]), active)
            buffer[lane] = trace << p.weight_bits | weight % (1 << p.weight_bits)


@inline
def _pass_turn(turns: NDArray[np.bool_], lane: int, value: bool) -> None:
    """Give the lane's present cell this value, and turn to its next."""
    for group in range(1, len(turns)):
        turns[group - 1, lane] = turns[group, lane]
    turns[-1, lane] = value


@inline
def _pass_flags(network: Network, keep: bool) -> None:
    """Turn to the next group's `overgrown` flags."""
    r, flags = network.registers[0], network.overgrown
    if network.params.rescale:
        r["turn"] = (r["turn"] + 1) % len(flags)
        for lane in range(flags.shape[1]):
            _pass_turn(flags, lane, keep and bool(flags[0, lane]))


@inline
def _work_lanes(network: Network, token: Any) -> None:
    p, buffer, sums, turns = network.params, network.buffer, network.sums, network.turns
    r, kind, lanes, masked = network.registers[0], token["kind"], len(buffer), int(p.masked)
    if kind == VISIT:
        _visit(network, int(token["row"]), int(token["source"]))
    elif kind in (LISTEN, TEACH):
        _visit_rewarded(network, kind == TEACH, int(token["row"]), int(token["source"]), int(token["data"]))
    elif kind == END and p.reward:
        for lane in range(lanes):
            chance = reward.chance(int(sums[lane]))
            fired = bool(network.chances[lane, 0] < chance)
            _pass_turn(turns, lane, fired)
            sums[lane], network.chances[lane, 1] = 0, reward.luck(fired, chance)
    elif kind == END:
        for lane in range(lanes):
            excited = exceeds(p, int(sums[lane]))
            _pass_turn(turns, lane, oscillate(p, excited, bool(turns[0, lane])))
            sums[lane] = 0
        _pass_flags(network, True)
    elif kind == RESCALE_END:
        _pass_flags(network, False)
    elif kind == OUTPUTS:
        for lane in range(lanes):
            _pass_turn(turns, lane, buffer[lane] & 1 != 0)
    elif kind == WIPE:
        sums[:], turns[:] = 0, False
        if r["turn"]:
            _pass_flags(network, True)
    elif kind in (FETCH, RESCALE):
        if kind == RESCALE and token["row"] < r["undivided"]:
            token["kind"] = FETCH
        elif kind == RESCALE:
            r["undivided"] = token["row"] + 1
        for lane in range(lanes):
            word = int(network.ram[token["row"], lane])
            buffer[lane] = (
                rescaled(word >> masked) << masked | word & masked if network.overgrown[0, lane] else word
            )
    elif kind in (PUSH, ROTATE):
        entering = signed(int(token["data"]), p.word_bits) if kind == PUSH else buffer[0]
        token["data"] = buffer[0]
        for lane in range(lanes - 1):
            buffer[lane] = buffer[lane + 1]
        buffer[-1] = entering
