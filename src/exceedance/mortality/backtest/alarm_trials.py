"""The exceptional alarm, replayed on the baseline's last years: how often it sounds, and how soon it finds a rise."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from exceedance.mortality.alarm.budget import PERIOD, frequency_code, in_alarm
from exceedance.mortality.alarm.evidence import gather_evidence, windows_for, with_errors
from exceedance.mortality.limits.totals import score
from exceedance.mortality.models.forecast import Forecast
from exceedance.mortality.observations.panel import Panel

#: Every series' deaths are raised by each of these shares, through the second half of each replayed year.
RISES = (0.05, 0.10, 0.20)


def alarm_trials(
    trials: Panel, forecast: Forecast, sids: np.ndarray, is_total: np.ndarray, tail: float, sign: int
) -> pd.DataFrame:
    """A row for each rise, series and replayed period. A rise of 0 is the past as it was."""
    judged = trials.monitored & ~np.isnan(forecast.z)
    since_onset = np.cumsum(trials.monitored, axis=1) - int(trials.grid.per_year / 2)
    forecast = with_errors(trials, forecast, tail)
    row, column = np.nonzero(judged)

    def by_limits(counts: np.ndarray) -> np.ndarray:
        return np.nan_to_num(score(counts, forecast.expected, forecast.lower, forecast.upper, -special.ndtri(tail)))

    tables = []
    for rise in (0.0, *RISES):
        counts = trials.counts * (1 + sign * rise * (since_onset > 0))
        z = forecast.z + by_limits(counts) - by_limits(trials.counts)
        evidence = gather_evidence(counts, replace(forecast, z=z), judged, windows_for(trials.grid.frequency), sign)
        table = {
            "rise": rise,
            "owner": sids[row],
            "frequency": frequency_code(trials.grid.frequency),
            "period": trials.grid.numbers[column],
            "since_onset": since_onset[judged],
            "p": evidence.strongest(judged)[judged],
            "expected": forecast.expected[judged],
            "total": is_total[row].astype(int),
        }
        tables.append(pd.DataFrame(table))
    return pd.concat(tables, ignore_index=True)


def alarm_backtest(trials: pd.DataFrame, rate: float) -> pd.DataFrame:
    """For the commonest frequency: the share of periods with any alarm, and the wait for the first after an onset."""
    trials = trials[trials["frequency"] == trials["frequency"].mode()[0]].drop_duplicates(["rise", "owner", "period"])
    rows = []
    for rise, tests in trials.assign(series=1).groupby("rise"):
        raised = in_alarm(tests, rate)
        periods = tests.groupby(PERIOD)["since_onset"].median()
        has_alarm = periods.index.isin(pd.MultiIndex.from_frame(raised[PERIOD]))
        if rise:
            onset = (periods.diff() < 0).cumsum()
            wait = periods.where(has_alarm & (periods > 0), np.inf).groupby(onset).min()
            wait = wait[periods.groupby(onset).max() > 0]
            median = wait.quantile(0.5, interpolation="lower") if len(wait) else np.nan
            rows.append((rise, len(wait), np.isfinite(wait).mean(), median if np.isfinite(median) else np.nan))
        else:
            rows.append((rise, len(periods), has_alarm.mean(), np.nan))
    return pd.DataFrame(rows, columns=["rise", "trials", "alarmed", "periods_to_alarm"])
