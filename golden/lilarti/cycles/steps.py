"""What each step of the dither processor does, and in which cycles that shows.

A step is carried out whole in the cycle `now` in which it is picked, and its probes are entered
for the cycles to come. So the model has no hazards, and the hardware matches it only if the
program's pauses keep the hardware from having any either.
"""

from typing import NamedTuple

from aplysia.golden.jit import inline
from aplysia.golden.lilarti import formats as f
from aplysia.golden.lilarti import rule
from aplysia.golden.lilarti.cycles.chip import Chip, Seen, wrapped
from aplysia.golden.lilarti.program import BLOCK, Note, Op, Stage

_DRIVE_BITS, _WEAR_BITS = 14, 5


class Step(NamedTuple):
    """One neuron's share of an `Instruction`. The flags are 0 or 1."""

    op: int
    neuron: int
    row: int
    lane: int
    slot: int
    into: int
    sheet: int
    link: int
    example: int
    feeds: int
    opens: int
    closes: int
    judges: int
    begins: int
    ends: int
    note: int


@inline
def carry_out(chip: Chip, step: Step, seen: Seen, now: int) -> None:
    """Do a step of the program."""
    _announce(step, seen, now)
    if step.op == Op.DITHER:
        _dither(chip, step, seen, now)
        return
    output = 0
    if step.op == Op.AIM:
        _aim(chip, step, seen, now)
    elif step.op == Op.SWEEP or step.op == Op.ALTER:
        output = _stored_output(chip, step) if step.feeds else 0
    else:
        output = _visit(chip, step, seen, now)
    seen.probes[now + Stage.OUTPUT.value]["source_output"] = output
    if step.op == Op.ALTER and step.feeds:
        _alter(chip, step, output, seen, now)
    _add_up(chip, step, output)


@inline
def _announce(step: Step, seen: Seen, now: int) -> None:
    bus = seen.probes[now + Stage.STEP.value]
    bus["source_op"], bus["source_neuron"] = step.op, step.neuron
    bus["source_row"], bus["source_lane"] = step.row, step.lane
    bus["source_slot"], bus["source_into"] = step.slot, step.into
    bus["source_sheet"], bus["source_link"] = step.sheet, step.link
    sums = step.feeds | step.opens << 1 | step.closes << 2
    judging = step.judges | step.begins << 1 | step.ends << 2
    bus["source_flags"] = step.example | sums << 1 | judging << 4 | step.note << 7


@inline
def _stored_output(chip: Chip, step: Step) -> int:
    if step.example:
        return int(chip.examples[wrapped(chip.examples, step.neuron)])
    return int(chip.neurons[wrapped(chip.neurons, step.neuron)]["output"])


# In every lane


@inline
def _add_up(chip: Chip, step: Step, output: int) -> None:
    total, activity = chip.running_total, chip.running_activity
    if step.opens:
        for lane in range(len(total)):
            total[lane] = activity[lane] = 0
    if step.feeds and output:
        for lane in range(len(total)):
            total[lane] += int(chip.weight[step.row, lane]) * output
            activity[lane] += output if chip.catalyst[step.row, lane] else 0
    if step.closes:
        for lane in range(len(total)):
            chip.totals[step.into, lane], chip.activities[step.into, lane] = total[lane], activity[lane]


@inline
def _alter(chip: Chip, step: Step, source: int, seen: Seen, now: int) -> None:
    link = chip.links.records[step.link]
    rates = link["excitation_rate"], link["inhibition_rate"]
    wears = link["excitation_wear"], link["inhibition_wear"]
    drives = source * rates[0] >> f.DRIVE_DROP, source * rates[1] >> f.DRIVE_DROP
    seen.probes[now + Stage.DRIVE.value]["source_drives"] = drives[0] | drives[1] << _DRIVE_BITS
    seen.probes[now + Stage.LIMITS.value]["source_lowest"] = link["lowest"]
    seen.probes[now + Stage.LIMITS.value]["source_highest"] = link["highest"]
    seen.probes[now + Stage.WEAR.value]["source_wears"] = wears[0] | wears[1] << _WEAR_BITS
    for lane in range(len(chip.running_total)):
        old, catalyst = int(chip.weight[step.row, lane]), int(chip.catalyst[step.row, lane])
        gain = chip.notes[step.slot, lane]
        if gain and catalyst:
            rate, wear = (rates[1], wears[1]) if old < 0 else (rates[0], wears[0])
            new = rule.altered_weight(old, gain, source, rate, catalyst, link["lowest"], link["highest"])
            left = rule.worn_catalyst(catalyst, new - old, wear)
            chip.weight[step.row, lane] = seen.weight[now + Stage.STORE.value, lane] = new
            chip.catalyst[step.row, lane] = seen.catalyst[now + Stage.STORE.value, lane] = left


# In the hub


@inline
def _call(chip: Chip, step: Step, seen: Seen, now: int) -> tuple[int, int]:
    """The total and the activity that a lane holds in a slot."""
    if step.lane >= len(chip.running_total):
        return 0, 0
    total, activity = chip.totals[step.slot, step.lane], chip.activities[step.slot, step.lane]
    bus = seen.probes[now + Stage.RETURN.value]
    bus["return_first"], bus["return_second"] = rule.rounded(total, f.WEIGHT_SHIFT), activity
    return total, activity


