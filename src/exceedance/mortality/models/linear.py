"""Least squares on the year, with seasonal terms for shorter periods. With a population, the rate is fitted."""

import numpy as np

from exceedance.intervals.linear import Line
from exceedance.intervals.serial import dependence
from exceedance.mortality.forecast import Forecast, Question, RunningTotal
from exceedance.mortality.models.student import student_limits, student_score
from exceedance.mortality.models.summing import summing
from exceedance.mortality.models.terms import TREND_YEARS, exposure, seasonal_terms, unusable, years
from exceedance.mortality.panel import Panel


def forecast(panel: Panel, question: Question) -> Forecast:
    grid, scale = panel.grid, exposure(panel)
    terms = {"intercept": np.ones(len(grid.numbers)), "slope": years(grid)} | seasonal_terms(
        grid, bool(question.season)
    )
    design, rates = np.column_stack(list(terms.values())), panel.counts / scale
    reasons = unusable(rates, panel.baseline, max(len(terms) + 1, TREND_YEARS * grid.per_year))
    usable = panel.baseline & (reasons == "")[:, None]
    line = Line(design, rates, usable, question.method, question.draws, question.streams, question.prior)
    fit, found = line.fit, line.predict(design, question.tails, focus=panel.focus)
    limits = (found.expected, found.lower, found.upper, found.mean_lower, found.mean_upper)

    def independent(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        lower, upper = np.maximum(line.running_total(design, np.where(mask, scale, 0), question.tails), 0)
        return lower, upper

    def of_fit(mask: np.ndarray, part: slice) -> np.ndarray:
        summed = np.cumsum(np.where(mask, scale[:, part], 0)[..., None] * design[part], axis=1)
        return fit.sigma[:, None] ** 2 * fit.at(summed)[1]

    running_total: RunningTotal = independent
    if grid.frequency != "yearly":
        residuals = np.where(usable, rates - found.expected, np.nan) / fit.sigma[:, None]
        errors = dependence(residuals, grid.years, grid.per_year, 2, question.tails[0])
        by_t = student_limits(fit.df[:, None], question.tails)
        running_total = summing(grid, found.expected * scale, fit.sigma[:, None] * scale, errors, of_fit, by_t)
    expected, lower, upper, mean_lower, mean_upper = (np.maximum(each * scale, 0) for each in limits)
    return Forecast(
        *(expected, lower, upper, mean_lower, mean_upper),
        z=student_score(fit.df[:, None], (rates - found.expected) / found.error),
        running_total=running_total,
        reasons=np.where(reasons == "", fit.reasons, reasons),
        details={"sigma": fit.sigma, "residual_variance": fit.sigma**2},
        parameters=([*terms, "sigma"], found.parameters),
        predictive=(found.edges * scale[np.arange(len(scale)), panel.focus, None], found.shares),
    )
