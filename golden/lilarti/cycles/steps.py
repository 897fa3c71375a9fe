"""What each step of the dither processor does, and in which cycles that shows.

A step is carried out whole in the cycle `now` in which it is picked, and its probes are entered
for the cycles to come. So the model has no hazards, and the hardware matches it only if the
program's pauses keep the hardware from having any either.
"""

from typing import NamedTuple

from aplysia.golden.jit import inline
from aplysia.golden.lilarti import formats as f
from aplysia.golden.lilarti.compiled import rule
from aplysia.golden.lilarti.cycles.chip import MARGIN_ZERO, Chip, Seen, wrapped
from aplysia.golden.lilarti.program import Note, Op, Stage


class Step(NamedTuple):
    """One neuron's share of an `Instruction`. The flags are 0 or 1."""

    op: int
    neuron: int
    row: int
    lane: int
    slot: int
    into: int
    constants: int
    named: int
    """0 for the one step of a line whose neurons are all skipped. That step can only close the sums."""
    example: int
    closes: int
    keeps: int
    note: int


@inline
def carry_out(chip: Chip, step: Step, seen: Seen, now: int) -> None:
    """Do a step of the program."""
    shown = seen.probes[now + Stage.STEP.value]
    shown["step_op"], shown["step_neuron"], shown["step_lane"] = step.op, step.neuron, step.lane
    shown["step_slot"], shown["step_into"], shown["step_constants"] = step.slot, step.into, step.constants
    shown["step_flags"] = step.named | step.example << 1 | step.closes << 2 | step.keeps << 3 | step.note << 4
    if step.named:
        if step.op <= Op.FEED or step.op == Op.DITHER:
            seen.probes[now + Stage.ROW.value]["source_row"] = step.row
        if step.op == Op.SWEEP or step.op == Op.ALTER:
            output = _stored_output(chip, step)
            if step.op == Op.ALTER and output:
                _alter(chip, step, output, seen, now)
        else:
            output = _call(chip, step, seen, now)
        if step.op <= Op.FEED and output:
            bus = seen.probes[now + Stage.WEIGHT.value]
            bus["source_output"], bus["fed"] = output, step.row + 1
            _add(chip, step.row, output)
    if step.op <= Op.FEED and step.closes:
        _close(chip, step)


@inline
def _stored_output(chip: Chip, step: Step) -> int:
    if step.example:
        return int(chip.examples[wrapped(chip.examples, step.neuron)])
    return int(chip.neurons[wrapped(chip.neurons, step.neuron)]["output"])


# In every lane


@inline
def _add(chip: Chip, row: int, output: int) -> None:
    total, activity, weight, catalyst = (
        chip.running_total,
        chip.running_activity,
        chip.weight[row],
        chip.catalyst[row],
    )
    for lane in range(len(total)):
        total[lane] += int(weight[lane]) * output
        activity[lane] += output if catalyst[lane] else 0


@inline
def _close(chip: Chip, step: Step) -> None:
    total, activity = chip.running_total, chip.running_activity
    for lane in range(len(total)):
        chip.inputs[step.into, lane] = rule.summed_input(total[lane], 0)
        chip.activities[step.into, lane] = activity[lane]
        total[lane] = rule.rounded(total[lane], f.WEIGHT_SHIFT) << f.WEIGHT_SHIFT if step.keeps else 0
        activity[lane] *= step.keeps


@inline
def _alter(chip: Chip, step: Step, source: int, seen: Seen, now: int) -> None:
    link, settings = chip.entries[wrapped(chip.entries, step.constants)], chip.entries[0]
    drives = rule.drive(source, link["excitation_rate"]), rule.drive(source, link["inhibition_rate"])
    wears, lowest, highest = (
        (link["excitation_wear"], link["inhibition_wear"]),
        link["lowest"],
        link["highest"],
    )
    seen.probes[now + Stage.DRIVE.value]["source_drives"] = drives[0] | drives[1] << f.DRIVE_BITS
    bus = seen.probes[now + Stage.PUSH.value]
    bus["source_lowest"], bus["source_highest"] = lowest, highest
    bus["source_wears"] = wears[0] | wears[1] << f.WEAR_BITS
    surprise, stored = rule.surprised(settings["recent"], settings["usual"]), now + Stage.STORE.value
    for lane in range(len(chip.running_total)):
        old, catalyst = int(chip.weight[step.row, lane]), int(chip.catalyst[step.row, lane])
        gain = chip.notes[step.into, lane]
        if gain and catalyst:
            change = rule.weight_step(gain, drives[1] if old < 0 else drives[0], catalyst)
            new = rule.altered_weight(old, change, gain, lowest, highest)
            left = rule.altered_catalyst(catalyst, change, new, wears[1] if old < 0 else wears[0], surprise)
            chip.weight[step.row, lane], chip.catalyst[step.row, lane] = new, left
            seen.weight[stored, lane], seen.catalyst[stored, lane] = new, left // f.CATALYST_GRAIN


