"""What each event and each season cost: its deaths over the calm level, and over an ordinary year."""

import numpy as np
import pandas as pd
from scipy import special

from exceedance.config.mortality import Mortality
from exceedance.mortality.alarm.evidence import is_spike
from exceedance.mortality.alarm.watch import Watch
from exceedance.mortality.models.forecast import Prediction
from exceedance.mortality.observations.panel import Batch, last_true
from exceedance.mortality.observations.stretches import NOT_A_TIME, Runs
from exceedance.stats.events import Events
from exceedance.stats.groups import ratio
from exceedance.stats.scan import inflation_of_sum
from exceedance.stats.sides import tails_of
from exceedance.stats.skewed import Skewed

#: An event in which no alarm sounded, as in the baseline, is listed where chance gives such a toll this often a year.
CLEAR_CHANCE = 0.05
#: An event that reaches back as far as the search did may be older, if the count before it was this high.
RAISED_Z = 1
#: The year is cut where these months begin, so that either hemisphere's influenza season is in one piece.
MAY = 5
OCTOBER = 10
#: A season is ranked where at least this share of its periods has a count.
RANKED_SHARE = 0.8
#: A season's first count is no further than this many days from its start, unless the data begins within it.
FIRST_DAYS = 31


class _Spans:
    """The counted cells of each event, one event after another."""

    def __init__(self, events: Events, counted: np.ndarray) -> None:
        self.span = events.last - events.first + 1
        self.series = events.series
        self.runs = Runs(np.cumsum(self.span) - self.span, np.cumsum(self.span))
        period = np.arange(self.span.sum()) + self.runs.each(events.first - self.runs.starts)
        self.cells = self.runs.each(events.series), period
        self.counted = counted[self.cells]

    def add(self, values: np.ndarray) -> np.ndarray:
        return self.runs.reduce(np.add, np.where(self.counted, values, 0), 0.0)

    def total(self, prediction: Prediction) -> Skewed:
        """The distribution of each event's deaths, had there been no event."""
        errors = prediction.errors
        assert errors
        sd = np.maximum(errors.total[self.cells], 1e-12)
        n = self.runs.count(self.counted)
        lasting, level = (self.add(part[self.cells] / sd) / n for part in (errors.lasting, errors.level))
        mean = np.maximum(self.add(prediction.expected[self.cells]), 1e-12)
        variance = self.add(sd**2) * inflation_of_sum(lasting, level, errors.decay[self.series], n, self.span)
        # The third moment is that of a negative binomial.
        return Skewed(mean, variance, variance * (2 * variance / mean - 1))


def event_table(
    batch: Batch, sids: np.ndarray, watched: Watch, forecast: Prediction, calm: Prediction | None, settings: Mortality
) -> pd.DataFrame:
    """Every event that a series would have by itself. The flag step says in which of them the alarm sounded."""
    events = watched.events
    spans = _Spans(events, watched.counted)
    counts = batch.panel.counts[spans.cells]
    observed = spans.add(counts)
    low, high = tails_of(settings.level, "two-sided")

    def beyond(total: Skewed, name: str) -> dict[str, np.ndarray]:
        limits = {f"{name}_lower": observed - total.quantile(high), f"{name}_upper": observed - total.quantile(low)}
        return {name: observed - total.mean, **limits}

    ordinary = spans.total(forecast)
    in_calm = spans.total(calm) if calm else Skewed(*np.full((3, len(observed)), np.nan))
    level = forecast.expected[spans.cells]
    if calm:
        level = np.where(np.isnan(calm.expected[spans.cells]), level, calm.expected[spans.cells])
    height = np.where(spans.counted, settings.sign * (counts - level), -np.inf)
    peak = spans.runs.first(height == spans.runs.each(spans.runs.reduce(np.maximum, height, 0.0)), spans.cells[1], 0)
    time = batch.spread("time", NOT_A_TIME)
    before = events.series, np.maximum(events.first - 1, 0)
    is_unsearched = (events.first > 0) & ~batch.panel.monitored[before] & np.isnan(in_calm.mean)
    table = {
        "sid": sids[events.series],
        "start": time[events.series, events.first],
        "end": time[events.series, events.last],
        "peak": time[events.series, peak],
        "periods": spans.span,
        "kind": np.where(is_spike(spans.span, batch.grid.frequency), "spike", "sustained"),
        "ongoing": events.last >= last_true(watched.counted)[events.series],
        "observed": observed,
        "calm_expected": in_calm.mean,
        **beyond(in_calm, "toll"),
        "expected": ordinary.mean,
        **beyond(ordinary, "excess"),
        "is_clear": special.ndtr(-in_calm.score(observed)) * batch.grid.per_year / spans.span <= CLEAR_CHANCE,
        "is_watched": batch.panel.monitored[events.series, events.first],
        "may_be_older": is_unsearched & (settings.sign * forecast.z[before] > RAISED_Z),
    }
    if settings.suppress:
        table["hidden"] = spans.add(batch.spread("hidden", 0)[spans.cells]).astype(int)
    return pd.DataFrame(table, copy=False)


