"""The report's `.DAT` form of a genome: four sections of records, each a header and bare numbers."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.genome import (
    Bundle,
    Genome,
    GenomeError,
    Layout,
    Link,
    Sheet,
    Sigmoid,
    Subsheet,
)

T = TypeVar("T")


class Section(NamedTuple):
    header: int
    """How many whole numbers name a record."""
    fields: list[str]
    """The field that each value belongs to."""


SECTIONS = {
    "LEVELPARM": Section(2, ["limit", "shape", "shape"]),
    "CORTPARM": Section(
        4,
        [
            *("max_excitation", "max_inhibition", "rate", "decanting", "excitation_cost", "inhibition_cost"),
            *("asymmetry", "algorithmic", "mediating"),
        ],
    ),
    "CONNPARM": Section(
        5,
        [
            *("fan_in", "follow", "follow", "reach", "reach", "period", "period", "offset", "offset"),
            *("inset", "dummy", "terminal", "self_links", *["source_part"] * 4, *["target_part"] * 4),
            *("weight", "local_radial", "side", "global_radial", "local_azimuthal", "global_azimuthal"),
            "catalyst",
        ],
    ),
    "SIGPARM": Section(2, ["resolution", "onset", "saturation", "least_output", "window"]),
}
SEPARATOR = "CONNTINUE"
CODES: dict[str, dict[float, str]] = {
    "terminal": {0: "i0", 1: "input"},
    "side": {-1: "outer", 0: "both", 1: "inner"},
}
NAMES = {(1, 1): "retina", (1, 10): "keyboard"}
"""The two places to which the report gives a name. Any other sheet is named after its place."""

_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([ED][+-]?[0-9]+)?")


def _name(at: Sequence[int]) -> str:
    return NAMES.get((at[0], at[1]), f"{at[0]},{at[1]}")


def _complaint(line: int, cause: object) -> InputError:
    return InputError(f"line {line}: {cause}")


@dataclass
class _Record:
    """A header and its values, with the line of each number."""

    section: str
    numbers: list[float]
    lines: list[int]

    def __post_init__(self) -> None:
        size, fields = SECTIONS[self.section]
        if len(self.numbers) != size + len(fields):
            raise _complaint(
                self.lines[0],
                f"a {self.section} record has {size + len(fields)} numbers ({size} in its header and "
                f"{len(fields)} values), but the one from here to line {self.lines[-1]} "
                f"has {len(self.numbers)}",
            )
        if not all(isinstance(number, int) for number in self.numbers[:size]):
            raise _complaint(self.lines[0], f"a {self.section} header is {size} whole numbers")
        self.header = tuple(map(int, self.numbers[:size]))

    def values(self) -> dict[str, Any]:
        """The values by field; a field with several has a list."""
        size, fields = SECTIONS[self.section]
        values: dict[str, list[float]] = {}
        for field, number in zip(fields, self.numbers[size:], strict=True):
            values.setdefault(field, []).append(number)
        return {field: found if len(found) > 1 else found[0] for field, found in values.items()}

    def complaint(self, field: object, cause: object) -> InputError:
        size, fields = SECTIONS[self.section]
        line = self.lines[size + fields.index(str(field))] if field in fields else self.lines[0]
        return _complaint(line, f"{self.section} {' '.join(map(str, self.header))}: {cause}")

    def build(self, kind: Callable[..., T], field: str | None = None, /, **values: Any) -> T:
        try:
            return kind(**values)
        except GenomeError as error:
            raise self.complaint(field or error.path[0], error) from None


def _words(text: str) -> Iterator[tuple[int, str]]:
    """Each word with its line, leaving out comments and any title above the first section."""
    begun = False
    for line, content in enumerate(text.split("\n"), 1):
        words = re.findall(r"[^\s,;]+", re.split("[#!]", content, maxsplit=1)[0])
        if words and not begun:
            begun = words[0].upper() in SECTIONS or all(word.isdigit() for word in words)
        if begun:
            yield from ((line, word) for word in words)


def _records(text: str) -> dict[str, dict[tuple[int, ...], _Record]]:
    """Each section's records, by header."""
    found: dict[str, dict[tuple[int, ...], _Record]] = {section: {} for section in SECTIONS}
    section, line = None, 1
    numbers: list[float] = []
    lines: list[int] = []
    words = _words(text)
    for line, written in words:
        word = written.upper()
        if word in (*SECTIONS, SEPARATOR, "CONTINUE", "END"):
            if section and numbers:
                record = _Record(section, numbers, lines)
                earlier = found[section].setdefault(record.header, record)
                if earlier is not record:
                    raise record.complaint(None, f"this record is already on line {earlier.lines[0]}")
            numbers, lines = [], []
            section = word if word in SECTIONS else section
            if word == "END":
                for line, written in words:
                    if written != "\x1a":  # DOS editors end a file with it
                        raise _complaint(line, f"{written[:40]!r} comes after END")
                return found
        elif section is None:
            raise _complaint(line, f"expected a section such as LEVELPARM, not {written[:40]!r}")
        elif len(word) <= 40 and _NUMBER.fullmatch(word):
            number = float(word.replace("D", "E"))
            numbers.append(int(number) if number.is_integer() else number)
            lines.append(line)
        else:
            raise _complaint(line, f"{written[:40]!r} is not a number, {SEPARATOR}, END or a section's name")
    raise _complaint(line, "the file stops here, without END" if section else "there is no LEVELPARM section")


