"""What every design owes the checker."""

import pytest
from amaranth import Fragment

from aplysia.boards import designs
from aplysia.golden.bus import reads
from aplysia.golden.host import PORTS, new_host
from aplysia.hdl.temperon.system import Temperon
from aplysia.sim.lockstep import processor_rig

NOTES = {
    "temperon": "step",
    "sparse": "step",
    "lilarti": "fed line margin passes teaching",
    "classifier": "before connection dump dumping fault host_valid in_grid lane neuron question sense_valid "
    "sheet teach verdict words",
}
"""What a cycle model records for coverage bins and messages alone. The hardware has no such signals."""
NO_TURTLE = "x y heading pose senses senses_valid"


def unprobed(design):
    rig = processor_rig(design.hardware())
    Fragment.get(rig.hardware, None)  # or Amaranth would warn that it was never used
    recorded = {*design.cycle_model().run(new_host(reads(0)), 4)} - {*rig.probes}
    allowed = {*PORTS.names, *NOTES.get(design.name, "").split()}
    if not getattr(design.params, "turtle", True):
        allowed |= {*NO_TURTLE.split()}
    for part, more in (("lilarti", ""), ("temperon", NO_TURTLE)):  # a processor within another design
        allowed |= {f"{part}_{name}" for name in (*PORTS.names, *NOTES[part].split(), *more.split())}
    return recorded - allowed


@pytest.mark.parametrize("name", designs.names())
def test_all_that_the_cycle_model_predicts_has_a_probe(name):
    assert unprobed(designs.choose(name, designs.find(name).samples[0])) == set()


def test_a_probe_that_is_dropped_is_noticed(monkeypatch):
    design = designs.choose("temperon", {"cells": 4})
    real = Temperon.probes
    monkeypatch.setattr(
        Temperon, "probes", lambda self: {k: v for k, v in real(self).items() if k != "heading"}
    )
    assert unprobed(design) == {"heading"}
