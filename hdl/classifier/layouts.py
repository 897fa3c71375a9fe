"""What travels between the parts of a classifier core."""

from amaranth import Shape
from amaranth.lib import data

from aplysia.golden.bus import WORD_BITS
from aplysia.golden.classifier import formats
from aplysia.golden.classifier.blueprint import Blueprint
from aplysia.golden.lilarti.registers import INDEX_BITS, OUTPUT_BITS

ANSWER = data.StructLayout(dict(formats.ANSWER))
WORD = data.StructLayout({"data": WORD_BITS, "last": 1})
TICKET = data.StructLayout({"dump": 1, "fault": range(formats.Fault.LABEL + 1)})
"""Says that a packet has ended. If it was a sample of the right length, its sensors are in the processor."""
JUDGED = data.StructLayout({"valid": 1, "last": 1, "output": OUTPUT_BITS})


def words(blueprint: Blueprint) -> data.ArrayLayout:
    return data.ArrayLayout(Shape(blueprint.bits, blueprint.signed), blueprint.width)


def labels(blueprint: Blueprint) -> data.ArrayLayout:
    return data.ArrayLayout(formats.CLASS_BITS, len(blueprint.classes))


def beat(blueprint: Blueprint) -> data.StructLayout:
    """One transfer into the core, with the field names of AXI4-Stream. `user` is read only on a last beat."""
    user = data.StructLayout({"teach": 1, "dump": 1, "labels": labels(blueprint)})
    return data.StructLayout({"data": words(blueprint), "last": 1, "user": user})


def lesson(blueprint: Blueprint) -> data.StructLayout:
    """Whether a sample is to be learned, and its labels."""
    narrow = data.ArrayLayout(range(max(blueprint.classes)), len(blueprint.classes))
    return data.StructLayout({"teach": 1, "labels": narrow})


def sensed(blueprint: Blueprint) -> data.StructLayout:
    """A row of sensors, and its place in the processor."""
    outputs = data.ArrayLayout(OUTPUT_BITS, blueprint.width)
    return data.StructLayout({"valid": 1, "word": INDEX_BITS, "outputs": outputs})
