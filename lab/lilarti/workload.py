"""The workload by which LILARTI's speed is measured on every engine: TRAIN on the 81 figures, 15 epochs."""

import numpy as np

from aplysia.golden.lilarti.net import Ints, Net
from aplysia.lab.lilarti.datasets import figure_data
from aplysia.lab.lilarti.genomes import example_genome
from aplysia.lab.lilarti.network import Network

EPOCHS = 15


def figures_workload(seed: int = 0) -> tuple[Net, Ints, list[Ints]]:
    """The untrained example net, its examples, and each epoch's order. The criterion is the window."""
    data, rng = figure_data(), np.random.default_rng(seed)
    network = Network.for_data(data, example_genome(), seed=seed)
    orders: list[Ints] = [rng.permutation(len(data)) for _ in range(EPOCHS)]
    return network.net, network.examples(data.values, data.labels), orders
