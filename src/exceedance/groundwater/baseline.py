"""Give each result its role: background, monitored, or neither and why."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from exceedance.baseline.windows import ROLES, check_order, ends, inside
from exceedance.config.base import Window
from exceedance.config.groundwater import Groundwater, Removal
from exceedance.groundwater.labels import first_label
from exceedance.groundwater.options import selected
from exceedance.groundwater.site import Site
from exceedance.tables import Tables

AFTER_BACKGROUND = "after the background period"


def baseline(block: Tables, settings: Groundwater) -> Tables:
    role, note = roles(Site(block, settings))
    return block | {"observations": block["observations"].assign(role=role, note=note)}


def roles(site: Site) -> tuple[pd.Categorical, pd.Categorical]:
    """Each observation's role, and for an excluded one the reason."""
    early, late = _outside_window(site)
    pool = site.in_pool[site.sid]
    supplies = pool | (site.options["background"] == "").to_numpy()[site.sid]
    background = supplies & ~early & ~late
    # A well judged against other wells is monitored from the start, unless the config says when.
    has_end = np.array([bool(chosen["end"]) for chosen in site.profiles])[site.profile[site.sid]]
    due = late | (~supplies & (~has_end | bool(site.settings.monitor.start)))
    monitored = ~pool & due & inside(site.settings.monitor, site.times)

    reasons: dict[str, np.ndarray] = {}
    for removal, series in _removals(site):
        check_order("An exclusion", removal, site.times)
        rows = np.flatnonzero(series[site.sid] & background)
        rows = rows[inside(removal, site.times[rows])]
        reasons.setdefault(removal.reason or "excluded", np.zeros(len(pool), dtype=bool))[rows] = True
        background[rows] = False
    excluded = ~background & ~monitored
    reasons["before the background period"] = excluded & supplies & early
    reasons[AFTER_BACKGROUND] = excluded & pool & late
    reasons["outside the monitored period"] = excluded
    codes = np.select(
        [background, monitored], [ROLES.index("baseline"), ROLES.index("monitored")], ROLES.index("excluded")
    )
    return pd.Categorical.from_codes(codes, ROLES), first_label(reasons)


def _outside_window(site: Site) -> tuple[np.ndarray, np.ndarray]:
    """Which observations are before their series' background period, and which after it."""
    early, late = np.zeros((2, len(site.sid)), dtype=bool)
    windows = [(chosen["start"], chosen["end"], bool(chosen["wells"])) for chosen in site.profiles]
    monitor_start = site.settings.monitor.start
    for window in dict.fromkeys(windows):
        start, end, pooled = window
        rows = np.array([each == window for each in windows])[site.profile[site.sid]]
        times = site.times[rows]
        early[rows] = ~inside(Window(start=start), times)
        if end:
            late[rows] = ~inside(Window(end=end), times)
        elif not pooled:
            after = times >= ends(monitor_start, times)[0] if monitor_start else True
            late[rows] = after & ~site.in_pool[site.sid[rows]]
    return early, late


def _removals(site: Site) -> Iterator[tuple[Removal, np.ndarray]]:
    """Each exclusion in the config, and the series that it applies to."""
    for removal in site.settings.baseline.exclude:
        yield removal, selected(removal, site.wells, site.constituents)
    for override in site.settings.overrides:
        for removal in override.baseline.exclude:
            yield removal, np.all([selected(each, site.wells, site.constituents) for each in (override, removal)], 0)
