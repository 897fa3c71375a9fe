"""The synthetic mirrors and scans, held to closed forms."""

import numpy as np
import pytest
from scipy import stats

from aplysia.lab.experiments import _shadows, _ultrasound
from aplysia.lab.experiments._shadows import CURVATURE, RIM, SLIT, WAVELENGTH, faulty, shadows

FINE = 100
X = _shadows.places(FINE)[0][0]


def diameter(figure, along):
    """The brightness across the middle, less grey."""
    return shadows(figure, np.array([along]), side=FINE)[0, FINE // 2] - 0.5


def parabola(x, y):
    return 0 * x


@pytest.mark.parametrize("zone", [0.3, 0.707, 0.95])
def test_a_parabolas_null_zone_is_where_the_knife_stands_r_squared_over_2R_back(zone):
    light = diameter(parabola, (zone * RIM) ** 2 / (2 * CURVATURE))
    assert np.interp(0, light[X > 0.25] / X[X > 0.25], X[X > 0.25]) == pytest.approx(zone, abs=0.002)
    assert light == pytest.approx(-light[::-1], abs=1e-6)


def test_a_sphere_is_evenly_grey_from_its_centre_of_curvature():
    def sphere(x, y):
        return 2 * (RIM**2 * (x**2 + y**2)) ** 2 / (8 * CURVATURE**3) / WAVELENGTH

    assert np.abs(diameter(sphere, 0)).max() < 1e-3 < 0.3 < np.abs(diameter(parabola, 0)).max()


def test_a_wave_of_defocus_moves_the_null_by_four_wavelengths_times_R_over_D_squared():
    shift = 4 * WAVELENGTH * (CURVATURE / (2 * RIM)) ** 2
    deeper = diameter(lambda x, y: x**2 + y**2, 0.6 - shift)
    assert deeper == pytest.approx(diameter(parabola, 0.6), abs=1e-3)


@pytest.mark.parametrize("fault", range(4), ids=_shadows.FAULTS[1:])
def test_a_fault_has_its_size_and_its_shadow_is_its_slope(fault):
    figure, (x, y) = faulty(0.25 * np.eye(4)[fault], np.random.default_rng(fault)), _shadows.places(400)
    assert np.ptp(figure(x, y)[np.hypot(x, y) <= 1]) == pytest.approx(0.25, abs=0.005)
    # A ray is turned by the wavefront's slope, and then travels the radius of curvature.
    slope = (diameter(parabola, 0.6) - diameter(figure, 0.6)) * SLIT / CURVATURE
    rebuilt, true = np.cumsum(slope) * 2 * RIM / FINE / WAVELENGTH, figure(X + 1 / FINE, np.array(1 / FINE))
    assert np.ptp(rebuilt - true) < 0.003 < 0.05 < np.ptp(true)


def test_a_turned_edge_focuses_long_and_a_depressed_centre_short():
    def lengthened(fault, zone):
        figure, at = faulty(0.3 * np.eye(4)[fault], np.random.default_rng(0)), np.searchsorted(X, zone)
        return diameter(figure, 0.6)[at] > diameter(parabola, 0.6)[at]

    knife_too_near = diameter(parabola, 0.3)[-5] > diameter(parabola, 0.6)[-5]
    assert lengthened(0, 0.95) == knife_too_near != lengthened(1, 0.1)


def test_speckle_has_rayleighs_distribution():
    strength = np.abs(_ultrasound.speckle(np.random.default_rng(0), (256, 256)))[::4, ::4].ravel()
    assert stats.kstest(strength, stats.rayleigh(scale=0.5**0.5).cdf).pvalue > 0.05


def test_flaws_lie_in_their_regions_but_no_threshold_on_amplitude_finds_them():
    scans = _ultrasound.scans(40, seed=0)
    regions, sound = scans.regions.astype(float), scans.flaws.ravel() == 0
    assert regions[~sound, 4:12, 4:12].mean() > regions[sound, 4:12, 4:12].mean() + 5
    peak = regions.max(axis=(1, 2))
    for score, most in (peak, 0.35), (peak - np.median(regions, axis=(1, 2)), 0.75):
        assert np.mean(score[~sound] > np.quantile(score[sound], 0.95)) < most
