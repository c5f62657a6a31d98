"""Tests of what a limit assumes about its background. They flag, and never change a value or a limit."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from exceedance.core.tables import stack_frames
from exceedance.groundwater.limits import methods
from exceedance.groundwater.limits.bases import at_times
from exceedance.groundwater.limits.distributions import ceilings
from exceedance.groundwater.limits.nondetects import MANY_NONDETECTS
from exceedance.groundwater.limits.scales import to_model_scale
from exceedance.groundwater.site.labels import first_label
from exceedance.groundwater.site.samples import Samples
from exceedance.groundwater.site.site import Site
from exceedance.groundwater.standards.trends import trend_test
from exceedance.stats import groups, outliers

#: Tests that run on every background and whose flag calls for a different limit use the stricter level.
ALPHA = 0.05
STRICT_ALPHA = 0.01
UNTESTED = "too few values, or too few that differ"


def check(
    site: Site, samples: Samples, fitted: Samples, table: pd.DataFrame, latest: np.ndarray
) -> tuple[pd.DataFrame, np.ndarray]:
    """The `checks` table, and which observations are outliers.

    The arguments are each background as it is now: its values, those that its limit was fitted to, its row of the
    table of bases, and its latest observation.
    """
    outlier_checks, outlier = _outliers(site, fitted, table)
    parts = [outlier_checks, *_in_time(site, samples, table, latest), *_between_wells(site, samples, fitted, table)]
    return stack_frames([*(list_by_series(site, part) for part in parts), _autocorrelation(site)]), outlier


def outcomes(check: str, test: Any, n: np.ndarray, result: Any, alpha: float, detail: str) -> pd.DataFrame:
    """A row of `checks` for each sample, from a test's statistic and p-value."""
    statistic, p = result
    columns = {
        "check": check,
        "test": test,
        "n": n,
        "statistic": statistic,
        "p_value": p,
        "threshold": alpha,
        "outcome": first_label({"not_tested": np.isnan(p), "flag": p < alpha}, "pass"),
        "detail": first_label({UNTESTED: np.isnan(p), detail: p < alpha}),
        "offered_lower": np.nan,
        "offered_upper": np.nan,
    }
    return pd.DataFrame(columns).astype({"check": "category", "test": "category"})


def list_by_series(site: Site, rows: pd.DataFrame) -> pd.DataFrame:
    """Rows indexed by background, each under the first series that gives it values."""
    first = site.background.smallest(site.sid[site.background.rows].astype(float))[rows.index]
    heads = site.heads[rows.index[~np.isnan(first)]]
    rows = rows[~np.isnan(first)]
    keys = {"sid": first[~np.isnan(first)].astype(np.int32), "background": site.options["background"].array[heads]}
    return pd.DataFrame({**keys, **rows.reset_index(drop=True)}).drop_duplicates(["sid", "background", "test"])


