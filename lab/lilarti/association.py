"""The report's cognitive complementarity: senses that teach one another, so that some call up the rest."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.formats import Role
from aplysia.golden.lilarti.genome.sizing import BIAS, HELD, mutual_genome
from aplysia.golden.lilarti.net import Ints
from aplysia.golden.lilarti.start import grow
from aplysia.lab.data.arrays import checked_values
from aplysia.lab.lilarti.engine import Where, running
from aplysia.lab.lilarti.lessons import Plan
from aplysia.lab.lilarti.training import Record, train


class Association:
    """A net that learns which things go together, so that one sense can call up another.

    `senses` gives each sense's name and shape. Its values are 1 for on and 0 for off, with one row or image
    for each example. Here five images are paired with five names, and then recalled from them::

        both = Association({"image": (11, 11), "name": (1, 5)})
        both.train({"image": images, "name": np.eye(5)})
        both.recall("image", {"name": np.eye(5)})

    Each sense has a sheet of neurons that learns to echo it from the other senses.
    """

    def __init__(self, senses: Mapping[str, tuple[int, int]], hidden: int = 48, seed: int = 0) -> None:
        self.senses = dict(senses)
        self.net = grow(mutual_genome(self.senses, hidden), seed)

    def train(self, values: Mapping[str, ArrayLike], engine: Where = "golden", **plan: Any) -> Record:
        """Teach it examples of all the senses together. Other keywords are as in `Network.train`.

        If one cue goes with several examples, it keeps the mean of its weights. That cue then calls up a
        blend of those examples, and not just the one that came last.
        """
        examples = self._examples(values)
        cues = (np.delete(examples, self.net.genome.span(sense), axis=1) for sense in self.senses)
        blends = min(len(np.unique(cue, axis=0)) for cue in cues) < len(np.unique(examples, axis=0))
        given = Plan(**{"attempts": 1, "average": blends, **plan})
        record = Record(replace(given, epochs=given.most_epochs(len(examples) or 1)))
        self.net = train(self.net, examples, record, engine)
        if record.ending == "interrupted":
            raise KeyboardInterrupt
        return record

    def recall(
        self, sense: str, given: Mapping[str, ArrayLike], engine: Where = "golden"
    ) -> NDArray[np.float64]:
        """Return what the `given` senses call up in `sense`: examples x rows x columns, from 0 to 1."""
        shape, examples = self._shape(sense), self._examples(given)
        with running(engine, self.net) as runner:
            runner.store(examples)
            outputs = runner.present(np.arange(len(examples)))
        echo = self.net.genome.sheet(f"{sense} echo")
        columns = np.isin(self.net.neurons(Role.OUTPUT), self.net.genome.span(echo.name))
        return np.asarray(outputs[:, columns].reshape(-1, *shape) / echo.limit)

    def _shape(self, sense: str) -> tuple[int, int]:
        if sense not in self.senses:
            raise InputError(f"there is no sense {sense!r}; choose from {', '.join(self.senses)}")
        return self.senses[sense]

    def _examples(self, values: Mapping[str, ArrayLike]) -> Ints:
        """Rows of EXT, in which a sense that is not given is silent."""
        arrays = {sense: np.atleast_1d(checked_values(array)) for sense, array in values.items()}
        if len(counts := {len(array) for array in arrays.values()}) != 1:
            raise InputError("give one or more senses, with as many examples of each")
        genome = self.net.genome
        on = np.zeros((counts.pop(), len(self.net.neurons(Role.SENSOR))), np.int16)
        on[:, genome.span(BIAS)] = 1
        for sense, array in arrays.items():
            rows, columns = self._shape(sense)
            fits = array.shape[1:] in ((rows * columns,), (rows, columns))
            if not fits or not np.isin(array, (0, 1)).all():
                raise InputError(f"each example of {sense!r} must be {rows} x {columns} values of 0 or 1")
            on[:, genome.span(sense)] = array.reshape(-1, rows * columns)
        return on * round(HELD * genome.sheet(BIAS).limit)
