"""The classifier core behind the register bus, one clock cycle at a time.

Each function models the component of `hdl.classifier` that it is named after. It reads the registers as
they were at the start of the cycle, `r`, and sets those of the next, `n`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.classifier.blueprint import BIAS, LATENCY, Blueprint
from aplysia.golden.classifier.formats import (
    DUMPS,
    FAULT_AT,
    LAST,
    MOST_OWED,
    NO_CLASS,
    STRENGTH_AT,
    TEACH,
    Conducting,
    Fault,
    Framing,
    Register,
)
from aplysia.golden.host import PORTS, Host, Trace, columns, drive, observe
from aplysia.golden.jit import inline, jit
from aplysia.golden.lilarti.coding import ramp
from aplysia.golden.lilarti.cycles.chip import Chip, Records, Seen
from aplysia.golden.lilarti.cycles.processor import DitherCycles, is_offering, is_ready, sense, tick
from aplysia.golden.lilarti.registers import INDEX_BITS, ROW_BITS, Region

_RESET = (
    *("reading", "owed", "host_valid"),
    *("framing", "row", "teach", "dump", "fault"),
    *("coding", "full", "question"),
    *("conducting", "dumping", "in_grid", "lane", "connection", "settled"),
)
"""The registers that a reset clears. `coding` has a bit for each stage of the coder that holds a row."""
_KEPT = ("words", "before", "slot", "learning", "sheet", "neuron", "verdict")
_WIRES = (
    *("sample_valid", "sample_ready", "ticket_valid", "ticket_ready"),
    *("answer_valid", "answer_ready", "answer_last", "answer_data", "sense_valid", "sense_word"),
)
_STATE = np.dtype([(name, np.int64) for name in (*_RESET, *_KEPT, *_WIRES)])
_CLEARED = len(_RESET)
_SIZES = ("bits", "signed", "final_row", "example_rows", "example_blocks", "connection_rows", "fingerprint")
_QUESTION = np.dtype(
    [(name, np.int64) for name in ("classes", "place", "written", "label", "best", "choice")]
)
"""`place` is its turn among the output sheets, `written` its register `LABEL`, and `label` the sample's."""
_LABEL_BIT = Register.LABEL - Register.SAMPLE


class _Core(NamedTuple):
    """A blueprint as arrays, and all that the front end holds."""

    sizes: Records
    ramps: Records
    keys: Records
    opens: NDArray[np.bool_]
    state: Records
    """The registers for the next cycle."""
    cleared: NDArray[np.int64]
    """Those of them that a reset clears."""
    questions: Records
    stages: NDArray[np.int64]
    """For each stage of the coder, its row's place in the processor and then its outputs."""


class ClassifierCycles:
    """The `CycleModel` of `hdl.classifier.system.ClassifierSystem`."""

    def __init__(self, blueprint: Blueprint) -> None:
        self._processor = DitherCycles(blueprint.processor, blueprint.loaded, blueprint.width, sealed=True)
        sizes = {name: getattr(blueprint, name) for name in _SIZES} | {"lanes": blueprint.processor.lanes}
        questions = np.zeros(len(blueprint.classes), _QUESTION)
        questions["classes"], questions["place"] = blueprint.classes, np.argsort(blueprint.order)
        sizes["question_mask"] = (1 << (len(questions) - 1).bit_length()) - 1
        state = np.zeros(1, _STATE)
        self._core = _Core(
            np.array([tuple(sizes.values())], [(name, np.int64) for name in sizes]),
            blueprint.ramps,
            blueprint.keys,
            blueprint.opens,
            state,
            state.view(np.int64)[:_CLEARED],
            questions,
            np.zeros((LATENCY, 1 + blueprint.width), np.int64),
        )

    def run(self, host: Host, cycles: int) -> Trace:
        """Run until `host` has finished, or for `cycles` cycles."""
        ports, inner, states = np.zeros(cycles, PORTS), np.zeros(cycles, PORTS), np.zeros(cycles, _STATE)
        sensed = np.zeros((cycles, self._core.stages.shape[1] - 1), np.int64)
        seen = self._processor.begin(cycles)
        done = _run(self._core, host, ports, states, sensed, self._processor.chip, inner, seen)
        processor = columns(inner[:done]) | self._processor.end(seen, done)
        own = columns(ports[:done]) | columns(states[:done]) | {"sense_outputs": sensed[:done]}
        return own | {f"lilarti_{name}": values for name, values in processor.items()}

    def place(self, trace: Trace, cycle: int) -> str:
        """What the framer and the processor were doing."""
        framing, conducting = Framing(trace["framing"][cycle]), Conducting(trace["conducting"][cycle])
        work = "learning" if trace["learning"][cycle] else conducting.name.lower()
        return f"{framing.name.lower()} at row {trace['row'][cycle]}, with the processor {work}"


