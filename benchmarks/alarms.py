"""The alarm: how quiet it is on simulated series and, given a panel of real weekly deaths, its power against glrnb's.

Usage: python -m benchmarks.alarms [PANEL.csv]     (columns: series, year, week, deaths)
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import exceedance
from benchmarks.calibration import cases
from benchmarks.races import in_r
from tests.synthetic import COLUMNS, FREQUENCIES, ordinary

#: A share of the series' mean, for so many weeks.
RISES = ((0.30, 1), (0.15, 4), (0.08, 13), (0.05, 26))
#: Each detector's threshold is set so that it sounds in this share of untouched series-years.
FALSE_YEARS = 0.2


def share_in_alarm(series, runs, frequency="weekly", **keys):
    """The share of periods in which any series is in alarm."""
    shares = []
    for seed in range(runs):
        frame = ordinary(series, frequency, seed)
        limits = exceedance.analyse(frame, kind="mortality", columns=COLUMNS, baseline={"end": 2018}, **keys).limits
        shares.append(limits.query("role == 'monitored'").groupby("time")["alarm"].any().mean())
    return np.mean(shares)


def series_years(panel):
    """Series-year x week: each year of 2010-19 after its eight years of history."""
    wide = panel.query("week <= 52").pivot(index="series", columns=["year", "week"], values="deaths").sort_index(axis=1)
    spans = [wide.loc[:, year - 8 : year].dropna() for year in range(2010, 2020)]
    return np.concatenate([span for span in spans if span.shape[1] == 9 * 52])


def real_weeks_in_alarm(panel):
    """The share of the weeks of 2010-19 in which any series has an exceptional alarm."""
    columns = {"year": "year", "week": "week", "value": "deaths", "by": ["series"]}
    weeks = []
    for year, rows in cases(panel).query("target >= 2010").groupby("target"):
        limits = exceedance.analyse(rows, kind="mortality", columns=columns, baseline={"end": year - 1}).limits
        rows = limits.query("role == 'monitored'")
        weeks.append((rows["alarm_level"] == "exceptional").groupby(rows["time"]).any())
    return pd.concat(weeks).mean()


def evidence(counts, folder):
    """For each detector, its seconds, and its evidence in the last 52 weeks."""
    series, week = np.indices(counts.shape).reshape(2, -1)
    frame = pd.DataFrame({"series": series, "year": 2011 + week // 52, "week": week % 52 + 1, "deaths": counts.ravel()})
    columns = {"year": "year", "week": "week", "value": "deaths", "by": ["series"]}

    def ours(column, sign, **keys):
        start = time.process_time()
        limits = exceedance.analyse(frame, kind="mortality", columns=columns, **keys).limits
        seconds = time.process_time() - start
        rows = limits.query("role == 'monitored'").dropna(subset="observed").astype({"series": int})
        return seconds, sign * rows.sort_values(["series", "time"])[column].to_numpy().reshape(-1, 52)

    peer_seconds, statistic = in_r("glrnb", frame, folder)
    return {
        "alarm": ours("alarm_p", -1, baseline={"end": 2018}),
        "single week": ours("z", 1, baseline={"end": 2018}),
        "farrington": ours("z", 1, model="farrington", monitor={"start": 2019}),
        "glrnb": (peer_seconds, statistic.reshape(-1, 52)),
    }


def race(panel, folder):
    print(f"Untouched weeks with an exceptional alarm: {real_weeks_in_alarm(panel):.1%}")
    counts = series_years(panel)
    untouched = evidence(counts, folder)
    thresholds = {name: np.quantile(np.nanmax(each, axis=1), 1 - FALSE_YEARS) for name, (_, each) in untouched.items()}
    table = {"seconds": {name: seconds for name, (seconds, _) in untouched.items()}}
    random = np.random.default_rng(1)
    for share, weeks in RISES:
        since_onset = np.arange(52) - random.integers(0, 53 - weeks, (len(counts), 1))
        during = (since_onset >= 0) & (since_onset < weeks)
        raised = counts.copy()
        raised[:, -52:] += random.poisson(share * counts[:, -52:].mean(1, keepdims=True), during.shape) * during
        table[f"+{share:.0%} for {weeks}"] = {
            name: ((each > thresholds[name]) & during).any(1).mean()
            for name, (_, each) in evidence(raised, folder).items()
        }
    print(f"{len(counts)} series-years\n{pd.DataFrame(table).round(3).to_string()}")


def main():
    if len(sys.argv) > 1:
        with TemporaryDirectory() as folder:
            race(pd.read_csv(sys.argv[1], keep_default_na=False), Path(folder))
        return
    print("| Counts | 1 series | 30 | 1,000 |\n|---|---|---|---|")
    for frequency in FREQUENCIES:
        more = 4 if frequency == "yearly" else 1
        shares = (share_in_alarm(series, runs * more, frequency) for series, runs in ((1, 150), (30, 60), (1000, 12)))
        print(f"| {frequency.title()} | " + " | ".join(f"{share:.1%}" for share in shares) + " |")


if __name__ == "__main__":
    main()
