import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from exceedance.config.base import Prior
from exceedance.stats.linear import Line
from exceedance.stats.resampling import tail_remark

TAILS = (0.025, 0.975)


def streams(count):
    return lambda: [np.random.default_rng(index) for index in range(count)]


def yearly(length, columns=2):
    return np.column_stack([np.ones(length), 2000 + np.arange(length)])[:, :columns]


def first(n, values):
    return np.broadcast_to(np.arange(values.shape[1]) < n, values.shape)


@pytest.mark.parametrize("method", ["frequentist", "bayesian"])
def test_gappy_batches_match_statsmodels(method):
    rng = np.random.default_rng(1)
    design = np.concatenate([np.ones((12, 30, 1)), rng.normal([2000, 0, 5], [10, 1e-3, 1], (12, 30, 3))], axis=2)
    values, mask = rng.normal(50, 5, (12, 30)), rng.random((12, 30)) < 0.7
    found = Line(design, np.where(mask, values, np.nan), mask, method).predict(design, TAILS)
    for i in range(12):
        fit = sm.OLS(values[i, mask[i]], design[i, mask[i]]).fit()
        theirs = fit.get_prediction(design[i]).summary_frame()
        ours = [found.expected[i], found.lower[i], found.upper[i], found.mean_lower[i], found.mean_upper[i]]
        columns = ["mean", "obs_ci_lower", "obs_ci_upper", "mean_ci_lower", "mean_ci_upper"]
        np.testing.assert_allclose(np.transpose(ours), theirs[columns], rtol=1e-7)
        np.testing.assert_allclose(found.parameters[1:, i, :-1].T, fit.conf_int(), rtol=1e-6)
        sigma = np.sqrt(fit.ssr / stats.chi2.isf(TAILS, fit.df_resid))
        np.testing.assert_allclose(found.parameters[1:, i, -1], sigma)


@pytest.mark.parametrize("method", ["frequentist", "bootstrap", "bayesian"])
@pytest.mark.parametrize("columns", [1, 2])
@pytest.mark.parametrize("n", [8, 12, 20])
def test_limits_cover_new_normal_values_one_and_four_steps_ahead(method, columns, n):
    design, values = yearly(n + 4, columns), np.random.default_rng(n).normal(size=(1500, n + 4))
    found = Line(design, values, first(n, values), method, 999, streams(1500)).predict(design[[n, n + 3]], TAILS)
    coverage = (stats.norm.cdf(found.upper) - stats.norm.cdf(found.lower)).mean(0)
    assert np.all((coverage > 0.935) & (coverage < 0.965))


def test_the_bootstrap_follows_a_skewed_upper_tail():
    design, values = yearly(51), np.random.default_rng(2).exponential(size=(400, 51))
    above = {
        method: stats.expon.sf(
            Line(design, values, first(50, values), method, 999, streams(400)).predict(design[-1:], TAILS).upper
        ).mean()
        for method in ("frequentist", "bootstrap")
    }
    assert abs(above["bootstrap"] - 0.025) < abs(above["frequentist"] - 0.025) / 2


@pytest.mark.parametrize("method", ["frequentist", "bootstrap"])
def test_running_totals_and_means_of_several_values_hold_their_level(method):
    design, values = yearly(19), np.random.default_rng(3).normal(size=(800, 19))
    line = Line(design, values, first(15, values), method, 999, streams(800))
    weights = np.broadcast_to(np.r_[np.zeros(15), 1, 0, 2, 3], values.shape)
    lower, upper = line.running_total(design, weights, TAILS)
    total = stats.norm(scale=np.sqrt(14))
    assert (total.cdf(upper[:, -1]) - total.cdf(lower[:, -1])).mean() == pytest.approx(0.95, abs=0.015)
    np.testing.assert_allclose(upper[:, 15], upper[:, 16])
    found, mean = line.predict(design[-1:], TAILS, mean_of=4), stats.norm(scale=0.5)
    assert (mean.cdf(found.upper) - mean.cdf(found.lower)).mean() == pytest.approx(0.95, abs=0.015)


def test_data_drawn_from_the_prior_is_covered_at_the_credible_level():
    rng, prior = np.random.default_rng(4), Prior(mean=[10, -1], sd=[2, 0.2], sigma=1.5, weight=6)
    sigma = prior.sigma * np.sqrt(prior.weight / rng.chisquare(prior.weight, (20000, 1)))
    coefficients = rng.normal(prior.mean, np.array(prior.sd) * sigma / prior.sigma)
    design = np.column_stack([np.ones(5), np.arange(3, 8)])
    values = rng.normal(coefficients @ design.T, sigma)
    found = Line(design, values, first(4, values), "bayesian", prior=prior).predict(design[-1:], TAILS)
    truth = np.column_stack([coefficients, sigma, values[:, -1]])
    lower, upper = (
        np.column_stack(pair) for pair in zip(found.parameters[1:], [found.lower, found.upper], strict=True)
    )
    np.testing.assert_allclose(((truth > lower) & (truth < upper)).mean(0), 0.95, atol=0.006)
    flat = Line(design, values, first(4, values), "bayesian").predict(design[-1:], TAILS)
    assert (found.upper - found.lower).mean() < (flat.upper - flat.lower).mean() / 2


@pytest.mark.parametrize("method", ["bootstrap", "bayesian"])
def test_the_histogram_agrees_with_the_limits(method):
    design, values = yearly(30), np.random.default_rng(5).normal(size=(1, 30))
    found = Line(design, values, first(25, values), method, 20000, streams(1)).predict(design, TAILS, focus=27)
    below = np.interp([found.lower[0, 27], found.upper[0, 27]], found.edges[0], np.r_[0, found.shares[0].cumsum()])
    np.testing.assert_allclose(below, TAILS, atol=0.003)


@pytest.mark.parametrize("method", ["frequentist", "bootstrap"])
def test_a_series_that_cannot_be_fitted_has_a_reason_and_the_others_go_on(method):
    values = np.array([[1, 3, 2, 5], [7, 7, 7, 7], [1, 2, np.nan, np.nan], [np.nan] * 4, [1, 3, 2, 5]], dtype=float)
    design = np.stack([yearly(4)] * 4 + [np.full((4, 2), [1, 0.1])])
    line = Line(design, values, ~np.isnan(values), method, 200, streams(5))
    for reason, word in zip(line.fit.reasons[1:], ["constant", "too short", "too short", "predictor"], strict=True):
        assert word in reason
    assert np.isnan(line.predict(design, TAILS).upper).all(1).tolist() == [False, True, True, True, True]


def test_a_tail_too_thin_for_the_sample_or_the_draws_is_named():
    assert "values are too few" in tail_remark(12, 4000, 0.025)
    assert "draws are too few" in tail_remark(5000, 200, 0.025)
    assert tail_remark(50, 4000, 0.025) == ""
