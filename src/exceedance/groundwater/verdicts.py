"""The verdict on each series and each well."""

import numpy as np
import pandas as pd

from exceedance.groundwater.labels import first_label
from exceedance.groundwater.retests import AWAITING, NO_EXCEEDANCE, UNASSESSED, VERDICTS, Retests
from exceedance.groundwater.site import Site

#: A series has stopped when the site has gone on for this many of its usual gaps: it has missed two events.
SILENT_GAPS = 1.5


def series_verdicts(site: Site, retests: Retests, assessed: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
    """The `series` table, and which increases belong to the latest event. `assessed` marks judged observations."""
    sid, outcome = retests.increases["sid"].to_numpy(), retests.increases["outcome"].array.codes
    monitored, last = site.samples(site.has_role("monitored")), site.record.end_rows()[1]
    verdict = np.where(retests.last_counted >= 0, NO_EXCEEDANCE, UNASSESSED)
    # The row after the last stands for "no row".
    latest_judged = np.append(assessed, False)[monitored.end_rows()[1]] | (site.series["mean_of"].to_numpy() > 1)
    latest_verdict = np.where(latest_judged, verdict, UNASSESSED)
    np.minimum.at(verdict, sid, outcome)
    is_last = retests.increases["last"].to_numpy() == retests.last_counted[sid]
    latest_verdict[sid[is_last]] = outcome[is_last]

    stopped = _stopped(site, last)
    reason = site.series["reason"].to_numpy(dtype=object)
    lacking = first_label(
        {"": verdict != UNASSESSED, "no value in the monitored period": monitored.sizes == 0},
        "no monitored value could be compared with the limit: see the notes in the limits table",
    )
    table = site.series.drop(columns=["reason", "readable"]).assign(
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
    return table, is_last & ~stopped[sid]


def well_table(site: Site, series: pd.DataFrame, known: pd.DataFrame | None) -> pd.DataFrame:
    """A row for each well: where it is, how often it was sampled, and its worst verdict."""
    wells, count = site.wells, len(site.wells.names)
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
    return table


def _stopped(site: Site, last: np.ndarray) -> np.ndarray:
    silence = site.time.max(initial=-np.inf) - np.append(site.time, np.nan)[last]
    return silence > SILENT_GAPS * np.fmax(
        site.usual_gap, 1 / site.settings.design.events_per_year if site.dated else 1
    )
