"""Save what a classifier core has learned since it powered up.

It reads a board, or a dump that your own design saved. It writes network.npz, which is the network that the
core was built from, with the weights that the core now holds.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from aplysia.commands import Report, add_out, add_port
from aplysia.commands.train import NETWORK
from aplysia.golden.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "network", type=Path, metavar="NETWORK", help="the network that the core was built from"
    )
    add_port(parser)
    parser.add_argument(
        "--dump",
        type=Path,
        metavar="FILE",
        help="in place of a board, a dump: lines of hexadecimal, or 32-bit words with the lowest byte first",
    )
    add_out(parser)


def run(args: Namespace) -> Report:
    from aplysia.lab.classifier.core import Core
    from aplysia.lab.classifier.network import read_dump
    from aplysia.lab.engines.board import OnBoard
    from aplysia.lab.files import refuse_to_replace, results_folder
    from aplysia.lab.lilarti.network_files import load_network, save_network

    if (args.dump is None) == (args.port is None):
        raise InputError("give either --port, for a board, or --dump")
    refuse_to_replace([args.out / NETWORK] if args.out else [], args.force)
    network = load_network(args.network)
    if args.dump:
        learned = read_dump(network, args.dump)
    else:
        with Core(network, OnBoard(args.port, args.baud)) as core:
            learned = core.fetch()
    path = results_folder(args.out, "fetch", [NETWORK], args.force) / NETWORK
    save_network(learned, path, force=True)
    changed = int((learned.net.wiring.weight != network.net.wiring.weight).sum())
    figures = {"network": str(path), "weights": len(network.net.wiring), "changed": changed}
    return Report(
        "{changed:,} of {weights:,} weights have changed\nWrote {network}".format(**figures), figures
    )
