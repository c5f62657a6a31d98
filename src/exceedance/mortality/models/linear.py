"""Least squares on the year, with seasonal terms for shorter periods. With a population, the rate is fitted."""

import numpy as np

from exceedance.mortality.models.forecast import Forecast, ForecastOptions, RunningTotal
from exceedance.mortality.models.student import student_limits, student_score
from exceedance.mortality.models.summing import running_total_limits
from exceedance.mortality.models.terms import TREND_YEARS, exposure, seasonal_terms, unseen_seasons, unusable, years
from exceedance.mortality.observations.panel import Panel
from exceedance.stats.linear import Line
from exceedance.stats.serial import dependence


def forecast(panel: Panel, options: ForecastOptions) -> Forecast:
    grid = panel.grid
    scale = exposure(panel)
    terms = {"intercept": np.ones(len(grid.numbers)), "slope": years(grid)} | seasonal_terms(grid, bool(options.season))
    design = np.column_stack(list(terms.values()))
    rates = panel.counts / scale
    reasons = unusable(rates, panel.baseline, max(len(terms) + 1, TREND_YEARS * grid.per_year))
    usable = panel.baseline & (reasons == "")[:, None]
    line = Line(design, rates, usable, options.method, options.draws, options.streams, options.prior, grid.per_year)
    fit = line.fit
    prediction = line.predict(design, options.tails, focus=panel.focus)
    scale = np.where(unseen_seasons(design, usable), np.nan, scale)
    limits = (prediction.expected, prediction.lower, prediction.upper, prediction.mean_lower, prediction.mean_upper)

    def independent(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        lower, upper = np.maximum(line.running_total(design, np.where(mask, scale, 0), options.tails), 0)
        return lower, upper

    def of_fit(mask: np.ndarray, part: slice) -> np.ndarray:
        summed = np.cumsum(np.where(mask, scale[:, part], 0)[..., None] * design[part], axis=1)
        return fit.sigma[:, None] ** 2 * fit.at(summed)[1]

    running_total: RunningTotal = independent
    if grid.frequency != "yearly":
        residuals = np.where(usable, rates - prediction.expected, np.nan) / fit.sigma[:, None]
        errors = dependence(residuals, grid.years, grid.per_year, 2, options.tails[0])
        by_t = student_limits(fit.df[:, None], options.tails)
        running_total = running_total_limits(
            grid, prediction.expected * scale, fit.sigma[:, None] * scale, errors, of_fit, by_t
        )
    expected, lower, upper, mean_lower, mean_upper = (np.maximum(each * scale, 0) for each in limits)
    return Forecast(
        *(expected, lower, upper, mean_lower, mean_upper),
        z=student_score(fit.df[:, None], (rates - prediction.expected) / prediction.error),
        running_total=running_total,
        reasons=np.where(reasons == "", fit.reasons, reasons),
        details={"sigma": fit.sigma, "residual_variance": fit.sigma**2},
        parameters=([*terms, "sigma"], prediction.parameters),
        predictive=(prediction.edges * scale[np.arange(len(scale)), panel.focus, None], prediction.shares),
    )
