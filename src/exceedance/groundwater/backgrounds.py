"""A table with a row for each background: its choices, its model and estimates, and why."""

import numpy as np
import pandas as pd

from exceedance.groundwater.adjustment import allowing_for
from exceedance.groundwater.distributions import DOUBLE_QUANTIFICATION, MANY_NONDETECTS, Description
from exceedance.groundwater.labels import for_distinct
from exceedance.groundwater.site import Site
from exceedance.intervals.groups import ratio
from exceedance.text import count

TREATMENTS = {"half": "half their limit", "ros": "regression on order statistics", "kaplan-meier": "Kaplan-Meier"}
SCALES = {"normal": "the values", "lognormal": "the logarithms", "gamma": "a power of the values"}


def tabulate(site: Site, options: pd.DataFrame, description: Description) -> pd.DataFrame:
    table = pd.concat([options.rename(columns={"model": "named"}), description.table], axis=1)
    judged = ~site.in_pool & site.readable
    table["wells"] = np.bincount(site.source[judged], minlength=len(table))
    table["reporting_limit"] = site.background.reporting_limit
    _order_statistics(site, table)
    table["chart"] = table["parametric"] & (table["test"] == "control-chart")
    table["adjust"] = table["adjust"].astype(object).where(table["parametric"], "none")
    _pool_sds(table)
    table["reason"] = for_distinct(_reason, table[["reason", "n", "minimum", "background"]], object)
    facts = ["model", "named", "nondetect_share", "nondetect_method", "pooled_sd", "adjust", "is_ph", "rank", "wild"]
    table["why"] = for_distinct(_why, table[facts].assign(tested=table["shapiro_p"].notna()), object)
    return table


def at_times(site: Site, table: pd.DataFrame, source: np.ndarray, rows: np.ndarray) -> pd.DataFrame:
    """The backgrounds `source`, with their estimates moved to the times of observations `rows` where they adjust."""
    found = table.take(source).reset_index(drop=True)
    for kind in ("trend", "season"):
        if (wanted := (found["adjust"] == kind).to_numpy() & (rows >= 0)).any():
            allowed = allowing_for(kind, site, table["exponent"].to_numpy(), source[wanted], rows[wanted])
            found.update(allowed.set_axis(np.flatnonzero(wanted)))
    return found


def _order_statistics(site: Site, table: pd.DataFrame) -> None:
    """Add the limits that need no distribution: `lowest`, `highest`, and the `median` between them."""
    samples, used = site.background, site.background.informative
    ranked, rank = (table["model"] == "nonparametric").to_numpy(), table["rank"].to_numpy()
    lowest, median, highest = np.full((3, len(table)), np.nan)
    possible = ranked & (used.sizes >= np.where(table["side"] == "two-sided", 2 * rank, rank))
    for batch, index in used.alike(possible):
        rising, each = np.sort(used.value[index], axis=1), np.arange(len(batch))
        lowest[batch], highest[batch] = rising[each, rank[batch] - 1], rising[each, -rank[batch]]
        median[batch] = np.median(rising, axis=1)
    lowest[samples.nondetects > 0] = np.nan
    median[(table["nondetect_share"] >= 0.5).to_numpy()] = np.nan
    # A value counts towards the confidence if any increase is sure to be above it.
    under = ~(samples.value > np.fmax(samples.largest_detect, samples.reporting_limit)[samples.owner])
    table["size"] = np.where(ranked, samples.where(under).sizes, table["size"])

    undetected = (table["model"] == DOUBLE_QUANTIFICATION).to_numpy()
    highest[undetected] = np.nan_to_num(samples.reporting_limit[undetected])
    table["lowest"], table["median"], table["highest"] = lowest, median, highest

    no_floor = (ranked | undetected) & (table["side"] == "lower").to_numpy() & np.isnan(lowest)
    reason = np.where(no_floor, "the background has nondetects, so it sets no lower limit", table["reason"])
    table["reason"] = np.where(ranked & ~possible, "the background has too few detects for this rank", reason)
    table.loc[table["reason"] != "", "model"] = ""


def _pool_sds(table: pd.DataFrame) -> None:
    """Give the wells that ask for it the within-well sd of their constituent. `sd_pool` numbers the pools."""
    table["pooled_sd"] &= table["model"].isin(["normal", "lognormal"])
    table["sd_pool"] = -1
    if (members := table["pooled_sd"].to_numpy()).any():
        part = table[members]
        pool = part.groupby(["constituent", "unit", "model"], sort=False).ngroup().to_numpy()
        df = np.bincount(pool, part["df"])
        sd = np.sqrt(ratio(np.bincount(pool, part["df"] * part["sd"] ** 2), df))
        table.loc[members, "sd"], table.loc[members, "df"], table.loc[members, "sd_pool"] = sd[pool], df[pool], pool


def _reason(reason: str, n: int, minimum: int, background: str) -> str:
    if reason != "too short":
        return reason
    where = f" in this unit from {background}" if background and not n else ""
    return f"too short: {count(n, 'background value')}{where}, and baseline.minimum is {minimum}"


def _why(
    model: str,
    named: str,
    share: float,
    treatment: str,
    pooled: bool,
    adjust: str,
    is_ph: bool,
    rank: int,
    wild: bool,
    tested: bool,
) -> str:
    if not model:
        return ""
    if model == DOUBLE_QUANTIFICATION:
        return "the background is all nondetects, so two quantified results in a row verify an increase"
    if named != "auto":
        first = "pH is a logarithm already" if is_ph and model == "normal" else "named in the config"
    elif model != "nonparametric":
        first = f"Shapiro-Wilk accepts {SCALES[model]} as normal" if adjust == "none" else "the default with adjust"
    elif share > MANY_NONDETECTS:
        first = f"{share:.0%} of the background is nondetects, more than half"
    elif wild:
        first = "the values spread so widely that a fitted limit would lie far above them all"
    else:
        first = "Shapiro-Wilk rejects every distribution tried" if tested else "too few distinct detects to fit"
    parts = {
        first: True,
        f"{share:.0%} nondetects, by {TREATMENTS.get(treatment)}": treatment,
        "sd pooled over the wells": pooled,
        f"allows for a {adjust}": adjust != "none",
        f"the limit is the value ranked {rank} from the end": model == "nonparametric" and rank > 1,
    }
    return "; ".join(text for text, holds in parts.items() if holds)