def _outliers(site: Site, used: Samples, table: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    values = used.value
    statistic, critical = np.full((2, used.count), np.nan)
    is_outlier = np.zeros(len(values), dtype=bool)
    testable = (used.sizes >= 3) & (table["nondetect_share"] <= MANY_NONDETECTS) & (table["model"] != "")
    for batch, index in used.alike(testable.to_numpy()):
        test = outliers.dixon if index.shape[1] <= outliers.MOST_FOR_DIXON else outliers.rosner
        statistic[batch], critical[batch], is_outlier[index] = test(values[index])

    flagged = used.where(is_outlier & ~used.nondetect)
    detail = np.where(np.isnan(statistic), UNTESTED, "").astype(object)
    detail[statistic > critical] = "only nondetects stand apart"
    wells = site.wells.names[site.wells.codes[site.sid[flagged.rows]]]
    named = [
        f"{value:.6g} ({well}, {time})"
        for value, well, time in zip(site.value[flagged.rows], wells, site.time_text(flagged.rows), strict=True)
    ]
    for number in np.flatnonzero(flagged.sizes):
        each = named[flagged.starts[number] :][: flagged.sizes[number]]
        detail[number] = f"{'; '.join(each)}: kept in the background"
    name = first_label({"Dixon": used.sizes <= outliers.MOST_FOR_DIXON}, "Rosner")
    rows = outcomes("outliers", name, used.sizes, (statistic, statistic * np.nan), ALPHA, "").assign(
        threshold=critical,
        outcome=first_label({"not_tested": np.isnan(statistic), "flag": flagged.sizes > 0}, "pass"),
        detail=pd.Categorical(detail),
    )
    return rows, np.bincount(flagged.rows, minlength=len(site.sid)) > 0


def _in_time(site: Site, background: Samples, table: pd.DataFrame, latest: np.ndarray) -> Iterator[pd.DataFrame]:
    samples = background.comparable
    detail = "the background has a trend"
    trend = outcomes("trend", "Mann-Kendall", samples.sizes, trend_test(samples), STRICT_ALPHA, detail)
    yield _with_offer(site, background, table, latest, trend, "trend")
    result = groups.kruskal_wallis(samples.owner, site.season[samples.rows], samples.halved, samples.count)
    detail = "the background differs by season"
    season = outcomes("seasonality", "Kruskal-Wallis", samples.sizes, result, ALPHA, detail)
    yield _with_offer(site, background, table, latest, season, "season")


def _with_offer(
    site: Site, background: Samples, table: pd.DataFrame, latest: np.ndarray, rows: pd.DataFrame, kind: str
) -> pd.DataFrame:
    """Add the limits that `adjust` would give at the latest event."""
    auto = table["named"] == "auto"
    fits = (table["parametric"] & (table["named"] != "calibrated")) | (auto & table["shapiro_p"].notna())
    if len(wanted := np.flatnonzero((rows["outcome"] == "flag") & fits & (latest >= 0))):
        blank = table.assign(adjust=kind, parametric=True, exponent=table["exponent"].mask(auto, 1), mean=np.nan)
        blank["ceiling"] = np.where(auto, ceilings(background), np.inf)
        offer = at_times(site, background, blank, wanted, latest[wanted]).set_axis(wanted).dropna(subset="mean")
        limits = methods.in_data_units(offer, methods.frequentist(offer))
        rows.loc[offer.index, ["offered_lower", "offered_upper"]] = limits[1:3].T
    return rows


def _between_wells(site: Site, background: Samples, fitted: Samples, table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    several = np.array([len(chosen["wells"]) > 1 for chosen in site.profiles])[site.profile[site.heads]]
    if several.any():
        samples = background.comparable
        owner = samples.owner
        well = site.wells.codes[site.sid[samples.rows]]
        normal = (table["parametric"] & (table["nondetect_share"] == 0)).to_numpy()
        result = np.where(
            normal,
            groups.anova(owner, well, _on_scale(samples, table), samples.count),
            groups.kruskal_wallis(owner, well, samples.halved, samples.count),
        )
        test = first_label({"ANOVA": normal}, "Kruskal-Wallis")
        detail = "the background wells differ from each other, which argues for intrawell limits"
        yield outcomes("spatial variation", test, samples.sizes, result, ALPHA, detail)[several]
    if table["pooled_sd"].any():
        yield _equal_variances(fitted, table)


def _equal_variances(samples: Samples, table: pd.DataFrame) -> pd.DataFrame:
    """Levene's test among the wells that pool their sd, listed under the first of them."""
    samples = samples.where(table["pooled_sd"].to_numpy()[samples.owner])
    values = samples.value
    pools = pd.factorize(table["sd_pool"].where(table["pooled_sd"]))[0]
    distance = np.abs(values - groups.moments(samples.owner, values, samples.count)[1][samples.owner])
    pool = pools[samples.owner]
    result = groups.anova(pool, samples.owner, distance, pools.max() + 1)
    detail = "the wells' spreads differ, so a pooled sd does not suit them"
    rows = outcomes("equal variances", "Levene", np.bincount(pool), result, ALPHA, detail)
    numbers, first = np.unique(pools, return_index=True)
    return rows.set_axis(first[numbers >= 0])


def _autocorrelation(site: Site) -> pd.DataFrame:
    """Tested well by well, even in a pooled background."""
    own = site.samples(site.has_role("baseline"))
    samples = own.comparable
    samples = samples.where((samples.nondetects <= MANY_NONDETECTS * samples.sizes)[samples.owner])
    result = groups.von_neumann(samples.owner, samples.halved, samples.count)
    detail = "successive values are alike, so the limit is too tight"
    rows = outcomes("autocorrelation", "rank von Neumann", own.comparable.sizes, result, STRICT_ALPHA, detail)
    keys = {"sid": site.series["sid"], "background": site.options["background"]}
    return pd.DataFrame({**keys, **rows})[own.sizes > 0]


def _on_scale(samples: Samples, table: pd.DataFrame) -> np.ndarray:
    return to_model_scale(samples.halved, table["exponent"].fillna(1).to_numpy()[samples.owner])