# In the hub


@inline
def _call(chip: Chip, step: Step, seen: Seen, now: int) -> int:
    """Take a neuron's sum from its lane, and do with it what the step says. Returns its output."""
    r, neuron = chip.registers[0], chip.neurons[wrapped(chip.neurons, step.neuron)]
    value, activity, sheet = 0, 0, chip.entries[wrapped(chip.entries, step.constants)]
    if step.lane < r["lanes"]:
        value, activity = chip.inputs[step.slot, step.lane], chip.activities[step.slot, step.lane]
    bits, bus = rule.activity_bits(activity), seen.probes[now + Stage.RETURN.value]
    bus["return_input"], bus["return_scale"] = value, bits - f.LEAST_ACTIVITY_BITS
    clamped = rule.clamp(value, sheet["onset"], sheet["saturation"])
    output = int(chip.sigmoids[wrapped(chip.sigmoids, sheet["sigmoid"] + clamped)])
    if step.op == Op.AIM:
        neuron["goal"], neuron["leads"] = clamped, not r["aiming"] or value > r["most"]
        r["most"], r["aiming"] = value if neuron["leads"] else r["most"], 1 - step.closes
        chip.taught[step.constants] = r["most"] > 0
    elif step.op == Op.DITHER:
        _ask(chip, step, seen, now)
        if step.closes:
            neuron["goal"], neuron["leads"] = _dither(chip, step, value, output, seen, now), 0
        if step.closes and step.note:
            _note(chip, step, neuron["goal"], bits, seen, now + Stage.HIDDEN_NOTE.value)
    else:
        neuron["output"] = output
    if step.op == Op.FIRE and step.note:
        error = neuron["goal"]
        if sheet["compares"]:
            miss = rule.output_error(value, error, sheet["onset"], sheet["saturation"], sheet["tolerance"])
            error = miss * chip.taught[step.constants]
        _note(chip, step, error, bits, seen, now + Stage.NOTE.value)
        if step.note == Note.ERROR:
            _judge(chip, step, neuron["leads"], output, error, seen, now)
    return output


@inline
def _note(chip: Chip, step: Step, error: int, bits: int, seen: Seen, heard: int) -> None:
    """An error goes to its lane as a gain does, but scaled so that the lane's product with it is a demand."""
    note = rule.gain(error, bits if step.note == Note.GAIN else f.ERROR_NOTE_BITS)
    seen.probes[heard]["source_note"] = note
    if step.lane < chip.registers[0]["lanes"]:
        chip.notes[step.slot, step.lane] = note


@inline
def _judge(chip: Chip, step: Step, leads: int, output: int, error: int, seen: Seen, now: int) -> None:
    r = chip.registers[0]
    r["rival"] = max(r["rival"], r["wanted"] if leads else output) * r["judging"]
    r["wanted"], r["judging"] = output if leads else r["wanted"], 1 - step.closes
    r["missed"] |= error != 0
    if step.closes and chip.taught[step.constants]:
        r["taught"], r["wrong"] = 1, r["wrong"] | (r["wanted"] <= r["rival"])
    if not r["passes"]:
        shown = seen.probes[now + Stage.OUTPUT.value]
        shown["judged_valid"], shown["judged_last"], shown["judged_output"] = 1, step.closes, output


@inline
def _ask(chip: Chip, step: Step, seen: Seen, now: int) -> None:
    demand = 0
    for lane in range(len(chip.running_total)):
        demand += rule.rounded(int(chip.weight[step.row, lane]) * chip.notes[step.into, lane], f.STEP_DROP)
    seen.probes[now + Stage.DEMAND.value]["return_demand"] = demand
    chip.registers[0]["demanded"] += demand


@inline
def _dither(chip: Chip, step: Step, value: int, output: int, seen: Seen, now: int) -> int:
    r, sheet = chip.registers[0], chip.entries[wrapped(chip.entries, step.constants)]
    probe = rule.probe_size(output, sheet["limit"], sheet["dither"])
    above, below = rule.received_error(r["demanded"], probe), rule.received_error(r["demanded"], -probe)
    work = rule.work(value, sheet["onset"], sheet["saturation"])
    seen.probes[now]["margin"] = rule.clamp(MARGIN_ZERO + work + min(above, below), 0, 255) if work else 0
    benefit = rule.benefit(above, below, work)
    desired = rule.desired_output(output, benefit, sheet["limit"])
    inverse = int(chip.inverses[wrapped(chip.inverses, sheet["inverse"] + (desired >> f.DESIRE_SHIFT))])
    seen.probes[now + Stage.DESIRE.value]["desired"], r["demanded"] = desired, 0
    return rule.hidden_error(value, inverse, benefit) if desired != output else 0
