"""Dates that lie far from all the others, as a mistyped year does.

One must not become the latest, or stretch the grid.
"""

import numpy as np
import pandas as pd

from exceedance.core.cautions import Caution
from exceedance.core.errors import InputError
from exceedance.ingest.gather import Gathered
from exceedance.ingest.timing.dates import Kind

#: Up to this many dates at either end can be strays, where the rest have at least this many.
MOST_STRAYS = 3
FEWEST_OTHERS = 10
#: A stray lies this many days, and this many of the longest nearby gaps, beyond the rest.
STRAY_DAYS = 180
STRAY_GAPS = 3
#: No record has a gap this long before its first few dates.
IMPOSSIBLE_DAYS = 50 * 365
#: A stray sample lies this many days, and this many usual gaps, after the site's last. A year less two months allows
#: for its real event's other samples. A site of one well has no other to bear witness, so it needs a longer gap.
SAMPLE_DAYS = 300
SITE_GAPS = 0.8
LONE_WELL_GAPS = 5
STRAY = "a stray date, far from all the others"


def leave_out_strays(rows: Gathered, individuals: bool) -> list[Caution]:
    """A list of deaths may rightly hold a few from long ago, so those raise no caution."""
    named_strays = []
    for kind in range(Kind.BLANK):
        if not (alike := rows["kind"] == kind).any():
            continue
        dates = np.sort(pd.unique(rows["time"] if alike.all() else rows["time"][alike]))
        days = dates.astype("datetime64[D]").astype(np.int64)
        early = _count_at_the_end(-days[::-1])
        late = _count_at_the_end(days)
        if early and days[early] - days[0] > IMPOSSIBLE_DAYS and not individuals:
            raise InputError(
                f"{rows.place(int((rows['time'] == dates[0]).argmax()))}: the date {str(dates[0])[:10]} lies "
                f"{(days[early] - days[0]) // 365} years before the others.\nCorrect its year, or remove the row."
            )
        # Yearly records often start with a few lone years.
        if np.median(np.diff(days[:FEWEST_OTHERS], prepend=days[0])) > STRAY_DAYS:
            early = 0
        strays = np.append(dates[:early], dates[len(dates) - late :])
        for date in strays[early if individuals else 0 :]:
            named_strays.append((rows.place(int((alike & (rows["time"] == date)).argmax())), date))
        if len(strays):
            rows.leave_out(alike & np.isin(rows["time"], strays), STRAY)
    return _cautions(named_strays, is_left_out=True)


def _count_at_the_end(days: np.ndarray) -> int:
    """How many of the last of these sorted days are strays."""
    for count in range(min(MOST_STRAYS, len(days) - FEWEST_OTHERS), 0, -1):
        gaps = np.diff(days[-count - FEWEST_OTHERS :])
        nearby = gaps[: FEWEST_OTHERS - 1]
        leap = gaps[FEWEST_OTHERS - 1]
        # Dates that follow each other after a gap are a series that has resumed.
        are_lone = (gaps[FEWEST_OTHERS:] > nearby.max()).all()
        if leap > max(STRAY_DAYS, STRAY_GAPS * nearby.max()) and are_lone:
            return count
    return 0


def stray_samples(rows: Gathered, well_of_series: np.ndarray) -> list[Caution]:
    """Mark as `stray` the last dates that one well alone has, long after the site's last event.

    They stay in the data, since a lone sample can be real and show a leak.
    """
    rows.columns["stray"] = np.zeros(len(rows["sid"]), dtype=bool)
    if rows["time"].dtype.kind != "M" or not len(rows["sid"]):
        return []
    visits = pd.DataFrame({"well": well_of_series[rows["sid"]], "time": rows["time"]}).drop_duplicates()
    visits = visits.sort_values("time", kind="stable")
    usual_gap = visits.groupby("well")["time"].diff().dt.days.median()
    gaps = SITE_GAPS if visits["well"].nunique() > 1 else LONE_WELL_GAPS
    dates = visits["time"].to_numpy()
    leaps = np.diff(dates[-MOST_STRAYS - 1 :]) / np.timedelta64(1, "D") > max(SAMPLE_DAYS, gaps * usual_gap)
    count = int(np.argmin(np.append(leaps[::-1], False)))
    strays = dates[len(dates) - count :]
    rows.columns["stray"] = np.isin(rows["time"], strays)
    places = [(rows.place(int((rows["time"] == date).argmax())), date) for date in strays]
    return _cautions(places, is_left_out=False)


def _cautions(strays: list[tuple[str, np.datetime64]], is_left_out: bool) -> list[Caution]:
    return [
        Caution("stray_date", {"date": str(date)[:10], "place": place, "is_left_out": is_left_out})
        for place, date in strays
    ]
