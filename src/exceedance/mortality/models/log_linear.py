"""Trend, season and population on a log scale, by each method: the quasi-Poisson and negative binomial models."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from exceedance.mortality.models import terms as shared
from exceedance.mortality.models.count_fit import Fitted, count_limits
from exceedance.mortality.models.forecast import Forecast, ForecastOptions
from exceedance.mortality.observations.panel import Panel, extent, last_true
from exceedance.stats import counts
from exceedance.stats.blocks import BlockResamples
from exceedance.stats.resampling import quantiles

#: The most variance that a log mean is given, far from its baseline: limits are then 50 times the expected count.
MAX_LOG_VARIANCE = 4.0
BINS = 40
#: Beyond this normal score, a probability can no longer be told from 1.
EXTREME = 7.5


class _Limits(NamedTuple):
    """Each is lower then upper, for a count, the log mean's error, the coefficients' errors and the dispersion's."""

    deaths: np.ndarray
    log_mean: np.ndarray
    coefficients: np.ndarray
    dispersion: np.ndarray
    shares: np.ndarray | None


def trend_and_season(panel: Panel, season: bool, quadratic: bool = False) -> tuple[Fitted, np.ndarray, list[str], dict]:
    """The fit, why a series has none, the names of the terms, and columns for the series table."""
    grid = panel.grid
    time = shared.years(panel.grid)
    columns = {"intercept": np.ones(len(time)), "slope": time - time.mean()} | shared.seasonal_terms(grid, season)
    needed = max(len(columns) + 2, shared.SEASON_SHARE * grid.per_year * season)
    reasons = shared.unusable(panel.counts, panel.baseline, needed)
    terms = np.ones((len(reasons), len(columns)), dtype=bool)
    terms[:, 1] = shared.years_spanned(panel) >= shared.TREND_YEARS
    even = panel.population is None and grid.frequency not in shared.UNEVEN
    used = panel.baseline & (reasons == "")[:, None]
    exposure = None if even else shared.exposure(panel)
    fitted = Fitted.of(panel, columns, used, terms, exposure, quadratic)
    return fitted, reasons, list(columns), fitted.details(terms)


def log_linear(panel: Panel, options: ForecastOptions, quadratic: bool) -> Forecast:
    fitted, reasons, names, details = trend_and_season(panel, bool(options.season), quadratic)
    unseen = shared.unseen_seasons(fitted.design.matrix, fitted.used)
    fitted = replace(fitted, mean=np.where(unseen, np.nan, fitted.mean))
    mean = fitted.mean
    widened = fitted.widened(options.tails[0])[:, None]
    vague = np.minimum(widened * fitted.leverage, MAX_LOG_VARIANCE)
    if options.method == "bayesian":
        # Counts mixed over the log-normal posterior of their mean.
        centre = mean * np.exp(vague / 2)
        square = centre**2 * np.exp(vague)
        variance = widened * (centre + fitted.alpha[:, None] * square) + square - centre**2
    else:
        centre = mean
        variance = widened * fitted.unit + mean**2 * vague

    # The intercept is reported at the end of each series' own baseline.
    rows = np.tile(np.eye(len(names)), (len(mean), 1, 1))
    rows[:, 0, 1] = fitted.design.matrix[last_true(panel.baseline), 1]
    focus = np.arange(len(mean)), panel.focus
    edges = None if options.method == "frequentist" else _edges(centre[focus], variance[focus])
    if options.method == "bootstrap" and edges is not None:
        resampled = _by_bootstrap(fitted, options, rows, edges)
    else:
        resampled = _by_formula(fitted, options, rows, edges, centre, variance)

    estimates = np.where(fitted.terms, np.einsum("spq,sq->sp", rows, fitted.fit.coefficients), np.nan)
    dispersions = np.maximum(fitted.dispersion * np.stack([np.ones(len(mean)), *resampled.dispersion]), 1)
    parameters = np.dstack([np.stack([estimates, *(estimates + resampled.coefficients)]), dispersions])
    parameters[:, reasons != ""] = np.nan
    if quadratic:
        details["theta"] = 1 / np.where(fitted.alpha > 0, fitted.alpha, np.nan)
    (lower, upper) = resampled.deaths
    (mean_lower, mean_upper) = mean * np.exp(resampled.log_mean)
    return Forecast(
        *(mean, lower, upper, mean_lower, mean_upper),
        z=counts.score(panel.counts, centre, variance),
        running_total=fitted.running_total(options.tails),
        reasons=reasons,
        details=details,
        parameters=([*names, "dispersion"], parameters),
        predictive=None if edges is None or resampled.shares is None else (edges, resampled.shares),
    )


