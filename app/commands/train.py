"""Train a LILARTI classifier on your own data, the digits, or the report's 81 figures.

An epoch is one trip through the examples, and a pass is one correction of the weights. It writes
learning-curve.png, and network.npz for `aplysia recognize`, `inspect`, `verilog` and `build`. Ctrl-C saves
what has been learned, and the same command with --resume goes on from there.
"""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aplysia.boards import catalog
from aplysia.commands import Report, add_data_options, add_engine, add_out
from aplysia.golden.errors import InputError
from aplysia.lab.terminal import aligned

if TYPE_CHECKING:
    from aplysia.boards.board import Board
    from aplysia.golden.lilarti.genome import Genome
    from aplysia.golden.lilarti.net import LilartiRunner, Net
    from aplysia.lab.lilarti.datasets import Data
    from aplysia.lab.lilarti.network import Network
    from aplysia.lab.lilarti.study import Source

NETWORK = "network.npz"
MOST_CLASSES_SHOWN = 20
_ENDINGS = {
    "learned": "Every example is learned",
    "epoch limit": "Stopped at the limit on epochs ({epochs})",
    "pass limit": "Stopped at the limit on passes",
    "interrupted": "Interrupted (to go on, add --resume {network})",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "genome",
        nargs="?",
        metavar="GENOME",
        help="the plan of the net, as a .dat or .toml file (default: one sized to the data; for figures,"
        " the report's example)",
    )
    add_data_options(parser)
    how = parser.add_argument_group("training").add_argument
    how(
        "--mode",
        choices=("train", "tutor", "stream"),
        help="train goes through all the examples in each epoch; tutor teaches small groups and rehearses"
        " them; stream answers and then learns each row once (default: train)",
    )
    how(
        "--criterion",
        choices=("window", "recognize"),
        help="an example is learned when every output is near its target (window, the default), or as soon"
        " as the answer is right (recognize)",
    )
    how("--seed", type=int, help="draws the starting weights, and the examples and their order (default: 0)")
    how("--hidden", type=int, metavar="N", help="hidden neurons, with no GENOME (default: sized to the data)")
    how("--board", help=f"pick the most accurate net that fits on this board: {catalog.CHOICES}")
    how(
        "--attempts",
        type=int,
        metavar="N",
        help="the most passes each time that an example is shown (default: 3; 1 in a net sized to the data)",
    )
    how("--epochs", type=int, metavar="N", help="the most epochs (default: chosen from the data)")
    how("--passes", type=int, metavar="N", help="the most passes in all (default: 1000 an example)")
    how("--resume", type=Path, metavar="NETWORK", help="go on training a saved network, on the same examples")
    add_engine(parser)
    parser.add_argument(
        "--lanes", type=int, metavar="N", help="neurons that the hardware works on at once (default: 18)"
    )
    parser.add_argument("--waves", action="store_true", help="keep the waveform of every signal")
    add_out(parser)


def run(args: Namespace) -> Report:
    from aplysia.golden.lilarti.compiler import design_for
    from aplysia.golden.lilarti.params import LilartiParams
    from aplysia.lab.engines import EngineOptions
    from aplysia.lab.files import refuse_to_replace, results_folder
    from aplysia.lab.lilarti.engine import open_engine
    from aplysia.lab.lilarti.genomes import read_genome
    from aplysia.lab.lilarti.stream_study import new_stream, stream_study
    from aplysia.lab.lilarti.study import CURVE, readings, study

    names = [NETWORK, CURVE, *(("waves.fst", "waves.vcd") if args.waves else ())]
    # To resume a network into its own folder is to ask for its replacement.
    in_place = args.resume and args.out and args.resume.resolve() == (args.out / NETWORK).resolve()
    force = args.force or bool(in_place)
    refuse_to_replace([args.out / name for name in names] if args.out else [], force)
    _check_options(args)
    base = None if args.lanes is None else LilartiParams(lanes=args.lanes)
    board = None if args.board is None else catalog.find(args.board)
    source, plan, network = _given(args)
    genome, left_out = read_genome(args.genome) if args.genome else None, None
    if args.mode == "stream":
        network, read = (network, []) if network else new_stream(source, genome, args.hidden, plan)
    else:
        network, training, unseen, left_out = _prepare(source, network, genome, board, args)
        read = readings(training, unseen)
    if board:
        from aplysia.lab.classifier.sizing import require_fit

        require_fit(network, board, "the network", "make it smaller, as with a lower --hidden")
    folder = results_folder(args.out, "train", names, force)
    if read and not args.json:  # now, so that a wrong reading can be stopped before a long run
        print(*read, sep="\n", flush=True)

    def opened(net: "Net") -> "LilartiRunner":
        options = EngineOptions(out=folder, waves=args.waves, command=args.command)
        return open_engine(args.engine, net, base and design_for(net, base), options)

    if args.mode == "stream":
        own = stream_study(network, source, opened if args.engine.is_hardware else None, folder / NETWORK)
    else:
        with closing(opened(network.net)) as engine:
            own = study(network, training, unseen, engine, plan, folder / NETWORK) | {"left_out": left_out}

    from aplysia.lab.lilarti.curve import save_learning_curve  # Matplotlib would hold up the start

    assert network.record is not None
    save_learning_curve(network.record, folder / CURVE)
    figures = network.record.figures() | own | {"mismatches": 0}  # a mismatch raises
    figures |= {"engine": str(args.engine), "read": list(map(vars, read)), "network": str(folder / NETWORK)}
    lines = (_stream_summary if args.mode == "stream" else _summary)(figures)
    if cycles := figures["cycles_checked"]:
        lines += [f"{cycles:,} clock cycles checked against the model, with no mismatch"]
    lines += [f"Wrote {folder / NETWORK} and {folder / CURVE}"]
    if board and args.mode != "stream":
        lines += [f"Its {len(network.net.wiring):,} connections fit {board.name}"]
    return Report("\n".join(lines), figures, 130 if figures["ending"] == "interrupted" else 0)


