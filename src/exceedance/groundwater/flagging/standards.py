"""The groundwater protection standard of each series: fixed, or raised to its background."""

import numpy as np
import pandas as pd

from exceedance.config.groundwater import Standard
from exceedance.errors import InputError
from exceedance.groundwater.fitting.distributions import DOUBLE_QUANTIFICATION, describe, survey
from exceedance.groundwater.fitting.scales import unscaled
from exceedance.groundwater.labels import distinct, first_label, for_distinct
from exceedance.groundwater.samples import Samples
from exceedance.groundwater.site import Site
from exceedance.stats.ranks import maximum_coverage
from exceedance.stats.tolerance import tolerance_multiplier

#: The coverage and the confidence of a background tolerance limit.
TOLERANCE = 0.95
NEUTRAL_PH = 7


def fixed_standards(site: Site) -> pd.DataFrame:
    """Each series' `standard` and `standard_lower` in its own unit, or NaN, and their `source`.

    The config outranks a column of the data.
    """
    upper, lower = np.full((2, site.count), np.nan)
    if "standard" in site.observations:
        own = site.observations.groupby("sid")["standard"].last().reindex(range(site.count))
        alike = own.groupby([site.options["constituent"], site.options["unit"]])
        upper = own.fillna(alike.transform("min")).to_numpy(copy=True)
    given = _configured(site)
    configured = ~np.isnan(given[1])
    lower[configured], upper[configured] = given[:, configured]

    # A single number is a floor where only a fall is watched for, and for pH on the acid side.
    acid = site.options["is_ph"].to_numpy() & (upper < NEUTRAL_PH)
    is_floor = np.isnan(lower) & (acid | (site.options["side"] == "lower").to_numpy())
    columns = {
        "standard": np.where(is_floor, np.nan, upper),
        "standard_lower": np.where(is_floor, upper, lower),
        "source": first_label({"background": np.zeros(site.count, dtype=bool), "config": configured}, "column"),
    }
    return pd.DataFrame(columns)


def with_background(site: Site, fixed: pd.DataFrame, background: Samples) -> pd.DataFrame:
    """The standards once the background has raised those that it can, and stood in where the config asks for it."""
    tolerance = _tolerance_limits(site, background).take(site.source).reset_index(drop=True)
    limit = tolerance["tolerance_limit"]
    upper_only = site.options["side"] == "upper"
    # A well's own past may hold the release, so only other wells can raise a standard. A reporting limit cannot: it
    # shows how the laboratory worked, and not that the water is any higher.
    raises = (site.options["background"] != "") & tolerance["detected"] & (limit > fixed["standard"])
    stands_in = fixed["standard"].isna() & bool(site.settings.assessment)
    from_background = (raises | stands_in) & upper_only
    return fixed.assign(
        standard=fixed["standard"].mask(from_background, limit),
        fixed_standard=fixed["standard"],
        source=fixed["source"].mask(from_background, "background"),
        **tolerance.drop(columns="detected"),
    )


def _tolerance_limits(site: Site, samples: Samples) -> pd.DataFrame:
    """Each background's upper tolerance limit, its model, and the share of the population that it covers."""
    options = site.options.take(site.heads).assign(adjust="none")
    # A background that has lost an outlier is still long enough.
    long_enough = site.background.sizes >= options["minimum"]
    options["minimum"] = options["minimum"].mask(long_enough, np.minimum(options["minimum"], samples.sizes))
    facts = survey(samples, options)
    fittable = facts["fittable"].to_numpy()
    multiplier = np.full(samples.count, np.nan)
    multiplier[fittable] = for_distinct(
        lambda n, df: tolerance_multiplier(n, TOLERANCE, TOLERANCE, df=df), facts.loc[fittable, ["size", "df"]]
    )
    table = describe(samples, options, facts, multiplier).table
    normal = unscaled((table["mean"] + multiplier * table["sd"]).to_numpy(), table["exponent"].to_numpy())
    kinds = [table["parametric"], table["model"] == "nonparametric", table["model"] == DOUBLE_QUANTIFICATION]
    of_largest = maximum_coverage(np.maximum(table["size"], 1), TOLERANCE)
    columns = {
        "tolerance_limit": np.select(kinds, [normal, samples.largest_detect, samples.lowest_limit], np.nan),
        "tolerance_coverage": np.select(kinds[:2], [TOLERANCE, of_largest], np.nan),
        "tolerance_model": table["model"],
        "detected": samples.nondetects < samples.sizes,
    }
    return pd.DataFrame(columns)


def _configured(site: Site) -> np.ndarray:
    """The lower and the upper end of each series' standard in the config, or NaN."""
    ends = np.full((2, site.count), np.nan)
    by_constituent = {site.constituents.number(name): standard for name, standard in site.settings.standards.items()}
    if not (by_constituent or any(chosen["standard"] for chosen in site.profiles)):
        return ends
    kinds = {"profile": site.profile, "constituent": site.constituents.codes, "unit": site.series["unit"]}
    rows, numbers = distinct(pd.DataFrame(kinds)[site.readable])
    given = np.full((2, len(rows)), np.nan)
    for index, (profile, constituent, unit) in enumerate(rows):
        if standard := site.profiles[profile]["standard"] or by_constituent.get(constituent):
            given[:, index] = _in_unit(site, standard, unit, constituent)
    ends[:, site.readable] = given[:, numbers]
    return ends


def _in_unit(site: Site, standard: Standard, unit: str, constituent: int) -> list[float]:
    from exceedance.ingest.laboratory.units import factor

    name = site.constituents.names[constituent]
    several_units = np.asarray(site.series.get("several_units", False)) & (site.constituents.codes == constituent)
    if not standard.unit and several_units.any():
        raise InputError(
            f"The standard for {name} has no unit, and the file gives {name} in several units.\n"
            f"Write the standard with its unit, as in {standard.value:g} {unit}."
        )
    if (scale := factor(standard.unit, unit) if standard.unit else 1) is None:
        unit_clause = f"is in {unit}" if unit else "has no unit"
        raise InputError(
            f"The standard for {name} is in {standard.unit}, but the data {unit_clause}.\n"
            "Give the standard as a plain number, in the unit of the data."
        )
    return [np.nan if end is None else float(f"{end * scale:.12g}") for end in (standard.lower, standard.value)]
