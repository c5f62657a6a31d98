"""Simulated weekly counts: the share above each count model's 97.5% limit."""

from itertools import product

import numpy as np
import pandas as pd

import exceedance

COLUMNS = {"time": "date", "value": "deaths", "by": ["series"]}
METHODS = ["frequentist", "bootstrap", "bayesian"]


def weekly(series, years=6, mean=100, dispersion=1, seed=1, last=2019, amplitude=0.15):
    """Counts with a winter peak and a slight trend, up to the end of the week-year `last`."""
    days = pd.date_range(
        *(pd.Timestamp.fromisocalendar(year, 1, 1) for year in (last - years + 1, last + 1)), freq="7D"
    )[:-1]
    time = (days - days[0]).days.to_numpy() / 365.25
    random = np.random.default_rng(seed)
    means = (
        np.reshape(mean, (-1, 1)) * np.exp(amplitude * np.cos(2 * np.pi * time) - 0.005 * time) * np.ones((series, 1))
    )
    if dispersion > 1:
        means = random.gamma(means / (dispersion - 1), dispersion - 1)
    names = pd.array([f"S{number}" for number in range(series)], dtype="str").repeat(len(days))
    return pd.DataFrame({"series": names, "date": np.tile(days, series), "deaths": random.poisson(means).ravel()})


def share_above(model, mean, dispersion, series=400, methods=METHODS):
    frame = weekly(series, mean=mean, dispersion=dispersion)
    keys = {"model": model, "method": methods, "baseline": {"start": 2014, "end": 2018}, "draws": 1000}
    rows = exceedance.analyse(frame, kind="mortality", columns=COLUMNS, **keys).limits.query("role == 'monitored'")
    assert (rows["lower"] >= 0).all()
    return (rows["status"] == "above").groupby(rows["method"]).mean()[methods]


def main():
    models = {"quasi-poisson": METHODS, "negative-binomial": METHODS, "calibrated": METHODS[:1]}
    print("| Mean | Variance / mean | " + " | ".join(f"`{model}`" for model in models) + " |\n|---|---|---|---|---|")
    for mean, dispersion in product((0.5, 5, 500), (1, 3)):
        shares = [share_above(model, mean, dispersion, methods=methods) for model, methods in models.items()]
        print(
            f"| {mean} | {dispersion} | "
            + " | ".join(", ".join(f"{each:.1%}" for each in row) for row in shares)
            + " |"
        )


if __name__ == "__main__":
    main()