def _edges(mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Bins of whole counts that hold nearly all of each distribution."""
    least, most = count_limits((1e-4, 1 - 1e-4))(mean, variance)
    return least[:, None] - 0.5 + np.ceil((most - least + 1) / BINS)[:, None] * np.arange(BINS + 1)


def _by_formula(
    fitted: Fitted,
    options: ForecastOptions,
    rows: np.ndarray,
    edges: np.ndarray | None,
    centre: np.ndarray,
    variance: np.ndarray,
) -> _Limits:
    tails = np.array(options.tails)[:, None]
    (distinct, back) = np.unique(fitted.df, return_inverse=True)
    scale = np.where(fitted.alpha > 0, 1, np.maximum(fitted.spread, 1))[:, None]
    t = special.stdtrit(distinct, tails)[:, back, None]
    focus = (np.arange(len(back))[:, None], fitted.panel.focus[:, None])
    return _Limits(
        np.array(count_limits(options.tails)(centre, variance)),
        t * np.sqrt(np.minimum(scale * fitted.leverage, MAX_LOG_VARIANCE)),
        t * np.sqrt(np.maximum(scale * np.einsum("spq,spq->sp", rows @ fitted.fit.unscaled, rows), 0)),
        (distinct / special.chdtri(distinct, tails))[:, back],
        None if edges is None else np.diff(counts.cumulative(edges, centre[focus], variance[focus])),
    )


def _by_bootstrap(fitted: Fitted, options: ForecastOptions, rows: np.ndarray, edges: np.ndarray) -> _Limits:
    """Resample the counts' normal scores, and turn the scores' limits back into counts.

    Unlike residuals, scores mean the same at any size of count, and never lead to a negative one.
    """
    panel = fitted.panel
    mean = fitted.mean
    x = fitted.design.matrix
    spread = np.maximum(fitted.spread, 1)
    tails = np.array(options.tails)
    streams = options.streams()
    variance = spread[:, None] * fitted.unit
    focus = panel.focus
    scores, log_mean = np.full((2, 2, *mean.shape), np.nan)
    coefficients = np.full((2, *rows.shape[:2]), np.nan)
    dispersion = np.full((2, len(mean)), np.nan)
    shares = np.full((len(mean), BINS), np.nan)
    at_focus = np.arange(len(mean))[:, None], focus[:, None]
    edge_scores = special.ndtri(counts.cumulative(edges, mean[at_focus], variance[at_focus]))
    for i in np.flatnonzero(fitted.used.any(1)).tolist():
        used = fitted.used[i]
        below, up_to = counts.cumulative(np.rint(panel.counts[i, used]) - [[1], [0]], mean[i, used], variance[i, used])
        # A count stands for a span of probabilities, and gets one at random from that span.
        own = np.clip(special.ndtri(below + (up_to - below) * streams[i].random(len(below))), -EXTREME, EXTREME)
        weighted = x[used] * np.sqrt(fitted.fit.working[i, used, None])
        drawn = BlockResamples(
            weighted,
            fitted.fit.unscaled[i],
            own,
            fitted.df[i],
            panel.grid.per_year,
            x[focus[i]],
            options.draws,
            streams[i],
        )

        sigma = max(drawn.sigma, 1)
        error = np.minimum(drawn.sd(x), np.sqrt(MAX_LOG_VARIANCE / spread[i]))
        sds = error * np.nan_to_num(mean[i] / np.sqrt(fitted.unit[i]))
        scores[:, i] = sigma * drawn.limits(sds, extent(panel.baseline[i, None] | panel.monitored[i]), tails)
        log_mean[:, i] = sigma * np.sqrt(spread[i]) * drawn.mean_limits(error, tails)
        coefficients[:, i] = sigma * np.sqrt(spread[i]) * quantiles(drawn.errors(rows[i]), tails)
        dispersion[:, i] = quantiles(drawn.inverse_sigma[None] ** 2, tails)[:, 0]
        shares[i] = drawn.shares(sds[focus[i]], edge_scores[i] / sigma)
    chances = special.ndtr(np.clip(scores, -EXTREME, EXTREME))
    limits = np.array([counts.quantile(each, mean, variance) for each in chances])
    return _Limits(limits, log_mean, coefficients, dispersion, shares)
