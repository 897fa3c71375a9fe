"""The look of every figure, and saving one."""

from pathlib import Path

from matplotlib.figure import Figure

from aplysia.lab.files import replacing

INK, PAPER, ACCENT = "#1b2433", "#fbfaf7", "#e4572e"


def new_figure(width: float, height: float) -> Figure:
    """A figure of that many inches. It needs no screen, and leaves pyplot's state alone."""
    return Figure(figsize=(width, height), dpi=130, facecolor=PAPER, layout="constrained")


def save_figure(figure: Figure, path: Path) -> Path:
    """Write a figure in the format of the path's suffix."""
    with replacing(path) as temporary:
        figure.savefig(temporary)
    return path
