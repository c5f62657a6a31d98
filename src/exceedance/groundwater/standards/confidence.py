"""Confidence limits on a well's level. Each is one-sided: the lower for compliance, the upper for clean-up."""

import numpy as np
import pandas as pd
from scipy import special

from exceedance.config.groundwater import HIGHEST_CONFIDENCE, Assessment
from exceedance.groundwater.limits.distributions import ceilings, describe, survey
from exceedance.groundwater.limits.nondetects import MANY_NONDETECTS
from exceedance.groundwater.limits.scales import to_data_scale
from exceedance.groundwater.site.samples import Samples
from exceedance.groundwater.standards.trends import ALPHA, MOST_VALUES, trend_test
from exceedance.stats.land import land_limit
from exceedance.stats.ranks import percentile_place, percentile_rank
from exceedance.stats.tolerance import percentile_multiplier
from exceedance.stats.trend import least_squares_band, theil_sen, theil_sen_band

#: The Guidance's fewest values for a confidence interval, and for one about a trend.
LEAST_VALUES = 4
LEAST_FOR_TREND = 8
#: Only these have exact limits for the mean, which is what a standard is about.
MODELS_OF_A_MEAN = ("normal", "lognormal")
TREND = "trend at the last sample"


def confidence_limits(samples: Samples, options: pd.DataFrame, wanted: Assessment) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each sample, on its whole record; and the `row`, `fit`, `lower` and `upper` of each trend's band."""
    options = options.assign(minimum=LEAST_VALUES, adjust="none")
    table = describe(samples, options, survey(samples, options), np.full(samples.count, np.nan), MODELS_OF_A_MEAN).table
    parametric = table["parametric"].to_numpy().copy()
    limits = np.full((3, samples.count), np.nan)
    limits[:, parametric] = _parametric(table[parametric], wanted)
    # Land's limit on a few scattered values can be astronomical.
    auto = (options["model"] == "auto").to_numpy()
    parametric &= ~(auto & (table["model"] == "lognormal").to_numpy() & (limits[2] > ceilings(samples)))

    enough = samples.sizes >= LEAST_VALUES
    ranked = enough & ~parametric
    confidence = np.where(parametric, wanted.confidence, np.nan)
    by_rank, achieved = _by_rank(samples, ranked, wanted)
    limits[:, ranked] = by_rank[:, ranked]
    confidence[ranked] = achieved[ranked]
    model = np.select([parametric, ranked], [table["model"], "nonparametric"], "")
    of_mean = parametric & (table["model"].isin([*MODELS_OF_A_MEAN, "gamma"])) & (wanted.percentile is None)
    parameter = np.select([of_mean, enough], ["mean", percentile_name(wanted)], "").astype(object)

    moving, band = _trend_bands(samples, parametric, wanted)
    trending = moving.sizes > 0
    limits[:, trending] = band[:, (moving.starts + moving.sizes - 1)[trending]]
    confidence[trending] = wanted.confidence
    parameter[trending] = TREND
    model[trending & parametric] = "normal"

    limits = np.where(samples.nonnegative, np.maximum(limits, 0), limits)
    band = np.where(samples.nonnegative[moving.owner], np.maximum(band, 0), band)
    columns = {
        "model": model,
        "parameter": parameter,
        **dict(zip(("estimate", "lower", "upper"), limits, strict=True)),
        "confidence": confidence,
    }
    bands = {"sid": moving.owner, "row": moving.rows, **dict(zip(("fit", "lower", "upper"), band, strict=True))}
    return pd.DataFrame(columns), pd.DataFrame(bands)


def percentile_name(wanted: Assessment) -> str:
    return "median" if wanted.percentile in (None, 0.5) else f"{wanted.percentile:g} quantile"