@jit
def _run(
    core: _Core,
    host: Host,
    ports: Records,
    states: Records,
    sensed: NDArray[np.int64],
    chip: Chip,
    inner: Records,
    seen: Seen,
) -> int:
    for now in range(len(ports)):
        drive(host, ports[now])
        states[now] = core.state[0]
        bus, r, n = ports[now], states[now], core.state[0]
        _handshakes(core, r, bus, is_ready(chip), is_offering(chip))
        if r["sense_valid"]:
            r["sense_word"] = core.stages[-1, 0]
            for place in range(sensed.shape[1]):
                sensed[now, place] = core.stages[-1, 1 + place]
            sense(chip, r["sense_word"], sensed[now])
        _ask(core, r, bus, inner[now])
        tick(chip, inner[now], seen, now)
        if r["answer_valid"]:
            r["answer_data"] = _word(core, r, inner[now])
        _registers(core, r, n, bus)
        _coder(core, r, n, _framer(core, r, n, bus))
        _chooser(core, r, n, seen.probes[now])
        _conductor(core, r, n, inner[now])
        if bus["rst"]:
            core.cleared[:] = 0
        if observe(host, bus):
            return now + 1
    return len(ports)


@inline
def _handshakes(core: _Core, r: Any, bus: Any, processor_ready: bool, processor_offers: bool) -> None:
    """Settle this cycle's wires."""
    free = r["conducting"] == Conducting.IDLE and r["settled"] != 0 and not r["learning"] and not r["full"]
    r["ticket_valid"], r["ticket_ready"] = r["framing"] == Framing.DONE and not r["coding"], free
    r["sample_ready"] = r["framing"] == Framing.DRAINING or (
        r["framing"] == Framing.CODING and core.opens[r["row"]]
    )
    r["sense_valid"] = r["coding"] >> LATENCY - 1
    if r["full"]:
        r["answer_valid"], r["answer_last"] = 1, r["question"] == len(core.questions) - 1
    elif r["conducting"] == Conducting.GIVING and processor_offers:
        r["answer_valid"], r["answer_last"] = 1, not r["dumping"] or _ends_dump(core, r)
    else:
        r["answer_valid"] = r["conducting"] == Conducting.NAMING or r["conducting"] == Conducting.SIZING

    # A request that would wait for an answer to be read drops that answer.
    if r["reading"]:
        r["answer_ready"] = bus["o_ready"]
    elif bus["i_valid"] and bus["i_address"] < Register.SAMPLE.value:
        r["answer_ready"], bus["i_ready"] = r["owed"] != 0, r["host_valid"] != 0 and free and processor_ready
    elif bus["i_valid"] and bus["i_write"] and not bus["i_address"] & _LABEL_BIT:
        r["sample_valid"], r["answer_ready"] = r["owed"] != MOST_OWED, r["owed"] == MOST_OWED
        bus["i_ready"] = r["sample_valid"] & r["sample_ready"]
    else:
        bus["i_ready"] = 1


@inline
def _registers(core: _Core, r: Any, n: Any, bus: Any) -> None:
    if r["answer_valid"] and r["answer_ready"] and r["answer_last"]:
        n["owed"] -= 1
    if bus["i_valid"] and bus["i_address"] < Register.SAMPLE.value and not r["reading"]:
        n["host_valid"] = not r["owed"] and not bus["i_ready"]
    if r["reading"] and (r["answer_valid"] or not r["owed"]):
        bus["o_valid"], n["reading"] = 1, not bus["o_ready"]
        bus["o_data"] = r["answer_data"] if r["owed"] else NO_CLASS | Fault.NO_SAMPLE.value << FAULT_AT
    if bus["i_valid"] and bus["i_ready"]:
        n["reading"], question = not bus["i_write"], bus["i_address"] & core.sizes[0]["question_mask"]
        if r["host_valid"]:
            n["owed"] += not bus["i_write"]
        elif r["sample_valid"]:
            n["owed"] += bus["i_address"] & LAST
        elif bus["i_write"] and question < len(core.questions):
            core.questions[question]["written"] = bus["i_data"] & NO_CLASS


