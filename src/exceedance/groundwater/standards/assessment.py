"""Assessment and corrective action: whether each well meets its protection standard."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from exceedance.groundwater.background.history import known_now
from exceedance.groundwater.limits.distributions import DOUBLE_QUANTIFICATION
from exceedance.groundwater.retesting.demonstrations import explain_levels
from exceedance.groundwater.site.labels import first_label
from exceedance.groundwater.site.samples import Samples
from exceedance.groundwater.site.site import SEMIANNUAL, Site
from exceedance.groundwater.standards.confidence import LEAST_VALUES, confidence_limits
from exceedance.groundwater.standards.levels import fixed_standards, has_standard, takes_background, with_background

#: From the gravest. Against a range, the first stands for "outside it" and the third for "inside it".
OUTCOMES = ("above_standard", "undecided", "below_standard", "not_assessed")
FAILS, UNDECIDED, MEETS, UNASSESSED = range(len(OUTCOMES))
#: A remedy is complete once the standard has been met for so long: 40 CFR 257.98(c)(2) and 258.58(e)(2).
REMEDY_YEARS = 3
#: A longer gap between results breaks those years. A yearly event may slip by a season.
LONGEST_GAP_YEARS = 1.25
#: Those years are tested at each event, but no more often than this, which bounds the work on a logger's record.
SHORTEST_STEP_YEARS = 0.05


class Assessed(NamedTuple):
    table: pd.DataFrame
    #: The band of each trend that decided an outcome.
    bands: pd.DataFrame
    #: For every series: how many of its latest four results are beyond the standard, and how many are detects.
    beyond: np.ndarray
    detects: np.ndarray
    #: The outcome that each would have without its background's suspect values.
    strict: np.ndarray


def assess(site: Site) -> Assessed | None:
    """Every series with a standard, on its results so far."""
    fixed = fixed_standards(site)
    if not (has_standard(fixed) | takes_background(site, fixed)).any():
        return None
    background = known_now(site)
    standards = with_background(site, fixed, background)
    listed = has_standard(standards) & ~site.in_pool
    known = listed[site.sid] & site.so_far
    samples = _results(site, known)
    limits, bands = _limits(site, samples)
    outcome, note = _judge(site, samples, limits, standards)

    def outcome_of(earlier: Samples) -> np.ndarray:
        return _judge(site, earlier, _limits(site, earlier)[0], standards)[0]

    def fails_on(observations: np.ndarray) -> np.ndarray:
        return outcome_of(_results(site, observations)) == FAILS

    def is_met_on(observations: np.ndarray) -> np.ndarray:
        earlier = _results(site, observations)
        return (outcome_of(earlier) == MEETS) & (_recently_beyond(earlier, standards).sizes == 0)

    beyond = _recently_beyond(samples, standards)
    first, last = samples.end_rows()
    last_detect = samples.last(1).largest_detect
    met_since, is_complete = _met_since(site, site.samples(known), (outcome == MEETS) & (beyond.sizes == 0), is_met_on)
    columns = {
        "sid": site.series["sid"],
        **standards,
        "n": samples.sizes,
        "start": site.time_of(first),
        "end": site.time_of(last),
        **limits,
        "outcome": pd.Categorical.from_codes(outcome, OUTCOMES),
        "met_since": site.time_of(met_since),
        "met_for_three_years": is_complete,
        "latest_fails": (last_detect > standards["standard"]) | (last_detect < standards["standard_lower"]),
        "note": note,
    }
    table = explain_levels(site, pd.DataFrame(columns), fails_on)
    table = table[listed].astype(dict.fromkeys(("model", "parameter", "tolerance_model"), "category"))
    bands = bands.assign(row=site.times[bands["row"]]).rename(columns={"row": "time"}).astype({"sid": np.int32})

    recent = samples.last(LEAST_VALUES)
    strict = outcome
    if (is_suspect := site.column("suspect")[background.rows]).any():
        strict, _ = _judge(site, samples, limits, with_background(site, fixed, background.where(~is_suspect)))
    return Assessed(table.reset_index(drop=True), bands, beyond.sizes, recent.sizes - recent.nondetects, strict)


def _results(site: Site, known: np.ndarray) -> Samples:
    """A well's results among those known, whatever period is shown. Its background only makes up the fewest."""
    interwell = (site.options["background"] != "").to_numpy()[site.sid]
    later = site.column("due") | interwell
    samples = site.samples((later | site.has_role("baseline")) & known)
    recent = samples.sizes[samples.owner] - samples.place <= LEAST_VALUES
    samples = samples.where(later[samples.rows] | recent)
    # A result over the laboratory's range is more than the number given.
    over_range = site.column("above_range")[samples.rows]
    samples = replace(samples, value=np.where(over_range, np.nextafter(samples.value, np.inf), samples.value))
    most = site.settings.assessment.last
    return samples.last(most) if most else samples


