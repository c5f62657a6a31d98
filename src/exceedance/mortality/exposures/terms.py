"""How temperature and influenza may act on deaths, and what is assumed before any count is seen."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from exceedance.mortality.exposures.laying import Exposure
from exceedance.stats.distributed_lag import Normal, curve_terms

#: The curve bends between these quantiles of the baseline's temperatures, as in Gasparrini and others (2015).
NODES = (0, 0.1, 0.75, 0.9, 1)
#: The prior sd of its slope at each, in log risk for a degree Celsius. Each is about twice what cities show.
SLOPE_SD = np.array([0.04, 0.02, 0.03, 0.06, 0.16])
#: The days of lag at which the effect has a node: heat kills within days, and cold over three weeks.
TEMPERATURE_LAGS = (0, 1, 3, 8, 21)
INFLUENZA_LAGS = (0, 7, 14, 28)
#: The prior sd of the log risk at the baseline's highest value of an indicator.
INFLUENZA_SD = 0.2
#: Each node of the lags has this share of an effect's prior sd.
LAG_SHARE = 0.5
#: The prior correlation of neighbouring nodes.
NEIGHBOURS = 0.5
#: The temperature of least mortality is sought between these quantiles.
MILD = np.linspace(0.25, 0.99, 75)


@dataclass(frozen=True)
class Temperature:
    exposure: Exposure
    baseline: np.ndarray
    #: The place of each series' widest total, or its own.
    heads: np.ndarray

    def quantiles(self, shares: np.ndarray | tuple[float, ...]) -> np.ndarray:
        """Those of the baseline: series x share."""
        return _quantiles(self.exposure.in_baseline(self.baseline), shares)

    @cached_property
    def nodes(self) -> np.ndarray:
        return self.quantiles(NODES)

    @cached_property
    def curve(self) -> np.ndarray:
        return curve_terms(self.exposure.bridged, self.nodes)

    @property
    def terms(self) -> np.ndarray:
        return self.exposure.lagged(self.curve, TEMPERATURE_LAGS)

    @property
    def prior(self) -> np.ndarray:
        return np.kron(_covariance(SLOPE_SD), _covariance(np.full(len(TEMPERATURE_LAGS), LAG_SHARE)))

    def overall_terms(self, temperatures: np.ndarray) -> np.ndarray:
        """Those of the effect of each temperature, added up over all lags."""
        return curve_terms(temperatures, self.nodes).repeat(len(TEMPERATURE_LAGS), axis=1)

    def of_least_mortality(self, fitted: Normal) -> np.ndarray:
        """Series x 1. A stratum's own curve is too flat to place it, so it is at the same quantile as its total's."""
        mild = self.quantiles(MILD)
        lowest = fitted.effect_of(self.overall_terms(mild)).argmin(1)
        return np.take_along_axis(mild, lowest[self.heads, None], axis=1)

    def causes(self, fitted: Normal) -> dict[str, np.ndarray]:
        """The terms of the days above and below the temperature of least mortality, against it."""
        best = self.of_least_mortality(fitted)
        beyond = self.curve - curve_terms(best, self.nodes)
        is_hot = (self.exposure.bridged > best)[:, None]
        sides = {"heat": is_hot, "cold": ~is_hot}
        return {cause: self.exposure.lagged(beyond * side, TEMPERATURE_LAGS) for cause, side in sides.items()}


@dataclass(frozen=True)
class Influenza:
    """Each indicator acts in proportion to its value."""

    indicators: list[Exposure]
    baseline: np.ndarray

    @cached_property
    def terms(self) -> np.ndarray:
        parts = []
        for each in self.indicators:
            highest = _quantiles(each.in_baseline(self.baseline), (1,))
            # A type that the baseline never saw has no known effect.
            scaled = each.bridged / np.where(highest > 0, highest, np.inf)
            parts.append(each.lagged(scaled[:, None], INFLUENZA_LAGS))
        return np.concatenate(parts, axis=1)

    @property
    def prior(self) -> np.ndarray:
        of_one = _covariance(np.full(len(INFLUENZA_LAGS), LAG_SHARE * INFLUENZA_SD))
        return linalg.block_diag(*[of_one] * len(self.indicators))

    def causes(self, fitted: Normal) -> dict[str, np.ndarray]:
        return {"influenza": self.terms}


def is_known(factor: Temperature | Influenza) -> np.ndarray:
    """Series x period."""
    exposures = [factor.exposure] if isinstance(factor, Temperature) else factor.indicators
    return np.all([each.is_known for each in exposures], axis=0)


def _covariance(sd: np.ndarray) -> np.ndarray:
    return np.outer(sd, sd) * linalg.toeplitz(NEIGHBOURS ** np.arange(len(sd)))


def _quantiles(values: np.ndarray, shares: np.ndarray | tuple[float, ...]) -> np.ndarray:
    """Of each row's known values, or 0 where it has none."""
    ordered = np.sort(values, axis=1)
    known = (~np.isnan(values)).sum(1, keepdims=True)
    places = np.rint(np.multiply(shares, np.maximum(known - 1, 0))).astype(int)
    return np.nan_to_num(np.take_along_axis(ordered, places, axis=1))
