"""Watch and steer both processors in a web page.

The page opens on the processor named, or else on the one that --load or --data is for. Options for the design
apply to that one. It is served on loopback only, and loads nothing from the network.
Ctrl-C stops it, and saves each network that has been run, edited or loaded in the page.
"""

import shlex
import sys
import threading
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aplysia.commands import Report, add_data_options, add_design, add_engine, add_out, chosen_design
from aplysia.golden.errors import InputError

if TYPE_CHECKING:
    from aplysia.lab.workbench.lilarti import LilartiView
    from aplysia.lab.workbench.temperon import TemperonView
    from aplysia.lab.workbench.view import View

VIEWS = ("temperon", "lilarti")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--load",
        type=Path,
        action="append",
        metavar="FILE",
        help="start from a saved network, run or weights; it may be given once for each processor",
    )
    add("--seed", type=int, default=0, help="draws the starting weights (default: 0)")
    add("--http-port", type=int, default=0, metavar="N", help="the page's port (default: any that is free)")
    add("--no-browser", action="store_true", help="only print the page's address")
    add = parser.add_argument_group("LILARTI").add_argument
    add("--genome", metavar="FILE", help="a .dat or .toml file (default: as for `aplysia train`)")
    add("--hidden", type=int, metavar="N", help="hidden neurons, with no genome (default: sized to the data)")
    add_data_options(parser)
    add_design(parser, VIEWS, optional=True)
    add_engine(parser)
    add_out(parser)


def run(args: Namespace) -> Report:
    import webbrowser

    from aplysia.lab.files import results_folder
    from aplysia.lab.workbench.earlier import free_name
    from aplysia.lab.workbench.server import Workbench
    from aplysia.sim.interrupts import deferred_interrupt

    files = _settle(args)
    views, read = _views(args, files)
    for reading in read:
        print(reading, file=sys.stderr)
    # The folder is made now, so that the page can say where its networks will be.
    folder = results_folder(args.out, "workbench", [f"{view.name}.npz" for view in views], args.force)
    paths = {view.name: folder / f"{view.name}.npz" for view in views}

    def again(name: str) -> str:
        return _command(args, name, files | {view.name: paths[view.name] for view in views if view.changed})

    with ExitStack() as saving:
        if args.out is None:
            saving.callback(_remove_if_empty, folder)
        with Workbench(views, folder, args.http_port, again) as workbench, suppress(KeyboardInterrupt):
            workbench.pacers[args.processor].open().result()
            url = f"{workbench.url}?view={args.processor}"
            stop = saving.enter_context(deferred_interrupt())
            print(f"The workbench is at {url} (Ctrl-C stops it)", file=sys.stderr, flush=True)
            if not args.no_browser:  # in a thread, since some browsers do not return until they are closed
                threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
            while not stop.is_set():  # a signal's handler could not set an event that is being waited for
                time.sleep(0.05)
        for view in (changed := [view for view in views if view.changed]):
            if paths[view.name].exists() and not args.force:  # a download may have been put there since
                paths[view.name] = free_name(folder, view.name)
            view.save(paths[view.name])
    pacers = workbench.pacers.values()
    figures: dict[str, Any] = {
        "engine": str(args.engine),
        "cycles_checked": sum(view.cycles_checked for view in views),
        "failures": [failure for pacer in pacers for failure in pacer.failures],
        "saved": [str(paths[view.name]) for view in changed],
        "earlier": [str(kept.path) for pacer in pacers for kept in pacer.earlier.kept],
        "again": again(args.processor),
        "read": list(map(vars, read)),
    }
    return Report(_summary(figures, folder), figures, int(bool(figures["failures"])))


def _settle(args: Namespace) -> dict[str, Path]:
    """Choose the view that opens first. Returns each view's file."""
    from aplysia.boards.designs import choose
    from aplysia.lab.workbench.view import view_for

    files = {view_for(path): path for path in args.load or []}
    if len(files) < len(args.load or []):
        raise InputError("--load takes one file for each processor")
    learns = _data_options(args) and not chosen_design(args).keys() - {"lanes"}
    args.processor = args.processor or next(iter(files), "lilarti" if learns else "temperon")
    choose(args.processor, chosen_design(args))
    return files


