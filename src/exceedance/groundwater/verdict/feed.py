"""Whether the latest event brought its usual results, and whether they could be real."""

import numpy as np
import pandas as pd

from exceedance.core.cautions import Caution, about_series, cautions_in, check_judged
from exceedance.core.tables import Tables
from exceedance.groundwater.site.events import time_between_events
from exceedance.groundwater.site.samples import Samples
from exceedance.groundwater.site.site import Site
from exceedance.groundwater.verdict.states import EVENT_SHARE
from exceedance.stats.groups import ratio

#: A series is awaited where it was in each of the last so many events.
USUAL_EVENTS = 3
#: One round of a site's wells takes up to this many years.
ROUND_YEARS = 14 / 365.25
#: Some sites lack a few such series at every event. It then takes this many times as many as at a usual one of the last
#: so many.
MORE_THAN_USUAL = 2
HABIT_EVENTS = 4
#: A series' usual level is the median of so many results before its latest event, and at least of the fewest.
USUAL_RESULTS = 8
FEWEST_RESULTS = 4
#: A result this many years older than the last is of an earlier event, and not the sample that the last one follows up.
EARLIER_EVENT_YEARS = 45 / 365.25
#: The more series that move together, the less they need move. For the series that share each key, the factor by which
#: most must lie below their usual results. With no key, it is the whole site.
FALLS = {(): 1.25, ("well",): 5, ("constituent",): 5, ("well", "constituent"): 100}
#: A zero, or a nondetect with no limit, counts as a fall of this size: too little to doubt in one series alone.
FALL_TO_NOTHING = 10
#: A rise is a signal, and is doubted only where several series rise as they would with the wrong unit.
RISE = 100
MOST = 0.6
FEWEST_TOGETHER = 2
#: The chance of a needless caution about copies.
COPY_CHANCE = 1e-4


def measure(site: Site, follow_ups: np.ndarray, exceeds: np.ndarray) -> dict[str, np.ndarray]:
    """Columns for `series`. The masks mark the observations that served as resamples, and those over their limits."""
    record = site.record.where(site.so_far)
    last = record.last(1)
    event_start = last.largest(last.time) - (EARLIER_EVENT_YEARS if site.dated else 0)
    usual = record.where(record.time < event_start[record.owner]).last(USUAL_RESULTS)
    was_exceeding = np.append(exceeds, False)[record.last(2).end_rows()[0]]
    return {"is_missed": _missed_series(site, follow_ups), **_moves(last, usual, was_exceeding), **_ties(last, usual)}


def feed_cautions(tables: Tables) -> list[Caution]:
    """What the latest event lacks, and what in it is implausible."""
    series = tables["series"]
    active = ~series["retired"].to_numpy()
    is_compliance = (series["position"] != "background").to_numpy()
    live = active & ~series["stopped"].to_numpy()
    watched = live & is_compliance
    judged = watched & (series["latest_verdict"] != "not_assessed").to_numpy()
    if "assessment" in tables:
        compared = tables["assessment"].query("outcome != 'not_assessed'")["sid"]
        judged |= watched & series["sid"].isin(compared).to_numpy()
    no_longer = watched & ~judged & (series["verdict"] != "not_assessed").to_numpy()
    missed = series["is_missed"].to_numpy()
    sampled = live & ~missed & (series["state"] != "not_sampled").to_numpy()
    return [
        *cautions_in(tables),
        *(check_judged(tables, judged, no_longer) or about_series("unjudged", tables, active & series["unit_changed"])),
        *about_series("late", tables, active & is_compliance & missed),
        *about_series("low", tables, _fallen_series(tables, sampled), of_deaths=False),
        *about_series("high", tables, _risen_series(tables, sampled), factor=RISE),
        *about_series("repeated", tables, _copied_series(tables, sampled)),
    ]


def _missed_series(site: Site, follow_ups: np.ndarray) -> np.ndarray:
    """The series that the last few events had and the latest lacks, unless the site usually lacks as many."""
    events = _recent_events(site, follow_ups)
    missed = [_missed_at(events[age], events[age + 1 : age + 1 + USUAL_EVENTS]) for age in range(len(events) - 2)]
    if not missed:
        return np.zeros(site.count, dtype=bool)
    usually_missed = np.median([each.sum() for each in missed[1 : 1 + HABIT_EVENTS]] or 0)
    return missed[0] & (missed[0].sum() > MORE_THAN_USUAL * usually_missed)


