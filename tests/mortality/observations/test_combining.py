"""A column combines over strata and time by its declared rule, and is refused where it has none."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from exceedance.config.load import parse_analysis
from exceedance.mortality.backtest.replay import _trials
from exceedance.mortality.observations import combining
from exceedance.mortality.observations.panel import Panel, PeriodGrid
from exceedance.pipeline import steps
from exceedance.schema import columns
from tests.synthetic import COLUMNS

DAYS = pd.date_range("2018-01-01", periods=728)
COMBINED = [{"total_over": ["series"]}, {"frequency": "weekly"}]


def with_temperature(**keys):
    """Two series of 5 deaths a day, at 10 and at 20 degrees."""
    frame = pd.DataFrame({"series": np.repeat(["A", "B"], len(DAYS)), "date": np.tile(DAYS, 2), "deaths": 5})
    settings = parse_analysis({"kind": "mortality", "columns": COLUMNS, **keys})
    tables = steps.read(settings, frame)
    rows = tables["observations"]
    tables["observations"] = rows.assign(temperature=10.0 + 10 * rows["sid"])
    return steps.prepare(tables, settings)["observations"].groupby("sid").first()


@pytest.mark.parametrize("keys", COMBINED)
def test_a_column_with_no_rule_is_refused(keys):
    with pytest.raises(TypeError, match="temperature has no rule"):
        with_temperature(**keys)


def test_a_column_follows_its_rule(monkeypatch):
    monkeypatch.setitem(combining.DECLARED, "temperature", columns.combining(columns.number("Degrees"), "mean", "mean"))
    rows = with_temperature(**COMBINED[0] | COMBINED[1])
    assert rows[["value", "temperature"]].to_numpy().tolist() == [[70, 15], [35, 10], [35, 20]]


def test_the_backtest_keeps_every_array_of_a_panel():
    @dataclass(frozen=True)
    class WithTemperature(Panel):
        temperature: np.ndarray | None = None

    numbers = np.arange(2000, 2000 + 6 * 52)
    is_baseline = numbers[None] < numbers[-52]
    grid = PeriodGrid("weekly", "iso", numbers)
    panel = WithTemperature(grid, 1.0 * numbers[None], None, is_baseline, ~is_baseline, temperature=-numbers[None])
    trials, owner = _trials(panel)
    assert len(owner) > 1
    np.testing.assert_array_equal(trials.temperature, -trials.counts)
