"""What is assumed of a series before its own counts are seen. benchmarks/calibration.py scores others."""

from typing import NamedTuple

import numpy as np

from exceedance.intervals.wandering import Pace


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

    def pace(self, *multiples: float) -> Pace:
        column = np.array(multiples)[:, None]
        return Pace(self.level_drift * column, self.slope_drift * column)


CHOSEN = Constants()