def _missed_at(event: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """A series whose turn comes weeks into an event is not missed before then."""
    usual_turn = (earlier - np.nanmin(earlier, axis=1, keepdims=True)).max(axis=0)
    elapsed = np.nanmax(event) - np.nanmin(event)
    return np.isnan(event) & (usual_turn <= elapsed + ROUND_YEARS)


def _recent_events(site: Site, follow_ups: np.ndarray) -> np.ndarray:
    """Event x series, newest first: when each was first sampled in it, or NaN.

    An event lasts for half the usual gap between two.
    """
    record = site.record.where(site.so_far & (site.time <= site.now))
    # A visit for resamples alone is no event.
    days = np.unique(record.time[~(follow_ups | site.column("resample"))[record.rows]])
    length = time_between_events(site, site.now) / 2
    events: list[np.ndarray] = []
    end = np.inf
    while len(days) and len(events) <= USUAL_EVENTS + HABIT_EVENTS:
        start = days[-1] - length
        sampled = record.where((record.time > start) & (record.time <= end))
        events.append(sampled.smallest(sampled.time))
        days = days[days <= start]
        end = start
    sizes = np.array([np.count_nonzero(~np.isnan(each)) for each in events])
    # An earlier visit to a few wells must not make all the others look irregular.
    is_event = (sizes >= EVENT_SHARE * sizes.max(initial=0)) | (np.arange(len(events)) == 0)
    return np.array(events)[is_event]


def _moves(last: Samples, usual: Samples, was_exceeding: np.ndarray) -> dict[str, np.ndarray]:
    """The factors by which the last result lies below and above the usual ones. NaN where a series cannot show it.

    The second most extreme result is taken, so that a fault is still seen at the event after.
    """
    latest = last.largest(last.value)
    can_show = (usual.sizes >= FEWEST_RESULTS) & usual.nonnegative
    lowest = -_second_largest(usual, -usual.value)
    highest = _second_largest(usual, usual.value)
    # Where nondetects are usual, a lower reporting limit is no fall.
    is_always_detected = usual.nondetects <= 1
    fall = np.where(latest > 0, ratio(lowest, latest), FALL_TO_NOTHING)
    fall = np.where(can_show & is_always_detected & (lowest > 0), fall, np.nan)
    # Such a result shows nothing, and yet would clear the exceedance before it.
    fall[was_exceeding & is_always_detected & usual.nonnegative & ~(latest > 0)] = np.inf
    return {
        "fall": fall,
        "rise": np.where(can_show, ratio(latest, highest), np.nan),
    }


def _second_largest(samples: Samples, values: np.ndarray) -> np.ndarray:
    order = np.lexsort([-values, samples.owner])
    second = np.full(samples.count, np.nan)
    second[samples.sizes > 1] = values[order][samples.starts[samples.sizes > 1] + 1]
    return second


def _ties(last: Samples, usual: Samples) -> dict[str, np.ndarray]:
    """Whether each last detect equals the result of the event before, and how often that series' results do."""
    same = (np.diff(usual.value, prepend=np.nan) == 0) & (usual.place > 0)
    # Laplace's rule of succession, over one pair fewer than there are results.
    chance = (np.bincount(usual.owner, same, usual.count) + 1) / (usual.sizes + 1)
    before = usual.last(1)
    can_show = (last.nondetects == 0) & (before.nondetects == 0) & (usual.sizes >= FEWEST_RESULTS)
    return {"is_tie": last.largest_detect == before.largest_detect, "tie_chance": np.where(can_show, chance, np.nan)}


def _fallen_series(tables: Tables, sampled: np.ndarray) -> np.ndarray:
    fall = tables["series"]["fall"].where(sampled)
    return np.any([_together(tables, fall, factor, key) for key, factor in FALLS.items()], axis=0)


def _risen_series(tables: Tables, sampled: np.ndarray) -> np.ndarray:
    rise = tables["series"]["rise"].where(sampled)
    return _together(tables, rise, RISE, ("well",)) | _together(tables, rise, RISE, ("constituent",))


def _together(tables: Tables, move: pd.Series, factor: float, key: tuple[str, ...]) -> np.ndarray:
    """The series that moved by this factor, where most of those that share their key did."""
    has_moved = move > factor
    groups = _group_by_key(tables, has_moved.astype(float).where(move.notna()), key)
    fewest = 1 if len(key) == 2 else FEWEST_TOGETHER
    return (has_moved & (groups.transform("mean") >= MOST) & (groups.transform("sum") >= fewest)).to_numpy()


def _copied_series(tables: Tables, sampled: np.ndarray) -> np.ndarray:
    """The series of a site, a well or a constituent in which every detect repeats the last, beyond chance."""
    series = tables["series"]
    log_chance = np.log(series["tie_chance"].where(sampled))
    differs = log_chance.notna() & ~series["is_tie"]
    copied = np.zeros(len(series), dtype=bool)
    for key in ((), ("well",), ("constituent",)):
        groups = _group_by_key(tables, log_chance, key)
        is_unlikely = groups.transform("sum") < np.log(COPY_CHANCE / groups.ngroups)
        copied |= (is_unlikely & ~_group_by_key(tables, differs, key).transform("any") & log_chance.notna()).to_numpy()
    return copied


def _group_by_key(tables: Tables, values: pd.Series, key: tuple[str, ...]) -> "pd.api.typing.SeriesGroupBy":
    return values.groupby([tables["keys"][name] for name in key] or np.zeros(len(values)))
