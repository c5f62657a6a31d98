"""The trend's exact covariance, and what it makes of shocks and jumps."""

import numpy as np
import pytest

from exceedance.mortality.models.calibrated.constants import CHOSEN
from exceedance.mortality.models.calibrated.trend import quarterly_paces, running_variance
from exceedance.stats.local_linear_trend import Drift, smooth
from exceedance.stats.robust_trend import fit_robust_trend

NOISE = 0.02


def fitted(values, ahead=4, may_be_shock=True, surprises=CHOSEN.surprises):
    values = np.pad(np.atleast_2d(values), [(0, 0), (0, ahead)])
    precision = np.broadcast_to((np.arange(values.shape[1]) < values.shape[1] - ahead) / NOISE**2, values.shape)
    allowed = np.full(values.shape, may_be_shock)
    return fit_robust_trend(values, precision, allowed, 0.25, quarterly_paces(CHOSEN), surprises)


def calm(steps=40, series=1):
    return np.random.default_rng(1).normal(0, NOISE, (series, steps))


def test_a_total_has_the_variance_that_the_whole_covariance_matrix_gives():
    steps, years, fading = 14, 0.25, 0.1
    precision = np.where(np.isin(np.arange(steps), [3, 4, 9, 10, 11, 12, 13]), 0, 1 / NOISE**2)
    drift = Drift(*np.array([[0.03], [0.02], [0.05], [0]]) ** 2, fading)
    trend = smooth(calm(steps), precision[None], years, drift)

    # Each level, as a sum of the first state and every later innovation.
    move = np.array([[1, years], [0, 1 - years * fading]])
    blocks = [[np.linalg.matrix_power(move, max(j - i, 0))[0] * (j >= i) for i in range(steps)] for j in range(steps)]
    loadings = np.reshape(blocks, (steps, -1))
    prior = loadings * [1, 0.05**2, *[years * 0.03**2, years * 0.02**2] * (steps - 1)] @ loadings.T
    posterior = np.linalg.inv(np.linalg.inv(prior) + np.diag(precision))

    step_of = np.arange(2, steps).repeat(3)
    means = np.random.default_rng(2).uniform(1, 2, len(step_of))
    covariance = np.outer(means, means) * posterior[np.ix_(step_of, step_of)]
    ours = running_variance(trend, means * np.sqrt(trend.variance[:, step_of]), step_of)
    np.testing.assert_allclose(ours[0], np.diag(covariance.cumsum(0).cumsum(1)), rtol=1e-6)


def test_with_no_surprises_one_pace_is_the_kalman_smoother():
    pace = quarterly_paces(CHOSEN, np.array([[3, 2]]))
    values, precision = calm(), np.full((1, 40), NOISE**-2)
    none = CHOSEN.surprises._replace(shock_chance=0, jump_years=np.inf)
    robust = fit_robust_trend(values, precision, precision > 0, 0.25, pace, none).trend
    plain = smooth(values, precision, 0.25, pace.averaged(np.ones(1)))
    np.testing.assert_allclose([robust.level, robust.variance], [plain.level, plain.variance], atol=1e-10)


@pytest.mark.parametrize("pace", [1, 9, 81])
def test_the_limits_hold_whatever_the_pace(pace):
    drift = quarterly_paces(CHOSEN, np.array([[pace, np.sqrt(pace)]]))
    random = np.random.default_rng(pace)
    slope = random.normal(0, np.sqrt(drift.first_slope[0]), 2000)
    levels = [np.zeros(2000)]
    for _ in range(43):
        levels.append(levels[-1] + slope / 4 + random.normal(0, np.sqrt(drift.level[0] / 4), 2000))
        slope = slope * (1 - drift.fading / 4) + random.normal(0, np.sqrt(drift.slope[0] / 4), 2000)
    levels = np.transpose(levels)
    trend = fitted(levels[:, :40] + calm(series=2000)).trend
    assert 0.93 < np.mean(np.abs(levels - trend.level)[:, -1] < 1.96 * np.sqrt(trend.variance[:, -1])) < 0.98


def test_a_departure_that_comes_back_is_a_shock_and_one_that_stays_is_a_jump():
    steps = np.arange(40)
    back = fitted(calm() + 0.3 * ((steps >= 24) & (steps < 28)))
    stays = fitted(calm() + 0.3 * (steps >= 24))
    assert np.flatnonzero(back.in_shock > 0.9).tolist() == [24, 25, 26, 27]
    assert np.flatnonzero(stays.jumped > 0.5).tolist() == [24]
    assert stays.in_shock[0, 26:].max() < 0.5
    assert [back.trend.level[0, -1], stays.trend.level[0, -1]] == pytest.approx([0, 0.3], abs=0.03)


def test_while_it_is_too_early_to_tell_the_variance_holds_both():
    sds = [np.sqrt(fitted(calm() + 0.3 * (np.arange(40) >= 40 - age)).trend.variance[0, -1]) for age in (0, 4, 16)]
    assert sds[1] > 3 * max(sds[0], sds[2])


def test_a_step_that_may_not_be_a_shock_is_none():
    assert fitted(calm() + 0.3 * (np.arange(40) == 20), may_be_shock=False).in_shock.max() < 1e-9
