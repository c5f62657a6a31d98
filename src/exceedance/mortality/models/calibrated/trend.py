"""The calibrated model's trend: the paces at which it may move, and what its errors add to a total."""

import numpy as np

from exceedance.mortality.models.calibrated.constants import Constants
from exceedance.stats.local_linear_trend import Drift, Trend
from exceedance.stats.serial import pairs_within

#: Multiples of the usual pace. All deaths move at the first two, and overdoses or a new infection at the last two.
LADDER = np.array([1 / 3, 1, 3, 9, 27, 81])
#: One more pace is for a smooth turn, as when a small cohort passes through: its slope alone moves this much faster.
TURNING = 6
#: Each pace's multiples for the level and for the slope. A fast trend moves mostly by its level: no steep slope lasts.
PACES = np.array([*zip(LADDER, np.sqrt(LADDER), strict=True), (1, TURNING)])
#: Twenty years cannot say whether the level, the slope or the single years vary most. So beside an even mix, each has
#: one in which it leads. These are factors on the three sds.
LEAD = 2
MIXES = np.array([[1, 1, 1], [LEAD, 1 / LEAD, 1 / LEAD], [1 / LEAD, LEAD, 1], [1 / LEAD, 1 / LEAD, LEAD]])
#: The most variance that a log mean is given, far from its baseline.
MAX_LOG_VARIANCE = 1.0


def quarterly_paces(constants: Constants, paces: np.ndarray = PACES) -> Drift:
    """A row for each pace (equation 5). A quarter has its noise in its precision already."""
    of_level, of_slope = paces.T[..., None]
    return Drift(
        level=(constants.level_drift * of_level) ** 2,
        slope=(constants.slope_drift * of_slope) ** 2,
        first_slope=(constants.first_slope * of_slope) ** 2,
        noise=np.zeros(of_level.shape),
        fading=constants.fading,
    )


def yearly_paces(constants: Constants, has_population: np.ndarray) -> Drift:
    """A row for each pace and mix. The mixes allow for a turn, so only the ladder is needed."""
    ladder = PACES[: len(LADDER)]
    of_level, of_slope = np.repeat(ladder, len(MIXES), axis=0).T[..., None]
    level_mix, slope_mix, noise_mix = np.tile(MIXES, (len(ladder), 1)).T[..., None]
    slope_drift = np.where(has_population, constants.rate_slope_drift, constants.count_slope_drift)
    return Drift(
        level=(constants.level_drift * of_level * level_mix) ** 2,
        slope=(slope_drift * of_slope * slope_mix) ** 2,
        first_slope=(constants.first_slope * of_slope) ** 2,
        noise=(constants.year_sd * of_slope * noise_mix) ** 2,
        fading=constants.fading,
    )


def single_pace(constants: Constants, multiple: float) -> Drift:
    """One pace of the ladder, for all series."""
    return quarterly_paces(constants, np.array([[multiple, np.sqrt(multiple)]])).averaged(np.ones(1))


def running_variance(trend: Trend, sds: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """What the trend's errors add to the variance of a running total (equation 25).

    `sds` are what they add to the sd of each count: series x period. `steps` has each period's step.
    """
    own_steps, firsts = np.unique(steps, return_index=True)
    by_step = np.zeros(trend.level.shape)
    by_step[:, own_steps] = np.add.reduceat(sds, firsts, axis=1)
    with_earlier_steps = trend.correlated_before(by_step)[:, steps]
    return np.cumsum(sds * (sds + 2 * with_earlier_steps), axis=1) + pairs_within(sds, steps)
