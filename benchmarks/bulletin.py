"""Replay a fortnightly bulletin through 2021-24, and measure how far each issue moves the one before.

python -m benchmarks.bulletin PANEL.csv [--constants]

The panel has the columns series, date and deaths, from 2015 to 2024. With --constants, the search for shocks has its
constants chosen again with each country left out.
"""

import sys
from itertools import product

import pandas as pd

import exceedance
from exceedance.mortality.models.calibrated import shocks
from exceedance.mortality.models.calibrated.constants import SearchConstants

COLUMNS = {"time": "date", "value": "deaths", "by": ["series"]}
TRIED = [
    SearchConstants(suspect, suspect + 2, aftershock) for suspect, aftershock in product((1.5, 2, 2.5), (0, 1, 2, 3))
]


def replay(panel, **baseline):
    """A row for each series: its moves in expected deaths, and how its newest weeks did from April 2023."""
    issues = []
    for day in pd.date_range("2021-01-04", "2024-12-23", freq="14D"):
        keys = {"columns": COLUMNS, "baseline": {"lag": "1 year", **baseline}}
        limits = exceedance.analyse(panel[panel["date"] <= day], kind="mortality", **keys).limits
        issues.append(limits[limits["role"] == "monitored"].assign(issue=day))
    rows = pd.concat(issues).sort_values(["series", "time", "issue"])
    rows["before"] = rows.groupby(["series", "time"])["expected"].shift()
    sums = rows.dropna(subset="before").groupby(["series", "issue"])[["expected", "before"]].sum()
    move = (sums["expected"] / sums["before"] - 1).abs()
    newest = rows[rows["before"].isna() & (rows["issue"] >= "2023-04")].dropna(subset="observed")
    missed = (newest["lower"] - newest["observed"]).clip(0) + (newest["observed"] - newest["upper"]).clip(0)
    score = (newest["upper"] - newest["lower"] + 40 * missed) / newest["observed"]
    columns = {
        "over_2%": (move > 0.02).groupby("series").mean(),
        "largest": move.groupby("series").max(),
        "within": (missed == 0).groupby(newest["series"]).mean(),
        "score": score.groupby(newest["series"]).mean(),
    }
    return pd.DataFrame(columns)


def row(label, table):
    means = table.mean()
    cells = f"{means['over_2%']:.2%} | {table['largest'].max():.1%} | {means['within']:.1%} | {means['score']:.3f}"
    return f"| {label} | {cells} |"


def main():
    panel = pd.read_csv(sys.argv[1], parse_dates=["date"])
    if "--constants" not in sys.argv:
        print(row("The default", replay(panel)))
        print(row("`shocks: []`, so that the pandemic must be found", replay(panel, shocks=[])))
        return
    tables = []
    for shocks.SEARCH in TRIED:
        tables.append(replay(panel, shocks=[]))
    # A move of over 2% costs as much as a score higher by 1.
    merit = pd.concat([table["score"] + table["over_2%"] for table in tables], axis=1)
    chosen = [tables[merit.drop(name).mean().argmin()].loc[name] for name in merit.index]
    print(row("The same, with each country left out", pd.DataFrame(chosen)))


if __name__ == "__main__":
    main()
