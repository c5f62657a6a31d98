"""Reporting delay: the counts as now known, which of them are provisional, and what they are likely to become."""

import numpy as np
import pandas as pd

from exceedance.config.mortality import Mortality
from exceedance.config.reading import DELAYS
from exceedance.core import periods
from exceedance.core.tables import Tables
from exceedance.mortality.observations.offices import closed_days
from exceedance.mortality.observations.stretches import Runs, by_frequency
from exceedance.mortality.observations.suppression import is_small, without_small_counts
from exceedance.stats.development import LOOKS, complete_counts
from exceedance.stats.sides import tails_of

#: Delays of up to this many years are corrected for, in at least this many periods.
LONGEST_DELAY = 0.5
FEWEST_AGES = 4
#: A period counts as complete from this share on.
COMPLETE = 0.99
#: Where the delays cannot be measured yet, periods this many years old are taken as complete.
SETTLING = 8 / 52
#: With a smaller share reported, an estimate says more of the period before than of its own.
LEAST_REPORTED = 0.1
FEW_HIDDEN = 0.1


def latest_counts(tables: Tables) -> Tables:
    """One row for each series and time: the sum of its registrations, or its last release that has a count."""
    rows = tables["observations"]
    if not (delay := next((name for name in DELAYS if name in rows), None)):
        return tables
    starts = np.flatnonzero(rows["sid"].diff().ne(0) | rows["time"].diff().ne(np.timedelta64(0, "s")))
    runs = Runs(starts, np.append(starts[1:], len(rows)))
    value = rows["value"].to_numpy()
    now = runs.reduce(np.add, value, 0.0) if delay == "registered" else runs.last(~np.isnan(value), value, np.nan)
    latest = rows.drop(columns=delay).take(runs.stops - 1).assign(value=now)
    return tables | {"observations": latest.reset_index(drop=True)}


def correct_for_delay(tables: Tables, history: pd.DataFrame, settings: Mortality) -> Tables:
    """Mark the provisional periods. Where `history` has dates of registration or release, also complete them."""
    series = tables["series"]
    rows = tables["observations"]
    delay = next((name for name in DELAYS if name in history), None)
    if not (delay or settings.provisional):
        return tables
    value = rows["value"].to_numpy(copy=True)
    provisional = rows["provisional"].to_numpy(copy=True)
    reach = np.zeros(len(rows))
    floor = value.copy()
    is_corrected = np.zeros(len(rows), dtype=bool)
    for frequency, at in by_frequency(series, rows):
        sid = rows["sid"].to_numpy()[at]
        at = np.arange(len(rows))[at]
        number = periods.period_of(rows["time"].to_numpy()[at], frequency, settings.calendar)
        latest = np.full(len(series), number.min())
        np.maximum.at(latest, sid, np.where(np.isnan(value[at]), number.min(), number))
        provisional[at] |= number > latest[sid] - settings.provisional
        if not delay:
            continue
        ages = max(round(LONGEST_DELAY * periods.PER_YEAR[frequency]), FEWEST_AGES) + LOOKS
        known = _triangle(
            history, delay, latest, (series["frequency"] == frequency).to_numpy(), ages, frequency, settings
        )
        if settings.suppress:
            # Hidden counts cannot be seen to grow, so a series with many has no measurable delay.
            small = is_small(known[..., 0], settings.suppress).mean(1)
            known = without_small_counts(known, settings.suppress)
            known[small > FEW_HIDDEN] = np.nan
        recent = (age := latest[sid] - number) < ages - LOOKS
        at = at[recent & (age >= 0)]
        cell = (sid[recent & (age >= 0)], age[recent & (age >= 0)])
        share, estimate, spread, least = (
            each[cell] for each in complete_counts(known, tails_of(settings.level, "two-sided")[0])
        )
        unmeasured = np.isnan(share) & (cell[1] < SETTLING * periods.PER_YEAR[frequency])
        provisional[at] |= (share < COMPLETE) | unmeasured
        estimated = ~np.isnan(estimate + value[at])
        if settings.suppress:
            estimated &= rows["hidden"].to_numpy()[at] == 0
        floor[at[estimated]] = least[estimated]
        value[at[estimated]] = np.where(share < COMPLETE, estimate, value[at])[estimated]
        reach[at[estimated]] = (spread + np.abs(estimate - value[at]))[estimated]
        reach[at[unmeasured]] = np.nan
        is_corrected[at[estimated]] = True
    is_corrected &= ~(rows["value"].to_numpy() < LEAST_REPORTED * value)
    added = {"reported": rows["value"], "value": value, "delay_reach": reach, "delay_floor": floor}
    added = added | {"uncorrected": provisional & ~is_corrected} if delay else {}
    return tables | {"observations": rows.assign(provisional=provisional, **added)}


