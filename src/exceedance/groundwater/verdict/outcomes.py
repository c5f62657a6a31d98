"""The verdict on each series and each well."""

import numpy as np
import pandas as pd

from exceedance.groundwater.retesting.retests import AWAITING, NO_EXCEEDANCE, UNASSESSED, VERDICTS, Retests
from exceedance.groundwater.site.events import time_between_events
from exceedance.groundwater.site.labels import first_label
from exceedance.groundwater.site.site import Site

#: A series has stopped when the site has gone on for this many of its usual gaps: it has missed two events.
SILENT_GAPS = 1.5


def shown_increases(site: Site, retests: Retests, stopped: np.ndarray) -> pd.DataFrame:
    """The exceedances that reach into the reporting period, or that were still open or going on when it ended.

    `current` marks those that hold the last result counted on their side, and `latest` the same in live series.
    """
    table = retests.increases
    sid = table["sid"].to_numpy()
    row = table["row"].to_numpy()
    last = table["last"].to_numpy()
    last_counted = np.full(len(table), -1)
    for direction, counted in retests.counted.items():
        own = (table["direction"] == direction).to_numpy()
        last_counted[own] = site.samples(counted & site.so_far).end_rows()[1][sid[own]]
    current = (row <= last_counted) & (last_counted <= last)
    # An increase from before the background was frozen gives way to the one that monitoring has found since.
    current &= ~table[["sid", "direction"]].assign(current=current).duplicated(keep="last").to_numpy()
    shown_before = np.append(0, np.cumsum(site.has_role("monitored")))
    in_period = shown_before[last + 1] > shown_before[row]
    standing = current & (table["outcome"].array.codes <= AWAITING)
    table = table.assign(current=current, latest=current & ~stopped[sid])
    return table[in_period | standing].reset_index(drop=True)


def series_verdicts(
    site: Site, retests: Retests, increases: pd.DataFrame, assessed: np.ndarray, unseen: np.ndarray, stopped: np.ndarray
) -> pd.DataFrame:
    """The `series` table. `assessed` marks judged observations, and `unseen` detects too low for their background."""
    shown = site.has_role("monitored")
    monitored = site.samples(shown)
    passed = site.samples(shown & retests.counted["above"]).sizes > 0
    too_coarse = site.samples(shown & unseen).sizes > 0
    # A value that waits for the rest of its mean leaves the last verdict standing, unless it is itself too high.
    high = monitored.last(1).largest_detect > site.series["upper"].to_numpy()
    waits_quietly = (site.series["mean_of"].to_numpy() > 1) & ~high
    # The row after the last stands for "no row".
    latest_judged = np.append(assessed, False)[monitored.end_rows()[1]] | waits_quietly

    sid = increases["sid"].to_numpy()
    outcome = increases["outcome"].array.codes
    verdict = np.where(passed & ~too_coarse, NO_EXCEEDANCE, UNASSESSED)
    np.minimum.at(verdict, sid, outcome)
    latest_verdict = np.where(passed & latest_judged, NO_EXCEEDANCE, UNASSESSED)
    # An exceedance that was cleared says nothing about a later result that could not be judged.
    speaks = increases["current"].to_numpy() & ((outcome <= AWAITING) | latest_judged[sid])
    np.minimum.at(latest_verdict, sid[speaks], outcome[speaks])

    last = _last_rows(site)
    reason = site.series["reason"].to_numpy(dtype=object)
    lacking = first_label(
        {
            "": verdict != UNASSESSED,
            "no value in the monitored period": monitored.sizes == 0,
            "it has detects under the background's reporting limit: the background was measured too coarsely to tell, "
            "and needs renewing": too_coarse,
        },
        "no monitored value could be compared with the limit: see the notes in the limits table",
    )
    return site.series.drop(columns=["reason", "readable"]).assign(
        n_monitored=monitored.sizes,
        verdict=pd.Categorical.from_codes(verdict, VERDICTS),
        reason=pd.Categorical(np.where(reason == "", lacking, reason)),
        latest=site.time_of(last),
        latest_value=np.append(site.value, np.nan)[last],
        latest_nondetect=np.append(site.nondetect, False)[last],
        latest_verdict=pd.Categorical.from_codes(latest_verdict, VERDICTS),
        signal=(latest_verdict <= AWAITING) & ~stopped,
        stopped=stopped,
    )


def well_table(site: Site, series: pd.DataFrame, known: pd.DataFrame | None) -> pd.DataFrame:
    """A row for each well: where it is, how often it was sampled, and its worst verdict."""
    wells = site.wells
    count = len(site.wells.names)
    time_codes, times = pd.factorize(site.times, sort=True)
    width = max(len(times), 1)
    visit = wells.codes[site.sid] * width + time_codes
    visits = {
        name: pd.unique(visit[kept])
        for name, kept in (
            ("", slice(None)),
            ("baseline_", site.has_role("baseline")),
            ("monitored_", site.has_role("monitored")),
        )
    }
    span = pd.Series(times[visits[""] % width]).groupby(visits[""] // width).agg(["min", "max"]).reindex(range(count))
    table = pd.DataFrame(
        {
            "well": pd.array(wells.names, dtype="str"),
            "position": first_label({"compliance": np.bincount(wells.codes, ~site.in_pool) > 0}, "background"),
            "x": np.nan,
            "y": np.nan,
            **{f"{name}samples": np.bincount(each // width, minlength=count) for name, each in visits.items()},
            "first": span["min"],
            "last": span["max"],
        }
    )
    if known is not None:
        places = known.astype({"well": "str"}).set_index("well").reindex(index=table["well"], columns=["x", "y"])
        table[["x", "y"]] = places.to_numpy(dtype=float)
    for name, counts in (("verdict", True), ("latest_verdict", ~series["stopped"].to_numpy())):
        worst = np.full(count, UNASSESSED)
        np.minimum.at(worst, wells.codes, np.where(counts, series[name].array.codes, UNASSESSED))
        table[name] = pd.Categorical.from_codes(worst, VERDICTS)
    table["state"] = series["state"].cat.as_ordered().groupby(wells.codes).min().cat.as_unordered()
    return table


def _last_rows(site: Site) -> np.ndarray:
    """Each series' last observation so far, or -1."""
    return site.record.where(site.so_far).end_rows()[1]


def stopped_series(site: Site, now: float) -> np.ndarray:
    """The series that have been silent for several of their usual gaps, or of the site's where those are longer."""
    silence = now - np.append(site.time, np.nan)[_last_rows(site)]
    return silence > SILENT_GAPS * np.fmax(site.usual_gap, time_between_events(site, now))
