"""Score the weekly models on real counts.

python -m benchmarks.calibration CONFIG.yaml [--horizons]

Each analysis in the config supplies its weekly counts.
"""

import sys
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import exceedance
from exceedance.config.load import load
from exceedance.core import periods
from exceedance.pipeline import steps

#: The last year before the pandemic.
LAST_YEAR = 2019
MODELS = ("calibrated", "mean", "karlinsky-kobak", "quasi-poisson")
WINTER_WEEKS = 13
HISTORY = 8
FEWEST_DEATHS = 20


def panel_of(settings):
    """The columns series, year, week and deaths."""
    tables = steps.prepare(steps.read(settings), settings)
    rows = tables["observations"].dropna(subset="value")
    names = tables["keys"].drop(columns="sid").astype(str).agg(" ".join, axis=1).to_numpy()
    year, week = periods.year_and_place(periods.period_of(rows["time"], "weekly", "iso"), "weekly", "iso")
    return pd.DataFrame({"series": names[rows["sid"]], "year": year, "week": week, "deaths": rows["value"].to_numpy()})


def cases(panel, history=HISTORY, ahead=1):
    """Every series and year with whole years before it, as one frame whose series are named "year series"."""
    parts = []
    for year in range(panel["year"].min() + history + ahead - 1, LAST_YEAR + 1):
        rows = panel[panel["year"].between(year - ahead - history + 1, year)]
        whole = rows[rows["week"] <= 52].groupby("series")["deaths"].agg(["count", "mean"])
        usable = whole.index[(whole["count"] == 52 * (history + ahead)) & (whole["mean"] >= FEWEST_DEATHS)]
        parts.append(rows[rows["series"].isin(usable)].assign(target=year))
    return pd.concat(parts)


def predicted(panel, history=HISTORY, ahead=1, monthly=False, model="calibrated"):
    """The limits of the target years' periods, and those of their totals."""
    found = []
    for year, rows in cases(panel, history, ahead).groupby("target"):
        columns = {"year": "year", "week": "week"}
        if monthly:
            rows = _months(rows)
            columns = {"year": "year", "month": "month"}
        result = exceedance.analyse(
            rows,
            kind="mortality",
            columns=columns | {"value": "deaths", "by": ["series"]},
            baseline={"end": year - ahead},
            monitor={"start": year},
            model=model,
        )
        found.append((result.limits.query("role == 'monitored'"), result.totals))
    return [pd.concat(tables).dropna(subset=["observed", "upper"]) for tables in zip(*found, strict=True)]


def within(rows):
    return (rows["status"] == "within").mean()


def interval_score(count, lower, upper):
    return upper - lower + 40 * (np.maximum(lower - count, 0) + np.maximum(count - upper, 0))


def compared(panel):
    """Each model's coverage, and its mean interval score as a share of a case's deaths."""
    table = {}
    for model in MODELS:
        weeks, totals = predicted(panel, model=model)
        calendar = weeks["time"].dt.isocalendar()
        weeks["score"] = interval_score(weeks["observed"], weeks["lower"], weeks["upper"])
        by_case = weeks.groupby(["series", calendar["year"].to_numpy()])[["score", "observed"]].sum()
        table[model] = {
            "cases": len(totals),
            "weeks within": within(weeks),
            "in winter": within(weeks[calendar["week"].to_numpy() <= WINTER_WEEKS]),
            "above": (weeks["status"] == "above").mean(),
            "weekly score": (by_case["score"] / by_case["observed"]).mean(),
            "totals within": within(totals),
            "yearly score": (
                interval_score(totals["observed"], totals["lower"], totals["upper"]) / totals["observed"]
            ).mean(),
        }
    return pd.DataFrame(table).T


def _months(rows):
    """Each week's deaths are spread over its days, and whole months are summed."""
    monday = periods.first_day(periods.first_period(rows["year"], "weekly", "iso") + rows["week"] - 1, "weekly", "iso")
    dates = pd.DatetimeIndex((monday[:, None] + np.arange(7)).ravel())
    days = pd.DataFrame({"series": rows["series"].repeat(7).array, "year": dates.year, "month": dates.month})
    days = days.assign(deaths=rows["deaths"].repeat(7).to_numpy() / 7, share=1 / dates.days_in_month)
    months = days.groupby(["series", "year", "month"], as_index=False).sum()
    return months[months["share"] > 0.999]


def main():
    for name, settings in load(Path(sys.argv[1])).analyses.items():
        panel = panel_of(settings)
        print(name)
        if "--horizons" in sys.argv:
            for monthly, (history, ahead) in product((False, True), [(8, 1), (3, 1), (8, 3)]):
                shares = " | ".join(f"{within(rows):.1%}" for rows in predicted(panel, history, ahead, monthly))
                print(f"| {'Months' if monthly else 'Weeks'} | {history} | {ahead} | {shares} |")
        else:
            print(compared(panel).round(3).to_string())


if __name__ == "__main__":
    main()
