"""Shortens a program by finding lines that come again and again, further on in the net each time."""

import numpy as np

from aplysia.golden.lilarti.program import REPEAT_BITS, SHORTEST_REPEAT, STRIDES, Instruction, Op

_MOST = 1 << REPEAT_BITS
_LEAST_SAVING = 6
"""A `REPEAT` takes a cycle, which a shorter saving of lines is not worth."""


def rolled_up(lines: list[Instruction]) -> list[Instruction]:
    """The same steps from fewer lines."""
    kinds: dict[Instruction, int] = {}
    kind = np.array([kinds.setdefault(_what_stays(line), len(kinds)) for line in lines])
    place = np.array([[getattr(line, name) for name in STRIDES] for line in lines]) @ (1 << 16 * np.arange(4))
    # For each line, the best repeat that would start there.
    length, times = np.zeros((2, len(lines)), np.int64)
    for period in range(SHORTEST_REPEAT, min(_MOST, len(lines) // 2) + 1):
        like, stride = kind[period:] == kind[:-period], place[period:] - place[:-period]
        starts = np.flatnonzero(like)
        ends = np.flatnonzero(np.append(~like[1:] | (np.diff(stride) != 0), True))
        again = np.minimum((ends[np.searchsorted(ends, starts)] + 1 - starts) // period, _MOST - 1)
        better = again * period > (times * length)[starts]
        length[starts[better]], times[starts[better]] = period, again[better]

    shorter, at = [], 0
    while at < len(lines):
        period, more = int(length[at]), int(times[at])
        if period * more > _LEAST_SAVING:
            strides = {name: getattr(lines[at + period], name) - getattr(lines[at], name) for name in STRIDES}
            shorter += [
                Instruction(Op.REPEAT, more << REPEAT_BITS | period - 1, **strides),
                *lines[at : at + period],
            ]
            at += period * (more + 1)
        else:
            shorter.append(lines[at])
            at += 1
    return shorter


def _what_stays(line: Instruction) -> Instruction:
    """A sensor's number is counted from its example, and does not stride."""
    return line._replace(neuron=line.neuron * line.example, row=0, slot=0, into=0)
