"""The thesis's speaker differentiation: one voice against the rest, in the recordings of --data."""

import functools
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.errors import InputError
from aplysia.lab.data.folders import kind_of, media_files, media_recipe, read_media
from aplysia.lab.experiments import Result, Setting
from aplysia.lab.experiments._learners import Found, Study, Trial, beliefs, draw_bars
from aplysia.lab.files.plots import new_figure
from aplysia.lab.lilarti.datasets import Data

TAKES_DATA = True
SPECTRA = ((1, 24), (8, 16))
"""The thesis's signatures, as segments of time and bands. The last is also tried on an MLP."""
THRESHOLD = 0.25
"""The belief above which a voice is accepted. docs/applications.md says how it was chosen."""
MEASURES = ("accepted", "false accepts", "unheard impostors accepted")

Spectra = dict[tuple[int, int], NDArray[np.float64]]


def run(setting: Setting) -> Result:
    if setting.data is None:
        raise InputError("speakers needs --data: a folder with a subfolder of recordings for each speaker")
    files = media_files(setting.data)
    names, speakers, trained = takes(setting.data, files)
    spectra = {s: read_media(media_recipe(setting.data, files, 1, s), files, None).values for s in SPECTRA}
    study = Study(setting, functools.partial(_trial, spectra, speakers, trained), "learner", "measure")
    figure, signatures = new_figure(12, 7.2), spectra[SPECTRA[-1]][np.argsort(speakers, kind="stable")]
    top, bottom = figure.subplots(2)
    top.imshow(signatures.T, "magma", aspect="auto", origin="lower")
    ends = np.cumsum(sizes := np.bincount(speakers))
    top.set_xticks(ends - sizes / 2, names, parse_math=False)
    top.set(title="Each recording's signature", ylabel="segments of time, each of 16 bands")
    top.vlines(ends[:-1] - 0.5, *top.get_ylim(), color="white", linewidth=1)
    bars = {key[::-1]: share for key, share in study.means.items()}
    draw_bars(bottom, bars, "On recordings that were not trained on")
    about = (
        f"{len(names)} speakers; {trained.sum():,} recordings to train on and {(~trained).sum():,} to test"
    )
    result = study.result(figure, "Speaker differentiation")
    return result._replace(summary=f"{about}\n{result.summary}")


def takes(folder: Path, files: list[Path]) -> tuple[list[str], NDArray[np.intp], NDArray[np.bool_]]:
    """The speakers, each file's, and whether it is among the first two thirds of their takes of its word."""
    owners, series = [], defaultdict(list)
    for number, file in enumerate(files):
        if kind_of(file) != "sound":
            raise InputError(f"{file}: it is not a recording")
        named = re.fullmatch(r"([^_]+)_(.+)_\d+", file.stem)
        if file.parent != folder:
            owner, word = file.relative_to(folder).parts[0], named[1] if named else ""
        elif named:
            word, owner = named.groups()
        else:
            raise InputError(f"{file}: put it in a subfolder for its speaker, or name it WORD_SPEAKER_TAKE")
        owners.append(owner)
        series[owner, word].append(number)
    names, speakers = np.unique(owners, return_inverse=True)
    early = [number for some in series.values() for number in some[: -(-2 * len(some) // 3)]]
    trained = np.isin(range(len(files)), early)
    if len(names) < 3 or len(set(speakers[~trained])) < len(names):
        raise InputError(
            f"{folder}: it needs three or more speakers, each with three or more takes of a word"
        )
    return names.tolist(), speakers, trained


def _trial(spectra: Spectra, speakers: NDArray[np.intp], trained: NDArray[np.bool_], trial: Trial) -> Found:
    """Each speaker gets a net that has heard everyone, and one that has not heard one impostor."""
    count, shares, cycles = speakers.max() + 1, defaultdict(list), 0
    for chosen in range(count):
        genuine, stranger = speakers == chosen, speakers == (chosen + 1 + trial.seed % (count - 1)) % count
        for learner, shape in [*(("LILARTI", shape) for shape in SPECTRA), ("MLP", SPECTRA[-1])]:
            values, accepted = spectra[shape], []
            for heard in trained, trained & ~stranger:
                if learner == "MLP":
                    accepted.append(trial.mlp(values[heard], genuine[heard]).predict(values))
                else:
                    ours = trial.learn(Data.of(values[heard], genuine[heard]), values)
                    accepted.append(beliefs(ours.outputs)[:, 0] > THRESHOLD)
                    cycles += ours.cycles_checked
            groups = genuine, ~genuine, stranger
            for measure, group, net in zip(MEASURES, groups, (0, 0, 1), strict=True):
                shares[f"{learner}, {shape[0]} x {shape[1]}", measure].append(
                    accepted[net][~trained & group].mean()
                )
    return Found({key: float(np.mean(each)) for key, each in shares.items()}, cycles)