def _subsheet(record: _Record, field: str, sheet: Sheet) -> Subsheet | None:
    """A size of 0 stands for the sheet's whole side."""
    values, whole = record.values()[field], Subsheet.all_of(sheet)
    if not any(values[:2]):
        return None
    shape = [values[axis] or whole.shape[axis] for axis in (0, 1)]
    centre = [values[2 + axis] if values[axis] else whole.centre[axis] for axis in (0, 1)]
    return record.build(Subsheet, field, shape=shape, centre=centre)


def _bundle(record: _Record, source: Sheet, target: Sheet) -> Bundle:
    values = record.values()
    for field, codes in CODES.items():
        if values[field] not in codes:
            choices = " or ".join(map(str, codes))
            raise record.complaint(field, f"{field} must be {choices}, not {values[field]}")
        values[field] = codes[values[field]]
    values["period"] = [period or 1 for period in values["period"]]
    values["source_part"] = _subsheet(record, "source_part", source)
    values["target_part"] = _subsheet(record, "target_part", target)
    bundle = record.build(Bundle, **values | {"fan_in": None})
    takes_all = values["fan_in"] == Layout.of(bundle, source, target).area
    return bundle if takes_all else record.build(Bundle, **values)


def parse(text: str) -> Genome:
    """Read a genome. Line breaks and letter case mean nothing, and `#` or `!` starts a comment."""
    levels, pairs, classes, sigmoids = _records(text).values()
    origins: dict[tuple[str | int, ...], _Record] = {}
    sheets: dict[tuple[int, ...], Sheet] = {}
    for at, record in levels.items():
        if at not in sigmoids:
            raise record.complaint(None, "this sheet has no SIGPARM record")
        origins["sheets", len(sheets)], origins["sheets", len(sheets), "sigmoid"] = record, sigmoids[at]
        sigmoid = sigmoids[at].build(Sigmoid, **sigmoids[at].values())
        sheets[at] = record.build(Sheet, name=_name(at), at=at, sigmoid=sigmoid, **record.values())

    def sheet(record: _Record, at: tuple[int, ...]) -> Sheet:
        if at not in sheets:
            raise record.complaint(None, f"no LEVELPARM record defines sheet {at[0]} {at[1]}")
        return sheets[at]

    for at, record in sigmoids.items():
        sheet(record, at)
    members: dict[tuple[int, ...], list[_Record]] = {pair: [] for pair in pairs}
    for header, record in sorted(classes.items()):
        if header[1:] not in members:
            raise record.complaint(None, "this pair of sheets has no CORTPARM record")
        members[header[1:]].append(record)
    links = []
    for index, (pair, record) in enumerate(pairs.items()):
        source, target = sheet(record, pair[:2]), sheet(record, pair[2:])
        origins["links", index] = record
        origins |= {("links", index, "bundles", n): member for n, member in enumerate(members[pair])}
        bundles = [_bundle(member, source, target) for member in members[pair]]
        links.append(
            record.build(Link, source=source.name, target=target.name, bundles=bundles, **record.values())
        )
    try:
        return Genome(sheets=list(sheets.values()), links=links)
    except GenomeError as error:
        origin = origins.get(error.path) or origins.get(error.path[:-1])
        raise origin.complaint(error.path[-1], error) if origin else _complaint(1, error) from None


def _format_record(section: str, header: Sequence[int], record: object, **given: Any) -> str:
    numbers: list[float] = []
    for field in dict.fromkeys(SECTIONS[section].fields):
        value = given[field] if field in given else getattr(record, field)
        if field in CODES:
            value = next(code for code, meaning in CODES[field].items() if meaning == value)
        numbers += value if isinstance(value, tuple) else [value]
    if section == "LEVELPARM":
        values = [str(number) for number in numbers]
    else:
        values = [f"{number:.5f}" if round(number, 5) == number else repr(number) for number in numbers]
    return "\n".join([" ".join(map(str, header)), *values])


def _format_bundle(genome: Genome, link: Link, bundle: Bundle, header: Sequence[int]) -> str:
    def part(subsheet: Subsheet | None) -> tuple[int, ...]:
        return (*subsheet.shape, *subsheet.centre) if subsheet else (0, 0, 0, 0)

    layout = genome.layout(link, bundle)
    return _format_record(
        "CONNPARM",
        header,
        bundle,
        fan_in=bundle.fan_in or layout.area,
        follow=layout.follow,
        reach=layout.reach,
        # The report writes a period of 0 along a side that has one position.
        period=tuple(
            0 if (reach, step) == (0, 1) else step
            for reach, step in zip(layout.reach, bundle.period, strict=True)
        ),
        source_part=part(bundle.source_part),
        target_part=part(bundle.target_part),
    )


def format_genome(genome: Genome) -> str:
    """Write a genome as the report does, one value on a line. The form has no room for sheets' names."""

    def ends(link: Link) -> tuple[int, ...]:
        return (*genome.sheet(link.source).at, *genome.sheet(link.target).at)

    records = {
        "LEVELPARM": [_format_record("LEVELPARM", sheet.at, sheet) for sheet in genome.sheets],
        "CORTPARM": [_format_record("CORTPARM", ends(link), link) for link in genome.links],
        "CONNPARM": [
            _format_bundle(genome, link, bundle, (number, *ends(link)))
            for link in genome.links
            for number, bundle in enumerate(link.bundles, 1)
        ],
        "SIGPARM": [
            _format_record("SIGPARM", sheet.at, genome.sigmoid(sheet.name)) for sheet in genome.sheets
        ],
    }
    parts = [part for name, found in records.items() for part in (name, f"\n{SEPARATOR}\n".join(found))]
    return "\n".join(filter(None, [*parts, "END\n"]))
