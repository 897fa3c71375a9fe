"""Two self-learning neural processors, checked against a golden model on every clock cycle."""

import importlib
import importlib.util
from typing import Any

_MODULES = {
    "golden.errors": ("Failure", "InputError"),
    "golden.lilarti.genome": ("Bundle", "Genome", "Link", "Sheet", "Sigmoid", "Subsheet"),
    "golden.lilarti.genome.wiring": ("wire",),
    "golden.temperon.params": ("TemperonParams",),
    "lab.boards.engine": ("OnBoard",),
    "lab.eddy.retinas": ("retinas",),
    "lab.eddy.traces": ("read_trace",),
    "lab.engines": ("EngineOptions",),
    "lab.lilarti.association": ("Association",),
    "lab.lilarti.classifier": ("LilartiClassifier",),
    "lab.lilarti.datasets": ("UNKNOWN", "Data", "load_data"),
    "lab.lilarti.genomes": ("example_genome", "read_genome", "write_genome"),
    "lab.lilarti.network": ("Network",),
    "lab.lilarti.network_files": ("load_network", "save_network"),
    "lab.lilarti.probing": ("terminals", "with_full_catalysts", "with_weight"),
    "lab.lilarti.similarity": ("similarity",),
    "lab.steering": ("Steering", "to_the_dot"),
    "lab.sweeps.running": ("run_sweep",),
    "lab.sweeps.sweep_file": ("make_sweep", "read_sweep"),
    "lab.temperon.plots": ("plot_outputs", "plot_trail", "plot_weights"),
    "lab.temperon.recording": ("record",),
    "lab.temperon.temperon": ("Run", "Temperon"),
    "lab.temperon.thesis": ("read_netdata", "write_netdata", "write_weights_dat"),
    "lab.temperon.weight_files": ("read_weights",),
    "lab.package": ("write_verilog",),
    "sim.executor": ("Executor",),
    "sim.checker.bench": ("Bench",),
    "sim.checker.mismatch": ("Mismatch",),
    "sim.checker.rig": ("Rig",),
    "sim.parts": ("CellModel", "DitherModel", "NetworkModel"),
}
"""The public names by module. Each is imported on first use, so that the command line starts quickly."""

__all__ = sorted(name for names in _MODULES.values() for name in names)
if not importlib.util.find_spec("sklearn"):  # or `help(aplysia)` and `import *` would fail on this one name
    __all__.remove("LilartiClassifier")


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
