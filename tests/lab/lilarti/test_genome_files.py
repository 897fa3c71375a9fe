"""Reading, writing and converting genomes in the `.dat` and TOML forms."""

import re
from importlib import resources
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.genome import Genome, Link, Sheet
from aplysia.golden.lilarti.genome.random import random_genome
from aplysia.golden.lilarti.genome.wiring import wire
from aplysia.lab.lilarti.genomes import MAX_CHARACTERS, dat, example_genome, read_genome
from aplysia.lab.lilarti.genomes import toml as genome_toml

EXAMPLE = resources.files("aplysia.lab.lilarti.genomes").joinpath("example.dat").read_text()

SMALL_DAT = """LEVELPARM
1 1  1000 3 3
CONNTINUE
2 1  1000 3 3
CORTPARM
1 1 2 1  1 1 0.5 0 2500 2500 1 0 0
CONNPARM
1 1 1 2 1
9  1 1  1 1  1 1  0 0  0 0 1 0
0 0 0 0  0 0 0 0
0.05 0 0 0 0 0 1
SIGPARM
1 1  128 0.015 0.985 0 0
CONNTINUE
2 1  256 0.1 0.4 0 0.097
END
"""

SMALL_TOML = """[[sheets]]
name = "out"
at = [2, 1]
shape = [3, 3]
[sheets.sigmoid]
onset = 0.1

[[sheets]]
name = "in"
at = [1, 1]
shape = [4, 4]

[[links]]
source = "in"
target = "out"
[[links.bundles]]
weight = 0.25
[[links.bundles]]
reach = [1, 1]
source_part = { shape = [3, 3], centre = [2, 2] }
"""


def same_net(first, second):
    responses = [[genome.response(sheet.name) for sheet in genome.sheets] for genome in (first, second)]
    arrays = zip(vars(wire(first, 5)).values(), vars(wire(second, 5)).values(), strict=True)
    return responses[0] == responses[1] and all(np.array_equal(*pair) for pair in arrays)


def test_the_example_survives_conversion_both_ways_to_the_byte(aplysia):
    assert aplysia("convert", "example", "net.toml", "--json").figures["neurons"] == 181
    assert aplysia("convert", "net.toml", "NET.DAT").status == 0
    assert Path("NET.DAT").read_text() == EXAMPLE


def test_convert_replaces_a_file_only_when_asked(aplysia):
    Path("net.toml").write_text("mine")
    assert aplysia("convert", "example", "net.toml").status == 2
    assert Path("net.toml").read_text() == "mine"
    assert aplysia("convert", "example", "net.toml", "--force").status == 0
    assert read_genome("net.toml") == example_genome()


@settings(max_examples=25)
@given(st.integers(0, 2**32))
def test_any_genome_survives_both_forms(seed):
    genome = random_genome(seed)
    assert genome_toml.parse(genome_toml.format_genome(genome)) == genome
    assert same_net(dat.parse(dat.format_genome(genome)), genome)


@given(st.text(min_size=1, max_size=64).filter(str.isprintable) | st.just('a"\\.b.c.d.e.f.g.h.i.j = #'))
def test_any_name_and_a_link_without_bundles_survive_toml(name):
    sheet = Sheet(name=name, at=(1, 1), shape=(1, 1))
    genome = Genome(sheets=[sheet], links=[Link(source=name, target=name, bundles=[])])
    assert genome_toml.parse(genome_toml.format_genome(genome)) == genome


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: text.replace("\n", "\r\n") + "\x1a",
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text.replace("\n", " \t\n\n"),
        lambda text: text.lower().replace("conntinue", "continue"),
        lambda text: text.replace("\n", " "),
        lambda text: text.replace("0\n", "0, "),
        lambda text: "My net, 3 May\n\n" + text.replace("\n", " ! 1 2\n"),
        lambda text: text.replace("0.04534", "4.534D-2").replace("49.00000", "+49."),
        lambda text: text.replace("CORTPARM", "CONNTINUE\nCORTPARM"),
    ],
)
def test_a_dat_file_is_read_as_meant(tmp_path, retype):
    (tmp_path / "net.dat").write_bytes(retype(EXAMPLE).encode())
    assert read_genome(tmp_path / "net.dat") == example_genome()


