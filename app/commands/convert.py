"""Convert a genome, the plan of a LILARTI net, between the report's .dat form and readable .toml."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from aplysia.commands import Report


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "genome", metavar="GENOME", help="a .dat or .toml file, or `example` for the report's"
    )
    parser.add_argument("new", type=Path, metavar="NEW", help="the .dat or .toml file to write")
    parser.add_argument("--force", action="store_true", help="replace that file if it exists")


def run(args: Namespace) -> Report:
    from aplysia.lab.lilarti.genomes import read_genome, write_genome

    genome = read_genome(args.genome)
    write_genome(genome, args.new, args.force)
    counts = {"sheets": len(genome.sheets), "links": len(genome.links), "neurons": genome.neurons}
    summary = ", ".join(f"{count:,} {name}" for name, count in counts.items())
    return Report(f"Wrote {args.new}: {summary}", {"file": str(args.new), **counts})
