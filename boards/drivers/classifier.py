"""Runs a classifier core through its registers, in a simulator or on a board."""

import numpy as np
from numpy.typing import NDArray

from aplysia.boards.drivers import Driver
from aplysia.golden.bus import Bus, Requests, reads, writes
from aplysia.golden.classifier import formats
from aplysia.golden.classifier.formats import DUMP_HEAD, DUMPS, LAST, NO_CLASS, TEACH, Beats, Register
from aplysia.golden.classifier.model import Answers
from aplysia.golden.classifier.trained import Layout
from aplysia.golden.lilarti.net import Ints, Net
from aplysia.golden.lilarti.ports import UNKNOWN
from aplysia.golden.lilarti.registers import OUTPUT_BITS

_BATCH_WORDS = 1 << 18
"""The most in one transaction, which bounds the memory that its requests take."""


class ClassifierDriver(Driver):
    """The `ClassifierRunner` for a core. It sends each sample before it reads the last one's answers."""

    def __init__(self, layout: Layout, width: int, bus: Bus) -> None:
        super().__init__(bus)
        self._layout, self._width = layout, width
        self._questions = len(layout.trained.classes)

    def answer(self, words: Ints, labels: Ints | None = None) -> Answers:
        """Answer rows of words in turn. With `labels`, learn each one after it is answered."""
        step, given = 1 + _BATCH_WORDS // words.shape[1], [np.zeros(0, np.uint32)]
        for rows in (slice(first, first + step) for first in range(0, len(words), step)):
            given.append(self.send(self.beats(words[rows], None if labels is None else labels[rows])))
        found = np.concatenate(given).astype(np.int64).reshape(-1, self._questions)
        classes, strengths = found & NO_CLASS, (found >> formats.STRENGTH_AT) % (1 << OUTPUT_BITS)
        return Answers(np.where(classes == NO_CLASS, UNKNOWN, classes), strengths, found >> formats.FAULT_AT)

    def read(self) -> Net:
        """The net as the core holds it. Raises `InputError` if that is another network."""
        dump = self._bus.transact(writes(Register.DUMP, 0), reads(Register.ANSWER, DUMP_HEAD))
        if dump[0] == self._layout.fingerprint:
            rest = reads(Register.ANSWER, self._layout.dump_words - DUMP_HEAD)
            dump = np.concatenate([dump, self._bus.transact(rest)])
        return self._layout.learned(dump)

    def forget(self) -> None:
        """Write back the weights that the core powered up with."""
        loads = self._layout.image.requests()
        self._bus.transact(loads[np.isin(loads["address"], self._layout.saved_addresses)])

    def beats(self, words: Ints, labels: Ints | None = None) -> Beats:
        """Rows of words as packets."""
        bits = self._layout.trained.coding.bits
        data = (words.astype(np.int64) % (1 << bits)).reshape(len(words), -1, self._width)
        beats = np.zeros(data.shape[:2], formats.beat_type(self._questions))
        beats["data"], beats["flags"][:, -1] = data @ (1 << bits * np.arange(self._width)), LAST
        if labels is not None:
            beats["flags"][:, -1] |= TEACH
            beats["labels"][:, -1] = np.where((labels < 0) | (labels > NO_CLASS), NO_CLASS, labels)
        return beats.ravel()

    def dump_beat(self) -> Beats:
        """The packet that asks for a dump."""
        return np.array([(0, LAST | DUMPS, 0)], formats.beat_type(self._questions))

    def send(self, beats: Beats) -> NDArray[np.uint32]:
        """Send whole packets, and return all the words that they give."""
        requests: list[Requests] = []
        owed = 0
        for packet in np.split(beats, np.flatnonzero(beats["flags"] & LAST) + 1)[:-1]:
            _, flags, labels = packet[-1]
            if flags & TEACH:
                requests.append(writes(Register.LABEL + np.arange(self._questions), labels))
            addresses = Register.SAMPLE + packet["flags"].astype(np.int64)
            requests += [writes(addresses, packet["data"]), reads(Register.ANSWER, owed)]
            owed = self._layout.dump_words if flags & DUMPS else self._questions
        return self._bus.transact(*requests, reads(Register.ANSWER, owed))