def _parametric(table: pd.DataFrame, wanted: Assessment) -> np.ndarray:
    """The estimate, lower and upper limit of the mean, or of the percentile."""
    mean = table["mean"].to_numpy()
    sd = table["sd"].to_numpy()
    n = table["size"].to_numpy()
    df = table["df"].to_numpy()
    exponent = table["exponent"].to_numpy()
    levels = (1 - wanted.confidence, wanted.confidence)
    if wanted.percentile:
        reach = [percentile_multiplier(n, df, wanted.percentile, level) for level in levels]
        return to_data_scale(
            mean + sd * np.stack([np.full(len(n), special.ndtri(wanted.percentile)), *reach]), exponent
        )
    steps = np.array([0, -1, 1])[:, None] * special.stdtrit(df, wanted.confidence)
    of_mean = table["raw_mean"].to_numpy() + steps * table["raw_error"].to_numpy()
    # The mean of a power, carried back, is the median.
    of_median = to_data_scale(mean + steps * sd / np.sqrt(n), exponent)
    limits = np.where(table["model"].isin(["normal", "gamma"]), of_mean, of_median)

    logs = exponent == 0
    land = [land_limit(mean[logs], sd[logs], df[logs] + 1, level) for level in levels]
    limits[:, logs] = to_data_scale(np.stack([mean[logs] + sd[logs] ** 2 / 2, *land]), exponent[logs])
    return limits


def _by_rank(samples: Samples, chosen: np.ndarray, wanted: Assessment) -> tuple[np.ndarray, np.ndarray]:
    """The estimate and the limits that are order statistics, and the confidence that they achieve."""
    limits = np.full((3, samples.count), np.nan)
    confidence = np.full(samples.count, np.nan)
    least, most = _bounds(samples)
    percentile = wanted.percentile or 0.5
    halved = _halve_nondetects(samples)
    for batch, index in samples.alike(chosen):
        limits[0, batch] = np.quantile(halved[index], percentile, axis=1)
        limits[1, batch], low_level = _lower_limit(least[index], percentile, wanted.confidence)
        mirrored, high_level = _lower_limit(-most[index], 1 - percentile, wanted.confidence)
        limits[2, batch] = -mirrored
        confidence[batch] = np.fmin(low_level, high_level)
    limits[np.isinf(limits)] = np.nan
    return limits, confidence


def _lower_limit(values: np.ndarray, percentile: float, confidence: float) -> tuple[np.ndarray, float]:
    """Each row's, and its confidence. Where a rank has more than the rule allows, the limit lies between two."""
    n = values.shape[1]
    rank, achieved = percentile_rank(n, percentile, confidence)
    if not rank:
        return np.full(len(values), np.nan), np.nan
    rising = np.sort(values, axis=1)
    if achieved <= HIGHEST_CONFIDENCE or rank == n:
        return rising[:, rank - 1], achieved
    share = percentile_place(n, percentile, confidence) - rank
    low, high = rising[:, rank - 1], rising[:, rank]
    return np.where(low == high, low, (1 - share) * low + share * high), confidence


def _halve_nondetects(samples: Samples) -> np.ndarray:
    """For an estimate. A nondetect with no limit counts as half the sample's smallest value."""
    return np.where(np.isnan(samples.value), samples.smallest(samples.value)[samples.owner] / 2, samples.halved)


def _bounds(samples: Samples) -> tuple[np.ndarray, np.ndarray]:
    """A nondetect may be anything from nothing to its limit, and each confidence limit takes the case against it."""
    return np.where(samples.nondetect, 0, samples.value), np.nan_to_num(samples.value, nan=np.inf)


def _trend_bands(samples: Samples, parametric: np.ndarray, wanted: Assessment) -> tuple[Samples, np.ndarray]:
    """The samples whose level is moving, and the line and band at each of their values."""
    moving = samples.comparable.thinned(MOST_VALUES)
    testable = (moving.sizes >= LEAST_FOR_TREND) & (moving.nondetects <= MANY_NONDETECTS * moving.sizes)
    trending = testable & (trend_test(moving)[1] < ALPHA) & (wanted.percentile in (None, 0.5))
    moving = moving.where(trending[moving.owner])
    values = moving.halved
    band = np.empty((3, len(values)))
    for _, index in moving.alike(parametric):
        band[:, index] = least_squares_band(moving.time[index], values[index], wanted.confidence)
    both_sides = 2 * wanted.confidence - 1
    for _, index in moving.alike(~parametric, pairwise=True):
        line = moving.time[index], values[index]
        band[:, index] = theil_sen_band(*line, theil_sen(*line, both_sides), both_sides)
    return moving, band