def _check_options(args: Namespace) -> None:
    if args.mode == "tutor" and args.epochs is not None:
        raise InputError("TUTOR has no epochs; limit it with --passes")
    for name in ("epochs", "passes", "similarity", "test"):
        if args.mode == "stream" and getattr(args, name) is not None:
            raise InputError(f"a stream tests on each row before it learns it once, so it takes no --{name}")
    if not args.engine.is_hardware and (args.waves or args.lanes is not None):
        raise InputError("--lanes and --waves need hardware; choose an --engine other than golden")
    args.engine.check(args.waves)


def _given(args: Namespace) -> tuple["Source", dict[str, Any], "Network | None"]:
    """The data, the fields of the plan that were given and can take effect, and the network to resume."""
    from aplysia.lab.lilarti.lessons import Plan
    from aplysia.lab.lilarti.network_files import load_network
    from aplysia.lab.lilarti.study import Source

    given = {field.name: getattr(args, field.name, None) for field in fields(Plan)}
    plan = {name: value for name, value in given.items() if value is not None}
    Plan(**plan)
    source = Source(**{field.name: getattr(args, field.name) for field in fields(Source)})
    if not args.resume:
        return source, plan, None
    if args.genome or args.hidden is not None:
        raise InputError("--resume takes the genome from the network, so leave out GENOME and --hidden")
    network = load_network(args.resume)
    if network.record is None:
        raise InputError(f"{args.resume}: it has no record of training, so there is nothing to resume")
    if network.record.plan.mode == "stream":
        plan.setdefault("mode", "train")
    for name in sorted(plan.keys() - {"epochs", "passes"}):
        if plan.pop(name) != (saved := getattr(network.record.plan, name)):
            raise InputError(f"{args.resume} was being trained with --{name} {saved}, which cannot change")
    return source, plan, network


def _prepare(
    source: "Source",
    network: "Network | None",
    genome: "Genome | None",
    board: "Board | None",
    args: Namespace,
) -> tuple["Network", "Data", "Data", dict[str, str]]:
    """The network, saved or new, and what `Source.load` returns."""
    from aplysia.lab.lilarti.genomes import example_genome
    from aplysia.lab.lilarti.network import Network

    if network and network.record:
        loaded = source.load(network.net.genome, network.record.plan.seed, network.form)
        network.record.adopt(network.examples(loaded[0].values, loaded[0].labels))
        return network, *loaded
    if genome is None and args.data == "figures" and args.hidden is None:
        genome = example_genome()
    loaded = source.load(genome, seed := args.seed or 0)
    if board and genome is None and args.hidden is None:
        from aplysia.lab.classifier.sizing import network_for

        return network_for(loaded[0], board, seed), *loaded
    return Network.for_data(loaded[0], genome, args.hidden, seed), *loaded


def _stream_summary(figures: dict[str, Any]) -> list[str]:
    lines = [
        "STREAM of {examples:,} rows, engine {engine}: {passes:,} passes, {rows_per_second:,.0f} rows/s",
        "Before learning each row, right on {stream_accuracy:.1%} of all, "
        "and on {latest_accuracy:.1%} of the last {latest_examples:,}",
        *(f"Left out {rows:,} of the rows: {why}" for why, rows in figures["rows_left_out"].items()),
        _ENDINGS.get(figures["ending"]),
    ]
    return [line.format(**figures) for line in lines if line]


def _summary(figures: dict[str, Any]) -> list[str]:
    forms = [
        figures["mode"].upper() + " on {examples:,} examples, {criterion} criterion, engine {engine}",
        _ENDINGS[figures["ending"]]
        + ": {passes:,} passes, {passes_per_example:.1f} an example, in {seconds:.2f} s",
    ]
    lines = [form.format(**figures) for form in forms]
    if twins := figures["left_out"]:
        later, earlier = next(iter(twins.items()))
        lines += [f"Left out {len(twins):,} near-duplicates, such as {later}, which is like {earlier}"]
    if figures["train_accuracy"] is not None:
        lines += ["Right on {train_accuracy:.1%} of the training examples".format(**figures)]
    if figures["test_accuracy"] is not None:
        lines += ["Right on {test_accuracy:.1%} of {test_examples:,} untrained examples".format(**figures)]
        if len(figures["classes"]) == 1 and len(figures["classes"][0]) <= MOST_CLASSES_SHOWN:
            lines += ["", _confusion(figures["confusion"][0], figures["classes"][0]), ""]
    return lines


def _confusion(matrix: list[list[int]], classes: list[str]) -> str:
    rows = [[name, *row] for name, row in zip([*classes, "(other)"], matrix, strict=True) if any(row)]
    return aligned([["label \\ answer", *classes, "don't know"], *rows], left=0)
