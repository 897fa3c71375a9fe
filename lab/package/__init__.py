"""`aplysia verilog` from Python: a design as a package of Verilog, into a folder."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aplysia.boards import designs
from aplysia.boards.package import Package
from aplysia.boards.package.render import Loaded, render
from aplysia.boards.package.streams import request_beats
from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.compiler import Image
from aplysia.golden.lilarti.cycles.processor import DitherCycles
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.temperon.cycles.system import TemperonCycles
from aplysia.golden.temperon.params import TemperonParams
from aplysia.lab.boards.tasks import lilarti_task
from aplysia.lab.files import refuse_to_replace, replacing, results_folder
from aplysia.lab.lilarti.network import Network
from aplysia.lab.lilarti.network_files import load_network
from aplysia.lab.package.network import host_recipe, sized_design, synthetic_examples
from aplysia.lab.package.vectors import answered, bare_vectors, lilarti_requests, temperon_requests
from aplysia.lab.temperon.temperon import first_state

_EXAMPLES = 3


class Written(NamedTuple):
    """A package, its folder, and the places of its files in that folder."""

    package: Package
    folder: Path
    files: list[str]


def write_verilog(
    processor: str,
    out: str | PathLike[str] | None = None,
    *,
    prefix: str | None = None,
    reset: str = "high",
    bare: bool = False,
    weights: ArrayLike | str | PathLike[str] | None = None,
    seed: int | None = None,
    decimal: str | None = None,
    network: Network | str | PathLike[str] | None = None,
    force: bool = False,
    **design: Any,
) -> Written:
    """Write `temperon` or `lilarti` to `out`, or else to a new folder in `runs/`.

    A Temperon powers up with `weights` (an array or a file), or else with weights drawn by `seed`.
    LILARTI is sized for `network` (an object or a file), and comes with the requests that load it.
    Other keywords are those of `TemperonParams` or `LilartiParams`.
    """
    params, start = designs.design(processor, design if weights is None else _foreign(design)), None
    if isinstance(params, TemperonParams):
        if network is not None:
            raise InputError("a network is for lilarti; a Temperon starts from weights or a seed")
        if weights is not None and seed is not None:
            raise InputError("give either weights or a seed to draw them")
        params, state = first_state(weights, seed or 0, decimal, **design)
        params.check_hardware()
        start = state.weights
    elif weights is not None or seed is not None:
        raise InputError("weights and a seed are for temperon; LILARTI starts from a network")
    elif network is not None:
        network = (network if isinstance(network, Network) else load_network(Path(network))).for_core()
        params = sized_design(network.net, design)
    package = Package(params=params, prefix=processor if prefix is None else prefix, reset=reset, bare=bare)
    folder = None if out is None else Path(out)
    refuse_to_replace([folder / name for name in package.files.values()] if folder else [], force)

    texts = _lilarti(package, network) if start is None else _temperon(package, start)
    folder = results_folder(folder, "verilog", texts, force)
    for name in package.files.values():
        if name in texts:
            with replacing(folder / name) as temporary:
                temporary.write_bytes(texts[name].encode())
        else:  # an earlier package's requests would load its network into the wrong design
            (folder / name).unlink(missing_ok=True)
    return Written(package, folder, sorted(texts))


def _foreign(design: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters that a Temperon lacks. Its own can be judged only once weights give its size."""
    return {name: value for name, value in design.items() if name not in vars(TemperonParams())}


def _temperon(package: Package, weights: NDArray[Any]) -> dict[str, str]:
    params, rng = package.params, np.random.default_rng(0)
    assert isinstance(params, TemperonParams)
    if package.bare:
        return render(package, bare_vectors(params, weights, rng), weights)
    return render(package, answered(TemperonCycles(params, weights), temperon_requests(params, rng)), weights)


def _lilarti(package: Package, network: Network | None) -> dict[str, str]:
    params, rng = package.params, np.random.default_rng(0)
    assert isinstance(params, LilartiParams)
    if network is None:
        task = lilarti_task(params)
        image = Image(task.net, params.lanes)
        work = lilarti_requests(image, task.examples[task.orders[0][:_EXAMPLES]], rng)
        return render(package, answered(DitherCycles(params), np.concatenate([image.requests(), work])))
    image = Image(network.net, params.lanes)
    image.check(params)
    load, work = image.requests(), lilarti_requests(image, synthetic_examples(network, _EXAMPLES, rng), rng)
    loaded = Loaded(request_beats(load), host_recipe(network, image))
    return render(package, answered(DitherCycles(params), work, after=load), loaded=loaded)
