"""The learning rule: one plain function of whole numbers for each step. `>>` rounds down.

`spec` gives their order, and the compiled models call them too. docs/lilarti.md has the glossary.
"""

from aplysia.golden.lilarti import formats as f


def clamp(value: int, low: int, high: int) -> int:
    return min(max(value, low), high)


def rounded(value: int, shift: int) -> int:
    """`value >> shift`, to the nearest; a half rounds up."""
    return (value + (1 << shift >> 1)) >> shift


# Settling


def summed_input(total: int, lateral: int) -> int:
    """POIN or I0 from two sums of weight x output: that from other sheets, and that from the neuron's own."""
    both = rounded(total, f.WEIGHT_SHIFT) + rounded(lateral, f.WEIGHT_SHIFT)
    return clamp(both, -f.MAX_INPUT - 1, f.MAX_INPUT)


def sigmoid_index(value: int, onset: int, saturation: int) -> int:
    """Where in its sheet's sigmoid table an input finds its output."""
    return clamp(value, onset, saturation) - onset


# Comparing, on a sheet where some I0 is above 0


def output_error(value: int, i0: int, onset: int, saturation: int, tolerance: int) -> int:
    """PSIE: how far a neuron's input is from what I0 asks, or 0 if its output is within the window."""
    aim = clamp(i0, onset, saturation)
    if abs(aim - clamp(value, onset, saturation)) <= tolerance:
        return 0
    return clamp(aim - value, -f.MAX_ERROR, f.MAX_ERROR)


# The backward wave


def probe_size(output: int, limit: int, dither: int) -> int:
    """How far a neuron dithers to each side, in eighths: furthest in mid-range, like random firing."""
    return (dither << f.PROBE_SHIFT >> 1) + min(output, limit - output)


def demand(weight: int, error: int) -> int:
    """How much one target wants its source to fire more: its error, seen through the connection."""
    return rounded(weight * error, f.DEMAND_DROP)


def received_error(demanded: int, offset: int) -> int:
    """RTE: the change in the targets' squared errors, to first order, if the output moves by `offset`."""
    fall = clamp(demanded, -f.MAX_DEMAND, f.MAX_DEMAND) * offset
    return -(fall >> f.RECEIVED_DROP) if fall > 0 else -fall >> f.RECEIVED_DROP


def work(value: int, onset: int, saturation: int) -> int:
    """The cost of any change in output: how far earlier learning has put the input beyond the sigmoid."""
    return abs(value - clamp(value, onset, saturation))


def benefit(above: int, below: int, effort: int) -> int:
    """What raising the output gains over lowering it; 0 unless a probe, with its work, beats the centre."""
    return below - above if min(above, below) + effort < 0 else 0


def desired_output(output: int, gained: int, limit: int) -> int:
    """DN, from the `benefit`."""
    return clamp(output + (gained << f.DESIRE_SHIFT), 0, limit)


def hidden_error(value: int, desired_input: int, gained: int) -> int:
    """PSIE of a neuron whose DN is not its N: the way to the inverse of DN, in proportion to the benefit."""
    share = min(abs(gained) >> f.SHARE_DROP, f.MAX_SHARE)
    way = clamp(desired_input - value, -f.MAX_ERROR, f.MAX_ERROR)
    return clamp(rounded(way * share, f.SHARE_SHIFT), -f.MAX_ERROR, f.MAX_ERROR)


# The forward wave


def activity_bits(activity: int) -> int:
    """The summed outputs of a neuron's trainable sources, taken down to a power of two: that power."""
    bits = f.LEAST_ACTIVITY_BITS
    while activity >> bits > 1:
        bits += 1
    return bits


def gain(error: int, bits: int) -> int:
    """A neuron's error over the activity of its sources."""
    return clamp(error << f.GAIN_SHIFT >> bits, -f.MAX_GAIN, f.MAX_GAIN)


def drive(source: int, rate: int) -> int:
    """A source's output times the learning rate of a link."""
    return source * rate >> f.DRIVE_DROP


def stiffness(catalyst: int) -> int:
    """A catalyst counts as the nearest of 1, 1/2 ... 1/32 of a full one. This is the number of halvings."""
    halvings = 0
    for earlier in range(f.MAX_STIFFNESS):
        halvings += catalyst < f.STIFFENS_BELOW >> earlier
    return halvings


def weight_step(target_gain: int, driven: int, catalyst: int) -> int:
    """A change of weight, in proportion to the target's gain, the source's drive and the catalyst."""
    return rounded(target_gain * (driven >> stiffness(catalyst)), f.STEP_DROP)


def altered_weight(weight: int, step: int, target_gain: int, lowest: int, highest: int) -> int:
    """The weight after a step, which stops at the limit that the gain points to."""
    return max(weight + step, lowest) if target_gain < 0 else min(weight + step, highest)


def altered_catalyst(catalyst: int, step: int, weight: int, wear: int, surprise: bool) -> int:
    """A step uses catalyst up, unless the net is surprised, when each alteration brings some back.

    The low bits of the new `weight` decide which way the result is rounded to a whole grain. They are as
    good as random, so small steps wear a catalyst by the right amount on average.
    """
    change = f.RECOVERY if surprise else -(2 * abs(step) >> wear)
    left = (catalyst + change + (weight & f.CATALYST_GRAIN - 1)) & -f.CATALYST_GRAIN
    return clamp(left, f.LEAST_CATALYST, f.FULL_CATALYST)


# Noticing that the world has changed


def remembered(success: int, right: bool, span: int) -> int:
    """A count of right answers, in which each fades over some 2 ** `span` further examples."""
    return success - (success >> span) + (f.RIGHT_ANSWER if right else 0)


def surprised(recent: int, usual: int) -> bool:
    """Whether the share of right answers has lately fallen by more than a quarter."""
    return (usual >> f.USUAL_SPAN - f.RECENT_SPAN) - recent > f.SURPRISE
