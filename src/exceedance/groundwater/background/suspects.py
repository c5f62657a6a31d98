"""Background values that stand apart, and that the user has not ruled on. They stay in their background."""

from dataclasses import replace

import numpy as np
from scipy import special

from exceedance.groundwater.background.roles import rulings
from exceedance.groundwater.limits.distributions import CEILING, LEAST_TESTED
from exceedance.groundwater.limits.nondetects import MANY_NONDETECTS
from exceedance.groundwater.limits.scales import to_model_scale
from exceedance.groundwater.site.samples import Samples
from exceedance.groundwater.site.site import Site
from exceedance.stats.groups import moments, ratio

#: Stricter than the background check, since each finding may call for a ruling.
ALPHA = 0.01
#: More values than this share are a part of the background, such as a second well, and no outliers of it.
MOST_SUSPECT = 0.25
#: One value towers at CEILING times the rest. Several partly vouch for each other, and must stand this far out.
SEVERAL_TOWER = 5


def suspects(site: Site, samples: Samples) -> np.ndarray:
    """Which of the samples' values are outliers or tower over the rest, and are not kept in the config."""
    return (_outliers(samples) | _towers(samples)) & ~samples.nondetect & ~kept_by_ruling(site)[samples.rows]


def kept_by_ruling(site: Site) -> np.ndarray:
    """The observations that the user has ruled to stay in their background."""
    kept = np.zeros(len(site.sid), dtype=bool)
    for _, covered in rulings(site, "keep"):
        kept |= covered
    return kept


def _outliers(samples: Samples) -> np.ndarray:
    """By Grubbs's two-sided test on the logarithms, which keep ordinary skew from passing for outliers."""
    used = replace(samples, rows=np.arange(len(samples.rows))).informative
    testable = (used.sizes >= LEAST_TESTED) & (samples.nondetects <= MANY_NONDETECTS * samples.sizes)
    used = used.where(testable[used.owner])
    values = to_model_scale(used.halved, np.where(used.smallest(used.value) > 0, 0, 1)[used.owner])
    _, mean, squares = moments(used.owner, values, used.count)
    sizes, place = np.unique(used.sizes.clip(min=LEAST_TESTED), return_inverse=True)
    t = special.stdtrit(sizes - 2, ALPHA / (2 * sizes))
    # The test, as the share of the sum of squares that one value may hold.
    critical = ((sizes - 1) / sizes * t**2 / (sizes - 2 + t**2))[place]
    share = ratio((values - mean[used.owner]) ** 2, squares[used.owner])
    # Beside a constant rest, the least step of the laboratory's rounding would hold all that one value can.
    rest_varies = ~np.isclose(share, (1 - 1 / used.sizes.clip(min=1))[used.owner], rtol=0, atol=1e-9)
    is_outlier = (share > critical[used.owner]) & rest_varies
    return np.bincount(used.rows[is_outlier], minlength=len(samples.rows)) > 0


def _towers(samples: Samples) -> np.ndarray:
    """The few largest detects, where they are far above the next one and the reporting limit."""
    floor = samples.reporting_limit[samples.owner]
    levels = np.where(samples.nondetect, floor, np.fmax(samples.value, floor))
    falling = levels[np.lexsort([-levels, samples.owner])]
    next_level = np.roll(falling, -1)
    is_few = samples.place + 1 <= MOST_SUSPECT * samples.sizes[samples.owner]
    above_a_gap = is_few & (next_level > 0) & (falling > np.where(samples.place, SEVERAL_TOWER, CEILING) * next_level)
    return levels >= samples.smallest(np.where(above_a_gap, falling, np.nan))[samples.owner]
