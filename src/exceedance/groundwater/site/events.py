"""A site's routine sampling events, and how many it has in a year, as its dates showed at each time."""

import numpy as np
import pandas as pd

from exceedance.groundwater.site.site import DAYS_PER_YEAR, SEMIANNUAL, Site

#: Long enough to hold several events at a yearly site, and short enough to follow a change of schedule.
RECENT_YEARS = 3
#: With fewer gaps than this between monitored results, one resample could pass for the schedule.
LEAST_GAPS = 3
#: A longer pause in sampling, in years, ends an event.
LONGEST_PAUSE = 30 / DAYS_PER_YEAR


def sampling_events(site: Site) -> pd.DataFrame:
    """The `start` and `end` of each event, and the events `per_year` as then known.

    An event ends at a long pause, or once it has run for half the time between two. No later date moves its start.
    """
    days = np.unique(pd.unique(site.time[~site.column("resample")]))
    if not len(days):
        days = np.array([site.now])
    per_year = events_per_year(site, days)
    is_first = np.ones(len(days), dtype=bool)
    start = days[0]
    for index in range(1, len(days) if site.dated else 0):
        has_paused = days[index] - days[index - 1] > LONGEST_PAUSE
        is_first[index] = has_paused or days[index] - start >= 1 / (2 * per_year[index])
        if is_first[index]:
            start = days[index]
    is_last = np.roll(is_first, -1)
    return pd.DataFrame({"start": days[is_first], "end": days[is_last], "per_year": per_year[is_last]})


def events_per_year(site: Site, times: np.ndarray) -> np.ndarray:
    """The rate in the config or, at each time, the one in the dates up to then."""
    if given := site.settings.design.events_per_year:
        return np.full(len(times), given)
    return events_in_dates(site, times)


def time_between_events(site: Site, now: float) -> float:
    """In years, or 1 where the events are only numbered."""
    if not site.dated:
        return 1
    return 1 / events_per_year(site, np.array([now]))[0]


def events_in_dates(site: Site, times: np.ndarray) -> np.ndarray:
    """One over the median recent gap between a series' routine samples.

    A background is often collected faster than the monitoring that follows it, so it counts only until there are
    enough gaps without it.
    """
    rates = np.full(len(times), SEMIANNUAL)
    if not site.dated:
        return rates
    routine = site.samples(~site.column("resample"))
    gaps = pd.DataFrame({"time": routine.time, "gap": np.diff(routine.time, prepend=np.nan)})
    gaps = gaps.assign(due=site.column("due")[routine.rows])[routine.place > 0]
    counted = gaps.value_counts(sort=False).reset_index().sort_values("gap")
    ended = counted["time"].to_numpy()
    gap = counted["gap"].to_numpy()
    due = counted["due"].to_numpy()
    count = counted["count"].to_numpy()
    for index, time in enumerate(times):
        recent = (ended <= time) & (ended > time - RECENT_YEARS)
        if count[recent & due].sum() >= LEAST_GAPS:
            recent &= due
        if recent.any():
            # Of two middle gaps the longer is taken, since a resample makes a short one.
            running = np.cumsum(count[recent])
            median = gap[recent][np.searchsorted(running, running[-1] / 2, side="right")]
            rates[index] = max(round(1 / max(median, 1 / DAYS_PER_YEAR)), 1)
    return rates
