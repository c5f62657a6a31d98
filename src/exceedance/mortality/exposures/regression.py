"""Fit the exposures' effects to the baseline. Equation numbers are those of docs/exposures.md.

Deaths and exposures both follow the seasons, so only their departures from an ordinary year are compared.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg, special

from exceedance.mortality.exposures.laying import LEAD_DAYS
from exceedance.mortality.exposures.terms import Influenza, Temperature, is_known
from exceedance.mortality.models.calibrated.fit import exposure, log_ratio
from exceedance.mortality.models.calibrated.season import HARMONICS
from exceedance.mortality.observations.panel import Panel, PeriodGrid
from exceedance.stats.distributed_lag import Normal, whitened
from exceedance.stats.serial import short_range

#: The first round finds the effects roughly, and the second fits about them.
ROUNDS = 2
#: The regression's own trend may bend once in this many years.
BEND_YEARS = 2
#: An exposure needs to be known in this many years' worth of the baseline's periods.
FEWEST_YEARS = 1
#: A stratum's effect is its total's, times a factor with this sd: the old die of heat far more than the young.
STRENGTH_SD = 0.6
#: Its shape may differ too, by this share of the prior sd.
SHAPE_SHARE = 0.15
#: Before any count, the odds on an effect. They are long, so that a column of noise seldom explains a death.
PRIOR_ODDS = 1 / 10
#: An effect explains nothing until it is likelier than not, and counts in full from the second chance.
EVEN_CHANCE = 0.5
FULL_CHANCE = 0.75
#: Keeps a season's waves from running wild in a part of the year that is never seen.
RIDGE = 1e-3


class Effect(NamedTuple):
    """That of temperature, or of influenza."""

    #: Its coefficients, were it real; and for each series, the chance that it is.
    if_real: Normal
    chance: np.ndarray
    #: The periods in which it is known, in the series that have enough of it to be fitted.
    is_known: np.ndarray
    #: Its terms less those usual for the time of year, and 0 where it is not known.
    anomalies: np.ndarray

    @property
    def say(self) -> np.ndarray:
        """For each series, the share of the effect that counts."""
        return np.clip((self.chance - EVEN_CHANCE) / (FULL_CHANCE - EVEN_CHANCE), 0, 1)


def fit_effects(
    factors: list[Temperature | Influenza], panel: Panel, expected: np.ndarray, heads: np.ndarray
) -> list[Effect]:
    """`heads` has the place of each series' widest total, or its own."""
    known = [is_known(factor) for factor in factors]
    # The first weeks lack their lags.
    has_lags = np.cumsum(np.any(known, axis=0), axis=1) * panel.grid.days > LEAD_DAYS
    used = panel.baseline & ~np.isnan(expected) & has_lags
    known = [each & ((each & used).sum(1, keepdims=True) >= FEWEST_YEARS * panel.grid.per_year) for each in known]
    anomalies = []
    for factor, each in zip(factors, known, strict=True):
        terms = factor.terms
        anomalies.append((terms - fitted_by(waves(panel.grid, HARMONICS), terms, each & used)) * each[:, None])
    terms = np.concatenate(anomalies, axis=1)
    covariance = linalg.block_diag(*(factor.prior for factor in factors))
    prior = Normal(np.zeros(terms.shape[:2]), np.broadcast_to(covariance, (len(terms), *covariance.shape)))
    ends = np.cumsum([each.shape[1] for each in anomalies])
    parts = [slice(end - each.shape[1], end) for end, each in zip(ends, anomalies, strict=True)]

    # The ordinary trend has taken in part of each hard winter. It only says where the logarithm is taken about.
    about = np.where(used, expected, 1)
    posterior = prior
    for _ in range(ROUNDS):
        evidence = _regression(terms, posterior.effect_of(terms), panel, about, used)
        alone = prior.updated(*evidence)
        posterior = _borrowing(alone, prior, heads, parts).updated(*evidence)
    effects = []
    for part, each_known, own in zip(parts, known, anomalies, strict=True):
        # Equation E4, by Savage and Dickey's ratio. A stratum has an effect if its total has.
        log_odds = prior.part(part).log_density_at_zero() - alone.part(part).log_density_at_zero()
        effects.append(
            Effect(posterior.part(part), special.expit(log_odds + np.log(PRIOR_ODDS))[heads], each_known, own)
        )
    return effects


def waves(grid: PeriodGrid, harmonics: int) -> np.ndarray:
    """A constant and so many harmonics: column x period."""
    angles = 2 * np.pi * np.outer(np.arange(1, harmonics + 1), grid.time)
    return np.vstack([np.ones(len(grid.time)), np.cos(angles), np.sin(angles)])


def fitted_by(columns: np.ndarray, terms: np.ndarray, used: np.ndarray) -> np.ndarray:
    """Each term's least-squares fit by these columns, over the periods `used`."""
    weighted = columns * used[:, None]
    coefficients = np.linalg.solve(weighted @ columns.T + RIDGE * np.eye(len(columns)), weighted @ terms.swapaxes(1, 2))
    return coefficients.swapaxes(1, 2) @ columns


def _season_and_trend(grid: PeriodGrid) -> np.ndarray:
    """The trend is straight between the starts of even years, wherever the data begins."""
    place = grid.time / BEND_YEARS
    bends = np.arange(np.floor(place[0]), np.ceil(place[-1]) + 1)
    return np.vstack([waves(grid, HARMONICS)[1:], np.maximum(1 - np.abs(place - bends[:, None]), 0)])


def _regression(
    terms: np.ndarray, effect: np.ndarray, panel: Panel, expected: np.ndarray, used: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """X'X and X'y of generalised least squares, about the present `effect` (equation E2)."""
    periods = np.maximum(used.sum(1, keepdims=True), 1)
    mean = expected * np.exp(effect)
    log_rate = np.log(expected / exposure(panel)) + log_ratio(np.nan_to_num(panel.counts), mean)
    log_rate -= log_rate.sum(1, where=used, keepdims=True) / periods
    stacked = np.concatenate([terms, effect[:, None], log_rate[:, None]], axis=1)
    stacked -= fitted_by(_season_and_trend(panel.grid), stacked, used)

    beyond_chance = np.maximum((stacked[:, -1] ** 2 - 1 / mean).sum(1, where=used, keepdims=True) / periods, 0)
    stacked *= (used / np.sqrt(1 / mean + beyond_chance))[:, None]
    # Whatever else raises deaths for some weeks must not pass for an effect.
    share, decay = short_range(stacked[:, -1], used * 1.0, panel.grid.per_year)
    white = whitened(stacked, share, decay) * used[:, None]
    terms, effect, residuals = white[:, :-2], white[:, -2], white[:, -1]
    variance = np.maximum((residuals**2).sum(1, keepdims=True) / periods, RIDGE)[..., None]
    return terms @ terms.swapaxes(1, 2) / variance, terms @ (effect + residuals)[..., None] / variance


def _borrowing(alone: Normal, prior: Normal, heads: np.ndarray, parts: list[slice]) -> Normal:
    """The prior of each series: a total's own, and for a stratum one that is centred on its total (equation E3)."""
    mean = alone.mean[heads]
    covariance = alone.covariance[heads] + SHAPE_SHARE**2 * prior.covariance
    for part in parts:
        covariance[:, part, part] += STRENGTH_SD**2 * mean[:, part, None] * mean[:, None, part]
    is_head = heads == np.arange(len(heads))
    return Normal(np.where(is_head[:, None], 0, mean), np.where(is_head[:, None, None], prior.covariance, covariance))