def _limits(site: Site, samples: Samples) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A level that has lately been over the laboratory's range has no upper limit."""
    limits, bands = confidence_limits(samples, site.by_the_guidance, site.settings.assessment)
    recent = samples.last(LEAST_VALUES)
    is_unbounded = recent.where(site.column("above_range")[recent.rows]).sizes > 0
    return limits.assign(upper=limits["upper"].mask(is_unbounded)), bands


def _judge(
    site: Site, samples: Samples, limits: pd.DataFrame, standards: pd.DataFrame
) -> tuple[np.ndarray, pd.Categorical]:
    """Each series' place in OUTCOMES, and a note."""
    fails, is_within = _against(limits, standards)
    one_ended = site.options["is_ph"] & standards[["standard", "standard_lower"]].isna().any(axis=1)
    # A background of nondetects cannot show that a detect under its reporting limit is no more than background.
    is_reporting_limit = (standards["source"] == "background") & (standards["tolerance_model"] == DOUBLE_QUANTIFICATION)
    recent = samples.last(LEAST_VALUES)
    unseen = is_reporting_limit & (recent.nondetects < recent.sizes)
    meets = is_within & ~(one_ended | unseen).to_numpy()
    lacks = limits[["lower", "upper"]].isna()
    notes = {
        f"fewer than {LEAST_VALUES} results": samples.sizes < LEAST_VALUES,
        "pH needs a range, such as 6.5-8.5, to be shown to meet its standard": one_ended & ~fails,
        "the standard is a reporting limit, and the well has detects that the background could not have seen": (
            unseen & is_within
        ),
        "too few values for a nonparametric limit at this confidence, or one with no upper bound": lacks.any(axis=1),
    }
    return np.select([fails, meets, ~lacks.all(axis=1)], [FAILS, MEETS, UNDECIDED], UNASSESSED), first_label(notes)


def _recently_beyond(samples: Samples, standards: pd.DataFrame) -> Samples:
    """The detects among each series' latest four results that are beyond its standard."""
    recent = samples.last(LEAST_VALUES)
    ceiling = standards["standard"].to_numpy()[recent.owner]
    floor = standards["standard_lower"].to_numpy()[recent.owner]
    return recent.where(~recent.nondetect & ((recent.value > ceiling) | (recent.value < floor)))


def _met_since(
    site: Site, record: Samples, meets: np.ndarray, is_met_on: Callable[[np.ndarray], np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """The observation from which the test has been met at every event, and whether that is REMEDY_YEARS ago.

    The test is made again at each earlier event, until it is not met or those years are complete. An event counts only
    if the latest four results then bore the test out.
    """
    per_year = 1 if site.dated else site.settings.design.events_per_year or SEMIANNUAL
    record = replace(record, time=record.time / per_year)
    latest = record.largest(record.time)
    met_from = latest.copy()
    since = np.where(meets, record.end_rows()[1], -1)
    is_complete = np.zeros(site.count, dtype=bool)
    going = meets.copy()
    while going.any():
        record = record.where((record.time <= met_from[record.owner] - SHORTEST_STEP_YEARS) & going[record.owner])
        before = record.largest(record.time)
        going &= met_from - before <= LONGEST_GAP_YEARS
        going &= is_met_on(np.bincount(record.rows, minlength=len(site.sid)) > 0)
        met_from[going] = before[going]
        since[going] = record.end_rows()[1][going]
        is_complete |= going & (np.round(latest - met_from, 2) >= REMEDY_YEARS)
        going &= ~is_complete
    return since, is_complete


def _against(limits: pd.DataFrame, standards: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Which intervals lie wholly beyond their standard, and which wholly meet it."""
    ceiling = standards["standard"].fillna(np.inf).to_numpy()
    floor = standards["standard_lower"].fillna(-np.inf).to_numpy()
    lower = limits["lower"].fillna(-np.inf).to_numpy()
    upper = limits["upper"].fillna(np.inf).to_numpy()
    return (lower > ceiling) | (upper < floor), (upper <= ceiling) & (lower >= floor)
