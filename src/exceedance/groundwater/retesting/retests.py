"""Follow each exceedance through its resamples."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from exceedance.core.tables import ABOVE, BELOW, NOT_ASSESSED, ranges, stack_frames
from exceedance.groundwater.retesting.comparison import Results
from exceedance.groundwater.site.samples import Samples
from exceedance.groundwater.site.site import DAYS_PER_YEAR, Site
from exceedance.stats.plans import RetestPlan

VERDICTS = ("verified", "awaiting_resample", "disconfirmed", "no_exceedance", "not_assessed")
VERIFIED, AWAITING, DISCONFIRMED, NO_EXCEEDANCE, UNASSESSED = range(len(VERDICTS))
#: At a well that has usually been sampled at least USUAL_DAYS apart, a sample within SAME_EVENT_DAYS of the last is
#: the same water, unless the file marks it as a resample.
SAME_EVENT_DAYS = 7
USUAL_DAYS = 28
#: In place of a test: a result that counts in none, and one that only shows a verified increase to go on.
SKIPPED = -1
CONTINUING = -2


@dataclass(frozen=True)
class Retests:
    """Masks have an entry per observation."""

    #: A row per initial exceedance, with its observation in `row` and that of its last result in `last`.
    increases: pd.DataFrame
    #: For each side, the results that counted in a test, or showed a verified increase to go on.
    counted: dict[str, np.ndarray]
    #: The results that served as resamples, that were not called for, and that came too soon to serve.
    resamples: np.ndarray
    spare: np.ndarray
    too_soon: np.ndarray


def follow(
    site: Site, outcomes: Results, status: np.ndarray, plans: pd.Categorical, lower: np.ndarray, upper: np.ndarray
) -> Retests:
    """`plans` has each observation's plan. A resample verifies only on its own side, so each side is followed alone."""
    judged = (status != NOT_ASSESSED) & (outcomes.closing == np.arange(len(status)))
    due = site.column("due")
    # Monitoring starts afresh when the background is frozen. An earlier exceedance may still take later resamples.
    periods = [(judged & due, due)]
    if (site.has_role("monitored") & ~due).any():
        periods.append((judged, ~due))
    sides = {"above": (status == ABOVE, upper)}
    if (status == BELOW).any():
        sides["below"] = (status == BELOW, lower)

    increases = []
    counted = {direction: np.zeros(len(status), dtype=bool) for direction in sides}
    served, spare, too_soon = np.zeros((3, len(status)), dtype=bool)
    for kept, may_start in periods:
        samples = site.samples(kept)
        rows = samples.rows
        marked = _marked_resamples(site, outcomes, samples)
        early = _too_soon(site, samples) & ~marked
        for direction, (outside, limit) in sides.items():
            test, outcome = walk(samples, outside[rows], marked, early, plans[rows])
            table, resamples = _increases(
                site, outcomes, samples, outside[rows] & may_start[rows], test, outcome, plans
            )
            table.insert(3, "limit", limit[table["row"]])
            table.insert(4, "direction", pd.Categorical([direction] * len(table), ["above", "below"]))
            increases.append(table)
            served[resamples] = True
            counted[direction][rows[(test != SKIPPED) & may_start[rows]]] = True
            spare[rows[marked]] = True
            too_soon[rows[(test == SKIPPED) & ~marked]] = True
    in_order = stack_frames(increases).sort_values("row", kind="stable", ignore_index=True)
    return Retests(in_order, counted, served, spare & ~np.any([*counted.values()], axis=0), too_soon)


def walk(
    samples: Samples, outside: np.ndarray, marked: np.ndarray, too_soon: np.ndarray, plans: pd.Categorical
) -> tuple[np.ndarray, np.ndarray]:
    """Step every series through its results at once. A test keeps the plan that its first result had.

    Returns the first result of the test that each result counts in; and, at each such first result, the outcome
    of its test. Tests with no exceedance in them are of no interest, and their outcome has no meaning.
    """
    rules = np.array([RetestPlan.named(name or "none")[1:] for name in plans.categories], dtype=int)
    test = np.where(marked, SKIPPED, np.arange(len(outside)))
    outcome = np.full(len(outside), AWAITING)
    passes, failures, opened = np.zeros((3, samples.count), dtype=int)
    standing = np.zeros(samples.count, dtype=bool)
    sizes = np.where(samples.where(outside).sizes > 0, samples.sizes, 0)
    for step in range(sizes.max(initial=0)):
        series = np.flatnonzero(sizes > step)
        at = samples.starts[series] + step
        is_open = passes[series] + failures[series] > 0
        standing[series] &= outside[at]
        test[at] = np.where(standing[series], CONTINUING, SKIPPED)
        counts = np.where(is_open, ~too_soon[at], ~marked[at]) & ~standing[series]
        series = series[counts]
        at = at[counts]
        is_open = is_open[counts]

        test[at] = opened[series] = np.where(is_open, opened[series], at)
        passes[series] += ~outside[at]
        failures[series] += outside[at]
        needed, fatal, first_clears = rules[plans.codes[opened[series]]].T
        failed = failures[series] >= fatal
        passed = (passes[series] >= needed) | ((first_clears == 1) & (failures[series] == 0))
        outcome[opened[series]] = np.select([failed, passed], [VERIFIED, DISCONFIRMED], AWAITING)
        passes[series[failed | passed]] = failures[series[failed | passed]] = 0
        standing[series] = outcome[opened[series]] == VERIFIED
    return test, outcome


