"""What is assumed of a series before its own counts are seen. benchmarks/calibration.py scores others."""

from itertools import product
from typing import NamedTuple

import numpy as np

from exceedance.stats.local_linear_trend import StateNoise


class Constants(NamedTuple):
    #: How much a calm week varies beyond chance, as a share of its count.
    calm_sd: float = 0.035
    #: The same at the seasonal peak, as a multiple of the season's amplitude.
    peak_sd: float = 0.8
    #: For how many days such a departure lasts.
    memory: float = 25.0
    #: Its skewness.
    skew: float = 1.4
    #: How much the trend's level and its yearly slope change in a year.
    level_drift: float = 0.007
    slope_drift: float = 0.006
    #: For how many weeks of a series' own evidence these assumptions count.
    weight: float = 15.0

    def state_noise(self, *multiples: float) -> StateNoise:
        column = np.array(multiples)[:, None]
        return StateNoise(self.level_drift * column, self.slope_drift * column)


CHOSEN = Constants()
#: The most variance that a log mean is given, far from its baseline.
MAX_LOG_VARIANCE = 1.0
#: Each yearly constant but the last is tried at these multiples.
MULTIPLES = (0.4, 1, 2.5)


class YearlyConstants(NamedTuple):
    #: How much a year varies about the trend beyond chance, as a share of its count.
    noise_sd: float = 0.009
    #: How much the trend's level and its yearly slope change in a year.
    level_drift: float = 0.01
    slope_drift: float = 0.005
    #: The same for the slope where there is no population, whose own turns are then part of the trend.
    count_slope_drift: float = 0.008
    #: The sd of the slope before any count is seen, and the share of a slope that fades in a year.
    first_slope: float = 0.02
    fading: float = 0.02

    def alternatives(self, has_population: np.ndarray) -> tuple[np.ndarray, StateNoise]:
        """The noise and the pace under every combination of multiples, as alternative x series."""
        noise, level, slope = np.array(list(product(MULTIPLES, repeat=3))).T[..., None]
        slope_drift = np.where(has_population, self.slope_drift, self.count_slope_drift)
        return self.noise_sd * noise, StateNoise(
            self.level_drift * level, slope_drift * slope, self.first_slope, self.fading
        )

    def brisk_pace(self) -> StateNoise:
        """One fast pace, so that no turn of the trend is taken for a shock."""
        fastest = np.array([[MULTIPLES[-1]]])
        return StateNoise(self.level_drift * fastest, self.slope_drift * fastest, self.first_slope, self.fading)


YEARLY = YearlyConstants()


class SearchConstants(NamedTuple):
    #: The z-scores at which a step of the trend begins to lose weight, and has none left.
    suspect: float = 2.0
    shock: float = 4.0
    #: A shock comes in waves. After one, a rise's z-score counts for this much more, fading over `memory` years.
    aftershock: float = 2.0
    memory: float = 3.0


SEARCH = SearchConstants()