def season_of(days: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and last day of the season that holds each day: October to April, or May to September."""
    month = days.astype("datetime64[M]")
    since_may = (month.astype(int) + 1 - MAY) % 12
    may = month - since_may
    is_later = since_may >= OCTOBER - MAY
    first = may + np.where(is_later, OCTOBER - MAY, 0)
    after = may + np.where(is_later, 12, OCTOBER - MAY)
    return first.astype("datetime64[D]"), after.astype("datetime64[D]") - 1


def season_table(batch: Batch, sids: np.ndarray, calm: Prediction, hides_counts: bool) -> pd.DataFrame:
    """Each season's toll, and its rank among the same seasons up to it. One under way is ranked up to the same day."""
    grid = batch.grid
    counted = ~np.isnan(calm.z) & ~batch.spread("unfinished", False)
    first_days, last_days = season_of(grid.first_days)
    first_days, starts, sizes = np.unique(first_days, return_index=True, return_counts=True)
    last_days = last_days[starts]
    season = np.arange(len(starts)).repeat(sizes)
    day = (grid.first_days - first_days[season]).astype(int)

    def sums(values: np.ndarray, where: np.ndarray = counted) -> np.ndarray:
        return np.add.reduceat(np.where(where, values, 0), starts, axis=1)

    periods = sums(np.ones(1, dtype=int))
    observed = sums(batch.panel.counts)
    expected = sums(calm.expected)
    newest = last_true(counted)
    is_newest = np.arange(len(starts)) == season[newest, None]
    ongoing = is_newest & (grid.first_days[newest, None] + grid.days[newest, None].astype(int) <= last_days)
    is_known = (periods >= RANKED_SHARE * sizes) & (day[starts] < FIRST_DAYS)
    # Half a period more, as weeks do not begin on the same day of every year.
    so_far = counted & (day <= (day[newest] + grid.days[newest] / 2)[:, None])
    ranks, compared = _rank(observed - expected, is_known)
    ranks_so_far, _ = _rank(sums(batch.panel.counts - calm.expected, so_far), is_known)

    shown = is_known | (ongoing & (periods > 0))
    series, place = np.nonzero(shown)
    table = {
        "sid": sids[series],
        "start": first_days[place].astype("datetime64[s]"),
        "end": last_days[place].astype("datetime64[s]"),
        "periods": periods[shown],
        "ongoing": ongoing[shown],
        "observed": observed[shown],
        "calm_expected": expected[shown],
        "toll": (observed - expected)[shown],
        "p_score": 100 * ratio(observed - expected, expected)[shown],
        "rank": np.where(ongoing, ranks_so_far, ranks)[shown],
        "compared": compared[shown],
    }
    if hides_counts:
        table["hidden"] = sums(batch.spread("hidden", 0))[shown]
    return pd.DataFrame(table, copy=False)


def _rank(tolls: np.ndarray, is_known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each season's place from the worst, among itself and the known ones of earlier years; and how many those are."""
    back = np.arange(tolls.shape[1])[:, None] - np.arange(tolls.shape[1])
    is_rival = is_known[:, None, :] & (back > 0) & (back % 2 == 0)
    return 1 + (is_rival & (tolls[:, None, :] > tolls[:, :, None])).sum(2), 1 + is_rival.sum(2)
