"""The cases of `aplysia bench calls` and `commands` are text, which no linter reads."""

import pytest

from aplysia.cli import make_parser
from aplysia.lab.bench import calls, commands

ON_HARDWARE = "verilator", "icarus", "amaranth", "board"


@pytest.mark.parametrize("key", [key for key in calls.CASES if not key.endswith(ON_HARDWARE)])
def test_a_call_runs(key):
    usual, setup, call = calls.CASES[key]
    assert calls.seconds(setup, call, min(usual, 100) if key != "grow" else 500) > 0


def test_every_command_parses(tmp_path):
    parser = make_parser()
    for _, command in commands.CASES.values():
        args = parser.parse_args(list(map(str, commands.words(command, tmp_path, 20))))
        assert args.run.__module__.endswith(command.split()[0])
