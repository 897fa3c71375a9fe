"""A runner for a course of training that is taken a few passes at a time."""

from typing import NamedTuple

from aplysia.golden.lilarti.formats import Criterion
from aplysia.golden.lilarti.net import Ints, Net
from aplysia.lab.lilarti.engine import Held


class Correction(NamedTuple):
    """An example that needed passes, and the net before and after them."""

    example: int
    passes: int
    before: Net
    after: Net


class Watched(Held):
    """A runner that keeps the `latest` correction of an example that was taught by itself."""

    latest: Correction | None = None

    def load(self, net: Net) -> None:
        if net is not self._net:
            self.latest = None
        super().load(net)

    def teach(self, order: Ints, attempts: int, criterion: Criterion) -> Ints:
        before = self.read() if len(order) == 1 else None
        passes = super().teach(order, attempts, criterion)
        if before and passes.any():
            self.latest = Correction(int(order[0]), int(passes[0]), before, self.read())
        return passes
