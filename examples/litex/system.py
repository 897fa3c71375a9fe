"""A VexRiscv with the core from ip/ on its bus, and its firmware, booted in LiteX's simulator."""

import os
import runpy
import shutil
import subprocess
from pathlib import Path

from litex.build.generic_platform import Pins, Subsignal
from litex.build.sim import SimPlatform
from litex.build.sim.config import SimConfig
from litex.build.sim.platform import SimFinish
from litex.soc.integration import export
from litex.soc.integration.common import get_mem_data
from litex.soc.integration.soc_core import SoCCore
from migen.genlib.io import CRG

HERE, BUILD, HERTZ = Path(__file__).resolve().parent, Path("build").resolve(), 1_000_000

serial = [
    Subsignal(f"{end}_{signal}", Pins(bits))
    for end in ("source", "sink")
    for signal, bits in (("valid", 1), ("ready", 1), ("data", 8))
]
platform = SimPlatform("SIM", [("sys_clk", 0, Pins(1)), ("serial", 0, *serial)])
soc = SoCCore(
    platform,
    HERTZ,
    cpu_type="vexriscv",
    cpu_variant="minimal",
    integrated_rom_size=0x8000,
    integrated_sram_size=0x8000,
    uart_name="sim",
    with_timer=False,
)
soc.crg = CRG(platform.request("sys_clk"))
soc.simulation = SimFinish()
runpy.run_path("ip/iris_litex.py")["add_to"](soc)  # all that your own system needs
soc.finalize()

# The firmware takes the place of LiteX's BIOS, so it needs no C library.
BUILD.mkdir(exist_ok=True)
(BUILD / "mem.h").write_text(export.get_mem_header(soc.mem_regions))
(BUILD / "regions.ld").write_text(export.get_linker_regions(soc.mem_regions))
(BUILD / "csr.h").write_text(
    export.get_csr_header(soc.csr_regions, soc.constants, with_access_functions=False)
)
flags = ["-march=rv32i", "-mabi=ilp32", "-Os", "-Wall", "-Werror", "-ffreestanding", "-nostdlib"]
places = ["-I.", "-Iip/sw", f"-I{BUILD}", f"-L{BUILD}", f"-T{HERE / 'firmware.ld'}"]
sources = [HERE / "firmware.c", "ip/sw/iris.c"]
subprocess.run(
    ["riscv64-unknown-elf-gcc", *flags, *places, *sources, "-o", BUILD / "firmware.elf"], check=True
)
subprocess.run(
    ["riscv64-unknown-elf-objcopy", "-Obinary", "firmware.elf", "firmware.bin"], cwd=BUILD, check=True
)
soc.init_rom("rom", get_mem_data(str(BUILD / "firmware.bin"), endianness="little"))

# The simulator links with the system's libevent and json-c, which a conda environment's compilers do not see.
gcc, gpp = (shutil.which(name, path=os.defpath) for name in ("gcc", "g++"))
os.environ["MAKEFLAGS"] = f"CC={gcc} CXX={gpp} LINK={gpp}"
config = SimConfig()
config.add_clocker("sys_clk", freq_hz=HERTZ)
config.add_module("serial2console", "serial")
soc.build(build_dir=str(BUILD), sim_config=config, interactive=False, verbose=False, jobs=2)
