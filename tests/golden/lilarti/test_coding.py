from dataclasses import replace

import numpy as np
import pytest

from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.coding import RAMP, Coding
from aplysia.golden.lilarti.genome.sizing import sized_genome
from aplysia.golden.lilarti.spec import Spec
from aplysia.golden.lilarti.start import grow

# input, sensor, origin, falling, factor, shift, top, less
BUMP = [(0, 1, 10, 1, 50 << 6, 6, 500, 0), (0, 0, 20, 1, 50 << 6, 6, 500, 1)]
WIDEST = [(1, 2, -32768, 0, 65535, 6, 1023, 0), (1, 3, 32767, 1, 512, 16, 1023, 0)]
CODING = Coding(16, np.array([0.1, 1]), np.array([0.0, 1000]), np.array(BUMP + WIDEST, RAMP))


def test_a_ramp_less_the_one_before_is_a_bump():
    words = np.array([[word, 0] for word in (-32768, 0, 4, 10, 17, 20, 32767)])
    bump, ramp = CODING.outputs(words)[:, :2].T.tolist()
    assert (ramp, bump) == ([500, 500, 300, 0, 0, 0, 0], [0, 0, 200, 500, 150, 0, 0])


def test_nothing_overflows_from_one_end_of_a_word_to_the_other():
    outputs = CODING.outputs(np.array([[0, -32768], [0, 32767]]))
    assert outputs[:, 2:].tolist() == [[0, 511], [1023, 0]]


def test_a_value_becomes_the_nearest_word_that_there_is():
    values = np.array([[0.26, 998.6], [1e308, -1e150]])
    assert CODING.words(values).tolist() == [[3, -1], [32767, -32768]]


@pytest.mark.parametrize("words", [[[0, 32768]], [[0.5, 0]], [[0]], [0, 0]])
def test_what_is_no_sample_is_refused(words):
    with pytest.raises(InputError):
        CODING.outputs(np.array(words))


@pytest.mark.parametrize("field", RAMP.names)
def test_a_ramp_that_no_chip_could_hold_is_refused(field):
    ramps = CODING.ramps.copy()
    ramps[field][0] = 1 if field == "less" else 70_000
    with pytest.raises(InputError, match=field):
        replace(CODING, ramps=ramps)


def test_a_coded_nets_sensors_give_every_output_as_it_comes():
    net = replace(grow(sized_genome((1001, 1), [2], 1)), coded=True)
    spec = Spec(net.learned(net.wiring.weight, net.wiring.catalyst))
    spec.teach([*range(1001), 500, 0, 0], 0, 0)
    assert [neuron.output for neuron in spec.neurons[:1001]] == list(range(1001))
