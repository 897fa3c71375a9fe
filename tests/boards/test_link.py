"""The host's end of the link, on a simulated board and on real pseudo-terminals."""

import contextlib
import os
import pty
import select
import threading
import time

import msgspec
import numpy as np
import pytest

from aplysia.boards.link import Link
from aplysia.boards.ports import connect
from aplysia.golden.bus import reads, writes
from aplysia.golden.errors import Failure, InputError
from aplysia.sim.board import SimulatedBoard
from aplysia.sim.link.ledger import BALANCE, LEDGER, audit, random_requests


@pytest.fixture(scope="module")
def board():
    with contextlib.closing(SimulatedBoard("verilator", LEDGER)) as board:
        yield board


def claimed(port):
    link = port if isinstance(port, Link) else Link(port)
    link.reset()
    return link, int(link.transact(reads(BALANCE))[0])


class Terminal:
    """A pseudo-terminal whose far end answers each lot of bytes, or each pause, with `answer`."""

    def __init__(self, answer):
        self._far, self._near = pty.openpty()
        self.name, self._plugged = os.ttyname(self._near), True
        self._thread = threading.Thread(target=self._serve, args=[answer])
        self._thread.start()

    def _serve(self, answer):
        while self._plugged:
            waiting = select.select([self._far], [], [], 0.02)[0]
            os.write(self._far, answer(os.read(self._far, 8192) if waiting else b""))
        os.close(self._far)
        os.close(self._near)

    def close(self):
        self._plugged = False
        self._thread.join()


def wired_to(board):
    def answer(data):
        board.write(data)
        board.run(100 * len(data) + 20_000)
        return board.read(board.in_waiting)

    return answer


def test_thousands_of_requests_cross_many_frames_and_sequence_numbers(board):
    link, word = claimed(board)
    requests = random_requests(np.random.default_rng(0), 5000)
    words = [link.transact(part) for part in np.array_split(requests, [4000, *range(4010, 4700, 10)])]
    assert np.concatenate(words).tolist() == audit(requests, word)[0]
    assert link.repeats == 0 and len(link.transact()) == 0


def test_words_take_nearly_all_of_the_wire(board):
    link, _ = claimed(board)
    before = board.now()
    link.transact(writes(7, np.arange(2000)), reads(7, 2000))
    assert 4000 * 4 * 10 / board.baudrate / (board.now() - before) > 0.8


def test_work_goes_on_after_ctrl_c_in_mid_request(board, monkeypatch):
    link, word = claimed(board)

    def interrupt(data):
        SimulatedBoard.write(board, data[:5])
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(board, "write", interrupt)
        link.transact(writes(1, 2))
    assert link.transact(reads(BALANCE)).tolist() == [audit(writes(1, 2), word)[1]]


def test_a_frame_whose_words_overflow_the_reply_is_refused_and_changes_nothing(board):
    link, word = claimed(board)
    link.identity = msgspec.structs.replace(link.identity, reply_bytes=4096)
    with pytest.raises(Failure, match="refused a frame"):
        link.transact(writes(1, 2), reads(3, 768))
    assert link.transact(reads(BALANCE)).tolist() == [word]


def test_a_real_port_works_until_it_is_unplugged(board):
    terminal = Terminal(wired_to(board))
    with contextlib.closing(terminal), contextlib.closing(connect(terminal.name)) as link:
        _, word = claimed(link)
        requests = random_requests(np.random.default_rng(1), 200)
        assert link.transact(requests).tolist() == audit(requests, word)[0]
        with pytest.raises(InputError, match="another program"):
            connect(terminal.name)
        terminal.close()
        with pytest.raises(Failure, match="unplugged"):
            link.transact(requests)


def test_a_board_that_falls_silent_is_given_up_after_a_bounded_wait(board):
    answers = [wired_to(board)]
    with contextlib.closing(Terminal(lambda data: answers[-1](data))) as terminal:
        with contextlib.closing(connect(terminal.name)) as link:
            link.reset()
            answers.append(lambda data: b"")
            time.sleep(0.2)
            link.port.reset_input_buffer()
            with pytest.raises(Failure, match="nothing came from the board in 12 tries"):
                link.transact(reads(0))


@pytest.mark.parametrize(
    ("answer", "diagnosis"),
    [
        (lambda data: b"", "silent port"),
        (lambda data: data, "not understood"),
        (lambda data: b"~$GP", "not understood"),
    ],
    ids=["silent", "echoing", "chattering"],
)
def test_other_things_on_a_port_are_told_apart(answer, diagnosis, monkeypatch):
    monkeypatch.setattr("aplysia.boards.ports.BAUD_RATES", (3_000_000, 115_200))
    with contextlib.closing(Terminal(answer)) as terminal, pytest.raises(Failure) as raised:
        connect(terminal.name)
    assert raised.value.figures == {"diagnosis": diagnosis}


def test_a_missing_port_is_named(tmp_path):
    with pytest.raises(InputError, match=r"cannot open .*ttyUSB9: No such file or directory; this computer"):
        connect(str(tmp_path / "ttyUSB9"))
