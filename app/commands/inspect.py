"""Show how a LILARTI net is wired and what it has learned, as text and pictures.

A sheet is a layer of neurons. With no option, it prints a summary that names each sheet.
"""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from aplysia.commands import Report, add_out, add_table_options, table_options
from aplysia.golden.errors import InputError

if TYPE_CHECKING:
    from aplysia.lab.lilarti.inspect.facts import Specimen


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="a genome (.dat, .toml or `example`) or a network (.npz)"
    )
    parser.add_argument(
        "--neuron",
        nargs=3,
        metavar=("SHEET", "ROW", "COLUMN"),
        help="list one neuron's connections, and with --input its values",
    )
    parser.add_argument("--wiring", action="store_true", help="draw the sheets and links")
    parser.add_argument("--sheet", action="append", default=[], help="draw a sheet and the weights into it")
    parser.add_argument(
        "--sigmoid", action="append", default=[], metavar="SHEET", help="draw a sheet's response"
    )
    parser.add_argument(
        "--input", metavar="DATA", help="present one example from this: figures, digits, a file or a folder"
    )
    parser.add_argument("--example", type=int, metavar="N", help="which example of the input (default: 1)")
    parser.add_argument("--seed", type=int, default=0, help="draws a genome's random wiring (default: 0)")
    add_table_options(parser)
    add_out(parser)


def run(args: Namespace) -> Report:
    from aplysia.lab.lilarti.inspect.text import summary

    if args.example is not None and args.input is None:
        raise InputError("--example needs --input")
    specimen = _specimen(args)
    facts = specimen.facts()
    if args.neuron:
        name, *position = args.neuron
        if not all(word.isdecimal() and len(word) < 10 for word in position):
            raise InputError("--neuron takes a sheet's name, then a row and a column counted from 1")
        facts["neuron"] = specimen.neuron(name, *map(int, position))
    read = facts.pop("read", [])
    text, facts["read"] = "\n\n".join([*map(str, read), summary(facts)]), list(map(vars, read))
    if not (args.wiring or args.sheet or args.sigmoid):
        return Report(text, facts)
    pictures = [str(path) for path in _draw(specimen, args)]
    return Report(f"{text}\n\nWrote {', '.join(pictures)}", facts | {"pictures": pictures})


def _specimen(args: Namespace) -> "Specimen":
    from aplysia.golden.lilarti.genome.wiring import wire
    from aplysia.golden.lilarti.net import Net
    from aplysia.lab.lilarti.genomes import read_genome
    from aplysia.lab.lilarti.inspect.facts import Specimen

    genome = None if args.file.lower().endswith(".npz") else read_genome(args.file)
    if genome and args.input is None:
        return Specimen(Net(genome, wire(genome, args.seed)))

    from aplysia.lab.lilarti.datasets import load_data, load_like
    from aplysia.lab.lilarti.inspect.network import specimen_of
    from aplysia.lab.lilarti.network import Network
    from aplysia.lab.lilarti.network_files import load_network

    example = 1 if args.example is None else args.example
    if genome:
        data = load_data(args.input, **table_options(args))
        return specimen_of(Network.for_data(data, genome, seed=args.seed), data, example)
    network = load_network(args.file)
    later = load_like(network.form, args.input, **table_options(args)) if args.input else None
    return specimen_of(network, later, example)


def _draw(specimen: "Specimen", args: Namespace) -> list[Path]:
    from aplysia.lab.files import results_folder
    from aplysia.lab.lilarti.inspect import pictures

    wanted = {"wiring.png": partial(pictures.wiring_diagram)} if args.wiring else {}
    for option, picture in (("sheet", pictures.sheet_picture), ("sigmoid", pictures.sigmoid_plot)):
        for name in getattr(args, option):
            level, place = specimen.genome.sheet(name).at
            wanted[f"{option}-{level}-{place}.png"] = partial(picture, name=name)
    folder = results_folder(args.out, "inspect", wanted, args.force)
    for name, draw in wanted.items():
        pictures.save(draw(specimen), folder / name)
    return [folder / name for name in wanted]
