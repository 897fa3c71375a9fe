"""Models of the components in `aplysia.hdl`, for checking them inside a design of one's own.

Each follows whatever inputs it is given, from power-up, and says what the outputs must be in every cycle.
"""

from collections.abc import Generator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.bus import REQUEST
from aplysia.golden.host import PORTS, Trace, new_host
from aplysia.golden.jit import jit
from aplysia.golden.lilarti.cycles.processor import DitherCycles
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.temperon import rules
from aplysia.golden.temperon.cycles import network as cycles
from aplysia.golden.temperon.formats import LEVEL_STEP
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.registers import words_for
from aplysia.golden.temperon.timing import LANE_STAGE, SCAN_LATENCY
from aplysia.sim.checker.traces import Field


class CellModel:
    """The model of an `aplysia.hdl.Cell` with the same arguments. `weights` are those that it has now."""

    def __init__(
        self, weights: Sequence[int], *, weight_bits: int = 16, forced_oscillation: bool = True
    ) -> None:
        self.weights = [int(weight) for weight in weights]
        self._params = TemperonParams(weight_bits=weight_bits, forced_oscillation=forced_oscillation)
        self._life = self._from_reset()
        self._outputs = next(self._life)

    def __call__(self, i_valid: int, i_payload: int, o_ready: int, rst: int = 0) -> dict[str, int]:
        """The outputs in a cycle that has these inputs."""
        outputs, self._outputs = self._outputs, self._life.send((i_valid, i_payload, o_ready))
        if rst:
            self._life = self._from_reset()
            self._outputs = next(self._life)
        return outputs

    def _from_reset(self) -> Generator[dict[str, int], tuple[int, int, int], None]:
        """Yields each cycle's outputs, and is sent that cycle's inputs."""
        params, weights, sources = self._params, self.weights, range(len(self.weights))
        busy = {"i_ready": 0, "o_valid": 0, "o_payload": 0}
        levels, stimulated, on, step = [LEVEL_STEP for _ in sources], [0 for _ in sources], False, 0
        self.total = 0
        for _ in sources:
            yield busy
        while True:
            offered, inputs, _ = yield busy | {"i_ready": 1}
            if not offered:
                continue
            step += 1
            for _ in range(SCAN_LATENCY + LANE_STAGE - 1):
                yield busy
            for source in (source for source in sources if inputs >> source & 1):
                yield busy
                self.total += weights[source]
                levels[source], marked = rules.stimulate(levels[source], step - stimulated[source])
                stimulated[source] = step
                if marked:
                    weights[source] = rules.update(params, weights[source], on)
            yield busy
            on = rules.oscillate(params, rules.exceeds(params, self.total), on)
            self.total = 0
            answer = busy | {"o_valid": 1, "o_payload": int(on)}
            _, _, taken = yield answer
            if taken:
                yield busy
            while not taken:
                _, _, taken = yield answer


_NETWORK_INPUTS = ("rst", "i_valid", "o_ready", "key", "access_valid")
_ACCESS = ("access_payload_op", "access_payload_index", "access_payload_data")
_NETWORK_OUTPUTS = ("i_ready", "o_valid", "busy", "access_ready", "reply_valid", "reply_payload")
_NETWORK_PORTS = np.dtype([(name, np.int64) for name in _NETWORK_INPUTS + _ACCESS + _NETWORK_OUTPUTS])


class NetworkModel:
    """The model of an `aplysia.hdl.Network` with the same arguments."""

    def __init__(self, params: TemperonParams, weights: NDArray[Any] | None = None) -> None:
        params.check_hardware()
        self._params, self._network = params, cycles.new_network(params, weights)

    def follow(self, inputs: Trace) -> Trace:
        """Run the next cycles on these inputs, and return the outputs of each. A `Bench` calls this."""
        ports = np.zeros(len(inputs["rst"]), _NETWORK_PORTS)
        for name in _NETWORK_INPUTS + _ACCESS:
            ports[name] = inputs[name]
        given, seen = (Field("", False, None, bits) for bits in (self._params.inputs, self._params.cells))
        senses, outputs = (np.zeros((len(ports), 2 * words_for(f.bits)), np.uint32) for f in (given, seen))
        given.store(inputs.get("i_payload", 0), _first_of_each_row(senses, given))
        _follow_network(self._network, ports, senses, outputs)
        trace = {name: ports[name] for name in _NETWORK_OUTPUTS}
        trace["reply_payload"] = np.ma.array(ports["reply_payload"], mask=ports["reply_valid"] == 0)
        return trace | {"o_payload": seen.load(_first_of_each_row(outputs, seen))}


def _first_of_each_row(words: NDArray[np.uint32], field: Field) -> NDArray[Any]:
    return np.ndarray(len(words), field.type, words, strides=words.strides[:1])


@jit
def _follow_network(
    network: cycles.Network, ports: NDArray[Any], senses: NDArray[np.uint32], outputs: NDArray[np.uint32]
) -> None:
    r = network.registers[0]
    if not r["step"]:
        cycles.reset(network)
    for now in range(len(ports)):
        p = ports[now]
        cycles.begin_cycle(network)
        for word in range(len(network.outputs)):
            outputs[now, word] = network.outputs[word]
        p["o_valid"], p["busy"], p["reply_payload"] = r["valid"], r["busy"], cycles.reply(network)
        p["reply_valid"] = p["reply_payload"] >= 0
        p["i_ready"] = cycles.can_step(network) and (p["o_ready"] != 0 or r["valid"] == 0)
        p["access_ready"] = cycles.can_access(network) and p["i_valid"] == 0
        if p["i_valid"] and p["i_ready"]:
            cycles.start_step(network, senses[now])
        elif p["access_valid"] and p["access_ready"]:
            kind = cycles.FETCH + p["access_payload_op"]
            cycles.access(network, kind, p["access_payload_index"], p["access_payload_data"])
        r["key"] = p["key"]
        cycles.end_cycle(network, p["o_ready"] != 0)
        if p["rst"]:
            cycles.reset(network)


class DitherModel:
    """The model of an `aplysia.hdl.DitherProcessor` with the same parameters."""

    def __init__(self, params: LilartiParams) -> None:
        self._cycles = DitherCycles(params)

    def follow(self, inputs: Trace) -> Trace:
        """Run the next cycles on these inputs, and return the outputs of each. A `Bench` calls this."""
        script = np.zeros(len(inputs["rst"]), PORTS)
        for name, values in inputs.items():
            script[name.replace("payload_", "")] = values
        trace = self._cycles.run(new_host(np.zeros(0, REQUEST), script=script), len(script))
        words = np.ma.array(trace["o_data"], mask=trace["o_valid"] == 0)
        return {"i_ready": trace["i_ready"], "o_valid": trace["o_valid"], "o_payload": words}
