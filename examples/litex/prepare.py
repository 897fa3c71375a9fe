"""Trains a network on Fisher's irises, and writes its core to ip/ and the firmware's samples to samples.h."""

from pathlib import Path

import numpy as np
from sklearn.datasets import load_iris

import aplysia

iris = load_iris()
values, names = iris.data, iris.target_names[iris.target]
training, lessons, tests = np.random.default_rng(0).permutation(len(values)).reshape(3, -1)

data = aplysia.Data.of(values[training], names[training])
network = aplysia.Network.for_data(data, hidden=8)
network.train(data)
aplysia.save_network(network, "network.npz")
aplysia.write_verilog("lilarti", "ip", network=network, bus="wishbone", prefix="iris", force=True)

# A synthetic fault, for the chip to learn its way round: after training, every petal measures 40% too large.
words = network.coding.words(values * [1, 1, 1.4, 1.4])
labels = [network.form.classes[0].index(name) for name in names]
with Path("samples.h").open("w") as header:
    for title, rows in ("LESSONS", lessons), ("TESTS", tests):
        listed = ", ".join("{{%s}, %d}" % (", ".join(map(str, words[row])), labels[row]) for row in rows)  # noqa: UP031
        print(f"#define {title} {{{listed}}}", file=header)
