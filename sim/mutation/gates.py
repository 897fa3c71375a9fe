"""A netlist as AND gates and inverters, which is what ABC reads. A literal is AIGER's: odd is inverted."""

import functools
from collections.abc import Iterable, Sequence


class Gates:
    """A circuit that grows gate by gate, and never has the same gate twice. Its latches start at 0."""

    def __init__(self, inputs: int, latches: int) -> None:
        self._first = 2 * (1 + inputs + latches)
        self.inputs, self.latches = range(2, 2 + 2 * inputs, 2), range(2 + 2 * inputs, self._first, 2)
        self._gates: dict[tuple[int, int], int] = {}
        self._encoded = bytearray()

    def copy(self) -> "Gates":
        """A circuit that starts as this one, and grows by itself."""
        other = Gates(len(self.inputs), len(self.latches))
        other._gates, other._encoded = self._gates.copy(), self._encoded.copy()
        return other

    def both(self, a: int, b: int) -> int:
        """AND."""
        high, low = (a, b) if a > b else (b, a)
        if low == 0 or high == low ^ 1:
            return 0
        if low in (1, high):
            return high
        if (gate := self._gates.get((high, low))) is None:
            gate = self._gates[high, low] = self._first + 2 * len(self._gates)
            for step in (gate - high, high - low):
                while step > 0x7F:
                    self._encoded.append(step & 0x7F | 0x80)
                    step >>= 7
                self._encoded.append(step)
        return gate

    def any(self, literals: Iterable[int]) -> int:
        """OR."""
        return functools.reduce(self.both, (literal ^ 1 for literal in literals), 1) ^ 1

    def choice(self, select: int, chosen: int, otherwise: int) -> int:
        """A multiplexer."""
        if chosen == otherwise:
            return chosen
        return self.any([self.both(select, chosen), self.both(select ^ 1, otherwise)])

    def differ(self, these: Iterable[int], those: Iterable[int]) -> int:
        """Whether two words differ in any bit."""
        return self.any(self.choice(a, b ^ 1, b) for a, b in zip(these, those, strict=True) if a != b)

    def above(self, these: Iterable[int], those: Iterable[int]) -> int:
        """Whether one unsigned number is greater than another. Both have their lowest bit first."""
        result = 0
        for a, b in zip(these, those, strict=True):
            result = self.choice(result, self.any([a, b ^ 1]), self.both(a, b ^ 1))
        return result

    def aiger(self, next_state: Sequence[int], outputs: Sequence[int]) -> bytes:
        """The circuit in binary AIGER."""
        sizes = len(self.inputs), len(self.latches), len(outputs), len(self._gates)
        head = f"aig {sum(sizes) - len(outputs)} {' '.join(map(str, sizes))}"
        return "".join(f"{line}\n" for line in (head, *next_state, *outputs)).encode() + self._encoded
