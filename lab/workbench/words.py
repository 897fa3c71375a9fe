"""Plain names for a LILARTI network's inputs, answers and sheets."""

import re
from collections.abc import Sequence

import numpy as np

from aplysia.golden.lilarti.formats import Role
from aplysia.lab.lilarti.datasets import UNKNOWN
from aplysia.lab.lilarti.network import Network

_FIGURES = {
    "Turn": ("upright", "turned 45°", "turned 90°"),
    "Lobes": ("2 lobes", "3 lobes", "4 lobes"),
    "Dent's place": ("dent at 0°", "dent at 120°", "dent at 240°"),
    "Dent's depth": ("shallow", "medium", "deep"),
}
"""What the A, B, C and D of `figures.PARAMETERS` do to a figure."""
_SAYS_NOTHING = re.compile(r"(input|retina|keyboard|bias|hidden|output)?[\d, ]*")


class Words:
    def __init__(self, network: Network, data: str) -> None:
        self._network, form, recipe = network, network.form, network.form.recipe
        several = [f"Question {number + 1}" for number in range(len(form.classes))]
        one = recipe.label if recipe.named else "Answer"
        self.questions = list(_FIGURES) if data == "figures" else several if several[1:] else [one]
        self.classes = tuple(_FIGURES.values()) if data == "figures" else form.classes
        word = "band " if recipe.kind == "sound" else "column "
        self.inputs = [re.sub(r"^#(?=\d+$)", word, name) for name in recipe.input_names]

    def answer(self, numbers: Sequence[int]) -> str:
        if all(number == UNKNOWN for number in numbers):
            return "unknown"
        pairs = zip(self.classes, numbers, strict=True)
        return ", ".join("?" if number == UNKNOWN else names[number] for names, number in pairs)

    def sheets(self) -> list[str]:
        """What each sheet is for, with its name in the genome if that says more."""
        net, ports = self._network.net, self._network.ports
        sensors = net.sheet_of[net.neurons(Role.SENSOR)]
        outputs = np.flatnonzero(net.sheets["role"] == Role.OUTPUT).tolist()
        titles = {
            **dict.fromkeys(np.flatnonzero(net.sheets["role"] == Role.HIDDEN).tolist(), "hidden neurons"),
            **dict.fromkeys(sensors.tolist(), "right answer"),
            **dict.fromkeys(sensors[ports.inputs].tolist(), "input"),
            **dict.fromkeys(sensors[ports.bias].tolist(), "always on"),
            **dict(zip(outputs, self.questions, strict=True)),
        }
        return [
            titles.get(index, "relay") + ("" if _SAYS_NOTHING.fullmatch(sheet.name) else f" ({sheet.name})")
            for index, sheet in enumerate(net.genome.sheets)
        ]
