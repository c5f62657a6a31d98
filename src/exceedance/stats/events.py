"""Cut each series' evidence of a rise into events. Arrays are series x period, and the rules are in docs/alarm.md.

An event begins where a window first shows a rise. It ends when the counts clearly come back, and its own are then no
evidence of the next. A slow rise has no such fall: it ends when its evidence lapses, and that evidence stands.
"""

from typing import NamedTuple

import numpy as np

from exceedance.stats.scan import Evidence

#: An event's likeliest end is where its counts fall to about half their height. With this cap, 2 sd always carry it on.
MOST_Z = 4
#: Counts have come back where they lie this many standard errors under the event's.
BACK_Z = 3
#: Evidence has lapsed after so many rests without any.
LAPSE_RESTS = 2
NO_WINDOW = np.iinfo(np.int16).max


class Events(NamedTuple):
    series: np.ndarray
    first: np.ndarray
    last: np.ndarray
    #: The period in which it was seen to have ended. For one that has not, it is past the last.
    closed: np.ndarray
    #: The last period whose count is then no more evidence, or -1.
    spent: np.ndarray

    def spent_by(self, shape: tuple[int, ...]) -> np.ndarray:
        """For each cell, the last period whose count had been spent by then, or -1."""
        spent = np.full((shape[0], shape[1] + 1), -1, dtype=np.int32)
        spent[self.series, self.closed] = self.spent
        return np.maximum.accumulate(spent, axis=1)[:, :-1]


def find_events(evidence: Evidence, z: np.ndarray, rest: int) -> Events:
    """In the order of series and time. All the `evidence` is strong enough to begin one. `rest` is in periods."""
    shortest = np.full(z.shape, NO_WINDOW, dtype=np.int16)
    np.minimum.at(shortest, (evidence.series, evidence.period), evidence.periods.astype(np.int16))
    waiting = evidence.take(np.lexsort([evidence.chance, evidence.period, evidence.series]))
    last, closed, spent = np.full((3, len(z)), -1)
    found = [Events(*np.zeros((len(Events._fields), 0), dtype=int))]
    while len(waiting.series):
        # Each series' next event, which cannot begin within its last.
        opening = waiting.take(np.diff(waiting.series, prepend=-1) > 0)
        opening = opening._replace(periods=np.minimum(opening.periods, opening.period - last[opening.series]))
        events = _follow(opening, z, shortest, spent[opening.series], rest)
        found.append(events)
        last[events.series] = events.last
        closed[events.series] = events.closed
        spent[events.series] = events.spent
        is_later = waiting.period >= closed[waiting.series]
        waiting = waiting.take(is_later & (waiting.period - waiting.periods >= spent[waiting.series]))
    events = Events(*map(np.concatenate, zip(*found, strict=True)))
    order = np.lexsort([events.first, events.series])
    return Events(*(each[order] for each in events))


def _follow(opening: Evidence, z: np.ndarray, shortest: np.ndarray, spent: np.ndarray, rest: int) -> Events:
    """From the window that first shows each event to its end, period by period, and never looking ahead.

    `shortest` is the shortest window that shows a rise in each cell.
    """
    first, total, judged = _onsets(opening, z)
    # The same two, up to the likeliest end.
    at_end, length = total.copy(), judged.copy()
    last, period = np.tile(opening.period, (2, 1))
    unshown = np.zeros(len(first), dtype=int)
    live = np.arange(len(first))
    while len(live):
        period[live] += 1
        live = live[period[live] < z.shape[1]]
        series, now = opening.series[live], period[live]
        is_judged = ~np.isnan(z[series, now])
        total[live] += np.where(is_judged, np.clip(z[series, now], -MOST_Z, MOST_Z), 0)
        judged[live] += is_judged
        is_shown = shortest[series, now] <= now - spent[live]
        unshown[live] = np.where(is_shown, 0, unshown[live] + is_judged)
        is_likelier = total[live] / np.sqrt(judged[live]) >= at_end[live] / np.sqrt(length[live])
        is_likelier &= is_judged & (unshown[live] <= rest)
        grown = live[is_likelier]
        at_end[grown] = total[grown]
        length[grown] = judged[grown]

        since = np.maximum(judged[live] - length[live], 1)
        fall = at_end[live] / length[live] - (total[live] - at_end[live]) / since
        is_back = ~is_likelier & (since >= rest) & (fall >= BACK_Z * np.sqrt(1 / length[live] + 1 / since))
        is_back &= is_judged
        is_part = ~is_back & (is_likelier | is_shown)
        last[live[is_part]] = now[is_part]
        spent[live[is_back]] = last[live[is_back]]
        live = live[~is_back & (unshown[live] <= LAPSE_RESTS * rest)]
    return Events(opening.series, first, last, period, spent)


def _onsets(opening: Evidence, z: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The likeliest first period in each window; and from there on, the sum of capped z-scores and their number."""
    back = np.arange(opening.periods.max())
    z = z[opening.series[:, None], np.maximum(opening.period[:, None] - back, 0)]
    is_judged = (back < opening.periods[:, None]) & ~np.isnan(z)
    z = np.where(is_judged, z, 0)
    judged = is_judged.cumsum(1)
    chosen = np.arange(len(z)), (z.cumsum(1) / np.sqrt(judged)).argmax(1)
    return opening.period - chosen[1], np.clip(z, -MOST_Z, MOST_Z).cumsum(1)[chosen], judged[chosen]
