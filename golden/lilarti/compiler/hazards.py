"""The pauses that keep a step from overtaking an earlier one. The hardware has no interlocks."""

from collections.abc import Hashable, Iterator

from aplysia.golden.lilarti.compiler.placement import bits
from aplysia.golden.lilarti.program import CALLS, SUMS, Instruction, Note, Op, Stage

Use = tuple[Hashable, int, bool]
"""Something that a step uses, the stage in which it does, and whether it changes it."""

_READ, _WRITE = False, True


def with_pauses(lines: list[Instruction], slim: bool) -> list[Instruction]:
    """The same instructions with the least pauses that give the results of doing one step at a time."""
    used: dict[Hashable, int] = {}
    written: dict[Hashable, int] = {}
    pauses = []
    now = finished = 0
    for line in lines:
        uses = list(_uses(line, slim))
        # Whatever follows a `DECIDE`, be it the next pass or the host, finds all the work done.
        start = max(now, finished) if line.op == Op.DECIDE else now
        for thing, stage, writes in uses:
            earlier = used if writes else written
            if thing in earlier:
                start = max(start, earlier[thing] + 1 - stage)
        for thing, stage, writes in uses:
            used[thing] = max(used.get(thing, 0), start + stage)
            finished = max(finished, start + stage)
            if writes:
                written[thing] = max(written.get(thing, 0), start + stage)
        pauses.append(start - now)
        now = start + _steps(line)
    return [line._replace(pause=pause) for line, pause in zip(lines, [*pauses[1:], 0], strict=True)]


def _steps(line: Instruction) -> int:
    """The fewest cycles that a line can take."""
    return 1 if line.example or line.skips else max(line.mask.bit_count(), 1)


def _uses(line: Instruction, slim: bool) -> Iterator[Use]:
    """Stages count from the first step."""
    last = _steps(line) - 1
    if line.op == Op.DECIDE:
        yield "verdict", 0, _READ
    if line.skips:
        yield ("sums", line.slot), Stage.AWAKE, _READ
    for rank, bit in enumerate(bits(line.mask)):
        for thing, stage, writes in _step_uses(line, line.neuron + bit, line.row + rank, slim):
            yield thing, stage + min(rank, last), writes
    if line.op in SUMS and line.closes:
        yield ("sums", line.into), Stage.SUM + last, _WRITE
        yield "the next section's first look at the sums", Stage.SUM + last - Stage.AWAKE, _READ


def _step_uses(line: Instruction, neuron: int, row: int, slim: bool) -> Iterator[Use]:
    if line.op in (*SUMS, Op.DITHER):
        yield ("row", row), Stage.ROW, _READ
    if line.op in (Op.ALTER, Op.DITHER):
        yield ("notes", line.into), Stage.NOTES, _READ
    if line.op == Op.ALTER:
        yield ("row", row), Stage.STORE, _WRITE
    if line.op in CALLS:
        yield ("sums", line.slot), Stage.CALL, _READ
    elif not line.example:
        yield ("output", neuron), Stage.STEP, _READ
    if line.op in (Op.FEED, Op.FIRE):
        yield ("output", neuron), Stage.OUTPUT, _WRITE
    if line.op == Op.AIM:
        yield from _sets_goal(neuron, Stage.CLAMPED)
    if line.op == Op.FIRE and line.note:
        yield ("goal", neuron), Stage.GOAL, _READ
        yield from _leaves_note(line, Stage.ERROR, Stage.NOTE)
    if line.op == Op.FIRE and line.note == Note.ERROR:
        yield "verdict", Stage.VERDICT, _WRITE
    if line.op == Op.DITHER and line.closes:
        yield from _sets_goal(neuron, Stage.HIDDEN_ERROR)
        yield from _leaves_note(line, Stage.HIDDEN_ERROR, Stage.HIDDEN_NOTE)
        if slim:
            yield "the dithered neuron", Stage.RETURN, _WRITE
            yield "the dithered neuron", Stage.HIDDEN_ERROR - 1, _READ


def _sets_goal(neuron: int, stage: Stage) -> Iterator[Use]:
    yield ("goal", neuron), stage, _WRITE
    yield "the goals' write port", stage, _WRITE


def _leaves_note(line: Instruction, worked_out: Stage, written: Stage) -> Iterator[Use]:
    yield "the gain's shifter", worked_out, _WRITE
    yield ("notes", line.slot), written, _WRITE
