"""Genomes on disk, in the form that the file's suffix names."""

from importlib import resources
from pathlib import Path
from types import ModuleType

from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.genome import Genome
from aplysia.lab.files import read_text, refuse_to_replace, replacing
from aplysia.lab.lilarti.genomes import dat
from aplysia.lab.lilarti.genomes import toml as genome_toml

EXAMPLE = "example"
"""The word that stands for the report's example wherever a genome's file is asked for."""

MAX_CHARACTERS = 4_000_000

_FORMS = {".dat": dat, ".toml": genome_toml}


def _form(path: Path) -> ModuleType:
    if path.suffix.lower() not in _FORMS:
        raise InputError(f"{path}: a genome's file name must end in {' or '.join(_FORMS)}")
    return _FORMS[path.suffix.lower()]


def example_genome() -> Genome:
    """Return the genome of the LILARTI report's example net, with 181 neurons and 1179 connections."""
    return dat.parse(resources.files(__package__).joinpath("example.dat").read_text(encoding="utf-8"))


def read_genome(path: str | Path) -> Genome:
    """Read a genome from a `.dat` or `.toml` file. The path "example" gives the report's example."""
    if str(path) == EXAMPLE:
        return example_genome()
    form = _form(Path(path))
    text = read_text(Path(path), MAX_CHARACTERS)
    try:
        genome: Genome = form.parse(text)
    except InputError as error:
        raise InputError(f"{path}, {error}") from None
    return genome


def write_genome(genome: Genome, path: str | Path, force: bool = False) -> None:
    """Write a genome as a `.dat` or `.toml` file. An existing file is replaced only with `force`."""
    path = Path(path)
    text = _form(path).format_genome(genome)
    refuse_to_replace([path], force)
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8")
