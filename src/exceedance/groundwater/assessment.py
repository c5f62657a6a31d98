"""Assessment and corrective action: confidence limits on each well's level, against its protection standard."""

import numpy as np
import pandas as pd
from scipy import special

from exceedance.config.groundwater import Assessment
from exceedance.groundwater.distributions import DOUBLE_QUANTIFICATION, MANY_NONDETECTS, describe, unscaled
from exceedance.groundwater.labels import first_label, for_distinct
from exceedance.groundwater.samples import Samples
from exceedance.groundwater.site import Site
from exceedance.groundwater.standards import fixed_standards
from exceedance.groundwater.trends import ALPHA, MOST_VALUES, trend_test
from exceedance.intervals.land import land_limit
from exceedance.intervals.ranks import maximum_coverage, percentile_rank
from exceedance.intervals.tolerance import percentile_multiplier, tolerance_multiplier
from exceedance.intervals.trend import least_squares_band, theil_sen, theil_sen_band
from exceedance.tables import Tables

LEAST_VALUES, LEAST_FOR_TREND = 4, 8
#: The coverage and the confidence of a background tolerance limit.
TOLERANCE = 0.95


def assess(site: Site) -> Tables:
    """The `assessment` table, for every series with a standard. With `assessment` in the config, background is one."""
    fixed, configured = fixed_standards(site)
    if site.settings.assessment is None and np.isnan(fixed).all():
        return {}
    wanted = site.settings.assessment or Assessment()
    tolerance, coverage = (each[site.source] for each in _tolerance_limits(site))
    # A well's own past may hold the release, so only other wells' background can raise a fixed standard.
    raises = (site.options["background"] != "").to_numpy() & (tolerance > fixed)
    stands_in = np.isnan(fixed) & (site.options["side"] == "upper").to_numpy() & bool(site.settings.assessment)
    from_background = raises | stands_in
    standard = np.where(from_background, tolerance, fixed)
    listed = ~np.isnan(standard) & ~site.in_pool

    samples = site.samples(site.has_role("monitored") & listed[site.sid])
    if wanted.last:
        samples = samples.where(samples.sizes[samples.owner] - samples.place <= wanted.last)
    limits = _confidence_limits(samples, site.options.assign(minimum=LEAST_VALUES, adjust="none"), wanted)
    first, last = samples.end_rows()
    outcome = {
        "above_standard": limits["lower"] > standard,
        "below_standard": limits["upper"] < standard,
        "undecided": limits["lower"].notna() | limits["upper"].notna(),
    }
    table = {
        "sid": site.series["sid"],
        "standard": standard,
        "source": first_label({"background": from_background, "config": configured}, "column"),
        "tolerance_limit": tolerance,
        "tolerance_coverage": coverage,
        "n": samples.sizes,
        "start": site.time_of(first),
        "end": site.time_of(last),
        **limits.drop(columns="note"),
        "outcome": first_label(outcome, "not_assessed"),
        "note": limits["note"],
    }
    return {"assessment": pd.DataFrame(table)[listed].reset_index(drop=True)}


def _tolerance_limits(site: Site) -> tuple[np.ndarray, np.ndarray]:
    """Each background's upper tolerance limit, and the share of the population that it covers."""
    samples = site.background
    table = describe(samples, site.options.take(site.heads).assign(adjust="none"), logs_first=False).table
    multiplier = for_distinct(
        lambda n, df: tolerance_multiplier(n, TOLERANCE, TOLERANCE, df=df),
        table[["size", "df"]].where(table["parametric"]),
    )
    normal = unscaled((table["mean"] + multiplier * table["sd"]).to_numpy(), table["exponent"].to_numpy())
    kinds = [table["parametric"], table["model"] == "nonparametric", table["model"] == DOUBLE_QUANTIFICATION]
    limit = np.select(kinds, [normal, samples.largest_detect, samples.reporting_limit], np.nan)
    coverage = np.select(kinds[:2], [TOLERANCE, maximum_coverage(np.maximum(table["size"], 1), TOLERANCE)], np.nan)
    return limit, coverage


