"""The Verilog around a rig that runs a block of cycles without entering Python.

Crossing into Python costs far more than simulating a cycle. So the clock runs in Verilog, and cocotb
steps in once a block. On Icarus each cycle's inputs come from one file and its probes go to another.
On Verilator even that would take most of the time, so both lie in memory that the checker shares.
"""

import itertools
from collections.abc import Mapping

from amaranth import Signal

from aplysia.boards.verilog import convert
from aplysia.sim.checker.rig import Wrapper, record_type

TOP = "harness"
INPUTS_FILE = "inputs.bin"
PROBES_FILE = "probes.bin"
WAVES_FILE = "dump.fst"

MAX_BLOCK = 1 << 16
"""The most cycles in a block on Verilator."""
UNTIMED = ("--no-timing", "--converge-limit", str(2 * MAX_BLOCK + 100))
"""With these flags Verilator drops the clock's delay, and a block runs within one step of cocotb's loop."""

_ICARUS = """\
module harness;
  reg [31:0] cycles = 0;  // cocotb sets this and flips `start`
  reg start = 0, done = 0, clk = 0;
  reg [{input_bits}-1:0] inputs = 0, next_inputs;
  integer source, sink, status;
{rig}
  always @(start) if (cycles != 0) begin
    source = $fopen("{inputs_file}", "rb");
    sink = $fopen("{probes_file}", "wb");
    repeat (cycles) begin
      status = $fread(next_inputs, source);
      inputs = next_inputs;
      clk = 0;
      #5 $fwrite(sink, "%z", probes);
      clk = 1;
      #5;
    end
    $fclose(source);
    $fclose(sink);
    done = !done;
  end

  initial if ($test$plusargs("waves")) begin
    $dumpfile("{waves_file}");
    $dumpvars(0, rig);
  end
endmodule
"""

_VERILATOR = """\
module harness;
  import "DPI-C" function void load(input longint address, output bit [{input_bits}-1:0] bits);
  import "DPI-C" function void store(input longint address, input bit [{probe_bits}-1:0] bits);
  longint source /*verilator public_flat_rw*/, sink /*verilator public_flat_rw*/;
  int cycles /*verilator public_flat_rw*/;  // cocotb sets these three and flips `start`
  bit start /*verilator public_flat_rw*/, done /*verilator public_flat_rd*/, clk = 1;
  bit [{input_bits}-1:0] inputs, next_inputs;
{rig}
  always @(clk or start) if (cycles != 0 || !clk) clk <= #5 !clk;

  always @(negedge clk) begin
    load(source, next_inputs);
    inputs <= next_inputs;
    source <= source + {input_bits} / 8;
    cycles <= cycles - 1;
  end

  always @(posedge clk) begin
    store(sink, probes);
    sink <= sink + {probe_bits} / 8;
    if (cycles == 0) done <= !done;
  end
endmodule
"""

_COPIES = """\
#include <string.h>
extern "C" void load(long long address, void* bits) {{ memcpy(bits, (void*)address, {input_bits} / 8); }}
extern "C" void store(long long address, void* bits) {{ memcpy((void*)address, bits, {probe_bits} / 8); }}
"""


def rig_verilog(wrapper: Wrapper, procedural: bool = False) -> str:
    """The module `rig`, with `clk` and the wrapper's ports."""
    ports = {"clk": wrapper.domain.clk, **wrapper.inputs, **wrapper.probes}
    return convert(wrapper, "rig", ports, procedural=procedural)


def harness_sources(wrapper: Wrapper) -> dict[str, dict[str, str]]:
    """For each simulator, the files of the module `harness`.

    It gives a record for each cycle. On Icarus each word of it is followed by its X bits.
    """
    probe_bits = 8 * record_type(wrapper.probe_fields).itemsize
    used = sum(map(len, wrapper.probes.values()))
    ports = [".clk(clk)", *_connections(wrapper.inputs, "inputs"), *_connections(wrapper.probes, "probes")]
    rig = f"  wire [{probe_bits}-1:0] probes;\n  rig rig ({', '.join(ports)});\n"
    blanks = {
        "input_bits": 8 * record_type(wrapper.input_fields).itemsize,
        "probe_bits": probe_bits,
        "rig": rig + (f"  assign probes[{probe_bits - 1}:{used}] = 0;\n" if used < probe_bits else ""),
        "inputs_file": INPUTS_FILE,
        "probes_file": PROBES_FILE,
        "waves_file": WAVES_FILE,
    }
    return {
        "icarus": {"harness.v": _ICARUS.format(**blanks)},
        "verilator": {"harness.v": _VERILATOR.format(**blanks), "copies.cpp": _COPIES.format(**blanks)},
    }


def _connections(ports: Mapping[str, Signal], record: str) -> list[str]:
    offsets = itertools.accumulate(map(len, ports.values()), initial=0)
    return [
        f".{name}({record}[{low} +: {len(port)}])"
        for (name, port), low in zip(ports.items(), offsets, strict=False)
    ]
