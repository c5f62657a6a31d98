"""Choose the calibrated model's constants again with each group of real series left out, and score that group.

python -m benchmarks.constants PANEL.csv ...

A panel has the columns series, count or deaths, and date or year (with week, for weeks). Its groups are in the column
`group`, or else it is one group. Each year is predicted from those before it. Nothing says that 2020-22 held a shock,
and those years are not scored.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.calibration import interval_score
from exceedance.core import periods
from exceedance.mortality.models.calibrated import seasonal, yearly
from exceedance.mortality.models.calibrated.constants import CHOSEN, Constants
from exceedance.mortality.models.forecast import ForecastOptions
from exceedance.mortality.observations.panel import Panel, PeriodGrid, last_true
from exceedance.stats.robust_trend import Surprises

#: For each frequency: the periods in a year, and the fewest and the most years of history.
SHAPES = {"weekly": (52, 3, 10), "monthly": (12, 3, 10), "yearly": (1, 4, 20)}
PANDEMIC = range(2020, 2023)
#: Every constant is multiplied by one of these, in this many random combinations. The present set is not among them.
MULTIPLES = (0.5, 0.7, 1, 1.4, 2)
TRIALS = 200


@cache
def groups():
    """Each group's cases, as a panel."""
    found = {}
    for path in map(Path, sys.argv[1:]):
        table = pd.read_csv(path, keep_default_na=False).rename(columns={"deaths": "count"})
        for name, rows in table.groupby("group") if "group" in table else [(path.stem, table)]:
            found[name] = cases(rows)
    return found


def numbered(rows):
    """The frequency, and each row's period."""
    if "date" in rows:
        frequency = rows["frequency"].iloc[0] if "frequency" in rows else "weekly"
        return frequency, periods.period_of(rows["date"].to_numpy("datetime64[D]"), frequency, "iso")
    frequency = "weekly" if "week" in rows else "yearly"
    return frequency, periods.first_period(rows["year"].to_numpy(), frequency, "iso") + rows.get("week", 1) - 1


def cases(rows):
    """A row for each series and whole year, moved so that all end together."""
    frequency, number = numbered(rows)
    per_year, fewest, most = SHAPES[frequency]
    length = per_year * (most + 1)
    wide = rows.assign(number=number).pivot(index="series", columns="number", values="count")
    years = periods.year_and_place(wide.columns.to_numpy(), frequency, "iso")[0]
    ends = periods.first_period(np.setdiff1d(years, PANDEMIC) + 1, frequency, "iso")
    counts = np.concatenate([wide.reindex(columns=range(end - length, end)).to_numpy(float) for end in ends])
    is_last_year = np.arange(length) >= length - per_year
    known = ~np.isnan(counts)
    is_case = known[:, is_last_year].all(1) & (known[:, ~is_last_year].sum(1) >= fewest * per_year)
    baseline = known[is_case] & ~is_last_year
    grid = PeriodGrid(frequency, "iso", np.arange(ends[-1] - length, ends[-1]))
    return Panel(grid, counts[is_case], None, baseline, known[is_case] & is_last_year, searched=baseline)


def outcomes(panel, constants):
    """The shares of periods and of totals within their limits, and the mean interval score over a case's mean."""
    model = yearly if panel.grid.frequency == "yearly" else seasonal
    forecast = model.forecast(panel, ForecastOptions(), constants)
    counts, last = panel.counts, panel.monitored
    total = counts.sum(1, where=last)
    lower, upper = (each[np.arange(len(last)), last_true(last)] for each in forecast.running_total(last))
    score = interval_score(counts, forecast.lower, forecast.upper).mean(1, where=last)
    return (
        ((counts >= forecast.lower) & (counts <= forecast.upper)).mean(where=last),
        ((total >= lower) & (total <= upper)).mean(),
        (score / np.maximum(counts.mean(1, where=last), 1)).mean(),
    )


def outcomes_by_group(constants):
    return [outcomes(panel, constants) for panel in groups().values()]


def varied(random):
    surprises = Surprises(*(CHOSEN.surprises * random.choice(MULTIPLES, len(Surprises._fields))))
    surprises = surprises._replace(rising_share=random.uniform(0.5, 0.95))
    return Constants(*(CHOSEN[:-1] * random.choice(MULTIPLES, len(CHOSEN) - 1)), surprises)


def main():
    random = np.random.default_rng(1)
    with ProcessPoolExecutor() as pool:
        present, *tried = pool.map(outcomes_by_group, [CHOSEN, *(varied(random) for _ in range(TRIALS))])
    # Trial x group x outcome. Each group's score counts alike, against its median over the trials.
    tried = np.array(tried)
    merit = np.log(tried[..., -1] / np.median(tried[..., -1], axis=0))
    for place, (name, panel) in enumerate(groups().items()):
        held_out = tried[np.delete(merit, place, axis=1).mean(1).argmin(), place]
        cells = [f"{within:.1%} | {totals:.1%} | {score:.3f}" for within, totals, score in (present[place], held_out)]
        print(f"| {name} | {len(panel.counts):,} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