def _confidence_limits(samples: Samples, options: pd.DataFrame, wanted: Assessment) -> pd.DataFrame:
    """Each limit is one-sided at the confidence: the lower for compliance, the upper for clean-up."""
    table = describe(samples, options, logs_first=False).table
    enough, parametric = samples.sizes >= LEAST_VALUES, table["parametric"].to_numpy()
    limits, confidence = np.full((3, samples.count), np.nan), np.where(enough, wanted.confidence, np.nan)
    limits[:, parametric] = _parametric(table[parametric], wanted)

    # A nondetect may be anything from nothing to its limit, and each confidence limit takes the case against it.
    least, most = np.where(samples.nondetect, 0, samples.value), np.nan_to_num(samples.value, nan=np.inf)
    percentile, halved = wanted.percentile or 0.5, np.nan_to_num(samples.halved)
    for batch, index in samples.alike(enough & ~parametric):
        (low, low_level), (high, high_level) = (
            percentile_rank(index.shape[1], each, wanted.confidence) for each in (percentile, 1 - percentile)
        )
        limits[0, batch] = np.quantile(halved[index], percentile, axis=1)
        limits[1, batch] = np.sort(least[index], axis=1)[:, low - 1] if low else np.nan
        limits[2, batch] = np.sort(most[index], axis=1)[:, -high] if high else np.nan
        confidence[batch] = min(low_level, high_level) if low or high else np.nan
    limits[np.isinf(limits)] = np.nan

    trending = _follow_trends(samples, parametric, wanted, limits)
    confidence[trending] = wanted.confidence
    model = table["model"].astype(object).where(parametric, np.where(enough, "nonparametric", ""))
    name = "median" if percentile == 0.5 else f"{percentile:g} quantile"
    parameter = {"": ~enough, "trend at the last sample": trending, "mean": parametric & (wanted.percentile is None)}
    notes = {
        f"fewer than {LEAST_VALUES} monitored values": ~enough,
        "too few values, or no reporting limit, for a nonparametric limit at this confidence": np.isnan(limits).any(0),
    }
    columns = {
        "model": pd.Categorical(model.mask(trending & parametric, "normal")),
        "parameter": first_label(parameter, name),
        **dict(zip(("estimate", "lower", "upper"), limits, strict=True)),
        "confidence": confidence,
        "note": first_label(notes),
    }
    return pd.DataFrame(columns)


def _parametric(table: pd.DataFrame, wanted: Assessment) -> np.ndarray:
    """The estimate, lower and upper limit of the mean, or of the percentile."""
    mean, sd, n, df, exponent = (table[name].to_numpy() for name in ("mean", "sd", "size", "df", "exponent"))
    levels = (1 - wanted.confidence, wanted.confidence)
    if wanted.percentile:
        reach = [percentile_multiplier(n, df, wanted.percentile, level) for level in levels]
        return unscaled(mean + sd * np.stack([np.full(len(n), special.ndtri(wanted.percentile)), *reach]), exponent)
    error = special.stdtrit(df, wanted.confidence) * table["raw_sd"].to_numpy() / np.sqrt(n)
    limits = table["raw_mean"].to_numpy() + np.stack([0 * error, -error, error])
    logs = exponent == 0
    mean, sd, n = mean[logs], sd[logs], df[logs] + 1
    limits[:, logs] = unscaled(
        np.stack([mean + sd**2 / 2, *(land_limit(mean, sd, n, each) for each in levels)]), exponent[logs]
    )
    return limits


def _follow_trends(samples: Samples, parametric: np.ndarray, wanted: Assessment, limits: np.ndarray) -> np.ndarray:
    """Where a well's level is moving, put the band about its trend at the last sample in `limits`. Returns where."""
    moving = samples.comparable.thinned(MOST_VALUES)
    testable = (moving.sizes >= LEAST_FOR_TREND) & (moving.nondetects <= MANY_NONDETECTS * moving.sizes)
    trending = testable & (trend_test(moving)[1] < ALPHA) & (wanted.percentile in (None, 0.5))
    values, both_sides = moving.halved, 2 * wanted.confidence - 1
    for batch, index in moving.alike(trending & parametric):
        limits[:, batch] = least_squares_band(moving.time[index], values[index], wanted.confidence)[..., -1]
    for batch, index in moving.alike(trending & ~parametric, pairwise=True):
        line = moving.time[index], values[index]
        limits[:, batch] = theil_sen_band(*line, theil_sen(*line, both_sides), both_sides)[..., -1]
    return trending
