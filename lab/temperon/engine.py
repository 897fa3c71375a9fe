"""The engines that can run a Temperon, by name."""

from aplysia.boards.drivers.temperon import TemperonDriver
from aplysia.golden.temperon.fast import Model
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.state import Engine
from aplysia.lab.engines import EngineOptions, open_bus


def open_engine(name: str, params: TemperonParams, options: EngineOptions | None = None) -> Engine:
    """An engine with no state loaded yet. Close it after use."""
    bus = open_bus(name, params, options)
    return Model(params) if bus is None else TemperonDriver(params, bus)
