"""The groundwater protection standard of each series: fixed, or raised to its background."""

import numpy as np
import pandas as pd

from exceedance.groundwater.limits.distributions import DOUBLE_QUANTIFICATION, describe, survey
from exceedance.groundwater.limits.scales import to_data_scale
from exceedance.groundwater.site import amounts
from exceedance.groundwater.site.labels import first_label, for_distinct
from exceedance.groundwater.site.samples import Samples
from exceedance.groundwater.site.site import Site
from exceedance.stats.ranks import maximum_coverage
from exceedance.stats.tolerance import tolerance_multiplier

#: The coverage and the confidence of a background tolerance limit.
TOLERANCE = 0.95


def fixed_standards(site: Site) -> pd.DataFrame:
    """Each series' `standard` and `standard_lower` in its own unit, or NaN, and their `source`.

    The config outranks a column of the data.
    """
    upper, lower = np.full((2, site.count), np.nan)
    if "standard" in site.observations:
        own = site.observations.groupby("sid")["standard"].last().reindex(range(site.count))
        alike = own.groupby([site.options["constituent"], site.options["unit"]])
        upper = own.fillna(alike.transform("min")).to_numpy(copy=True)
    given = amounts.amounts_in_config(site, "standard", site.settings.fixed_standards)
    configured = ~np.isnan(given[1])
    lower[configured], upper[configured] = given[:, configured]
    floor, ceiling = amounts.floor_and_ceiling(lower, upper, site.options)
    columns = {
        "standard": ceiling,
        "standard_lower": floor,
        "source": first_label({"background": np.zeros(site.count, dtype=bool), "config": configured}, "column"),
    }
    return pd.DataFrame(columns)


def takes_background(site: Site, fixed: pd.DataFrame) -> np.ndarray:
    """The series whose standard is their background: those so named or, past detection, all where none has another."""
    named = [name for name in site.settings.standards if name not in site.settings.fixed_standards]
    is_only_source = site.settings.programme != "detection" and not (named or has_standard(fixed).any())
    return site.constituents.among(named) | is_only_source


def has_standard(standards: pd.DataFrame) -> np.ndarray:
    return standards[["standard", "standard_lower"]].notna().any(axis=1).to_numpy()


def with_background(site: Site, fixed: pd.DataFrame, background: Samples) -> pd.DataFrame:
    """The standards once the background has raised those that it can, and stood in where it is to."""
    tolerance = _tolerance_limits(site, background).take(site.source).reset_index(drop=True)
    limit = tolerance["tolerance_limit"]
    upper_only = site.options["side"] == "upper"
    # A reporting limit raises none: it shows how the laboratory worked, and not that the water is any higher.
    raises = tolerance["detected"] & (limit > fixed["standard"])
    stands_in = fixed["standard"].isna() & takes_background(site, fixed)
    # A well's own past may hold the release, so only other wells can set a standard: 40 CFR 257.91(a)(1).
    from_background = (raises | stands_in) & upper_only & (site.options["background"] != "")
    return fixed.assign(
        standard=fixed["standard"].mask(from_background, limit),
        fixed_standard=fixed["standard"],
        source=fixed["source"].mask(from_background, "background"),
        **tolerance.drop(columns="detected"),
    )


def _tolerance_limits(site: Site, samples: Samples) -> pd.DataFrame:
    """Each background's upper tolerance limit, its model, and the share of the population that it covers."""
    options = site.by_the_guidance.take(site.heads).assign(adjust="none")
    # One that is tried without its suspect values is still long enough.
    long_enough = site.background.sizes >= options["minimum"]
    options["minimum"] = options["minimum"].mask(long_enough, np.minimum(options["minimum"], samples.sizes))
    facts = survey(samples, options)
    fittable = facts["fittable"].to_numpy()
    multiplier = np.full(samples.count, np.nan)
    multiplier[fittable] = for_distinct(
        lambda n, df: tolerance_multiplier(n, TOLERANCE, TOLERANCE, df=df), facts.loc[fittable, ["size", "df"]]
    )
    table = describe(samples, options, facts, multiplier).table
    normal = to_data_scale((table["mean"] + multiplier * table["sd"]).to_numpy(), table["exponent"].to_numpy())
    kinds = [table["parametric"], table["model"] == "nonparametric", table["model"] == DOUBLE_QUANTIFICATION]
    of_largest = maximum_coverage(np.maximum(table["size"], 1), TOLERANCE)
    columns = {
        "tolerance_limit": np.select(kinds, [normal, samples.largest_detect, samples.lowest_limit], np.nan),
        "tolerance_coverage": np.select(kinds[:2], [TOLERANCE, of_largest], np.nan),
        "tolerance_model": table["model"],
        "tolerance_n": np.where(table["size"] > 0, table["size"], table["n"]).astype(int),
        "tolerance_mean": table["mean"],
        "tolerance_sd": table["sd"],
        "tolerance_multiplier": np.where(table["parametric"], multiplier, np.nan),
        "tolerance_exponent": table["exponent"].where(table["parametric"]),
        "detected": samples.nondetects < samples.sizes,
    }
    return pd.DataFrame(columns)