@inline
def _framer(core: _Core, r: Any, n: Any, bus: Any) -> bool:
    """Returns whether the row is coded in this cycle."""
    taken = r["sample_valid"] != 0 and r["sample_ready"] != 0
    advances = r["framing"] == Framing.CODING and (taken or not core.opens[r["row"]])
    if advances:
        n["row"] += 1
        if n["row"] == len(core.ramps) + len(core.keys):
            n["framing"] = Framing.DONE.value
    if taken:
        n["words"] = bus["i_data"]
        final = r["framing"] == Framing.CODING and r["row"] == core.sizes[0]["final_row"]
        if bus["i_address"] & LAST:
            _end_sample(core, r, n, int(bus["i_address"]), final)
        elif final:
            n["framing"] = Framing.DRAINING.value
    if r["ticket_valid"] and r["ticket_ready"]:
        n["framing"], n["row"] = Framing.CODING.value, 0
    return bool(advances)


@inline
def _end_sample(core: _Core, r: Any, n: Any, flags: int, final: bool) -> None:
    known = True
    for question in core.questions:
        question["label"] = question["written"]
        known &= question["label"] < question["classes"]
    n["teach"], n["dump"] = flags & TEACH != 0 and known, flags & DUMPS != 0
    if final:
        n["fault"] = Fault.LABEL.value if flags & TEACH and not known else Fault.NONE.value
    else:
        n["fault"] = Fault.LONG.value if r["framing"] == Framing.DRAINING else Fault.SHORT.value
    if n["dump"] or not final:
        n["framing"] = Framing.DONE.value


@inline
def _coder(core: _Core, r: Any, n: Any, advances: bool) -> None:
    """The model works out a row's outputs at once, and then delays them as long as the hardware takes."""
    sizes, stages, row = core.sizes[0], core.stages, r["row"]
    n["coding"] = (r["coding"] << 1 | advances) % (1 << LATENCY)
    for place in range(stages.shape[1]):
        for stage in range(LATENCY - 1, 0, -1):
            stages[stage, place] = stages[stage - 1, place]
    if not advances:
        return
    stages[0, 0] = row + r["slot"] * sizes["example_rows"]
    for place in range(stages.shape[1] - 1):
        if row < len(core.ramps):
            its, word = core.ramps[row], (n["words"] >> place * sizes["bits"]) % (1 << sizes["bits"])
            word -= (word >> sizes["bits"] - 1) * sizes["signed"] << sizes["bits"]
            origin, falling, factor = int(its["origin"]), int(its["falling"]), int(its["factor"])
            n["before"] = ramp(word, origin, falling, factor, int(its["shift"]), int(its["top"]))
            stages[0, 1 + place] = max(n["before"] - r["before"] * its["less"], 0)
        else:
            key = core.keys[row - len(core.ramps), place]
            pressed = r["teach"] != 0 and core.questions[key["question"]]["label"] == key["label"]
            stages[0, 1 + place] = key["held"] if key["question"] == BIAS or pressed else 0


@inline
def _chooser(core: _Core, r: Any, n: Any, heard: Any) -> None:
    """RECOGNIZE: the choice is the neuron that fires more than any other."""
    if r["ticket_valid"] and r["ticket_ready"] and not r["dump"]:
        n["sheet"], n["neuron"], n["verdict"] = 0, 0, r["fault"]
        n["full"] = r["fault"] == Fault.SHORT or r["fault"] == Fault.LONG
        for question in core.questions:
            question["best"], question["choice"] = 0, NO_CLASS
    if heard["judged_valid"] and r["conducting"] == Conducting.PRESENTING:
        for question in core.questions:
            if question["place"] == r["sheet"] and heard["judged_output"] >= question["best"]:
                leads = heard["judged_output"] > question["best"] and r["neuron"] < question["classes"]
                question["best"], question["choice"] = (
                    heard["judged_output"],
                    r["neuron"] if leads else NO_CLASS,
                )
        n["neuron"] += 1
        if heard["judged_last"]:
            n["sheet"], n["neuron"], n["full"] = r["sheet"] + 1, 0, r["sheet"] == len(core.questions) - 1
    if r["full"] and r["answer_ready"]:
        n["full"], n["question"] = not r["answer_last"], (r["question"] + 1) % len(core.questions)


