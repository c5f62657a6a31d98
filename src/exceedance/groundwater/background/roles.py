"""Give each result its role: background, monitored, or neither and why."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
import pandas as pd

from exceedance.config.base import Window
from exceedance.config.groundwater import Groundwater, Removal, Ruling, Selection
from exceedance.core.tables import Tables
from exceedance.core.windows import ROLES, check_order, inside
from exceedance.groundwater.site.labels import first_label
from exceedance.groundwater.site.options import select_series
from exceedance.groundwater.site.site import Site

AFTER_BACKGROUND = "after the background period"


def baseline(block: Tables, settings: Groundwater) -> Tables:
    """The step that gives each result its role: background, monitored or excluded."""
    return block | {"observations": block["observations"].assign(**roles(Site(block, settings)))}


def roles(site: Site) -> dict[str, Any]:
    """Each observation's `role`, the `note` on why it is excluded, and whether it is `due` a determination.

    Every result that is due is determined. `monitor` only chooses which of them are shown.
    """
    early, late = _outside_window(site)
    pool = site.in_pool[site.sid]
    supplies = pool | (site.options["background"] == "").to_numpy()[site.sid]
    background = supplies & ~early & ~late
    has_end = np.array([bool(chosen["end"]) for chosen in site.profiles])[site.profile[site.sid]]
    due = ~pool & (late | (~supplies & ~has_end))
    # A well judged against other wells can also be shown for the time before their background was frozen.
    showable = due | (~supplies & bool(site.settings.monitor.start))
    monitored = showable & inside(site.settings.monitor, site.times)

    # A well's own result stays monitored when an update takes it in: the version before has judged it.
    updated = supplies & late & ~np.isnan(site.joined) & ~site.column("resample")
    background |= updated & pool

    reasons: dict[str, np.ndarray] = {}
    for removal, covered in rulings(site, "exclude"):
        rows = covered & (background | updated)
        reasons.setdefault(removal.reason or "excluded", np.zeros(len(pool), dtype=bool))[rows] = True
        background[rows] = updated[rows] = False
    ruled_out = np.any([np.zeros(len(pool), dtype=bool), *reasons.values()], axis=0)
    excluded = ~background & ~monitored
    reasons["before the background period"] = excluded & supplies & early
    reasons[AFTER_BACKGROUND] = excluded & pool & late
    reasons["outside the monitored period"] = excluded
    codes = np.select(
        [background, monitored], [ROLES.index("baseline"), ROLES.index("monitored")], ROLES.index("excluded")
    )
    return {
        "role": pd.Categorical.from_codes(codes, ROLES),
        "note": first_label(reasons),
        "due": due,
        "joined": np.where(updated, site.joined, np.nan),
        "ruled_out": ruled_out,
    }


def _outside_window(site: Site) -> tuple[np.ndarray, np.ndarray]:
    """Which observations are before their series' background period, and which after it."""
    early, late = np.zeros((2, len(site.sid)), dtype=bool)
    windows = [(chosen["start"], chosen["end"], bool(chosen["wells"])) for chosen in site.profiles]
    for window in dict.fromkeys(windows):
        start, end, pooled = window
        rows = np.array([each == window for each in windows])[site.profile[site.sid]]
        times = site.times[rows]
        early[rows] = ~inside(Window(start=start), times)
        if end:
            late[rows] = ~inside(Window(end=end), times)
        elif not pooled:
            # A well with no background of its own can still be compared with a standard.
            late[rows] = ~site.in_pool[site.sid[rows]]
    return early, late


def rulings(site: Site, key: Literal["exclude", "keep"]) -> Iterator[tuple[Removal | Ruling, np.ndarray]]:
    """Each entry under that key of a baseline in the config, and the observations that it covers."""
    everywhere = (site.settings.baseline, Selection())
    for background, scope in (everywhere, *((each.baseline, each) for each in site.settings.overrides)):
        for ruling in getattr(background, key):
            check_order(f"An entry of baseline.{key}", ruling, site.times)
            series = select_series(scope, site.wells, site.constituents) & select_series(
                ruling, site.wells, site.constituents
            )
            yield ruling, series[site.sid] & inside(ruling, site.times)
