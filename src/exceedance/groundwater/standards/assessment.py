"""Assessment and corrective action: whether each well meets its protection standard."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from exceedance.config.groundwater import Assessment
from exceedance.groundwater.background.history import known_now
from exceedance.groundwater.limits.distributions import DOUBLE_QUANTIFICATION
from exceedance.groundwater.site.labels import first_label
from exceedance.groundwater.site.samples import Samples
from exceedance.groundwater.site.site import SEMIANNUAL, Site
from exceedance.groundwater.standards.confidence import LEAST_VALUES, TREND, confidence_limits, extremes
from exceedance.groundwater.standards.levels import fixed_standards, with_background

#: From the gravest. Against a range, the first stands for "outside it" and the third for "inside it".
OUTCOMES = ("above_standard", "undecided", "below_standard", "not_assessed")
FAILS, UNDECIDED, MEETS, UNASSESSED = range(len(OUTCOMES))
#: A remedy is complete once the standard has been met for so long: 40 CFR 257.98(c)(2) and 258.58(e)(2).
REMEDY_YEARS = 3
#: A longer gap between results breaks those years. A yearly event may slip by a season.
LONGEST_GAP_YEARS = 1.25


class Assessed(NamedTuple):
    table: pd.DataFrame
    #: The band of each trend that decided an outcome.
    bands: pd.DataFrame
    #: The series whose standard an unruled outlier would have raised enough to better their outcome.
    cleared: np.ndarray


def assess(site: Site) -> Assessed | None:
    """Every series with a standard, on its results so far. With `assessment` in the config, background is one."""
    fixed = fixed_standards(site)
    if site.settings.assessment is None and not _has_standard(fixed).any():
        return None
    wanted = site.settings.assessment or Assessment()
    background = known_now(site)
    standards = with_background(site, fixed, background)
    listed = _has_standard(standards) & ~site.in_pool
    samples = _results(site, listed, wanted)
    whole, bands = confidence_limits(samples, site.by_the_guidance, wanted)
    table = _judge_against_standards(site, samples, whole, standards, wanted)

    cleared = np.zeros(site.count, dtype=bool)
    if (outliers := site.column("unruled")[background.rows]).any():
        strict = _judge_against_standards(
            site, samples, whole, with_background(site, fixed, background.where(~outliers)), wanted
        )
        cleared = listed & (strict["outcome"].array.codes < table["outcome"].array.codes)
        swapped = np.isin(site.source, site.source[cleared])
        table = pd.concat([table[~swapped], strict[swapped]]).sort_index()
    table = table[listed].astype(dict.fromkeys(("model", "parameter", "note", "tolerance_model"), "category"))
    bands = bands[bands["sid"].isin(table["sid"][table["parameter"] == TREND])]
    bands = bands.assign(row=site.times[bands["row"]]).rename(columns={"row": "time"}).astype({"sid": np.int32})
    return Assessed(table.reset_index(drop=True), bands, cleared)


def _has_standard(standards: pd.DataFrame) -> np.ndarray:
    return standards[["standard", "standard_lower"]].notna().any(axis=1).to_numpy()


def _results(site: Site, listed: np.ndarray, wanted: Assessment) -> Samples:
    """A well's results so far, whatever period is shown. Its own background counts only to make up the fewest."""
    interwell = (site.options["background"] != "").to_numpy()[site.sid]
    later = site.column("due") | interwell
    samples = site.samples((later | site.has_role("baseline")) & listed[site.sid] & site.so_far)
    recent = samples.sizes[samples.owner] - samples.place <= LEAST_VALUES
    samples = samples.where(later[samples.rows] | recent)
    # A result over the laboratory's range is more than the number given.
    over_range = site.column("above_range")[samples.rows]
    samples = replace(samples, value=np.where(over_range, np.nextafter(samples.value, np.inf), samples.value))
    return samples.last(wanted.last) if wanted.last else samples


