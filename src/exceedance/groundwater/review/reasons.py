"""Why a series' all-clear is in doubt. Each reason rests on one result, and ends with a ruling dated on or after it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from exceedance.core.tables import WITHIN, stack_frames
from exceedance.core.windows import ends
from exceedance.groundwater.retesting.retests import AWAITING
from exceedance.groundwater.site.options import select_series
from exceedance.groundwater.site.site import Site
from exceedance.groundwater.standards.assessment import FAILS, MEETS, OUTCOMES, Assessed

#: A reporting limit is far above the usual at over this many times the highest that is common in the background.
HIGH_LIMIT_FACTOR = 3
#: Exceedances keep coming back when so many of the latest routine results began one: three years of a quarterly site.
RECURRING = 3
RECENT_RESULTS = 12
#: The latest four results are all beyond a standard when every detect is, and at most one is a nondetect.
FEWEST_BEYOND = 3

REASONS = {
    "over_standard": "recent results are beyond the standard, though the test finds no significant level",
    "suspect_standard": "its outcome against the standard rests on a suspect background value",
    "suspect_limit": "its latest result passes only because of a suspect background value",
    "recurring": "its exceedances keep coming back",
    "high_reporting_limit": "its latest reporting limit is too high to tell",
}
#: These doubt the outcome against a standard, and so hold even beside an increase.
OF_THE_STANDARD = ("over_standard", "suspect_standard")


class Evidence(NamedTuple):
    """What the method has found. `status` has an entry per observation, and `increases` is the whole record's."""

    series: pd.DataFrame
    status: np.ndarray
    increases: pd.DataFrame
    assessed: Assessed | None


def reviews(site: Site, evidence: Evidence) -> pd.DataFrame:
    """The `reviews` table: each series and reason, with its result and any ruling."""
    series = evidence.series
    last = site.samples(site.so_far).end_rows()[1]
    rows = {
        **{code: np.where(holds, last, -1) for code, holds in _against_standards(site, evidence).items()},
        **{code: np.where(holds, last, -1) for code, holds in _of_latest_pass(site, evidence, last).items()},
        "recurring": _latest_recurrence(site, evidence.increases),
    }
    is_clear = (series["latest_verdict"].array.codes > AWAITING) & ~series["stopped"].to_numpy()
    parts = []
    for code, reason in REASONS.items():
        row = rows.get(code, np.full(site.count, -1))
        row = row[(row >= 0) & ~site.in_pool & (is_clear | (code in OF_THE_STANDARD))]
        columns = {
            "sid": site.sid[row].astype(np.int32),
            "code": pd.Categorical([code] * len(row), list(REASONS)),
            "reason": pd.Categorical([reason] * len(row), list(REASONS.values())),
            "time": site.times[row],
            "observed": site.value[row],
            "nondetect": site.nondetect[row],
        }
        parts.append(pd.DataFrame(columns))
    return _with_rulings(site, stack_frames(parts).sort_values("sid", kind="stable", ignore_index=True))


def _against_standards(site: Site, evidence: Evidence) -> dict[str, np.ndarray]:
    if not (assessed := evidence.assessed):
        return {}
    table = assessed.table.set_index("sid").reindex(range(site.count))
    outcome = pd.Categorical(table["outcome"], OUTCOMES).codes
    is_no_ssl = outcome > FAILS
    is_live = ~evidence.series["stopped"].to_numpy()
    latest_fails = table["latest_fails"].eq(True).to_numpy()
    all_beyond = (assessed.beyond >= FEWEST_BEYOND) & (assessed.beyond == assessed.detects)
    # In a clean-up, a well that is not shown to meet its standard has no all-clear to withhold.
    is_clean_up = site.settings.programme == "corrective-action"
    contradicts = (outcome == MEETS) & (assessed.beyond > 0) & (latest_fails | is_clean_up)
    return {
        "over_standard": contradicts | (is_no_ssl & all_beyond & (not is_clean_up)),
        "suspect_standard": is_no_ssl
        & is_live
        & (assessed.strict < outcome)
        & ((assessed.strict == FAILS) | is_clean_up),
    }


def _of_latest_pass(site: Site, evidence: Evidence, last: np.ndarray) -> dict[str, np.ndarray]:
    """The row after the last stands for "no row"."""
    series = evidence.series
    passes = np.append(evidence.status == WITHIN, False)[last]
    value = np.append(site.value, np.nan)[last]
    nondetect = np.append(site.nondetect, False)[last]
    would_exceed = (value > series["strict_upper"].to_numpy()) | (value < series["strict_lower"].to_numpy())
    usual_limit = site.background.highest_limit[site.source]
    is_too_high = (value > series["upper"].to_numpy()) & ~(value <= HIGH_LIMIT_FACTOR * usual_limit)
    return {
        "suspect_limit": passes & ~nondetect & would_exceed,
        "high_reporting_limit": passes & nondetect & is_too_high,
    }


def _latest_recurrence(site: Site, increases: pd.DataFrame) -> np.ndarray:
    """Each series' last initial exceedance where they keep coming back, or -1."""
    recent = site.samples(site.so_far & ~site.column("resample")).last(RECENT_RESULTS)
    began = recent.where(np.isin(recent.rows, increases["row"][~increases["explained"]]))
    return np.where(began.sizes >= RECURRING, began.end_rows()[1], -1)


def _with_rulings(site: Site, table: pd.DataFrame) -> pd.DataFrame:
    ruling = np.full(len(table), "", dtype=object)
    date = ruling.copy()
    for given in site.settings.reviewed:
        is_covered = table["time"].to_numpy() <= ends(given.date, site.times)[1]
        is_covered &= select_series(given, site.wells, site.constituents)[table["sid"]]
        ruling[is_covered] = given.ruling
        date[is_covered] = given.date
    return table.assign(ruling=pd.array(ruling, dtype="str"), ruled=pd.array(date, dtype="str"))
