"""The lock-step checker: any hardware against any model, on every clock cycle. It knows no processor.

A `rig` names a design's inputs and probes, which `verilog` finds for a file. A `bench` takes the model's
values from `traces`, has a `player` run the inputs, and reports a `mismatch`. For Icarus and Verilator the
player puts a `harness` around the rig, has it compiled by `build`, and has `launch` start the `testbench`.

The checker briefs that testbench by the environment variables below.
"""

CHANNEL = "APLYSIA_CHANNEL"
"""The descriptor of the pipe to the checker."""
SHARED = "APLYSIA_SHARED"
"""On Verilator, the descriptor of the memory for inputs and probes."""
RESTARTABLE = "APLYSIA_RESTARTABLE"
"""If this is set, a message of 0 cycles takes the simulation back to power-up."""
