"""Judge the results, follow exceedances to a verdict, and test against standards.

Every determination is made on the whole record. Only then does `monitor` choose what is shown.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from exceedance.config.groundwater import Groundwater
from exceedance.core.tables import ABOVE, BELOW, NOT_ASSESSED, STATUSES, WITHIN, Tables, by_series, ranges, stack_frames
from exceedance.groundwater.background.update_checks import update_checks
from exceedance.groundwater.retesting.comparison import UNSEEN, Results, compare, results
from exceedance.groundwater.retesting.control_charts import control_charts
from exceedance.groundwater.retesting.demonstrations import apply_demonstrations
from exceedance.groundwater.retesting.retests import AWAITING, SAME_EVENT_DAYS, Retests, follow
from exceedance.groundwater.review.reasons import Evidence, reviews
from exceedance.groundwater.site.labels import first_label
from exceedance.groundwater.site.site import Site
from exceedance.groundwater.standards.assessment import assess
from exceedance.groundwater.standards.trends import trends
from exceedance.groundwater.verdict import feed
from exceedance.groundwater.verdict.outcomes import series_verdicts, shown_increases, stopped_series, well_table
from exceedance.groundwater.verdict.states import OUTCOMES, held_for_review, latest_event, result_outcomes, with_states

#: The notes on a result that counted in no test, or that only a control chart flagged.
SUMMED = "the cumulative sum is over its limit"
SPARE = "a resample that no open exceedance called for: it starts no test"
TOO_SOON = f"under {SAME_EVENT_DAYS} days after the last sample: too soon to be a resample"
OUT_OF_TEST = (SUMMED, SPARE, TOO_SOON)


def flag(block: Tables, settings: Groundwater) -> Tables:
    """The step that compares results with their limits, follows their resamples, and gives each series its state."""
    site = Site(block, settings)
    bases = block["backgrounds"]
    basis = site.column("basis")
    judged = results(site, bases, basis)
    count = len(site.sid)
    limits = [block["limits"][index * count : (index + 1) * count] for index in range(len(settings.method))]
    bounds = [(each["lower"].to_numpy(), each["upper"].to_numpy()) for each in limits]
    compared = [compare(judged, bases, basis, *each) for each in bounds]

    status, notes = compared[0]
    tables = {name: table for name, table in block.items() if name != "observations"} | trends(site)
    summed = np.zeros(count, dtype=bool)
    if (site.series["test"] == "control-chart").any():
        tables["control_charts"], signals = control_charts(site, judged, status)
        summed[signals] = status[signals] == WITHIN
        status[summed] = ABOVE
    retests = follow(site, judged, status, bases["plan"].array[basis], *bounds[0])
    retests = replace(
        retests,
        increases=apply_demonstrations(site, _describe_increases(site, retests.increases, bases, judged, status)),
    )
    stopped = stopped_series(site, site.now)
    increases = shown_increases(site, retests, stopped)
    series = series_verdicts(site, retests, increases, status != NOT_ASSESSED, np.asarray(notes == UNSEEN), stopped)
    event_start = latest_event(site, stopped)
    series = with_states(site, series, increases, event_start)
    series = series.assign(**feed.measure(site, retests.resamples, status == ABOVE))

    if assessed := assess(site):
        # A series with a standard shows the band that decided its outcome, and no other.
        bands = tables["trend_bands"]
        tables["trend_bands"] = by_series(
            stack_frames([bands[~bands["sid"].isin(assessed.table["sid"])], assessed.bands])
        )
        tables["assessment"] = assessed.table
    against_standard = tables["assessment"].set_index("sid")["outcome"] if assessed else pd.Series(dtype="str")
    series["standard_state"] = pd.Categorical(against_standard.astype("str").reindex(series["sid"], fill_value=""))
    reviewed = reviews(site, Evidence(series, status, retests.increases, assessed))
    series = held_for_review(series, reviewed)
    unresolved = retests.increases["sid"][retests.increases["outcome"].array.codes <= AWAITING]
    updates, holding_updates = update_checks(site, np.isin(series["sid"], unresolved))

    remarks = _remarks(site, retests, summed)
    outcomes = np.where(
        site.has_role("monitored"), result_outcomes(judged, status, retests.increases), len(OUTCOMES) - 1
    )
    of_results = {"resample": retests.resamples, "outcome": pd.Categorical.from_codes(outcomes, OUTCOMES)}
    by_method = [
        _limits(site, judged, index, limits[index], codes, _notes(site, notes, remarks)).assign(**of_results)
        for index, (codes, notes) in enumerate(compared)
    ]
    due = increases[(increases["outcome"].array.codes == AWAITING) & ~increases["explained"]].rename(
        columns={"resamples": "taken"}
    )
    return tables | {
        "series": series,
        "site": block["site"].assign(latest=_as_given(site, site.now), event_start=_as_given(site, event_start)),
        "limits": by_series(stack_frames(by_method)),
        "increases": increases.drop(columns=["remaining", "row", "last", "current"]),
        "resamples": due[["sid", "time", "observed", "limit", "plan", "taken", "remaining"]]
        .assign(last_sampled=site.times[due["last"]])
        .reset_index(drop=True),
        "reviews": reviewed,
        "outliers": _awaiting_rulings(site, reviewed, holding_updates),
        "checks": by_series(stack_frames([block["checks"], updates])),
        "wells": well_table(site, series, block.get("wells")),
    }


def _as_given(site: Site, time: float) -> Any:
    return site.time_of(np.append(np.flatnonzero(site.time == time), -1)[:1])


def _describe_increases(
    site: Site, increases: pd.DataFrame, bases: pd.DataFrame, judged: Results, status: np.ndarray
) -> pd.DataFrame:
    """With the basis of each, its results beyond the limit, and how many of them the calibrated limit would flag."""
    row = increases["row"].to_numpy()
    basis = site.column("basis")[row]
    is_rise = (increases["direction"] == "above").to_numpy()
    other_limit = np.where(
        is_rise, bases["calibrated_upper"].to_numpy()[basis], bases["calibrated_lower"].to_numpy()[basis]
    )
    lengths = increases["last"].to_numpy() - row + 1
    rows = ranges(row, lengths)
    owner = np.arange(len(row)).repeat(lengths)
    beyond = status[rows] == np.where(is_rise, ABOVE, BELOW)[owner]
    also = beyond & (np.where(is_rise, 1, -1)[owner] * (judged.value[rows] - other_limit[owner]) > 0)
    return increases.assign(
        basis=basis,
        results=np.bincount(owner[beyond], minlength=len(row)),
        calibrated_limit=other_limit,
        beyond_calibrated=np.where(np.isnan(other_limit), np.nan, np.bincount(owner[also], minlength=len(row))),
    )


def _awaiting_rulings(site: Site, reviewed: pd.DataFrame, holding_updates: np.ndarray) -> pd.DataFrame:
    """The `outliers` table: the suspect values that hold a series for review, or hold up an update."""
    held = reviewed["sid"][reviewed["code"].isin(["suspect_limit", "suspect_standard"]) & (reviewed["ruling"] == "")]
    background = site.background
    holding_series = background.rows[
        np.isin(background.owner, site.source[held]) & site.column("suspect")[background.rows]
    ]
    rows = np.union1d(holding_series, holding_updates)
    columns = {
        "sid": site.sid[rows].astype(np.int32),
        "time": site.times[rows],
        "observed": site.value[rows],
        "holds": first_label({"review": np.isin(rows, holding_series)}, "update"),
    }
    return pd.DataFrame(columns)


def _remarks(site: Site, retests: Retests, summed: np.ndarray) -> dict[str, np.ndarray]:
    """What there is to say of single observations. A later remark outranks an earlier one."""
    informative = np.bincount(site.background.informative.rows, minlength=len(site.sid)) > 0
    has_detects = (site.series["nondetect_share"] < 1).to_numpy()[site.sid]
    return {
        SUMMED: summed,
        SPARE: retests.spare,
        TOO_SOON: retests.too_soon,
        "an outlier, kept in the background": site.column("outlier") | site.column("suspect"),
        "its reporting limit is above every detect, so it does not set the limit": (
            site.has_role("baseline") & site.nondetect & ~informative & has_detects
        ),
    }


def _notes(site: Site, notes: pd.Categorical, remarks: dict[str, np.ndarray]) -> pd.Categorical:
    """One note for each observation: why it is excluded, else a remark on it, else how it was compared."""
    reasons = site.observations["note"].array
    labels = pd.Index([*notes.categories, *remarks, *reasons.categories]).unique()
    codes = notes.codes.astype(np.int32)
    for remark, rows in remarks.items():
        codes[rows] = labels.get_loc(remark)
    codes = np.where(reasons == "", codes, labels.get_indexer(reasons.categories)[reasons.codes])
    return pd.Categorical.from_codes(codes, labels, validate=False)


def _limits(
    site: Site,
    judged: Results,
    method: int,
    limits: pd.DataFrame,
    status: np.ndarray,
    notes: pd.Categorical,
) -> pd.DataFrame:
    given = site.observations
    shown = site.has_role("monitored")
    columns = {
        **{name: given[name] for name in ("sid", "time", "role")},
        "method": pd.Categorical.from_codes(np.full(len(given), method, dtype=np.int8), site.settings.method),
        "observed": site.value,
        **{name: column.to_numpy() for name, column in limits.items()},
        "status": pd.Categorical.from_codes(np.where(shown, status, NOT_ASSESSED), STATUSES, validate=False),
        "note": notes,
        "compared": np.where(shown, judged.value, np.nan),
        **{name: given[name] for name in ("nondetect", "estimated", "above_range")},
        "resample": False,
        "outlier": given["outlier"],
        "basis": given["basis"],
        "ruled_out": given["ruled_out"],
    }
    return pd.DataFrame(columns, copy=False)
