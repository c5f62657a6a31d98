"""Replay a fortnightly bulletin through 2021-24, and measure how far each issue moves the one before.

python -m benchmarks.bulletin PANEL.csv

The panel has the columns series, date and deaths, from 2015 to 2024.
"""

import sys

import pandas as pd

import exceedance

COLUMNS = {"time": "date", "value": "deaths", "by": ["series"]}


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
    print(row("The default", replay(panel)))
    print(row("`shocks: []`, so that the pandemic must be found", replay(panel, shocks=[])))


if __name__ == "__main__":
    main()
