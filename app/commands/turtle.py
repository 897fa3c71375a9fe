"""Run a Temperon, a small learning network that steers a turtle around a world with a dot in it.

It writes run.npz and pictures of the trail, the cells' outputs and the weights. On a simulator, every clock
cycle of the hardware is checked against the model.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from aplysia.commands import Report, add_design_options, add_engine, add_out, chosen_design
from aplysia.golden.errors import InputError, whole_number

if TYPE_CHECKING:
    from aplysia.golden.temperon.params import TemperonParams
    from aplysia.golden.temperon.state import State

_STEPS = 2000
_SPARSE_WORK = 2 * 10**10
"""By default a sparse run's steps times its connections stay within this."""


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--steps",
        type=int,
        help=f"how many steps (default: {_STEPS}; fewer for a huge sparse net; all that --senses has)",
    )
    add("--seed", type=int, help="draws the starting weights (default: 0)")
    add(
        "--weights",
        type=Path,
        metavar="FILE",
        help="start from the weights in a CSV, .npy, weightsN.dat or run.npz file, or from sparse wiring",
    )
    add(
        "--fan-out",
        type=int,
        metavar="K",
        help="make it sparse: each cell or sense reaches only K cells. The default engine is then golden",
    )
    add("--decimal", choices=("point", "comma"), help="the decimal mark, if the weights are in a CSV file")
    add("--senses", type=Path, metavar="FILE", help="replay the senses of a run.npz in place of the world")
    add("--dot", type=float, nargs=2, metavar=("X", "Y"), help="where the dot is (default: 0.5 0.5)")
    add("--sense-count", type=int, choices=(3, 5), help="how many senses of the dot a turtle has")
    add("--symmetric", action="store_true", default=None, help="draw weights that start the same both ways")
    add("--resume", type=Path, metavar="FILE", help="go on from the end of a run.npz, for --steps more")
    add(
        "--expect", type=Path, metavar="FILE", help="exit 1 unless the outputs are those of this netdataN.dat"
    )
    add("--thesis-files", action="store_true", help="also write the .dat files of the thesis's own program")
    add("--beside", type=Path, metavar="FILE", help="draw the trail of this run.npz beside the new one")
    add("--no-pictures", action="store_true", help="write only the run's data")
    add("--waves", action="store_true", help="keep the waveform of every signal")
    add_design_options(parser, ["temperon"], omit=("turtle", "senses"))
    add_engine(parser, default=None)
    add_out(parser)


def run(args: Namespace) -> Report:
    from aplysia.lab.engines import find_engine
    from aplysia.lab.temperon.wiring import is_wiring
    from aplysia.sim.checker.tools import fastest

    start = args.resume or args.weights
    args.sparse = args.fan_out is not None or bool(start and is_wiring(start))
    args.engine = args.engine or find_engine("golden" if args.sparse and not args.waves else fastest())
    args.engine.check(args.waves)
    with args.engine.reserved():
        return _run(args)


