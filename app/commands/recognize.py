"""Classify inputs with a trained LILARTI network.

The answer is the class whose neuron fires most. After a tie or silence, it is "I don't know".
"""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aplysia.commands import Report, add_engine, add_table_options, table_options
from aplysia.golden.errors import Failure

if TYPE_CHECKING:
    from aplysia.lab.lilarti.network import Network


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("network", type=Path, metavar="NETWORK", help="a network.npz from `aplysia train`")
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="INPUT",
        help="figures, digits, or tables, .npz or IDX files, pictures, recordings or folders",
    )
    add_table_options(parser, training=False)
    add_engine(parser)


def run(args: Namespace) -> Report:
    import numpy as np

    from aplysia.lab.data.folders import kind_of
    from aplysia.lab.lilarti.datasets import UNKNOWN, load_like
    from aplysia.lab.lilarti.network import share_right
    from aplysia.lab.lilarti.network_files import load_network

    network = load_network(args.network)
    inputs = [load_like(network.form, source, **table_options(args)) for source in args.inputs]
    answers, cycles = _answers(network, np.concatenate([data.values for data in inputs]), args)
    origins = [origin for data in inputs for origin in data.origins]
    names = network.form.names(answers)
    unknown = int(np.any(answers == UNKNOWN, axis=1).sum())
    figures: dict[str, Any] = {
        "engine": str(args.engine),
        "inputs": origins,
        "answers": names,
        "unknown": unknown,
    }
    figures |= {"accuracy": None, "cycles_checked": cycles, "mismatches": 0}  # a mismatch raises
    read = [data.reading for data in inputs if data.reading]
    figures["read"] = list(map(vars, read))
    total = f"Named {len(names) - unknown:,} of {len(names):,} on engine {args.engine}"
    if all(data.labels is not None for data in inputs):
        figures["accuracy"] = share_right(answers, np.concatenate([network.labels(data) for data in inputs]))
        total += f"; {figures['accuracy']:.1%} agree with their labels"
    if cycles:
        total += f"; {cycles:,} clock cycles checked, with no mismatch"
    lines = [f"{origin}: {name}" for origin, name in zip(origins, names, strict=True)]
    lines += [str(reading) for reading in read if kind_of(Path(reading.source)) == "table"]
    return Report("\n".join([*lines, total]), figures)


def _answers(network: "Network", values: Any, args: Namespace) -> tuple[Any, int]:
    """The answers, and the cycles checked. A board that was built for a network is sent only the samples."""
    from aplysia.boards.designs.classifier import ClassifierDesign
    from aplysia.lab.engines import EngineOptions
    from aplysia.lab.lilarti.engine import open_engine

    options = EngineOptions(command=args.command)
    with args.engine.reserved():
        if not args.engine.holds(ClassifierDesign):
            with closing(open_engine(args.engine, network.net, options=options)) as engine:
                return network.recognize(values, engine), engine.cycles_checked

        from aplysia.lab.classifier.core import Core

        with Core(network, args.engine, options) as core:
            if core.has_learned:
                raise Failure(
                    f"the board holds the net of {args.network}, but with other weights: "
                    "`aplysia fetch` brings home the board's, and "
                    "`aplysia build --network` makes a bitstream with the file's",
                    diagnosis="wrong design",
                )
            return core.recognize(values), core.cycles_checked
