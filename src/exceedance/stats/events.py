"""Cut each series' evidence of a rise into events. Arrays are series x period, and the rules are in docs/alarm.md.

An event begins where a window first shows a rise. It runs to the period at which its z-scores add up to most, for their
number, among those at or just after evidence. Once that is some way back the event has ended, and its counts are no
evidence of the next.
"""

from typing import NamedTuple

import numpy as np

from exceedance.stats.scan import RECENT_SHARE, Evidence

#: An event goes on while its counts are about half as high as they have been. With this cap, 2 sd are always enough.
MOST_Z = 4
NO_WINDOW = np.iinfo(np.int16).max


class Events(NamedTuple):
    """In the order of series and time."""

    series: np.ndarray
    first: np.ndarray
    last: np.ndarray


def find_events(evidence: Evidence, z: np.ndarray, rest: int) -> tuple[Events, np.ndarray]:
    """The events; and for each cell, the last period of the latest one that was then known to have ended, or -1.

    All the `evidence` is strong enough to begin one. An event cannot end in under `rest` periods.
    """
    waiting = np.lexsort([evidence.chance, evidence.period, evidence.series])
    follower = _Follower(evidence, z, rest)
    found = [Events(*np.zeros((3, 0), dtype=int))]
    while len(waiting):
        # Each series' next event.
        opening = waiting[np.diff(evidence.series[waiting], prepend=-1) > 0]
        found.append(follower.follow(evidence.take(opening)))
        series, period, periods, _ = evidence.take(waiting)
        waiting = waiting[(period >= follower.next_period[series]) & (period - periods >= follower.last_end[series])]
    events = Events(*map(np.concatenate, zip(*found, strict=True)))
    order = np.lexsort([events.first, events.series])
    return Events(*(each[order] for each in events)), follower.ends_known()


class _Follower:
    """Takes each series through one event at a time, period by period, and never looks ahead."""

    def __init__(self, evidence: Evidence, z: np.ndarray, rest: int) -> None:
        self.z = z
        self.rest = rest
        shape = z.shape
        self.shortest = np.full(shape, NO_WINDOW, dtype=np.int16)
        np.minimum.at(self.shortest, (evidence.series, evidence.period), evidence.periods.astype(np.int16))
        #: For each series: the last period of its latest event, and the first in which another can sound.
        self.last_end, self.next_period = np.full((2, shape[0]), -1)
        #: For each cell: the end of an event that is over for good, and of one that may yet resume.
        self.final, self.interim = np.full((2, *shape), -1, dtype=np.int32)

    def ends_known(self) -> np.ndarray:
        return np.maximum(np.maximum.accumulate(self.final, axis=1), self.interim)

    def follow(self, opening: Evidence) -> Events:
        """From the window that first shows each event, to the period in which it is over for good."""
        series = opening.series
        first, total, judged = self._onsets(opening)
        best = total / np.sqrt(judged)
        # The periods that were judged up to the likeliest end.
        length = judged.copy()
        last = opening.period.copy()
        last_shown = opening.period.copy()
        period = opening.period.copy()
        live = np.arange(len(series))
        while len(live):
            period[live] += 1
            live = live[period[live] < self.z.shape[1]]
            cells = series[live], period[live]
            z = self.z[cells]
            is_judged = ~np.isnan(z)
            total[live] += np.where(is_judged, np.clip(z, -MOST_Z, MOST_Z), 0)
            judged[live] += is_judged
            score = total[live] / np.sqrt(judged[live])
            shortest = self.shortest[cells]
            is_shown = shortest <= period[live] - self.last_end[cells[0]]
            last_shown[live[is_shown]] = period[live[is_shown]]
            is_record = is_judged & (score >= best[live]) & (period[live] - last_shown[live] <= self.rest)
            grown = live[is_record]
            best[grown] = score[is_record]
            length[grown] = judged[grown]

            since = judged[live] - length[live]
            is_over = since >= np.maximum(RECENT_SHARE * length[live], self.rest)
            reached = live[is_record | (is_shown & ~is_over)]
            last[reached] = period[reached]
            self.interim[cells] = np.where(is_over, last[live], -1)
            # An event can resume, until another begins or it has been over for as long as it lasted.
            is_final = is_over & ((shortest <= period[live] - last[live]) | (since >= length[live]))
            closed = live[is_final]
            self.final[series[closed], period[closed]] = last[closed]
            live = live[~is_final]
        self.last_end[series] = last
        self.next_period[series] = period
        return Events(series, first, last)

    def _onsets(self, opening: Evidence) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The likeliest first period in each window; and from there on, the sum of capped z-scores and their number."""
        back = np.arange(opening.periods.max())
        z = self.z[opening.series[:, None], np.maximum(opening.period[:, None] - back, 0)]
        is_judged = (back < opening.periods[:, None]) & ~np.isnan(z)
        z = np.where(is_judged, z, 0)
        judged = is_judged.cumsum(1)
        chosen = np.arange(len(z)), (z.cumsum(1) / np.sqrt(judged)).argmax(1)
        return opening.period - chosen[1], np.clip(z, -MOST_Z, MOST_Z).cumsum(1)[chosen], judged[chosen]
