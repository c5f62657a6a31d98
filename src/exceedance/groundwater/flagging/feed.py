"""Signs that the latest event is not what it seems: series that stop, cannot be judged, or change their unit."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from exceedance import cautions
from exceedance.cautions import Caution
from exceedance.groundwater.site import Site
from exceedance.tables import Tables

#: The wrong unit moves a result a thousandfold. One is suspected that lies this far from its result of the event
#: before, and this far from its usual level, so that the return from a spike is not.
SUSPECT_FACTOR = 100
FROM_USUAL_FACTOR = 20
USUAL_RESULTS = 4
#: With no other series to bear it out, a result must have moved nearly the whole way.
LONE_FACTOR = 300
#: A result this many years older than the last is of an earlier event, and not the sample that the last one follows up.
EARLIER_EVENT_YEARS = 45 / 365.25
#: An event is suspected where this share of a constituent's or a well's results have moved so.
MOVED_SHARE = 0.6
FEWEST_MOVED = 2
#: Columns of `series` that serve only these checks.
EVIDENCE = ["jump", "unit_changed", "newly_stopped", "was_exceeding", "is_new", "is_missed"]


def jumps(site: Site) -> np.ndarray:
    """Each series' last result over the farther of the two before its event, or 1 where it is near its usual level."""
    record = site.record.where(site.so_far)
    last = record.last(1)
    event_start = last.largest(last.time) - (EARLIER_EVENT_YEARS if site.dated else 0)
    earlier = record.where((record.time < event_start[record.owner]) & (record.value > 0)).last(USUAL_RESULTS)
    before = earlier.last(2)
    usual = pd.Series(earlier.value).groupby(earlier.owner).median().reindex(range(site.count)).to_numpy()
    latest = last.largest(last.value)
    # A zero, or a nondetect with no limit, is a fall to nothing in a series that was always detected.
    is_nothing = ~(latest > 0) & (earlier.nondetects == 0) & (earlier.sizes == USUAL_RESULTS)
    latest = np.where(is_nothing, usual / LONE_FACTOR**2, np.where(latest > 0, latest, np.nan))
    is_usual = np.abs(np.log(latest / usual)) < np.log(FROM_USUAL_FACTOR)
    farthest = np.where(latest < usual, before.largest(before.value), before.smallest(before.value))
    return np.where(is_usual, 1, latest / farthest)


def feed_cautions(tables: Tables) -> Iterator[Caution]:
    series = tables["series"]
    active = ~series["retired"].to_numpy()
    live = active & ~series["stopped"].to_numpy()
    watched = live & (series["position"] != "background").to_numpy()
    yield from cautions.raised_on_reading(tables)

    judged = watched & (series["latest_verdict"] != "not_assessed").to_numpy()
    if "assessment" in tables:
        compared = tables["assessment"].query("outcome != 'not_assessed'")["sid"]
        judged |= watched & series["sid"].isin(compared).to_numpy()
    no_longer = watched & ~judged & (series["verdict"] != "not_assessed").to_numpy()
    if not judged.any():
        yield cautions.NOTHING_ASSESSED
    elif no_longer.sum() >= cautions.LOST_SHARE * (judged | no_longer).sum():
        yield cautions.lost(cautions.series_names(tables["keys"][no_longer]))

    if (changed := active & series["unit_changed"].to_numpy()).any():
        yield Caution(
            "unit",
            f"The unit changed to one that cannot be converted in {cautions.about(tables, changed)}, which can no "
            "longer be assessed. Correct the unit.",
        )
    yield from _moved(tables, live)
    if (renamed := _perhaps_renamed(tables, watched & ~judged)).any():
        yield Caution(
            "unassessed",
            f"The latest event lacks some usual series, and has new ones with no background: "
            f"{cautions.about(tables, renamed)}. If a name has changed, spell it as before.",
        )
    newly_stopped = active & series["newly_stopped"].to_numpy()
    if cautions.is_news(int(newly_stopped.sum()), series):
        yield cautions.stopped(cautions.series_names(tables["keys"][newly_stopped]))


def newcomers(site: Site) -> dict[str, np.ndarray]:
    """The series that the latest event has for the first time, and those that it lacks and the one before had."""
    record = site.record.where(site.so_far)
    first = record.smallest(record.time)
    last = record.largest(record.time)
    event_years = EARLIER_EVENT_YEARS if site.dated else 0
    is_current = last >= site.now - event_years
    previous = record.time[record.time < site.now - event_years].max(initial=-np.inf)
    return {"is_new": first >= site.now - event_years, "is_missed": ~is_current & (last >= previous - event_years)}


def _perhaps_renamed(tables: Tables, unjudged: np.ndarray) -> np.ndarray:
    """New series that cannot be judged, where one that was assessed, of the same well or constituent, is missing."""
    series = tables["series"]
    missed = series["is_missed"] & (series["verdict"] != "not_assessed") & ~series["retired"]
    beside = missed.groupby(tables["keys"]["well"]).transform("any")
    beside |= missed.groupby(tables["keys"]["constituent"]).transform("any")
    return unjudged & (series["is_new"] & beside).to_numpy()


def _moved(tables: Tables, live: np.ndarray) -> Iterator[Caution]:
    series = tables["series"]
    jump = series["jump"].where(live)
    for verb, factor in (("fell", 1 / jump), ("rose", jump)):
        moved = (factor > SUSPECT_FACTOR).astype(float).where(jump.notna())
        widely = np.zeros(len(series), dtype=bool)
        for key in ("constituent", "well"):
            groups = moved.groupby(tables["keys"][key])
            is_most = groups.transform("mean") >= MOVED_SHARE
            is_several = groups.transform("sum") >= min(FEWEST_MOVED, live.sum())
            widely |= (is_most & is_several & (moved == 1)).to_numpy()
        # A lone rise is a signal, and needs no caution.
        alone = ((jump < 1 / LONE_FACTOR) & series["was_exceeding"] & (moved == 1)).to_numpy()
        if (widely | alone).any():
            yield Caution(
                "unit" if widely.any() else "collapse",
                f"The latest result {verb} over {SUSPECT_FACTOR}-fold in {cautions.about(tables, widely | alone)}, as "
                "it would with the wrong unit. Check the units of the latest event.",
            )