@inline
def _word(core: _Core, r: Any, processor: Any) -> int:
    """The word that the core offers."""
    if r["full"]:
        question = core.questions[r["question"]]
        return int(question["choice"] | question["best"] << STRENGTH_AT | r["verdict"] << FAULT_AT)
    if r["conducting"] == Conducting.GIVING:
        return int(processor["o_data"])
    return int(
        core.sizes[0]["fingerprint"] if r["conducting"] == Conducting.NAMING else core.sizes[0]["lanes"]
    )


@inline
def _ask(core: _Core, r: Any, bus: Any, processor: Any) -> None:
    """Set the processor's inputs. Its reset comes a cycle late, and not at all while it learns a sample."""
    processor["rst"] = not r["settled"] and not r["learning"]
    processor["o_ready"] = r["learning"] != 0 or (
        r["conducting"] == Conducting.GIVING and r["answer_ready"] != 0
    )
    if r["conducting"] == Conducting.STARTING:
        first_block = (1 - r["slot"]) * core.sizes[0]["example_blocks"]
        processor["i_valid"], processor["i_address"] = 1, Region.TEACH.value << INDEX_BITS | first_block
    elif r["conducting"] == Conducting.ASKING:
        region = Region.CONNECTION.value if r["in_grid"] else Region.SUCCESS.value
        processor["i_valid"] = 1
        processor["i_address"] = region << INDEX_BITS | r["lane"] << ROW_BITS | r["connection"]
    else:
        processor["i_valid"] = r["host_valid"] & r["ticket_ready"]
        processor["i_write"], processor["i_address"] = bus["i_write"], bus["i_address"]
    processor["i_data"] = bus["i_data"]


@inline
def _ends_dump(core: _Core, r: Any) -> bool:
    sizes = core.sizes[0]
    last_row = r["connection"] == sizes["connection_rows"] - 1
    return bool(r["in_grid"] != 0 and last_row and r["lane"] == sizes["lanes"] - 1)


@inline
def _conductor(core: _Core, r: Any, n: Any, processor: Any) -> None:
    state, asked = r["conducting"], processor["i_valid"] != 0 and processor["i_ready"] != 0
    n["settled"] = 1
    if processor["o_valid"]:
        n["learning"] = 0
    if r["ticket_valid"] and r["ticket_ready"]:
        n["slot"], n["dumping"] = 1 - r["slot"], r["dump"]
        n["in_grid"] = n["lane"] = n["connection"] = 0
        if r["dump"]:
            n["conducting"] = Conducting.NAMING.value
        elif r["fault"] == Fault.NONE or r["fault"] == Fault.LABEL:
            n["conducting"] = Conducting.STARTING.value
    elif state == Conducting.IDLE:
        if asked and not processor["i_write"]:
            n["conducting"], n["dumping"] = Conducting.GIVING.value, 0
    elif state == Conducting.STARTING or state == Conducting.ASKING:
        n["conducting"] = state + asked
    elif state == Conducting.PRESENTING:
        if r["full"]:
            n["conducting"], n["learning"] = Conducting.IDLE.value, 1
    elif r["answer_valid"] and r["answer_ready"]:
        if state != Conducting.GIVING:
            n["conducting"] = state + 1
        elif r["answer_last"]:
            n["conducting"] = Conducting.IDLE.value
        else:
            n["conducting"], n["in_grid"] = Conducting.ASKING.value, 1
            following = r["connection"] + r["in_grid"]
            n["connection"] = following % core.sizes[0]["connection_rows"]
            n["lane"] += following // core.sizes[0]["connection_rows"]
