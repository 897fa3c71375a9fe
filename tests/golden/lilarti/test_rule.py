"""Each step of the rule against the same step in exact fractions, and against its stated widths."""

from fractions import Fraction

from hypothesis import example, given
from hypothesis.strategies import integers

from aplysia.golden.lilarti import formats, rule

weights, outputs, errors = integers(-16384, 16384), integers(0, 1023), integers(-2047, 2047)
catalysts = integers(8, 250).map(lambda grains: 128 * grains)


@given(integers(-(2**40), 2**40))
def test_an_input_is_the_nearest_whole_number_that_16_bits_hold(total):
    exact = min(max(Fraction(total, 16384), -32768), 32767)
    assert abs(rule.summed_input(total, 0) - exact) <= Fraction(1, 2)


def test_the_window_is_two_sided_within_the_sigmoid_and_one_sided_at_its_ends():
    def error(value, i0):
        return rule.output_error(value, i0, 100, 400, 29)

    assert [error(value, 261) for value in (231, 232, 290, 291)] == [30, 0, 0, -30]
    assert [error(value, 0) for value in (-5000, 129, 130)] == [0, 0, -30]
    assert [error(value, 900) for value in (-5000, 370, 371, 5000)] == [2047, 30, 0, 0]


@given(weights, errors, outputs, outputs)
@example(-16384, 2047, 511, 1023)
def test_the_outer_probes_differ_as_a_targets_squared_error_does(weight, error, output, dither):
    probe, demanded = rule.probe_size(output, 1023, dither), rule.demand(weight, error)
    nudge = Fraction(weight, 16384) * Fraction(probe, 8)
    found = rule.received_error(demanded, -probe) - rule.received_error(demanded, probe)
    assert 0 <= probe < 2**13
    assert abs(found - ((error + nudge) ** 2 - (error - nudge) ** 2)) <= 2 + Fraction(probe, 64)


def test_work_can_outweigh_what_a_change_would_gain():
    effort = [rule.work(value, 100, 400) for value in (250, 499, -500)]
    assert effort == [0, 99, 600]
    assert [rule.benefit(-100, 140, work) for work in effort] == [240, 240, 0]
    assert rule.benefit(5, 40, 0) == 0, "the centre is the best of the three probes"


def test_a_hidden_error_is_in_proportion_to_the_benefit_up_to_a_cap():
    found = [rule.hidden_error(200, 1000, gained) for gained in (1024, 2048, 4096, 10**6)]
    assert found == [100, 200, 400, 1198]


@given(errors, integers(0, 10**9))
def test_the_gain_is_within_a_factor_of_two_of_error_over_activity(error, activity):
    exact = Fraction(abs(error) << formats.GAIN_SHIFT, max(activity, 256))
    found = rule.gain(error, rule.activity_bits(activity))
    assert found * error >= 0
    assert min(exact, formats.MAX_GAIN) - 1 <= abs(found) <= min(2 * exact + 1, formats.MAX_GAIN)


@given(integers(-32767, 32767), outputs, integers(0, formats.MAX_RATE), catalysts)
def test_a_step_is_in_proportion_to_gain_source_rate_and_roughly_catalyst(gain, source, rate, catalyst):
    exact, slack = Fraction(abs(gain) * source * rate * catalyst, 2**33), 1 + Fraction(abs(gain), 16384)
    step = rule.weight_step(gain, rule.drive(source, rate), catalyst)
    assert step * gain >= 0
    assert exact * 2 / 3 - slack <= abs(step) <= exact * 4 / 3 + slack


def test_a_weight_stops_at_its_limits():
    assert [rule.altered_weight(0, step, step, -90, 50) for step in (-91, -5, 5, 51)] == [-90, -5, 5, 50]


@given(integers(-3000, 3000), integers(0, 15))
def test_over_all_low_bits_of_the_weight_a_catalyst_wears_by_the_exact_amount(step, wear):
    left = [rule.altered_catalyst(16000, step, weight, wear, False) for weight in range(-64, 64)]
    assert all(catalyst % 128 == 0 for catalyst in left)
    assert sum(left) == 128 * (16000 - (2 * abs(step) >> wear))


def test_a_catalyst_stays_between_the_least_and_a_full_one():
    assert rule.altered_catalyst(2048, 16384, 0, 0, False) == 1024
    assert rule.altered_catalyst(32000, 65000, 0, formats.NO_WEAR, False) == 32000
    assert [rule.altered_catalyst(had, 500, 0, 0, True) for had in (1024, 31872)] == [5120, 32000]


def test_a_run_of_wrong_answers_surprises_a_net_that_is_usually_right_but_not_a_new_one():
    def wrong_answers_to_surprise(history):
        recent = usual = 0
        for count, right in enumerate(history + [False] * 100, 1 - len(history)):
            recent = rule.remembered(recent, right, formats.RECENT_SPAN)
            usual = rule.remembered(usual, right, formats.USUAL_SPAN)
            if rule.surprised(recent, usual):
                return count
        return None

    assert 8 <= wrong_answers_to_surprise([True] * 10_000) <= 11
    assert 15 <= wrong_answers_to_surprise([True, False] * 5000) <= 30
    assert wrong_answers_to_surprise([False] * 1000) is None
