"""From each background to its limits, with the design behind them and the checks on it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from exceedance.config.groundwater import Groundwater
from exceedance.core.tables import LIMITS, Tables, by_series, join_blocks
from exceedance.groundwater.background.checks import check
from exceedance.groundwater.background.history import history
from exceedance.groundwater.background.suspects import suspects
from exceedance.groundwater.design.achieved_rates import appraise
from exceedance.groundwater.design.power import power
from exceedance.groundwater.design.replay import replay
from exceedance.groundwater.limits import calibrated, methods
from exceedance.groundwater.limits.bases import at_times, tabulate
from exceedance.groundwater.limits.explanations import AT_CEILING
from exceedance.groundwater.limits.scales import to_data_scale
from exceedance.groundwater.review.strict_limits import limits_without
from exceedance.groundwater.site.labels import first_label
from exceedance.groundwater.site.samples import Samples
from exceedance.groundwater.site.site import Site

#: The columns that say what a limit rests on.
BASIS = (
    *("background", "model", "n", "baseline_start", "baseline_end", "why", "nondetect_share", "nondetect_method"),
    *("shapiro_w", "shapiro_p", "raw_mean", "raw_sd", "exponent", "mean", "sd", "df", "side", "adjust", "test"),
    *("plan", "mean_of", "lower", "upper", "reporting_limit", "multiplier", "confidence", "target_confidence"),
    "version",
)
#: Those that only backgrounds.csv and the worksheets need.
BASIS_DETAILS = (
    *("coarse", "events_per_year", "occasions", "named", "rank", "pooled_sd", "scale", "widening"),
    *("calibrated_lower", "calibrated_upper", "at_ceiling"),
)


def fit(block: Tables, settings: Groundwater) -> Tables:
    """The fit step."""
    site = Site(block, settings)
    past = history(site)
    description = tabulate(past.samples, past.options, settings.control_chart)
    plain = description.table
    of_row = past.of_row
    current = past.current
    # A series is described by the basis of its latest result, and a limit that moves as it stands at the latest event.
    last = site.samples(site.so_far).end_rows()[1]
    of_series = np.where((last >= 0) & ~site.in_pool, np.append(of_row, 0)[last], current[site.source])
    latest = _latest_rows(site, last)
    table = at_times(site, past.samples, plain, np.arange(len(plain)), latest[plain["source"]])

    limits = []
    estimates = []
    for method in settings.method:
        scaled = methods.frequentist(table)
        if settings.method != ["frequentist"]:
            by_this_method, tables = methods.by_method(site, table, description.fitted, method, of_series)
            scaled = scaled if method == "frequentist" else by_this_method
            estimates.append(tables)
        limits.append(methods.in_data_units(table, scaled))
    table = _with_limits(site, past.samples, table, limits[0])
    if "bootstrap" in settings.method:
        table["remark"] = methods.remarks(table, settings.draws)
    table = table.assign(**calibrated.second_opinion(past.samples, table))
    ratings, curves = power(table, of_series[~site.in_pool], current)
    table = pd.concat([table, ratings], axis=1)

    now = table.take(current).reset_index(drop=True)
    samples_now = past.samples.take(current)
    checks, outlier = check(site, samples_now, description.fitted.take(current), now, latest)
    # Backgrounds that were frozen at different times are taken together, as they now are.
    options_now = past.options.take(current).reset_index(drop=True).assign(stage=0)
    replayed = replay(site, samples_now, options_now)
    is_suspect = suspects(site, samples_now)
    suspect = np.bincount(samples_now.rows[is_suspect], minlength=len(site.sid)) > 0
    strict = limits_without(site, samples_now, options_now, is_suspect, latest)
    used, basis = np.unique(of_row, return_inverse=True)
    observations = site.observations.assign(outlier=outlier, suspect=suspect, basis=basis)
    return block | {
        "observations": observations,
        "series": _series(site, table, of_series).assign(**strict),
        "backgrounds": _backgrounds(site, table.take(used)),
        "background_values": _background_values(site, past.samples, description.fitted, table, used),
        "limits": _by_observation(site, past.samples, plain, of_row, limits),
        "checks": checks,
        "power": curves,
        **appraise(site, now, past.design_now, replayed),
        **{name: by_series(each) for name, each in join_blocks(estimates).items()},
    }


def _latest_rows(site: Site, last: np.ndarray) -> np.ndarray:
    """The latest observation among the series of each background, or -1. `last` is that of each series."""
    rows = np.full(len(site.heads), -1)
    sampled = np.flatnonzero(last >= 0)
    by_time = sampled[np.argsort(site.time[last[sampled]], kind="stable")]
    sources, place = np.unique(site.source[by_time][::-1], return_index=True)
    rows[sources] = last[by_time][::-1][place]
    return rows


def _with_limits(site: Site, samples: Samples, table: pd.DataFrame, limits: np.ndarray) -> pd.DataFrame:
    first, last = samples.end_rows()
    _, lower, upper, _, _ = limits
    at_ceiling = upper == table["ceiling"]
    return table.assign(
        lower=lower,
        upper=upper,
        baseline_start=site.time_of(first),
        baseline_end=site.time_of(last),
        exponent=table["exponent"].where(table["parametric"]),
        at_ceiling=at_ceiling,
        why=table["why"].mask(at_ceiling, table["why"] + f"; {AT_CEILING}"),
    ).astype(dict.fromkeys(("why", "adjust", "plan", "reason"), "category"))


def _by_observation(
    site: Site, samples: Samples, plain: pd.DataFrame, basis: np.ndarray, limits: list[np.ndarray]
) -> pd.DataFrame:
    """The limits of every observation by the first method, then by the second, and so on."""
    numbers = np.concatenate([each[:, basis] for each in limits], axis=1)
    if len(moving := np.flatnonzero((plain["adjust"] != "none").to_numpy()[basis])):
        table = at_times(site, samples, plain, basis[moving], moving)
        numbers[:, moving] = methods.in_data_units(table, methods.frequentist(table))
    return pd.DataFrame(dict(zip(LIMITS, numbers, strict=True)), copy=False)


def _series(site: Site, table: pd.DataFrame, basis: np.ndarray) -> pd.DataFrame:
    shown = [*BASIS, "power_3sd", "power_4sd", "power_rating", "curve", "remark"]
    own = table.filter([*shown, "reason"]).take(basis).reset_index(drop=True)
    reason = np.select([~site.readable, site.in_pool], [site.series["reason"], "background well"], own["reason"])
    columns = {
        "sid": site.series["sid"],
        "unit": site.series["unit"],
        "group": site.series["group"],
        "position": first_label({"background": site.in_pool}, "compliance"),
        **own.filter(shown),
        "reason": pd.Categorical(reason),
        "readable": site.readable,
        "unit_changed": site.series["unit_changed"],
    }
    return pd.DataFrame(columns, copy=False)


def _backgrounds(site: Site, table: pd.DataFrame) -> pd.DataFrame:
    """The `backgrounds` table: every basis that some result has."""
    table = table.reset_index(drop=True)
    heads = site.heads[table["source"]]
    own_well = site.keys["well"].array.take(heads)
    columns = {
        "basis": np.arange(len(table)),
        "well": pd.Series(own_well).where(table["background"] == "", ""),
        "constituent": site.keys["constituent"].array.take(heads),
        "unit": site.series["unit"].array.take(heads),
        **table[[*BASIS, *BASIS_DETAILS]],
    }
    return pd.DataFrame(columns, copy=False)


def _background_values(
    site: Site, samples: Samples, fitted: Samples, table: pd.DataFrame, used: np.ndarray
) -> pd.DataFrame:
    """The `background_values` table. `fitted` has the informative ones among `samples`, on their models' scales."""
    taken_as = np.full(len(samples.rows), np.nan)
    informative = replace(samples, rows=np.arange(len(samples.rows))).informative.rows
    in_units = to_data_scale(fitted.value, table["exponent"].fillna(1).to_numpy()[fitted.owner])
    taken_as[informative] = np.where(fitted.nondetect & table["parametric"].to_numpy()[fitted.owner], in_units, np.nan)
    counted = (np.bincount(informative, minlength=len(taken_as)) > 0) | np.isnan(samples.largest_detect)[samples.owner]
    chosen = replace(samples, rows=np.arange(len(samples.rows))).take(used)
    rows = samples.rows[chosen.rows]
    columns = {
        "basis": chosen.owner.astype(np.int32),
        "well": pd.Categorical.from_codes(site.wells.codes[site.sid[rows]], site.wells.names),
        "time": site.times[rows],
        "observed": chosen.value,
        "nondetect": chosen.nondetect,
        "taken_as": taken_as[chosen.rows],
        "informative": counted[chosen.rows],
    }
    return pd.DataFrame(columns, copy=False)
