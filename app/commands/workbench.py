"""Watch and steer both processors in a web page.

The page opens on the processor named, or on the Temperon; --load and the design apply to that one.
It is served on loopback only, and loads nothing from the network.
Ctrl-C stops it, and saves each network that has been run or edited.
"""

import sys
import threading
import time
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from aplysia.commands import (
    Report,
    add_design,
    add_engine,
    add_out,
    add_table_options,
    chosen_design,
    table_options,
)
from aplysia.golden.errors import InputError

if TYPE_CHECKING:
    from aplysia.lab.workbench.runner import Subject

VIEWS = ("temperon", "lilarti")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--load", type=Path, metavar="FILE", help="start from a saved network, run or weights")
    add("--seed", type=int, default=0, help="draws the starting weights (default: 0)")
    add("--http-port", type=int, default=0, metavar="N", help="the page's port (default: any that is free)")
    add("--no-browser", action="store_true", help="only print the page's address")
    add = parser.add_argument_group("LILARTI").add_argument
    add("--data", default="figures", help="figures, digits, or a file or folder of yours (default: figures)")
    add("--examples", type=int, metavar="N", help="train on N, drawn by the seed")
    add("--genome", metavar="FILE", help="a .dat or .toml file (default: as for `aplysia train`)")
    add_table_options(parser)
    add_design(parser, VIEWS, optional=True)
    add_engine(parser)
    add_out(parser)


def run(args: Namespace) -> Report:
    import webbrowser

    from aplysia.boards.designs import choose
    from aplysia.lab.engines.board import SIMULATED
    from aplysia.lab.files import refuse_to_replace, results_folder
    from aplysia.lab.workbench.server import Workbench
    from aplysia.sim.interrupts import deferred_interrupt

    args.processor = args.processor or VIEWS[0]
    choose(args.processor, chosen_design(args))
    one_design = args.engine.is_shared and args.port != SIMULATED
    views = [args.processor] if one_design else VIEWS
    refuse_to_replace([args.out / f"{view}.npz" for view in views] if args.out else [], args.force)
    subjects = {view: (_temperon if view == "temperon" else _lilarti)(args) for view in views}
    read = getattr(subjects.get("lilarti"), "readings", [])
    for reading in read:
        print(reading, file=sys.stderr)
    with ExitStack() as saving:
        with Workbench(subjects, args.http_port) as workbench, suppress(KeyboardInterrupt):
            workbench.runners[args.processor].open().result()
            url = f"{workbench.url}?view={args.processor}"
            stop = saving.enter_context(deferred_interrupt())
            print(f"The workbench is at {url} (Ctrl-C stops it)", file=sys.stderr, flush=True)
            if not args.no_browser:  # in a thread, since some browsers do not return until they are closed
                threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
            while not stop.is_set():  # a signal's handler could not set an event that is being waited for
                time.sleep(0.05)
        changed = {f"{view}.npz": subject for view, subject in subjects.items() if subject.changed}
        folder = results_folder(args.out, "workbench", changed, args.force) if changed else Path()
        for name, subject in changed.items():
            subject.save(folder / name)
    saved = [str(folder / name) for name in changed]
    failures = [failure for runner in workbench.runners.values() for failure in runner.failures]
    checked = sum(subject.cycles_checked for subject in subjects.values())
    lines = [f"The workbench on {args.engine} has stopped", *failures]
    lines += [f"{checked:,} clock cycles checked against the model"] if checked else []
    lines += [f"saved {' and '.join(saved)}; go on with --load"] if saved else []
    figures = {"engine": str(args.engine), "cycles_checked": checked, "failures": failures, "saved": saved}
    return Report("\n".join(lines), figures | {"read": list(map(vars, read))}, int(bool(failures)))


def _temperon(args: Namespace) -> "Subject":
    from dataclasses import replace

    from aplysia.boards.designs.temperon import TemperonDesign
    from aplysia.lab.engines import EngineOptions
    from aplysia.lab.temperon.temperon import first_state
    from aplysia.lab.workbench.temperon import TemperonView, read_network

    design = args.engine.sizes(TemperonDesign, chosen_design(args) if args.processor == "temperon" else {})
    if args.load and args.processor == "temperon":
        params, state = read_network(args.load, args.seed, design)
        if design.get("cells", params.cells) != params.cells:
            raise InputError(f"{args.load} has {params.cells} cells, not {design['cells']}")
        params = replace(params, **design)
    else:
        params, state = first_state(None, args.seed, **design)
    return TemperonView(params, state, args.engine, EngineOptions(command=args.command))


def _lilarti(args: Namespace) -> "Subject":
    from aplysia.golden.lilarti.params import LilartiParams
    from aplysia.lab.engines import EngineOptions
    from aplysia.lab.lilarti.genomes import example_genome, read_genome
    from aplysia.lab.lilarti.study import Source
    from aplysia.lab.workbench.lilarti import LilartiView

    genome = read_genome(args.genome) if args.genome else None
    if genome is None and args.data == "figures":
        genome = example_genome()
    source = Source(data=args.data, examples=args.examples, **table_options(args))
    chosen = chosen_design(args) if args.processor == "lilarti" else {}
    design = LilartiParams(**chosen) if chosen else None
    view = LilartiView(source, genome, args.seed, args.engine, EngineOptions(command=args.command), design)
    if args.load and args.processor == "lilarti":
        view.load(args.load)
    return view
