"""The environment variables by which the checker briefs the testbench inside the simulator."""

CHANNEL = "APLYSIA_CHANNEL"
"""The descriptor of the pipe to the checker."""
SHARED = "APLYSIA_SHARED"
"""On Verilator, the descriptor of the memory for inputs and probes."""
RESTARTABLE = "APLYSIA_RESTARTABLE"
"""If this is set, a message of 0 cycles takes the simulation back to power-up."""
