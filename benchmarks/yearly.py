"""Score the calibrated model on real yearly counts.

python -m benchmarks.yearly PANEL.csv

The panel has the columns series, year, deaths and population.
"""

import sys
from itertools import product

import numpy as np
import pandas as pd

from exceedance.mortality.models import run
from exceedance.mortality.models.forecast import ForecastOptions
from exceedance.mortality.observations.panel import Panel, PeriodGrid

AHEAD = 4
LAST_BASELINE_YEARS = range(1975, 2016, 4)
SETTINGS = list(product((20, 10), (True, False)))


def cases(table, history, rates):
    """A panel with a row for each series and last baseline year."""
    deaths, people = (table.pivot(index="series", columns="year", values=name) for name in ("deaths", "population"))
    spans = [list(range(last - history + 1, last + AHEAD + 1)) for last in LAST_BASELINE_YEARS]
    counts, population = (np.concatenate([each[span].to_numpy(float) for span in spans]) for each in (deaths, people))
    ahead = np.broadcast_to(np.arange(history + AHEAD) >= history, counts.shape)
    grid = PeriodGrid("yearly", "iso", np.arange(history + AHEAD))
    return Panel(grid, counts, population if rates else None, ~ahead, ahead, searched=~ahead)


def outcomes(panel, forecast):
    """For each case: within one year ahead, within and above four years ahead, total within, and the interval score."""
    observed, lower, upper = (each[:, -AHEAD:] for each in (panel.counts, forecast.lower, forecast.upper))
    least, most = (each[:, -1] for each in forecast.running_total(panel.monitored))
    missed = np.maximum(lower - observed, 0) + np.maximum(observed - upper, 0)
    total = observed.sum(1)
    within = [missed[:, 0] == 0, missed[:, -1] == 0, observed[:, -1] > upper[:, -1], (least <= total) & (total <= most)]
    return np.array([*within, ((upper - lower + 40 * missed) / observed).mean(1)])


def row(label, found):
    *shares, score = found.mean(1)
    return f"| {label} | " + " | ".join(f"{share:.1%}" for share in shares) + f" | {score:.3f} |"


def main():
    table = pd.read_csv(sys.argv[1])
    panels = [cases(table, *setting) for setting in SETTINGS]
    labels = [f"{history} years of {'rates' if rates else 'counts'}" for history, rates in SETTINGS]
    for label, panel in zip(labels, panels, strict=True):
        print(row(f"`calibrated` | {label}", outcomes(panel, run("calibrated", panel, ForecastOptions()))))
    panel = panels[0]
    for model, method in (("calibrated", "bootstrap"), ("calibrated", "bayesian"), ("linear", "frequentist")):
        options = ForecastOptions(method=method, streams=lambda: np.random.default_rng(1).spawn(len(panel.counts)))
        print(row(f"`{model}`, {method} | {labels[0]}", outcomes(panel, run(model, panel, options))))


if __name__ == "__main__":
    main()
