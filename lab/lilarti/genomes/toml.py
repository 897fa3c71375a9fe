"""The TOML form of a genome: the fields of the Python form, by name, with defaults left out."""

import dataclasses
import difflib
import json
import re
import tomllib
from collections import Counter
from typing import Any

from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.genome import Bundle, Genome, GenomeError, Link, Sheet, Sigmoid, Subsheet

VERSION = 1

Place = tuple[str | int, ...]

_LISTS: dict[str, type] = {"sheets": Sheet, "links": Link, "bundles": Bundle}
_TABLES: dict[str, type] = {"sigmoid": Sigmoid, "source_part": Subsheet, "target_part": Subsheet}
_ALWAYS_WRITTEN = {"onset", "saturation", "window", "weight"}
_MAX_KEY_PARTS = 8


def parse(text: str) -> Genome:
    """Read a genome. Letter case means nothing in fields, or where a link names a sheet."""
    for number, line in enumerate(text.split("\n"), 1):
        # tomllib's memory grows with the square of a key's length.
        if re.split("[=#]", line, maxsplit=1)[0].count(".") > _MAX_KEY_PARTS and "{" not in line:
            raise InputError(f"line {number}: no field is nested so deeply")
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        found = re.fullmatch(r"(.*) \(at line (\d+), (column \d+)\)", str(error), re.DOTALL)
        where = f"{found[2]}, {found[3]}" if found else text.rstrip().count("\n") + 1
        raise InputError(f"line {where}: not TOML: {found[1] if found else error}") from None
    try:
        for key in [key for key in table if key.lower() == "version"]:
            if (version := table.pop(key)) != VERSION:
                raise GenomeError(f"format version {version!r}, but this release reads {VERSION}", "version")
        genome: Genome = _build(Genome, table, ())
    except GenomeError as error:
        raise InputError(f"line {_line(text, error.path)}: {error}") from None
    return genome


def _build(kind: type, table: Any, place: Place) -> Any:
    noun = kind.__name__.lower()
    if not isinstance(table, dict):
        raise GenomeError(f"a {noun} must be a table of fields, not {table!r}", *place)
    fields = {field.name: field for field in dataclasses.fields(kind)}
    values: dict[str, Any] = {}
    for written, value in table.items():
        key = written.lower()
        if key not in fields:
            near = difflib.get_close_matches(key[:64], fields, n=1)
            hint = f"did you mean {near[0]}?" if near else f"its fields are {', '.join(fields)}"
            raise GenomeError(f"a {noun} has no field {written[:64]!r}; {hint}", *place, key)
        if key in values:
            raise GenomeError(f"{key} is given twice, in different letter case", *place, key)
        if key in _TABLES:
            value = _build(_TABLES[key], value, (*place, key))
        elif key in _LISTS:
            if not isinstance(value, list):
                raise GenomeError(f"{key} must be a list of tables: use double brackets", *place, key)
            value = [_build(_LISTS[key], item, (*place, key, index)) for index, item in enumerate(value)]
        values[key] = value
    for key, field in fields.items():
        if key not in values and field.default is dataclasses.MISSING:
            raise GenomeError(f"this {noun} needs the field `{key}`", *place)
    if kind is Genome:
        values["links"] = _in_the_sheets_case(values.get("links", []), values["sheets"])
    try:
        return kind(**values)
    except GenomeError as error:
        raise GenomeError(str(error), *place, *error.path) from None


def _in_the_sheets_case(links: list[Link], sheets: list[Sheet]) -> list[Link]:
    """The links, with each sheet's name in the letter case that the sheet gives it."""
    exact, folded = {s.name: s.name for s in sheets}, {s.name.casefold(): s.name for s in sheets}

    def meant(name: str) -> str:
        return exact.get(name) or folded.get(name.casefold(), name)

    return [dataclasses.replace(link, source=meant(link.source), target=meant(link.target)) for link in links]


def _line(text: str, place: Place) -> int:
    """The line of the header or key that comes closest to `place`; tomllib keeps no positions."""
    lines: dict[Place, int] = {(): 1}
    entries: Counter[Place] = Counter()
    table: Place = ()
    for number, line in enumerate(text.lower().split("\n"), 1):
        found = re.match(r"(\[{0,2})([\w.]+)[\]=]", re.sub(r"""[\s"']""", "", line))
        if not found:
            continue
        brackets, keys = found[1], found[2].split(".")
        here: Place = () if brackets else table
        for depth, key in enumerate(keys, 1):
            here = (*here, key)
            lines.setdefault(here, number)
            if brackets == "[[" and depth == len(keys):
                entries[here] += 1
            if entries[here]:
                here = (*here, entries[here] - 1)
                lines.setdefault(here, number)
        table = here if brackets else table
    return next(lines[place[:size]] for size in range(len(place), -1, -1) if place[:size] in lines)


def _assignments(record: Any) -> list[str]:
    """`name = value` for each field that is not a list of tables and differs from its default."""
    found = []
    for field in dataclasses.fields(record):
        value = getattr(record, field.name)
        if (field.name in _LISTS and value) or (value == field.default and field.name not in _ALWAYS_WRITTEN):
            continue
        if field.name in _TABLES:
            found.append(f"{field.name} = {{ {', '.join(_assignments(value))} }}")
        else:  # JSON spells numbers, flags, lists and printable text as TOML does
            found.append(f"{field.name} = {json.dumps(value, ensure_ascii=False)}")
    return found


def format_genome(genome: Genome) -> str:
    """Write a genome so that `parse` returns an equal one."""
    blocks = [[f"version = {VERSION}"]]
    blocks += [["[[sheets]]", *_assignments(sheet)] for sheet in genome.sheets]
    for link in genome.links:
        blocks.append(["[[links]]", *_assignments(link)])
        blocks += [["[[links.bundles]]", *_assignments(bundle)] for bundle in link.bundles]
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"
