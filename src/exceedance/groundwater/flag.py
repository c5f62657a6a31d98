"""Judge the monitored results, follow exceedances to a verdict, and test against standards."""

import numpy as np
import pandas as pd

from exceedance.config.groundwater import Groundwater
from exceedance.groundwater.assessment import assess
from exceedance.groundwater.charts import control_charts
from exceedance.groundwater.comparison import Results, compare, results
from exceedance.groundwater.retests import AWAITING, SAME_EVENT_DAYS, follow
from exceedance.groundwater.site import Site
from exceedance.groundwater.trends import trends
from exceedance.groundwater.update import update_checks
from exceedance.groundwater.verdicts import series_verdicts, well_table
from exceedance.tables import ABOVE, NOT_ASSESSED, STATUSES, WITHIN, Tables, by_series, stacked


def flag(block: Tables, settings: Groundwater) -> Tables:
    site = Site(block, settings)
    found, count = results(site), len(site.sid)
    limits = [block["limits"][index * count : (index + 1) * count] for index in range(len(settings.method))]
    bounds = [(each["lower"].to_numpy(), each["upper"].to_numpy()) for each in limits]
    compared = [compare(site, found, *each) for each in bounds]

    status, remarks, tables = compared[0][0], {}, {}
    if (site.series["test"] == "control-chart").any():
        tables["control_charts"], signals = control_charts(site, found, status)
        remarks["the cumulative sum is over its limit"] = signals = signals[status[signals] == WITHIN]
        status[signals] = ABOVE
    retests = follow(site, found, status, *bounds[0])
    remarks["a resample that no open exceedance called for: it starts no test"] = retests.spare
    remarks[f"under {SAME_EVENT_DAYS} days after the last sample: too soon to be a resample"] = retests.too_soon
    remarks["an outlier, kept in the background"] = np.flatnonzero(site.column("outlier"))
    kept = np.bincount(site.background.informative.rows, minlength=count) > 0
    has_detects = (site.series["nondetect_share"] < 1).to_numpy()[site.sid]
    remarks["its reporting limit is above every detect, so it does not set the limit"] = np.flatnonzero(
        site.has_role("baseline") & site.nondetect & ~kept & has_detects
    )

    series, latest = series_verdicts(site, retests, status != NOT_ASSESSED)
    served = np.bincount(retests.resamples, minlength=count) > 0
    by_method = [
        _limits(site, found, index, limits[index], codes, _notes(site, notes, remarks), served)
        for index, (codes, notes) in enumerate(compared)
    ]
    increases = retests.increases
    due = increases[increases["outcome"].array.codes == AWAITING].rename(columns={"resamples": "taken"})
    checks = stacked([block["checks"], update_checks(site, series["verdict"].array.codes <= AWAITING)])
    tables |= {
        "series": series,
        "limits": by_series(stacked(by_method)),
        "increases": increases.drop(columns=["remaining", "row", "last"]).assign(latest=latest),
        "resamples": due[["sid", "time", "observed", "limit", "plan", "taken", "remaining"]]
        .assign(last_sampled=site.times[due["last"]])
        .reset_index(drop=True),
        "checks": by_series(checks),
        "wells": well_table(site, series, block.get("wells")),
    }
    return (
        {name: table for name, table in block.items() if name != "observations"} | tables | trends(site) | assess(site)
    )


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
    found: Results,
    method: int,
    limits: pd.DataFrame,
    status: np.ndarray,
    notes: pd.Categorical,
    served: np.ndarray,
) -> pd.DataFrame:
    given = site.observations
    columns = {
        **{name: given[name] for name in ("sid", "time", "role")},
        "method": pd.Categorical.from_codes(np.full(len(given), method, dtype=np.int8), site.settings.method),
        "observed": site.value,
        **{name: column.to_numpy() for name, column in limits.items()},
        "status": pd.Categorical.from_codes(status, STATUSES, validate=False),
        "note": notes,
        "compared": found.value,
        **{name: given[name] for name in ("nondetect", "estimated", "above_range")},
        "resample": served,
        "outlier": given["outlier"],
    }
    return pd.DataFrame(columns, copy=False)
