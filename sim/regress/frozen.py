"""Frozen runs pin the model itself, since an edit to both model and hardware passes any comparison of them.

`python -m aplysia.sim.regress.frozen FILE` records what the runs in FILE give now.
"""

import hashlib
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from aplysia.boards.designs import design_of
from aplysia.boards.drivers.lilarti import LilartiDriver
from aplysia.boards.drivers.temperon import TemperonDriver
from aplysia.golden.lilarti import net as lilarti
from aplysia.golden.lilarti.compiler import design_for
from aplysia.golden.lilarti.fast import PassModel
from aplysia.golden.lilarti.formats import Criterion, Role
from aplysia.golden.lilarti.genome import MAX_OUTPUT
from aplysia.golden.lilarti.genome.random import random_genome
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.start import grow
from aplysia.golden.runner import agree
from aplysia.golden.temperon import state as temperon
from aplysia.golden.temperon.fast import Model
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.state import Record, State, random_weights
from aplysia.sim.model_bus import ModelBus
from aplysia.sim.regress.temperon.tests import DESIGNS

_EXAMPLES, _TURNS, _ATTEMPTS = 8, 40, 5


def _steps(
    engine: temperon.TemperonRunner, params: TemperonParams, seed: int, steps: int
) -> dict[str, ArrayLike]:
    engine.load(State.start(random_weights(params, seed), params, seed))
    record = Record.empty(params, steps)
    record.senses[:] = np.random.default_rng(seed).integers(2, size=record.senses.shape)
    record.rewards[:] = np.random.default_rng(seed).integers(-200, 200, len(record.rewards))
    engine.run(record, replay=not params.turtle)
    state = engine.state()
    results = {**record._asdict(), "weights": state.weights}
    if params.reward:
        return results | {"traces": state.traces}
    del results["rewards"]
    return results | {"levels": state.levels, "ages": state.ages}


def _passes(engine: lilarti.LilartiRunner, net: lilarti.Net, seed: int) -> dict[str, ArrayLike]:
    rng = np.random.default_rng(seed)
    engine.load(net)
    engine.store(rng.integers(-MAX_OUTPUT, MAX_OUTPUT, (_EXAMPLES, len(net.neurons(Role.SENSOR)))).clip(0))
    passes = [engine.teach(rng.integers(_EXAMPLES, size=_TURNS), _ATTEMPTS, until) for until in Criterion]
    wiring, outputs = engine.read().wiring, engine.present(np.arange(_EXAMPLES))
    return {"passes": passes, "outputs": outputs, "weights": wiring.weight, "catalysts": wiring.catalyst}


def outcome(run: dict[str, Any]) -> dict[str, Any]:
    """A digest of each result of a run, and the cycles that it takes. Both of the models must give them."""
    seed = run["seed"]
    if run["processor"] == "temperon":
        params = TemperonParams(**run["design"])
        bus = ModelBus(design_of(params).cycle_model())
        results, clocked = (
            _steps(engine, params, seed, run["steps"])
            for engine in (Model(params), TemperonDriver(params, bus))
        )
    else:
        net = grow(random_genome(seed), seed)
        design = design_for(net, LilartiParams(**run["design"]))
        bus = ModelBus(design_of(design).cycle_model())
        results, clocked = _passes(PassModel(), net, seed), _passes(LilartiDriver(design, bus), net, seed)
    for name, values in results.items():
        agree(name, values, clocked[name])
    digests = {name: hashlib.sha256(np.array(values, "<i8").tobytes()) for name, values in results.items()}
    return {"cycles": bus.cycles, **{name: digest.hexdigest()[:12] for name, digest in digests.items()}}


def refreeze(path: Path) -> None:
    """Rewrite the `gives` of each run in the file, which has one on each line.

    A variant that no run has yet gets the first design of the regression's pool that sets it.
    """
    runs = [json.loads(line) for line in path.read_text().splitlines()]
    for design in DESIGNS:
        if design.keys() - {name for run in runs for name in run["design"]} - {"weight_bits"}:
            runs.append({"processor": "temperon", "design": design, "seed": len(runs), "steps": 3000})
    path.write_text("".join(json.dumps(run | {"gives": outcome(run)}) + "\n" for run in runs))


if __name__ == "__main__":
    refreeze(Path(sys.argv[1]))
