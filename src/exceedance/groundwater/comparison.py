"""Compare each monitored result, or each mean or median of results, with its limits."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from exceedance.groundwater.distributions import DOUBLE_QUANTIFICATION, scaled, unscaled
from exceedance.groundwater.labels import first_label
from exceedance.groundwater.site import Site
from exceedance.tables import ABOVE, BELOW, NOT_ASSESSED, WITHIN, statuses


@dataclass(frozen=True)
class Results:
    """What meets the limit, with an entry per observation. The values of a group all carry the group's result."""

    value: np.ndarray
    nondetect: np.ndarray
    above_range: np.ndarray
    estimated: np.ndarray
    #: The observation that completes the result, or -1 where there is none.
    closing: np.ndarray


def results(site: Site) -> Results:
    value = np.where(site.has_role("monitored"), site.value, np.nan)
    nondetect, above_range, estimated = (site.column(name).copy() for name in ("nondetect", "above_range", "estimated"))
    closing = np.where(site.has_role("monitored"), np.arange(len(value)), -1)
    sizes, exponent = site.series["mean_of"].to_numpy(), site.series["exponent"].to_numpy()
    for size in np.unique(sizes[sizes > 1]).tolist():
        grouped = site.samples(site.has_role("monitored") & (sizes == size)[site.sid])
        rows = grouped.rows[grouped.place < (grouped.sizes // size * size)[grouped.owner]].reshape(-1, size)
        value[grouped.rows], closing[grouped.rows] = np.nan, -1
        closing[rows], power = rows[:, -1:], exponent[site.sid[rows[:, :1]]]
        # Of an even number of values, the lower of the middle two is taken: more than half must exceed.
        order = np.argsort(np.where(site.nondetect[rows], -np.inf, site.value[rows]), axis=1, kind="stable")
        median = np.take_along_axis(rows, order[:, (size - 1) // 2, None], axis=1)
        mean, only_nondetects = _means(site, rows, np.nan_to_num(power, nan=1))
        ranked = np.isnan(power)
        value[rows] = np.where(ranked, site.value[median], mean)
        nondetect[rows] = np.where(ranked, site.nondetect[median], only_nondetects)
        above_range[rows] = np.where(ranked, above_range[median], above_range[rows].any(axis=1, keepdims=True))
    return Results(value, nondetect, above_range, estimated, closing)


def compare(site: Site, found: Results, lower: np.ndarray, upper: np.ndarray) -> tuple[np.ndarray, pd.Categorical]:
    """Each observation's status, as its place in STATUSES, and a note where the rule is not the plain one."""
    series, value, nondetect = site.series, found.value, found.nondetect
    monitored, has_limit = site.has_role("monitored"), ~(np.isnan(lower) & np.isnan(upper))
    judged = (found.closing >= 0) & has_limit
    status = statuses(value, lower, upper).codes.copy()
    above = status == ABOVE
    floor = series["reporting_limit"].to_numpy()[site.sid]
    censored = (series["nondetect_share"].to_numpy() > 0)[site.sid]
    undetected = (series["model"] == DOUBLE_QUANTIFICATION).to_numpy()[site.sid]
    open_top = np.isnan(upper)
    rules = {
        "the series has no limit": (monitored & ~has_limit, NOT_ASSESSED),
        "waits for the rest of its mean or median": (monitored & ~judged, NOT_ASSESSED),
        "a nondetect whose reporting limit is above the limit: neither a pass nor an exceedance": (
            judged & nondetect & (above | (open_top & (lower > 0) & ~(value <= lower))),
            NOT_ASSESSED,
        ),
        "a nondetect under the lower limit": (judged & nondetect & (value <= lower) & ~censored, BELOW),
        "a nondetect with no reporting limit": (judged & nondetect & np.isnan(value), WITHIN),
        "": (judged & nondetect, WITHIN),
        "over the laboratory's range, which reaches the limit": (judged & found.above_range & (value >= upper), ABOVE),
        "over the laboratory's range, which ends short of the limit: neither a pass nor an exceedance": (
            judged & found.above_range & ~(open_top & (value >= lower)),
            NOT_ASSESSED,
        ),
        "a detect under the background's own reporting limit: no increase": (above & (value < floor), WITHIN),
        "an estimated value is not a quantified one": (above & undetected & found.estimated, WITHIN),
    }
    status = np.select([holds for holds, _ in rules.values()], [code for _, code in rules.values()], status)
    return status, first_label({note: holds for note, (holds, _) in rules.items()})


def _means(site: Site, rows: np.ndarray, exponent: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean of each group on its model's scale, and whether the group is only nondetects.

    A nondetect counts as half its limit, but as no more than the group's largest detect: it cannot make an exceedance.
    """
    value, nondetect = site.value[rows], site.nondetect[rows]
    largest = np.fmax.reduce(np.where(nondetect, np.nan, value), axis=1, keepdims=True)
    limit = np.where(np.isnan(value), np.fmin.reduce(value, axis=1, keepdims=True), value)
    filled = np.where(nondetect & ~np.isnan(largest), np.fmin(limit / 2, largest), limit)
    return unscaled(scaled(filled, exponent).mean(axis=1, keepdims=True), exponent), np.isnan(largest)
