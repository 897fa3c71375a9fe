"""Name inputs with a trained LILARTI network. With no dominant output, the answer is "I don't know"."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path
from typing import Any

from aplysia.commands import Report, add_engine, add_table_options, table_options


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
    from aplysia.lab.engines import EngineOptions
    from aplysia.lab.lilarti.datasets import UNKNOWN, load_like
    from aplysia.lab.lilarti.engine import open_engine
    from aplysia.lab.lilarti.network import share_right
    from aplysia.lab.lilarti.network_files import load_network

    network = load_network(args.network)
    inputs = [load_like(network.form, source, **table_options(args)) for source in args.inputs]
    with closing(
        open_engine(args.engine, network.net, options=EngineOptions(command=args.command))
    ) as engine:
        answers = network.recognize(np.concatenate([data.values for data in inputs]), engine)
        cycles = engine.cycles_checked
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
