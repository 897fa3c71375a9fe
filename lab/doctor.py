"""Finding out which engines and tools work here."""

import importlib.metadata
from typing import Literal, NamedTuple

from aplysia.golden.errors import Failure, InputError
from aplysia.lab.extras import EXTRAS, Extra
from aplysia.sim.checker import tools

_PACKAGES = {"golden": "numba", "amaranth": "amaranth"}


class Finding(NamedTuple):
    """One engine or tool. `detail` is its version, or what to do about it."""

    state: Literal["works", "found", "unavailable", "broken"]
    detail: str


def examine(try_out: bool = True) -> dict[str, Finding]:
    """A finding for the model, each simulator and each optional extra."""
    findings = {engine: _engine(engine, try_out) for engine in ("golden", *tools.SIMULATORS)}
    return findings | {name: _extra(extra) for name, extra in EXTRAS.items()}


def _extra(extra: Extra) -> Finding:
    try:
        return Finding("found", _installed(extra.package))
    except importlib.metadata.PackageNotFoundError:
        return Finding("unavailable", f"pip install 'aplysia[{extra.name}]'")


def _installed(package: str) -> str:
    return f"{package} {importlib.metadata.version(package)}"


def _try_out(engine: str) -> None:
    """A simulator's design is compiled afresh: a build from the cache would say nothing of the compiler."""
    from amaranth import Module, Signal  # these take a while to import

    from aplysia.lab.temperon.temperon import Temperon
    from aplysia.sim.checker.bench import Bench
    from aplysia.sim.checker.player import Options
    from aplysia.sim.checker.rig import Rig

    def counter() -> Rig:
        m, count = Module(), Signal(8, name="count")
        m.d.sync += count.eq(count + 1)
        return Rig(m, probes=[count])

    if engine == "golden":
        Temperon().run(10)
    else:
        with Bench(engine, counter, Options(afresh=True)) as bench:
            bench.check({"count": range(100)})


def _engine(engine: str, try_out: bool) -> Finding:
    try:
        version = (
            _installed(_PACKAGES[engine]) if engine in _PACKAGES else f"{engine} {tools.version(engine)}"
        )
        if not try_out:
            return Finding("found", version)
        _try_out(engine)
    except InputError as error:
        return Finding("unavailable", str(error))
    except (Failure, OSError) as failure:
        return Finding("broken", str(failure).splitlines()[0])
    return Finding("works", version)
