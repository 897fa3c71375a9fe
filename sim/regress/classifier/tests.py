"""The classifier core's tests, each of which draws the actions of a case."""

from collections.abc import Iterator
from typing import Any

from aplysia.boards.designs.classifier import ClassifierDesign
from aplysia.golden.classifier.formats import CLASS_BITS, Register
from aplysia.golden.classifier.params import ClassifierParams
from aplysia.golden.lilarti.registers import INDEX_BITS, ROW_BITS, Region
from aplysia.sim.regress.case import Action, Request, Send
from aplysia.sim.regress.classifier.bins import CYCLE_BINS, DESIGN_BINS, SAMPLE_BINS
from aplysia.sim.regress.classifier.session import Actions, ClassifierSession, Dump, Samples
from aplysia.sim.regress.draw import Rng, one_of, pace, size
from aplysia.sim.regress.suite import Suite, of_design


def _samples(rng: Rng, most: int = 6, **fields: Any) -> Samples:
    drawn: dict[str, Any] = {
        "seed": int(rng.integers(1 << 30)),
        "count": size(rng, 1, most),
        "teach": bool(rng.random() < 0.6),
    }
    return Samples(**drawn | pace(rng) | fields)


def mixed(rng: Rng, params: ClassifierParams) -> Iterator[Action]:
    """Samples to answer and to learn, with a host that idles and stalls."""
    for _ in range(2):
        yield from (_samples(rng, 20) for _ in range(6))
        yield Dump(**pace(rng))


def faults(rng: Rng, params: ClassifierParams) -> Iterator[Action]:
    """Lessons that are too short or too long or have no such label, each followed by a good sample."""
    classes = len(ClassifierDesign(params).trained.classes[-1])
    wrong = [{"extra": extra} for extra in (-1000, -1, 1, size(rng, 2, 50))]
    wrong += [{"beyond": beyond} for beyond in (1, classes, 1 << int(rng.integers(2, 16)), 0xFFF0)]
    for number in rng.permutation(len(wrong)):
        yield _samples(rng, 3, teach=True, **wrong[number])
        yield _samples(rng, 1)
    yield Dump()


def labels(rng: Rng, params: ClassifierParams) -> Iterator[Action]:
    """Lessons in which any one bit of any label may be what makes it no class."""
    for question in range(len(ClassifierDesign(params).trained.classes)):
        for bit in range(CLASS_BITS):
            yield _samples(rng, 1, teach=True, question=question, beyond=1 << bit)
    yield _samples(rng, count=100, teach=False)


def resets(rng: Rng, params: ClassifierParams) -> Iterator[Action]:
    """Lessons and dumps that a reset cuts off, each followed by a good sample."""
    for _ in range(4):
        yield _samples(rng, count=4, teach=True, reset_at=size(rng, 1, 60))
        yield _samples(rng, count=4, teach=True, reset_at=int(rng.integers(1200)))
        yield _samples(rng, 1)
    yield _samples(rng, teach=True, extra=200, reset_at=int(rng.integers(100, 200)))
    yield Dump(reset_at=int(rng.integers(1000)), **pace(rng))
    yield _samples(rng)


def traffic(rng: Rng, params: ClassifierParams) -> Iterator[Action]:
    """Requests in any order: beats, dumps, labels, and reads of answers and of the processor."""
    saved = ClassifierDesign(params).layout.saved_addresses.tolist()
    kinds: list[tuple[int, int]] = [(1, Register.SAMPLE)] * 12
    kinds += [(1, Register.ASK), (1, Register.LESSON), (0, Register.ANSWER)] * 2
    for _ in range(2):
        kinds += [(1, Register.DUMP), (1, Register.LABEL + int(rng.integers(2))), (0, int(rng.choice(saved)))]
        kinds += [(0, one_of(rng, *Register, Register.LABEL + 1)), (1, Region.SUCCESS << INDEX_BITS)]
        drawn = (kinds[number] for number in rng.integers(len(kinds), size=100))
        words = (int(rng.integers(1 << rng.choice([2, 32]))) for _ in range(100))
        requests = [(write, int(address), word) for (write, address), word in zip(drawn, words, strict=True)]
        yield Send(requests=requests + list(_looks(rng, params)), **pace(rng))
        yield _samples(rng)


def _looks(rng: Rng, params: ClassifierParams) -> Iterator[Request]:
    """Reads of any connections and neurons, used or not, and of each region but the one that teaches."""
    for lane, row, neuron in rng.integers([params.lanes, params.rows, params.neurons], size=(16, 3)).tolist():
        yield 0, Region.CONNECTION << INDEX_BITS | lane << ROW_BITS | row >> one_of(rng, 0, 3), 0
        yield 0, Region.NEURON << INDEX_BITS | neuron, 0
    yield from (
        (0, region << INDEX_BITS, 0)
        for region in range(Register.SAMPLE >> INDEX_BITS)
        if region != Region.TEACH
    )


def long(rng: Rng, params: ClassifierParams) -> Iterator[Action]:
    """Thousands of samples."""
    for _ in range(20):
        yield _samples(rng, count=500)
        yield Dump()


SUITE = Suite(
    **of_design("classifier"),
    designs=[dict(sample) for sample in ClassifierDesign.samples],
    session=ClassifierSession,
    actions=Actions,
    tests=(mixed, faults, labels, resets, traffic, long),
    design_bins=DESIGN_BINS,
    other_bins=(SAMPLE_BINS, CYCLE_BINS),
)
