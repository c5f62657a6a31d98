"""Compare each result, or each mean or median of results, with its limits.

`bases` is a table with a row for each basis, and `basis` is the row of each result.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from exceedance.core.tables import ABOVE, BELOW, NOT_ASSESSED, WITHIN, statuses
from exceedance.groundwater.limits.distributions import DOUBLE_QUANTIFICATION
from exceedance.groundwater.limits.scales import to_data_scale, to_model_scale
from exceedance.groundwater.site.labels import first_label
from exceedance.groundwater.site.samples import Samples
from exceedance.groundwater.site.site import Site

UNSEEN = "a detect under the background's reporting limit: neither an increase nor a pass"


@dataclass(frozen=True)
class Results:
    """What meets the limit, with an entry per observation. The values of a group all carry the group's result."""

    #: Whether the observation is to be compared at all.
    wanted: np.ndarray
    value: np.ndarray
    nondetect: np.ndarray
    above_range: np.ndarray
    estimated: np.ndarray
    #: The observation that completes the result, or -1 where there is none.
    closing: np.ndarray


def single_results(site: Site, rows: np.ndarray, wanted: np.ndarray) -> Results:
    """These observations, each taken by itself."""
    return Results(
        wanted=wanted,
        value=np.where(wanted, site.value[rows], np.nan),
        nondetect=site.nondetect[rows],
        above_range=site.column("above_range")[rows],
        estimated=site.column("estimated")[rows],
        closing=np.where(wanted, np.arange(len(rows)), -1),
    )


def results(site: Site, bases: pd.DataFrame, basis: np.ndarray) -> Results:
    """Every result of a compliance well that is not its own background, whether it is shown or not."""
    due = site.column("due")
    wanted = due | ((site.options["background"] != "").to_numpy() & ~site.in_pool)[site.sid]
    judged = single_results(site, np.arange(len(due)), wanted)
    sizes = bases["mean_of"].to_numpy()
    exponent = bases["exponent"].where(bases["mean"].notna()).to_numpy()
    for size in np.unique(sizes[sizes > 1]).tolist():
        # Groups start afresh where monitoring does.
        for period in (wanted & ~due, due):
            _group(site, judged, site.samples(period & (sizes == size)[basis]), size, exponent[basis])
    return judged


def compare(
    outcomes: Results, bases: pd.DataFrame, basis: np.ndarray, lower: np.ndarray, upper: np.ndarray
) -> tuple[np.ndarray, pd.Categorical]:
    """Each observation's status, as its place in STATUSES, and a note where the rule is not the plain one."""
    value = outcomes.value
    has_limit = ~(np.isnan(lower) & np.isnan(upper))
    judged = (outcomes.closing >= 0) & has_limit
    nondetect = judged & outcomes.nondetect
    over_range = judged & outcomes.above_range
    status = statuses(value, lower, upper).codes
    above = status == ABOVE
    open_top = np.isnan(upper)

    censored = (bases["nondetect_share"].to_numpy() > 0)[basis]
    coarse = bases["coarse"].to_numpy()[basis]
    undetected = judged & (bases["model"] == DOUBLE_QUANTIFICATION).to_numpy()[basis]
    reporting_limit = bases["reporting_limit"].to_numpy()[basis]
    quantified = value >= reporting_limit
    unquantified = value < reporting_limit
    rules = {
        "the series has no limit": (outcomes.wanted & ~has_limit, NOT_ASSESSED),
        "waits for the rest of its mean or median": (outcomes.wanted & ~judged, NOT_ASSESSED),
        "a nondetect that may be under the lower limit: neither a pass nor an exceedance": (
            nondetect & open_top & (lower > 0) & ~(value <= lower),
            NOT_ASSESSED,
        ),
        "a nondetect passes, though its reporting limit is above the limit": (nondetect & above, WITHIN),
        "a nondetect under the lower limit": (nondetect & (value <= lower) & ~censored, BELOW),
        "a nondetect with no reporting limit": (nondetect & np.isnan(value), WITHIN),
        "": (nondetect, WITHIN),
        "over the laboratory's range, which reaches the limit": (over_range & (value >= upper), ABOVE),
        "over the laboratory's range, which ends short of the limit: neither a pass nor an exceedance": (
            over_range & ~(open_top & (value >= lower)),
            NOT_ASSESSED,
        ),
        "quantified at the background's reporting limit": (undetected & (value == reporting_limit), ABOVE),
        "an estimated value under the background's reporting limit: no increase": (
            outcomes.estimated & ((undetected & ~quantified) | (above & unquantified & coarse)),
            WITHIN,
        ),
        UNSEEN: (unquantified & coarse & (undetected | above), NOT_ASSESSED),
    }
    status = np.select([holds for holds, _ in rules.values()], [code for _, code in rules.values()], status)
    return status, first_label({note: holds for note, (holds, _) in rules.items()})


def _group(site: Site, summary: Results, grouped: Samples, size: int, exponent: np.ndarray) -> None:
    """Put the mean of each `size` results in their place, or their median where `exponent` is NaN."""
    rows = grouped.rows[grouped.place < (grouped.sizes // size * size)[grouped.owner]].reshape(-1, size)
    summary.value[grouped.rows] = np.nan
    summary.closing[grouped.rows] = -1
    summary.closing[rows] = rows[:, -1:]
    power = exponent[rows[:, -1:]]
    ranked = np.isnan(power)
    # Of an even number of values, the lower of the middle two is taken: more than half must exceed.
    order = np.argsort(np.where(site.nondetect[rows], -np.inf, site.value[rows]), axis=1, kind="stable")
    median = np.take_along_axis(rows, order[:, (size - 1) // 2, None], axis=1)
    mean, only_nondetects = _means(site, rows, np.nan_to_num(power, nan=1))
    summary.value[rows] = np.where(ranked, site.value[median], mean)
    summary.nondetect[rows] = np.where(ranked, site.nondetect[median], only_nondetects)
    any_over_range = summary.above_range[rows].any(axis=1, keepdims=True)
    summary.above_range[rows] = np.where(ranked, summary.above_range[median], any_over_range)


def _means(site: Site, rows: np.ndarray, exponent: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean of each group on its model's scale, and whether the group is only nondetects.

    A nondetect counts as half its limit, but as no more than the group's largest detect: it cannot make an exceedance.
    """
    value = site.value[rows]
    nondetect = site.nondetect[rows]
    largest = np.fmax.reduce(np.where(nondetect, np.nan, value), axis=1, keepdims=True)
    limit = np.where(np.isnan(value), np.fmin.reduce(value, axis=1, keepdims=True), value)
    filled = np.where(nondetect & ~np.isnan(largest), np.fmin(limit / 2, largest), limit)
    return to_data_scale(to_model_scale(filled, exponent).mean(axis=1, keepdims=True), exponent), np.isnan(largest)
