import re

import pytest

from aplysia.golden.errors import InputError
from aplysia.lab.sweeps.sweep_file import read_sweep

TEMPERON, LILARTI = 'processor = "temperon"\n', 'processor = "lilarti"\n'


@pytest.fixture
def read(tmp_path):
    def written(text, encoding="utf-8"):
        (tmp_path / "s.toml").write_bytes(text.encode(encoding))
        return read_sweep(tmp_path / "s.toml")

    return written


def test_lists_multiply_with_the_last_varying_fastest(read):
    sweep = read(TEMPERON + "cells = [8, 4]\nsteps = 50\ndot_x = [0, 0.5]\nseeds = 3\nfirst_seed = 7")
    assert [point.values for point in sweep.points] == [(8, 50, 0), (8, 50, 0.5), (4, 50, 0), (4, 50, 0.5)]
    assert (list(sweep.seeds), sweep.rows) == ([7, 8, 9], 12)


def test_a_file_as_people_type_it_means_the_same(read):
    clean = read(TEMPERON + "steps = 10000\nforced_oscillation = [true, false]\nseeds = [1, 2]")
    typed = read('\ufeffProcessor="Temperon"\r\nSTEPS=1e4\r\nforced-oscillation=[1,"False"]\r\nseeds=[2,1]')
    assert [(p.values, p.trial.identity) for p in typed.points] == [
        (p.values, p.trial.identity) for p in clean.points
    ]
    assert (typed.columns, typed.seeds) == (clean.columns, clean.seeds)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", 'must say processor = "temperon"'),
        (TEMPERON + "cells = 8, 16", "not TOML: .* line 2"),
        (TEMPERON + "cels = 8", "no setting 'cels'; did you mean cells"),
        (TEMPERON + "cells = 8\nCells = 4", "cells is given twice"),
        (TEMPERON + "cells = [8, 1]", "with cells = 1: cells must be a whole number from 2"),
        (TEMPERON + "cells = 8.5", "cells must be a whole number, not 8.5"),
        (TEMPERON + "cells = true", "cells must be a whole number"),
        (TEMPERON + "cells = []", "cells is an empty list"),
        (TEMPERON + "cells = [8, 8]", "cells lists 8 twice"),
        (TEMPERON + 'forced_oscillation = "no"', "must be true or false"),
        (TEMPERON + "dot_x = nan", "the dot must be"),
        (TEMPERON + "steps = 1e9", "steps must be .* to 10,000,000"),
        (TEMPERON + "seed = 3", r"seeds = \[7\] for seed 7"),
        (TEMPERON + "seeds = 0", "seeds must be"),
        (TEMPERON + "seeds = " + "9" * 5000, "not TOML"),
        (TEMPERON + "seeds = [-1]", "a seed must be"),
        (TEMPERON + "seeds = [1]\nfirst_seed = 2", "first_seed goes with"),
        (TEMPERON + "seeds = 1e8\ncells = [2, 3]", "pass the limit"),
        (TEMPERON + "#" * 20_000, "longer than the limit"),
        (LILARTI + 'mode = ["train", "teach"]', 'with mode = "teach": mode must be train or tutor'),
        (LILARTI + "links.rat = 1", "did you mean links.rate"),
        (LILARTI + "links.nowhere.rate = 1", "links.nowhere.rate: the sheets"),
        (LILARTI + "links.rate = -1", "rate"),
        (LILARTI + 'data = "none.csv"', "none.csv"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_file_gets_its_name_and_the_cause(read, text, cause):
    with pytest.raises(InputError) as raised:
        read(text)
    assert re.search(rf"s\.toml: .*{cause}", str(raised.value))


def test_another_encoding_is_named(read):
    assert read(TEMPERON, "utf-16").columns == read(TEMPERON).columns