def test_a_toml_file_is_read_as_meant(tmp_path):
    retyped = re.sub(r"(?m)^[\[\]\w.]+", lambda key: key[0].upper(), SMALL_TOML).replace("\n", "\r\n\r\n")
    retyped = retyped.replace('TARGET = "out"', 'TARGET = "Out"')
    (tmp_path / "net.toml").write_bytes(retyped.encode("utf-8-sig"))
    assert read_genome(tmp_path / "net.toml") == genome_toml.parse(SMALL_TOML)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("0.05", "O.05", 11, "'O.05' is not a number"),
        ("0.05", "nan", 11, "'nan' is not a number"),
        ("0.05", "0,05", 8, "has 33 numbers .* to line 11 has 34"),
        ("0.05", "1e999", 11, "CONNPARM 1 1 1 2 1: weight must be a number from -1 to 1"),
        ("0.05 0 0", "0.05 0 2", 11, "side must be -1 or 0 or 1"),
        ("9  1 1", "10 1 1", 9, "holds only 9"),
        ("9  1 1", "9 1 0.5", 9, "follow must be"),
        ("0 0 0 0  0 0 0 0", "0 0 0 0  3 3 3 3", 10, "does not fit"),
        ("2 1  1000", "2 1  5000", 4, "from 1 to 1,023"),
        ("2 1  1000", "2 1  1", 15, "onset and saturation are both 0"),
        ("2 1  1000 3 3", "2 1  1000 9999 9999", 4, "the limit is 1,000,000"),
        ("2 1  1000", "1 1  1000", 4, "already on line 2"),
        ("2 1  256", "2 2  256", 4, "no SIGPARM record"),
        ("1 1 1 2 1", "1 2 1 1 1", 8, "no CORTPARM record"),
        ("1 1 1 2 1", "1 1 1 2.5 1", 8, "5 whole numbers"),
        (
            "CONNPARM",
            "CONNTINUE 1 1 7 7  1 1 0 0 0 0 0 0 0 CONNPARM",
            7,
            "no LEVELPARM record defines sheet 7 7",
        ),
        ("0.1 0.4", "0.4 0.1", 15, "must be above onset"),
        ("LEVELPARM", "LEVELPRAM", 2, "expected a section such as LEVELPARM"),
        ("END", "", 15, "without END"),
        ("END", "END\n1 1", 17, "after END"),
    ],
)
def test_a_bad_dat_file_gets_its_line_and_cause(old, new, line, cause):
    with pytest.raises(InputError, match=f"^line {line}: .*{cause}"):
        dat.parse(SMALL_DAT.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("weight", "wieght", 17, "did you mean weight"),
        ("0.25", "0,25", 17, "not TOML"),
        ("0.25", '"0.25"', 17, "weight must be a number"),
        ("0.25", "0.25\nWEIGHT = 1", 17, "given twice"),
        ("onset = 0.1", "onset = 7", 6, "onset must be a number from 0 to 1"),
        ("shape = [4, 4]\n", "", 8, "needs the field `shape`"),
        ("at = [1, 1]", "at = [2, 1]", 10, "two sheets have at"),
        ('target = "out"', 'target = "put"', 15, "no sheet 'put'"),
        ("reach = [1, 1]", "reach = [1, 1]\nfan_in = 10", 20, "holds only 9"),
        ("centre = [2, 2]", "centre = [1, 2]", 20, "does not fit"),
        ("[[links]]", "[links]", 13, "double brackets"),
        ('[[sheets]]\nname = "out"', 'version = 2\n[[sheets]]\nname = "out"', 1, "format version 2"),
        ("weight", "a." * 50 + "a", 17, "nested"),
        pytest.param("0.25", "[" * 5000, 20, "not TOML", id="deep"),
    ],
)
def test_a_bad_toml_file_gets_its_line_and_cause(old, new, line, cause):
    with pytest.raises(InputError, match=rf"^line {line}\b.*{cause}"):
        genome_toml.parse(SMALL_TOML.replace(old, new))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("net.txt", b"", "must end in .dat or .toml"),
        ("net.dat", b"", "net.dat, line 1: there is no LEVELPARM section"),
        ("net.dat", SMALL_DAT.encode() + bytes(4), "save it as UTF-8"),
        ("net.toml", b" " * (MAX_CHARACTERS + 1), "longer than the limit"),
    ],
    ids=["suffix", "empty", "binary", "long"],
)
def test_the_command_names_a_bad_file_in_one_line_and_writes_nothing(aplysia, name, content, cause):
    Path(name).write_bytes(content)
    outcome = aplysia("convert", name, "new.toml")
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert cause in outcome.err
    assert not Path("new.toml").exists()


WORDS = st.one_of(
    st.integers(-3, 12).map(str),
    st.integers().map(str),
    st.floats().map(str),
    st.sampled_from(["", "END", "SIGPARM", "CONNTINUE", "[]", "{}", "[[1]]", "true", '"x"', "1979-05-27"]),
    st.sampled_from(["sheets", "links", "bundles", "sigmoid", "version", "terminal", "follow", "side"]),
    st.text(max_size=4),
)


@pytest.mark.parametrize(("form", "text"), [(dat, SMALL_DAT), (genome_toml, SMALL_TOML)], ids=["dat", "toml"])
@settings(max_examples=200)
@given(changes=st.lists(st.tuples(st.integers(0, 999), WORDS), min_size=1, max_size=3))
def test_any_damage_gives_a_net_or_a_line_number(bounded, form, text, changes):
    pieces = re.split(r'(\[\d.*?\]|[\w."]+)', text)
    for index, word in changes:
        pieces[1 + 2 * (index % (len(pieces) // 2))] = word
    try:
        with bounded():
            genome = form.parse("".join(pieces))
    except InputError as error:
        assert re.fullmatch(r"line \d+\b.+", str(error))
    else:
        assert wire(genome).target.max(initial=0) < genome.neurons
