"""What is assumed of a series before its own counts are seen. benchmarks/constants.py scores other values."""

from typing import NamedTuple

from exceedance.stats.robust_trend import Surprises


class Constants(NamedTuple):
    #: How much a calm week varies beyond chance, as a share of its count.
    calm_sd: float = 0.03
    #: The same at the seasonal peak, as a multiple of the season's amplitude.
    peak_sd: float = 0.7
    #: For how many days such a departure lasts.
    memory: float = 25.0
    #: Its skewness.
    skew: float = 1.4
    #: For how many weeks of a series' own evidence these assumptions count.
    weight: float = 15.0

    #: How much the trend's level and its yearly slope change in a year, at the usual pace.
    level_drift: float = 0.008
    slope_drift: float = 0.004
    #: The sd of the slope before any count is seen, and the share of a slope that fades in a year.
    first_slope: float = 0.025
    fading: float = 0.03
    #: Yearly counts run over decades, which hold more turns, so their slope drifts further. With no population, its own
    #: turns are part of the trend too.
    rate_slope_drift: float = 0.007
    count_slope_drift: float = 0.012
    #: How much a year varies about the trend beyond chance, as a share of its count.
    year_sd: float = 0.013

    surprises: Surprises = Surprises(
        shock_chance=0.02, shock_years=2, rising_share=0.85, plateau_chance=0.2, jump_years=300, size=0.1
    )


CHOSEN = Constants()