def _run(args: Namespace) -> Report:
    from aplysia.golden.sparse.state import EMPTY, SparseState
    from aplysia.lab.engines import EngineOptions
    from aplysia.lab.files import Archive, results_folder
    from aplysia.lab.files.streams import open_stream
    from aplysia.lab.temperon import results, thesis
    from aplysia.lab.temperon.recording import INTERRUPT, record, recorded_senses
    from aplysia.lab.temperon.temperon import MAX_STEPS, Temperon

    params, state = _starting_point(args)
    if not params.turtle and params.senses and (params.reward or not args.senses):
        raise InputError(f"{args.resume} has no turtle, so go on in Python with `Temperon.load`")
    if args.senses and params.reward:
        raise InputError("--senses replays no reward, so it does not go with --reward")
    if args.beside:
        open_stream(Archive(args.beside), "pose")  # so that a wrong file starts no run
    senses = recorded_senses(args.senses, params.senses) if args.senses else None
    usual = min(_STEPS, _SPARSE_WORK // (params.cells * params.lanes)) if args.sparse else _STEPS
    default, most = (senses.shape[0], senses.shape[0]) if senses else (usual, MAX_STEPS)
    steps = whole_number("--steps", default if args.steps is None else args.steps, 1, most)
    netdata = thesis.read_netdata(args.expect, params.cells) if args.expect else None
    if netdata is not None and len(netdata) < 2:
        raise InputError(f"{args.expect}: it has no step's outputs to compare")
    if args.thesis_files:
        thesis.check_netdata_cells(params.cells)
        if args.sparse:
            raise InputError("the thesis's files cannot hold a sparse network")
        if params.senses != 5:
            raise InputError(f"the thesis's files are for 5 senses, not {params.senses}")
    engine, first_outputs, lines = args.engine, state.outputs.copy(), []
    if isinstance(state, SparseState) and args.weights:
        wired = f"{(state.targets != EMPTY).sum():,} connections, with a fan-out of {params.lanes:,}"
        lines.append(f"{args.weights} gives {params.cells:,} cells and {wired}")
    if engine.is_hardware:
        params.check_hardware()  # before a folder is made

    names = [results.RUN, *(() if args.no_pictures else results.PICTURES)]
    names += [*(results.THESIS_FILES if args.thesis_files else ()), *(results.WAVES if args.waves else ())]
    folder = results_folder(args.out, "turtle", names, args.force)
    options = EngineOptions(out=folder, waves=args.waves, command=args.command)
    with Temperon.from_state(params, state, engine, options) as network:
        recording = record(
            network, folder / results.RUN, steps, senses.blocks if senses else None, args.force
        )
    if args.force:
        results.drop_stale(folder, waves=not args.waves)
    if args.thesis_files:
        results.export(folder, first_outputs)
    if recording.steps and not args.no_pictures:
        results.draw(folder, args.beside)

    checked = network.cycles_checked
    departure = None if netdata is None else results.first_departure(folder, netdata)
    lines += [f"{recording.steps:,} steps of {params.cells:,} cells on {engine} in {recording.seconds:.2f} s"]
    if checked:
        lines.append(
            f"{checked:,} clock cycles on {params.lanes} lanes checked against the model, with no mismatch"
        )
    if netdata is not None:
        same = f"the outputs of {min(recording.steps, len(netdata) - 1):,} steps are those of {args.expect}"
        lines.append(f"the outputs part from {args.expect} at step {departure:,}" if departure else same)
    if recording.stopped_by:
        lines.append(f"stopped early by {recording.stopped_by}; go on with --resume {folder / results.RUN}")
    lines.append(f"saved in {folder}: {', '.join(name for name in names if (folder / name).exists())}")
    figures = {"engine": str(engine), "steps": recording.steps, "cells": params.cells, "lanes": params.lanes}
    figures |= {"cycles_checked": checked, "mismatches": int(bool(departure)), "seconds": recording.seconds}
    status = 130 if recording.stopped_by == INTERRUPT else int(bool(departure or recording.stopped_by))
    return Report("\n".join(lines), {**figures, "out": str(folder)}, status)


def _starting_point(args: Namespace) -> tuple["TemperonParams", "State"]:
    from aplysia.boards.designs import find
    from aplysia.lab.temperon import units
    from aplysia.lab.temperon.state_files import resumed
    from aplysia.lab.temperon.temperon import first_state

    design = chosen_design(args) | ({"senses": args.sense_count} if args.sense_count else {})
    if args.lanes == 0:  # which in Python stands for the default
        raise InputError("lanes must be 1 or more")
    design |= {} if args.fan_out is None else {"fan_out": args.fan_out}
    design = args.engine.sizes(find("sparse" if args.sparse else "temperon"), design)
    if args.resume:
        for name in ("weights", "seed", "symmetric"):
            if getattr(args, name) is not None:
                raise InputError(f"{args.resume} goes on with its own {name}, which cannot change")
        params, state = resumed(args.resume, design)
    else:
        params, state = first_state(
            args.weights, args.seed or 0, args.decimal, bool(args.symmetric), **design
        )
    if args.dot and not params.has_dot:
        raise InputError("a world without a dot takes no --dot")
    if args.dot:
        state.dot = units.fixed_point(args.dot, "--dot")
    return params, state