def _views(args: Namespace, files: dict[str, Path]) -> tuple[list["View"], Sequence[object]]:
    """The views to serve, and what was read of the user's data."""
    from aplysia.lab.engines.board import SIMULATED
    from aplysia.lab.lilarti.study import readings

    names = [args.processor] if args.engine.is_shared and args.port != SIMULATED else VIEWS
    for name in files.keys() - names:
        raise InputError(f"{files[name]} is not for the {args.processor}, and a board holds only one design")
    views: list[View] = [_temperon(args, files.get("temperon"))] if "temperon" in names else []
    if "lilarti" not in names:
        return views, []
    lilarti = _lilarti(args, files.get("lilarti"))
    return [*views, lilarti], readings(lilarti.course.training, lilarti.course.unseen)


def _temperon(args: Namespace, path: Path | None) -> "TemperonView":
    from aplysia.boards.designs.temperon import TemperonDesign
    from aplysia.lab.engines import EngineOptions
    from aplysia.lab.workbench.temperon import Start, TemperonView

    design = args.engine.sizes(TemperonDesign, chosen_design(args) if args.processor == "temperon" else {})
    start = Start.of(path, args.seed, args.decimal, **design)
    return TemperonView(start, args.engine, EngineOptions(command=args.command), args.decimal)


def _lilarti(args: Namespace, path: Path | None) -> "LilartiView":
    from aplysia.golden.lilarti.params import LilartiParams
    from aplysia.lab.engines import EngineOptions
    from aplysia.lab.lilarti.genomes import read_genome
    from aplysia.lab.lilarti.study import Source
    from aplysia.lab.workbench.course import Setup
    from aplysia.lab.workbench.lilarti import LilartiView

    source = Source(**{field.name: getattr(args, field.name) for field in fields(Source)})
    setup = Setup(source, read_genome(args.genome) if args.genome else None, args.hidden)
    chosen = chosen_design(args) if args.processor == "lilarti" else {}
    design = LilartiParams(**chosen) if chosen else None
    return LilartiView(setup, path, args.seed, args.engine, EngineOptions(command=args.command), design)


def _data_options(args: Namespace) -> dict[str, Any]:
    """The options that were given for what LILARTI learns."""
    from aplysia.lab.lilarti.study import Source

    given = {name: getattr(args, name) for name in (*(f.name for f in fields(Source)), "genome", "hidden")}
    return {name: v for name, v in given.items() if v not in (None, []) and (name, v) != ("data", "figures")}


def _command(args: Namespace, view: str, files: dict[str, Path]) -> str:
    """The command that opens that view, on those files and with the same data and engine."""
    options = _data_options(args) | {"seed": args.seed or None, "http_port": args.http_port or None}
    if args.engine.is_hardware:
        options |= {"engine": args.engine, "port": args.port, "baud": args.baud}
    is_saved = view == "temperon" and files.get(view, Path()).suffix == ".npz"  # with its design
    if view == args.processor and not is_saved:
        options |= chosen_design(args)
    words = ["aplysia", "workbench", view]
    for name, value in options.items():
        option = name.replace("_", "-")
        if isinstance(value, bool):
            words += [f"--{option}" if value else f"--no-{option}"]
        elif value is not None:
            words += [f"--{option}", *map(str, value if isinstance(value, list) else [value])]
    return shlex.join([*words, *(word for path in files.values() for word in ("--load", str(path)))])


def _remove_if_empty(folder: Path) -> None:
    for place in (folder / "earlier", folder, folder.parent):
        with suppress(OSError):
            place.rmdir()


def _summary(figures: dict[str, Any], folder: Path) -> str:
    lines = [f"The workbench on {figures['engine']} has stopped", *figures["failures"]]
    if figures["cycles_checked"]:
        lines += [f"{figures['cycles_checked']:,} clock cycles checked against the model"]
    if figures["earlier"]:
        lines += [f"The networks that were replaced or corrected are in {folder / 'earlier'}"]
    if figures["saved"]:
        lines += [f"Saved {' and '.join(figures['saved'])}", f"To go on: {figures['again']}"]
    return "\n".join(lines)