@inline
def _aim(chip: Chip, step: Step, seen: Seen, now: int) -> None:
    i0 = rule.summed_input(_call(chip, step, seen, now)[0], 0)
    chip.neurons[wrapped(chip.neurons, step.neuron)]["goal"] = i0
    chip.taught[step.sheet] = i0 > 0 or (chip.taught[step.sheet] != 0 and not step.begins)
    seen.probes[now + Stage.INPUT.value]["input"] = i0


@inline
def _visit(chip: Chip, step: Step, seen: Seen, now: int) -> int:
    """Fire a neuron, judge it and send its lane a note, as far as the step asks. Returns its output."""
    number = wrapped(chip.neurons, step.neuron)
    neuron, sheet = chip.neurons[number], chip.sheets.records[step.sheet]
    if step.op == Op.FIRE:
        total, activity = _call(chip, step, seen, now)
        neuron["input"], neuron["scale"] = rule.summed_input(total, 0), _scale(activity)
    elif step.op == Op.REFIRE:
        neuron["input"] = rule.summed_input(_call(chip, step, seen, now)[0], neuron["input"])
    value, onset, saturation = neuron["input"], sheet["onset"], sheet["saturation"]
    entry = sheet["sigmoid"] + onset + rule.sigmoid_index(value, onset, saturation)
    neuron["output"] = output = int(chip.sigmoids[wrapped(chip.sigmoids, entry)])
    bit = 1 << number % BLOCK
    chip.active_neurons[number // BLOCK] = chip.active_neurons[number // BLOCK] & ~bit | (
        bit if output else 0
    )
    seen.probes[now + Stage.INPUT.value]["input"] = value
    seen.probes[now + Stage.INPUT.value]["scale"] = neuron["scale"]

    miss = 0
    if chip.taught[step.sheet]:
        miss = rule.output_error(value, neuron["goal"], onset, saturation, sheet["tolerance"])
    if step.judges:
        seen.probes[now + Stage.OUTPUT.value]["misses"] = miss != 0
        _judge(chip, step, neuron["goal"], output, miss)
    if step.note:
        note = miss if sheet["compares"] else neuron["goal"]
        if step.note == Note.GAIN:
            note = rule.gain(note, 1 << f.LEAST_ACTIVITY_BITS + neuron["scale"])
        seen.probes[now + Stage.NOTE.value]["source_note"] = note
        if step.lane < len(chip.running_total):
            chip.notes[step.into, step.lane] = note
    return output


@inline
def _scale(activity: int) -> int:
    """All that the gain needs of an activity: the place of its top bit, above the least that counts."""
    scale = 0
    while activity >> f.LEAST_ACTIVITY_BITS + scale > 1:
        scale += 1
    return scale


@inline
def _judge(chip: Chip, step: Step, i0: int, output: int, miss: int) -> None:
    r = chip.registers[0]
    if step.begins or i0 > r["most"]:
        r["rival"] = 0 if step.begins else max(r["rival"], r["wanted"])
        r["most"], r["wanted"] = i0, output
    else:
        r["rival"] = max(r["rival"], output)
    if miss:
        r["missed"] = 1
    if step.ends and r["most"] > 0 and r["wanted"] <= r["rival"]:
        r["wrong"] = 1


@inline
def _dither(chip: Chip, step: Step, seen: Seen, now: int) -> None:
    r = chip.registers[0]
    neuron, sheet = chip.neurons[wrapped(chip.neurons, step.neuron)], chip.sheets.records[step.sheet]
    value, output = neuron["input"], neuron["output"]
    if step.opens:
        r["above"] = r["below"] = 0
    if step.feeds:
        probe = rule.probe_size(output, sheet["limit"], sheet["dither"])
        above = below = 0
        for lane in range(len(chip.running_total)):
            nudge, error = rule.nudge(int(chip.weight[step.row, lane]), probe), chip.notes[step.slot, lane]
            above += rule.received_error(nudge, error)
            below += rule.received_error(-nudge, error)
        seen.probes[now + Stage.OUTPUT.value]["source_output"] = probe
        bus = seen.probes[now + Stage.DITHER_RETURN.value]
        bus["return_first"], bus["return_second"] = above, below
        r["above"] += above
        r["below"] += below
    if step.closes:
        benefit = rule.benefit(r["above"], r["below"], rule.work(value, sheet["onset"], sheet["saturation"]))
        desired = rule.desired_output(output, benefit, sheet["limit"])
        inverse = chip.inverses[wrapped(chip.inverses, sheet["inverse"] + desired)]
        neuron["goal"] = rule.hidden_error(value, inverse, benefit) if desired != output else 0
        seen.probes[now + Stage.DESIRE.value]["desired"] = desired
        seen.probes[now + Stage.HIDDEN_ERROR.value]["hidden_error"] = neuron["goal"]
