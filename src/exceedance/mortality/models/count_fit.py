"""A count model fitted to a panel, and what follows from it whatever the method."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from exceedance.mortality.models.forecast import RunningTotal
from exceedance.mortality.models.summing import Limits, running_total_limits
from exceedance.mortality.observations.panel import Panel
from exceedance.stats import counts, glm
from exceedance.stats.serial import Dependence, dependence, student_ratio

#: With fewer deaths than this, or a log mean as uncertain as this inside the baseline, only a level is fitted.
FEWEST_DEATHS = 20
WILDEST_VARIANCE = 1.0
LEVEL_ONLY = "too small a count, or too long a gap, to fit a trend and a season, so the expected rate is constant"


def count_limits(tails: tuple[float, float]) -> Limits:
    """The function from a count's mean and variance to its two limits."""
    return lambda mean, variance: (counts.quantile(tails[0], mean, variance), counts.quantile(tails[1], mean, variance))


@dataclass(frozen=True)
class Fitted:
    """The design starts with an intercept and a slope. Arrays are series x period, or one number per series."""

    panel: Panel
    design: glm.DesignMatrix
    #: The counts that were fitted, and the terms that each series has.
    used: np.ndarray
    terms: np.ndarray
    fit: glm.CountFit
    #: NaN for a series that was not fitted.
    mean: np.ndarray
    #: The variance of a count is spread x (mean + alpha mean^2). The spread may be under 1.
    spread: np.ndarray
    alpha: np.ndarray
    #: The variance of the log mean, over the spread.
    leverage: np.ndarray

    @classmethod
    def of(
        cls,
        panel: Panel,
        columns: dict[str, np.ndarray],
        used: np.ndarray,
        terms: np.ndarray,
        exposure: np.ndarray | None = None,
        quadratic: bool = False,
    ) -> "Fitted":
        design = glm.DesignMatrix(np.column_stack(list(columns.values())))
        deaths = np.where(used, panel.counts, 0)
        weights = used.astype(float)
        offset = None if exposure is None else np.log(np.where(np.isnan(exposure), 1, exposure))
        terms = terms.copy()
        terms[deaths.sum(1) < FEWEST_DEATHS, 1:] = False
        fit = glm.poisson(design, deaths, weights, offset, terms)
        leverage = design.variance(fit.unscaled)
        within = np.logical_or.accumulate(used, axis=1) & np.logical_or.accumulate(used[:, ::-1], axis=1)[:, ::-1]
        wild = (leverage.max(1, where=within, initial=0) > WILDEST_VARIANCE) | ~fit.converged
        if (wild & terms[:, 1:].any(1)).any():
            terms[wild, 1:] = False
            fit = glm.poisson(design, deaths, weights, offset, terms)
            leverage = design.variance(fit.unscaled)

        spread = glm.dispersion(fit, deaths)
        alpha = np.zeros(len(deaths))
        if quadratic:
            fit, alpha = glm.negative_binomial(design, deaths, weights, offset, terms, fit.mean)
            leverage = design.variance(fit.unscaled)
            # Maximum likelihood takes no account of the degrees of freedom that the fit used up.
            spread = np.where(alpha > 0, used.sum(1) / np.maximum(fit.df, 1), np.minimum(spread, 1))
        known = used.any(1, keepdims=True) & (True if exposure is None else ~np.isnan(exposure))
        mean = fit.mean if known.all() else np.where(known, fit.mean, np.nan)
        return cls(panel, design, used, terms, fit, mean, spread, alpha, np.maximum(leverage, 0))

    @cached_property
    def df(self) -> np.ndarray:
        return np.maximum(self.fit.df, 1)

    @cached_property
    def unit(self) -> np.ndarray:
        """The variance of a count over the spread."""
        return self.mean * (1 + self.alpha[:, None] * self.mean) if self.alpha.any() else self.mean

    @cached_property
    def dispersion(self) -> np.ndarray:
        """The variance over the mean at the baseline's average count, before it is raised to 1."""
        average = self.mean.sum(1, where=self.used) / np.maximum(self.used.sum(1), 1)
        return np.where(self.used.any(1), np.where(self.alpha > 0, 1 + self.alpha * average, self.spread), np.nan)

    def details(self, asked: np.ndarray) -> dict[str, np.ndarray]:
        """Columns for the series table. `asked` are the terms that the model was to have."""
        reduced = self.used.any(1) & (asked != self.terms).any(1)
        return {"dispersion": np.maximum(self.dispersion, 1), "remark": np.where(reduced, LEVEL_ONLY, "")}

    def widened(self, tail: float) -> np.ndarray:
        """The spread, raised to give Student's limit since it is estimated, and never less than Poisson's."""
        return np.maximum(self.spread * student_ratio(self.df, tail), 1)

    def errors(self, tail: float) -> Dependence:
        grid = self.panel.grid
        sd = np.sqrt(self.widened(tail)[:, None] * self.unit)
        residuals = np.where(self.used, self.panel.counts - self.mean, np.nan) / sd
        return dependence(residuals, grid.years, grid.per_year, 1 + self.terms[:, 1], tail)

    def running_total(self, tails: tuple[float, float]) -> RunningTotal:
        widened = self.widened(tails[0])[:, None]

        def of_fit(mask: np.ndarray, part: slice) -> np.ndarray:
            gradient = np.cumsum(np.where(mask, self.mean[:, part], 0)[:, None] * self.design.matrix[part].T, axis=2)
            return widened * np.maximum(np.einsum("spt,spt->st", self.fit.unscaled @ gradient, gradient), 0)

        sd = np.sqrt(widened * self.unit)
        return running_total_limits(self.panel.grid, self.mean, sd, self.errors(tails[0]), of_fit, count_limits(tails))
