"""The `aplysia` command: finds the subcommands, prints their reports and sets the exit status."""

import argparse
import atexit
import errno
import gc
import importlib
import io
import json
import logging
import os
import pkgutil
import shlex
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from aplysia import commands
from aplysia.golden.errors import Failure, InputError
from aplysia.sim import interrupts

_FIRST_STEPS = (
    "Start with `aplysia doctor`, then `aplysia turtle` or `aplysia train`. Each has its own --help."
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see `{self.prog} --help`)")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> NoReturn:
        from importlib.metadata import version  # too slow to import for every command

        _show(f"aplysia {version('aplysia')}")
        parser.exit()


def make_parser(only: Sequence[str] | None = None) -> argparse.ArgumentParser:
    """The parser of every command. To give `only` some of them their options spares the others' imports."""
    parser = _Parser(
        prog="aplysia",
        description="Two self-learning neural processors, checked on every cycle.",
        epilog=_FIRST_STEPS,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the release and exit")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        about = module.__doc__ or ""
        command = subparsers.add_parser(found.name, help=about.partition("\n")[0], description=about)
        if only is None or found.name in only:
            module.add_arguments(command)
        command.add_argument("--json", action="store_true", help="print one JSON object and nothing else")
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command. Returns 0 on success, 1 on a mismatch or a failed build, 2 on bad input."""
    atexit.register(gc.freeze)  # spares a last collection of all that was imported
    if sys.stderr.isatty():  # like a progress bar, the reason for a wait is only for a person who waits
        _explain_waits()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack a label's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    with interrupts.stopping():
        status = _run(sys.argv[1:] if argv is None else argv)
    return 128 + interrupts.received[0] if status == 130 and interrupts.received else status


def _run(words: Sequence[str]) -> int:
    try:
        args = make_parser(words[:1]).parse_args(words)
        args.command = shlex.join(["aplysia", *words])
        try:
            with warnings.catch_warnings(), commands.own_folder(args):
                warnings.showwarning = _note
                commands.settle_engine(args)
                report = args.run(args)
        except Failure as failure:
            if args.json:
                _show(json.dumps({"error": str(failure), **failure.figures}))
            return _complain(failure, 1)
        _show(json.dumps(report.figures) if args.json else report.summary)
    except InputError as error:
        return _complain(error, 2)
    except OSError as error:
        return _complain(f"{error.filename}: {error.strerror}" if error.filename else error, 2)
    except KeyboardInterrupt:
        return _complain("interrupted", 130)
    return int(report.status)


def _explain_waits() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(message)s ..."))
    logger = logging.getLogger("aplysia")
    logger.handlers, logger.propagate = [handler], False
    logger.setLevel(logging.INFO)


def _show(text: str) -> None:
    try:
        print(text, flush=True)
    except OSError as error:  # `head` has seen enough, or the terminal has closed
        if error.errno not in (errno.EPIPE, errno.EIO):
            raise
        # Python would flush again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _note(message: object, *_: object, **__: object) -> None:
    print(f"aplysia: note: {message}", file=sys.stderr)


def _complain(message: object, status: int) -> int:
    with suppress(OSError):
        print(f"aplysia: {message}", file=sys.stderr)
    return status
