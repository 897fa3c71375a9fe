"""Your own eddy-current traces as the report's retinas. It takes --data, a folder of CSV files."""

import numpy as np

from aplysia.golden.errors import InputError
from aplysia.lab.data.recipe import natural_order
from aplysia.lab.eddy.retinas import read_trace, retinas
from aplysia.lab.experiments import Result, Setting
from aplysia.lab.experiments._learners import draw_image
from aplysia.lab.files.plots import ACCENT, new_figure

TAKES_DATA = True
MOST_DRAWN = 6


def run(setting: Setting) -> Result:
    if setting.data is None:
        raise InputError("eddy-traces needs --data: a folder of CSV files with the columns time, R and X")
    files = [f for f in setting.data.iterdir() if f.suffix.lower() == ".csv" and not f.name.startswith(".")]
    if not files:
        raise InputError(f"{setting.data}: it holds no CSV files")
    files.sort(key=lambda file: natural_order(file.name))
    drawn = files[:: -(-len(files) // MOST_DRAWN)]
    figure = new_figure(12, 0.5 + 1.5 * len(drawn))
    rows = iter(figure.subplots(len(drawn), 3, width_ratios=(1, 3, 3), squeeze=False))
    table = []
    for file in files:
        trace = read_trace(file)
        if not (peak := float(np.abs(trace).max())):
            raise InputError(f"{file}: R and X never change")
        try:
            binary, grey = (retinas([[trace]], peak, grey)[0] for grey in (False, True))
        except InputError as error:
            raise InputError(f"{file}: {error}") from None
        lit = [int(np.count_nonzero(square)) for square in np.hsplit(binary, 3)]
        counts = dict(zip(("crossed_once", "crossed_twice", "crossed_more"), lit, strict=True))
        table.append({"file": file.name, "readings": len(trace), "peak": peak} | counts)
        if file in drawn:
            path, *images = next(rows)
            path.plot(trace.real / peak, trace.imag / peak, color=ACCENT, linewidth=0.7)
            path.set(xlim=(-1, 1), ylim=(-1, 1), aspect="equal", xticks=[], yticks=[])
            path.set_title(file.name, fontsize=10, parse_math=False)
            for axes, image, style in zip(images, (binary, grey), ("Binary", "Grey"), strict=True):
                draw_image(axes, image, f"{style}: crossed once, twice, more" if file == drawn[0] else "")
    figure.suptitle("Impedance-plane traces and their retinas", fontsize=13)
    return Result(figure, table, f"{len(files):,} traces became retinas, and {len(drawn)} are drawn")