def _increases(
    site: Site,
    judged: Results,
    samples: Samples,
    outside: np.ndarray,
    test: np.ndarray,
    outcome: np.ndarray,
    plans: pd.Categorical,
) -> tuple[pd.DataFrame, np.ndarray]:
    """A row for each test that holds an exceedance, and the observations that served as their resamples."""
    rows = samples.rows
    counted = np.flatnonzero(test >= 0)
    exceeding = counted[outside[counted]]
    tests, first = np.unique(test[exceeding], return_index=True)
    initial = exceeding[first]
    ends = counted[np.searchsorted(test[counted], tests, side="right") - 1]
    begins = np.searchsorted(counted, initial) + 1
    stops = np.searchsorted(counted, ends) + 1
    taken = stops - begins
    resamples = rows[counted[ranges(begins, taken)]]

    others = np.append(np.flatnonzero(test != CONTINUING), len(test))
    lasts = others[np.searchsorted(others, ends, side="right")] - 1

    row = rows[initial]
    verdict = outcome[tests]
    plan = plans[rows[tests]]
    most_samples = np.array([RetestPlan.named(name or "none").samples for name in plans.categories])[plan.codes]
    shown = list(map(_as_reported, judged.value[resamples].tolist(), judged.nondetect[resamples].tolist()))
    increases = {
        "sid": samples.owner[initial].astype(np.int32),
        "time": site.times[row],
        "observed": judged.value[row],
        "plan": plan,
        "outcome": pd.Categorical.from_codes(verdict, VERDICTS),
        "resamples": taken,
        "resample_times": _join_texts(site.time_text(resamples), taken),
        "resample_values": _join_texts(shown, taken),
        "decided": site.time_of(np.where(verdict == AWAITING, -1, rows[ends])),
        "continued_to": site.time_of(np.where(lasts > ends, rows[lasts], -1)),
        "remaining": most_samples - (stops - np.searchsorted(counted, tests)),
        "row": row,
        "last": rows[lasts],
    }
    return pd.DataFrame(increases), resamples


def _marked_resamples(site: Site, judged: Results, samples: Samples) -> np.ndarray:
    """The results that the file marks as resamples. One stands in for a routine result that could not be judged."""
    event = np.cumsum(~site.column("resample"))[samples.rows]
    single = np.bincount(judged.closing[judged.closing >= 0], minlength=len(site.sid))[samples.rows] == 1
    return (np.diff(event, prepend=-1) == 0) & (samples.place > 0) & single


def _too_soon(site: Site, samples: Samples) -> np.ndarray:
    """What is usual for a well is judged by its earlier samples alone, so that later ones cannot change it."""
    if not site.dated:
        return np.zeros(len(samples.rows), dtype=bool)
    routine = ~site.column("resample")
    record = site.record
    short_gap = (_days_since_last(record) < USUAL_DAYS) & routine
    votes = np.where(short_gap, 1, -1) * (routine & (record.place > 0))
    before = np.cumsum(votes) - votes
    frequent = before > before[record.starts[record.owner]]
    return (_days_since_last(samples) < SAME_EVENT_DAYS) & (routine & ~frequent)[samples.rows]


def _days_since_last(samples: Samples) -> np.ndarray:
    days = np.round(np.diff(samples.time, prepend=np.nan) * DAYS_PER_YEAR)
    return np.where(samples.place > 0, days, np.inf)


def _join_texts(texts: list[str], counts: np.ndarray) -> pd.api.extensions.ExtensionArray:
    stops = np.cumsum(counts).tolist()
    return pd.array(
        ["; ".join(texts[start:stop]) for start, stop in zip([0, *stops], stops, strict=False)], dtype="str"
    )


def _as_reported(value: float, nondetect: bool) -> str:
    if np.isnan(value):
        return "ND"
    return f"<{value:.6g}" if nondetect else f"{value:.6g}"
