"""The Verilog around a rig that runs a block of cycles without entering Python.

Crossing into Python costs far more than simulating a cycle. So the clock runs in Verilog, and cocotb
steps in once a block. On Icarus each cycle's inputs come from one file and its probes go to another.
On Verilator even that would take most of the time, so each signal is an array in memory that the checker
shares, and NumPy uses it as it lies.
"""

import itertools
from collections.abc import Iterator, Sequence

from aplysia.boards.verilog import convert
from aplysia.sim.checker.rig import Port, Wrapper
from aplysia.sim.checker.traces import Field, record_type

TOP, RIG = "aplysia_harness", "aplysia_rig"
INPUTS_FILE = "inputs.bin"
PROBES_FILE = "probes.bin"
WAVES_FILE = "dump.fst"

_MAX_BLOCK, _BLOCK_BYTES = 1 << 17, 1 << 21
"""A block is large enough to make the hand-over cheap, yet small enough for the processor's cache."""
_LINE = 64
UNTIMED = ("--no-timing", "--converge-limit", str(2 * _MAX_BLOCK + 100))
"""With these flags Verilator drops the clock's delay, and a block runs within one step of cocotb's loop."""

_ICARUS = """\
module {top};
  reg [31:0] cycles = 0;  // cocotb sets this and flips `start`
  reg start = 0, done = 0, clk = 0;
  reg [{input_bits}-1:0] inputs = 0, next_inputs;
  wire [{probe_bits}-1:0] probes;
  integer source, sink, status;
{rig}
  always @(start) if (cycles != 0) begin
    source = $fopen("{inputs_file}", "rb");
    sink = $fopen("{probes_file}", "wb");
    repeat (cycles) begin
      status = $fread(next_inputs, source);
      inputs = next_inputs;
      #1 clk = 0;
      #4 $fwrite(sink, "%z", probes);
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

# The inputs change with the rising edge, as if they came from registers, so logic settles once a cycle.
_VERILATOR = """\
module {top};
  longint address /*verilator public_flat_rw*/;
  int cycles /*verilator public_flat_rw*/;  // cocotb sets these two and flips `start`
  bit start /*verilator public_flat_rw*/, done /*verilator public_flat_rd*/, begun, clk = 1;
  int row, next;
{rig}
  always @(clk or start) if (start != begun || !clk || row + 1 < cycles) clk <= #5 !clk;

  always @(posedge clk or start) if (cycles != 0) begin
    next = start != begun ? 0 : row + 1;
    if (next != 0) begin
{stores}
    end
    if (next == cycles) done <= !done;
    else begin
{loads}
    end
    row <= next;
    begun <= start;
  end
endmodule
"""

_C_TYPES = {1: "CData", 2: "SData", 4: "IData", 8: "QData"}


def block_cycles(fields: Sequence[Field]) -> int:
    """The most cycles in a block."""
    return min(max(64, _BLOCK_BYTES // record_type(fields).itemsize), _MAX_BLOCK)


def array_offsets(fields: Sequence[Field]) -> list[int]:
    """Where each field's array starts in a block's memory, and last of all where the memory ends.

    Each takes an odd number of cache lines, or all would compete for the same few places in the cache.
    """
    cycles = block_cycles(fields)
    lines = (-(-cycles * field.type.itemsize // _LINE) | 1 for field in fields)
    return list(itertools.accumulate((count * _LINE for count in lines), initial=0))


def rig_verilog(wrapper: Wrapper, procedural: bool = False) -> str:
    """The module `RIG`, with `clk` and the wrapper's ports."""
    ports = {"clk": wrapper.domain.clk, **wrapper.inputs, **wrapper.probes}
    return convert(wrapper, RIG, ports, procedural=procedural)


def harness_verilog(wrapper: Wrapper) -> dict[str, str]:
    """The module `TOP`, for each simulator."""
    return {"icarus": _icarus(wrapper), "verilator": _verilator(wrapper)}


def _instance(connections: dict[str, str]) -> str:
    return f"  {RIG} rig (.clk(clk){''.join(f', .{port}({net})' for port, net in connections.items())});\n"


def _icarus(wrapper: Wrapper) -> str:
    """It writes a record for each cycle, in which each word is followed by its X bits."""
    connections, used = {}, 0
    for record, ports in (("inputs", wrapper.inputs), ("probes", wrapper.probes)):
        used = 0
        for name, port in ports.items():
            connections[name] = f"{record}[{used} +: {len(port)}]"
            used += len(port)
    bits = 8 * record_type(wrapper.probe_fields).itemsize
    return _ICARUS.format(
        top=TOP,
        input_bits=8 * record_type(wrapper.input_fields).itemsize,
        probe_bits=bits,
        rig=_instance(connections) + (f"  assign probes[{bits - 1}:{used}] = 0;\n" if used < bits else ""),
        inputs_file=INPUTS_FILE,
        probes_file=PROBES_FILE,
        waves_file=WAVES_FILE,
    )


def _verilator(wrapper: Wrapper) -> str:
    fields = [*wrapper.input_fields, *wrapper.probe_fields]
    offsets = dict(zip(fields, array_offsets(fields), strict=False))

    def pieces(ports: Sequence[Port], row: str) -> Iterator[tuple[str, int, str]]:
        """The bits of each piece that one access moves, their number, and their place as words for `$c`."""
        for signal, field, _, offset in ports:
            done, size = 0, len(signal) // 8
            while done < size:
                step = max(step for step in _C_TYPES if step <= size - done and (step < 8 or size == 8))
                place = f'address, " + {offsets[field] + offset + done} + {field.type.itemsize}L * ", {row}'
                yield (
                    f"{signal.name}[{8 * done} +: {8 * step}]",
                    8 * step,
                    f'"*({_C_TYPES[step]}*)(", {place}, ")"',
                )
                done += step

    nets = [f"  bit [{len(port) - 1}:0] {name};\n" for name, port in wrapper.inputs.items()]
    nets += [f"  wire [{len(port) - 1}:0] {name};\n" for name, port in wrapper.probes.items()]
    loads = (f"      {bits} <= $c{count}({place});" for bits, count, place in pieces(wrapper.driven, "next"))
    stores = (f'      $c({place}, " = ", {bits}, ";");' for bits, _, place in pieces(wrapper.watched, "row"))
    rig = "".join(nets) + _instance({name: name for name in wrapper.inputs | wrapper.probes})
    return _VERILATOR.format(top=TOP, rig=rig, loads="\n".join(loads), stores="\n".join(stores))
