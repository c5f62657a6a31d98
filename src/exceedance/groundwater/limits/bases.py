"""A table with a row for each basis: its choices, its model and estimates, its plan and multiplier, and why."""

from dataclasses import replace

import numpy as np
import pandas as pd

from exceedance.config.groundwater import ControlChart
from exceedance.groundwater.design.budget import apply_design, first_multipliers, multipliers
from exceedance.groundwater.limits import calibrated
from exceedance.groundwater.limits.adjustment import allowing_for
from exceedance.groundwater.limits.calibrated import CALIBRATED
from exceedance.groundwater.limits.distributions import (
    DOUBLE_QUANTIFICATION,
    PERMIT,
    Description,
    ceilings,
    describe,
    survey,
)
from exceedance.groundwater.limits.explanations import reasons, why
from exceedance.groundwater.limits.one_scale import constituent_scales
from exceedance.groundwater.site.labels import first_label
from exceedance.groundwater.site.samples import Samples
from exceedance.groundwater.site.site import Site
from exceedance.stats.groups import ratio


def tabulate(samples: Samples, options: pd.DataFrame, chart: ControlChart) -> Description:
    """`options` has each sample's choices, and its part in the site design."""
    named = options["model"].astype(object)
    # Where a background is too poor for the calibrated model, its largest value stands in.
    options = options.assign(model=named.mask((named == CALIBRATED) | options["by_permit"], "nonparametric"))
    facts = survey(samples, options)
    options["scale"] = constituent_scales(samples, options, facts)
    multiplier = first_multipliers(pd.concat([options, facts], axis=1), chart)
    description = describe(samples, options, facts, np.where(options["side"] == "lower", np.nan, multiplier))
    table = pd.concat([options.drop(columns="model").assign(named=named), description.table], axis=1)
    table["multiplier"] = multiplier
    fitted = _calibrate(samples, table, description.fitted)
    table["ceiling"] = np.where(named.isin(["auto", CALIBRATED]) & table["parametric"], ceilings(samples), np.inf)
    table["nonnegative"] = samples.nonnegative
    table["reporting_limit"] = samples.reporting_limit
    # Mostly nondetects above every detect: such a background cannot show what is usual under its reporting limit.
    table["coarse"] = samples.informative.sizes < np.minimum(samples.sizes / 2, table["minimum"])
    table["chart"] = table["parametric"] & (table["test"] == "control-chart")
    table["adjust"] = table["adjust"].astype(object).where(table["parametric"], "none")
    _order_statistics(samples, table)
    _pool_sds(table)
    _fix_by_permit(table)
    table = apply_design(table)
    is_calibrated = table["model"] == CALIBRATED
    table.loc[is_calibrated, "multiplier"] = calibrated.multipliers(table[is_calibrated])
    table["test"] = first_label({"control-chart": table["chart"], "prediction-limit": table["model"] != ""})
    return Description(table.assign(reason=reasons(table), why=why(table)), fitted)


def at_times(site: Site, samples: Samples, table: pd.DataFrame, basis: np.ndarray, rows: np.ndarray) -> pd.DataFrame:
    """The bases of these numbers, moved to the times of observations `rows` where they adjust."""
    at_time = table.take(basis).reset_index(drop=True)
    for kind in ("trend", "season"):
        if (wanted := (at_time["adjust"] == kind).to_numpy() & (rows >= 0)).any():
            allowed = allowing_for(kind, site, samples, table["exponent"].to_numpy(), basis[wanted], rows[wanted])
            at_time.update(allowed.set_axis(np.flatnonzero(wanted)))
    if (moving := (at_time["adjust"] != "none") & at_time["mean"].notna()).any():
        at_time.loc[moving, "multiplier"] = multipliers(at_time[moving])
    return at_time


