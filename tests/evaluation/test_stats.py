import random
from itertools import product

import pytest

from aurora_cot.evaluation.stats import difference, rate, reliability


def test_a_rate_has_wilsons_interval():
    measured = rate([True] * 8 + [False] * 2)
    assert (measured.low, measured.high) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert rate([]) is None


def test_only_questions_where_two_methods_differ_decide_the_test():
    gap = difference([(False, True)] * 9 + [(True, False)] + [(True, True)] * 40)
    assert (gap.value, gap.p_value) == pytest.approx((8 / 50, 22 / 1024))
    assert 0 < gap.low < gap.value < gap.high


def test_two_methods_that_never_differ_still_get_an_interval():
    gap = difference([(True, True)] * 10)
    assert gap.p_value == 1
    assert gap.low == -gap.high < -0.2


def test_the_interval_of_a_difference_covers_the_truth_19_times_in_20():
    chance = random.Random(0)
    kinds, weights = [(False, True), (True, False), (True, True)], [0.2, 0.1, 0.7]
    gaps = [difference(chance.choices(kinds, weights, k=50)) for _ in range(300)]
    assert 0.92 < sum(gap.low <= 0.1 <= gap.high for gap in gaps) / len(gaps) < 0.99


def test_calibration_error_weighs_each_bin_by_its_answers():
    forecasts = [(1.0, True), (1.0, True), (1.0, False), (0.2, False)]
    assert reliability(forecasts).error == pytest.approx(3 / 4 * 1 / 3 + 1 / 4 * 0.2)


def test_the_surer_half_does_not_depend_on_the_order_of_tied_answers():
    forecasts = [(0.9, True), (0.5, True), (0.5, False), (0.1, False)]
    assert reliability(forecasts).surer_half == reliability(forecasts[::-1]).surer_half == 0.75


def test_the_interval_and_the_p_value_never_disagree_about_chance():
    for won, lost in product(range(14), range(7)):
        gap = difference([(False, True)] * won + [(True, False)] * lost + [(True, True)] * 5)
        assert gap.beyond_chance == (gap.p_value < 0.05) == (not gap.low <= 0 <= gap.high)
