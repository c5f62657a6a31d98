"""Score the calibrated model on real weekly counts, and choose its constants with whole countries left out.

python -m benchmarks.calibration PANEL.csv [--constants]

The panel has the columns series, year, week and deaths. The first word of a series' name is its country.
"""

import sys
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

import exceedance
from exceedance import periods
from exceedance.mortality.calibrated.constants import CHOSEN, Constants
from exceedance.mortality.calibrated.shocks import find_shocks
from exceedance.mortality.fitting.forecast import ForecastOptions
from exceedance.mortality.models import calibrated
from exceedance.mortality.panel import Panel, PeriodGrid

YEARS = range(2008, 2020)
HISTORY = 8
FEWEST_DEATHS = 20
#: Each constant is tried at these multiples of its present value, in this many random combinations.
MULTIPLES = (0.5, 0.7, 1, 1.4, 2)
TRIALS = 400


def cases(panel, history=HISTORY, ahead=1):
    """Every series and year with whole years before it, as one frame whose series are named "year series"."""
    parts = []
    for year in YEARS:
        rows = panel[panel["year"].between(year - ahead - history + 1, year)]
        whole = rows[rows["week"] <= 52].groupby("series")["deaths"].agg(["count", "mean"])
        usable = whole.index[(whole["count"] == 52 * (history + ahead)) & (whole["mean"] >= FEWEST_DEATHS)]
        parts.append(rows[rows["series"].isin(usable)].assign(target=year))
    return pd.concat(parts)


def coverage(panel, history=HISTORY, ahead=1, monthly=False):
    """The shares of the target years' periods and totals within the default model's limits."""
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
        )
        found.append((result.limits.query("role == 'monitored'"), result.totals))
    return tuple((pd.concat(tables)["status"] == "within").mean() for tables in zip(*found, strict=True))


def _months(rows):
    """Each week's deaths are spread over its days, and whole months are summed."""
    monday = periods.first_day(periods.first_period(rows["year"], "weekly", "iso") + rows["week"] - 1, "weekly", "iso")
    dates = pd.DatetimeIndex((monday[:, None] + np.arange(7)).ravel())
    days = pd.DataFrame({"series": rows["series"].repeat(7).array, "year": dates.year, "month": dates.month})
    days = days.assign(deaths=rows["deaths"].repeat(7).to_numpy() / 7, share=1 / dates.days_in_month)
    months = days.groupby(["series", "year", "month"], as_index=False).sum()
    return months[months["share"] > 0.999]


def held_out_scores(panel):
    """The relative interval scores of the present constants, and of those chosen without each case's own country."""
    rows = cases(panel).query("week <= 52").sort_values(["target", "series", "year", "week"])
    country = rows["series"].str.split().str[0].to_numpy()[:: 52 * (HISTORY + 1)]
    grid = PeriodGrid("weekly", "iso", np.arange(*periods.first_period([2019 - HISTORY, 2020], "weekly", "iso")))
    counts = np.full((len(country), len(grid.numbers)), np.nan)
    counts[:, grid.places <= 52] = rows["deaths"].to_numpy().reshape(len(country), -1)
    last = np.broadcast_to(grid.years == 2019, counts.shape)
    whole = Panel(grid, counts, None, ~last & ~np.isnan(counts), last)
    shocks = find_shocks(whole)
    whole = replace(whole, baseline=whole.baseline & (shocks.sign == 0) & ~shocks.outdated, weight=shocks.weight)

    multiples = np.random.default_rng(1).choice(MULTIPLES, (TRIALS, len(CHOSEN)))
    tried = [CHOSEN, *(Constants(*each) for each in (multiples * CHOSEN).round(5).tolist())]
    scores = np.array([_scores(whole, constants) for constants in tried])
    merit = (scores / scores[0].mean(1, keepdims=True)).sum(1)
    best = {name: merit[:, country != name].mean(1).argmin() for name in set(country)}
    held_out = scores[[best[name] for name in country], :, np.arange(len(country))]
    return scores[0].mean(1), held_out.mean(0), tried[merit.mean(1).argmin()]


def _scores(panel, constants):
    """Each case's interval score for its weeks and for its total, over its deaths."""
    forecast = calibrated.forecast(panel, ForecastOptions(), constants)
    last = panel.monitored
    total = panel.counts.sum(1, where=last)

    def score(count, lower, upper):
        return upper - lower + 40 * (np.maximum(lower - count, 0) + np.maximum(count - upper, 0))

    weekly = score(panel.counts, forecast.lower, forecast.upper).sum(1, where=last)
    return weekly / total, score(total, *(each[:, -1] for each in forecast.running_total(last))) / total


def main():
    panel = pd.read_csv(sys.argv[1], keep_default_na=False)
    if "--constants" in sys.argv:
        present, held_out, best = held_out_scores(panel)
        print(f"Weekly and yearly score: present {present.round(4)}, held out {held_out.round(4)}\nBest on all: {best}")
        return
    for monthly, (history, ahead) in product((False, True), [(8, 1), (3, 1), (8, 3)]):
        shares = coverage(panel, history, ahead, monthly)
        print(f"| {'Months' if monthly else 'Weeks'} | {history} | {ahead} | {shares[0]:.1%} | {shares[1]:.1%} |")


if __name__ == "__main__":
    main()
