"""Follow each exceedance through its resamples."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from exceedance.groundwater.comparison import Results
from exceedance.groundwater.samples import Samples
from exceedance.groundwater.site import DAYS_PER_YEAR, Site
from exceedance.intervals.plans import Plan
from exceedance.tables import ABOVE, NOT_ASSESSED, WITHIN, ranges

VERDICTS = ("verified", "awaiting_resample", "disconfirmed", "no_exceedance", "not_assessed")
VERIFIED, AWAITING, DISCONFIRMED, NO_EXCEEDANCE, UNASSESSED = range(len(VERDICTS))
#: At a well that is usually sampled at least USUAL_DAYS apart, a sample within SAME_EVENT_DAYS of the last is the same
#: water, unless the file marks it as a resample.
SAME_EVENT_DAYS, USUAL_DAYS = 7, 28
#: In place of a test: a result that counts in none, and one that only shows a verified increase to go on.
SKIPPED, CONTINUING = -1, -2


@dataclass(frozen=True)
class Retests:
    #: A row per initial exceedance, with its observation in `row` and that of its last result in `last`.
    increases: pd.DataFrame
    #: The observations that served as resamples, that were not called for, and that came too soon to serve.
    resamples: np.ndarray
    spare: np.ndarray
    too_soon: np.ndarray
    #: Each series' last observation that counted in a test, or -1.
    last_counted: np.ndarray


def follow(site: Site, found: Results, status: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> Retests:
    samples = site.samples((status != NOT_ASSESSED) & (found.closing == np.arange(len(status))))
    rows, names = samples.rows, site.series["plan"].array
    plans = np.array([Plan.named(name or "none")[1:] for name in names.categories], dtype=int)[names.codes]
    outside, marked = status[rows] != WITHIN, _marked(site, samples)
    test, outcome = _walk(samples, outside, marked, _too_soon(site, samples) & ~marked, plans)

    counted = np.flatnonzero(test >= 0)
    tests, first = np.unique(test[counted[outside[counted]]], return_index=True)
    initial = counted[outside[counted]][first]
    ends = counted[np.searchsorted(test[counted], tests, side="right") - 1]
    begins, stops = np.searchsorted(counted, initial) + 1, np.searchsorted(counted, ends) + 1
    taken = stops - begins
    resamples = rows[counted[ranges(begins, taken)]]

    others = np.append(np.flatnonzero(test != CONTINUING), len(test))
    lasts = others[np.searchsorted(others, ends, side="right")] - 1

    row, sid, verdict = rows[initial], samples.owner[initial], outcome[tests]
    shown = [
        ("<" if nondetect else "") + f"{value:.6g}" if value == value else "ND"
        for value, nondetect in zip(found.value[resamples].tolist(), found.nondetect[resamples].tolist(), strict=True)
    ]
    increases = {
        "sid": sid.astype(np.int32),
        "time": site.times[row],
        "observed": found.value[row],
        "limit": np.where(status[row] == ABOVE, upper[row], lower[row]),
        "direction": pd.Categorical.from_codes((status[row] != ABOVE).astype(int), ["above", "below"]),
        "plan": names[sid],
        "outcome": pd.Categorical.from_codes(verdict, VERDICTS),
        "resamples": taken,
        "resample_times": _joined(site.time_text(resamples), taken),
        "resample_values": _joined(shown, taken),
        "decided": site.time_of(np.where(verdict == AWAITING, -1, rows[ends])),
        "continued_to": site.time_of(np.where(lasts > ends, rows[lasts], -1)),
        "remaining": plans[sid, :2].sum(axis=1) - 1 - (stops - np.searchsorted(counted, tests)),
        "row": row,
        "last": rows[lasts],
    }
    skipped = test == SKIPPED
    last = samples.where(~skipped).end_rows()[1]
    return Retests(pd.DataFrame(increases), resamples, rows[skipped & marked], rows[skipped & ~marked], last)


def _walk(
    samples: Samples, outside: np.ndarray, marked: np.ndarray, too_soon: np.ndarray, plans: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Step every series through its results at once.

    Returns the first result of the test that each result counts in; and, at each such first result, the outcome
    of its test. Tests with no exceedance in them are of no interest, and their outcome has no meaning.
    """
    test, outcome = np.where(marked, SKIPPED, np.arange(len(outside))), np.full(len(outside), AWAITING)
    passes, failures, opened = np.zeros((3, samples.count), dtype=int)
    standing = np.zeros(samples.count, dtype=bool)
    sizes = np.where(samples.where(outside).sizes > 0, samples.sizes, 0)
    for step in range(sizes.max(initial=0)):
        series = np.flatnonzero(sizes > step)
        at, is_open = samples.starts[series] + step, passes[series] + failures[series] > 0
        counts = np.where(is_open, ~too_soon[at], ~marked[at])
        standing[series] &= outside[at]
        test[at], counts = np.where(standing[series], CONTINUING, SKIPPED), counts & ~standing[series]
        series, at, is_open = series[counts], at[counts], is_open[counts]
        test[at] = opened[series] = np.where(is_open, opened[series], at)
        passes[series] += ~outside[at]
        failures[series] += outside[at]
        needed, fatal, first_clears = plans[series].T
        failed = failures[series] >= fatal
        passed = (passes[series] >= needed) | ((first_clears == 1) & (failures[series] == 0))
        outcome[opened[series]] = np.select([failed, passed], [VERIFIED, DISCONFIRMED], AWAITING)
        passes[series[failed | passed]] = failures[series[failed | passed]] = 0
        standing[series] = outcome[opened[series]] == VERIFIED
    return test, outcome


def _marked(site: Site, samples: Samples) -> np.ndarray:
    """The results that the file marks as resamples. One stands in for a routine result that could not be judged."""
    event = np.cumsum(~site.column("resample"))[samples.rows]
    single = (site.series["mean_of"].to_numpy() == 1)[samples.owner]
    return (np.diff(event, prepend=-1) == 0) & (samples.place > 0) & single


def _too_soon(site: Site, samples: Samples) -> np.ndarray:
    if not site.dated:
        return np.zeros(len(samples.rows), dtype=bool)
    days = np.round(np.diff(samples.time, prepend=-np.inf) * DAYS_PER_YEAR)
    sparse = site.usual_gap * DAYS_PER_YEAR >= USUAL_DAYS - 0.5
    return (
        (days < SAME_EVENT_DAYS) & (samples.place > 0) & sparse[samples.owner] & ~site.column("resample")[samples.rows]
    )


def _joined(texts: list[str], counts: np.ndarray) -> pd.api.extensions.ExtensionArray:
    stops = np.cumsum(counts).tolist()
    return pd.array(
        ["; ".join(texts[start:stop]) for start, stop in zip([0, *stops], stops, strict=False)], dtype="str"
    )
