"""Replay the successive releases in a file that has COLUMNS: python -m benchmarks.delay FILE"""

import sys

import pandas as pd

import exceedance

COLUMNS = {"time": "week_ending", "released": "report_date", "value": "cumulative_deaths", "by": ["state"]}
#: A replay needs this many releases before it, and as many after it for the counts to settle.
MARGIN = 6


def replay(frame, weeks=4):
    """The errors of each release's latest counts, corrected and as reported, and the intervals' coverage."""
    releases = sorted(frame["report_date"].unique())
    later = frame[frame["report_date"] == releases[-1]].assign(time=lambda rows: pd.to_datetime(rows["week_ending"]))
    parts = []
    for release in releases[MARGIN:-MARGIN]:
        keys = {"calendar": "mmwr", "as_of": release, "baseline": {"end": "2020-02"}}
        limits = exceedance.analyse(frame, kind="mortality", columns=COLUMNS, **keys).limits
        parts.append(limits[limits["time"] > limits["time"].max() - pd.Timedelta(weeks=weeks)])
    rows = pd.concat(parts).merge(later, on=["state", "time"]).dropna(subset="observed")
    truth = rows["cumulative_deaths"]
    return {
        "counts": len(rows),
        "corrected": (rows["observed"] - truth).abs().mean(),
        "reported": (rows["reported"] - truth).abs().mean(),
        "coverage": truth.between(rows["observed_lower"], rows["observed_upper"]).mean(),
    }


if __name__ == "__main__":
    print(pd.Series(replay(pd.read_csv(sys.argv[1]))).round(3).to_string())
