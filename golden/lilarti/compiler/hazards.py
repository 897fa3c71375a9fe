"""The pauses that keep a step from overtaking an earlier one. The hardware has no interlocks."""

from collections.abc import Hashable, Iterator

from aplysia.golden.lilarti.compiler.placement import bits
from aplysia.golden.lilarti.program import BLOCK, Instruction, Op, Stage

Use = tuple[Hashable, int, bool]
"""Something that a step uses, the stage in which it does, and whether it changes it."""

_READ, _WRITE = False, True


def with_pauses(lines: list[Instruction]) -> list[Instruction]:
    """The same instructions with the least pauses that give the results of doing one step at a time."""
    used: dict[Hashable, int] = {}
    written: dict[Hashable, int] = {}
    pauses = []
    now = 0
    for line in lines:
        uses = list(_uses(line))
        start = now
        for thing, stage, writes in uses:
            earlier = used if writes else written
            if thing in earlier:
                start = max(start, earlier[thing] + 1 - stage)
        if line.op == Op.DECIDE:
            # Whatever follows, be it the next pass or the host, finds all the work done.
            start = max([start, *used.values()])
        for thing, stage, writes in uses:
            used[thing] = max(used.get(thing, 0), start + stage)
            if writes:
                written[thing] = max(written.get(thing, 0), start + stage)
        pauses.append(start - now)
        now = start + (1 if line.op in (Op.DECIDE, Op.SWEEP, Op.ALTER) else line.mask.bit_count())
    return [line._replace(pause=pause) for line, pause in zip(lines, [*pauses[1:], 0], strict=True)]


def _uses(line: Instruction) -> Iterator[Use]:
    """Stages count from the first step. A sweep counts as one step, since all its neurons may be silent."""
    if line.op == Op.DECIDE:
        yield "verdict", 0, _READ
        return
    sweeps = line.op in (Op.SWEEP, Op.ALTER)
    for place, bit in enumerate(bits(line.mask)):
        for thing, stage, writes in _step_uses(line, line.block * BLOCK + bit, line.row + bit):
            yield thing, stage + (0 if sweeps else place), writes
    if line.closes and line.op != Op.DITHER:
        yield ("sums", line.into), Stage.SUM + (0 if sweeps else line.mask.bit_count() - 1), _WRITE


def _step_uses(line: Instruction, neuron: int, row: int) -> Iterator[Use]:
    if line.feeds:
        yield ("row", row), Stage.STATE, _READ
    if line.op == Op.ALTER:
        yield ("notes", line.slot), Stage.DRIVE, _READ
        yield "the notes' read port", Stage.DRIVE, _WRITE
        yield ("row", row), Stage.STORE, _WRITE
    if line.op in (Op.SWEEP, Op.ALTER):
        if not line.example:
            yield ("output", neuron), Stage.ACTIVITY, _READ
            yield ("output", neuron), Stage.STEP, _READ
    elif line.op == Op.DITHER:
        yield from _dither_uses(line, neuron)
    else:
        yield from _visit_uses(line, neuron)


def _dither_uses(line: Instruction, neuron: int) -> Iterator[Use]:
    yield ("output", neuron), Stage.STEP, _READ
    yield ("notes", line.slot), Stage.PROBE, _READ
    yield "the notes' read port", Stage.PROBE, _WRITE
    yield "return bus", Stage.DITHER_RETURN, _WRITE
    if line.closes:
        yield ("input", neuron), Stage.DESIRE, _READ
        yield ("output", neuron), Stage.DESIRE, _READ
        yield ("goal", neuron), Stage.HIDDEN_ERROR, _WRITE
        yield "the goals' write port", Stage.HIDDEN_ERROR, _WRITE


def _visit_uses(line: Instruction, neuron: int) -> Iterator[Use]:
    if line.op != Op.REVIEW:
        yield ("sums", line.slot), Stage.STEP, _READ
        yield "return bus", Stage.RETURN, _WRITE
    if line.op == Op.AIM:
        yield ("goal", neuron), Stage.INPUT, _WRITE
        yield "the goals' write port", Stage.INPUT, _WRITE
        yield ("taught", line.sheet), Stage.INPUT, _WRITE
        return
    if line.op != Op.FIRE:
        yield ("input", neuron), Stage.STATE, _READ
    yield ("input", neuron), Stage.INPUT, _WRITE
    yield ("output", neuron), Stage.OUTPUT, _WRITE
    if line.judges or line.note:
        yield ("goal", neuron), Stage.STATE, _READ
        yield ("taught", line.sheet), Stage.INPUT, _READ
    if line.judges:
        yield "verdict", Stage.VERDICT, _WRITE
    if line.note:
        yield ("notes", line.into), Stage.NOTE, _WRITE
