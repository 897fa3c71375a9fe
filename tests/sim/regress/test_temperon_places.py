"""The places that the Temperon's regression aims at are where the model's answer changes."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from aplysia.golden.temperon import formats as f
from aplysia.golden.temperon.world import sense
from aplysia.sim.regress.temperon.places import Margins, at_a_wall, on_a_boundary


@settings(deadline=None)
@given(st.integers(0, 2**32), st.sampled_from([30, 45, 90]))
def test_a_place_lies_in_the_world_and_its_margins_decide_the_senses(seed, cone):
    for place in (on_a_boundary(np.random.default_rng(seed), cone), at_a_wall(np.random.default_rng(seed))):
        x, y, heading, dot_x, dot_y = place
        assert max(map(abs, place)) <= f.WORLD_ONE and 0 <= heading < f.HEADINGS
        ahead, right, pointing, near = Margins.at(dot_x - x, dot_y - y, heading, cone)
        bits = getattr(sense, "py_func", sense)(dot_x - x, dot_y - y, heading, f.direction(cone / 2))
        assert [bits >> bit & 1 for bit in range(4)] == [ahead > 0, right > 0, pointing < 0, near < 0]


def test_most_dots_lie_on_the_last_bit_of_a_boundary():
    rng = np.random.default_rng(0)
    places = [on_a_boundary(rng, 45) for _ in range(400)]
    margins = [Margins.at(a - x, b - y, heading, 45) for x, y, heading, a, b in places if (x, y) != (a, b)]
    assert ((abs(np.array(margins)) <= 1).sum(0) > 50).all()