def _calibrate(samples: Samples, table: pd.DataFrame, fitted: Samples) -> Samples:
    """Give the calibrated model's estimates to the bases that name it. Returns the values that each was fitted to."""
    table["widening"] = np.nan
    if not (wanted := ((table["named"] == CALIBRATED) & ~table["by_permit"]).to_numpy()).any():
        return fitted
    estimates = calibrated.estimates(samples, table)
    wanted = wanted & estimates.pop("usable").to_numpy()
    table.loc[wanted, list(estimates)] = estimates[wanted]
    table["parametric"] |= wanted
    table["model"] = pd.Categorical(np.where(wanted, CALIBRATED, table["model"]))
    return replace(fitted, value=np.where(wanted[fitted.owner], samples.informative.value, fitted.value))


def _fix_by_permit(table: pd.DataFrame) -> None:
    """Such a limit needs no background, and takes no share of the false positive rate."""
    if (fixed := table["by_permit"]).any():
        has_floor = table["permit_lower"].notna()
        side = np.select([has_floor & table["permit_upper"].notna(), has_floor], ["two-sided", "lower"], "upper")
        replaced = {
            "model": PERMIT,
            "reason": "",
            "side": side,
            "lowest": table["permit_lower"],
            "highest": table["permit_upper"],
        }
        for name, value in replaced.items():
            table[name] = np.where(fixed, value, table[name])
        table["model"] = table["model"].astype("category")
        table["coarse"] &= ~fixed


def _order_statistics(samples: Samples, table: pd.DataFrame) -> None:
    """Add the limits that need no distribution: `lowest`, `highest`, and the `median` between them."""
    used = samples.informative
    ranked = (table["model"] == "nonparametric").to_numpy()
    rank = table["rank"].to_numpy()
    lowest, median, highest = np.full((3, len(table)), np.nan)
    possible = ranked & (used.sizes >= np.where(table["side"] == "two-sided", 2 * rank, rank))
    for batch, index in used.alike(possible):
        rising = np.sort(used.value[index], axis=1)
        each = np.arange(len(batch))
        lowest[batch] = rising[each, rank[batch] - 1]
        highest[batch] = rising[each, -rank[batch]]
        median[batch] = np.median(rising, axis=1)
    lowest[samples.nondetects > 0] = np.nan
    median[(table["nondetect_share"] >= 0.5).to_numpy()] = np.nan
    # A value counts towards the confidence if any increase is sure to be above it.
    least_increase = np.fmax(samples.largest_detect, np.where(table["coarse"], samples.reporting_limit, np.nan))
    under = ~(samples.value > least_increase[samples.owner])
    table["size"] = np.where(ranked, samples.where(under).sizes, table["size"])

    undetected = (table["model"] == DOUBLE_QUANTIFICATION).to_numpy()
    highest[undetected] = np.nan_to_num(samples.reporting_limit[undetected])
    table["lowest"] = lowest
    table["median"] = median
    table["highest"] = highest

    no_floor = (ranked | undetected) & (table["side"] == "lower").to_numpy() & np.isnan(lowest)
    reason = np.where(no_floor, "the background has nondetects, so it sets no lower limit", table["reason"])
    table["reason"] = np.where(ranked & ~possible, "the background has too few detects for this rank", reason)
    table["model"] = pd.Categorical(np.where(table["reason"] == "", table["model"], ""))


def _pool_sds(table: pd.DataFrame) -> None:
    """Give the wells that ask for it the within-well sd of their constituent. `sd_pool` numbers the pools."""
    table["pooled_sd"] &= table["parametric"]
    table["sd_pool"] = -1
    if (members := table["pooled_sd"].to_numpy()).any():
        part = table[members]
        pool = part.groupby(["constituent", "unit", "model", "stage", "alone"], sort=False).ngroup().to_numpy()
        df = np.bincount(pool, part["df"])
        sd = np.sqrt(ratio(np.bincount(pool, part["df"] * part["sd"] ** 2), df))
        table.loc[members, "sd"] = sd[pool]
        table.loc[members, "df"] = df[pool]
        table.loc[members, "sd_pool"] = pool
