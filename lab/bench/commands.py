"""Each command's processor time from start to exit, with usual work and with ten times that."""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from aplysia.lab.bench import Figure, _inputs, time_command

NEEDS = ["verilator", "icarus"]

_TURTLE, _ON_BOARD = "turtle --no-pictures --steps N", "--engine board --port sim://"
_SPARSE = f"{_TURTLE} --cells 64 --fan-out 8"
CASES = {
    "turtle_golden": (1_000_000, f"{_TURTLE} --engine golden"),
    "turtle_verilator": (12_000, f"{_TURTLE} --engine verilator"),
    "turtle_icarus": (100, f"{_TURTLE} --engine icarus"),
    "turtle_amaranth": (10, f"{_TURTLE} --engine amaranth"),
    "turtle_board": (200, f"{_TURTLE} {_ON_BOARD}"),
    "turtle_pictures": (256, "turtle --engine golden --cells N"),
    "reward_golden": (100_000, f"{_TURTLE} --reward --engine golden"),
    "reward_verilator": (2000, f"{_TURTLE} --reward --engine verilator"),
    "sparse_golden": (20_000, "turtle --steps 200 --fan-out 50 --cells N"),
    "sparse_edges": (10_000, "turtle --no-pictures --steps 1 --fan-out 10 --cells N --weights EDGES"),
    "sparse_verilator": (2000, f"{_SPARSE} --engine verilator"),
    "train_golden": (5000, "train --data TABLE"),
    "train_verilator": (100, "train --data TABLE --epochs 1 --hidden 32 --engine verilator"),
    "train_images": (500, "train --data IMAGES --epochs 2"),
    "train_to_fit": (500, "train --data TABLE --board icebreaker"),
    "stream_golden": (10_000, "train --mode stream --data TABLE"),
    "stream_verilator": (50, "train --mode stream --data TABLE --engine verilator"),
    "recognize_golden": (5000, "recognize NETWORK TABLE"),
    "recognize_verilator": (200, "recognize NETWORK TABLE --engine verilator"),
    "recognize_core": (20, f"recognize NETWORK TABLE {_ON_BOARD}classifier"),
    "evolve": (200, "evolve --data TABLE --population 4 --generations 2 --epochs 10 --workers 1"),
    "sweep": (1000, "sweep SWEEP --workers 1"),
    "verilog": (16, "verilog temperon --cells N"),
    "verilog_sparse": (64, "verilog sparse --fan-out 8 --cells N"),
    "verilog_steering": (0, "verilog steering"),
    "verilog_core": (0, "verilog lilarti --network NETWORK"),
    "estimate": (25, "estimate temperon --board ulx3s-85f --cells N"),
    "estimate_core": (0, "estimate lilarti --board ulx3s-85f --network NETWORK"),
    "inspect": (0, "inspect NETWORK"),
    "regress": (0, "regress --list"),
    "reproduce": (0, "reproduce"),
}
"""Each command with its usual N, or with 0 if it has no size.

NETWORK is trained on a table of 200 rows. Any other word in capitals is that input of `_inputs`, of size N.
"""


def measure(quick: bool) -> Iterator[Figure]:
    """Every figure of the group."""
    seconds = min(time_command("--help").cpu_seconds for _ in range(3))
    yield Figure("help_seconds", seconds, "CPU seconds for `aplysia --help`", at_most=0.3)
    with tempfile.TemporaryDirectory(prefix="aplysia-") as name:
        folder = Path(name)
        time_command("train", "--data", _inputs.table(folder, 200), "--out", folder)
        for key, (usual, command) in CASES.items():
            time_command(*words(command, folder, usual))  # fills the caches
            for size, n in [("usual", usual), *[("large", 10 * usual)] * bool(usual and not quick)]:
                about = f"CPU seconds for `{command}`" + f" at N = {n:,}" * bool(n)
                yield Figure(
                    f"{key}_{size}_seconds", time_command(*words(command, folder, n)).cpu_seconds, about
                )


def words(command: str, folder: Path, n: int) -> Iterator[object]:
    """A command of `CASES` at a size. Its inputs are written in the folder, which has the network."""
    given = {"N": n, "NETWORK": folder / "network.npz"}
    for word in command.split():
        is_input = word not in given and re.fullmatch("[A-Z]+", word)
        yield getattr(_inputs, word.lower())(folder, n) if is_input else given.get(word, word)
