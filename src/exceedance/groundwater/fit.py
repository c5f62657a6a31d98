"""From each background to its limits, with the design behind them and the checks on it."""

import numpy as np
import pandas as pd

from exceedance.config.groundwater import Groundwater
from exceedance.groundwater import methods
from exceedance.groundwater.appraisal import appraise
from exceedance.groundwater.backgrounds import at_times, tabulate
from exceedance.groundwater.checks import check
from exceedance.groundwater.design import designed, multipliers
from exceedance.groundwater.distributions import describe
from exceedance.groundwater.labels import first_label
from exceedance.groundwater.power import power
from exceedance.groundwater.site import Site
from exceedance.tables import LIMITS, Tables, by_series, joined

BASIS = (
    *("nondetect_share", "nondetect_method", "shapiro_w", "shapiro_p", "raw_mean", "raw_sd", "exponent", "mean", "sd"),
    *("df", "side", "adjust", "test", "plan", "mean_of", "lower", "upper", "reporting_limit", "multiplier"),
    *("confidence", "target_confidence", "power_3sd", "power_4sd", "power_rating", "curve", "caution"),
)


def fit(block: Tables, settings: Groundwater) -> Tables:
    site = Site(block, settings)
    options = site.options.take(site.heads).reset_index(drop=True)
    description = describe(site.background, options, logs_first=True)
    plain = designed(tabulate(site, options, description), settings)
    latest = _latest_rows(site)
    # A limit that moves with time is described as it stands at the latest event.
    table = _limits_at(site, plain, np.arange(len(plain)), latest)
    ratings, curves = power(table, settings.design.events_per_year)
    table = pd.concat([table, ratings], axis=1)

    limits, estimates = [], []
    for method in settings.method:
        scaled = methods.frequentist(table)
        if settings.method != ["frequentist"]:
            found, tables = methods.by_method(site, table, description.values, method)
            scaled = scaled if method == "frequentist" else found
            estimates.append(tables)
        limits.append(methods.in_data_units(table, scaled))
    table["lower"], table["upper"] = limits[0][1:3]
    if "bootstrap" in settings.method:
        table["caution"] = methods.cautions(table, settings.draws)

    checks, outlier = check(site, table, latest)
    return block | {
        "observations": site.observations.assign(outlier=outlier),
        "series": _series(site, table),
        "limits": _by_observation(site, plain, limits),
        "checks": checks,
        "power": curves,
        **appraise(site, table),
        **{name: by_series(each) for name, each in joined(estimates).items()},
    }


def _latest_rows(site: Site) -> np.ndarray:
    """The latest observation among the series of each background, or -1."""
    last = site.record.end_rows()[1]
    rows, sampled = np.full(len(site.heads), -1), np.flatnonzero(last >= 0)
    by_time = sampled[np.argsort(site.time[last[sampled]], kind="stable")]
    found, place = np.unique(site.source[by_time][::-1], return_index=True)
    rows[found] = last[by_time][::-1][place]
    return rows


def _limits_at(site: Site, plain: pd.DataFrame, source: np.ndarray, rows: np.ndarray) -> pd.DataFrame:
    table = at_times(site, plain, source, rows)
    if (moving := table["adjust"] != "none").any():
        table.loc[moving, "multiplier"] = multipliers(table[moving])
    return table


def _by_observation(site: Site, plain: pd.DataFrame, limits: list[np.ndarray]) -> pd.DataFrame:
    """The limits of every observation by the first method, then by the second, and so on."""
    source = site.source[site.sid]
    numbers = np.concatenate([each[:, source] for each in limits], axis=1)
    if len(moving := np.flatnonzero((plain["adjust"] != "none").to_numpy()[source])):
        table = _limits_at(site, plain, source[moving], moving)
        numbers[:, moving] = methods.in_data_units(table, methods.frequentist(table))
    return pd.DataFrame(dict(zip(LIMITS, numbers, strict=True)), copy=False)


def _series(site: Site, table: pd.DataFrame) -> pd.DataFrame:
    table = table.assign(test=first_label({"control-chart": table["chart"], "prediction-limit": table["model"] != ""}))
    own = table.take(site.source).reset_index(drop=True)
    first, last = (rows[site.source] for rows in site.background.end_rows())
    reason = np.select([~site.readable, site.in_pool], [site.series["reason"], "background well"], own["reason"])
    columns = {
        "sid": site.series["sid"],
        "unit": site.series["unit"],
        "position": first_label({"background": site.in_pool}, "compliance"),
        **{name: own[name] for name in ("background", "model", "n")},
        "baseline_start": site.time_of(first),
        "baseline_end": site.time_of(last),
        "why": own["why"],
        **{name: own[name] for name in BASIS if name in own},
        "reason": reason,
        "readable": site.readable,
    }
    texts = dict.fromkeys(("why", "adjust", "plan", "reason"), "category")
    return pd.DataFrame(columns, copy=False).astype(texts).assign(exponent=own["exponent"].where(own["parametric"]))