def _judge_against_standards(
    site: Site, samples: Samples, whole: pd.DataFrame, standards: pd.DataFrame, wanted: Assessment
) -> pd.DataFrame:
    """The interval on the whole record decides, unless the latest results contradict it. Theirs then stands."""
    recent = samples.last(LEAST_VALUES)
    latest = extremes(recent, wanted)
    latest["upper"] = latest["upper"].mask(recent.where(site.column("above_range")[recent.rows]).sizes > 0)
    astray = (whole["parameter"] == TREND) & (
        whole["overshoots"] | (latest["lower"] > whole["upper"]) | (latest["upper"] < whole["lower"])
    )
    enough = samples.sizes >= LEAST_VALUES
    whole_fails, whole_meets = _against(whole, standards)
    whole_fails &= ~astray.to_numpy()
    latest_fail, latest_meet = _against(latest, standards)
    # A few high results say nothing about a low quantile.
    latest_fail &= (wanted.percentile or 0.5) >= 0.5
    too_few = whole[["lower", "upper"]].isna().all(axis=1).to_numpy()
    overruled = {
        f"the latest {LEAST_VALUES} results all fail the standard": latest_fail & ~whole_fails,
        f"the record as a whole meets the standard, but the latest {LEAST_VALUES} results do not bear that out": (
            whole_meets & ~latest_meet
        ),
        f"too few results for this confidence, and not all of the latest {LEAST_VALUES} meet the standard": (
            enough & too_few & ~latest_meet
        ),
        "the trend line has run below zero, or away from the latest results": astray.to_numpy(),
    }
    by_latest = np.any(list(overruled.values()), axis=0)
    limits = whole[latest.columns].mask(pd.Series(by_latest), latest, axis=0)

    one_ended = site.options["is_ph"] & standards[["standard", "standard_lower"]].isna().any(axis=1)
    fails = whole_fails | latest_fail
    # A background of nondetects cannot show that a detect under its reporting limit is no more than background.
    is_reporting_limit = (standards["source"] == "background") & (standards["tolerance_model"] == DOUBLE_QUANTIFICATION)
    unseen = is_reporting_limit & (recent.nondetects < recent.sizes)
    meets = whole_meets & latest_meet & ~(one_ended | unseen).to_numpy()
    notes = {
        f"fewer than {LEAST_VALUES} results": ~enough,
        **overruled,
        "pH needs a range, such as 6.5-8.5, to be shown to meet its standard": one_ended & ~fails,
        "the standard is a reporting limit, and the well has detects that the background could not have seen": (
            unseen & whole_meets
        ),
        f"the latest {LEAST_VALUES} results meet the standard, but the record as a whole does not": fails & latest_meet,
        "too few values, or no reporting limit, for a nonparametric limit at this confidence": (
            limits[["lower", "upper"]].isna().any(axis=1)
        ),
    }
    first, last = samples.end_rows()
    last_detect = samples.last(1).largest_detect
    outcome = np.select([fails, meets, by_latest | ~too_few], [FAILS, MEETS, UNDECIDED], UNASSESSED)
    meeting = _results_since_last_beyond(site, standards)
    years_met = meeting.largest(meeting.time) - meeting.smallest(meeting.time)
    if not site.dated:
        years_met /= site.settings.design.events_per_year or SEMIANNUAL
    columns = {
        "sid": site.series["sid"],
        **standards,
        "n": np.where(by_latest, recent.sizes, samples.sizes),
        "start": site.time_of(np.where(by_latest, recent.end_rows()[0], first)),
        "end": site.time_of(last),
        **limits,
        "outcome": pd.Categorical.from_codes(outcome, OUTCOMES),
        "met_since": site.time_of(meeting.end_rows()[0]),
        "met_for_three_years": (outcome == MEETS) & (np.round(years_met, 2) >= REMEDY_YEARS),
        "latest_fails": (last_detect > standards["standard"]) | (last_detect < standards["standard_lower"]),
        "note": first_label(notes),
    }
    return pd.DataFrame(columns)


def _results_since_last_beyond(site: Site, standards: pd.DataFrame) -> Samples:
    """Each series' results after the last that was, or may have been, beyond its standard, and after any long gap."""
    record = site.record.where(site.so_far)
    ceiling = standards["standard"].to_numpy()[record.owner]
    floor = standards["standard_lower"].to_numpy()[record.owner]
    beyond = (record.value > ceiling) | (record.value < floor) | site.column("above_range")[record.rows]
    before_a_gap = np.roll((np.diff(record.time, prepend=0) > LONGEST_GAP_YEARS) & (record.place > 0), -1) & site.dated
    last_beyond = record.largest(np.where(beyond | before_a_gap, record.time, np.nan))
    return record.where(~(record.time <= last_beyond[record.owner]))


def _against(limits: pd.DataFrame, standards: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Which intervals lie wholly beyond their standard, and which wholly meet it."""
    ceiling = standards["standard"].fillna(np.inf).to_numpy()
    floor = standards["standard_lower"].fillna(-np.inf).to_numpy()
    lower = limits["lower"].fillna(-np.inf).to_numpy()
    upper = limits["upper"].fillna(np.inf).to_numpy()
    return (lower > ceiling) | (upper < floor), (upper <= ceiling) & (lower >= floor)
