"""The processors as Amaranth components.

`Cell`, `Network` and `DitherProcessor` are for designs of your own. Each is imported on first use.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aplysia.hdl.lilarti.processor import DitherProcessor
    from aplysia.hdl.temperon.cell import Cell
    from aplysia.hdl.temperon.network import Network
else:
    _MODULES = {
        "Cell": "temperon.cell",
        "DitherProcessor": "lilarti.processor",
        "Network": "temperon.network",
    }

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


__all__ = ["Cell", "DitherProcessor", "Network"]
