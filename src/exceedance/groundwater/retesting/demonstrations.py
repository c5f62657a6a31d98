"""Increases and levels that an alternative source demonstration explains. They stand, but do not signal."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from exceedance.config.groundwater import Demonstration
from exceedance.core.windows import ends
from exceedance.groundwater.retesting.retests import AWAITING, VERIFIED
from exceedance.groundwater.site.amounts import in_unit
from exceedance.groundwater.site.options import select_series
from exceedance.groundwater.site.site import Site

#: 40 CFR 257.93(h)(2) allows 90 days from a sample to its determination, and 257.94(e)(2) 90 more for a demonstration.
DAYS_ALLOWED = 180


def apply_demonstrations(site: Site, increases: pd.DataFrame) -> pd.DataFrame:
    """With each increase's `demonstration`, the level that it `covers`, its `days_late`, and `explained`."""
    reference = np.full(len(increases), "", dtype=object)
    date = reference.copy()
    covers = np.full(len(increases), np.nan)
    days_late = np.zeros(len(increases), dtype=int)
    is_explained = np.zeros(len(increases), dtype=bool)
    outcome = increases["outcome"].array.codes
    sign = np.where(increases["direction"] == "above", 1, -1)
    first = increases["row"].to_numpy()
    last = increases["last"].to_numpy()
    sids = increases["sid"].to_numpy()
    decided = increases["decided"].to_numpy()

    def farthest(place: int, known: np.ndarray) -> float:
        """Times the sign, so that farther out is always larger."""
        rows = np.arange(first[place], last[place] + 1)
        rows = rows[known[rows] & (~site.nondetect[rows] | (sign[place] < 0))]
        return float(np.nanmax(sign[place] * site.value[rows], initial=-np.inf))

    for given in _in_force(site):
        made = ends(given.date, site.times)[1]
        by_then = site.times <= made
        for sid in np.flatnonzero(select_series(given, site.wells, site.constituents)).tolist():
            own = np.flatnonzero(sids == sid)
            verified = own[(outcome[own] == VERIFIED) & (decided[own] <= made)]
            if not len(verified):
                continue
            subject = verified[-1]
            level = _level(site, given, sid) * sign[subject] if given.level else farthest(subject, by_then)
            if site.dated:
                days_late[subject] = max((made - decided[subject]) // np.timedelta64(1, "D") - DAYS_ALLOWED, 0)
            has_lapsed = False
            for place in own[(own >= subject) & (sign[own] == sign[subject]) & (outcome[own] <= AWAITING)]:
                reference[place] = given.reference
                date[place] = given.date
                covers[place] = level * sign[place]
                has_lapsed |= farthest(place, site.so_far) > level
                is_explained[place] = not has_lapsed
    return increases.assign(
        demonstration=pd.array(reference, dtype="str"),
        demonstrated=pd.array(date, dtype="str"),
        covers=covers,
        days_late=days_late,
        explained=is_explained,
    )


def explain_levels(site: Site, table: pd.DataFrame, fails_by: Callable[[np.ndarray], np.ndarray]) -> pd.DataFrame:
    """The assessment, with each series' `demonstration` and whether its significant level is `explained`.

    A demonstration is about a level that was significant by its date. `fails_by` says which were, on some results.
    """
    reference = np.full(site.count, "", dtype=object)
    is_explained = np.zeros(site.count, dtype=bool)
    is_above = ((table["outcome"] == "above_standard") & (table["lower"] > table["standard"])).to_numpy()
    for given in _in_force(site):
        chosen = select_series(given, site.wells, site.constituents) & is_above
        if not chosen.any():
            continue
        by_then = (site.times <= ends(given.date, site.times)[1]) & chosen[site.sid]
        highest_then = site.samples(by_then).largest_detect
        highest_since = site.samples(site.so_far & ~by_then).largest_detect
        latest = site.samples(site.so_far).last(1).largest_detect
        for sid in np.flatnonzero(fails_by(by_then)).tolist():
            level = _level(site, given, sid) if given.level else highest_then[sid]
            reference[sid] = given.reference
            is_explained[sid] = not np.fmax(highest_since[sid], latest[sid]) > level
    return table.assign(demonstration=pd.array(reference, dtype="str"), explained=is_explained)


def _in_force(site: Site) -> list[Demonstration]:
    """From the oldest, so that a later one wins. One made after the reporting period is left out."""
    dated = sorted(site.settings.demonstrations, key=lambda each: ends(each.date, site.times)[1])
    until = site.settings.monitor.end
    return [each for each in dated if not until or ends(each.date, site.times)[0] <= ends(until, site.times)[1]]


def _level(site: Site, given: Demonstration, sid: int) -> float:
    assert given.level
    return in_unit(site, "level", given.level, site.series["unit"].iloc[sid], site.constituents.codes[sid])[1]