def _triangle(
    history: pd.DataFrame,
    delay: str,
    latest: np.ndarray,
    alike: np.ndarray,
    ages: int,
    frequency: str,
    settings: Mortality,
) -> np.ndarray:
    """Series x age x look, as `completed` takes it. Looks are whole periods back from the newest date in the data."""
    dates = history[delay].to_numpy()
    sid = history["sid"].to_numpy()
    age = latest[sid] - periods.period_of(history["time"].to_numpy(), frequency, settings.calendar)
    look = (dates.max() - dates) / np.timedelta64(1, "D") * periods.PER_YEAR[frequency] / 365.25
    # A release that comes a day or two late still belongs to its period.
    look = np.minimum(look + (0.5 if delay == "released" else 1e-6), LOOKS + 1).astype(int)
    if settings.holidays and delay == "registered":
        look = _working_looks(history, frequency, settings)
    rows = history.assign(age=age, look=look)[alike[sid] & (age >= 0) & (age < ages)].dropna(subset="value")
    known = np.zeros((len(latest), ages, LOOKS + 2))
    if delay == "released":
        # What each release adds to the one before, so that days add up to weeks like registrations.
        rows["value"] = rows["value"] - rows.groupby(["sid", "time"])["value"].shift(fill_value=0)
    np.add.at(known, (rows["sid"], rows["age"], rows["look"]), rows["value"])
    known = known[..., ::-1].cumsum(2)[..., :0:-1]
    if delay == "released":
        listed = np.zeros((len(latest), ages, LOOKS + 2), dtype=bool)
        listed[rows["sid"], rows["age"], rows["look"]] = True
        known[~np.logical_or.accumulate(listed[..., ::-1], axis=2)[..., :0:-1]] = np.nan
    return known


def _working_looks(history: pd.DataFrame, frequency: str, settings: Mortality) -> np.ndarray:
    """How many looks ago each registration counts as known, with delays measured in working days.

    An earlier period is then compared with a recent one after as many working days as the recent one has had.
    """
    registered = history["registered"].to_numpy().astype("datetime64[D]")
    number = periods.period_of(history["time"].to_numpy(), frequency, settings.calendar)
    first_year, last_year = pd.DatetimeIndex([history["time"].min(), registered.max()]).year
    closed = closed_days(tuple(settings.holidays), first_year - 1, last_year + 1)
    open_days = np.busdaycalendar(weekmask=[True] * 7, holidays=np.concatenate(closed))

    def working_days(numbers: np.ndarray, until: np.ndarray) -> np.ndarray:
        """Added up over the period's days, since the deaths of each have had their own time to be registered."""
        starts = periods.first_day(numbers, frequency, settings.calendar)
        length = periods.first_day(numbers + 1, frequency, settings.calendar) - starts
        days = (starts + length * part // 7 for part in range(7))
        each_had = [np.busday_count(day, until + periods.DAY, busdaycal=open_days) for day in days]
        return np.maximum(each_had, 0).sum(0)

    newest = periods.period_of(registered.max(), frequency, settings.calendar)
    had_so_far = working_days(np.arange(int(newest), number.min() - 1, -1), registered.max())
    age_when_known = np.searchsorted(had_so_far, working_days(number, registered))
    return np.clip(newest - number - age_when_known, 0, LOOKS + 1)
