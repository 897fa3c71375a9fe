"""The report's proposed ultrasonic inspection: which regions of a synthetic scan hold which flaw."""

from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter

from aplysia.golden.lilarti.coding import Reals
from aplysia.golden.lilarti.genome import Bundle, Genome, Link, Sheet, Sigmoid, Subsheet
from aplysia.golden.lilarti.genome.sizing import SHARP, sized_genome
from aplysia.golden.lilarti.net import Ints
from aplysia.lab.experiments import Result, Setting
from aplysia.lab.experiments._drawing import COLOURS, plain
from aplysia.lab.experiments._learners import Found, Means, Scores, Study, Trial
from aplysia.lab.experiments._ultrasound import FLAWS, GRID, REGION, scans
from aplysia.lab.files.plots import new_figure
from aplysia.lab.lilarti.datasets import Data

TRAINED, UNSEEN, HIDDEN, EPOCHS = 100, 50, 16, 10
FALSE_ALARMS = (1, 2, 5, 10, 20, 50)
REACH, ANGLES = 4, (0, 45, 68, 90, 112, 135)
FINDING, FINDER = 4, Sigmoid(onset=0.15, saturation=0.7, window=0)
POOLING, POOL = 0.3, Sigmoid(onset=0, saturation=1, window=0)
"""The gain and the response of a primitive's sheet, and of the neuron that adds it up."""
TUNING = SHARP._replace(
    output=Sigmoid(onset=0, saturation=0.5, window=0.14),
    output_rate=0.02,
    output_cost=32000,
    output_weight=0.4,
)
"""Outputs that seldom saturate, so that they rank the regions."""


def run(setting: Setting) -> Result:
    study = Study(setting, _trial, "false_alarms_percent", "learner", "measure")
    title, corner = "Ultrasonic inspection, on synthetic scans", "Synthetic flaws, at 5% false alarms"
    return study.result(_draw(study.means, *study.pictures), title, corner, only=5)


def primitives() -> dict[str, Reals]:
    """The weights that find a spot, and a line at each angle. They sum to 0, so they answer to contrast."""
    down, right = np.indices((2 * REACH + 1,) * 2) - REACH
    radius = np.hypot(down, right)
    parts = {"spot": (radius < 2.1, radius > 3.1)}
    for angle in ANGLES:
        across = np.abs(down * np.cos(np.radians(angle)) - right * np.sin(np.radians(angle)))
        parts[f"line {angle}"] = (across < 0.9) & (radius < 4.6), across > 1.2
    return {name: on / on.sum() - off / off.sum() for name, (on, off) in parts.items()}


def wired_genome() -> Genome:
    """A fixed sheet for each primitive, a neuron that sums each sheet, and a sized net on those sums."""
    side = REGION - 2 * REACH
    sized = sized_genome((1, len(primitives())), [len(FLAWS)], HIDDEN, TUNING)
    sheets = [replace(sheet, at=(sheet.at[0] * 4 - 3, sheet.at[1])) for sheet in sized.sheets[1:]]
    sheets += [
        replace(sized.sheet("input"), at=(3, 1), sigmoid=POOL),
        Sheet(name="region", at=(1, 1), shape=(REGION, REGION)),
    ]
    links = list(sized.links)
    for place, (name, weights) in enumerate(primitives().items(), 1):
        sheets.append(Sheet(name=name, at=(2, place), shape=(side, side), sigmoid=FINDER))
        taps = [_tap(side, row, column, FINDING * w) for (row, column), w in np.ndenumerate(weights) if w]
        total = Bundle(target_part=Subsheet(shape=(1, 1), centre=(1, place)), weight=POOLING, catalyst=0)
        links += [
            Link(source="region", target=name, bundles=taps),
            Link(source=name, target="input", bundles=[total]),
        ]
    return Genome(sheets=sheets, links=links)


def _tap(side: int, row: int, column: int, weight: float) -> Bundle:
    """Each neuron of a sheet takes the pixel at that row and column of its own patch."""
    part = Subsheet(shape=(side, side), centre=(side // 2 + 1 + row, side // 2 + 1 + column))
    return Bundle(reach=(0, 0), source_part=part, weight=weight, catalyst=0)


def _trial(trial: Trial) -> Found:
    trained, unseen = (4, 2) if trial.small else (TRAINED, UNSEEN)
    seen, new = scans(trained, 2 * trial.seed), scans(unseen, 2 * trial.seed + 1)
    training, asked, truth = Data.of(seen.regions, seen.flaws.ravel()), new.regions, new.flaws.ravel()
    wired, bare = (trial.learn(training, asked, genome, epochs=EPOCHS) for genome in (wired_genome(), None))
    pixels = asked.reshape(len(asked), -1).astype(float)
    votes = {
        "LILARTI, fixed wirings": wired.outputs,
        "LILARTI, none": bare.outputs,
        "MLP": trial.mlp(training.values, seen.flaws.ravel()).predict_proba(pixels),
    }
    alarms = {name: vote[:, 1:].max(axis=1) - vote[:, 0] for name, vote in votes.items()}
    alarms["threshold on amplitude"] = pixels.max(axis=1)
    alarms["threshold over the region's median"] = pixels.max(axis=1) - np.median(pixels, axis=1)
    scores: Scores = {}
    said = {}
    for percent in FALSE_ALARMS:
        for name, alarm in alarms.items():
            raised = alarm > np.quantile(alarm[truth == 0], 1 - percent / 100, method="higher")
            scores[percent, name, "found"] = float(np.mean(raised[truth > 0]))
            if name in votes:
                said[percent, name] = named = raised * (1 + votes[name][:, 1:].argmax(axis=1))
                scores[percent, name, "found and named"] = np.mean((named == truth)[truth > 0])
    first = said[5, next(iter(votes))].reshape(-1, *GRID)[0]
    return Found(scores, wired.cycles_checked + bare.cycles_checked, (new.images[0], new.flaws[0], first))


def _draw(means: Means, image: Ints, truth: Ints, said: Ints) -> Figure:
    figure = new_figure(13, 4.8)
    scan, curves = figure.subplots(1, 2, width_ratios=(1.7, 1))
    scan.imshow(image, cmap="gray", extent=(0, GRID[1], GRID[0], 0))
    scan.set(xticks=[], yticks=[], title="An unseen scan, and what the net says of each region")
    for row, column in np.argwhere(truth | said):
        right, name = truth[row, column], said[row, column]
        colour = "white" if right == name else COLOURS[0]
        scan.add_patch(Rectangle((column + 0.03, row + 0.03), 0.94, 0.94, fill=False, edgecolor=colour))
        words = FLAWS[name] + f"\n(truly {FLAWS[right]})" * int(right != name)
        scan.text(column + 0.06, row + 0.06, words, color=colour, fontsize=7, va="top")
    for name, colour in zip(dict.fromkeys(key[1] for key in means), COLOURS, strict=False):
        found = [means[percent, name, "found"].value for percent in FALSE_ALARMS]
        curves.plot(FALSE_ALARMS, found, "o-", color=colour, ms=3, label=name)
    plain(curves).set(xscale="log", xlabel="false alarms, % of sound regions")
    curves.set(ylabel="flaws found", ylim=(0, 1.02))
    curves.set_xticks(FALSE_ALARMS, map(str, FALSE_ALARMS))
    curves.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.legend(frameon=False, loc="outside lower center", ncols=5)
    return figure
