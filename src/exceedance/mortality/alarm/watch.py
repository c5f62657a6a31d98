"""Watch each series by itself: its evidence against an ordinary year and against the calm level, and its events."""

from typing import NamedTuple

import numpy as np

from exceedance.config.mortality import Mortality
from exceedance.mortality.alarm.evidence import calm_windows_for, gather_evidence, windows_for
from exceedance.mortality.models.forecast import Forecast, Prediction
from exceedance.mortality.observations.delay import LEAST_REPORTED
from exceedance.mortality.observations.panel import Batch
from exceedance.stats.events import Events, find_events
from exceedance.stats.scan import Evidence

#: Evidence against the calm level counts for this much in the budget. `alarm_p` leaves about half of it unspent.
CALM_SHARE = 0.5
#: An event has not ended until the counts have been back for this many periods, or else for one.
REST = {"daily": 7, "weekly": 2}


class Watch(NamedTuple):
    """Arrays are series x period."""

    #: NaN outside the monitored periods that were judged; and for the second, wherever there is no calm level.
    alarm_p: np.ndarray
    calm_p: np.ndarray
    events: Events
    #: The cells whose counts an event's sums may hold.
    counted: np.ndarray


def either_p(alarm_p: np.ndarray, calm_p: np.ndarray) -> np.ndarray:
    """The evidence for an alarm at either level."""
    return np.fmin(alarm_p, calm_p / CALM_SHARE)


def watch(batch: Batch, forecast: Forecast, calm: Prediction | None, settings: Mortality) -> Watch:
    """Both predictions must state their errors."""
    panel = batch.panel
    frequency = panel.grid.frequency
    rate = settings.false_alarm_rate
    counted = _can_be_judged(batch, forecast, settings)
    judged = counted & panel.monitored
    used = judged.copy()
    windows = windows_for(frequency)
    if not (settings.baseline.end or settings.monitor.start):
        # A rolling baseline takes in the start of a slow rise, and may leave too few periods monitored to show it.
        before_monitoring = panel.monitored.argmax(1)[:, None] - np.arange(used.shape[1])
        used |= counted & (before_monitoring > 0) & (before_monitoring < windows[-1].periods)
    may_sound = np.logical_and.reduce([judged, *(~muted for muted in forecast.muted.values())])
    ordinary = gather_evidence(panel.counts, forecast, used, windows, settings.sign, calm)
    ordinary = ordinary.take(may_sound[ordinary.series, ordinary.period])
    strong = ordinary.take(ordinary.chance <= rate)
    z = np.where(used, settings.sign * forecast.z, np.nan)

    if calm:
        # The baseline is searched too, for the events of the past.
        in_calm = _can_be_judged(batch, calm, settings)
        counted = counted | in_calm
        over_calm = gather_evidence(panel.counts, calm, in_calm, calm_windows_for(frequency))
        strong = Evidence.joined([strong, over_calm.take(over_calm.chance / CALM_SHARE <= rate)])
        z = np.where(in_calm, calm.z, z)
    events = find_events(strong, z, REST.get(frequency, 1))
    spent = events.spent_by(z.shape)

    def unspent(evidence: Evidence) -> Evidence:
        return evidence.take(evidence.period - evidence.periods >= spent[evidence.series, evidence.period])

    alarm_p = unspent(ordinary).strongest(judged)
    calm_p = unspent(over_calm).strongest(in_calm & panel.monitored) if calm else np.nan * alarm_p
    return Watch(alarm_p, calm_p, events, counted)


def _can_be_judged(batch: Batch, prediction: Prediction, settings: Mortality) -> np.ndarray:
    counts = batch.panel.counts
    judged = ~np.isnan(prediction.z)
    if settings.has_delay:
        judged &= ~(batch.spread("reported") < LEAST_REPORTED * counts)
    # An unfinished count shows nothing until it is above its limit.
    judged &= ~batch.spread("unfinished", False) | (counts > prediction.upper)
    if settings.sign < 0:
        # A count that can still rise is no evidence of a fall.
        judged &= ~batch.spread("provisional", False)
    return judged
