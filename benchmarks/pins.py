"""The default model's limits on the real series in tests/data, which the tests pin.

After a change to the model that is meant, and has been scored: python -m benchmarks.pins
"""

from pathlib import Path

import numpy as np
import pandas as pd

import exceedance

DATA = Path(__file__).parents[1] / "tests" / "data"
WEEKLY = {"time": "date", "value": "deaths", "by": ["series"]}
YEARLY = {"year": "year", "value": "deaths", "by": ["series"]}


def runs():
    """Between them, these meet every rule of the model and of the search for shocks."""
    weeks = pd.read_csv(DATA / "real_weekly.csv", parse_dates=["date"])
    years = pd.read_csv(DATA / "real_yearly.csv")
    before = weeks[weeks["date"] < "2020"]
    random = np.random.default_rng(1)

    def scaled(start, end, factor):
        return before.assign(
            deaths=(before["deaths"] * np.where(before["date"].between(start, end), factor, 1)).round()
        )

    yield "ordinary", before, WEEKLY, {}
    yield "after the pandemic", weeks[weeks["date"] < "2024-05"], WEEKLY, {}
    yield "an unknown shock", weeks[weeks["date"] < "2024-02"], WEEKLY, {"baseline": {"shocks": []}}
    yield "thinned", before.assign(deaths=random.binomial(before["deaths"].astype(int), 0.005)), WEEKLY, {}
    yield "with a dip", scaled("2017-07", "2018-01", 0.6), WEEKLY, {}
    yield "with a new level", scaled("2015", "2016-06", 1.5), WEEKLY, {}
    yield "far ahead", weeks, WEEKLY, {"baseline": {"end": 2016}}
    yield "yearly rates", years, YEARLY | {"population": "population"}, {"baseline": {"end": 2015}}
    yield "yearly counts", years, YEARLY, {"baseline": {"end": 2015}, "method": ["bootstrap", "bayesian"]}


def limits():
    """Each series' last limits, and those of its last total."""
    parts = []
    for name, frame, columns, keys in runs():
        result = exceedance.analyse(frame, kind="mortality", columns=columns, **keys)
        for table in ("limits", "totals"):
            rows = result.tables[table].groupby(["series", "method"]).tail(1)
            parts.append(rows[["series", "method", "expected", "lower", "upper"]].assign(run=name, table=table))
    return pd.concat(parts, ignore_index=True)


if __name__ == "__main__":
    limits().to_csv(DATA / "pinned_limits.csv", index=False, float_format="%.9g")
