"""The two buses, which are all that joins the lanes to the rest of the processor, and the widths on them.

Both are pipelined: each field belongs to the step that is in the `Stage` named beside it. No pipeline
register is reset. A reset stops the sequencer and lets the steps under way finish, so that it never leaves a
weight changed without its catalyst.
"""

from typing import Any

from amaranth import Cat, Shape, signed, unsigned
from amaranth.lib import data
from amaranth.utils import ceil_log2

from aplysia.golden.lilarti import formats as f
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import Note, Op
from aplysia.golden.lilarti.registers import CATALYST_BITS, GRAIN_BITS, INPUT_BITS, OUTPUT_BITS, WEIGHT_BITS

OUTPUT = unsigned(OUTPUT_BITS)
INPUT = signed(INPUT_BITS)
WEIGHT = signed(WEIGHT_BITS)
CATALYST = unsigned(CATALYST_BITS - GRAIN_BITS)
"""A catalyst without its low `GRAIN_BITS`, which are not stored."""
CONNECTION = data.StructLayout({"weight": WEIGHT, "catalyst": CATALYST})
ERROR = Shape.cast(range(-f.MAX_ERROR, f.MAX_ERROR + 1))
GAIN = Shape.cast(range(-f.MAX_GAIN, f.MAX_GAIN + 1))
CHANGE = signed(GAIN.width + WEIGHT.width - 1 - f.STEP_DROP)
"""A weight's change, or a demand: a note times a drive or a weight, without its low `STEP_DROP` bits."""
DRIVES = data.ArrayLayout(f.DRIVE_BITS, 2)
WEARS = data.ArrayLayout(f.WEAR_BITS, 2)
"""`DRIVES` and `WEARS` are pairs, in which the second entry is for a weight that is below 0."""
SCALE = unsigned(4)
"""A neuron's activity, the sum of its trainable sources' outputs, as a power of two above the least."""
SUM = data.StructLayout({"input": INPUT, "scale": SCALE})
"""All that a lane keeps of a neuron's sums."""

FLAGS = ("named", "example", "closes", "keeps")


def step_layout(params: LilartiParams) -> data.StructLayout:
    """One step, which is the part of an `Instruction` that concerns one neuron.

    In a cycle without a step, every field but `idle` is 0. `idle` is set between examples. A line whose
    neurons are all skipped still makes one step, in which `named` is 0.
    """
    places = {name: params.field_bits[name] for name in ("neuron", "lane", "slot", "into", "constants")}
    flags = dict.fromkeys((*FLAGS, "idle"), 1)
    return data.StructLayout({"op": Shape.cast(Op), "note": Shape.cast(Note), **places, **flags})


def note_layout(params: LilartiParams) -> data.StructLayout:
    """An error or a gain, for the neuron in one slot of one lane."""
    bits = params.field_bits
    return data.StructLayout({"valid": 1, "lane": bits["lane"], "slot": bits["slot"], "value": GAIN})


def source_bus(params: LilartiParams) -> data.StructLayout:
    """What every lane hears."""
    lane, slot, row = (params.field_bits[name] for name in ("lane", "slot", "row"))
    return data.StructLayout(
        {
            "calls": 1,
            "lane": lane,
            "slot": slot,  # CALL
            "row": row,  # ROW
            "alters": 1,
            "dithers": 1,
            "noted": slot,  # NOTES
            "drives": DRIVES,  # DRIVE
            "lowest": WEIGHT,
            "highest": WEIGHT,
            "wears": WEARS,  # PUSH
            "surprised": 1,  # MOVED
            "output": OUTPUT,  # WEIGHT
            "rounds": 1,
            "clears": 1,  # PRODUCT
            "stored_row": row,  # STORE
            "closes": 1,
            "into": slot,  # SUM
            "note": note_layout(params),  # NOTE
            # The host's own: it `loads` a connection into `stored_row` of `lane`, or `peeks` at that in
            # `row`.
            "loads": 1,
            "peeks": 1,
            "connection": CONNECTION,
        }
    )


OFFER = data.StructLayout(
    {
        "called": data.UnionLayout({"sum": SUM, "connection": CONNECTION}),  # OFFER
        "demand": CHANGE,  # MOVED
        "asleep": 1,  # SUM
    }
)
"""One lane's part of the return bus. `called` is 0 unless the hub has called this lane."""


def return_bus(params: LilartiParams) -> data.StructLayout:
    """What the called lane offers, the sum of all the lanes' demands, and which of their sums are below 0."""
    return data.StructLayout(
        {
            "called": OFFER["called"].shape,  # RETURN
            "demand": signed(CHANGE.width + ceil_log2(params.lanes)),  # DEMAND
            "asleep": params.lanes,  # SUM
        }
    )


def does(step: data.View, *ops: Op) -> Any:
    """Whether a step is one of these."""
    return Cat(step.op == op for op in ops).any()
